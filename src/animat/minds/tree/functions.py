"""Users' functions as leaves: their parameters are their ports."""

import dis
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Generic, TypeVar

from animat import Other, Vec
from animat.minds.tree.catalog import REQUIRED, NodeKind, NodeKinds, PortType
from animat.minds.tree.handle import store_vector
from animat.minds.tree.state import NodeOp, ValueType, with_trees
from animat.plugins import Behavior, CustomAction, Indexed, Interaction, compose, inlined, struct

T = TypeVar("T")

TYPES = {
    "float": "number",
    "int": "whole",
    "bool": "flag",
    "Vec": "place",
    "tuple": "place",
    "Other": "entity",
    "Agent": "entity",
    "str": "word",
}
LARGEST = 1e15


class Out(Generic[T]):
    """Annotates a parameter of a leaf as an entry of the blackboard, whose `value` it can read and set.

    Write `Out[float]`, `Out[bool]`, `Out[Vec]` or `Out[Other]`. The last two may be None.
    """

    value: T


@inlined
def _checked(value: float) -> float:
    if not abs(value) <= LARGEST:
        raise ValueError("an entry of the blackboard was set to NaN or to an enormous number")
    return value


@inlined
def _entity(me: Any, who: float) -> Other | None:
    return Indexed(with_trees(me._s), me._row, me._worker, me._symbols).by_id(who)


@struct
class _Output:
    _me: Any
    _cell: int

    def _get(self, part: int) -> float:
        s = with_trees(self._me._s)
        return float(s.tree_cells[s.tree[self._me._row], self._cell + part])

    def _set(self, part: int, value: float) -> None:
        s = with_trees(self._me._s)
        s.tree_cells[s.tree[self._me._row], self._cell + part] = _checked(value)


@struct
class _NumberOutput(_Output):
    @property
    def value(self) -> float:
        return self._get(0)

    @value.setter
    def value(self, value: float) -> None:
        self._set(0, value)


@struct
class _FlagOutput(_Output):
    @property
    def value(self) -> bool:
        return self._get(0) != 0

    @value.setter
    def value(self, value: Any) -> None:
        self._set(0, 1.0 if value else 0.0)


@struct
class _EntityOutput(_Output):
    @property
    def value(self) -> Other | None:
        return _entity(self._me, self._get(0))

    @value.setter
    def value(self, value: Other | None) -> None:
        self._set(0, 0 if value is None else value.id)


@struct
class _VectorOutput(_Output):
    @property
    def value(self) -> Vec | None:
        return Vec(self._get(0), self._get(1), self._get(2)) if self._get(3) else None

    @value.setter
    def value(self, value: Vec | None) -> None:
        if value is None:
            self._set(3, 0.0)
        else:
            s = with_trees(self._me._s)
            _checked(abs(value.x) + abs(value.y) + abs(value.z))
            store_vector(s, s.tree[self._me._row], self._cell, value)


OUTPUTS = {
    ValueType.NUMBER: _NumberOutput,
    ValueType.FLAG: _FlagOutput,
    ValueType.ENTITY: _EntityOutput,
    ValueType.VECTOR: _VectorOutput,
}
READINGS = {
    ValueType.NUMBER: "float({0})",
    ValueType.FLAG: "bool({0} != 0)",
    ValueType.ENTITY: "entity(me, {0})",
    ValueType.VECTOR: "Vec(float({0}), float({1}), float({2}))",
}


def _port(parameter: inspect.Parameter) -> PortType:
    """One with no default reads what has its own name, unless the node says otherwise."""
    has_default = parameter.default is not parameter.empty and parameter.default is not None
    written = type(parameter.default) if has_default else ""
    written = written if parameter.annotation is parameter.empty else parameter.annotation
    words = re.findall(r"\w+", written if isinstance(written, str) else inspect.formatannotation(written))
    kind = next((TYPES[word] for word in reversed(words) if word in TYPES), "any")
    if "Out" in words:
        kind = {"place": "vector", "whole": "number"}.get(kind, kind)
        return PortType(parameter.name, kind, parameter.name, is_output=True)
    if kind == "whole" and parameter.annotation is parameter.empty:
        kind = "number"
    return PortType(parameter.name, kind, parameter.default if has_default else parameter.name)


def _interaction_ports(function: Interaction) -> tuple[PortType, PortType]:
    """Its target and its amount. One that it lacks has no name."""
    names = [*function.signature.parameters][1:]
    if isinstance(function, CustomAction):
        names = [""] * (not function.aimed) + names
    target, amount, *_ = [*names, "", ""]
    usual = function.usual_amount if isinstance(function, CustomAction) else 0
    return PortType(target, "entity", REQUIRED if target else None), PortType(amount, "number", usual)


def _kinds(known: Mapping[str, Behavior]) -> Iterator[NodeKind]:
    for name, function in known.items():
        if isinstance(function, Interaction):
            op = NodeOp.ACTION if isinstance(function, CustomAction) else NodeOp.INTERACTION
            yield NodeKind(name, op, _interaction_ports(function), ("do",), function=function)
        elif type(function) is Behavior and function.parameters:
            ports = tuple(map(_port, [*function.signature.parameters.values()][1:]))
            yield NodeKind(name, NodeOp.FUNCTION, ports, function=function)


def kinds_with(known: Mapping[str, Behavior]) -> NodeKinds:
    return NodeKinds(_kinds(known))


def is_question(function: Behavior) -> bool:
    """Whether each of its ways out returns a value, as in `return me.nearest("Fox")`."""
    for before, each in pairwise(dis.get_instructions(function.code)):
        returned = (
            each if each.opname == "RETURN_CONST" else before if each.opname == "RETURN_VALUE" else None
        )
        if returned and returned.opname.endswith("_CONST") and returned.argval is None:
            return False
    return True


def with_inputs(kind: NodeKind, given: Sequence[ValueType | str]) -> Behavior:
    """A function of `(me)` that calls a leaf. Each port is given as its type or, for a word, as that."""
    if not given:
        return kind.function
    scope = {"leaf": kind.function, "entity": _entity, "Vec": Vec, "with_trees": with_trees}
    arguments = []
    for at, (port, each) in enumerate(zip(kind.ports, given, strict=True)):
        cells = [f"inputs[{3 * at + part}]" for part in range(3)]
        if isinstance(each, str):
            scope[reading := f"given{at}"] = each
        elif port.is_output:
            scope[f"given{at}"], reading = OUTPUTS[each], f"given{at}(me, int({cells[0]}))"
        else:
            reading = ("int(round({0}))" if port.type == "whole" else READINGS[each]).format(*cells)
        arguments.append(reading)
    source = (
        "def composed(me):\n"
        "    inputs = with_trees(me._s).function_inputs[me._worker]\n"
        f"    return leaf(me, {', '.join(arguments)})"
    )
    return compose(kind.name, source, scope)
