"""Single keys, from a terminal or from a pipe."""

import os
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

ESCAPE, TAB, ENTER, ERASE = "\x1b", "\t", "\n", "\x7f"
# A key is one character, or what a terminal sends for an arrow or the like.
KEY = re.compile(r"\x1b[\[O][0-9;]*[A-Za-z~]|[\x00\xe0][G-S]|.", re.DOTALL)
NAMES = {"\r": ENTER, "\b": ERASE} | {
    prefix + letter: name
    for prefixes, letters in ((("\x1b[", "\x1bO"), "ABCD"), (("\x00", "\xe0"), "HPMK"))
    for prefix in prefixes
    for letter, name in zip(letters, ("up", "down", "right", "left"), strict=True)
}
DIRECTIONS = {
    key: step
    for keys, step in (
        (("up", "w", "8"), (0, -1)),
        (("left", "a", "4"), (-1, 0)),
        (("down", "s", "2"), (0, 1)),
        (("right", "d", "6"), (1, 0)),
        *zip("7913", ((-1, -1), (1, -1), (-1, 1), (1, 1)), strict=True),
    )
    for key in keys
}


class KeyReader:
    def __init__(self) -> None:
        self._typed: deque[str] = deque()
        self._settings: Any = None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Take keys as they are struck, for the whole game, so that none is lost or echoed during a turn."""
        if sys.platform == "win32" or not sys.stdin.isatty():
            yield
            return
        import termios
        import tty

        self._settings = termios.tcgetattr(sys.stdin)
        try:
            tty.setcbreak(sys.stdin, termios.TCSANOW)
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, self._settings)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Let whole lines be typed and edited again for a while."""
        if sys.platform == "win32" or not self._settings:
            yield
            return
        import termios
        import tty

        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, self._settings)
        yield
        tty.setcbreak(sys.stdin, termios.TCSANOW)

    def read(self) -> str:
        """Raises EOFError at the end of input."""
        if not self._typed:
            from_console = sys.platform == "win32" and sys.stdin.isatty()
            typed = typer.getchar() if from_console else os.read(0, 4096).decode(errors="replace")
            self._typed.extend(KEY.findall(typed))
        if not self._typed or self._typed[0] == "\x04":
            raise EOFError
        key = self._typed.popleft()
        return NAMES.get(key, key)
