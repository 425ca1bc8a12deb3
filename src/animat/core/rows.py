"""Moves whole rows of a table, whatever its columns hold."""

import numpy as np

from animat.core.columns import Array, Columns
from animat.core.directory import clear_rows, copy_row
from animat.core.jit import Ints, inlined, kernel


def whole_rows(array: Array) -> Array:
    """A view in which each row is one element, which NumPy moves many times faster."""
    return np.ndarray(len(array), f"V{array.nbytes // len(array)}", array)


def shuffle(s: Columns, table: str, sources: Array, targets: Array) -> None:
    """Give each target the row of its source. The two list the same rows in different orders."""
    used = getattr(s, table)
    for array in s.along(table):
        rows = whole_rows(array)
        # Much of a new world is still zero, and not worth moving.
        if len(sources) < used // 2 or rows[:used].view(np.uint8).max(initial=0):
            moved = rows.take(sources)
            # Pages that are never written take no memory.
            if moved.view(np.uint8).any():
                rows.put(targets, moved)


def compact(s: Columns, table: str, sources: Array, holes: Array, remaining: int) -> None:
    """Fill holes with rows from beyond `remaining`, then cut the table there."""
    fill_holes(
        s,
        s.layout(table),
        np.asarray(sources, np.int64),
        np.asarray(holes, np.int64),
        remaining,
        getattr(s, table),
    )
    setattr(s, table, remaining)


@inlined
def _copy(s: Columns, slot: int, width: int, sources: Array, holes: Array) -> None:
    for k in range(len(holes)):
        copy_row(s, slot, width, sources[k], holes[k])


@kernel
def fill_holes(s: Columns, layout: Ints, sources: Ints, holes: Ints, remaining: int, used: int) -> None:
    for at in range(0, len(layout), 2):
        slot, width = layout[at], layout[at + 1]
        # A width known to the compiler makes each copy an instruction or two instead of a call.
        if width == 1:
            _copy(s, slot, 1, sources, holes)
        elif width == 2:
            _copy(s, slot, 2, sources, holes)
        elif width == 4:
            _copy(s, slot, 4, sources, holes)
        elif width == 8:
            _copy(s, slot, 8, sources, holes)
        elif width == 16:
            _copy(s, slot, 16, sources, holes)
        elif width == 24:
            _copy(s, slot, 24, sources, holes)
        else:
            _copy(s, slot, width, sources, holes)
        clear_rows(s, slot, width, remaining, used - remaining)
