"""Raises where a variable is read before it is assigned. Numba would read whatever its memory holds."""

from functools import cache
from typing import Any

from numba.core import analysis, ir

from animat.compiler.errors import Unsupported
from animat.compiler.frontend import Blocks, Translator, assignments, reads, source_name, statements
from animat.core.jit import guarded


@cache
def _check_for(name: str) -> Any:
    message = f"cannot access local variable '{name}' where it is not associated with a value"

    @guarded
    def check(assigned: bool) -> None:
        if not assigned:
            raise UnboundLocalError(message)

    return check


def _carry(statement: Any, unassigned: set[str]) -> None:
    if isinstance(statement, ir.Assign):
        unassigned.discard(statement.target.name)
    elif isinstance(statement, ir.Del):
        unassigned.add(statement.value)


def _doubtful_reads(blocks: Blocks) -> dict[int, list[Any]]:
    """By the id of a statement, the variables that it reads and that some path leaves unassigned."""
    flow = analysis.compute_cfg_from_blocks(blocks)
    named = {each.name for statement in statements(blocks) for each in reads(statement) if not each.is_temp}
    at_entry = {label: set[str]() for label in blocks} | {min(blocks): named}
    doubtful, waiting = {}, list(blocks)
    while waiting:
        label = waiting.pop()
        unassigned = set(at_entry[label])
        for each in blocks[label].body:
            doubtful[id(each)] = [variable for variable in reads(each) if variable.name in unassigned]
            _carry(each, unassigned)
        for successor, _ in flow.successors(label):
            if not unassigned <= at_entry[successor]:
                at_entry[successor] |= unassigned
                waiting.append(successor)
    return doubtful


def check_reads(blocks: Blocks, new: Translator) -> None:
    """Give each doubtful variable a flag that says whether it is assigned, and remove every `ir.Del`."""
    doubtful, assigned = _doubtful_reads(blocks), {each.target.name for each in assignments(blocks)}
    flags = {each.name: new.temporary(each.loc) for variables in doubtful.values() for each in variables}

    def mark(name: str, value: bool, loc: Any) -> list[Any]:
        return [ir.Assign(ir.Const(value, loc), flags[name], loc)] if name in flags else []

    for label, block in blocks.items():
        body = (
            [each for name in flags for each in mark(name, False, block.loc)] if label == min(blocks) else []
        )
        for each in block.body:
            for variable in doubtful[id(each)]:
                if variable.name not in assigned:
                    raise Unsupported(f"nothing assigns {source_name(variable)}", each.loc)
                check, loc = new.temporary(each.loc), each.loc
                body.append(ir.Assign(ir.Global("check", _check_for(source_name(variable)), loc), check, loc))
                call = ir.Expr.call(check, [flags[variable.name]], (), loc)
                body.append(ir.Assign(call, new.temporary(loc), loc))
            if isinstance(each, ir.Del):
                body += mark(each.value, False, each.loc)
            else:
                body += [
                    each,
                    *(mark(each.target.name, True, each.loc) if isinstance(each, ir.Assign) else ()),
                ]
        block.body = body
