"""Searches of the whole map, and the cheapest path between two tiles."""

import math
from dataclasses import dataclass

import numpy as np

from animat.core.columns import Array
from animat.core.entities import NO_ROW
from animat.core.jit import Ints, inlined, kernel
from animat.space.search import OUT_OF_SPACE, ROOT_2, Aim, Search, apart, begin, draw_order, spread
from animat.space.survey import STEP_X, STEP_Y, survey
from animat.space.tiles import Tiles, around
from animat.space.walkers import Walkers, connected, walker_of

# Just enough greed to follow one of many equally good ways to its end.
BREAK_TIES = 1 + 1e-10
LONGEST_JUMP = 32
NO_LIMIT = 1 << 62


@dataclass(frozen=True, eq=False)
class Path:
    """A way between two tiles. If there is none, it is false, has no tiles and is infinitely long."""

    tiles: Array  # (n, 2): the x and y of each, both ends included
    length: float
    cost: float

    def __bool__(self) -> bool:
        return len(self.tiles) > 0

    def __repr__(self) -> str:
        return f"Path(length={self.length:g}, cost={self.cost:g})" if self else "Path(unreachable)"


def cheapest_path(s: Walkers, start: tuple[int, int], goal: tuple[int, int]) -> Path:
    survey(s, 0)
    if not search_map(s, NO_ROW, goal, np.array([start]), BREAK_TIES):
        return Path(np.empty((0, 2), np.int64), math.inf, math.inf)
    cost = float(s.visits[start[::-1]].spent)
    tiles = np.empty((min(int(cost / s.cheapest[0]) + 2, s.exits[0].size), 2), np.int64)
    tiles = tiles[: _follow(s, *start, *goal, tiles.ravel()) + 1].copy()
    moved_x, moved_y = (tiles[1:] != tiles[:-1]).T
    diagonals = int(np.count_nonzero(moved_x & moved_y))
    return Path(tiles, len(tiles) - 1 - diagonals + diagonals * ROOT_2, cost)


def search_map(
    s: Walkers, row: int, goal: tuple[int, int], starts: Array, greed: float, at_least: int = 0
) -> int:
    """Search into `s.visits` until every start that can be is settled. Returns how many tiles are."""
    s.resize(search_rows=s.tiles_down, search_columns=s.tiles_across)
    s.grow(frontier_slots=16 * (s.tiles_across + s.tiles_down))
    while (settled := search_whole_map(s, row, *goal, starts.ravel(), greed, at_least)) == OUT_OF_SPACE:
        s.grow(frontier_slots=4 * s.sizes["frontier_slots"])
    return settled


@inlined
def last_search(s: Tiles) -> Search:
    return Search(s.visits, s.frontier, s.searches, 0, 0)


@kernel
def search_whole_map(
    s: Walkers, row: int, goal_x: int, goal_y: int, starts: Ints, greed: float, at_least: int
) -> int:
    s.searches += 1
    walker = walker_of(s, 0, row)
    search, half_width, half_height = last_search(s), 0.0, 0.0
    for at in range(0, len(starts), 2):
        half_width = max(half_width, apart(starts[at], starts[0], s.tiles_across, s.wraps))
        half_height = max(half_height, apart(starts[at + 1], starts[1], s.tiles_down, s.wraps))
    # All who have this goal share the search, so the goal draws the lot. `terrain.path` draws none.
    order = 0 if row == NO_ROW else draw_order(s, -1 - goal_y * s.tiles_across - goal_x)
    aim = Aim(starts[0], starts[1], half_width, half_height, greed, order, LONGEST_JUMP if greed >= 1 else 1)
    size, total = begin(s, search, goal_x, goal_y), 0
    for at in range(0, len(starts), 2):
        x, y = starts[at], starts[at + 1]
        if connected(s, walker, x, y, goal_x, goal_y) and not search.has_settled(s, x, y):
            size, settled = spread(s, walker, search, size, aim, x, y, NO_LIMIT)
            if size == OUT_OF_SPACE:
                return OUT_OF_SPACE
            total += settled
    size, settled = spread(s, walker, search, size, aim, -1, -1, at_least - total)
    return OUT_OF_SPACE if size == OUT_OF_SPACE else total + settled


@kernel
def _follow(s: Tiles, x: int, y: int, goal_x: int, goal_y: int, tiles: Ints) -> int:
    steps, tiles[0], tiles[1] = 0, x, y
    while x != goal_x or y != goal_y:
        direction = last_search(s).direction(s, x, y)
        x, y = around(x + STEP_X[direction], s.tiles_across), around(y + STEP_Y[direction], s.tiles_down)
        steps += 1
        tiles[2 * steps], tiles[2 * steps + 1] = x, y
    return steps
