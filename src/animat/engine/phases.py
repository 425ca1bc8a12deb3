"""Works out who takes part in each phase, and which minds think for them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Protocol, cast

import numpy as np

from animat.behaviors.binding import Library
from animat.behaviors.functions import Behavior
from animat.behaviors.ground import Tile
from animat.behaviors.mind import MindRunner, Nesting, RunCondition
from animat.behaviors.observer import Observer
from animat.body.actions import PhaseRole
from animat.engine.state import State
from animat.model.lookup import EntityLookup
from animat.model.minds import AnyMind, BehaviorMind
from animat.model.model import Model
from animat.registry import registered


class SideStepper(Protocol):
    """A mind whose creatures can take a step beside the action of their legs."""

    def add_steps(self, phase: int) -> None:
        """Called once everyone has moved."""


@dataclass(frozen=True)
class MindKey:
    """Specs with equal keys share one mind."""

    type: str
    variety: Hashable
    spec: AnyMind = field(compare=False)

    @property
    def name(self) -> str:
        return self.spec.run if isinstance(self.spec, BehaviorMind) else f"{self.type} minds"

    @property
    def rank(self) -> int:
        """An idle behavior must know whether its mind found a goal, and a mind what those in it propose."""
        return 2 if self.spec.nested else 1 if self.type == "behavior" else 0


Conditions = dict[tuple[int, MindKey], dict[int, RunCondition]]  # by phase and mind, and then by template


@lru_cache(maxsize=1024)
def _behavior(name: str) -> MindKey:
    return next(_keys(BehaviorMind(type="behavior", run=name)))[0]


def _keys(spec: AnyMind) -> Iterator[tuple[MindKey, RunCondition]]:
    yield MindKey(spec.type, spec.variety, spec), RunCondition.ALWAYS
    if idle := getattr(spec, "idle", None):
        yield _behavior(idle), RunCondition.WHEN_IDLE
    for inner in spec.nested:
        yield from _keys(inner)


@dataclass
class Phase:
    number: int
    perceives: bool
    looks: bool = True
    jobs: list[tuple[int, str, MindRunner]] = field(default_factory=list)


class PhaseTable:
    def __init__(self, s: State, model: Model, lookup: EntityLookup, behaviors: dict[str, Behavior]) -> None:
        members, conditions = self._assign(model, set())
        self.library = Library(s, model, behaviors)
        plugins = {plugin.name: plugin for plugin in registered()}
        self.minds: dict[MindKey, MindRunner] = {
            each: plugins[each.type].make_mind(each.spec, self.library, lookup)
            for each in dict.fromkeys(key for _, key in conditions)
        }
        for key, mind in self.minds.items():
            for inner in key.spec.nested:
                cast(Nesting, mind).enclose(self.minds[next(_keys(inner))[0]])
        for phase in model.scenario.phases:
            if phase.rule:
                rule = self.library.known[phase.rule]
                self.library.register(rule, live=bool(phase.world), handle=Observer if phase.world else Tile)
        self.steppers = [
            cast(SideStepper, mind) for mind in self.minds.values() if hasattr(mind, "add_steps")
        ]
        self._lay_out(s, members, conditions)

    def schedule(self, s: State, model: Model, first: np.ndarray) -> None:
        """Lay out the phases again, so that the templates that go `first` have phases of their own."""
        self._lay_out(s, *self._assign(model, {*np.flatnonzero(first).tolist()}))

    def _lay_out(self, s: State, members: list[set[int]], conditions: Conditions) -> None:
        s.resize(phases=len(members), jobs=len(conditions))
        knows = s.knows.tolist()
        self.phases = [Phase(number, any(knows[kind] for kind in who)) for number, who in enumerate(members)]
        s.part[:], s.run_when[:] = PhaseRole.NONE, 0
        last = {kind: number for number, who in enumerate(members) for kind in who}
        for number, who in enumerate(members):
            for kind in who:
                s.part[number, kind] = PhaseRole.LAST if number == last[kind] else PhaseRole.EARLY
        self.minds_of: list[list[MindRunner]] = [[] for _ in knows]
        for job, (number, key) in enumerate(sorted(conditions, key=lambda job: job[1].rank)):
            self.phases[number].jobs.append((job, key.name, mind := self.minds[key]))
            for kind, run_when in conditions[number, key].items():
                s.run_when[job, kind] = run_when
                self.minds_of[kind] += [mind] * (run_when is RunCondition.ALWAYS)

    def learners(self) -> Iterator[tuple[str, MindRunner]]:
        """A behavior reads `me.outcome` for itself."""
        return ((each.name, mind) for each, mind in self.minds.items() if each.type != "behavior")

    def prepare(self) -> None:
        for mind in self.minds.values():
            mind.prepare()

    def skip_unused_sight(self, actions_look: bool) -> None:
        for phase in self.phases:
            phase.looks = phase.perceives or actions_look or any(mind.looks for *_, mind in phase.jobs)

    def _assign(self, model: Model, first: set[int]) -> tuple[list[set[int]], Conditions]:
        """Each phase's members, and each job's conditions, by template. Those left out share a last phase."""
        lineages = [{*model.lineage(name)} for name in model.templates]
        own = [dict(_keys(spec.mind)) if spec.mind else {} for spec in model.specs]
        phases: list[tuple[set[int], MindKey | None]] = []
        for phase in model.scenario.phases:
            named, key = (
                {model.templates[name] for name in phase.who},
                _behavior(phase.mind) if phase.mind else None,
            )
            phases.append((who := {kind for kind, lineage in enumerate(lineages) if lineage & named}, key))
            # A template's own behavior that a phase names runs only there.
            for kind in who if key else ():
                own[kind].pop(key, None)
        placed = {kind for who, key in phases for kind in who if key is None or not own[kind]}
        if waiting := {*range(len(own))} - placed:
            phases.append((waiting, None))
        if first:
            phases = [(who & first, key) for who, key in phases] + [(who - first, key) for who, key in phases]
        conditions: Conditions = {}
        for number, (who, key) in enumerate(phases):
            for kind in sorted(who):
                for each, run_when in ({key: RunCondition.ALWAYS} if key else own[kind]).items():
                    conditions.setdefault((number, each), {})[kind] = run_when
        return [who for who, _ in phases], conditions
