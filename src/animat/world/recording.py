"""`world.record`."""

import atexit
import math
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Generic, Self

from animat.core.errors import AnimatError, UnknownName, file_errors
from animat.core.readonly import read_only
from animat.record.contents import FORMAT, capture
from animat.record.runs.log import RunLog
from animat.record.runs.recorder import Recorder
from animat.record.runs.storage import FolderStorage, MemoryStorage, refuse_occupied
from animat.world.arguments import whole_number
from animat.world.measures.folder import FORMATS, discard
from animat.world.measures.measurement import Measurement
from animat.world.replay import AnyWorld, Live, Replay

MOST_ON_DISK, MOST_IN_MEMORY = 1 << 30, 1 << 28


def as_path(what: str, given: Any) -> Path:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given):
        raise AnimatError(f"{what} takes the path of a folder, got {given!r:.60}")
    return Path(given).expanduser()


@read_only("close it, and call world.record with other options")
class Recording(Generic[AnyWorld]):
    """Made by `world.record`. It ends with `close`, with a `with` block, or with the program."""

    def __init__(self, world: AnyWorld, log: RunLog, every: int | None, most_bytes: int | None) -> None:
        self._engine, self._guard, self._world_type = world._runner.engine, world._runner.guard, type(world)
        self._measurement: Measurement | None = None  # that which writes its `tables`
        self._storage = log.storage
        usual = MOST_IN_MEMORY if self.folder is None else math.inf if every else MOST_ON_DISK
        self._recorder = Recorder(self._engine, log, every, most_bytes or usual, world._runner.checkpoint)
        self._recorder.start()
        world._recording = self
        if self.folder:
            atexit.register(self.close)

    @property
    def folder(self) -> Path | None:
        """Where it is kept, if not in memory."""
        return self._storage.path if isinstance(self._storage, FolderStorage) else None

    def replay(self) -> Replay[AnyWorld]:
        """The run so far, which grows with it."""
        engine = self._engine
        live = Live(self._recorder, engine, self._check) if self._recorder.active else None
        return Replay(
            self._world_type,
            self._recorder.log,
            dict(engine.phase_table.library.known),
            engine.workers.threads,
            live,
        )

    def checkpoint(self) -> None:
        """Take a snapshot now, so that a replay can start from this tick."""
        with self._guard:
            if self._recorder.active and not self._guard.torn:
                self._recorder.checkpoint()

    def close(self) -> None:
        """Take a last snapshot, and stop."""
        with self._guard:
            atexit.unregister(self.close)
            try:
                self.checkpoint()
            finally:
                self._recorder.stop()
                if self._measurement:
                    self._measurement.close()

    def _check(self) -> None:
        with self._guard:
            if not self._guard.torn:
                self._recorder.check()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def record(
    world: AnyWorld,
    folder: str | os.PathLike[str] | None,
    every: int | None,
    most_bytes: int | None,
    tables: str | None,
    overwrite: bool,
    until: int | None = None,
) -> Recording[AnyWorld]:
    every = None if every is None else whole_number("every", every, 1)
    most_bytes = None if most_bytes is None else whole_number("most_bytes", most_bytes, 1)
    if tables is not None and tables not in FORMATS:
        raise UnknownName("format", tables, FORMATS)
    if tables and folder is None:
        raise AnimatError("a recording needs a folder to write tables to")
    with world._runner.guard:
        if world._runner.engine.interceptor:
            raise AnimatError("this world is already being recorded or replayed; record a `copy()` of it")
        if folder is None:
            return Recording(world, RunLog(MemoryStorage()), every, most_bytes)
        capture(world._runner.engine)  # a world that can't be saved must not cost an earlier run
        manifest: dict[str, Any] = {
            "every": every,
            "most_bytes": most_bytes,
            "tables": tables,
            "until": until,
        }
        manifest |= {"patches": patches} if (patches := world._runner.engine.patches) else {}
        with ExitStack() as on_failure:
            with _new_run(as_path("record", folder), overwrite, manifest) as storage:
                recording = on_failure.enter_context(Recording(world, RunLog(storage), every, most_bytes))
            recording._measurement = world.measure(out=storage.path, format=tables) if tables else None
            on_failure.pop_all()
        return recording


@contextmanager
def _new_run(path: Path, overwrite: bool, manifest: dict[str, Any]) -> Iterator[FolderStorage]:
    """Give a folder for the first snapshot. The manifest follows, so that whatever has one can be resumed."""
    storage = FolderStorage(path)
    with file_errors(f"{path}: could not record there"), ExitStack() as on_failure:
        if not overwrite:
            refuse_occupied(path)
        on_failure.callback(storage.close)
        with storage.claimed():
            if not overwrite:
                refuse_occupied(path)  # another run may have come and gone while this one had no lock
            storage.clear()
            discard(storage.path)
            yield storage
            storage.manifest = {"format": FORMAT, **manifest}
        on_failure.pop_all()
