"""Keeps grids of path distances for the sounds that someone may hear, and lists those sounds by zone.

A grid is only a cache. It covers twice the distance that its sound has come, and is drawn again
when the front gets to its limit or a wall on it changes.
"""

from collections.abc import Callable

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import Ints, compiled, inlined, kernel
from animat.core.vec import Vec
from animat.core.workers import Workers
from animat.senses.flood import MOST_CELLS, cover, flood
from animat.senses.medium import ZONE, zones
from animat.senses.sounds import STRAIGHT, DistanceGrid, SoundColumns, front_at, span
from animat.space.tiles import around

FIRST_LIMIT = 24 * STRAIGHT
FIRST_QUEUE = 1024
GRIDS_WORTH_SHARING = 64
# Blocks of cells start at multiples of this, so that one cell can say where the next spare one is.
GRAIN = 16


@inlined
def _block(grid: DistanceGrid) -> tuple[int, int]:
    """The size class of a grid's block of cells, and that size. There are four to each doubling."""
    grains, doublings = ((grid.width + 2) * (grid.height + 2) - 1) // GRAIN, 0
    while grains >> doublings >= 8:
        doublings += 1
    return 4 * doublings + (grains >> doublings), ((grains >> doublings) + 1 << doublings) * GRAIN


@compiled
def discard(s: SoundColumns, grid: DistanceGrid) -> None:
    """Give a grid's cells back."""
    if grid.start >= 0:
        size_class, _ = _block(grid)
        s.grid_cells[grid.start] = s.grid_spares[size_class]
        s.grid_spares[size_class] = grid.start // GRAIN + 1
    grid.start, grid.limit, grid.is_probed = -1, -1, False


@kernel
def discard_each(s: SoundColumns, sounds: Ints) -> None:
    for sound in sounds:
        discard(s, s.sound_grid[sound])


@kernel
def reset_grids(s: SoundColumns, first: int) -> None:
    """Give blank grids to the sounds from `first` on."""
    for i in range(first, s.sound_count):
        sound, grid = s.sound[i], s.sound_grid[i]
        grid.x, grid.y, grid.start, grid.limit = int(sound.x), int(sound.y), -1, -1
        grid.front, grid.behind = front_at(sound, sound.age), front_at(sound, sound.age - 1)
        grid.settled, grid.is_probed = 0, False


@kernel
def plan(s: SoundColumns, sounds: Ints) -> int:
    """Place new grids where the old ones fall short. Those to flood move to the front of `sounds`."""
    count = 0
    for sound in sounds:
        grid, reach = s.sound_grid[sound], s.sound[sound].reach
        if grid.limit >= grid.front:
            continue
        if not s.sound_walls.shape[0]:
            grid.limit, grid.farthest = reach, min(reach, (s.tiles_across + s.tiles_down) * STRAIGHT)
            continue
        cover(s, grid, min(reach, max(FIRST_LIMIT, 2 * grid.front)))
        size_class, size = _block(grid)
        spare = s.grid_spares[size_class]
        if spare:
            grid.start = (spare - 1) * GRAIN
            s.grid_spares[size_class] = s.grid_cells[grid.start]
        else:
            grid.start = s.grid_cells_used
            s.grid_cells_used += size
        sounds[count] = sound
        count += 1
    return count


@kernel
def flood_each(s: SoundColumns, sounds: Ints, first_passed: Ints, worker: int, start: int, stop: int) -> bool:
    for i in range(start, stop):
        if not flood(s, worker, s.sound_grid[sounds[i]], first_passed[i], s.sound[sounds[i]].serial):
            return False
    return True


def forget_all(s: SoundColumns) -> None:
    """Drop every grid, and the memory that they took."""
    s.resize(grid_capacity=0, queue_capacity=0, zone_capacity=0, probing_workers=0)
    s.grid_cells_used = s.sounds_listed = 0
    s.grid_spares[:] = 0
    if s.sound_count:
        reset_grids(s, 0)


def draw(s: SoundColumns, workers: Workers, sounds: Array) -> None:
    """Make these sounds' grids good as far as their fronts."""
    grids = s.arrays["sound_grid"]
    sounds = sounds[grids["limit"][sounds] < grids["front"][sounds]]
    if not sounds.size:
        return
    # All are given back first: a block that is handed out may not exist until the pool has grown.
    discard_each(s, sounds)
    sounds = sounds[: plan(s, sounds)]
    if not sounds.size:
        return
    try:
        if np.max((grids["width"][sounds] + 2.0) * (grids["height"][sounds] + 2.0)) >= MOST_CELLS:
            raise AnimatError(f"a sound among walls can cover at most {MOST_CELLS:,} tiles")
        s.grow(grid_capacity=s.grid_cells_used, queue_capacity=FIRST_QUEUE)
        s.resize(sound_workers=workers.threads)
        passed = np.searchsorted(s.arrays["sound_passed"]["serial"], s.arrays["sound"]["serial"][sounds])
        flood_each.prepare(s)
        while not all(
            workers.share(
                lambda *batch: flood_each(s, sounds, passed, *batch), len(sounds), GRIDS_WORTH_SHARING
            )
        ):
            s.resize(queue_capacity=4 * s.sizes["queue_capacity"])
    except BaseException:
        forget_all(s)
        raise


@inlined
def zone_step(tile: int, extent: int) -> tuple[int, int]:
    """The zone of a tile along one axis, and the number of tiles from it to the next zone."""
    tile = around(tile, extent)
    return tile // ZONE, min(ZONE - tile % ZONE, extent - tile)


@kernel
def pair_with_zones(s: SoundColumns, whole_grids: bool, settled_too: bool, near: Ints) -> int:
    """Pair each sound with the zones that it covers and are marked, and count the pairs.

    If they fit in `zone_pairs`, `zone_sounds` is filled, and `near` is 1 for each sound that is in it.
    """
    rows, columns = s.zone_listens.shape
    pairs, count = s.zone_pairs, 0
    for sound in range(s.sound_count):
        grid, before = s.sound_grid[sound], count
        if grid.settled and not settled_too:
            near[sound] = 0
            continue
        radius = max(grid.front, grid.limit if whole_grids else 0) // STRAIGHT
        left, width = span(s, grid.x, radius, s.tiles_across)
        y, height = span(s, grid.y, radius, s.tiles_down)
        bottom = y + height
        while y < bottom:
            row, down = zone_step(y, s.tiles_down)
            x, y = left, y + down
            while x < left + width:
                column, across = zone_step(x, s.tiles_across)
                pairs[min(count, len(pairs) - 1)] = row * columns + column << 32 | sound
                x, count = x + across, count + s.zone_listens[row, column]
        near[sound] = count > before
    if count < len(pairs):
        for i in range(count):
            s.zone_start[pairs[i] >> 32] += 1
        for zone in range(rows * columns):
            s.zone_start[zone + 1] += s.zone_start[zone]
        for i in range(count - 1, -1, -1):
            s.zone_start[pairs[i] >> 32] -= 1
            s.zone_sounds[s.zone_start[pairs[i] >> 32]] = pairs[i] & 0xFFFFFFFF
    return count


@inlined
def mark(s: SoundColumns, at: Vec) -> None:
    s.zone_listens[int(at.y) // ZONE, int(at.x) // ZONE] = True


def list_near(
    s: SoundColumns, mark_zones: Callable[[], None], *, whole_grids: bool = False, settled_too: bool = True
) -> Array:
    """List, for each zone that the callback marks, the sounds that have come near it. Returns them all."""
    rows, columns = zones(s)
    s.resize(listening_rows=rows, listening_columns=columns, zone_bounds=rows * columns + 1)
    s.zone_listens[:] = s.zone_start[:] = s.sounds_listed = 0
    mark_zones()
    near, count = np.empty(s.sound_count, np.int64), s.sound_count
    while True:
        s.grow(zone_capacity=count + 1)
        count = pair_with_zones(s, whole_grids, settled_too, near)
        if count < len(s.zone_pairs):
            s.sounds_listed = 1
            return np.flatnonzero(near)


@inlined
def listed_at(s: SoundColumns, x: int, y: int) -> tuple[int, int]:
    """The part of `zone_sounds` that holds a tile's sounds."""
    if not s.sounds_listed:
        return 0, 0
    zone = y // ZONE * s.zone_listens.shape[1] + x // ZONE
    return s.zone_start[zone], s.zone_start[zone + 1]
