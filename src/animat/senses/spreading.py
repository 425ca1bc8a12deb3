"""One tick of every field: it spreads, drifts and fades.

Each face between two open tiles carries one flow, which one tile loses and the other gains, so
nothing is created, and the order of tiles can't matter.
"""

from typing import Any

import numpy as np

from animat.core.jit import Kernel, inlined, kernel
from animat.core.workers import Workers
from animat.senses import chunks
from animat.senses.airflow import ONE, ZERO, OpenFace, Plane, read_tiles, share_sent, sub_step
from animat.senses.fields import CELLS, STRIDE, Fields, planes_of
from animat.senses.medium import summarize_air, summarize_wind

# The most that a tile gives away in a sub-step. Any closer to 1, and a checkerboard would persist.
MOST_GIVEN = 0.8
CHUNKS_WORTH_SHARING = 256
# Below this, floats lose precision, and some processors slow to a crawl.
SMALLEST = np.finfo(np.float32).tiny
# Where the flows across each cell's east and south faces are, in a worker's scratch space.
EASTWARD, SOUTHWARD = 0, CELLS


def update(s: Fields, workers: Workers) -> None:
    if not len(s.chunk_key):
        return
    summarize_air(s)
    s.resize(field_workers=workers.threads, air_planes=0 if s.even_air else len(Plane))
    channels = s.arrays["field_channel"]
    spread, drifts = 2 * channels["diffusivity"], channels["drifts"]
    given = np.maximum(spread + np.maximum(spread, drifts * s.fastest_axis), drifts * s.fastest_sum)
    s.field_steps[:] = np.maximum(1, np.ceil(given / MOST_GIVEN))
    for step in range(s.field_steps.max()):
        chunks.fit_pool(s)
        _share(s, workers, step)
        s.current_rim ^= 1


def _share(s: Fields, workers: Workers, step: int) -> None:
    _advance.prepare(s)
    workers.share(lambda *batch: _advance(s, step, *batch), len(s.chunk_key), CHUNKS_WORTH_SHARING)


@kernel
def _advance(s: Fields, step: int, worker: int, start: int, stop: int) -> None:
    for chunk in range(start, stop):
        if s.chunk_key[chunk]:
            if step < s.field_steps[s.chunk_info[chunk].channel]:
                _advance_chunk(s, chunk, step, s.field_scratch[worker])
            chunks.publish(s, chunk, s.current_rim ^ 1)


@inlined
def _advance_chunk(s: Fields, chunk: int, step: int, flows: Any) -> None:
    info = s.chunk_info[chunk]
    if info.tiles_seen != s.walls_changed + s.air_changed + 1:
        read_tiles(s, chunk, flows)
    start = max(info.first_active, 1) * STRIDE
    stop = min(info.last_active + 1, STRIDE - 1) * STRIDE
    planes, fades = planes_of(s, chunk), step == s.field_steps[info.channel] - 1
    for plane in range(planes):
        cells = s.chunk_weight[chunk, 0] if plane else s.chunk_level[chunk]
        _fill_margin(s, chunk, plane, cells)
        _find_flows(s, chunk, cells, flows, start - STRIDE, stop)
        _settle(s, chunk, cells, flows, start, stop, fades and planes == 1)
        _clear_margin(s, chunk, cells, start, stop)
    if planes > 1:
        _fade_by_weight(s, chunk, start, stop, fades)


@inlined
def _clear_margin(s: Fields, chunk: int, cells: Any, start: int, stop: int) -> None:
    info = s.chunk_info[chunk]
    for row in range(start, stop, STRIDE):
        cells[row] = cells[row + info.width + 1] = 0
    for side in range(4):
        first, along, count, outward = chunks.edge(side, info.width, info.height)
        for i in range(count if info.incoming >> side & 1 else 0):
            cells[first + outward + i * along] = 0


@inlined
def _fill_margin(s: Fields, chunk: int, plane: int, cells: Any) -> None:
    info = s.chunk_info[chunk]
    for side in range(4):
        if info.incoming >> side & 1:
            row, column = chunks.place_beside(s, chunk, side)
            first, along, count, outward = chunks.edge(side, info.width, info.height)
            rim = s.chunk_rim[s.chunk_at[info.channel, row, column] - 1, s.current_rim, plane, side ^ 1]
            for i in range(count):
                cells[first + outward + i * along] = rim[i]


@inlined
def _find_flows(s: Fields, chunk: int, levels: Any, flows: Any, start: int, stop: int) -> None:
    info, faces = s.chunk_info[chunk], s.chunk_faces[chunk]
    if info.even_draft:
        spread, carry = sub_step(s, info.channel)
        east, west = share_sent(spread, info.east * carry), share_sent(spread, -info.east * carry)
        south, north = share_sent(spread, info.south * carry), share_sent(spread, -info.south * carry)
        for i in range(start, stop):
            across, down = _exchange(levels, i, east, west, south, north)
            passes = faces[i]
            flows[EASTWARD + i] = across if passes & OpenFace.EAST else ZERO
            flows[SOUTHWARD + i] = down if passes & OpenFace.SOUTH else ZERO
    else:
        air = s.chunk_air[chunk]
        for i in range(start, stop):
            flows[EASTWARD + i], flows[SOUTHWARD + i] = _exchange(
                levels, i, air[Plane.EAST, i], air[Plane.WEST, i], air[Plane.SOUTH, i], air[Plane.NORTH, i]
            )


@inlined
def _exchange(levels: Any, i: int, east: Any, west: Any, south: Any, north: Any) -> tuple[Any, Any]:
    """The net flows from a cell to the next and to the one below, given the shares sent each way."""
    return levels[i] * east - levels[i + 1] * west, levels[i] * south - levels[i + STRIDE] * north


@inlined
def _fading(s: Fields, chunk: int, fades: bool) -> tuple[Any, Any, Any]:
    """A sub-step's decay, the fraction that it loses by half-life, and its floor."""
    channel = s.field_channel[s.chunk_info[chunk].channel]
    decay, loss, floor = ZERO, ZERO, SMALLEST
    if fades and (channel.decay or channel.half_life):
        decay, floor = np.float32(channel.decay), max(floor, np.float32(channel.floor))
        loss = np.float32(1 - 0.5 ** (1 / channel.half_life)) if channel.half_life else ZERO
    return decay, loss, floor


@inlined
def _settle(s: Fields, chunk: int, levels: Any, flows: Any, start: int, stop: int, fades: bool) -> None:
    info = s.chunk_info[chunk]
    decay, loss, floor = _fading(s, chunk, fades)
    if info.even_resonance:
        damping = ONE - info.resonance
        for i in range(start, stop):
            _settle_cell(levels, flows, i, damping, decay, loss, floor)
    else:
        air = s.chunk_air[chunk]
        for i in range(start, stop):
            _settle_cell(levels, flows, i, ONE - air[Plane.RESONANCE, i], decay, loss, floor)


@inlined
def _settle_cell(levels: Any, flows: Any, i: int, damping: Any, decay: Any, loss: Any, floor: Any) -> None:
    # Grouped so that a mirrored or transposed world rounds alike.
    across = flows[EASTWARD + i] - flows[EASTWARD + i - 1]
    down = flows[SOUTHWARD + i] - flows[SOUTHWARD + i - STRIDE]
    level = (levels[i] - (across + down)) * (ONE - loss * damping) - decay * damping
    levels[i] = level if level >= floor else ZERO


@inlined
def _fade_by_weight(s: Fields, chunk: int, start: int, stop: int, fades: bool) -> None:
    info, levels, weights = s.chunk_info[chunk], s.chunk_level[chunk], s.chunk_weight[chunk, 0]
    decay, _, floor = _fading(s, chunk, fades)
    if info.even_resonance:
        loss = decay * (ONE - info.resonance)
        for i in range(start, stop):
            _fade_cell(levels, weights, i, loss, floor)
    else:
        air = s.chunk_air[chunk]
        for i in range(start, stop):
            _fade_cell(levels, weights, i, decay * (ONE - air[Plane.RESONANCE, i]), floor)


@inlined
def _fade_cell(levels: Any, weights: Any, i: int, loss: Any, floor: Any) -> None:
    weight = weights[i]
    level = levels[i] - loss * weight
    levels[i], weights[i] = level if level >= floor else ZERO, weight if level >= floor else ZERO


KERNELS: list[Kernel[..., Any]] = [_advance, summarize_wind, *chunks.KERNELS]
