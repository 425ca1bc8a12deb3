"""Nothing moves in a world with no space, so a newcomer would be drawn on top of its parent forever."""

from animat.core.entities import random_key
from animat.core.jit import kernel
from animat.core.random import Stream, fork, uniform
from animat.engine.state import State

SPREAD = 0.4  # the side of the square around its parent that it goes into, as a share of the world's


@kernel
def spread_newcomers(s: State) -> None:
    for rank in range(s.entities - 1, -1, -1):
        row = s.by_id[rank]
        if s.born[row] != s.tick:
            break
        key, side = fork(random_key(s, row, Stream.PLACE), -1), SPREAD * s.width
        for axis in range(2):
            low = min(max(s.position[row, axis] - side / 2, 0.0), s.width - side)
            s.position[row, axis] = low + side * uniform(key, axis)
