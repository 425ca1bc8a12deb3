"""What `why` says of a creature's functions, as data and as text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from animat.core.notebooks import name_cells

# Of the steps that a loop repeats with one outcome, the text has this many from each end.
REPEATS_SHOWN = 2


def _place(file: str, line: int) -> str:
    path = Path(file)
    return name_cells(f"{path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else file}:{line}")


@dataclass(frozen=True)
class EnclosingTest:
    """A test that must have gone one way for a call to be reached. For a loop or a case, `held` is None."""

    line: int
    text: str
    held: bool | None

    def __str__(self) -> str:
        return self.text if self.held is None else f"{self.text}: {'yes' if self.held else 'no'}"


@dataclass(frozen=True)
class ActingCall:
    """A call that made a creature act. If its source can't be shown, `note` says why."""

    function: str
    file: str
    line: int
    method: str
    text: str | None
    conditions: list[EnclosingTest]
    note: str | None = None

    def __str__(self) -> str:
        said = f"It called {self.text or self.method} in {self.function}, at {_place(self.file, self.line)}"
        ending = f"; {self.note}." if self.note else ", given" if self.conditions else "."
        return "\n  ".join([said + ending, *map(str, self.conditions)])


@dataclass(frozen=True)
class PathStep:
    """A "test", "loop", "call" or "return" that a function went through, with the values in it as text."""

    function: str
    file: str
    line: int
    kind: str
    text: str
    values: list[str]
    held: bool | None = None

    def __str__(self) -> str:
        found = [*self.values, *([] if self.held is None else ["yes" if self.held else "no"])]
        return f"{self.text}: {', '.join(found)}" if found else self.text


@dataclass(frozen=True)
class Listing:
    """The source of a function that ran, which starts on `line`, and the numbers of the lines that ran."""

    function: str
    file: str
    line: int
    lines: list[str]
    ran: list[int]


@dataclass(frozen=True)
class Trace:
    """The path that a creature's functions took on one tick. `notes` say what is missing from it."""

    tick: int
    steps: list[PathStep]
    listings: list[Listing]
    notes: list[str]

    def _lines(self) -> Iterator[str]:
        keys = [(step.file, step.line, step.text, step.held) for step in self.steps]
        totals, seen, shown = Counter(keys), Counter[object](), list[tuple[PathStep, int]]()
        for step, key in zip(self.steps, keys, strict=True):
            seen[key] += 1
            if seen[key] <= REPEATS_SHOWN or seen[key] > totals[key] - REPEATS_SHOWN:
                shown.append((step, totals[key] - 2 * REPEATS_SHOWN if seen[key] == REPEATS_SHOWN else 0))
        for (function, file), steps in groupby(shown, lambda each: (each[0].function, each[0].file)):
            yield f"  in {function} ({Path(file).name})"
            for step, hidden in steps:
                yield f"  {step.line:>5}  {step}" + (f" (and {hidden:,} more like it)" if hidden > 0 else "")

    def __str__(self) -> str:
        title = f"Its path on tick {self.tick}" + (":" if self.steps or self.notes else " had no branches.")
        return "\n".join([title, *self._lines(), *(f"  ({note})" for note in self.notes)])
