"""What a scenario may say of how it is played in a terminal."""

from typing import Annotated

from pydantic import AfterValidator, Field

from animat.model.values import Name, Spec

RESERVED_KEYS = "wasdq?. \t\n123456789"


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
