"""Who holds a key, for many creatures at once."""

from typing import Annotated

import numpy as np

from animat.core.columns import Array
from animat.core.jit import Ints, array, kernel
from animat.minds.keylock.keys import holder, is_held, ring_of
from animat.minds.keylock.state import KeyLocks


@kernel
def mark_keyholders(s: KeyLocks, key: int, rows: Ints, marks: Annotated[Array, array(np.uint8)]) -> None:
    """Leave 0 for those with no place for a key, and write 2 for those who hold it and 1 for the rest."""
    for at in range(len(rows)):
        if s.has_neuron[s.kind[rows[at]]]:
            me = holder(s, rows[at], 0, s.tick)
            ring = ring_of(me, key)
            for copy in range(ring.holds):
                marks[at] = max(marks[at], 1 + is_held(me, ring, copy))


def keyholders(s: KeyLocks, key: int, rows: Array) -> tuple[Array, list[str]]:
    mark_keyholders(s, key, rows, marks := np.zeros(len(rows), np.uint8))
    return marks, ["lacks it", "holds it"]
