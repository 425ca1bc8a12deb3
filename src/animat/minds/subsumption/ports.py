"""Builds the class behind a module's `ports`, with a property for each name that it declared."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, NoReturn

from animat.behaviors.functions import compose
from animat.core.errors import AnimatError, UnknownName
from animat.core.structs import struct
from animat.minds.subsumption.datatypes import DataType, signed
from animat.minds.subsumption.state import copy, with_nets


class Member(NamedTuple):
    """`role` is input, output, state, setting, queue, or word for a setting that is a name."""

    name: str
    role: str
    type: DataType | None = None
    at: int = 0
    word: str | None = None


@struct
class _Ports:
    _me: Any
    _cells: Any


@struct
class _Queue:
    """A subclass for each data type has `_width`, `_load` and `_store`."""

    _me: Any
    _cells: Any
    _at: int

    def _fixed(self, part: int) -> int:
        """Its size and place come from the scenario, so that no saved file can move them."""
        s = with_nets(self._me._s)
        return int(s.cell_starts[s.kind[self._me._row], self._at + part].first)

    def _place(self: Any, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise IndexError("the queue has nothing at that index")
        return self._fixed(2) + self._width * (index if index >= 0 else index + len(self))

    def __len__(self) -> int:
        return int(min(max(self._cells[self._at], 0.0), self._fixed(1)))

    def __bool__(self) -> bool:
        return len(self) > 0

    def __getitem__(self: Any, index: int) -> Any:
        return self._load(self._place(index))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def replace(self: Any, index: int, value: Any) -> None:
        self._store(self._place(index), value)

    def push(self: Any, value: Any) -> None:
        """Add a value at the front."""
        length = min(len(self) + 1, self._fixed(1))
        self._store(self._fixed(2) + self._width * (length - 1), value)
        self._cells[self._at] = length
        self.promote(length - 1)

    def promote(self: Any, index: int) -> None:
        """Move a value to the front."""
        cells, width = self._cells, self._width
        for at in range(self._place(index) + width - 1, self._fixed(2) + width - 1, -1):
            cells[at], cells[at - width] = cells[at - width], cells[at]

    def remove(self: Any, index: int) -> None:
        at = self._place(index)
        copy(self._cells, at + self._width, at, self._place(-1) - at)
        self._cells[self._at] = len(self) - 1


def _method(parameters: str, body: str, kind: DataType) -> Any:
    source = f"def composed(self{parameters}):\n    me, c = self._me, self._cells\n    {body}"
    return compose("ports", source, kind.scope).function


def _reading(kind: DataType, at: int | str, condition: str) -> str:
    return f"return {kind.load(at)} if {condition} else None" if condition else f"return {kind.load(at)}"


def _reading_state(kind: DataType, at: int | str) -> str:
    return _reading(kind, at, " and ".join(kind.conditions(at)))


@cache
def _queue_of(kind: DataType) -> Any:
    members = {
        "_width": _constant(kind.width),
        "_load": _method(", at", _reading_state(kind, "at"), kind),
        "_store": _method(", at, value", kind.store("at"), kind),
    }
    return struct(type(signed("Queue", kind), (_Queue,), members))


def _constant(value: Any) -> property:
    return property(lambda self: value)


def _property(member: Member) -> property:
    _, role, kind, at, word = member
    if kind is None:
        return _constant(word)
    if role == "queue":
        queue = _queue_of(kind)
        return property(lambda ports: queue(ports._me, ports._cells, at))
    if role == "input" and kind.python is bool:
        return property(_method("", f"return bool({kind.present(at)} and {kind.load(at + 1)})", kind))
    if role in ("input", "output"):
        reading = _reading(kind, at + 1, kind.present(at))
        forget, store = f"c[{at}] = 0.0", f"{kind.store(at + 1)}; c[{at}] = 1.0"
    else:
        reading, store = _reading_state(kind, at), kind.store(at)
        forget = "; ".join(f"c[{at + step}] = 0.0" for step in range(kind.width)) * bool(kind.conditions(at))
    writing = f"if value is None: {forget}\n    else: {store}" if forget else store
    setter = _method(", value", writing, kind) if role in ("output", "state") else None
    return property(_method("", reading, kind), setter)


@cache
def ports_class(members: tuple[Member, ...]) -> type:
    roles = {member.name: member.role for member in members}

    def missing(ports: Any, name: str) -> NoReturn:
        raise AttributeError(name) if name.startswith("_") else UnknownName("port", name, roles)

    def assign(ports: Any, name: str, value: Any) -> None:
        if not name.startswith("_") and roles.get(name) not in ("output", "state"):
            raise AnimatError(f"{name} is read-only") if name in roles else UnknownName("port", name, roles)
        object.__setattr__(ports, name, value)

    properties = {member.name: _property(member) for member in members}
    guards = {"__getattr__": missing, "__setattr__": assign}
    return struct(type(signed("Ports", members), (_Ports,), properties | guards))
