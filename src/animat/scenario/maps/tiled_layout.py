"""Where the cells and shapes of a Tiled map, which are in pixels, fall on the grid of tiles."""

import math
from itertools import pairwise

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.scenario.maps.tiled_files import Shape, TiledMap

ELLIPSE = np.exp(np.linspace(0, 2j * math.pi, 64, endpoint=False))
BOX = np.array([0, 1, 1 + 1j, 1j])


class Squares:
    """One tile for each cell."""

    def __init__(self, source: TiledMap) -> None:
        self.size = source.width, source.height
        self.pixels: tuple[float, float] = source.tilewidth, source.tileheight  # of one tile

    def cell_at(self, x: Array, y: Array) -> tuple[Array, Array]:
        """The column and row under points given in tiles. They may be off the map."""
        return np.floor(x).astype(np.intp), np.floor(y).astype(np.intp)

    def center(self, column: int, row: int) -> tuple[float, float]:
        return column + 0.5, row + 0.5


class Hexes:
    """Each tile belongs to the hex under its center; the jagged rim, to the hex beside it.

    The arithmetic is for staggered rows. Staggered columns are the same with x and y swapped.
    """

    def __init__(self, source: TiledMap, hex_size: int) -> None:
        unit = min(source.tilewidth, source.tileheight) / hex_size
        self.pixels = unit, unit
        self._order = 1 if source.staggeraxis == "y" else -1
        self._columns, self._rows = (source.width, source.height)[:: self._order]
        self._width, self._height = (source.tilewidth / unit, source.tileheight / unit)[:: self._order]
        self._tip = (self._height - source.hexsidelength / unit) / 2
        if self._tip < 0:
            raise AnimatError("its hexsidelength is longer than a hex")
        self._pitch = self._height - self._tip
        self._shifted = int(source.staggerindex == "odd")
        extent = (self._columns + 0.5) * self._width, self._rows * self._pitch + self._tip
        width, height = (math.ceil(round(each, 9)) for each in extent[:: self._order])
        self.size = width, height

    def cell_at(self, x: Array, y: Array) -> tuple[Array, Array]:
        x, y = (x, y)[:: self._order]
        row, depth = np.divmod(y, self._pitch)
        off_center = np.abs((x - self._indent(row)) % self._width / self._width * 2 - 1)
        row = (row - (depth < self._tip * off_center)).clip(0, self._rows - 1)
        column = ((x - self._indent(row)) // self._width).clip(0, self._columns - 1)
        column, row = (column, row)[:: self._order]
        return column.astype(np.intp), row.astype(np.intp)

    def center(self, column: int, row: int) -> tuple[float, float]:
        column, row = (column, row)[:: self._order]
        x = (column + 0.5) * self._width + float(self._indent(np.array(row)))
        x, y = (x, row * self._pitch + self._height / 2)[:: self._order]
        return x, y

    def _indent(self, row: Array) -> Array:
        return (row % 2 == self._shifted) * (self._width / 2)


def outline(shape: Shape, alignment: str) -> Array:
    """A shape's corners in pixels, as x + iy. `alignment` says which point of its box it is placed by."""
    if points := shape.polygon or shape.polyline:
        corners = np.array([complex(point.x, point.y) for point in points])
    else:
        across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
        down = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
        unit = ((ELLIPSE + 1 + 1j) / 2 if shape.ellipse else BOX) - complex(across, down)
        corners = unit.real * shape.width + 1j * unit.imag * shape.height
    return complex(shape.x, shape.y) + corners * np.exp(1j * math.radians(shape.rotation))


def covered(corners: Array, size: tuple[int, int], *, closed: bool) -> tuple[Array, Array]:
    """The rows and columns of tiles whose centers a shape covers. A thin one covers those it touches."""
    edges = list(pairwise([*corners, corners[0]] if closed or len(corners) == 1 else corners))
    area = abs(sum((a.conjugate() * b).imag for a, b in edges)) / 2 if closed else 0
    length = max(np.ptp(corners.real), np.ptp(corners.imag), 1)
    if area / length > 1 - 1e-6:
        return _inside(edges, corners, size)
    longest = 4 * sum(size)
    points = np.concatenate([np.linspace(a, b, min(int(2 * abs(b - a)), longest) + 2) for a, b in edges])
    if closed:
        points += (corners.mean() - points) * 1e-9  # so that an edge on a grid line stays on its own side
    x, y = np.floor(points.real).astype(np.intp), np.floor(points.imag).astype(np.intp)
    kept = (x >= 0) & (x < size[0]) & (y >= 0) & (y < size[1])
    return y[kept], x[kept]


def _inside(
    edges: list[tuple[complex, complex]], corners: Array, size: tuple[int, int]
) -> tuple[Array, Array]:
    x, y = (
        np.arange(max(math.floor(axis.min()), 0), min(math.ceil(axis.max()), extent))
        for axis, extent in zip((corners.real, corners.imag), size, strict=True)
    )
    inside, middle = np.zeros((len(y), len(x)), bool), y[:, None] + 0.5
    for a, b in edges:
        if a.imag != b.imag:
            crossing = a.real + (middle - a.imag) * (b.real - a.real) / (b.imag - a.imag)
            inside ^= ((a.imag > middle) != (b.imag > middle)) & (x + 0.5 < crossing)
    rows, columns = np.nonzero(inside)
    return y[rows], x[columns]
