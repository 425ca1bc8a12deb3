"""Compiles a function's source anew, with calls of a probe. Each expression is still evaluated once."""

import ast
from functools import lru_cache
from types import CodeType
from typing import Any

from animat.behaviors.marks import FIELDS
from animat.features.tracing.conditions import case_text, loop_text
from animat.features.tracing.paths import Probe, ProbePoint
from animat.features.tracing.source import FunctionSource, quietly

# A constant that is replaced by the probe, so that traced code needs no new global.
PLACEHOLDER = "\0the probe"


def _call(method: str, at: Any, *arguments: Any) -> ast.Call:
    given = [each if isinstance(each, ast.expr) else ast.Constant(each) for each in arguments]
    function = ast.Attribute(ast.Constant(PLACEHOLDER), method, ast.Load())
    return ast.copy_location(ast.Call(function, given, []), at)


def _statement(call: ast.Call) -> ast.stmt:
    return ast.copy_location(ast.Expr(call), call)


def _is_literal(node: ast.AST) -> bool:
    """Its text already shows its value."""
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


def _is_named_constant(node: ast.AST) -> bool:
    """Such as `tree.RUNNING`, whose name says more than its value."""
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.attr.isupper()


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, source: FunctionSource) -> None:
        self._source, self.probe = source, Probe(source)

    def _point(self, node: Any, kind: str, text: str = "") -> int:
        self.probe.points.append(ProbePoint(node.lineno, kind, text or self._source.text(node)))
        return len(self.probe.points) - 1

    def _operand(self, point: int, node: ast.expr) -> Any:
        is_shown = not (_is_literal(node) or isinstance(node, ast.Starred))
        return _call("operand", node, point, self.visit(node)) if is_shown else self.visit(node)

    def _test(self, node: ast.expr, method: str = "test") -> Any:
        """A step for each part of a condition that is evaluated."""
        if _is_literal(node):
            return node
        inner = node.operand if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not) else node
        if isinstance(inner, ast.BoolOp):
            inner.values = [self._test(each, method) for each in inner.values]
            return node
        point = self._point(node, "test")
        if isinstance(inner, ast.Compare):
            inner.left = self._operand(point, inner.left)
            inner.comparators = [self._operand(point, each) for each in inner.comparators]
        elif isinstance(node, ast.UnaryOp) and inner is not node:
            node.operand = _call("subject", inner, point, self.visit(inner))
        else:
            node = self.visit(node)
        return _call(method, node, point, node)

    def _loop(self, node: Any) -> Any:
        point = self._point(node.iter, "loop", loop_text(self._source, node))
        return _call("passed", node.iter, point, self._operand(point, node.iter))

    def _rest(self, node: Any, **done: Any) -> Any:
        """Visit all of a node but for the fields that are done."""
        vars(node).update(dict.fromkeys(done))
        vars(self.generic_visit(node)).update(done)
        return node

    def visit(self, node: Any) -> Any:
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        return [_statement(_call("line", node, node.lineno)), super().visit(node)]

    def visit_If(self, node: Any) -> Any:
        return self._rest(node, test=self._test(node.test))

    visit_While = visit_IfExp = visit_If

    def visit_For(self, node: ast.For) -> Any:
        return self._rest(node, iter=self._loop(node))

    def visit_comprehension(self, node: ast.comprehension) -> Any:
        return self._rest(node, iter=self._loop(node), ifs=[*map(self._test, node.ifs)])

    def visit_Compare(self, node: ast.Compare) -> Any:
        return self._test(node, "result")

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        *tests, last = node.values
        node.values = [*(self._test(each, "result") for each in tests), self.visit(last)]
        return node

    def visit_Match(self, node: ast.Match) -> Any:
        texts = [case_text(self._source, node, case) for case in node.cases]
        point = self._point(node, "test", f"match {self._source.text(node.subject)}")
        node.subject = _call("passed", node.subject, point, self._operand(point, node.subject))
        for case, text in zip(node.cases, texts, strict=True):
            taken = _call("passed", case.pattern, self._point(case.pattern, "test", text), None, True)
            self._rest(case, pattern=case.pattern, guard=case.guard and self._test(case.guard))
            case.body.insert(0, _statement(taken))
        return node

    def visit_Call(self, node: ast.Call) -> Any:
        if not (isinstance(node.func, ast.Attribute) and node.func.attr in FIELDS):
            return self.generic_visit(node)
        point = self._point(node, "call")
        node.func, node.args = self.visit(node.func), [self._operand(point, each) for each in node.args]
        for keyword in node.keywords:
            keyword.value = self._operand(point, keyword.value)
        return _call("passed", node, point, node)

    def visit_Return(self, node: ast.Return) -> Any:
        if node.value:
            point = self._point(node, "return")
            value = node.value if _is_named_constant(node.value) else self._operand(point, node.value)
            node.value = _call("passed", node, point, value)
        return node


def _with_probe(code: CodeType, probe: Probe) -> CodeType:
    def replace(constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return _with_probe(constant, probe)
        return probe if isinstance(constant, str) and constant == PLACEHOLDER else constant

    return code.replace(co_consts=tuple(map(replace, code.co_consts)))


@lru_cache(maxsize=512)
def instrumented(source: FunctionSource) -> CodeType:
    """Code that can stand in for the function's own."""
    with quietly():
        (module, function), instrumenter = source.parse(), _Instrumenter(source)
        if isinstance(function, ast.Lambda):
            function.body = instrumenter.visit(function.body)
        else:
            function.body = [new for each in function.body for new in instrumenter.visit(each)]
        return _with_probe(source.compile(ast.fix_missing_locations(module)), instrumenter.probe)
