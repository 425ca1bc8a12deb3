"""What a scenario may say under `world.map`."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, FiniteFloat, model_validator

from animat.model.values import Name, Spec

Value = bool | float | str
Entry = dict[str, Value]
# The layer that marks doors by name, and the name of those that have none.
DOOR = "door"


def _entry(given: Any) -> Any:
    entry = {} if given is None else {given: True} if isinstance(given, str) else given
    return entry | {DOOR: DOOR} if isinstance(entry, dict) and entry.get(DOOR) is True else entry


def _lines(given: Any) -> Any:
    return "\n".join(map(str, given)) if isinstance(given, list) else given


class MapSpec(Spec):
    """A map's source, and what its symbols mean. A string alone is a file, or text if it has lines."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    file: str | None = Field(
        None, description="ASCII, CSV, PNG, Moving AI or Tiled; relative to the scenario"
    )
    text: Annotated[str | None, BeforeValidator(_lines)] = Field(None, description="one character a tile")
    grid: list[list[FiniteFloat]] | None = Field(None, description="rows of numbers, one a tile")
    legend: dict[str, Annotated[Entry, BeforeValidator(_entry)]] = Field(
        {}, description="for each symbol, number, color or Tiled name: its tiles' values, and what to `spawn`"
    )
    layer: str | None = Field(None, description="put numbers or gray levels in this layer, as they are")
    hex_size: int = Field(4, ge=2, le=64, description="how many tiles across a hex of a Tiled map is")
    properties: dict[str, Name | Literal[False]] = Field(
        {}, description="for a custom property of a Tiled map: the name to read it by, or false to ignore it"
    )
    project: str | None = Field(
        None,
        description="the Tiled project whose classes the map uses; by default, the one that holds the map",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, given: Any) -> Any:
        return {"text" if "\n" in given else "file": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.file, self.text, self.grid].count(None) != 2:
            raise ValueError("a map needs exactly one of file, text and grid")
        if self.layer is not None and self.legend:
            raise ValueError("a map takes a legend or a layer, not both")
        return self
