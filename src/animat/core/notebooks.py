"""Errors and progress as a notebook shows them. IPython is used only if it is running."""

import html
import re
import sys
import time
import traceback
from typing import Any

# The packages whose frames say nothing about a user's mistake.
HIDDEN = re.compile(r"(animat(?!\.examples)|numba|IPython|contextlib)\b")
RED, PLAIN = "\x1b[31m", "\x1b[0m"


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def in_notebook() -> bool:
    return hasattr(_shell(), "kernel")


def name_cells(text: str) -> str:
    """Each `file:line` that is in a cell becomes "Cell In[3], line 2". That file doesn't exist."""

    def named(place: re.Match[str]) -> str:
        cell = _shell().compile.format_code_name(place[1])
        return f"{' '.join(cell)}, line {place[2]}" if cell else place[0]

    return re.sub(r"(\S+):(\d+)\b", named, text) if _shell() else text


def short_traceback(error: BaseException) -> list[str]:
    """The user's own lines, down to the one that caused it, and then the message."""
    lines = []
    for each in filter(None, (error, error.__cause__)):
        frames = traceback.walk_tb(each.__traceback__)
        own = (pair for pair in frames if not HIDDEN.match(pair[0].f_globals.get("__name__", "")))
        for frame in traceback.StackSummary.extract(own):
            within = "" if frame.name == "<module>" else f", in {frame.name}"
            lines.append(f"{frame.filename}:{frame.lineno}{within}\n    {frame.line}")
    message = "\n".join([f"{RED}{type(error).__name__}{PLAIN}: {error}", *getattr(error, "__notes__", ())])
    return [*map(name_cells, [*lines, message])]


class CellBar:
    """A progress bar in a cell's output. Rich's needs ipywidgets, and erases warnings when it goes."""

    def __init__(self, what: str, total: int, done: int) -> None:
        self._what, self._total, self._first, self._done = what, total, done, done
        self._began = self._drawn = time.monotonic()
        self._output: Any = None

    def show(self, done: int | None) -> None:
        now, last = time.monotonic(), self._done
        done = last if done is None else done
        if self._output and now < self._drawn + 1 and 100 * (done - last) < self._total:
            return
        self._drawn, self._done, count = now, done, f"{done:,}/{self._total:,}"
        if done > self._first:
            minutes, seconds = divmod(
                int((now - self._began) * (self._total - done) / (done - self._first)), 60
            )
            count += f", {minutes}:{seconds:02} left"
        bar = f'<progress value="{done}" max="{self._total}"></progress>'
        data = {
            "text/plain": f"{self._what} {count}",
            "text/html": f"{html.escape(self._what)} {bar} {count}",
        }
        if self._output:
            self._output.update(data, raw=True)
        else:
            self._output = sys.modules["IPython.display"].display(data, raw=True, display_id=True)

    def hide(self) -> None:
        if self._output:
            self._output.update({}, raw=True)
            self._output = None
