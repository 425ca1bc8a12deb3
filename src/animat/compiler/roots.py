"""Compares a length by its square wherever that gives the same answer, since a square root is slow."""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from animat.core.hints import rarely
from animat.core.structs import StructType
from animat.core.vec import Vec

# Squares that differ by more than these have roots that no rounding can make equal.
RELATIVE, ABSOLUTE = 2.0**-48, 1e-300
MIRRORED = {operator.lt: operator.gt, operator.le: operator.ge}
MIRRORED |= {right: left for left, right in MIRRORED.items()}


def _of_length(vector: Vec) -> float:
    return vector.dot(vector)


def square_of(owner: Any, name: str) -> Callable[..., float] | None:
    """What gives the square of a struct's member, from the same arguments. A struct may have one itself."""
    if not isinstance(owner, StructType):
        return None
    return (
        _of_length if (owner.cls, name) == (Vec, "length") else getattr(owner.cls, f"_{name}_squared", None)
    )


@cache
def comparing(compare: Callable[[float, float], bool]) -> Callable[[float, float], bool]:
    def compare_root(square: float, bound: float) -> bool:
        limit = bound * abs(bound)
        if square > limit * (1 + RELATIVE) + ABSOLUTE:
            return compare(1.0, 0.0)
        if square < limit * (1 - RELATIVE) - ABSOLUTE:
            return compare(0.0, 1.0)
        rarely()
        return compare(math.sqrt(square), bound)

    return compare_root
