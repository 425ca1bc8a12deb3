"""Which tiles a shape takes. Points are complex numbers, x + iy, in tiles."""

import cmath
import math
from itertools import pairwise

import numpy as np

from animat.core.columns import Array

NUDGE = 1e-7


def covered(corners: Array, closed: bool, size: tuple[int, int]) -> Array:
    """The rows and the columns of the tiles whose centers a shape covers, with repeats.

    A shape thinner than a tile takes all that it touches. A thin part of a thick one takes an unbroken line.
    """
    corners = corners.round(9)
    starts, ends = (corners, np.roll(corners, -1)) if closed else (corners[:-1], corners[1:])
    starts, ends = starts[starts != ends], ends[starts != ends]
    if not len(starts):
        points = corners[:1]
    elif closed:
        points = _filled(starts, ends, size)
    else:
        points = np.concatenate([_along(starts, ends, size, 0), starts[1:]])
    rows, columns = np.floor([points.imag, points.real]).clip(-1, max(size)).astype(np.intp)
    return within(np.array([rows, columns]), size)


def within(tiles: Array, size: tuple[int, int]) -> Array:
    """Those of some rows and columns that are on the map."""
    return tiles[:, (tiles >= 0).all(axis=0) & (tiles[0] < size[1]) & (tiles[1] < size[0])]


def _filled(starts: Array, ends: Array, size: tuple[int, int]) -> Array:
    """A point in each tile that a polygon takes."""
    area = ((starts - starts[0]).conjugate() * (ends - starts[0])).imag.sum() / 2
    centers, between_columns = _scan(starts, ends, size, fill=True)
    if not len(centers) or _thickness(abs(area), np.abs(ends - starts).sum()) < 1 - 1e-6:
        # Moved inward, so that an edge on a grid line stays on its own side.
        return np.concatenate([centers, _along(starts, ends, size, np.sign(area) * NUDGE)])
    _, between_rows = _scan(_swapped(starts), _swapped(ends), (size[1], size[0]), fill=False)
    return np.concatenate([centers, between_columns, _swapped(between_rows)])


def _thickness(area: float, perimeter: float) -> float:
    """The short side of the rectangle with this area and perimeter. For a circle, it gives the diameter."""
    mean_side = perimeter / 4
    return area / (mean_side + math.sqrt(max(mean_side**2 - area, 0)))


def _scan(starts: Array, ends: Array, size: tuple[int, int], *, fill: bool) -> tuple[Array, Array]:
    """Along each row: the centers in a polygon, and the middle of each part that passes between two."""
    steps = ends - starts
    bends = (steps.conjugate() * np.roll(steps, -1)).imag
    is_convex = bends.min() > -1e-6 or bends.max() < 1e-6
    found: tuple[list[Array], list[complex]] = [np.empty(0, complex)], []
    for row in range(max(math.floor(starts.imag.min()), 0), min(math.ceil(starts.imag.max()), size[1])):
        y = row + 0.5
        crossed = np.flatnonzero((starts.imag > y) != (ends.imag > y))
        at = starts.real[crossed] + (y - starts.imag[crossed]) * steps.real[crossed] / steps.imag[crossed]
        crossings = sorted(zip(at.tolist(), crossed.tolist(), strict=True))
        for (left, one), (right, other) in zip(crossings[::2], crossings[1::2], strict=True):
            first, last = math.ceil(left - 0.5), math.ceil(right - 0.5)
            if first < last and fill:
                found[0].append(np.arange(max(first, 0), min(last, size[0])) + complex(0.5, y))
            elif first == last and left < right:
                # A blunt corner or a curve of a convex shape only grazes the row, and bars no way.
                if not is_convex or abs(cmath.phase(-steps[one] / steps[other])) < math.pi / 4:
                    found[1].append(complex((left + right) / 2, y))
    return np.concatenate(found[0]), np.array(found[1], complex)


def _along(starts: Array, ends: Array, size: tuple[int, int], aside: float) -> Array:
    """A point on each piece that the grid cuts some lines into, moved a distance to the line's right."""
    points = []
    for a, b in zip(starts.tolist(), ends.tolist(), strict=True):
        cuts = {0.0, 1.0}
        for start, end, extent in ((a.real, b.real, size[0]), (a.imag, b.imag, size[1])):
            lines = range(
                max(math.floor(min(start, end)) + 1, 0), min(math.ceil(max(start, end)), extent + 1)
            )
            cuts.update(round((line - start) / (end - start), 12) for line in lines)
        moved = a + aside * 1j * (b - a) / abs(b - a)
        points += [moved + (b - a) * (near + far) / 2 for near, far in pairwise(sorted(cuts))]
    return np.array(points)


def _swapped(points: Array) -> Array:
    return 1j * points.conjugate()
