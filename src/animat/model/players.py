"""What a scenario may say of turns, and of how it is played in a terminal."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from animat.model.values import Name, Spec, listed

RESERVED_KEYS = "wasdq?. \t\n123456789"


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
    wait: bool = Field(default=True, description="Whether a player's turn waits until it has an intention.")


def _free_key(key: str) -> str:
    if len(key) != 1 or key in RESERVED_KEYS:
        raise ValueError("a key is one character, other than a digit, a space or any of wasdq?.")
    return key


class Playing(Spec):
    goal: str = Field(default="", description="A line to show above the map.")
    walk: Name | None = Field(default=None, description="An action of one direction, for the arrow keys.")
    keys: dict[Annotated[str, AfterValidator(_free_key)], Name] = Field(
        default={}, description="The action for each key; by default, every action has a letter."
    )
    show: list[Name] = Field(
        default=[], description="The traits and needs to show of each player; by default, all."
    )
    fog: bool = Field(default=True, description="Whether to show only what the players have seen.")
