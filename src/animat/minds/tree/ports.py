"""Binds ports to constants, to entries of the blackboard, and to what a scenario declares."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from animat import AnimatError
from animat.minds.tree.catalog import MOST_ENTRIES, NAMES, NodeKinds, PortType
from animat.minds.tree.state import NodeOp, PortSource, ValueType
from animat.minds.tree.syntax import word_in
from animat.plugins import number, unknown

NUMERIC = (ValueType.NUMBER, ValueType.FLAG)
ACCEPTED = {
    "number": NUMERIC,
    "whole": NUMERIC,
    "flag": (ValueType.FLAG,),
    "vector": (ValueType.VECTOR,),
    "entity": (ValueType.ENTITY,),
    "thing": (ValueType.ENTITY,),
    "place": (ValueType.VECTOR, ValueType.ENTITY),
    "any": tuple(ValueType),
}
DESCRIBED = {
    ValueType.NUMBER: "a number",
    ValueType.FLAG: "true or false",
    ValueType.ENTITY: "an entity",
    ValueType.VECTOR: "a vector",
}
# By the names of the types of traits and globals.
DECLARED = {each.name: each for each in ValueType} | dict.fromkeys(("WHOLE", "CATEGORY"), ValueType.NUMBER)
COUNTS = {"forever": -1, "all": -1}


class Bound(NamedTuple):
    """A port's source. `name` is that of the entry, the trait or whatever else it reads."""

    source: PortSource
    type: ValueType = ValueType.NUMBER
    name: str = ""
    number: int = 0  # where the scenario alone tells it
    value: tuple[float, ...] = ()
    choices: tuple[str, ...] = ()


def constant(given: Any) -> Bound:
    """Raises ValueError."""
    if isinstance(given, bool):
        return Bound(PortSource.CONSTANT, ValueType.FLAG, value=(float(given),))
    if not isinstance(given, list | tuple) and not hasattr(given, "x"):
        return Bound(PortSource.CONSTANT, value=(number(given),))
    if len(given) not in (2, 3):
        raise ValueError(f"expected [x, y] or [x, y, z], got {given!r:.60}")
    return Bound(PortSource.CONSTANT, ValueType.VECTOR, value=(*map(number, given), 0.0)[:3])


@dataclass
class Scope:
    """One use of a subtree, whose entries are its own unless they are remapped."""

    prefix: str = ""
    outer: "Scope | None" = None
    remapped: dict[str, Any] = field(default_factory=dict)
    shares_all: bool = False

    def resolve(self, given: Any) -> tuple[Any, str | None]:
        """Follow a value outward. Return what it ends as and, for a name, the entry that it may stand for."""
        if (word := word_in(given)) is None:
            return given, None
        if word.startswith("@"):
            return word[1:], word[1:]
        if self.outer and word in self.remapped:
            value = self.remapped[word]
            return self.outer.resolve(word if word_in(value) == "=" else value)
        return self.outer.resolve(word) if self.outer and self.shares_all else (word, self.prefix + word)


class PortBinder:
    """Its methods raise ValueError. `kinds` are the templates that must have what the tree reads."""

    def __init__(self, model: Any, kinds: list[int], nodes: NodeKinds) -> None:
        self._model, self._kinds = model, kinds
        self._functions = [name for name, it in nodes.items() if it.op is NodeOp.FUNCTION and not it.ports]
        self.entries: dict[str, Bound] = {}  # each with how it starts

    def declare(self, name: str, given: Any) -> None:
        """From its first value, or from its type."""
        types = {each.word: each for each in ValueType} | {"nobody": ValueType.ENTITY}
        if isinstance(given, str) and given not in types:
            raise ValueError(unknown("type", given, types))
        self._add(
            name, Bound(PortSource.NOTHING, types[given]) if isinstance(given, str) else constant(given)
        )

    def _add(self, name: str, start: Bound) -> None:
        if len(self.entries) == MOST_ENTRIES:
            raise ValueError(f"a blackboard may have at most {MOST_ENTRIES} entries")
        self.entries[name] = start

    def output(self, given: Any, scope: Scope, written: ValueType | None) -> Bound:
        """The first to write an entry declares it."""
        word, entry = scope.resolve(given)
        if entry is None:
            raise ValueError(f"it is an output, so it needs the name of an entry, and got {word!r:.60}")
        if entry not in self.entries:
            if word in self._model.globals or (
                self._is_own(word) and word in (*self._model.traits, *self._model.needs)
            ):
                raise ValueError(f"{word} is not on the blackboard, and only that can be set; use a function")
            if written is None:
                raise ValueError(unknown("entry", word, self.entries) + " (declare it under `blackboard`)")
            self._add(entry, Bound(PortSource.NOTHING, written))
        held = self.entries[entry].type
        if written not in (None, held):
            raise ValueError(f"it writes {DESCRIBED[written or held]}, but {word} holds {DESCRIBED[held]}")
        return Bound(PortSource.OUTPUT, held, entry)

    def input(self, port: PortType, given: Any, scope: Scope, choices: tuple[str, ...] = ()) -> Bound:
        word, entry = scope.resolve(given)
        if port.type in (*NAMES, "word"):
            return self._name(port.type, word)
        if entry is None:
            bound = constant(word)
        elif entry in self.entries:
            bound = Bound(PortSource.ENTRY, self.entries[entry].type, entry)
        elif word in choices:
            bound = constant(choices.index(word))._replace(name=word)
        elif word in COUNTS and port.default == COUNTS[word]:
            bound = constant(COUNTS[word])._replace(name=word)
        elif not (bound := self._in_world(word, port.type)):  # type: ignore[assignment]
            raise ValueError(unknown("choice", word, choices) if choices else self._unknown(word, scope))
        if bound.type not in (accepted := ACCEPTED[port.type]):
            wanted = " or ".join(DESCRIBED[each] for each in accepted[: 1 if accepted is NUMERIC else None])
            raise ValueError(f"it takes {wanted}, but {word!s:.60} is {DESCRIBED[bound.type]}")
        return bound

    def _unknown(self, word: str, scope: Scope) -> str:
        model, own = (
            self._model,
            [name for name in (*self._model.needs, *self._model.traits) if self._is_own(name)],
        )
        entries = (name.removeprefix(scope.prefix) for name in self.entries if name.startswith(scope.prefix))
        cause = unknown("name", word, [*entries, *own, *model.globals, *model.templates, *self._functions])
        if scope.outer and word in self.entries:
            return (
                cause + f" (a subtree has its own blackboard; give it `{word}: {word}`, or `autoremap: true`)"
            )
        return (
            cause
            if cause.guess
            else cause
            + " (it is no entry, template, global or function, and no trait or need of this creature)"
        )

    def _name(self, what: str, word: Any) -> Bound:
        if not isinstance(word, str):
            raise ValueError(f"expected a name, got {word!r:.60}")
        stimuli = self._model.scenario.stimuli
        known = {
            "template": self._model.templates,
            "function": self._functions,
            "stimulus": stimuli,
            "sound": [name for name in stimuli if stimuli[name].type == "sound"],
            "scent": [name for name in stimuli if stimuli[name].type != "sound"],
        }.get(what, [word])
        if word not in known:
            raise ValueError(unknown("function of (me)" if what == "function" else what, word, known))
        return Bound(PortSource.NAME, name=word)

    def _in_world(self, word: str, wanted: str) -> Bound | None:
        model = self._model
        if word in model.templates:
            return Bound(PortSource.HELD if wanted == "thing" else PortSource.NEAREST, ValueType.ENTITY, word)
        if word in model.globals:
            domain, cells = model.globals[word]
            return self._declared(PortSource.GLOBAL, word, domain, cells.start)
        if word in model.scenario.layers:
            return Bound(PortSource.LAYER, name=word)
        if word in self._functions:
            return Bound(PortSource.FUNCTION, name=word)
        if not self._is_own(word):
            return None
        if word in model.needs:
            return Bound(PortSource.NEED, name=word)
        return self._declared(PortSource.TRAIT, word, info := model.trait(word), info.index)

    def _is_own(self, word: str) -> bool:
        """Whether it is a need or a trait of all who have this tree."""
        try:
            return (word in self._model.needs or self._model.trait(word)) and all(
                self._model.has(kind, word) for kind in self._kinds
            )
        except AnimatError:
            return False

    def _declared(self, source: PortSource, word: str, info: Any, index: int) -> Bound:
        if info.type.name not in DECLARED:
            raise ValueError(f"{word} is {info.type.value}, which only a function can read")
        return Bound(source, DECLARED[info.type.name], word, index, choices=tuple(info.choices))
