"""Shares out a layer's numbers among neighboring tiles, as NetLogo's `diffuse` does."""

import numpy as np

from animat.core.columns import Array
from animat.core.jit import compiled, guarded
from animat.space.tiles import Tiles


@compiled
def _pad(s: Tiles, layer: int, y: int, part: float, padded: Array) -> None:
    """What each tile of a row gives a neighbor, with the tile past each end: zero at a bounded edge."""
    across, exists = s.tiles_across, s.wraps or 0 <= y < s.tiles_down
    row = s.tile_data[layer, y % s.tiles_down]
    for x in range(across):
        padded[x + 1] = part * row[x] if exists else 0.0
    if s.wraps:
        padded[0], padded[across + 1] = padded[across], padded[1]


@compiled
def _mix(s: Tiles, layer: int, y: int, rows: tuple[Array, Array, Array], part: float, diagonal: bool) -> None:
    """Each tile gives one `part` of its number to each neighbor that exists."""
    above, middle, below = rows
    row, across = s.tile_data[layer, y], s.tiles_across
    beyond = 2 if s.wraps else (y > 0) + (y < s.tiles_down - 1)
    for x in range(across):
        beside = 2 if s.wraps else (x > 0) + (x < across - 1)
        total, count = above[x + 1] + below[x + 1] + (middle[x] + middle[x + 2]), beside + beyond
        if diagonal:
            total += (above[x] + above[x + 2]) + (below[x] + below[x + 2])
            count += beside * beyond
        row[x] = row[x] * (1 - part * count) + total


@guarded
def diffuse(s: Tiles, layer: int, share: float, diagonal: bool) -> None:
    """It works in place, and keeps only the rows that it has yet to read."""
    kept, last = np.zeros((4, s.tiles_across + 2)), s.tiles_down - 1
    above, middle, below, past_last = kept[0], kept[1], kept[2], kept[3]
    part = share / (8 if diagonal else 4)
    _pad(s, layer, -1, part, above)
    _pad(s, layer, 0, part, middle)
    _pad(s, layer, last + 1, part, past_last)
    for y in range(last + 1):
        if y < last:
            _pad(s, layer, y + 1, part, below)
        rows = above, middle, below if y < last else past_last
        _mix(s, layer, y, rows, part, diagonal)
        above, middle, below = middle, below, above
