"""The surveyed ground as one walker takes it: by its mobility, width, keys and beliefs about doors.

Points here are in the survey's coordinates. For a body that is an even number of tiles wide they lie half a
tile from the world's, since its square is centered on a tile's corner.
"""

import math

import numpy as np

from animat.core.columns import Role, column
from animat.core.entities import NO_ROW, Entities
from animat.core.jit import compiled, inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.space.survey import (
    STEP_X,
    STEP_Y,
    WALL,
    cost_under,
    doorway_at,
    is_inside,
    outer_corners,
    region_at,
    root_of,
    unite,
)
from animat.space.tiles import Tiles, around, wrapped

# Even a point passes corners this far off, so that rounding decides nothing.
LEAST_MARGIN = 2**-7
HAIR = 2**-20


class Walkers(Entities, Tiles):
    margin = column(np.float64, "templates", doc="its radius beyond half its `girth`", role=Role.MODEL)
    door_toll = column(
        np.float64,
        "templates",
        "door_slots",
        doc="the effort that it loses in opening the door; infinite if it may not",
        role=Role.MODEL,
    )
    open_at_first = column(np.int64, "door_words", doc="a bit for each door", role=Role.MODEL)
    door_beliefs = column(
        np.int64, "entities", "door_words", doc="a bit for each door that it last saw otherwise than at first"
    )
    doors_locked = column(np.int64, "door_words", doc="a bit for each that takes a key", role=Role.MODEL)
    keys_held = column(
        np.int64, "entities", "door_words", doc="a bit for each door whose key it held as the tick began"
    )
    rooms = column(np.int32, "route_workers", "room_slots", doc="see `connected`", role=Role.SCRATCH)


@struct
class Walker:
    worker: int
    row: int
    mobility: int
    margin: float  # how far it keeps from the survey's walls; under half a tile
    shift: float  # from the survey's coordinates to the world's


@inlined
def walker_of(s: Walkers, worker: int, row: int) -> Walker:
    """With NO_ROW, a point of mobility 0."""
    if row == NO_ROW:
        return Walker(worker, row, 0, LEAST_MARGIN, 0.0)
    mobility, margin = int(s.mobility[s.kind[row]]), max(float(s.margin[s.kind[row]]), LEAST_MARGIN)
    return Walker(worker, row, mobility, margin, int(s.girth[mobility]) % 2 / 2)


@inlined
def believes_open(s: Walkers, row: int, door: int) -> bool:
    return (s.door_beliefs[row, door >> 6] ^ s.open_at_first[door >> 6]) >> (door & 63) & 1 != 0


@inlined
def opening_toll(s: Walkers, row: int, door: int) -> float:
    """The effort that an entity loses in opening a door. It is infinite if it may not, or lacks the key."""
    lacks_key = (s.doors_locked[door >> 6] & ~s.keys_held[row, door >> 6]) >> (door & 63) & 1
    return math.inf if lacks_key else s.door_toll[s.kind[row], door]


@inlined
def toll(s: Walkers, walker: Walker, door: int) -> float:
    """What a walker expects to lose at a door."""
    return 0.0 if door == 0 or believes_open(s, walker.row, door) else opening_toll(s, walker.row, door)


@compiled
def is_open(s: Walkers, walker: Walker, x: int, y: int) -> bool:
    """Whether a walker expects to get onto a tile, which may lie outside the world."""
    if not is_inside(s, x, y):
        return False
    x, y = wrapped(x, s.tiles_across), wrapped(y, s.tiles_down)
    door = doorway_at(s, walker.mobility, x, y)
    return s.area[walker.mobility, y, x] != WALL and toll(s, walker, door) < math.inf


@inlined
def exits_for(s: Walkers, walker: Walker, x: int, y: int) -> int:
    """A tile's exits, without those into doors that the walker expects to stop it."""
    exits = int(s.exits[walker.mobility, y, x])
    for direction in range(4 if s.tile_door.shape[0] and exits != 255 else 0):
        if not is_open(s, walker, x + STEP_X[direction], y + STEP_Y[direction]):
            exits &= ~(1 << direction)
    return exits


@compiled
def connected(s: Walkers, walker: Walker, x: int, y: int, other_x: int, other_y: int) -> bool:
    """Whether a walker knows of a way between two tiles. No way starts or ends in a wall."""
    mobility = walker.mobility
    one, other = region_at(s, mobility, x, y), region_at(s, mobility, other_x, other_y)
    if one == other or min(one, other) == WALL or s.joint_count[mobility] == 0:
        return one == other and one != WALL
    parents, joints = s.rooms[walker.worker], s.joints[mobility]
    parents[one], parents[other] = one, other
    for at in range(s.joint_count[mobility]):
        parents[joints[at, 0]], parents[joints[at, 1]] = joints[at, 0], joints[at, 1]
    for at in range(s.joint_count[mobility]):
        if toll(s, walker, joints[at, 2]) + toll(s, walker, joints[at, 3]) < math.inf:
            unite(parents, joints[at, 0], joints[at, 1])
    return root_of(parents, one) == root_of(parents, other)


@compiled
def _nearest_fit(s: Walkers, walker: Walker, point: Vec) -> tuple[int, int]:
    """Of the open tiles on which a wide body covers a point of the world, the nearest."""
    girth, x, y = s.girth[walker.mobility], int(point.x), int(point.y)
    best_x, best_y, least = math.floor(point.x - walker.shift), math.floor(point.y - walker.shift), math.inf
    for row in range(
        y - (girth + 1) // 2, y + girth // 2 + 1 if not is_open(s, walker, best_x, best_y) else 0
    ):
        for tile in range(x - (girth + 1) // 2, x + girth // 2 + 1):
            gap = Vec(tile + 0.5 + walker.shift - point.x, row + 0.5 + walker.shift - point.y).length
            if gap < least and is_open(s, walker, tile, row):
                best_x, best_y, least = tile, row, gap
    return best_x, best_y


@inlined
def _held(part: float, margin: float, open_before: int, open_after: int) -> float:
    return min(max(part, 0.0 if open_before else margin), 1 - (HAIR if open_after else margin))


@compiled
def stand(s: Walkers, walker: Walker, point: Vec) -> tuple[bool, Vec]:
    """Whether a walker fits at a point of the world, and the place nearby where it keeps its margin."""
    x, y, margin = int(point.x), int(point.y), walker.margin
    if s.girth[walker.mobility]:
        x, y = _nearest_fit(s, walker, point)
    if not is_open(s, walker, x, y):
        return False, Vec(point.x, point.y)
    east, south = point.x - walker.shift - x, point.y - walker.shift - y
    x, y = wrapped(x, s.tiles_across), wrapped(y, s.tiles_down)
    exits = exits_for(s, walker, x, y)
    east, south = _held(east, margin, exits & 4, exits & 1), _held(south, margin, exits & 8, exits & 2)
    for direction in range(4, 8 if outer_corners(exits) else 4):
        into_x = (east - 0.5) * STEP_X[direction] - (0.5 - margin)
        into_y = (south - 0.5) * STEP_Y[direction] - (0.5 - margin)
        if outer_corners(exits) >> direction & 1 and min(into_x, into_y) > 0:
            if into_x < into_y:
                east -= into_x * STEP_X[direction]
            else:
                south -= into_y * STEP_Y[direction]
    return True, Vec(x + east, y + south)


@compiled
def line_cost(s: Walkers, walker: Walker, start: Vec, end: Vec, most: float) -> float:
    """What a walker expects a straight line to cost. It is infinite if that is barred, or is over `most`."""
    x, y, mobility, step = math.floor(start.x), math.floor(start.y), walker.mobility, end - start
    columns, rows, length = abs(math.floor(end.x) - x), abs(math.floor(end.y) - y), step.length
    if not (is_inside(s, x, y) and is_inside(s, math.floor(end.x), math.floor(end.y))):
        return math.inf
    # The share of the line that crosses one tile, and the share that is done at the next edge.
    each_x, each_y = 1 / max(abs(step.x), HAIR**2), 1 / max(abs(step.y), HAIR**2)
    column_at = (x + 1 - start.x if step.x > 0 else start.x - x) * each_x
    row_at = (y + 1 - start.y if step.y > 0 else start.y - y) * each_y
    x, y, done, cost, last_door = wrapped(x, s.tiles_across), wrapped(y, s.tiles_down), 0.0, 0.0, 0
    while s.area[mobility, y, x] != WALL:
        sideways = rows == 0 or (columns > 0 and column_at <= row_at)
        until = min(column_at if sideways else row_at, 1.0) if columns + rows else 1.0
        door = doorway_at(s, mobility, x, y)
        cost += (until - done) * length * cost_under(s, mobility, x, y)
        cost += toll(s, walker, door) if door != last_door else 0.0
        if cost > most:
            break
        if columns + rows == 0:
            return cost
        done, last_door = until, door
        if sideways:
            x, columns = around(x + (1 if step.x > 0 else -1), s.tiles_across), columns - 1
            column_at += each_x
        else:
            y, rows = around(y + (1 if step.y > 0 else -1), s.tiles_down), rows - 1
            row_at += each_y
    return math.inf


@inlined
def is_clear(s: Walkers, walker: Walker, start: Vec, end: Vec, most: float) -> bool:
    """Whether a walker keeps its margin along a line that costs at most so much.

    No wall fits between the lines along its two sides, so only those are followed.
    """
    margin = walker.margin - HAIR
    side = Vec(math.copysign(margin, start.y - end.y), math.copysign(margin, end.x - start.x))
    if line_cost(s, walker, start + side, end + side, most) == math.inf:
        return False
    return line_cost(s, walker, start - side, end - side, most) < math.inf
