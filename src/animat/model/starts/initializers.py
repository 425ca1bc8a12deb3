"""What an initializer may say, at every level from one trait to a whole object."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PlainValidator, StrictBool, model_validator

from animat.core.errors import UnknownName
from animat.model.dice import is_dice
from animat.model.values import (
    DRAWS,
    MOST_ENTITIES,
    Distribution,
    Name,
    Number,
    NumberSource,
    Spec,
    flag,
    initializer,
    is_flag_word,
    number,
    weighted,
    whole,
)

EVERYTHING = "everything"
# For each key that qualifies another, those that it goes with.
GOES_WITH = {
    "weights": ("choice", "pick"),
    "shared": ("choice", "pick"),
    "into": ("pick",),
    "budget": ("offer",),
    "price": ("offer",),
}


def _spelled_out(given: Any) -> Any:
    if isinstance(given, str):
        return {"dice": given} if is_dice(given) else _by_name(given)
    return given if isinstance(given, Mapping | InitializerSpec) else {"fixed": given}


@lru_cache(maxsize=256)
def _by_name(name: str) -> "InitializerSpec":
    """Thousands of objects may name the same one."""
    return InitializerSpec(use=(name,))


def _several(given: Any) -> Any:
    return () if given is None else given if isinstance(given, list | tuple) else [given]


def _contents(given: Any) -> Any:
    if not isinstance(given, list | tuple):
        raise ValueError(f"expected a list of templates or of objects, got {given!r:.60}")
    return given


def _item(given: Any) -> Any:
    return {"template": given} if isinstance(given, str) else given


def quantity(given: Any) -> NumberSource:
    """A count, which may be dice or another initializer."""
    if isinstance(given, str):
        given = {"dice": given}
    start = initializer(given, 0, MOST_ENTITIES)
    if start.distribution is Distribution.CHOICE:
        stated = start.table[len(start.table) // 2 :]
    else:
        is_exact = start.distribution in (Distribution.FIXED, Distribution.UNIFORM)
        stated = (start.first, start.second) if is_exact else ()
    for each in stated:
        whole(each)
    return start


def _quantity_as_written(given: Any) -> Any:
    quantity(given)
    return given


def _prompt(given: Any) -> str | bool:
    if not isinstance(given, str | bool):
        raise ValueError(f"expected a prompt, or true, got {given!r:.60}")
    return flag(given) if is_flag_word(given) else given


def _offer(given: Any) -> Any:
    if isinstance(given, dict) and given:
        return {name: price for name, price in sorted(given.items()) if number(price, 0) >= 0}
    if given == EVERYTHING or (
        isinstance(given, list) and given and all(isinstance(each, str) for each in given)
    ):
        return given
    raise ValueError(f"expected a list of templates, a price for each, or {EVERYTHING}, got {given!r:.60}")


def _budget(given: Any) -> Any:
    if not isinstance(given, str):
        number(given, 0)
    return given


def _name_as_use(given: Any) -> Any:
    """`traits: name` and `contents: name` nest a named initializer, as `use` does."""
    if not isinstance(given, Mapping):
        return given
    named = [key for key in ("traits", "contents") if isinstance(given.get(key), str)]
    if not named:
        return given
    rest = {key: value for key, value in given.items() if key not in named}
    return rest | {"use": [*_several(given.get("use")), *(given[key] for key in named)]}


Stage = Literal["creation", "init", "run"]


class Particulars(Spec):
    """How an object differs from its template."""

    traits: dict[Name, Any] = Field(
        default_factory=dict,
        description="Values for traits and needs, which no initializer overwrites. null is not yet given.",
    )
    contents: "Contents" = Field(default=(), description="What it holds, after its template's contents.")
    initializer: "Initializers" = Field(default=(), description="Applied last, in order.")
    state: Stage | None = Field(
        default=None,
        description="Written by an export, and checked. In init or run, "
        "its template's contents and initializer are not applied again.",
    )


class Item(Particulars):
    """Something in a container."""

    template: Name = Field(description="What it is.")
    name: Name | None = Field(
        default=None,
        description="Its name. In a template or an initializer, its holder's comes first: Ann.pack.",
    )
    count: Annotated[Any, PlainValidator(_quantity_as_written)] = Field(
        default=None, description="How many: a number, dice or another initializer."
    )

    def named_after(self, holder: str | None) -> Self:
        """With its holder's name before its own, and so on inward. What a nameless one holds has no name."""
        if self.name is None and not self.contents:
            return self
        name = holder and self.name and f"{holder}.{self.name}"
        contents = tuple(each.named_after(name) for each in self.contents)
        return self.model_copy(update={"name": name, "contents": contents})

    def changed_by(self, other: "Item") -> "Item":
        """Another template replaces it. With the same, values are laid over its own and the rest is added."""
        if other.template != self.template:
            return other
        changes = {each.name: each for each in other.contents if each.name}
        kept = [
            each.changed_by(changes.pop(each.name)) if each.name in changes else each
            for each in self.contents
        ]
        added = [each for each in other.contents if not each.name or each.name in changes]
        return other.model_copy(
            update={
                "traits": self.traits | other.traits,
                "contents": (*kept, *added),
                "initializer": self.initializer + other.initializer,
            }
        )


class InitializerSpec(Spec):
    """How values and contents are given. Its values stay encoded, so that it can be written out again."""

    ask: Annotated[str | bool, PlainValidator(_prompt)] = Field(
        default=False, description="Ask the user, with this prompt, instead of drawing."
    )
    default: Any = Field(default=None, description="The answer of a user who takes the defaults.")
    use: Annotated[tuple[Name, ...], BeforeValidator(_several)] = Field(
        default=(), description="Named initializers to apply first."
    )
    fixed: Any = Field(default=None, description="This value.")
    uniform: Any = Field(default=None, description="[low, high]; for an int, both included.")
    normal: Any = Field(default=None, description="[mean, deviation].")
    dice: Any = Field(default=None, description="A roll, such as 2D6+3.")
    choice: Any = Field(default=None, description="A list of values, or a weight for each value.")
    weights: Any = Field(default=None, description="One for each option of a list, or by name for pick.")
    min: Number | None = Field(default=None, description="No draw or answer is lower.")
    max: Number | None = Field(default=None, description="No draw or answer is higher.")
    shared: StrictBool | Name = Field(
        default=False, description="Hide the options that others have: anyone, or members of this template."
    )
    traits: "dict[Name, AnyInitializer]" = Field(
        default_factory=dict, description="An initializer for each trait or need, or the name of such a set."
    )
    pick: "dict[Name, AnyInitializer]" = Field(
        default_factory=dict, description="Initializers of the whole object, of which one is applied."
    )
    into: Name | None = Field(default=None, description="The trait that keeps the name of what was picked.")
    contents: "Contents" = Field(
        default=(), description="What to put in the container, or the name of an initializer that does."
    )
    offer: Annotated[Any, PlainValidator(_offer)] = Field(
        default=None, description="Templates to take from, a price for each, or everything that has a bulk."
    )
    price: Name | None = Field(default=None, description="The trait that is each offered template's price.")
    budget: Annotated[Any, PlainValidator(_budget)] = Field(
        default=None, description="What may be spent: a number, or the trait that pays."
    )

    @model_validator(mode="before")
    @classmethod
    def _nest_names(cls, given: Any) -> Any:
        if isinstance(given, Mapping) and isinstance(inner := given.get("contents"), Mapping):
            for key in sorted((given.keys() & inner.keys()) - {"contents"}):
                raise ValueError(
                    f"both it and its contents have {key}; name the container's initializer, and use that"
                )
            given = {**given, "contents": (), **inner}
        return _name_as_use(given)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        said = self._said
        if len(ways := [key for key in (*DRAWS, "pick", "offer") if key in said]) > 1:
            raise ValueError(f"one initializer can't have both {ways[0]} and {ways[1]}")
        if "pick" in said and not self.pick:
            raise ValueError("a pick needs at least one option")
        if self.is_compound and (stray := [key for key in (*DRAWS, "min", "max") if key in said]):
            raise ValueError(
                f"{stray[0]} gives one value, so it belongs under the name of a trait in `traits`"
            )
        for key, partners in GOES_WITH.items():
            if key in said and said.isdisjoint(partners) and not self.use:
                raise ValueError(f"{key} goes with {' or '.join(partners)}")
        if (
            not self.ask
            and not self.use
            and (asking := [key for key in ("shared", "offer", "default") if key in said])
        ):
            raise ValueError(f"{asking[0]} is part of a question, so it needs `ask`")
        if self.shared and self.pick and not self.into:
            raise ValueError("a shared pick needs `into`, the trait that shows what others took")
        priced = isinstance(self.offer, dict) + (self.price is not None)
        if priced != (self.budget is not None):
            raise ValueError(
                "to buy takes a budget, and prices either in the offer or by the trait that `price` names"
            )
        self._check_draw()
        return self

    def _check_draw(self) -> None:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min {self.min:g} is above max {self.max:g}")
        if self.choice is not None or self.pick:
            _ = self.options
        elif self.draw and self.fixed is None:
            initializer(self.draw)

    @cached_property
    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def text(self) -> str:
        """The same for equal initializers."""
        return json.dumps(self.as_data, sort_keys=True, ensure_ascii=False)

    @property
    def question(self) -> dict[str, Any]:
        """What it asks, without what it does at once."""
        return {key: part for key, part in self.as_data.items() if key not in ("use", "traits", "contents")}

    @property
    def _said(self) -> set[str]:
        given = ((key, getattr(self, key)) for key in self.model_fields_set)
        return {key for key, value in given if value is not None and (value is not False or key == "fixed")}

    @property
    def draw(self) -> dict[str, Any]:
        """The key that says how one value is drawn, if any, with what it says."""
        return {key: getattr(self, key) for key in DRAWS if getattr(self, key) is not None}

    @property
    def is_compound(self) -> bool:
        """Whether it speaks of an object state, an object or a container, and not of one value."""
        return bool(self.traits or self.pick or self.contents or self.offer)

    @property
    def is_bare_question(self) -> bool:
        """Whether it only asks, with no prompt, options or limits."""
        return self.as_data == {"ask": True}

    @cached_property
    def options(self) -> tuple[list[Any], list[float]]:
        """What a fixed value, a choice or a pick may give, and the weights."""
        if self.pick:
            weights = {} if self.weights is None else self.weights
            if not isinstance(weights, dict) or not weights.keys() <= self.pick.keys():
                raise ValueError("the weights of a pick go by the names of its options")
            return weighted(dict.fromkeys(self.pick, 1) | weights, None)
        return weighted([self.fixed], None) if self.choice is None else weighted(self.choice, self.weights)

    def nested(self) -> Iterator["InitializerSpec"]:
        """The initializers written directly inside it."""
        yield from self.traits.values()
        yield from self.pick.values()
        for item in all_items(self.contents):
            yield from item.initializer


AnyInitializer = Annotated[InitializerSpec, BeforeValidator(_spelled_out)]
Initializers = Annotated[tuple[AnyInitializer, ...], BeforeValidator(_several)]
Contents = Annotated[tuple[Annotated[Item, BeforeValidator(_item)], ...], BeforeValidator(_contents)]
# Its heirs in other modules could not resolve these names themselves.
Particulars.model_rebuild()


def all_items(contents: tuple[Item, ...]) -> Iterator[Item]:
    for item in contents:
        yield item
        yield from all_items(item.contents)


def named(name: str, known: Mapping[str, InitializerSpec]) -> InitializerSpec:
    if name not in known:
        raise UnknownName("initializer", name, known)
    return known[name]
