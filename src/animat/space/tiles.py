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
SURVEY = ("survey_rows", "survey_columns")
PATCHES = ("survey_patch_rows", "survey_patch_columns")


class Blocks(Code):
    """What a tile stops, as bits. A solid tile stops all four."""

    FEET = 1
    SIGHT = 2
    SOUND = 4
    SCENT = 8
    ALL = 15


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
    """Each layer has dimensions of its own: zero, or (tiles_down, tiles_across)."""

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

    live = scalar(int, "1 while live code runs, which may change others, tiles and globals", Role.DERIVED)

    ground_version = scalar(int, "counts changes to where feet can go and what it costs")
    patch_version = column(
        np.int64, "patch_rows", "patch_columns", doc="`ground_version` when the patch last changed"
    )

    # What `survey` works out for searches, once something asks the way.
    surveyed = scalar(int, "the `ground_version` that these describe", Role.DERIVED)
    cheapest = scalar(float, "the lowest cost of any tile", Role.DERIVED)
    exits = column(np.uint8, *SURVEY, doc="a bit for each step that feet can take", role=Role.DERIVED)
    area = column(np.int16, *SURVEY, doc="its connected part of the patch; -1 for a wall", role=Role.DERIVED)
    patch_areas = column(np.int64, *PATCHES, doc="how many areas it has", role=Role.DERIVED)
    patch_first_area = column(np.int64, *PATCHES, doc="where they start in `region`", role=Role.DERIVED)
    patch_cheapest = column(np.float64, *PATCHES, doc="the lowest cost in it", role=Role.DERIVED)
    patch_region = column(np.int32, *PATCHES, doc="that of all its areas, or else -1", role=Role.DERIVED)
    region = column(np.int32, "areas", doc="the same for areas that are connected", role=Role.DERIVED)

    searches = scalar(int, "how many searches of the whole map there have been", Role.DERIVED)
    visits = records(Visit, "search_rows", "search_columns", doc="the last one's tiles", role=Role.DERIVED)
    frontier = records(FrontierTile, "frontier_slots", doc="its frontier, a heap", role=Role.DERIVED)


@inlined
def cost_at(s: Tiles, x: int, y: int) -> float:
    return s.tile_cost[y, x] if s.tile_cost.shape[0] else 1.0


@inlined
def stops(s: Tiles, x: int, y: int, what: int) -> bool:
    """Whether a tile has any of these `Blocks` bits."""
    return s.blocks.shape[0] > 0 and s.blocks[y, x] & what != 0


@inlined
def has_ground(s: Tiles) -> bool:
    """Whether there are walls or costs. Without them, every way is a straight line."""
    return s.blocks.shape[0] > 0 or s.tile_cost.shape[0] > 0


@inlined
def around(tile: int, extent: int) -> int:
    """Bring a coordinate that is at most one lap outside back into the world."""
    return tile + extent if tile < 0 else tile - extent if tile >= extent else tile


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
