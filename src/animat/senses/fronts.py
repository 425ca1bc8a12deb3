"""Makes sounds, moves their fronts among walls that may change, and drops those that have faded."""

from typing import Any

import numpy as np

from animat.core.columns import Array, ensure_memory, opaque
from animat.core.errors import AnimatError
from animat.core.jit import Ints, Kernel, compiled, inlined, kernel
from animat.core.workers import Workers
from animat.model.stimulus import FLOOR
from animat.senses import distances, hearing
from animat.senses.flood import EAST_PART, SOUTH_PART
from animat.senses.medium import ZONE, on_grid, open_to, summarize_air, summarize_wind
from animat.senses.sounds import (
    DIAGONAL,
    LONGEST_PATH,
    ROUNDING,
    STRAIGHT,
    WALL,
    DistanceGrid,
    PassedTile,
    SoundColumns,
    SoundRecord,
    arrival,
    distance,
    front_at,
    span,
)
from animat.space.tiles import Blocks

WORTH_PRUNING = 64


def emit(
    s: SoundColumns, channels: Array, points: Array, intensities: Array, speeds: Array, makers: Array
) -> None:
    """Make sounds at points of the world. Those in walls are dropped. Nothing is validated."""
    new = np.zeros(len(points), SoundRecord.dtype)
    new["maker"], new["channel"], new["intensity"], new["speed"] = makers, channels, intensities, speeds
    new["x"], new["y"] = points[:, 0] + 0.0, points[:, 1] + 0.0
    decay = s.sound_decay[channels]
    with np.errstate(over="ignore"):
        tiles = np.divide(intensities - FLOOR, decay, out=np.full(len(new), np.inf), where=decay > 0)
    new["reach"] = np.clip(tiles, 0, LONGEST_PATH) * STRAIGHT * ROUNDING
    unwalled = open_to(s, new["x"].astype(np.int64), new["y"].astype(np.int64), Blocks.SOUND)
    # Sorted by their bytes, so that the order of emitters leaves no trace.
    made = np.sort(opaque(new)[unwalled & (intensities > 0) & (tiles >= 0)].view(f"S{new.itemsize}"))
    if made.size:
        first = s.sound_count
        s.grow(sounds=first + len(made))
        added = s.arrays["sound"][first : first + len(made)]
        opaque(added)[:] = made.view(f"V{new.itemsize}")
        added["serial"] = s.sounds_made + np.arange(len(made))
        s.sound_count += len(made)
        s.sounds_made += len(made)
        distances.reset_grids(s, first)


def reindex(s: SoundColumns) -> None:
    """Rebuild what is derived from the saved sounds."""
    sounds = s.arrays["sound"][: s.sound_count]
    fit = (
        (sounds["x"] >= 0)
        & (sounds["x"] < s.tiles_across)
        & (sounds["y"] >= 0)
        & (sounds["y"] < s.tiles_down)
    ) & ((sounds["speed"] > 0) & (sounds["age"] >= 0) & (sounds["reach"] >= 0))
    if (
        len(sounds) != s.sound_count
        or not np.all(fit & (sounds["reach"] <= LONGEST_PATH * STRAIGHT))
        or s.sound_walls.shape not in ((0, 0), (s.tiles_down, s.tiles_across))
    ):
        raise AnimatError("the saved sounds are damaged: they don't fit the world")
    s.sound_walls_seen = 0
    distances.forget_all(s)


def update(s: SoundColumns, workers: Workers) -> None:
    if not s.sound_count:
        return
    summarize_air(s)
    if s.sound_walls_seen != s.walls_changed + 1:
        _apply_wall_changes(s, workers)
    s.sounds_listed = 0
    cut_short = _age(s) and _prune_far_sounds(s, workers)
    if (passed := s.arrays["sound_passed"]).size:
        _keep_passed(s, passed[np.isin(passed["serial"], s.arrays["sound"]["serial"][: s.sound_count])])
    if not s.sound_count:
        s.resize(sounds=0)
        distances.forget_all(s)
    if cut_short:
        raise AnimatError(
            f"a sound with no decay has wound {LONGEST_PATH:,} tiles among walls, which is the limit, "
            "and can't go on; give it a decay"
        )


@compiled
def _max_resonance(s: SoundColumns, grid: DistanceGrid) -> float:
    """No tile that a sound has reached resonates more than this."""
    left, width = span(s, grid.x, grid.front // STRAIGHT, s.tiles_across)
    y, height = span(s, grid.y, grid.front // STRAIGHT, s.tiles_down)
    best, bottom = 0.0, y + height
    while y < bottom:
        row, down = distances.zone_step(y, s.tiles_down)
        x, y = left, y + down
        while x < left + width:
            column, across = distances.zone_step(x, s.tiles_across)
            best, x = max(best, s.zone_resonance[row, column]), x + across
    return best


@inlined
def _max_lingering(s: SoundColumns, sound: SoundRecord, resonance: float) -> float:
    """No tile has more of a sound whose front has ended. A slow one lasts longest where it came last."""
    fading = 1 - resonance
    lost = fading * (sound.age - 1) + min(0.0, 1 - fading / sound.speed) * (sound.reach / STRAIGHT)
    return sound.intensity - s.sound_decay[sound.channel] * lost


@kernel
def _age(s: SoundColumns) -> bool:
    """Move every front and drop the sounds that are over. True if one has outrun the world's size."""
    kept, outrun = 0, False
    for i in range(s.sound_count):
        sound, grid = s.sound[i], s.sound_grid[i]
        sound.age += 1
        grid.behind, grid.front = grid.front, front_at(sound, sound.age)
        if grid.behind == sound.reach and sound.age > 1:
            echoes = float(sound.age - max(1, arrival(sound, sound.reach)))
            resonance = _max_resonance(s, grid) if s.resonance.shape[0] else 0.0
            if _max_lingering(s, sound, resonance) < FLOOR:
                distances.discard(s, grid)
                continue
            grid.settled = resonance == 0 or sound.intensity * resonance**echoes < FLOOR
        outrun |= grid.front > (s.tiles_across + s.tiles_down) * STRAIGHT
        s.sound[kept], s.sound_grid[kept] = sound, grid
        kept += 1
    for i in range(kept, s.sound_count):
        sound = s.sound[i]
        sound.serial = sound.maker = sound.age = sound.channel = sound.reach = 0
        sound.x = sound.y = sound.intensity = sound.speed = 0.0
    s.sound_count = kept
    return outrun


def _prune_far_sounds(s: SoundColumns, workers: Workers) -> bool:
    """End sounds that hardly decay once they have covered the map. True if LONGEST_PATH cut one short."""
    sound, grid = s.arrays["sound"][: s.sound_count], s.arrays["sound_grid"][: s.sound_count]
    far = np.flatnonzero(grid["front"] > (s.tiles_across + s.tiles_down) * STRAIGHT)
    moved = far[grid["front"][far] > grid["behind"][far]]
    ended_before = len(far) - len(moved)
    undying = s.sound_decay[sound["channel"]] == 0
    moved = moved[undying[moved] | (grid["front"][moved] < sound["reach"][moved])]
    distances.draw(s, workers, moved)
    is_spent = grid["farthest"][moved] <= grid["front"][moved] - DIAGONAL
    spent, going = moved[is_spent], moved[~is_spent]
    sound["reach"][spent] = grid["front"][spent]
    ended = int(np.count_nonzero(grid["front"][far] == sound["reach"][far]))
    # Only as their number passes a power of two, so that the work for each sound stays small.
    if ended >= WORTH_PRUNING and ended.bit_length() > ended_before.bit_length():
        _drop_masked(s, workers, far[grid["settled"][far] > 0])
    return bool(np.any(undying[going] & (grid["front"][going] == LONGEST_PATH * STRAIGHT)))


def _drop_masked(s: SoundColumns, workers: Workers, settled: Array) -> None:
    """End those that louder ones cover everywhere. On a tile, one id's sounds fade alike, so that lasts."""
    channels, masked = s.arrays["sound"]["channel"][settled], []
    numbers, counts = np.unique(channels, return_counts=True)
    for channel in numbers[counts > 1]:
        sounds = settled[channels == channel]
        distances.draw(s, workers, sounds)
        ensure_memory(4 * s.tiles_down * s.tiles_across)
        loudest_first = sounds[np.argsort(s.arrays["sound"]["intensity"][sounds], kind="stable")[::-1]]
        painted = np.zeros((s.tiles_down, s.tiles_across), np.float32)
        masked += [sound for sound in loudest_first.tolist() if not hearing.paint(s, sound, painted)]
    # Dropping only a few would bring the next pruning on at once.
    if 2 * len(masked) >= len(settled):
        s.arrays["sound"]["intensity"][masked] = 0


def _apply_wall_changes(s: SoundColumns, workers: Workers) -> None:
    """Let changed walls act on the fronts that have yet to get there, and on no others."""
    walls = (s.blocks & Blocks.SOUND.value).astype(bool).view(np.uint8)
    changed = walls != s.sound_walls if s.sound_walls.size else walls
    if changed.any():
        # Fronts that have not set out have passed nothing.
        if s.sound[0].age:
            ys, xs = np.divmod(np.flatnonzero(changed), s.tiles_across)
            _remember_passed(s, workers, xs, ys)
        else:
            distances.forget_all(s)
        s.resize(muffle_rows=s.tiles_down, muffle_columns=s.tiles_across)
        s.sound_walls[:] = walls
    s.sound_walls_seen = s.walls_changed + 1


def _remember_passed(s: SoundColumns, workers: Workers, xs: Array, ys: Array) -> None:
    def mark_changes() -> None:
        s.zone_listens[ys // ZONE, xs // ZONE] = True

    near = distances.list_near(s, mark_changes, whole_grids=True)
    distances.draw(s, workers, near)
    count = _find_passed(s, xs, ys, np.empty(0, np.int64))
    found = np.empty((count, 4), np.int64)
    _find_passed(s, xs, ys, found.ravel())
    known = s.arrays["sound_passed"]
    fields = known.dtype.names or ()
    merged = np.unique(np.vstack([found, np.column_stack([known[name] for name in fields])]), axis=0)
    _keep_passed(s, np.rec.fromarrays(merged.T, PassedTile.dtype))
    distances.discard_each(s, near)


def _keep_passed(s: SoundColumns, passed: Array) -> None:
    s.resize(passed_tiles=len(passed))
    s.arrays["sound_passed"][:] = passed


@kernel
def _find_passed(s: SoundColumns, xs: Ints, ys: Ints, out: Ints) -> int:
    """Count the pairs of a tile and a front that has met it. If `out` has room, write them there."""
    count = 0
    for i in range(len(xs)):
        start, stop = distances.listed_at(s, xs[i], ys[i])
        for sound in s.zone_sounds[start:stop]:
            grid = s.sound_grid[sound]
            here = distance(s, grid, xs[i], ys[i])
            if _has_met_wall(s, grid, xs[i], ys[i]) if here == WALL else here <= grid.front:
                if len(out):
                    at = 4 * count
                    out[at], out[at + 1], out[at + 2] = s.sound[sound].serial, xs[i], ys[i]
                    out[at + 3] = here == WALL
                count += 1
    return count


@compiled
def _has_met_wall(s: SoundColumns, grid: DistanceGrid, x: int, y: int) -> bool:
    """Whether a front would be on a tile by now, if it were not a wall."""
    for heading in range(8):
        near_x = on_grid(s, x + EAST_PART[heading], s.tiles_across)
        near_y = on_grid(s, y + SOUTH_PART[heading], s.tiles_down)
        if near_x >= 0 and near_y >= 0:
            near, step = distance(s, grid, near_x, near_y), DIAGONAL if heading & 1 else STRAIGHT
            cut = heading & 1 and min(distance(s, grid, near_x, y), distance(s, grid, x, near_y)) == WALL
            if 0 <= near <= grid.front - step and not cut:
                return True
    return False


# All that sounds in flight can need. Walls may come at any time.
KERNELS: list[Kernel[..., Any]] = [_age, _find_passed, distances.reset_grids, distances.discard_each]
KERNELS += [distances.plan, distances.flood_each, distances.pair_with_zones, summarize_wind, hearing.paint]
