"""Notes the files that loading reads or looks for, so that they can be watched."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_logs: ContextVar[tuple[set[Path], ...]] = ContextVar("file logs", default=())


@contextmanager
def noting_files(log: set[Path]) -> Iterator[None]:
    token = _logs.set((*_logs.get(), log))
    try:
        yield
    finally:
        _logs.reset(token)


def note_file(path: Path) -> None:
    for log in _logs.get():
        log.add(path.absolute())
