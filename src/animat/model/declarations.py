"""How a template declares a trait of its own."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from animat.model.data import TAGS, decode
from animat.model.dice import is_dice
from animat.model.domains import (
    NUMERIC,
    PYTHON_ONLY,
    ROUND_OR_FLOAT,
    TYPES,
    Domain,
    TraitType,
    numbers_in,
    type_of,
)
from animat.model.problems import Invalid, validate
from animat.model.starts.initializers import AnyInitializer, InitializerSpec
from animat.model.values import (
    DRAWS,
    INITIALIZERS,
    LARGEST,
    Name,
    Number,
    NumberSource,
    Spec,
    Whole,
    among,
    initializer,
    sequence,
    whole,
)

MOST_AXES = 4
MOST_CELLS = 1_000_000
MOST_TRAIT_CELLS = 10_000


def _axes(given: Any) -> Any:
    return [given] if isinstance(given, int | float) else given


class Declaration(Spec):
    """A trait in full. With neither value nor initializer, each member must be given it."""

    # Keys of its initializer that may stand among its own.
    shorthands: ClassVar = ("uniform", "normal", "dice", "choice", "ask")

    template: Name | None = Field(
        default=None, description="The characteristic template that it starts from."
    )
    type: (
        Literal[
            "int", "float", "bool", "str", "list", "set", "dict", "vector", "array", "entity", "agent_order"
        ]
        | None
    ) = Field(default=None, description="By default, that of its value.")
    shape: Annotated[list[Annotated[Whole, Field(ge=1)]], BeforeValidator(_axes)] | None = Field(
        default=None, description="An array's length along each axis. By default, that of its value."
    )
    one_of: list[Name] | None = Field(
        default=None, min_length=1, description="The words of a category, which compiled behaviors can read."
    )
    min: Number = Field(default=-LARGEST, description="The lowest that a number may be.")
    max: Number = Field(default=LARGEST, description="The highest that a number may be.")
    value: Any = Field(default=None, description="What each member starts with.")
    initializer: AnyInitializer | None = Field(
        default=None, description="How each member gets it, if there is no value."
    )


@dataclass(frozen=True)
class UserTrait:
    domain: Domain
    # How its columns start. They hold a stand-in for what is not given, is asked for or lives in Python.
    # An array may have one for all its columns.
    parts: tuple[NumberSource, ...]
    # Unless `parts` has settled it, each member gets it from `start`, or with none, from elsewhere.
    start: InitializerSpec | None
    settled: bool = False

    @property
    def type(self) -> TraitType:
        return self.domain.type


def user_trait(given: Any) -> UserTrait:
    if isinstance(given, list | tuple) and given and all(map(_is_numeric, given)):
        parts = sequence(
            given,
            (2, 3),
            "[x, y] or [x, y, z]; other numbers are {type: array, value: [...]}, or {type: list, ...}",
        )
        return UserTrait(
            Domain(TraitType.VECTOR), tuple(map(initializer, [*parts, 0][:3])), None, settled=True
        )
    if given == "nobody":
        return UserTrait(Domain(TraitType.ENTITY), (NumberSource(0),), None, settled=True)
    if _is_numeric(given) and not isinstance(given, dict):
        return UserTrait(Domain(TraitType.NUMBER), (initializer(given),), None, settled=True)
    try:
        return _declared(validate(Declaration, spelled_out(given)))
    except Invalid as invalid:
        raise ValueError("; ".join(str(invalid).splitlines())) from None


def entity_trait(given: Any) -> UserTrait:
    """A template's trait, of which each entity has its own."""
    if math.prod((trait := user_trait(given)).domain.shape) > MOST_TRAIT_CELLS:
        raise ValueError(f"a trait's array may have at most {MOST_TRAIT_CELLS:,} numbers")
    return trait


def _is_numeric(given: Any) -> bool:
    return (not isinstance(given, bool) and isinstance(given, int | float)) or is_initializer(given)


def is_initializer(given: Any) -> bool:
    return isinstance(given, dict) and not INITIALIZERS.isdisjoint(given)


def spelled_out(given: Any, others: tuple[str, ...] = ()) -> dict[str, Any]:
    """A declaration, from a bare value or from one that has its initializer's keys among its own."""
    if not isinstance(given, dict) or not given.keys().isdisjoint(TAGS):
        return {"value": given}
    if {"one_of", "weights"} <= given.keys() and not is_initializer(given):  # as a layer is drawn
        given = {**given, "choice": given["one_of"]}
    if is_initializer(given):
        own = {key: value for key, value in given.items() if key in Declaration.model_fields or key in others}
        return own | {"initializer": {key: value for key, value in given.items() if key not in own}}
    if is_initializer(given.get("value")) and given.get("type") != "dict":
        return {**given, "value": None, "initializer": given["value"]}
    return given


def _declared(said: Declaration) -> UserTrait:
    start = said.initializer if said.value is None else InitializerSpec(fixed=said.value)
    if is_dice(said.value) and said.type in (None, "int", "float") and not said.one_of:
        start = InitializerSpec(dice=said.value)
    domain = _domain(said, start)
    if domain.type is TraitType.ARRAY:
        return UserTrait(domain, array_parts(start or InitializerSpec(fixed=0), domain), None, settled=True)
    if domain.type is TraitType.AGENT_ORDER:
        return UserTrait(domain, (NumberSource(0),), None, settled=True)
    if start is None and (said.one_of or said.type == "entity") and said.type != "str":
        start = InitializerSpec(fixed=said.one_of[0] if said.one_of else "nobody")
    drawn, options = bind(start, domain) if start else (None, [])
    if (
        drawn
        and start
        and not start.ask
        and domain.type not in (*PYTHON_ONLY, TraitType.VECTOR, TraitType.ENTITY)
    ):
        if options:
            drawn = among(
                [domain.stored(each)[0] for each in options], start.options[1], domain.least, domain.most
            )
        return UserTrait(domain, (drawn,), None, settled=True)
    if domain.type is TraitType.VECTOR and start and not start.ask and len(options) == 1:
        return UserTrait(domain, tuple(map(NumberSource, options[0])), None, settled=True)
    stand_in = NumberSource(min(max(0, domain.least), domain.most), least=domain.least, most=domain.most)
    return UserTrait(domain, (stand_in,) * (3 if domain.type is TraitType.VECTOR else 1), start)


def _domain(said: Declaration, start: InitializerSpec | None) -> Domain:
    if said.one_of and said.type not in (None, "str"):
        raise ValueError(f"one_of lists words, so the type can't be {said.type}")
    kind = TraitType.CATEGORY if said.one_of else TYPES[said.type] if said.type else _inferred(start)
    if kind not in NUMERIC and not said.model_fields_set.isdisjoint(("min", "max")):
        raise ValueError(f"min and max limit a number, and this is {kind.value}")
    if kind is TraitType.ARRAY:
        return Domain(kind, shape=_shape(said, start))
    if said.shape is not None:
        raise ValueError(f"shape goes with `type: array`, and this is {kind.value}")
    least, most = (
        (math.ceil(said.min), math.floor(said.max)) if kind is TraitType.WHOLE else (said.min, said.max)
    )
    if least > most:
        raise ValueError(f"min {said.min:g} is above max {said.max:g}")
    return Domain(kind, float(least), float(most), tuple(dict.fromkeys(said.one_of or ())))


def _shape(said: Declaration, start: InitializerSpec | None) -> tuple[int, ...]:
    shape = tuple(said.shape or ())
    if not shape and start and start.fixed is not None:
        shape = numbers_in(start.fixed).shape
    if not shape or not all(shape):
        raise ValueError("an array needs a shape, such as `shape: [10, 5]`, or a value that shows one")
    if len(shape) > MOST_AXES or math.prod(shape) > MOST_CELLS:
        raise ValueError(f"an array may have at most {MOST_AXES} axes and {MOST_CELLS:,} numbers")
    return shape


def array_parts(spec: InitializerSpec, domain: Domain) -> tuple[NumberSource, ...]:
    """How each number of an array starts: one way for them all, or else each at its own value."""
    if spec.ask:
        raise ValueError("an array can't be asked for")
    if isinstance(spec.fixed, list):
        return tuple(map(NumberSource, domain.stored(domain.check(spec.fixed))))
    drawn, options = bind(spec, Domain(TraitType.NUMBER))
    if options or not drawn:
        drawn = among(options, spec.options[1])
    return (drawn,)


def _inferred(start: InitializerSpec | None) -> TraitType:
    if start is None or not start.draw:
        raise ValueError("it needs a type, such as {type: int}, or a value that shows one")
    if start.fixed is None and start.choice is None:
        return TraitType.NUMBER if start.dice is None else TraitType.WHOLE
    kinds = {type_of(decode(option)) for option in start.options[0]}
    if kinds <= set(NUMERIC):
        return TraitType.NUMBER
    if len(kinds) > 1:
        raise ValueError("the options of a choice must be of one type")
    return kinds.pop()


def narrowed(spec: InitializerSpec, domain: Domain) -> Domain:
    """A trait's domain within an initializer's own limits."""
    if spec.min is None and spec.max is None:
        return domain
    if domain.type not in NUMERIC:
        raise ValueError(f"min and max limit a number, and this is {domain.type.value}")
    least = max(domain.least, -LARGEST if spec.min is None else spec.min)
    most = min(domain.most, LARGEST if spec.max is None else spec.max)
    if domain.type is TraitType.WHOLE:
        least, most = math.ceil(least), math.floor(most)
    if least > most:
        raise ValueError(f"its limits leave no value from {domain.least:g} to {domain.most:g}")
    return replace(domain, least=least, most=most)


def bind(spec: InitializerSpec, domain: Domain) -> tuple[NumberSource | None, list[Any]]:
    """How an initializer draws a value for a trait or, if there are options, a position among them."""
    if spec.is_compound:
        raise ValueError("this initializer is for a whole object, not for one value")
    domain = narrowed(spec, domain)
    if spec.fixed is not None or spec.choice is not None:
        options, odds = spec.options
        return among(range(len(options)), odds), [domain.check(each) for each in options]
    if not spec.draw:
        if not spec.ask:
            raise ValueError(f"an initializer of one value needs one of ask, {', '.join(DRAWS)}")
        return None, []
    if domain.type not in NUMERIC:
        raise ValueError(f"{next(iter(spec.draw))} gives a number, and this is {domain.type.value}")
    is_whole = domain.type is TraitType.WHOLE
    for end in spec.uniform if is_whole and spec.uniform else ():
        whole(end, ROUND_OR_FLOAT)
    return replace(initializer(spec.draw, domain.least, domain.most), whole=is_whole), []
