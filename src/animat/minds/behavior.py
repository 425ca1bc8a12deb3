"""The mind that is one plain function."""

from collections.abc import Iterable

from animat.behaviors.binding import Library
from animat.behaviors.mind import MindRunner
from animat.behaviors.running import Scripted
from animat.behaviors.signatures import Known, call_problems
from animat.model.lookup import EntityLookup
from animat.model.minds import BehaviorMind
from animat.model.model import Model
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin


class BehaviorPlugin(Plugin):
    name = "behavior"
    mind = BehaviorMind

    @classmethod
    def mind_problems(cls, spec: BehaviorMind, model: Model, behaviors: Known) -> Iterable[Problem]:
        return call_problems(("run",), spec.run, behaviors)

    @classmethod
    def make_mind(cls, spec: BehaviorMind, library: Library, lookup: EntityLookup) -> MindRunner:
        return Scripted(library.known[spec.run], library, lookup)
