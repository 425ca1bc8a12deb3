"""What a connection can carry: how each type lies in cells, and how two of its messages merge."""

import dataclasses
import hashlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, dataclass_transform, get_type_hints

from animat.behaviors.functions import Behavior
from animat.behaviors.other import Other
from animat.core.entities import NO_ROW, living_row
from animat.core.errors import AnimatError
from animat.core.jit import inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.minds.subsumption.intention import Intention, higher_limbs
from animat.model.values import LARGEST

C = TypeVar("C", bound=type)


@inlined
def checked(value: float) -> float:
    if not abs(value) <= LARGEST:
        raise ValueError("a port was given NaN or an enormous number")
    return float(value)


@inlined
def checked_whole(value: float) -> float:
    if checked(value) != int(value):
        raise ValueError(
            "a port or state of whole numbers was given a fraction; round it, or make it a float"
        )
    return float(value)


@inlined
def lives(me: Any, who: float) -> bool:
    return bool(living_row(me._s, int(who)) != NO_ROW)


@inlined
def entity(me: Any, who: float) -> Other:
    return Other(me._s, living_row(me._s, int(who)), me._worker, me._symbols)


def signed(name: str, layout: Any) -> str:
    """A name for a generated class. Machine code is cached by such names, so it stands for the layout."""
    return f"{name}_{hashlib.sha256(repr(layout).encode()).hexdigest()[:20]}"


# For each type that takes one cell: the source that reads it from a cell, and that makes a cell of it.
SINGLE = {
    float: ("float({})", "checked({})"),
    int: ("int({})", "checked_whole({})"),
    bool: ("bool({} != 0)", "1.0 if {} else 0.0"),
    Other: ("entity(me, {})", "{}.id"),
}


@dataclass(frozen=True)
class DataType:
    """The source that it writes expects the creature as `me`, its cells as `c`, and `scope`."""

    name: str
    python: type = dataclasses.field(repr=False)
    merge: Behavior | None = dataclasses.field(repr=False)
    fields: tuple[tuple[str, "DataType"], ...] = ()

    @cached_property
    def leaves(self) -> list[tuple[str, type]]:
        """For each of its cells, the attributes that lead to it and its type."""
        inner = [(f".{name}{path}", leaf) for name, field in self.fields for path, leaf in field.leaves]
        return inner or [("", self.python)]

    @property
    def width(self) -> int:
        return len(self.leaves)

    @cached_property
    def symbol(self) -> str:
        return signed("Type", self)

    @cached_property
    def scope(self) -> dict[str, Any]:
        scope = {each.__name__: each for each in (checked, checked_whole, lives, entity)} | {
            self.symbol: self.python
        }
        return scope | {name: each for _, field in self.fields for name, each in field.scope.items()}

    def _cells(self, at: int | str) -> Iterator[str]:
        for step in range(self.width):
            yield f"c[{at + step}]" if isinstance(at, int) else f"c[{at} + {step}]"

    def load(self, at: int | str) -> str:
        """An expression for the value in the cells from `at`."""
        return self._assemble(self._cells(at))

    def _assemble(self, cells: Iterator[str]) -> str:
        if not self.fields:
            return SINGLE[self.python][0].format(next(cells))
        return f"{self.symbol}({', '.join(field._assemble(cells) for _, field in self.fields)})"

    def store(self, at: int | str) -> str:
        """A statement that puts `value` in the cells from `at`, whole or not at all."""
        numbers = (SINGLE[leaf][1].format(f"value{path}") for path, leaf in self.leaves)
        return f"{', '.join(self._cells(at))} = {', '.join(numbers)}"

    def conditions(self, at: int | str) -> list[str]:
        """What must be true for the cells from `at` to hold a value: the entities in it must be alive."""
        cells = zip(self._cells(at), self.leaves, strict=True)
        return [f"lives(me, {cell})" for cell, (_, leaf) in cells if leaf is Other]

    def present(self, at: int) -> str:
        """A message is a cell that says whether there is one, and then its value."""
        return " and ".join([f"c[{at}] != 0", *self.conditions(at + 1)])


def mean(lower: float, higher: float) -> float:
    return (lower + higher) / 2


def larger(lower: int, higher: int) -> int:
    return max(lower, higher)


def either(lower: bool, higher: bool) -> bool:
    return lower or higher


def higher_one(lower: Other, higher: Other) -> Other:
    return higher


def blend(lower: Vec, higher: Vec) -> Vec:
    """The direction of the sum, with the mean of the two lengths."""
    return (lower + higher).unit() * ((lower.length + higher.length) / 2)


def _composite(name: str, cls: type, merge: Callable[..., Any] | None) -> DataType:
    fields = tuple((field.name, type_of(field.type)) for field in dataclasses.fields(cls))
    return DataType(name, cls, merge and Behavior(merge), fields)


def type_of(cls: Any) -> DataType:
    for each in BUILT_IN.values():
        if each.python is cls:
            return each
    if isinstance(cls, type) and "_data_type" in vars(cls):
        return vars(cls)["_data_type"]
    raise AnimatError(
        f"{cls!r:.60} is not a data type; use float, int, bool, Vec, Other, Intention "
        "or a class marked with @subsumption.data_type"
    )


BUILT_IN = {
    "number": DataType("number", float, Behavior(mean)),
    "whole": DataType("whole", int, Behavior(larger)),
    "flag": DataType("flag", bool, Behavior(either)),
    "entity": DataType("entity", Other, Behavior(higher_one)),
}
BUILT_IN["vector"] = _composite("vector", Vec, blend)
BUILT_IN["intention"] = _composite("intention", Intention, higher_limbs)


class _PythonOnly:
    """Hides a user's method from the compiler, which would not notice when it was edited."""

    def __init__(self, member: Any) -> None:
        self._member = member

    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else self._member.__get__(instance, owner)


@dataclass_transform()
def data_type(cls: C) -> C:
    """Make a class of annotated fields into something that connections can carry.

    Its method `merge(self, higher)` says what two messages on one connection become.
    """
    hints = get_type_hints(cls)
    if not hints:
        raise AnimatError(f"the data type {cls.__name__} needs at least one annotated field")
    merge = getattr(cls, "merge", None)
    if merge and len(inspect.signature(merge).parameters) != 2:
        raise AnimatError(f"{cls.__name__}.merge must take (self, higher)")
    cls.__annotations__ = hints
    members: dict[str, Any] = {
        name: _PythonOnly(member)
        for name, member in vars(dataclass(cls)).items()
        if isinstance(member, property) or (inspect.isfunction(member) and name != "__init__")
    }
    defaults = {name: getattr(cls, name) for name in hints if hasattr(cls, name)}
    members |= {"__annotations__": hints, "__module__": cls.__module__, "__doc__": cls.__doc__}
    made: Any = struct(type(cls.__name__, (), members | defaults))
    made._data_type = _composite(cls.__name__, made, merge)
    # The cache of machine code tells classes apart by these.
    made._fields, made._field_defaults = made._data_type.fields, defaults
    return made
