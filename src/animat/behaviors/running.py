"""Runs a behavior as a mind."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.calling import Compiled
from animat.behaviors.failures import FailureHandler
from animat.behaviors.functions import Behavior
from animat.behaviors.marks import forget
from animat.behaviors.mind import BATCH, Reasons, Remark
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import queue_has_space
from animat.behaviors.turns import Turn, Turns, begin_turn, list_thinkers
from animat.body.actions import withdraw
from animat.core.errors import AnimatError
from animat.core.tiered import tiered
from animat.core.workers import ROWS_WORTH_SHARING, Workers
from animat.model.lookup import EntityLookup
from animat.senses.organs import clear_emissions


@tiered
def _begin_next(s: Turns, job: int, worker: int, at: int) -> tuple[int, bool]:
    """A thinker's row, and whether there was room to begin its turn."""
    row, has_room = int(s.thinkers[worker, at]), queue_has_space(s, worker)
    if has_room:
        begin_turn(s, worker, row, job)
    return row, has_room


def _thinking_loop(function: Any) -> Callable[..., int]:
    def behave(s: Turns, symbols: SymbolTable, job: int, worker: int, start: int, stop: int) -> int:
        for first in range(start, stop, BATCH):
            for at in range(list_thinkers(s, job, worker, first, stop)):
                row, has_begun = _begin_next(s, job, worker, at)
                if not has_begun:
                    return row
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


class Loop:
    """Takes `run(state, *args, worker, start, stop)` to its last row, past failures and a full queue."""

    def __init__(
        self,
        s: Turns,
        run: Callable[..., int],
        args: tuple[Any, ...],
        safeguard: FailureHandler,
        make_room: Callable[[], object] = tuple,
    ) -> None:
        self._state, self._run, self._args, self._safeguard = s, run, args, safeguard
        self._make_room = make_room

    def __call__(self, workers: Workers, rows: int) -> list[AnimatError]:
        failures: list[AnimatError] = []
        worth = ROWS_WORTH_SHARING if isinstance(self._run, Compiled) else sys.maxsize
        for start, stop in workers.share(partial(self._batch, failures), rows, worth):
            self._finish(failures, start, stop)
        return failures

    def shortcut(self, rows: str) -> dict[str, Any]:
        """The fields of a `System` by which the driver calls it, if it is compiled."""
        fields = {"kernel": self._run, "args": self._args, "rows": rows, "resume": self._resume}
        return fields if isinstance(self._run, Compiled) else {}

    def _batch(self, failures: list[AnimatError], worker: int, start: int, stop: int) -> tuple[int, int]:
        loop = partial(self._run, self._state, *self._args, worker)
        return self._safeguard.run(loop, failures, worker, start, stop), stop

    def _finish(self, failures: list[AnimatError], start: int, stop: int) -> None:
        """A batch stops early when a table is nearly full, and only one thread may grow that."""
        s = self._state
        while start < stop:
            self._make_room()
            if not queue_has_space(s, 0):
                s.grow(queue_slots=s.sizes["queue_slots"] + 1)
            start, stop = self._batch(failures, 0, start, stop)

    def _resume(self, outcome: int | BaseException) -> list[AnimatError]:
        s, run, outcomes = self._state, cast(Compiled, self._run), [outcome]
        failures: list[AnimatError] = []

        def loop(start: int, stop: int) -> Any:
            return run.replay(outcomes.pop()) if outcomes else run(s, *self._args, 0, start, stop)

        self._finish(failures, self._safeguard.run(loop, failures, 0, 0, s.last_row), s.last_row)
        return failures


class Scripted:
    """The mind that is one behavior."""

    loop = staticmethod(_thinking_loop)
    uses = ()  # of the members of `Agent`, beyond those that its behavior mentions

    def __init__(self, behavior: Behavior, library: Library, lookup: EntityLookup) -> None:
        self._behavior, self._library, self._lookup, self._state = behavior, library, lookup, library.state
        library.register(behavior)

    def prepare(self) -> None:
        self._run, self._symbols = self._library.bind(self._behavior, self.loop, 4)
        self._is_python = not isinstance(self._run, Compiled)
        self._safeguard = FailureHandler(self._lookup, Turn.ROW, self._recover)

    @property
    def looks(self) -> bool:
        return self._library.looks(self._behavior)

    def learn(self, workers: Workers) -> None:
        """A behavior reads `me.outcome` for itself."""

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        return self._job(job)(workers, self._state.entities)

    def shortcut(self, job: int) -> dict[str, Any]:
        return self._job(job).shortcut("entities")

    def _job(self, job: int) -> Loop:
        return Loop(self._state, self._run, (self._symbols, job), self._safeguard)

    def _recover(self, row: int) -> Behavior:
        withdraw(self._state, row)
        clear_emissions(self._state, row)
        forget(self._state, row)
        return self.culprit(row)

    def culprit(self, row: int) -> Behavior:
        """The function to blame for a creature's failure."""
        return self._behavior

    def explain(self, row: int) -> Reasons:
        return Habit(self._behavior.name)
