"""The mind that a game or a learner stands in for."""

from collections.abc import Iterator

from animat.behaviors.binding import Library
from animat.behaviors.kinds import Known, call_problems
from animat.behaviors.mind import Mind
from animat.minds.external.mind import External
from animat.model.minds import ExternalMind
from animat.model.model import Model
from animat.model.problems import Problem
from animat.model.roster import Roster
from animat.runtime.plugin import Plugin


class ExternalPlugin(Plugin):
    name = "external"
    mind = ExternalMind

    @classmethod
    def mind_problems(cls, spec: ExternalMind, model: Model, behaviors: Known) -> Iterator[Problem]:
        yield from call_problems(("idle",), spec.idle, behaviors)
        if not any(each.mind is spec for each in model.specs):
            yield (), "an external mind can't be a module of another"

    @classmethod
    def make_mind(cls, spec: ExternalMind, library: Library, roster: Roster) -> Mind:
        return External(library, roster)
