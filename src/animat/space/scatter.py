"""Finds places to stand."""

import math

from animat.core.jit import compiled, inlined
from animat.core.random import uniform
from animat.core.vec import Vec
from animat.space.bounds import JUST_UNDER
from animat.space.tiles import Tiles, bars


@inlined
def _between(low: float, high: float, fraction: float) -> float:
    return max(low, min(low + (high - low) * fraction, high * JUST_UNDER))


@inlined
def _point(key: int, draw: int, low: Vec, high: Vec) -> Vec:
    x, y = uniform(key, 2 * draw), uniform(key, 2 * draw + 1)
    return Vec(_between(low.x, high.x, x), _between(low.y, high.y, y), low.z)


@compiled
def free_point(s: Tiles, key: int, low: Vec, high: Vec, mobility: int = 0) -> tuple[bool, Vec]:
    """Whether a box within the world has free ground, and a point drawn uniformly from that ground."""
    left, top = int(low.x), int(low.y)
    right, bottom = max(math.ceil(high.x), left + 1), max(math.ceil(high.y), top + 1)
    draws = (right - left) * (bottom - top)
    for draw in range(draws):
        point = _point(key, draw, low, high)
        if not bars(s, mobility, int(point.x), int(point.y)):
            return True, point
    # Free ground is scarce, if there is any. Each piece takes over in proportion to its area.
    total, chosen = 0.0, low
    for y in range(top, bottom):
        for x in range(left, right):
            if not bars(s, mobility, x, y):
                near, far = (
                    Vec(max(low.x, x), max(low.y, y), low.z),
                    Vec(min(high.x, x + 1), min(high.y, y + 1)),
                )
                area = (far.x - near.x or 1.0) * (far.y - near.y or 1.0)
                total, draws = total + area, draws + 2
                if uniform(key, 2 * draws) * total < area:
                    chosen = _point(key, draws + 1, near, far)
    return total > 0, chosen
