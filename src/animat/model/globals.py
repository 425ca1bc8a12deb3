"""Globals: values of the whole world, which are declared as traits are."""

from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field, PlainValidator

from animat.core.columns import Columns, column
from animat.model.declarations import UserTrait, user_trait
from animat.model.domains import DATA, Domain, cell_count
from animat.model.values import Name, Spec

MOST_GLOBALS = 4096


class GlobalKeys(Spec):
    globals: dict[Name, Annotated[UserTrait, PlainValidator(user_trait)]] = Field(
        {}, max_length=MOST_GLOBALS, description="Values of the whole world by name, declared as traits are."
    )


class GlobalValues(Columns):
    global_cells = column(np.float64, "global_cells", doc="the numbers of each global in turn")

    @cached_property
    def global_objects(self) -> dict[str, Any]:
        """Text and collections, which only Python can reach."""
        return {}


class Global(NamedTuple):
    domain: Domain
    cells: slice  # of `global_cells`


def globals_of(scenario: Any) -> dict[str, Global]:
    found, start = {}, 0
    for name, declared in scenario.globals.items():
        size = 0 if declared.type in DATA else cell_count(declared.type, declared.domain.shape)
        found[name] = Global(declared.domain, slice(start, start := start + size))
    return found
