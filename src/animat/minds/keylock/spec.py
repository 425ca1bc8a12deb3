"""What a scenario may say of a key-lock mind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from animat.core.errors import unknown
from animat.model.minds import MOST_SLOTS, AnyMind
from animat.model.values import (
    LARGEST,
    Name,
    Number,
    Point,
    Positive,
    Spec,
    Ticks,
    Whole,
    listed,
    number,
    whole,
)

FOREVER = 2**32 - 1
ROLES = ("sensor", "router", "action", "goal")
COMPARISONS = ("is", "is_not", "above", "below", "at_least", "at_most")


class Comparison(NamedTuple):
    field: str
    how: str
    value: float | str


@dataclass(frozen=True)
class KeyCondition:
    """One key, with any tests on it, or else a combination of other conditions."""

    way: Literal["key", "all", "any", "not"]
    parts: tuple["KeyCondition", ...] = ()
    key: str = ""
    where: tuple[Comparison, ...] = ()
    test: str | None = None

    def leaves(self, wanted: bool = True) -> Iterator[tuple["KeyCondition", bool]]:
        """Each key in it, and whether it is wanted present."""
        if self.way == "key":
            yield self, wanted
        for part in self.parts:
            yield from part.leaves(wanted != (self.way == "not"))

    def __str__(self) -> str:
        if self.way == "key":
            tests = [
                f"{field} {how.replace('_', ' ')} {value if isinstance(value, str) else f'{value:g}'}"
                for field, how, value in self.where
            ] + ([self.test] if self.test else [])
            return f"{self.key}[{', '.join(tests)}]" if tests else self.key
        parts = [f"({part})" if len(part.parts) > 1 else str(part) for part in self.parts]
        return (
            f"not {parts[0]}" if self.way == "not" else (" and " if self.way == "all" else " or ").join(parts)
        )


def field_value(given: Any) -> float | str:
    return (
        given
        if isinstance(given, str)
        else float(given)
        if isinstance(given, bool | np.bool_)
        else number(given)
    )


def _comparisons(where: Any) -> Iterator[Comparison]:
    if not isinstance(where, dict):
        raise ValueError(
            f"where takes fields and their values, as in {{size: {{above: 2}}}}; got {where!r:.60}"
        )
    for field, wanted in where.items():
        if isinstance(wanted, dict) and not wanted:
            raise ValueError(f"{field} needs a value or a comparison, as in {{above: 2}}")
        for how, value in (wanted if isinstance(wanted, dict) else {"is": wanted}).items():
            if how not in COMPARISONS:
                raise ValueError(unknown("comparison", how, COMPARISONS))
            yield Comparison(field, how, field_value(value))


def condition(given: Any) -> KeyCondition:
    match given:
        case str():
            return KeyCondition("key", key=given)
        case [_, *_]:
            return KeyCondition("all", tuple(map(condition, given)))
        case {"key": str(key), **rest}:
            if stray := rest.keys() - {"where", "test"}:
                raise ValueError(unknown("key", min(map(str, stray)), ["key", "where", "test"]))
            test = str(rest["test"]) if "test" in rest else None
            return KeyCondition("key", (), key, tuple(_comparisons(rest.get("where", {}))), test)
        case {"not": part} if len(given) == 1:
            return KeyCondition("not", (condition(part),))
        case {"all": [_, *_] as parts} | {"any": [_, *_] as parts} if len(given) == 1:
            return KeyCondition("all" if "all" in given else "any", tuple(map(condition, parts)))
    raise ValueError(
        f"expected a key's name, a list, or a map with one of all, any, not and key, got {given!r:.60}"
    )


class GoalStep(NamedTuple):
    needs_all: bool
    members: tuple[str, ...]

    def __str__(self) -> str:
        return (" and " if self.needs_all else " or ").join(self.members)


def step(given: Any) -> GoalStep:
    way, members = (
        next(iter(given.items())) if isinstance(given, dict) and len(given) == 1 else ("all", given)
    )
    match listed(members):
        case [_, *_] as names if way in ("all", "any") and all(isinstance(name, str) for name in names):
            return GoalStep(way == "all", tuple(dict.fromkeys(names)))
    raise ValueError(f"expected an executable's name, {{all: [...]}} or {{any: [...]}}, got {given!r:.60}")


def lifetime(given: Any) -> int:
    if given == "forever":
        return FOREVER
    if isinstance(given, str) or not 1 <= whole(given) < FOREVER // 2:
        raise ValueError(f"expected forever, or from 1 to {FOREVER // 2 - 1:,} ticks, got {given!r:.60}")
    return whole(given)


def _fields(given: Any) -> Any:
    if isinstance(given, dict):
        return {name: [] if choices == "number" else choices for name, choices in given.items()}
    return {str(name): [] for name in listed(given)} if isinstance(given, str | list) else given


When = Annotated[KeyCondition, PlainValidator(condition)]
Lifetime = Annotated[int, PlainValidator(lifetime)]
KeyNames = Annotated[list[Name], BeforeValidator(listed)]


class KeySpec(Spec):
    attraction: Number = Field(default=0, description="What it adds to the score of whatever it unlocks.")
    grows: Number = Field(default=0, description="Attraction gained each tick.")
    half_life: Positive | None = Field(
        default=None, description="Ticks in which its attraction falls by half."
    )
    least: Number = Field(default=-LARGEST, description="The lowest that its attraction gets.")
    most: Number = Field(default=LARGEST, description="The highest that its attraction gets.")
    lasts: Lifetime = Field(default=1, description="Ticks until it expires.")
    holds: Whole = Field(
        default=1, ge=1, le=MOST_SLOTS, description="How many of this name the mind can have at once."
    )
    fields: Annotated[dict[Name, list[Name]], BeforeValidator(_fields)] = Field(
        default={}, max_length=64, description="The fields of its payload, each a number or a list of words."
    )
    from_game: bool = Field(default=False, description="The game gives it, so no executable has to.")

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.least > self.most:
            raise ValueError("least must not be above most")
        return self


class Lock(Spec):
    when: When | None = Field(default=None, description="The keys that open it.")
    attraction: Number = Field(default=0, description="What it adds to the score when open.")


class Executable(Lock):
    """Its own `when` and `attraction` make one lock, beside any in `locks`."""

    sensor: Name | None = Field(
        default=None, description="The built-in sensor or behavior that makes its keys."
    )
    router: Name | None = Field(
        default=None, description="The built-in router or behavior that turns keys into others."
    )
    action: Name | None = Field(default=None, description="The built-in action or behavior that it performs.")
    goal: list[Annotated[GoalStep, PlainValidator(step)]] | None = Field(
        default=None, min_length=1, description="The executables to run, step by step."
    )
    tandem: bool | None = Field(
        default=None, description="It fires beside the chosen one, whenever it is unlocked."
    )
    locks: dict[Name, Lock] = Field(default={}, description="Further locks, by name.")
    makes: KeyNames = Field(default=[], description="The keys that it makes when done.")
    takes: KeyNames = Field(default=[], description="The keys that it takes away when done.")
    fails: KeyNames = Field(default=[], description="The keys that it makes when it fails.")
    payload: dict[Name, Annotated[float | str, PlainValidator(field_value)]] = Field(
        default={}, description="Values for the fields of the keys that it makes."
    )

    of: Name | None = Field(
        default=None, description="The key, template, need or stimulus that it acts on or senses."
    )
    to: Name | None = Field(default=None, description="The key that names who receives.")
    gets: Name | None = Field(default=None, description="The key that it asks for in a trade.")
    name: Name | None = Field(
        default=None, description="The stimulus, signal or template that it emits, sends or spawns."
    )
    at: Point | None = Field(default=None, description="A fixed place.")
    by: Point | None = Field(default=None, description="A fixed step.")
    steer: dict[Name, Point] = Field(default={}, description="For each key, the direction in which to move.")
    above: Number | None = Field(default=None, description="It fires only above this.")
    below: Number | None = Field(default=None, description="It fires only below this.")
    between: tuple[Number, Number] | None = Field(default=None, description="The hours in which it fires.")
    day: Positive | None = Field(default=None, description="The length of a day, in ticks.")
    odds: Annotated[float, PlainValidator(lambda given: number(given, 0, 1))] = Field(
        default=0, description="The chance that it fires."
    )
    ticks: Ticks = Field(default=1, description="How long it takes.")
    within: Annotated[float, PlainValidator(lambda given: number(given, 0))] = Field(
        default=0, description="The distance that counts as near enough."
    )
    intensity: Annotated[float, PlainValidator(lambda given: number(given, 0))] = Field(
        default=1, description="How strongly it emits."
    )
    count: Annotated[float | str, PlainValidator(field_value)] = Field(
        default=1, description="How many to spawn, or the field that says so."
    )
    patience: Ticks = Field(
        default=0, description="Ticks that a goal waits while none of its members can fire."
    )
    resumes: Literal["outbid", "always", "never"] = Field(
        default="outbid", description="After which interruptions a goal goes on from its present step."
    )

    @model_validator(mode="after")
    def _has_one_role(self) -> Self:
        if sum(getattr(self, role) is not None for role in ROLES) != 1:
            raise ValueError("an executable needs exactly one of sensor, router, action and goal")
        return self

    @property
    def role(self) -> str:
        return next(role for role in ROLES if getattr(self, role) is not None)

    @property
    def does(self) -> str:
        """The name of a built-in or of a behavior."""
        return self.sensor or self.router or self.action or "goal"

    @property
    def in_tandem(self) -> bool:
        return self.role in ("sensor", "router") if self.tandem is None else self.tandem

    @property
    def all_locks(self) -> dict[str, Lock]:
        own = {"": Lock.model_construct(when=self.when, attraction=self.attraction)}
        return (own if self.when or self.attraction else {}) | self.locks

    @property
    def leaves(self) -> list[tuple[KeyCondition, bool]]:
        return [leaf for lock in self.all_locks.values() if lock.when for leaf in lock.when.leaves()]

    @property
    def members(self) -> list[str]:
        return [name for each in self.goal or () for name in each.members]


class KeyLockMind(AnyMind):
    sections = {"executables": "executable"}
    open_sections = {"keys": "key", "locks": "lock"}
    ordered = "executables"

    type: Literal["keylock"]
    narrator: bool = Field(default=False, description="Nobody sees it, and it has no body to use.")
    keys: dict[Name, KeySpec] = Field(
        default={}, max_length=4 * MOST_SLOTS, description="Settings of its keys, by name."
    )
    executables: dict[Name, Executable] = Field(
        default={}, max_length=MOST_SLOTS, description="By name. Their order settles ties."
    )
    trades: Whole = Field(
        default=4, ge=1, le=MOST_SLOTS, description="How many trades it can offer in one tick."
    )

    @property
    def has_story(self) -> bool:
        return True

    @property
    def buttons(self) -> list[str]:
        return [key for each in self.executables.values() if each.sensor == "input" for key in each.makes]

    @property
    def introduced(self) -> list[str]:
        """The keys that it lists or makes."""
        return [*self.keys, *(key for each in self.executables.values() for key in each.makes + each.fails)]


class ExportedKeys(Spec):
    narrator: Name | None = Field(
        None, description="Written by an export: the narrator to whom trades go, if it is among the departed."
    )
