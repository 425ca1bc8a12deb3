"""The pool of chunks: opening them where a field arrives, and freeing them where it has gone.

Chunks open in the order of their keys and take the lowest free places, so the pool is the same
whatever the order of emitters or the number of threads.
"""

from typing import Annotated, Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import Code, Ints, Kernel, array, compiled, inlined, kernel
from animat.senses.fields import CHUNK, STRIDE, Fields, cell_of, planes_of, reserve_weights
from animat.senses.medium import on_grid, open_to
from animat.space.tiles import Blocks

Amounts = Annotated[Array, array(np.float32)]

SMALL_POOL = 64


class Side(Code):
    """Opposite sides differ in the lowest bit."""

    NORTH = 0
    SOUTH = 1
    WEST = 2
    EAST = 3


@inlined
def edge(side: int, width: int, height: int) -> tuple[int, int, int, int]:
    """The cells along one side of a chunk: the first, the step, how many, and the step outward."""
    if side < Side.WEST:
        return (height if side else 1) * STRIDE + 1, 1, width, STRIDE if side else -STRIDE
    return STRIDE + (width if side & 1 else 1), STRIDE, height, 1 if side & 1 else -1


@inlined
def place_beside(s: Fields, chunk: int, side: int) -> tuple[int, int]:
    """The row and column of chunks next to one. Either is -1 beyond the world's edge."""
    info, step = s.chunk_info[chunk], 1 if side & 1 else -1
    row, column = info.top // CHUNK, info.left // CHUNK
    if side < Side.WEST:
        return on_grid(s, row + step, s.chunk_at.shape[1]), column
    return row, on_grid(s, column + step, s.chunk_at.shape[2])


@inlined
def _row_is_empty(levels: Any, row: int) -> bool:
    for i in range(row * STRIDE + 1, row * STRIDE + 1 + CHUNK):
        if levels[i] > 0:
            return False
    return True


@compiled
def publish(s: Fields, chunk: int, copy: int) -> None:
    """Note which of a chunk's active rows hold anything, and copy its edges for its neighbors."""
    info, levels = s.chunk_info[chunk], s.chunk_level[chunk]
    first_row, last_row, outgoing = info.first_active, info.last_active, 0
    while first_row <= last_row and _row_is_empty(levels, first_row):
        first_row += 1
    while first_row < last_row and _row_is_empty(levels, last_row):
        last_row -= 1
    if first_row > last_row:
        first_row, last_row = STRIDE, -1
    for side in range(4):
        if (side == Side.NORTH and first_row > 1) or (side == Side.SOUTH and last_row < info.height):
            continue
        first, step, count, _ = edge(side, info.width, info.height)
        start, stop = (0, count) if side < Side.WEST else (first_row - 1, last_row)
        something = False
        for i in range(start, stop):
            something |= levels[first + i * step] > 0
        if something:
            _copy_edge(s, chunk, copy, side)
            outgoing |= 1 << side
    info.first_row, info.last_row, info.outgoing = first_row, last_row, outgoing


@inlined
def _copy_edge(s: Fields, chunk: int, copy: int, side: int) -> None:
    info = s.chunk_info[chunk]
    first, step, count, _ = edge(side, info.width, info.height)
    for plane in range(planes_of(s, chunk)):
        cells = s.chunk_weight[chunk, 0] if plane else s.chunk_level[chunk]
        rim = s.chunk_rim[chunk, copy, plane, side]
        for i in range(count):
            rim[i] = cells[first + i * step]


@kernel
def _index_chunks(s: Fields, chunks: Ints) -> None:
    """Derive all that follows from these chunks' keys and levels."""
    _, down, across = s.chunk_at.shape
    for chunk in chunks:
        key, info = s.chunk_key[chunk] - 1, s.chunk_info[chunk]
        channel, row, column = key // (across * down), key // across % down, key % across
        s.chunk_at[channel, row, column] = chunk + 1
        info.channel, info.left, info.top = channel, column * CHUNK, row * CHUNK
        info.width = min(CHUNK, s.tiles_across - info.left)
        info.height = min(CHUNK, s.tiles_down - info.top)
        info.tiles_seen = info.air_seen = info.incoming = 0
        info.first_active, info.last_active = 1, info.height
        publish(s, chunk, s.current_rim)


def _map_channels(s: Fields) -> None:
    if s.sizes["mapped_channels"] < (needed := s.sizes["field_channels"]):
        s.resize(
            mapped_channels=max(needed, 2 * s.sizes["mapped_channels"]),
            chunks_down=-(-s.tiles_down // CHUNK),
            chunks_across=-(-s.tiles_across // CHUNK),
        )


def reindex(s: Fields) -> None:
    """Rebuild what is derived from the saved pool."""
    reserve_weights(s)
    s.chunk_at[:] = 0
    if (used := np.flatnonzero(s.chunk_key)).size:
        _map_channels(s)
        keys, places = s.chunk_key[used], s.sizes["field_channels"] * s.chunk_at[:1].size
        if keys.min() < 0 or keys.max() > places or len(np.unique(keys)) < len(keys):
            raise AnimatError("the saved fields are damaged: their chunks don't fit the world")
        _index_chunks(s, used)


def _open(s: Fields, keys: Array) -> None:
    keys = np.unique(keys)
    s.grow(chunks=int(np.count_nonzero(s.chunk_key)) + len(keys))
    chunks = np.flatnonzero(s.chunk_key == 0)[: len(keys)]
    s.chunk_key[chunks], s.chunk_weight[chunks] = keys + 1, 0
    _index_chunks(s, chunks)


@kernel
def _mark_active(s: Fields, missing: Ints) -> int:
    """Note the rows that the next sub-step may change, and free the chunks that it leaves empty.

    Lists the places that a field is about to enter, and that have no chunk.
    """
    _, down, across = s.chunk_at.shape
    size, count = len(s.chunk_key), 0
    for chunk in range(size):
        info = s.chunk_info[chunk]
        info.first_active = max(1, info.first_row - 1)
        info.last_active, info.incoming = min(info.height, info.last_row + 1), 0
    for chunk in range(size):
        info = s.chunk_info[chunk]
        channel = s.field_channel[info.channel]
        for side in range(4 if s.chunk_key[chunk] and (channel.drifts or channel.diffusivity) else 0):
            row, column = place_beside(s, chunk, side) if info.outgoing >> side & 1 else (-1, -1)
            if row < 0 or column < 0:
                continue
            neighbor = s.chunk_at[info.channel, row, column]
            if not neighbor:
                missing[count] = (info.channel * down + row) * across + column
                count += 1
                continue
            other, first, last = s.chunk_info[neighbor - 1], info.first_row, info.last_row
            if side < Side.WEST:
                first = last = other.height if side == Side.NORTH else 1
            other.incoming |= 1 << (side ^ 1)
            other.first_active, other.last_active = (
                min(other.first_active, first),
                max(other.last_active, last),
            )
    for chunk in range(size):
        info = s.chunk_info[chunk]
        if s.chunk_key[chunk] and info.first_active > info.last_active:
            s.chunk_key[chunk] = s.chunk_at[info.channel, info.top // CHUNK, info.left // CHUNK] = 0
    return count


def fit_pool(s: Fields) -> None:
    """Have chunks wherever a field is, or can be after one more sub-step, and nowhere else."""
    used = np.flatnonzero(s.chunk_key)
    if not used.size or len(s.chunk_key) > max(SMALL_POOL, 4 * len(used)):
        for saved in (s.chunk_key, s.chunk_level, s.chunk_weight):
            saved[: len(used)] = saved[used]
        s.resize(chunks=len(used))
        reindex(s)
    missing = np.empty(4 * len(used), np.int64)
    while count := _mark_active(s, missing):
        _open(s, missing[:count])


@kernel
def _add(s: Fields, channels: Ints, xs: Ints, ys: Ints, amounts: Amounts, missing: Ints) -> int:
    """Add every amount, or else none, and list the places that have no chunk yet."""
    _, down, across = s.chunk_at.shape
    count = 0
    for i in range(len(amounts)):
        row, column = ys[i] // CHUNK, xs[i] // CHUNK
        if not s.chunk_at[channels[i], row, column]:
            missing[count] = (channels[i] * down + row) * across + column
            count += 1
    for i in range(0 if count else len(amounts)):
        chunk = s.chunk_at[channels[i], ys[i] // CHUNK, xs[i] // CHUNK] - 1
        info, cell = s.chunk_info[chunk], cell_of(xs[i], ys[i])
        s.chunk_level[chunk, cell] += amounts[i]
        if planes_of(s, chunk) > 1:
            # The mean of 1 and the old weight, by amounts, so that a trace can't eat away a cloud.
            weights = s.chunk_weight[chunk, 0]
            weights[cell] += (1 - weights[cell]) * (amounts[i] / s.chunk_level[chunk, cell])
        x, y = xs[i] % CHUNK, ys[i] % CHUNK
        info.first_row, info.last_row = min(info.first_row, y + 1), max(info.last_row, y + 1)
        for side, on_it in enumerate((y == 0, y == info.height - 1, x == 0, x == info.width - 1)):
            if on_it:
                _copy_edge(s, chunk, s.current_rim, side)
                info.outgoing |= 1 << side
    return count


def deposit(s: Fields, channels: Array, points: Array, amounts: Array) -> None:
    """Add amounts to fields at points of the world. Those in walls are dropped. Nothing is validated."""
    xs, ys, amounts = points[:, 0].astype(np.int64), points[:, 1].astype(np.int64), amounts.astype(np.float32)
    kept = np.flatnonzero((amounts > 0) & open_to(s, xs, ys, Blocks.SCENT))
    if kept.size:
        # Rounding makes a sum depend on its order, so every tile takes its smallest amount first.
        order = kept[np.argsort(amounts[kept])]
        batch = channels[order].astype(np.int64), xs[order], ys[order], amounts[order]
        missing = np.empty(len(order), np.int64)
        _map_channels(s)
        while count := _add(s, *batch, missing):
            _open(s, missing[:count])


def levels(s: Fields, channel: int) -> Array:
    """One field as a new array, [y, x]."""
    down, across = s.tiles_down, s.tiles_across
    grid = np.zeros((down, across), np.float32)
    if channel < len(s.chunk_at):
        for row, column in np.argwhere(s.chunk_at[channel]).tolist():
            area = np.s_[row * CHUNK : (row + 1) * CHUNK, column * CHUNK : (column + 1) * CHUNK]
            height, width = grid[area].shape
            cells = s.chunk_level[s.chunk_at[channel, row, column] - 1].reshape(STRIDE, STRIDE)
            is_open = s.blocks[area] & Blocks.SCENT.value == 0 if s.blocks.size else True
            grid[area] = cells[1 : height + 1, 1 : width + 1] * is_open
    return grid


KERNELS: list[Kernel[..., Any]] = [_index_chunks, _mark_active, _add]
