"""Reads, for all entities at once, the numbers that plugins add to `me` as properties."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.functions import Behavior, compose
from animat.behaviors.mind import show_traits
from animat.behaviors.names import SymbolTable
from animat.behaviors.turns import Turns
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import Floats, array
from animat.core.rosters import refresh_rosters
from animat.core.structs import mixin_with
from animat.model.model import Model
from animat.registry import registered
from animat.space.index import refresh_index
from animat.space.occupants import refresh_occupants


def property_type(model: Model, name: str) -> type | None:
    """int, float or bool, if a plugin of this world has such a property and no trait has its name."""
    for plugin in () if name in model.traits else registered():
        mixin = mixin_with(name, Agent, filter(None, [plugin.members]))
        if mixin and isinstance(member := vars(mixin)[name], property) and plugin.used_by(model):
            returns = member.fget.__annotations__.get("return", float)
            return returns if returns in (int, float, bool) else None
    return None


@cache
def _getter(name: str, compiled: bool) -> Behavior:
    return Behavior(compose(f"me.{name}", f"def composed(me):\n    return me.{name}", {}).function, compiled)


def _reading_loop(function: Any) -> Callable[..., None]:
    def read(s: Turns, symbols: SymbolTable, values: Floats) -> None:
        for row in range(s.entities):
            if s.alive[row]:
                values[row] = function(Agent(s, row, 0, symbols))

    return read


def read_property(library: Library, name: str) -> Array:
    """By row. The dead have 0."""
    s, getter = library.state, _getter(name, True)
    if getter in library.refused:  # it has been warned of
        getter = _getter(name, False)
    library.register(getter)
    read, symbols = library.bind(getter, _reading_loop, 0, array(np.float64), is_turn=False)
    library.fit()
    if library.looks(getter):
        refresh_index(s)
    if len(s.occupants):
        refresh_occupants(s)
    if len(s.shown):
        show_traits(s)
    if len(s.roster):
        refresh_rosters(s)
    read(s, symbols, values := np.zeros(s.entities))
    if (returns := property_type(library.model, name)) in (int, bool):
        # The compiler refuses such a property, but Python may have run it.
        for value in values[values != (np.trunc(values) if returns is int else values != 0)][:1]:
            raise AnimatError(f"the property {name} gave {value}, but is annotated {returns.__name__}")
    return values
