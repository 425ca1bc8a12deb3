"""Minds that think only for the creatures that another mind hands to them."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np

from animat.behaviors.mind import MindRunner, Overrulable, Thinking
from animat.body.actions import interrupt
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import Ints, kernel
from animat.core.workers import Workers
from animat.model.minds import AnyMind


@runtime_checkable
class Delegating(Protocol):
    """A mind whose spec `delegates`."""

    def withheld(self, inner: AnyMind) -> Array:
        """The rows of its creatures that are not handed to one of its nested minds. It has just thought."""

    def resting(self, row: int) -> list[MindRunner]:
        """Those of its nested minds that one creature is not handed to."""


@kernel
def _interrupt(s: Thinking, rows: Ints) -> None:
    for row in rows:
        if not s.ordered[row]:
            interrupt(s, row)


def hand_over(s: Thinking, rows: Array, minds: Iterable[Any]) -> None:
    """These creatures have come into the hands of some minds, or left them, so those must think afresh."""
    s.alert[rows], s.occupied[rows] = True, False
    for mind in minds:
        if isinstance(mind, Overrulable):
            mind.overrule(rows, handed_over=True)


def delegate(s: Thinking, rows: Array, handed: Array, minds: Iterable[Any]) -> None:
    """Creatures come to these minds where `handed` is true, which ends their actions, or else leave them."""
    _interrupt(s, np.ascontiguousarray(rows[handed], np.int64))
    hand_over(s, rows, minds)


class Delegated:
    """A job that passes over the creatures that are withheld, as it does those that a game has taken over."""

    def __init__(self, s: Thinking, mind: MindRunner, withheld: list[Callable[[], Array]]) -> None:
        self._state, self._mind, self._withheld = s, mind, withheld
        s.resize(gated=1)
        _interrupt.prepare(s)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._mind, name)

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        s, rows = self._state, np.concatenate([each() for each in self._withheld])
        s.withheld[rows] = True
        try:
            return self._mind.think(job, workers)
        finally:
            s.withheld[rows] = False
