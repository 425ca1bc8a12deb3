"""What Numba's types don't tell about a function's variables."""

import operator
from typing import Any

from numba import types
from numba.core import ir

from animat.compiler import arithmetic, arrays
from animat.compiler.frontend import Blocks, Origins, assignments, is_expression, reads
from animat.compiler.narrowing import present
from animat.compiler.overloads import is_whole, unwrapped

COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
# These give a whole number for whole numbers.
CLOSED = [getattr(operator, name) for name in ("add", "sub", "mul", "floordiv", "mod", "neg", "pos")]
ITEMS = ("getitem", "static_getitem", "getiter", "iternext", "pair_first", "exhaust_iter")


def operator_of(expression: Any) -> Any:
    return expression.immutable_fn if expression.op == "inplace_binop" else expression.fn


class Facts:
    def __init__(self, blocks: Blocks, typemap: Any) -> None:
        self._blocks, self._origins, self.typemap = blocks, Origins(blocks), typemap
        # Floats here that Python may hold as whole numbers, like `x` in `x = 0 if tired else 0.5`.
        self.maybe_whole = self._spread(self._may_be_whole)
        # Numbers that Python may hold as NumPy's scalars.
        self.from_numpy = self._spread(self._is_from_numpy)

    def kind(self, variable: Any) -> Any:
        return unwrapped(self.typemap[variable.name])

    def function(self, call: Any) -> Any:
        """The global that a call is to."""
        return getattr(self.typemap[call.func.name], "typing_key", None)

    def method(self, call: Any) -> str | None:
        """The name of the method that a call is to."""
        return getattr(self._origins.only(call.func), "attr", None)

    def _spread(self, holds: Any) -> set[str]:
        names = set[str]()
        while found := {
            each.target.name
            for each in assignments(self._blocks)
            if each.target.name not in names and holds(each, names)
        }:
            names |= found
        return names

    def _may_be_whole(self, assignment: Any, known: set[str]) -> bool:
        value = assignment.value
        if not isinstance(self.kind(assignment.target), types.Float):
            return False
        if is_expression(value, "call"):
            operands = value.args if self.function(value) in (*arithmetic.KEEP_WHOLE, present) else []
        else:
            is_closed = (
                is_expression(value, "binop", "inplace_binop", "unary") and operator_of(value) in CLOSED
            )
            operands = reads(assignment) if is_closed or isinstance(value, ir.Var) else []
        return bool(operands) and all(each.name in known or is_whole(self.kind(each)) for each in operands)

    def _is_from_numpy(self, assignment: Any, known: set[str]) -> bool:
        value = assignment.value
        if isinstance(self.kind(assignment.target), types.Array):
            return True
        if is_expression(value, "call"):
            if (function := self.function(value)) is present:
                return value.args[0].name in known
            return value.func.name in known or any(function is each for each in arrays.ALL)
        if is_expression(value, "getattr"):
            return value.value.name in known and value.attr not in ("shape", "size", "ndim")
        if is_expression(value, *ITEMS):
            return value.value.name in known
        passes_on = isinstance(value, ir.Var) or is_expression(value, "binop", "inplace_binop", "unary")
        return passes_on and any(each.name in known for each in reads(assignment))
