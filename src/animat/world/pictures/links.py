"""Links as lines."""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from animat.core.columns import Array
from animat.engine.engine import Engine
from animat.features.links.drawing import at_ends
from animat.features.links.plugin import LinksPlugin
from animat.features.links.spec import kind_number, kinds_of
from animat.model.model import Model

COLORS = ("#dde4ea", "#ffb86b", "#6cc9ff", "#ff8fc7", "#8fe08a", "#c9a2ff")
MOST_DRAWN = 200_000
MOST_ARROWS = 5000
# An arrowhead's place along its line, and its barbs' turns.
ARROW_AT, BARBS = 0.7, np.exp([2.7j, -2.7j])
# Its greatest length, as a share of its line's and of the world's width.
OF_LINE, OF_WORLD = 0.25, 0.014


class LinkLook(NamedTuple):
    kind: str
    color: str
    directed: bool


def link_looks(model: Model) -> list[LinkLook]:
    colors = cycle(COLORS)
    return [LinkLook(kind, next(colors), spec.directed) for kind, spec in kinds_of(model).items()]


def lines_of(engine: Engine, kind: str, places: Array, arrows: bool) -> Array:
    """`places` are complex numbers, by row. A link that crosses a torus's edge has a line on each side."""
    number = kind_number(engine.model, kind)
    s = LinksPlugin.of(engine).state
    lines = at_ends(s, number, places, MOST_DRAWN)
    if s.wraps:
        spans = lines[:, 1] - lines[:, 0]
        across = np.flatnonzero((abs(spans.real) > s.width / 2) | (abs(spans.imag) > s.height / 2))
        laps = spans[across].real / s.width, spans[across].imag / s.height
        shifts = laps[0].round() * s.width + 1j * laps[1].round() * s.height
        lines[across, 1] -= shifts
        lines = np.concatenate([lines, lines[across] + shifts[:, None]], dtype=np.complex64)
    if arrows and kinds_of(engine.model)[kind].directed and 0 < len(lines) <= MOST_ARROWS:
        lines = np.concatenate([lines, _arrowheads(lines, OF_WORLD * s.width)], dtype=np.complex64)
    return lines.view(np.float32).reshape(-1, 2, 2)


def _arrowheads(lines: Array, longest: float) -> Array:
    spans = lines[:, 1] - lines[:, 0]
    tips = np.repeat(lines[:, 0] + ARROW_AT * spans, len(BARBS))
    barbs = np.outer(np.sign(spans) * np.minimum(OF_LINE * abs(spans), longest), BARBS).ravel()
    return np.column_stack([tips + barbs, tips])
