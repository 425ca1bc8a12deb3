"""Works out who takes part in each phase, and which minds think for them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import and_, sub
from typing import Any, NamedTuple, Protocol, cast

from animat.behaviors.binding import Library
from animat.behaviors.delegation import Delegated, Delegating
from animat.behaviors.functions import Behavior
from animat.behaviors.ground import Tile
from animat.behaviors.live import LiveBehavior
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
    live: bool = False

    @property
    def name(self) -> str:
        return self.spec.run if isinstance(self.spec, BehaviorMind) else f"{self.type} minds"

    @property
    def rank(self) -> int:
        """An idle behavior must know whether its mind found a goal, and a mind what those in it propose."""
        if self.spec.nested and self.spec.delegates:
            return -1
        return 2 if self.spec.nested else 1 if self.type == "behavior" else 0


Conditions = dict[tuple[int, MindKey], dict[int, RunCondition]]  # by phase and mind, and then by template


@lru_cache(maxsize=1024)
def _behavior(name: str, alone: bool) -> MindKey:
    return next(_keys(BehaviorMind(type="behavior", run=name), alone))[0]


def _keys(spec: AnyMind, alone: bool = False) -> Iterator[tuple[MindKey, RunCondition]]:
    """The behavior of a creature that acts `alone` is live, unless it only proposes to another mind."""
    yield MindKey(spec.type, spec.variety, spec, alone and spec.type == "behavior"), RunCondition.ALWAYS
    if idle := getattr(spec, "idle", None):
        yield _behavior(idle, alone), RunCondition.WHEN_IDLE
    for inner in spec.nested:
        yield from _keys(inner)


class PhaseMembers(NamedTuple):
    who: set[int]
    mind: str | None
    order: Any


@dataclass
class Phase:
    number: int
    perceives: bool
    order: Any  # as the scenario gives it
    is_turn: bool
    jobs: list[tuple[int, str, MindRunner]] = field(default_factory=list)

    @property
    def looks(self) -> bool:
        """Asked once the minds are prepared."""
        return self.perceives or any(mind.looks for *_, mind in self.jobs)


class PhaseTable:
    def __init__(self, s: State, model: Model, lookup: EntityLookup, behaviors: dict[str, Behavior]) -> None:
        self._state, self._model, self._lookup = s, model, lookup
        self.library = Library(s, model, behaviors)
        self.minds: dict[MindKey, MindRunner] = {}
        self.lay_out()
        for phase in model.scenario.phases:
            if phase.rule:
                rule = self.library.known[phase.rule]
                self.library.register(rule, live=bool(phase.world), handle=Observer if phase.world else Tile)
        self.steppers = [
            cast(SideStepper, mind) for mind in self.minds.values() if hasattr(mind, "add_steps")
        ]

    def _make_minds(self, keys: list[MindKey]) -> None:
        plugins, library = {plugin.name: plugin for plugin in registered()}, self.library
        for key in keys:
            self.minds[key] = (
                LiveBehavior(library.known[key.name], library)
                if key.live
                else plugins[key.type].make_mind(key.spec, library, self._lookup)
            )
        for key in keys:
            for inner in key.spec.nested:
                cast(Nesting, self.minds[key]).enclose(self.minds[next(_keys(inner))[0]])

    def lay_out(self) -> None:
        """Those who take turns have the first phases to themselves, and the rest have the same ones after."""
        s, knows, takers = (
            self._state,
            self._state.knows.tolist(),
            {*self._state.takes_turns.nonzero()[0].tolist()},
        )
        groups, conditions = self._assign(self._model, takers)
        self._make_minds([key for key in {key: None for _, key in conditions} if key not in self.minds])
        s.resize(phases=len(groups), jobs=len(conditions))
        self.phases = [
            Phase(number, any(knows[kind] for kind in who), order, bool(who & takers))
            for number, (who, _, order) in enumerate(groups)
        ]
        s.part[:] = s.run_when[:] = s.live_job[:] = 0
        last = {kind: number for number, group in enumerate(groups) for kind in group.who}
        for number, group in enumerate(groups):
            for kind in group.who:
                s.part[number, kind] = PhaseRole.LAST if number == last[kind] else PhaseRole.EARLY
                s.last_phase[kind] = number
        self.minds_of: list[list[MindRunner]] = [[] for _ in knows]
        self.live_jobs: dict[int, Behavior] = {}
        for job, (number, key) in enumerate(sorted(conditions, key=lambda job: job[1].rank)):
            mind = self.minds[key]
            self.phases[number].jobs.append((job, key.name, self._gated(key, number, conditions)))
            for kind, run_when in conditions[number, key].items():
                s.run_when[job, kind] = run_when
                self.minds_of[kind] += [mind] * (run_when is RunCondition.ALWAYS)
                if key.live:
                    s.live_job[number, kind], self.live_jobs[job] = job + 1, self.library.known[key.name]

    def _gated(self, key: MindKey, phase: int, conditions: Conditions) -> MindRunner:
        """A mind as it thinks in a phase, in which others may delegate to it."""
        withheld = [
            partial(cast(Delegating, self.minds[outer]).withheld, inner)
            for number, outer in conditions
            if number == phase and outer.spec.delegates
            for inner in outer.spec.nested
            if any(key == each for each, _ in _keys(inner))
        ]
        return (
            cast(MindRunner, Delegated(self._state, self.minds[key], [*withheld]))
            if withheld
            else self.minds[key]
        )

    def learners(self) -> Iterator[tuple[str, MindRunner]]:
        """A behavior reads `me.outcome` for itself."""
        return ((each.name, mind) for each, mind in self.minds.items() if each.type != "behavior")

    def prepare(self) -> None:
        for mind in self.minds.values():
            mind.prepare()

    def _assign(self, model: Model, takers: set[int]) -> tuple[list[PhaseMembers], Conditions]:
        """Each phase's members, and each job's conditions. Those left out share a last phase."""
        lineages = [{*model.lineage(name)} for name in model.templates]
        groups = []
        for phase in model.scenario.phases:
            listed = {model.templates[name] for name in phase.who}
            who = {kind for kind, lineage in enumerate(lineages) if lineage & listed}
            groups.append(PhaseMembers(who, phase.mind, phase.order))
        # A template's own behavior that a phase names runs only there.
        named = {(mind, kind) for who, mind, _ in groups for kind in who}

        def keys(kind: int, mind: str | None, alone: bool) -> list[tuple[MindKey, RunCondition]]:
            if mind:
                return [(_behavior(mind, alone), RunCondition.ALWAYS)]
            found = _keys(own, alone) if (own := model.specs[kind].mind) else ()
            return [each for each in found if each[0].type != "behavior" or (each[0].name, kind) not in named]

        served = {kind for who, mind, _ in groups for kind in who if not (mind and keys(kind, None, False))}
        if waiting := {*range(len(lineages))} - served:
            groups.append(PhaseMembers(waiting, None, None))
        if takers:
            groups = [each._replace(who=side(each.who, takers)) for side in (and_, sub) for each in groups]
        conditions: Conditions = {}
        for number, (who, mind, order) in enumerate(groups):
            for kind in sorted(who):
                for key, run_when in keys(kind, mind, bool(order) or kind in takers):
                    conditions.setdefault((number, key), {})[kind] = run_when
        return groups, conditions
