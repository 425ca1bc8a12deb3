"""A tick of a mind that plans. Creatures take turns in order of id, so each sees what others have booked."""

from animat.behaviors.mind import BATCH, may_think
from animat.body.actions import first_actor, last_actor
from animat.core.directory import prefetch
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import Ints, compiled, inlined, kernel
from animat.minds.deliberative.goals import is_critical
from animat.minds.deliberative.mind import (
    deliberate,
    may_need_to_think,
    needs_to_think,
    prefetch_state,
    take_in,
    weigh_advice,
)
from animat.minds.deliberative.options import exploring
from animat.minds.deliberative.plans.drafting import (
    appraise_draft,
    draft_remainder,
    find_plan,
    is_too_slow,
    satisfaction_of,
    take_stock,
)
from animat.minds.deliberative.plans.holdings import is_anothers
from animat.minds.deliberative.plans.jobs import (
    is_rejected,
    is_spoken_for,
    is_worth_scouting,
    leave_job,
    look_for_job,
    may_retry,
    renew_job,
)
from animat.minds.deliberative.plans.search import NO_INDEX
from animat.minds.deliberative.plans.sites import look_around
from animat.minds.deliberative.plans.state import Planner, Plans, StepStage, planner_at
from animat.minds.deliberative.plans.steps import (
    adopt_draft,
    break_off,
    check_site,
    drop_plan,
    note_progress,
    proceed,
)
from animat.minds.deliberative.selection import decide
from animat.minds.deliberative.spec import COMMITMENT
from animat.minds.deliberative.state import (
    Criterion,
    Deliberator,
    Note,
    OptionSource,
    Prospect,
    can_walk,
)
from animat.model.traits import Trait

# It looks around each time that it could have walked this share of its sight, within these many ticks.
SIGHT_BETWEEN_REVIEWS, SOONEST_REVIEW, LATEST_REVIEW = 0.75, 2, 20
# A job with this much risk can wait: the creature would only set out, take fright and set out again.
TOO_RISKY_FOR_WORK = 0.5


@inlined
def _is_exploring(me: Planner) -> bool:
    return me.s.plan[me.m].underway and me.s.plan_options[me.m, 0].source == OptionSource.EXPLORING


@compiled
def _retry(me: Planner) -> None:
    """Search again for the plans that its goals lack, and think again if there now is one."""
    s = me.s
    for ending in range(me.counts.endings):
        goal = me.ending(ending).goal
        if is_rejected(me, ending) and s.priorities[me.m, goal] > 0 and may_retry(me, ending):
            is_job = me.ending(ending).priority > 0
            served = me.agenda.active and me.ending(me.agenda.ending).goal == goal
            if not served and (not is_job or me.duty.ending == ending):
                take_stock(me, Deliberator(s, me.row, 0, 0), goal)
                s.alert[me.row] |= find_plan(me, ending)


@compiled
def _review(me: Planner) -> None:
    """Look around for sites, and for a job if that would be the most pressing thing to do."""
    s, agenda, speed = me.s, me.agenda, me.trait(Trait.SPEED)
    period = SIGHT_BETWEEN_REVIEWS * me.trait(Trait.SIGHT) / speed if speed > 0 else LATEST_REVIEW
    ticks = int(min(max(period, SOONEST_REVIEW), LATEST_REVIEW))
    agenda.review = s.tick + ticks - (s.tick + s.id[me.row]) % ticks
    check_site(me)
    _retry(me)
    focus = s.focus[me.m].goal
    s.alert[me.row] |= agenda.active and is_critical(Deliberator(s, me.row, 0, 0), focus)  # time may run out
    is_queuing = s.plan[me.m].underway and s.plan_options[me.m, 0].notes & Note.QUEUE != 0
    pressing = 0.0 if is_queuing or _is_exploring(me) else s.priorities[me.m, focus]
    is_free = not (me.duty.active or agenda.active) and me.counts.top_priority > pressing
    if s.momentum[me.row] or s.born[me.row] >= s.tick - 1:
        look_around(me)
    if is_free:
        look_for_job(me, pressing)


@compiled
def _bar_property(me: Planner, thinker: Deliberator) -> None:
    """What another owns, and what it would own one of, are left to its plans."""
    s = me.s
    for lead in thinker:
        if s.is_ownable[lead.kind] and lead.who > 0:
            for n in range(me.counts.interests):
                interest = s.interest[me.r, n]
                lead.barred |= interest.owned != NO_INDEX and s.is_a[lead.kind, interest.kind]
            other = NO_ROW if lead.barred else living_row(s, lead.who)
            lead.barred |= other != NO_ROW and is_anothers(me, other)


@compiled
def _offer_for_job(me: Planner, thinker: Deliberator, goal: int) -> int:
    s, duty = me.s, me.duty
    if duty.active and renew_job(me):
        take_stock(me, thinker, goal)
        if find_plan(me, duty.ending):
            appraise_draft(me, thinker, duty.ending, s.options[thinker.worker, 0])
            if s.options[thinker.worker, 0].scores[Criterion.RISK] < TOO_RISKY_FOR_WORK:
                return 1
        elif not duty.scouted and is_worth_scouting(me, duty.ending) and can_walk(me.s, me.row):
            duty.scouted = True
            return exploring(thinker, goal, 0)
    leave_job(me)
    return 0


@compiled
def _offer_for_need(me: Planner, thinker: Deliberator, goal: int, count: int) -> int:
    s, prepared = me.s, False
    for ending in range(me.counts.endings):
        is_under_way = me.agenda.active and me.agenda.ending == ending
        if me.ending(ending).goal == goal and not is_under_way and satisfaction_of(me, thinker, ending) > 0:
            if not prepared:
                take_stock(me, thinker, goal)
            prepared = True
            if find_plan(me, ending):
                appraise_draft(me, thinker, ending, s.options[thinker.worker, count])
                count += 1
    return count


@compiled
def _add_plans(me: Planner, thinker: Deliberator, advised: bool) -> bool:
    """Add to a deferred decision, and say whether there is anything to decide. A present plan comes last."""
    s, deferred, rivals = me.s, me.s.deferred[thinker.worker], 0
    goal, count = deferred.goal, deferred.count
    for at in range(count):
        rivals += s.options[thinker.worker, at].source != OptionSource.EXPLORING
    s.drafted_ending = NO_INDEX
    if me.agenda.active:
        draft_remainder(me)
        if is_critical(thinker, goal) and is_too_slow(me, thinker, goal):
            count = _offer_for_need(me, thinker, goal, count)
        if not (rivals or advised or count > deferred.count):
            return False
        draft_remainder(me)
        appraise_draft(me, thinker, me.agenda.ending, s.options[thinker.worker, count])
        count += 1
    elif me.duty.active and me.ending(me.duty.ending).goal == goal:
        if _is_exploring(me) and s.plan[me.m].goal == goal and is_rejected(me, me.duty.ending):
            return False
        count = _offer_for_job(me, thinker, goal)
        if not count:
            return False
    elif thinker.is_need(goal):
        was_known = is_spoken_for(me, goal)
        count = _offer_for_need(me, thinker, goal, count)
        if is_spoken_for(me, goal) and not was_known:
            s.alert[me.row] = True
            return False
    deferred.appraised = deferred.count = count
    return True


@compiled
def _choose(me: Planner, thinker: Deliberator) -> None:
    """Another option must beat the rest of the present plan by the commitment."""
    s, deferred = me.s, me.s.deferred[thinker.worker]
    count = deferred.count
    if me.agenda.active:
        present, best = deferred.appraised - 1, -1.0
        for at in range(count):
            if at != present and s.options[thinker.worker, at].source != OptionSource.EXPLORING:
                best = max(best, s.options[thinker.worker, at].total)
        if best <= s.options[thinker.worker, present].total + me.trait(COMMITMENT):
            return
        drop_plan(me)
    decide(thinker, deferred.goal, count)
    if count and s.plan_options[me.m, 0].source == OptionSource.PLAN:
        ending = int(s.plan_options[me.m, 0].age)
        if s.drafted_ending != ending:
            take_stock(me, thinker, deferred.goal)
        if s.drafted_ending == ending or find_plan(me, ending):
            adopt_draft(me)
        else:
            s.plan[me.m].underway, s.alert[me.row] = False, True


@compiled
def _mark_prospects(me: Planner) -> None:
    """It sees a plan for one need through before it makes one for another, unless that is about to kill."""
    s = me.s
    for goal in range(s.prospects.shape[1]):
        s.prospects[me.m, goal] = Prospect.NONE
    if me.agenda.active and me.ending(me.agenda.ending).priority == 0:
        s.prospects[me.m, me.ending(me.agenda.ending).goal] = Prospect.PLANNABLE
        return
    for ending in range(me.counts.endings):
        goal = me.ending(ending).goal
        if not is_rejected(me, ending):
            s.prospects[me.m, goal] = Prospect.PLANNABLE
        elif is_spoken_for(me, goal):
            s.prospects[me.m, goal] = Prospect.SPOKEN_FOR


@compiled
def _think(me: Planner, advised: bool) -> None:
    s, draft = me.s, me.s.drafted
    _mark_prospects(me)
    thinker = take_in(Deliberator(s, me.row, draft, 0))
    _bar_property(me, thinker)
    deliberate(thinker, True)
    if me.agenda.active and s.focus[me.m].goal != me.ending(me.agenda.ending).goal:
        break_off(me)
    if s.drafted > draft:
        if not _add_plans(me, thinker, advised):
            s.drafted = draft
        elif not advised:
            _choose(me, thinker)
            s.drafted = draft


@inlined
def _is_undisturbed(me: Planner) -> bool:
    """Whether its step goes on by itself on this tick."""
    progress = me.agenda.progress
    if progress == StepStage.WORKING:
        return me.s.tick < me.agenda.until
    return me.s.verb[me.row] != 0 and (progress == StepStage.WALKING or progress == StepStage.TRIED)


@kernel
def list_planners(s: Plans, job: int) -> None:
    """Mark those who may have something to do. This goes in order of row, which is far quicker than of id."""
    for row in range(first_actor(s), last_actor(s)):
        s.is_due[row] = False
        if s.run_when[job, s.kind[row]]:
            me = planner_at(s, row)
            has_news = s.tick >= me.agenda.review or (may_need_to_think(s, row) and needs_to_think(s, row))
            is_disturbed = me.agenda.active and (s.ordered[row] or not _is_undisturbed(me))
            s.is_due[row] = has_news or is_disturbed or not s.alive[row]


@inlined
def _row_at(s: Plans, rank: int) -> int:
    return s.solo - 1 if s.solo else s.by_id[rank]


@inlined
def _prefetch_planner(me: Planner) -> None:
    s = me.s
    if s.alert[me.row] or s.tick >= me.agenda.review:
        prefetch_state(s, me.row)
        prefetch(s.memories, s.knower[me.row])
        prefetch(s.rejections, me.p)
    prefetch(s.agenda_steps[me.p], me.agenda.step)
    prefetch(s.duty, me.p)
    prefetch(s.focus, me.m)
    prefetch(s.plan, me.m)


@inlined
def _take_turn(me: Planner, advised: bool) -> None:
    s, row, drafted = me.s, me.row, me.s.drafted
    if me.agenda.active and s.ordered[row]:
        drop_plan(me)
    if me.agenda.active and not _is_undisturbed(me):
        note_progress(me)
    if s.tick >= me.agenda.review:
        _review(me)
    if needs_to_think(s, row):
        _think(me, advised)
        s.plan[me.m].underway |= me.agenda.active
    if me.agenda.active and s.drafted == drafted and not _is_undisturbed(me):
        proceed(me, drafted)


@kernel
def think_and_plan(s: Plans, advised: bool, start: int) -> int:
    """Return the rank at which it stopped, which is early only when `deferred` is full."""
    ranks, stop = s.thinkers[0], 1 if s.solo else s.entities
    for first in range(start, stop, BATCH):
        count = 0
        for rank in range(first, min(first + BATCH, stop)):
            ranks[count] = rank
            count += s.is_due[_row_at(s, rank)]
        for rank in ranks[:count]:
            prefetch(s.agendas, s.planner[_row_at(s, rank)])
        for at in range(count):
            _prefetch_planner(planner_at(s, _row_at(s, ranks[min(at + 1, count - 1)])))
            me = planner_at(s, _row_at(s, ranks[at]))
            if not s.alive[me.row]:
                drop_plan(me)
                leave_job(me)
            elif may_think(s, me.row):
                if s.drafted == s.deferred.shape[0]:
                    return ranks[at]
                _take_turn(me, advised)
    return s.entities


@kernel
def choose_as_advised(s: Plans) -> None:
    for at in range(s.drafted):
        deferred = s.deferred[at]
        me, thinker = planner_at(s, deferred.row), Deliberator(s, deferred.row, at, deferred.known)
        weigh_advice(thinker)
        s.drafted_ending = NO_INDEX
        if not deferred.failed:
            _choose(me, thinker)
        if me.agenda.active:
            proceed(me, at)
        s.focus[me.m].pending |= not s.plan[me.m].underway
    s.drafted = 0


@kernel
def set_plans_aside(s: Plans, rows: Ints, handed_over: bool) -> None:
    for row in rows:
        drop_plan(planner_at(s, row))
        if handed_over:
            leave_job(planner_at(s, row))
