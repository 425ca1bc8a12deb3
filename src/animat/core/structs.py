"""`@struct`: a small class that works the same in Python and in compiled code.

Compiled code gets its constructor, fields, properties, methods and operators, and holds it in
registers. A struct with `__len__` and `__getitem__` can be looped over and unpacked. If that takes
`at: int`, slicing it or adding to it gives a list.
"""

import inspect
import operator
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache, wraps
from typing import Any, TypeVar, dataclass_transform, get_origin

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import (
    RefType,
    impl_ret_borrowed,
    iternext_impl,
    lower_builtin,
    lower_cast,
    lower_constant,
    lower_getattr_generic,
    lower_setattr_generic,
)
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import models, register_model, typeof_impl

from animat.core.columns import Array
from animat.core.jit import Callee, bind, expose, inlined, passed_as

C = TypeVar("C", bound=type)

ARITHMETIC = ("add", "sub", "mul", "truediv")
OPERATORS = {
    **{
        getattr(operator, name): f"__{name}__"
        for name in (*ARITHMETIC, "neg", "eq", "ne", "getitem", "contains")
    },
    **{getattr(operator, f"i{name}"): f"__{name}__" for name in ARITHMETIC},
    len: "__len__",
    bool: "__bool__",
}


def mixin_with(name: str, cls: type, mixins: Iterable[type]) -> type | None:
    """A mixin is a struct that extends `cls` or one of its bases, with the same fields and more members."""
    usable = (each for each in mixins if issubclass(cls, each.__bases__[0]))
    return next((each for each in usable if name in vars(each) and not name.startswith("_")), None)


class StructType(types.IterableType):
    def __init__(self, cls: type, members: tuple[Any, ...]) -> None:
        self.cls = cls
        self.members = dict(zip((field.name for field in fields(cls)), members, strict=True))
        super().__init__(f"{cls.__name__}({', '.join(map(str, members))})")

    @property
    def key(self) -> Any:
        return self.cls, *self.members.values()

    @property
    def iterator_type(self) -> Any:
        return _CursorType(self)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        """A subclass serves where its base is wanted."""
        if (
            isinstance(other, StructType)
            and issubclass(self.cls, other.cls)
            and self.members == other.members
        ):
            return Conversion.safe
        return None

    def having(self, name: str) -> "StructType":
        """This type, or the subclass with that member among the `mixins` of one of its fields."""
        owners = (getattr(member, "owner", None) for member in self.members.values())
        mixins = [cls for owner in owners for cls in getattr(owner, "mixins", ())]
        if cls := None if hasattr(self.cls, name) else mixin_with(name, self.cls, mixins):
            return StructType(
                cls, tuple(map(passed_as, (f.type for f in fields(cls)), self.members.values()))
            )
        return self

    def callee(self, name: str) -> Callee | None:
        member = getattr(self.cls, name, None)
        function = member.fget if isinstance(member, property) else member
        if not inspect.isfunction(function):
            return None
        has_lists = any(isinstance(each, types.List) for each in self.members.values())
        return _callee(getattr(function, "by_index", function), has_lists)

    def signature(self, name: str, *args: Any) -> Any:
        callee = self.callee(name)
        return callee and callee.signature((self, *args), {})


@cache
def _callee(function: Any, has_lists: bool = False) -> Callee:
    """Lists and returned arrays need their references counted, as guarded code does."""
    returns = function.__annotations__.get("return")
    guarded = has_lists or returns is Array or get_origin(returns) is list
    return Callee(function, inline=True, guarded=guarded)


@register_model(StructType)
class _StructModel(models.StructModel):
    def __init__(self, manager: Any, struct_type: StructType) -> None:
        super().__init__(manager, struct_type, list(struct_type.members.items()))


lower_cast(StructType, StructType)(lambda context, builder, given, wanted, value: value)


def _pack(context: Any, builder: Any, struct_type: StructType, values: Any) -> Any:
    packed = cgutils.get_null_value(context.get_value_type(struct_type))
    for position, value in enumerate(values):
        packed = builder.insert_value(packed, value, position)
    return impl_ret_borrowed(context, builder, struct_type, packed)


def _has_items(items: Any) -> bool:
    return len(items) > 0


def _exists(thing: Any) -> bool:
    return True


def _slice(items: Any, part: Any) -> list[Any]:
    start, stop, step = part.indices(len(items))
    return [items[at] for at in range(start, stop, step)]


def _join(items: Any, more: Any) -> list[Any]:
    return items[:] + more[:]


def _make_listlike(cls: Any) -> None:
    by_index = cls.__getitem__

    @wraps(by_index)
    def __getitem__(self: Any, at: Any) -> Any:
        return _slice(self, at) if type(at) is slice else by_index(self, operator.index(at))

    __getitem__.by_index = by_index  # type: ignore[attr-defined]
    cls.__getitem__, cls.__add__ = __getitem__, _join


@dataclass_transform(eq_default=False)
def struct(cls: C) -> C:
    """Let compiled code use a small class, with its fields, properties and methods."""
    takes = getattr(vars(cls).get("__getitem__"), "__annotations__", {})
    if takes.get("at") is int and hasattr(cls, "__len__"):
        _make_listlike(cls)
    if not hasattr(cls, "__bool__"):  # Numba lacks Python's default
        cls.__bool__ = _has_items if hasattr(cls, "__len__") else _exists  # type: ignore[attr-defined]
    made: Any = dataclass(cls, slots=True, eq=False, repr=False, match_args=False)
    declared = inspect.signature(made)

    def signature(args: Any, keywords: Any) -> Any:
        members = bind(declared, args, keywords)
        return StructType(made, members)(*members).replace(pysig=declared)

    def type_of(instance: Any, purpose: Any) -> Any:
        members = (passed_as(f.type, typeof_impl(getattr(instance, f.name), purpose)) for f in fields(made))
        return StructType(made, tuple(members))

    expose(
        made, signature, lambda context, builder, sig, args: _pack(context, builder, sig.return_type, args)
    )
    typeof_impl.register(made)(type_of)
    return made


@lower_constant(StructType)
def _constant(context: Any, builder: Any, struct_type: StructType, instance: Any) -> Any:
    members = struct_type.members.items()
    values = [context.get_constant_generic(builder, kind, getattr(instance, name)) for name, kind in members]
    return _pack(context, builder, struct_type, values)


@cache
def _method_template(callee: Callee) -> type:
    class Method(AbstractTemplate):
        key = callee

        def generic(self, args: Any, keywords: Any) -> Any:
            return callee.signature((self.this, *args), keywords).as_method()

    lower_builtin(callee, StructType, types.VarArg(types.Any))(callee.lower)
    return Method


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, owner: StructType, name: str) -> Any:
        if name in owner.members:
            return owner.members[name]
        owner = owner.having(name)
        callee = owner.callee(name)
        if callee is None:
            return None
        if isinstance(getattr(owner.cls, name), property):
            return owner.signature(name).return_type
        return types.BoundFunction(_method_template(callee), owner)


@lower_getattr_generic(StructType)
def _attribute(context: Any, builder: Any, owner: Any, value: Any, name: str) -> Any:
    if name in owner.members:
        member = builder.extract_value(value, list(owner.members).index(name))
        return impl_ret_borrowed(context, builder, owner.members[name], member)
    owner = owner.having(name)
    return owner.callee(name).lower(context, builder, owner.signature(name), [value])


@lower_setattr_generic(StructType)
def _set_property(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    member = getattr(signature.args[0].cls, name)
    if getattr(member, "fset", None) is None:
        raise TypingError(f"{name!r} is read-only here")
    if refusal := getattr(member.fset, "refusal", None):
        raise TypingError(refusal)
    setter = _callee(member.fset)
    takes = setter.signature(signature.args, {})
    value = context.cast(builder, values[1], signature.args[1], takes.args[1])
    setter.lower(context, builder, takes, [values[0], value])


def _is_true(maybe: Any | None) -> bool:
    return maybe is not None and maybe.__bool__()


def _is_nonzero(maybe: Any | None) -> bool:
    return maybe is not None and maybe + 0 != 0


@inlined
def _equal(one: Any, other: Any) -> bool:
    return one == other


@inlined
def _are_equal(one: Any | None, other: Any | None) -> bool:
    if one is None or other is None:
        return one is None and other is None
    return _equal(one, other)


def _are_unequal(one: Any | None, other: Any | None) -> bool:
    return not _are_equal(one, other)


# What these operators do with a value that may be None, where Numba's own would raise.
WITH_NONE = {bool: _is_true, operator.eq: _are_equal, operator.ne: _are_unequal}


def _operator(function: Any, method: str) -> None:
    def resolve(args: Any) -> tuple[Callee, int] | None:
        """The method that serves, and the direction in which it takes the operands."""
        if (
            function in WITH_NONE
            and isinstance(args[0], types.Optional)
            and isinstance(args[0].type, StructType)
        ):
            return _callee(WITH_NONE[function]), 1
        if function is bool and isinstance(args[0], types.Optional) and args[0].type in types.number_domain:
            return _callee(_is_nonzero), 1
        if function is operator.getitem and isinstance(args[1], types.SliceType):
            if isinstance(args[0], StructType) and getattr(args[0].cls, "__add__", None) is _join:
                return _callee(_slice), 1
        for name, direction in ((method, 1), (f"__r{method[2:]}", -1)):
            owner = args[::direction][0]
            if isinstance(owner, StructType) and (callee := owner.callee(name)):
                return callee, direction
        return None

    @infer_global(function)
    class Operator(AbstractTemplate):
        def get_impl_key(self, signature: Any) -> Any:
            """A key of its own, so that Numba's operators stay as they are for other types."""
            return resolve

        def generic(self, args: Any, keywords: Any) -> Any:
            if not args or not (found := resolve(args)):
                return None
            callee, direction = found
            signature = callee.signature(args[::direction], {})
            return signature.return_type(*signature.args[::direction])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee, direction = resolve(signature.args)  # type: ignore[misc]
        ordered = signature.return_type(*signature.args[::direction])
        return callee.lower(context, builder, ordered, values[::direction])

    lower_builtin(resolve, types.VarArg(types.Any))(lower)


for _function, _method in OPERATORS.items():
    _operator(_function, _method)


class _CursorType(types.SimpleIteratorType):
    def __init__(self, items: StructType) -> None:
        self.items = items
        super().__init__(f"Cursor({items})", items.signature("__getitem__", types.int64).return_type)


@register_model(_CursorType)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, cursor: _CursorType) -> None:
        super().__init__(
            manager, cursor, [("items", cursor.items), ("at", types.EphemeralPointer(types.intp))]
        )


@lower_builtin("getiter", StructType)
def _start(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    cursor.items = values[0]
    cursor.at = cgutils.alloca_once_value(builder, context.get_constant(types.intp, 0))
    return cursor._getvalue()


@lower_builtin("iternext", _CursorType)
@iternext_impl(RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    items = signature.args[0].items
    cursor = context.make_helper(builder, signature.args[0], values[0])
    at = builder.load(cursor.at)
    size = items.callee("__len__").lower(context, builder, items.signature("__len__"), [cursor.items])
    more = builder.icmp_signed("<", at, size)
    result.set_valid(more)
    with builder.if_then(more):
        item = items.signature("__getitem__", types.int64)
        result.yield_(items.callee("__getitem__").lower(context, builder, item, [cursor.items, at]))
        builder.store(cgutils.increment_index(builder, at), cursor.at)
