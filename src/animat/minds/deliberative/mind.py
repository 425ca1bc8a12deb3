"""One round of thought, and the deliberative mind as the engine sees it."""

from functools import partial
from typing import cast

from animat.behaviors.binding import Library
from animat.behaviors.mind import BATCH, Reasons, may_think
from animat.body.actions import Limb, Verb
from animat.core.columns import Array
from animat.core.directory import prefetch
from animat.core.entities import NOBODY
from animat.core.errors import AnimatError
from animat.core.jit import compiled, inlined, kernel
from animat.core.workers import Workers
from animat.knowledge.memories import unpack
from animat.knowledge.perception import attends_to
from animat.minds.deliberative import goals
from animat.minds.deliberative.advice import Advisers
from animat.minds.deliberative.appraisal import appraise, weighted_total
from animat.minds.deliberative.chases import doubts_chase, give_up_hopeless_chase
from animat.minds.deliberative.explanation import explain
from animat.minds.deliberative.fear import generate_safety_goal
from animat.minds.deliberative.foraging import spend_time
from animat.minds.deliberative.learning import resolve
from animat.minds.deliberative.recall import with_memories, with_percepts
from animat.minds.deliberative.rivals import watches_rivals
from animat.minds.deliberative.searching import is_search_over, quarry_of, review_search
from animat.minds.deliberative.selection import abandon_plan, decide, derive
from animat.minds.deliberative.spec import DeliberativeMind
from animat.minds.deliberative.state import (
    Criterion,
    Deliberation,
    Deliberator,
    Goal,
    Note,
    OptionSource,
    fit_records,
)
from animat.model.lookup import EntityLookup
from animat.senses.sight import can_see

LEARNERS_WORTH_SHARING = 32768


@compiled
def take_in(me: Deliberator) -> Deliberator:
    """The first half of a thought: gather its leads, and raise the goals of safety and the needs."""
    s, plan = me.s, me.s.plan[me.m]
    s.alert[me.row] = s.settled[me.row] = False
    if s.ordered[me.row] or s.verb[me.row] == Verb.NOTHING:
        plan.underway = False
    give_up_hopeless_chase(me)
    if s.haunts.shape[1]:
        spend_time(me)
    if s.search.shape[1]:
        review_search(me)
    me = with_percepts(me)
    generate_safety_goal(me)
    goals.generate_need_goals(me)
    return with_memories(me) if goals.has_concerns(me) else me


@inlined
def _is_in_mid_use(me: Deliberator, goal: int) -> bool:
    """Having begun to eat, drink or rest, it finishes unless another goal takes the focus."""
    s, plan = me.s, me.s.plan[me.m]
    return plan.underway and plan.goal == goal and s.verb[me.row] == Verb.EAT and s.progress[me.row] > 0


@compiled
def deliberate(me: Deliberator, advised: bool) -> None:
    """The second half: focus on a goal, and decide what to do for it."""
    s, focus, plan = me.s, me.s.focus[me.m], me.s.plan[me.m]
    goals.generate_curiosity_goal(me)
    goal = goals.prioritize(me)
    s.occupied[me.row], focus.pending = goal != Goal.NONE, False
    if goal != focus.goal:
        # A new focus is planned on the next tick.
        focus.shaken = focus.goal == Goal.SAFETY
        focus.goal, focus.since, focus.pending = goal, s.tick, goal != Goal.NONE
        if goal == Goal.NONE and plan.underway:
            abandon_plan(me)
    elif goal != Goal.NONE and not (s.ordered[me.row] or _is_in_mid_use(me, goal)):
        count = derive(me, goal)
        if advised:
            deferred = s.deferred[me.worker]
            deferred.row, deferred.goal, deferred.known, deferred.failed = me.row, goal, me.known, False
            deferred.appraised = deferred.count = count
            s.drafted += 1
        else:
            decide(me, goal, count)


@inlined
def needs_to_think(s: Deliberation, row: int) -> bool:
    if not may_think(s, row):
        return False
    if s.alert[row] or s.settled[row] or not s.occupied[row]:
        return s.alert[row]
    m = s.deliberator[row]
    if s.focus[m].pending:
        return True
    option = s.plan_options[m, 0]
    if s.focus[m].goal == Goal.SAFETY or not s.plan[m].underway or option.source > OptionSource.MEMORY:
        s.settled[row] = True
        return False
    # It may lose sight of what it is after, or find that what it remembers is not there.
    if option.source == OptionSource.PERCEPT:
        lost = not attends_to(s, s.knower[row], option.who)
        return lost or doubts_chase(s, row, m) or watches_rivals(s, row, m)
    if option.notes & Note.SEARCH:
        return quarry_of(s, m) == NOBODY or is_search_over(s, row, m)
    return option.who > 0 and can_see(s, row, unpack(option.place))


@inlined
def may_need_to_think(s: Deliberation, row: int) -> bool:
    """A test of the entities' own table alone, which takes no branch."""
    return bool(s.alert[row] | (s.occupied[row] > s.settled[row]))


@inlined
def _list_thinkers(s: Deliberation, job: int, worker: int, start: int, stop: int) -> int:
    concerned = count = 0
    for row in range(start, stop):
        s.thinkers[worker, concerned] = row
        concerned += may_need_to_think(s, row) & (s.run_when[job, s.kind[row]] != 0) & s.alive[row]
    for row in s.thinkers[worker, :concerned]:
        m = s.deliberator[row]
        prefetch(s.focus, m)
        prefetch(s.plan, m)
        prefetch(s.plan_options[m], 0)
        prefetch(s.percepts, s.knower[row])
        prefetch(s.percept_count, s.knower[row])
    for at in range(concerned):
        s.thinkers[worker, count] = row = s.thinkers[worker, at]
        count += needs_to_think(s, row)
    return count


@inlined
def prefetch_state(s: Deliberation, row: int) -> None:
    """Most of a thought's time would otherwise go to waiting for the thinker's state."""
    m, k = s.deliberator[row], s.knower[row]
    prefetch(s.priorities, m)
    prefetch(s.beliefs, k)
    prefetch(s.position, row)
    prefetch(s.own, row)
    if s.occupied[row]:  # or it will decide nothing on this tick
        prefetch(s.memories, k)
        prefetch(s.plan_options, m)
        prefetch(s.plan_threat, m)
        prefetch(s.plan_priorities, m)
        prefetch(s.level, row)
        prefetch(s.level_tick, row)


@inlined
def _prefetch_percepts(s: Deliberation, rows: Array) -> None:
    """The way to the rows of what these attend to."""
    for row in rows:
        for at in range(s.percept_count[s.knower[row]]):
            prefetch(s.bucket, s.percepts[s.knower[row], at] & (len(s.bucket) - 1))


@kernel
def think(s: Deliberation, job: int, advised: bool, worker: int, start: int, stop: int) -> int:
    """Return the row at which it stopped, which is early only when `deferred` is full."""
    for first in range(start, stop, BATCH):
        count = _list_thinkers(s, job, worker, first, min(first + BATCH, stop))
        _prefetch_percepts(s, s.thinkers[worker, :count])
        for at in range(count):
            row = s.thinkers[worker, at]
            if advised and s.drafted == s.deferred.shape[0]:
                return row
            prefetch_state(s, s.thinkers[worker, min(at + 1, count - 1)])
            deliberate(take_in(Deliberator(s, row, s.drafted if advised else worker, 0)), advised)
    return stop


@compiled
def weigh_advice(me: Deliberator) -> None:
    """Appraise what users' functions offered for a deferred decision, and count in their criteria."""
    deferred = me.s.deferred[me.worker]
    for each in range(deferred.count):
        option = me.s.options[me.worker, each]
        if each >= deferred.appraised:
            appraise(me, deferred.goal, option, option.scores[Criterion.SATISFACTION])
        option.total = weighted_total(me, deferred.goal, option, each)


@kernel
def decide_as_advised(s: Deliberation) -> None:
    for at in range(s.drafted):
        deferred = s.deferred[at]
        me = Deliberator(s, deferred.row, at, deferred.known)
        weigh_advice(me)
        if not deferred.failed:
            decide(me, deferred.goal, deferred.count)
        # Nothing tells the mind when a function would have more to offer, so one with no plan asks again.
        s.focus[me.m].pending |= not s.plan[me.m].underway
    s.drafted = 0


@kernel
def learn(s: Deliberation, worker: int, start: int, stop: int) -> None:
    for first in range(start, stop, BATCH):
        count = 0
        for row in range(first, min(first + BATCH, stop)):
            s.thinkers[worker, count] = row
            count += s.unreported[row] >> Limb.LEGS & s.occupied[row] & s.alive[row]
        for at in range(count):
            row, coming = s.thinkers[worker, at], s.thinkers[worker, min(at + 1, count - 1)]
            if s.deliberates[s.kind[coming]]:
                prefetch(s.plan, s.deliberator[coming])
                prefetch(s.plan_options[s.deliberator[coming]], 0)
                prefetch(s.memories, s.knower[coming])
                prefetch(s.beliefs, s.knower[coming])
            s.alert[row] = True
            if s.deliberates[s.kind[row]] and s.plan[s.deliberator[row]].underway:
                resolve(Deliberator(s, row, worker, 0))


class Deliberative:
    looks = True
    uses = ("go_to", "follow", "wait", "stop", "eat")

    def __init__(self, spec: DeliberativeMind, library: Library, lookup: EntityLookup) -> None:
        self._state, self._lookup = cast(Deliberation, library.state), lookup
        self._advisers = Advisers(spec, library, lookup)

    def prepare(self) -> None:
        fit_records(self._state)
        think.prepare(self._state)
        learn.prepare(self._state)
        self._advisers.prepare()
        if self._advisers.defer_decisions:
            decide_as_advised.prepare(self._state)

    def learn(self, workers: Workers) -> None:
        workers.share(partial(learn, self._state), self._state.entities, LEARNERS_WORTH_SHARING)

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        s, start = self._state, 0
        fit_records(s)
        failures = self._advisers.weigh_goals(job)
        if not self._advisers.defer_decisions:
            workers.share(partial(think, s, job, False), s.entities)
            return failures
        while start < s.entities:
            start = think(s, job, True, 0, start, s.entities)
            failures += self._advisers.advise(job, s.drafted)
            decide_as_advised(s)
        return failures

    def overrule(self, rows: Array, *, handed_over: bool = False) -> None:
        """A plan that was set aside teaches nothing, and is made afresh on the next tick."""
        s = self._state
        s.arrays["plan"]["underway"][s.deliberator[rows]], s.alert[rows] = False, True

    def explain(self, row: int) -> Reasons:
        return explain(self._state, self._lookup, row)
