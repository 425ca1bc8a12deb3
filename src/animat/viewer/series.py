"""Numbers by tick, kept compactly, and the few of them that it takes to draw a line."""

import math
from array import array
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_CELLS = 1 << 20
BUCKETS = 200

Rows = NDArray[np.float64]  # each begins with its tick


class Block(NamedTuple):
    """Consecutive rows that have the same columns."""

    names: tuple[Any, ...]
    cells: "array[float]"

    def rows(self) -> Rows:
        # Of a copy, since another thread may be adding to it.
        return np.frombuffer(self.cells[:]).reshape(-1, 1 + len(self.names))


class Series:
    """Rows in order of tick. Whenever they take too much room, it keeps every other one from then on."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._last: int | None = None
        self._stride, self._offered, self._cells = 1, 0, 0

    def add(self, tick: int, row: Mapping[Any, float]) -> None:
        """A second row for a tick replaces the first."""
        if tick == self._last:
            del self._blocks[-1].cells[-1 - len(self._blocks[-1].names) :]
        else:
            self._offered += 1
            if self._offered % self._stride:
                return
        if not self._blocks or self._blocks[-1].names != tuple(row):
            self._blocks.append(Block(tuple(row), array("d")))
        self._blocks[-1].cells.extend(array("d", (tick, *row.values())))
        self._last, self._cells = tick, self._cells + 1 + len(row)
        if self._cells > MOST_CELLS:
            self._blocks = [
                Block(each.names, array("d", each.rows()[::2].tobytes())) for each in self._blocks
            ]
            self._last, self._stride, self._cells = None, 2 * self._stride, self._cells // 2

    def extend(self, names: tuple[Any, ...], rows: Rows) -> None:
        self._blocks.append(Block(names, array("d", rows.tobytes())))

    def until(self, tick: float) -> Iterator[tuple[tuple[Any, ...], Rows]]:
        for block in self._blocks:
            rows = block.rows()
            if len(rows := rows[: np.searchsorted(rows[:, 0], tick, "right")]):
                yield block.names, rows


def columns(blocks: list[tuple[tuple[Any, ...], Rows]]) -> dict[Any, Rows]:
    """Each column's ticks and values. A block that lacks it leaves a gap, which is a NaN."""
    pieces: dict[Any, list[Rows]] = {}
    for names, rows in blocks:
        for name in pieces.keys() - names:
            pieces[name].append(np.array([[rows[0, 0], math.nan]]))
        for at, name in enumerate(names, 1):
            pieces.setdefault(name, []).append(rows[:, [0, at]])
    return {name: np.concatenate(each) for name, each in pieces.items()}


def outline(points: Rows, tick: int) -> Rows:
    """Some of a column's points: its ends, its peaks, troughs and gaps, and the latest as of a tick."""
    if len(points) <= 2 * BUCKETS:
        return points
    width = math.ceil(len(points) / BUCKETS)
    buckets = np.pad(points[:, 1], (0, -len(points) % width), "edge").reshape(-1, width)
    gaps, starts = np.isnan(buckets), np.arange(0, len(points), width)
    picks = (
        np.where(gaps, np.inf, buckets).argmin(1),
        np.where(gaps, -np.inf, buckets).argmax(1),
        gaps.argmax(1),
    )
    latest = max(int(np.searchsorted(points[:, 0], tick, "right")) - 1, 0)
    kept = (
        starts + picks[0],
        starts + picks[1],
        (starts + picks[2])[gaps.any(1)],
        [0, latest, len(points) - 1],
    )
    return points[np.unique(np.concatenate(kept))]
