"""What a scenario may say under `layers`: how each tile gets its first value."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator

from animat.core.columns import Array
from animat.core.errors import unknown, unknown_key
from animat.model.values import Distribution, NumberSource, initializer, number, sequence

KEYS = ("value", "uniform", "normal", "choice", "one_of", "weights", "share", "file")


@dataclass(frozen=True)
class TileRecipe:
    """Each tile takes `value`, or a choice by weight. Of all tiles, a random `share` does."""

    value: NumberSource | bool | str
    choices: tuple[str, ...] = ()
    weights: tuple[float, ...] = ()
    share: float = 1.0
    options: tuple[float | bool, ...] = ()  # in place of `choices`, numbers or flags

    def draw(self, chance: np.random.Generator, shape: tuple[int, int], otherwise: Any) -> Array:
        """One value for all tiles, or an array. Tiles outside the share get `otherwise`."""
        values: Any = self.value
        if self.weights:
            values = chance.choice(
                self.choices or self.options, shape, p=np.divide(self.weights, sum(self.weights))
            )
        elif isinstance(values, NumberSource):
            draw = chance.uniform if values.distribution is Distribution.UNIFORM else chance.normal
            fixed = values.distribution is Distribution.FIXED
            values = values.first if fixed else draw(values.first, values.second, shape)
        values = np.asarray(values)
        if self.share == 1:
            return values
        rest = np.zeros((), values.dtype) if otherwise is None else otherwise
        return np.where(chance.random(shape, np.float32) < self.share, values, rest)


def tile_recipe(given: Any) -> TileRecipe:
    spelled = dict(given) if isinstance(given, dict) else {"value": given}
    for key in sorted(spelled.keys() - KEYS):
        raise ValueError(unknown_key(key, KEYS))
    share = number(spelled.pop("share", 1), 0, 1)
    if "one_of" in spelled:
        return _category(spelled, share)
    if "choice" in spelled:
        return _choice(spelled, share)
    value = spelled.get("value", spelled) if len(spelled) == 1 else spelled
    start = value if isinstance(value, bool | str) else initializer(value)
    if isinstance(start, NumberSource) and start.table:
        raise ValueError("a layer is drawn by uniform, normal, choice, or one_of with weights")
    return TileRecipe(start, share=share)


def _weights(given: Any, count: int) -> tuple[float, ...]:
    weights = tuple(number(each, 0) for each in sequence(given, (count,), "a weight for each choice"))
    if not sum(weights):
        raise ValueError("the weights are all zero")
    return weights


def _choice(given: dict[str, Any], share: float) -> TileRecipe:
    options = given.pop("choice")
    if not (isinstance(options, list) and options) or given.keys() - {"weights"}:
        raise ValueError("choice takes a list, and goes only with weights and share")
    weights = _weights(given.get("weights", [1] * len(options)), len(options))
    if all(isinstance(each, str) for each in options):
        return TileRecipe("", tuple(options), weights, share)
    are_flags = all(isinstance(each, bool) for each in options)
    return TileRecipe("", (), weights, share, tuple(options if are_flags else map(number, options)))


def _category(given: dict[str, Any], share: float) -> TileRecipe:
    choices = given.pop("one_of")
    if not (isinstance(choices, list) and choices and all(isinstance(each, str) for each in choices)):
        raise ValueError(f"one_of takes a list of words, got {choices!r:.60}")
    if len(given) > 1 or given.keys() - {"value", "weights"}:
        raise ValueError("one_of goes with either value or weights")
    if "weights" in given:
        return TileRecipe("", tuple(choices), _weights(given["weights"], len(choices)), share)
    if (value := str(given.get("value", choices[0]))) not in choices:
        raise ValueError(unknown("choice", value, choices))
    return TileRecipe(value, tuple(choices), share=share)


TileLayer = Annotated[TileRecipe, PlainValidator(tile_recipe)]
