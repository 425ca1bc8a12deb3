"""Sounds, and how far their fronts have come.

A sound is one record. How loud it is at a tile follows from its age and the tile's path distance,
so it costs next to nothing until someone listens. Distances are whole numbers of a fine unit, which
makes equal paths exactly equal.
"""

import math
from typing import Any

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.errors import AnimatError
from animat.core.jit import inlined
from animat.senses.medium import Medium
from animat.space.tiles import around

# A step along an axis and a diagonal one. Their ratio is √2 to nine digits.
STRAIGHT, DIAGONAL = 13860, 19601
# In tiles. A sound that would travel farther is refused, so that distances fit 32 bits.
LONGEST_PATH = 150_000
# What a grid holds for a wall, and for a tile that the sound does not get to.
WALL, UNREACHED = -1, 2**31 - 1
# Lets 3 tiles at speed 0.1 take 30 updates, however the product rounds.
ROUNDING = 1 + 1e-12


class SoundRecord(Record):
    serial: int = field(np.int64, doc="rises from each sound to the next")
    maker: int = field(np.int64, doc="the id of who made it, or NO_MAKER")
    x: float = field(np.float64, doc="where it was made")
    y: float = field(np.float64, doc="where it was made")
    intensity: float = field(np.float64, doc="its loudness there")
    speed: float = field(np.float64, doc="in tiles an update")
    age: int = field(np.int64, doc="updates since it was made")
    channel: int = field(np.int32, doc="its id's number", below="sound_channels")
    reach: int = field(np.int32, doc="the longest distance at which it is heard")


class PassedTile(Record):
    serial: int = field(np.int64, doc="the sound")
    x: int = field(np.int32, doc="the tile")
    y: int = field(np.int32, doc="the tile")
    wall: int = field(np.int64, doc="1 if it was a wall when the front met it", below=2)


class DistanceGrid(Record):
    """A sound's distances, over the rectangle of tiles around it, inside a border one cell wide."""

    start: int = field(np.int64, doc="its first cell in `grid_cells`, or -1 if no wall is in the way")
    x: int = field(np.int32, doc="the tile that the sound came from")
    y: int = field(np.int32, doc="the tile that the sound came from")
    front: int = field(np.int32, doc="the distance that the sound has come")
    behind: int = field(np.int32, doc="the same, one update ago")
    left: int = field(np.int32, doc="its first tile's x, which on a torus may be negative")
    top: int = field(np.int32, doc="likewise, y")
    width: int = field(np.int32, doc="in tiles")
    height: int = field(np.int32, doc="in tiles")
    limit: int = field(np.int32, doc="it is right up to this distance; -1 until it is drawn")
    farthest: int = field(np.int32, doc="the greatest distance on it")
    settled: int = field(np.int32, doc="1 if its front and echoes are over, and it only lingers")
    is_probed: bool = field(np.bool_, doc="it has no cells, and listeners use `probes` instead")


class Heard(Record):
    sound: int = field(np.int32, doc="its place in `sound`")
    channel: int = field(np.int32, doc="its id's number")
    loudness: float = field(np.float64, doc="at the listener")


class SoundColumns(Medium):
    sound_decay = column(np.float64, "sound_channels", doc="the loudness that an id loses in a tile")
    sound_count = scalar(int, "how many sounds are in flight or lingering")
    sounds_made = scalar(int, "the next serial number")
    sound = records(SoundRecord, "sounds", doc="oldest first, then zeros")
    sound_walls = column(np.uint8, "muffle_rows", "muffle_columns", doc="1 where sound last found a wall")
    sound_passed = records(PassedTile, "passed_tiles", doc="tiles that changed behind a front, by serial")

    sound_walls_seen = scalar(int, "1 + `walls_changed` when `sound_walls` was checked", Role.DERIVED)
    sound_grid = records(DistanceGrid, "sounds", doc="one for each sound", role=Role.DERIVED)
    grid_cells = column(np.int32, "grid_capacity", doc="the distances of all grids", role=Role.DERIVED)
    grid_cells_used = scalar(int, "the cells from here on were never handed out", Role.DERIVED)
    grid_spares = column(np.int64, 256, doc="1 + the first spare block of each size, or 0", role=Role.DERIVED)
    grid_queue = column(
        np.int64,
        "sound_workers",
        3,
        "queue_capacity",
        doc="tiles to spread from, by distance",
        role=Role.BUFFER,
    )
    # Wide enough that no two workers share a cache line.
    sound_probes = records(
        DistanceGrid, "probing_workers", 4, doc="one for each `ProbeAt`", role=Role.DERIVED
    )
    sounds_listed = scalar(int, "1 while the lists by zone are good", Role.DERIVED)
    zone_listens = column(
        np.bool_, "listening_rows", "listening_columns", doc="has a listener", role=Role.DERIVED
    )
    zone_start = column(np.int64, "zone_bounds", doc="where a zone's `zone_sounds` start", role=Role.DERIVED)
    zone_sounds = column(
        np.int32, "zone_capacity", doc="sounds that may be heard, by zone", role=Role.DERIVED
    )
    zone_pairs = column(np.int64, "zone_capacity", doc="the same, unsorted, with zones", role=Role.DERIVED)
    heard = records(
        Heard, "sound_workers", "heard_capacity", doc="what a worker last heard", role=Role.DERIVED
    )


@inlined
def too_loud(intensity: Any, decay: Any) -> Any:
    """Whether a sound, or each of many, would outlast the longest path. With no decay, the map decides."""
    return (decay > 0) & (intensity > decay * LONGEST_PATH * ROUNDING)


def why_too_loud(id: str, intensity: float, decay: float) -> str:
    return (
        f"sound {id!r}: an intensity of {intensity:,.9g} with a decay of {decay:g} would carry more than "
        f"{LONGEST_PATH:,} tiles, which is the limit; lower the intensity or raise the decay"
    )


def check_loudness(id: str, intensity: float, decay: float) -> None:
    if too_loud(intensity, decay):
        raise AnimatError(why_too_loud(id, intensity, decay))


@inlined
def front_at(sound: SoundRecord, age: int) -> int:
    """The distance that a sound has come at some age; -1 before it was made."""
    return -1 if age < 0 else int(min(float(sound.reach), age * sound.speed * STRAIGHT * ROUNDING))


@inlined
def arrival(sound: SoundRecord, distance: int) -> int:
    """The age at which a sound's front gets to a distance."""
    return math.ceil(distance / (sound.speed * STRAIGHT * ROUNDING))


@inlined
def _apart(s: SoundColumns, difference: int, extent: int) -> int:
    return min(abs(difference), extent - abs(difference)) if s.wraps else abs(difference)


@inlined
def open_distance(s: SoundColumns, grid: DistanceGrid, x: int, y: int) -> int:
    """A tile's distance if there were no walls, and so the least that it can be."""
    across, down = _apart(s, x - grid.x, s.tiles_across), _apart(s, y - grid.y, s.tiles_down)
    return max(across, down) * STRAIGHT + min(across, down) * (DIAGONAL - STRAIGHT)


@inlined
def grid_cell(s: SoundColumns, grid: DistanceGrid, x: int, y: int) -> int:
    """Where a tile is among a grid's cells, or -1 if it is not on the grid."""
    x, y = x - grid.left, y - grid.top
    if s.wraps:
        x, y = around(x, s.tiles_across), around(y, s.tiles_down)
    return (y + 1) * (grid.width + 2) + x + 1 if 0 <= x < grid.width and 0 <= y < grid.height else -1


@inlined
def distance(s: SoundColumns, grid: DistanceGrid, x: int, y: int) -> int:
    """A tile's path distance, or WALL. Beyond the grid's limit, it is only known to be beyond."""
    if grid.start < 0:
        return open_distance(s, grid, x, y)
    cell = grid_cell(s, grid, x, y)
    return UNREACHED if cell < 0 else s.grid_cells[grid.start + cell]


@inlined
def span(s: SoundColumns, center: int, radius: int, extent: int) -> tuple[int, int]:
    """The tiles within a radius along one axis: the first, and how many. On a torus they may wrap."""
    if not s.wraps:
        first = max(0, center - radius)
        return first, min(extent, center + radius + 1) - first
    return (center - radius, 2 * radius + 1) if 2 * radius + 1 < extent else (0, extent)
