"""Path distances for sounds that have no grid, because callers are about as many as listeners.

A path is as long from either end, so one flood around a listener serves all the sounds near it, and need go
no farther than the loudest of them. Such a flood is a *probe*, and each worker has room for two.
"""

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Code, compiled, inlined
from animat.senses.flood import cover, flood
from animat.senses.sounds import STRAIGHT, UNREACHED, WALL, SoundColumns, distance, open_distance

# In tiles. Sounds that carry farther always get grids.
LONGEST_PROBE = 64
PROBE_CELLS = (2 * LONGEST_PROBE + 3) ** 2
# Each cell is queued at most eight times, and a flood wants room for five more for each.
PROBE_QUEUE = 48 * PROBE_CELLS
# Grids are quicker where fewer sounds than this need one, or where more listeners share each.
FEWEST_SOUNDS, MOST_LISTENERS = 128, 4


class ProbeAt(Code):
    LISTENER = 0
    SOURCE = 1


def leave_to_probes(s: SoundColumns, threads: int, near: Array, listeners: int) -> Array:
    """Decide which of these sounds do without a grid, and return the others."""
    grids, sounds = s.arrays["sound_grid"], s.arrays["sound"]
    if not s.sound_walls.size:
        return near
    near = near[~grids["is_probed"][near]]
    due = near[grids["limit"][near] < 0]
    if len(due) >= FEWEST_SOUNDS and len(due) * MOST_LISTENERS >= listeners:
        # From a listener's end, a flood knows only the walls of now.
        is_plain = ~np.isin(sounds["serial"][due], s.arrays["sound_passed"]["serial"])
        is_plain &= s.sound_walls[grids["y"][due], grids["x"][due]] == 0
        _reserve(s, threads)
        grids["is_probed"][due] = is_plain & (sounds["reach"][due] <= LONGEST_PROBE * STRAIGHT)
    s.arrays["sound_probes"]["limit"] = -1
    return near[~grids["is_probed"][near]]


def _reserve(s: SoundColumns, threads: int) -> None:
    if len(s.sound_probes) < threads:
        # Whole cache lines, which also keeps the later blocks on their grain.
        first, size = s.grid_cells_used, -(-PROBE_CELLS // 16) * 16
        starts = first + size * np.arange(threads * len(ProbeAt) + 1)
        s.grow(grid_capacity=int(starts[-1]), queue_capacity=PROBE_QUEUE)
        s.resize(probing_workers=threads)
        s.arrays["sound_probes"]["start"][:, : len(ProbeAt)] = starts[:-1].reshape(threads, -1)
        s.grid_cells_used = int(starts[-1])


@inlined
def _center(s: SoundColumns, worker: int, which: int, x: int, y: int) -> None:
    probe = s.sound_probes[worker, which]
    if probe.x != x or probe.y != y:
        probe.x, probe.y, probe.limit = x, y, -1


@compiled
def _reach(s: SoundColumns, worker: int, which: int, x: int, y: int, most: int) -> int:
    """Widen a probe until it has a tile's distance, or knows that to be over `most`."""
    probe = s.sound_probes[worker, which]
    least = open_distance(s, probe, x, y)
    path = distance(s, probe, x, y) if probe.limit >= 0 else UNREACHED
    while path > probe.limit and probe.limit < most and least <= most:
        cover(s, probe, min(max(least + STRAIGHT, probe.limit * 3 // 2), LONGEST_PROBE * STRAIGHT))
        flood(s, worker, probe, len(s.sound_passed), 0)
        path = distance(s, probe, x, y)
    return path


@inlined
def from_listener(s: SoundColumns, worker: int, x: int, y: int, to_x: int, to_y: int, most: int) -> int:
    """The distance between a listener's tile and another, or WALL. Over `most`, it may be too great."""
    if s.sound_walls[y, x]:
        return WALL
    _center(s, worker, ProbeAt.LISTENER, x, y)
    return _reach(s, worker, ProbeAt.LISTENER, to_x, to_y, most)


@inlined
def from_source(s: SoundColumns, worker: int, sound: int, x: int, y: int, most: int) -> int:
    """The same for a sound. The SOURCE probe can then stand in for its grid, as far as that tile."""
    _center(s, worker, ProbeAt.SOURCE, s.sound_grid[sound].x, s.sound_grid[sound].y)
    return _reach(s, worker, ProbeAt.SOURCE, x, y, most)
