"""Initializers that code makes and applies."""

from typing import Any

from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.model import commands as c
from animat.model.problems import validate
from animat.model.starts.initializers import InitializerSpec
from animat.scenario.document import Origin, Source, grow_tree
from animat.world.arguments import name_or_id
from animat.world.entity import Who
from animat.world.guard import Guard


def spelled(initializer: Any) -> Any:
    """An initializer that code passed, as a scenario would have it."""
    if isinstance(initializer, Initializer):
        return initializer._spec
    return grow_tree({"initializer": initializer}, Origin(Source("code"), ()))["initializer"]


@read_only("call world.initializer for another")
class Initializer:
    """Made by `World.initializer`."""

    def __init__(self, engine: Engine, guard: Guard, spec: InitializerSpec) -> None:
        self._engine, self._guard, self._spec = engine, guard, spec

    def apply(self, who: Who, trait: str | None = None) -> None:
        """Apply it to an entity, or to one of its traits. Values that were given explicitly stay."""
        with self._guard:
            given = {"who": name_or_id(who, self._engine), "initialize": self._spec, "trait": trait}
            self._engine.apply(validate(c.Initialize, given))

    def __repr__(self) -> str:
        return f"<Initializer {self._spec.text}>"
