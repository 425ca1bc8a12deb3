"""The region that an entity sees, as a polygon."""

import math

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Floats, kernel
from animat.model.traits import Trait, trait
from animat.senses.sight import FULL_CIRCLE, Sight
from animat.space.tiles import Blocks, around, stops

ARC = math.radians(2)  # the most between two corners on the rim
GRAZE = 1e-7  # rays pass this many radians on either side of a corner


@kernel
def cut_rays(s: Sight, x: float, y: float, angles: Floats, lengths: Floats) -> None:
    """Shorten each ray from a point to where it enters a tile that blocks sight."""
    for at in range(len(angles)):
        east, south = math.cos(angles[at]), math.sin(angles[at])
        step_x, step_y, across, down = 1 if east > 0 else -1, 1 if south > 0 else -1, int(x), int(y)
        column, row = 1 / max(abs(east), 1e-300), 1 / max(abs(south), 1e-300)
        next_x, next_y = abs(across + (east > 0) - x) * column, abs(down + (south > 0) - y) * row
        while min(next_x, next_y) < lengths[at]:
            reached = min(next_x, next_y)
            if next_x < next_y:
                across, next_x = around(across + step_x, s.tiles_across), next_x + column
            else:
                down, next_y = around(down + step_y, s.tiles_down), next_y + row
            if stops(s, across, down, Blocks.SIGHT):
                lengths[at] = reached


def _wall_corners(s: Sight, eye: Array, low: Array, high: Array) -> Array:
    """The corners of walls in a box around the eye, from the eye, as complex numbers."""
    xs, ys = (
        np.arange(math.floor(a) - 1, math.floor(b) + 2) for a, b in zip(eye + low, eye + high, strict=True)
    )
    opaque = (s.blocks[np.ix_(ys % s.tiles_down, xs % s.tiles_across)] & Blocks.SIGHT.value != 0).astype(
        np.int8
    )
    down, across = np.nonzero(np.diff(np.diff(opaque, axis=0), axis=1))
    return (xs[across + 1] - eye[0]) + 1j * (ys[down + 1] - eye[1])


def field_of_view(s: Sight, row: int) -> Array:
    """Its corners in order, as rows of x and y."""
    eye, sight, cone = s.position[row, :2], trait(s, row, Trait.SIGHT), trait(s, row, Trait.CONE)
    if sight <= 0 or not s.alive[row]:
        return np.empty((0, 2))
    size = np.array([s.width, s.height])
    low, high = (-size / 2, size / 2) if s.wraps else (-eye, size - eye)
    corners = np.array([complex(x, y) for x in (low[0], high[0]) for y in (low[1], high[1])])
    if s.blocks.size:
        corners = np.append(corners, _wall_corners(s, eye, np.maximum(low, -sight), np.minimum(high, sight)))
    facing, half = complex(*s.heading[row]), math.radians(cone) / 2
    turns = np.angle(corners[abs(corners) <= sight] / facing)
    rim = np.linspace(-half, half, math.ceil(2 * half / ARC) + 1)
    turns = np.unique(np.concatenate([rim, turns - GRAZE, turns + GRAZE]).clip(-half, half))
    angles = turns + np.angle(facing)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    to_edges = np.where(rays > 0, high, -low) / np.maximum(abs(rays), 1e-200)
    lengths = np.minimum(to_edges.min(axis=1), sight)
    if s.blocks.size:
        cut_rays(s, float(eye[0]), float(eye[1]), angles, lengths)
    ends = rays * lengths[:, None]
    ends = np.vstack([[0, 0], ends]) if cone < FULL_CIRCLE else ends[:-1]
    # Rays that end along one face of a wall add nothing but the first and the last.
    is_level = abs(ends - np.roll(ends, 1, axis=0)) + abs(ends - np.roll(ends, -1, axis=0)) < 1e-11
    return np.asarray(eye + ends[~is_level.any(axis=1)])
