"""Judges a trip by its route, and finds the way around a threat that stands in it.

Options are first appraised as the crow flies. Only those that might win are then given a route.
"""

import math

from animat.core.entities import NOBODY
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, write
from animat.knowledge.memories import unpack
from animat.minds.deliberative.appraisal import (
    FIRST_STRETCH,
    OUT_OF_HARM,
    comes_too_late,
    nearness,
    rescore,
    travel_ticks,
    weighted_total,
)
from animat.minds.deliberative.goals import is_critical
from animat.minds.deliberative.lattice import MIDDLE, NO_CELL, Lattice, expand, lattice_at, settle_next
from animat.minds.deliberative.recall import expected_place, threat_priority
from animat.minds.deliberative.spec import COMMITMENT
from animat.minds.deliberative.state import (
    Criterion,
    Deliberator,
    Goal,
    KnownThing,
    Note,
    OptionRecord,
    OptionSource,
)
from animat.model.traits import Trait
from animat.space.bounds import confine, offset
from animat.space.lines import in_sight, walkable
from animat.space.planning import route_cost
from animat.space.tiles import has_ground

# A threat that is slower than this share of the creature's speed will not get out of the way by itself.
STANDING = 0.25
# In sight radii: the least berth that it gives one, and how far apart a line is tested.
BERTH, STRIDE = 1.03, 0.125
# A step right beside a threat is worth avoiding for this many more.
AVERSION = 20.0
MOST_CELLS, MOST_STRIDES, GREED = 8000, 512, 1.1
NEGLIGIBLE_RISK = 0.1
# On the way to a guarded place: the share of that place's own clearance that it keeps, and that will do.
KEPT, ENOUGH = 0.9, 0.7
# It goes straight there unless it would last this many times as long as the way around takes.
SPARE_TIME = 1.5


@inlined
def _stands(me: Deliberator, lead: KnownThing) -> bool:
    is_slow = lead.berth < 1 or unpack(lead.velocity).length < STANDING * me.trait(Trait.SPEED)
    return lead.danger > 0 and lead.who > 0 and is_slow


@compiled
def _radii(me: Deliberator, lead: KnownThing, threat: Vec, place: Vec) -> float:
    """How far a threat is from a place in its berths, up to OUT_OF_HARM. Out of sight is out of harm."""
    radii = offset(me.s, place, threat).length / (lead.berth * me.sight)
    return radii if radii < OUT_OF_HARM and (lead.who < 0 or in_sight(me.s, threat, place)) else OUT_OF_HARM


@compiled
def _clearance(me: Deliberator, place: Vec) -> float:
    """The least `_radii` of the threats that stand."""
    least = OUT_OF_HARM
    for lead in me:
        if _stands(me, lead):
            least = min(least, _radii(me, lead, expected_place(me, lead), place))
    return least


@compiled
def _exposure(me: Deliberator, place: Vec, effort: float) -> float:
    """The risk of being at a place after this much walking."""
    worst, ticks = 0.0, min(effort / me.trait(Trait.SPEED), 1e9)
    for at in range(len(me)):
        lead = me[at]
        if lead.danger > 0:
            moved = Vec() if _stands(me, lead) else unpack(lead.velocity) * ticks
            radii = _radii(me, lead, confine(me.s, expected_place(me, lead) + moved), place)
            posed = threat_priority(lead) * lead.certainty * nearness(radii)
            me.s.lead_risk[me.worker, at] = max(me.s.lead_risk[me.worker, at], posed)
            worst = max(worst, posed)
    return worst


@compiled
def _along_line(me: Deliberator, end: Vec) -> tuple[float, float]:
    """The worst exposure and the least clearance on the straight way to a place."""
    trip = offset(me.s, me.position, end)
    strides, worst, least = int(min(trip.length / (STRIDE * me.sight), MOST_STRIDES)) + 1, 0.0, OUT_OF_HARM
    for stride in range(1, strides + 1):
        part = trip * (stride / strides)
        place = confine(me.s, me.position + part)
        least = min(least, _clearance(me, place))
        if stride == strides or part.length >= FIRST_STRETCH * me.sight:
            worst = max(worst, _exposure(me, place, part.length))
    return worst, least


@compiled
def _fears_on_the_way(me: Deliberator, place: Vec, effort: float) -> tuple[float, bool]:
    """The worst of the threats that some way this long could pass, and whether any of those stands."""
    worst, stands = 0.0, False
    for lead in me:
        if lead.danger > 0 and lead.who > 0:
            threat, posed = expected_place(me, lead), threat_priority(lead) * lead.certainty
            past = offset(me.s, me.position, threat).length + offset(me.s, threat, place).length
            if posed > NEGLIGIBLE_RISK and past < effort + 2 * OUT_OF_HARM * me.sight:
                worst, stands = max(worst, posed), stands or _stands(me, lead)
    return worst, stands


@compiled
def _safe_way(lattice: Lattice, goal: Vec, braving: bool) -> int:
    """The last cell of a way that no standing threat overlooks, or NO_CELL. A long way ends at the rim.

    If it is `braving` a threat that overlooks the goal, this is the short way that goes no nearer than that.
    """
    me, at_goal = lattice.me, _clearance(lattice.me, goal)
    berth = min(KEPT * at_goal if braving else BERTH, _clearance(me, lattice.place(MIDDLE)))
    aversion = 0.0 if braving else AVERSION
    for _ in range(MOST_CELLS if braving or at_goal > 1 else 0):
        number = settle_next(lattice)
        if number == NO_CELL:
            break
        place = lattice.place(number)
        left, clearance = offset(me.s, place, goal), _clearance(me, place)
        if max(abs(left.x), abs(left.y)) <= lattice.spacing * 0.501 or lattice.is_rim(number):
            return number
        if clearance >= berth:
            expand(lattice, number, 1 + aversion * nearness(clearance), goal, GREED)
    return NO_CELL


@compiled
def _along_way(lattice: Lattice, last: int) -> tuple[float, float]:
    """The worst exposure and the least clearance on the way to a cell."""
    me, worst, least, number = lattice.me, 0.0, OUT_OF_HARM, last
    while number != NO_CELL:
        place, cell = lattice.place(number), lattice.cell(number)
        if number == last or cell.effort >= FIRST_STRETCH * me.sight:
            worst = max(worst, _exposure(me, place, cell.effort))
        least, number = min(least, _clearance(me, place)), int(cell.parent)
    return worst, least


@compiled
def _is_straight(me: Deliberator, place: Vec) -> bool:
    return me.s.blocks.shape[0] == 0 or walkable(me.s, me.position, place, me.s.mobility[me.s.kind[me.row]])


@compiled
def _first_turn(lattice: Lattice, last: int, clearance: float) -> Vec:
    """The farthest place on the way to a cell that can be walked to straight, and as safely."""
    me, number = lattice.me, last
    while number != MIDDLE and lattice.cell(number).parent != MIDDLE:
        place = lattice.place(number)
        if _is_straight(me, place) and _along_line(me, place)[1] >= clearance:
            break
        number = int(lattice.cell(number).parent)
    return lattice.place(number)


@inlined
def _leaning(me: Deliberator, option: OptionRecord) -> float:
    """Its commitment to the way that it is taking to this target: above zero if that goes around."""
    present = me.s.plan_options[me.m, 0]
    if not me.s.plan[me.m].underway or option.who == NOBODY or option.who != present.who:
        return 0.0
    return me.trait(COMMITMENT) if present.notes & Note.DETOUR else -me.trait(COMMITMENT)


@compiled
def judge_route(me: Deliberator, goal: int, at: int) -> None:
    s, option = me.s, me.s.options[me.worker, at]
    place = confine(s, unpack(option.place))
    effort, risk = route_cost(s, me.thread, me.row, me.position, place), float(option.scores[Criterion.RISK])
    feared, stands = _fears_on_the_way(me, place, effort)
    option.notes |= Note.ROUTED
    rescore(me, goal, at, effort, risk)
    if feared == 0 or effort == math.inf:
        return
    # Where a route bends, it may pass anything that is near enough, until the search shows otherwise.
    straight = _is_straight(me, place)
    risk, clearance = _along_line(me, place) if straight else (feared, 0.0)
    if not (straight or stands):
        risk = float(option.scores[Criterion.RISK])
    rescore(me, goal, at, effort, risk)
    braving = is_critical(me, goal) and _clearance(me, place) <= 1
    needed = ENOUGH * min(_clearance(me, place), _clearance(me, me.position)) if braving else OUT_OF_HARM
    if clearance >= needed:
        return
    lattice, direct = lattice_at(me, me.position), option.total
    last = _safe_way(lattice, place, braving)
    if last != NO_CELL:
        exposure, clearance = _along_way(lattice, last)
        around = max(lattice.cell(last).effort + offset(s, lattice.place(last), place).length, effort)
        rescore(me, goal, at, around if stands else effort, exposure)
        is_too_slow = comes_too_late(me, goal, SPARE_TIME * travel_ticks(me, around))
        if is_too_slow or (straight and not braving and option.total + _leaning(me, option) <= direct):
            rescore(me, goal, at, effort, risk)
        elif stands and last != MIDDLE:
            option.notes |= Note.DETOUR
            write(s.first_turns[me.worker], at, _first_turn(lattice, last, clearance))


@inlined
def _awaits_route(option: OptionRecord) -> bool:
    offered = OptionSource.SAFE_PLACE <= option.source <= OptionSource.OFFER_TO_EAT
    return (offered or option.source <= OptionSource.MEMORY) and not option.notes & Note.ROUTED


@compiled
def _best_hope(me: Deliberator, goal: int, at: int) -> float:
    """The total that an option could have: a route is no shorter than a line, but may be safer."""
    option = me.s.options[me.worker, at]
    risk = option.scores[Criterion.RISK]
    if risk == 0 or not _awaits_route(option):
        return float(option.total)
    option.scores[Criterion.RISK] = 0.0
    total = weighted_total(me, goal, option, at)
    option.scores[Criterion.RISK] = risk
    return total


@compiled
def judge_routes(me: Deliberator, goal: int, count: int, favored: int) -> None:
    """Give routes to the draft's options until the best has one. `favored` is the one under way."""
    # One that flees has no time to go around, and is in its threat's sight wherever it starts.
    if goal == Goal.SAFETY or me.trait(Trait.SPEED) == 0:
        return
    bends = has_ground(me.s)
    for lead in me:
        bends |= _stands(me, lead)
    while bends:
        best, highest = 0, -math.inf
        for at in range(count):
            hope = _best_hope(me, goal, at) + (me.trait(COMMITMENT) if at == favored else 0.0)
            if hope > highest or (hope == highest and _awaits_route(me.s.options[me.worker, at])):
                best, highest = at, hope
        if not _awaits_route(me.s.options[me.worker, best]):
            return
        judge_route(me, goal, best)
