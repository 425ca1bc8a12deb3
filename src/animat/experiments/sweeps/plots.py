"""The figures of a sweep."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from animat.experiments.sweeps.confidence import margin
from animat.experiments.sweeps.design import Setting
from animat.record.plots import literal, number, panels, styles

MOST_LINES, MOST_FACETS, MOST_MARKED, MOST_TICKS = 12, 5, 8, 400
MARKERS = "os^Dv"


def _word(value: Any) -> str:
    if isinstance(value, int | float | np.number) and not isinstance(value, bool):
        return "none" if value != value else f"{value:.15g}" if float(value).is_integer() else f"{value:g}"
    return value if isinstance(value, str) else json.dumps(value, default=bool)


def _short(path: str, paths: list[str]) -> str:
    """A path without its section, where that leaves no doubt."""
    rest = [each.partition(".")[2] or each for each in paths]
    return rest[paths.index(path)] if len(set(rest)) == len(rest) else path


def _label(values: Iterable[Any]) -> str:
    return literal(", ".join(map(_word, values)))


def _legend(figure: Figure, grid: list[Axes], title: str) -> None:
    handles = {line.get_label(): line for axes in grid for line in axes.get_legend_handles_labels()[0]}
    if len(handles) > 1:
        figure.set_figwidth(figure.get_figwidth() + 1)
        figure.legend(
            handles=list(handles.values()),
            title=title,
            loc="outside right upper",
            frameon=False,
            alignment="left",
            fontsize=9,
            title_fontsize=9,
        )


def _title(paths: list[str], among: list[str]) -> str:
    return ",\n".join(literal(_short(path, among)) for path in paths)


def _is_number(column: "pd.Series[Any]") -> bool:
    return column.dtype.kind in "if" and bool(column.notna().all())


class XAxis:
    """Where on the x axis each value of a path lies. Those that are not numbers are evenly spaced."""

    def __init__(self, values: "pd.Series[Any]") -> None:
        self.numeric, words = _is_number(values), values.map(_word)
        self._words = list(dict.fromkeys(words))
        self._places = (values if self.numeric else words.map(self._words.index)).astype(float)
        self._spots = spots = np.unique(self._places)
        self._logarithmic = (
            spots[0] > 0 and len(spots) > 2 and np.median(spots) - spots[0] < np.ptp(spots) / 6
        )
        seen = np.log(spots) if self._logarithmic else spots
        self._span = np.ptp(seen) or 1
        self._gap = np.diff(seen).min(initial=self._span)

    def places(self, line: int, lines: int) -> "pd.Series[float]":
        """Lines are set a little apart, so that their intervals don't hide each other."""
        room = min(self._gap / 4, self._span / 20) if self.numeric else 0.6
        shift = room * (line - (lines - 1) / 2) / lines
        return self._places * np.exp(shift) if self._logarithmic else self._places + shift

    def mark(self, axes: Axes) -> None:
        # Also where a measure has no value, so that all panels line up.
        axes.update_datalim([(spot, 0) for spot in self._spots], updatey=False)
        axes.autoscale_view()
        if self._logarithmic:
            axes.set_xscale("log")
            axes.xaxis.set_minor_locator(NullLocator())
            axes.xaxis.set_major_formatter(number)
        if not self.numeric:
            slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if len("".join(self._words)) > 28 else {}
            axes.set_xticks(self._spots, map(literal, self._words), **slant)
            axes.set_xlim(-0.5, len(self._words) - 0.5)
        elif len(self._spots) <= MOST_MARKED and self._gap > self._span / 10:
            axes.set_xticks(self._spots)


def responses(table: pd.DataFrame, paths: list[str], x: str | None, measures: list[str]) -> Figure:
    """Each measure against one path, with a line for each combination of the others if those are few."""
    distinct = {path: table[path].nunique(dropna=False) for path in paths}
    x = x or max(paths, key=distinct.__getitem__, default=None)
    others = [path for path in paths if path != x and distinct[path] > 1]
    x_axis, succeeded = XAxis(table[x] if x else pd.Series("", table.index)), table["error"].isna()
    ordered = len(others) == 1 and _is_number(table[others[0]])
    groups = table.groupby(others or np.zeros(len(table)), dropna=False, sort=ordered).ngroup()
    scattered = groups.max() >= MOST_LINES
    lines = groups * (not scattered)

    # Intervals from two runs, or many side by side, would dwarf or hide all else.
    intervals = table["replicate"].max() > 1 and not scattered
    caption = f"Means{' with 95% confidence intervals' * int(intervals)}; dots are runs"
    caption = caption if table["replicate"].max() else "One run a point"
    caption += f"; {(~succeeded).sum():,} failed" * (not succeeded.all())
    caption += "; empty cells are left out" * bool(table.loc[succeeded, measures].isna().any(axis=None))
    caption += f"; also varied: {', '.join(_short(each, paths) for each in others[:3])}" * int(scattered)
    titles = ["Last tick" if name == "tick" else name for name in measures]
    figure, grid = panels(titles, _short(x, paths) if x else "", caption)
    looks = styles(lines.max() + 1, ordered=ordered)
    for axes, name in zip(grid, measures, strict=False):
        for line, look in enumerate(looks):
            runs = succeeded & (lines == line)
            marks = {
                "marker": MARKERS[line % len(MARKERS)],
                "label": _label(table[lines == line].iloc[0][others]),
            }
            marks |= {} if x_axis.numeric and not scattered else {"linestyle": ""}
            xs, ys = x_axis.places(line, len(looks))[runs], table[name][runs].astype(float)
            _respond(axes, xs, ys, groups[runs], look | marks, intervals)
        x_axis.mark(axes)
    _legend(figure, grid, _title(others, paths))
    return figure


def _respond(axes: Axes, xs: Any, ys: Any, groups: Any, look: dict[str, Any], intervals: bool) -> None:
    found = ys.groupby([xs, groups]).agg(["mean", "std", "count"])
    if len(found) < len(ys):
        axes.plot(xs, ys, ".", color=look["color"], alpha=0.3, markersize=6, markeredgewidth=0)
    at, half = found.index.get_level_values(0), margin(found["std"], found["count"])
    if intervals:
        axes.vlines(at, found["mean"] - half, found["mean"] + half, color=look["color"], linewidth=0.9)
    axes.plot(at, found["mean"], linewidth=1.4, markersize=4.5 if len(found) <= 40 else 2.5, **look)


def time_series(
    settings: list[Setting], runs: Iterable[Iterator[pd.DataFrame]], measures: list[str]
) -> Figure:
    """Each setting's mean course, in a column of panels for each value of one path if several vary.

    A setting's `runs` come longest first, and the first sets the ticks to draw.
    """
    paths = list(settings[0])
    words = {path: list(dict.fromkeys(_word(each[path]) for each in settings)) for path in paths}
    varied = [path for path in paths if len(words[path]) > 1]
    facet = min(varied, key=lambda path: len(words[path])) if len(varied) > 1 else None
    facet = facet if facet and len(words[facet]) <= min(MOST_FACETS, len(settings) // 2) else None
    others = [path for path in varied if path != facet]
    ordered = len(others) == 1 and all(type(each[others[0]]) in (int, float) for each in settings)
    rising = sorted(settings, key=lambda each: each[others[0]]) if ordered else settings
    labels = list(dict.fromkeys(_label(each[path] for path in others) for each in rising))
    labels = [labels[at] for at in _spaced(len(labels), MOST_LINES)]

    lines, uneven = [], False
    for setting, frames in zip(settings, runs, strict=True):
        label = _label(setting[path] for path in others)
        if label in labels and (longest := next(frames, None)) is not None:
            ticks = longest.index[_spaced(len(longest), MOST_TICKS)]
            thinned = [_thin(each, ticks, measures) for each in chain([longest], frames)]
            uneven |= len(thinned[-1]) < len(ticks)
            column = words[facet].index(_word(setting[facet])) if facet else 0
            lines.append((labels.index(label), column, pd.concat(thinned).groupby(level=0)))
    caption = f"Means{' of the runs still going' * uneven}, with bands from the 10th to the 90th percentile"
    caption = caption if any(by_tick.size().max() > 1 for *_, by_tick in lines) else "One run a line"
    caption += f"; {len(lines)} of {len(settings):,} settings" * (len(lines) < len(settings))
    facets = [f"{_short(facet, paths)} = {word}" for word in words[facet]] if facet else []
    figure, grid = panels(measures, "Tick", caption, facets)
    looks = styles(len(labels), ordered=ordered)
    for line, column, by_tick in sorted(lines, key=lambda each: each[:2]):
        mean, low, high, look = by_tick.mean(), by_tick.quantile(0.1), by_tick.quantile(0.9), looks[line]
        for axes, name in zip(grid[column :: len(facets) or 1], measures, strict=False):
            axes.fill_between(mean.index, low[name], high[name], color=look["color"], alpha=0.15, linewidth=0)
            axes.plot(mean[name], label=labels[line], linewidth=1.3, **look)
            axes.margins(x=0)
    _legend(figure, grid, _title(others, paths))
    return figure


def _spaced(count: int, most: int) -> list[int]:
    return np.unique(np.linspace(0, count - 1, most).round().astype(int)).tolist()


def _thin(frame: pd.DataFrame, ticks: "pd.Index[int]", measures: list[str]) -> pd.DataFrame:
    return frame[frame.index.isin(ticks)].select_dtypes("number").reindex(columns=measures).astype(float)
