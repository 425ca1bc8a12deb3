"""Lists, dicts and sets that nothing changes, in forms that compiled code can hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np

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
        for each in self._array:
            if each == value:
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
    if kinds and all(issubclass(kind, Mapping) for kind in kinds):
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
    return tuple(map(frozen, items))


def frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        keys, values = tuple(map(frozen, value)), tuple(map(frozen, _alike(list(value.values()))))
        return Table(keys, values, tuple(zip(keys, values, strict=True)))
    if isinstance(value, set | frozenset):
        return Members(_items(_alike(sorted(value, key=repr))))
    if isinstance(value, list):
        return _items(_alike(value))
    if type(value) is tuple:
        return tuple(map(frozen, value))
    # Compiled, a member of an enum of strings would equal no string.
    return str.__str__(value) if isinstance(value, str) and type(value) is not str else value
