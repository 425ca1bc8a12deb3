"""Emits users' code with the checks that make it raise where Python would."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir, ir_utils
from numba.typed.dictobject import Status

from animat.compiler import arithmetic, indexing, roots
from animat.compiler.exits import Locating
from animat.compiler.facts import COMPARISONS, Facts, operator_of
from animat.compiler.frontend import is_expression
from animat.compiler.overloads import callee_of, is_number, is_whole, unwrapped
from animat.compiler.text import emit_equality
from animat.core.structs import WITH_NONE

Operand = tuple[Any, Any]  # a type and a value
# Takes the type whose attribute is read, and the file, line and name. It may give a function to call first
# with the owner, and the integers to pass after that.
Hook = Callable[[Any, tuple[str, int, str]], tuple[Any, ...] | None]


class Checking(Locating):
    _expression: Any = None  # that is being emitted

    @property
    def _facts(self) -> Facts:
        return self.metadata["facts"]

    def _load(self, variable: Any) -> Operand:
        return self.typeof(variable.name), self.loadvar(variable.name)

    def _call(self, function: Any, *operands: Operand, result: Any = None) -> Any:
        callee, context = callee_of(function), self.context
        signature = callee.signature([kind for kind, _ in operands], {})
        pairs = zip(operands, signature.args, strict=True)
        values = [context.cast(self.builder, value, kind, wanted) for (kind, value), wanted in pairs]
        returned = callee.lower(context, self.builder, signature, values)
        return result and context.cast(self.builder, returned, signature.return_type, result)

    def lower_statement(self, inst: Any) -> None:
        self._expression = inst.value if isinstance(inst, ir.Assign) else None
        if isinstance(inst, ir.SetAttr) and (
            is_number(self._facts.kind(inst.value))
            or isinstance(self.fndesc.calltypes[inst].args[1], types.Array)
        ):
            # The setter gets the value as it is. Numba would first cast it to the attribute's type.
            (owner, target), (kind, value) = self._load(inst.target), self._load(inst.value)
            self.context.get_setattr(inst.attr, types.void(owner, kind))(self.builder, (target, value))
            return
        if isinstance(inst, ir.SetItem | ir.StaticSetItem | ir.DelItem):
            self._check_index(
                inst.target, inst.index_var if isinstance(inst, ir.StaticSetItem) else inst.index
            )
            if not isinstance(inst, ir.DelItem):
                self._check_element(self._facts.kind(inst.target), inst.value)
        elif isinstance(inst, ir.Assign):
            value = inst.value.value if is_expression(inst.value, "cast") else inst.value
            if isinstance(value, ir.Var) and isinstance(self._facts.kind(inst.target), types.Float):
                self._check_exact(value)
        super().lower_statement(inst)
        if isinstance(inst, ir.Assign) and len(self.func_ir._definitions[inst.target.name]) == 1:
            self._note_square(inst.target.name, inst.value)

    @cached_property
    def _squares(self) -> dict[str, Any]:
        """For each variable that holds a length, where its square is. LLVM drops whichever is not used."""
        return {}

    def _note_square(self, name: str, value: Any) -> None:
        if isinstance(value, ir.Var) and value.name in self._squares:
            square = self.builder.load(self._squares[value.name])
        elif found := self._squaring(name, value):
            square = self._call(*found, result=types.float64)
        else:
            return
        self._squares[name] = cgutils.alloca_once_value(self.builder, square)

    def _squaring(self, name: str, value: Any) -> tuple[Any, ...] | None:
        """If an expression is a length, a function that gives its square, and the operands."""
        if self.typeof(name) != types.float64:
            return None
        if is_expression(value, "getattr"):
            member, operands = value.attr, [self._load(value.value)]
        elif is_expression(value, "call") and not (value.kws or value.vararg):
            method = ir_utils.guard(ir_utils.get_definition, self.func_ir, value.func)
            if not is_expression(method, "getattr") or not hasattr(self.typeof(value.func.name), "this"):
                return None
            owner = self.typeof(value.func.name).this, self.loadvar(value.func.name)
            member, operands = method.attr, [owner, *map(self._load, value.args)]
        else:
            return None
        function = roots.square_of(operands[0][0], member)
        return function and (function, *operands)

    def return_exception(self, exc_class: Any, exc_args: Any = None, loc: Any = None) -> None:
        if is_expression(self._expression, "exhaust_iter") and exc_class is ValueError and not exc_args:
            exc_args = (f"too many or too few values to unpack (expected {self._expression.count})",)
        super().return_exception(exc_class, exc_args, loc)

    def lower_expr(self, resty: Any, expr: Any) -> Any:
        if expr.op in ("binop", "inplace_binop"):
            return self._operate(resty, expr, [expr.lhs, expr.rhs])
        if expr.op == "unary":
            return self._operate(resty, expr, [expr.value])
        if expr.op in ("getitem", "static_getitem"):
            self._check_index(expr.value, expr.index if expr.op == "getitem" else expr.index_var)
        elif expr.op == "getattr":
            self._check_not_none(expr.value, f"'NoneType' object has no attribute '{expr.attr}'")
            self._run_hook(expr)
        elif expr.op == "build_list" and isinstance(getattr(resty, "dtype", None), types.Float):
            for item in expr.items:
                self._check_exact(item)
        result = super().lower_expr(resty, expr)
        if expr.op == "iternext" and isinstance(self.typeof(expr.value.name), types.DictIteratorType):
            with self.builder.if_then(
                self.builder.not_(self.context.pair_second(self.builder, result, resty))
            ):
                self._check_unchanged(expr.value)
        return result

    def _check_unchanged(self, iterator: Any) -> None:
        """Numba ends a loop quietly if its dict has changed size, so ask why it ended."""
        builder, slot = self.builder, cgutils.alloca_once(self.builder, cgutils.voidptr_t)
        state = self.context.make_helper(builder, *self._load(iterator)).state
        shape = llvm.FunctionType(cgutils.int32_t, [state.type, slot.type, slot.type])
        advance = cgutils.get_or_insert_function(builder.module, shape, "numba_dict_iter_next")
        status = builder.call(advance, [state, slot, slot])
        is_changed = builder.icmp_signed("==", status, status.type(int(Status.ERR_DICT_MUTATED)))
        with cgutils.if_unlikely(builder, is_changed):
            self.return_exception(RuntimeError, ("dictionary changed size during iteration",), self.loc)

    def _run_hook(self, read: Any) -> None:
        kind = unwrapped(self.typeof(read.value.name))
        if found := self.metadata["hook"](kind, (read.loc.filename, read.loc.line, read.attr)):
            function, *numbers = found
            self._call(function, self._load(read.value), *((types.int64, cgutils.intp_t(n)) for n in numbers))

    def _operate(self, resty: Any, expr: Any, operands: list[Any]) -> Any:
        function, facts = operator_of(expr), self._facts
        kinds = [*map(facts.kind, operands)]
        if all(map(is_whole, kinds)) and function in arithmetic.WHOLE_OPERATORS:
            return self._call(arithmetic.WHOLE_OPERATORS[function], *map(self._load, operands), result=resty)
        if function in WITH_NONE and all(is_number(each) or each == types.unicode_type for each in kinds):
            if any(isinstance(self.typeof(each.name), types.Optional) for each in operands):
                return self._call(WITH_NONE[function], *map(self._load, operands), result=resty)
        if function in (operator.eq, operator.ne) and all(each == types.unicode_type for each in kinds):
            texts = [self.context.cast(self.builder, *self._load(each)[::-1], kinds[0]) for each in operands]
            is_equal = emit_equality(self.context, self.builder, *texts)
            answer = is_equal if function is operator.eq else self.builder.not_(is_equal)
            return self.context.cast(self.builder, answer, types.boolean, resty)
        may_be_whole = all(is_whole(facts.kind(each)) or each.name in facts.maybe_whole for each in operands)
        if types.float64 in kinds and (function in COMPARISONS or may_be_whole):
            for each in operands:
                self._check_exact(each)
        if function in roots.MIRRORED and all(is_number(self.typeof(each.name)) for each in operands):
            for compare, (root, bound) in ((function, operands), (roots.MIRRORED[function], operands[::-1])):
                if root.name in self._squares:
                    square = types.float64, self.builder.load(self._squares[root.name])
                    return self._call(roots.comparing(compare), square, self._load(bound), result=resty)
        if expr.op == "inplace_binop" and all(isinstance(each, types.Array) for each in kinds):
            return self._call(indexing.in_place(expr.fn), *map(self._load, operands), result=resty)
        result = super().lower_expr(resty, expr)
        if may_be_whole and function in (operator.add, operator.sub, operator.mul):
            self._call(arithmetic.check_still_exact, (resty, result), *map(self._load, operands))
        return result

    def _check_exact(self, variable: Any) -> None:
        kind = self.typeof(variable.name)
        is_small = isinstance(kind, types.IntegerLiteral) and abs(kind.literal_value) <= arithmetic.EXACT
        if isinstance(types.unliteral(kind), types.Integer) and not is_small:
            self._call(arithmetic.check_exact, self._load(variable))

    def _check_not_none(self, variable: Any, message: str) -> None:
        kind, value = self._load(variable)
        if isinstance(kind, types.Optional):
            is_valid = cgutils.as_bool_bit(
                self.builder, self.context.make_helper(self.builder, kind, value).valid
            )
            with cgutils.if_unlikely(self.builder, self.builder.not_(is_valid)):
                self.return_exception(AttributeError, (message,), self.loc)

    def _check_index(self, container: Any, index: Any) -> None:
        owner = self._facts.kind(container)
        if index is None:  # unpacking, which has counted the items
            return
        if isinstance(owner, types.List) and is_whole(self._facts.kind(index)):
            self._call(indexing.check_list_index, self._load(container), self._load(index))
        elif isinstance(owner, types.Array):
            kind, value = self._load(index)
            is_tuple = isinstance(kind, types.BaseTuple)
            parts = (
                zip(kind, cgutils.unpack_tuple(self.builder, value), strict=True)
                if is_tuple
                else [(kind, value)]
            )
            axis = 0
            for part in parts:
                check, axes = _check_for(unwrapped(part[0]))
                if check:
                    self._call(check, self._load(container), (types.int64, cgutils.intp_t(axis)), part)
                axis += axes

    def _check_element(self, owner: Any, value: Any) -> None:
        if isinstance(owner, types.Array) and isinstance(owner.dtype, types.Integer):
            if is_number(kind := self._facts.kind(value)) and kind != owner.dtype:
                self._call(indexing.check_element(str(owner.dtype)), self._load(value))


def _check_for(index: Any) -> tuple[Any, int]:
    """The check for one part of an array's index, and how many axes that part covers."""
    if isinstance(index, types.Array):
        return (
            (indexing.check_mask, index.ndim) if index.dtype == types.boolean else (indexing.check_indices, 1)
        )
    return (indexing.check_index if is_whole(index) else None), 1
