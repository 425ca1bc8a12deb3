"""Serves the trips that are too long for a small search, with one search for each goal."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Ints, Kernel, array, kernel
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.space import tails
from animat.space.paths import last_search, search_map, search_whole_map
from animat.space.planning import BAND_ROWS, trace
from animat.space.routes import Routes, RouteState, encoded, replace_next
from animat.space.survey import survey
from animat.space.taut import point_of, tighten
from animat.space.tiles import Tiles, around, changed_since, has_ground
from animat.space.walkers import stand, walker_of

Bytes = Annotated[Array, array(np.uint8, 2)]
Band = Annotated[Array, array(np.float64, 2)]
# Those who can share a search: its goal tile and mobility and, among doors, their template, beliefs and keys.
Party = tuple[int, ...]

MOST_BYTES_KEPT = 1 << 27
UNKNOWN = 255
# Below 1, so that a tile's step does not depend on who asked.
GREED = 0.999
GROWTH = 8
# Where the ground keeps changing, a walker goes this share of a long route before it searches again.
PATIENCE = 1 / 8
DONE, BAND_FULL, TAILS_FULL = range(3)


@dataclass
class Field:
    """The next step toward one goal from each tile that its search settled, in a box around them."""

    steps: Array
    left: int
    top: int
    settled: int
    version: int
    pricing: tuple[float, int, int]


class Router:
    """Remembers recent searches. What it remembers saves time, and never changes a route."""

    def __init__(self, state: Routes, workers: int) -> None:
        self._state, self._workers = state, workers
        self._fields: dict[Party, Field] = {}
        self._bytes, self._surveyed = 0, -1
        self._band = np.empty((BAND_ROWS, 3))

    def prepare(self) -> bool:
        """Call before anyone walks. Returns whether there are walls or costs to route around."""
        s = self._state
        if self._surveyed != s.ground_version and has_ground(s):
            for mobility in np.unique(s.mobility).tolist() or [0]:
                survey(s, mobility)
            rooms = s.sizes["areas"] if s.tile_door.size else 0
            s.resize(routes_each=1, route_workers=self._workers, room_slots=rooms)
            self._surveyed = s.ground_version
        return self._surveyed >= 0

    def serve(self, rows: Array) -> None:
        """Plan for the walkers in these rows, which were told to wait."""
        s, ends = self._state, np.empty((len(rows), 4), np.int64)
        _list_ends(s, rows, ends.ravel())
        keys = [ends[:, 2:], s.mobility[s.kind[rows]]]
        if s.tile_door.size:
            keys += [s.kind[rows], s.door_beliefs[rows], s.keys_held[rows]]
        parties: dict[Party, list[int]] = {}
        for at, party in enumerate(map(tuple, np.column_stack(keys).tolist())):
            parties.setdefault(party, []).append(at)
        for party, members in parties.items():
            group, field = rows[members], self._recall(party)
            left_out = self._adopt(field, group) if field else np.ones(len(group), np.bool_)
            if left_out.any() or not field:
                field = self._search(party, int(group[0]), ends[members, :2][left_out], field)
                s.arrays["route"]["plan"][group[self._adopt(field, group)]] = RouteState.LOST
            self._remember(party, field)

    def _adopt(self, field: Field, rows: Array) -> Array:
        """Give routes to those who start in a field, and mark the others."""
        s = self._state
        while (outcome := _adopt(s, rows, field.steps, field.left, field.top, self._band)) != DONE:
            if outcome == BAND_FULL:
                self._band = np.empty((4 * len(self._band), 3))
            else:
                tails.make_room(s, len(self._band))
        return s.arrays["route"]["plan"][rows, 0] == RouteState.WANTED.value

    def _recall(self, party: Party) -> Field | None:
        s, field, mobility = self._state, self._fields.pop(party, None), party[2]
        if field is None:
            return None
        self._bytes -= field.steps.nbytes
        if field.version != s.ground_version:
            (height, width), rim = field.steps.shape, int(s.girth[mobility])
            box = field.left - rim, field.top - rim, width + 2 * rim, height + 2 * rim
            if field.pricing != _pricing(s, mobility) or changed_since(s, field.version, *box):
                return None
            field.version = s.ground_version
        return field

    def _remember(self, party: Party, field: Field) -> None:
        self._fields[party] = field
        self._bytes += field.steps.nbytes
        while self._bytes > MOST_BYTES_KEPT:
            self._bytes -= self._fields.pop(next(iter(self._fields))).steps.nbytes

    def _search(self, party: Party, row: int, starts: Array, earlier: Field | None) -> Field:
        s, (x, y, mobility, *_) = self._state, party
        # A goal that draws newcomers gets a search in all directions, twice as large each time.
        greed, at_least = (0.0, 2 * earlier.settled) if earlier else (GREED, 0)
        settled = search_map(s, row, (x, y), starts, greed, at_least)
        box = np.array([x, y, 1, 1])
        _outline(s, box)
        left, top, width, height = box.tolist()
        left, top, steps = left % s.tiles_across, top % s.tiles_down, np.empty((height, width), np.uint8)
        _copy_steps(s, steps, left, top)
        return Field(steps, left, top, settled, s.ground_version, _pricing(s, mobility))


def _pricing(s: Routes, mobility: int) -> tuple[float, int, int]:
    """What a search takes from the world as a whole, besides the tiles that it visits."""
    return s.cheapest[mobility], s.tile_cost.size, s.seed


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
def _list_ends(s: Routes, rows: Ints, ends: Ints) -> None:
    """For each row, the tiles on which its route starts and ends."""
    for at in range(len(rows)):
        route, walker = s.route[rows[at], 0], walker_of(s, 0, rows[at])
        start, end = (
            stand(s, walker, Vec(route.x, route.y))[1],
            stand(s, walker, Vec(route.goal_x, route.goal_y))[1],
        )
        ends[4 * at], ends[4 * at + 1] = int(start.x), int(start.y)
        ends[4 * at + 2], ends[4 * at + 3] = int(end.x), int(end.y)


@kernel
def _adopt(s: Routes, rows: Ints, steps: Bytes, left: int, top: int, band: Band) -> int:
    field = _Steps(steps, left, top)
    for row in rows:
        route, walker = s.route[row, 0], walker_of(s, 0, row)
        if route.plan != RouteState.WANTED:
            continue
        start, end = (
            stand(s, walker, Vec(route.x, route.y))[1],
            stand(s, walker, Vec(route.goal_x, route.goal_y))[1],
        )
        if field.direction(s, int(start.x), int(start.y)) == UNKNOWN:
            continue
        if s.tails_used + len(band) > len(s.route_tails):
            return TAILS_FULL
        size = trace(s, walker, field, start, end, band)
        if size == 0:
            return BAND_FULL
        size, length = tighten(s, walker, band, size), 0.0
        route.plan, route.more, s.tail_at[row, 0] = RouteState.GOOD, size - 2, s.tails_used
        for at in range(1, size):
            s.route_tails[s.tails_used + at - 1] = encoded(s, band, at)
            length += (point_of(band, at) - point_of(band, at - 1)).length
        route.patience *= length * s.cheapest[walker.mobility] * PATIENCE
        s.tails_used += size - 2
        replace_next(s, row, 0, 0)
    return DONE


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


KERNELS: tuple[Kernel[..., Any], ...] = (_list_ends, _adopt, _outline, _copy_steps, search_whole_map)
