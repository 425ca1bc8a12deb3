"""The keys `setup` and `after_tick`. Scripts take a `World`, so it is the world's runner that calls them."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from animat.behaviors.diagnostics import cause_of
from animat.behaviors.failures import place_of
from animat.behaviors.functions import Behavior, Script
from animat.behaviors.signatures import Known
from animat.core.errors import AnimatError, unknown
from animat.engine.engine import Engine
from animat.model.model import Model
from animat.model.problems import Invalid, Problem
from animat.model.values import Name, Spec
from animat.runtime.plugin import Plugin


class ScriptKeys(Spec):
    setup: Name | None = Field(None, description="A script to run once a new world has its population.")
    after_tick: Name | None = Field(None, description="A script to run after each tick, before measuring.")


def _problems(model: Model, key: str, known: Known) -> Iterator[Problem]:
    if (name := getattr(model.scenario, key)) is None:
        return
    if name not in known:
        scripts = [each for each in known if isinstance(known[each], Script)]
        yield (key,), unknown("script", name, scripts) + " (scripts come from `behaviors=` or `--with`)"
    elif not isinstance(known[name], Script):
        yield (key,), f"to be used here, {name} must be marked with @animat.script"


class Scripts(Plugin):
    name = "scripts"
    scenario_keys = ScriptKeys

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        return _problems(model, "after_tick", behaviors)

    def start(self) -> None:
        """Only a new world needs its setup, so a snapshot opens without that."""
        if problems := list(_problems(self.engine.model, "setup", self.engine.phase_table.library.known)):
            raise Invalid(problems)

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        """An export holds what the setup made."""
        scenario.pop("setup", None)


def script_of(engine: Engine, key: str) -> Behavior | None:
    """The script that a world's scenario names under a key."""
    return engine.phase_table.library.known.get(getattr(engine.model.scenario, key))


def call(script: Behavior, world: object, when: str) -> None:
    try:
        script(world)
    except Exception as error:
        cause = str(error) if isinstance(error, AnimatError) else cause_of(error)
        raise AnimatError(f"{place_of(script, error)}: {script.name} failed {when}: {cause}") from error
