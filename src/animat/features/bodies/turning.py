"""With a turn rate, a creature turns toward its aim a little each tick, and walks the way that it faces."""

import math

from animat.body.actions import PhaseRole, Verb, first_actor, last_actor
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import inlined, kernel
from animat.core.vec import Vec, read, write
from animat.features.bodies.state import Bodies
from animat.space.bounds import offset
from animat.space.lines import sweep
from animat.space.places import heading, touch

# An aim this near to its wish came from the wish, and not from `face`.
SAME_WAY = 1 - 1e-9


@inlined
def _turn(s: Bodies, row: int, aim: Vec) -> None:
    facing, rate = heading(s, row), s.turn_rate[s.kind[row]]
    angle = math.degrees(math.atan2(facing.x * aim.y - facing.y * aim.x, facing.dot(aim)))
    if abs(angle) <= rate * (1 + 1e-9):
        facing, s.aim[row, 0], s.aim[row, 1] = aim, 0.0, 0.0
    else:
        facing = facing.rotated(math.copysign(rate, angle)).unit()
    s.heading[row, 0], s.heading[row, 1] = facing.x, facing.y
    touch(s, row)


@inlined
def _distance_to_goal(s: Bodies, row: int) -> float:
    if s.verb[row] == Verb.GO_TO:
        return offset(s, read(s.position, row), read(s.destination, row)).length
    is_following = s.verb[row] == Verb.FOLLOW or s.verb[row] == Verb.EAT
    other = living_row(s, s.target[row]) if is_following else NO_ROW
    return math.inf if other == NO_ROW else offset(s, read(s.position, row), read(s.position, other)).length


@inlined
def _walk_ahead(s: Bodies, row: int, aim: Vec) -> None:
    """Keep the part of its wish that lies ahead, and slow down rather than circle a goal that is near."""
    here, wish, facing = read(s.position, row), read(s.wish, row), heading(s, row)
    aside = max(abs(facing.x * aim.y - facing.y * aim.x), 1e-9)
    tightest = _distance_to_goal(s, row) * math.radians(s.turn_rate[s.kind[row]]) / (2 * aside)
    step = facing * min(max(wish.dot(facing), 0.0), tightest) + Vec(0.0, 0.0, wish.z)
    step = offset(s, here, sweep(s, here, here + step, s.mobility[s.kind[row]]))
    write(s.wish, row, step)
    write(s.velocity, row, step)


@kernel
def turn_all(s: Bodies) -> None:
    """Each turns once a tick, in its last phase."""
    for row in range(first_actor(s), last_actor(s)):
        aim, wish = Vec(s.aim[row, 0], s.aim[row, 1]), read(s.wish, row)
        if not (bool(aim) and s.alive[row]):
            continue
        if s.part[s.phase, s.kind[row]] == PhaseRole.LAST:
            _turn(s, row, aim)
        if heading(s, row) != aim and Vec(wish.x, wish.y).unit().dot(aim) > SAME_WAY:
            _walk_ahead(s, row, aim)
