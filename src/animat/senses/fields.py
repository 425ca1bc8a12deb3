"""Scent and pheromone levels, stored only where there are any, and how compiled code reads them.

A field is cut into square chunks, which share one pool. Each chunk has a margin of one cell, zero
between updates, that takes its neighbors' edges while it spreads.

A field that moves and has a `decay` also has weights, which are carried just as its levels are. A tile
loses the decay times its weight. A deposit starts with a weight of 1, so however thinly it is spread,
it loses one decay a tick in all.
"""

from typing import Any

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.directory import prefetch
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec
from animat.senses.medium import Medium, on_grid
from animat.space.tiles import Blocks, stops

CHUNK = 32
STRIDE = CHUNK + 2
CELLS = STRIDE * STRIDE


class FieldChannel(Record):
    drifts: int = field(np.int64, doc="1 for scent, which the wind carries", below=2)
    decay: float = field(np.float64, doc="what a deposit loses each tick")
    half_life: float = field(np.float64, doc="in ticks, or 0 for none")
    diffusivity: float = field(np.float64, doc="in tiles² a tick")
    floor: float = field(np.float64, doc="lower levels are dropped")


class ChunkInfo(Record):
    channel: int = field(np.int32, doc="its field")
    left: int = field(np.int32, doc="its first tile's x")
    top: int = field(np.int32, doc="its first tile's y")
    width: int = field(np.int32, doc="less than CHUNK at the world's edge")
    height: int = field(np.int32, doc="likewise")
    first_row: int = field(np.int32, doc="the rows that hold anything, counting the margin")
    last_row: int = field(np.int32, doc="below `first_row` if none does")
    outgoing: int = field(np.int32, doc="a bit for each side that has something on it")
    incoming: int = field(np.int32, doc="a bit for each side where a neighbor has")
    first_active: int = field(np.int32, doc="the rows that the next sub-step may change")
    last_active: int = field(np.int32, doc="below `first_active` if none")
    tiles_seen: int = field(np.int64, doc="1 + `walls_changed` + `air_changed` when its tiles were read")
    air_seen: int = field(np.int64, doc="1 + `air_changed` when the rest of this was noted")
    even_draft: int = field(np.int16, doc="1 if it has one draft, margin included")
    even_resonance: int = field(np.int16, doc="1 if it has one resonance")
    east: np.float32 = field(np.float32, doc="that draft's x")
    south: np.float32 = field(np.float32, doc="that draft's y")
    resonance: np.float32 = field(np.float32, doc="that resonance")


class Fields(Medium):
    field_channel = records(FieldChannel, "field_channels", doc="how each field fades and spreads")
    chunk_key = column(np.int64, "chunks", doc="1 + the chunk's flat index in `chunk_at`; 0 for a free one")
    chunk_level = column(np.float32, "chunks", CELLS, doc="levels, row by row, margin included")
    chunk_weight = column(np.float32, "chunks", "weight_planes", CELLS, doc="weights, if any field has them")

    chunk_at = column(
        np.int32,
        "mapped_channels",
        "chunks_down",
        "chunks_across",
        doc="1 + the chunk that covers a place, or 0",
        role=Role.DERIVED,
    )
    chunk_info = records(ChunkInfo, "chunks", doc="where a chunk is, and its air", role=Role.DERIVED)
    chunk_faces = column(np.uint8, "chunks", CELLS, doc="where scent can pass", role=Role.DERIVED)
    chunk_air = column(
        np.float32, "chunks", "air_planes", CELLS, doc="`Plane`s, if the air is uneven", role=Role.DERIVED
    )
    chunk_rim = column(
        np.float32,
        "chunks",
        2,
        "rim_planes",
        4,
        CHUNK,
        doc="two copies of the edges of the levels and of any weights: read one, write one",
        role=Role.DERIVED,
    )
    current_rim = scalar(int, "the copy of the edges to read", Role.DERIVED)
    field_steps = column(np.int64, "field_channels", doc="sub-steps in a tick", role=Role.DERIVED)
    field_scratch = column(np.float32, "field_workers", 2 * CELLS, doc="flows, or drafts", role=Role.DERIVED)


@inlined
def has_weights(channel: Any) -> Any:
    """Takes a `FieldChannel`, or a record array of them."""
    return (channel.decay > 0) & ((channel.drifts > 0) | (channel.diffusivity > 0))


def reserve_weights(s: Fields) -> None:
    planes = int(has_weights(s.arrays["field_channel"].view(np.recarray)).any())
    s.resize(weight_planes=planes, rim_planes=1 + planes)


@inlined
def planes_of(s: Fields, chunk: int) -> int:
    """Plane 0 is a chunk's levels, and plane 1 its weights."""
    return 2 if has_weights(s.field_channel[s.chunk_info[chunk].channel]) else 1


@inlined
def cell_of(x: int, y: int) -> int:
    """Where a tile is in its chunk."""
    return (y % CHUNK + 1) * STRIDE + x % CHUNK + 1


@inlined
def _stored(s: Fields, channel: int, x: int, y: int) -> float:
    chunk = s.chunk_at[channel, y // CHUNK, x // CHUNK] if channel < s.chunk_at.shape[0] else 0
    return float(s.chunk_level[chunk - 1, cell_of(x, y)]) if chunk else 0.0


@inlined
def prefetch_level(s: Fields, channel: int, at: Vec) -> None:
    x, y = int(at.x), int(at.y)
    if channel < s.chunk_at.shape[0] and len(s.chunk_level):
        prefetch(s.chunk_level[max(s.chunk_at[channel, y // CHUNK, x // CHUNK] - 1, 0)], cell_of(x, y))


@inlined
def level(s: Fields, channel: int, at: Vec) -> float:
    """How much of a field there is on the tile under a point of the world."""
    x, y = int(at.x), int(at.y)
    stored = _stored(s, channel, x, y)
    return 0.0 if stored > 0 and stops(s, x, y, Blocks.SCENT) else stored


@compiled
def _beside(s: Fields, channel: int, x: int, y: int, here: float) -> float:
    """A neighboring tile's level. Walls and edges mirror `here`, so that they don't repel."""
    x, y = on_grid(s, x, s.tiles_across), on_grid(s, y, s.tiles_down)
    return here if x < 0 or y < 0 or stops(s, x, y, Blocks.SCENT) else _stored(s, channel, x, y)


@compiled
def gradient(s: Fields, channel: int, at: Vec) -> Vec:
    """The way that a field rises at a point of the world, as long as its rise in one tile."""
    x, y = int(at.x), int(at.y)
    if stops(s, x, y, Blocks.SCENT):
        return Vec(0.0, 0.0, 0.0)
    here = _stored(s, channel, x, y)
    east = _beside(s, channel, x + 1, y, here) - _beside(s, channel, x - 1, y, here)
    south = _beside(s, channel, x, y + 1, here) - _beside(s, channel, x, y - 1, here)
    return Vec(east / 2, south / 2, 0.0)
