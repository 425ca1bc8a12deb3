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
    ends = (pooled(tiles, area, pick) for pick in (np.minimum, np.maximum))
    low, high = (each.astype(np.intp, order="C").clip(0, highest) for each in ends)
    blocks = np.bincount(np.concatenate([low.ravel(), high[high != low]]))
    rarer = np.where(blocks[low] < blocks[high], low, high)
    return np.where(blocks[rarer] <= MOST_SHARE * codes.size, rarer.astype(codes.dtype), codes)


def _pooled_rows(rows: Array, step: int, pick: np.ufunc) -> Array:
    picked = rows[::step].copy()
    for first in range(1, min(step, len(rows))):
        next_rows = rows[first::step]
        pick(picked[: len(next_rows)], next_rows, out=picked[: len(next_rows)])
    return picked
