"""Keeps neighbors in nearby rows, so that a stage that goes through the rows stays in the cache.

No result depends on the order of rows, only speed does.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from animat.core.columns import Array
from animat.core.entities import permute
from animat.runtime.schedule import Stage, System
from animat.space.index import Index
from animat.space.places import rows_moved

# Smaller worlds fit in the cache in any order.
FEWEST_ROWS = 16384
# Rows run along strips this many typical radii tall, which leaves room to drift.
STRIP = 16
# Each round sorts one row in so many among themselves, which brings each close to its true place.
ROUNDS = 128
TICKS_BETWEEN_ROUNDS = 8


def sorting_moves(s: Index, first: int = 0, step: int = 1) -> tuple[Array, Array] | None:
    """From which rows to which, to sort them by place, each among those of its own template."""
    if s.entities < FEWEST_ROWS:
        return None
    rows = np.arange(first, s.entities, step)
    kinds, (x, y, _) = s.kind[rows], s.position[first : s.entities : step].T
    by_place = np.argsort(np.floor(y / (STRIP * s.typical_radius)) + x / s.width, kind="stable")
    sources, targets = by_place[kinds[by_place].argsort(kind="stable")], kinds.argsort(kind="stable")
    return None if (sources == targets).all() else (rows[sources], rows[targets])


def sort_rows(s: Index, first: int = 0, step: int = 1) -> None:
    if moves := sorting_moves(s, first, step):
        permute(s, *moves)
        rows_moved(s)


def tidy(s: Index) -> None:
    """Undo a little of the drift, never so much at once that a tick stands out."""
    rounds, pause = divmod(s.tick, TICKS_BETWEEN_ROUNDS)
    if not pause and s.last_change >= s.tick - TICKS_BETWEEN_ROUNDS:
        sort_rows(s, rounds % ROUNDS, ROUNDS)


def systems(s: Index) -> Iterator[System]:
    yield System("tidying rows", Stage.TIDY, partial(tidy, s), idle=lambda: s.entities < FEWEST_ROWS, order=1)
