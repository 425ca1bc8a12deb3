"""What a scenario may say of turns."""

from typing import Annotated, cast

from pydantic import BeforeValidator, Field

from animat.model.model import Model
from animat.model.values import Name, Spec, listed


class TurnTaking(Spec):
    who: Annotated[list[Name] | None, BeforeValidator(listed)] = Field(
        default=None,
        description="The templates that take turns; by default, all that have a mind or are agents.",
    )
    order: list[Name] = Field(
        default=[], description="Those who go first, by name. The rest follow in order of id."
    )
    head: Name | None = Field(
        default=None, description="Whose turn it is at the start. Those before it have had theirs."
    )
    by: Name | None = Field(default=None, description="A trait by which each round is sorted, highest first.")
    shuffle: bool = Field(default=False, description="Whether each round has a new order, drawn by lot.")
    wait: bool = Field(default=True, description="Whether a player's turn waits until it has an intention.")


class TurnKeys(Spec):
    turns: TurnTaking | None = Field(None, description="makes the world turn-based")


def rules_of(model: Model) -> TurnTaking:
    return cast(TurnKeys, model.scenario).turns or TurnTaking()
