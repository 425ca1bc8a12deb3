"""The commands that change terrain."""

from collections.abc import Collection, Iterator
from typing import Any

from animat.core.errors import AnimatError
from animat.model.commands import Command
from animat.model.model import Model
from animat.model.problems import Problem
from animat.model.values import Name, Point
from animat.space.layers import DEFAULTS, TileLayer, as_array, built_in


class SetTile(Command):
    needs_components, place_keys = False, ("set_tile",)

    set_tile: Point
    to: dict[Name, Any]

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        yield from super().problems(model, names)
        for name, value in self.to.items():
            try:
                values = as_array(name, value)
                if values.shape:
                    raise AnimatError(f"{name} takes one value")
                if name in DEFAULTS:
                    built_in(name, values)
                else:
                    TileLayer.holding(name, values).encode(values)
            except AnimatError as error:
                yield ("to", name), str(error)


class SetLayers(Command):
    """Each value is an array of the terrain's shape, or one value for all tiles."""

    needs_components = False

    layers: dict[Any, Any]
