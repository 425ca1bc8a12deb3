"""Dissolves inner functions, comprehensions, generators and the functions that consume them into loops."""

import inspect
import operator
from enum import Enum, EnumType
from functools import reduce
from types import FunctionType, ModuleType
from typing import Any

from numba.core import analysis, ir

from animat.compiler import folds
from animat.compiler.errors import Unsupported
from animat.compiler.frontend import (
    Blocks,
    Closure,
    Origins,
    Translator,
    assignments,
    discard,
    is_expression,
    reads,
    statements,
)

NAMESPACES = (ModuleType, EnumType, Enum)
IDENTITY = (operator.is_, operator.is_not)
MOST_INLINED = 2000
NOT_INLINED = (
    "it keeps or passes on a lambda, an inner function or a generator; "
    "they compile where they are called, and in sum, any, all, min, max, next, list and sorted"
)


def _find(table: dict[Any, Any], function: Any) -> Any:
    return next((fold for each, fold in table.items() if each is function), None)


class Inliner:
    """After `run`, `blocks` has an `ir.Del` wherever an inlined function's variables start unassigned."""

    def __init__(self, function: FunctionType) -> None:
        self.translator = Translator(ir.Loc(function.__code__.co_filename, function.__code__.co_firstlineno))
        self.blocks, _ = self.translator.translate(Closure.of(function))
        self._consumed: list[Any] = []  # the calls that made generators which are now inlined

    def run(self) -> Blocks:
        for _ in range(MOST_INLINED):
            self._origins = Origins(self.blocks)
            if not (self._fold_constants() or self._inline_next()):
                self._remove_functions()
                return self.blocks
        raise Unsupported("an inner function calls itself", self.translator.scope.loc)

    # Constants

    def _fold_constants(self) -> bool:
        """Resolve `module.name`, `TABLE["key"]` and tests for `ABSENT`."""
        constant, changed = self._origins.constant, False
        for each in assignments(self.blocks):
            value, found = each.value, ir.UNDEFINED
            if is_expression(value, "getattr") and isinstance(owner := constant(value.value), NAMESPACES):
                found = getattr(owner, value.attr, ir.UNDEFINED)
            elif is_expression(value, "getitem"):
                found = _item(constant(value.value), constant(value.index))
            elif is_expression(value, "call") and value.args:
                method = self._origins.only(value.func)
                if is_expression(method, "getattr") and method.attr == "get":
                    found = _item(constant(method.value), constant(value.args[0]))
            elif (
                is_expression(value, "binop") and value.fn in IDENTITY and constant(value.rhs) is folds.ABSENT
            ):
                found = value.fn(constant(value.lhs), folds.ABSENT)
                self._settle_branch(each.target, found)
            if found is not ir.UNDEFINED:
                name = value.attr if value.op == "getattr" else "an item of a dict"
                each.value, changed = ir.Global(name, found, each.loc), True
        if changed:
            flow = analysis.compute_cfg_from_blocks(self.blocks)
            self.blocks = {label: block for label, block in self.blocks.items() if label in flow.nodes()}
        return changed

    def _settle_branch(self, test: Any, outcome: bool) -> None:
        for block in self.blocks.values():
            last = block.terminator
            if isinstance(last, ir.Branch) and any(each.target is test for each in assignments({0: block})):
                block.body[-1] = ir.Jump(last.truebr if outcome else last.falsebr, last.loc)

    # Calls

    def _inline_next(self) -> bool:
        for label, block in self.blocks.items():
            for at, each in enumerate(block.body):
                if (
                    isinstance(each, ir.Assign)
                    and is_expression(each.value, "call")
                    and not each.value.vararg
                ):
                    if self._inline(label, at, each.value):
                        return True
        return False

    def _callee(self, call: Any) -> Closure | FunctionType | None:
        function = self._origins.constant(call.func)
        if isinstance(function, Closure):
            return function
        is_of_generator = call.args and self._generator(call.args[0])
        return _find(folds.FOLDS | folds.OF_GENERATORS if is_of_generator else folds.FOLDS, function)

    def _generator(self, variable: Any) -> Any:
        """The call that made a generator, if that is what a variable holds."""
        made = self._origins.only(variable)
        return made if is_expression(made, "call") and _is_generator(self._callee(made)) else None

    def _inline(self, label: int, at: int, call: Any) -> bool:
        method = self._origins.only(call.func)
        if is_expression(method, "getattr") and method.attr == "sort" and not call.args:
            call.args = [method.value]
            self._splice(label, at, folds.sort, call)
            return True
        if len(call.args) > 1 and (pair := _find(folds.PAIRWISE, self._origins.constant(call.func))):
            self._pair_up(label, at, pair, call)
            return True
        callee = self._callee(call)
        if callee is None or _is_generator(callee):
            return False
        if callee is folds.each and (made := self._generator(call.args[0])):
            if any(made is each for each in self._consumed):
                raise Unsupported("it uses a generator twice", call.loc)
            self._consumed.append(made)
            self._splice(label, at, self._callee(made), made, step=call.args[1])
        else:
            self._splice(label, at, callee, call)
        return True

    def _pair_up(self, label: int, at: int, pair: FunctionType, call: Any) -> None:
        """`min(a, b, c)` becomes `smaller(smaller(a, b), c)`."""
        if call.kws:
            raise Unsupported(
                "min and max with a key compile for a list, not for several arguments", call.loc
            )
        added: list[Any] = []

        def hold(value: Any) -> Any:
            added.append(ir.Assign(value, self.translator.temporary(call.loc), call.loc))
            return added[-1].target

        function = hold(ir.Const(Closure.of(pair), call.loc))
        body = self.blocks[label].body
        body[at].value = reduce(lambda *both: hold(ir.Expr.call(function, both, (), call.loc)), call.args)
        body[at:at] = added

    def _splice(self, label: int, at: int, callee: Any, call: Any, step: Any = None) -> None:
        """Replace a statement with a function's body. A generator calls `step` where it would yield."""
        closure = callee if isinstance(callee, Closure) else Closure.of(callee)
        block, new = self.blocks[label], self.translator
        result, loc = block.body[at].target, block.body[at].loc
        arguments = _arguments(callee, call)
        body, variables = new.translate(closure)
        if closure.globals is vars(folds):
            _move(body, loc)
        after = next(new.labels)
        self.blocks[after] = new.block(loc, *block.body[at + 1 :])
        block.body[at:] = [*(ir.Del(each.name, loc) for each in variables), ir.Jump(min(body), loc)]
        for each in assignments(body):
            if isinstance(each.value, ir.Arg):
                each.value = arguments[each.value.index]
        for inner in list(body.values()):
            if isinstance(last := inner.terminator, ir.Return):
                # The statement before casts the value to the function's result.
                returned = inner.body[-2].value.value
                inner.body[-2:] = [ir.Assign(returned, result, last.loc), ir.Jump(after, last.loc)]
        if step is not None:
            body[done := next(new.labels)] = new.block(
                loc, ir.Assign(ir.Const(None, loc), result, loc), ir.Jump(after, loc)
            )
            self._call_at_yields(body, step, done)
        self.blocks |= body

    def _call_at_yields(self, body: Blocks, step: Any, done: int) -> None:
        new, waiting = self.translator, list(body.values())
        while waiting:
            block = waiting.pop()
            for at, each in enumerate(block.body):
                if isinstance(each, ir.Assign) and isinstance(each.value, ir.Yield):
                    loc, stop, rest = each.loc, new.temporary(each.loc), next(new.labels)
                    sent = ir.Assign(ir.Const(None, loc), each.target, loc)
                    body[rest] = new.block(loc, sent, *block.body[at + 1 :])
                    stepped = ir.Assign(ir.Expr.call(step, [each.value.value], (), loc), stop, loc)
                    block.body[at:] = [stepped, ir.Branch(stop, done, rest, loc)]
                    waiting.append(body[rest])
                    break

    def _remove_functions(self) -> None:
        """What was inlined needs no value at run time."""

        def is_inlined(value: Any) -> bool:
            held = value.value if isinstance(value, ir.Const | ir.Global) else None
            return (
                isinstance(held, Closure)
                or held is folds.ABSENT
                or (is_expression(value, "call") and _is_generator(self._callee(value)))
            )

        gone = [
            each for each in assignments(self.blocks) if any(map(is_inlined, self._origins.all(each.target)))
        ]
        names = {each.target.name for each in gone}
        discard(self.blocks, set(map(id, gone)))
        for each in statements(self.blocks):
            if any(variable.name in names for variable in reads(each)):
                raise Unsupported(NOT_INLINED, each.loc)


def _item(table: Any, key: Any) -> Any:
    return (
        table.get(key, ir.UNDEFINED)
        if isinstance(table, dict) and isinstance(key, str | int)
        else ir.UNDEFINED
    )


def _is_generator(callee: Closure | FunctionType | None) -> bool:
    return callee.is_generator if isinstance(callee, Closure) else inspect.isgeneratorfunction(callee)


def _arguments(callee: Closure | FunctionType, call: Any) -> list[Any]:
    """A value for each parameter, in order."""
    if isinstance(callee, Closure):
        if callee.has_defaults or call.kws or len(call.args) != callee.code.co_argcount:
            raise Unsupported("an inner function compiles only with plain arguments, by position", call.loc)
        return list(call.args)
    try:
        bound = inspect.signature(callee).bind(*call.args, **dict(call.kws))
    except TypeError:
        raise Unsupported(
            f"{callee.__name__.strip('_')} doesn't compile with these arguments", call.loc
        ) from None
    bound.apply_defaults()
    return [each if isinstance(each, ir.Var) else ir.Const(each, call.loc) for each in bound.args]


def _move(blocks: Blocks, loc: Any) -> None:
    """Errors in this module's code belong to the user's line."""
    for each in statements(blocks):
        each.loc = loc
        if isinstance(each, ir.Assign) and not isinstance(each.value, ir.Var):
            each.value.loc = loc
