"""Where the cells of a Tiled map, and the pixels of the editor's picture of it, fall on the grid of tiles.

Points are complex numbers, x + iy.
"""

import math

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.scenario.maps.tiled.files import TiledMap


class Squares:
    """One tile for each cell. The picture of an oblique map is skewed, and its grid is not."""

    def __init__(self, source: TiledMap) -> None:
        self.size = source.width, source.height
        self.corner = -0.5 + 0.5j  # from a cell's center to where its image has its bottom left, in tiles
        self._width, self._height = source.tilewidth, source.tileheight
        skew_x, skew_y = (source.skewx, source.skewy) if source.orientation == "oblique" else (0, 0)
        self._across, self._down = complex(self._width, skew_y), complex(skew_x, self._height)
        self._area = self._width * self._height - skew_x * skew_y
        if not self._area:
            raise AnimatError("its skewx and skewy flatten it to a line")

    def pictured(self, points: Array) -> Array:
        """Where the coordinates of objects are in the picture."""
        return points.real * (self._across / self._width) + points.imag * (self._down / self._height)

    def in_tiles(self, pixels: Array) -> Array:
        x, y = (pixels.conjugate() * self._down).imag, (self._across.conjugate() * pixels).imag
        return x / self._area + 1j * (y / self._area)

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
        self._order = 1 if source.staggeraxis == "y" else -1
        self._columns, self._rows = (source.width, source.height)[:: self._order]
        across, down = (source.tilewidth, source.tileheight)[:: self._order]
        # Tiled rounds half a hex's width, and the height of its tip, down to whole pixels.
        across, tip = across // 2 * 2, (down - source.hexsidelength) // 2
        if tip < 0:
            raise AnimatError("its hexsidelength is longer than a hex")
        down = source.hexsidelength + 2 * tip
        if not across * down:
            raise AnimatError("its hexes are under 2 pixels across")
        self._unit = min(across, down) / hex_size
        self._width, self._height, self._tip = across / self._unit, down / self._unit, tip / self._unit
        self._pitch = self._height - self._tip
        self.corner = -complex(*(self._width, self._height)[:: self._order]).conjugate() / 2
        self._shifted = int(source.staggerindex == "odd")
        extent = (self._columns + 0.5) * self._width, self._rows * self._pitch + self._tip
        width, height = (math.ceil(round(each, 9)) for each in extent[:: self._order])
        self.size = width, height

    def pictured(self, points: Array) -> Array:
        return points

    def in_tiles(self, pixels: Array) -> Array:
        return pixels / self._unit

    def cell_at(self, x: Array, y: Array) -> tuple[Array, Array]:
        is_off = (x < 0) | (x >= self.size[0]) | (y < 0) | (y >= self.size[1])
        x, y = (x, y)[:: self._order]
        row, depth = np.divmod(y, self._pitch)
        off_center = np.abs((x - self._indent(row)) % self._width / self._width * 2 - 1)
        row = (row - (depth < self._tip * off_center)).clip(0, self._rows - 1)
        column = ((x - self._indent(row)) // self._width).clip(0, self._columns - 1)
        column, row = (column, row)[:: self._order]
        return np.where(is_off, -1, column).astype(np.intp), row.astype(np.intp)

    def center(self, column: int, row: int) -> tuple[float, float]:
        column, row = (column, row)[:: self._order]
        x = (column + 0.5) * self._width + float(self._indent(np.array(row)))
        x, y = (x, row * self._pitch + self._height / 2)[:: self._order]
        return x, y

    def _indent(self, row: Array) -> Array:
        return (row % 2 == self._shifted) * (self._width / 2)


Layout = Squares | Hexes
