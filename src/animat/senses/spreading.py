"""One tick of every field: it spreads, drifts and fades.

Each face between two open tiles carries one flow, which one tile loses and the other gains, so
nothing is created, and the order of tiles can't matter. A tile sends a share D ± u/2 each way, for
diffusivity D and draft u. Where that would be negative, it sends u downwind and nothing upwind.
"""

from typing import Any

import numpy as np

from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.workers import Workers
from animat.senses import chunks
from animat.senses.fields import CELLS, STRIDE, Fields
from animat.senses.medium import copy_window, survey
from animat.space.tiles import Blocks

# The most that a tile gives away in a sub-step. Any closer to 1, and a checkerboard would persist.
MOST_GIVEN = 0.8
CHUNKS_WORTH_SHARING = 256
ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)
# Below this, floats lose precision, and some processors slow to a crawl.
SMALLEST = np.finfo(np.float32).tiny

# Where each part of a lane's scratch space starts. Drafts take two numbers a cell.
EASTWARD, SOUTHWARD, RESONANCE, DRAFT = 0, CELLS, 2 * CELLS, 3 * CELLS


class Face(Code):
    """Bits of `chunk_faces`."""

    EAST = 1  # scent passes between this cell and the next
    SOUTH = 2  # scent passes between this cell and the one below
    HOLDS = 4  # the cell is one of the chunk's own, and no wall


def update(s: Fields, workers: Workers) -> None:
    if not len(s.chunk_key):
        return
    survey(s)
    s.resize(field_lanes=workers.threads)
    channels = s.arrays["field_channel"]
    spread, drifts = 2 * channels["diffusivity"], channels["drifts"]
    given = np.maximum(spread + np.maximum(spread, drifts * s.fastest_axis), drifts * s.fastest_sum)
    s.field_steps[:] = np.maximum(1, np.ceil(given / MOST_GIVEN))
    for step in range(s.field_steps.max()):
        chunks.follow(s)
        _share(s, workers, step)
        s.current_rim ^= 1


def _share(s: Fields, workers: Workers, step: int) -> None:
    _advance.prepare(s)
    workers.share(lambda *batch: _advance(s, step, *batch), len(s.chunk_key), CHUNKS_WORTH_SHARING)


@kernel
def _advance(s: Fields, step: int, lane: int, start: int, stop: int) -> None:
    for chunk in range(start, stop):
        if s.chunk_key[chunk]:
            if step < s.field_steps[s.chunk_notes[chunk].channel]:
                _advance_chunk(s, chunk, step, s.field_scratch[lane])
            chunks.publish(s, chunk, s.current_rim ^ 1)


@inlined
def _advance_chunk(s: Fields, chunk: int, step: int, scratch: Any) -> None:
    notes, levels, faces = s.chunk_notes[chunk], s.chunk_level[chunk], s.chunk_faces[chunk]
    channel, steps = s.field_channel[notes.channel], s.field_steps[notes.channel]
    if notes.walls_seen != s.walls_changed + 1:
        _note_walls(s, chunk)
    if notes.air_seen != s.air_changed + 1 or not notes.even_air:
        _load_air(s, chunk, scratch)
    _fill_margin(s, chunk)

    spread, carry = np.float32(channel.diffusivity / steps), np.float32(channel.drifts / steps)
    if notes.even_air:
        east, south = notes.east * carry, notes.south * carry
        for i in range(CELLS - STRIDE):
            _flows(levels, faces, scratch, i, spread, east, east, south, south)
    else:
        for i in range(CELLS - STRIDE):
            at = DRAFT + 2 * i
            east, south = scratch[at] * carry, scratch[at + 1] * carry
            next_east, next_south = scratch[at + 2] * carry, scratch[at + 2 * STRIDE + 1] * carry
            _flows(levels, faces, scratch, i, spread, east, next_east, south, next_south)

    decay, loss, floor = ZERO, ZERO, SMALLEST
    if step == steps - 1 and (channel.decay or channel.half_life):
        decay, floor = np.float32(channel.decay), max(floor, np.float32(channel.floor))
        loss = np.float32(1 - 0.5 ** (1 / channel.half_life)) if channel.half_life else ZERO
    if notes.even_air:
        damping = ONE - notes.resonance
        for i in range(CELLS - 2 * STRIDE):
            _settle(levels, faces, scratch, i + STRIDE, decay * damping, loss * damping, floor)
    else:
        for i in range(CELLS - 2 * STRIDE):
            damping = ONE - scratch[RESONANCE + STRIDE + i]
            _settle(levels, faces, scratch, i + STRIDE, decay * damping, loss * damping, floor)
    for i in range(STRIDE):
        levels[i] = levels[CELLS - STRIDE + i] = 0


@inlined
def _share_sent(spread: Any, draft: Any) -> Any:
    """The share of a tile's level that crosses a face, given its draft toward that face."""
    # Written as comparisons, which are vectorized where `max` is not.
    central, upwind = spread + draft * HALF, draft if draft > ZERO else ZERO
    return central if central > upwind else upwind


@inlined
def _flows(
    levels: Any, faces: Any, scratch: Any, i: int, spread: Any, u: Any, next_u: Any, v: Any, next_v: Any
) -> None:
    here, passes = levels[i], faces[i]
    east = here * _share_sent(spread, u) - levels[i + 1] * _share_sent(spread, -next_u)
    south = here * _share_sent(spread, v) - levels[i + STRIDE] * _share_sent(spread, -next_v)
    scratch[EASTWARD + i] = east if passes & Face.EAST else ZERO
    scratch[SOUTHWARD + i] = south if passes & Face.SOUTH else ZERO


@inlined
def _settle(levels: Any, faces: Any, scratch: Any, i: int, decay: Any, loss: Any, floor: Any) -> None:
    # Grouped so that a mirrored or transposed world rounds alike.
    across = scratch[EASTWARD + i] - scratch[EASTWARD + i - 1]
    down = scratch[SOUTHWARD + i] - scratch[SOUTHWARD + i - STRIDE]
    level = levels[i] - (across + down)
    level -= decay + loss * level
    levels[i] = level if (level >= floor) & (faces[i] >= Face.HOLDS) else ZERO


@inlined
def _fill_margin(s: Fields, chunk: int) -> None:
    notes, levels = s.chunk_notes[chunk], s.chunk_level[chunk]
    for side in range(4):
        row, column = chunks.place_beside(s, chunk, side)
        neighbor = s.chunk_at[notes.channel, row, column] if row >= 0 and column >= 0 else 0
        if neighbor:
            first, step, count, outward = chunks.edge(side, notes.width, notes.height)
            rim = s.chunk_rim[neighbor - 1, s.current_rim, side ^ 1]
            for i in range(count):
                levels[np.uint64(first + outward + i * step)] = rim[i]


@compiled
def _note_walls(s: Fields, chunk: int) -> None:
    notes, faces = s.chunk_notes[chunk], s.chunk_faces[chunk]
    left, top, width, height = notes.left, notes.top, notes.width, notes.height
    for i in range(CELLS):
        faces[i] = 0
    if s.blocks.shape[0]:
        copy_window(s, s.blocks, 1, left - 1, top - 1, width + 2, height + 2, faces, STRIDE)
    for side in range(4):
        row, column = chunks.place_beside(s, chunk, side)
        first, step, count, outward = chunks.edge(side, width, height)
        for i in range(count if row < 0 or column < 0 else 0):
            faces[first + outward + i * step] = Blocks.SCENT
    for i in range(CELLS - STRIDE):
        east, south = (faces[i] | faces[i + 1]) & Blocks.SCENT, (faces[i] | faces[i + STRIDE]) & Blocks.SCENT
        holds = 0 if faces[i] & Blocks.SCENT else Face.HOLDS
        faces[i] = holds | (0 if east else Face.EAST) | (0 if south else Face.SOUTH)
    for y in range(STRIDE):
        faces[y * STRIDE] &= ~Face.HOLDS
        for x in range(width + 1 if y <= height else 0, STRIDE):
            faces[y * STRIDE + x] &= ~Face.HOLDS
    notes.walls_seen = s.walls_changed + 1


@compiled
def _load_air(s: Fields, chunk: int, scratch: Any) -> None:
    """Copy a chunk's drafts and resonances to scratch space, and note whether they are all alike."""
    notes = s.chunk_notes[chunk]
    left, top, width, height = notes.left, notes.top, notes.width, notes.height
    east = south = resonance = ZERO
    if s.draft.shape[0]:
        east, south = s.draft[top, left, 0], s.draft[top, left, 1]
    if s.resonance.shape[0]:
        resonance = s.resonance[top, left]
    even = True
    if s.draft.shape[0] or s.resonance.shape[0]:
        for i in range(CELLS):
            scratch[RESONANCE + i], scratch[DRAFT + 2 * i], scratch[DRAFT + 2 * i + 1] = (
                resonance,
                east,
                south,
            )
        drafts = s.draft.reshape(s.draft.shape[0], 2 * s.draft.shape[1])
        for layer, depth, at in ((s.resonance, 1, RESONANCE), (drafts, 2, DRAFT)):
            if len(layer):
                copy_window(s, layer, depth, left - 1, top - 1, width + 2, height + 2, scratch[at:], STRIDE)
        if notes.air_seen == s.air_changed + 1:
            return
        for i in range(CELLS):
            even &= scratch[RESONANCE + i] == resonance
            even &= (scratch[DRAFT + 2 * i] == east) & (scratch[DRAFT + 2 * i + 1] == south)
    notes.even_air, notes.east, notes.south, notes.resonance = even, east, south, resonance
    notes.air_seen = s.air_changed + 1
