"""What it takes to draw every entity, gathered in one pass in row order."""

from typing import Annotated

import numpy as np

from animat.body.food import is_empty
from animat.core.columns import Array
from animat.core.jit import Code, Ints, array, kernel
from animat.core.random import Stream, key_for
from animat.core.vec import Vec
from animat.engine.state import State
from animat.space.places import holder_of
from animat.space.scatter import free_point

HEADING_SCALE = 127


class Posture(Code):
    USUAL = 0
    EMPTY = 1
    HELD = 2


@kernel
def list_figures(
    s: State,
    ids: Ints,
    positions: Annotated[Array, array(np.float32, 2)],
    headings: Annotated[Array, array(np.int8, 2)],
    kinds: Annotated[Array, array(np.int16)],
    postures: Annotated[Array, array(np.uint8)],
) -> None:
    at = 0
    for row in range(s.entities):
        if s.alive[row]:
            ids[at], kinds[at] = s.id[row], s.kind[row]
            for axis in range(2):
                positions[at, axis] = s.position[row, axis]
                headings[at, axis] = int(s.heading[row, axis] * HEADING_SCALE)
            held = s.holder.shape[1] > 0 and holder_of(s, row) >= 0
            postures[at] = Posture.HELD if held else Posture.EMPTY if is_empty(s, row) else Posture.USUAL
            at += 1


@kernel
def count_placed(s: State) -> int:
    """How many of the living first population are not where they were scattered at random."""
    count = 0
    for row in range(s.entities):
        if s.alive[row] and s.born[row] == 0:
            key, far = key_for(s.seed, Stream.PLACE, 0, s.id[row]), Vec(s.width, s.height)
            _, place = free_point(s, key, Vec(0.0, 0.0), far, s.mobility[s.kind[row]])
            count += place.x != s.position[row, 0]
    return count
