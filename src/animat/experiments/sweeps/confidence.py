"""Confidence intervals of means."""

import math
from functools import cache
from typing import Any

import numpy as np


@cache
def t_quantile(freedom: int) -> float:
    """Student's t at 97.5%. As an angle, atan(t / √freedom), its density is a power of the cosine."""
    edges = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(np.interp(0.95, mass / mass[-1], edges[1:]))


def margin(std: Any, count: Any) -> Any:
    """Half the width of a mean's 95% confidence interval."""
    return std * np.array([t_quantile(n - 1) / math.sqrt(n) if n > 1 else math.nan for n in map(int, count)])
