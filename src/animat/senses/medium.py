"""Walls, wind and resonance, as sound and scent read them."""

from typing import Any

import numpy as np

from animat.core.columns import Array, Role, column, scalar
from animat.core.jit import compiled, inlined, kernel
from animat.space.tiles import Tiles
from animat.space.walkers import Walkers

# Resonance is summarized by square zones of this many tiles a side.
ZONE = 16


class Medium(Walkers):
    air_summarized = scalar(int, "1 + `air_changed` when the summaries below were made", Role.DERIVED)
    even_air = scalar(int, "1 if all tiles have one draft and one resonance", Role.DERIVED)
    fastest_axis = scalar(float, "the strongest draft along x or y", Role.DERIVED)
    fastest_sum = scalar(float, "the greatest sum of a tile's drafts along x and y", Role.DERIVED)
    zone_resonance = column(
        np.float32, "zone_rows", "zone_columns", doc="the greatest resonance in a zone", role=Role.DERIVED
    )


def zones(s: Medium) -> tuple[int, int]:
    """How many zones there are down and across."""
    return -(-s.tiles_down // ZONE), -(-s.tiles_across // ZONE)


def summarize_air(s: Medium) -> None:
    """Bring the summaries of wind and resonance up to date."""
    if s.air_summarized != s.air_changed + 1:
        if s.resonance.size:
            rows, columns = zones(s)
            s.resize(zone_rows=rows, zone_columns=columns)
            bands = np.array([s.resonance[top : top + ZONE].max(0) for top in range(0, s.tiles_down, ZONE)])
            s.zone_resonance[:] = np.maximum.reduceat(bands, np.arange(0, s.tiles_across, ZONE), 1)
        s.even_air = int(not s.resonance.size or s.resonance.min() == s.zone_resonance.max())
        s.fastest_axis = s.fastest_sum = 0.0
        if s.draft.size:
            summarize_wind(s)
        s.air_summarized = s.air_changed + 1


@kernel
def summarize_wind(s: Medium) -> None:
    first_east, first_south = s.draft[0, 0, 0], s.draft[0, 0, 1]
    axis, both = max(abs(first_east), abs(first_south)), abs(first_east) + abs(first_south)
    even = True
    for y in range(s.tiles_down):
        for x in range(s.tiles_across):
            east, south = s.draft[y, x, 0], s.draft[y, x, 1]
            if east != first_east or south != first_south:
                axis, both, even = max(axis, abs(east), abs(south)), max(both, abs(east) + abs(south)), False
    s.fastest_axis, s.fastest_sum, s.even_air = float(axis), float(both), s.even_air & even


def open_to(s: Tiles, x: Array, y: Array, what: int) -> Array:
    """Which of these tiles have none of the `Blocks` bits in `what`."""
    return s.blocks[y, x] & int(what) == 0 if s.blocks.size else np.ones(len(x), bool)


@inlined
def resonance_at(s: Tiles, x: int, y: int) -> float:
    return s.resonance[y, x] if s.resonance.shape[0] else 0.0


@inlined
def on_grid(s: Tiles, index: int, extent: int) -> int:
    """An index at most one lap outside `range(extent)`, brought in on a torus and otherwise -1."""
    if 0 <= index < extent:
        return index
    return (index + extent if index < 0 else index - extent) if s.wraps else -1


@compiled
def copy_window(
    s: Tiles, layer: Any, depth: int, left: int, top: int, width: int, height: int, out: Any, stride: int
) -> None:
    """Copy a rectangle of a layer, whose rows have `depth` numbers a tile, to rows of `out`.

    It wraps on a torus. Otherwise the cells that lie outside the world are left as they are.
    """
    across = s.tiles_across
    for row in range(height):
        y = top + row
        y = y % s.tiles_down if s.wraps else y
        done = 0 if s.wraps else max(0, -left)
        while done < width and 0 <= y < s.tiles_down and (s.wraps or left + done < across):
            x = (left + done) % across if s.wraps else left + done
            run = min(width - done, across - x)
            source, target = x * depth, (row * stride + done) * depth
            for i in range(run * depth):
                out[target + i] = layer[y, source + i]
            done += run
