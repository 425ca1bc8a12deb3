"""What a scenario may say of a deliberative mind."""

from collections.abc import Hashable
from typing import Annotated, Literal

from pydantic import Field

from animat.model.minds import MOST_SLOTS, AnyMind
from animat.model.traits import Trait
from animat.model.values import Name, Number, NumberSource, Spec, varying

# The traits that `numbers` become: one, and then the first of one for each criterion.
COMMITMENT, WEIGHT = Trait.MIND.value, Trait.MIND + 1


class Weights(Spec):
    satisfaction: NumberSource = varying(1, 0, 1000, description="Of how well an option meets the goal.")
    risk: NumberSource = varying(4, 0, 1000, description="Of the danger in it.")
    time: NumberSource = varying(1, 0, 1000, description="Of how long it takes.")
    other_needs: NumberSource = varying(0.5, 0, 1000, description="Of what it does to other needs.")


class DeliberativeMind(AnyMind):
    open_sections = {"goals": "goal", "options": "option"}

    type: Literal["deliberative"]
    idle: Name | None = Field(default=None, description="The behavior to run while it has no goal.")
    weights: Weights = Field(default_factory=Weights, description="How much each built-in criterion counts.")
    commitment: NumberSource = varying(
        0.03, 0, 1, description="How much better another option must be for it to switch."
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

    @property
    def knows(self) -> bool:
        return True

    @property
    def variety(self) -> Hashable:
        return repr((self.goals, self.options, list(self.criteria)))

    @property
    def numbers(self) -> dict[str, NumberSource]:
        return {"commitment": self.commitment} | {f"weights.{name}": weight for name, weight in self.weights}
