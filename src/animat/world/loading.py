"""`animat.load`."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from time import time_ns
from typing import IO, Any

from animat.behaviors.functions import Behaviors, collect, unpack
from animat.core.batch import Progress
from animat.core.columns import Array
from animat.core.errors import AnimatError, file_errors
from animat.engine.engine import Engine
from animat.record import embedding, snapshot
from animat.record.runs.storage import is_recording
from animat.scenario.document import Map
from animat.scenario.file_log import noting_files
from animat.scenario.files import Files, find
from animat.scenario.reader import build_model, found
from animat.world.arguments import thread_count, whole_number
from animat.world.patching import Changes, Scenario, changes_of, from_engine, from_snapshot
from animat.world.progress import showing_compilation
from animat.world.readiness import is_driven_by_a_game
from animat.world.restarting import Loader
from animat.world.resuming import last_world
from animat.world.world import World


def load(
    scenario: Scenario,
    *,
    seed: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    behaviors: Behaviors = (),
    patch: Scenario | None = None,
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
    progress: Progress | None = None,
) -> World:
    """Make a world from a bundled name, a dict, a scenario or snapshot file, or the end of a recorded run.

    `overrides` maps dotted paths to values, as in `{"population.herd.count": 5000}`. `behaviors` is a
    module, or a list of modules and of functions marked with `@animat.behavior`.

    A saved world carries on under the rules of the scenario `patch`, or its own with `overrides`. What would
    be lost is refused, unless it is in `rename`, as in `{"templates.Wolf": "Dog"}`, or in `drop`.

    `progress` is for a loading screen. It gets the share of the compiling that is done, and last 1.
    """
    options: dict[str, Any] = {"patch": patch, "rename": rename, "drop": drop}
    with showing_compilation(progress):
        world = load_for_ticks(
            scenario, seed=seed, overrides=overrides, threads=threads, behaviors=behaviors, **options
        )
        if any(map(is_driven_by_a_game, world._engine.model.specs)):
            world.prepare()
    return world


def load_for_ticks(
    scenario: Scenario,
    *,
    seed: int | None,
    overrides: Mapping[str, Any] | None,
    threads: int | None,
    behaviors: Behaviors,
    **patching: Any,
) -> World:
    """Compile what its ticks need, and leave the rest to the first call that needs it."""
    given = [*behaviors] if isinstance(behaviors, Iterator) else behaviors
    read, began = set[Path](), time_ns()
    with noting_files(read):
        world = ready(build_engine(scenario, seed, overrides, threads, given, **patching))
    if not hasattr(scenario, "read") and not hasattr(patching.get("patch"), "read"):
        call = scenario, seed, dict(overrides or {}), threads, given
        world._loader = Loader(*call, load_for_ticks, patching, read, began)
    return world


def set_up(engine: Engine) -> World:
    """The world of an engine that has just been built, once its script `setup` has run."""
    world = World(engine)
    world._runner.set_up()
    return world


def ready(engine: Engine) -> World:
    """The same, ready to tick. Setting up comes first, so that unused components can still be left out."""
    world = set_up(engine)
    engine.prepare()
    return world


def build_engine(
    scenario: Scenario,
    seed: int | None,
    overrides: Mapping[str, Any] | None,
    threads: int | None,
    behaviors: Behaviors,
    patch: Scenario | None = None,
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
) -> Engine:
    """All of loading but for the script `setup` and compiling the tick."""
    changes = changes_of(patch, overrides, rename, drop, seed)
    workers = thread_count(threads)
    given = list(unpack(behaviors))
    if isinstance(scenario, Mapping):
        return _new(lambda files: files.from_dict(scenario), "scenario", changes, given, workers)
    if isinstance(scenario, str | os.PathLike):
        path = find(os.fspath(scenario))
        if is_recording(path):
            changes.refuse_seed(path)
            engine = last_world(path, given, workers)._engine
            return from_engine(engine, path, changes, given) if changes else engine
        try:
            with path.open("rb") as stream:
                return _from_stream(stream, path, changes, given, workers)
        except OSError as error:
            raise AnimatError(f"{path}: {error.strerror}") from None
    if isinstance(scenario, io.TextIOBase) or not hasattr(scenario, "read"):
        raise AnimatError(f"load takes a name, a path, a binary file or a dict, got {_shown(scenario)}")
    return _from_stream(scenario, None, changes, given, workers)


def reseeded(engine: Engine, drawn: tuple[dict[str, Array], ...], seed: int) -> World:
    """A new world of an engine's scenario and behaviors as they were at load, which reads no file.

    `drawn` is the engine's, from before it was prepared.
    """
    source, known = engine.model.source, dict(engine.phase_table.library.known)
    source = source | {"world": source["world"] | {"seed": whole_number("seed", seed, 0, 2**63 - 1)}}
    fresh = Engine(build_model(source, known), known, engine.workers.threads, engine.examples)
    fresh.start(*drawn)
    return ready(fresh)


def _shown(given: Any) -> str:
    return f"something of type {type(given).__name__}"


def _new(read: Callable[[Files], Map], name: str, changes: Changes, given: Behaviors, workers: int) -> Engine:
    if changes.scenario is not None or changes.rename or changes.drop:
        raise AnimatError(f"{name}: patch, rename and drop are for a saved world, and this is a scenario")
    return found(read, changes.overrides, given, workers)


def refuse_changes(name: object, seed: int | None, overrides: Mapping[str, Any] | None) -> None:
    if seed is not None or overrides:
        raise AnimatError(
            f"{name}: it carries on as it was saved, so it takes no seed or overrides; "
            "`animat run` with --out records a changed copy"
        )


def _from_stream(
    stream: IO[bytes], path: Path | None, changes: Changes, given: Behaviors, workers: int
) -> Engine:
    name = str(path) if path else str(getattr(stream, "name", "file"))
    with file_errors(f"{name}: could not read"):
        start = stream.read(len(snapshot.MAGIC))
    if not start and not path:
        raise AnimatError(
            f"{name}: nothing is left to read; after saving to it, seek back to where that began"
        )
    if start != snapshot.MAGIC and not name.lower().endswith(".animat"):
        return _new(lambda files: files.from_stream(stream, start, name, path), name, changes, given, workers)
    changes.refuse_seed(name)
    with snapshot.reading(name, "snapshot"):
        whole = stream if path and stream.seekable() else embedding.extract(start, stream)
    if changes:
        return from_snapshot(whole, name, changes, given, workers)
    return snapshot.restore(whole, name, collect(given), workers)
