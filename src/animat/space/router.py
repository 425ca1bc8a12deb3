"""Serves the trips that are too long for a small search, with one search for each goal."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Ints, Kernel, array, kernel
from animat.core.structs import struct
from animat.space.paths import last_search, search_map, search_whole_map
from animat.space.routes import WAYPOINTS, Routes, RouteState, changed_since, extend, route_end
from animat.space.survey import connected, survey
from animat.space.tiles import Tiles, around, has_ground

Bytes = Annotated[Array, array(np.uint8, 2)]

MOST_BYTES_KEPT = 1 << 27
UNKNOWN = 255
# Below 1, so that a tile's step does not depend on who asked.
GREED = 0.999
GROWTH = 8


@dataclass
class Field:
    """The next step toward one goal from each tile that its search settled, in a box around them."""

    steps: Array
    left: int
    top: int
    settled: int
    version: int
    pricing: tuple[float, int]


class Router:
    """Remembers recent searches. What it remembers saves time, and never changes a route."""

    def __init__(self, state: Routes, workers: int) -> None:
        self._state, self._workers = state, workers
        self._fields: dict[int, Field] = {}
        self._bytes = 0

    def prepare(self) -> bool:
        """Call before anyone walks. Returns whether there are walls or costs to route around."""
        if not has_ground(self._state):
            return False
        self._state.resize(routes_each=1, route_workers=self._workers)
        survey(self._state)
        return True

    def serve(self, rows: Array) -> None:
        """Plan for the walkers in these rows, which were told to wait."""
        routes = self._state.arrays["route"]
        x, y = (routes[axis][rows, 0].astype(np.int64) for axis in ("goal_x", "goal_y"))
        goals = y * self._state.tiles_across + x
        order = np.argsort(goals)
        distinct, firsts = np.unique(goals[order], return_index=True)
        for goal, group in zip(distinct.tolist(), np.split(rows[order], firsts[1:]), strict=False):
            field, starts = self._recall(goal), np.empty((len(group), 2), np.int64)
            while left_out := self._adopt(field, group, starts):
                field = self._search(goal, starts[:left_out], field)
            if field:
                self._remember(goal, field)

    def _adopt(self, field: Field | None, rows: Array, starts: Array) -> int:
        steps, left, top = (
            (field.steps, field.left, field.top) if field else (np.empty((0, 0), np.uint8), 0, 0)
        )
        return _adopt(self._state, rows, steps, left, top, starts.ravel())

    def _recall(self, goal: int) -> Field | None:
        s, field = self._state, self._fields.pop(goal, None)
        if field is None:
            return None
        self._bytes -= field.steps.nbytes
        if field.version != s.ground_version:
            height, width = field.steps.shape
            if field.pricing != _pricing(s) or changed_since(
                s, field.version, field.left, field.top, width, height
            ):
                return None
            field.version = s.ground_version
        return field

    def _remember(self, goal: int, field: Field) -> None:
        self._fields[goal] = field
        self._bytes += field.steps.nbytes
        while self._bytes > MOST_BYTES_KEPT:
            self._bytes -= self._fields.pop(next(iter(self._fields))).steps.nbytes

    def _search(self, goal: int, starts: Array, earlier: Field | None) -> Field:
        s = self._state
        y, x = divmod(goal, s.tiles_across)
        # A goal that draws newcomers gets a search in all directions, twice as large each time.
        greed, at_least = (0.0, 2 * earlier.settled) if earlier else (GREED, 0)
        settled = search_map(s, (x, y), starts, greed, at_least)
        box = np.array([x, y, 1, 1])
        _outline(s, box)
        left, top, width, height = box.tolist()
        left, top, steps = left % s.tiles_across, top % s.tiles_down, np.empty((height, width), np.uint8)
        _copy_steps(s, steps, left, top)
        return Field(steps, left, top, settled, s.ground_version, _pricing(s))


def _pricing(s: Tiles) -> tuple[float, int]:
    """What a search takes from the map as a whole, besides the tiles that it visits."""
    return s.cheapest, s.tile_cost.size


@struct
class _Steps:
    steps: Array
    left: int
    top: int

    def direction(self, s: Tiles, x: int, y: int) -> int:
        row, column = around(y - self.top, s.tiles_down), around(x - self.left, s.tiles_across)
        inside = row < self.steps.shape[0] and column < self.steps.shape[1]
        return self.steps[row, column] if inside else UNKNOWN


@kernel
def _adopt(s: Routes, rows: Ints, steps: Bytes, left: int, top: int, starts: Ints) -> int:
    """Extend the routes that start in a field. Lists where the others start, and returns how many."""
    field, left_out = _Steps(steps, left, top), 0
    for row in rows:
        route = s.route[row, 0]
        if route.plan != RouteState.WANTED:
            continue
        start = route_end(s, route)
        x, y = int(start.x), int(start.y)
        if route.count == WAYPOINTS or not connected(s, x, y, int(route.goal_x), int(route.goal_y)):
            route.plan = RouteState.LOST
        elif field.direction(s, x, y) != UNKNOWN:
            extend(s, route, field)
        else:
            starts[2 * left_out], starts[2 * left_out + 1] = x, y
            left_out += 1
    return left_out


@kernel
def _outline(s: Tiles, box: Ints) -> None:
    """Grow a box (left, top, width, height) until the last search settled nothing on its edges."""
    search, side, quiet = last_search(s), 0, 0
    while quiet < 4:
        axis, side = side % 2, (side + 1) % 4
        edge = box[axis] if side < 2 else box[axis] + box[axis + 2] - 1
        extent = s.tiles_down if axis else s.tiles_across
        more = min(GROWTH, extent - box[axis + 2] if s.wraps else edge if side < 2 else extent - 1 - edge)
        quiet += 1
        for along in range(box[1 - axis], box[1 - axis] + box[3 - axis] if more else box[1 - axis]):
            x, y = (along, edge) if axis else (edge, along)
            if search.has_settled(s, x % s.tiles_across, y % s.tiles_down):
                box[axis] -= more if side < 2 else 0
                box[axis + 2] += more
                quiet = 0
                break


@kernel
def _copy_steps(s: Tiles, steps: Bytes, left: int, top: int) -> None:
    search = last_search(s)
    for row in range(steps.shape[0]):
        for column in range(steps.shape[1]):
            x, y = around(left + column, s.tiles_across), around(top + row, s.tiles_down)
            steps[row, column] = search.direction(s, x, y) if search.has_settled(s, x, y) else UNKNOWN


KERNELS: tuple[Kernel[..., Any], ...] = (_adopt, _outline, _copy_steps, search_whole_map)
