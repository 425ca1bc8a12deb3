"""What a scenario may say of stimuli: which there are, and when templates give them off."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from animat.core.jit import Code, inlined
from animat.model.stimulus import Stimulus, settings_problem
from animat.model.values import Name, Number, NumberSource, Spec, Ticks, initializer, listed, varying

# What a creature senses is kept as bits.
MOST_STIMULI = 32
USUAL_HALF_LIFE = {"scent": 20.0, "pheromone": 200.0}


class Occasion(Code):
    """When something is emitted, as bits."""

    ALWAYS = 1
    MOVING = 2
    EATING = 4
    FLEEING = 8
    DYING = 16
    INTENDED = 32  # its mind asked for it


class Channel(Spec):
    """`of` is the template that it is a sign of: by default, the nearest one that covers all its emitters."""

    type: Literal["sound", "scent", "pheromone"]
    decay: Number | None = None
    half_life: Number | None = None
    diffusivity: Number | None = None
    floor: Number | None = None
    speed: Number | None = None
    of: Name | None = None

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if problem := settings_problem(self.type, dict(self, intensity=0)):
            raise ValueError(problem)
        return self

    def stimulus(self, name: str, intensity: float) -> Stimulus:
        settings = self.model_dump(exclude={"type", "of"})
        if self.decay is None and self.half_life is None:
            settings["half_life"] = USUAL_HALF_LIFE.get(self.type)
        return Stimulus(self.type, name, intensity, **settings)


class Emission(Spec):
    """`every` spaces out what is emitted always or when moving."""

    intensity: NumberSource = varying(1)
    when: Annotated[
        list[Literal["always", "moving", "eating", "fleeing", "dying"]], BeforeValidator(listed)
    ] = ["always"]
    every: Ticks = Field(default=1, ge=1)


def _spell_out_channel(given: Any) -> Any:
    return {"type": given} if isinstance(given, str) else given


def _spell_out_emission(given: Any) -> Any:
    bare = not isinstance(given, dict) or given.keys() & {"uniform", "normal"}
    return {"intensity": given} if bare else given


Threshold = Annotated[NumberSource, PlainValidator(lambda given: initializer(given, 0))]
AnyChannel = Annotated[Channel, BeforeValidator(_spell_out_channel)]
AnyEmission = Annotated[Emission, BeforeValidator(_spell_out_emission)]


@inlined
def stimulus_id(n: int) -> int:
    """The id by which beliefs and memories know a stimulus; also, given that id, its number."""
    return -1 - n
