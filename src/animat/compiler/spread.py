"""Variances and standard deviations. `statistics` is exact, so these carry each rounding error along."""

import math
from statistics import StatisticsError
from typing import Any

from animat.compiler.arithmetic import fused
from animat.core.jit import guarded


@guarded
def _add(one: float, other: float) -> tuple[float, float]:
    """Their sum, and what rounding it lost."""
    total = one + other
    part = total - one
    return total, (one - (total - part)) + (other - part)


@guarded
def _variance(data: list[Any], lost_degrees: int) -> tuple[float, float, float]:
    """What rounds to it and the rest, in the square of a unit that keeps them in range, and that unit."""
    if len(data) <= lost_degrees:
        raise StatisticsError("too few numbers: a variance needs two, or one for a whole population")
    mean = largest = 0.0
    for each in data:
        mean, largest = mean + each / len(data), max(largest, abs(1.0 * each))
    if not math.isfinite(mean):
        return mean, 0.0, 1.0
    unit = math.ldexp(0.5, math.frexp(largest)[1])
    drift = squares = rest = 0.0
    for each in data:
        gap, gap_rest = _add(each / unit, -mean / unit)
        squares, lost = _add(squares, gap * gap)
        rest += lost + fused(gap, gap, -gap * gap) + 2 * gap * gap_rest
        drift += gap
    squares, rest = _add(squares, rest - drift * drift / len(data))
    degrees = len(data) - lost_degrees
    quotient = squares / degrees
    quotient, rest = _add(quotient, (fused(-quotient, degrees, squares) + rest) / degrees)
    return quotient, rest, unit


@guarded
def variance(data: list[Any], lost_degrees: int) -> float:
    square, _, unit = _variance(data, lost_degrees)
    if math.isfinite(square) and math.isinf(square * unit * unit):
        raise OverflowError("the variance is too large for a float")
    return square * unit * unit


@guarded
def deviation(data: list[Any], lost_degrees: int) -> float:
    square, rest, unit = _variance(data, lost_degrees)
    if not math.isfinite(square):
        raise ValueError("inf or nan encountered in data")
    root = math.sqrt(square)
    return unit * (root + (fused(-root, root, square) + rest) / (2 * root)) if root else 0.0
