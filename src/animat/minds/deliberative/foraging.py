"""Learning how well places pay, and leaving one that has fallen below the average.

This is Charnov's marginal value rule. A place is all within a sight radius of where it has been eating,
and pay is what it gains for each tick spent on the need.
"""

import math

from animat.body.needs import Threshold
from animat.core.entities import NOBODY, random_key
from animat.core.jit import compiled, inlined
from animat.core.random import Stream, uniform
from animat.core.vec import Vec
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.state import Deliberator, Goal, Haunt, Takings
from animat.model.traits import Trait
from animat.space.bounds import confine, offset

NO_PLACE = -1
# How many meals the long run spans, and how many usual waits for one count as lately.
LONG_RUN, LATELY = 20.0, 4.0
# It leaves below this share of the average, so that one unlucky wait doesn't send it off.
POOR = 0.8
# How far it could walk, in sight radii, before it will try such a place again.
ABSENCE = 3.0
# After how many meals, on average, it tries elsewhere even though a place pays.
STAY = LONG_RUN
DRIFT = 0.2


@inlined
def pay(takings: Takings) -> float:
    return float(takings.gain / max(takings.ticks, 1.0))


@compiled
def place_at(me: Deliberator, need: int, point: Vec) -> int:
    """The nearest of its places for a need that holds a point, or NO_PLACE."""
    nearest, least = NO_PLACE, me.sight
    for at in range(me.s.haunts.shape[1]):
        haunt = me.s.haunts[me.m, at]
        distance = offset(me.s, unpack(haunt.place), point).length
        if haunt.who != NOBODY and haunt.need == need and distance < least:
            nearest, least = at, distance
    return nearest


@inlined
def has_left(me: Deliberator, need: int, point: Vec) -> bool:
    """Whether it has given up on the place around a point. Nobody is so choosy as to die of it."""
    s, at = me.s, place_at(me, need, point) if me.s.haunts.shape[1] else NO_PLACE
    if at == NO_PLACE or s.tick >= s.haunts[me.m, at].shunned_until:
        return False
    return not (s.fatal[s.kind[me.row], need] and s.stage[me.row, need] >= Threshold.CRITICAL)


@compiled
def spend_time(me: Deliberator) -> None:
    """Charge the ticks since its last thought to the need that had its focus, and to the place it is in."""
    s, goal = me.s, me.s.focus[me.m].goal
    ticks, s.foraged_until[me.m, 0] = s.tick - s.foraged_until[me.m, 0], s.tick
    if not me.is_need(goal):
        return
    average, at = s.takings[me.m, goal - Goal.NEED], place_at(me, goal - Goal.NEED, me.position)
    average.ticks += ticks
    if at == NO_PLACE or s.tick < s.haunts[me.m, at].shunned_until:
        return
    haunt = s.haunts[me.m, at]
    if haunt.shunned_until:
        haunt.shunned_until, haunt.lately = 0, pay(average)
    s.haunt_takings[me.m, at].ticks += ticks
    haunt.lately *= math.exp(-ticks / _lately(average))
    if haunt.lately < POOR * pay(average) or _is_restless(me, ticks / max(average.wait, 1.0)):
        _leave(me, haunt)


@inlined
def _is_restless(me: Deliberator, waits: float) -> bool:
    """Whether it tries elsewhere anyway, having spent this many usual waits for a meal.

    A place that pays steadily never falls below the average, which is its own pay. If nobody left
    such a place, nobody would find that another has recovered.
    """
    return uniform(random_key(me.s, me.row, Stream.EXPLORE), 4) < waits / STAY


@inlined
def _leave(me: Deliberator, haunt: Haunt) -> None:
    """One that can't move has nowhere better to go."""
    speed = me.trait(Trait.SPEED)
    haunt.shunned_until = me.s.tick + int(min(ABSENCE * me.sight / speed, 1e9)) if speed > 0 else 0


@inlined
def _lately(average: Takings) -> float:
    return float(LATELY * max(average.wait, 1.0))


@compiled
def _add_meal(takings: Takings, gain: float) -> None:
    kept = 1 - 1 / LONG_RUN
    takings.gain, takings.ticks, takings.meals = (
        takings.gain * kept + gain,
        takings.ticks * kept,
        takings.meals * kept + 1,
    )
    takings.wait = takings.ticks / takings.meals


@compiled
def note_meal(me: Deliberator, need: int, who: int, kind: int, gain: float) -> None:
    """Credit a meal to the place that it is in. A new place replaces the one that fed it longest ago."""
    s, room = me.s, me.s.haunt_capacity[me.s.kind[me.row]]
    if room == 0:
        return
    spend_time(me)
    average, at = s.takings[me.m, need], place_at(me, need, me.position)
    _add_meal(average, gain)
    if at == NO_PLACE:
        at = 0
        for each in range(room):
            at = each if s.haunts[me.m, each].tick < s.haunts[me.m, at].tick else at
        fresh, takings = s.haunts[me.m, at], s.haunt_takings[me.m, at]
        fresh.need, fresh.lately, fresh.shunned_until = need, pay(average), 0
        takings.gain, takings.ticks, takings.meals = 0.0, _lately(average) / LATELY, 0.0
        pack(fresh.place, me.position)
    haunt = s.haunts[me.m, at]
    haunt.who, haunt.kind, haunt.tick = who, kind, s.tick
    haunt.lately += gain / _lately(average)
    center = unpack(haunt.place)
    pack(haunt.place, confine(s, center + offset(s, center, me.position) * DRIFT))
    _add_meal(s.haunt_takings[me.m, at], gain)
