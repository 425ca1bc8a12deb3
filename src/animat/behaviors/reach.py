"""Finds all the functions, containers and objects that behaviors can reach from their globals."""

import functools
from collections.abc import Iterable, Iterator
from types import CellType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from animat.behaviors.functions import Behavior
from animat.behaviors.inspection import Reading, read_code
from animat.behaviors.origins import COMPOSED, is_animats_file, is_generated, is_users, package_of
from animat.core.jit import is_exposed

CONTAINERS = (list, dict, set, np.ndarray)
# The items of a longer container are taken to be like its first.
MOST_ITEMS = 256


def reading_of(function: FunctionType) -> Reading:
    return read_code(function.__code__, function.__code__.co_filename)


def is_empty(cell: CellType) -> bool:
    return cell == CellType()


def cells_of(function: FunctionType) -> list[tuple[str, CellType]]:
    return list(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def references(function: FunctionType) -> Iterator[tuple[str, Any]]:
    """All that it names outside itself."""
    scope = function.__globals__
    yield from ((name, scope[name]) for name in reading_of(function).globals if name in scope)
    yield from ((name, cell.cell_contents) for name, cell in cells_of(function) if not is_empty(cell))
    yield from (("a default", each) for each in function.__defaults__ or ())
    yield from (function.__kwdefaults__ or {}).items()


def _wrapped(value: Any) -> list[Any]:
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, staticmethod | classmethod):
        return [value.__func__]
    own = getattr(value, "__dict__", {})
    return [own[name] for name in ("py_func", "__wrapped__", "func") if callable(own.get(name))]


def explained_functions(behavior: Behavior) -> list[FunctionType]:
    """Those that `why` looks into: the user's, or a stock behavior. Numba compiles some for itself."""
    reach, code = Reach([behavior]), behavior.function.__code__
    jitted = {id(getattr(value, "__dict__", {}).get("py_func")) for _, value, _ in reach.values.values()}
    is_stock = type(behavior) is Behavior and not code.co_filename.startswith(COMPOSED)
    return [
        each
        for each in reach.functions
        if not (id(each) in jitted or is_exposed(each) or is_generated(each.__code__))
        and (not is_animats_file(each.__code__.co_filename) or (is_stock and each is behavior.function))
    ]


class Reach:
    """What is `held` is reached through an object, which a world can't copy."""

    def __init__(self, behaviors: Iterable[Behavior]) -> None:
        self.functions: dict[FunctionType, list[Any]] = {}  # each with the containers that it names
        self.values: dict[int, tuple[str, Any, FunctionType]] = {}  # by id: a name, and who used it
        self.held: set[int] = set()
        self.modules: set[int] = set()  # the user's own
        self._words: set[str] = set()
        self.objects: dict[int, tuple[Any, FunctionType, str]] = {}  # the user's classes and their instances
        for each in behaviors:
            self._read(each.function, package_of(each.function), False)
        # A method may name further members of any object.
        known = 0
        while known != (known := len(self._words) + len(self.objects)):
            for owner, user, home in list(self.objects.values()):
                self._open(owner, user, home)

    def _read(self, function: FunctionType, home: str, held: bool) -> None:
        if function not in self.functions or (held and id(function) not in self.held):
            self.functions[function] = []
            self.held.update([id(function)] if held else [])
            self._words |= reading_of(function).words
            for name, value in references(function):
                self._meet(name, value, function, home, False)
                if held and isinstance(value, FunctionType | Behavior):
                    self._meet(name, value, function, home, True)

    def _meet(self, name: str, value: Any, user: FunctionType, home: str, held: bool, depth: int = 0) -> None:
        if value is None or type(value) in (int, float, str, bool) or depth > 8:
            return
        is_new = id(value) not in self.values
        self.values.setdefault(id(value), (name, value, user))
        if isinstance(value, Behavior):
            self._read(value.function, package_of(value.function), held)
        elif isinstance(value, FunctionType):
            if is_users(value, home):
                self._read(value, home, held)
        elif isinstance(value, ModuleType):
            if is_users(value, home):
                self.modules.add(id(value))
                for word in sorted(reading_of(user).words & vars(value).keys()):
                    self._meet(word, getattr(value, word), user, home, held, depth + 3)
        elif isinstance(value, (*CONTAINERS, tuple)):
            self.held.update([id(value)] if held else [])
            self.functions[user] += [] if isinstance(value, tuple) else [value]
            items = (
                value.values() if isinstance(value, dict) else () if isinstance(value, np.ndarray) else value
            )
            for _, each in zip(range(MOST_ITEMS), items, strict=False) if is_new or held or not depth else ():
                self._meet(name, each, user, home, held, depth + 1)
        elif is_new:
            for each in _wrapped(value):
                self._meet(name, each, user, home, True, depth + 1)
            if isinstance(value, SimpleNamespace) or is_users(
                value if isinstance(value, type) else type(value), home
            ):
                self.objects[id(value)] = value, user, home

    def _open(self, owner: Any, user: FunctionType, home: str) -> None:
        bases = (owner if isinstance(owner, type) else type(owner)).__mro__
        layers = [vars(base) for base in bases if is_users(base, home)] + [getattr(owner, "__dict__", {})]
        for name, member in [item for layer in layers for item in layer.items()]:
            if name in self._words or (name.startswith("__") and isinstance(member, FunctionType)):
                self._meet(name, member, user, home, True)
