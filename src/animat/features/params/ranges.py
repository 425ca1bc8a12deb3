"""The range that a param may declare, and the slider that follows from it."""

import math
from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, PlainValidator, model_validator

from animat.model.values import Spec, number

LEAST_STEPS = 100
# "now" is by `world.params`, "patch" by `world.patched`, and "restart" only in a new world.
Effect = Literal["now", "patch", "restart"]


def whole_or_not(given: Any) -> float:
    return given if type(given) is int and number(given) == given else number(given)


WrittenNumber = Annotated[float, PlainValidator(whole_or_not)]


class ParamRange(Spec):
    """The range of a param's slider."""

    min: WrittenNumber = Field(description="The slider's low end.")
    max: WrittenNumber = Field(description="Its high end. An override or a command may go past either.")
    step: WrittenNumber | None = Field(
        None, description="By default 1 if all the numbers are whole, and else a round share of the range."
    )

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"min must be below max, got {self.min:g} and {self.max:g}")
        if self.step is not None and not 0 < self.step <= self.max - self.min:
            raise ValueError(f"step must be above 0 and at most {self.max - self.min:g}, got {self.step:g}")
        return self

    def step_for(self, value: float) -> float:
        if self.step is not None:
            return self.step
        if all(type(each) is int for each in (value, self.min, self.max)):
            return 1
        return 10.0 ** math.floor(math.log10((self.max - self.min) / LEAST_STEPS))


class RangedParam(ParamRange):
    """A number with a range, which the viewer shows as a slider."""

    value: WrittenNumber = Field(description="What `$name` stands for, and behaviors read.")

    @staticmethod
    def is_spelled(keys: Collection[str]) -> bool:
        """Any other map is a param's value as it stands."""
        return "value" in keys and any(key in keys for key in ParamRange.model_fields)

    @model_validator(mode="after")
    def _is_within(self) -> Self:
        if not self.min <= self.value <= self.max:
            raise ValueError(f"its value must be from {self.min:g} to {self.max:g}, got {self.value:g}")
        return self

    @property
    def typed_value(self) -> float:
        """It is a float if its slider can make it one, so that moving that compiles nothing."""
        is_whole = type(self.step_for(self.value)) is int and type(self.min) is int
        return self.value if is_whole else float(self.value)


class Slider(NamedTuple):
    """A param with a range, or a flag. `places` are where its `$name` stood."""

    min: float
    max: float
    step: float
    effect: Effect
    places: tuple[str, ...]
