"""Declaring a module: a function of `(me, ports)`, with the ports, state and settings that it has."""

import keyword
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from animat.behaviors.functions import Behavior
from animat.behaviors.other import Other
from animat.core.errors import AnimatError, UnknownName
from animat.core.vec import Vec
from animat.minds.subsumption.datatypes import BUILT_IN, DataType, type_of
from animat.minds.subsumption.intention import Intention
from animat.minds.subsumption.spec import ModuleSpec
from animat.model.values import NumberSource, initializer, number, sequence, whole

LONGEST_QUEUE = 1024


@dataclass(frozen=True)
class Queue:
    """State that is a list of at most `size` values, newest first. When it is full, the last drops off."""

    of: type
    size: int = 8


@dataclass(frozen=True)
class Named:
    """A setting that names a "template" or a "need", to pass to the methods of `me`."""

    what: str
    default: str | None = None


class Variable(NamedTuple):
    """A setting or a piece of state, with how each of its cells starts. A queue also has a `size`."""

    type: DataType
    starts: tuple[NumberSource, ...]
    size: int | None = None


class Interface(NamedTuple):
    inputs: dict[str, DataType]
    outputs: dict[str, DataType]
    state: dict[str, Variable | Named]
    settings: dict[str, Variable | Named]

    def check(self) -> None:
        names = [name for group in self for name in group]
        for name in names:
            if (
                not (isinstance(name, str) and name.isidentifier())
                or keyword.iskeyword(name)
                or name[0] == "_"
            ):
                raise AnimatError(f"{name!r} must be a Python name that starts with a letter")
            if names.count(name) > 1:
                raise AnimatError(f"the name {name!r} is used twice in one module")
        for name in (*self.state, *self.settings):
            if name in (*ModuleSpec.model_fields, "name"):
                raise AnimatError(f"the name {name!r} is taken, so no setting or state can have it")
        if any(isinstance(each, Variable) and each.size for each in self.settings.values()):
            raise AnimatError("a Queue is state, not a setting")


def _data_type(given: Any) -> DataType:
    if isinstance(given, str) and given not in BUILT_IN:
        raise UnknownName("data type", given, BUILT_IN)
    return BUILT_IN[given] if isinstance(given, str) else type_of(given)


def _variable(given: Any) -> Variable | Named:
    """From a type, which starts at zero, or from the value that it starts with."""
    if isinstance(given, Named):
        if given.what not in ("template", "need"):
            raise UnknownName("kind of name", given.what, ["template", "need"])
        return given
    if isinstance(given, Queue):
        return changed(Variable(type_of(given.of), (), 1), given.size)
    if isinstance(given, type | str):
        return Variable(_data_type(given), (NumberSource(0),) * _data_type(given).width)
    if isinstance(given, bool) or hasattr(given, "_data_type"):
        return changed(Variable(type_of(type(given)), ()), given)
    return changed(Variable(type_of(Vec if isinstance(given, list | tuple | Vec) else float), ()), given)


def changed(declared: Variable | Named, given: Any) -> Variable | Named:
    """The same variable with another value. Raises ValueError."""
    if isinstance(declared, Named):
        if not isinstance(given, str):
            raise ValueError(f"expected the name of a {declared.what}, got {given!r:.60}")
        return Named(declared.what, given)
    if declared.size:
        return declared._replace(size=whole(number(given, 1, LONGEST_QUEUE)))
    return declared._replace(starts=tuple(_starts(declared.type, spelled(given))))


def spelled(given: Any) -> Any:
    """A value as a scenario would give it."""
    if hasattr(given, "_data_type"):
        return {name: spelled(getattr(given, name)) for name, _ in given._data_type.fields}
    return given


def _starts(kind: DataType, given: Any) -> list[NumberSource]:
    if kind.python is Other or kind.python is Intention:
        raise ValueError(f"the type {kind.name} can't be given a value here")
    if kind.python is Vec:
        return [*map(initializer, [*sequence(given, (2, 3), "[x, y] or [x, y, z]"), 0][:3])]
    if kind.fields:
        if not isinstance(given, Mapping) or given.keys() != dict(kind.fields).keys():
            raise ValueError(f"expected the keys {', '.join(dict(kind.fields))}, got {given!r:.60}")
        return [start for name, field in kind.fields for start in _starts(field, given[name])]
    if kind.python is bool and not isinstance(given, bool):
        raise ValueError(f"expected true or false, got {given!r:.60}")
    if kind.python is int and isinstance(given, float):
        whole(given)
    return [initializer(float(given) if kind.python is bool else given)]


def declare(inputs: Any, outputs: Any, state: Any, settings: Any) -> Interface:
    groups = inputs, outputs, state, settings
    for title, group in zip(Interface._fields, groups, strict=True):
        if not isinstance(group, Mapping):
            raise AnimatError(f"{title} must be a dict by name, got {group!r:.60}")
    parsed: list[dict[str, Any]] = [{} for _ in groups]
    for into, group, parse in zip(
        parsed, groups, (_data_type, _data_type, _variable, _variable), strict=True
    ):
        for name, given in group.items():
            try:
                into[name] = parse(given)
            except (ValueError, AnimatError) as error:
                raise AnimatError(f"{name}: {error}") from None
    interface = Interface(*parsed)
    interface.check()
    return interface


class Module(Behavior):
    """A behavior that says for itself what ports it has."""

    def __init__(self, function: Callable[..., Any], compiled: bool, interface: Interface) -> None:
        super().__init__(function, compiled)
        if self.parameters != 2:
            raise AnimatError(f"to be a module, {self.name} must take (me, ports)")
        self.interface = interface


def module(
    *,
    inputs: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    state: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    compiled: bool = True,
) -> Callable[[Callable[..., Any]], Module]:
    """Mark a function of `(me, ports)` as a module. All that is declared here is an attribute of `ports`.

    `inputs` and `outputs` give data types by name. `state` gives starting values, types or a `Queue`.
    `settings` gives defaults, which each use of the module may replace.
    """
    interface = declare(inputs or {}, outputs or {}, state or {}, settings or {})
    return lambda function: Module(function, compiled, interface)
