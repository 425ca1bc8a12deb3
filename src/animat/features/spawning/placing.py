"""Random places for the entities that are to be created next."""

import math

import numpy as np

from animat.body.collision import draw_free_places
from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError
from animat.core.random import Stream, key_for
from animat.core.vec import Vec
from animat.engine.state import State
from animat.space.tiles import Blocks


def free_ground(s: State, count: int, near: Vec, far: Vec) -> Array:
    """Random points of a region that are outside walls."""
    places = np.empty((count, 2))
    if not draw_free_places(s, np.array([near.x, near.y, far.x, far.y]), places.ravel()):
        raise AnimatError("there is no free ground to put it on")
    return places


def free_tiles(s: State, count: int, near: Vec, far: Vec) -> Array:
    """The centers of random whole tiles of a region that are free of walls and of entities."""
    corner = np.array([math.ceil(near.x), math.ceil(near.y)])
    across, down = (
        max(math.floor(end) - start, 0) for end, start in zip(far[:2], corner.tolist(), strict=True)
    )
    x, y = (s.position[rows_by_id(s), :2].astype(np.int64) - corner).T
    taken = (y * across + x)[(x >= 0) & (x < across) & (y >= 0) & (y < down)]
    walls = s.blocks[corner[1] :, corner[0] :][:down, :across] & Blocks.FEET.value
    # Sorting is many times faster than np.unique.
    taken = np.sort(np.append(taken, np.flatnonzero(walls)))
    taken = taken[np.diff(taken, prepend=-1) > 0]
    free = across * down - len(taken)
    if count > free:
        raise AnimatError(f"one_per_tile needs {count:,} free tiles, and there are {free:,}")
    key = key_for(s.seed, Stream.PLACE, s.tick, -s.last_id) % 2**64
    picks = np.random.Generator(np.random.Philox(key)).choice(free, count, replace=False)
    picks += np.searchsorted(taken - np.arange(len(taken)), picks, side="right")
    return corner + 0.5 + np.stack([picks % max(across, 1), picks // max(across, 1)], axis=1)
