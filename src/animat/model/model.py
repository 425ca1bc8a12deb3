"""A checked scenario: its definitions, its qualities and the plan of its first population."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from animat.core.errors import AnimatError
from animat.core.jit import Code
from animat.model.definitions import Definitions, Names
from animat.model.globals import globals_of
from animat.model.sampler import Recipe, recipe
from animat.model.scenario import Scenario
from animat.model.starts.plan import SpawnPlan
from animat.model.starts.rules import Rules
from animat.model.templates import SOUGHT_FOR, Need
from animat.model.traits import (
    SHARED,
    Traits,
    allocate_trait_columns,
)
from animat.model.values import Distribution
from animat.registry import registered
from animat.runtime.plugin import Plugin

SELF = "self"
# Further qualities that the engine acts on. They come last, since snapshots store qualities by number.
SOCIAL = ("friendly", "dishonest", "ours")


class Quality(Code):
    """What a belief can claim that the engine itself acts on. A scenario's own words follow these."""

    DANGEROUS = 0
    HARMFUL = 1
    FILLING = 2
    CAN_EVADE = 3
    SAFE = 4
    INTERESTING = 5


class Model(Definitions):
    def __init__(self, scenario: Scenario, source: dict[str, Any]) -> None:
        super().__init__(scenario)
        self.source, self.globals = source, globals_of(scenario)
        sought = [self.sought(name, need) for spec in self.specs for name, need in spec.needs.items()]
        self.attractive = [*SOUGHT_FOR.values(), *sought, "safe"]
        built_in = (quality.name.lower() for quality in Quality)
        self.qualities = Names("quality", [*built_in, *self.attractive, *scenario.qualities, *SOCIAL])
        self.rules = Rules(self)

    @cached_property
    def plugins(self) -> list[type[Plugin]]:
        """Those that its world needs."""
        return [plugin for plugin in registered() if plugin.used_by(self)]

    @cached_property
    def founding(self) -> SpawnPlan:
        """How the population is created. Raises `Invalid`."""
        return SpawnPlan(self.rules, self.scenario.world.seed, 0, 0).found()

    @cached_property
    def founders(self) -> Mapping[str, tuple[int, str]]:
        """The id and template of each entity that has a name from the start. The departed have no id."""
        try:
            order = self.templates.order
            named = {name: (it.id, order[it.kind]) for name, it in self.founding.named.items()}
        except AnimatError:
            # Founding the world will say why. Until then, the names alone are needed.
            named = {name: (0, template) for name, template, _ in self.scenario.members() if name}
        if (ids := self.scenario.founder_ids) is not None:  # type: ignore[attr-defined]
            named = {name: (ids.get(name, 0), template) for name, (_, template) in named.items()}
        return named | {name: (0, of) for name, of in self.scenario.departed.items() if name not in named}

    @staticmethod
    def sought(name: str, need: Need) -> str:
        """The quality that a creature looks for to meet a need."""
        return need.seeks or SOUGHT_FOR.get(name, name)

    def configure(self, s: Traits) -> None:
        """Fill the tables of templates and traits."""
        s.resize(templates=len(self.specs), traits=self.trait_count)
        s.trait_slot[:] = SHARED
        varies = [*range(self.first_user_trait, self.trait_count)]
        for (name, kind), spec, starts in zip(self.templates.items(), self.specs, self.starts, strict=True):
            s.is_a[kind, list(self.lineage(name))] = True
            mutations = {i: size for path, size in spec.mutation.items() for i in self.trait(path).indices}
            rows = [recipe(s, start, mutations.get(index, 0)) for index, start in starts.items()]
            s.arrays["recipes"][kind, list(starts)] = np.array(rows, Recipe.dtype)
            s.mutates[kind] = bool(mutations)
            varies += mutations
            varies += (i for i, start in starts.items() if start.distribution is not Distribution.FIXED)
        allocate_trait_columns(s, sorted(varies))
