"""The tiles within some steps of one tile, each once, numbered row by row."""

from animat.core.jit import inlined
from animat.core.structs import struct
from animat.space.tiles import Tiles


@struct
class Stencil:
    """The offsets in a square or, with no diagonal steps, a diamond. Each side may be cut short."""

    radius: int
    west: int
    east: int
    north: int
    south: int
    diagonal: bool

    def _row(self, down: int) -> tuple[int, int]:
        """The first offset across, and how many there are."""
        span = self.radius - abs(down)
        return -min(self.west, span), min(self.west, span) + min(self.east, span) + 1

    def __len__(self) -> int:
        if self.diagonal:
            return (self.west + self.east + 1) * (self.north + self.south + 1) - 1
        if self.radius == 1:
            return self.west + self.east + self.north + self.south
        count = -1
        for down in range(-self.north, self.south + 1):
            count += self._row(down)[1]
        return count

    def __getitem__(self, at: int) -> tuple[int, int]:
        if self.diagonal:
            wide = self.west + self.east + 1
            down, across = divmod(at + (at >= self.north * wide + self.west), wide)
            return across - self.west, down - self.north
        if self.radius == 1:
            if at < self.north + self.west:
                return (0, -1) if at < self.north else (-1, 0)
            return (1, 0) if at < self.north + self.west + self.east else (0, 1)
        for down in range(-self.north, self.south + 1):
            first, count = self._row(down)
            at += down == 0 and first + at >= 0
            if at < count:
                return first + at, down
            at -= count
        return 0, 0


@inlined
def _reach(s: Tiles, at: int, extent: int, radius: int) -> tuple[int, int]:
    """How far back and forward. On a small torus, they stop short of meeting."""
    back, forward = ((extent - 1) // 2, extent // 2) if s.wraps else (at, extent - 1 - at)
    return max(min(back, radius), 0), max(min(forward, radius), 0)


@inlined
def stencil_at(s: Tiles, x: int, y: int, radius: int, diagonal: bool) -> Stencil:
    (west, east), (north, south) = _reach(s, x, s.tiles_across, radius), _reach(s, y, s.tiles_down, radius)
    return Stencil(radius, west, east, north, south, diagonal)
