"""Notices that files have been saved."""

import time
from collections.abc import Iterable
from pathlib import Path

POLL_SECONDS = 0.04


def _modified(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0


class Watcher:
    def __init__(self) -> None:
        self._read: dict[Path, int] = {}  # when each had been modified, as of its last reading
        self._seen: dict[Path, int] = {}
        self._due = 0.0

    @property
    def files(self) -> list[Path]:
        return list(self._read)

    @property
    def stirring(self) -> bool:
        """Whether the last poll found a change."""
        return bool(self._seen)

    def add(self, files: Iterable[Path], began: int) -> None:
        """One that was saved since their reading `began` may have been read too soon."""
        self._read = {file: min(_modified(file), began) for file in files} | self._read

    def _changed(self) -> dict[Path, int]:
        return {file: now for file, then in self._read.items() if (now := _modified(file)) != then}

    def poll(self) -> bool:
        """Whether files have changed and then been left alone, since an editor may save in steps."""
        if (now := time.perf_counter()) < self._due:
            return False
        before, self._seen, self._due = self._seen, self._changed(), now + POLL_SECONDS
        return bool(before) and before == self._seen

    def take(self) -> set[Path]:
        """The files that have changed, which are about to be read."""
        changed, self._seen = self._changed(), {}
        self._read |= changed
        return set(changed)
