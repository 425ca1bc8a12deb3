"""What searches need to know of the ground: each tile's exits, and which tiles are connected.

Connection is worked out in two levels, so that a door costs one patch and not the map: the tiles of
a patch fall into areas, and areas that touch across the edges of patches make a region.
"""

import math

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Ints, compiled, inlined, kernel
from animat.space.tiles import PATCH, Blocks, Tiles, around, cost_at, stops

# Directions: east, south, west, north, then each one's diagonal with the next.
STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1])
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1])


def survey(s: Tiles) -> None:
    """Bring the survey up to date with the ground."""
    if s.exits.size and s.surveyed == s.ground_version:
        return
    rows, columns = -(-s.tiles_down // PATCH), -(-s.tiles_across // PATCH)
    stale = np.flatnonzero(s.patch_version > s.surveyed) if s.exits.size else np.arange(rows * columns)
    s.resize(
        survey_rows=s.tiles_down,
        survey_columns=s.tiles_across,
        survey_patch_rows=rows,
        survey_patch_columns=columns,
    )
    _survey_patches(s, stale, np.empty(PATCH * PATCH, np.int64))
    s.patch_first_area[:] = np.cumsum(s.patch_areas).reshape(rows, columns) - s.patch_areas
    s.grow(areas=int(s.patch_areas.sum()))
    _join_areas(s)
    s.cheapest, s.surveyed = float(s.patch_cheapest.min()), s.ground_version


@inlined
def _area_number(s: Tiles, x: int, y: int) -> int:
    return s.patch_first_area[y // PATCH, x // PATCH] + s.area[y, x]


@compiled
def connected(s: Tiles, x: int, y: int, other_x: int, other_y: int) -> bool:
    """Whether feet can get from one tile to another. No way starts or ends in a wall."""
    if s.area[y, x] < 0 or s.area[other_y, other_x] < 0:
        return False
    return s.region[_area_number(s, x, y)] == s.region[_area_number(s, other_x, other_y)]


@compiled
def _is_open(s: Tiles, x: int, y: int) -> bool:
    inside = s.wraps or (0 <= x < s.tiles_across and 0 <= y < s.tiles_down)
    return bool(inside) and not stops(s, around(x, s.tiles_across), around(y, s.tiles_down), Blocks.FEET)


@compiled
def _exits(s: Tiles, x: int, y: int) -> int:
    free = 0
    for direction in range(8):
        free |= _is_open(s, x + int(STEP_X[direction]), y + int(STEP_Y[direction])) << direction
    straight = free & 15
    # A diagonal step needs the tiles on both of its sides.
    return free & (15 | (straight & (straight >> 1 | straight << 3)) << 4)


@inlined
def exits_of(s: Tiles, x: int, y: int) -> int:
    """A bit for each direction in which feet can leave a tile."""
    inland = 0 < x < s.tiles_across - 1 and 0 < y < s.tiles_down - 1
    return 255 if inland and s.blocks.shape[0] == 0 else _exits(s, x, y)


@compiled
def _root(parents: Array, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@inlined
def _unite(parents: Array, one: int, other: int) -> None:
    one, other = _root(parents, one), _root(parents, other)
    parents[max(one, other)] = min(one, other)


@kernel
def _survey_patches(s: Tiles, patches: Ints, parents: Ints) -> None:
    for patch in patches:
        row, column = divmod(patch, s.patch_areas.shape[1])
        left, top = column * PATCH, row * PATCH
        right, bottom = min(left + PATCH, s.tiles_across), min(top + PATCH, s.tiles_down)
        for y in range(top - 1, bottom + 1):
            for x in range(left - 1, right + 1):
                inside_x, inside_y = around(x, s.tiles_across), around(y, s.tiles_down)
                s.exits[inside_y, inside_x] = exits_of(s, inside_x, inside_y)
        cheapest = math.inf
        for y in range(top, bottom):
            for x in range(left, right):
                tile = (y - top) * PATCH + x - left
                parents[tile] = tile
                if not stops(s, x, y, Blocks.FEET):
                    cheapest = min(cheapest, cost_at(s, x, y))
                    if x > left and not stops(s, x - 1, y, Blocks.FEET):
                        parents[tile] = parents[tile - 1]
                    if y > top and not stops(s, x, y - 1, Blocks.FEET):
                        _unite(parents, tile, tile - PATCH)
        areas = 0
        for y in range(top, bottom):
            for x in range(left, right):
                tile = (y - top) * PATCH + x - left
                if stops(s, x, y, Blocks.FEET):
                    s.area[y, x] = -1
                elif parents[tile] == tile:
                    s.area[y, x], areas = areas, areas + 1
                else:
                    s.area[y, x] = s.area[top + parents[tile] // PATCH, left + parents[tile] % PATCH]
        s.patch_areas[row, column], s.patch_cheapest[row, column] = areas, cheapest


@inlined
def _join(s: Tiles, x: int, y: int, other_x: int, other_y: int) -> None:
    if s.area[y, x] >= 0 and s.area[other_y, other_x] >= 0:
        one, other = _area_number(s, x, y), _area_number(s, other_x, other_y)
        if s.region[one] != s.region[other]:
            _unite(s.region, one, other)


@kernel
def _join_areas(s: Tiles) -> None:
    across, down = s.tiles_across, s.tiles_down
    for area in range(len(s.region)):
        s.region[area] = area
    first = 0 if s.wraps else PATCH
    for y in range(down):
        for x in range(first, across, PATCH):
            _join(s, x, y, around(x - 1, across), y)
    for y in range(first, down, PATCH):
        for x in range(across):
            _join(s, x, y, x, around(y - 1, down))
    for area in range(len(s.region)):
        s.region[area] = s.region[s.region[area]]
    for row in range(s.patch_areas.shape[0]):
        for column in range(s.patch_areas.shape[1]):
            start, shared = s.patch_first_area[row, column], -1
            for area in range(start, start + s.patch_areas[row, column]):
                shared = s.region[area] if area == start or s.region[area] == shared else -1
            s.patch_region[row, column] = shared
