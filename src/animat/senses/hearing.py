"""What can be heard where. Call `prepare` with the listeners' places, then read from any thread.

A sound lingers on each tile that it has reached, which is what reading a tile finds. A creature notices
only its arrival and its echoes.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from animat.core.columns import Array
from animat.core.jit import array, compiled, inlined, kernel
from animat.core.random import STEADY, wins_tie
from animat.core.vec import Vec
from animat.core.workers import Workers
from animat.model.stimulus import FLOOR
from animat.senses import distances, probes
from animat.senses.flood import EAST_PART, SOUTH_PART
from animat.senses.medium import on_grid, resonance_at
from animat.senses.sounds import (
    DIAGONAL,
    STRAIGHT,
    WALL,
    SoundColumns,
    arrival,
    distance,
    open_distance,
    span,
)
from animat.space.bounds import offset
from animat.space.tiles import Blocks, around, stops

Grid = Annotated[Array, array(np.float32, 2)]


def prepare(
    s: SoundColumns, workers: Workers, mark_listeners: Callable[[], None], listeners: int = 0
) -> None:
    """Get ready wherever the callback calls `distances.mark`, until the next update or `prepare`.

    That is for so many creatures to `listen`, or with none for `audible`.
    """
    if s.sound_count:
        s.resize(sound_workers=workers.threads, heard_capacity=len(s.sound_decay) + 1)
        near = distances.list_near(s, mark_listeners, settled_too=not listeners)
        if listeners:
            near = probes.leave_to_probes(s, workers.threads, near, listeners)
        distances.draw(s, workers, near)


@inlined
def _faded(s: SoundColumns, sound: int, tiles: float) -> float:
    return s.sound[sound].intensity - s.sound_decay[s.sound[sound].channel] * tiles


@compiled
def _level(s: SoundColumns, sound: int, x: int, y: int, path: int, since: int) -> float:
    """A sound's level on a tile at this distance, so many updates after its front was there."""
    if stops(s, x, y, Blocks.SOUND):
        return 0.0
    level = _faded(s, sound, path / STRAIGHT + since * (1.0 - resonance_at(s, x, y)))
    return level if level >= FLOOR or since == 0 else 0.0


@compiled
def _loudness(s: SoundColumns, sound: int, x: int, y: int, path: int, echoes: int) -> float:
    """What a creature notices: the level on arrival, and then echoes, none louder than what lingers."""
    first = _level(s, sound, x, y, path, 0)
    if echoes <= 0:
        return first
    echo = min(first * resonance_at(s, x, y) ** float(echoes), _level(s, sound, x, y, path, echoes))
    return echo if echo >= FLOOR else 0.0


@inlined
def _since(s: SoundColumns, sound: int, path: int) -> int:
    """How many updates ago a sound's front was at a distance that it has reached."""
    made = s.sound[sound]
    return 0 if path > s.sound_grid[sound].behind else max(1, made.age - arrival(made, path))


@inlined
def _place_of(s: SoundColumns, worker: int, count: int, channel: int) -> int:
    at = 0
    while at < count and s.heard[worker, at].channel != channel:
        at += 1
    return at


@compiled
def _note(
    s: SoundColumns, worker: int, count: int, sound: int, loudness: float, listener: int, seed: int
) -> int:
    """Add a sound to a worker's list, where each id keeps its loudest. Returns the new length.

    Sounds come newest first. A listener draws lots between makers that are equally loud.
    """
    channel = s.sound[sound].channel
    at = _place_of(s, worker, count, channel)
    entry = s.heard[worker, at]
    counts = loudness > (entry.loudness if at < count else 0.0)
    if listener and at < count and np.float32(loudness) == np.float32(entry.loudness):
        counts = not wins_tie(seed, STEADY, listener, s.sound[entry.sound].maker, s.sound[sound].maker)
    if counts:
        entry.sound, entry.channel, entry.loudness = sound, channel, loudness
        return max(count, at + 1)
    return count


@compiled
def audible(s: SoundColumns, worker: int, at: Vec) -> int:
    """Put the sounds on the tile under a point in `s.heard[worker]`, and return how many there are."""
    x, y, count = int(at.x), int(at.y), 0
    start, stop = distances.listed_at(s, x, y)
    # Of two that are equally loud, the newer counts.
    for listed in range(stop - 1, start - 1, -1):
        sound = s.zone_sounds[listed]
        path = distance(s, s.sound_grid[sound], x, y)
        if 0 <= path <= s.sound_grid[sound].front:
            count = _note(s, worker, count, sound, _level(s, sound, x, y, path, _since(s, sound, path)), 0, 0)
    return count


@inlined
def _may_count(s: SoundColumns, worker: int, count: int, sound: int, path: int, listener: int) -> bool:
    """Whether a sound could be the loudest of its id so far, if it has come at least so far."""
    made = s.sound[sound]
    at, level = _place_of(s, worker, count, made.channel), _faded(s, sound, path / STRAIGHT)
    is_drowned = at < count and np.float32(level) < np.float32(s.heard[worker, at].loudness)
    return made.maker != listener and not is_drowned


@inlined
def _has_crossed(s: SoundColumns, worker: int, sound: int, path: int, at: Vec, before: Vec) -> bool:
    """Whether a listener that is now behind a front, at this distance, was ahead of it an update ago."""
    grid, x, y = s.sound_grid[sound], int(before.x), int(before.y)
    if grid.front == grid.behind:
        return False
    if open_distance(s, grid, x, y) > grid.behind:
        return True
    if not grid.is_probed:
        return distance(s, grid, x, y) > grid.behind
    lead = grid.behind - path
    if probes.from_listener(s, worker, int(at.x), int(at.y), x, y, lead) <= lead:
        return False
    return probes.from_source(s, worker, sound, x, y, grid.behind) > grid.behind


@compiled
def listen(s: SoundColumns, worker: int, at: Vec, before: Vec, listener: int, seed: int) -> int:
    """Like `audible`, but what a creature notices. It listens once an update, and was last at `before`.

    It can't miss a front by stepping over it, and it doesn't hear itself. Sounds are made after
    listening, so a sound reaches its own tile on its first update, like the tiles next to it.
    """
    x, y, count = int(at.x), int(at.y), 0
    start, stop = distances.listed_at(s, x, y)
    for listed in range(stop - 1, start - 1, -1):
        sound = s.zone_sounds[listed]
        grid = s.sound_grid[sound]
        least = open_distance(s, grid, x, y)
        if least > grid.front:
            continue
        if not grid.is_probed:
            path = distance(s, grid, x, y)
        elif _may_count(s, worker, count, sound, least, listener):
            path = probes.from_listener(s, worker, x, y, grid.x, grid.y, grid.front)
        else:
            continue
        if path < 0 or path > grid.front:
            continue
        fresh = path > grid.behind or _has_crossed(s, worker, sound, path, at, before)
        if fresh or path == 0 or s.resonance.shape[0]:
            made = s.sound[sound]
            if made.age and made.maker != listener:
                echoes = 0 if fresh else _since(s, sound, path) - (path == 0)
                count = _note(
                    s, worker, count, sound, _loudness(s, sound, x, y, path, echoes), listener, seed
                )
    return count


@inlined
def origin(s: SoundColumns, sound: int) -> Vec:
    return Vec(float(s.sound[sound].x), float(s.sound[sound].y), 0.0)


@compiled
def direction(s: SoundColumns, worker: int, sound: int, at: Vec) -> Vec:
    """The unit vector from a point that hears a sound toward where it seems to come from.

    That is its origin if it came straight, and otherwise the way back along its path. It is zero at
    the origin, and where the sound comes from opposite sides at once.
    """
    grid, x, y = s.sound_grid[sound], int(at.x), int(at.y)
    if grid.is_probed:
        path = probes.from_listener(s, worker, x, y, grid.x, grid.y, grid.front)
    else:
        path = distance(s, grid, x, y)
    if path == open_distance(s, grid, x, y):
        return offset(s, Vec(at.x, at.y, 0.0), origin(s, sound)).unit()
    if grid.is_probed:
        probes.from_source(s, worker, sound, x, y, path)
        grid = s.sound_probes[worker, probes.ProbeAt.SOURCE]
    back = Vec(0.0, 0.0, 0.0)
    for heading in range(8):
        east, south = EAST_PART[heading], SOUTH_PART[heading]
        near_x, near_y = on_grid(s, x + east, s.tiles_across), on_grid(s, y + south, s.tiles_down)
        if near_x >= 0 and near_y >= 0:
            near, step = distance(s, grid, near_x, near_y), DIAGONAL if heading & 1 else STRAIGHT
            if near >= 0 and near + step == path:
                cut = min(distance(s, grid, near_x, y), distance(s, grid, x, near_y)) == WALL
                back += Vec(float(east), float(south), 0.0) * (0.0 if cut else STRAIGHT / step)
    return back.unit()


@kernel
def sample(s: SoundColumns, x: float, y: float, directions: Annotated[Array, array(np.float64, 2)]) -> int:
    """`audible` from Python, on worker 0, with each sound's direction."""
    at = Vec(x, y, 0.0)
    count = audible(s, 0, at)
    for i in range(count):
        back = direction(s, 0, s.heard[0, i].sound, at)
        directions[i, 0], directions[i, 1] = back.x, back.y
    return count


@kernel
def paint(s: SoundColumns, sound: int, painted: Grid) -> bool:
    """Raise `painted` to a sound's levels, and say whether that changed it."""
    grid, raised = s.sound_grid[sound], False
    left, width = span(s, grid.x, grid.front // STRAIGHT, s.tiles_across)
    top, height = span(s, grid.y, grid.front // STRAIGHT, s.tiles_down)
    for row in range(top, top + height):
        for column in range(left, left + width):
            x, y = around(column, s.tiles_across), around(row, s.tiles_down)
            path = distance(s, grid, x, y)
            if 0 <= path <= grid.front:
                level = np.float32(_level(s, sound, x, y, path, _since(s, sound, path)))
                if level > painted[y, x]:
                    painted[y, x], raised = level, True
    return raised


def levels(s: SoundColumns, workers: Workers, channel: int) -> Array:
    """How loud one id is everywhere, as a new array, [y, x]."""
    painted = np.zeros((s.tiles_down, s.tiles_across), np.float32)
    sounds = np.flatnonzero(s.arrays["sound"]["channel"][: s.sound_count] == channel)
    distances.draw(s, workers, sounds)
    for sound in sounds.tolist():
        paint(s, sound, painted)
    return painted
