"""Holds a plugin's compiled code to its annotations. Numba would convert to them where Python doesn't."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.errors import TypingError

# How diagnostics find this pass's refusal among all that Numba adds to it.
REFUSAL = re.compile(r"it (?:returns|passes|sets) an? \w+ [^\n\x1b]*; convert it, [^\n\x1b]*")


def is_outside(function: Callable[..., Any]) -> bool:
    """Whether it was written outside animat, whose own tests can't have checked it."""
    return not (function.__module__ or "animat.").startswith("animat.")


def _loss(given: Any, wanted: Any) -> tuple[str, str] | None:
    """The words for both types, if converting one to the other could change a value."""
    given = given.type if isinstance(given, types.Optional) else given
    if isinstance(given, types.Float) and isinstance(wanted, types.Integer):
        return "a float", "int"
    if isinstance(given, types.Number) and isinstance(wanted, types.Boolean):
        return "a float" if isinstance(given, types.Float) else "an int", "bool"
    return None


def _conversions(statement: Any, state: Any) -> Iterator[tuple[str, Any, Any]]:
    """What a statement does with each value that it converts, the value, and the type that it gets."""
    if isinstance(statement, ir.SetAttr):
        owner, wanted = state.calltypes[statement].args
        if not isinstance(owner, types.Record):  # NumPy converts what is put in a field, too
            yield f"sets {{}} as {statement.attr}, which is", statement.value, wanted
    expression: Any = statement.value if isinstance(statement, ir.Assign) else None
    operation = expression.op if isinstance(expression, ir.Expr) else None
    if operation == "cast":
        yield "returns {} where its annotation says", expression.value, state.return_type
    elif operation == "call" and (signature := state.calltypes[expression]).pysig:
        declared = signature.pysig.parameters
        given = dict(zip(declared, expression.args, strict=False)) | dict(expression.kws)
        for name, wanted in zip(declared, signature.args, strict=False):
            if name in given and declared[name].annotation in (int, bool):
                yield f"passes {{}} as {name}, which is annotated", given[name], wanted


@register_pass(mutates_CFG=False, analysis_only=True)
class RefuseLosses(AnalysisPass):
    _name = "animat_refuse_losses"

    def __init__(self) -> None:
        AnalysisPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for statement in (each for block in state.func_ir.blocks.values() for each in block.body):
            for what, value, wanted in _conversions(statement, state):
                if loss := _loss(state.typemap[value.name], wanted):
                    given, declared = loss
                    fix = f"convert it, as with {declared}(), or change that type"
                    raise TypingError(f"it {what.format(given)} {declared}; {fix}", statement.loc)
        return False
