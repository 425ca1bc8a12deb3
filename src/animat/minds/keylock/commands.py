"""The commands that a key-lock mind takes."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from animat.core.errors import unknown
from animat.minds.keylock.spec import KeyLockMind, Lifetime
from animat.model.commands import Order, Who
from animat.model.model import Model
from animat.model.problems import Problem, if_unknown
from animat.model.values import Name, Number


class KeyOrder(Order):
    unhandled = "nothing in this world has a keylock mind"

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        yield from super().problems(model, names)
        minds = (spec.mind_of(KeyLockMind) for spec in model.specs)
        keys = [key for mind in minds if mind for key in mind.introduced]
        for verb in ("add_key", "drop_key", "trade_key", "gets"):
            if (name := getattr(self, verb, None)) not in (None, *keys):
                yield (verb,), unknown("key", name, keys)
        for name in getattr(self, "input", ()):
            yield from if_unknown(("input", name), "input", name, keys)


class Input(KeyOrder):
    input: dict[
        Name, Annotated[Number, BeforeValidator(lambda on: int(on) if isinstance(on, bool) else on)]
    ] = Field(description="Press these inputs of a key-lock mind.")


class AddKey(KeyOrder):
    add_key: Name = Field(description="Give it this key.")
    payload: Any = Field(default=None, description="Values for the key's fields.")
    attraction: Number | None = Field(default=None, description="In place of the key's own.")
    lasts: Lifetime | None = Field(default=None, description="In place of the key's own.")


class DropKey(KeyOrder):
    drop_key: Name = Field(description="Take this key from it.")


class TradeKey(KeyOrder):
    trade_key: Name = Field(description="The key that it offers.")
    to: Who = Field(description="Who is offered it.")
    keep: bool = Field(default=False, description="It keeps a copy.")
    gets: Name | None = Field(default=None, description="The key that it asks for in return.")
