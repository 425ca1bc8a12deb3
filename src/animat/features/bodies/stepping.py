"""Takes the steps that the legs wished for, in strides, and ends the walks that they complete."""

import math

from animat.body.actions import PhaseRole, Reason, Verb, finish, first_actor, last_actor
from animat.body.motion import (
    Mover,
    end_if_hopeless,
    end_pursuit,
    following_distance,
    has_arrived,
    note_step,
    pursued_place,
    stop_short,
    wished_place,
)
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import inlined, kernel
from animat.core.vec import Vec, read, write
from animat.features.bodies.arrival import is_settled_at, settle_at, unsettle
from animat.features.bodies.avoidance import FOLLOWING, PATIENCE, STRIDE
from animat.features.bodies.contacts import is_fixed
from animat.features.bodies.state import Bodies, mover
from animat.model.traits import Trait, trait
from animat.space.bounds import confine, offset
from animat.space.places import holder_of, knows_changes, touch
from animat.space.tiles import has_ground

# A faster body takes longer strides, which are as safe but steer less well.
MOST_STRIDES = 32
# Those with a goal rank by their distance from it. Those without come after them, by id.
AIMLESS = 1e9
LONGEST_FILE = 32  # the most leaders of leaders that count toward a rank


@inlined
def _file_ahead(s: Bodies, row: int) -> float:
    """The distance from an entity to the one that it follows, plus that one's, and so on."""
    length = 0.0
    for _ in range(LONGEST_FILE):
        leader = living_row(s, s.target[row]) if s.verb[row] == Verb.FOLLOW else NO_ROW
        if leader == NO_ROW:
            break
        length, row = length + offset(s, read(s.position, row), read(s.position, leader)).length, leader
    return length


@inlined
def _set_goal(s: Bodies, row: int, part: int) -> None:
    course, here, verb = s.course[s.body_slot[row]], read(s.position, row), s.verb[row]
    course.left, course.quarry = math.inf, NO_ROW
    if part == PhaseRole.LAST and verb == Verb.GO_TO:
        course.left = max(offset(s, here, read(s.destination, row)).length - stop_short(s, row), 0.0)
    elif part == PhaseRole.LAST and (verb == Verb.FOLLOW or verb == Verb.EAT):
        course.quarry = other = living_row(s, s.target[row])
        if other != NO_ROW:
            course.left = offset(s, here, pursued_place(s, row, other)).length - following_distance(
                s, row, other
            )
    course.own_rank = min(max(course.left, 0.0), AIMLESS + s.id[row]) if read(s.wish, row) else math.inf
    if verb == Verb.FOLLOW and course.quarry != NO_ROW and not is_fixed(s, course.quarry):
        course.own_rank += FOLLOWING + _file_ahead(s, course.quarry)


@inlined
def _strides_for(s: Bodies, row: int, length: float) -> int:
    course, stride = s.course[s.body_slot[row]], STRIDE * s.radius[s.kind[row]]
    if course.quarry != NO_ROW and course.left < 4 * stride + length:
        # A stride closes half of a gap, so it stays two strides behind one that runs.
        stride = min(stride, trait(s, row, Trait.REACH) / 3)
    # Among walls, long strides would have too many tiles to test.
    fewest = length / max(s.radius[s.kind[row]], 1.0) if has_ground(s) else 0.0
    return math.ceil(max(min(length / stride, MOST_STRIDES), fewest))


@inlined
def _stays_settled(s: Bodies, row: int) -> bool:
    body, goal = s.body[s.body_slot[row]], read(s.destination, row)
    is_idle = s.verb[row] == Verb.NOTHING and read(s.wish, row).length == 0
    is_in_place = offset(s, read(s.position, row), goal).length == body.goal_distance
    return bool((is_idle or s.verb[row] == Verb.GO_TO) and is_settled_at(body, goal) and is_in_place)


@kernel
def list_movers(s: Bodies) -> None:
    """In a turn, they are the one who has it and those that live code has given a wish."""
    if not s.solo:
        s.mover_count = s.entities
        return
    s.movers[0], count, is_listed = s.solo - 1, 1, knows_changes(s)
    for at in range(s.changes if is_listed else s.entities):
        row = s.changed_rows[at] if is_listed else at
        if read(s.wish, row):
            is_new = True
            for earlier in range(count if is_listed else 1):
                is_new &= s.movers[earlier] != row
            if is_new:
                s.movers[count] = row
                count += 1
    s.mover_count = count


@kernel
def set_courses(s: Bodies) -> None:
    """A body moves where it wishes to, and otherwise gives way once a tick, in its last phase."""
    strides, settlers, walkers, stalled = 0, 0, False, False
    has_changed = s.last_change >= s.tick - 1
    for at in range(s.mover_count):
        row = mover(s, at)
        if not s.has_body[s.kind[row]]:
            continue
        body, course, wish = s.body[s.body_slot[row]], s.course[s.body_slot[row]], read(s.wish, row)
        part, speed = s.part[s.phase, s.kind[row]], trait(s, row, Trait.SPEED)
        is_free = s.alive[row] and holder_of(s, row) == NO_ROW
        wishes = bool(wish)
        has_turn = part == PhaseRole.LAST and first_actor(s) <= row < last_actor(s)
        is_due = wishes or (has_turn and body.walked != s.tick and has_changed)
        is_walking = s.verb[row] == Verb.GO_TO
        course.moves, course.arrived = is_free and is_due and speed > 0, False
        course.drift_x = course.drift_y = 0.0
        if body.settled and not _stays_settled(s, row):
            unsettle(s, row)
        walkers, settlers = walkers | is_walking, settlers + body.settled
        stalled |= is_walking and body.stalled > PATIENCE
        if not (is_free and speed > 0):
            body.press_x = body.press_y = body.step_x = body.step_y = 0.0
        if course.moves:
            for axis in range(3):
                course.start[axis] = s.position[row, axis]
            _set_goal(s, row, part)
            body.walked = s.tick if wishes else body.walked
            is_pressed = not wishes and (body.press_x != 0 or body.press_y != 0)
            strides = max(strides, 1, _strides_for(s, row, speed if is_pressed else wish.length))
    s.strides, s.settlers, s.may_settle = (
        strides,
        settlers,
        walkers and (settlers > 0 or stalled or s.solo != 0),
    )


@kernel
def take_strides(s: Bodies) -> None:
    for at in range(s.mover_count):
        row = mover(s, at)
        if not (s.has_body[s.kind[row]] and s.course[s.body_slot[row]].moves):
            continue
        body, course = s.body[s.body_slot[row]], s.course[s.body_slot[row]]
        is_pressing = course.press_x != 0 or course.press_y != 0
        body.press_x, body.press_y, body.blocked = course.press_x, course.press_y, course.blocked
        body.step_x, body.step_y = course.step_x, course.step_y
        body.rank = course.rank if is_pressing else 0.0
        stride = Vec(course.step_x, course.step_y, s.wish[row, 2] / s.strides)
        if s.mover[s.kind[row]] == Mover.PLUGIN and (stride or is_pressing):
            write(s.position, row, confine(s, read(s.position, row) + stride))
            touch(s, row)


@inlined
def _end_walk(s: Bodies, row: int) -> None:
    destination, has_body = read(s.destination, row), s.has_body[s.kind[row]]
    if has_arrived(s, row, read(s.position, row)):
        if not s.target[row]:
            write(s.position, row, destination)
    elif not (has_body and s.course[s.body_slot[row]].arrived):
        end_if_hopeless(s, row)
        return
    finish(s, row, Reason.NONE)
    if has_body:
        settle_at(s, row, destination)


@kernel
def end_steps(s: Bodies) -> None:
    """Points that only turn slowly take their steps here. Then come velocities, and then outcomes."""
    parts = s.part[s.phase]
    for at in range(s.mover_count):
        row = mover(s, at)
        kind, step = s.kind[row], read(s.wish, row)
        if s.mover[kind] != Mover.PLUGIN:
            continue
        if not s.has_body[kind]:
            write(s.position, row, wished_place(s, row))
        elif s.course[s.body_slot[row]].moves:
            start = s.course[s.body_slot[row]].start
            step = offset(s, Vec(start[0], start[1], start[2]), read(s.position, row))
            body = s.body[s.body_slot[row]]
            if body.settled:
                body.goal_distance = offset(s, read(s.position, row), read(s.destination, row)).length
        else:
            step = Vec()
        if step or read(s.wish, row) or (s.has_body[kind] and s.course[s.body_slot[row]].arrived):
            note_step(s, row, step, parts[kind])
        write(s.wish, row, Vec())
    for row in s.active[: s.acting]:
        kind = s.kind[row]
        if s.mover[kind] == Mover.PLUGIN and parts[kind] == PhaseRole.LAST and s.verb[row] == Verb.GO_TO:
            _end_walk(s, row)
    for row in s.following[: s.followers]:
        if s.mover[s.kind[row]] == Mover.PLUGIN and s.verb[row] != Verb.NOTHING:
            end_pursuit(s, row)
