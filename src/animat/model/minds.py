"""What a scenario may say of any mind, and of the two simplest. Each other kind has a file of its own."""

from typing import Annotated, Literal

from pydantic import Field

from animat.model.values import LARGEST, Initializer, Name, Number, Spec, Whole, varying

MOST_SLOTS = 1024


class Belief(Spec):
    about: Name
    that: Name
    of: Name | None = None
    strength: Initializer = varying(1, 0, 1)
    confidence: Initializer = varying(1, 0, 1)


class Memory(Spec):
    size: Whole = Field(default=7, ge=1, le=MOST_SLOTS)
    fade: Whole = Field(default=1000, ge=1, le=int(LARGEST))
    lessons: Whole = Field(default=4, ge=0, le=MOST_SLOTS)


class Weights(Spec):
    satisfaction: Initializer = varying(1, 0, 1000)
    risk: Initializer = varying(4, 0, 1000)
    time: Initializer = varying(1, 0, 1000)
    other_needs: Initializer = varying(0.5, 0, 1000)


class AnyMind(Spec):
    type: str
    beliefs: list[Belief] = Field(default=[], max_length=MOST_SLOTS)
    memory: Memory | None = None
    attention: Whole = Field(default=7, ge=1, le=MOST_SLOTS)

    @property
    def knows(self) -> bool:
        return bool(self.beliefs or self.memory)

    @property
    def has_story(self) -> bool:
        """Whether its creatures have events of the mind, such as a new belief, to be compared for."""
        return self.knows or any(inner.has_story for inner in self.nested)

    @property
    def nested(self) -> "list[AnyMind]":
        """The minds whose proposals this one may adopt."""
        return []

    @property
    def limits(self) -> Memory:
        return self.memory or Memory()


class BehaviorMind(AnyMind):
    type: Literal["behavior"]
    run: Name


class ExternalMind(AnyMind):
    type: Literal["external"]
    idle: Name | None = Field(None, description="a behavior that stands in while it has no intention")


class DeliberativeMind(AnyMind):
    type: Literal["deliberative"]
    idle: Name | None = None
    weights: Weights = Field(default_factory=Weights)
    commitment: Initializer = varying(0.03, 0, 1)
    goals: dict[Name, Name] = Field(default={}, max_length=MOST_SLOTS)
    options: dict[Name, Name] = Field(default={}, max_length=MOST_SLOTS)
    criteria: dict[Name, Annotated[Number, Field(ge=0, le=1000)]] = Field(default={}, max_length=MOST_SLOTS)

    @property
    def knows(self) -> bool:
        return True
