"""Works out who takes part in each phase, and which minds think for them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from animat.behaviors.binding import Library
from animat.behaviors.functions import Behavior, Interaction
from animat.behaviors.mind import Duty, Mind
from animat.behaviors.running import Scripted
from animat.body.actions import Part
from animat.core.errors import UnknownName
from animat.engine.state import State
from animat.minds.deliberative.mind import Deliberative
from animat.model.model import Model
from animat.model.roster import Roster
from animat.model.templates import BehaviorMind, Template

# The minds that are not behaviors, by their `type` in a scenario.
MINDS: dict[str, Callable[[State, Roster], Mind]] = {"deliberative": Deliberative}

Thinker = str | Behavior


@dataclass
class Phase:
    number: int
    perceives: bool
    jobs: list[tuple[int, Mind]] = field(default_factory=list)


class Timetable:
    def __init__(self, s: State, model: Model, roster: Roster, behaviors: dict[str, Behavior]) -> None:
        self._behaviors = {
            name: each for name, each in behaviors.items() if not isinstance(each, Interaction)
        }
        members, duties = self._assign(s, model)
        thinkers = dict.fromkeys(thinker for _, thinker in duties)
        self.library = Library(s, model, (each for each in thinkers if isinstance(each, Behavior)))
        self.minds: dict[Thinker, Mind] = {
            each: Scripted(each, self.library, roster)
            if isinstance(each, Behavior)
            else MINDS[each](s, roster)
            for each in thinkers
        }
        s.resize(phases=len(members), jobs=len(duties))
        self.phases = [Phase(number, bool((who & s.knows).any())) for number, who in enumerate(members)]
        for number, who in enumerate(members):
            s.part[:number, who] = np.minimum(s.part[:number, who], Part.EARLY.value)
            s.part[number, who] = Part.LAST
        self.minds_of: list[list[Mind]] = [[] for _ in model.specs]
        # Behaviors go last, since an idle one must know whether the mind above it found a goal.
        for job, (number, thinker) in enumerate(sorted(duties, key=lambda job: isinstance(job[1], Behavior))):
            s.duty[job] = duties[number, thinker]
            self.phases[number].jobs.append((job, self.minds[thinker]))
            for kind in np.flatnonzero(s.duty[job] == Duty.ALWAYS):
                self.minds_of[kind].append(self.minds[thinker])

    def _assign(
        self, s: State, model: Model
    ) -> tuple[list[np.ndarray], dict[tuple[int, Thinker], np.ndarray]]:
        """Each phase's members, and each job's duties, by template. Those left out share a last phase."""
        members: list[Any] = []
        chosen = []
        for phase in model.scenario.phases:
            members.append(s.is_a[:, [model.templates[name] for name in phase.who]].any(axis=1))
            chosen.append(phase.mind)
        waiting = np.ones(len(model.specs), np.bool_)
        minded = np.array([spec.mind is not None for spec in model.specs], np.bool_)
        for who, mind in zip(members, chosen, strict=True):
            waiting &= ~who if mind is None else ~who | minded
        if waiting.any():
            members.append(waiting)
            chosen.append(None)
        duties: dict[tuple[int, Thinker], np.ndarray] = {}
        for number, (who, mind) in enumerate(zip(members, chosen, strict=True)):
            for kind in np.flatnonzero(who):
                for thinker, duty in self._thinkers(model.specs[kind], mind):
                    duties.setdefault((number, thinker), np.zeros(len(who), np.uint8))[kind] = duty
        return members, duties

    def _thinkers(self, spec: Template, instead: str | None) -> list[tuple[Thinker, Duty]]:
        if instead is not None:
            return [(self._behavior(instead), Duty.ALWAYS)]
        if spec.mind is None:
            return []
        if isinstance(spec.mind, BehaviorMind):
            return [(self._behavior(spec.mind.run), Duty.ALWAYS)]
        idle = [(self._behavior(spec.mind.idle), Duty.WHEN_IDLE)] if spec.mind.idle else []
        return [(spec.mind.type, Duty.ALWAYS), *idle]

    def _behavior(self, name: str) -> Behavior:
        if name not in self._behaviors:
            raise UnknownName("behavior", name, self._behaviors)
        return self._behaviors[name]
