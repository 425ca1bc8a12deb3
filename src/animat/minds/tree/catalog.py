"""The kinds of node: their ports, how many children they take, and their names in XML."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from animat.minds.tree.state import NodeOp, Relation

MOST_NODES = 1024
MOST_LEVELS = 64
MOST_ENTRIES = 256
MOST_PORTS = 16
REQUIRED: Any = ...
FOREVER = -1


class PortType(NamedTuple):
    """`type` is number, flag, vector, entity, any, or one of those below.

    A place is a vector or an entity. For an entity, a template stands for the nearest in sight, and for a
    thing, for the first that is held. The types in NAMES take a name of that kind, and a word takes any.
    """

    name: str
    type: str
    default: Any = REQUIRED
    is_output: bool = False
    xml: str = ""  # its name there, if that differs


NAMES = ("template", "sound", "scent", "stimulus", "signal", "function")


@dataclass(frozen=True)
class NodeKind:
    """The first port can be given without its name. `uses` are the members of `me` that it stands for."""

    name: str
    op: NodeOp
    ports: tuple[PortType, ...] = ()
    uses: tuple[str, ...] = ()
    xml: str = ""  # the element, if BehaviorTree.CPP has this node itself
    function: Any = None

    @property
    def children(self) -> range:
        """How many it can have."""
        if self.op in (NodeOp.WHEN, NodeOp.IF_THEN_ELSE):
            return range(2, 4)
        if self.op >= NodeOp.SUBTREE:
            return range(1)
        return range(1, 2 if self.op >= NodeOp.INVERT else sys.maxsize)

    @property
    def is_condition(self) -> bool:
        return NodeOp.CHECK <= self.op < NodeOp.FUNCTION

    @property
    def element(self) -> str:
        return self.xml or (self.name if self.function else self.name.title().replace("_", ""))


def _kind(name: str, *ports: PortType, uses: str = "", xml: str = "") -> NodeKind:
    return NodeKind(name, NodeOp[name.upper()], ports, tuple(uses.split()), xml)


def _duration(xml: str) -> tuple[PortType, PortType]:
    return PortType("seconds", "number", None, xml=xml), PortType("ticks", "number", None)


def _output(name: str, type: str) -> PortType:
    return PortType(name, type, None, is_output=True)


# The bounds of `check`, by their symbols.
BOUNDS = {"<": "below", ">": "above", "<=": "at_most", ">=": "at_least", "==": "equals", "!=": "is_not"}
RELATIONS = {
    "below": Relation.BELOW,
    "above": Relation.ABOVE,
    "at_most": Relation.BELOW | Relation.EQUAL,
    "at_least": Relation.ABOVE | Relation.EQUAL,
    "equals": Relation.EQUAL,
    "is_not": Relation.BELOW | Relation.ABOVE,
}
_ENTRY = PortType("entry", "any", is_output=True, xml="output_key")

_KINDS = (
    _kind("sequence", xml="Sequence"),
    _kind("fallback", xml="Fallback"),
    _kind("reactive_sequence", xml="ReactiveSequence"),
    _kind("reactive_fallback", xml="ReactiveFallback"),
    _kind("sequence_with_memory", xml="SequenceWithMemory"),
    _kind("fallback_with_memory"),
    _kind(
        "parallel",
        PortType("success", "number", FOREVER, xml="success_count"),
        PortType("failure", "number", 1, xml="failure_count"),
        xml="Parallel",
    ),
    _kind("random"),
    _kind("utility", PortType("commitment", "number", 0)),
    _kind("when", xml="WhileDoElse"),
    _kind("if_then_else", xml="IfThenElse"),
    _kind("invert", xml="Inverter"),
    _kind("force_success", xml="ForceSuccess"),
    _kind("force_failure", xml="ForceFailure"),
    _kind("repeat", PortType("times", "number", FOREVER, xml="num_cycles"), xml="Repeat"),
    _kind("retry", PortType("times", "number", FOREVER, xml="num_attempts"), xml="RetryUntilSuccessful"),
    _kind("timeout", *_duration("msec"), xml="Timeout"),
    _kind("delay", *_duration("delay_msec"), xml="Delay"),
    _kind("cooldown", *_duration("msec")),
    _kind("on_halt", PortType("run", "function")),
    _kind("score", PortType("of", "number"), PortType("times", "number", 1), PortType("plus", "number", 0)),
    _kind("subtree", PortType("subtree", "word", xml="ID"), xml="SubTree"),
    _kind("check", PortType("of", "any"), *(PortType(bound, "any", None) for bound in RELATIONS)),
    _kind(
        "see",
        PortType("of", "template"),
        PortType("within", "number", None),
        _output("into", "entity"),
        _output("at", "vector"),
        uses="nearest",
    ),
    _kind("near", PortType("of", "place"), PortType("within", "number", 1)),
    _kind(
        "hear",
        PortType("of", "sound"),
        PortType("above", "number", 0),
        _output("into", "entity"),
        _output("at", "vector"),
    ),
    _kind("smell", PortType("of", "scent"), PortType("above", "number", 0), _output("at", "vector")),
    _kind("holding", PortType("of", "thing"), _output("into", "entity")),
    _kind("chance", PortType("odds", "number")),
    _kind("time", PortType("after", "number"), PortType("before", "number"), PortType("day", "number")),
    _kind("go_to", PortType("place", "place"), PortType("within", "number", 0), uses="go_to"),
    _kind("follow", PortType("target", "entity"), uses="follow"),
    _kind("flee", PortType("of", "place"), PortType("until", "number", None)),
    _kind("move", PortType("by", "vector")),
    _kind("face", PortType("place", "place"), uses="face"),
    _kind("stop", uses="stop"),
    _kind("wait", *_duration("msec"), xml="Sleep"),
    _kind("eat", PortType("target", "entity"), uses="eat"),
    _kind("pick_up", PortType("target", "entity")),
    _kind("put_down", PortType("thing", "thing", None)),
    _kind("give", PortType("thing", "thing"), PortType("to", "entity")),
    _kind("emit", PortType("of", "stimulus"), PortType("intensity", "number", 1), uses="emit"),
    _kind("signal", PortType("of", "signal"), PortType("value", "number", 0), uses="signal"),
    _kind("spawn", PortType("of", "template"), uses="spawn"),
    _kind("reproduce", uses="reproduce"),
    _kind("die", uses="die"),
    _kind("set", _ENTRY, PortType("value", "any"), xml="SetBlackboard"),
    _kind("add", _ENTRY._replace(type="number", xml=""), PortType("value", "number", 1)),
    _kind("clear", _ENTRY._replace(xml="key"), xml="UnsetBlackboard"),
    _kind("succeed", xml="AlwaysSuccess"),
    _kind("fail", xml="AlwaysFailure"),
    _kind("idle"),
    _kind("mind", PortType("mind", "word", None), uses="stop"),
)
STOCK = {kind.name: kind for kind in _KINDS}
SYNONYMS = {
    "selector": "reactive_fallback",
    "if": "when",
    "not": "invert",
    "weight": "score",
    "need": "check",
    "trait": "check",
}


def folded(name: str) -> str:
    return re.sub("[_ ]", "", name).casefold()


class NodeKinds(dict[str, NodeKind]):
    """By name. A user's function takes the place of a stock leaf of its name."""

    def __init__(self, functions: Iterable[NodeKind]) -> None:
        super().__init__(STOCK | {word: replace(STOCK[name], name=word) for word, name in SYNONYMS.items()})
        self.update((each.name, each) for each in functions if self.get(each.name, each).op >= NodeOp.CHECK)
        self._by_element = {folded(name): kind for name, kind in self.items()}
        self._by_element |= {folded(kind.xml): kind for kind in _KINDS if kind.xml}
        self._by_element[folded("KeepRunningUntilFailure")] = STOCK["repeat"]

    def of_element(self, tag: str) -> NodeKind | None:
        """Case and underscores don't count, so <IsDoorOpen> finds is_door_open."""
        return self.get(tag) or self._by_element.get(folded(tag))
