"""The progress bar."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from animat.core.batch import Progress as Listener
from animat.core.batch import compiling
from animat.core.errors import AnimatError
from animat.core.notebooks import CellBar, in_notebook


class _TerminalBar:
    def __init__(self, what: str, total: int, done: int) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

        columns = what, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
        self._bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
        )
        self._task = self._bar.add_task("", total=total, completed=done)

    def show(self, done: int | None) -> None:
        self._bar.start()
        self._bar.update(self._task, completed=done)

    def hide(self) -> None:
        self._bar.stop()


class ProgressBar:
    """Only a terminal or a notebook shows it."""

    def __init__(self, what: str, total: int, wanted: bool = True, done: int = 0) -> None:
        self._bar: CellBar | _TerminalBar | None = None
        if wanted and in_notebook():
            self._bar = CellBar(what, total, done)
        elif wanted and sys.stderr and sys.stderr.isatty():
            self._bar = _TerminalBar(what, total, done)

    def show(self, done: int | None = None) -> None:
        if self._bar:
            self._bar.show(done)

    def hide(self) -> None:
        if self._bar:
            self._bar.hide()

    def __enter__(self) -> Self:
        self.show()
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()


@contextmanager
def showing_compilation(progress: Listener | None = None) -> Iterator[None]:
    """Compile on all cores, and tell `progress` how far that is. Without it, any compiling shows a bar."""
    if not (progress is None or callable(progress)):
        raise AnimatError(f"progress must be a function that takes a number, got {progress!r:.60}")
    bar = None

    def draw(share: float) -> None:
        nonlocal bar
        bar = bar or ProgressBar("Compiling", 100)
        bar.show(int(100 * share))

    try:
        with compiling(progress or draw):
            yield
    finally:
        if bar:
            bar.hide()
    if progress:
        progress(1.0)
