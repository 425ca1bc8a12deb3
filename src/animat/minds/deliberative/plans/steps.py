"""Carrying out a plan: walking to each step's site, doing it there, and giving up when it can't be done."""

from animat.behaviors.attempts import OWN_REACH, open_attempt, reaches
from animat.behaviors.queue import enqueue
from animat.behaviors.turns import begin_turn
from animat.body.actions import IntentFlag, Limb, Reason, Status, Verb, as_target, flush, intend
from animat.body.containers import reach_for, why_not_fit
from animat.body.food import is_empty
from animat.body.motion import within_reach
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.knowledge.memories import Meaning, pack, unpack
from animat.minds.deliberative.learning import learn_from_meal
from animat.minds.deliberative.plans.drafting import appraise_trip, drafted_ticks, trial_slot
from animat.minds.deliberative.plans.holdings import (
    book,
    content,
    contents_count,
    count_held,
    is_equipped_for,
    nth_held,
    room_in,
)
from animat.minds.deliberative.plans.jobs import leave_job, promise
from animat.minds.deliberative.plans.loans import find_loan, note_loan
from animat.minds.deliberative.plans.search import ANYWHERE, NO_INDEX, demand_before
from animat.minds.deliberative.plans.sites import shun
from animat.minds.deliberative.plans.state import Doing, Holding, Planner, Setback, StepStage
from animat.minds.deliberative.recall import with_memories, with_percepts
from animat.minds.deliberative.state import Deliberator, Note, can_walk
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bounds import confine, offset
from animat.space.places import holder_of
from animat.space.tiles import Blocks, has_ground, stops

# A walk ends this far within reach.
WELL_WITHIN = 0.9
MOST_WALKS = 8
# How long it avoids a site that it could not get to, and one that refused it.
UNREACHABLE_TICKS, REFUSED_TICKS = 200, 20
# No job of a mind has this label, so the lots of its plans' actions are their own.
LABEL = (1 << 30) - 2


@compiled
def adopt_draft(me: Planner) -> None:
    """Make the drafted plan its own, book its sites, and become the owner of those that it should own."""
    s, agenda = me.s, me.agenda
    agenda.active, agenda.ending, agenda.length = True, s.drafted_ending, s.drafted_length
    agenda.ticks = drafted_ticks(me)
    agenda.step = agenda.done = agenda.walks = 0
    agenda.progress = StepStage.READY
    for at in range(agenda.length):
        s.agenda_steps[me.p, at] = step = s.drafted_steps[at]
        book(me, step, step.times)
        rule, site = me.rule(step.rule), living_row(s, step.site)
        if rule.doing == Doing.STORE:
            promise(me, step.times)
        if site != NO_ROW and s.interest[me.r, rule.interest].owned != NO_INDEX:
            s.usage[site].owner, s.belongings[me.p, s.interest[me.r, rule.interest].owned] = (
                s.id[me.row],
                step.site,
            )


@inlined
def _stop_legs(me: Planner) -> None:
    if me.s.verb[me.row] != Verb.NOTHING and not me.s.intent_flags[me.row] & IntentFlag.LEGS:
        intend(me.s, me.row, Verb.STOP, Vec(), NOBODY)


@compiled
def _vacate(me: Planner) -> None:
    """It counts among a site's workers from the start of its work until it has the outcome."""
    if me.agenda.progress >= StepStage.WORKING and me.rule(me.step.rule).doing <= Doing.CALL:
        site = living_row(me.s, me.step.site)
        if site != NO_ROW:
            me.s.usage[site].workers -= 1
    me.agenda.progress = StepStage.READY


@inlined
def _keep_unfinished(me: Planner) -> None:
    unfinished = me.s.unfinished[me.p]
    unfinished.rule, unfinished.site = me.step.rule, me.step.site
    unfinished.ticks = max(me.rule(me.step.rule).ticks - max(me.agenda.until - me.s.tick, 0) - 1, 0)


@compiled
def drop_plan(me: Planner) -> None:
    """Free all that it had booked. Work that it breaks off is not lost."""
    s, agenda = me.s, me.agenda
    if agenda.active:
        if agenda.progress == StepStage.WORKING:
            _keep_unfinished(me)
        _vacate(me)
        for at in range(agenda.step, agenda.length):
            step = s.agenda_steps[me.p, at]
            book(me, step, (agenda.done if at == agenda.step else 0) - step.times)
        agenda.active = s.plan[me.m].underway = False


@compiled
def break_off(me: Planner) -> None:
    if me.agenda.active:
        drop_plan(me)
        _stop_legs(me)


@compiled
def _fail(me: Planner, setback: int) -> None:
    break_off(me)
    me.agenda.setback, me.agenda.setback_tick, me.s.alert[me.row] = setback, me.s.tick, True
    me.s.failed_step[me.p] = me.step
    if setback == Setback.UNREACHABLE or setback == Setback.REFUSED:
        who = me.s.id[me.row] if me.step.site == ANYWHERE else me.step.site
        shun(me, who, REFUSED_TICKS if setback == Setback.REFUSED else UNREACHABLE_TICKS)
        if me.rule(me.step.rule).doing == Doing.STORE:
            leave_job(me)


@compiled
def _succeed(me: Planner) -> None:
    s, agenda = me.s, me.agenda
    book(me, me.step, -1)
    if me.rule(me.step.rule).doing == Doing.STORE:
        promise(me, max(me.duty.amount - 1, 0))
    _vacate(me)
    agenda.done, agenda.walks = agenda.done + 1, 0
    if agenda.done < me.step.times:
        return
    if agenda.step + 1 < agenda.length:
        agenda.step, agenda.done = agenda.step + 1, 0
        return
    drop_plan(me)
    was_job, agenda.setback = me.ending(agenda.ending).priority > 0, Setback.NONE
    agenda.review, s.alert[me.row] = s.tick + (not was_job), True
    if was_job:
        leave_job(me)


@compiled
def _read_outcome(me: Planner) -> None:
    s, doing = me.s, me.rule(me.step.rule).doing
    limb = Limb.LEGS if doing == Doing.USE else Limb.CUSTOM if doing == Doing.CALL else Limb.HANDS
    result = s.results[me.row, min(limb, s.results.shape[1] - 1)]
    if result.status == Status.DONE:
        if doing == Doing.USE and result.amount <= 0:
            meal = s.options[s.drafted, trial_slot(me)]
            meal.who, meal.kind = result.target, me.rule(me.step.rule).thing
            learn_from_meal(Deliberator(s, me.row, 0, 0), me.ending(me.agenda.ending).goal, meal, result)
        _succeed(me)
    elif result.status == Status.INTERRUPTED or (result.reason == Reason.TAKEN and doing == Doing.TAKE):
        _vacate(me)
    elif result.reason == Reason.FULL:
        _fail(me, Setback.FULL)
        if doing == Doing.TAKE:
            shun(me, me.step.site, REFUSED_TICKS)
        else:
            leave_job(me)
    else:
        _fail(me, Setback.REFUSED if doing == Doing.CALL else Setback.EMPTY)


@compiled
def _obstacle(me: Planner, site: int) -> int:
    """What is wrong with the present step's site, given that its place is in view."""
    s, rule = me.s, me.rule(me.step.rule)
    if site == NO_ROW or (holder_of(s, site) != NO_ROW and rule.doing == Doing.TAKE):
        return Setback.GONE
    if rule.doing == Doing.TAKE:
        has_one = s.is_a[s.kind[site], rule.thing] or count_held(s, site, rule.thing) > 0
        return Setback.NONE if has_one else Setback.EMPTY
    return Setback.EMPTY if is_empty(s, site) and rule.doing != Doing.STORE else Setback.NONE


@compiled
def check_site(me: Planner) -> None:
    """On the way, it gives up as soon as it sees that there is no point."""
    if me.agenda.active and me.agenda.progress == StepStage.WALKING and me.step.site != ANYWHERE:
        if can_see(me.s, me.row, unpack(me.step.place)):
            obstacle = _obstacle(me, living_row(me.s, me.step.site))
            if obstacle != Setback.NONE:
                _fail(me, obstacle)


@compiled
def note_progress(me: Planner) -> None:
    """Take in what the last tick brought."""
    s, agenda, idle = me.s, me.agenda, me.s.verb[me.row] == Verb.NOTHING
    if agenda.progress == StepStage.WALKING and idle:
        if s.results[me.row, Limb.LEGS].reason == Reason.UNREACHABLE and me.step.site != ANYWHERE:
            _fail(me, Setback.UNREACHABLE)
        else:
            agenda.progress = StepStage.READY
    elif agenda.progress == StepStage.TRIED and (idle or me.rule(me.step.rule).doing != Doing.USE):
        _read_outcome(me)
    elif agenda.progress == StepStage.PERFORMED:
        _succeed(me)
    elif agenda.progress == StepStage.SPOILED:
        site = living_row(s, me.step.site)
        obstacle = Setback.NONE if me.step.site == ANYWHERE else _obstacle(me, site)
        _fail(me, Setback.LACKING if obstacle == Setback.NONE else obstacle)


@compiled
def _required(me: Planner, resource: int) -> float:
    """How much of a resource the rest of the plan needs to have now."""
    s, agenda, demand = me.s, me.agenda, 0.0
    for at in range(agenda.length - 1, agenda.step - 1, -1):
        step = s.agenda_steps[me.p, at]
        for each in range(me.rule(step.rule).terms):
            term = s.rule_terms[me.r, step.rule, each]
            times = step.times - (agenda.done if at == agenda.step else 0)
            for _ in range(times if term.quantity == resource else 0):
                demand = demand_before(term, demand)
    return demand


@compiled
def _is_spare(me: Planner, thing: int) -> bool:
    s = me.s
    for number in range(me.counts.resources):
        resource = s.resource[me.r, number]
        if resource.holding == Holding.THING and s.is_a[s.kind[thing], resource.which]:
            if count_held(s, me.row, resource.which) <= _required(me, number):
                return False
    return True


@compiled
def _makes_room(me: Planner) -> bool:
    """Put down something that the plan has no use for, if what the step gives would not fit."""
    s, gain = me.s, 0.0
    for at in range(me.rule(me.step.rule).own_terms):
        term = s.rule_terms[me.r, me.step.rule, at]
        gain += term.change * s.resource[me.r, term.quantity].bulk
    site = living_row(s, me.step.site)
    if me.rule(me.step.rule).doing == Doing.TAKE and s.is_a[s.kind[site], me.rule(me.step.rule).thing]:
        gain = s.bulk[s.kind[site]]
    for at in range(contents_count(s, me.row) if gain > room_in(s, me.row) else 0):
        thing = content(s, me.row, at)
        if thing != NO_ROW and _is_spare(me, thing):
            reach_for(s, me.row, Verb.PUT_DOWN, s.id[thing], NOBODY)
            return True
    return False


@compiled
def _takes_detour(me: Planner, draft: int, place: Vec) -> bool:
    """Set out for the first turn of a way around what it fears, if it needs one."""
    s, k, fears = me.s, me.s.knower[me.row], False
    for at in range(s.memory_count[k]):
        fears |= s.memories[k, at].role == Meaning.THREAT
    if not fears:
        return False
    thinker = with_memories(with_percepts(Deliberator(s, me.row, draft, 0)))
    trip = appraise_trip(me, thinker, me.ending(me.agenda.ending).goal, place)
    if trip.notes & Note.DETOUR:
        intend(s, me.row, Verb.GO_TO, read(s.first_turns[draft], trial_slot(me)), NOBODY)
    return trip.notes & Note.DETOUR != 0


@compiled
def _stopping_distance(me: Planner, place: Vec) -> float:
    """It stops beside a site, but gets into one of its own, such as a bed, if it can."""
    s, rule = me.s, me.rule(me.step.rule)
    bodies = s.radius[s.kind[me.row]] + s.radius[me.step.kind]
    if s.interest[me.r, rule.interest].owned != NO_INDEX and me.agenda.walks == 1 and bodies == 0:
        if not (has_ground(s) and stops(s, int(place.x), int(place.y), Blocks.FEET)):
            return 0.0
    return (me.trait(Trait.REACH) if rule.reach == OWN_REACH else rule.reach) * WELL_WITHIN + bodies


@compiled
def _set_out(me: Planner, draft: int, site: int) -> None:
    """Walk to where the site is thought to be, or after it if it is on the move in plain sight."""
    s, agenda, step = me.s, me.agenda, me.step
    visible = site != NO_ROW and can_see(s, me.row, read(s.position, site))
    if visible:
        pack(step.place, read(s.position, site))
    place = confine(s, unpack(step.place))
    if not visible and (agenda.walks or can_see(s, me.row, place)):
        _fail(me, Setback.GONE)
    elif agenda.walks >= MOST_WALKS or not can_walk(me.s, me.row):
        _fail(me, Setback.UNREACHABLE)
    elif _takes_detour(me, draft, place):
        agenda.progress = StepStage.WALKING
    else:
        agenda.progress, agenda.walks = StepStage.WALKING, agenda.walks + 1
        if visible and s.momentum[site]:
            intend(s, me.row, Verb.FOLLOW, Vec(), step.site)
        else:
            intend(s, me.row, Verb.GO_TO, place, as_target(_stopping_distance(me, place)))


@compiled
def _start_work(me: Planner, site: int) -> None:
    s, agenda, step, unfinished = me.s, me.agenda, me.step, me.s.unfinished[me.p]
    if site != NO_ROW and 0 < s.users[s.kind[site]] <= s.usage[site].workers:
        agenda.progress = StepStage.WAITING
        return
    agenda.progress, agenda.until = StepStage.WORKING, s.tick + me.rule(step.rule).ticks - 1
    if unfinished.rule == step.rule and unfinished.site == step.site:
        agenda.until, unfinished.ticks = agenda.until - unfinished.ticks, 0
    if site != NO_ROW:
        s.usage[site].workers += 1


@compiled
def _act(me: Planner, site: int) -> None:
    s, rule = me.s, me.rule(me.step.rule)
    if rule.doing <= Doing.CALL:
        _start_work(me, site)
        return
    me.agenda.progress = StepStage.TRIED
    if rule.doing == Doing.TAKE:
        thing = site
        if not s.is_a[s.kind[site], rule.thing]:
            # Those who come at once mostly reach for different things.
            thing = nth_held(s, site, rule.thing, s.id[me.row] % count_held(s, site, rule.thing))
        note_loan(me, thing)
        reach_for(s, me.row, Verb.PICK_UP, s.id[thing], s.id[me.row])
    elif rule.doing == Doing.STORE:
        reach_for(s, me.row, Verb.GIVE, s.id[nth_held(s, me.row, rule.thing, 0)], me.step.site)
    else:
        intend(
            s, me.row, Verb.EAT, Vec(), s.id[nth_held(s, me.row, rule.thing, 0) if site == NO_ROW else site]
        )


@compiled
def _put_back(me: Planner, draft: int, at: int) -> None:
    """Return a loan. If it can't get there, or the store is gone or full, it leaves the tool at its feet."""
    s, agenda, loan = me.s, me.agenda, me.s.loans[me.p, at]
    place, store, tool = confine(s, unpack(loan.place)), living_row(s, loan.store), living_row(s, loan.tool)
    is_at_store = store != NO_ROW and within_reach(s, me.row, store)
    if not (is_at_store or agenda.walks) and offset(s, me.position, place).length > 0 and can_walk(s, me.row):
        agenda.progress = StepStage.WALKING
        if not _takes_detour(me, draft, place):
            within = 0.0 if store == NO_ROW else WELL_WITHIN * me.trait(Trait.REACH)
            intend(s, me.row, Verb.GO_TO, place, as_target(within + s.radius[s.kind[me.row]]))
            agenda.walks = 1
        return
    _stop_legs(me)
    if is_at_store and why_not_fit(s, tool, store) == Reason.NONE:
        reach_for(s, me.row, Verb.GIVE, loan.tool, loan.store)
    else:
        reach_for(s, me.row, Verb.PUT_DOWN, loan.tool, NOBODY)
    agenda.progress, loan.store = StepStage.TRIED, NOBODY


@compiled
def _begin(me: Planner, draft: int) -> None:
    s, step, rule = me.s, me.step, me.rule(me.step.rule)
    site = living_row(s, step.site)
    if not is_equipped_for(me, step.rule):
        _fail(me, Setback.LACKING)
    elif rule.doing == Doing.KEEP or (rule.doing == Doing.RETURN and find_loan(me, rule.thing) == NO_INDEX):
        _succeed(me)
    elif rule.doing == Doing.RETURN:
        _put_back(me, draft, find_loan(me, rule.thing))
    elif step.site != ANYWHERE and (site == NO_ROW or not reaches(s, me.row, site, rule.reach)):
        _set_out(me, draft, site)
    elif site != NO_ROW and _obstacle(me, site) != Setback.NONE:
        _fail(me, _obstacle(me, site))
    else:
        _stop_legs(me)
        if not _makes_room(me):
            _act(me, site)


@compiled
def _finish_work(me: Planner) -> None:
    s, step, rule = me.s, me.step, me.rule(me.step.rule)
    site = living_row(s, step.site)
    if site != NO_ROW and not reaches(s, me.row, site, rule.reach):
        # The site has moved off, so the last tick of the work waits until it has caught up.
        _keep_unfinished(me)
        _vacate(me)
        return
    me.agenda.progress = StepStage.SPOILED
    if step.site != ANYWHERE and site == NO_ROW:
        return
    if rule.doing == Doing.WORK:
        s.finishing[s.finishers] = me.row
        s.finishers += 1
    elif is_equipped_for(me, step.rule):
        me.agenda.progress, target = StepStage.TRIED, site if rule.aimed and site != NO_ROW else me.row
        # An interaction whose target dies first is dropped, and then this outcome stands.
        flush(s, me.row, Limb.CUSTOM)
        open_attempt(s, me.row, rule.tag, s.id[target], Reason.GONE)
        begin_turn(s, 0, me.row, LABEL)
        enqueue(s, 0, me.row, target, rule.way, s.usual_amount[rule.way], False)


@compiled
def proceed(me: Planner, draft: int) -> None:
    """Intend what the present step calls for on this tick. It may think in this draft."""
    agenda = me.agenda
    if agenda.progress == StepStage.READY or agenda.progress == StepStage.WAITING:
        _begin(me, draft)
    if agenda.active and agenda.progress == StepStage.WORKING and me.s.tick >= agenda.until:
        _finish_work(me)
    me.s.plan[me.m].underway = agenda.active
