"""Lists, dicts and sets that nothing changes, in forms that compiled code can hold."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numba.core.imputils import impl_ret_borrowed

from animat.compiler.overloads import itself
from animat.core.jit import expose
from animat.core.structs import struct

# Longer tuples are slow to compile.
LONGEST_TUPLE = 64


@struct
class Numbers:
    """A long list of numbers."""

    _array: Any

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, at: int) -> Any:
        if not -len(self._array) <= at < len(self._array):
            raise IndexError("list index out of range")
        return self._array[at]

    def __contains__(self, value: Any) -> bool:
        for at in range(len(self)):
            if self._array[at] == value:
                return True
        return False


@struct
class Rows(Numbers):
    """A list of such lists, all of one length."""

    def __getitem__(self, at: int) -> Any:
        if not -len(self._array) <= at < len(self._array):
            raise IndexError("list index out of range")
        return Numbers(self._array[at])


@struct
class Members:
    """A set, which has no order to loop in."""

    _keys: Any

    def __len__(self) -> int:
        return len(self._keys)

    def _place(self, key: Any) -> int:
        for at in range(len(self._keys)):
            if self._keys[at] == key:
                return at
        return -1

    def __contains__(self, key: Any) -> bool:
        return self._place(key) >= 0


@struct
class Table(Members):
    """A dict."""

    _values: Any
    _pairs: Any

    def __getitem__(self, key: Any) -> Any:
        at = self._place(key)
        if at < 0:
            raise KeyError("that key is not in the dict")
        return self._values[at]

    def get(self, key: Any, default: Any | None = None) -> Any:
        at = self._place(key)
        return default if at < 0 else self._values[at]

    def keys(self) -> Any:
        return self._keys

    def values(self) -> Any:
        return self._values

    def items(self) -> Any:
        return self._pairs


@struct
class Ragged(Numbers):
    """One of several lists that differ in length. They share a type, so it is padded."""

    _size: int

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: int) -> Any:
        if not -self._size <= at < self._size:
            raise IndexError("list index out of range")
        return self._array[at + self._size if at < 0 else at]


def field(record: Any, name: str) -> Any:
    """Stands in compiled code for the value that a name has in a record."""


def _type_field(args: Any, keywords: Any) -> Any:
    record, name = args[0], getattr(args[1], "literal_value", None)
    if name not in record.cls.names:
        return None
    return record.members["_values"][record.cls.names.index(name)](*args)


def _emit_field(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    record, name = signature.args
    value = builder.extract_value(values[0], [1, record.cls.names.index(name.literal_value)])
    return impl_ret_borrowed(context, builder, signature.return_type, value)


expose(field, _type_field, _emit_field)


@cache
def record_with(keys: tuple[str, ...]) -> Any:
    @struct
    class MixedDict(Members):
        """A dict whose values differ in type. It can only be read, by keys that are written out."""

        _values: Any
        names: ClassVar[tuple[str, ...]] = keys

        def __getitem__(self, key: Any) -> Any:
            return field(self, key)

        def get(self, key: Any, default: Any | None = None) -> Any:
            return field(self, key)

    return MixedDict


def is_table(kind: Any) -> bool:
    return issubclass(getattr(kind, "cls", object), Table)


def _keys(table: Any) -> Any:
    return table.keys()


def to_loop_over(kind: Any) -> Any:
    """A loop over a struct would index it, and so give a table's values."""
    return _keys if is_table(kind) else itself


def _is_record(value: Any) -> bool:
    if not (isinstance(value, Mapping) and all(type(key) is str for key in value)):
        return False
    kinds = (type(each) for each in value.values())
    return (
        len(
            {float if kind in (int, np.float64) else str if issubclass(kind, str) else kind for kind in kinds}
        )
        > 1
    )


def _alike(items: list[Any]) -> list[Any]:
    """To be indexed at run time, items need one type, so whole numbers among floats become floats."""
    kinds = {*map(type, items)}
    if kinds == {int, float}:
        return [float(each) if abs(each) < 2**53 else each for each in items]
    if kinds == {tuple} and len({*map(len, items)}) == 1 and items[0]:
        return list(zip(*(_alike(list(column)) for column in zip(*items, strict=True)), strict=True))
    if kinds == {list}:
        pooled = iter(_alike([part for each in items for part in each]))
        return [[next(pooled) for _ in each] for each in items]
    if kinds and all(issubclass(kind, Mapping) for kind in kinds) and not any(map(_is_record, items)):
        rows = _alike([list(each.values()) for each in items])
        return [dict(zip(each, row, strict=True)) for each, row in zip(items, rows, strict=True)]
    return items


def _items(items: list[Any]) -> Any:
    rows = items if all(type(each) is list for each in items) else [items]
    is_numbers = len({*map(len, rows)}) == 1 and all(
        type(each) in (int, float) for row in rows for each in row
    )
    if is_numbers and len(rows) * len(rows[0]) > LONGEST_TUPLE:
        return (Rows if rows is items else Numbers)(np.array(items))
    return _frozen_together(items)


def _frozen_together(items: list[Any]) -> tuple[Any, ...]:
    """In forms that share a type, if they can."""
    if items and all(_is_record(each) and each.keys() == items[0].keys() for each in items):
        keys = tuple(items[0])
        columns = (_frozen_together(_alike([each[key] for each in items])) for key in keys)
        return tuple(record_with(keys)(keys, values) for values in zip(*columns, strict=True))
    sizes = {len(each) if type(each) is list else -1 for each in items}
    if len(sizes) > 1 and min(sizes) >= 0:
        filler = next(each[0] for each in items if each)
        padded = (each + [filler] * (max(sizes) - len(each)) for each in items)
        return tuple(Ragged(frozen(each), len(own)) for each, own in zip(padded, items, strict=True))
    return tuple(map(frozen, items))


def frozen(value: Any) -> Any:
    if _is_record(value):
        return _frozen_together([value])[0]
    if isinstance(value, Mapping):
        keys, values = tuple(map(frozen, value)), _frozen_together(_alike(list(value.values())))
        return Table(keys, values, tuple(zip(keys, values, strict=True)))
    if isinstance(value, set | frozenset):
        return Members(_items(_alike(sorted(value, key=repr))))
    if isinstance(value, list):
        return _items(_alike(value))
    if type(value) is tuple:
        return tuple(map(frozen, value))
    # Compiled, a member of an enum of strings would equal no string.
    return str.__str__(value) if isinstance(value, str) and type(value) is not str else value
