"""Movement. Those who follow a target step after everyone else, toward where it has got to."""

from collections.abc import Iterator

import numpy as np

from animat.body.actions import Actions, IntentFlag, PhaseRole, Pursuit, Reason, Verb, finish, near_enough
from animat.core.columns import Role, column, scalar
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.vec import Vec, read, write
from animat.model.traits import Trait, trait
from animat.runtime.schedule import Stage, System
from animat.space.bounds import confine, distance_squared, offset
from animat.space.lines import in_touch
from animat.space.places import touch, turn
from animat.space.routes import RouteState
from animat.space.tiles import bars, has_ground

# Rounding must not add a step to a trip of a whole number of steps.
SLACK = 1 + 1e-9
# As the target of a move: it ends at a tile's center, whatever the speed.
ONTO_TILE = -1
# Or it is as long as was asked for.
AT_ANY_SPEED = -2
# Walking is so quick that only a great many walkers are worth a second thread.
WALKERS_WORTH_SHARING = 16384
# A walk aims this far inside `within`, so that rounding never leaves it just outside.
INSIDE = 1e-7


class Mover(Code):
    """Who takes a template's steps. For all but the engine, the legs leave them in `wish`."""

    ENGINE = 0
    PLUGIN = 1  # which also ends walks and pursuits; see `_is_taken_at_once`
    GAME = 2


class Motion(Actions):
    momentum = column(np.uint8, "entities", doc="how many more ticks end before its velocity is cleared")
    mover = column(np.uint8, "templates", doc="a Mover", role=Role.MODEL)
    wish = column(np.float64, "entities", "wish_axes", doc="the step left to its mover", role=Role.DERIVED)
    steerers = scalar(int, "how many of `active` add a push to their step", Role.DERIVED)
    acting = scalar(int, "how many of `active` are in use", Role.DERIVED)
    active = column(np.uint32, "ranks", doc="the rows with something to do this phase", role=Role.DERIVED)
    followers = scalar(int, "how many of `following` are in use", Role.DERIVED)
    following = column(np.int32, "ranks", doc="the rows that approach a target this phase", role=Role.DERIVED)


@inlined
def tile_center(s: Motion, place: Vec) -> Vec:
    inside = confine(s, place)
    return confine(s, Vec(int(inside.x) + 0.5, int(inside.y) + 0.5, place.z))


@inlined
def mover_of(s: Motion, row: int) -> int:
    return s.mover[s.kind[row]] if s.wish.shape[1] else Mover.ENGINE


@inlined
def wished_place(s: Motion, row: int) -> Vec:
    """Where it is, or will be if its mover takes the step that it wishes."""
    here = read(s.position, row)
    return confine(s, here + read(s.wish, row)) if s.wish.shape[1] else here


@inlined
def note_step(s: Motion, row: int, step: Vec, part: int) -> None:
    write(s.velocity, row, step)
    touch(s, row)
    s.momentum[row] = 1 if part == PhaseRole.LAST else 2


@inlined
def _is_taken_at_once(s: Motion, row: int, onto_tile: bool) -> bool:
    """A body's live step waits for avoidance, unless this phase's is over."""
    return bool(onto_tile or (s.live and (s.has_moved or s.radius[s.kind[row]] == 0)))


@inlined
def _step(s: Motion, row: int, step: Vec, part: int, onto_tile: bool = False) -> None:
    """Take a step. Among walls it ends exactly where `plan_steps` found that it does."""
    if step:
        there = read(s.position, row) + step
        there = (
            _planned_step(s, row)
            if has_ground(s)
            else tile_center(s, there)
            if onto_tile
            else confine(s, there)
        )
        mover = mover_of(s, row)
        if mover == Mover.ENGINE or (mover == Mover.PLUGIN and _is_taken_at_once(s, row, onto_tile)):
            write(s.position, row, there)
        else:
            write(s.wish, row, read(s.wish, row) + offset(s, read(s.position, row), there))
        turn(s, row, step, onto_tile)
        note_step(s, row, step, part)


@inlined
def _planned_step(s: Motion, row: int) -> Vec:
    return Vec(s.route[row, 0].x, s.route[row, 0].y, s.route[row, 0].z)


@inlined
def _is_lost(s: Motion, row: int) -> bool:
    return has_ground(s) and s.route[row, 0].plan == RouteState.LOST


@inlined
def capped(wanted: Vec, speed: float) -> Vec:
    length = wanted.length
    return wanted if length <= speed * SLACK else wanted * (speed / length)


@inlined
def stop_short(s: Motion, row: int) -> float:
    """How far from its destination a walk ends."""
    return max(near_enough(s, row) - INSIDE, 0.0)


@compiled
def has_arrived(s: Motion, row: int, here: Vec) -> bool:
    """Whether a place is near enough to the destination, and not across a wall from it."""
    goal, within = read(s.destination, row), max(near_enough(s, row), INSIDE)
    mobility = s.mobility[s.kind[row]]
    return distance_squared(s, here, goal) <= within * within and (
        bars(s, mobility, int(goal.x), int(goal.y)) or in_touch(s, here, goal, mobility)
    )


@inlined
def end_if_hopeless(s: Motion, row: int) -> None:
    if trait(s, row, Trait.SPEED) == 0:
        finish(s, row, Reason.IMMOBILE)
    elif _is_lost(s, row):
        finish(s, row, Reason.UNREACHABLE)


@inlined
def _walk(s: Motion, row: int) -> None:
    speed, destination = trait(s, row, Trait.SPEED), read(s.destination, row)
    here, mover = read(s.position, row), mover_of(s, row)
    away = offset(s, here, destination)
    if s.target[row] and has_arrived(s, row, here):
        step = Vec()
    elif has_ground(s):
        step = offset(s, here, _planned_step(s, row))
    else:
        step = capped(away, min(speed, away.length - stop_short(s, row)) if s.target[row] else speed)
    _step(s, row, step, PhaseRole.LAST)
    if mover == Mover.PLUGIN:
        return
    if step == away and mover == Mover.ENGINE:
        write(s.position, row, destination)
    if step == away or (s.target[row] and has_arrived(s, row, wished_place(s, row))):
        finish(s, row, Reason.NONE)
    else:
        end_if_hopeless(s, row)


@inlined
def intended_step(s: Motion, row: int) -> Vec:
    step = read(s.intent_place, row)
    return capped(step, trait(s, row, Trait.SPEED)) if s.intent_target[row] == NOBODY else step


@inlined
def take_step(s: Motion, row: int, part: int) -> None:
    here, step, onto_tile = (
        read(s.position, row),
        read(s.intent_place, row),
        s.intent_target[row] == ONTO_TILE,
    )
    if has_ground(s):
        step = offset(s, here, _planned_step(s, row))
    elif not onto_tile:
        step = intended_step(s, row)
        step = step if s.wraps else _shortened(s, here, step)
    _step(s, row, step, part, onto_tile)


@inlined
def _shortened(s: Motion, here: Vec, step: Vec) -> Vec:
    """What is left of a step that may run into the edge of the world."""
    there = confine(s, here + step)
    return step if there == here + step else there - here


@kernel
def move_active(s: Motion, worker: int, start: int, stop: int) -> int:
    """Advance those of `active` whose step depends on nobody else's."""
    parts = s.part[s.phase]
    for at in range(start, stop):
        row = int(s.active[at])
        flags, verb, part = s.intent_flags[row], s.verb[row], parts[s.kind[row]]
        if not s.alive[row]:
            continue
        if part == PhaseRole.LAST:
            if s.momentum[row] == 1:
                write(s.velocity, row, Vec())
                touch(s, row)
            s.momentum[row] >>= 1
            if verb == Verb.GO_TO:
                _walk(s, row)
            elif verb == Verb.WAIT:
                s.progress[row] += 1
                if s.progress[row] >= s.target[row]:
                    finish(s, row, Reason.NONE)
        if flags & IntentFlag.LEGS and s.intent_verb[row] == Verb.MOVE:
            take_step(s, row, part)
        if flags & IntentFlag.FACE:
            turn(s, row, Vec(s.intent_heading[row, 0], s.intent_heading[row, 1]))
            touch(s, row)
        # A push is added later, and the turn must come after that too.
        kept = IntentFlag.STEER | IntentFlag.FACE if flags & IntentFlag.STEER else 0
        s.intent_flags[row] &= IntentFlag.DIE | IntentFlag.DUE | kept
    return stop


@inlined
def radii(s: Actions, row: int, other: int) -> float:
    """How far apart the centers of two bodies are when they touch."""
    return float(s.radius[s.kind[row]] + s.radius[s.kind[other]])


@inlined
def spans(s: Actions, row: int, here: Vec, there: Vec, distance: float) -> bool:
    """Whether two places are at most this far apart, with nothing between them that stops an entity."""
    return distance_squared(s, here, there) <= distance * distance and in_touch(
        s, here, there, s.mobility[s.kind[row]]
    )


@compiled
def within_reach(s: Actions, row: int, other: int) -> bool:
    """Whether one entity can touch another. Reach counts from the edge of one body to that of the other."""
    reach = trait(s, row, Trait.REACH) + radii(s, row, other)
    return spans(s, row, read(s.position, row), read(s.position, other), reach)


@inlined
def following_distance(s: Actions, row: int, other: int) -> float:
    return trait(s, row, Trait.REACH) / 2 + radii(s, row, other)


@inlined
def pursued_place(s: Motion, row: int, other: int) -> Vec:
    """Where a follower takes its target to be."""
    return read(s.destination, row) if s.pursuit[row] == Pursuit.OUT_OF_SIGHT else wished_place(s, other)


@compiled
def end_pursuit(s: Motion, row: int) -> None:
    """After a follower's step, end its action if it has caught up or never will."""
    other = living_row(s, s.target[row])
    reach = trait(s, row, Trait.REACH) + radii(s, row, other)
    if not spans(s, row, wished_place(s, row), wished_place(s, other), reach):
        end_if_hopeless(s, row)
    elif s.verb[row] == Verb.FOLLOW:
        finish(s, row, Reason.NONE)


@kernel
def pursue(s: Motion) -> None:
    """Advance the followers. All of them aim before any moves, so their order doesn't matter."""
    for k in range(s.followers):
        row = s.following[k]
        other = living_row(s, s.target[row])
        if not s.alive[row]:
            continue
        if other == NO_ROW:
            finish(s, row, Reason.GONE)
        elif has_ground(s):
            write(s.velocity, row, offset(s, read(s.position, row), _planned_step(s, row)))
        else:
            away = offset(s, read(s.position, row), pursued_place(s, row, other))
            gap = max(away.length - following_distance(s, row, other), 0.0)
            write(s.velocity, row, capped(away, min(trait(s, row, Trait.SPEED), gap)))
    for k in range(s.followers):
        row = s.following[k]
        if s.verb[row] != Verb.NOTHING:
            _step(s, row, read(s.velocity, row), PhaseRole.LAST)
    for k in range(s.followers):
        row = s.following[k]
        if s.verb[row] != Verb.NOTHING and mover_of(s, row) != Mover.PLUGIN:
            end_pursuit(s, row)


def systems(s: Motion) -> Iterator[System]:
    yield System("moving", Stage.MOVE, kernel=move_active, rows="acting", worth_sharing=WALKERS_WORTH_SHARING)
    yield System("moving", Stage.PURSUE, kernel=pursue, when="followers", lazy=not s.has_long_actions)
