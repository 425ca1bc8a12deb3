"""Dissolves inner functions, comprehensions, generators and the functions that consume them into loops."""

import inspect
import operator
from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from enum import Enum, EnumType
from functools import partial, reduce
from types import FunctionType, ModuleType
from typing import Any

from numba.core import analysis, ir

from animat.compiler import folds
from animat.compiler.deques import Deque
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
    "they compile where they are called or looped over, and in functions such as sum, min and sorted"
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
            reached = analysis.compute_cfg_from_blocks(self.blocks).nodes()
            self.blocks = {label: block for label, block in self.blocks.items() if label in reached}
            self._origins = Origins(self.blocks)
            if not (self._fold_constants() or self._inline_next() or self._inline_looped()):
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
                value: Any = each.value if isinstance(each, ir.Assign) else None
                if is_expression(value, "getitem") and (lookup := self._lookup(value.value)):
                    each.value = ir.Expr.call(lookup, [value.value, value.index], (), each.loc)
                    return True
                if is_expression(value, "call") and not value.vararg and self._inline(label, at, value):
                    return True
        return False

    def _lookup(self, table: Any) -> Any:
        """For a Counter or a defaultdict, the variable of the function that stands for its `[]`."""
        made = self._origins.only(table)
        return made.args[1] if self._origins.calls(made, folds.defaulting) else None

    def _callee(self, call: Any) -> Closure | FunctionType | None:
        function = self._origins.constant(call.func)
        if isinstance(function, Closure):
            return function
        if by_length := _find(folds.BY_LENGTH, function):
            given = [*call.args, *(each for _, each in call.kws)]
            length = self._origins.constant(given[1]) if len(given) == 2 else None
            return by_length.get(length) if type(length) is int else None
        if function is defaultdict and len(call.args) == 1 and not call.kws:
            return (
                _find(folds.BY_FACTORY, self._origins.constant(call.args[0]))
                or folds.FOLDS[folds.default_dict]
            )
        is_of_generator = call.args and self._generator(call.args[0])
        return _find(folds.FOLDS | folds.OF_GENERATORS if is_of_generator else folds.FOLDS, function)

    def _generator(self, variable: Any) -> Any:
        """The call that made a generator, if that is what a variable holds."""
        made = self._origins.only(variable)
        return made if is_expression(made, "call") and _is_generator(self._callee(made)) else None

    def _method_fold(self, method: Any, arguments: list[Any]) -> list[Any]:
        """The function that stands for a method, if any, and what it takes after the method's owner."""
        owner, lookup = self._origins.only(method.value), self._lookup(method.value)
        is_counter = lookup and self._origins.constant(lookup) is folds.count_of
        match method.attr, arguments:
            case "sort", []:
                return [folds.sort]
            case "extend", [more] if self._generator(more):
                return [folds.extend]
            case "get", [_, _] if is_expression(owner, "build_map") and not owner.items:
                return [folds.get]
            case "append", [_] if self._origins.calls(owner, Deque):
                return [folds.append, owner.args[0]]
            case "fromkeys", [_, _] if self._origins.constant(method.value) is dict:
                return [folds.fromkeys]
            case "setdefault", [_, _]:
                return [folds.setdefault]
            case "pop", [_, *default] if default or lookup or is_expression(owner, "build_map"):
                return [folds.pop]
            case "update", [more] if is_counter:
                return [folds.count if self._generator(more) else folds.update]
            case "most_common" | "total", _ if is_counter:
                return [getattr(folds, method.attr)]
        return []

    def _inline(self, label: int, at: int, call: Any) -> bool:
        method = self._origins.only(call.func)
        if is_expression(method, "getattr") and (found := self._method_fold(method, call.args)):
            fold, *added = found
            call.args = [method.value, *added, *call.args]
            self._splice(label, at, fold, call)
            return True
        if len(call.args) > 1 and (pair := _find(folds.PAIRWISE, self._origins.constant(call.func))):
            self._pair_up(label, at, pair, call)
            return True
        callee = self._callee(call)
        if callee is None or _is_generator(callee):
            return False
        self._splice(label, at, callee, call)
        return True

    def _pair_up(self, label: int, at: int, pair: FunctionType, call: Any) -> None:
        """`min(a, b, c)` becomes `smaller(smaller(a, b), c)`, or with a key `min([a, b, c])`."""
        added: list[Any] = []
        hold = partial(self.translator.hold, added, loc=call.loc)
        body = self.blocks[label].body
        if call.kws:
            call.args = [hold(ir.Expr.build_list(call.args, call.loc))]
        else:
            function = hold(ir.Const(Closure.of(pair), call.loc))
            body[at].value = reduce(lambda *two: hold(ir.Expr.call(function, two, (), call.loc)), call.args)
        body[at:at] = added

    def _splice(self, label: int, at: int, callee: Any, call: Any) -> None:
        """Replace a statement with a function's body."""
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
        self.blocks |= body

    # Generators

    def _split_at_yields(self) -> Iterator[tuple[Any, Any, int]]:
        """End a block at each yield. Gives that block, the value, and the label of what follows."""
        new, waiting = self.translator, list(self.blocks.values())
        for block in waiting:
            for at, each in enumerate(block.body):
                if isinstance(each, ir.Assign) and isinstance(each.value, ir.Yield):
                    sent, rest = ir.Assign(ir.Const(None, each.loc), each.target, each.loc), next(new.labels)
                    self.blocks[rest] = new.block(each.loc, sent, *block.body[at + 1 :])
                    waiting.append(self.blocks[rest])
                    del block.body[at:]
                    yield block, each.value.value, rest
                    break

    def _yield_to(self, body: int, item: Any, loc: Any) -> int:
        """Make each yield assign `item` and go to a loop's body. Return the label that resumes after it."""
        new, yields = self.translator, list(self._split_at_yields())
        resume = yields[0][2] if yields else body
        flags = {rest: new.temporary(loc) for *_, rest in yields[1:]}  # which of them was the last to run
        for block, value, rest in yields:
            block.body += [ir.Assign(ir.Const(at == rest, loc), flag, loc) for at, flag in flags.items()]
            block.body += [ir.Assign(value, item, loc), ir.Jump(body, loc)]
        for rest, flag in flags.items():
            otherwise, resume = resume, next(new.labels)
            self.blocks[resume] = new.block(loc, ir.Branch(flag, rest, otherwise, loc))
        return resume

    def _inline_looped(self) -> bool:
        for label, block in self.blocks.items():
            for step in block.find_exprs("iternext"):
                started = [step]
                while is_expression(earlier := self._origins.only(started[-1].value), "getiter"):
                    started.append(earlier)
                if made := self._generator(started[-1].value):
                    self._merge_with_loop(label, made)
                    for each in assignments(self.blocks):
                        if any(each.value is start for start in started):
                            each.value = ir.Const(None, each.loc)
                    return True
        return False

    def _merge_with_loop(self, label: int, made: Any) -> None:
        """Make the body of a `for` run where its generator yields. The loop's header starts the generator."""
        header, flow = self.blocks[label], analysis.compute_cfg_from_blocks(self.blocks)
        new, branch, loc = self.translator, header.terminator, header.terminator.loc
        birth = next(at for at, each in self.blocks.items() if any(one is made for one in each.find_exprs()))
        is_repeated = any(birth not in loop.body for loop in flow.in_loops(label) if loop.header != label)
        if is_repeated or any(made is each for each in self._consumed):
            raise Unsupported("it uses a generator twice", loc)
        self._consumed.append(made)
        dominators = flow.dominators()
        repeating = [
            self.blocks[at].terminator for at, _ in flow.predecessors(label) if label in dominators[at]
        ]
        turn = [each for each in header.body[:-1] if not is_expression(each.value, "iternext", "pair_second")]
        item = next(each for each in turn if is_expression(each.value, "pair_first"))
        # What else the header does is to pass on the values that are on Python's stack.
        passed = [each for each in turn if each is not item and item.target not in reads(each)]
        start = ir.Assign(made, new.temporary(loc), loc)
        header.body = [start, *map(copy, passed), ir.Jump(branch.falsebr, loc)]
        self._splice(label, 0, self._callee(made), made)
        item.value, body = new.temporary(loc), next(new.labels)
        self.blocks[body] = new.block(loc, *turn, ir.Jump(branch.truebr, loc))
        rest = self._yield_to(body, item.value, loc)
        for last in repeating:
            for edge in ("target", "truebr", "falsebr"):
                if getattr(last, edge, None) == label:
                    setattr(last, edge, rest)

    def _remove_functions(self) -> None:
        """What was inlined needs no value at run time."""

        def is_inlined(value: Any) -> bool:
            held = value.value if isinstance(value, ir.Const | ir.Global) else None
            return (
                isinstance(held, Closure)
                or held is folds.ABSENT
                or (is_expression(value, "call") and _is_generator(self._callee(value)))
            )

        for each in assignments(self.blocks):
            if self._origins.calls(each.value, folds.defaulting):
                each.value.args = each.value.args[:1]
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
        name = next((each for each, fold in folds.FOLDS.items() if fold is callee), callee).__name__
        raise Unsupported(f"{name.strip('_')} doesn't compile with these arguments", call.loc) from None
    bound.apply_defaults()
    return [each if isinstance(each, ir.Var) else ir.Const(each, call.loc) for each in bound.args]


def _move(blocks: Blocks, loc: Any) -> None:
    """Errors in this module's code belong to the user's line."""
    for each in statements(blocks):
        each.loc = loc
        if isinstance(each, ir.Assign) and not isinstance(each.value, ir.Var):
            each.value.loc = loc
