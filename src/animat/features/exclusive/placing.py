"""Places for exclusive entities that are spawned or put somewhere. What is refused has changed nothing."""

from collections.abc import Iterable

import numpy as np

from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.engine.state import State
from animat.features.spawning.placing import free_tiles
from animat.model.starts.batches import SpawnBatch
from animat.space.walls import barred_tiles


def _standing(s: State, but: Array | None = None) -> Array:
    rows = rows_by_id(s)
    rows = rows[s.exclusive[s.kind[rows]]]
    return s.position[rows if but is None else np.setdiff1d(rows, but), :2]


def _centers(s: State, places: Array, others: Array) -> Array:
    """The centers of these places' tiles, which neither they nor the others may share."""
    tiles = np.sort(np.vstack([places, others]).astype(np.int64) @ (1, s.tiles_across))
    for tile in tiles[1:][tiles[1:] == tiles[:-1]][:1].tolist():
        y, x = divmod(tile, s.tiles_across)
        raise AnimatError(f"two exclusive entities can't share the tile ({x}, {y})")
    return np.minimum(np.floor(places) + 0.5, np.nextafter((s.width, s.height), 0))


def keep_apart(s: State, rows: Array, positions: Array) -> None:
    """Center the positions of the exclusive among these rows."""
    if s.exclusive.any() and len(picked := np.flatnonzero(s.exclusive[s.kind[rows]])):
        positions[picked, :2] = _centers(s, positions[picked, :2], _standing(s, rows))


def move_to_vacancies(s: State, rows: Array, lots: np.random.Generator) -> None:
    """In an order drawn by lot, move each to the nearest vacant tile that it can stand on, if any."""
    if not len(rows):
        return
    taken, extent = np.zeros(s.blocks.shape, np.bool_), np.array([s.tiles_across, s.tiles_down])
    taken[*_standing(s).astype(np.int64).T[::-1]] = True
    barred = {kind: barred_tiles(s, kind) for kind in {*s.kind[rows].tolist()}}
    for row in lots.permutation(rows):
        here, walls = s.position[row, :2].astype(np.int64), barred[s.kind[row]]
        for reach in 2 ** np.arange(int(extent.max()).bit_length() + 1):
            x, y = (
                np.arange(at - min(reach, n), at + min(reach, n) + 1)
                for at, n in zip(here, extent, strict=True)
            )
            near = np.stack(np.meshgrid(x, y), -1).reshape(-1, 2)
            tiles = near % extent
            is_free = ~(taken[*tiles.T[::-1]] | walls[*tiles.T[::-1]]) & (
                s.wraps | (tiles == near).all(1) != 0
            )
            if is_free.any():
                gaps = ((near[is_free] - here) ** 2).sum(1)
                here = lots.choice(tiles[is_free][gaps == gaps.min()])
                break
        taken[here[1], here[0]] = True
        s.position[row, :2] = _centers(s, here[None], np.empty((0, 2)))[0]


def _given(s: State, batch: SpawnBatch) -> tuple[Array, Array]:
    """Which of a batch's members are exclusive, and their x and y, or NaN if they are scattered."""
    kinds = batch.kinds
    places = np.full((len(kinds), 3), np.nan)
    for column, rows, values in batch.writes:
        if column == "position":
            places[rows] = values
    members = np.flatnonzero(s.exclusive[kinds])
    return members, places[members, :2]


def promised_places(s: State, batches: Iterable[SpawnBatch]) -> Array:
    """Those that scattering must leave for later batches."""
    places = np.vstack([np.empty((0, 2)), *(_given(s, batch)[1] for batch in batches)])
    return places[~np.isnan(places[:, 0])]


def draw_places(s: State, batch: SpawnBatch, near: Vec, far: Vec, promised: Array) -> tuple[Array, Array]:
    """Which of a batch's members are exclusive, and where they stand."""
    members, places = _given(s, batch)
    standing, is_open = _standing(s), np.isnan(places[:, 0])
    places[~is_open] = _centers(s, places[~is_open], standing)
    if is_open.any():
        taken = np.vstack([s.position[rows_by_id(s), :2] if batch.one_per_tile else standing, promised])
        places[is_open] = free_tiles(s, batch.kinds[members[is_open]], near, far, taken, "exclusive")
    return members, places
