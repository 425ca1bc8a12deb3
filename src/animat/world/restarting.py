"""`world.loader`, `world.settings` and `world.restarted`."""

import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from animat.behaviors.functions import Behaviors
from animat.core.errors import AnimatError
from animat.model.model import Model
from animat.model.scenario import Group
from animat.record.runs.storage import is_recording
from animat.scenario.file_log import noting_files
from animat.world import modules


@dataclass(frozen=True)
class Loader:
    """The call of `load` that made a world. `world.patched` takes one for its scenario and behaviors."""

    scenario: Any
    seed: int | None
    overrides: dict[str, Any]
    threads: int | None
    behaviors: Behaviors
    _load: Callable[..., Any] = field(repr=False)
    _patching: dict[str, Any]
    _read: set[Path] = field(repr=False)  # shared with those made from it
    made: int = field(repr=False)  # when, in nanoseconds since the epoch

    @property
    def files(self) -> set[Path]:
        """Those that it has read or looked for, whether or not that ended well, and `code_files`."""
        return self._read | self.code_files

    @property
    def code_files(self) -> set[Path]:
        """Those of its behaviors, and of the user's own modules that they import."""
        return modules.files_of(self.behaviors)

    def load(self) -> Any:
        """A new world. The scenario's files are read again."""
        with noting_files(self._read):
            options = {key: getattr(self, key) for key in ("seed", "overrides", "threads", "behaviors")}
            return self._load(self.scenario, **options, **self._patching)

    def overridden(self, overrides: Mapping[str, Any] | None) -> Self:
        """The same call with further overrides."""
        if not isinstance(overrides, Mapping | None):
            raise AnimatError(f"overrides must be a dict from paths to values, got {overrides!r:.60}")
        changes = dict(overrides or {})
        return replace(self, seed=changes.pop("world.seed", self.seed), overrides=self.overrides | changes)

    def reloaded(self, *, imported: bool = True) -> Self:
        """The same call, with `code_files` run again; without `imported`, only those of `--with`."""
        with noting_files(self._read):
            return replace(self, behaviors=modules.rerun(self.behaviors, imported=imported))


def settings(model: Model, loader: Loader | None) -> dict[str, float]:
    if loader is None or is_saved(loader.scenario):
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


def restart(loader: Loader | None, overrides: Mapping[str, Any] | None) -> Any:
    if loader is None:
        raise AnimatError("only a world that was loaded from a name, a path or a dict can be restarted")
    return loader.overridden(overrides).load()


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
