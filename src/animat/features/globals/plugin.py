"""Starts, sets, checks and saves a world's globals."""

import zlib
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import Any, cast

import numpy as np
from pydantic import Field

from animat.core.errors import AnimatError, unknown
from animat.core.vec import Vec
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.names import Match
from animat.engine.patching.patch import Patch
from animat.engine.patching.values import converted, retyping
from animat.model.commands import Command
from animat.model.data import encode
from animat.model.declarations import UserTrait
from animat.model.domains import DATA, WORDS, TraitType
from animat.model.globals import GlobalKeys, GlobalValues
from animat.model.model import Model
from animat.model.object_traits import OrderedSet, fresh
from animat.model.problems import Invalid, Problem, blaming
from animat.model.sampler import Sampler
from animat.model.starts.rules import Draw
from animat.model.values import LARGEST, Distribution, Name
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System


class SetGlobals(Command):
    needs_components = False
    unhandled = "this world has no globals; its scenario would declare them under `globals`"

    globals: dict[Name, Any] = Field(description="New values for some of the scenario's globals.")

    def problems(self, model: Model, names: Collection[str]) -> Iterator[Problem]:
        for name, value in self.globals.items():
            try:
                if name not in model.globals:
                    raise ValueError(unknown("global", name, model.globals))
                model.globals[name].domain.check(value)
            except ValueError as error:
                yield ("globals", name), str(error)


def _is_superseded(patch: Patch, name: str, now: str, value: Any) -> bool:
    """Whether a global's declaration has changed, and it still has the one value that the old one gave."""
    old, new = (each.source["globals"][key] for each, key in ((patch.old, name), (patch.new, now)))
    declared: UserTrait = patch.old.scenario.globals[name]  # type: ignore[attr-defined]
    if old == new or declared.type is TraitType.ENTITY:
        return False
    if declared.start:
        if not (draw := Draw(declared.start, declared.domain, 0)).is_fixed:
            return False
        first = draw.options[0]
        return (
            encode(first) == value
            if declared.type in DATA
            else bool((value == declared.domain.stored(first)).all())
        )
    if declared.type in DATA:
        return bool(encode(DATA[declared.type]()) == value)
    parts = declared.parts
    return all(each.distribution is Distribution.FIXED for each in parts) and bool(
        (value == [each.first for each in parts]).all()
    )


class Globals(Plugin):
    name = "globals"
    scenario_keys = GlobalKeys
    command_specs = {"globals": SetGlobals}
    columns = GlobalValues

    @classmethod
    def problems(cls, model: Any, behaviors: Mapping[str, Any]) -> Iterator[Problem]:
        for name, declared in model.scenario.globals.items():
            path = ("globals", name)
            if not name.isidentifier() or not name[0].isalpha():
                yield path, "a global's name starts with a letter, and has only letters, digits and _"
            elif declared.type is TraitType.AGENT_ORDER:
                yield path, "the agent order is no global; read world.turns"
            elif declared.start and (declared.start.ask or declared.start.use):
                yield path, "a global starts with a value or a draw of its own; to change it, override it"

    @classmethod
    def configure(cls, s: GlobalValues, model: Model) -> None:
        s.resize(global_cells=max((each.cells.stop for each in model.globals.values()), default=0))

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state, self._globals = cast(GlobalValues, engine.state), engine.model.globals
        # Text and collections as they were when last checked. Live code changes `global_objects` in place.
        self._checked: dict[str, Any] = {}

    def start(self) -> None:
        for name, declared in self.engine.model.scenario.globals.items():
            with blaming(("globals", name)):
                self._draw(name, declared)

    def _draw(self, name: str, declared: UserTrait) -> None:
        """With neither a value nor a draw, it is zero or empty."""
        seed, label, parts = self.engine.state.seed, -1 - zlib.crc32(name.encode()), declared.parts
        cells = self._state.global_cells[self._globals[name].cells]
        if declared.start:
            value = Draw(declared.start, declared.domain, label).values(seed, 0, np.zeros(1, np.int64))[0]
            self._store(name, self._resolved(name, value))
        elif declared.type in DATA:
            self._store(name, DATA[declared.type]())
        elif all(part.distribution is Distribution.FIXED for part in parts):
            cells[:] = [part.first for part in parts]
        else:
            for part, places in zip(parts, np.arange(len(cells)).reshape(len(parts), -1), strict=True):
                cells[places] = Sampler(part, label).draw(seed, 0, places)

    def get(self, name: str) -> Any:
        """A copy of one. An entity is given by its id."""
        domain, place = self._globals[name]
        cells = self._state.global_cells[place]
        match domain.type:
            case TraitType.NUMBER:
                return cells.item()
            case TraitType.WHOLE | TraitType.ENTITY:
                return int(cells.item())
            case TraitType.FLAG:
                return bool(cells.item())
            case TraitType.CATEGORY:
                return domain.choices[int(cells.item())]
            case TraitType.VECTOR:
                return Vec(*cells.tolist())
            case TraitType.ARRAY:
                return cells.reshape(domain.shape).copy()
        return fresh(self._state.global_objects[name])

    def commands(self) -> Handlers:
        return {SetGlobals: self._set}

    def _set(self, command: SetGlobals) -> None:
        if problems := list(command.problems(self.engine.model, ())):
            raise Invalid(problems)
        checked = {name: self._globals[name].domain.check(value) for name, value in command.globals.items()}
        for name, value in {name: self._resolved(name, value) for name, value in checked.items()}.items():
            self._store(name, value)

    def _resolved(self, name: str, value: Any) -> Any:
        is_entity = self._globals[name].domain.type is TraitType.ENTITY
        return self.engine.lookup.id_of(value) if is_entity and value != 0 else value

    def _store(self, name: str, value: Any) -> None:
        domain, place = self._globals[name]
        if domain.type in DATA:
            self._checked[name], self._state.global_objects[name] = value, fresh(value, OrderedSet)
        else:
            self._state.global_cells[place] = domain.stored(value)

    def systems(self) -> Iterator[System]:
        if self._checked:
            yield System("checking globals", Stage.REVIEW, self._check_objects)

    def _check_objects(self) -> list[AnimatError]:
        """One that was given what no snapshot can hold gets its last value back."""
        failures = []
        for name, value in self._checked.items():
            try:
                value = self._globals[name].domain.check(encode(self._state.global_objects[name]))
            except ValueError as error:
                failures.append(AnimatError(f"on tick {self.engine.state.tick}, the global {name}: {error}"))
            self._store(name, value)
        return failures

    def save(self, strict: bool = True) -> dict[str, Any]:
        return {name: encode(value) for name, value in self._checked.items()}

    def restore(self, stored: dict[str, Any]) -> None:
        for name, (domain, place) in self._globals.items():
            cells = self._state.global_cells[place]
            most = len(domain.choices) - 1 if domain.choices else LARGEST
            if domain.type in DATA:
                self._store(name, domain.check(stored[name]))
            elif not domain.shape and not (np.abs(cells) <= most).all():
                raise ValueError(f"the global {name} is out of range")

    @classmethod
    def dimensions(cls, model: Model, behaviors: Any) -> dict[str, Any]:
        return {"global_cells": Match.BY_HOOK}

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any] | None) -> dict[str, Any]:
        old, new = patch.old.globals, patch.new.globals
        names, kept = patch.match("globals", old, new), dict[str, Any]()
        for name, (domain, place) in old.items():
            if cause := retyping(domain, new[names[name]].domain) if name in names else "it is gone":
                patch.lose(f"globals.{name}", f"{cause}, and the save has its value")
                continue
            value = (saved or {})[name] if domain.type in DATA else patch.columns["global_cells"][place]
            if _is_superseded(patch, name, names[name], value):
                continue
            if domain.type in DATA:
                kept[names[name]] = value
            else:
                cells, unfit = converted(
                    patch, f"globals.{name}", value[None], domain, new[names[name]].domain
                )
                kept |= {} if unfit[0] else {names[name]: cells[0]}
        cells = np.zeros(patch.after.sizes.get("global_cells", 0))
        for name, (domain, place) in new.items():
            cells[place] = 0 if domain.type in DATA else kept.get(name, 0)
        patch.put("global_cells", cells)
        for name in new.keys() - kept.keys():
            patch.afterward(partial(cls.of(patch.engine)._draw, name, patch.new.scenario.globals[name]))  # type: ignore[attr-defined]
        return {
            name: kept.get(name, encode(DATA[domain.type]()))
            for name, (domain, _) in new.items()
            if domain.type in DATA
        }

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        scenario["globals"] = {name: self._declaration(name) for name in self._globals}

    def _declaration(self, name: str) -> dict[str, Any]:
        """One that starts with its present value."""
        domain, value, lookup = self._globals[name].domain, self.get(name), self.engine.lookup
        if domain.type is TraitType.ENTITY:
            value = lookup.names.get(value, value) if value and lookup.lives(value) else "nobody"
        keys = {"type": WORDS[domain.type], "value": encode(value)}
        keys |= {key: end for key, end in (("min", domain.least), ("max", domain.most)) if abs(end) < LARGEST}
        return keys | ({"one_of": list(domain.choices)} if domain.choices else {})
