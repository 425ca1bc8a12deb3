"""Puts the dicts and nested lists that a function makes in forms whose types Numba can infer."""

import operator
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numba import types
from numba.core import ir

from animat.compiler import folds
from animat.compiler.constants import record_with
from animat.compiler.errors import Unsupported
from animat.compiler.frontend import (
    Blocks,
    Origins,
    Translator,
    assignments,
    is_expression,
    reads,
    statements,
)
from animat.compiler.overloads import itself, overloaded
from animat.core.jit import guarded

PASSED_ON = "a Counter or a defaultdict compiles for lookups and loops, within the function that makes it"
# These treat a Counter or a defaultdict as they do any dict.
BLIND_TO_DEFAULTS = (len, bool, enumerate, zip, folds.plain, folds.pairs_in, folds.in_any_order)


def _uses_as_plain(statement: Any, table: Any, origins: Origins) -> bool:
    if isinstance(statement, ir.SetItem):
        return statement.value.name != table.name
    value: Any = statement.value if isinstance(statement, ir.Assign) else None
    if is_expression(value, "call"):
        return origins.calls(value, *BLIND_TO_DEFAULTS)
    if is_expression(value, "binop"):
        return value.fn is operator.contains
    if is_expression(value, "unary"):
        return value.fn is operator.not_
    if is_expression(value, "getattr"):
        return value.attr != "copy"
    return isinstance(value, ir.Var) or is_expression(value, "getiter")


def _drop_marks(blocks: Blocks) -> None:
    """The inliner has given each lookup its default. Any use that it could not see would lose that."""
    origins = Origins(blocks)
    marks = [it for it in assignments(blocks) if origins.calls(it.value, folds.defaulting, folds.plain)]
    for each in statements(blocks) if marks else ():
        for variable in reads(each):
            is_marked = any(origins.calls(made, folds.defaulting) for made in origins.all(variable))
            if is_marked and not _uses_as_plain(each, variable, origins):
                raise Unsupported(PASSED_ON, each.loc)
    for each in marks:
        each.value = each.value.args[0]


def _place(statement: Any, block: Any) -> int:
    return next(at for at, each in enumerate(block.body) if each is statement)


def _written_out(blocks: Blocks, new: Translator) -> None:
    """Numba's type for a list or a dict that is written out holds its contents, and then fits few uses."""
    origins = Origins(blocks)
    for block in blocks.values():
        body: list[Any] = []
        for each in block.body:
            call = partial(new.call, body, loc=each.loc)
            if isinstance(each, ir.SetItem):
                if any(is_expression(made, "build_list") and made.items for made in origins.all(each.value)):
                    each.value = call(_without_contents, each.value)
            elif isinstance(each, ir.Assign) and is_expression(each.value, "build_map") and each.value.items:
                keys, values = zip(*each.value.items, strict=True)
                parts = (
                    new.hold(body, ir.Expr.build_tuple([*it], each.loc), each.loc) for it in (keys, values)
                )
                names = tuple(map(origins.constant, keys))
                each.value = call(_dict_maker(names if {*map(type, names)} == {str} else ()), *parts)
            body.append(each)
        block.body = body


_without_contents = overloaded("list", lambda kind: itself)


@guarded
def _dict(keys: Any, values: Any) -> Any:
    table = {}
    for at in range(len(keys)):
        table[keys[at]] = values[at]
    return table


def _of_floats(keys: Any, values: Any) -> Any:
    return _dict(keys, np.array(values))


@cache
def _dict_maker(names: tuple[str, ...]) -> Any:
    """For a dict that is written out, with its keys if they are known to be words."""
    record = record_with(names)

    def _record(keys: Any, values: Any) -> Any:
        return record(keys, values)

    def choose(keys: Any, values: Any) -> Any:
        kinds = {*map(types.unliteral, values)}
        if len({*map(types.unliteral, keys)}) == 1 and (
            len(kinds) == 1 or kinds == {types.int64, types.float64}
        ):
            return _dict if len(kinds) == 1 else _of_floats
        return _record if names and len({*names}) == len(names) else None

    return overloaded("dict", choose)


@guarded
def _copy(pattern: Any) -> Any:
    return pattern.copy()


@guarded
def _never() -> bool:
    return False


def _method_calls(blocks: Blocks, origins: Origins) -> Iterator[tuple[Any, Any]]:
    """Each statement that appends or adds one item, and the method that it calls."""
    for each in assignments(blocks):
        if is_expression(each.value, "call") and len(each.value.args) == 1:
            method = origins.only(each.value.func)
            if is_expression(method, "getattr") and method.attr in ("append", "add"):
                yield each, method


def _type_inner_containers(blocks: Blocks, new: Translator) -> None:
    """In `groups[key] = []`, Numba can't learn the list's type from `groups[key].append(item)`.

    So such lists and sets are copies of an empty pattern, to which a branch never taken adds the item.
    """
    origins = Origins(blocks)
    calls = list(_method_calls(blocks, origins))
    filled = {id(made) for _, method in calls for made in origins.all(method.value)}
    stored = [(each.target, each.value) for each in statements(blocks) if isinstance(each, ir.SetItem)]
    stored += [(method.value, each.value.args[0]) for each, method in calls]
    pairs = [(origins.only(outer), origins.only(inner)) for outer, inner in stored]
    for each in assignments(blocks):
        if is_expression(each.value, "build_map"):
            pairs += [(each.value, origins.only(inner)) for _, inner in each.value.items]
        elif is_expression(each.value, "build_list"):
            pairs += [(each.value, origins.only(inner)) for inner in each.value.items]
        elif len(either := origins.all(each.target)) == 2:  # as in `groups.get(key, [])`
            pairs += [
                (origins.only(it.value), or_)
                for it, or_ in (either, either[::-1])
                if is_expression(it, "getitem")
            ]
    empty: dict[int, list[Any]] = {}  # by the id of the container that they are put in
    for outer, made in pairs:
        is_empty = is_expression(made, "build_list") and not made.items
        if (is_empty or (origins.calls(made, set) and not made.args)) and id(made) not in filled:
            empty.setdefault(id(outer), []).append(made)
    empty.pop(id(None), None)
    patterns: dict[int, Any] = {}
    for statement, method in calls:
        item = origins.only(method.value)
        if is_expression(item, "getitem") and (outer := id(origins.only(item.value))) in empty:
            if outer not in patterns:
                patterns[outer] = _make_pattern(blocks, new, empty[outer])
            _pretend_to_add(blocks, new, statement, ir.Expr.getattr(patterns[outer], method.attr, method.loc))


def _make_pattern(blocks: Blocks, new: Translator, empty: list[Any]) -> Any:
    loc, start = empty[0].loc, list[Any]()
    if is_expression(empty[0], "build_list"):
        pattern = new.hold(start, ir.Expr.build_list([], loc), loc)
    else:
        pattern = new.call(start, set, loc=loc)
    for block in blocks.values():
        body: list[Any] = []
        for each in block.body:
            if isinstance(each, ir.Assign) and any(each.value is made for made in empty):
                each.value = new.call(body, _copy, pattern, loc=each.loc)
            body.append(each)
        block.body = body
    blocks[min(blocks)].body[:0] = start
    return pattern


def _pretend_to_add(blocks: Blocks, new: Translator, statement: Any, method: Any) -> None:
    block = next(block for block in blocks.values() if any(each is statement for each in block.body))
    at, loc = _place(statement, block), statement.loc
    aside, rest, unreached = next(new.labels), next(new.labels), list[Any]()
    new.hold(unreached, ir.Expr.call(new.hold(unreached, method, loc), statement.value.args[:], (), loc), loc)
    blocks[aside] = new.block(loc, *unreached, ir.Jump(rest, loc))
    blocks[rest], block.body = new.block(loc, *block.body[at:]), block.body[:at]
    block.body.append(ir.Branch(new.call(block.body, _never, loc=loc), aside, rest, loc))


def settle_containers(blocks: Blocks, new: Translator) -> None:
    _drop_marks(blocks)
    _type_inner_containers(blocks, new)
    _written_out(blocks, new)
