"""Legs at work. Those who follow a target step after everyone else, toward where it has got to."""

import numpy as np

from animat.body.actions import Actions, Part, Reason, Verb, Wish, finish
from animat.core.columns import Role, column, scalar
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read, write
from animat.model.traits import Trait, trait
from animat.space.bounds import confine, offset
from animat.space.places import touch, turn

# Rounding must not add a step to a trip of a whole number of steps.
SLACK = 1 + 1e-9


class Motion(Actions):
    momentum = column(np.uint8, "entities", doc="how many more ticks end before its velocity is cleared")
    followers = scalar(int, "how many of `following` are in use", Role.DERIVED)
    following = column(np.int32, "ranks", doc="the rows that approach a target this phase", role=Role.DERIVED)


@inlined
def _step(s: Motion, row: int, step: Vec, part: int) -> None:
    if step:
        write(s.position, row, confine(s, read(s.position, row) + step))
        write(s.velocity, row, step)
        turn(s, row, step)
        touch(s, row)
        s.momentum[row] = 1 if part == Part.LAST else 2


@inlined
def _capped(wanted: Vec, speed: float) -> Vec:
    length = wanted.length
    return wanted if length <= speed * SLACK else wanted * (speed / length)


@inlined
def _walk(s: Motion, row: int) -> None:
    speed, destination = trait(s, row, Trait.SPEED), read(s.destination, row)
    away = offset(s, read(s.position, row), destination)
    step = _capped(away, speed)
    _step(s, row, step, Part.LAST)
    if step == away:
        write(s.position, row, destination)
        finish(s, row, Reason.NONE)
    elif speed == 0:
        finish(s, row, Reason.IMMOBILE)


@inlined
def _move(s: Motion, row: int, part: int) -> None:
    here, step = read(s.position, row), _capped(read(s.intent_place, row), trait(s, row, Trait.SPEED))
    _step(s, row, step if s.wraps else _shortened(s, here, step), part)


@inlined
def _shortened(s: Motion, here: Vec, step: Vec) -> Vec:
    """What is left of a step that may run into the edge of the world."""
    there = confine(s, here + step)
    return step if there == here + step else there - here


@kernel
def stride(s: Motion, phase: int, lane: int, start: int, stop: int) -> None:
    """Advance everyone whose step depends on nobody else's."""
    for row in range(start, stop):
        wishes, verb = s.wishes[row], s.verb[row]
        if not (wishes | verb | s.momentum[row]):
            continue
        part = s.part[phase, s.kind[row]]
        if part == Part.NONE or not s.alive[row]:
            continue
        if part == Part.LAST:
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
        if wishes & Wish.LEGS and s.intent_verb[row] == Verb.MOVE:
            _move(s, row, part)
        if wishes & Wish.FACE:
            turn(s, row, Vec(s.intent_heading[row, 0], s.intent_heading[row, 1]))
            touch(s, row)
        s.wishes[row] &= Wish.DIE


@compiled
def within_reach(s: Actions, row: int, other: int) -> bool:
    away, reach = offset(s, read(s.position, row), read(s.position, other)), trait(s, row, Trait.REACH)
    return away.dot(away) <= reach * reach


@kernel
def pursue(s: Motion) -> None:
    """Advance the followers. All of them aim before any moves, so their order doesn't matter."""
    for k in range(s.followers):
        row = s.following[k]
        other = living_row(s, s.target[row])
        if s.alive[row] and other != NO_ROW:
            away = offset(s, read(s.position, row), read(s.position, other))
            gap = max(away.length - trait(s, row, Trait.REACH) / 2, 0.0)
            write(s.velocity, row, _capped(away, min(trait(s, row, Trait.SPEED), gap)))
        elif s.alive[row]:
            finish(s, row, Reason.GONE)
    for k in range(s.followers):
        row = s.following[k]
        if s.verb[row] != Verb.NOTHING:
            _step(s, row, read(s.velocity, row), Part.LAST)
    for k in range(s.followers):
        row = s.following[k]
        if s.verb[row] == Verb.NOTHING:
            continue
        if within_reach(s, row, living_row(s, s.target[row])):
            if s.verb[row] == Verb.FOLLOW:
                finish(s, row, Reason.NONE)
        elif trait(s, row, Trait.SPEED) == 0:
            finish(s, row, Reason.IMMOBILE)
