"""What the engine asks of any mind."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from animat.core.columns import Array, Role, column, optional
from animat.core.errors import AnimatError
from animat.core.jit import Code, inlined, kernel
from animat.core.workers import Workers
from animat.knowledge.perception import Knowledge

# Rows are filtered this many at a time, without a branch for each, before those that pass think.
BATCH = 512


class RunCondition(Code):
    NONE = 0
    ALWAYS = 1
    WHEN_IDLE = 2


class Thinking(Knowledge):
    """A job is one mind's work in one phase."""

    run_when = column(
        np.uint8, "jobs", "templates", doc="whom the job thinks for: a RunCondition", role=Role.MODEL
    )
    shown = column(np.float64, "shown_rows", "own_traits", doc="`own` as the phase began", role=Role.DERIVED)
    thinkers = column(np.int32, "workers", BATCH, doc="the next rows to take a turn", role=Role.DERIVED)
    occupied = optional(
        "has_long_actions",
        column(np.bool_, "entities", doc="its mind has a goal, so its idle behavior rests"),
    )
    taken = column(np.bool_, "entities", "gated", doc="a game has taken it over, so its minds rest")
    withheld = column(np.bool_, "entities", "gated", doc="it is kept from a nested mind", role=Role.DERIVED)


@inlined
def may_think(s: Thinking, row: int) -> bool:
    """Only a world with turns or takeovers is `gated`."""
    return s.taken.shape[1] == 0 or not (
        s.taken[row, 0] or s.withheld[row, 0] or (s.solo != 0 and s.solo != row + 1)
    )


@kernel
def show_traits(s: Thinking) -> None:
    """While thinking, others show their traits as the phase began."""
    shown, own = s.shown.flat, s.own.flat
    for at in range(min(len(s.shown), s.entities) * s.own.shape[1]):
        shown[at] = own[at]


@dataclass(frozen=True)
class Remark:
    """One line of a creature's story, and the same facts as data."""

    kind: str
    text: str
    data: dict[str, Any]


class Reasons(Protocol):
    """A mind's account of itself: a dataclass, whose `str` is the same account as text."""

    def changes_since(self, before: Any) -> Iterator[Remark]:
        """What happened in the mind between an earlier account and this one."""


class MindRunner(Protocol):
    """One kind of mind, serving all the creatures of a world that have it.

    It declares its columns in a subclass of `Thinking`, where a newcomer's start at zero. While it
    thinks it may read anything, but writes only the thinker's own state and intention.
    """

    @property
    def looks(self) -> bool:
        """Whether it needs the spatial index. Asked after `prepare`."""

    def prepare(self) -> None:
        """Load all its compiled code."""

    def learn(self, workers: Workers) -> None:
        """Receive the outcomes that this tick reports."""

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        """Write the intentions of a job's creatures. Failures are returned, so that the tick can finish."""

    def explain(self, row: int) -> Reasons:
        """Say why a creature is doing what it does."""


class Nesting(Protocol):
    """A mind whose spec has `nested` minds."""

    def enclose(self, inner: MindRunner) -> None:
        """Meet one of those, which thinks just before it."""


@runtime_checkable
class Overrulable(Protocol):
    """A mind with plans, which must hear when the mind that it is nested in sets them aside."""

    def overrule(self, rows: Array, *, handed_over: bool = False) -> None:
        """These creatures' legs will not do what it proposed, or go on with what it began.

        If `handed_over`, that is because a game takes them over or hands them back.
        """
