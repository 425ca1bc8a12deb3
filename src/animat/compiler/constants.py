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


def _has_floats(value: Any) -> bool:
    inner = value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ()
    return isinstance(value, float) or any(map(_has_floats, inner))


def _items(items: list[Any], floats: bool) -> Any:
    """To be indexed at run time, items need one type, so whole numbers among floats become floats."""
    floats = floats or _has_floats(items)
    rows = items if all(type(each) is list for each in items) else [items]
    is_numbers = len({*map(len, rows)}) == 1 and all(
        type(each) in (int, float) for row in rows for each in row
    )
    if is_numbers and len(rows) * len(rows[0]) > LONGEST_TUPLE:
        return (Rows if rows is items else Numbers)(np.array(items, float if floats else np.int64))
    return tuple(frozen(each, floats) for each in items)


def frozen(value: Any, floats: bool = False) -> Any:
    if isinstance(value, Mapping):
        floats = floats or _has_floats(value)
        values = tuple(frozen(each, floats) for each in value.values())
        return Table(tuple(value), values, tuple(zip(value, values, strict=True)))
    if isinstance(value, set | frozenset):
        return Members(_items(sorted(value, key=repr), False))
    if isinstance(value, list):
        return _items(value, floats)
    if type(value) is tuple:
        return tuple(frozen(each, floats and _has_floats(value)) for each in value)
    return float(value) if floats and type(value) is int and abs(value) < 2**53 else value
