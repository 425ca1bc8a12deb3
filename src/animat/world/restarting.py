"""`world.settings` and `world.restarted`. A loader is the call of `load` that made a world."""

import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from animat.core.errors import AnimatError
from animat.model.model import Model
from animat.model.scenario import Group
from animat.record.runs.storage import is_recording


def settings(model: Model, loader: "partial[Any] | None") -> dict[str, float]:
    if loader is None or is_saved(loader.args[0]):
        return {}
    return {
        "world.seed": model.scenario.world.seed,
        **dict(_numbers(model.source.get("params"), "params")),
        **dict(_numbers(model.source.get("globals"), "globals")),
        **{
            f"population.{name}.count": group.count
            for name, group in model.scenario.population.items()
            if group.count is not None and _is_scattered(group) and "." not in name
        },
        **dict(_numbers(model.source.get("templates"), "templates")),
    }


def restart(loader: "partial[Any] | None", overrides: Mapping[str, Any] | None) -> Any:
    if loader is None:
        raise AnimatError("only a world that was loaded from a name, a path or a dict can be restarted")
    if not isinstance(overrides, Mapping | None):
        raise AnimatError(f"overrides must be a dict from paths to values, got {overrides!r:.60}")
    given, changes = loader.keywords, dict(overrides or {})
    seed = changes.pop("world.seed", given["seed"])
    return loader(seed=seed, overrides={**(given["overrides"] or {}), **changes})


def _is_scattered(group: Group) -> bool:
    """Rather than written out, as a map's or an XML file's entities are."""
    return group.places is None and (group.at is None or group.count != 1)


def is_saved(scenario: Any) -> bool:
    """A snapshot or a recorded run carries on as it was."""
    if isinstance(scenario, Mapping):
        return False
    path = Path(scenario).expanduser()
    return is_recording(path) or zipfile.is_zipfile(path)


def _numbers(node: Any, path: str) -> Iterator[tuple[str, float]]:
    if isinstance(node, int | float):
        yield path, node
    elif isinstance(node, dict | list) and not (isinstance(node, dict) and node.get("type") == "array"):
        for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
            if "." not in str(key):
                yield from _numbers(inner, f"{path}.{key}")
