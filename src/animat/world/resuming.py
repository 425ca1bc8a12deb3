"""`animat.replay` and `animat.resume`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from animat.behaviors.functions import Behaviors, collect
from animat.core.errors import AnimatError, file_errors
from animat.model.problems import validate
from animat.model.values import Spec, Ticks
from animat.record.restoring import refuse_newer
from animat.record.runs.log import RunLog
from animat.record.runs.storage import MANIFEST, FolderStorage, is_recording, refuse_unstarted
from animat.record.snapshot import reading
from animat.world.arguments import thread_count
from animat.world.recording import Recording, as_path
from animat.world.replay import Replay, play
from animat.world.world import World


class Manifest(Spec):
    """`until` is the tick that `animat run` was making for."""

    format: Ticks
    every: Ticks | None = None
    most_bytes: Ticks | None = None
    tables: str | None = None
    until: Ticks | None = None
    patches: list[dict[str, Any]] = []


def read_manifest(path: Path) -> Manifest:
    with file_errors(str(path)):
        if not is_recording(path):
            refuse_unstarted(path)
            cause = "it is not a recorded run" if path.exists() else "there is no such folder"
            raise AnimatError(f"{path}: {cause}; `animat run --out DIR` and `world.record(DIR)` make one")
    with reading(path / MANIFEST, "recording"):
        stored = FolderStorage(path).manifest
        refuse_newer(stored["format"])
        return validate(Manifest, stored)


def _log(storage: FolderStorage) -> RunLog:
    with reading(storage, "recording"):
        log = RunLog(storage)
        if not log.snapshots:
            raise AnimatError("it has no snapshot, so nothing of the run was kept")
    return log


def replay(
    folder: str | os.PathLike[str], *, behaviors: Behaviors = (), threads: int | None = None
) -> Replay[World]:
    """Open a recorded run. It needs the behaviors that it was recorded with."""
    path = as_path("replay", folder)
    read_manifest(path)
    return Replay(World, _log(FolderStorage(path)), collect(behaviors), thread_count(threads))


@contextmanager
def _ending(run: Replay[World]) -> Iterator[World]:
    """Give the world of the last whole snapshot, then bring it to where the run stopped and set it free."""
    world, replayer = run._open(run._log.snapshots[-1])
    yield world
    play(world, replayer, run._log.end)
    world._engine.interceptor = None


def last_world(folder: Path, behaviors: Behaviors, threads: int | None) -> World:
    with _ending(replay(folder, behaviors=behaviors, threads=threads)) as world:
        return world


def resume(folder: str | os.PathLike[str], *, behaviors: Behaviors = (), threads: int | None = None) -> World:
    """The world where a recorded run ended or was killed, recording on into the same folder."""
    path = as_path("resume", folder)
    manifest, storage = read_manifest(path), FolderStorage(path)
    try:
        with file_errors(f"{path}: could not record there"):
            storage.lock()
            storage.remove_drafts()
        run = Replay(World, _log(storage), collect(behaviors), thread_count(threads))
        with _ending(run) as world:
            tables = manifest.tables
            if tables and world._state.tick < run._log.end:
                # The tables are about to be cut back, so first make sure that a replay can fill them again.
                with _ending(run):
                    pass
            measurement = world.measure(out=storage.path, format=tables, resume=True) if tables else None
        Recording(world, run._log, manifest.every, manifest.most_bytes)._measurement = measurement
    except BaseException:
        storage.close()
        raise
    return world
