"""Gathers the path of a turn. Traced code reports to a `Probe`, and gets back the values that it gave."""

import reprlib
from collections import deque
from collections.abc import Callable, Sized
from contextvars import ContextVar
from enum import Enum
from textwrap import dedent
from typing import Any, NamedTuple, TypeVar

import numpy as np

from animat.behaviors.agent import Queued
from animat.behaviors.ground import Neighbors, Surroundings
from animat.behaviors.origins import package_of
from animat.behaviors.other import Other, Others
from animat.core.vec import Vec
from animat.features.links.handles import Linked, Links
from animat.features.tracing.reports import Listing, PathStep, Trace
from animat.features.tracing.source import FunctionSource, NoSource, definition, first_line, source_of

T = TypeVar("T")

# A longer path keeps this many of its first steps, and as many of its last.
MOST_STEPS = 500
PLAIN = (type(None), bool, int, float, str, bytes, range, np.generic)
COLLECTIONS = (list, tuple, set, frozenset, dict)
COUNTED: tuple[tuple[tuple[type[Sized], ...], str, str], ...] = (
    ((Others, Linked), "entity", "entities"),
    ((Neighbors, Surroundings), "tile", "tiles"),
    ((Links,), "link", "links"),
)


def _is_transparent(value: Any) -> bool:
    """Whether looking at it runs none of the user's code."""
    kind = type(value)
    return kind in (*PLAIN, *COLLECTIONS) or isinstance(value, np.generic) or package_of(kind) == "animat"


class _Display(reprlib.Repr):
    def __init__(self, label: Callable[[int], str]) -> None:
        super().__init__()
        self._label, self.maxlevel, self.maxother = label, 2, 80

    def repr1(self, value: Any, level: int) -> str:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, Other):
            return self._label(value.id)
        for kinds, one, many in COUNTED:
            if isinstance(value, kinds):
                return f"{len(value):,} {one if len(value) == 1 else many}"
        if isinstance(value, Enum):
            return f"{type(value).__name__}.{value.name}"
        if type(value) is float:
            # 3.9999999 must not read as 4, since that may be what it is compared with.
            return text if len(text := f"{value:.6g}") > 4 else f"{value:.12g}"
        if type(value) is np.ndarray:
            return f"an array of shape {value.shape}"
        if isinstance(value, Vec):
            return str(value)
        has_text = _is_transparent(value) and any(
            "__repr__" in vars(each) for each in type(value).__mro__[:-1]
        )
        return super().repr1(value, level) if has_text else f"<{type(value).__name__}>"


class ProbePoint(NamedTuple):
    """A place in a function that makes a step each time that it is passed."""

    line: int
    kind: str
    text: str


class TickPath:
    """All the turns of one creature on one tick."""

    def __init__(self, tick: int, label: Callable[[int], str]) -> None:
        self.tick, self.notes, self.lines = tick, dict[str, None](), dict[FunctionSource, set[int]]()
        self._first, self._last, self._count = list[PathStep](), deque[PathStep](maxlen=MOST_STEPS), 0
        self._values, self._display = dict[tuple[FunctionSource, int], list[str]](), _Display(label)

    def keep(self, source: FunctionSource, point: int, value: Any) -> None:
        try:
            shown = self._display.repr(value)
        except ValueError:  # a handle that has expired
            shown = f"<{type(value).__name__}>"
        self._values.setdefault((source, point), []).append(shown)

    def add(self, source: FunctionSource, number: int, point: ProbePoint, held: bool | None) -> None:
        code, values = source.code, self._values.pop((source, number), [])
        self._count += 1
        step = PathStep(code.co_name, code.co_filename, *point, values, held)
        (self._first if self._count <= MOST_STEPS else self._last).append(step)
        self.lines.setdefault(source, set()).add(point.line)

    def report(self) -> Trace:
        steps, notes = [*self._first, *self._last], [*self.notes]
        if self._count > len(steps):
            notes.append(f"{self._count - len(steps):,} steps after the first {MOST_STEPS} are left out")
        for source in self.lines:
            try:
                source_of(source.code)
            except NoSource as cause:
                notes.append(f"{cause}; this is the text that ran")
        return Trace(self.tick, steps, [_listing(*each) for each in self.lines.items()], notes)


def _listing(source: FunctionSource, ran: set[int]) -> Listing:
    node, code = definition(source), source.code
    text = dedent("".join(source.lines[first_line(node) - 1 : node.end_lineno]))
    return Listing(code.co_name, code.co_filename, first_line(node), text.rstrip().split("\n"), sorted(ran))


# Another thread may meet traced code, which then records nothing.
recording: ContextVar[TickPath | None] = ContextVar("recording", default=None)


class Probe:
    """What the traced code of one function calls. `point` is an index into `points`."""

    def __init__(self, source: FunctionSource) -> None:
        self._source, self.points = source, list[ProbePoint]()

    def line(self, line: int) -> None:
        if path := recording.get():
            path.lines.setdefault(self._source, set()).add(line)

    def operand(self, point: int, value: T) -> T:
        if path := recording.get():
            path.keep(self._source, point, value)
        return value

    def subject(self, point: int, value: T) -> T:
        """What a test is of. The outcome says all that there is to say of a flag."""
        return value if isinstance(value, bool | np.bool_) else self.operand(point, value)

    def passed(self, point: int, value: Any = None, held: bool | None = None) -> Any:
        if path := recording.get():
            path.add(self._source, point, self.points[point], held)
        return value

    def test(self, point: int, value: Any) -> bool:
        """Where Python would take the value's truth."""
        held = bool(self.subject(point, value))
        return self.passed(point, held, held)

    def result(self, point: int, value: T) -> T:
        """Where Python goes on with the value itself, whose truth may be costly or an error to take."""
        if _is_transparent(value) and not isinstance(value, Queued):
            self.test(point, value)
            return value
        return self.passed(point, self.operand(point, value))
