"""The checks that come before a list or an array is indexed or changed."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np


def check_list_index(items: Any, at: int) -> None:
    if not -len(items) <= at < len(items):
        raise IndexError("list index out of range")


def check_index(array: Any, axis: int, at: int) -> None:
    if not -array.shape[axis] <= at < array.shape[axis]:
        raise IndexError("an index is out of bounds for its array")


def check_indices(array: Any, axis: int, indices: Any) -> None:
    for at in indices.flat:
        if not -array.shape[axis] <= at < array.shape[axis]:
            raise IndexError("an index is out of bounds for its array")


def check_mask(array: Any, axis: int, mask: Any) -> None:
    for step in range(mask.ndim):
        if mask.shape[step] != array.shape[axis + step]:
            raise IndexError("a boolean index does not match its array")


@cache
def in_place(operation: Any) -> Callable[[Any, Any], Any]:
    """Numba's `+=` on arrays checks no shapes, and reads from the right what it has just changed."""

    def operate(array: Any, other: Any) -> Any:
        return operation(array, np.broadcast_to(other, array.shape).copy())

    return operate


@cache
def check_element(dtype: str) -> Callable[[Any], None]:
    """For a number that goes into an array of whole numbers, which drops its fraction."""
    limits = np.iinfo(dtype)
    least, beyond = float(limits.min), float(limits.max) + 1

    def check(value: float) -> None:
        if not least <= np.trunc(value) < beyond:
            raise OverflowError("a number is NaN, or out of bounds for its array's type")

    return check
