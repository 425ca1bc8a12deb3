"""Quick judgments about the ground, for choosing where to go. They need the survey but no search."""

import math

import numpy as np

from animat.core.jit import compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import confine, offset
from animat.space.search import ORDERS, draw_order
from animat.space.survey import STEP_X, STEP_Y
from animat.space.tiles import PATCH, around, prefetch_trip
from animat.space.walkers import Walker, Walkers, connected, exits_for, stand, walker_of

MOST_STEPS = 256
# By a step's y + 1 and x + 1: its direction, and the exits that are at most a right angle from it.
HEADING = np.full((3, 3), 8)
HEADING[STEP_Y + 1, STEP_X + 1] = range(8)
NOT_BACK = np.array(
    [[(STEP_X * x + STEP_Y * y >= 0) @ (1 << np.arange(8)) for x in (-1, 0, 1)] for y in (-1, 0, 1)]
)


@compiled
def _has_way(s: Walkers, walker: Walker, here: Vec, place: Vec) -> bool:
    (can_start, start), (can_end, end) = stand(s, walker, here), stand(s, walker, place)
    return can_start and can_end and connected(s, walker, int(start.x), int(start.y), int(end.x), int(end.y))


@inlined
def can_reach(s: Walkers, worker: int, row: int, here: Vec, place: Vec) -> bool:
    """Whether an entity knows of a way to a place of the world. It may say so of one that is in a wall."""
    if s.blocks.shape[0] == 0:
        return True
    if s.mobility[s.kind[row]] == 0:
        region = s.patch_region[0, int(here.y) // PATCH, int(here.x) // PATCH]
        if region >= 0 and region == s.patch_region[0, int(place.y) // PATCH, int(place.x) // PATCH]:
            return True
    return _has_way(s, walker_of(s, worker, row), here, place)


@inlined
def _best_step(exits: int, east: int, south: int, last_x: int, last_y: int, order: int) -> int:
    """The exit that leaves least of a trip and is no turn back from the last step, or -1."""
    choices = exits & int(NOT_BACK[last_y + 1, last_x + 1])
    best = int(HEADING[min(max(south, -1), 1) + 1, min(max(east, -1), 1) + 1])
    if choices >> best & 1:
        return best
    best, least = -1, 1 << 62
    for at in range(8):
        direction = int(ORDERS[order, at])
        across, down = east - int(STEP_X[direction]), south - int(STEP_Y[direction])
        left = across * across + down * down if choices >> direction & 1 else 1 << 62
        best, least = (direction if left < least else best), min(left, least)
    return best


@compiled
def _feel_along(s: Walkers, walker: Walker, here: Vec, aim: Vec) -> Vec:
    start = stand(s, walker, here)[1] if s.girth[walker.mobility] else here
    x, y, trip = int(start.x), int(start.y), offset(s, here, aim)
    east, south = math.floor(start.x + trip.x) - x, math.floor(start.y + trip.y) - y
    last_x, last_y, order = 0, 0, draw_order(s, s.id[walker.row])
    prefetch_trip(s.exits[walker.mobility], here, aim)
    for _ in range(min(int(abs(east) + abs(south)), MOST_STEPS)):
        best = _best_step(exits_for(s, walker, x, y), east, south, last_x, last_y, order)
        if best < 0 or (max(abs(east), abs(south)) <= 1 and (STEP_X[best] != east or STEP_Y[best] != south)):
            break
        last_x, last_y = int(STEP_X[best]), int(STEP_Y[best])
        x, y = around(x + last_x, s.tiles_across), around(y + last_y, s.tiles_down)
        east, south = east - last_x, south - last_y
    if x == int(aim.x) and y == int(aim.y):
        return aim
    return (
        confine(s, Vec(x + 0.5 + walker.shift, y + 0.5 + walker.shift, aim.z)) if last_x or last_y else here
    )


@inlined
def toward(s: Walkers, worker: int, row: int, here: Vec, aim: Vec) -> Vec:
    """Where one gets by heading for a place for about as long as the straight way would take.

    It steps around rocks and follows walls but never turns back, so it is a short walk from `here`.
    """
    aim = confine(s, aim)
    return _feel_along(s, walker_of(s, worker, row), here, aim) if s.blocks.shape[0] else aim
