"""Each walker's way around walls and costly ground, as the corners that it turns at.

A trip takes the first of these that works: a straight line; a small search on the walker's thread; a search
of the whole map, shared by all with that goal (see `router`). Which one, and the route it gives, follow from
the seed, the map, the walker and the trip's two ends alone. A route is planned whole. Its next few waypoints
are in its record, and the rest in `route_tails`.
"""

import math

import numpy as np

from animat.core.columns import Array, Record, Role, column, field, records, scalar
from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import confine, offset
from animat.space.planning import NEAR, Found, Planning, find, near_search, trace
from animat.space.survey import WALL, outer_corners
from animat.space.taut import Peg, pegged, point_of, put, tighten
from animat.space.tiles import changed_since, wrapped
from animat.space.walkers import Walker, connected, is_clear, line_cost, stand

WAYPOINTS = 10
# Waypoints are fetched from the tail up to this many, which leaves room for corners that a push adds.
IN_HAND = 6
TILE_BITS = 29
ANYWHERE = 1e30
# One who is found farther than this from where it last was has been placed there, and plans afresh.
FARTHEST_PUSH = 8


class RouteState(Code):
    NONE = 0
    GOOD = 1
    STALE = 2  # it can be walked, but there may be a better one by now
    WANTED = 3  # the router is to find it
    LOST = 4  # there is no way


class Route(Record):
    x = field(np.float64, doc="where the walker means to be after its step")
    y = field(np.float64, doc="with x")
    z = field(np.float64, doc="with x")
    goal_x = field(np.float64, doc="where it leads")
    goal_y = field(np.float64, doc="with goal_x")
    anchor_x = field(np.float64, doc="the last place known to have a clear line to the next waypoint")
    anchor_y = field(np.float64, doc="with anchor_x")
    version = field(np.int64, doc="the `ground_version` that it is good for")
    radius = field(np.float32, doc="changes farther than this from the goal don't matter to it")
    patience = field(np.float32, doc="the effort to spend before it looks for a better route")
    waypoints = field(np.uint32, WAYPOINTS, doc="y * tiles_across + x, under a `Peg`; the next one first")
    more = field(np.uint32, doc="how many follow those, in `route_tails`")
    count = field(np.uint8, doc="how many waypoints are left", below=WAYPOINTS + 1)
    plan = field(np.uint8, doc="a `RouteState`", below=len(RouteState))
    strayed = field(np.bool_, doc="it has been pushed since it was at its anchor")
    was_pushed = field(np.bool_, doc="the same since it planned, so that a leg may graze a wall")


class Routes(Planning):
    route = records(Route, "entities", "routes_each", doc="none until the world has walls or costs")
    # The router saves these in order of id, since where a tail lies depends on the order of rows.
    tail_at = column(np.int64, "entities", "routes_each", doc="where its tail starts", role=Role.DERIVED)
    tails_used = scalar(int, "how much of `route_tails` has been given out", Role.DERIVED)
    route_tails = column(np.uint32, "tail_slots", doc="the later waypoints of all routes", role=Role.DERIVED)


@inlined
def has_route(route: Route) -> bool:
    return route.plan == RouteState.GOOD or route.plan == RouteState.STALE


@inlined
def encoded(s: Routes, band: Array, at: int) -> int:
    x, y = wrapped(math.floor(band[at, 0]), s.tiles_across), wrapped(math.floor(band[at, 1]), s.tiles_down)
    return int(band[at, 2]) << TILE_BITS | y * s.tiles_across + x


@inlined
def _decoded(s: Routes, walker: Walker, waypoint: int) -> Vec:
    y, x = divmod(waypoint & (1 << TILE_BITS) - 1, s.tiles_across)
    return pegged(walker, x, min(y, s.tiles_down - 1), waypoint >> TILE_BITS)


@inlined
def waypoint(s: Routes, walker: Walker, at: int, z: float) -> Vec:
    """A place of the world that a route turns at, counting from the next. After the last comes the goal."""
    route = s.route[walker.row, 0]
    if at >= int(route.count) + int(route.more):
        return Vec(float(route.goal_x), float(route.goal_y), z)
    code = (
        route.waypoints[at]
        if at < route.count
        else s.route_tails[s.tail_at[walker.row, 0] + at - route.count]
    )
    return confine(s, _decoded(s, walker, int(code)) + Vec(walker.shift, walker.shift, z))


@compiled
def plan(s: Routes, walker: Walker, here: Vec, goal: Vec) -> None:
    route, band = s.route[walker.row, 0], s.band[walker.worker]
    # The router scales this by the route's length.
    route.patience = route.plan == RouteState.STALE and (route.goal_x, route.goal_y) == (goal.x, goal.y)
    route.x, route.y, route.goal_x, route.goal_y = here.x, here.y, goal.x, goal.y
    route.anchor_x, route.anchor_y, route.strayed = here.x, here.y, False
    route.count, route.more, route.version, route.was_pushed = 0, 0, s.ground_version, False
    found, start, end, cost = find(s, walker, here, goal)
    size = 2 if found == Found.STRAIGHT else 0
    if found == Found.SEARCHED:
        size = trace(s, walker, near_search(s, walker.worker, end), start, end, band)
        size = tighten(s, walker, band, size) if size else 0
    if 0 < size <= WAYPOINTS + 2:
        route.plan, route.patience, route.radius = RouteState.GOOD, 0.0, cost / s.cheapest[walker.mobility]
        route.count = size - 2
        for at in range(size - 2):
            route.waypoints[at] = encoded(s, band, at + 1)
    else:
        route.plan, route.radius = (
            RouteState.LOST if found == Found.NO_WAY else RouteState.WANTED,
            ANYWHERE,
        )


@compiled
def replace_next(s: Routes, row: int, count: int, room: int) -> None:
    """Take so many waypoints off the front of a route, and leave room for others in their place."""
    route, moved = s.route[row, 0], room - count
    for step in range(int(route.count) - count):
        at = int(route.count) - 1 - step if moved > 0 else count + step
        route.waypoints[at + moved] = route.waypoints[at]
    route.count = int(route.count) + moved
    while route.more and route.count < IN_HAND:
        route.waypoints[route.count] = s.route_tails[s.tail_at[row, 0]]
        route.count, route.more, s.tail_at[row, 0] = route.count + 1, route.more - 1, s.tail_at[row, 0] + 1
        if route.plan == RouteState.STALE:
            route.version = 0  # so that the new leg is checked


@inlined
def _is_touched(s: Routes, walker: Walker, route: Route) -> bool:
    """Whether the ground has changed anywhere that could matter to a route."""
    if not 0 <= route.radius < 4 * NEAR:
        return True
    reach = int(route.radius) + 2 + 2 * s.girth[walker.mobility]
    left, top = int(route.goal_x) - reach, int(route.goal_y) - reach
    return changed_since(s, route.version, left, top, 2 * reach + 1, 2 * reach + 1)


@compiled
def _can_go_on(s: Routes, walker: Walker, here: Vec, goal: Vec) -> bool:
    """Whether the goal can still be reached, and the legs to the waypoints in hand are clear."""
    route = s.route[walker.row, 0]
    (can_start, last), (can_end, end) = stand(s, walker, here), stand(s, walker, goal)
    if not (can_start and can_end and connected(s, walker, int(last.x), int(last.y), int(end.x), int(end.y))):
        return False
    for at in range(int(route.count) + (route.more == 0)):
        point = _decoded(s, walker, int(route.waypoints[at])) if at < route.count else end
        if not is_clear(s, walker, last, last + offset(s, last, point), math.inf):
            return False
        last = point
    return True


@inlined
def _elbow(s: Routes, walker: Walker, start: Vec, end: Vec) -> tuple[bool, Vec]:
    """Whether one line links two points, or two do as after a slide along a wall; and the bend."""
    for elbow in (start, Vec(start.x, end.y), Vec(end.x, start.y)):
        if (
            line_cost(s, walker, elbow, end, math.inf) + line_cost(s, walker, start, elbow, math.inf)
            < math.inf
        ):
            return True, elbow
    return False, start


@compiled
def _follow_push(s: Routes, walker: Walker, here: Vec, goal: Vec) -> bool:
    """Drag a route's start from its anchor to the walker: it catches on corners, and slips off others."""
    route, band = s.route[walker.row, 0], s.band[walker.worker]
    can_start, start = stand(s, walker, here)
    last = stand(s, walker, Vec(float(route.anchor_x), float(route.anchor_y)))[1]
    point = start + offset(s, start, last)
    if not can_start or (point - start).length > FARTHEST_PUSH:
        return False
    is_linked, elbow = _elbow(s, walker, start, point)
    if not is_linked:
        return False
    put(band, 0, start, Peg.CENTER)
    put(band, 1, elbow, Peg.LOOSE)
    put(band, 2, point, Peg.LOOSE)
    # These may go. The point after them stays, and is the goal if there is no other.
    movable = min(int(route.count) - (route.more > 0), 2)
    for at in range(movable + 1):
        code = int(route.waypoints[at])
        turn = _decoded(s, walker, code) if at < route.count else stand(s, walker, goal)[1]
        point, last, peg = point + offset(s, last, turn), turn, code >> TILE_BITS
        is_reached = peg < Peg.CORNER and (int(turn.x), int(turn.y)) == (int(start.x), int(start.y))
        put(band, at + 3, point, Peg.LOOSE if is_reached else peg)
    turns = tighten(s, walker, band, movable + 4) - 2
    if int(route.count) - movable + turns > WAYPOINTS:
        return False
    replace_next(s, walker.row, movable, turns)
    for at in range(turns):
        route.waypoints[at] = encoded(s, band, at + 1)
    leg = point_of(band, 1) - start
    return line_cost(s, walker, start, start + leg * (2 / max(leg.length, 2)), math.inf) < math.inf


@inlined
def _is_harmless(s: Routes, walker: Walker, route: Route, here: Vec, effort: float) -> bool:
    """Whether a push has left a slow walker on its anchor's tile, with no corner there to catch on."""
    x, y = math.floor(here.x - walker.shift), math.floor(here.y - walker.shift)
    if x != math.floor(route.anchor_x - walker.shift) or y != math.floor(route.anchor_y - walker.shift):
        return False
    is_slow = effort < s.cheapest[walker.mobility]
    if not is_slow or min(x, y) < 0:
        return False
    return s.area[walker.mobility, y, x] == WALL or not outer_corners(int(s.exits[walker.mobility, y, x]))


@inlined
def keep_up(s: Routes, walker: Walker, here: Vec, goal: Vec, effort: float) -> bool:
    """Adapt a route to pushes and to changes of the ground. Returns whether it still serves."""
    route = s.route[walker.row, 0]
    if not has_route(route) or (route.goal_x, route.goal_y) != (goal.x, goal.y):
        return False
    is_pushed = (route.x, route.y) != (here.x, here.y)
    route.was_pushed |= is_pushed
    if is_pushed and _is_harmless(s, walker, route, here, effort):
        route.strayed = True
    elif (is_pushed or route.strayed) and not _follow_push(s, walker, here, goal):
        return False
    else:
        route.anchor_x, route.anchor_y, route.strayed = here.x, here.y, False
    if route.version != s.ground_version and _is_touched(s, walker, route):
        route.plan = RouteState.STALE
        if route.patience > 0 and not _can_go_on(s, walker, here, goal):
            return False
    route.version = s.ground_version
    return route.plan == RouteState.GOOD or route.patience > 0
