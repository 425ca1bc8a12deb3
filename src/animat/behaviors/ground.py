"""The ground, as a behavior knows it and steps on it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.behaviors.names import SymbolTable
from animat.behaviors.other import Other, finite
from animat.behaviors.turns import Turns
from animat.body.actions import Verb, intend
from animat.body.motion import ONTO_TILE
from animat.core.entities import NOBODY
from animat.core.structs import struct
from animat.core.vec import Vec, VecLike
from animat.space.bearings import can_reach, toward
from animat.space.bounds import confine, offset
from animat.space.lines import walkable
from animat.space.survey import STEP_X, STEP_Y, exits_of
from animat.space.tiles import Blocks, around, cost_at, stops

# For each set of exits: its directions in order, and last how many there are.
_LISTED = [[direction for direction in range(8) if exits >> direction & 1] for exits in range(256)]
DIRECTIONS = np.array([[*each, *[0] * (8 - len(each)), len(each)] for each in _LISTED], np.int8)


@struct
class Tile:
    """One tile of the world. `x` and `y` are its column and row."""

    _s: Turns
    x: int
    y: int
    _symbols: SymbolTable

    @property
    def center(self) -> Vec:
        """The place in its middle."""
        return confine(self._s, Vec(self.x + 0.5, self.y + 0.5))

    @property
    def layers(self) -> Any:
        """The scenario's own layers, as attributes. Only an interaction may set them."""
        return self._symbols.TileLayers(self._s, self.x, self.y, self._symbols)

    @property
    def solid(self) -> bool:
        """Whether it stops feet, sight, sound and scent alike."""
        return self._s.blocks.shape[0] > 0 and bool(self._s.blocks[self.y, self.x] == Blocks.ALL)

    @property
    def blocks_feet(self) -> bool:
        """Whether nothing can walk onto it."""
        return bool(stops(self._s, self.x, self.y, Blocks.FEET))

    @property
    def blocks_sight(self) -> bool:
        """Whether it hides what lies behind."""
        return bool(stops(self._s, self.x, self.y, Blocks.SIGHT))

    @property
    def cost(self) -> float:
        """How many times longer than plain ground it takes to cross."""
        return float(cost_at(self._s, self.x, self.y))

    @property
    def resonance(self) -> float:
        """How long sound, scent and pheromone linger on it, from 0 to below 1."""
        return float(self._s.resonance[self.y, self.x]) if self._s.resonance.shape[0] else 0.0

    @property
    def draft(self) -> Vec:
        """The wind, in tiles a tick."""
        wind = self._s.draft
        return Vec(float(wind[self.y, self.x, 0]), float(wind[self.y, self.x, 1])) if wind.shape[0] else Vec()

    def __eq__(self, other: Any) -> bool:
        return hasattr(other, "x") and self.x == other.x and self.y == other.y

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def __repr__(self) -> str:
        return f"<tile ({self.x}, {self.y})>"


@struct
class Neighbors:
    """Tiles to loop over, count with `len` or pick from by index."""

    _middle: Tile
    _exits: int

    def __len__(self) -> int:
        return int(DIRECTIONS[self._exits, 8])

    def __getitem__(self, at: int) -> Tile:
        if not -len(self) <= at < len(self):
            raise IndexError("no tile at that index")
        s, direction = self._middle._s, DIRECTIONS[self._exits, at + len(self) if at < 0 else at]
        x = around(self._middle.x + int(STEP_X[direction]), s.tiles_across)
        y = around(self._middle.y + int(STEP_Y[direction]), s.tiles_down)
        return Tile(s, x, y, self._middle._symbols)

    def __iter__(self) -> Iterator[Tile]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return self._exits != 0


@struct
class OnGround(Other):
    """The part of `Agent` that has to do with tiles."""

    @property
    def tile(self) -> Tile:
        """The tile underfoot."""
        position = self._s.position
        return Tile(self._s, int(position[self._row, 0]), int(position[self._row, 1]), self._symbols)

    def tile_at(self, place: VecLike) -> Tile:
        """The tile at any place. One outside the world means the nearest inside."""
        inside = confine(self._s, finite(place))
        return Tile(self._s, int(inside.x), int(inside.y), self._symbols)

    def can_reach(self, place: VecLike) -> bool:
        """Whether there is any way to walk to a place."""
        return not self.tile_at(place).blocks_feet and bool(
            can_reach(self._s, self.position, confine(self._s, finite(place)))
        )

    def toward(self, place: VecLike) -> Vec:
        """The place itself or, if walls are in the way, where a short walk toward it along them would end."""
        return toward(self._s, self.position, finite(place))

    def tiles_around(self) -> Neighbors:
        """Those of the eight tiles around that it can step to: in the world, and past no wall's corner."""
        here = self.tile
        return Neighbors(here, int(exits_of(self._s, here.x, here.y)))

    def step_to(self, tile: Tile) -> None:
        """Step to the center of a tile next to this one, whatever its speed, if no wall is in the way."""
        s, here, there = self._s, self.tile.center, tile.center
        step = offset(s, here, there)
        if abs(step.x) > 1 or abs(step.y) > 1:
            raise ValueError(
                "step_to takes a tile next to the one underfoot; for others, use go_to or jump_to"
            )
        if s.blocks.shape[0] == 0 or walkable(s, here, there, np.inf):
            self._hop(there)
        else:
            intend(s, self._row, Verb.MOVE, Vec(), NOBODY)

    def jump_to(self, tile: Tile) -> None:
        """Be at the center of any tile by the end of this phase, unless it is a wall."""
        self._hop(tile.center)

    def _hop(self, center: Vec) -> None:
        step = offset(self._s, self.position, center)
        intend(self._s, self._row, Verb.MOVE, Vec(step.x, step.y), ONTO_TILE)
