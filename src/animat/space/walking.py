"""Takes a walker one tick along its route."""

import math

from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import confine, offset
from animat.space.lines import CORNER, afford, sweep, walkable
from animat.space.routes import Routes, RouteState, has_route, keep_up, plan, replace_next, waypoint
from animat.space.tiles import Blocks, door_at, stops
from animat.space.walkers import walker_of

# This much of a leg counts as all of it, so that rounding adds no tick to a trip.
ALMOST = 1 - 1e-9
# A walker that a door stops stands at most this far from it.
AT_DOOR = 1 / 16
# How far a straight step may run on past a corner, so that one who takes a share of each step gets round it.
PAST_CORNER = 0.25


class Way(Code):
    OPEN = 0
    UNREACHABLE = 1
    WAIT = 2  # ask again after `Router.serve`


@inlined
def _near_an_edge(coordinate: float) -> bool:
    return abs(coordinate - math.floor(coordinate) - 0.5) > 0.5 - CORNER


@inlined
def _is_stopped(s: Routes, end: Vec, swept: Vec) -> bool:
    return offset(s, swept, confine(s, end)).length > CORNER


@compiled
def _up_to_door(s: Routes, mobility: int, here: Vec, step: Vec) -> tuple[bool, Vec]:
    """Whether what stops a step is a shut door, and the place before it."""
    while step.length > AT_DOOR:
        step = step * 0.5
        swept = sweep(s, here, here + step, mobility)
        here = here if _is_stopped(s, here + step, swept) else swept
    for across in (-AT_DOOR, AT_DOOR):
        for down in (-AT_DOOR, AT_DOOR):
            beside = confine(s, here + Vec(across, down))
            if door_at(s, int(beside.x), int(beside.y)) and stops(
                s, int(beside.x), int(beside.y), Blocks.FEET
            ):
                return True, here
    return False, here


@compiled
def _past_corner(s: Routes, row: int, first: Vec, corner: Vec, effort: float) -> Vec:
    mobility, step = s.mobility[s.kind[row]], offset(s, first, corner).unit() * PAST_CORNER
    end = confine(s, corner + step * afford(s, corner, step, effort, mobility)[0])
    if not walkable(s, first, end, mobility):
        return corner
    s.route[row, 0].strayed = s.route[row, 0].was_pushed = True
    return end


@inlined
def walk(
    s: Routes,
    worker: int,
    row: int,
    here: Vec,
    goal: Vec,
    effort: float,
    short: float = 0.0,
    by_game: bool = False,
) -> tuple[int, Vec]:
    """A `Way`, and where a walker gets on its way to `goal` with the effort of this many plain tiles.

    It stops `short` of the goal. The place is also left in its route. Both points must be in the world.
    With `by_game`, any share of the step may be taken, so it is a clear straight line.
    """
    route, walker, first = s.route[row, 0], walker_of(s, worker, row), here
    if not keep_up(s, walker, here, goal, effort):
        plan(s, walker, here, goal)
    way = Way.OPEN if has_route(route) else Way.WAIT if route.plan == RouteState.WANTED else Way.UNREACHABLE
    if way == Way.OPEN:
        route.patience = max(route.patience - effort, 0.0)
    is_unsure = route.was_pushed or route.plan == RouteState.STALE or s.tile_door.shape[0] > 0
    while way == Way.OPEN:
        target = waypoint(s, walker, 0, here.z) if route.count else goal
        step = offset(s, here, target)
        fraction, left = afford(s, here, step, effort, walker.mobility)
        if short > 0 and route.count == 0:
            fraction = min(fraction, 1 - short / max(step.length, short))
        start, end = here, here + step * fraction
        # A body takes its step in a straight line, so that ends at a corner which hides the rest.
        is_straight = by_game or s.margin[s.kind[row]] > 0
        if is_straight and here != first and not walkable(s, first, confine(s, end), walker.mobility):
            here = _past_corner(s, row, first, here, effort) if by_game else here
            break
        # Rounding could take a leg that runs along a wall into it.
        may_stop = is_unsure or _near_an_edge(end.x) or _near_an_edge(end.y)
        here = sweep(s, start, end, walker.mobility) if may_stop else confine(s, end)
        if may_stop and _is_stopped(s, end, here):
            is_door, before = _up_to_door(s, walker.mobility, start, end - start)
            here, route.plan = (before, int(route.plan)) if is_door else (here, RouteState.NONE)
            break
        if fraction < ALMOST:
            break
        here, effort = target, left
        if route.count == 0:
            break
        route.anchor_x, route.anchor_y = here.x, here.y
        replace_next(s, row, 1, 0)
    route.x, route.y, route.z = here.x, here.y, here.z
    return way, here


def waypoints(s: Routes, row: int) -> list[Vec]:
    """The turns that a walker has yet to make."""
    if not s.route.shape[1] or not has_route(route := s.route[row, 0]):
        return []
    walker = walker_of(s, 0, row)
    return [waypoint(s, walker, at, float(route.z)) for at in range(int(route.count) + int(route.more))]
