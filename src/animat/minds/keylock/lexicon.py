"""The names that all of a world's key-lock minds share, so that a key means the same to whoever gets it."""

from collections.abc import Iterator
from functools import cached_property
from typing import cast

from animat.behaviors.functions import Behavior
from animat.behaviors.program import Program
from animat.behaviors.signatures import Known as Behaviors
from animat.minds.keylock.spec import Executable, ExportedKeys, KeyLockMind, KeySpec
from animat.minds.keylock.state import BuiltInField, Op
from animat.model.definitions import Names
from animat.model.domains import TraitType
from animat.model.model import Model

OBJECT = BuiltInField.OBJECT.word
RANGE = ("above", "below")
# For each role: its built-ins, with the settings that each needs and those that it may have.
BUILT_INS: dict[str, dict[str, tuple[tuple[str, ...], tuple[str, ...]]]] = {
    "sensor": {
        "input": ((), ()),
        "time": (("day",), ("between",)),
        "tile": ((), ()),
        "need": (("of",), RANGE),
        "trait": (("of",), RANGE),
        "chance": (("odds",), ()),
        "sight": ((), ("of", *RANGE)),
        "hearing": (("of",), RANGE),
        "smell": (("of",), RANGE),
    },
    "router": {"relay": ((), ("of",))},
    "action": {
        "move": ((), ("by", "steer")),
        "go_to": ((), ("of", "at", "within")),
        "follow": (("of",), ()),
        "flee": (("of",), ()),
        "eat": (("of",), ()),
        "wait": ((), ("ticks",)),
        "emit": (("name",), ("intensity",)),
        "signal": ((), ("name", "of")),
        "spawn": (("name",), ("of", "at", "within", "count")),
        "give": (("of",), ("to",)),
        "copy": (("of",), ("to",)),
        "swap": (("of", "gets"), ("to",)),
    },
    "goal": {"goal": ((), ("of", "patience", "resumes"))},
}
PLACE = ("x", "y", "distance")
SENSED = {Op.SIGHT: ("who", *PLACE), Op.HEARING: ("who", *PLACE, "value"), Op.SMELL: (*PLACE, "value")}
TRADES = (Op.GIVE, Op.COPY, Op.SWAP)


def op_of(each: Executable) -> Op:
    return Op[each.does.upper()] if each.does in BUILT_INS[each.role] else Op.CALL


def subject_key(each: Executable) -> str | None:
    return None if each.role == "sensor" else each.of


def top_level(spec: KeyLockMind) -> list[str]:
    """The executables that are in no goal."""
    members = {name for each in spec.executables.values() for name in each.members}
    return [name for name in spec.executables if name not in members]


class Lexicon:
    def __init__(self, model: Model, behaviors: Behaviors) -> None:
        self.model, self.behaviors = model, behaviors
        minds = (spec.mind_of(KeyLockMind) for spec in model.specs)
        self.designs = {kind: mind for kind, mind in enumerate(minds) if mind}
        self.executables = [each for mind in self.designs.values() for each in mind.executables.values()]
        self.declarations = [pair for mind in self.designs.values() for pair in mind.keys.items()]
        self._first = dict(reversed(self.declarations))
        self.keys = Names("key", (key for mind in self.designs.values() for key in mind.introduced))
        self.fields_of: dict[str, dict[str, None]] = {key: {} for key in self.keys}
        self.choices: dict[str, list[str]] = {}
        for key, declared in self.declarations:
            self.fields_of[key] |= dict.fromkeys(declared.fields)
            for field, words in declared.fields.items():
                self.choices.setdefault(field, []).extend(words)
        self._infer_fields()
        self.fields = Names("field", [*(each.word for each in BuiltInField), *self._all_fields()])
        self.words = Names("word", ["", *(word for words in self.choices.values() for word in words)])
        self._programs: dict[Behavior, Program] = {}

    def _all_fields(self) -> Iterator[str]:
        return (field for fields in self.fields_of.values() for field in fields)

    def _infer_fields(self) -> None:
        """A key has the fields that its makers put in it. One that no built-in makes can carry any object."""
        mechanical = {key for each in self.executables if op_of(each) is not Op.CALL for key in each.makes}
        by_hand = {key for each in self.executables if op_of(each) is Op.CALL for key in each.makes}
        by_hand |= {key for key, declared in self.declarations if declared.from_game}
        for key in self.keys:
            if key in by_hand or key not in mechanical:
                self.fields_of[key][OBJECT] = None
        count = -1
        while count != (count := len(list(self._all_fields()))):
            for each in self.executables:
                sensed = PLACE if self.senses_a_place(each) else SENSED.get(op_of(each), ())
                passed = self.fields_of.get(subject_key(each) or "", {}) if op_of(each) is Op.RELAY else {}
                for key in each.makes:
                    self.fields_of[key] |= dict.fromkeys([*sensed, *passed, *each.payload])
                for key in each.fails:
                    self.fields_of[key] |= dict.fromkeys(each.payload)

    def senses_a_place(self, each: Executable) -> bool:
        info = self.model.traits.get(each.of or "")
        return op_of(each) is Op.TRAIT and info is not None and info.type is TraitType.VECTOR

    @cached_property
    def narrator(self) -> str | None:
        """The name of the first in the population that is one."""
        narrators = {self.model.templates.order[kind] for kind, mind in self.designs.items() if mind.narrator}
        founders, dead = self.model.founders, cast(ExportedKeys, self.model.scenario).narrator
        # Trades go to the first narrator, even once it is dead.
        first = [dead] if dead and dead in founders and not founders[dead][0] else []
        return next((name for name in (*first, *founders) if founders[name][1] in narrators), None)

    def key_spec(self, spec: KeyLockMind, key: str) -> KeySpec:
        """A mind that says nothing about a key takes the word of the first that does."""
        return spec.keys.get(key) or self._first.get(key) or KeySpec()

    def program(self, name: str | None) -> Program | None:
        behavior = self.behaviors.get(name or "")
        if behavior and behavior not in self._programs:
            self._programs[behavior] = Program(behavior)
        return self._programs[behavior] if behavior else None

    def spoken(self, each: Executable) -> set[str]:
        """The words in an executable's function."""
        program = self.program(each.does) if op_of(each) is Op.CALL else None
        return program.words if program else set()

    def reads(self, each: Executable) -> list[str]:
        """The keys that an executable looks at, apart from its locks."""
        named = [subject_key(each), each.to, each.gets, *each.steer, *each.takes, *sorted(self.spoken(each))]
        return [key for key in named if key and key in self.keys]

    def keys_of(self, spec: KeyLockMind) -> list[str]:
        """The keys that a mind has a place for."""
        used = set(spec.keys)
        for each in spec.executables.values():
            used.update(each.makes, each.fails, self.reads(each), (leaf.key for leaf, _ in each.leaves))
        return [key for key in self.keys if key in used]

    def encode(self, value: float | str) -> float:
        return float(self.words[value]) if isinstance(value, str) else value

    def decode(self, field: str, value: float) -> float | int | str:
        if self.choices.get(field):
            return self.words.order[int(value)] if 0 <= value < len(self.words) else ""
        return int(value) if field == BuiltInField.WHO.word else value
