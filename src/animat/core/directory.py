"""How compiled code reads a `Columns`. This is the only module that follows raw addresses.

`state.position` becomes an array view that owns nothing, built from the directory on the spot. It
costs no reference counting, and a kernel's signature stays the same however many columns there are.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_cast, lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, intrinsic, models, register_model, typeof_impl, unbox
from numba.np.arrayobj import getitem_array_tuple, load_item, setitem_array, store_item

from animat.core.columns import Columns, Role
from animat.core.extensions import extended

NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}
CACHE_LINE = 64
MOST_ARGUMENTS = 5


class _View(types.Array):
    """A column, or part of one. An index never counts from the end, which would slow every access."""

    def __init__(self, dtype: Any, ndim: int, layout: str = "C") -> None:
        super().__init__(dtype, ndim, layout, name=f"column({dtype}, {ndim}d, {layout})")

    def copy(self, ndim: int | None = None, layout: str | None = None, **others: Any) -> Any:
        plain = super().copy(ndim=ndim, layout=layout, **others)
        return _View(plain.dtype, plain.ndim, plain.layout) if plain.mutable else plain


register_model(_View)(models.ArrayModel)


def _without_signs(context: Any, builder: Any, given: Any, index: Any) -> tuple[Any, Any]:
    several = isinstance(given, types.BaseTuple)
    parts = zip(given, cgutils.unpack_tuple(builder, index), strict=True) if several else [(given, index)]
    kinds, values = zip(
        *(
            (types.uintp, context.cast(builder, value, kind, types.intp))
            if isinstance(kind, types.Integer)
            else (kind, value)
            for kind, value in parts
        ),
        strict=True,
    )
    return kinds, values


def _view(context: Any, builder: Any, kind: Any, data: Any, shape: Any, strides: Any, itemsize: Any) -> Any:
    """An array that owns nothing. Numba's helpers would build it in memory, which is slow to compile."""
    parts = {
        "nitems": reduce(partial(builder.mul, flags=["nsw"]), shape),
        "itemsize": itemsize,
        "data": data,
        "shape": cgutils.pack_array(builder, shape),
        "strides": cgutils.pack_array(builder, strides),
    }
    model, view = context.data_model_manager[kind], context.get_constant_null(kind)
    for name, part in parts.items():
        view = model.set(builder, view, part, name)
    return view


def _address(context: Any, builder: Any, kind: Any, view: Any, indices: Any) -> tuple[Any, Any, Any]:
    """Of the cell or the row at these indices, with the shape and the strides of the axes that are left."""
    part = partial(context.data_model_manager[kind].get, builder, view)
    shape, strides = (cgutils.unpack_tuple(builder, part(name)) for name in ("shape", "strides"))
    if context.enable_boundscheck:
        outside = reduce(builder.or_, map(partial(builder.icmp_unsigned, ">="), indices, shape))
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    whole = [*indices, *[cgutils.intp_t(0)] * (kind.ndim - len(indices))]
    address = cgutils.get_item_pointer2(context, builder, part("data"), shape, strides, kind.layout, whole)
    return address, shape[len(indices) :], strides[len(indices) :]


def _indexing(numbas: Callable[..., Any]) -> Callable[..., Any]:
    """Slices, and writes to a whole row, are left to Numba's function."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (column, given, *stored), view = signature.args, values[0]
        kinds, indices = _without_signs(context, builder, given, values[1])
        if {*kinds} != {types.uintp} or (stored and len(kinds) < column.ndim):
            index = context.make_tuple(builder, types.Tuple(kinds), indices)
            unsigned = signature.replace(args=(column, types.Tuple(kinds), *stored))
            return numbas(context, builder, unsigned, (view, index, *values[2:]))
        address, shape, strides = _address(context, builder, column, view, indices)
        if stored:
            value = context.cast(builder, values[2], stored[0], column.dtype)
            return store_item(context, builder, column, value, address)
        if not shape:
            return load_item(context, builder, column, address)
        itemsize = context.data_model_manager[column].get(builder, view, "itemsize")
        return _view(context, builder, signature.return_type, address, shape, strides, itemsize)

    return emit


for _index in (types.Integer, types.BaseTuple):
    lower_builtin(operator.getitem, _View, _index)(_indexing(getitem_array_tuple))
    lower_builtin(operator.setitem, _View, _index, types.Any)(_indexing(setitem_array))


class ColumnsType(types.Type):
    def __init__(self, owner: type[Columns]) -> None:
        self.owner = owner
        super().__init__(owner.__name__)

    @property
    def key(self) -> type[Columns]:
        return self.owner

    def seen_as(self, annotation: Any) -> "ColumnsType":
        """A world's state has the engine's columns and the annotation's, whatever else the world has."""
        if self.owner.core and isinstance(annotation, type) and issubclass(annotation, Columns):
            return ColumnsType(extended(self.owner.core, annotation))
        return self

    def member(self, name: str) -> Any:
        if name in self.owner.scalars:
            return NUMBERS[self.owner.scalars[name].kind]
        declared = self.owner.columns.get(name)
        return declared and _View(
            from_dtype(declared.dtype), len(declared.shape), "A" if declared.component else "C"
        )


typeof_impl.register(Columns)(lambda state, _: ColumnsType(state.core or type(state)))
lower_cast(ColumnsType, ColumnsType)(lambda context, builder, given, wanted, directory: directory)


@register_model(ColumnsType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, columns: ColumnsType) -> None:
        super().__init__(manager, columns, cgutils.intp_t.as_pointer())


@unbox(ColumnsType)
def _unbox(columns: ColumnsType, state: Any, boxer: Any) -> Any:
    boxed = boxer.pyapi.object_getattr_string(state, "address")
    address = boxer.pyapi.long_as_voidptr(boxed)
    boxer.pyapi.decref(boxed)
    return NativeValue(boxer.builder.bitcast(address, cgutils.intp_t.as_pointer()))


@infer_getattr
class _Members(AttributeTemplate):
    key = ColumnsType

    def generic_resolve(self, columns: ColumnsType, name: str) -> Any:
        return columns.member(name)


def _word(builder: Any, directory: Any, slot: int, *, constant: bool) -> Any:
    word = builder.load(cgutils.gep(builder, directory, slot))
    if constant:
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


def _locate(builder: Any, columns: ColumnsType, directory: Any, name: str) -> tuple[Any, int]:
    """The part of the directory that has a column, and its slot there."""
    for block, (symbol, start) in columns.owner.block_starts.items():
        if name in block.declared:
            offset = builder.module.globals.get(symbol) or ir.GlobalVariable(
                builder.module, cgutils.intp_t, symbol
            )
            offset.global_constant = True
            return builder.gep(directory, [builder.load(offset)]), columns.owner.slots[name] - start
    return directory, columns.owner.slots[name]


@lower_getattr_generic(ColumnsType)
def _get(context: Any, builder: Any, columns: ColumnsType, whole: Any, name: str) -> Any:
    (directory, slot), member = _locate(builder, columns, whole, name), columns.member(name)
    if name in columns.owner.scalars:
        constant = columns.owner.scalars[name].role is Role.MODEL or name in columns.owner.components
        word = _word(builder, directory, slot, constant=constant)
        return builder.bitcast(word, context.get_value_type(member))
    declared = columns.owner.columns[name]
    shape = [
        cgutils.intp_t(size) if isinstance(size, int) else _word(builder, directory, at, constant=True)
        for at, size in enumerate(declared.shape, slot + 1)
    ]
    strides = [cgutils.intp_t(declared.dtype.itemsize)]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(size, strides[0]))
    itemsize = strides[-1]
    if declared.component:
        present = _word(builder, *_locate(builder, columns, whole, declared.component), constant=True)
        strides[0] = builder.select(cgutils.is_not_null(builder, present), strides[0], cgutils.intp_t(0))
    cell = context.get_data_type(member.dtype)
    data = builder.inttoptr(_word(builder, directory, slot, constant=True), cell.as_pointer())
    return _view(context, builder, member, data, shape, strides, itemsize)


@lower_setattr_generic(ColumnsType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    columns, given = signature.args
    value = context.cast(builder, values[1], given, columns.member(name))
    word = cgutils.gep(builder, *_locate(builder, columns, values[0], name))
    builder.store(builder.bitcast(value, cgutils.intp_t), word)


@intrinsic
def scalar_at(_: Any, columns: Any, slot: Any) -> Any:
    """The integer scalar in a slot of the directory."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(builder.gep(values[0], [values[1]]))

    return types.int64(columns, types.intp), emit


@intrinsic
def set_scalar_at(_: Any, columns: Any, slot: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], builder.gep(values[0], [values[1]]))

    return types.void(columns, types.intp, types.int64), emit


@intrinsic
def call_kernel(_: Any, entry: Any, columns: Any, words: Any) -> Any:
    """Call the kernel at an address, with the state and MOST_ARGUMENTS words. It ignores those it lacks."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        takes = (columns, *[types.int64] * MOST_ARGUMENTS)
        kind = context.call_conv.get_function_type(types.int64, takes)
        data = context.make_array(words)(context, builder, values[2]).data
        args = [builder.load(cgutils.gep(builder, data, at)) for at in range(MOST_ARGUMENTS)]
        # The result starts as zero, so a kernel may also return a bool or nothing.
        status, result = context.call_conv.call_function(
            builder, builder.inttoptr(values[0], kind.as_pointer()), types.int64, takes, [values[1], *args]
        )
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return types.int64(types.intp, columns, words), emit


def _row(builder: Any, directory: Any, slot: Any, width: Any, row: Any) -> Any:
    data = builder.load(builder.gep(directory, [slot]))
    data.set_metadata("invariant.load", builder.module.add_metadata([]))
    return builder.inttoptr(builder.add(data, builder.mul(row, width)), cgutils.voidptr_t)


@intrinsic
def copy_row(_: Any, columns: Any, slot: Any, width: Any, source: Any, target: Any) -> Any:
    """Copy one row of the column in a slot, whose rows have `width` bytes, over another."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        of, to = (_row(builder, values[0], values[1], values[2], row) for row in values[3:])
        cgutils.raw_memcpy(builder, to, of, values[2], 1)

    return types.void(columns, *[types.intp] * 4), emit


@intrinsic
def set_cell(_: Any, columns: Any, slot: Any, row: Any, value: Any) -> Any:
    """Set one row of the column of 32-bit integers in a slot."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cell = _row(builder, values[0], values[1], cgutils.intp_t(4), values[2])
        builder.store(values[3], builder.bitcast(cell, cgutils.int32_t.as_pointer()))

    return types.void(columns, types.intp, types.intp, types.int32), emit


@intrinsic
def clear_rows(_: Any, columns: Any, slot: Any, width: Any, first: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cgutils.memset(builder, _row(builder, *values[:4]), builder.mul(values[4], values[2]), 0)

    return types.void(columns, *[types.intp] * 4), emit


@intrinsic
def prefetch(_: Any, column: Any, row: Any) -> Any:
    """Start bringing a row into the processor's cache, to be read soon."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        view, word = context.make_array(column)(context, builder, values[0]), cgutils.int32_t
        width = builder.extract_value(view.strides, 0)
        start = builder.add(builder.ptrtoint(view.data, cgutils.intp_t), builder.mul(values[1], width))
        takes = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, takes, "llvm.prefetch.p0")

        def fetch(address: Any) -> None:
            builder.call(hint, [builder.inttoptr(address, cgutils.voidptr_t), word(0), word(3), word(1)])

        if column.ndim > 1 or isinstance(column.dtype, types.Record):
            with cgutils.for_range_slice(builder, width.type(0), width, width.type(CACHE_LINE)) as (at, _):
                fetch(builder.add(start, at))
        fetch(builder.add(start, builder.sub(width, width.type(1))))

    return types.void(column, types.intp), emit
