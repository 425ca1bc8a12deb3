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


def check_broadcast(array: Any, other: Any) -> None:
    for back in range(1, other.ndim + 1):
        if other.shape[-back] != 1 and other.shape[-back] != array.shape[-back]:
            raise ValueError("operands could not be broadcast together")


@cache
def check_element(dtype: str) -> Callable[[Any], None]:
    """For a number that goes into an array of whole numbers, which drops its fraction."""
    limits = np.iinfo(dtype)
    least, beyond = float(limits.min), float(limits.max) + 1

    def check(value: float) -> None:
        if not least <= np.trunc(value) < beyond:
            raise OverflowError("a number is NaN, or out of bounds for its array's type")

    return check
