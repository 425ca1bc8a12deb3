"""The commands of those who control creatures from outside."""

from collections.abc import Collection, Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, InstanceOf

from animat.core.errors import unknown
from animat.engine.actions.builtin import BUILT_IN
from animat.engine.actions.table import IntendedAction, intention_templates
from animat.model.commands import Command, Order
from animat.model.model import Model
from animat.model.problems import Problem, missing_key
from animat.model.values import one_or_more

MOST_ACTIONS = 10_000


class Intend(Order):
    intend: Annotated[list[IntendedAction], BeforeValidator(one_or_more)] = Field(max_length=MOST_ACTIONS)

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        """Entities and the parameters of users' actions are checked when its tick comes."""
        yield from super().problems(model, names)
        known = [*BUILT_IN, *model.scenario.actions, *intention_templates(model)]
        for at, each in enumerate(self.intend):
            if each.action not in known:
                yield ("intend", at, "action"), unknown("action", each.action, known)
            elif each.action in BUILT_IN:
                declared = {p.name: p.required for p in BUILT_IN[each.action].type.parameters}
                strays = [name for name in each.params if name not in declared]
                lacking = [name for name in declared if declared[name] and name not in each.params]
                yield from ((("intend", at, name), unknown("parameter", name, declared)) for name in strays)
                yield from ((("intend", at), missing_key(name)) for name in lacking if not strays)


class IntendAll(Command):
    """`ids` is (n,) int64, and `values` is (n, k) float64: the action's parameters, in order."""

    ids: InstanceOf[np.ndarray]
    action: str
    values: InstanceOf[np.ndarray]


class TakeOver(Order):
    take_over: Literal[True]


class HandBack(Order):
    hand_back: Literal[True]
