"""Turns bytecode into Numba's IR, leaving inner functions and unassigned variables for later passes."""

import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass
from inspect import CO_GENERATOR
from itertools import count
from types import CellType, CodeType, FunctionType
from typing import Any

from numba.core import bytecode, interpreter, ir, ir_utils
from numba.core.errors import UnsupportedBytecodeError

from animat.compiler.errors import Unsupported
from animat.compiler.folds import ABSENT

REFUSED = {
    **dict.fromkeys(("PUSH_EXC_INFO", "BEFORE_WITH"), "it has a `try` or a `with`"),
    **dict.fromkeys(("IMPORT_NAME", "IMPORT_FROM"), "it imports; an import at the top of the file compiles"),
    **dict.fromkeys(("DELETE_FAST", "DELETE_DEREF", "DELETE_GLOBAL"), "it deletes a variable"),
    "STORE_GLOBAL": "it assigns a global",
    "LOAD_BUILD_CLASS": "it defines a class",
}
# From Python 3.12, what a comprehension's variable held before, to be put back after.
_SAVED = object()

Blocks = dict[int, Any]


@dataclass(eq=False)
class Closure:
    """A function to inline. Each of its free variables is captured as an `ir.Var` or as a constant."""

    code: CodeType
    globals: dict[str, Any]
    captured: dict[str, Any]
    has_defaults: bool = False

    @classmethod
    def of(cls, function: Any) -> "Closure":
        code, cells = function.__code__, function.__closure__ or ()
        contents = (ir.UNDEFINED if cell == CellType() else cell.cell_contents for cell in cells)
        return cls(code, function.__globals__, dict(zip(code.co_freevars, contents, strict=True)))

    @property
    def is_generator(self) -> bool:
        return bool(self.code.co_flags & CO_GENERATOR)


class _Interpreter(interpreter.Interpreter):
    current_block_offset: int | None

    def __init__(self, closure: Closure) -> None:
        code = closure.code
        cells = tuple(CellType() for _ in code.co_freevars)
        super().__init__(
            bytecode.FunctionIdentity.from_function(FunctionType(code, closure.globals, closure=cells))
        )
        self.closure, self.inner = closure, dict[int, Closure]()
        self._locals = {*code.co_varnames, *code.co_cellvars}
        self._shared = {*code.co_cellvars, *code.co_freevars}
        self._comprehensions, self._offset = list(_comprehensions(code)), 0

    def _dispatch(self, inst: Any, kws: Any) -> Any:
        self._offset = inst.offset
        return super()._dispatch(inst, kws)

    def _scoped(self, name: str) -> str:
        """A comprehension's variable is its own, even where Python inlines the comprehension."""
        within = (span for each, span in self._comprehensions[::-1] if each == name and self._offset in span)
        return next((f"{name}@{span.start}" for span in within), name)

    def get(self, name: str) -> Any:
        if name in self._locals and not name.startswith("."):
            return self.current_scope.get_or_define(self._scoped(name), self.loc)
        return super().get(name)

    def store(self, value: Any, name: str, redefine: bool = False) -> Any:
        block = self.current_block_offset
        if any(each == name for each, _ in self._comprehensions):
            # Outside any branch Numba would make a new variable for the restored value, which is dropped.
            self.current_block_offset = None
        target = super().store(value, self._scoped(name), redefine)
        self.current_block_offset = block
        # An inner function may assign a shared variable between its being read and being used.
        if isinstance(value, ir.Var) and value.unversioned_name.partition("@")[0] in self._shared:
            self.assigner.dest_to_src.pop(target.name, None)
            self.assigner.src_invalidate.pop(value.name, None)
        return target

    def get_closure_value(self, index: int) -> Any:
        return self.closure.captured[self.code_freevars[index]]

    def _remove_unused_temporaries(self) -> None:
        """Numba's version loses the value of `(x := y)`."""

    def op_LOAD_FAST_AND_CLEAR(self, inst: Any, res: str) -> None:
        self.store(ir.Const(_SAVED, self.loc), res)

    def op_LOAD_COMMON_CONSTANT(self, inst: Any, res: str, idx: int) -> None:
        """From 3.14, `any(...)` has a loop of its own `if any is` the built-in. Take the plain call."""
        super().op_LOAD_COMMON_CONSTANT(inst, res, idx)
        if (loaded := self.current_block.body[-1].value).value in (any, all, tuple, list, set):
            loaded.value = ABSENT

    def interpret(self, steps: Any) -> Any:
        for step in steps:
            if step.opname == "SET_ADD":  # for which Numba looks in the wrong place on the stack
                step.opname = "SET_UPDATE"
        return super().interpret(steps)

    def op_SET_UPDATE(self, inst: Any, updatevar: str, **operands: str) -> None:
        if inst.opcode == dis.opmap["SET_ADD"]:
            self.op_SET_ADD(inst, addvar=updatevar, **operands)
        else:
            super().op_SET_UPDATE(inst, updatevar=updatevar, **operands)

    def op_MAP_ADD(self, inst: Any, target: str, key: str, value: str, **_: str) -> None:
        """As an assignment, which later passes check."""
        self.current_block.append(ir.SetItem(self.get(target), self.get(key), self.get(value), self.loc))

    def op_MAKE_FUNCTION(self, inst: Any, **operands: Any) -> None:
        super().op_MAKE_FUNCTION(inst, **operands)
        made, outer = self.current_block.body[-1].value, self.closure.captured
        captured = {
            name: outer[name] if self._scoped(name) in outer else self.get(name)
            for name in made.code.co_freevars
        }
        self.inner[id(made)] = Closure(made.code, self.closure.globals, captured)


def _comprehensions(code: CodeType) -> Iterator[tuple[str, range]]:
    steps = list(dis.get_instructions(code))
    for at, step in enumerate(steps):
        if step.opname == "LOAD_FAST_AND_CLEAR":
            loop = next(each for each in steps[at:] if each.opname == "FOR_ITER")
            yield step.argval, range(step.offset, loop.argval)


def statements(blocks: Blocks) -> Iterator[Any]:
    return (statement for block in blocks.values() for statement in block.body)


def assignments(blocks: Blocks) -> Iterator[Any]:
    return (each for each in statements(blocks) if isinstance(each, ir.Assign))


def is_expression(value: Any, *ops: str) -> bool:
    return isinstance(value, ir.Expr) and value.op in ops


def reads(statement: Any) -> list[Any]:
    if not isinstance(statement, ir.Assign):
        return statement.list_vars()
    value = statement.value
    return [value] if isinstance(value, ir.Var) else value.list_vars() if isinstance(value, ir.Inst) else []


def discard(blocks: Blocks, unwanted: set[int]) -> None:
    """Remove the statements with these ids."""
    for block in blocks.values():
        block.body = [each for each in block.body if id(each) not in unwanted]


def _refuse_statements(code: CodeType) -> None:
    for step in dis.get_instructions(code):
        if step.opname in REFUSED:
            line = step.positions and step.positions.lineno
            raise Unsupported(REFUSED[step.opname], ir.Loc(code.co_filename, line or code.co_firstlineno))


def _drop_saved(blocks: Blocks) -> None:
    saved, unwanted = set[str](), set[int]()
    while found := [
        each
        for each in assignments(blocks)
        if id(each) not in unwanted
        and (
            (isinstance(each.value, ir.Const) and each.value.value is _SAVED)
            or (isinstance(each.value, ir.Var) and each.value.name in saved)
        )
    ]:
        unwanted.update(map(id, found))
        saved.update(each.target.name for each in found if each.target.is_temp)
    discard(blocks, unwanted)


def _name_closures(blocks: Blocks, inner: dict[int, Closure]) -> None:
    """An inner function becomes a constant, and the cells that Python packed for it go."""
    defined, unwanted = {each.target.name: each for each in assignments(blocks)}, set[int]()
    for each in assignments(blocks):
        if isinstance(each.value, ir.Const) and isinstance(each.value.value, CodeType):
            unwanted.add(id(each))
        elif is_expression(each.value, "make_function"):
            if each.value.closure:
                cells = defined[each.value.closure.name]
                unwanted.update([id(cells), *(id(defined[cell.name]) for cell in cells.value.items)])
            closure = inner[id(each.value)]
            closure.has_defaults = bool(each.value.defaults)
            each.value = ir.Const(closure, each.loc)
    discard(blocks, unwanted)


class Translator:
    """Gives all the functions that it translates one scope, in which no names or labels collide."""

    def __init__(self, loc: Any) -> None:
        self.scope = ir.Scope(None, loc)
        self.labels = count()
        self._instances = count()

    def temporary(self, loc: Any) -> Any:
        return self.scope.make_temp(loc)

    def hold(self, body: list[Any], value: Any, loc: Any) -> Any:
        """Add a statement that puts a value in a new variable, and give the variable."""
        body.append(ir.Assign(value, self.temporary(loc), loc))
        return body[-1].target

    def call(self, body: list[Any], function: Any, *arguments: Any, loc: Any) -> Any:
        """Likewise, for the result of a call."""
        named = self.hold(body, ir.Global(function.__name__, function, loc), loc)
        return self.hold(body, ir.Expr.call(named, arguments, (), loc), loc)

    def block(self, loc: Any, *body: Any) -> Any:
        block = ir.Block(self.scope, loc)
        block.body = list(body)
        return block

    def translate(self, closure: Closure) -> tuple[Blocks, list[Any]]:
        """A function's blocks, in order, and its own named variables."""
        _refuse_statements(closure.code)
        reader = _Interpreter(closure)
        try:
            blocks = reader.interpret(bytecode.ByteCode(reader.func_id)).blocks
        except (UnsupportedBytecodeError, NotImplementedError) as error:
            line = re.search(r"Raised from .*\((\d+)\)$", str(error))  # which Numba gives only as text
            loc = reader.loc.with_lineno(int(line[1])) if line else reader.loc
            raise Unsupported("it has syntax that only the interpreter runs", loc) from None
        _drop_saved(blocks)
        _name_closures(blocks, reader.inner)
        instance, own = next(self._instances), dict[str, Any]()

        def rename(variable: Any, _: None = None) -> Any:
            if not isinstance(variable, ir.Var) or variable.scope is self.scope:
                return variable
            if variable.unversioned_name in closure.captured:
                if isinstance(outer := closure.captured[variable.unversioned_name], ir.Var):
                    return outer
                raise Unsupported("it assigns a variable of the function around it", variable.loc)
            if variable.name not in own:
                name = f"{variable.name}~{instance}" if instance else variable.name
                own[variable.name] = self.scope.define(name, variable.loc)
            return own[variable.name]

        ir_utils.visit_vars(blocks, rename, None)
        for inner in reader.inner.values():
            inner.captured = {name: rename(each) for name, each in inner.captured.items()}
        for each in assignments(blocks):
            if isinstance(each.value, ir.FreeVar) and isinstance(each.value.value, ir.Var):
                each.value = each.value.value
        return self._relabeled(blocks), [each for each in own.values() if not each.is_temp]

    def _relabeled(self, blocks: Blocks) -> Blocks:
        labels = {old: next(self.labels) for old in sorted(blocks)}
        for block in blocks.values():
            block.scope, last = self.scope, block.terminator
            if isinstance(last, ir.Jump):
                last.target = labels[last.target]
            elif isinstance(last, ir.Branch):
                last.truebr, last.falsebr = labels[last.truebr], labels[last.falsebr]
        return {new: blocks[old] for old, new in labels.items()}


def source_name(variable: Any) -> str:
    """A variable's name as the user wrote it."""
    return variable.name.replace("@", ".").replace("~", ".").partition(".")[0]


class Origins:
    """Where each variable's value comes from, looking through copies."""

    def __init__(self, blocks: Blocks) -> None:
        self._assigned: dict[str, list[Any]] = {}
        for each in assignments(blocks):
            self._assigned.setdefault(each.target.name, []).append(each.value)

    def all(self, variable: Any) -> list[Any]:
        seen, waiting, found = {variable.name}, [variable.name], []
        while waiting:
            for value in self._assigned.get(waiting.pop(), ()):
                if not isinstance(value, ir.Var):
                    found.append(value)
                elif value.name not in seen:
                    seen.add(value.name)
                    waiting.append(value.name)
        return found

    def only(self, variable: Any) -> Any:
        found = self.all(variable)
        return found[0] if len(found) == 1 else None

    def calls(self, value: Any, *functions: Any) -> bool:
        """Whether a value is a call to one of these."""
        return is_expression(value, "call") and any(self.constant(value.func) is each for each in functions)

    def constant(self, variable: Any) -> Any:
        """Its value if that is known, and otherwise `ir.UNDEFINED`."""
        origin = self.only(variable)
        return origin.value if isinstance(origin, ir.Const | ir.Global | ir.FreeVar) else ir.UNDEFINED
