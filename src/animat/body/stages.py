"""The body's two serial stages: what has come due, and what everyone is about to do."""

from collections.abc import Iterator

import numpy as np

from animat.body.actions import (
    IntentFlag,
    Limb,
    PhaseRole,
    Pursuit,
    Reason,
    Verb,
    adopt,
    conclude,
    finish,
    first_actor,
    intend,
    is_eating,
    last_actor,
    report,
)
from animat.body.births import Births, consider_breeding
from animat.body.claims import fill_claim
from animat.body.death import Cause, die_if_intended, kill
from animat.body.food import refusal, regrow, takes_time
from animat.body.motion import following_distance, spans, within_reach
from animat.body.needs import cross_thresholds
from animat.core.columns import Role, scalar
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.core.timers import Timer
from animat.core.vec import Vec, read, write
from animat.model.traits import Trait, trait
from animat.runtime.schedule import Stage, System
from animat.senses.sight import Sight, is_visible

# Rows are first tested this many at a time, which is nearly free where nothing happens.
BLOCK = 128


class Body(Births, Sight):
    """All the columns of a body."""

    is_ordered = scalar(int, "the members of this phase have acted live, one at a time", Role.DERIVED)


@compiled
def _fire(s: Body, row: int, timer: int) -> None:
    if timer == Timer.REGROW:
        regrow(s, row)
    elif timer == Timer.BREED:
        consider_breeding(s, row)
    elif timer == Timer.OLD_AGE:
        kill(s, row, Cause.OLD_AGE, NOBODY)
    elif cross_thresholds(s, row, timer - Timer.NEED):
        kill(s, row, Cause.NEED + timer - Timer.NEED, NOBODY)
    elif s.is_perceived:
        s.last_change = s.tick  # a need changes what is worth attending to, even in a still world


@kernel
def fire_due(s: Body) -> None:
    """Report the last tick's outcomes, and fire the timers that are due."""
    # Once the compiler knows that the columns are whole, it tests many rows at a time.
    for first in range(0, s.entities if s.has_timers else 0, BLOCK):
        stop, anyone = min(first + BLOCK, s.entities), False
        for row in range(first, stop):
            anyone |= (s.unreported[row] != 0) | (s.next_timer[row] <= s.tick)
        for row in range(first, stop if anyone else first):
            for limb in range(s.results.shape[1] if s.unreported[row] else 0):
                if s.unreported[row] >> limb & 1:
                    report(s, row, limb)
            for timer in range(s.timer.shape[1] if s.next_timer[row] <= s.tick else 0):
                if s.timer[row, timer] <= s.tick:
                    _fire(s, row, timer)


@compiled
def _claim_food(s: Body, row: int, other: int, limb: int) -> None:
    fill_claim(s, s.claims[s.claimed], row, other, limb, -1)
    s.claimed += 1


@inlined
def can_bite(s: Body, row: int, other: int) -> bool:
    """Whether the mouth can do without the legs."""
    return other != NO_ROW and within_reach(s, row, other) and not takes_time(s, other)


@compiled
def _bite(s: Body, row: int) -> bool:
    """Claim what is in reach and quick to eat; leave anything else to the legs, if they are free."""
    target = s.intent_bite[row]
    other = living_row(s, target)
    s.intent_flags[row] ^= IntentFlag.BITE
    if is_eating(s, row, target) and not s.intent_flags[row] & IntentFlag.LEGS:
        return False
    reason: int = Reason.GONE
    if can_bite(s, row, other):
        reason = refusal(s, row, other)
    elif other != NO_ROW and not (s.intent_flags[row] & IntentFlag.LEGS or s.ordered[row]):
        intend(s, row, Verb.EAT, Vec(), target)
        return False
    elif other != NO_ROW:
        reason = Reason.OUT_OF_REACH
    if reason == Reason.NONE:
        _claim_food(s, row, other, Limb.MOUTH)
    else:
        conclude(s, row, Limb.MOUTH, Verb.EAT, target, reason)
    return reason == Reason.NONE


@compiled
def _is_lost(s: Body, row: int, other: int) -> bool:
    """Keep track of a target, and say whether it is not to be seen from where it was last seen."""
    if s.pursuit[row] == Pursuit.UNSIGHTED:
        return False
    if is_visible(s, row, other) or (s.pursuit[row] != Pursuit.NEW and within_reach(s, row, other)):
        s.pursuit[row] = Pursuit.IN_SIGHT
        write(s.destination, row, read(s.position, other))
        return False
    if s.pursuit[row] == Pursuit.NEW:
        s.pursuit[row] = Pursuit.UNSIGHTED
        return False
    s.pursuit[row] = Pursuit.OUT_OF_SIGHT
    near = following_distance(s, row, other) + trait(s, row, Trait.REACH) / 4
    return spans(s, row, read(s.position, row), read(s.destination, row), near)


@compiled
def _approach(s: Body, row: int, mouth_full: bool) -> None:
    other = living_row(s, s.target[row])
    if other == NO_ROW:
        finish(s, row, Reason.GONE)
    elif _is_lost(s, row, other):
        finish(s, row, Reason.LOST)
    elif s.verb[row] == Verb.FOLLOW or not within_reach(s, row, other):
        s.following[s.followers] = row
        s.followers += 1
    elif refusal(s, row, other) != Reason.NONE:
        finish(s, row, refusal(s, row, other))
    elif not mouth_full:
        s.progress[row] += 1
        if s.progress[row] + 0.5 > trait(s, other, Trait.TAKES):
            _claim_food(s, row, other, Limb.LEGS)


@compiled
def _list_active(s: Body) -> int:
    """With no branch for each row, since who is active can't be predicted."""
    count, parts, lasting = 0, s.part[s.phase], 0
    for part in parts:
        lasting |= 0xFF * (part == PhaseRole.LAST)
    for first in range(first_actor(s), last_actor(s), BLOCK):
        stop, anyone = min(first + BLOCK, last_actor(s)), np.uint8(0)
        for row in range(first, stop):
            anyone |= np.uint8(s.intent_flags[row] | (s.verb[row] | s.momentum[row]) & lasting)
        for row in range(first, stop if anyone else first):
            part = parts[s.kind[row]]
            going = (part == PhaseRole.LAST) & (s.verb[row] | s.momentum[row] != 0)
            s.active[count] = row
            count += s.alive[row] & (going | (part != PhaseRole.NONE) & (s.intent_flags[row] != 0))
    return count


@compiled
def _slow_down(s: Body) -> int:
    """Where nothing can have been left for the moving stage, list only those who come to rest in it."""
    count, parts = 0, s.part[s.phase]
    for row in range(s.entities):
        momentum, is_last = s.momentum[row], parts[s.kind[row]] == PhaseRole.LAST
        s.momentum[row] = momentum - (is_last & (momentum == 2))
        if is_last & (momentum == 1):
            s.active[count] = row
            count += 1
    return count


@kernel
def list_active(s: Body) -> None:
    """List who has something to do in this phase. Those who mean to die do so, and parents are counted."""
    s.claimed = s.followers = expecting = steerers = 0
    has_intentions = not s.is_ordered or s.has_timers or s.has_steering or s.wish.shape[1]
    s.acting, s.is_ordered = _list_active(s) if has_intentions else _slow_down(s), 0
    for row in s.active[: s.acting]:
        die_if_intended(s, row)
        breeds = s.intent_flags[row] & IntentFlag.BREED != 0
        s.intent_flags[row] |= IntentFlag.DUE * breeds
        expecting += max(s.litter[row], 1) if breeds else 0
        steerers += s.intent_flags[row] & IntentFlag.STEER != 0
    s.expecting, s.steerers = expecting, steerers


@kernel
def begin_actions(s: Body) -> None:
    """Start what was intended, and list the claims and the followers."""
    parts = s.part[s.phase]
    for row in s.active[: s.acting]:
        mouth_full = s.intent_flags[row] & IntentFlag.BITE != 0 and _bite(s, row)
        if s.intent_flags[row] & IntentFlag.LEGS:
            adopt(s, row)
        if parts[s.kind[row]] == PhaseRole.LAST and (s.verb[row] == Verb.FOLLOW or s.verb[row] == Verb.EAT):
            _approach(s, row, mouth_full)


def systems(s: Body) -> Iterator[System]:
    yield System(
        "timers and timeline", Stage.TIMERS, kernel=fire_due, when="has_timers", lazy=not s.has_timers
    )
    yield System("acting", Stage.ACT, kernel=list_active)
    yield System(
        "acting", Stage.ACT, kernel=begin_actions, when="has_long_actions", lazy=not s.has_long_actions
    )
