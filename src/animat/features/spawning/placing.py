"""Places, heights and headings for the entities that are to be created next."""

import math
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.body.collision import draw_free_places
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.random import Stream, key_for
from animat.core.vec import Vec
from animat.engine.state import State
from animat.model.commands import Placement, Scatter
from animat.model.domains import Domain, TraitType
from animat.model.model import Model
from animat.model.sampler import Sampler
from animat.model.starts.arrays import checked
from animat.model.starts.batches import headings
from animat.model.starts.initializers import named
from animat.model.starts.plan import SpawnEntry
from animat.model.values import Distribution, initializer
from animat.space.walls import barred_tiles, refuse_walls

EAST = (1.0, 0.0)
DOMAINS = {"at": Domain(TraitType.VECTOR), "facing": Domain(TraitType.NUMBER), "z": Domain(TraitType.NUMBER)}


def free_ground(s: State, kinds: Array, near: Vec, far: Vec) -> Array:
    """Random points of a region on which these templates can stand, one for each."""
    places = np.empty((len(kinds), 2))
    if not draw_free_places(s, np.array([near.x, near.y, far.x, far.y]), kinds, places.ravel()):
        raise AnimatError("there is no free ground to put it on")
    return places


def free_tiles(s: State, kinds: Array, near: Vec, far: Vec, places: Array, key_name: str) -> Array:
    """For each template, the center of a random whole tile that is free of walls and of `places`."""
    drawn, mobilities = np.empty((len(kinds), 2)), s.mobility[kinds]
    for mobility in np.unique(mobilities):
        alike = mobilities == mobility
        drawn[alike] = _free_tiles(s, kinds[alike], near, far, places, key_name)
        places = np.vstack([places, drawn[alike]])
    return drawn


def _free_tiles(s: State, kinds: Array, near: Vec, far: Vec, places: Array, key_name: str) -> Array:
    count = len(kinds)
    corner = np.array([math.ceil(near.x), math.ceil(near.y)])
    across, down = (
        max(math.floor(end) - start, 0) for end, start in zip(far[:2], corner.tolist(), strict=True)
    )
    x, y = (places.astype(np.int64) - corner).T
    taken = (y * across + x)[(x >= 0) & (x < across) & (y >= 0) & (y < down)]
    walls = barred_tiles(s, kinds[0])[corner[1] :, corner[0] :][:down, :across]
    # Sorting is many times faster than np.unique.
    taken = np.sort(np.append(taken, np.flatnonzero(walls)))
    taken = taken[np.diff(taken, prepend=-1) > 0]
    free = across * down - len(taken)
    if count > free:
        raise AnimatError(f"{key_name} needs {count:,} free tiles, and there are {free:,}")
    key = key_for(s.seed, Stream.PLACE, s.tick, -s.last_id) % 2**64
    picks = np.random.Generator(np.random.Philox(key)).choice(free, count, replace=False)
    picks += np.searchsorted(taken - np.arange(len(taken)), picks, side="right")
    return corner + 0.5 + np.stack([picks % max(across, 1), picks // max(across, 1)], axis=1)


def _given(where: Scatter, key: str) -> Array:
    if len(rows := where.placing[key]) != where.count:
        raise AnimatError(f"{key}: expected {where.count:,} values, got {len(rows):,}")
    return np.array(checked(key, rows, DOMAINS[key]), np.float64)


def given_places(s: State, where: Scatter, kind: int) -> Array:
    """The places that an array gives, (n, 3), once they are known to be free ground."""
    places, extent = _given(where, "at").reshape(-1, 3), np.array([s.width, s.height])
    if where.within or where.one_per_tile or (where.has_z and places[:, 2].any()):
        raise AnimatError("at can't be combined with within or one_per_tile, nor with z if it has its own")
    flat = places[:, :2]
    if s.wraps:
        flat[:] = flat % extent % extent  # as `confine` does
    for at in np.flatnonzero(((flat < 0) | (flat >= extent)).any(axis=1))[:1]:
        raise AnimatError(f"at[{at}]: ({flat[at, 0]:g}, {flat[at, 1]:g}) is outside the world")
    refuse_walls(s, places, kind)
    return places


def poses(
    s: State, model: Model, where: Placement, entry: SpawnEntry, rows: slice
) -> Iterator[tuple[str, Any, Any]]:
    """The writes that give an entry's rows their headings and heights. Unwritten headings are random."""

    def values(key: str, given: Any) -> Array | None:
        if isinstance(where, Scatter) and key in where.placing:
            return _given(where, key)
        if given is None:
            return None
        if isinstance(given, dict) and "initializer" in given:
            given = named(given["initializer"], model.scenario.initializers).as_data
        try:
            source = initializer(given)
        except ValueError as error:
            raise AnimatError(f"{key}: {error}") from None
        if source.distribution is Distribution.FIXED:
            return np.array([source.first])
        ids = np.arange(entry.ids.start, entry.ids.stop)
        return Sampler(source, -1 - zlib.crc32(key.encode())).draw(s.seed, s.tick, ids)

    if (facings := values("facing", where.facing)) is not None:
        yield "heading", rows, headings(facings)
    elif entry.holder or where.places or (where.at is not None and len(entry.ids) == 1):
        yield "heading", rows, EAST
    span = sorted(corner.z for corner in where.within or ())
    if (heights := values("z", {"uniform": span} if any(span) else where.z)) is not None:
        yield "position", (rows, 2), heights
