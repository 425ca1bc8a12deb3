"""Runs a behavior as a mind."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.calling import Interpreted
from animat.behaviors.failures import Safeguard
from animat.behaviors.functions import Behavior
from animat.behaviors.mind import ROLL, Reasons, Remark
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import queue_has_room
from animat.behaviors.turns import Turn, Turns, begin_turn, call_roll
from animat.body.actions import withdraw
from animat.core.errors import AnimatError
from animat.core.workers import ROWS_WORTH_SHARING, Workers
from animat.model.roster import Roster
from animat.senses.organs import hush


def _thinking_loop(function: Any) -> Callable[..., int]:
    def behave(s: Turns, symbols: SymbolTable, job: int, worker: int, start: int, stop: int) -> int:
        for first in range(start, stop, ROLL):
            for at in range(call_roll(s, job, worker, first, stop)):
                row = int(s.roll[worker, at])
                if not queue_has_room(s, worker):
                    return row
                begin_turn(s, worker, row, job)
                function(Agent(s, row, worker, symbols))
        return stop

    return behave


@dataclass(frozen=True)
class Habit:
    """All that the engine knows of why a behavior acts."""

    behavior: str

    def __str__(self) -> str:
        return f"It follows the behavior {self.behavior}."

    def changes_since(self, before: "Habit") -> Iterator[Remark]:
        return iter(())


class Scripted:
    """The mind that is one behavior."""

    loop = staticmethod(_thinking_loop)

    def __init__(self, behavior: Behavior, library: Library, roster: Roster) -> None:
        self._behavior, self._library, self._roster, self._state = behavior, library, roster, library.state
        library.enroll(behavior)

    def prepare(self) -> None:
        self._run, self._symbols = self._library.bind(self._behavior, self.loop, 4)
        self._is_python = isinstance(self._run, Interpreted)
        self._safeguard = Safeguard(self._roster, Turn.ROW, self._recover)

    @property
    def looks(self) -> bool:
        return self._library.looks(self._behavior)

    def learn(self, workers: Workers) -> None:
        """A behavior reads `me.outcome` for itself."""

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        s = self._state
        failures: list[AnimatError] = []
        batch = partial(self._batch, job, failures)
        worth = sys.maxsize if self._is_python else ROWS_WORTH_SHARING
        for start, stop in workers.share(batch, s.entities, worth):
            # A batch stops early when its list of deeds is nearly full, which only one thread may mend.
            while start < stop:
                s.grow(queue_slots=s.sizes["queue_slots"] + 1)
                start, stop = batch(0, start, stop)
        return failures

    def _batch(
        self, job: int, failures: list[AnimatError], worker: int, start: int, stop: int
    ) -> tuple[int, int]:
        loop = partial(self._run, self._state, self._symbols, job, worker)
        return self._safeguard.run(loop, failures, worker, start, stop), stop

    def _recover(self, row: int) -> Behavior:
        withdraw(self._state, row)
        hush(self._state, row)
        return self.culprit(row)

    def culprit(self, row: int) -> Behavior:
        """The function to blame for a creature's failure."""
        return self._behavior

    def explain(self, row: int) -> Reasons:
        return Habit(self._behavior.name)
