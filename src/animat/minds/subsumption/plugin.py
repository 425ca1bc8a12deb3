"""What the subsumption mind adds to the engine. The rest is imported only by a scenario that has one."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from animat.behaviors.binding import Library
from animat.behaviors.mind import MindRunner
from animat.behaviors.signatures import Known
from animat.engine.patching.names import Match
from animat.engine.patching.patch import Patch
from animat.minds.subsumption.spec import SubsumptionMind
from animat.minds.subsumption.state import Nets
from animat.model.lookup import EntityLookup
from animat.model.model import Model
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin


class SubsumptionPlugin(Plugin):
    name = "subsumption"
    mind = SubsumptionMind
    stock_minds = {"subsumption_forager": Path(__file__).with_name("forager.yaml")}
    columns = Nets
    panels = {"Wiring": Path(__file__).with_name("panel.js")}

    @classmethod
    def mind_problems(cls, spec: SubsumptionMind, model: Model, behaviors: Known) -> Iterable[Problem]:
        from animat.minds.subsumption.mind import problems

        return problems(spec, model, behaviors)

    @classmethod
    def make_mind(cls, spec: SubsumptionMind, library: Library, lookup: EntityLookup) -> MindRunner:
        from animat.minds.subsumption.mind import Subsumption

        return Subsumption(spec, library, lookup)

    @classmethod
    def dimensions(cls, model: Any, behaviors: Any) -> dict[str, Any]:
        return {"net_cells": Match.BY_HOOK}

    @classmethod
    def patch(cls, patch: Patch, saved: None) -> None:
        from animat.minds.subsumption.patching import renew_settings

        patch.put("net_signature", None)
        for pair in patch.pairs if cls.name in patch.engine.plugins else ():
            patch.afterward(partial(renew_settings, patch, pair))
