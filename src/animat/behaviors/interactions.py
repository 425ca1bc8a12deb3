"""Runs the interactions that behaviors ask for."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, cast

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.failures import FailureHandler
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import end_round, gather_queues, order_requests, queue_has_space
from animat.behaviors.running import Loop
from animat.behaviors.turns import Turn, Turns, begin_turn
from animat.body.claims import reserve_lots
from animat.body.death import die_if_intended
from animat.core.entities import NOBODY
from animat.core.errors import AnimatError
from animat.core.workers import Workers
from animat.model.lookup import EntityLookup
from animat.runtime.schedule import Stage, System

MOST_ROUNDS = 64
ONE_THREAD = Workers(1)
QUEUED = Turn.QUEUED.value


def _acting_loop(parameters: int) -> Callable[[Any], Callable[..., int]]:
    def for_function(function: Any) -> Callable[..., int]:
        def interact(s: Turns, symbols: SymbolTable, worker: int, start: int, stop: int) -> int:
            for at in range(start, stop):
                request = s.requests[s.by_lot[at]]
                row, other, amount = int(request.row), int(request.other), float(request.amount)
                if not queue_has_space(s, 0):
                    return at
                if s.alive[row] and s.alive[other]:
                    begin_turn(s, 0, row, request.lot)
                    s.turn[0, Turn.CURSOR] = at
                    function(*(Agent(s, row, 0, symbols), Agent(s, other, 0, symbols), amount)[:parameters])
                    die_if_intended(s, other, NOBODY if other == row else s.id[row])
                    die_if_intended(s, row, NOBODY)
            return stop

        return interact

    return for_function


class Interactions:
    """Settles what behaviors asked for in a phase: each interaction in order of name, its claims by lot."""

    def __init__(self, library: Library, lookup: EntityLookup) -> None:
        self._library, self._lookup, self._state = library, lookup, library.state
        for each in library.interactions:
            if not 1 <= each.parameters <= 3:
                raise AnimatError(f"{each.name} must take (me), (me, other) or (me, other, amount)")

    def prepare(self) -> None:
        library = self._library
        self._bound = [
            library.bind(each, _acting_loop(each.parameters), 3, live=True) for each in library.interactions
        ]
        library.fit()

    def systems(self, announce: Callable[[int, str, float], None]) -> Iterator[System]:
        if self._state.sizes["queue_slots"]:
            self._round = [
                System("interactions", Stage.INTERACT, partial(self._gather, announce), gather_queues)
            ]
            self._round += (each for way in range(len(self._bound)) for each in self._systems_of(way))
            yield from self._round
            yield System("interactions", Stage.INTERACT, self._run_further_rounds, end_round, when="asked")

    def _systems_of(self, way: int) -> Iterator[System]:
        s, (run, symbols), function = self._state, self._bound[way], self._library.interactions[way]
        loop = Loop(s, run, (symbols,), FailureHandler(self._lookup, Turn.CURSOR, lambda _: function))
        system = partial(System, f"interaction: {function.name}", Stage.INTERACT)
        yield system(kernel=order_requests, args=(way,), when="asked")
        yield system(
            lambda: loop(ONE_THREAD, s.drawn),
            when="drawn",
            worth_sharing=sys.maxsize,
            **loop.shortcut("drawn"),
        )

    def _run_further_rounds(self) -> list[AnimatError]:
        s, failures = self._state, list[Any]()
        for _ in range(MOST_ROUNDS - 1):
            for system in self._round:
                failures += cast(Any, system.execute(s, ONE_THREAD)) or ()
            if not end_round(s):
                return failures
        s.turn[:, QUEUED] = 0
        endless = f"interactions still asked for more after {MOST_ROUNDS} rounds"
        return [*failures, AnimatError(f"on tick {s.tick}, {endless}")]

    def _gather(self, announce: Callable[[int, str, float], None]) -> None:
        """Grow `requests` if it is too short, and send the signals among them."""
        s = self._state
        if not s.asked:
            reserve_lots(s, int(s.turn[:, QUEUED].sum()))
            gather_queues(s)
        requests = s.arrays["requests"][: s.asked]
        signals = requests[requests["way"] < 0]
        for signal in signals[np.argsort(s.id[signals["row"]], kind="stable")]:
            announce(signal.row, self._library.signals[-1 - signal.way], float(signal.amount))
