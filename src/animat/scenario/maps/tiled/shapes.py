"""The outlines of objects and of tiles' collision shapes, in the pixels of the editor's picture."""

import cmath
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array
from animat.scenario.maps.tiled.files import Shape
from animat.scenario.maps.tiled.layout import Layout
from animat.scenario.maps.tiled.tilesets import TiledCell

BOX = np.array([0, 1, 1 + 1j, 1j])
QUARTER = np.exp(np.linspace(0, 0.5j * math.pi, 17))
HORIZONTAL, VERTICAL, DIAGONAL, THIRD_TURN = (1 << bit for bit in (31, 30, 29, 28))


class Outline(NamedTuple):
    corners: Array  # x + iy
    closed: bool = True

    def moved(self, by: Callable[[Array], Array]) -> "Outline":
        return Outline(by(self.corners), self.closed)


def of_object(shape: Shape, layout: Layout) -> Outline:
    return _form(shape).moved(lambda corners: _placed(layout.pictured(corners), shape, layout))


def of_tile_object(
    shape: Shape, cell: TiledCell, solids: list[Shape], grid: complex, layout: Layout
) -> list[Outline]:
    """The box of a tile that is placed as an object, followed by the given collision shapes."""
    natural = _natural_size(cell, grid)
    size = complex(shape.width or natural.real, shape.height or natural.imag)
    alignment = cell.tileset.objectalignment.replace("unspecified", "bottomleft")
    across = 0 if "left" in alignment else 1 if "right" in alignment else 0.5
    down = 0 if "top" in alignment else 1 if "bottom" in alignment else 0.5
    center, outlines = _drawn(cell, solids, natural, size, cell.flips)
    center -= _scaled(complex(across, down), size)
    box = Outline(_scaled(BOX - (0.5 + 0.5j), size))
    return [each.moved(lambda corners: _placed(corners + center, shape, layout)) for each in (box, *outlines)]


def of_cell(cell: TiledCell, solids: list[Shape], grid: complex, *, hexagonal: bool) -> list[Outline]:
    """These collision shapes of a tile in a tile layer, from the bottom left corner of its cell."""
    natural = _natural_size(cell, grid)
    size = grid if cell.tileset.tilerendersize == "grid" else natural
    flips, turn = cell.flips, 1 + 0j
    if hexagonal:
        turn = _turn(60 * bool(flips & DIAGONAL) + 120 * bool(flips & THIRD_TURN))
        flips &= ~DIAGONAL
    center, outlines = _drawn(cell, solids, natural, size, flips)
    center -= 1j * size.imag
    if flips & DIAGONAL:  # the image has its sides swapped, and keeps its bottom left corner
        center += (size.imag - size.real) / 2 * (1 + 1j)
    return [each.moved(lambda corners: corners * turn + center) for each in outlines]


def _natural_size(cell: TiledCell, grid: complex) -> complex:
    tile, tileset = cell.tile, cell.tileset
    return complex(
        tile.width or tile.imagewidth or tileset.tilewidth or grid.real,
        tile.height or tile.imageheight or tileset.tileheight or grid.imag,
    )


def _drawn(
    cell: TiledCell, solids: list[Shape], natural: complex, size: complex, flips: int
) -> tuple[complex, list[Outline]]:
    """For a tile drawn into a box: its center, from the box's top left, and its shapes around that."""
    scale = complex(size.real / natural.real, size.imag / natural.imag)
    if cell.tileset.fillmode == "preserve-aspect-fit":
        scale = min(scale.real, scale.imag) * (1 + 1j)
    mirror = complex(-1 if flips & HORIZONTAL else 1, -1 if flips & VERTICAL else 1)
    outlines = []
    for shape in solids:
        corners, closed = _form(shape)
        corners = corners * _turn(shape.rotation) + complex(shape.x, shape.y)
        corners = _scaled(corners - natural / 2, scale)
        corners = 1j * corners.conjugate() if flips & DIAGONAL else corners
        outlines.append(Outline(_scaled(corners, mirror), closed))
    offset = cell.tileset.tileoffset
    return size / 2 + _scaled(complex(offset.x, offset.y), scale), outlines


def _form(shape: Shape) -> Outline:
    """A shape at the origin, before it is rotated."""
    if points := shape.polygon or shape.polyline:
        return Outline(np.array([complex(point.x, point.y) for point in points]), closed=bool(shape.polygon))
    size = 0j if shape.point else complex(shape.width, shape.height)
    if not (shape.ellipse or shape.capsule):
        return Outline(_scaled(BOX, size))
    half = complex(abs(size.real), abs(size.imag)) / 2
    radii = half if shape.ellipse else min(half.real, half.imag) * (1 + 1j)
    arc = _scaled(QUARTER, radii) + half - radii
    lower = np.concatenate([arc, -arc.conjugate()[::-1]])
    return Outline(np.concatenate([lower, -lower]) + size / 2)


def _placed(corners: Array, shape: Shape, layout: Layout) -> Array:
    return corners * _turn(shape.rotation) + layout.pictured(np.array(complex(shape.x, shape.y)))


def _turn(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def _scaled(points: Any, by: complex) -> Any:
    return points.real * by.real + 1j * (points.imag * by.imag)
