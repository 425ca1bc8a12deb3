"""The handle that a world rule gets."""

from collections.abc import Iterator
from typing import Any

from animat.behaviors.effects import spawn_at
from animat.behaviors.ground import OverTiles, Tile
from animat.behaviors.names import SymbolTable, meaning
from animat.behaviors.other import finite
from animat.behaviors.turns import Turns
from animat.core.entities import NO_ROW
from animat.core.structs import struct
from animat.core.vec import Vec, VecLike
from animat.space.bounds import confine
from animat.space.diffusion import diffuse
from animat.space.tiles import bars


@struct
class EveryTile:
    """Tiles to loop over, count with `len` or pick from by index."""

    _viewer: OverTiles

    def __len__(self) -> int:
        return self._viewer._s.tiles_across * self._viewer._s.tiles_down

    def __getitem__(self, at: int) -> Tile:
        if not -len(self) <= at < len(self):
            raise IndexError("no tile at that index")
        y, x = divmod(at + len(self) if at < 0 else at, self._viewer._s.tiles_across)
        return self._viewer._tile(x, y, True)

    def __iter__(self) -> Iterator[Tile]:
        return map(self.__getitem__, range(len(self)))


@struct
class Observer(OverTiles):
    """The whole world, as a world rule sees it. The rule is live, so it may change all that it reaches."""

    _s: Turns
    _worker: int
    _symbols: SymbolTable

    @property
    def size(self) -> tuple[float, float]:
        """The world's width and height, in tiles."""
        return self._s.width, self._s.height

    @property
    def tiles(self) -> EveryTile:
        """Every tile, row by row."""
        return EveryTile(self)

    def spawn(self, template: str, at: VecLike | None = None) -> Any:
        """A new entity at a place, or else at a random one. None if it is exclusive and finds no room."""
        s, kind = self._s, meaning(self._symbols, "template", template)
        if at is None:
            is_limited = s.exclusive[kind] or len(s.blocks)
            tile = self._vacancy(int(s.mobility[kind])) if is_limited else self.random_tile()
            place = confine(s, Vec(tile.x + self.random(), tile.y + self.random()))
        else:
            place = confine(s, finite(at))
        if bars(s, s.mobility[kind], int(place.x), int(place.y)):
            raise ValueError("that place is in a wall")
        row = spawn_at(s, kind, place)
        return None if row == NO_ROW else self._nobody._at(row)

    def diffuse(self, layer: str, share: float, diagonal: bool = True) -> None:
        """Each tile gives this share of a layer's number to its eight neighbors, or four, in equal parts.

        At a bounded edge it keeps the parts of those that don't exist, so the total stays the same.
        """
        if not 0 <= share <= 1:
            raise ValueError("the share to diffuse must be from 0 to 1")
        diffuse(self._s, meaning(self._symbols, "layer of numbers", layer), share, diagonal)
