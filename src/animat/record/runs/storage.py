"""Where a recording's files are kept: in a folder, or in memory."""

import io
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Protocol

from animat.core.errors import AnimatError
from animat.record.drafts import DRAFT, creating_folder, remove_drafts, replacing

MANIFEST, LOCK = "run.json", "run.lock"
SNAPSHOTS, INPUTS = "snapshots", "inputs"


class RunStorage(Protocol):
    def sizes(self) -> dict[str, int]:
        """The bytes in each file, by name."""

    def open(self, name: str) -> IO[bytes]: ...

    def create(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """Write a file whole or not at all."""

    def append(self, name: str, data: bytes) -> None: ...

    def remove(self, name: str) -> None: ...

    def close(self) -> None:
        """End all writing."""


class MemoryStorage:
    def __init__(self) -> None:
        self._files: dict[str, io.BytesIO] = {}

    def __str__(self) -> str:
        return "the recording"

    def sizes(self) -> dict[str, int]:
        return {name: file.tell() for name, file in self._files.items()}

    def open(self, name: str) -> IO[bytes]:
        return io.BytesIO(self._files[name].getvalue())

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        yield (file := io.BytesIO())
        self._files[name] = file

    def append(self, name: str, data: bytes) -> None:
        self._files.setdefault(name, io.BytesIO()).write(data)

    def remove(self, name: str) -> None:
        del self._files[name]

    def close(self) -> None:
        pass


def is_recording(path: Path) -> bool:
    return (path / MANIFEST).is_file() and (path / SNAPSHOTS).is_dir()


def is_unstarted(path: Path) -> bool:
    """Whether a folder holds just what a run leaves that is killed before its manifest is written."""
    if not ((path / LOCK).exists() or (path / INPUTS).is_dir()):
        return False
    own = {path / LOCK, path / SNAPSHOTS, path / INPUTS, *sorted((path / SNAPSHOTS).glob("*.animat"))[:1]}
    return all(each in own or DRAFT.fullmatch(each.name) for each in path.rglob("*"))


def refuse_unstarted(path: Path) -> None:
    if is_unstarted(path):
        raise AnimatError(f"{path}: the run was killed before its first tick; start it there again")


def refuse_occupied(path: Path, resuming: str = "animat.resume", forcing: str = "overwrite=True") -> None:
    if is_recording(path):
        raise AnimatError(
            f"{path} already holds a run; carry it on with {resuming}, or replace it with {forcing}"
        )
    if path.exists() and not path.is_dir():
        raise AnimatError(f"{path} is a file, and a run is recorded in a folder")
    if path.exists() and any(path.iterdir()) and not is_unstarted(path):
        raise AnimatError(f"{path} is not empty; choose a new folder, or record there with {forcing}")


class FolderStorage:
    def __init__(self, path: Path) -> None:
        self.path, self._name = path.absolute(), str(path)
        self._appending: dict[str, IO[bytes]] = {}
        self._held = ExitStack()

    def __str__(self) -> str:
        return self._name

    def lock(self) -> None:
        """Become its only writer. The system lets go when a process dies."""
        from filelock import FileLock, Timeout

        try:
            self._held.enter_context(FileLock(self.path / LOCK, timeout=0, thread_local=False))
        except Timeout:
            raise AnimatError(f"{self} is being recorded by a run that is still going") from None

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Lock it. One that does not exist yet appears on leaving, with all that was written until then."""
        if (path := self.path).exists():
            self.lock()
            yield
            return
        try:
            with creating_folder(path) as self.path:
                yield
        finally:
            self.path = path
        self.lock()

    def clear(self) -> None:
        """Make it ready for a new run, leaving alone whatever is no part of a recording."""
        for name in (MANIFEST, *self.sizes()):
            self.remove(name)
        for part in (SNAPSHOTS, INPUTS):
            (self.path / part).mkdir(exist_ok=True)
        self.remove_drafts()

    def remove_drafts(self) -> None:
        """Remove what a killed run was writing."""
        for part in ("", SNAPSHOTS, INPUTS):
            remove_drafts(self.path / part)

    @property
    def manifest(self) -> dict[str, Any]:
        return json.loads((self.path / MANIFEST).read_bytes())

    @manifest.setter
    def manifest(self, content: dict[str, Any]) -> None:
        with self.create(MANIFEST) as stream:
            stream.write(json.dumps(content).encode())

    def sizes(self) -> dict[str, int]:
        patterns = f"{SNAPSHOTS}/*.animat", f"{INPUTS}/*.jsonl", f"{INPUTS}/*.arrays"
        files = (file for each in patterns for file in self.path.glob(each) if file.stem.isdecimal())
        return {f"{file.parent.name}/{file.name}": file.stat().st_size for file in files}

    def open(self, name: str) -> IO[bytes]:
        return (self.path / name).open("rb")

    def create(self, name: str) -> AbstractContextManager[IO[bytes]]:
        self._stop_appending()
        return replacing(self.path / name, tidy=False)

    def append(self, name: str, data: bytes) -> None:
        if name not in self._appending:
            self._appending[name] = (self.path / name).open("ab")
        self._appending[name].write(data)
        self._appending[name].flush()

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def _stop_appending(self) -> None:
        while self._appending:
            self._appending.popitem()[1].close()

    def close(self) -> None:
        with self._held:
            self._stop_appending()
