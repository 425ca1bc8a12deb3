"""Finds a creature's plan for one ending, and appraises it as one option."""

from animat.body.needs import need_value
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import DISBELIEVED, believed
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.appraisal import (
    DESPERATE_CAUTION,
    LONG_TRIP_TICKS,
    NO_JUDGMENTS,
    appraise,
    comes_too_late,
    effect_on_other_needs,
    weighted_total,
)
from animat.minds.deliberative.detours import SPARE_TIME, judge_route
from animat.minds.deliberative.goals import is_critical, sought
from animat.minds.deliberative.plans.grounding import (
    add_operator,
    add_operators,
    ground,
    note_shortfall,
    set_holding,
    set_start,
)
from animat.minds.deliberative.plans.holdings import amount_of
from animat.minds.deliberative.plans.loans import source_of_thing
from animat.minds.deliberative.plans.search import ANYWHERE, NO_INDEX, Shortfall, solve, ticks_between
from animat.minds.deliberative.plans.sites import is_shunned, shortlist_sites
from animat.minds.deliberative.plans.state import Absence, Doing, Holding, Planner
from animat.minds.deliberative.state import Criterion, Deliberator, Goal, OptionRecord, OptionSource
from animat.model.model import Quality
from animat.model.traits import Trait
from animat.model.values import LARGEST

# To the search, a site with the greatest risk is as bad as one this many ticks further.
TICKS_PER_RISK = 500.0


@compiled
def _is_threatened(thinker: Deliberator) -> bool:
    for lead in thinker:
        if lead.danger > 0:
            return True
    return False


@inlined
def trial_slot(me: Planner) -> int:
    return me.s.options.shape[1] - 1


@compiled
def appraise_trip(me: Planner, thinker: Deliberator, goal: int, place: Vec) -> OptionRecord:
    """A walk to one site as an option, which goes around what it fears if that is better."""
    trip = me.s.options[thinker.worker, trial_slot(me)]
    trip.source, trip.who, trip.age = OptionSource.OFFER_TO_GO, NOBODY, 0.0
    pack(trip.place, place)
    appraise(thinker, goal, trip, 1.0)
    if _is_threatened(thinker) and me.trait(Trait.SPEED) > 0:
        for criterion in range(me.s.judgments.shape[2]):
            me.s.judgments[thinker.worker, trial_slot(me), criterion] = 0.0
        judge_route(thinker, goal, trial_slot(me))
    return trip


@compiled
def take_stock(me: Planner, thinker: Deliberator, goal: int) -> None:
    """Set up all of a problem but how it ends."""
    s, speed, stocking = me.s, me.trait(Trait.SPEED), NO_INDEX
    if me.duty.active and me.ending(me.duty.ending).goal == goal and me.duty.store != NOBODY:
        stocking = me.rule(me.ending(me.duty.ending).rule).thing
    for n in range(me.counts.interests):
        s.shortlisted[n], s.knows_any[n] = 0, False
        if s.matters[me.r, goal, n]:
            shortlist_sites(me, n, stocking, True)
    for number in range(me.counts.resources):
        set_holding(s, me.r, number, amount_of(me, number))
    s.pace, s.most_load = min(1 / speed, LARGEST) if speed > 0 else 0.0, s.capacity[s.kind[me.row]]
    ground(s, me.r)
    threatened, unfinished = _is_threatened(thinker), s.unfinished[me.p]
    caution = DESPERATE_CAUTION if is_critical(thinker, goal) else 1.0
    for each in range(s.operators):
        operator = s.operator[each]
        if unfinished.rule == operator.rule and unfinished.site == operator.site:
            operator.cost = max(operator.cost - unfinished.ticks, 1.0)
        if threatened and operator.site > 0:
            trip = appraise_trip(me, thinker, goal, unpack(operator.place))
            operator.cost += caution * TICKS_PER_RISK * trip.scores[Criterion.RISK]
        elif operator.site == ANYWHERE and me.rule(operator.rule).doing == Doing.CALL:
            operator.cost += TICKS_PER_RISK * is_shunned(me, s.id[me.row])


@compiled
def _read_steps(me: Planner, state: int, last_times: int) -> None:
    s, length = me.s, 0
    while state:
        branch = s.branch[s.search_state[state].branch]
        operator, later = s.operator[branch.operator], branch.later
        step = s.drafted_steps[max(length - 1, 0)]
        if length and later and step.rule == operator.rule and step.site == operator.site:
            step.times += 1
        else:
            step = s.drafted_steps[length]
            step.rule, step.site, step.kind = operator.rule, operator.site, operator.kind
            step.times = 1 if later else last_times
            pack(step.place, unpack(operator.place))
            length += 1
        state = later
    s.drafted_length = length


@compiled
def find_plan(me: Planner, ending: int) -> bool:
    """Fill `drafted_steps`, or else the ending's rejection. A load that can't be brought is made smaller."""
    s, rule = me.s, me.ending(ending).rule
    storing = me.rule(rule).doing == Doing.STORE
    store, times = living_row(s, me.duty.store), me.duty.amount if storing else 1
    s.drafted_ending = NO_INDEX
    if storing and (store == NO_ROW or times < 1):
        return False
    while times:
        s.all_operators = s.operators
        if storing:
            add_operator(s, me.r, rule, times, s.id[store], s.kind[store], read(s.position, store))
        else:
            add_operators(s, me.r, rule)
        set_start(s, me.position)
        first = solve(s)
        if first != NO_INDEX:
            _read_steps(me, first, times)
            s.rejections[me.p, ending].shortfall, s.drafted_ending = Shortfall.NONE, ending
            return True
        times = times * 3 // 4
    rejection = s.rejections[me.p, ending]
    note_shortfall(s, me.r, rejection)
    lacked = s.resource[me.r, rejection.resource]
    if rejection.shortfall == Shortfall.QUANTITY and rejection.absence == Absence.NONE:
        if lacked.holding == Holding.THING and s.is_tool[lacked.which]:
            rejection.absence = Absence.BORROWED * s.knows_any[source_of_thing(me, lacked.which)]
    return False


@compiled
def satisfaction_of(me: Planner, thinker: Deliberator, ending: int) -> float:
    """The share of a need's lack that the last step would fill, as far as it trusts the thing used."""
    s, goal, rule = me.s, me.ending(ending).goal, me.rule(me.ending(ending).rule)
    if not thinker.is_need(goal):
        return 1.0
    trust, amount = 1.0, me.ending(ending).amount
    if rule.doing == Doing.USE:
        trust = believed(s, thinker.k, NOBODY, rule.thing, sought(thinker, goal), 1.0)
        trust -= believed(s, thinker.k, NOBODY, rule.thing, Quality.HARMFUL, 0.0)
        amount = believed(s, thinker.k, NOBODY, rule.thing, Quality.FILLING, amount)
    lack = 1 - need_value(s, me.row, goal - Goal.NEED)
    return trust * min(max(amount, 0.01) / max(lack, 0.01), 1.0) if trust > DISBELIEVED else 0.0


@compiled
def draft_remainder(me: Planner) -> None:
    """Put what is left of the present plan in `drafted_steps`."""
    s, agenda = me.s, me.agenda
    s.drafted_ending, s.drafted_length = NO_INDEX, max(agenda.length - agenda.step, 1)
    for at in range(s.drafted_length):
        s.drafted_steps[at] = s.agenda_steps[me.p, agenda.step + at]
    s.drafted_steps[0].times -= agenda.done


@compiled
def drafted_ticks(me: Planner) -> float:
    """How long the drafted plan would take, going in straight lines."""
    s, here, ticks, speed = me.s, me.position, 0.0, me.trait(Trait.SPEED)
    s.pace = min(1 / speed, LARGEST) if speed > 0 else 0.0
    for at in range(s.drafted_length):
        step = s.drafted_steps[at]
        ticks += float(me.rule(step.rule).ticks) * step.times
        if step.site != ANYWHERE:
            ticks, here = ticks + ticks_between(s, here, unpack(step.place)), unpack(step.place)
    return ticks


@compiled
def is_too_slow(me: Planner, thinker: Deliberator, goal: int) -> bool:
    """Whether a need might kill it before the drafted plan is done, allowing for bends and queues."""
    s, ticks = me.s, SPARE_TIME * drafted_ticks(me)
    for at in range(s.drafted_length if thinker.is_need(goal) else 0):
        step = s.drafted_steps[at]
        site = living_row(s, step.site) if s.users[step.kind] else NO_ROW
        ticks += (
            0 if site == NO_ROW else s.usage[site].booked // s.users[step.kind] * me.rule(step.rule).ticks
        )
    return comes_too_late(thinker, goal, ticks)


@compiled
def appraise_draft(me: Planner, thinker: Deliberator, ending: int, option: OptionRecord) -> None:
    """Its risk is the worst of going to any of its sites. The option's `age` says how the plan ends."""
    s, goal, scores, risk = me.s, me.ending(ending).goal, option.scores, 0.0
    option.source, option.who, option.kind, option.age = OptionSource.PLAN, NOBODY, 0, ending
    option.strength, option.confidence, option.notes = 0.0, 0.0, 0
    pack(option.place, me.position)
    for at in range(s.drafted_length):
        step = s.drafted_steps[at]
        if step.site != ANYWHERE:
            option.who, option.kind = step.site, step.kind
            pack(option.place, unpack(step.place))
        if step.site != ANYWHERE or at == s.drafted_length - 1:
            risk = max(risk, appraise_trip(me, thinker, goal, unpack(option.place)).scores[Criterion.RISK])
    ticks = drafted_ticks(me)
    scores[Criterion.SATISFACTION], scores[Criterion.RISK] = satisfaction_of(me, thinker, ending), risk
    if is_too_slow(me, thinker, goal):
        scores[Criterion.SATISFACTION] = 0.0
    scores[Criterion.TIME] = ticks / (ticks + LONG_TRIP_TICKS)
    scores[Criterion.OTHER_NEEDS] = effect_on_other_needs(thinker, goal, ticks)
    option.total = weighted_total(thinker, goal, option, NO_JUDGMENTS)
