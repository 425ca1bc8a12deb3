"""One round of thought, and the deliberative mind as the engine sees it."""

from functools import partial

from animat.behaviors.mind import Reasons
from animat.body.actions import Limb, Verb
from animat.core.errors import AnimatError
from animat.core.jit import compiled, inlined, kernel
from animat.core.workers import Workers
from animat.knowledge.memories import unpack
from animat.knowledge.perception import attends_to
from animat.minds.deliberative import goals
from animat.minds.deliberative.explanation import explain
from animat.minds.deliberative.learning import resolve
from animat.minds.deliberative.recall import with_memories, with_percepts
from animat.minds.deliberative.selection import abandon_plan, decide
from animat.minds.deliberative.state import Deliberation, Goal, Source, Thinker, fit_records
from animat.model.roster import Roster
from animat.senses.sight import can_see

LEARNERS_WORTH_SHARING = 32768


@compiled
def _deliberate(me: Thinker) -> None:
    s, focus, plan = me.s, me.s.focus[me.m], me.s.plan[me.m]
    if s.ordered[me.row] or s.verb[me.row] == Verb.NOTHING:
        plan.underway = False
    me = with_percepts(me)
    goals.generate_safety_goal(me)
    goals.generate_need_goals(me)
    if goals.has_concerns(me):
        me = with_memories(me)
        goals.generate_curiosity_goal(me)
    goal = goals.prioritize(me)
    s.occupied[me.row], focus.pending = goal != Goal.NONE, False
    if goal != focus.goal:
        # A new focus is planned on the next tick.
        focus.goal, focus.since, focus.pending = goal, s.tick, goal != Goal.NONE
        if goal == Goal.NONE and plan.underway:
            abandon_plan(me)
    elif goal != Goal.NONE and not s.ordered[me.row]:
        decide(me, goal)
        # Without a flight to end it, a safety goal must be looked at again.
        focus.pending = goal == Goal.SAFETY and not plan.underway


@inlined
def _has_cause_to_think(s: Deliberation, row: int) -> bool:
    if s.alert[row] or not s.occupied[row]:
        return s.alert[row]
    m = s.deliberator[row]
    if s.focus[m].pending or s.focus[m].goal == Goal.SAFETY:
        return s.focus[m].pending
    # It may lose sight of what it is after, or find that what it remembers is not there.
    option = s.plan_options[m, 0]
    if not s.plan[m].underway or option.source > Source.MEMORY:
        return False
    if option.source == Source.PERCEPT:
        return not attends_to(s, s.knower[row], option.who)
    return option.who > 0 and can_see(s, row, unpack(option.place))


@kernel
def think(s: Deliberation, job: int, lane: int, start: int, stop: int) -> None:
    for row in range(start, stop):
        if s.alert[row] | s.occupied[row] and s.duty[job, s.kind[row]] and s.alive[row]:
            if _has_cause_to_think(s, row):
                s.alert[row] = False
                _deliberate(Thinker(s, row, lane, 0))


@kernel
def learn(s: Deliberation, lane: int, start: int, stop: int) -> None:
    for row in range(start, stop):
        if s.unreported[row] >> Limb.LEGS & 1 and s.occupied[row] and s.alive[row]:
            s.alert[row] = True
            if s.deliberates[s.kind[row]] and s.plan[s.deliberator[row]].underway:
                resolve(Thinker(s, row, lane, 0))


class Deliberative:
    looks = True

    def __init__(self, state: Deliberation, roster: Roster) -> None:
        self._state, self._roster = state, roster

    def prepare(self) -> None:
        fit_records(self._state)
        for each in (think, learn):
            each.prepare(self._state)

    def learn(self, workers: Workers) -> None:
        workers.share(partial(learn, self._state), self._state.entities, LEARNERS_WORTH_SHARING)

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        fit_records(self._state)
        workers.share(partial(think, self._state, job), self._state.entities)
        return []

    def explain(self, row: int) -> Reasons:
        return explain(self._state, self._roster, row)
