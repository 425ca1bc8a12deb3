"""What each tile is like. Arrays are [y, x], and a layer takes no memory until it is first set."""

import numpy as np

from animat.core.columns import Role, column, scalar
from animat.core.jit import Code, inlined
from animat.space.bounds import Bounds

# Changes to the ground are dated by square patches of this many tiles a side.
PATCH = 32


class Blocks(Code):
    """What a tile stops, as bits. A solid tile stops all four."""

    FEET = 1
    SIGHT = 2
    SOUND = 4
    SCENT = 8
    ALL = 15


class Tiles(Bounds):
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

    ground_version = scalar(int, "counts changes to where feet can go and what it costs")
    patch_version = column(
        np.int64, "patch_rows", "patch_columns", doc="`ground_version` when the patch last changed"
    )


@inlined
def cost_at(s: Tiles, x: int, y: int) -> float:
    return s.tile_cost[y, x] if s.tile_cost.shape[0] else 1.0
