"""Gives a variable its plain type once a test has shown that it is not None. Numba would keep "or None"."""

import operator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.imputils import impl_ret_borrowed, lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global

from animat.compiler.frontend import Blocks, Origins, Translator, assignments, is_expression


def present(value: Any) -> Any:
    """Stands in compiled code for a value that is not None."""


@infer_global(present)
class _Present(AbstractTemplate):
    prefer_literal = True

    def generic(self, args: Any, keywords: Any) -> Any:
        kind = args[0].type if isinstance(args[0], types.Optional) else args[0]
        return kind(kind)


@lower_builtin(present, types.Any)
def _unchanged(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return impl_ret_borrowed(context, builder, signature.return_type, values[0])


def _tested(block: Any, origins: Origins) -> tuple[Any, str]:
    """The variable that a block's branch tests, and the edge on which it is not None."""
    assigned = {each.target.name: each.value for each in assignments({0: block})}
    tested = block.terminator.cond
    while is_expression(call := assigned.pop(tested.name, None), "call") and call.args:
        if origins.constant(call.func) is not bool:
            break
        tested = call.args[0]
    if is_expression(call, "binop") and call.fn in (operator.is_, operator.is_not):
        if origins.constant(call.rhs) is None:
            return call.lhs, "falsebr" if call.fn is operator.is_ else "truebr"
    return tested, "truebr"


def _holders(block: Any, variable: Any) -> list[Any]:
    """The named variables that hold the same as this one at a block's end, as both do after `x := f()`."""
    values, variables = dict[str, Any](), {variable.name: variable}
    for each in assignments({0: block}):
        is_copy = isinstance(each.value, ir.Var)
        if is_copy:
            variables[each.value.name] = each.value
        variables[each.target.name] = each.target
        values[each.target.name] = values.setdefault(each.value.name, object()) if is_copy else object()
    value = values.setdefault(variable.name, object())
    return [each for name, each in variables.items() if values[name] is value and not each.is_temp]


def _may_narrow(variable: Any, origins: Origins) -> bool:
    """An empty container gets its type from what is later put in it, and must stay one variable for that."""
    found = origins.all(variable)
    return not all(is_expression(each, "binop", "inplace_binop", "unary") for each in found) and not any(
        is_expression(each, "build_list", "build_map", "build_set")
        or (is_expression(each, "call") and any(origins.constant(each.func) is kind for kind in (set, dict)))
        for each in found
    )


def narrow(blocks: Blocks, new: Translator) -> None:
    origins = Origins(blocks)
    for block in [each for each in blocks.values() if isinstance(each.terminator, ir.Branch)]:
        branch, (tested, edge) = block.terminator, _tested(block, origins)
        if holders := [each for each in _holders(block, tested) if _may_narrow(each, origins)]:
            loc, label = branch.loc, next(new.labels)
            named = ir.Assign(ir.Global("present", present, loc), new.temporary(loc), loc)
            steps = (ir.Assign(ir.Expr.call(named.target, [each], (), loc), each, loc) for each in holders)
            blocks[label] = new.block(loc, named, *steps, ir.Jump(getattr(branch, edge), loc))
            setattr(branch, edge, label)
