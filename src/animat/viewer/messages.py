"""All that a page may ask for. Nothing here is a file's path, or can become one."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError

from animat import AnimatError

MOST_BYTES = 64 * 1024
# A page is sent the ground in windows of at most this many samples a side.
WINDOW = 1024
MOST_OVERLAYS = 16

Word = Annotated[str, Field(max_length=500)]
Whole = Annotated[int, Field(ge=0, lt=2**53)]
Coordinate = Annotated[float, Field(ge=0, le=1e9)]


class BaseRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Ready(BaseRequest):
    """The page has drawn its last frame, and would like another."""

    do: Literal["ready"]


class Watch(BaseRequest):
    """What the page's frames should hold. `window` is the first tile's x and y, and the step."""

    do: Literal["watch"]
    selected: Whole | None = None
    shading: Word | None = None
    overlays: list[tuple[Word, Word]] = Field(default=[], max_length=MOST_OVERLAYS)
    wind: bool = False
    window: tuple[Whole, Whole, Annotated[Whole, Field(ge=1)]] = (0, 0, 1)

    @property
    def area(self) -> tuple[slice, slice]:
        x, y, step = self.window
        return slice(y, y + WINDOW * step, step), slice(x, x + WINDOW * step, step)


class FindRequest(BaseRequest):
    do: Literal["find"]
    name: Word


class Play(BaseRequest):
    do: Literal["play"]
    playing: bool


class Pace(BaseRequest):
    """Ticks a second, or None for as many as there can be."""

    do: Literal["pace"]
    speed: Annotated[float, Field(ge=0.1, le=1e6)] | None


class StepRequest(BaseRequest):
    do: Literal["step"]
    back: bool = False


class Seek(BaseRequest):
    do: Literal["seek"]
    tick: Whole


class Skip(BaseRequest):
    """Go on or back from the tick that is shown."""

    do: Literal["skip"]
    ticks: Annotated[int, Field(gt=-(2**53), lt=2**53)]


class Undo(BaseRequest):
    """Give up the latest branch, for the ticks that it set aside."""

    do: Literal["undo"]


class AcceptLosses(BaseRequest):
    """Take up the edit that was refused, without what it has no place for."""

    do: Literal["accept"]


class Slide(BaseRequest):
    do: Literal["slide"]
    param: Word
    value: bool | int | float


class Restart(BaseRequest):
    """`settings` are added to those of earlier restarts."""

    do: Literal["restart"]
    settings: dict[Word, bool | int | float]


class Drop(BaseRequest):
    do: Literal["drop"]
    template: Word
    at: tuple[Coordinate, Coordinate]


class EmitRequest(BaseRequest):
    do: Literal["emit"]
    stimulus: Word
    at: tuple[Coordinate, Coordinate]
    intensity: Annotated[float, Field(gt=0, le=1000)]


class Wall(BaseRequest):
    do: Literal["wall"]
    tiles: list[tuple[Whole, Whole]] = Field(max_length=1024)
    solid: bool


class AnswerRequest(BaseRequest):
    """`value` is text as it was typed, or the names that were picked."""

    do: Literal["answer"]
    question: Word
    value: str | list[Word]


class Defaults(BaseRequest):
    """Give every open question its default answer."""

    do: Literal["defaults"]


class Control(BaseRequest):
    """Take a creature over from its mind, or hand it back."""

    do: Literal["control"]
    who: Whole
    taken: bool


class Press(BaseRequest):
    """The keys that are down now, named as `KeyboardEvent.key` has them."""

    do: Literal["press"]
    keys: list[Word] = Field(max_length=16)


class IntendRequest(BaseRequest):
    do: Literal["intend"]
    who: Whole
    action: Word
    params: dict[Word, JsonValue]


Edit = Drop | EmitRequest | Wall | AnswerRequest | Defaults | Control | IntendRequest
Transport = Play | Pace | StepRequest | Seek | Skip | Undo
Request = Ready | Watch | FindRequest | Transport | Restart | AcceptLosses | Slide | Press | Edit
REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="do")])


def parse(text: str | bytes) -> Request:
    try:
        return REQUEST.validate_json(text)
    except ValidationError as invalid:
        first = invalid.errors()[0]
        place = ".".join(map(str, first["loc"])) or "message"
        cause = "it is missing" if first["type"] == "missing" else f"it can't be {first['input']!r:.100}"
        raise AnimatError(f"{place:.100}: {cause}") from None
