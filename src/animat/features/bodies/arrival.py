"""When a body that can't stand on its destination has arrived all the same.

Those sent to one place fill a disk around it, and shift to keep it round while more are arriving. Where there
is no room for that, a walker settles once it is stalled behind one who has.
"""

import math

from animat.body.actions import Verb, near_enough
from animat.body.motion import capped
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import fork
from animat.core.vec import Vec, read, write
from animat.features.bodies.avoidance import PATIENCE
from animat.features.bodies.contacts import find_bodies, find_walls
from animat.features.bodies.state import Bodies, Gait, Gathering, mover
from animat.space.bounds import offset

PACKING = 0.6  # the share of their disk that the settled cover
NEXT_TO = 1.0  # the largest gap to one that it settles beside; twice as much keeps it settled
APPROACH = 20.0  # from this far outside a gathering, a walker is about to arrive
PARTS = 1 << 24  # of a tile, or of a square tile


@inlined
def is_settled_at(body: Gait, goal: Vec) -> bool:
    return bool(body.settled and body.goal_x == goal.x and body.goal_y == goal.y)


@inlined
def _is_walking(s: Bodies, row: int) -> bool:
    if not (s.has_body[s.kind[row]] and s.verb[row] == Verb.GO_TO):
        return False
    return bool(s.course[s.body_slot[row]].moves and s.course[s.body_slot[row]].left < math.inf)


@inlined
def _gathering(s: Bodies, x: float, y: float) -> Gathering:
    """The entry for a destination. Its count and its area are 0 if nobody is settled there."""
    mask = s.gathering_mask
    at = fork(int(x * 1024), int(y * 1024)) & mask
    while s.gatherings[at].count and (s.gatherings[at].x != x or s.gatherings[at].y != y):
        at = (at + 1) & mask
    return s.gatherings[at]


@inlined
def _disk_radius(gathering: Gathering) -> float:
    return math.sqrt(gathering.area / PARTS / PACKING)


@inlined
def _area(s: Bodies, row: int) -> int:
    return math.ceil(s.radius[s.kind[row]] * s.radius[s.kind[row]] * PARTS)


@compiled
def _join(s: Bodies, row: int) -> None:
    body = s.body[s.body_slot[row]]
    gathering = _gathering(s, body.goal_x, body.goal_y)
    if not gathering.count:
        gathering.x, gathering.y, gathering.is_growing = body.goal_x, body.goal_y, False
        gathering.east = gathering.south = 0
    away = offset(s, Vec(body.goal_x, body.goal_y), read(s.position, row))
    gathering.area += _area(s, row)
    gathering.count += 1
    gathering.east += int(away.x * PARTS)
    gathering.south += int(away.y * PARTS)


@inlined
def _is_kept_up(s: Bodies) -> bool:
    return s.solo != 0 and s.gathered == s.tick


@inlined
def unsettle(s: Bodies, row: int) -> None:
    body = s.body[s.body_slot[row]]
    if body.settled and _is_kept_up(s):
        _gathering(s, body.goal_x, body.goal_y).area -= _area(s, row)
    body.settled = False


@inlined
def settle_at(s: Bodies, row: int, goal: Vec) -> None:
    unsettle(s, row)
    body = s.body[s.body_slot[row]]
    body.settled, body.goal_x, body.goal_y = True, goal.x, goal.y
    body.goal_distance = offset(s, read(s.position, row), goal).length
    if _is_kept_up(s):
        _join(s, row)


@kernel
def count_settled(s: Bodies) -> None:
    """Turns need only the areas, and count once a round. So those who die in it count until it ends."""
    if _is_kept_up(s):
        return
    s.gathered, s.gathering_mask = s.tick if s.solo else 0, s.gatherings.shape[0] - 1
    while s.gathering_mask > 16 * s.settlers and not s.solo:
        s.gathering_mask >>= 1
    for at in range(s.gathering_mask + 1):
        s.gatherings[at].area = s.gatherings[at].count = 0
    for row in range(s.entities):
        counts = s.alive[row] or (s.solo != 0 and s.died[row] == s.tick)
        if counts and s.has_body[s.kind[row]] and s.body[s.body_slot[row]].settled:
            _join(s, row)
    for row in range(0 if s.solo else s.entities):
        if _is_walking(s, row) and not s.body[s.body_slot[row]].settled:
            gathering = _gathering(s, s.destination[row, 0], s.destination[row, 1])
            near = 2 * _disk_radius(gathering) + APPROACH * s.radius[s.kind[row]]
            gathering.is_growing |= s.course[s.body_slot[row]].left < near


@inlined
def _drift(s: Bodies, row: int) -> Vec:
    """All shift to center their gathering, and those outside its disk move in."""
    body, radius = s.body[s.body_slot[row]], s.radius[s.kind[row]]
    gathering = _gathering(s, body.goal_x, body.goal_y)
    if not gathering.is_growing or body.goal_distance < near_enough(s, row):
        return Vec()
    inward = offset(s, read(s.position, row), Vec(body.goal_x, body.goal_y, s.position[row, 2]))
    off_center = Vec(float(gathering.east), float(gathering.south)) * (1 / (PARTS * gathering.count))
    outside = max(inward.length + radius - _disk_radius(gathering), 0.0)
    return capped(capped(inward, outside) * (1 / radius) - capped(off_center * (1 / radius), 1.0), 1.0)


@compiled
def _is_near_enough(s: Bodies, worker: int, row: int) -> bool:
    body, radius, goal = s.body[s.body_slot[row]], s.radius[s.kind[row]], read(s.destination, row)
    distance = offset(s, read(s.position, row), goal).length
    disk, is_done_trying = (
        _disk_radius(_gathering(s, goal.x, goal.y)),
        body.settled or body.stalled > PATIENCE,
    )
    is_inside = disk > 0 and distance <= disk + radius
    if not (is_inside or is_done_trying):
        return False
    for at in range(find_bodies(s, worker, row, NEXT_TO * radius * (1 + body.settled))):
        contact = s.contacts[worker, at]
        theirs = offset(s, read(s.position, contact.row), goal).length
        is_peer = is_settled_at(s.body[s.body_slot[contact.row]], goal)
        if is_peer and is_inside:
            return True
        if is_done_trying and (theirs < contact.touching or (is_peer and theirs < distance)):
            return True
    # A destination in a corner is the furthest from where a body can stand.
    is_close = is_done_trying and distance <= 1.5 * radius
    return is_close and find_walls(s, worker, row, goal, 0.0, 0) > 0


@kernel
def find_arrivals(s: Bodies, worker: int, start: int, stop: int) -> int:
    for at in range(start, stop):
        row = mover(s, at)
        if not (s.has_body[s.kind[row]] and s.course[s.body_slot[row]].moves):
            continue
        course = s.course[s.body_slot[row]]
        if _is_walking(s, row) and course.left > 0 and _is_near_enough(s, worker, row):
            course.arrived, course.own_rank = True, math.inf
            write(s.wish, row, Vec())
        if s.body[s.body_slot[row]].settled and course.own_rank == math.inf:
            drift = _drift(s, row)
            course.drift_x, course.drift_y = drift.x, drift.y
    return stop
