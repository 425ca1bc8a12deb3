"""Action derivation: the ways a creature can think of to reach a goal.

Each function appends appraised options to its worker's draft, and returns how many there now are.
"""

from animat.body.needs import need_value
from animat.core.entities import NOBODY, random_key
from animat.core.jit import compiled
from animat.core.random import Stream, uniform
from animat.core.vec import Vec
from animat.knowledge.beliefs import NO_BELIEF, UNDECIDED, believed, find_belief
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.appraisal import NO_JUDGMENTS, appraise, risk, travel_ticks, weighted_total
from animat.minds.deliberative.chases import got_away
from animat.minds.deliberative.goals import appeal, is_critical, sought
from animat.minds.deliberative.recall import certainty, expected_place
from animat.minds.deliberative.state import (
    Criterion,
    Deliberator,
    Goal,
    KnownThing,
    OptionRecord,
    OptionSource,
)
from animat.model.model import Quality
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bearings import toward
from animat.space.bounds import confine, offset
from animat.space.lines import in_sight
from animat.space.places import heading

# What is remembered may have been taken since; what was empty may still be.
STILL_THERE, REFILLED = 0.8, 0.3
# Lengths of trips, in sight radii.
EXPLORING_LEG, DETOUR, NOT_WORTH_GOING = 1.5, 2.0, 0.1
BEARINGS = 6
NEARLY_HALF = 0.45
# What is still hoped of prey that got away.
LONG_SHOT = 0.1


@compiled
def _offer(
    me: Deliberator, count: int, source: int, who: int, kind: int, place: Vec, belief: int
) -> OptionRecord:
    option = me.s.options[me.worker, count]
    option.source, option.who, option.kind = source, who, kind
    option.age = option.strength = option.confidence = 0.0
    pack(option.place, place)
    if belief != NO_BELIEF:
        option.strength, option.confidence = (
            me.s.beliefs[me.k, belief].strength,
            me.s.beliefs[me.k, belief].confidence,
        )
    return option


@compiled
def _expected_satisfaction(me: Deliberator, lead: KnownThing, goal: int) -> float:
    expected = appeal(me, lead, goal)
    if goal >= Goal.NEED and expected > 0:
        meal = believed(me.s, me.k, lead.who, lead.kind, Quality.FILLING, UNDECIDED)
        lack = 1 - need_value(me.s, me.row, goal - Goal.NEED)
        expected *= min(max(meal, 0.01) / max(lack, 0.01), 1.0) * (REFILLED if lead.empty else 1.0)
    return expected if lead.source == OptionSource.PERCEPT else expected * STILL_THERE * certainty(me, lead)


@compiled
def targets(me: Deliberator, goal: int, count: int) -> int:
    """One option for each thing, seen or remembered, that is believed to serve the goal."""
    for lead in me:
        satisfaction, place = _expected_satisfaction(me, lead, goal), expected_place(me, lead)
        if satisfaction <= 0:
            continue
        distance, mobile = offset(me.s, me.position, place).length, me.trait(Trait.SPEED) > 0
        if distance > me.trait(Trait.REACH):
            long_shot = got_away(me, lead)
            feasible = mobile and (not long_shot or is_critical(me, goal))
        else:
            # What is within reach but behind its back is a step away, since that turns it around.
            behind = mobile and lead.who > 0 and distance > 0 and not can_see(me.s, me.row, place)
            long_shot, feasible = False, lead.source == OptionSource.PERCEPT or behind
        if feasible:
            belief = find_belief(me.s, me.k, False, lead.who, lead.kind, sought(me, goal))
            option = _offer(me, count, lead.source, lead.who, lead.kind, place, belief)
            option.age = lead.age
            appraise(me, goal, option, satisfaction * (LONG_SHOT if long_shot else 1.0))
            if long_shot:
                option.scores[Criterion.TIME] = 1.0
                option.total = weighted_total(me, goal, option, NO_JUDGMENTS)
            count += 1
    return count


@compiled
def search_at(me: Deliberator, goal: int, count: int, place: Vec) -> int:
    appraise(me, goal, _offer(me, count, OptionSource.EXPLORING, NOBODY, 0, place, NO_BELIEF), 0.0)
    return count + 1


@compiled
def _aim(me: Deliberator, trip: Vec) -> Vec:
    """Where a trip leads. On a torus it stops short of halfway around, or the walk would go the other way."""
    s = me.s
    laps = max(abs(trip.x) / s.width, abs(trip.y) / s.height) if s.wraps else 0.0
    return toward(
        s, me.worker, me.row, me.position, me.position + trip * (NEARLY_HALF / max(laps, NEARLY_HALF))
    )


@compiled
def exploring(me: Deliberator, goal: int, count: int) -> int:
    """Somewhere new: roughly onward, unless an edge or a known threat makes another bearing better."""
    s, leg = me.s, EXPLORING_LEG * me.sight
    veer = 180 * uniform(random_key(s, me.row, Stream.EXPLORE), 0) - 90
    onward = heading(s, me.row).rotated(veer) * leg
    # The first good bearing wins, so always turning one way would make all circle a room in that direction.
    turn = (360 if veer < 0 else -360) / BEARINGS
    best, least = me.position, 9.0
    for bearing in range(BEARINGS):
        place = _aim(me, onward.rotated(bearing * turn))
        trip = offset(s, me.position, place)
        objection = risk(me, trip, travel_ticks(me, trip)) + max(0.2 - 0.4 * trip.length / leg, 0.0)
        if trip.length > NOT_WORTH_GOING * min(me.sight, s.width, s.height) and objection < least:
            best, least = place, objection
        if least == 0:
            break
    return search_at(me, goal, count, best) if best != me.position else count


@compiled
def flight_to(me: Deliberator, threat: KnownThing, count: int, source: int, place: Vec) -> int:
    """A flight satisfies by how far from the threat it ends, and by the creature's faith in its legs."""
    s = me.s
    belief = find_belief(s, me.k, True, NOBODY, threat.kind, Quality.CAN_EVADE)
    faith = UNDECIDED if belief == NO_BELIEF else float(s.beliefs[me.k, belief].strength)
    clear = min(offset(s, expected_place(me, threat), place).length / me.sight, 1.0)
    option = _offer(me, count, source, threat.who, threat.kind, place, belief)
    appraise(me, Goal.SAFETY, option, clear * (1 + faith) / 2)
    return count + 1


@compiled
def _flight_if_far(me: Deliberator, threat: KnownThing, count: int, source: int, aim: Vec) -> int:
    place = confine(me.s, aim)
    far = offset(me.s, me.position, place).length > NOT_WORTH_GOING * me.sight
    return flight_to(me, threat, count, source, place) if far else count


@compiled
def _is_cut_off(me: Deliberator, away: Vec) -> bool:
    """Whether a threat is in sight within 60 degrees of this way."""
    for lead in me:
        if lead.danger > 0 and lead.source == OptionSource.PERCEPT:
            there = offset(me.s, me.position, unpack(lead.place))
            if there.dot(away) > 0.5 * there.length * away.length:
                return True
    return False


@compiled
def flights(me: Deliberator, threat: KnownThing, count: int) -> int:
    """Directly away, to each known safe place, and past the threat if the way back is short or cut off."""
    danger = expected_place(me, threat)
    away = offset(me.s, danger, me.position)
    away = (Vec(away.x, away.y).unit() if away.x or away.y else heading(me.s, me.row)) * me.sight
    back = _aim(me, away)
    cornered = offset(me.s, danger, back).length < me.sight or _is_cut_off(me, away)
    walled = me.s.blocks.shape[0] > 0
    # One that is breaking out of a dead end does not turn back into it.
    if not (cornered and walled and count and me.s.options[me.worker, 0].source == OptionSource.GETTING_PAST):
        count = _flight_if_far(me, threat, count, OptionSource.DIRECTLY_AWAY, back)
    for turn in (-90, 90, 180):
        if cornered and (walled or turn != 180):
            end = _aim(me, away.rotated(turn) * DETOUR)
            if not walled or offset(me.s, danger, end).length >= me.sight or not in_sight(me.s, danger, end):
                count = _flight_if_far(me, threat, count, OptionSource.GETTING_PAST, end)
    for lead in me:
        if appeal(me, lead, Goal.SAFETY) > 0:
            count = _flight_if_far(me, threat, count, OptionSource.SAFE_PLACE, unpack(lead.place))
    return count
