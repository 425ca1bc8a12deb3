"""Which places are in walls."""

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import Ints, kernel
from animat.core.vec import Vec
from animat.space.tiles import Blocks, Tiles, bars


@kernel
def _test_tiles(s: Tiles, tiles: Ints) -> None:
    """In each run of x, y and a mobility, replace the last by whether the tile stops it."""
    for at in range(0, len(tiles), 3):
        tiles[at + 2] = bars(s, tiles[at + 2], tiles[at], tiles[at + 1])


def in_walls(s: Tiles, places: Array, kinds: Array | int | None = None) -> Array:
    """Which of these places, (..., 2) or (..., 3) and within the world, are on tiles that block feet.

    Given a template for each, or one for all, it is the feet of that template.
    """
    if not s.blocks.size:
        return np.zeros(places.shape[:-1], np.bool_)
    x, y = places[..., 0].astype(np.int64), places[..., 1].astype(np.int64)
    if kinds is None or not s.tile_word.size:
        return s.blocks[y, x] & Blocks.FEET.value != 0
    tiles = np.stack(np.broadcast_arrays(x, y, s.mobility[kinds]), -1).reshape(-1)
    _test_tiles(s, tiles)
    return tiles[2::3].reshape(x.shape) != 0


def barred_tiles(s: Tiles, kind: int) -> Array:
    """[y, x]: the tiles on which a template can't stand."""
    if not s.tile_word.size:
        return s.blocks & Blocks.FEET.value != 0
    return in_walls(s, np.moveaxis(np.indices(s.blocks.shape)[::-1], 0, -1), kind)


def why_barred(s: Tiles, x: float, y: float) -> str:
    is_wall = s.blocks[int(y), int(x)] & Blocks.FEET.value
    return f"({x:g}, {y:g}) is {'in a wall' if is_wall else 'on ground that it cannot cross'}"


def refuse_wall(s: Tiles, place: Vec, kind: int) -> None:
    if len(s.blocks) and bars(s, s.mobility[kind], int(place.x), int(place.y)):
        raise AnimatError(why_barred(s, place.x, place.y))


def refuse_walls(s: Tiles, places: Array, kinds: Array | int | None = None) -> None:
    for x, y in places[in_walls(s, places, kinds), :2][:1]:
        raise AnimatError(why_barred(s, x, y))
