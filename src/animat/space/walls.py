"""Which places are in walls."""

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.space.tiles import Blocks, Tiles


def in_walls(s: Tiles, places: Array) -> Array:
    """Which of these places, (..., 2) or (..., 3) and within the world, are on tiles that block feet."""
    if not s.blocks.size:
        return np.zeros(places.shape[:-1], np.bool_)
    return s.blocks[places[..., 1].astype(np.intp), places[..., 0].astype(np.intp)] & Blocks.FEET.value != 0


def refuse_walls(s: Tiles, places: Array) -> None:
    for x, y in places[in_walls(s, places), :2][:1]:
        raise AnimatError(f"({x:g}, {y:g}) is in a wall")
