"""Replaces globals with versions that keep Python's meaning, and refuses those that have none."""

import heapq
import operator
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from enum import Enum
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from numba.core import ir

from animat.compiler import arithmetic, arrays, constants, folds
from animat.compiler.errors import Unsupported
from animat.compiler.frontend import (
    Blocks,
    Origins,
    Translator,
    assignments,
    discard,
    is_expression,
    reads,
    statements,
)
from animat.compiler.overloads import overloaded
from animat.core import jit

SUBSTITUTES = arithmetic.SUBSTITUTES | arrays.SUBSTITUTES
HEAPS = (heapq.heappush, heapq.heappop, heapq.heapify)
FAITHFUL = frozenset(
    {
        *(len, range, enumerate, zip, iter, slice, tuple, set, dict, bool, int, float, str, ord, chr),
        *HEAPS,
        *arithmetic.FAITHFUL,
        *arrays.FAITHFUL,
        *arrays.REDUCTIONS,
        *arrays.UFUNCS,
    }
)
UNSTABLE = 'np.argsort puts equals in an order that depends on the processor; with kind="stable" it compiles'
PLAIN = (int, float, str, bytes, np.ndarray, np.generic, tuple, list, set, frozenset, Mapping, Enum)


def _is_trusted(value: Any) -> bool:
    """Numba's own wrappers run the same machine code wherever they are called from."""
    if isinstance(value, type) and not issubclass(value, str):
        return issubclass(value, BaseException | Enum | np.generic | tuple) or jit.is_exposed(value)
    return jit.is_exposed(value) or type(value).__module__.startswith("numba.")


def _checked(value: Any, name: str, loc: Any) -> Any:
    if type(value) is int and not arithmetic.LEAST <= value < -arithmetic.LEAST:
        raise Unsupported("it has a whole number of more than 64 bits", loc)
    if value is None or isinstance(value, PLAIN) or jit.is_exposed(type(value)):
        return constants.frozen(value)
    if value is ir.UNDEFINED:
        raise Unsupported(f"{name} is not defined when the world loads", loc)
    if isinstance(value, ModuleType):
        return value
    if not callable(value):
        raise Unsupported(
            f"{name} is a {type(value).__name__}; the numbers of a frozen dataclass or a dict compile", loc
        )
    for each, substitute in SUBSTITUTES.items():
        if each is value:
            return substitute
    if not (any(each is value for each in FAITHFUL) or _is_trusted(value)):
        instead = "; a NamedTuple compiles" if is_dataclass(value) else ""
        raise Unsupported(f"it uses {name}, which only the interpreter runs{instead}", loc)
    return value


def _remove_unused(blocks: Blocks) -> None:
    """Reading a constant has no effect. What is left of a module or a table is what compiled code needs."""
    while True:
        used = {each.name for statement in statements(blocks) for each in reads(statement)}
        unused = {
            id(each)
            for each in assignments(blocks)
            if each.target.name not in used
            and (
                isinstance(each.value, ir.Const | ir.Global | ir.FreeVar | ir.Var)
                or is_expression(each.value, "build_tuple")
                or (is_expression(each.value, "getattr") and each.value.attr in folds.METHODS)
            )
        }
        if not unused:
            return
        discard(blocks, unused)


def _rewritten(value: Any, origins: Origins, call: Callable[..., Any]) -> Any:
    """`call(function, *arguments)` adds a call before the statement, and returns its result."""
    if is_expression(value, "binop", "inplace_binop"):
        if value.fn in (operator.pow, operator.ipow):
            exponent = origins.constant(value.rhs)
            is_natural = type(exponent) is int and exponent >= 0
            base = call(arithmetic.scalar, value.lhs) if value.fn is operator.ipow else value.lhs
            return call(arithmetic.natural_power if is_natural else arithmetic.power, base, value.rhs)
        if value.fn is operator.matmul:
            return call(arrays.dot, value.lhs, value.rhs)
        if value.fn is operator.contains and is_expression(members := origins.only(value.lhs), "build_set"):
            if value.lhs.is_temp and members.items:
                members.op = "build_tuple"
    elif is_expression(value, "unary") and value.fn is operator.not_:
        value.value = call(bool, value.value)
    elif is_expression(value, "call") and value.args:
        function = origins.constant(value.func)
        for each in map(origins.only, value.list_vars()[1:] if function is np.array else ()):
            if isinstance(each, ir.Global) and any(each.value is kind for kind in (bool, int, float)):
                each.value = np.dtype(each.value).type
        if function is np.argsort and len(value.args) == 1:
            options = {name: origins.constant(each) for name, each in value.kws}
            if options not in ({"kind": "stable"}, {"kind": "mergesort"}, {"stable": True}):
                raise Unsupported(UNSTABLE, value.loc)
            return call(arrays.stable_argsort, *value.args)
        if function is enumerate and value.kws:
            value.args, value.kws = [*value.args, dict(value.kws)["start"]], ()
        if function is int and len(value.args) == 1:
            return call(arithmetic.whole, *value.args)
        if function is float and not isinstance(origins.constant(value.args[0]), str):
            return call(arithmetic.fraction, *value.args)
        if any(function is each for each in arrays.REDUCTIONS):
            value.args = [call(arrays.as_array, value.args[0]), *value.args[1:]]
        if origins.calls(value, enumerate, zip, iter):
            value.args = [call(looped, each) if _may_be_table(each, origins) else each for each in value.args]
    elif is_expression(value, "getiter") and _may_be_table(value.value, origins):
        value.value = call(looped, value.value)
    return value


def _may_be_table(variable: Any, origins: Origins) -> bool:
    return any(
        (isinstance(each, ir.Global | ir.FreeVar) and isinstance(each.value, Mapping))
        or isinstance(each, ir.Arg)
        or is_expression(each, "getitem", "static_getitem", "pair_first")
        for each in origins.all(variable)
    )


looped = overloaded("getiter", constants.to_loop_over)


def substitute(blocks: Blocks, new: Translator) -> None:
    origins = Origins(blocks)
    for block in blocks.values():
        body: list[Any] = []
        for each in block.body:
            if isinstance(each, ir.Assign):
                each.value = _rewritten(each.value, origins, partial(new.call, body, loc=each.loc))
            body.append(each)
        block.body = body
    _remove_unused(blocks)
    for each in assignments(blocks):
        if isinstance(each.value, ir.Const | ir.Global | ir.FreeVar) and each.value.value is not ...:
            name = getattr(each.value, "name", "a constant")
            if (value := _checked(each.value.value, name, each.loc)) is not each.value.value:
                each.value = ir.Global(name, value, each.loc)
