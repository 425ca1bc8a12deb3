"""Action selection: choose the best option, keep the record of why, and intend its action."""

from animat.body.actions import Verb, as_target, intend
from animat.core.entities import NOBODY
from animat.core.jit import compiled, inlined
from animat.core.random import STEADY, wins_tie
from animat.core.vec import Vec, read
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.detours import judge_routes
from animat.minds.deliberative.goals import is_critical
from animat.minds.deliberative.options import elsewhere, flight_to, flights, search_at, searching, targets
from animat.minds.deliberative.recall import approaches
from animat.minds.deliberative.rivals import count_rivals
from animat.minds.deliberative.spec import COMMITMENT
from animat.minds.deliberative.state import Deliberator, Goal, Note, OptionRecord, OptionSource, can_walk
from animat.model.emissions import Occasion, stimulus_id
from animat.senses.organs import flag_occasion
from animat.space.bounds import confine, offset

NO_OPTION = -1
TAKEN = -9.0
# In sight radii: how far off news must put a thing for a walk to it to change course.
ELSEWHERE = 0.5
# An option for the same thing is another plan if it differs in these.
OTHER_WAY = Note.SEARCH | Note.DETOUR | Note.QUEUE | Note.SHELTER
# How near it waits for its turn, in sight radii, and for how many ticks at a time.
BESIDE, PATIENCE = 0.2, 100


@compiled
def _is_continuing(me: Deliberator, goal: int) -> bool:
    return me.s.plan[me.m].underway and me.s.plan[me.m].goal == goal


@compiled
def derive(me: Deliberator, goal: int) -> int:
    """Fill the draft. A trip to a place that is under way is appraised afresh, and comes first."""
    present, mobile, count = me.s.plan_options[me.m, 0], can_walk(me.s, me.row), 0
    continuing = _is_continuing(me, goal) and present.source < OptionSource.OFFER_TO_GO
    for at in range(len(me)):
        me.s.lead_risk[me.worker, at] = 0.0
    if goal > Goal.CURIOSITY and not me.is_need(goal):
        return searching(me, goal, 0)
    if goal == Goal.SAFETY:
        for threat in me:
            if mobile and threat.who == me.s.focus[me.m].threat and threat.source != OptionSource.SAFE_PLACE:
                if continuing and not present.notes & Note.SHELTER:
                    count = flight_to(me, threat, count, present.source, unpack(present.place))
                return flights(me, threat, count)
        return 0
    roaming = continuing and present.source == OptionSource.EXPLORING
    if roaming:
        count = search_at(me, goal, count, unpack(present.place))
    if goal >= Goal.NEED:
        count_rivals(me)
    count = targets(me, goal, searching(me, goal, count))
    strolling = roaming and present.notes & Note.PAID != 0
    return elsewhere(me, goal, count, strolling) if mobile and goal >= Goal.NEED else count


@compiled
def _present_option(me: Deliberator, count: int) -> int:
    present = me.s.plan_options[me.m, 0]
    if OptionSource.MEMORY < present.source < OptionSource.OFFER_TO_GO and not present.notes & Note.SHELTER:
        return 0
    for at in range(count):
        option = me.s.options[me.worker, at]
        if option.who == present.who and (
            present.source <= OptionSource.MEMORY or option.source == present.source
        ):
            if option.source != OptionSource.OFFER_TO_GO or unpack(option.place) == unpack(present.place):
                return at
    return NO_OPTION


@compiled
def _wins_tie(me: Deliberator, one: int, other: int) -> bool:
    """Options of one source come in order of place, so they draw lots."""
    s, first, second = me.s, me.s.options[me.worker, one], me.s.options[me.worker, other]
    if first.source > OptionSource.MEMORY:
        return first.source == second.source and wins_tie(s.seed, s.tick, s.id[me.row], one, other)
    return first.source == second.source and wins_tie(s.seed, STEADY, s.id[me.row], first.who, second.who)


@compiled
def _best(me: Deliberator, count: int, favored: int) -> int:
    """Always one of the draft, whatever the totals are."""
    best, highest = 0, TAKEN
    for at in range(count):
        total = me.s.options[me.worker, at].total + (me.trait(COMMITMENT) if at == favored else 0.0)
        if total > highest or (total == highest and total > TAKEN and _wins_tie(me, at, best)):
            best, highest = at, total
    return best


@compiled
def _record(me: Deliberator, goal: int, count: int, chosen: int) -> None:
    s, plan = me.s, me.s.plan[me.m]
    plan.goal, plan.tick, plan.desperate, plan.considered = goal, s.tick, is_critical(me, goal), count
    plan.listed = min(count, s.plan_options.shape[1])
    for each in range(s.priorities.shape[1]):
        s.plan_priorities[me.m, each] = s.priorities[me.m, each]
    for at in range(plan.listed):
        s.plan_options[me.m, at] = s.options[me.worker, chosen]
        for criterion in range(s.judgments.shape[2]):
            weighed = s.criterion_weight[s.kind[me.row], criterion] > 0
            s.plan_judgments[me.m, at, criterion] = (
                s.judgments[me.worker, chosen, criterion] if weighed else 0.0
            )
        s.options[me.worker, chosen].total = TAKEN
        chosen = _best(me, count, NO_OPTION)
    _record_threat(me)


@inlined
def _record_threat(me: Deliberator) -> None:
    s, threat, most = me.s, me.s.plan_threat[me.m], -1.0
    threat.who = NOBODY
    for at in range(len(me)):
        lead = me[at]
        if lead.danger > 0 and s.lead_risk[me.worker, at] > most:
            threat.source, threat.who, threat.kind, threat.age = lead.source, lead.who, lead.kind, lead.age
            threat.danger, threat.confidence, threat.moving = (
                lead.danger,
                lead.confidence,
                unpack(lead.velocity) != Vec(),
            )
            pack(threat.place, unpack(lead.place))
            s.plan[me.m].threatened, most = approaches(me, lead), s.lead_risk[me.worker, at]


@compiled
def _intend(me: Deliberator, goal: int, option: OptionRecord) -> None:
    if option.notes & Note.SHELTER:
        intend(me.s, me.row, Verb.WAIT, Vec(), PATIENCE)
        me.s.alert[me.row] = True
    elif option.notes & Note.QUEUE:
        place, near = confine(me.s, unpack(option.place)), BESIDE * me.sight
        if offset(me.s, me.position, place).length > near:
            intend(me.s, me.row, Verb.GO_TO, place, as_target(near / 2))
        else:
            intend(me.s, me.row, Verb.WAIT, Vec(), PATIENCE)
    elif option.source == OptionSource.OFFER_TO_FOLLOW or (
        option.source == OptionSource.PERCEPT and goal == Goal.CURIOSITY
    ):
        intend(me.s, me.row, Verb.FOLLOW, Vec(), option.who)
    elif option.source == OptionSource.OFFER_TO_EAT or option.source == OptionSource.PERCEPT:
        intend(me.s, me.row, Verb.EAT, Vec(), option.who)
    elif option.source == OptionSource.OFFER_TO_WAIT:
        intend(me.s, me.row, Verb.WAIT, Vec(), int(option.age))
    elif option.source != OptionSource.PLAN:
        intend(me.s, me.row, Verb.GO_TO, confine(me.s, unpack(option.place)), NOBODY)


@compiled
def abandon_plan(me: Deliberator) -> None:
    if me.s.verb[me.row] != Verb.NOTHING:
        intend(me.s, me.row, Verb.STOP, Vec(), NOBODY)
    me.s.plan[me.m].underway = False


@compiled
def _is_superseded(me: Deliberator, option: OptionRecord, before: OptionRecord) -> bool:
    """Whether it has since heard, or been told, that what it is walking to is somewhere else."""
    s = me.s
    if option.source != OptionSource.MEMORY or option.notes & Note.SEARCH:
        return False
    if option.who < 0 and not s.carrier[stimulus_id(option.who)].is_sound:
        return False
    is_newer = option.age < before.age + s.tick - s.plan[me.m].tick
    return is_newer and offset(s, unpack(before.place), unpack(option.place)).length > ELSEWHERE * me.sight


@compiled
def decide(me: Deliberator, goal: int, count: int) -> None:
    """Choose from the draft. Another option must beat the present one by the commitment."""
    s, plan, continuing = me.s, me.s.plan[me.m], _is_continuing(me, goal)
    if count == 0:
        # Without a flight to end it, a safety goal must be looked at again.
        s.focus[me.m].pending = goal == Goal.SAFETY and not continuing
        if continuing and goal == Goal.SAFETY:
            return
        if plan.underway or plan.goal != goal or plan.listed:
            _record(me, goal, 0, NO_OPTION)
        abandon_plan(me)
        return
    present = _present_option(me, count) if continuing else NO_OPTION
    judge_routes(me, goal, count, present)
    chosen = _best(me, count, present)
    option, before = s.options[me.worker, chosen], s.plan_options[me.m, 0]
    was_staying = before.notes & Note.SHELTER != 0
    is_new = chosen != present or option.source != before.source or (option.notes ^ before.notes) & OTHER_WAY
    if is_new or _is_superseded(me, option, before):
        _record(me, goal, count, chosen)
        if option.notes & Note.DETOUR:
            intend(s, me.row, Verb.GO_TO, read(s.first_turns[me.worker], chosen), NOBODY)
        else:
            _intend(me, goal, s.plan_options[me.m, 0])
        plan.underway = True
        # Only what is seen raises the alarm, or each call would set off the next.
        runs = goal == Goal.SAFETY and not option.notes & Note.SHELTER
        if runs and option.who > 0 and (was_staying or not continuing):
            flag_occasion(s, me.row, Occasion.FLEEING)
