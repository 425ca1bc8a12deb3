"""Where to walk in order to get near a place that can't be stood on, such as a wall or a lake."""

import math

from animat.body.motion import Motion, stop_short
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.space.bearings import can_reach
from animat.space.bounds import confine, offset
from animat.space.lines import CLEARANCE
from animat.space.tiles import bars

FURTHEST = 16  # tiles from the place at which ground is sought


@compiled
def _nearest_ground(s: Motion, worker: int, row: int, goal: Vec, within: float) -> Vec:
    """The nearest point within a distance that it has a way to, by choice on its side; else the goal."""
    here, best, least, span = (
        read(s.position, row),
        goal,
        (within, math.inf),
        math.ceil(min(within, FURTHEST)),
    )
    for y in range(int(goal.y) - span, int(goal.y) + span + 1):
        for x in range(int(goal.x) - span, int(goal.x) + span + 1):
            across = min(max(goal.x, x + CLEARANCE), x + 1 - CLEARANCE)
            place = confine(s, Vec(across, min(max(goal.y, y + CLEARANCE), y + 1 - CLEARANCE), goal.z))
            distances = round(offset(s, place, goal).length, 6), offset(s, here, place).length
            if distances >= least or bars(s, s.mobility[s.kind[row]], int(place.x), int(place.y)):
                continue
            if can_reach(s, worker, row, here, place):
                best, least = place, distances
    return best


@inlined
def end_of_walk(s: Motion, worker: int, row: int) -> tuple[Vec, float]:
    """The point to find a route to, and how far short of it to stop."""
    goal, short = read(s.destination, row), stop_short(s, row)
    if short == 0 or not bars(s, s.mobility[s.kind[row]], int(goal.x), int(goal.y)):
        return goal, short
    ground = _nearest_ground(s, worker, row, goal, short)
    return ground, max(short - offset(s, ground, goal).length, 0.0)
