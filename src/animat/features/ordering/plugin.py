"""Puts the members of an ordered phase on the agenda, from which the live mode runs them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from animat.behaviors.live import run_behaviors
from animat.behaviors.signatures import Known
from animat.behaviors.turns import Turns
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import kernel
from animat.core.random import Stream, tick_key, uniform
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.model.domains import NUMERIC
from animat.model.minds import BehaviorMind
from animat.model.model import Model
from animat.model.problems import Path, Problem
from animat.model.scenario import SortedOrder
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

ONLY_BEHAVIORS = "an ordered phase runs behaviors; for other minds to act one at a time, use `turns`"


def ranking_problems(path: Path, by: str | None, model: Model) -> Iterator[Problem]:
    try:
        if by and by not in model.needs and model.trait(by).type not in NUMERIC:
            yield path, f"{by} is not a number"
    except AnimatError as error:
        yield path, str(error)


def highest_first(engine: Engine, rows: Array, by: str) -> Array:
    """The places among `rows` in that order. Equals keep the order that they have."""
    return np.argsort(-values(engine.state, engine.lookup, rows, by).astype(np.float64), kind="stable")


@kernel
def draw_up_agenda(s: Turns, shuffles: bool) -> None:
    """List the phase's living members in order of id, and perhaps shuffle them."""
    count, jobs = 0, s.live_job[s.phase]
    for row in s.by_id[: s.entities]:
        s.agenda[count] = row
        count += s.alive[row] & (jobs[s.kind[row]] != 0)
    key = tick_key(s.seed, Stream.ORDER, s.tick) ^ s.phase
    for at in range(1, count if shuffles else 0):
        other = int(uniform(key, at) * (at + 1))
        s.agenda[at], s.agenda[other] = s.agenda[other], s.agenda[at]
    s.on_agenda, s.is_ordered = count, 1


class OrderedPhases(Plugin):
    name = "ordering"

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(phase.order for phase in model.scenario.phases)

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        for at, phase in enumerate(model.scenario.phases):
            if order := phase.order:
                path, named = ("phases", at, "order"), {model.templates.get(name) for name in phase.who}
                if getattr(model.scenario, "turns", None):
                    yield path, "`turns` orders this world already; give it `shuffle: true` or `by` instead"
                if isinstance(order, SortedOrder):
                    yield from ranking_problems((*path, "by"), order.by, model)
                for name, spec in () if phase.mind else zip(model.templates, model.specs, strict=True):
                    if (
                        spec.mind
                        and not isinstance(spec.mind, BehaviorMind)
                        and named & {*model.lineage(name)}
                    ):
                        yield path, f"{name} has a {spec.mind.type} mind, and {ONLY_BEHAVIORS}"

    def systems(self) -> Iterator[System]:
        for phase in self.engine.phase_table.phases:
            if phase.order:
                system = partial(System, "ordering", Stage.THINK, phase=phase.number)
                yield system(kernel=draw_up_agenda, args=(int(phase.order != "id"),))
                if isinstance(phase.order, SortedOrder):
                    yield system(partial(self._sort, phase.order.by))
                name = f"thinking: {', '.join(name for _, name, _ in phase.jobs)}"
                yield self.engine.live.system(
                    name, Stage.THINK, run_behaviors, "on_agenda", phase=phase.number
                )

    def _sort(self, by: str) -> None:
        s = self.engine.state
        rows = s.agenda[: s.on_agenda].astype(np.int64)
        s.agenda[: s.on_agenda] = rows[highest_first(self.engine, rows, by)]
