"""The command that changes params."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from pydantic import Field, JsonValue

from animat.behaviors.functions import Behavior
from animat.behaviors.reach import Reach, reading_of
from animat.core.errors import AnimatError, unknown
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.features.params.ranges import Effect, ParamRange, Slider
from animat.features.scripts.plugin import script_of
from animat.model.commands import Command
from animat.model.problems import Invalid, Problem
from animat.model.values import Name, Spec, flag, number
from animat.runtime.plugin import Plugin

# These sections only say how a world begins, so what `$name` put there is never out of date.
BEGINNINGS = ("population", "layers", "globals")
KINDS: dict[type, str] = {str: "text", list: "a list", dict: "keys and values"}


class ParamKeys(Spec):
    ranges: dict[Name, ParamRange] = Field(
        {}, description="Written by loading: the range of each param that declares one."
    )
    substituted: dict[Name, list[str]] = Field(
        {}, description="Written by loading: for each param, places where its `$name` stood."
    )


def _like(old: Any, given: Any) -> Any:
    """A value for a param that is now `old`. A whole number stays one if it can. Raises ValueError."""
    if isinstance(old, bool):
        return flag(given)
    if isinstance(old, int | float):
        value = number(given)
        return int(given) if isinstance(old, int) and value.is_integer() else value
    if type(old) in KINDS and type(given) is not type(old):
        raise ValueError(f"expected {KINDS[type(old)]}, got {given!r:.60}")
    return given


def _words_of(script: Behavior | None) -> set[str]:
    return {word for each in Reach([script] if script else []).functions for word in reading_of(each).words}


def _fixed_at_load(name: str, place: str) -> str:
    return (
        f"${name} was filled in at {place} when the scenario was loaded, and would keep its value there; "
        f"read me.params.{name} in a behavior instead, or patch or restart with the override params.{name}"
    )


class SetParams(Command):
    needs_components = False

    params: dict[Name, JsonValue] = Field(description="New values for some of the scenario's params.")

    def problems(self, model: Any, names: Collection[str]) -> Iterator[Problem]:
        known = model.scenario.params
        for name, value in self.params.items():
            if name not in known:
                yield ("params", name), unknown("param", name, known)
                continue
            try:
                changes = _like(known[name], value) != known[name]
            except ValueError as error:
                yield ("params", name), str(error)
                continue
            places = model.scenario.substituted.get(name, ()) if changes else ()
            if lasting := [place for place in places if not place.startswith(BEGINNINGS)]:
                yield ("params", name), _fixed_at_load(name, lasting[0])


class Params(Plugin):
    name = "params"
    always = True
    scenario_keys = ParamKeys
    command_specs = {"params": SetParams}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._model: Any = engine.model
        self._library = engine.phase_table.library
        self.values = dict(self._model.scenario.params)

    @property
    def sliders(self) -> dict[str, Slider]:
        found, scenario = {}, self._model.scenario
        for name, value in scenario.params.items():
            places = tuple(scenario.substituted.get(name, ()))
            if isinstance(value, bool):
                found[name] = Slider(0, 1, 1, self._effect(name, places), places)
            elif isinstance(value, int | float) and (limits := scenario.ranges.get(name)):
                step = limits.step_for(value)
                found[name] = Slider(limits.min, limits.max, step, self._effect(name, places), places)
        return found

    def _effect(self, name: str, places: tuple[str, ...]) -> Effect:
        if not all(place.startswith(BEGINNINGS) for place in places):
            return "patch"
        is_early = places or name in _words_of(script_of(self.engine, "setup"))
        return "restart" if is_early and not self._is_read(name) else "now"

    def commands(self) -> Handlers:
        return {SetParams: self._set}

    def _set(self, command: SetParams) -> None:
        if problems := list(command.problems(self._model, ())):
            raise Invalid(problems)
        changes = {name: _like(self.values[name], value) for name, value in command.params.items()}
        for name, value in changes.items():
            places = self._model.scenario.substituted.get(name)
            if places and value != self.values[name] and not self._is_read(name):
                raise AnimatError(f"params.{name}: {_fixed_at_load(name, places[0])}")
        self.values |= changes
        if self._library.set_params(changes) and not self.engine.drawn:
            self.engine.prepare()

    def _is_read(self, name: str) -> bool:
        """Whether code that runs with the ticks may read a param."""
        return self._library.mentions(name) or name in self._script_words

    @cached_property
    def _script_words(self) -> set[str]:
        return _words_of(script_of(self.engine, "after_tick"))

    def save(self, strict: bool = True) -> dict[str, Any]:
        """Those that differ from the scenario's, if only as 2.0 does from 2."""
        first = self._model.scenario.params
        return {
            name: value
            for name, value in self.values.items()
            if value != first[name] or type(value) is not type(first[name])
        }

    def restore(self, stored: dict[str, Any] | None) -> None:
        for name, value in (stored or {}).items():
            _like(self.values[name], value)
            self.values[name] = value
        self._library.set_params(stored or {})

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any] | None) -> dict[str, Any]:
        """One that was set during the run keeps that value, unless the call itself overrides it."""
        new, kept = patch.new.scenario.params, {}
        names = patch.match("params", patch.old.scenario.params, new)
        for name, value in (saved or {}).items():
            if name not in names:
                patch.lose(f"params.{name}", f"it is gone, and was set to {value!r:.60} during the run")
            elif not any(f"{path}.".startswith(f"params.{names[name]}.") for path in patch.overridden):
                try:
                    _like(new[names[name]], value)
                    kept[names[name]] = value
                except ValueError as error:
                    patch.lose(f"params.{name}", f"it was set during the run, and now it is {error}")
        return kept

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        if self.values:
            scenario["params"] = dict(self.values)
