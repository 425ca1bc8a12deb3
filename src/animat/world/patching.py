"""`load(save, patch=...)` and `world.patched`."""

import io
import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from animat.behaviors.functions import Behavior, Behaviors, Design, collect, unpack
from animat.core.errors import AnimatError, file_errors
from animat.engine.engine import Engine
from animat.engine.patching.names import PatchRefused
from animat.model.model import Model
from animat.model.problems import validate
from animat.model.scenario import scenario_spec
from animat.model.starts.batches import with_batches
from animat.record import snapshot
from animat.record.contents import Contents, detached
from animat.record.patching.carrying import carry_over
from animat.record.patching.scenarios import empty_successor, warn_of_population
from animat.record.restoring import upgrade_header
from animat.record.runs.storage import is_recording
from animat.scenario.bundled import behaviors_of
from animat.scenario.document import Map, ScenarioError
from animat.scenario.file_log import noting_files
from animat.scenario.files import Files, find
from animat.world.restarting import Loader, is_saved

Scenario = str | os.PathLike[str] | IO[bytes] | Mapping[str, Any]


@dataclass(frozen=True)
class Changes:
    """What a call asks to change in a saved world."""

    scenario: Scenario | Loader | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: tuple[str, ...] = ()
    loaded_with: Mapping[str, Any] = field(default_factory=dict)  # the overrides that the scenario had before

    def __bool__(self) -> bool:
        return self.scenario is not None or bool(self.overrides or self.rename or self.drop)

    def refuse_seed(self, name: object) -> None:
        if "world.seed" in self.overrides:
            raise AnimatError(
                f"{name}: it carries on with the random numbers that it had, so it takes no seed"
            )

    def note(self, tick: int) -> dict[str, Any]:
        """What later snapshots and recordings say of it."""
        scenario = self.scenario
        if scenario is not None and not isinstance(scenario, str | os.PathLike):
            scenario = str(getattr(scenario, "name", "a dict" if isinstance(scenario, Mapping) else "a file"))
        parts = {
            "patch": scenario,
            "overrides": dict(self.overrides),
            "rename": dict(self.rename),
            "drop": self.drop,
        }
        plain = json.dumps({key: part for key, part in parts.items() if part}, default=str, skipkeys=True)
        return {"tick": tick, **json.loads(plain)}


def changes_of(scenario: Any, overrides: Any, rename: Any, drop: Any, seed: int | None = None) -> Changes:
    if not isinstance(overrides, Mapping | None):
        raise AnimatError(
            f"overrides must be a dict from paths to values, got something of type {type(overrides).__name__}"
        )
    if not isinstance(rename, Mapping | None) or not all(
        isinstance(each, str) for pair in (rename or {}).items() for each in pair
    ):
        raise AnimatError(f'rename must be a dict such as {{"templates.Wolf": "Dog"}}, got {rename!r:.60}')
    paths = (drop,) if isinstance(drop, str) else tuple(drop) if isinstance(drop, Iterable) else (drop,)
    if not all(isinstance(each, str) for each in paths):
        raise AnimatError(f'drop must be a list such as ["traits.hp"], got {drop!r:.60}')
    return Changes(
        scenario,
        {**(overrides or {}), **({} if seed is None else {"world.seed": seed})},
        dict(rename or {}),
        paths,
    )


def _reader(scenario: Any) -> Callable[[Files], Map]:
    if isinstance(scenario, Mapping):
        return lambda files: files.from_dict(scenario)
    path: Path | None
    if isinstance(scenario, str | os.PathLike):
        path = find(os.fspath(scenario))
        name = str(path)
        with file_errors(f"{name}: could not read"):
            content = snapshot.MAGIC if is_recording(path) else path.read_bytes()
    elif isinstance(scenario, io.TextIOBase) or not hasattr(scenario, "read"):
        raise AnimatError(f"a patch is a scenario's name, path, binary file or dict, got {scenario!r:.60}")
    else:
        name, path = str(getattr(scenario, "name", "patch")), None
        with file_errors(f"{name}: could not read"):
            content = scenario.read()
    if content.startswith(snapshot.MAGIC):
        raise AnimatError(f"{name}: a patch is a scenario, and this is a saved world; the save comes first")
    return lambda files: files.from_stream(io.BytesIO(content), b"", name, path)


def _carried(
    contents: Contents, old: Model, name: str, changes: Changes, given: Behaviors, workers: int, read: Any
) -> Engine:
    header = contents.header
    engine = empty_successor(old, header, read, {**changes.loaded_with, **changes.overrides}, given, workers)
    carry_over(contents, old, engine, name, changes.rename, changes.drop, changes.overrides)
    warn_of_population(old, engine.model)
    engine.drawn, engine.patches = (), [*header.get("patches", ()), changes.note(engine.moment.tick)]
    return engine


def from_snapshot(stream: IO[bytes], name: str, changes: Changes, given: Behaviors, workers: int) -> Engine:
    read = None if changes.scenario is None else _reader(changes.scenario)
    with snapshot.opened(stream, name, workers, passing=(PatchRefused, ScenarioError)) as contents:
        upgrade_header(contents.header)
        source = contents.header["scenario"]
        old = Model(validate(scenario_spec(), with_batches(source)), source)
        return _carried(contents, old, name, changes, given, workers, read)


def from_engine(engine: Engine, name: Path | str, changes: Changes, given: Behaviors) -> Engine:
    """As in a copy, what a snapshot can't hold is shared."""
    read = None if changes.scenario is None else _reader(changes.scenario)
    new = _carried(detached(engine), engine.model, str(name), changes, given, engine.workers.threads, read)
    for each in new.plugins.keys() & engine.plugins.keys():
        new.plugins[each].adopt(engine.plugins[each])
    return new


def of_running(
    engine: Engine, loader: Loader | None, changes: Changes, behaviors: Behaviors | None
) -> tuple[Engine, Loader | None]:
    """The patched engine, and the call of `load` that would start its scenario afresh."""
    changes.refuse_seed("this world")
    known = engine.phase_table.library.known
    if isinstance(changes.scenario, Loader):  # which has all the behaviors, so none is kept
        loader, changes, known = changes.scenario, replace(changes, scenario=None), {}
    start: Any = loader and (
        loader._patching.get("patch") or (not is_saved(loader.scenario) and loader.scenario)
    )
    if loader and changes.scenario is None and start:
        before = {path: value for path, value in loader.overrides.items() if path != "world.seed"}
        changes = replace(changes, scenario=start, loaded_with=before)
    given = _with_own(known, engine.examples, loader.behaviors if loader else (), behaviors)
    with noting_files(loader._read if loader else set()):
        new = from_engine(engine, "this world", changes, given)
    if loader is None or changes.scenario is None or hasattr(changes.scenario, "read"):
        return new, None
    return new, replace(
        loader,
        scenario=changes.scenario,
        seed=new.state.seed,
        overrides={**changes.loaded_with, **changes.overrides},
        behaviors=loader.behaviors if behaviors is None else given,
        _patching={},
    )


def _with_own(
    known: Mapping[str, Behavior], examples: list[str], loaded_with: Behaviors, behaviors: Behaviors | None
) -> list[Behavior | Design]:
    """What is given, and whatever else the world has. Of those with one name, the newest counts."""
    stock = behaviors_of(examples)
    own = [each for name, each in known.items() if stock.get(name) is not each]
    earlier, later = [*unpack(loaded_with)], [*unpack(() if behaviors is None else behaviors)]
    minds = {each.name: each for each in (*earlier, *later) if isinstance(each, Design)}
    functions = collect(own) | collect(earlier) | collect(minds.values()) | collect(later)
    return [*functions.values(), *minds.values()]
