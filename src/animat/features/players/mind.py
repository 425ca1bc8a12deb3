"""The external mind, which makes a creature a player's from birth."""

from collections.abc import Iterator
from typing import Any

from animat.behaviors.binding import Library
from animat.behaviors.signatures import Known, call_problems
from animat.core.errors import AnimatError
from animat.core.workers import Workers
from animat.model.lookup import EntityLookup
from animat.model.minds import ExternalMind
from animat.model.model import Model
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin


class External:
    """It leaves its work to `Players`, which also serves those taken over, who are in no job of this mind."""

    players: Any
    looks = False

    def prepare(self) -> None:
        pass

    def learn(self, workers: Workers) -> None:
        self.players.resume_idle_behaviors()

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        return []

    def explain(self, row: int) -> Any:
        return self.players.account(row)


class ExternalPlugin(Plugin):
    name = "external"
    mind = ExternalMind

    @classmethod
    def mind_problems(cls, spec: ExternalMind, model: Model, behaviors: Known) -> Iterator[Problem]:
        yield from call_problems(("idle",), spec.idle, behaviors)
        if not any(each.mind is spec for each in model.specs):
            yield (), "an external mind can't be a module of another"

    @classmethod
    def make_mind(cls, spec: ExternalMind, library: Library, lookup: EntityLookup) -> External:
        return External()
