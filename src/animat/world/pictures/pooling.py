"""Samples of a grid, for an area with steps, that keep what is thinner than a step."""

import numpy as np

from animat.core.columns import Array
from animat.space.terrain import Area

# A code that is found in a greater share of the blocks is plain to see, and would cover the rest.
MOST_SHARE = 0.25


def unstepped(area: Area) -> Area:
    rows, columns = (slice(side.start, side.stop, 1 if side.step > 0 else -1) for side in area)
    return rows, columns


def pooled(tiles: Array, area: Area, pick: np.ufunc = np.maximum) -> Array:
    """One value for each block of the area's steps. `tiles` are those of the `unstepped` area."""
    rows, columns = area
    return _pooled_rows(_pooled_rows(tiles, abs(rows.step), pick).T, abs(columns.step), pick).T


def sampled_codes(grid: Array, area: Area, highest: int) -> Array:
    """The codes of the area, where a rare one, such as a road's or a wall's, stands for its whole block."""
    codes = grid[area]
    if not codes.size or all(abs(side.step) == 1 for side in area):
        return codes
    tiles = grid[unstepped(area)]
    low, high = (pooled(tiles, area, pick).ravel() for pick in (np.minimum, np.maximum))
    mixed = np.flatnonzero(low != high)
    every_low, high = (each.clip(0, highest).astype(np.intp) for each in (low, high[mixed]))
    blocks = np.bincount(every_low, minlength=highest + 1) + np.bincount(high, minlength=highest + 1)
    rarer = np.where(blocks[every_low[mixed]] < blocks[high], every_low[mixed], high)
    is_rare, codes = blocks[rarer] <= MOST_SHARE * codes.size, codes.copy()
    codes.put(mixed[is_rare], rarer[is_rare])
    return codes


def _pooled_rows(rows: Array, step: int, pick: np.ufunc) -> Array:
    picked = rows[::step].copy("K")  # a transposing copy is several times slower
    for first in range(1, min(step, len(rows))):
        next_rows = rows[first::step]
        pick(picked[: len(next_rows)], next_rows, out=picked[: len(next_rows)])
    return picked
