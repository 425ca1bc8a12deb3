"""Each walker's way around walls and costly ground, as a few waypoints.

A trip takes the first of these that works: a straight line; stepping around rocks; a small search in the
thread's own scratch space; a search of the whole map, shared by all with that goal (see `router`). Which
one, and the route it gives, follow from the map and the trip's two ends alone.
"""

import math
from typing import Any, Protocol

import numpy as np

from animat.core.columns import Record, Role, column, field, records
from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.space.bearings import best_step, can_reach
from animat.space.bounds import confine, offset
from animat.space.lines import CORNER, afford, sweep, walkable
from animat.space.search import HALF_LENGTH, ROOT_2, Aim, Search, apart, begin, spread
from animat.space.survey import STEP_X, STEP_Y
from animat.space.tiles import (
    PATCH,
    Blocks,
    FrontierTile,
    Tiles,
    Visit,
    around,
    cost_at,
    prefetch_trip,
    stops,
)

WAYPOINTS = 10
LONGEST_LEG = 24
# A small search sees this many tiles each way from the goal, settles at most this many, and hurries.
NEAR, NEAR_TILES, NEAR_GREED = 90, 1500, 1.3
ANYWHERE = 1e30
# This much of a leg counts as all of it, so that rounding adds no tick to a trip.
ALMOST = 1 - 1e-9
LINE = 16  # words between the counters of two workers, so that they share no cache line


class Way(Code):
    OPEN = 0
    UNREACHABLE = 1
    WAIT = 2  # ask again after `Router.serve`


class RouteState(Code):
    NONE = 0
    WHOLE = 1  # the waypoints lead to the goal
    PART = 2  # there is more after the last
    WANTED = 3  # the router is to add more
    LOST = 4  # there is no way


class Route(Record):
    x = field(np.float64, doc="where the walker should be; anywhere else, it plans again")
    y = field(np.float64, doc="with x")
    z = field(np.float64, doc="with x")
    goal_x = field(np.float64, doc="where it leads")
    goal_y = field(np.float64, doc="with goal_x")
    version = field(np.int64, doc="the `ground_version` that it is good for")
    radius = field(np.float32, doc="changes farther than this from the goal don't matter to it")
    waypoints = field(np.uint32, WAYPOINTS, doc="tiles, y * tiles_across + x, the next one first")
    count = field(np.uint16, doc="how many waypoints are left", below=WAYPOINTS + 1)
    plan = field(np.uint16, doc="a `RouteState`", below=len(RouteState))


class Routes(Tiles):
    route = records(Route, "entities", "routes_each", doc="none until the world has walls or costs")
    near_visits = records(
        Visit, "route_workers", 2 * NEAR + 1, 2 * NEAR + 1, doc="see `Search`", role=Role.SCRATCH
    )
    near_frontier = records(FrontierTile, "route_workers", NEAR_TILES, doc="see `Search`", role=Role.SCRATCH)
    near_searches = column(np.int64, "route_workers", LINE, doc="how many, at [worker, 0]", role=Role.DERIVED)


class Steps(Protocol):
    def direction(self, s: Tiles, x: int, y: int) -> int: ...


@inlined
def center(s: Tiles, tile: int, z: float) -> Vec:
    row = tile // s.tiles_across
    return confine(s, Vec(tile - row * s.tiles_across + 0.5, row + 0.5, z))


@inlined
def route_end(s: Tiles, route: Route) -> Vec:
    """The point from which more waypoints would lead on."""
    return center(s, route.waypoints[route.count - 1], 0.0) if route.count else Vec(route.x, route.y)


@compiled
def extend(s: Tiles, route: Route, steps: Steps) -> None:
    """Follow a search's steps from the end of a route, adding only the turns that can't be cut."""
    across, down = s.tiles_across, s.tiles_down
    # On a torus, a leg must be the short way between its ends.
    longest = min(LONGEST_LEG, max(1, (min(across, down) - 3) // 2)) if s.wraps else LONGEST_LEG
    anchor, goal = route_end(s, route), Vec(route.goal_x, route.goal_y)
    x, y, goal_x, goal_y = int(anchor.x), int(anchor.y), int(goal.x), int(goal.y)
    # A shortcut may cross nothing costlier than the cheapest tile that it replaces.
    turn, leg, max_cost = y * across + x, 0, cost_at(s, x, y)
    route.plan = RouteState.WHOLE
    while x != goal_x or y != goal_y:
        direction, run, cheapest = steps.direction(s, x, y), 0, cost_at(s, x, y)
        while run < longest and (x != goal_x or y != goal_y) and steps.direction(s, x, y) == direction:
            x, y = around(x + STEP_X[direction], across), around(y + STEP_Y[direction], down)
            run, cheapest = run + 1, min(cheapest, cost_at(s, x, y))
        point = goal if x == goal_x and y == goal_y else center(s, y * across + x, 0.0)
        leg, max_cost = leg + run, min(max_cost, cheapest)
        if leg > longest or not walkable(s, anchor, point, max_cost if leg > run else np.inf):
            route.waypoints[route.count] = turn
            route.count += 1
            if route.count == WAYPOINTS:
                route.plan = RouteState.PART
                return
            anchor, leg, max_cost = center(s, turn, 0.0), run, cheapest
        turn = y * across + x
    if longest == 1 and not walkable(s, anchor, goal, np.inf):
        route.waypoints[route.count] = turn
        route.count += 1


@inlined
def _window_edge(goal: int, extent: int, wraps: int) -> int:
    if extent <= 2 * NEAR + 1:
        return 0
    return around(goal - NEAR, extent) if wraps else max(goal - NEAR, 0)


@inlined
def _head_for(s: Tiles, search: Search, x: int, y: int, goal_x: int, goal_y: int) -> bool:
    """Step around each rock as it comes, marking the way. Say whether that is as short as a search's."""
    trip = offset(s, Vec(float(x), float(y)), Vec(float(goal_x), float(goal_y)))
    east, south = int(trip.x), int(trip.y)
    left = NEAR_GREED * (max(abs(east), abs(south)) + (ROOT_2 - 1) * min(abs(east), abs(south)))
    last_x = last_y = 0
    while (east or south) and left > 0:
        direction = best_step(int(s.exits[y, x]), east, south, last_x, last_y)
        if direction < 0 or not search.covers(s, x, y):
            return False
        search.visit(s, x, y).mark = direction
        last_x, last_y, left = (
            int(STEP_X[direction]),
            int(STEP_Y[direction]),
            left - 2 * HALF_LENGTH[direction],
        )
        x, y = around(x + last_x, s.tiles_across), around(y + last_y, s.tiles_down)
        east, south = east - last_x, south - last_y
    return not (east or south) and left >= 0


@compiled
def _plan(s: Routes, worker: int, route: Route, here: Vec, goal: Vec) -> None:
    x, y, goal_x, goal_y = int(here.x), int(here.y), int(goal.x), int(goal.y)
    distance = max(apart(x, goal_x, s.tiles_across, s.wraps), apart(y, goal_y, s.tiles_down, s.wraps))
    route.x, route.y, route.goal_x, route.goal_y = here.x, here.y, goal.x, goal.y
    route.count, route.plan, route.radius, route.version = 0, RouteState.WHOLE, distance, s.ground_version
    prefetch_trip(s.blocks, here, goal)
    prefetch_trip(s.exits, here, goal)
    if walkable(s, here, goal, s.cheapest):
        return
    if stops(s, x, y, Blocks.FEET) or stops(s, goal_x, goal_y, Blocks.FEET) or not can_reach(s, here, goal):
        route.plan = RouteState.LOST
        return
    route.plan, route.radius = RouteState.WANTED, ANYWHERE
    if distance < NEAR:
        s.near_searches[worker, 0] += 1
        left, top = _window_edge(goal_x, s.tiles_across, s.wraps), _window_edge(goal_y, s.tiles_down, s.wraps)
        visits: Any = s.near_visits[worker]
        frontier: Any = s.near_frontier[worker]
        search = Search(visits, frontier, s.near_searches[worker, 0], left, top)
        if not s.tile_cost.shape[0] and _head_for(s, search, x, y, goal_x, goal_y):
            route.radius = NEAR_GREED * ROOT_2 * distance
        else:
            spread(s, search, begin(s, search, goal_x, goal_y), Aim(x, y, 0, 0, NEAR_GREED), x, y, NEAR_TILES)
            if not search.has_settled(s, x, y):
                return
            route.radius = search.visit(s, x, y).spent / s.cheapest
        extend(s, route, search)


@compiled
def changed_since(s: Tiles, version: int, left: int, top: int, width: int, height: int) -> bool:
    """Whether the ground may have changed in a box of tiles, which wraps around the world's edges."""
    y = top
    while y < top + height:
        x, row = left, y % s.tiles_down
        while x < left + width:
            tile = x % s.tiles_across
            if s.patch_version[row // PATCH, tile // PATCH] > version:
                return True
            x += min(PATCH - tile % PATCH, s.tiles_across - tile)
        y += min(PATCH - row % PATCH, s.tiles_down - row)
    return False


@inlined
def _still_good(s: Tiles, route: Route, here: Vec, goal: Vec) -> bool:
    if route.plan == RouteState.NONE or route.plan == RouteState.LOST:
        return False
    if (route.x, route.y, route.goal_x, route.goal_y) != (here.x, here.y, goal.x, goal.y):
        return False
    if route.version != s.ground_version:
        if not 0 <= route.radius < 4 * NEAR:
            return False
        reach = int(route.radius) + 2
        left, top = int(goal.x) - reach, int(goal.y) - reach
        if changed_since(s, route.version, left, top, 2 * reach + 1, 2 * reach + 1):
            return False
        route.version = s.ground_version
    return True


@inlined
def next_waypoint(s: Routes, worker: int, row: int, here: Vec, goal: Vec) -> tuple[int, Vec]:
    """A `Way`, and if it is open, the point to head straight for. Both points must be in the world."""
    route = s.route[row, 0]
    if not _still_good(s, route, here, goal):
        _plan(s, worker, route, here, goal)
    if route.plan == RouteState.PART and route.count <= WAYPOINTS // 2:
        route.plan = RouteState.WANTED
    if route.plan == RouteState.LOST:
        return Way.UNREACHABLE, here
    if route.plan == RouteState.WANTED:
        return Way.WAIT, here
    return Way.OPEN, center(s, route.waypoints[0], here.z) if route.count else goal


@inlined
def _near_an_edge(coordinate: float) -> bool:
    return abs(coordinate - math.floor(coordinate) - 0.5) > 0.5 - CORNER


@inlined
def walk(
    s: Routes, worker: int, row: int, here: Vec, goal: Vec, effort: float, short: float = 0.0
) -> tuple[int, Vec]:
    """A `Way`, and where a walker gets on its way to `goal` with the effort of this many plain tiles.

    It stops `short` of the goal. The place is also left in its route.
    """
    way, target = next_waypoint(s, worker, row, here, goal)
    route = s.route[row, 0]
    while way == Way.OPEN:
        step = offset(s, here, target)
        fraction, effort = afford(s, here, step, effort)
        if short > 0 and route.count == 0:
            fraction = min(fraction, 1 - short / max(step.length, short))
        if fraction < ALMOST:
            start, end = here, here + step * fraction
            here = confine(s, end)
            # Legs are clear, but one that runs along a wall could stray into it by rounding.
            if _near_an_edge(end.x) or _near_an_edge(end.y):
                here = sweep(s, start, end)
                if offset(s, here, end).length > CORNER:
                    route.plan = RouteState.NONE
            break
        here = target
        if route.count == 0:
            break
        route.count -= 1
        for at in range(WAYPOINTS - 1):
            route.waypoints[at] = route.waypoints[at + 1]
        if route.count == 0 and route.plan == RouteState.PART:
            break
        target = center(s, route.waypoints[0], here.z) if route.count else goal
    route.x, route.y, route.z = here.x, here.y, here.z
    return way, here


def waypoints(s: Routes, row: int) -> list[Vec]:
    """The turns that a walker has planned so far."""
    if not s.route.shape[1] or s.route[row, 0].plan not in (RouteState.WHOLE, RouteState.PART):
        return []
    route = s.route[row, 0]
    return [center(s, tile, float(route.z)) for tile in route.waypoints[: route.count].tolist()]
