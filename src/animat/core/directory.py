"""How compiled code reads a `Columns`. This is the only module that follows raw addresses.

`state.position` becomes an array view that owns nothing, built from the directory on the spot. It
costs no reference counting, and a kernel's signature stays the same however many columns there are.
"""

from typing import Any

from numba import from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, intrinsic, models, register_model, typeof_impl, unbox
from numba.np.arrayobj import populate_array

from animat.core.columns import Columns, Role

NUMBERS = {int: types.int64, float: types.float64, bool: types.boolean}


class ColumnsType(types.Type):
    def __init__(self, owner: type[Columns]) -> None:
        self.owner = owner
        super().__init__(owner.__name__)

    @property
    def key(self) -> type[Columns]:
        return self.owner

    def member(self, name: str) -> Any:
        if name in self.owner.scalars:
            return NUMBERS[self.owner.scalars[name].kind]
        declared = self.owner.columns.get(name)
        return declared and types.Array(from_dtype(declared.dtype), len(declared.shape), "C")


typeof_impl.register(Columns)(lambda state, _: ColumnsType(type(state)))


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


@lower_getattr_generic(ColumnsType)
def _get(context: Any, builder: Any, columns: ColumnsType, directory: Any, name: str) -> Any:
    slot, member = columns.owner.slots[name], columns.member(name)
    if name in columns.owner.scalars:
        word = _word(builder, directory, slot, constant=columns.owner.scalars[name].role is Role.MODEL)
        return builder.bitcast(word, context.get_value_type(member))
    declared = columns.owner.columns[name]
    shape = [
        cgutils.intp_t(size) if isinstance(size, int) else _word(builder, directory, at, constant=True)
        for at, size in enumerate(declared.shape, slot + 1)
    ]
    strides = [cgutils.intp_t(declared.dtype.itemsize)]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(size, strides[0]))
    view = context.make_array(member)(context, builder)
    data = builder.inttoptr(_word(builder, directory, slot, constant=True), view.data.type)
    return populate_array(view, data, shape, strides, strides[-1], None)._getvalue()


@lower_setattr_generic(ColumnsType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    columns, given = signature.args
    value = context.cast(builder, values[1], given, columns.member(name))
    builder.store(
        builder.bitcast(value, cgutils.intp_t), cgutils.gep(builder, values[0], columns.owner.slots[name])
    )


@intrinsic
def copy_bytes(_: Any, target: Any, source: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, of = (builder.inttoptr(address, cgutils.voidptr_t) for address in values[:2])
        cgutils.raw_memcpy(builder, to, of, values[2], 1)

    return types.void(types.intp, types.intp, types.intp), emit


@intrinsic
def clear_bytes(_: Any, address: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        cgutils.memset(builder, builder.inttoptr(values[0], cgutils.voidptr_t), values[1], 0)

    return types.void(types.intp, types.intp), emit
