"""Colors for figures by a need, a trait or a key that they hold."""

from itertools import cycle
from typing import NamedTuple

import numpy as np

from animat.core.columns import Array
from animat.core.errors import UnknownName
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.model.domains import NUMERIC, TraitType
from animat.world.pictures.looks import CREATURE_COLORS

RAMP = ("#f0484f", "#f9793f", "#fdab4a", "#fbdc6f", "#d3ec8a", "#8fdfa6", "#5fcfd0", "#6db4ff")
MOST_CHOICES = 255
DARKEST = 90  # of red, green and blue in a color that a choice names


class Shades(NamedTuple):
    """For each of the figures, 1 more than its place in `colors` and `labels`, or 0 if it has no value."""

    codes: Array
    colors: list[str]
    labels: list[str]


def shadings(engine: Engine) -> list[str]:
    model = engine.model
    showable = (*NUMERIC, TraitType.FLAG, TraitType.CATEGORY)
    traits = (name for spec in model.specs for name in spec.traits if model.traits[name].type in showable)
    added = (name for plugin in engine.plugins.values() for name in plugin.shadings())
    return list(dict.fromkeys([*model.needs, *traits, *added]))


def shades(engine: Engine, name: str) -> Shades:
    s, model = engine.state, engine.model
    if name not in (known := shadings(engine)):
        raise UnknownName("need, trait or key to color by", name, known)
    rows = np.flatnonzero(s.alive[: s.entities])
    codes = np.zeros(len(rows), np.uint8)
    if name not in model.needs and name not in model.traits:
        ways = {key: way for plugin in engine.plugins.values() for key, way in plugin.shadings().items()}
        return _sorted(*ways[name](rows))
    found = values(s, engine.lookup, rows, name)
    if name in model.needs:
        return _graded(found, 0, 1)
    trait = model.traits[name]
    if trait.type in NUMERIC:
        found = found.astype(np.float64)
        given = found[np.isfinite(found)]
        return _graded(found, *((given.min(), given.max()) if given.size else (0, 1)))
    words = trait.choices.order[:MOST_CHOICES]
    for code, choice in enumerate(words or [False, True], 1):
        codes[found == choice] = code
    return _sorted(codes * np.isin(s.kind[rows], list(trait.holders)), words or ["no", "yes"])


def _sorted(codes: Array, labels: list[str]) -> Shades:
    """Choices that all name colors get those, lightened to show on dark ground."""
    from PIL.ImageColor import colormap, getrgb

    if all(label.lower() in colormap for label in labels):
        tints = (bytes(DARKEST + part * (255 - DARKEST) // 255 for part in getrgb(each)) for each in labels)
        return Shades(codes, [f"#{tint.hex()}" for tint in tints], labels)
    return Shades(codes, [color for color, _ in zip(cycle(CREATURE_COLORS), labels, strict=False)], labels)


def _graded(numbers: Array, low: float, high: float) -> Shades:
    share = (numbers - low) / ((high - low) or 1)
    codes = np.nan_to_num((share * len(RAMP)).clip(0, len(RAMP) - 1) + 1).astype(np.uint8)
    return Shades(codes, list(RAMP), [f"{low:.3g}", *[""] * (len(RAMP) - 2), f"{high:.3g}"])
