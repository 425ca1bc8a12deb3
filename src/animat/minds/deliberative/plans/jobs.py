"""Taking jobs. What a creature has promised to bring counts as there, so nobody else sets out for it."""

from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined
from animat.minds.deliberative.plans.drafting import find_plan, take_stock
from animat.minds.deliberative.plans.holdings import count_held, is_equipped_for, room_in
from animat.minds.deliberative.plans.loans import find_loan, source_of_thing
from animat.minds.deliberative.plans.search import NO_INDEX, Shortfall
from animat.minds.deliberative.plans.sites import shortlist_sites
from animat.minds.deliberative.plans.state import Absence, Doing, Holding, Planner
from animat.minds.deliberative.state import Deliberator

# How long it waits before it searches again for a plan that it failed to find.
RETRY_TICKS = 30
LARGEST_LOAD = 64


@inlined
def is_rejected(me: Planner, ending: int) -> bool:
    return me.s.rejections[me.p, ending].shortfall != Shortfall.NONE


@inlined
def may_retry(me: Planner, ending: int) -> bool:
    return me.s.tick - me.s.rejections[me.p, ending].tick >= RETRY_TICKS


@compiled
def is_spoken_for(me: Planner, goal: int) -> bool:
    """Whether every plan for a goal failed for want of a thing of its own, since others own them all."""
    found = False
    for ending in range(me.counts.endings):
        if me.ending(ending).goal == goal:
            rejection = me.s.rejections[me.p, ending]
            n = me.rule(rejection.rule).interest
            if not is_rejected(me, ending) or rejection.absence != Absence.UNAVAILABLE or n == NO_INDEX:
                return False
            if me.s.interest[me.r, n].owned == NO_INDEX:
                return False
            found = True
    return found


@compiled
def is_worth_scouting(me: Planner, ending: int) -> bool:
    """Whether a plan lacked something that might be found by looking further."""
    rejection = me.s.rejections[me.p, ending]
    if rejection.shortfall != Shortfall.QUANTITY or rejection.absence != Absence.NONE:
        return rejection.shortfall == Shortfall.QUANTITY and rejection.absence == Absence.UNKNOWN
    return me.counts.resources > 0 and me.s.resource[me.r, rejection.resource].holding == Holding.THING


@compiled
def promise(me: Planner, amount: int) -> None:
    """Change how many things it has yet to bring."""
    s, duty, store = me.s, me.duty, living_row(me.s, me.duty.store)
    rule = me.rule(me.ending(duty.ending).rule)
    if store != NO_ROW and s.is_depot[s.kind[store]] and rule.doing == Doing.STORE:
        s.incoming[s.depot[store], s.good_of[rule.thing]] += amount - duty.amount
    duty.amount = amount


@compiled
def leave_job(me: Planner) -> None:
    if me.duty.active:
        promise(me, 0)
        me.duty.active, me.s.priorities[me.m, me.ending(me.duty.ending).goal] = False, 0.0
        me.s.alert[me.row] = True


@compiled
def _shortage(me: Planner, ending: int, store: int) -> int:
    """How many things a store lacks and has room for, beyond those that others have promised."""
    s, rule = me.s, me.rule(me.ending(ending).rule)
    if store == NO_ROW or not s.is_depot[s.kind[store]]:
        return 0
    bulk = s.resource[me.r, s.rule_terms[me.r, me.ending(ending).rule, 0].quantity].bulk
    lack = min(me.ending(ending).amount - count_held(s, store, rule.thing), room_in(s, store) // bulk)
    load = count_held(s, me.row, rule.thing) + room_in(s, me.row) // bulk
    return int(min(lack - s.incoming[s.depot[store], s.good_of[rule.thing]], max(load, 1), LARGEST_LOAD))


@compiled
def renew_job(me: Planner) -> bool:
    """Before planning for its job, see what is left of it."""
    duty, rule = me.duty, me.rule(me.ending(me.duty.ending).rule)
    if rule.doing == Doing.RETURN:
        return find_loan(me, rule.thing) != NO_INDEX
    if rule.doing == Doing.KEEP:
        return not is_equipped_for(me, me.ending(duty.ending).rule)
    promise(me, 0)
    promise(me, max(_shortage(me, duty.ending, living_row(me.s, duty.store)), 0))
    return duty.amount > 0


@compiled
def _take_job(me: Planner, ending: int) -> bool:
    """Take it at the nearest store where there is something to do."""
    s, duty, rule = me.s, me.duty, me.rule(me.ending(ending).rule)
    duty.ending, duty.store, duty.amount, duty.scouted = ending, NOBODY, 0, False
    if rule.interest != NO_INDEX:
        shortlist_sites(me, rule.interest, NO_INDEX, True)
    for at in range(1 if rule.interest == NO_INDEX else s.shortlisted[rule.interest]):
        duty.store = NOBODY if rule.interest == NO_INDEX else s.shortlist[rule.interest, at].who
        if renew_job(me):
            duty.active = True
            return True
    s.rejections[me.p, ending].shortfall = Shortfall.NONE
    return False


@compiled
def _urgency(me: Planner, ending: int) -> float:
    """Among jobs of one priority, the emptiest store comes first. Below zero, there is nothing to do."""
    s, rule, fullness = me.s, me.rule(me.ending(ending).rule), 1.0
    if rule.doing == Doing.RETURN:
        return -1.0 if find_loan(me, rule.thing) == NO_INDEX else 0.0
    if rule.doing == Doing.KEEP:
        return me.ending(ending).priority
    shortlist_sites(me, rule.interest, NO_INDEX, True)
    for at in range(s.shortlisted[rule.interest]):
        store = living_row(s, s.shortlist[rule.interest, at].who)
        if store != NO_ROW and s.is_depot[s.kind[store]]:
            stock = count_held(s, store, rule.thing) + s.incoming[s.depot[store], s.good_of[rule.thing]]
            fullness = min(fullness, stock / me.ending(ending).amount)
    if fullness >= 1:
        s.rejections[me.p, ending].shortfall = Shortfall.NONE
    return me.ending(ending).priority * (1 - 1e-6 * fullness) if fullness < 1 else -1.0


@compiled
def _most_urgent(me: Planner) -> int:
    """A borrowed tool goes back first, unless the most urgent job has a use for it."""
    s, best = me.s, 0
    for ending in range(me.counts.endings):
        best = ending if s.urgency[ending] > s.urgency[best] else best
    for ending in range(me.counts.endings):
        rule = me.rule(me.ending(ending).rule)
        if rule.doing == Doing.RETURN and s.urgency[ending] >= 0:
            if not s.matters[me.r, me.ending(best).goal, source_of_thing(me, rule.thing)]:
                return ending
    return best


@compiled
def look_for_job(me: Planner, above: float) -> None:
    """Take the most urgent job above a priority that has a plan, or else one that it could scout for."""
    s, fallback = me.s, NO_INDEX
    for ending in range(me.counts.endings):
        s.urgency[ending] = _urgency(me, ending) if me.ending(ending).priority > above else -1.0
    while not me.duty.active:
        best = _most_urgent(me)
        if s.urgency[best] < 0:
            break
        s.urgency[best] = -1.0
        if is_rejected(me, best) and not may_retry(me, best):
            continue
        if _take_job(me, best) and is_rejected(me, best):
            take_stock(me, Deliberator(s, me.row, 0, 0), me.ending(best).goal)
            if not find_plan(me, best):
                promise(me, 0)
                me.duty.active = False
                fallback = best if fallback == NO_INDEX and is_worth_scouting(me, best) else fallback
    if me.duty.active or (fallback != NO_INDEX and _take_job(me, fallback)):
        job = me.ending(me.duty.ending)
        s.priorities[me.m, job.goal], s.alert[me.row] = job.priority, True
