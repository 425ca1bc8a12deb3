"""Refuses typed code that Numba would accept and run otherwise than Python does."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import types
from numba.core import ir

from animat.compiler import arithmetic, arrays
from animat.compiler.constants import is_table
from animat.compiler.errors import Unsupported
from animat.compiler.facts import CLOSED, COMPARISONS, Facts, operator_of
from animat.compiler.frontend import Blocks, statements
from animat.compiler.overloads import is_whole, unwrapped

ORDINARY = (types.int64, types.float64, types.boolean)
METHODS = {
    types.Array: arrays.ATTRIBUTES,
    types.Number: ("real",),
    types.Set: ("add", "discard", "remove", "clear", "copy", "update"),
    types.DictType: ("get", "keys", "values", "items", "clear", "copy"),
}
NARROW = "it computes with NumPy's {}; int() or float() of it compiles"
FRACTION = "it has a float where a whole number is needed"
SET_ORDER = (
    "it loops over a set, whose order may differ from run to run; sorted(...) of it, with no key, compiles"
)
TABLE_KEYS = "it loops over a global dict here; with .keys() it compiles"


def _element(kind: Any) -> Any:
    return kind.dtype if isinstance(kind, types.Array) else kind


def _is_tile_of_a_rule(kind: Any) -> bool:
    """Numba's dicts compare keys by their bytes, in which the rule's own tile differs from an equal one."""
    members = getattr(kind, "members", {})
    return "_is_own" in members and members["_symbols"].owner.vocabulary.on_tiles


def _is_narrow(kind: Any) -> bool:
    return isinstance(_element(kind), types.Number) and _element(kind) not in ORDINARY


def _is_cut(given: Any, wanted: Any, to: type = types.Integer) -> bool:
    """Whether Numba would cut a float to a whole number or, with `to`, any number to a flag."""
    given, wanted = unwrapped(given), unwrapped(wanted)
    if isinstance(given, types.BaseTuple) and isinstance(wanted, types.BaseTuple):
        return any(_is_cut(*pair, to) for pair in zip(given, wanted, strict=False))
    return isinstance(given, types.Float if to is types.Integer else types.Number) and isinstance(wanted, to)


def _storing(value: Any, held: Any) -> Iterator[str]:
    if _is_cut(value, held):
        yield "it puts a float among whole numbers; start them as floats, such as 0.0"
    if _is_cut(value, held, types.Boolean):
        yield "it puts a number among flags"


class _Vet:
    def __init__(self, facts: Facts, calltypes: Any) -> None:
        self._facts, self._kind, self._calltypes = facts, facts.kind, calltypes

    def objections(self, statement: Any) -> Iterator[str]:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            yield from self._setitem(statement)
        elif isinstance(statement, ir.Assign):
            if isinstance(_element(self._kind(statement.target)), types.Complex):
                yield "it has a complex number"
            if _is_tile_of_a_rule(getattr(self._kind(statement.target), "key_type", None)):
                yield "in a tile rule, a dict's keys compile as (tile.x, tile.y) and not as tiles"
            if isinstance(statement.value, ir.Expr):
                yield from getattr(self, f"_{statement.value.op}", lambda _: ())(statement.value)

    def _setitem(self, statement: Any) -> Iterator[str]:
        target, value = self._kind(statement.target), self._kind(statement.value)
        index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
        yield from self._index(target, self._kind(index))
        if isinstance(target, types.DictType):
            yield from _storing(value, target.value_type)
        elif isinstance(target, types.List):
            is_slice = isinstance(self._kind(index), types.SliceType)
            yield from _storing(getattr(value, "dtype", value) if is_slice else value, target.dtype)

    def _index(self, owner: Any, index: Any) -> Iterator[str]:
        if isinstance(owner, types.DictType):
            yield from _storing(index, owner.key_type)
        elif isinstance(owner, types.Array):
            for part in map(unwrapped, index if isinstance(index, types.BaseTuple) else [index]):
                is_indices = isinstance(part, types.Array) and is_whole(part.dtype)
                if not (is_indices or isinstance(part, types.Integer | types.SliceType)):
                    yield "an array's index compiles if it is made of whole numbers, slices and arrays"
        elif isinstance(owner, types.Sequence | types.BaseTuple) and isinstance(index, types.Float):
            yield FRACTION

    def _getitem(self, expression: Any) -> Iterator[str]:
        index = expression.index if expression.op == "getitem" else expression.index_var
        if index is not None:
            yield from self._index(self._kind(expression.value), self._kind(index))
            yield from self._passing([expression.value, index], self._calltypes[expression])

    _static_getitem = _getitem

    def _getattr(self, expression: Any) -> Iterator[str]:
        for owner, allowed in METHODS.items():
            if isinstance(self._kind(expression.value), owner) and expression.attr not in allowed:
                yield f"it uses .{expression.attr}, which only the interpreter runs"

    def _getiter(self, expression: Any) -> Iterator[str]:
        if isinstance(self._kind(expression.value), types.Set):
            yield SET_ORDER
        if is_table(self._kind(expression.value)):
            yield TABLE_KEYS

    _exhaust_iter = _getiter

    def _binop(self, expression: Any) -> Iterator[str]:
        operands, function = expression.list_vars(), operator_of(expression)
        kinds = [*map(self._kind, operands)]
        elements = [*map(_element, kinds)]
        for kind in filter(_is_narrow, elements):
            if function not in (*COMPARISONS, operator.not_) or not is_whole(kind) or kind == types.uint64:
                yield NARROW.format(kind)
        if function is operator.invert and kinds == [types.boolean]:
            yield "it applies ~ to a flag; `not` compiles"
        if function in CLOSED and all(each == types.boolean for each in kinds):
            if any(each.name in self._facts.from_numpy for each in operands):
                yield NARROW.format("flags")
        if function in (operator.is_, operator.is_not) and not {types.none, types.boolean} & {*kinds}:
            yield "it compares with `is`"
        if function is operator.contains:
            owner = self._kind(expression.lhs)
            held = getattr(owner, "key_type", owner.dtype if isinstance(owner, types.Set) else None)
            yield from [FRACTION] * _is_cut(self._kind(expression.rhs), held or types.none)
        if expression.op == "inplace_binop" and isinstance(owner := self._kind(expression.lhs), types.List):
            yield from _storing(getattr(self._kind(expression.rhs), "dtype", types.none), owner.dtype)
        if expression.op == "inplace_binop" and isinstance(kinds[0], types.Array):
            is_wider = function is operator.truediv or elements[-1] not in (elements[0], types.boolean)
            if elements[0] != types.float64 and is_wider:
                yield "it puts floats in an array of whole numbers"
        yield from self._passing(operands, self._calltypes[expression])

    _inplace_binop = _unary = _binop

    def _call(self, call: Any) -> Iterator[str]:
        function, signature = self._facts.function(call), self._calltypes[call]
        kinds, callee = [*map(self._kind, call.args)], self._kind(call.func)
        if function is str and not (kinds and kinds[0] in (types.int64, types.unicode_type)):
            yield "it makes text of something other than a whole number"
        is_ordered = function in (enumerate, zip, iter, tuple) or self._facts.method(call) == "extend"
        if is_ordered and any(isinstance(each, types.Set) for each in kinds):
            yield SET_ORDER
        if (is_ordered or function is set) and any(map(is_table, kinds)):
            yield TABLE_KEYS
        if isinstance(function, np.ufunc) and (call.kws or len(kinds) != function.nin):
            yield f"it gives {function.__name__} an array to write to"
        if isinstance(function, np.ufunc) or function in arithmetic.KEEP_WHOLE:
            yield from (NARROW.format(_element(each)) for each in kinds if _is_narrow(each))
        if function is np.power and all(is_whole(_element(each)) for each in kinds):
            yield "np.power of whole numbers doesn't compile; ** does"
        if isinstance(callee, types.NumberClass) and isinstance(callee.dtype, types.Integer):
            yield f"it uses np.{callee.dtype} as a function; int() compiles"
        if isinstance(owner := getattr(callee, "this", None), types.DictType) and kinds:
            wanted = owner.key_type, owner.value_type
            yield from [FRACTION] * any(map(_is_cut, kinds, wanted))
        named = list(signature.pysig.parameters) if signature.pysig else []
        by_name = [(each, signature.args[named.index(name)]) for name, each in call.kws if name in named]
        yield from (FRACTION for each, wanted in by_name if _is_cut(self._kind(each), wanted))
        yield from self._passing(call.args, signature)

    def _passing(self, arguments: Any, signature: Any) -> Iterator[str]:
        if signature and any(map(_is_cut, map(self._kind, arguments), signature.args)):
            yield FRACTION


def vet(blocks: Blocks, facts: Facts, calltypes: Any) -> None:
    checker = _Vet(facts, calltypes)
    for each in statements(blocks):
        for reason in checker.objections(each):
            raise Unsupported(reason, each.loc)
