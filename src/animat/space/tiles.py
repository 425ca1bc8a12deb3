"""What each tile is like. Arrays are [y, x], and a layer takes no memory until it is first set."""

import numpy as np

from animat.core.columns import Array, Record, Role, column, field, records, scalar
from animat.core.directory import prefetch
from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import Extent

# Changes to the ground are dated by square patches of this many tiles a side.
PATCH = 32
TILES_IN_CACHE = 1 << 19
MOST_PREFETCHED = 48
SURVEY = ("mobilities", "survey_rows", "survey_columns")
PATCHES = ("mobilities", "survey_patch_rows", "survey_patch_columns")


class Blocks(Code):
    """What a tile stops, as bits. A solid tile stops all four."""

    FEET = 1
    SIGHT = 2
    SOUND = 4
    SCENT = 8
    ALL = 15


class Passage(Code):
    """How a kind of ground treats a mobility."""

    USUAL = 0
    CROSSES = 1  # even where it blocks feet, if it blocks nothing else
    NEVER = 2


class Visit(Record):
    """What a search knows of one tile."""

    spent = field(np.float64, doc="the cost of the best way yet from here to the goal")
    mark = field(np.int64, doc="the search's number * 16, + 8 once settled, + the direction of that way")


class FrontierTile(Record):
    """A tile on a search's frontier."""

    rank = field(np.int64, doc="the lowest is taken next")
    x = field(np.int32, doc="the tile")
    y = field(np.int32, doc="the tile")


class Tiles(Extent):
    """Each layer has dimensions of its own: zero, or (tiles_down, tiles_across).

    Templates that are as wide and cross the same ground at the same costs share a *mobility*. Mobility 0 is
    a point that takes the tiles as they are, shut doors included.
    """

    tiles_across = scalar(int, "the width, rounded up", Role.MODEL)
    tiles_down = scalar(int, "the height, rounded up", Role.MODEL)
    walls_changed = scalar(int, "counts changes to `blocks`", Role.DERIVED)
    air_changed = scalar(int, "counts changes to `resonance` and `draft`", Role.DERIVED)

    blocks = column(np.uint8, "block_rows", "block_columns", doc="what the tile stops: `Blocks` bits")
    resonance = column(np.float32, "resonance_rows", "resonance_columns", doc="from 0 to below 1")
    draft = column(np.float32, "draft_rows", "draft_columns", 2, doc="the wind's x and y, in tiles a tick")
    draft_setting = column(
        np.float32, "setting_rows", "setting_columns", 2, doc="`draft` as it was given: strength, degrees"
    )
    tile_cost = column(np.float64, "cost_rows", "cost_columns", doc="how many times slower it is to cross")

    tile_data = column(
        np.float64,
        "tile_layers",
        "data_rows",
        "data_columns",
        doc="the layers that users name: a number, 0 or 1, or a category's place in its list",
    )
    tile_legend = column(np.uint8, "legend_bytes", doc="the name, kind and categories of each layer, as JSON")

    ground_version = scalar(int, "counts changes to where feet can go and what it costs")
    patch_version = column(
        np.int64, "patch_rows", "patch_columns", doc="`ground_version` when the patch last changed"
    )

    walls_built = scalar(int, "live code may have built a wall on somebody", Role.DERIVED)

    mobility = column(np.int64, "templates", doc="its row in the tables of mobilities", role=Role.MODEL)
    girth = column(np.int64, "mobilities", doc="its width in whole tiles, less 1", role=Role.MODEL)
    passes_walls = column(np.bool_, "mobilities", doc="no wall or door stops it", role=Role.MODEL)
    passage = column(np.uint8, "mobilities", "ground_words", doc="a `Passage`", role=Role.MODEL)
    word_cost = column(np.float64, "mobilities", "ground_words", doc="0 for the tile's own", role=Role.MODEL)
    tile_word = column(
        np.uint16,
        "word_rows",
        "word_columns",
        doc="its `terrain` among the words that templates mention, or 0",
        role=Role.DERIVED,
    )
    tile_door = column(np.int16, "door_rows", "door_columns", doc="its door, from 1, or 0", role=Role.MODEL)

    # What `survey` works out for searches, once something asks the way.
    patch_surveyed = column(np.bool_, *PATCHES, doc="these are up to date in it", role=Role.DERIVED)
    cheapest = column(np.float64, "mobilities", doc="the lowest cost of any tile", role=Role.DERIVED)
    exits = column(np.uint8, *SURVEY, doc="a bit for each step that feet can take", role=Role.DERIVED)
    area = column(np.int16, *SURVEY, doc="its connected part of the patch; -1 for a wall", role=Role.DERIVED)
    doorway = column(
        np.int16, "mobilities", "door_rows", "door_columns", doc="the door under the body", role=Role.DERIVED
    )
    corners = column(
        np.uint32,
        "mobilities",
        "survey_rows",
        "survey_patch_columns",
        doc="a bit for each tile at whose top left there may be the outer corner of a wall or door",
        role=Role.DERIVED,
    )
    patch_corners = column(np.bool_, *PATCHES, doc="it has had such a tile", role=Role.DERIVED)
    patch_areas = column(np.int64, *PATCHES, doc="how many areas it has", role=Role.DERIVED)
    patch_first_area = column(np.int64, *PATCHES, doc="where they start in `region`", role=Role.DERIVED)
    patch_cheapest = column(np.float64, *PATCHES, doc="the lowest cost in it", role=Role.DERIVED)
    patch_region = column(np.int32, *PATCHES, doc="that of all its areas, or else -1", role=Role.DERIVED)
    region = column(np.int32, "mobilities", "areas", doc="the same for connected areas", role=Role.DERIVED)
    joint_count = column(np.int64, "mobilities", doc="how many of `joints` are in use", role=Role.DERIVED)
    joints = column(
        np.int32,
        "mobilities",
        "joint_slots",
        4,
        doc="a doorway's region, one beside it, and the door of each",
        role=Role.DERIVED,
    )

    searches = scalar(int, "how many searches of the whole map there have been", Role.DERIVED)
    visits = records(Visit, "search_rows", "search_columns", doc="the last one's tiles", role=Role.DERIVED)
    frontier = records(FrontierTile, "frontier_slots", doc="its frontier, a heap", role=Role.DERIVED)


@inlined
def cost_at(s: Tiles, x: int, y: int, mobility: int = 0) -> float:
    if mobility and s.tile_word.shape[0] and s.word_cost[mobility, s.tile_word[y, x]]:
        return s.word_cost[mobility, s.tile_word[y, x]]
    return s.tile_cost[y, x] if s.tile_cost.shape[0] else 1.0


@inlined
def stops(s: Tiles, x: int, y: int, what: int) -> bool:
    """Whether a tile has any of these `Blocks` bits."""
    return s.blocks.shape[0] > 0 and s.blocks[y, x] & what != 0


@inlined
def door_at(s: Tiles, x: int, y: int) -> int:
    return s.tile_door[y, x] if s.tile_door.shape[0] else 0


@compiled
def ground_bars(s: Tiles, mobility: int, x: int, y: int) -> bool:
    """Whether a tile would stop a mobility with any door on it open."""
    passage = s.passage[mobility, s.tile_word[y, x]] if s.tile_word.shape[0] else Passage.USUAL
    if passage == Passage.NEVER:
        return True
    if not stops(s, x, y, Blocks.FEET) or s.passes_walls[mobility] or door_at(s, x, y):
        return False
    return passage != Passage.CROSSES or s.blocks[y, x] != Blocks.FEET


@inlined
def bars(s: Tiles, mobility: int, x: int, y: int) -> bool:
    """Whether a tile stops a mobility now."""
    if mobility == 0 or s.tile_word.shape[0] == 0:
        return stops(s, x, y, Blocks.FEET)
    if door_at(s, x, y) and stops(s, x, y, Blocks.FEET) and not s.passes_walls[mobility]:
        return True
    return ground_bars(s, mobility, x, y)


@compiled
def date_change(s: Tiles, x: int, y: int) -> None:
    """Record that a tile has changed in who can cross it or in what that costs."""
    s.ground_version += 1
    s.patch_version[y // PATCH, x // PATCH] = s.ground_version
    for mobility in range(len(s.patch_surveyed) if s.patch_surveyed.size else 0):
        s.patch_surveyed[mobility, y // PATCH, x // PATCH] = False


@compiled
def changed_since(s: Tiles, version: int, left: int, top: int, width: int, height: int) -> bool:
    """Whether the ground may have changed in a box of tiles, which wraps around the world's edges."""
    y = top
    while y < top + height:
        x, row = left, y % s.tiles_down
        while x < left + width:
            tile = x % s.tiles_across
            if s.patch_version[row // PATCH, tile // PATCH] > version:
                return True
            x += min(PATCH - tile % PATCH, s.tiles_across - tile)
        y += min(PATCH - row % PATCH, s.tiles_down - row)
    return False


@inlined
def has_ground(s: Tiles) -> bool:
    """Whether there are walls or costs. Without them, every way is a straight line."""
    return s.blocks.shape[0] > 0 or s.tile_cost.shape[0] > 0


@inlined
def around(tile: int, extent: int) -> int:
    """Bring a coordinate that is at most one lap outside back into the world."""
    return tile + extent if tile < 0 else tile - extent if tile >= extent else tile


@inlined
def wrapped(tile: int, extent: int) -> int:
    """The same from any distance, with no division for one that is inside."""
    return tile if 0 <= tile < extent else tile % extent


@compiled
def prefetch_tiles(grid: Array, x: int, first_y: int, last_y: int) -> None:
    """Each row of a large map is far from the next in memory, so a walk over it would wait at every step."""
    if grid.size > TILES_IN_CACHE:
        for y in range(max(first_y, 0), min(last_y + 1, first_y + MOST_PREFETCHED, len(grid))):
            prefetch(grid[y], x)


@inlined
def prefetch_trip(grid: Array, here: Vec, there: Vec) -> None:
    top, bottom = int(min(here.y, there.y)) - 1, int(max(here.y, there.y)) + 1
    prefetch_tiles(grid, int(here.x), top, bottom)
    prefetch_tiles(grid, int(there.x), top, bottom)
