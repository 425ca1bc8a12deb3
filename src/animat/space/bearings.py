"""Quick judgments about the ground, for choosing where to go. They need the survey but no search."""

import math

from animat.core.jit import compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import confine, offset
from animat.space.survey import STEP_X, STEP_Y, connected
from animat.space.tiles import PATCH, Tiles, around

MOST_STEPS = 256


@inlined
def can_reach(s: Tiles, here: Vec, place: Vec) -> bool:
    """Whether a place of the world is not cut off by walls. It may say so of a place that is in one."""
    if s.blocks.shape[0] == 0:
        return True
    x, y, other_x, other_y = int(here.x), int(here.y), int(place.x), int(place.y)
    region = s.patch_region[y // PATCH, x // PATCH]
    if region >= 0 and region == s.patch_region[other_y // PATCH, other_x // PATCH]:
        return True
    return connected(s, x, y, other_x, other_y)


@compiled
def _feel_along(s: Tiles, here: Vec, aim: Vec) -> Vec:
    x, y, trip = int(here.x), int(here.y), offset(s, here, aim)
    east, south = math.floor(here.x + trip.x) - x, math.floor(here.y + trip.y) - y
    last_x = last_y = 0
    for _ in range(min(int(abs(east) + abs(south)), MOST_STEPS)):
        exits, best, least = int(s.exits[y, x]), -1, math.inf
        for direction in range(8):
            step_x, step_y = int(STEP_X[direction]), int(STEP_Y[direction])
            left = (east - step_x) * (east - step_x) + (south - step_y) * (south - step_y)
            if (exits >> direction & 1) & (step_x * last_x + step_y * last_y >= 0) & (left < least):
                best, least = direction, left
        if best < 0 or (least > 0 and max(abs(east), abs(south)) <= 1):
            break
        last_x, last_y = int(STEP_X[best]), int(STEP_Y[best])
        x, y = around(x + last_x, s.tiles_across), around(y + last_y, s.tiles_down)
        east, south = east - last_x, south - last_y
    if x == int(aim.x) and y == int(aim.y):
        return aim
    return confine(s, Vec(x + 0.5, y + 0.5, aim.z)) if last_x or last_y else here


@inlined
def toward(s: Tiles, here: Vec, aim: Vec) -> Vec:
    """Where one gets by heading for a place for about as long as the straight way would take.

    It steps around rocks and follows walls but never turns back, so it is a short walk from `here`.
    """
    return _feel_along(s, here, confine(s, aim)) if s.blocks.shape[0] else confine(s, aim)
