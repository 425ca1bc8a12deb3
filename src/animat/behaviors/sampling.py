"""Draws of several things, and by weight. `draws` is any handle."""

import math
from typing import Any

from animat.core.jit import guarded, inlined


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
    size, order = len(options), []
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
