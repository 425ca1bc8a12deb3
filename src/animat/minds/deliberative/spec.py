"""What a scenario may say of a deliberative mind."""

from collections.abc import Hashable
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from animat.minds.deliberative.plans.spec import MOST_ACTIONS, JobSpec, PlannedActionSpec, memories_needed
from animat.model.minds import MOST_SLOTS, AnyMind, MemorySpec
from animat.model.traits import Trait
from animat.model.values import Name, Number, NumberSource, Spec, Whole, listed, varying

# The traits that `numbers` become: one, and then the first of one for each criterion.
COMMITMENT, WEIGHT = Trait.MIND.value, Trait.MIND + 1


class Weights(Spec):
    satisfaction: NumberSource = varying(1, 0, 1000, description="Of how well an option meets the goal.")
    risk: NumberSource = varying(4, 0, 1000, description="Of the danger in it.")
    time: NumberSource = varying(1, 0, 1000, description="Of how long it takes.")
    other_needs: NumberSource = varying(0.5, 0, 1000, description="Of what it does to other needs.")


class DeliberativeMind(AnyMind):
    sections = {"actions": "action", "jobs": "job"}
    open_sections = {"goals": "goal", "options": "option"}

    type: Literal["deliberative"]
    idle: Name | None = Field(default=None, description="The behavior to run while it has no goal.")
    weights: Weights = Field(default_factory=Weights, description="How much each built-in criterion counts.")
    commitment: NumberSource = varying(
        0.03, 0, 1, description="How much better another option must be for it to switch."
    )
    places: Whole | None = Field(
        default=None,
        ge=0,
        le=MOST_SLOTS,
        description="Of how many places it learns the pay: 0, or 4 if some food is `diminishing`.",
    )
    goals: dict[Name, Name] = Field(
        default={},
        max_length=MOST_SLOTS,
        description="Goals of your own, each with the behavior that gives its urgency.",
    )
    options: dict[Name, Name] = Field(
        default={}, max_length=MOST_SLOTS, description="By goal, the behavior that proposes ways to meet it."
    )
    criteria: dict[Name, Annotated[Number, Field(ge=0, le=1000)]] = Field(
        default={}, max_length=MOST_SLOTS, description="Behaviors that score options, each with its weight."
    )
    actions: dict[Name, PlannedActionSpec] = Field(
        default={}, max_length=MOST_ACTIONS, description="What it can do, and chain into plans."
    )
    jobs: dict[Name, JobSpec] = Field(
        default={}, max_length=MOST_ACTIONS, description="Stocks to keep up, each of which is a goal."
    )
    owns: Annotated[list[Name], BeforeValidator(listed)] = Field(
        default=[],
        max_length=MOST_ACTIONS,
        description="Templates of which it makes one its own, such as Bed.",
    )

    @property
    def plans(self) -> bool:
        return bool(self.actions or self.jobs or self.owns)

    @property
    def limits(self) -> MemorySpec:
        """By default it has room as well for the sites that its plans need."""
        limits = super().limits
        if not self.plans or "size" in limits.model_fields_set:
            return limits
        size = limits.size + memories_needed(self.actions, self.jobs, self.owns)
        return limits.model_copy(update={"size": min(size, MOST_SLOTS)})

    @property
    def knows(self) -> bool:
        return True

    @property
    def variety(self) -> Hashable:
        return repr((self.goals, self.options, list(self.criteria), self.plans))

    @property
    def numbers(self) -> dict[str, NumberSource]:
        return {"commitment": self.commitment} | {f"weights.{name}": weight for name, weight in self.weights}
