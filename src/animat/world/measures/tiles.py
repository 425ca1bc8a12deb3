"""Measures of tile layers."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown
from animat.model.domains import NUMERIC
from animat.model.measures import TILES, Bounds, Measure
from animat.model.model import Model
from animat.space.terrain import Terrain


def _passing(terrain: Terrain, name: str, bounds: Bounds) -> Array:
    layer = terrain._layers.get(name)
    words = layer.categories if layer and layer.kind == "category" else ()
    if bool(words) != isinstance(bounds.equals, str):
        raise AnimatError(
            f"the layer {name} holds {'words' if words else 'numbers'}, so it can't be compared with that"
        )
    if words and bounds.equals not in words:
        raise AnimatError(unknown(f"choice of {name}", bounds.equals, filter(None, words)))
    low, high = (words.index(bounds.equals),) * 2 if words else bounds.interval
    return (low <= (numbers := _numbers(terrain, name))) & (numbers <= high)


def _numbers(terrain: Terrain, name: str) -> Array:
    """A layer as it is stored, with no copy."""
    if name in (names := list(terrain._layers)):
        return terrain._state.tile_data[names.index(name)]
    return terrain.get(name).astype(np.float64)


def _read(terrain: Terrain, measure: Measure) -> Any:
    tests = [_passing(terrain, name, bounds) for name, bounds in measure.where.items()]
    chosen: Any = np.logical_and.reduce(tests) if tests else ...
    if measure.count:
        return int(np.count_nonzero(chosen)) if tests else math.prod(terrain.shape)
    numbers = _numbers(terrain, measure.subject)[chosen]
    if numbers.size < {"sum": 0, "std": 2}.get(measure.verb, 1):
        return math.nan
    options: dict[str, Any] = {"std": {"ddof": 1}, "quantile": {"q": measure.q}}
    return float(getattr(np, measure.verb)(numbers, **options.get(measure.verb, {})))


def tile_reader(terrain: Terrain, measure: Measure) -> Callable[[], Any]:
    if (layer := terrain._layers.get(measure.subject)) and layer.kind == "category" and not measure.count:
        example = f"{{count: tiles, where: {{{layer.name}: WORD}}}}"
        raise AnimatError(f"{layer.name} is not a number; count each choice, as in {example}")
    return partial(_read, terrain, measure)


def usual_measures(model: Model, terrain: Terrain) -> dict[str, Measure]:
    """For a world with no templates: its global numbers, and each layer's mean or counts."""
    numbers = (name for name, each in model.globals.items() if each.domain.type in NUMERIC and name != "tick")
    found = {name: Measure.model_construct(global_=name) for name in numbers}
    for name, layer in terrain._layers.items():
        if layer.kind == "number":
            found[f"mean {name}"] = Measure.model_construct(mean=name, of=TILES)
        choices: dict[str, Any] = {f"{name}.{word}": word for word in layer.categories if word}
        for column, value in ({name: True} if layer.kind == "flag" else choices).items():
            found[column] = Measure.model_construct(
                count=TILES, where={name: Bounds.model_construct(equals=value)}
            )
    return found
