"""Binds the globals of users' functions once, as a world loads.

A world holds copies of the functions, with copies of the containers that they only read. What a behavior
may change stays the user's own, and can't be compiled.
"""

import builtins
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from enum import Enum
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.functions import Behavior, MeasureFunction
from animat.behaviors.identity import with_identity
from animat.behaviors.inspection import Reading, read_code
from animat.behaviors.origins import is_users, package_of
from animat.core.vec import Vec

CONTAINERS = (list, dict, set, np.ndarray)
SCALARS = (bool, int, float, complex, str, bytes, range, frozenset, Enum, np.generic, Vec, type(None))
# What importing and warning look for among a function's globals.
MODULE_FACTS = ("__name__", "__package__", "__file__", "__builtins__")

# By the code and the containers' names, which of those containers may change.
_verdicts: dict[tuple[Any, ...], list[bool]] = {}


def reading_of(function: FunctionType) -> Reading:
    return read_code(function.__code__, function.__code__.co_filename)


def is_empty(cell: CellType) -> bool:
    return cell == CellType()


def references(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """All that it names outside itself."""
    scope, cells = (
        function.__globals__,
        zip(function.__code__.co_freevars, function.__closure__ or (), strict=True),
    )
    yield from ((name, scope[name]) for name in reading_of(function).globals if name in scope)
    yield from ((name, cell.cell_contents) for name, cell in cells if not is_empty(cell))
    yield from (("a default", each) for each in function.__defaults__ or ())
    yield from (function.__kwdefaults__ or {}).items()


def _is_data(value: Any, depth: int = 0) -> bool:
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    if depth < 8 and (type(value) in CONTAINERS or isinstance(value, tuple)):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return all(isinstance(each, SCALARS) or _is_data(each, depth + 1) for each in items)
    return False


class _Survey:
    """The functions and containers that some behaviors reach, and the variables that they assign."""

    def __init__(self, behaviors: Iterable[Behavior]) -> None:
        self.functions: dict[FunctionType, list[Any]] = {}  # each with the containers that it names
        self.containers: dict[int, tuple[str, Any]] = {}
        self.modules: set[int] = set()
        self.assigned: set[tuple[int, str]] = set()  # by the id of a module's globals, or of a cell
        for each in behaviors:
            self._meet("", each, each.function, "")

    def _meet(
        self, name: str, value: Any, user: FunctionType, home: str, within: tuple[Any, ...] = ()
    ) -> None:
        if isinstance(value, Behavior):
            if not value.bound and not isinstance(value, MeasureFunction):
                self._read(value.function, package_of(value.function))
        elif isinstance(value, FunctionType) and is_users(value, home):
            self._read(value, home)
        elif isinstance(value, ModuleType) and is_users(value, home) and value not in within:
            reading = reading_of(user)
            self.modules.add(id(value))
            self.assigned |= {
                (id(vars(value)), part) for owner, part in reading.assigns_parts if owner == name
            }
            for word in sorted(reading.words & vars(value).keys()):
                self._meet(word, getattr(value, word), user, home, (*within, value))
        elif isinstance(value, CONTAINERS):
            self.containers.setdefault(id(value), (name, value))
            self.functions[user].append(value)
        elif isinstance(value, tuple):
            for each in value:
                self._meet(name, each, user, home, within)

    def _read(self, function: FunctionType, home: str) -> None:
        if function not in self.functions:
            self.functions[function] = []
            assigns = reading_of(function).assigns
            cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            self.assigned |= {
                (id(function.__globals__), name) for name in assigns & {*reading_of(function).globals}
            }
            self.assigned |= {(id(cell), name) for name, cell in cells if name in assigns}
            for name, value in references(function):
                self._meet(name, value, function, home)

    def variables(self) -> list[Any]:
        """The containers that are not constants. An empty one is there to be filled."""
        names, containers = zip(*self.containers.values(), strict=True) if self.containers else ((), ())
        data = [
            each
            for each in containers
            if _is_data(each) and (each.size if isinstance(each, np.ndarray) else each)
        ]
        key = *(each.__code__ for each in self.functions), names, len(data)
        if key not in _verdicts:
            changed = self._changed(data) if data else set()
            if len(_verdicts) > 256:
                _verdicts.clear()
            _verdicts[key] = [id(each) in changed for each in data]
        constants = {
            id(each) for each, is_changed in zip(data, _verdicts[key], strict=True) if not is_changed
        }
        return [each for each in containers if id(each) not in constants]

    def _changed(self, containers: list[Any]) -> set[int]:
        from animat.compiler.effects import Effects

        effects = Effects(containers, self.functions, dir(Agent))
        for function, named in self.functions.items():
            defaults = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
            effects.changed.update(map(id, defaults))
            try:
                if named:
                    effects.visit(function)
            except Exception:  # Numba meets unsupported code with errors of any type
                effects.changed.update(map(id, named))
        return effects.changed


@lru_cache(maxsize=512)
def _comparing_handles(code: CodeType, file: str) -> CodeType:
    return with_identity(code) if read_code(code, file).compares_identity else code


class _Binder:
    def __init__(self, behaviors: Iterable[Behavior]) -> None:
        self._survey = _Survey(behaviors)
        self._variables = self._survey.variables()
        self._copies: dict[int, Any] = {id(each): each for each in self._variables}

    def behavior(self, original: Behavior) -> Behavior:
        if original.bound or isinstance(original, MeasureFunction):
            return original
        if id(original) not in self._copies:
            self._copies[id(original)] = bound = object.__new__(type(original))
            vars(bound).update(vars(original), bound=True, variables=self._variables)
            bound.function = self._function(original.function)
            vars(bound)["__wrapped__"] = self._function(vars(original)["__wrapped__"])
        return self._copies[id(original)]

    def _function(self, function: FunctionType) -> FunctionType:
        if function not in self._survey.functions:
            return function
        if id(function) in self._copies:
            return self._copies[id(function)]
        reading, live, assigned = reading_of(function), function.__globals__, self._survey.assigned
        # One that shares a variable with the rest of its module, or awaits a name, needs the module itself.
        needs_module = not {"globals", "eval", "exec"}.isdisjoint(reading.globals) or any(
            (id(live), name) in assigned or (name not in live and name not in vars(builtins))
            for name in reading.globals
        )
        scope = live if needs_module else {name: live[name] for name in MODULE_FACTS if name in live}
        outer = list(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        cells = [
            cell if (id(cell), name) in assigned or is_empty(cell) else CellType() for name, cell in outer
        ]
        code = _comparing_handles(function.__code__, function.__code__.co_filename)
        self._copies[id(function)] = copy = FunctionType(code, scope, function.__name__, None, tuple(cells))
        copy.__dict__, copy.__module__, copy.__qualname__ = (
            vars(function),
            function.__module__,
            function.__qualname__,
        )
        if needs_module or any(cell is own for (_, cell), own in zip(outer, cells, strict=True)):
            self._variables.append(copy)

        def bind(value: Any) -> Any:
            return self._value(value, reading.words)

        if not needs_module:
            scope |= {name: bind(live[name]) for name in reading.globals if name in live}
        for (_, cell), own in zip(outer, cells, strict=True):
            if own is not cell:
                own.cell_contents = bind(cell.cell_contents)
        copy.__defaults__ = bind(function.__defaults__)
        copy.__kwdefaults__ = {name: bind(each) for name, each in (function.__kwdefaults__ or {}).items()}
        return copy

    def _value(self, value: Any, words: frozenset[str], within: tuple[Any, ...] = ()) -> Any:
        if isinstance(value, Behavior):
            return self.behavior(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, ModuleType) and id(value) in self._survey.modules and value not in within:
            names = words & vars(value).keys()
            if any((id(vars(value)), name) in self._survey.assigned for name in names):
                self._variables.append(value)
                return value
            module = ModuleType(value.__name__)
            vars(module).update(vars(value))
            vars(module).update(
                {name: self._value(getattr(value, name), words, (*within, value)) for name in names}
            )
            return module
        if type(value) is tuple:
            return tuple(self._value(each, words, within) for each in value)
        if id(value) in self._survey.containers:
            return deepcopy(value, self._copies)
        return value


def bind_globals(behaviors: Mapping[str, Behavior]) -> dict[str, Behavior]:
    """Those that are bound already stay as they are, so a copy of a world keeps its globals."""
    binder = _Binder(behaviors.values())
    return {name: binder.behavior(each) for name, each in behaviors.items()}
