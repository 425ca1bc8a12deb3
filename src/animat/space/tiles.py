"""What each tile is like. Arrays are [y, x], and a layer takes no memory until it is first set."""

import numpy as np

from animat.core.columns import Role, column, scalar
from animat.core.jit import Code
from animat.space.bounds import Bounds


class Blocks(Code):
    """What a tile stops, as bits. A solid tile stops all four."""

    FEET = 1
    SIGHT = 2
    SOUND = 4
    SCENT = 8


class Tiles(Bounds):
    """Each layer has dimensions of its own: zero, or (tiles_down, tiles_across)."""

    tiles_across = scalar(int, "the width, rounded up", Role.MODEL)
    tiles_down = scalar(int, "the height, rounded up", Role.MODEL)
    walls_changed = scalar(int, "counts changes to `blocks`", Role.DERIVED)
    air_changed = scalar(int, "counts changes to `resonance` and `draft`", Role.DERIVED)

    blocks = column(np.uint8, "block_rows", "block_columns", doc="what the tile stops: `Blocks` bits")
    resonance = column(np.float32, "resonance_rows", "resonance_columns", doc="from 0 to below 1")
    draft = column(np.float32, "draft_rows", "draft_columns", 2, doc="the wind's x and y, in tiles a tick")
