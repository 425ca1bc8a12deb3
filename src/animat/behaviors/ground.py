"""The ground, as a behavior knows it and steps on it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.behaviors.context import Context
from animat.behaviors.lists import list_on_tile
from animat.behaviors.names import SymbolTable
from animat.behaviors.other import Other, Others, finite
from animat.behaviors.turns import Turns, next_key
from animat.body.exclusion import random_vacancy
from animat.core.entities import NO_ROW
from animat.core.hints import rarely
from animat.core.structs import struct
from animat.core.tiered import tiered
from animat.core.vec import Vec, VecLike
from animat.model.scenario import LONGEST_SIDE
from animat.space.bearings import can_reach, toward
from animat.space.bounds import confine
from animat.space.building import set_blocks, set_cost
from animat.space.layers import RANGES
from animat.space.stencils import Stencil, stencil_at
from animat.space.survey import STEP_X, STEP_Y, exits_of
from animat.space.tiles import Blocks, around, bars, cost_at, door_at, stops

LEAST_COST, MOST_COST, _ = RANGES["cost"]
FARTHEST = 2 * LONGEST_SIDE
# For each set of exits: its directions in order, and last how many there are.
_LISTED = [[direction for direction in range(8) if exits >> direction & 1] for exits in range(256)]
DIRECTIONS = np.array([[*each, *[0] * (8 - len(each)), len(each)] for each in _LISTED], np.uint8)
ALL_EXITS = 255
# Each direction's step plus 1, in two bits.
EASTS, SOUTHS = (sum(int(each) + 1 << 2 * at for at, each in enumerate(axis)) for axis in (STEP_X, STEP_Y))


@tiered
def _exits_underfoot(s: Turns, row: int) -> tuple[int, int, int]:
    """An entity's tile, and the directions in which it can leave that."""
    x, y = int(s.position[row, 0]), int(s.position[row, 1])
    return x, y, int(exits_of(s, x, y, int(s.mobility[s.kind[row]])))


@tiered
def _beside(s: Turns, x: int, y: int, exits: int, at: int) -> tuple[int, int]:
    """The tile through one of a tile's exits."""
    shift = 2 * (at if exits == ALL_EXITS else int(DIRECTIONS[exits, at]))
    x, y = x + (EASTS >> shift & 3) - 1, y + (SOUTHS >> shift & 3) - 1
    if 0 <= x < s.tiles_across and 0 <= y < s.tiles_down:
        return x, y
    rarely()
    return around(x, s.tiles_across), around(y, s.tiles_down)


class OverTiles(Context):
    """A base for the handles that can look at any tile."""

    __slots__ = ()

    def _tile(self, x: int, y: int, exists: bool) -> "Tile":
        return Tile(self._s, x, y, self._symbols, self._worker, exists, False, False)

    @property
    def _mobility(self) -> int:
        return 0

    def random_tile(self, empty: bool = False) -> "Tile":
        """Any tile, each as likely as the next. If `empty`, one with no wall and no exclusive entity."""
        s = self._s
        if not empty:
            x = self._below(s.tiles_across)
            return self._tile(x, self._below(s.tiles_down), True)
        return self._vacancy(self._mobility)

    def _vacancy(self, mobility: int) -> "Tile":
        s = self._s
        number = random_vacancy(s, mobility, next_key(s, self._worker))
        if number < 0:
            raise ValueError("no tile is empty: each has a wall or an exclusive entity")
        return self._tile(number % s.tiles_across, number // s.tiles_across, True)

    def tile_at(self, place: VecLike) -> "Tile":
        """The tile at any place. Past the edge of a bounded world, its `exists` is false."""
        s, at = self._s, finite(place)
        at = confine(s, at) if s.wraps else at
        x, y = math.floor(at.x), math.floor(at.y)
        return self._tile(x, y, 0 <= x < s.tiles_across and 0 <= y < s.tiles_down)


@struct
class Tile(OverTiles):
    """One tile of the world. `x` and `y` are its column and row.

    Past a bounded edge `exists` is false. Nothing can walk there, and layers read as 0, false or "".
    """

    _s: Turns
    x: int
    y: int
    _symbols: SymbolTable
    _worker: int
    exists: bool
    _is_own: bool  # it is the one that a tile rule was called for
    _is_inner: bool  # it is known to be on no edge, which lets the compiler unroll loops over `around()`

    @property
    def center(self) -> Vec:
        """The place in its middle."""
        middle = Vec(self.x + 0.5, self.y + 0.5)
        return confine(self._s, middle) if self.exists else middle

    @property
    def layers(self) -> Any:
        """The scenario's own layers, as attributes. Live code may set them, and a tile rule its own."""
        return self._symbols.TileLayers(self._s, self.x, self.y, self.exists, self._is_own, self._symbols)

    def here(self, template: str | None = None) -> Others:
        """The entities on it, or those of one template, in order of id."""
        kind = self._kind(template)
        return self._last_list(
            list_on_tile(self._s, self.x, self.y, self._worker, kind, NO_ROW) if self.exists else 0
        )

    def around(self, radius: float = 1, diagonal: bool = True) -> "Surroundings":
        """The other tiles that exist within so many steps, row by row. Walls make no difference."""
        if not radius >= 0:
            raise ValueError("a radius is negative or NaN")
        steps = int(min(radius, FARTHEST))
        if self._is_inner and steps == 1:
            return Surroundings(self, Stencil(1, 1, 1, 1, 1, diagonal))
        return Surroundings(self, stencil_at(self._s, self.x, self.y, steps if self.exists else 0, diagonal))

    @property
    def solid(self) -> bool:
        """Whether it stops feet, sight, sound and scent alike. Live code may set this, and the next five."""
        return self.exists and len(self._s.blocks) > 0 and bool(self._s.blocks[self.y, self.x] == Blocks.ALL)

    @solid.setter
    def solid(self, value: bool) -> None:
        self._block(Blocks.ALL, value)

    @property
    def blocks_feet(self) -> bool:
        """Whether nothing can walk onto it."""
        return not self.exists or bool(stops(self._s, self.x, self.y, Blocks.FEET))

    @blocks_feet.setter
    def blocks_feet(self, value: bool) -> None:
        self._block(Blocks.FEET, value)

    @property
    def blocks_sight(self) -> bool:
        """Whether it hides what lies behind."""
        return self.exists and bool(stops(self._s, self.x, self.y, Blocks.SIGHT))

    @blocks_sight.setter
    def blocks_sight(self, value: bool) -> None:
        self._block(Blocks.SIGHT, value)

    @property
    def blocks_sound(self) -> bool:
        """Whether no sound passes."""
        return self.exists and bool(stops(self._s, self.x, self.y, Blocks.SOUND))

    @blocks_sound.setter
    def blocks_sound(self, value: bool) -> None:
        self._block(Blocks.SOUND, value)

    @property
    def blocks_scent(self) -> bool:
        """Whether no scent or pheromone passes."""
        return self.exists and bool(stops(self._s, self.x, self.y, Blocks.SCENT))

    @blocks_scent.setter
    def blocks_scent(self, value: bool) -> None:
        self._block(Blocks.SCENT, value)

    @property
    def cost(self) -> float:
        """How many times longer than plain ground it takes to cross."""
        return float(cost_at(self._s, self.x, self.y)) if self.exists else 1.0

    @cost.setter
    def cost(self, value: float) -> None:
        self._check_settable(len(self._s.tile_cost))
        if not LEAST_COST <= value <= MOST_COST:
            raise ValueError(
                "a tile's cost must be from 0.001 to 1,000,000; for no way through, set blocks_feet"
            )
        set_cost(self._s, self.x, self.y, value)

    def _block(self, what: int, value: bool) -> None:
        self._check_settable(len(self._s.blocks))
        if door_at(self._s, self.x, self.y):
            raise ValueError("that tile is a door; use me.open_door or me.shut_door")
        set_blocks(self._s, self.x, self.y, what, value)

    def _check_settable(self, rows: int) -> None:
        if not self._s.live:
            raise AttributeError(
                "only live code may change walls and costs; "
                "give the phase an `order`, or do it in an @animat.interaction"
            )
        if not self.exists:
            raise IndexError("that tile is outside the world; test tile.exists")
        if rows == 0:
            raise AttributeError("write the assignment out, as in `tile.solid = True`")

    @property
    def resonance(self) -> float:
        """How long sound, scent and pheromone linger on it, from 0 to below 1."""
        return float(self._s.resonance[self.y, self.x]) if self.exists and len(self._s.resonance) else 0.0

    @property
    def draft(self) -> Vec:
        """The wind, in tiles a tick."""
        wind = self._s.draft
        if not (self.exists and len(wind)):
            return Vec()
        return Vec(float(wind[self.y, self.x, 0]), float(wind[self.y, self.x, 1]))

    def __eq__(self, other: Any) -> bool:
        return hasattr(other, "x") and self.x == other.x and self.y == other.y

    def __ne__(self, other: Any) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self.x + 1_000_003 * self.y

    def __repr__(self) -> str:
        return f"<tile ({self.x}, {self.y})>"


@struct
class Surroundings:
    """Tiles to loop over, count with `len` or pick from by index."""

    _middle: Tile
    _steps: Stencil

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, at: int) -> Tile:
        middle, count = self._middle, len(self._steps)
        if not -count <= at < count:
            raise IndexError("no tile at that index")
        east, south = self._steps[at + count if at < 0 else at]
        x, y = middle.x + east, middle.y + south
        if not (middle._is_inner and self._steps.radius == 1):
            x, y = around(x, middle._s.tiles_across), around(y, middle._s.tiles_down)
        return middle._tile(x, y, True)

    def __iter__(self) -> Iterator[Tile]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, tile: Tile) -> bool:
        for at in range(len(self)):
            if self[at] == tile:
                return True
        return False


@struct
class Neighbors:
    """Tiles to loop over, count with `len` or pick from by index."""

    _middle: Tile
    _exits: int

    def __len__(self) -> int:
        return 8 if self._exits == ALL_EXITS else int(DIRECTIONS[self._exits, 8])

    def __getitem__(self, at: int) -> Tile:
        middle, count = self._middle, len(self)
        if not -count <= at < count:
            raise IndexError("no tile at that index")
        x, y = _beside(middle._s, middle.x, middle.y, self._exits, at + count if at < 0 else at)
        return middle._tile(x, y, True)

    def __iter__(self) -> Iterator[Tile]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return self._exits != 0


@struct
class OnGround(Other, OverTiles):
    """The part of `Agent` that has to do with tiles."""

    @property
    def tile(self) -> Tile:
        """The tile underfoot."""
        position = self._s.position
        return self._tile(int(position[self._row, 0]), int(position[self._row, 1]), True)

    def can_reach(self, place: VecLike) -> bool:
        """Whether it knows of any way to walk to a place."""
        s, inside = self._s, confine(self._s, finite(place))
        x, y = int(inside.x), int(inside.y)
        is_wall = bars(s, self._mobility, x, y) and not door_at(s, x, y)
        return not is_wall and bool(can_reach(s, self._worker, self._row, self.position, inside))

    @property
    def _mobility(self) -> int:
        return int(self._s.mobility[self._s.kind[self._row]])

    def toward(self, place: VecLike) -> Vec:
        """The place itself or, if walls are in the way, where a short walk toward it along them would end."""
        return toward(self._s, self._worker, self._row, self.position, finite(place))

    def tiles_around(self) -> Neighbors:
        """Those of the eight tiles around that it can step to: in the world, and past no wall's corner."""
        x, y, exits = _exits_underfoot(self._s, self._row)
        return Neighbors(self._tile(x, y, True), exits)

    def here(self, template: str | None = None) -> Others:
        """The others on its tile, or those of one template, in order of id."""
        tile, kind = self.tile, self._kind(template)
        return self._last_list(list_on_tile(self._s, tile.x, tile.y, self._worker, kind, self._row))

    def step_to(self, tile: Tile) -> None:
        """Step to the center of a tile next to this one, whatever its speed, if nothing is in the way."""
        self._effects.step_to(tile.x, tile.y, tile.exists)

    def jump_to(self, tile: Tile) -> None:
        """Go to the center of any tile in one step, unless it is a wall, is taken or doesn't exist."""
        self._effects.hop(tile.center, tile.exists)

    @property
    def _effects(self) -> Any:
        return self._symbols.Effects(self._s, self._row, self._worker)
