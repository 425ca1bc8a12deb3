"""Binds the globals of users' functions once, as a world loads.

A world holds copies of the functions, with copies of the containers that they only read. What a behavior
may change stays the user's own, and can't be compiled.
"""

import builtins
import inspect
from collections.abc import Iterable, Mapping
from enum import Enum
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.functions import Behavior, MeasureFunction, Script
from animat.behaviors.identity import with_identity
from animat.behaviors.inspection import read_code
from animat.behaviors.originals import Originals, is_constant
from animat.behaviors.randomness import draws_in
from animat.behaviors.reach import CONTAINERS, Reach, cells_of, is_empty, reading_of, references
from animat.compiler.rounding import round_exactly
from animat.core.recent import Recent
from animat.core.vec import Vec

OWN_MEMBERS = dir(Agent)  # before any plugin offers its own
LEAVES = (bool, int, float, complex, str, bytes, range, frozenset, Enum, np.generic, Vec, type(None))
# What importing and warning look for among a function's globals.
MODULE_FACTS = ("__name__", "__package__", "__file__", "__builtins__")
CHANGES = "which a behavior may change"
ASSIGNS = "which uses a variable that a behavior assigns, or that is not defined yet"

# By the code and the containers' names, why each of those containers is no constant, if it isn't.
_reasons: dict[tuple[Any, ...], list[str]] = {}


class _Bound(NamedTuple):
    originals: Originals  # which keeps them alive, and so their ids
    behaviors: dict[str, Behavior]


_bound: Recent[_Bound] = Recent(32)


def _is_data(value: Any, depth: int = 0) -> bool:
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    if depth < 8 and (type(value) in CONTAINERS or isinstance(value, tuple)):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return all(
            isinstance(each, (*LEAVES, FunctionType, Behavior)) or _is_data(each, depth + 1) for each in items
        )
    return isinstance(value, LEAVES)


def _assigned(reach: Reach) -> set[tuple[int, str]]:
    """Variables and attributes, by the id of their owner: a module's globals, a cell or an object."""
    found = set[tuple[int, str]]()
    for function in reach.functions:
        reading, named = reading_of(function), dict(references(function))
        found |= {(id(function.__globals__), name) for name in reading.assigns & {*reading.globals}}
        found |= {(id(cell), name) for name, cell in cells_of(function) if name in reading.assigns}
        for name, part in reading.assigns_parts:
            owner = named.get(name)
            found.add((id(vars(owner) if isinstance(owner, ModuleType) else owner), part))
    return found


def _changes(reach: Reach, containers: list[Any]) -> list[str]:
    from animat.compiler.effects import Effects

    effects, unread = Effects(containers, reach.functions, OWN_MEMBERS), dict[int, str]()
    for function, named in reach.functions.items():
        defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
        effects.changed.update(map(id, defaults))
        try:
            if named:
                effects.visit(function)
        except Exception as error:  # Numba meets unsupported code with errors of any type
            cause = getattr(error, "reason", "it runs only in the interpreter")
            unread |= dict.fromkeys(map(id, named), f"which {function.__name__} uses too, where {cause}")
    return [CHANGES if id(each) in effects.changed else unread.get(id(each), "") for each in containers]


def _variables(reach: Reach) -> list[tuple[Any, str]]:
    """The containers that are not constants, and why."""
    named = [(name, each) for name, each, _ in reach.values.values() if isinstance(each, CONTAINERS)]
    found, data = [], []
    for name, each in named:
        if not (each.size if isinstance(each, np.ndarray) else each):
            found.append((each, "which starts empty, to be filled"))
        elif id(each) in reach.held or not _is_data(each):
            found.append((each, "which holds objects, or belongs to one"))
        else:
            data.append((name, each))
    key = *(each.__code__ for each in reach.functions), *(name for name, _ in data)
    if key not in _reasons:
        if len(_reasons) > 256:
            _reasons.clear()
        _reasons[key] = _changes(reach, [each for _, each in data]) if data else []
    return found + [(each, why) for (_, each), why in zip(data, _reasons[key], strict=True) if why]


def _is_settings(value: Any) -> bool:
    """A class with no methods, or an instance of a frozen dataclass."""
    if isinstance(value, type):
        has_methods = any(
            callable(each) or inspect.isdatadescriptor(each)
            for name, each in vars(value).items()
            if name[:2] != "__"
        )
        return value.__bases__ == (object,) and "__init__" not in vars(value) and not has_methods
    return bool(getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False))


@lru_cache(maxsize=512)
def _comparing_handles(code: CodeType, file: str) -> CodeType:
    return with_identity(code) if read_code(code, file).compares_identity else code


class _Binder:
    def __init__(self, behaviors: Iterable[Behavior]) -> None:
        self.reach = reach = Reach(behaviors)
        self._assigned, self._variables = _assigned(reach), _variables(reach)
        self.behaviors: list[Behavior] = []  # the copies
        self._is_seeded = not any(draws_in(reach))
        self._has_constants_only = not (self._assigned or reach.objects or reach.held) and all(
            is_constant(value) for _, value, _ in reach.values.values()
        )
        self._copies: dict[int, Any] = {id(each): each for each, _ in self._variables}
        # A method can't be replaced by a copy. The new code differs from the old only for handles.
        for function in reach.functions:
            if id(function) in reach.held and reading_of(function).compares_identity:
                function.__code__ = with_identity(function.__code__)

    @property
    def is_constant(self) -> bool:
        """Whether the copies that it has made hold nothing that could change."""
        return self._has_constants_only and not self._variables

    @property
    def functions(self) -> list[FunctionType]:
        return [each for each in self._copies.values() if isinstance(each, FunctionType)]

    def behavior(self, original: Behavior) -> Behavior:
        if _is_final(original):
            return original
        if id(original) not in self._copies:
            self._copies[id(original)] = bound = object.__new__(type(original))
            self.behaviors.append(bound)
            vars(bound).update(
                vars(original), bound=True, variables=self._variables, is_seeded=self._is_seeded
            )
            bound.function = self._function(original.function)
            vars(bound)["__wrapped__"] = self._function(vars(original)["__wrapped__"])
        return self._copies[id(original)]

    def _function(self, function: FunctionType) -> FunctionType:
        if function not in self.reach.functions:
            return function
        if id(function) in self._copies:
            return self._copies[id(function)]
        reading, live, outer = reading_of(function), function.__globals__, cells_of(function)
        # One that shares a variable with the rest of its module, or awaits a name, needs the module itself.
        needs_module = not {"globals", "eval", "exec"}.isdisjoint(reading.globals) or any(
            (id(live), name) in self._assigned or (name not in live and name not in vars(builtins))
            for name in reading.globals
        )
        shared = {name for name, cell in outer if (id(cell), name) in self._assigned or is_empty(cell)}
        scope = live if needs_module else {name: live[name] for name in MODULE_FACTS if name in live}
        cells = {name: cell if name in shared else CellType() for name, cell in outer}
        code = _comparing_handles(function.__code__, function.__code__.co_filename)
        self._copies[id(function)] = copy = FunctionType(
            code, scope, function.__name__, None, (*cells.values(),)
        )
        for name in ("__dict__", "__module__", "__qualname__"):
            setattr(copy, name, getattr(function, name))
        if needs_module or shared:
            self._variables.append((copy, ASSIGNS))

        def bind(value: Any, name: str = "") -> Any:
            paths = [use.path[1:2] for use in reading.uses if use.path[0] == name]
            is_settings = id(value) in self.reach.objects and _is_settings(value)
            return self._settings(value, paths) if is_settings else self._value(value, reading.words)

        if not needs_module:
            scope["round"] = round_exactly
            scope |= {name: bind(live[name], name) for name in reading.globals if name in live}
        for name, cell in outer:
            if name not in shared:
                cells[name].cell_contents = bind(cell.cell_contents, name)
        copy.__defaults__ = bind(function.__defaults__)
        copy.__kwdefaults__ = {name: bind(each) for name, each in (function.__kwdefaults__ or {}).items()}
        return copy

    def _settings(self, owner: Any, attributes: list[tuple[str, ...]]) -> Any:
        """Where a function only reads constants from an object, a module of them, which compiles."""
        if not (attributes and all(attributes)) or any(
            (id(owner), name) in self._assigned for (name,) in attributes
        ):
            return owner
        values = {name: inspect.getattr_static(owner, name, ...) for (name,) in attributes}
        if not all(_is_data(each) and not isinstance(each, CONTAINERS) for each in values.values()):
            return owner
        module = ModuleType("<settings>")
        vars(module).update(values)
        return module

    def _value(self, value: Any, words: frozenset[str], within: tuple[Any, ...] = ()) -> Any:
        if isinstance(value, Behavior):
            return self.behavior(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if id(value) in self.reach.modules and value not in within:
            names = words & vars(value).keys()
            if any((id(vars(value)), name) in self._assigned for name in names):
                self._variables.append((value, CHANGES))
                return value
            module = ModuleType(value.__name__)
            vars(module).update(vars(value))
            vars(module).update(
                {name: self._value(getattr(value, name), words, (*within, value)) for name in names}
            )
            return module
        if type(value) is tuple:
            return tuple(self._value(each, words, within) for each in value)
        if type(value) in CONTAINERS and id(value) not in self._copies:
            self._copies[id(value)] = copy = value.copy()
            for key in value if type(value) is dict else range(len(value)) if type(value) is list else ():
                copy[key] = self._value(value[key], words, within)
        return self._copies.get(id(value), value)


def _is_final(behavior: Behavior) -> bool:
    return behavior.bound or isinstance(behavior, MeasureFunction | Script)


def bind_globals(behaviors: Mapping[str, Behavior]) -> dict[str, Behavior]:
    """Those that are bound already stay as they are, so a copy of a world keeps its globals."""
    # The final ones must stay out of the cache, since a script or a measure may hold a whole world.
    unbound = {name: each for name, each in behaviors.items() if not _is_final(each)}
    return {**behaviors, **_copies_of(unbound)}


def _copies_of(behaviors: dict[str, Behavior]) -> dict[str, Behavior]:
    """Copies that hold nothing that could change are shared by all worlds, until an original changes."""
    key = *behaviors, *map(id, behaviors.values())
    if (earlier := _bound.get(key)) and earlier.originals.are_unchanged():
        return earlier.behaviors
    binder = _Binder(behaviors.values())
    bound = {name: binder.behavior(each) for name, each in behaviors.items()}
    if binder.is_constant:
        for each in binder.behaviors:
            each.is_constant = True
        _bound.put(key, _Bound(Originals(behaviors.values(), binder.reach, binder.functions), bound))
    return bound
