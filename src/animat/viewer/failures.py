"""What went wrong, in words for the page."""

import logging
import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import BufferingHandler
from pathlib import Path
from time import time
from typing import NamedTuple

from animat import AnimatError, PatchRefused

# Users' code may raise anything, or call `sys.exit`.
ANY_FAILURE = (Exception, SystemExit)
MOST_WARNINGS = 100
PLACE = re.compile(r"^\s*(.+?):(\d+):", re.MULTILINE)


class Failure(NamedTuple):
    """A restart or an edit that failed. `line` is the number and the text of the line that it blames."""

    title: str
    text: str
    line: tuple[int, str] | None
    losses: list[str]
    when: float  # so that a page can tell it from an earlier one that was alike


def describe(error: BaseException) -> str:
    if isinstance(error, AnimatError):
        return str(error)
    if isinstance(error, SystemExit):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{frame.filename}:{frame.lineno}: SystemExit: it ends the program"
    return f"{type(error).__name__}: {error}"


def failure(title: str, error: BaseException, files: Iterable[Path]) -> Failure:
    text = describe(error)
    if isinstance(error, PatchRefused):  # its other lines tell a program what to pass
        causes = [line.strip() for line in text.splitlines() if line.startswith(" ")]
        return Failure(
            title, "\n".join(causes), None, [*error.losses] * (len(causes) == len(error.losses)), time()
        )
    return Failure(title, text, _blamed_line(text, set(files)), [], time())


def _blamed_line(text: str, files: set[Path]) -> tuple[int, str] | None:
    """None if the text quotes it already."""
    if (place := PLACE.search(text)) and (file := Path(place[1]).absolute()) in files:
        with suppress(OSError, IndexError):
            line = file.read_text("utf-8", "replace").split("\n")[int(place[2]) - 1].strip()
            return None if f"  {line}" in text else (int(place[2]), line[:200])
    return None


@contextmanager
def hearing_warnings() -> Iterator[list[logging.LogRecord]]:
    log, handler = logging.getLogger("animat"), BufferingHandler(MOST_WARNINGS)
    handler.setLevel(logging.WARNING)
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)
