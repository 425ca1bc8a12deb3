"""All the columns of a world, and filling those that come from its model."""

import math
from collections.abc import Callable, Sequence
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from typing import Any, cast

from animat.behaviors.turns import Turns
from animat.body import containers, food, needs
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.extensions import extended
from animat.knowledge import perception
from animat.model.model import Model
from animat.runtime.plugin import Plugin
from animat.senses import organs, sight

# The dimensions that the engine sizes for plugins, by the words that people have in mind for them.
SIZED = {"entities": "entities", "entity": "entities", "agents": "entities", "templates": "templates"}


class State(Turns):
    """The core columns, which every world has. Each base declares those of one concern."""

    read_property: Callable[[str], Array]  # one that a plugin adds to `me`, by row

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # Checking takes time, so only worlds with a user's columns pay for it.
        if cls.declared and not cls.__module__.startswith("animat."):
            cls.__setattr__ = _set_checked  # type: ignore[method-assign, assignment]


State.core = State


def _set_checked(s: State, name: str, value: Any) -> None:
    """Python would take these assignments, and compiled code and snapshots would never see them."""
    if name in s.columns and value is not s.arrays[name]:
        raise AnimatError(f"the column {name} can't be replaced; set its cells, as in s.{name}[:] = ...")
    if name not in s.slots and not name.startswith("_") and not hasattr(s, name):
        classes = [each for each in type(s).__mro__ if "__setattr__" in vars(each) and each is not object]
        own = [declared for each in classes for declared in vars(each)["declared"]]
        for close in get_close_matches(name, own, 1, 0.85):
            raise AnimatError(f"the state has no {name!r} to set; did you mean {close!r}?")
    object.__setattr__(s, name, value)


def build_state(model: Model, workers: int, plugins: Sequence[type[Plugin]]) -> State:
    added = [plugin.columns for plugin in plugins if plugin.columns]
    s = cast(State, extended(State, *added)(workers=workers))
    world = model.scenario.world
    (s.width, s.height), s.wraps, s.seed = world.size, world.wrap, world.seed
    s.tiles_across, s.tiles_down = map(math.ceil, world.size)
    s.tick_seconds = world.tick_seconds
    model.configure(s)
    s.radius[:] = [spec.radius for spec in model.specs]
    for part in (needs, food, containers, sight, organs, perception):
        part.configure(s, model)
    for plugin in plugins:
        if plugin.members and not plugin.__module__.startswith("animat."):
            _check_members(plugin.name, plugin.members, s)
        plugin.configure(s, model)
        _check_dimensions(plugin.name, plugin.columns)  # type: ignore[arg-type]
    return s


def _check_members(plugin: str, members: type, s: State) -> None:
    """Compiled code would reach outside the state for columns that no plugin has added to it."""
    annotated = next(each.type for each in fields(members) if each.name == "_s")
    for base in getattr(annotated, "__mro__", ()):
        if vars(base).get("declared") and not isinstance(s, base):
            raise AnimatError(f"the plugin {plugin}: its members need `columns = {base.__name__}`")


@cache
def _check_dimensions(plugin: str, declared: Any) -> None:
    """A misspelled dimension would stay empty, and kernels don't check their indices."""
    for name, column in declared.columns.items() if declared else ():
        for size in () if name in State.columns else {*column.shape} - {*SIZED.values()}:
            for close in get_close_matches(str(size).lower(), SIZED, 1, 0.85):
                raise AnimatError(f"the plugin {plugin}: {name} has {size!r}; did you mean {SIZED[close]!r}?")
