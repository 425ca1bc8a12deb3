"""Works out who takes part in each phase, and which minds think for them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, cast, runtime_checkable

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


@runtime_checkable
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


Conditions = dict[tuple[int, MindKey], np.ndarray]  # by phase and mind, each template's RunCondition


def _behavior(name: str) -> BehaviorMind:
    return BehaviorMind(type="behavior", run=name)


def _keys(
    spec: AnyMind, run_when: RunCondition = RunCondition.ALWAYS
) -> Iterator[tuple[MindKey, RunCondition]]:
    yield MindKey(spec.type, spec.variety, spec), run_when
    if idle := getattr(spec, "idle", None):
        yield from _keys(_behavior(idle), RunCondition.WHEN_IDLE)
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
        members, conditions = self._assign(s, model)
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
        self.steppers = [mind for mind in self.minds.values() if isinstance(mind, SideStepper)]
        self._lay_out(s, members, conditions)

    def schedule(self, s: State, model: Model, first: np.ndarray) -> None:
        """Lay out the phases again, so that the templates that go `first` have phases of their own."""
        self._lay_out(s, *self._assign(s, model, first))

    def _lay_out(self, s: State, members: list[np.ndarray], conditions: Conditions) -> None:
        s.resize(phases=len(members), jobs=len(conditions))
        self.phases = [Phase(number, bool((who & s.knows).any())) for number, who in enumerate(members)]
        s.part[:] = PhaseRole.NONE
        for number, who in enumerate(members):
            s.part[:number, who] = np.minimum(s.part[:number, who], PhaseRole.EARLY.value)
            s.part[number, who] = PhaseRole.LAST
        self.minds_of: list[list[MindRunner]] = [[] for _ in s.living]
        for job, (number, key) in enumerate(sorted(conditions, key=lambda job: job[1].rank)):
            s.run_when[job] = conditions[number, key]
            self.phases[number].jobs.append((job, key.name, self.minds[key]))
            for kind in np.flatnonzero(s.run_when[job] == RunCondition.ALWAYS):
                self.minds_of[kind].append(self.minds[key])

    def learners(self) -> Iterator[tuple[str, MindRunner]]:
        """A behavior reads `me.outcome` for itself."""
        return ((each.name, mind) for each, mind in self.minds.items() if each.type != "behavior")

    def prepare(self) -> None:
        for mind in self.minds.values():
            mind.prepare()

    def skip_unused_sight(self, actions_look: bool) -> None:
        for phase in self.phases:
            phase.looks = phase.perceives or actions_look or any(mind.looks for *_, mind in phase.jobs)

    def _assign(
        self, s: State, model: Model, first: np.ndarray | None = None
    ) -> tuple[list[np.ndarray], Conditions]:
        """Each phase's members, and each job's conditions, by template. Those left out share a last phase."""
        members: list[Any] = []
        chosen = []
        for phase in model.scenario.phases:
            members.append(s.is_a[:, [model.templates[name] for name in phase.who]].any(axis=1))
            chosen.append(phase.mind)
        own = [dict(_keys(spec.mind)) if spec.mind else {} for spec in model.specs]
        for who, mind in zip(members, chosen, strict=True):
            # A template's own behavior that a phase names runs only there.
            for key, _ in _keys(_behavior(mind)) if mind else ():
                for kind in np.flatnonzero(who):
                    own[kind].pop(key, None)
        waiting = np.ones(len(model.specs), np.bool_)
        minded = np.array([bool(keys) for keys in own], np.bool_)
        for who, mind in zip(members, chosen, strict=True):
            waiting &= ~who if mind is None else ~who | minded
        if waiting.any():
            members.append(waiting)
            chosen.append(None)
        if first is not None and first.any():
            members, chosen = [who & side for side in (first, ~first) for who in members], chosen * 2
        conditions: Conditions = {}
        for number, (who, mind) in enumerate(zip(members, chosen, strict=True)):
            for kind in np.flatnonzero(who):
                for key, run_when in own[kind].items() if mind is None else _keys(_behavior(mind)):
                    conditions.setdefault((number, key), np.zeros(len(who), np.uint8))[kind] = run_when
        return members, conditions
