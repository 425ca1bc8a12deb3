"""Finds a walker's way on its own thread, if that is a straight line or a small search."""

import math
from typing import Any, Protocol

import numpy as np

from animat.core.columns import Array, Role, column, records
from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import offset
from animat.space.lines import walkable
from animat.space.search import Aim, Search, apart, begin, draw_order, spread
from animat.space.survey import STEP_X, STEP_Y
from animat.space.taut import Peg, pegged, put, room_for
from animat.space.tiles import FrontierTile, Tiles, Visit, around, has_ground, prefetch_trip
from animat.space.walkers import HAIR, LEAST_MARGIN, Walker, Walkers, connected, is_clear, stand, walker_of

# A small search sees this many tiles each way from the goal, and settles at most this many.
NEAR, NEAR_TILES = 90, 2000
# Enough to follow one of many nearly equal ways to its end.
NEAR_GREED = 1.005
BAND_ROWS = 256
LINE = 16  # words between the counters of two workers, so that they share no cache line


class Found(Code):
    STRAIGHT = 0
    SEARCHED = 1  # the way is in the worker's `near_search`
    TOO_FAR = 2
    NO_WAY = 3


class Planning(Walkers):
    near_visits = records(
        Visit, "route_workers", 2 * NEAR + 1, 2 * NEAR + 1, doc="see `Search`", role=Role.SCRATCH
    )
    near_frontier = records(FrontierTile, "route_workers", NEAR_TILES, doc="see `Search`", role=Role.SCRATCH)
    near_searches = column(np.int64, "route_workers", LINE, doc="how many, at [worker, 0]", role=Role.DERIVED)
    band = column(np.float64, "route_workers", BAND_ROWS, 3, doc="see `taut`", role=Role.SCRATCH)


class Steps(Protocol):
    def direction(self, s: Tiles, x: int, y: int) -> int: ...


@inlined
def _window_edge(goal: int, extent: int, wraps: int) -> int:
    if extent <= 2 * NEAR + 1:
        return 0
    return around(goal - NEAR, extent) if wraps else max(goal - NEAR, 0)


@inlined
def near_search(s: Planning, worker: int, end: Vec) -> Search:
    """A worker's latest small search, which spread from `end`."""
    visits: Any = s.near_visits[worker]
    frontier: Any = s.near_frontier[worker]
    left, top = (
        _window_edge(int(end.x), s.tiles_across, s.wraps),
        _window_edge(int(end.y), s.tiles_down, s.wraps),
    )
    return Search(visits, frontier, s.near_searches[worker, 0], left, top)


@compiled
def find(s: Planning, walker: Walker, here: Vec, goal: Vec) -> tuple[int, Vec, Vec, float]:
    """A `Found`, where the walker stands at the two ends, and the least that the way can cost."""
    # Most trips are a plain point's over even ground, and can do without margins.
    is_plain = walker.mobility == 0 and walker.margin == LEAST_MARGIN and s.tile_cost.shape[0] == 0
    prefetch_trip(s.blocks, here, goal)
    prefetch_trip(s.exits[walker.mobility], here, goal)
    if is_plain and walkable(s, here, goal, 0):
        return Found.STRAIGHT, here, goal, offset(s, here, Vec(goal.x, goal.y, here.z)).length
    (can_start, start), (can_end, end) = stand(s, walker, here), stand(s, walker, goal)
    x, y, goal_x, goal_y, trip = int(start.x), int(start.y), int(end.x), int(end.y), offset(s, start, end)
    if not (can_start and can_end):
        return Found.NO_WAY, start, end, math.inf
    least = trip.length * s.cheapest[walker.mobility]
    if not is_plain and is_clear(s, walker, start, start + trip, least * (1 + HAIR)):
        return Found.STRAIGHT, start, end, least
    if not connected(s, walker, x, y, goal_x, goal_y):
        return Found.NO_WAY, start, end, math.inf
    if max(apart(x, goal_x, s.tiles_across, s.wraps), apart(y, goal_y, s.tiles_down, s.wraps)) < NEAR:
        s.near_searches[walker.worker, 0] += 1
        search = near_search(s, walker.worker, end)
        aim = Aim(x, y, 0, 0, NEAR_GREED, draw_order(s, s.id[walker.row]))
        spread(s, walker, search, begin(s, search, goal_x, goal_y), aim, x, y, NEAR_TILES)
        if search.has_settled(s, x, y):
            return Found.SEARCHED, start, end, max(search.visit(s, x, y).spent, least)
    return Found.TOO_FAR, start, end, least


@inlined
def route_cost(s: Planning, worker: int, row: int, here: Vec, goal: Vec) -> float:
    """The effort, in plain tiles, of an entity's way between two points of the world; infinite with none.

    A detour counts by its steps from tile to tile, and a way too long for a small search as a straight line.
    """
    return (
        find(s, walker_of(s, worker, row), here, goal)[3] if has_ground(s) else offset(s, here, goal).length
    )


@compiled
def trace(s: Tiles, walker: Walker, steps: Steps, start: Vec, end: Vec, band: Array) -> int:
    """List the turns of a search's steps in a band. Returns how many points that is, or 0 if too many."""
    across, down = s.tiles_across, s.tiles_down
    longest = max(1, (min(across, down) - 3) // 2) if s.wraps else across + down
    x, y, goal_x, goal_y = int(start.x), int(start.y), int(end.x), int(end.y)
    turn, size = pegged(walker, x, y, Peg.CENTER), 2
    put(band, 0, start, Peg.CENTER)
    put(band, 1, turn, Peg.CENTER)
    while x != goal_x or y != goal_y:
        direction, run = steps.direction(s, x, y), 0
        while run < longest and (x != goal_x or y != goal_y) and steps.direction(s, x, y) == direction:
            x, y, run = around(x + STEP_X[direction], across), around(y + STEP_Y[direction], down), run + 1
        if room_for(size + 2) > len(band):
            return 0
        turn += Vec(run * STEP_X[direction], run * STEP_Y[direction])
        put(band, size, turn, Peg.CENTER)
        size += 1
    put(band, size, turn + (end - pegged(walker, x, y, Peg.CENTER)), Peg.CENTER)
    return size + 1
