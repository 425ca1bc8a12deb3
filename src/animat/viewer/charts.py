"""A timeline's samples, as lines for the page and as a table to download."""

import io
from collections import defaultdict
from typing import Any

import numpy as np

from animat import write_csv
from animat.viewer.series import Rows, columns, outline
from animat.viewer.timeline import Timeline

MOST_MEASURES, MOST_MARKS = 12, 200


def _columns(timeline: Timeline, kind: str) -> dict[Any, Rows]:
    blocks: list[tuple[tuple[Any, ...], Rows]] = []
    for segment, end in timeline.spans():
        blocks += segment.samples.series[kind].until(end)
        if kind != "measures" and segment.samples.reached < end and segment is not timeline.segments[-1]:
            blocks.append(((), np.array([[end]], float)))  # a gap, which the survey has yet to fill
    return columns(blocks)


def _marks(timeline: Timeline) -> dict[int, str]:
    """Of several changes to one param on a tick, the last counts."""
    found = defaultdict[int, dict[str, str]](dict)
    for segment, end in timeline.spans():
        for tick, text in segment.samples.marks[:]:
            if tick <= end:
                found[tick][text.partition(" = ")[0]] = text
    return {tick: "; ".join(texts.values()) for tick, texts in found.items()}


def lines(timeline: Timeline) -> dict[str, Any]:
    """Each line is a list of a tick and a value. A value that is NaN breaks it."""

    def drawn(points: Rows) -> list[list[float]]:
        return outline(points, timeline.shown.tick).tolist()

    needs = defaultdict[str, dict[str, Any]](dict)
    for (need, template), points in _columns(timeline, "needs").items():
        needs[need][template] = drawn(points)
    measures = [*_columns(timeline, "measures").items()][:MOST_MEASURES]
    counts = _columns(timeline, "counts").items()
    return {
        "span": (timeline.segments[0].start, timeline.last),
        "measures": {name: drawn(points) for name, points in measures},
        "counts": {name: drawn(points) for name, points in counts if (points[:, 1] > 0).any()},
        "needs": needs,
        "marks": [*_marks(timeline).items()][-MOST_MARKS:],
    }


def as_csv(timeline: Timeline) -> bytes:
    """A row for each tick. A cell is empty where nothing was sampled."""
    import pandas as pd

    named = [
        *_columns(timeline, "measures").items(),
        *((f"{name} count", points) for name, points in _columns(timeline, "counts").items()),
        *((f"{name} mean {need}", points) for (need, name), points in _columns(timeline, "needs").items()),
    ]
    series = [pd.Series(points[:, 1], points[:, 0].astype(int), name=name) for name, points in named]
    series = [each.dropna().groupby(level=0).last() for each in series]
    series.append(pd.Series(_marks(timeline), dtype="string", name="changes"))
    write_csv(pd.concat(series, axis=1, sort=True).rename_axis("tick"), file := io.BytesIO())
    return file.getvalue()
