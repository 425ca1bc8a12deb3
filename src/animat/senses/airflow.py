"""A chunk's transport coefficients, cached until its tiles change.

A tile sends the shares D + u/2 downwind and D - u/2 upwind, for diffusivity D and draft u along one
axis. Where the second would be negative, it sends u downwind and nothing upwind.
"""

from typing import Any

import numpy as np

from animat.core.jit import Code, compiled, inlined
from animat.senses.fields import CELLS, STRIDE, Fields
from animat.senses.medium import copy_window
from animat.space.tiles import Blocks

ZERO, HALF, ONE = np.float32(0), np.float32(0.5), np.float32(1)


class OpenFace(Code):
    """Bits of `chunk_faces`: scent passes between a cell and the next, or the one below."""

    EAST = 1
    SOUTH = 2


class Plane(Code):
    """The shares that cross a cell's east face each way, those at its south face, and its resonance."""

    EAST = 0
    WEST = 1
    SOUTH = 2
    NORTH = 3
    RESONANCE = 4


@inlined
def sub_step(s: Fields, channel: int) -> tuple[Any, Any]:
    """A field's diffusivity in one sub-step, and the part of a tick's draft that it feels."""
    settings, steps = s.field_channel[channel], s.field_steps[channel]
    return np.float32(settings.diffusivity / steps), np.float32(settings.drifts / steps)


@inlined
def share_sent(spread: Any, draft: Any) -> Any:
    """The share of a tile's level that crosses a face, given its draft toward that face."""
    # Written as comparisons, which are vectorized where `max` is not.
    central, upwind = spread + draft * HALF, draft if draft > ZERO else ZERO
    return central if central > upwind else upwind


@inlined
def _copy(s: Fields, chunk: int, layer: Any, depth: int, out: Any) -> None:
    info = s.chunk_info[chunk]
    copy_window(s, layer, depth, info.left - 1, info.top - 1, info.width + 2, info.height + 2, out, STRIDE)


@compiled
def read_tiles(s: Fields, chunk: int, scratch: Any) -> None:
    info = s.chunk_info[chunk]
    _read_walls(s, chunk)
    if info.air_seen != s.air_changed + 1 or not info.even_draft:
        _read_drafts(s, chunk, scratch)
        _read_resonance(s, chunk)
    info.air_seen, info.tiles_seen = s.air_changed + 1, s.walls_changed + s.air_changed + 1


@inlined
def _read_walls(s: Fields, chunk: int) -> None:
    """Work out the faces, and clear any tile that has become a wall."""
    info, faces, levels = s.chunk_info[chunk], s.chunk_faces[chunk], s.chunk_level[chunk]
    for i in range(CELLS):
        faces[i] = Blocks.SCENT
    if s.blocks.shape[0]:
        _copy(s, chunk, s.blocks, 1, faces)
    else:
        beyond = 1 - s.wraps
        right = info.width + 2 - beyond * (info.left + info.width == s.tiles_across)
        bottom = info.height + 2 - beyond * (info.top + info.height == s.tiles_down)
        for y in range(beyond * (info.top == 0), bottom):
            for x in range(beyond * (info.left == 0), right):
                faces[y * STRIDE + x] = 0
    for i in range(CELLS):
        levels[i] = ZERO if faces[i] & Blocks.SCENT else levels[i]
    for i in range(CELLS - STRIDE):
        east, south = (faces[i] | faces[i + 1]) & Blocks.SCENT, (faces[i] | faces[i + STRIDE]) & Blocks.SCENT
        faces[i] = (0 if east else OpenFace.EAST) | (0 if south else OpenFace.SOUTH)


@inlined
def _read_drafts(s: Fields, chunk: int, drafts: Any) -> None:
    info, faces = s.chunk_info[chunk], s.chunk_faces[chunk]
    east = south = ZERO
    if s.draft.shape[0] and s.field_channel[info.channel].drifts:
        east, south = s.draft[info.top, info.left, 0], s.draft[info.top, info.left, 1]
    info.even_draft, info.east, info.south = 1, east, south
    if s.even_air or not (s.draft.shape[0] and s.field_channel[info.channel].drifts):
        return
    for i in range(CELLS):
        drafts[2 * i], drafts[2 * i + 1] = east, south
    _copy(s, chunk, s.draft.reshape(s.tiles_down, 2 * s.tiles_across), 2, drafts)
    even = True
    for i in range(CELLS):
        even &= (drafts[2 * i] == east) & (drafts[2 * i + 1] == south)
    info.even_draft = even
    air = s.chunk_air[chunk]
    spread, carry = sub_step(s, info.channel)
    for i in range(0 if even else CELLS - STRIDE):
        across, down = ONE if faces[i] & OpenFace.EAST else ZERO, ONE if faces[i] & OpenFace.SOUTH else ZERO
        air[Plane.EAST, i] = across * share_sent(spread, drafts[2 * i] * carry)
        air[Plane.WEST, i] = across * share_sent(spread, -drafts[2 * (i + 1)] * carry)
        air[Plane.SOUTH, i] = down * share_sent(spread, drafts[2 * i + 1] * carry)
        air[Plane.NORTH, i] = down * share_sent(spread, -drafts[2 * (i + STRIDE) + 1] * carry)


@inlined
def _read_resonance(s: Fields, chunk: int) -> None:
    info, even = s.chunk_info[chunk], True
    first = s.resonance[info.top, info.left] if s.resonance.shape[0] else ZERO
    if s.resonance.shape[0] and not s.even_air:
        plane = s.chunk_air[chunk, Plane.RESONANCE]
        for i in range(CELLS):
            plane[i] = first
        _copy(s, chunk, s.resonance, 1, plane)
        for i in range(CELLS):
            even &= plane[i] == first
    info.even_resonance, info.resonance = even, first
