"""Action derivation: the ways a creature can think of to reach a goal.

Each function appends appraised options to its worker's draft, and returns how many there now are.
"""

import math

from animat.body.needs import need_value
from animat.core.entities import NOBODY, random_key
from animat.core.jit import compiled, inlined
from animat.core.random import Stream, uniform
from animat.core.vec import Vec
from animat.knowledge.beliefs import NO_BELIEF, UNDECIDED, believed, find_belief
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.appraisal import (
    NO_JUDGMENTS,
    appraise,
    rescore,
    risk,
    travel_ticks,
    weighted_total,
)
from animat.minds.deliberative.chases import has_given_up
from animat.minds.deliberative.foraging import NO_PLACE, pay, place_at
from animat.minds.deliberative.goals import appeal, is_critical, is_unavailable, sought
from animat.minds.deliberative.recall import approaches, expected_place
from animat.minds.deliberative.searching import likely_place, quarry_of
from animat.minds.deliberative.state import (
    Criterion,
    Deliberator,
    Goal,
    KnownThing,
    Note,
    OptionRecord,
    OptionSource,
    can_walk,
)
from animat.model.model import Quality
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bearings import can_reach, toward
from animat.space.bounds import confine, offset, rebound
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
# What is hoped of a search as it begins.
FRESH_TRAIL = 0.4
# Waiting about a place that pays: how far it strays, in sight radii, and what that costs in time.
STROLL, WAITING = 0.4, 0.5
# The least that waiting for a turn costs in time. If the walk counted for much, it would hop between queues.
QUEUING = 0.9
# In sight radii: how far from an edge of the world a trip ends, and how near two edges is a corner.
BORDER, CORNER = 0.15, 0.5
# In degrees: the steps by which a flight turns to keep to open ground, and the most that counts as no turn.
VEER, STRAIGHT = 15, 10
# How much a flight's ending at an edge counts against its going straight away.
CRAMPED = 1.5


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
def _set_time(me: Deliberator, goal: int, option: OptionRecord, score: float) -> None:
    """For what takes a time that no route would tell."""
    option.scores[Criterion.TIME] = score
    option.notes |= Note.ROUTED
    option.total = weighted_total(me, goal, option, NO_JUDGMENTS)


@compiled
def _expected_satisfaction(me: Deliberator, lead: KnownThing, goal: int) -> float:
    expected = appeal(me, lead, goal)
    if goal >= Goal.NEED and expected > 0:
        meal = believed(me.s, me.k, lead.who, lead.kind, Quality.FILLING, UNDECIDED)
        lack = 1 - need_value(me.s, me.row, goal - Goal.NEED)
        expected *= min(max(meal, 0.01) / max(lack, 0.01), 1.0) * (REFILLED if lead.empty else lead.share)
    return expected if lead.source == OptionSource.PERCEPT else expected * STILL_THERE * lead.certainty


@compiled
def targets(me: Deliberator, goal: int, count: int) -> int:
    """One option for each thing, seen or remembered, that is believed to serve the goal."""
    for lead in me:
        satisfaction, place = _expected_satisfaction(me, lead, goal), expected_place(me, lead)
        if satisfaction <= 0 or (lead.source == OptionSource.MEMORY and lead.who == quarry_of(me.s, me.m)):
            continue
        distance, mobile = offset(me.s, me.position, place).length, can_walk(me.s, me.row)
        if distance > me.trait(Trait.REACH):
            long_shot = has_given_up(me, lead.who, lead.kind)
            feasible = mobile and (not long_shot or is_critical(me, goal))
        else:
            # What is within reach but behind its back is a step away, since that turns it around.
            behind = mobile and lead.who > 0 and distance > 0 and not can_see(me.s, me.row, place)
            long_shot, feasible = False, lead.source == OptionSource.PERCEPT or behind
        queues = goal >= Goal.NEED and lead.in_use and is_unavailable(lead)
        if feasible and (mobile or not queues):
            belief = find_belief(me.s, me.k, False, lead.who, lead.kind, sought(me, goal))
            option = _offer(me, count, lead.source, lead.who, lead.kind, place, belief)
            option.age = lead.age
            appraise(me, goal, option, satisfaction * (LONG_SHOT if long_shot else 1.0))
            is_guess = lead.source == OptionSource.MEMORY and unpack(lead.velocity) != Vec()
            option.notes = Note.GUESS * is_guess | Note.RIVALS * (lead.rivals > 0)
            if long_shot:
                _set_time(me, goal, option, 1.0)
            elif queues:
                _set_time(me, goal, option, QUEUING + (1 - QUEUING) * option.scores[Criterion.TIME])
                option.notes |= Note.QUEUE * (lead.source == OptionSource.PERCEPT)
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
        s, me.thread, me.row, me.position, me.position + trip * (NEARLY_HALF / max(laps, NEARLY_HALF))
    )


@compiled
def _gaps(me: Deliberator, point: Vec) -> Vec:
    """How far a point is from the nearer edge on each axis, in sight radii or quarters of a smaller world."""
    s = me.s
    across, down = min(point.x, s.width - point.x), min(point.y, s.height - point.y)
    return (
        Vec(1.0, 1.0)
        if s.wraps
        else Vec(across / min(me.sight, s.width / 2), down / min(me.sight, s.height / 2))
    )


@compiled
def _is_corner(me: Deliberator, point: Vec) -> bool:
    gaps = _gaps(me, point)
    return max(gaps.x, gaps.y) < CORNER


@compiled
def _off_border(me: Deliberator, point: Vec) -> Vec:
    s = me.s
    across, down = BORDER * min(me.sight, s.width / 2), BORDER * min(me.sight, s.height / 2)
    x, y = min(max(point.x, across), s.width - across), min(max(point.y, down), s.height - down)
    return point if s.wraps else Vec(x, y, point.z)


@compiled
def searching(me: Deliberator, goal: int, count: int) -> int:
    """The present or the next leg of a search for this goal."""
    s, present = me.s, me.s.plan_options[me.m, 0]
    if quarry_of(s, me.m) == NOBODY or s.search[me.m, 0].goal != goal:
        return count
    search, found, place = s.search[me.m, 0], True, unpack(present.place)
    if not (s.plan[me.m].underway and present.notes & Note.SEARCH and present.who == search.who):
        found, place = likely_place(me)
    if not found:
        search.until, s.alert[me.row] = s.tick, True
        return count
    option = _offer(me, count, OptionSource.MEMORY, search.who, search.kind, place, NO_BELIEF)
    option.age = s.tick - search.since
    appraise(me, goal, option, FRESH_TRAIL * (1 - option.age / max(search.until - search.since, 1) / 2))
    option.notes = Note.SEARCH | Note.GUESS * (search.legs > 0)
    return count + 1


@compiled
def _other_haunts(me: Deliberator, goal: int, count: int, here: int) -> int:
    """One option for each other place that has fed it, as good as its pay is against the average."""
    s, need = me.s, goal - Goal.NEED
    for at in range(s.haunts.shape[1]):
        haunt, takings = s.haunts[me.m, at], s.haunt_takings[me.m, at]
        place = confine(s, unpack(haunt.place))
        is_open = at != here and haunt.who != NOBODY and haunt.need == need and s.tick >= haunt.shunned_until
        for each in range(count):
            is_open &= s.options[me.worker, each].who != haunt.who
        if is_open and can_reach(s, me.thread, me.row, me.position, place):
            option = _offer(me, count, OptionSource.MEMORY, haunt.who, haunt.kind, place, NO_BELIEF)
            option.age, option.strength = (
                s.tick - haunt.tick,
                pay(takings) / max(pay(s.takings[me.m, need]), 1e-30),
            )
            filling = takings.gain / max(takings.meals, 1.0) / max(1 - need_value(s, me.row, need), 0.01)
            appraise(me, goal, option, STILL_THERE * min(filling * option.strength, 1.0))
            option.notes, count = Note.PAID, count + 1
    return count


@compiled
def elsewhere(me: Deliberator, goal: int, count: int, strolling: bool) -> int:
    """With no food in sight, it waits about a place that still pays. Otherwise it may move on."""
    s, here = me.s, place_at(me, goal - Goal.NEED, me.position)
    stays = here != NO_PLACE and s.tick >= s.haunts[me.m, here].shunned_until
    for at in range(count if stays else 0):
        stays &= s.options[me.worker, at].source != OptionSource.PERCEPT
    if not stays:
        return exploring(me, goal, _other_haunts(me, goal, count, here))
    if not strolling:
        stray = Vec(STROLL * me.sight).rotated(360 * uniform(random_key(s, me.row, Stream.EXPLORE), 2))
        aim = rebound(s, unpack(s.haunts[me.m, here].place) + stray)
        count = search_at(me, goal, count, toward(s, me.thread, me.row, me.position, aim))
    option = s.options[me.worker, 0 if strolling else count - 1]
    _set_time(me, goal, option, WAITING)
    option.notes |= Note.PAID
    return exploring(me, goal, count)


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
        aim = rebound(s, me.position + onward.rotated(bearing * turn))
        place = _aim(me, _off_border(me, aim) - me.position)
        trip = offset(s, me.position, place)
        objection = risk(me, trip, travel_ticks(me, trip.length)) + max(0.2 - 0.4 * trip.length / leg, 0.0)
        objection += 0.05 * _is_corner(me, aim)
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
def _away_from(me: Deliberator, threat: KnownThing, away: Vec) -> Vec:
    """The trip that best combines going `away` with ending on open ground.

    A threat that is moving off will corner nobody, so from that the edge will do, if it is far enough.
    """
    s, aim = me.s, me.position + away
    if s.wraps or min(aim.x, aim.y, s.width - aim.x, s.height - aim.y) > away.length:
        return away
    if unpack(threat.velocity) and not approaches(me, threat):
        end = confine(s, aim)
        is_straight = (end - me.position).unit().dot(away.unit()) >= math.cos(math.radians(STRAIGHT))
        if is_straight and offset(s, expected_place(me, threat), end).length >= me.sight:
            return away
    best, highest = Vec(), -math.inf
    side = VEER if uniform(random_key(s, me.row, Stream.EXPLORE), 3) < 0.5 else -VEER
    for steps in range(-90 // VEER, 90 // VEER + 1):
        trip = away.rotated(side * steps)
        gaps = _gaps(me, me.position + trip)
        cramp = max(1 - gaps.x, 0.0) ** 2 + max(1 - gaps.y, 0.0) ** 2
        merit = trip.dot(away) / away.dot(away) - CRAMPED * cramp
        if min(gaps.x, gaps.y) > BORDER and max(gaps.x, gaps.y) >= CORNER and merit > highest + 1e-9:
            best, highest = trip, merit
    if best:
        return best
    trip = _off_border(me, aim) - me.position
    return trip if trip.dot(away) > 0 else Vec()


@compiled
def _is_still_safe(me: Deliberator, danger: Vec, place: Vec) -> bool:
    """Whether the end of an earlier flight is a fair run away from this threat, and on open ground."""
    trip, gaps = offset(me.s, me.position, place), _gaps(me, place)
    if trip.length < me.sight / 2 or trip.dot(offset(me.s, danger, me.position)) <= 0:
        return False
    return offset(me.s, danger, place).length > me.sight and min(gaps.x, gaps.y) >= CORNER


@inlined
def _stands_at(me: Deliberator, lead: KnownThing) -> bool:
    touching = me.trait(Trait.REACH) + me.s.radius[me.s.kind[me.row]] + me.s.radius[lead.kind]
    return offset(me.s, me.position, expected_place(me, lead)).length <= max(
        touching, NOT_WORTH_GOING * me.sight
    )


@compiled
def _staying(me: Deliberator, shelter: KnownThing, count: int) -> int:
    """Staying satisfies, and takes away from the risk, as far as it believes the shelter safe."""
    belief = find_belief(me.s, me.k, False, shelter.who, shelter.kind, Quality.SAFE)
    option = _offer(me, count, OptionSource.SAFE_PLACE, shelter.who, shelter.kind, me.position, belief)
    safety = appeal(me, shelter, Goal.SAFETY)
    appraise(me, Goal.SAFETY, option, safety)
    rescore(me, Goal.SAFETY, count, 0.0, option.scores[Criterion.RISK] * (1 - safety))
    option.notes = Note.SHELTER
    return count + 1


@compiled
def flights(me: Deliberator, threat: KnownThing, count: int) -> int:
    """Directly away, to or at each known safe place, and past the threat if the way back is barred."""
    danger = expected_place(me, threat)
    away = offset(me.s, danger, me.position)
    away = (Vec(away.x, away.y).unit() if away.x or away.y else heading(me.s, me.row)) * me.sight
    back = _aim(me, _away_from(me, threat, away))
    cornered = offset(me.s, danger, back).length < me.sight or _is_cut_off(me, away)
    walled = me.s.blocks.shape[0] > 0
    # One that is breaking out of a dead end does not turn back into it.
    if not (cornered and walled and count and me.s.options[me.worker, 0].source == OptionSource.GETTING_PAST):
        count = _flight_if_far(me, threat, count, OptionSource.DIRECTLY_AWAY, back)
    for turn in (-90, 90, 180):
        if cornered and (walled or turn != 180):
            end = _aim(me, _off_border(me, me.position + away.rotated(turn) * DETOUR) - me.position)
            if not walled or offset(me.s, danger, end).length >= me.sight or not in_sight(me.s, danger, end):
                count = _flight_if_far(me, threat, count, OptionSource.GETTING_PAST, end)
    for lead in me:
        if lead.source == OptionSource.SAFE_PLACE and not _is_still_safe(me, danger, unpack(lead.place)):
            continue
        if appeal(me, lead, Goal.SAFETY) <= 0:
            continue
        is_thing = lead.source != OptionSource.SAFE_PLACE and lead.who > 0 and lead.danger == 0
        if is_thing and _stands_at(me, lead):
            count = _staying(me, lead, count)
        else:
            count = _flight_if_far(me, threat, count, OptionSource.SAFE_PLACE, unpack(lead.place))
    return count
