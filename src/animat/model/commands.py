"""Every change from outside, as data. A timeline entry is a command with a tick."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, ConfigDict, Field, InstanceOf, JsonValue

from animat.core.errors import AnimatError, unknown
from animat.model.problems import Invalid, Problem, validate
from animat.model.starts.initializers import Initializers, Particulars
from animat.model.values import (
    LARGEST,
    Count,
    Fraction,
    Name,
    Number,
    Point,
    Region,
    Spec,
    Whole,
    one_or_more,
    whole,
)
from animat.registry import registered

MOST_ACTIONS = 10_000
# How an entity with no name is shown, and can be asked for: "Wolf#17", "#17" or "17".
NUMBERED = re.compile(r"(?:.*#)?([0-9]{1,18})")


def _name_or_id(given: Any) -> str | int:
    return given if isinstance(given, str) else whole(given)


Who = Annotated[str | int, BeforeValidator(_name_or_id)]


class Command(Spec):
    """A change from outside. Its handler must check it in full before changing anything."""

    # The error in a world that has no handler for it.
    unhandled: ClassVar[str] = ""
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
    facing: Number | None = None
    inside: Who | None = Field(default=None, description="The container that it starts in, by name or id.")


class Spawn(Placement, Command):
    spawn: Name
    name: Name | None = None


class Signal(Command):
    signal: Name
    data: JsonValue = None


class SetTile(Command):
    place_keys = ("set_tile",)

    set_tile: Point
    to: dict[Name, Any]


class Emit(Command):
    place_keys = ("at",)

    emit: Name
    at: Point
    intensity: Number = Field(default=1, ge=0)


class Order(Command):
    entity_keys: ClassVar[tuple[str, ...]] = ("who",)

    who: Who


class Place(Order):
    place_keys = ("place",)

    place: Point


class Face(Order):
    face: Number


class GoTo(Order):
    place_keys = ("go_to",)

    go_to: Point


class Follow(Order):
    entity_keys = ("who", "follow")

    follow: Who


class Eat(Order):
    entity_keys = ("who", "eat")

    eat: Who


class PutIn(Order):
    entity_keys = ("who", "put_in")

    put_in: Who


class Wait(Order):
    wait: Whole = Field(ge=1, le=int(LARGEST))


class Stop(Order):
    stop: Literal[True]


class Remove(Order):
    remove: Literal[True]


class Set(Order):
    set: dict[Name, Any]


class Initialize(Order):
    initialize: Initializers = Field(description="The initializer to apply.")
    trait: Name | None = Field(default=None, description="The one trait to apply it to.")


class Answer(Command):
    answer: str = Field(description="The id of an open question.")
    value: Any = Field(description="The answer.")


class Tale(Spec):
    about: Who
    that: Name
    of: Name | None = None
    strength: Fraction = 1
    confidence: Fraction = 1


class Tell(Order):
    tell: Tale


class IntendedAction(Spec):
    """An action's name, and beside it its parameters."""

    model_config = ConfigDict(extra="allow")

    action: Name

    @property
    def params(self) -> dict[str, Any]:
        return self.model_extra or {}


class Intend(Order):
    intend: Annotated[list[IntendedAction], BeforeValidator(one_or_more)] = Field(max_length=MOST_ACTIONS)


class TakeOver(Order):
    take_over: Literal[True]


class HandBack(Order):
    hand_back: Literal[True]


class TurnOrder(Command):
    unhandled = "this world has no turns; its scenario would need `turns: {}`"

    turn_order: list[Who]


class PlaceAll(Command):
    """`ids` is (n,) int64, and `positions` is (n, 3) float64."""

    ids: InstanceOf[np.ndarray]
    positions: InstanceOf[np.ndarray]


class IntendAll(Command):
    """`ids` is (n,) int64, and `values` is (n, k) float64: the action's parameters, in order."""

    ids: InstanceOf[np.ndarray]
    action: str
    values: InstanceOf[np.ndarray]


class SetLayers(Command):
    """Each value is an array of the terrain's shape, or one value for all tiles."""

    layers: dict[Any, Any]


class Stimulate(Command):
    """The arguments of `SenseScape.apply_stimuli`, which checks them."""

    places: Any
    stimulus: Any
    intensity: Any = None
    maker: Any = None


class AddToTimeline(Command):
    tick: Whole
    command: dict[str, Any]


class Cancel(Command):
    tick: Whole
    number: Whole


CORE: dict[str, type[Command]] = {
    "spawn": Spawn,
    "signal": Signal,
    "set_tile": SetTile,
    "emit": Emit,
    "place": Place,
    "face": Face,
    "go_to": GoTo,
    "follow": Follow,
    "eat": Eat,
    "put_in": PutIn,
    "wait": Wait,
    "stop": Stop,
    "remove": Remove,
    "set": Set,
    "initialize": Initialize,
    "answer": Answer,
    "tell": Tell,
    "intend": Intend,
    "take_over": TakeOver,
    "hand_back": HandBack,
    "turn_order": TurnOrder,
    "place_all": PlaceAll,
    "intend_all": IntendAll,
    "set_layers": SetLayers,
    "stimulate": Stimulate,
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
