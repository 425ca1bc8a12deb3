"""Draws of several things, and by weight. `draws` is any handle."""

import math
import operator
from typing import Any

from numba import types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import overload

from animat.core.jit import expose, guarded, inlined


@overload(operator.getitem)  # type: ignore[untyped-decorator]
def _index_range(numbers: Any, at: Any) -> Any:
    """Numba can't index a range, as drawing from one does."""

    def item(numbers: Any, at: Any) -> Any:
        if not -len(numbers) <= at < len(numbers):
            raise IndexError("range object index out of range")
        return numbers.start + numbers.step * (at + len(numbers) if at < 0 else at)

    return item if isinstance(numbers, types.RangeType) and isinstance(at, types.Integer) else None


def alike(weights: Any) -> Any:
    """Compiled code can loop over a tuple such as `(1, 0.5)` only once all its numbers are floats."""
    return weights


def _type_alike(args: Any, keywords: Any) -> Any:
    kind = types.UniTuple(types.float64, len(args[0])) if isinstance(args[0], types.BaseTuple) else args[0]
    return kind(kind)


expose(
    alike,
    _type_alike,
    lambda context, builder, called, values: impl_ret_borrowed(context, builder, called.return_type, *values),
)


@inlined
def _total(weights: Any, count: int) -> float:
    if len(weights) != count:
        raise ValueError("there must be as many weights as options")
    total = 0.0
    for weight in weights:
        if not 0 <= weight < math.inf:
            raise ValueError("a weight is negative, infinite or NaN")
        total += weight
    if not 0 < total < math.inf:
        raise ValueError("there is nothing to choose from: too few options have a weight above 0")
    return total


@inlined
def weighted_index(draws: Any, weights: Any, count: int) -> int:
    left, chosen = _total(weights, count) * draws.random(), 0
    for at in range(count):
        # If rounding leaves some over, the last that has any weight takes it.
        if weights[at] > 0:
            left, chosen = left - float(weights[at]), at
            if left < 0:
                break
    return chosen


@guarded
def weighted_sample(draws: Any, options: Any, count: int, weights: Any) -> list[Any]:
    left, chosen = [float(each) for each in weights], []
    for _ in range(count):
        at = weighted_index(draws, left, len(options))
        left[at] = 0.0
        chosen.append(options[at])
    return chosen


@guarded
def even_sample(draws: Any, options: Any, count: int) -> list[Any]:
    size = len(options)
    order: list[int] = []
    if count * count < size:  # a few of many, in a time that doesn't depend on how many
        while len(order) < count:
            drawn = draws._below(size)
            if drawn not in order:
                order.append(drawn)
    else:
        order.extend(range(size))
        for at in range(count):
            drawn = at + draws._below(size - at)
            order[at], order[drawn] = order[drawn], order[at]
    return [options[order[at]] for at in range(count)]
