"""What the deliberative mind adds to the engine. The rest is imported only by a scenario that has one."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from animat.behaviors.binding import Library
from animat.behaviors.mind import MindRunner
from animat.behaviors.signatures import Known, call_problems
from animat.core.errors import unknown
from animat.engine.patching.names import Match
from animat.engine.patching.patch import Patch
from animat.minds.deliberative.hints import helpless_creatures
from animat.minds.deliberative.spec import DeliberativeMind, Weights
from animat.minds.deliberative.state import Deliberation, Goal, configure, criterion_names, goal_names
from animat.model.lookup import EntityLookup
from animat.model.model import Model
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin

# Places are remembered as float32, which this far out is good to an eighth of a tile.
WIDEST_WORLD = 2_000_000


class DeliberativePlugin(Plugin):
    name = "deliberative"
    mind = DeliberativeMind
    stock_minds = {"deliberative_forager": Path(__file__).with_name("forager.yaml")}
    columns = Deliberation
    events = {"plan": {"status": str}}
    panels = {"Deliberations": Path(__file__).with_name("panel.js")}

    @classmethod
    def mind_problems(cls, spec: DeliberativeMind, model: Model, behaviors: Known) -> Iterator[Problem]:
        yield from call_problems(("idle",), spec.idle, behaviors)
        if max(model.scenario.world.size) > WIDEST_WORLD:
            yield (), f"this mind can't tell places apart in a world over {WIDEST_WORLD:,} tiles a side"
        built_in = goal_names(model)[Goal.SAFETY : Goal.NEED + len(model.needs)]
        for goal, name in spec.goals.items():
            yield from call_problems(("goals", goal), name, behaviors)
            if goal in built_in:
                yield ("goals", goal), f"the name {goal!r} is taken"
            elif goal not in spec.options:
                yield ("goals", goal), "a goal of your own needs a function under `options` too"
        for goal, name in spec.options.items():
            yield from call_problems(("options", goal), name, behaviors, "options")
            if goal not in (*built_in, *spec.goals):
                yield ("options", goal), unknown("goal", goal, [*built_in, *spec.goals])
        for name in spec.criteria:
            yield from call_problems(("criteria", name), name, behaviors, "option")
            if name in Weights.model_fields:
                yield ("criteria", name), f"the name {name!r} is taken"

    @classmethod
    def extend_schema(cls, deriver: Any) -> None:
        from animat.scenario.schema.spellings import FIELD_VALUE, NAMES, either, map_of

        deriver.validators["amounts"] = lambda _: either(NAMES, map_of(FIELD_VALUE))

    @classmethod
    def configure(cls, s: Deliberation, model: Model) -> None:
        configure(s, model)

    @classmethod
    def make_mind(cls, spec: DeliberativeMind, library: Library, lookup: EntityLookup) -> MindRunner:
        if spec.plans:
            from animat.minds.deliberative.plans.mind import PlanningMind

            return PlanningMind(spec, library, lookup)
        from animat.minds.deliberative.mind import Deliberative

        return Deliberative(spec, library, lookup)

    def __init__(self, engine: Any) -> None:
        from animat.minds.deliberative.explanation import describe_leg

        super().__init__(engine)
        engine.journal.arrivals.append(partial(describe_leg, engine.state, engine.lookup))

    @classmethod
    def dimensions(cls, model: Model, behaviors: Known) -> dict[str, Any]:
        goals, needs = goal_names(model), [("needs", name) for name in model.needs]
        return {
            "goals": ["", "safety", "curiosity", *needs, *goals[Goal.NEED + len(needs) :]],
            "criteria": criterion_names(model),
            "foraged_needs": needs,
            "option_slots": Match.AS_SAVED,
            **dict.fromkeys(("searching", "search_legs", "haunt_slots", "foraging"), Match.BY_POSITION),
        }

    @classmethod
    def patch(cls, patch: Patch, saved: None) -> None:
        """A decision that names what is gone is made again. The action under way goes on until then."""
        decision = ("focus", "plan", "plan_options", "plan_threat")
        if cls.name not in patch.engine.plugins or "plan" not in patch.columns:
            return
        for name in (*decision, "haunts"):
            patch.carry(name, quiet=True)
        for rows in [patch.cleared[name] for name in decision if name in patch.cleared]:
            patch.edit("plan")[rows] = patch.edit("focus")[rows] = 0
            patch.edit("alert")[patch.tables["deliberators"].entities[rows]] = True
        if "haunts" in patch.columns:
            haunts, kinds = patch.columns["haunts"], patch.kinds("deliberators")
            s: Any = patch.after
            spare = np.arange(haunts.shape[1]) >= s.haunt_capacity[kinds, None]
            spare |= (haunts["who"] == 0) | ~s.has_need[kinds[:, None], haunts["need"]]
            if (spare & (haunts["who"] != 0)).any() or "haunts" in patch.cleared:
                patch.edit("haunts")[spare] = patch.edit("haunt_takings")[spare] = 0

    def hints(self, thorough: bool = True) -> Iterable[str]:
        return helpless_creatures(self.engine.model)
