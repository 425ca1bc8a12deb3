"""Figures of measures. They are drawn apart from pyplot, so they need no screen and change no settings."""

import io
import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, MaxNLocator

from animat.core.errors import file_errors
from animat.record.drafts import replacing
from animat.record.tables import Store

# Okabe and Ito's colors, which the color-blind can tell apart.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", ":")
PADDING: dict[str, Any] = {"w_pad": 0.1, "h_pad": 0.08}
INK = "#555555"
MOST_POINTS, MOST_PANELS = 4000, 12
MOST_LINES = len(COLORS) * len(DASHES)


class Plot(Figure):
    """A notebook shows a plain figure only once pyplot has drawn something."""

    def _repr_png_(self) -> bytes:
        _draw(self, picture := io.BytesIO(), "png", dpi=100)
        return picture.getvalue()


def outline(store: Store) -> pd.DataFrame:
    """A table's numbers by tick, thinned in constant memory to rows that keep every peak and trough."""
    kept = pd.DataFrame()
    for batch in store.batches():
        rows = batch.to_pandas(use_threads=False).set_index("tick").select_dtypes("number")
        kept = pd.concat([kept, rows]) if len(kept) else rows
        if len(kept) > 2 * MOST_POINTS * max(min(kept.shape[1], MOST_LINES), 1):
            ticks = kept.index.to_numpy()
            spans = kept.iloc[:, :MOST_LINES].fillna(0).groupby(pd.cut(ticks, MOST_POINTS // 2, labels=False))
            kept = kept.loc[
                np.unique(np.r_[ticks[[0, -1]], np.ravel(spans.idxmin()), np.ravel(spans.idxmax())])
            ]
    return kept


def literal(text: object) -> str:
    """Matplotlib would read dollars as mathematics, and leave what starts with _ out of a legend."""
    words = str(text)
    words = (words if len(words) <= 48 else words[:47] + "…").replace("$", r"\$")
    return f" {words}" if words.startswith("_") else words


def styles(count: int, *, ordered: bool = False) -> list[dict[str, Any]]:
    """A look for each of several lines. Those that stand for rising numbers go from dark to light."""
    if (ordered and count > 2) or count > MOST_LINES:
        return [{"color": colormaps["viridis"](share)} for share in np.linspace(0, 0.8, count)]
    return [{"color": COLORS[n % len(COLORS)], "linestyle": DASHES[n // len(COLORS)]} for n in range(count)]


def number(value: float, _: object) -> str:
    return f"{value:,.10g}".replace("-", "\N{MINUS SIGN}")


def style_axes(axes: Axes, x: str, y: str) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(INK)
    axes.tick_params(color=INK, labelsize=9)
    axes.grid(axis="y", color="#e8e8e8", linewidth=0.7)
    axes.set(xlabel=literal(x), ylabel=literal(y), axisbelow=True)
    for axis, label in ((axes.xaxis, x), (axes.yaxis, y)):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=label in ("Tick", "Population")))
        axis.set_major_formatter(FuncFormatter(number))
    return axes


def panels(
    names: Sequence[str], x: str, caption: str, facets: Sequence[str] = ()
) -> tuple[Figure, list[Axes]]:
    """A figure with a panel for each name, or for as many as stay legible.

    With facets, each name has a row of panels, one under each of these titles.
    """
    most = MOST_PANELS // 2 if facets else MOST_PANELS
    caption += f"; the first {most} of {len(names)} measures" * (len(names) > most)
    labels = [name for name in names[:most] or [""] for _ in facets or [""]]
    across = len(facets) or (1 if len(labels) == 1 else 2 if len(labels) in (2, 4) else 3)
    down = math.ceil(len(labels) / across)
    width, height = (2.6, 2.0) if facets else (6.4, 3.6) if len(labels) == 1 else (3.6, 2.7)
    figure = Plot((width * across + 0.6, height * down + 0.5), layout=ConstrainedLayoutEngine(**PADDING))
    figure.supxlabel(caption.replace("$", r"\$"), x=0.99, ha="right", fontsize=8, color=INK)
    grid: list[Axes] = []
    for at, label in enumerate(labels):
        shared = {"sharex": grid[0], "sharey": grid[at - 1] if at % across else None} if facets and at else {}
        grid.append(style_axes(figure.add_subplot(down, across, at + 1, **shared), x, label))
        if facets:
            grid[at].set_title(literal(facets[at]) if at < across else "", fontsize=10)
            grid[at].label_outer()
    figure.align_ylabels()
    return figure, grid


def _trace(axes: Axes, line: "pd.Series[Any]", **style: Any) -> None:
    axes.plot(
        line.index, line, linewidth=1.5, marker="o" if line.count() == 1 else "", clip_on=False, **style
    )
    axes.margins(x=0)


def populations(counts: pd.DataFrame, caption: str) -> Figure:
    if counts.shape[1] > MOST_LINES:
        caption += f"; the {MOST_LINES} most numerous of {counts.shape[1]} templates"
        counts = counts[counts.max().nlargest(MOST_LINES).index]
    figure, (axes,) = panels(["Population"], "Tick", caption)
    for name, style in zip(counts, styles(counts.shape[1]), strict=True):
        _trace(axes, counts[name], label=literal(name), **style)
    axes.set_ylim(0, 1.05 * counts.to_numpy().max(initial=1))
    if counts.shape[1]:
        figure.legend(loc="outside right upper", frameon=False, fontsize=9)
    return figure


def measures(frame: pd.DataFrame, caption: str) -> Figure:
    figure, grid = panels(list(frame.columns), "Tick", caption)
    for axes, name in zip(grid, frame, strict=False):
        _trace(axes, frame[name], color=COLORS[0])
        if len(frame) > 1:
            axes.set_xlim(frame.index[0], frame.index[-1])
        if frame[name].dtype.kind == "i":
            axes.set_ylim(1.05 * min(frame[name].min(), 0), 1.05 * max(frame[name].max(), 1))
            axes.locator_params("y", integer=True)
    return figure


def _draw(figure: Figure, stream: IO[bytes], format: str, dpi: int) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(stream, format=format, dpi=dpi)


def save(figure: Figure, file: str | os.PathLike[str] | None) -> Figure:
    if file is not None:
        with file_errors(f"{file}: could not save"), replacing(Path(file).expanduser()) as stream:
            _draw(figure, stream, Path(file).suffix[1:].lower() or "png", dpi=200)
    return figure
