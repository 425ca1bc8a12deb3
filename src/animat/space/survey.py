"""What searches need to know of the ground, for each mobility: exits, corners, and what is connected.

A body wider than a tile is surveyed as a square of whole tiles: a tile is open to it if the square around
that tile is. So searches treat every walker as no wider than one tile.

Connection is worked out in two levels, so that a new wall costs one patch and not the map: the tiles of
a patch fall into areas, and areas that touch across the edges of patches make a region. Each doorway is a
region of its own, open or shut, since walkers differ in what they believe of it.
"""

import math

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Ints, compiled, inlined, kernel
from animat.space.tiles import PATCH, Tiles, around, bars, cost_at, door_at, ground_bars, wrapped

# Directions: east, south, west, north, then each one's diagonal with the next.
STEP_X = np.array([1, 0, -1, 0, 1, -1, -1, 1])
STEP_Y = np.array([0, 1, 0, -1, 1, 1, -1, -1])
TOP_LEFT = 1 << 2 | 1 << 3 | 1 << 6
WALL = -1


def survey(s: Tiles, mobility: int) -> None:
    """Bring one mobility's survey up to date with the ground."""
    if not s.exits.size:
        s.resize(
            mobilities=max(s.sizes["mobilities"], 1),
            survey_rows=s.tiles_down,
            survey_columns=s.tiles_across,
            survey_patch_rows=-(-s.tiles_down // PATCH),
            survey_patch_columns=-(-s.tiles_across // PATCH),
        )
    stale = ~s.patch_surveyed[mobility]
    if not stale.any():
        return
    if s.girth[mobility]:  # the body reaches into the next patch or, over a torus's narrow last one, two
        for axis in (0, 1) * (1 + s.wraps):
            stale = stale | np.roll(stale, 1, axis) | np.roll(stale, -1, axis)
    _survey_patches(s, mobility, np.flatnonzero(stale), np.empty(PATCH * PATCH, np.int64))
    areas = s.patch_areas[mobility]
    s.patch_first_area[mobility] = np.cumsum(areas).reshape(areas.shape) - areas
    s.grow(areas=int(areas.sum()))
    _join_areas(s, mobility)
    if mobility and s.tile_door.size:
        _list_joints(s, mobility)
    s.cheapest[mobility], s.patch_surveyed[mobility] = s.patch_cheapest[mobility].min(), True


def _list_joints(s: Tiles, mobility: int) -> None:
    """List the regions that meet at each doorway."""
    doors, areas = s.doorway[mobility], s.area[mobility]
    y, x = (each[:, None] for each in np.nonzero(doors))
    leaves = s.exits[mobility][y, x] >> np.arange(4) & 1 != 0
    ends = [
        (np.broadcast_to(rows, leaves.shape)[leaves], np.broadcast_to(columns, leaves.shape)[leaves])
        for rows, columns in ((y, x), ((y + STEP_Y[:4]) % s.tiles_down, (x + STEP_X[:4]) % s.tiles_across))
    ]
    firsts = s.patch_first_area[mobility]
    regions = [s.region[mobility, firsts[y // PATCH, x // PATCH] + areas[y, x]] for y, x in ends]
    joints = np.unique(np.column_stack([*regions, *(doors[end] for end in ends)]), axis=0)
    s.grow(joint_slots=len(joints))
    s.joints[mobility, : len(joints)], s.joint_count[mobility] = joints, len(joints)


@inlined
def doorway_at(s: Tiles, mobility: int, x: int, y: int) -> int:
    """The door that a body on this tile stands in, or 0."""
    return s.doorway[mobility, y, x] if s.tile_door.shape[0] else 0


@compiled
def _costliest_of_four(s: Tiles, mobility: int, x: int, y: int) -> float:
    east, south = around(x + 1, s.tiles_across), around(y + 1, s.tiles_down)
    top = max(cost_at(s, x, y, mobility), cost_at(s, east, y, mobility))
    return max(top, cost_at(s, x, south, mobility), cost_at(s, east, south, mobility))


@inlined
def cost_under(s: Tiles, mobility: int, x: int, y: int) -> float:
    """What a tile of the survey costs. A body of even width has its center where four tiles meet."""
    if s.tile_cost.shape[0] == 0:
        return 1.0
    return _costliest_of_four(s, mobility, x, y) if s.girth[mobility] % 2 else cost_at(s, x, y, mobility)


@inlined
def _area_number(s: Tiles, mobility: int, x: int, y: int) -> int:
    return s.patch_first_area[mobility, y // PATCH, x // PATCH] + s.area[mobility, y, x]


@inlined
def region_at(s: Tiles, mobility: int, x: int, y: int) -> int:
    return WALL if s.area[mobility, y, x] == WALL else s.region[mobility, _area_number(s, mobility, x, y)]


@inlined
def is_inside(s: Tiles, x: int, y: int) -> bool:
    return s.wraps != 0 or (0 <= x < s.tiles_across and 0 <= y < s.tiles_down)


@inlined
def _with_both_sides(straight: int) -> int:
    """The diagonal steps that lie between two of these straight ones."""
    return (straight & (straight >> 1 | straight << 3) & 15) << 4


@inlined
def outer_corners(exits: int) -> int:
    """The diagonals in which a tile touches the corner of a wall, with open tiles on both sides of it."""
    return _with_both_sides(exits & 15) & ~exits


@compiled
def _exits_now(s: Tiles, mobility: int, x: int, y: int) -> int:
    free = 0
    for direction in range(8):
        to_x, to_y = x + int(STEP_X[direction]), y + int(STEP_Y[direction])
        if is_inside(s, to_x, to_y):
            free |= (
                not bars(s, mobility, around(to_x, s.tiles_across), around(to_y, s.tiles_down))
            ) << direction
    return free & (15 | _with_both_sides(free & 15))


@inlined
def exits_of(s: Tiles, x: int, y: int, mobility: int = 0) -> int:
    """A bit for each direction in which feet can leave a tile now. This needs no survey."""
    inland = 0 < x < s.tiles_across - 1 and 0 < y < s.tiles_down - 1
    return 255 if inland and s.blocks.shape[0] == 0 else _exits_now(s, mobility, x, y)


@inlined
def _under_body(s: Tiles, mobility: int, x: int, y: int) -> int:
    """WALL if a body doesn't fit on a tile, and otherwise the door that it would stand in, or 0."""
    if mobility == 0:
        return WALL if bars(s, 0, x, y) else 0
    girth, door = s.girth[mobility], 0
    for row in range(y - girth // 2, y + (girth + 1) // 2 + 1):
        for column in range(x - girth // 2, x + (girth + 1) // 2 + 1):
            at_x, at_y = wrapped(column, s.tiles_across), wrapped(row, s.tiles_down)
            if not is_inside(s, column, row) or ground_bars(s, mobility, at_x, at_y):
                return WALL
            door = max(door, door_at(s, at_x, at_y))
    return 0 if s.passes_walls[mobility] else door


@inlined
def _note_exits(s: Tiles, mobility: int, x: int, y: int) -> None:
    """No diagonal step touches a doorway, so exits hold whichever doors are shut."""
    free = plain = 0
    for direction in range(8):
        to_x, to_y = x + int(STEP_X[direction]), y + int(STEP_Y[direction])
        if is_inside(s, to_x, to_y):
            to_x, to_y = around(to_x, s.tiles_across), around(to_y, s.tiles_down)
            is_open = s.area[mobility, to_y, to_x] != WALL
            free |= is_open << direction
            plain |= (is_open and doorway_at(s, mobility, to_x, to_y) == 0) << direction
    exits = free & 15 | (0 if doorway_at(s, mobility, x, y) else plain & _with_both_sides(plain & 15))
    s.exits[mobility, y, x], bit = exits, 1 << x % PATCH
    s.corners[mobility, y, x // PATCH] &= ~bit
    # Of the four tiles that meet there, at most one is a wall, and not all are plain.
    is_open, has_plain_sides = s.area[mobility, y, x] != WALL, plain & TOP_LEFT == TOP_LEFT
    walls = (not is_open) + (~free >> 2 & 1) + (~free >> 3 & 1) + (~free >> 6 & 1)
    if walls == 1 or (walls == 0 and (doorway_at(s, mobility, x, y) or not has_plain_sides)):
        s.corners[mobility, y, x // PATCH] |= bit
        s.patch_corners[mobility, y // PATCH, x // PATCH] = True


@compiled
def root_of(parents: Array, item: int) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@inlined
def unite(parents: Array, one: int, other: int) -> None:
    one, other = root_of(parents, one), root_of(parents, other)
    parents[max(one, other)] = min(one, other)


@inlined
def _are_joined(s: Tiles, mobility: int, x: int, y: int, other_x: int, other_y: int) -> bool:
    """Whether two tiles side by side belong to one region."""
    are_open = s.area[mobility, y, x] != WALL and s.area[mobility, other_y, other_x] != WALL
    return are_open and doorway_at(s, mobility, x, y) == doorway_at(s, mobility, other_x, other_y)


@inlined
def _edges(s: Tiles, patch: int) -> tuple[int, int, int, int]:
    row, column = divmod(patch, s.patch_areas.shape[2])
    left, top = column * PATCH, row * PATCH
    return left, top, min(left + PATCH, s.tiles_across), min(top + PATCH, s.tiles_down)


@inlined
def _number_areas(s: Tiles, mobility: int, patch: int, parents: Ints) -> None:
    left, top, right, bottom = _edges(s, patch)
    area, cheapest, areas = s.area[mobility], math.inf, 0
    for y in range(top, bottom):
        for x in range(left, right):
            tile = (y - top) * PATCH + x - left
            parents[tile] = tile
            if area[y, x] != WALL:
                cheapest = min(cheapest, cost_under(s, mobility, x, y))
                if x > left and _are_joined(s, mobility, x, y, x - 1, y):
                    parents[tile] = parents[tile - 1]
                if y > top and _are_joined(s, mobility, x, y, x, y - 1):
                    unite(parents, tile, tile - PATCH)
    for y in range(top, bottom):
        for x in range(left, right):
            tile = (y - top) * PATCH + x - left
            if parents[tile] != tile:
                area[y, x] = area[top + parents[tile] // PATCH, left + parents[tile] % PATCH]
            elif area[y, x] != WALL:
                area[y, x], areas = areas, areas + 1
    s.patch_areas[mobility, top // PATCH, left // PATCH] = areas
    s.patch_cheapest[mobility, top // PATCH, left // PATCH] = cheapest


@kernel
def _survey_patches(s: Tiles, mobility: int, patches: Ints, parents: Ints) -> None:
    for patch in patches:
        left, top, right, bottom = _edges(s, patch)
        for y in range(top, bottom):
            for x in range(left, right):
                under = _under_body(s, mobility, x, y)
                s.area[mobility, y, x] = min(under, 0)
                if s.tile_door.shape[0]:
                    s.doorway[mobility, y, x] = max(under, 0)
    for patch in patches:
        left, top, right, bottom = _edges(s, patch)
        for y in range(top - 1, bottom + 1):
            for x in range(left - 1, right + 1):
                _note_exits(s, mobility, around(x, s.tiles_across), around(y, s.tiles_down))
        _number_areas(s, mobility, patch, parents)


@inlined
def _join(s: Tiles, mobility: int, x: int, y: int, other_x: int, other_y: int) -> None:
    if _are_joined(s, mobility, x, y, other_x, other_y):
        one, other = _area_number(s, mobility, x, y), _area_number(s, mobility, other_x, other_y)
        if s.region[mobility, one] != s.region[mobility, other]:
            unite(s.region[mobility], one, other)


@kernel
def _join_areas(s: Tiles, mobility: int) -> None:
    across, down, region = s.tiles_across, s.tiles_down, s.region[mobility]
    for area in range(len(region)):
        region[area] = area
    first = 0 if s.wraps else PATCH
    for y in range(down):
        for x in range(first, across, PATCH):
            _join(s, mobility, x, y, around(x - 1, across), y)
    for y in range(first, down, PATCH):
        for x in range(across):
            _join(s, mobility, x, y, x, around(y - 1, down))
    for area in range(len(region)):
        region[area] = region[region[area]]
    for row in range(s.patch_areas.shape[1]):
        for column in range(s.patch_areas.shape[2]):
            start, shared = s.patch_first_area[mobility, row, column], -1
            for area in range(start, start + s.patch_areas[mobility, row, column]):
                shared = region[area] if area == start or region[area] == shared else -1
            s.patch_region[mobility, row, column] = shared
