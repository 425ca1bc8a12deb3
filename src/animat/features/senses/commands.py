"""The commands that put a stimulus into the air."""

from collections.abc import Collection, Iterator
from typing import Any

from pydantic import Field

from animat.model.commands import Command
from animat.model.model import Model
from animat.model.problems import Problem, if_unknown
from animat.model.values import Name, Number, Point

HINT = " (declare it in `stimuli`)"


class Emit(Command):
    place_keys = ("at",)

    emit: Name
    at: Point
    intensity: Number = Field(default=1, ge=0)

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        yield from if_unknown(("emit",), "stimulus", self.emit, model.stimuli, HINT)
        yield from super().problems(model, names)


class Stimulate(Command):
    """The arguments of `SenseScape.apply_stimuli`, which checks them."""

    places: Any
    stimulus: Any
    intensity: Any = None
    maker: Any = None
