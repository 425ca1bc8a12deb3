"""The deliberative mind that also plans, as the engine sees it."""

from typing import cast

import numpy as np

from animat.behaviors.binding import Library
from animat.behaviors.mind import Reasons
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.workers import Workers
from animat.minds.deliberative.explanation import explain
from animat.minds.deliberative.mind import Deliberative, learn
from animat.minds.deliberative.plans.explanation import with_plans
from animat.minds.deliberative.plans.repertoire import repertoires
from animat.minds.deliberative.plans.state import Plans
from animat.minds.deliberative.plans.thinking import (
    choose_as_advised,
    list_planners,
    set_plans_aside,
    think_and_plan,
)
from animat.minds.deliberative.spec import DeliberativeMind
from animat.minds.deliberative.state import fit_records
from animat.model.lookup import EntityLookup


class PlanningMind(Deliberative):
    def __init__(self, spec: DeliberativeMind, library: Library, lookup: EntityLookup) -> None:
        super().__init__(spec, library, lookup)
        self._plans, self._repertoires = cast(Plans, library.state), repertoires(library.model, library.known)
        for repertoire in self._repertoires.values():
            for action in filter(None, (rule.action for rule in repertoire.rules)):
                library.register(action)

    def prepare(self) -> None:
        fit_records(self._plans)
        self._advisers.prepare()
        list_planners.prepare(self._plans)
        think_and_plan.prepare(self._plans)
        learn.prepare(self._plans)
        set_plans_aside.prepare(self._plans)
        if self._advisers.defer_decisions:
            choose_as_advised.prepare(self._plans)

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        s, rank, advised = self._plans, 0, self._advisers.defer_decisions
        fit_records(s)
        failures = self._advisers.weigh_goals(job)
        list_planners(s, job)
        while rank < s.entities:
            rank = think_and_plan(s, advised, rank)
            if advised:
                failures += self._advisers.advise(job, s.drafted)
                choose_as_advised(s)
        return failures

    def overrule(self, rows: Array, *, handed_over: bool = False) -> None:
        set_plans_aside(self._plans, np.ascontiguousarray(rows, np.int64), handed_over)
        super().overrule(rows, handed_over=handed_over)

    def explain(self, row: int) -> Reasons:
        s = self._plans
        return with_plans(explain(s, self._lookup, row), s, self._lookup, self._repertoires[s.kind[row]], row)
