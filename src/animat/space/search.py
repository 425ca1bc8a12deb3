"""A* on eight neighbors, the one search behind paths and routes.

It spreads from the goal, so each tile that it settles learns its next step toward the goal, and one
search can serve any number of walkers. A step costs its length times the mean cost of its two tiles,
and one into a doorway adds that door's toll.
"""

import math

import numpy as np

from animat.core.columns import Records
from animat.core.jit import compiled, inlined
from animat.core.random import STEADY, tie_key
from animat.core.structs import struct
from animat.space.survey import STEP_X, STEP_Y, cost_under, doorway_at
from animat.space.tiles import FrontierTile, Tiles, Visit, around
from animat.space.walkers import Walker, Walkers, toll

ROOT_2 = math.sqrt(2)
BACK = np.array([2, 3, 0, 1, 6, 7, 4, 5])
DIRECTION, SETTLED, NUMBER = 7, 8, 16
OUT_OF_SPACE = TAKEN = -1
HALF_LENGTH = np.repeat([0.5, ROOT_2 / 2], 4)
# Ties go by an order of directions. There is one for each turned or mirrored map, straight steps first.
ORDERS = np.array(
    [
        [(first + turn * at) % 4 for at in range(4)]
        + [4 + (first + turn * at - (turn < 0)) % 4 for at in range(4)]
        for turn in (1, -1)
        for first in range(4)
    ]
)
RANK = ORDERS.argsort().astype(np.int8)
FIRST_EXIT = np.array(
    [
        [next((way for way in order if exits >> way & 1), 0) for exits in range(256)]
        for order in ORDERS.tolist()
    ],
    np.int8,
)


def _onward(heading: int, exits: int) -> int:
    """The exits worth taking after a step in this direction, where all tiles cost the same.

    Of equally short ways it keeps the one with its diagonal steps first, as jump point search does.
    """
    if heading >= 4:
        return exits & (1 << heading | 1 << heading % 4 | 1 << (heading + 1) % 4)
    right, behind, left = ((heading + turn) % 4 for turn in (1, 2, 3))
    wanted = 1 << heading
    for side, diagonal_ahead, diagonal_behind in ((right, heading, right), (left, left, behind)):
        if exits >> side & 1 and not exits >> (4 + diagonal_behind) & 1:
            wanted |= 1 << side | 1 << (4 + diagonal_ahead)
    return exits & wanted


# By the direction back toward the goal, then by a tile's exits.
ONWARD = np.array([[_onward(int(heading), exits) for exits in range(256)] for heading in BACK], np.uint8)


@struct
class Search:
    """Scratch space for one search: a window onto the map, whose top left is the tile (left, top)."""

    visits: Records[Visit]
    frontier: Records[FrontierTile]
    number: int
    left: int
    top: int

    def visit(self, s: Tiles, x: int, y: int) -> Visit:
        return self.visits[around(y - self.top, s.tiles_down), around(x - self.left, s.tiles_across)]

    def covers(self, s: Tiles, x: int, y: int) -> bool:
        row, column = around(y - self.top, s.tiles_down), around(x - self.left, s.tiles_across)
        return row < self.visits.shape[0] and column < self.visits.shape[1]

    def direction(self, s: Tiles, x: int, y: int) -> int:
        return self.visit(s, x, y).mark & DIRECTION

    def has_settled(self, s: Tiles, x: int, y: int) -> bool:
        return self.visit(s, x, y).mark >= self.number * NUMBER + SETTLED


@struct
class Aim:
    """The box that a search leans toward, as its middle and half its size, and how hard it leans.

    With `greed` below 1, every settled tile gets the step that it would get with no aim at all. At 1
    ways are the cheapest, and above it they cost at most `greed` times that, for less work.
    On even ground it runs up to `jump` tiles along a straight line without settling them.
    Among equally cheap ways, `order` chooses: a row of ORDERS.
    """

    x: float
    y: float
    half_width: float
    half_height: float
    greed: float
    order: int
    jump: int = 1


@inlined
def draw_order(s: Walkers, chooser: int) -> int:
    """An order of directions by lot, the same on every tick, so that no side of a map is favored."""
    return tie_key(s.seed, STEADY, chooser) & 7


@inlined
def apart(one: float, other: float, extent: int, wraps: int) -> float:
    gap = abs(one - other)
    return min(gap, extent - gap) if wraps else gap


@inlined
def _estimate(s: Tiles, aim: Aim, cheapest: float, x: int, y: int, wraps: int) -> float:
    across = max(apart(x, aim.x, s.tiles_across, wraps) - aim.half_width, 0.0)
    down = max(apart(y, aim.y, s.tiles_down, wraps) - aim.half_height, 0.0)
    return (max(across, down) + (ROOT_2 - 1) * min(across, down)) * (aim.greed * cheapest)


@inlined
def _put(heap: Records[FrontierTile], at: int, rank: int, x: int, y: int) -> None:
    """Fill the hole at `at`, or the place above it where this rank belongs."""
    while at > 1 and heap[at >> 1].rank > rank:
        heap[at] = heap[at >> 1]
        at >>= 1
    heap[at].rank, heap[at].x, heap[at].y = rank, x, y


@inlined
def _add(heap: Records[FrontierTile], size: int, length: float, x: int, y: int) -> int:
    """The best entry often follows from the one just popped, and takes its place. Returns the new size."""
    rank = int(np.float64(length).view(np.int64))  # the bits sort as the number does, and compare sooner
    if heap[1].rank == TAKEN and size > 2 and rank < min(heap[2].rank, heap[3].rank):
        _put(heap, 1, rank, x, y)
        return size
    _put(heap, size + 1, rank, x, y)
    return size + 1


@inlined
def _fill_root(heap: Records[FrontierTile], size: int) -> int:
    """Fill the place of the entry that was popped, if none has. Returns the new size."""
    if heap[1].rank != TAKEN:
        return size
    # Sinking the hole all the way needs no branch that the processor could guess wrong.
    at = 1
    while 2 * at < size:
        child = 2 * at + (heap[2 * at + 1].rank < heap[2 * at].rank)
        heap[at] = heap[child]
        at = child
    _put(heap, at, heap[size].rank, heap[size].x, heap[size].y)
    return size - 1


@inlined
def begin(s: Tiles, search: Search, goal_x: int, goal_y: int) -> int:
    """Start from the goal. Returns the size of the frontier, for `spread`."""
    search.visit(s, goal_x, goal_y).spent = 0.0
    search.visit(s, goal_x, goal_y).mark = search.number * NUMBER
    _put(search.frontier, 1, 0, goal_x, goal_y)
    return 1


@inlined
def _spread(
    s: Walkers,
    walker: Walker,
    search: Search,
    size: int,
    aim: Aim,
    to: tuple[int, int],
    most: int,
    plain: bool,
) -> tuple[int, int]:
    (to_x, to_y), heap, visits, wraps = to, search.frontier, search.visits, not plain and s.wraps != 0
    across, down = s.tiles_across * wraps, s.tiles_down * wraps  # so that `around` does nothing without seams
    seen, settled = search.number * NUMBER, 0
    even, mobility = plain or s.tile_cost.shape[0] == 0, walker.mobility
    all_exits, cheapest, has_doors = (
        s.exits[mobility],
        s.cheapest[mobility],
        not plain and s.tile_door.shape[0] > 0,
    )
    strides = aim.jump if even and not (has_doors and mobility) else 1
    while size > 0 and settled < most:
        x, y = int(heap[1].x), int(heap[1].y)
        here, heap[1].rank = visits[around(y - search.top, down), around(x - search.left, across)], TAKEN
        if here.mark & SETTLED:
            size = _fill_root(heap, size)
            continue
        if size + 9 > heap.shape[0]:
            return OUT_OF_SPACE, settled
        here.mark |= SETTLED
        settled += 1
        exits, cost, so_far = int(all_exits[y, x]), 1.0 if even else cost_under(s, mobility, x, y), here.spent
        if even and so_far > 0:
            exits = int(ONWARD[here.mark & DIRECTION, exits])
        while exits:
            direction = int(FIRST_EXIT[aim.order, exits])
            exits ^= 1 << direction
            next_x, next_y, spent, mark = x, y, so_far, seen + BACK[direction]
            for stride in range(strides, 0, -1):
                next_x, next_y = (
                    around(next_x + STEP_X[direction], across),
                    around(next_y + STEP_Y[direction], down),
                )
                column, row = around(next_x - search.left, across), around(next_y - search.top, down)
                if not (0 <= row < visits.shape[0] and 0 <= column < visits.shape[1]):
                    return OUT_OF_SPACE, settled
                there = visits[row, column]
                spent += (cost + (1.0 if even else cost_under(s, mobility, next_x, next_y))) * HALF_LENGTH[
                    direction
                ]
                door = doorway_at(s, mobility, next_x, next_y) if has_doors else 0
                if door:
                    spent += toll(s, walker, door) if door != doorway_at(s, mobility, x, y) else 0.0
                    if spent == math.inf:
                        break
                if there.mark >= seen + SETTLED:
                    break
                if there.mark >= seen and spent >= there.spent:
                    if spent == there.spent and strides == 1:
                        is_first = RANK[aim.order, mark & DIRECTION] < RANK[aim.order, there.mark & DIRECTION]
                        there.mark = mark if is_first else there.mark
                    break
                there.spent, there.mark = spent, mark
                onward = int(ONWARD[BACK[direction], all_exits[next_y, next_x]])
                if stride == 1 or onward & ~(1 << direction) or (next_x == to_x and next_y == to_y):
                    size = _add(
                        heap, size, spent + _estimate(s, aim, cheapest, next_x, next_y, wraps), next_x, next_y
                    )
                    break
                if not onward:
                    break
        size = _fill_root(heap, size)
        if x == to_x and y == to_y:
            break
    return size, settled


@compiled
def spread(
    s: Walkers, walker: Walker, search: Search, size: int, aim: Aim, to_x: int, to_y: int, most: int
) -> tuple[int, int]:
    """Settle tiles until (to_x, to_y) is one of them, `most` have been, or none is left.

    Returns the size of the frontier, or OUT_OF_SPACE if the search outgrew its space, and the tiles settled.
    """
    # The commonest ground gets machine code of its own, with no costs, doors or seams to test for.
    if s.tile_cost.shape[0] or s.tile_door.shape[0] or s.wraps:
        return _spread(s, walker, search, size, aim, (to_x, to_y), most, False)
    return _spread(s, walker, search, size, aim, (to_x, to_y), most, True)
