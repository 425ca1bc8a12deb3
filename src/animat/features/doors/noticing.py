"""Creatures see and feel doors, change their routes for them, and open those in their way."""

import math

from animat.body.actions import Verb
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.features.doors.swinging import TOUCHING, DoorColumns, is_door_open, request
from animat.model.traits import Trait, trait
from animat.senses.sight import can_see
from animat.space.bounds import offset
from animat.space.routes import RouteState, has_route, waypoint
from animat.space.survey import is_inside
from animat.space.tiles import PATCH, wrapped
from animat.space.walkers import Walker, believes_open, opening_toll, walker_of

# A creature feels a door this far from its body, and starts to open it there.
FEELS = 0.5
# From the middle of a tile to just inside its edge.
HALF = 0.49
LEGS_AHEAD = 4


@inlined
def tile_center(s: DoorColumns, at: int, z: float) -> Vec:
    return Vec(s.door_tiles[at, 0] + 0.5, s.door_tiles[at, 1] + 0.5, z)


@inlined
def to_edge(s: DoorColumns, here: Vec, center: Vec) -> Vec:
    """The way to the nearest point of the tile with this center."""
    away = offset(s, here, center)
    return Vec(away.x - min(max(away.x, -HALF), HALF), away.y - min(max(away.y, -HALF), HALF))


@compiled
def doors_within(s: DoorColumns, here: Vec, radius: float, word: int) -> int:
    """One word of bits, for the doors that may be within a radius."""
    if radius > 2 * PATCH:
        return -1
    doors, y, bottom = 0, math.floor(here.y - radius), math.floor(here.y + radius)
    while y <= bottom:
        x, row = math.floor(here.x - radius), wrapped(y, s.tiles_down)
        while x <= here.x + radius:
            tile = wrapped(x, s.tiles_across)
            doors |= s.doors_in_patch[row // PATCH, tile // PATCH, word]
            x += min(PATCH - tile % PATCH, s.tiles_across - tile)
        y += min(PATCH - row % PATCH, s.tiles_down - row)
    return doors


@compiled
def sees_tile(s: DoorColumns, row: int, center: Vec) -> bool:
    here = read(s.position, row)
    nearest = to_edge(s, here, center)
    if nearest.length > trait(s, row, Trait.SIGHT):
        return False
    for corner in range(4):
        if can_see(s, row, center + Vec(HALF if corner & 1 else -HALF, HALF if corner & 2 else -HALF)):
            return True
    return can_see(s, row, center) or can_see(s, row, here + nearest)


@inlined
def _share_within(middle: float, step: float, half: float) -> tuple[float, float]:
    """Along one axis, the part of a step that is within `half` of a point."""
    if step == 0:
        return (0.0, 1.0) if abs(middle) < half else (1.0, 0.0)
    one, other = (middle - half) / step, (middle + half) / step
    return max(min(one, other), 0.0), min(max(one, other), 1.0)


@compiled
def _leads_through(s: DoorColumns, walker: Walker, door: int, legs: int) -> bool:
    """Whether a route's first legs take the walker's body into a door."""
    route, frame, start = s.route[walker.row, 0], s.door_frames[door], read(s.position, walker.row)
    half = 0.5 + max(s.radius[s.kind[walker.row]] - TOUCHING, 2**-12)
    for leg in range(min(legs, int(route.count) + int(route.more) + 1)):
        end = waypoint(s, walker, leg, start.z)
        step = offset(s, start, end)
        for at in range(frame.first, frame.stop):
            away = offset(s, start, tile_center(s, at, start.z))
            across, down = _share_within(away.x, step.x, half), _share_within(away.y, step.y, half)
            if max(across[0], down[0]) < min(across[1], down[1]):
                return True
        start = end
    return False


@compiled
def reconsider(s: DoorColumns, walker: Walker, door: int, is_easier: bool) -> None:
    """A route is in doubt if it uses a door that has got harder to pass, or shuns one that is easier."""
    row, route = walker.row, s.route[walker.row, 0]
    s.alert[row], s.last_change = True, s.tick
    if has_route(route) and _leads_through(s, walker, door, 1 << 32) != is_easier:
        is_barred = not is_easier and opening_toll(s, row, door) == math.inf
        route.plan = RouteState.NONE if is_barred else RouteState.STALE


@compiled
def _learn(s: DoorColumns, walker: Walker, door: int) -> None:
    """Correct a belief."""
    s.door_beliefs[walker.row, door >> 6] ^= 1 << (door & 63)
    reconsider(s, walker, door, is_door_open(s, door))


@inlined
def _look(s: DoorColumns, walker: Walker, here: Vec) -> None:
    row, sight = walker.row, trait(s, walker.row, Trait.SIGHT)
    for word in range(len(s.doors_open) if sight > 0 else 0):
        wrong = s.door_beliefs[row, word] ^ s.open_at_first[word] ^ s.doors_open[word]
        wrong &= doors_within(s, here, sight, word) if wrong else 0
        for bit in range(64 if wrong else 0):
            frame = s.door_frames[64 * word + bit if wrong >> bit & 1 else 0]
            for at in range(frame.first, frame.stop):
                if sees_tile(s, row, tile_center(s, at, here.z)):
                    _learn(s, walker, 64 * word + bit)
                    break


@inlined
def _feel(s: DoorColumns, walker: Walker, here: Vec) -> None:
    row, last = walker.row, 0
    span, verb = s.radius[s.kind[row]] + FEELS, s.verb[row]
    is_walking = verb == Verb.GO_TO or verb == Verb.FOLLOW or verb == Verb.EAT
    for y in range(math.floor(here.y - span), math.floor(here.y + span) + 1):
        for x in range(math.floor(here.x - span), math.floor(here.x + span) + 1):
            door = (
                s.tile_door[wrapped(y, s.tiles_down), wrapped(x, s.tiles_across)] if is_inside(s, x, y) else 0
            )
            if door == 0 or door == last:
                continue
            last, may_open = door, opening_toll(s, row, door) < math.inf
            if believes_open(s, row, door) != is_door_open(s, door):
                _learn(s, walker, door)
            is_routed = is_walking and has_route(s.route[row, 0]) and not s.passes_walls[walker.mobility]
            if may_open and is_routed and _leads_through(s, walker, door, LEGS_AHEAD):
                request(s, walker.worker, row, door, True)


@kernel
def notice_doors(s: DoorColumns, worker: int, start: int, stop: int) -> int:
    for row in range(start, stop):
        if s.alive[row]:
            walker, here = walker_of(s, worker, row), read(s.position, row)
            _look(s, walker, here)
            _feel(s, walker, here)
    return stop
