"""What the key-lock mind adds to the engine. The rest is imported only by a scenario that has one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from animat.behaviors.binding import Library
from animat.behaviors.mind import MindRunner
from animat.behaviors.signatures import Known
from animat.core.columns import Array
from animat.core.errors import unknown
from animat.minds.keylock.commands import AddKey, DropKey, Input, TradeKey
from animat.minds.keylock.spec import ExportedKeys, KeyLockMind
from animat.minds.keylock.state import KeyLocks
from animat.model.lookup import EntityLookup
from animat.model.model import Model
from animat.model.problems import Problem
from animat.runtime.plugin import Plugin

if TYPE_CHECKING:
    from animat.engine.engine import Engine
    from animat.minds.keylock.mind import KeyLock


class KeyLockPlugin(Plugin):
    name = "keylock"
    mind = KeyLockMind
    scenario_keys = ExportedKeys
    stock_minds = {"keylock_forager": Path(__file__).with_name("forager.yaml")}
    command_specs = {"input": Input, "add_key": AddKey, "drop_key": DropKey, "trade_key": TradeKey}
    columns = KeyLocks
    events = {"key": {"key": str, "held": bool}}
    panels = {"KeyLockReasons": Path(__file__).with_name("panel.js")}

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(spec.mind_of(KeyLockMind) for spec in model.specs)

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        departed, narrator = model.scenario.departed, cast(ExportedKeys, model.scenario).narrator
        if narrator not in (None, *departed):
            yield ("narrator",), unknown("departed name", narrator, departed)

    @classmethod
    def mind_problems(cls, spec: KeyLockMind, model: Model, behaviors: Known) -> Iterable[Problem]:
        from animat.minds.keylock.checks import problems

        return problems(spec, model, behaviors)

    @classmethod
    def extend_schema(cls, deriver: Any) -> None:
        from animat.minds.keylock import schema

        deriver.validators |= schema.VALIDATORS
        deriver.handwritten |= schema.DEFINITIONS

    @classmethod
    def make_mind(cls, spec: KeyLockMind, library: Library, lookup: EntityLookup) -> MindRunner:
        from animat.minds.keylock.mind import KeyLock

        return KeyLock(library, lookup)

    def __init__(self, engine: "Engine") -> None:
        super().__init__(engine)
        minds = engine.phase_table.minds
        self.keylock = cast("KeyLock", next(minds[each] for each in minds if each.type == self.name))
        self._payloads, self.keylock.host.engine = self.keylock.payloads, engine

    def commands(self) -> Mapping[type, Callable[[Any], object]]:
        return dict.fromkeys(self.command_specs.values(), self.keylock.host.apply)

    def save(self, strict: bool = True) -> Any:
        return self._payloads.export(self.engine.lookup.label, strict)

    def restore(self, stored: Any) -> None:
        self._payloads.restore(stored)

    @classmethod
    def dimensions(cls, model: Model, behaviors: Any) -> dict[str, Any]:
        from animat.minds.keylock.patching import DIMENSIONS

        return DIMENSIONS

    @classmethod
    def patch(cls, patch: Any, saved: Any) -> Any:
        from animat.minds.keylock.patching import KeyCarrier

        if cls.name in patch.engine.plugins:
            KeyCarrier(patch, cls.of(patch.engine).keylock).carry()
        return saved

    def adopt(self, original: Self) -> None:
        self._payloads.adopt(original._payloads)

    @property
    def objects(self) -> dict[int, Any]:
        return self._payloads.objects

    def hints(self, thorough: bool = True) -> Iterable[str]:
        return self.keylock.hints() if thorough else ()

    def shadings(self) -> Mapping[str, Callable[[Array], tuple[Array, list[str]]]]:
        from animat.minds.keylock.census import keyholders

        lexicon = self._payloads.lexicon
        keys = sorted(
            (-key.lasts, name) for mind in lexicon.designs.values() for name, key in mind.keys.items()
        )
        return {
            f"key {name}": partial(keyholders, self.engine.state, lexicon.keys[name])
            for lasts, name in keys
            if -lasts > 1
        }

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        scenario.pop("narrator", None)
        if gone:
            scenario["departed"] = {
                name: of for name, (_, of) in self.engine.model.founders.items() if name in gone
            }
        if (narrator := self._payloads.lexicon.narrator) in gone:
            scenario["narrator"] = narrator
