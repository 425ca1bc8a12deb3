"""Every change from outside, as data. A timeline entry is a command with a tick."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, InstanceOf, JsonValue, PlainValidator, model_validator

from animat.core.errors import AnimatError, unknown
from animat.model.problems import Invalid, Problem, validate
from animat.model.starts.initializers import Initializers, Particulars
from animat.model.values import (
    Count,
    Fraction,
    Name,
    Number,
    Point,
    Region,
    Spec,
    Whole,
    initializer,
    whole,
)
from animat.registry import registered

# How an entity with no name is shown, and can be asked for: "Wolf#17", "#17" or "17".
NUMBERED = re.compile(r"(?:.*#)?([0-9]{1,18})")


def _name_or_id(given: Any) -> str | int:
    return given if isinstance(given, str) else whole(given)


Who = Annotated[str | int, BeforeValidator(_name_or_id)]


def _drawn_as_written(given: Any) -> Any:
    """A number or an initializer. One that is given by name is looked up when it is used."""
    if not (
        isinstance(given, dict) and [*given] == ["initializer"] and isinstance(given["initializer"], str)
    ):
        initializer(given)
    return given


Drawn = Annotated[Any, PlainValidator(_drawn_as_written)]


class Command(Spec):
    """A change from outside. Its handler must check it in full before changing anything."""

    # The error in a world that has no handler for it.
    unhandled: ClassVar[str] = ""
    # Whether it may write to the optional components, which a world then gets back.
    needs_components: ClassVar[bool] = True
    # The keys that `problems` checks: those that name an entity, and those that give a place.
    entity_keys: ClassVar[tuple[str, ...]] = ()
    place_keys: ClassVar[tuple[str, ...]] = ()

    def problems(self, model: Any, names: Collection[str]) -> Iterator[Problem]:
        """What is wrong with it, as far as that shows before its tick. It may name these entities."""
        for key in self.entity_keys:
            name = getattr(self, key)
            if isinstance(name, str) and name not in names and not NUMBERED.fullmatch(name):
                yield (key,), unknown("entity", name, names)
        for key in self.place_keys:
            if problem := model.scenario.world.outside(getattr(self, key)):
                yield (key,), problem


class Placement(Particulars):
    """Where newcomers go, and how they differ from their template."""

    count: Count | None = None
    at: Point | None = None
    places: list[Point] | None = None
    within: Region | None = None
    one_per_tile: bool = False
    facing: Drawn | None = None
    z: Drawn | None = Field(default=None, description="Its height.")
    inside: Who | None = Field(default=None, description="The container that it starts in, by name or id.")

    @property
    def has_z(self) -> bool:
        return self.z is not None

    @model_validator(mode="after")
    def _has_one_height(self) -> Self:
        if self.has_z:
            points = *(self.places or ()), *(self.within or ()), self.at
            if self.inside is not None or any(point is not None and point.z for point in points):
                raise ValueError("z can't be combined with inside, or with a place that has a z of its own")
        return self


class Spawn(Placement, Command):
    spawn: Name
    name: Name | None = None


class Scatter(Spawn):
    """Each array has a row for each newcomer. `placing` may have those of at, facing and z."""

    arrays: dict[Name, InstanceOf[np.ndarray]]
    placing: dict[str, InstanceOf[np.ndarray]]

    @property
    def has_z(self) -> bool:
        return self.z is not None or "z" in self.placing


class Signal(Command):
    signal: Name
    data: JsonValue = None


class Order(Command):
    entity_keys: ClassVar[tuple[str, ...]] = ("who",)

    who: Who


class Place(Order):
    place_keys = ("place",)

    place: Point


class Face(Order):
    face: Number


class PutIn(Order):
    entity_keys = ("who", "put_in")

    put_in: Who


class Remove(Order):
    remove: Literal[True]


class Set(Order):
    set: dict[Name, Any]


class Initialize(Order):
    initialize: Initializers = Field(description="The initializer to apply.")
    trait: Name | None = Field(default=None, description="The one trait to apply it to.")


class Tale(Spec):
    about: Who
    that: Name
    of: Name | None = None
    strength: Fraction = 1
    confidence: Fraction = 1


class Tell(Order):
    tell: Tale


class PlaceAll(Command):
    """`ids` is (n,) int64, and `positions` is (n, 3) float64."""

    ids: InstanceOf[np.ndarray]
    positions: InstanceOf[np.ndarray]


class AddToTimeline(Command):
    tick: Whole
    command: dict[str, Any]


class Cancel(Command):
    tick: Whole
    number: Whole


CORE: dict[str, type[Command]] = {
    "spawn": Spawn,
    "signal": Signal,
    "place": Place,
    "face": Face,
    "put_in": PutIn,
    "remove": Remove,
    "set": Set,
    "initialize": Initialize,
    "tell": Tell,
    "scatter": Scatter,
    "place_all": PlaceAll,
    "schedule": AddToTimeline,
    "cancel": Cancel,
}


def command_specs() -> dict[str, type[Command]]:
    """Every command by its verb, plugins' included. Recordings store the verb, so it must never change."""
    specs: dict[str, Any] = dict(CORE)
    for plugin in registered():
        for verb, spec in plugin.command_specs.items():
            if not issubclass(spec, Command) or specs.setdefault(verb, spec) is not spec:
                cause = "is taken" if issubclass(spec, Command) else "must be a subclass of Command"
                raise AnimatError(f"the plugin {plugin.name}: the command {verb!r} {cause}")
    return specs


def timeline_specs() -> dict[str, type[Command]]:
    """Those whose verb is one of their keys. Only code can give the others."""
    return _timeline_specs(registered())


@lru_cache(1)
def _timeline_specs(plugins: object) -> dict[str, type[Command]]:
    return {verb: spec for verb, spec in command_specs().items() if verb in spec.model_fields}


def parse_command(given: dict[str, Any]) -> Command:
    """A command is known by its one verb. Raises `Invalid`."""
    specs = timeline_specs()
    verbs = [key for key in given if key in specs]
    if len(verbs) > 1:
        raise Invalid([((verbs[1],), f"one command can't both {verbs[0]} and {verbs[1]}; write two")])
    if not verbs:
        for key in given:
            if not any(key in spec.model_fields for spec in specs.values()):
                raise Invalid([((key,), unknown("command", key, specs))])
        raise Invalid([((), f"expected one of the commands {', '.join(specs)}")])
    return validate(specs[verbs[0]], given)
