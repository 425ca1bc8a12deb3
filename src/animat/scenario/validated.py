"""Keeps validated scenarios, so that loading one again with any seed skips resolving and validating it.

Files are read on every load, and what they hold is part of the key.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Self

from animat.core.recent import Recent
from animat.model.model import Model
from animat.model.scenario import Scenario
from animat.registry import registered
from animat.scenario.document import MOST_CACHED_BYTES, SIMPLE, Map
from animat.scenario.files import Files
from animat.scenario.overrides import Override

SEED = "world.seed"
MOST_CHARACTERS = 4 * MOST_CACHED_BYTES

_kept: Recent[tuple[Scenario, dict[str, Any]]] = Recent(64)


def _is_plain(value: Any) -> bool:
    return type(value) in SIMPLE or (type(value) is int and abs(value) < 2**63)


def _copied(node: Any) -> Any:
    if type(node) is dict:
        return {key: _copied(part) for key, part in node.items()}
    return [*map(_copied, node)] if type(node) is list else node


class Validated(NamedTuple):
    """The entry for one tree with its overrides. `seed` is the one that they end by setting, if any."""

    key: Hashable
    seed: int | None

    @classmethod
    def of(cls, files: Files, tree: Map, changes: Mapping[str, Any], actions: list[str]) -> Self | None:
        """For a tree that has yet to be resolved. None if it is too large, or is the state of a world."""
        if files.states or sum(map(len, files.contents)) > MOST_CACHED_BYTES:
            return None
        overrides = [
            (path, each if _is_plain(each) else Override(path, each).value) for path, each in changes.items()
        ]
        last, seed = overrides[-1] if overrides else ("", None)
        if is_seeded := last == SEED and type(seed) is int and 0 <= seed < 2**63:
            overrides[-1] = SEED, ...
        if len(text := repr((tree, overrides, actions))) > MOST_CHARACTERS:
            return None
        return cls((text, *files.contents, registered()), seed if is_seeded else None)

    @classmethod
    def of_json(cls, text: str, seed: int) -> Self | None:
        """For a scenario that has been resolved."""
        return cls((text, registered()), seed) if len(text) <= MOST_CHARACTERS else None

    def model(self) -> Model | None:
        if not (found := _kept.get(self.key)):
            return None
        scenario, source = found[0], _copied(found[1])
        changes = {"params": source["params"]} if "params" in source else {}
        if self.seed is not None:
            source["world"]["seed"] = self.seed
            changes["world"] = scenario.world.model_copy(update={"seed": self.seed})
        return Model(scenario.model_copy(update=changes), source)

    def keep(self, model: Model) -> None:
        """Not with another package's plugin, whose specs may depend on anything."""
        if all(plugin.__module__.startswith("animat.") for plugin in model.plugins):
            _kept.put(self.key, (model.scenario, _copied(model.source)))
