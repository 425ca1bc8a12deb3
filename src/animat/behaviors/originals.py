"""Tells whether anything that behaviors were copied from has been replaced since."""

from collections.abc import Iterable
from itertools import chain, repeat
from operator import is_
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from animat.behaviors.functions import Behavior
from animat.behaviors.reach import Reach, reading_of, references

MISSING = object()
SCALARS = (bool, int, float, complex, str, bytes, range, type(None))
# `Reach` looks into those of these that are the user's own.
CODE = (Behavior, FunctionType, ModuleType, type, np.ufunc)


def is_constant(value: Any) -> bool:
    """Whether it can change only in ways that `Originals` notices."""
    if type(value) is BuiltinFunctionType:
        return isinstance(value.__self__, ModuleType)
    if type(value) in (tuple, frozenset):
        return all(type(each) in SCALARS or (type(each) is tuple and is_constant(each)) for each in value)
    return type(value) in SCALARS or isinstance(value, (*CODE, np.number))


class Originals:
    """All that was read, object by object. It keeps them alive, so that no other can take their place."""

    def __init__(self, behaviors: Iterable[Behavior], reach: Reach, copies: Iterable[FunctionType]) -> None:
        reached = [value for _, value, _ in reach.values.values()]
        owners = [*behaviors, *(each for each in reached if isinstance(each, Behavior))]
        self._owners = [*owners, *(each for each in reached if id(each) in reach.modules)]
        self._functions = [(each, reading_of(each).globals) for each in reach.functions]
        self._functions += ((each, ()) for each in copies)  # whose code is swapped during a traced turn
        self._parts = self._read()

    def _read(self) -> list[Any]:
        parts: list[Any] = []
        for members in map(vars, self._owners):
            parts += members
            parts += members.values()
        for function, names in self._functions:
            parts += function.__code__, function.__name__, function.__module__, function.__defaults__
            parts += map(function.__globals__.get, names, repeat(MISSING))
            if function.__closure__ or function.__kwdefaults__:
                parts += chain.from_iterable(references(function))
        return parts

    def are_unchanged(self) -> bool:
        parts = self._read()
        return len(parts) == len(self._parts) and all(map(is_, parts, self._parts))
