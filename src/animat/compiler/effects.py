"""Finds the lists, dicts, sets and arrays that functions may change. In doubt, they may."""

import bisect
import math
import operator
from collections.abc import Collection, Iterable, Mapping
from types import FunctionType
from typing import Any

import numpy as np
from numba.core import ir

from animat.compiler import arrays, folds, substitution
from animat.compiler.errors import Unsupported
from animat.compiler.frontend import Blocks, Origins, is_expression, statements
from animat.compiler.inlining import Inliner
from animat.core import jit

# What a method or a function gives, in levels of nesting more than it was given. NOTHING is a fresh value.
NOTHING = -math.inf
READING_METHODS = {
    **dict.fromkeys((*arrays.ATTRIBUTES, "index", "count", "tolist", "keys"), NOTHING),
    **dict.fromkeys(("T", "reshape", "ravel", "values"), 0),
    "get": -1,
    "items": 1,
}
READING_FUNCTIONS = {
    **dict.fromkeys((*substitution.FAITHFUL, *substitution.SUBSTITUTES, *folds.FOLDS), NOTHING),
    **dict.fromkeys((print, np.argsort), NOTHING),
    **dict.fromkeys((iter, tuple, np.asarray, np.ravel, np.reshape, np.flip), 0),
    enumerate: 1,
    zip: 1,
}
for _writer in (*substitution.HEAPS, bisect.insort):
    del READING_FUNCTIONS[_writer]

# For each container that a variable may hold all or part of, by id: the levels of nesting in that part.
Held = dict[int, float]


def children(value: Any) -> Iterable[Any]:
    return (
        value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | set) else ()
    )


def _nesting(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return max(value.ndim, 1)
    inner = max(map(_nesting, children(value)), default=0)
    return inner + 1 if inner or isinstance(value, list | dict | set) else 0


def _shifted(held: Held, levels: float) -> Held:
    return {root: min(depth + levels, 8) for root, depth in held.items() if depth + levels > 0}


class Effects:
    """`changed` gathers the ids of `containers` as `visit` is called."""

    def __init__(
        self, containers: Iterable[Any], functions: Collection[Any], methods: Collection[str]
    ) -> None:
        """`functions` are the user's, and `methods` are known not to change their arguments."""
        self.changed: set[int] = set()
        self._functions = functions
        self._methods = {*methods, *READING_METHODS} - {each.__name__ for each in functions}
        self._roots: dict[int, set[int]] = {}  # by id, the containers that a value is or is in
        self._arrays = {id(each) for each in containers if isinstance(each, np.ndarray)}
        self._visited: dict[Any, Held] = {}
        for container in containers:
            self._note(container, id(container))

    def _note(self, value: Any, root: int) -> None:
        if isinstance(value, list | dict | set | tuple | np.ndarray):
            self._roots.setdefault(id(value), set()).add(root)
            for each in children(value):
                self._note(each, root)

    def visit(self, function: FunctionType, arguments: Mapping[str, Held] = {}) -> Held:
        """Give what it may return. Raises `Unsupported` if its code can't be followed."""
        key = function, repr(arguments)
        if key not in self._visited:
            self._visited[key] = {}
            self._visited[key] = _Flow(self, Inliner(function).run(), arguments).settle()
        return self._visited[key]


class _Flow:
    def __init__(self, effects: Effects, blocks: Blocks, arguments: Mapping[str, Held]) -> None:
        self._effects, self._blocks, self._arguments = effects, blocks, arguments
        self._origins, self._held = Origins(blocks), dict[str, Held]()

    def settle(self) -> Held:
        before = None
        while before != (before := repr(self._held)):
            for each in statements(self._blocks):
                self._statement(each)
        return self._held.get("return", {})

    def _of(self, *variables: Any) -> Held:
        merged: Held = {}
        for each in variables:
            _merge(merged, self._held.get(each.name, {}))
        return merged

    def _change(self, *variables: Any) -> Held:
        self._effects.changed.update(self._of(*variables))
        return {}

    def _statement(self, each: Any) -> None:
        if isinstance(each, ir.Assign):
            _merge(self._held.setdefault(each.target.name, {}), self._value(each.value))
        elif isinstance(each, ir.Return):
            _merge(self._held.setdefault("return", {}), self._of(each.value))
        elif isinstance(each, ir.SetItem):
            self._change(each.target, each.value)
        elif isinstance(each, ir.SetAttr):
            # A trait takes a copy.
            is_trait = getattr(self._origins.only(each.target), "attr", None) == "traits"
            self._change(each.target, *([] if is_trait else [each.value]))
        elif isinstance(each, ir.DelItem):
            self._change(each.target)

    def _value(self, value: Any) -> Held:
        if isinstance(value, ir.Var):
            return self._of(value)
        if isinstance(value, ir.Arg):
            return self._arguments.get(value.name, {})
        if isinstance(value, ir.Global | ir.FreeVar):
            roots = self._effects._roots.get(id(value.value), ())
            return _shifted(dict.fromkeys(roots, _nesting(value.value)), 0) if roots else {}
        if isinstance(value, ir.Yield):
            return self._change(value.value)
        return self._expression(value) if isinstance(value, ir.Expr) else {}

    def _expression(self, value: Any) -> Held:
        match value.op:
            case "getiter" if isinstance(self._origins.constant(value.value), dict):
                return {}  # its keys
            case "cast" | "getiter" | "iternext" | "exhaust_iter":
                return self._of(value.value)
            case "pair_first" | "static_getitem":
                return _shifted(self._of(value.value), -1)
            case "getitem":
                return self._item(self._of(value.value), self._origins.only(value.index))
            case "build_tuple":
                return _shifted(self._of(*value.items), 1)
            case "getattr" if value.attr == "copy":
                return self._inside(self._of(value.value))
            case "getattr" if value.attr in READING_METHODS:
                return _shifted(self._of(value.value), READING_METHODS[value.attr])
            case "inplace_binop":
                return self._change(value.lhs) | self._inside(self._of(value.rhs))
            case "binop" if value.fn in (operator.add, operator.mul, operator.or_):
                return self._inside(self._of(value.lhs, value.rhs))
            case "binop" | "unary" | "pair_second":
                return {}
            case "call":
                return self._call(value)
        return self._change(*value.list_vars())

    def _inside(self, held: Held) -> Held:
        """What a shallow copy still shares."""
        return {
            root: depth for root, depth in held.items() if depth > 1 and root not in self._effects._arrays
        }

    def _item(self, held: Held, index: Any) -> Held:
        parts = [*map(self._origins.only, index.items)] if is_expression(index, "build_tuple") else [index]
        slices = [
            is_expression(each, "call") and self._origins.constant(each.func) is slice for each in parts
        ]
        views = {root: depth for root, depth in held.items() if root in self._effects._arrays}
        others = {root: depth for root, depth in held.items() if root not in views}
        return _shifted(views, -slices.count(False)) | (
            self._inside(others) if any(slices) else _shifted(others, -1)
        )

    def _call(self, call: Any) -> Held:
        function, method = self._origins.constant(call.func), self._origins.only(call.func)
        given = [*call.args, *(each for _, each in call.kws), *filter(None, [call.vararg])]
        function = getattr(function, "function", getattr(function, "py_func", function))
        if any(function is each for each in self._effects._functions) and not call.vararg:
            named = dict(zip(function.__code__.co_varnames, call.args, strict=False)) | dict(call.kws)
            try:
                return self._effects.visit(
                    function, {name: self._of(each) for name, each in named.items() if self._of(each)}
                )
            except Unsupported:
                return self._change(*given)
        if is_expression(method, "getattr") and method.attr in self._effects._methods:
            if method.attr in ("sample", "shuffled"):
                return self._inside(self._of(*given))
            passed_on = {"choice": -1, "get": 0}.get(method.attr, NOTHING)
            return self._of(call.func) | _shifted(self._of(*given), passed_on)
        if any(function is each for each in (folds.plain, folds.in_any_order)):
            return self._of(*given)
        if function is folds.pairs_in:  # a dict's items or else pairs, of which `dict` keeps the values
            return _shifted(self._of(*given), 1)
        writes = "out" in dict(call.kws) or (isinstance(function, np.ufunc) and len(given) > function.nin)
        levels = next((levels for each, levels in READING_FUNCTIONS.items() if each is function), None)
        if writes or (levels is None and not jit.is_exposed(function)):
            return self._change(*given)
        return _shifted(self._of(*given), NOTHING if levels is None else levels)


def _merge(into: Held, held: Held) -> None:
    for root, depth in held.items():
        into[root] = max(into.get(root, 0), depth)
