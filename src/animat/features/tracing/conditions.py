"""Reads a call's text, and the conditions around it, from the source."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile
from types import CodeType
from typing import Any

from animat.behaviors.callsites import CallSite
from animat.features.tracing.reports import ActingCall, EnclosingTest
from animat.features.tracing.source import FunctionSource, NoSource, definition, source_of

LEAVING = (ast.Return, ast.Raise, ast.Continue, ast.Break)
Lineage = tuple[Any, ...]  # a node, after all that enclose it


def _lineages(node: ast.AST, above: Lineage = ()) -> Iterator[Lineage]:
    yield (lineage := (*above, node))
    for child in ast.iter_child_nodes(node):
        yield from _lineages(child, lineage)


def loop_text(source: FunctionSource, loop: ast.For | ast.comprehension) -> str:
    return f"for {source.text(loop.target)} in {source.text(loop.iter)}"


def case_text(source: FunctionSource, match: ast.Match, case: ast.match_case) -> str:
    return f"match {source.text(match.subject)}, case {source.text(case.pattern)}"


def _around(source: FunctionSource, parent: Any, child: Any) -> Iterator[EnclosingTest]:
    def test(node: ast.expr, held: bool) -> EnclosingTest:
        return EnclosingTest(node.lineno, source.text(node), held)

    field, block = next(
        (name, listed)
        for name, value in ast.iter_fields(parent)
        if child in (listed := value if isinstance(value, list) else [value])
    )
    earlier = [*takewhile(lambda each: each is not child, block)]
    match parent, field:
        case (ast.If() | ast.IfExp(), "body" | "orelse") | (ast.While(), "body"):
            yield test(parent.test, field == "body")
        case ast.For(), "body":
            yield EnclosingTest(parent.lineno, loop_text(source, parent), None)
        case ast.BoolOp(), "values":
            yield from (test(each, isinstance(parent.op, ast.And)) for each in earlier)
        case ast.Match(), "cases":
            yield EnclosingTest(child.pattern.lineno, case_text(source, parent, child), None)
        case ast.match_case(guard=ast.expr() as guard), "body":
            yield test(guard, True)
        case _, "elt":
            for loop in parent.generators:
                yield EnclosingTest(loop.iter.lineno, loop_text(source, loop), None)
                yield from (test(each, True) for each in loop.ifs)
    for each in earlier:  # what follows `if ...: return` is its `else`
        while isinstance(each, ast.If) and isinstance(each.body[-1], LEAVING):
            yield test(each.test, False)
            each = each.orelse[0] if each.orelse else None


def _conditions(source: FunctionSource, lineage: Sequence[Any], codes: list[CodeType]) -> list[EnclosingTest]:
    """If only one place among `codes` names the function, those around that place come first."""
    own = [each for pair in pairwise(lineage) for each in _around(source, *pair)]
    codes = [each for each in codes if each is not source.code]
    with suppress(NoSource):
        uses = [
            (caller, found)
            for caller in map(source_of, codes)
            for found in _lineages(definition(caller))
            if source.code.co_name in (getattr(found[-1], "id", None), getattr(found[-1], "attr", None))
        ]
        if len(uses) == 1 and getattr(uses[0][1][-2], "func", None) is uses[0][1][-1]:
            return _conditions(*uses[0], codes) + own
    return own


def describe(site: CallSite, callers: list[CodeType]) -> ActingCall:
    """`callers` are the functions that may have called the site's."""
    where = site.function, site.file, site.line, site.method
    if site.code is None:
        return ActingCall(*where, None, [], f"{site.function} has changed since the world was saved")
    try:
        source = source_of(site.code)
    except NoSource as cause:
        return ActingCall(*where, None, [], str(cause))
    found = [
        lineage[:-1] if getattr(lineage[-2], "func", None) is node else lineage
        for lineage in _lineages(definition(source))
        if isinstance(node := lineage[-1], ast.Attribute) and (node.end_lineno, node.attr) == site.place[1:]
    ]
    # Calls of one method on one line share a site, which stands for what holds them all.
    shared = takewhile(lambda nodes: len(set(nodes)) == 1, zip(*found, strict=False))
    lineage = [nodes[0] for nodes in shared] or [definition(source)]
    is_expression = isinstance(lineage[-1], ast.expr)
    text = source.text(lineage[-1]) if is_expression else source.lines[site.line - 1].strip()
    return ActingCall(*where, text, _conditions(source, lineage, callers))
