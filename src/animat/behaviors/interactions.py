"""Runs the interactions that behaviors ask for."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.failures import Safeguard
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import LAST_WAY_BIT, gather_queues, order_requests, queue_has_room
from animat.behaviors.turns import Turn, Turns, begin_turn
from animat.body.claims import make_room_for_lots
from animat.body.death import die_if_wished
from animat.core.entities import NOBODY
from animat.core.errors import AnimatError
from animat.core.stopwatch import Timing
from animat.model.roster import Roster

MOST_ROUNDS = 64
QUEUED = Turn.QUEUED.value


def _acting_loop(parameters: int) -> Callable[[Any], Callable[..., int]]:
    def for_function(function: Any) -> Callable[..., int]:
        def interact(s: Turns, symbols: SymbolTable, start: int, stop: int) -> int:
            for at in range(start, stop):
                deed = s.requests[s.by_lot[at]]
                row, other, amount = int(deed.row), int(deed.other), float(deed.amount)
                if not queue_has_room(s, 0):
                    return at
                if s.alive[row] and s.alive[other]:
                    begin_turn(s, 0, row, deed.lot)
                    s.turn[0, Turn.DEED] = at
                    function(*(Agent(s, row, 0, symbols), Agent(s, other, 0, symbols), amount)[:parameters])
                    die_if_wished(s, other, NOBODY if other == row else s.id[row])
                    die_if_wished(s, row, NOBODY)
            return stop

        return interact

    return for_function


class Interactions:
    """Settles what behaviors asked for in a phase: each interaction in order of name, its claims by lot."""

    def __init__(self, library: Library, roster: Roster) -> None:
        self._library, self._roster, self._state = library, roster, library.state
        for each in library.interactions:
            if not 1 <= each.parameters <= 3:
                raise AnimatError(f"{each.name} must take (me), (me, other) or (me, other, amount)")

    def prepare(self) -> None:
        library = self._library
        self._bound = [library.bind(each, _acting_loop(each.parameters), 2) for each in library.interactions]
        for stage in (gather_queues, order_requests) if self._state.sizes["queue_slots"] else ():
            stage.prepare(self._state)

    def time_with(self, timed: Timing) -> None:
        names = (f"interaction: {each.name}" for each in self._library.interactions)
        self._ways = [timed(name, partial(self._apply, way)) for way, name in enumerate(names)]

    def settle(self, announce: Callable[[int, str, float], None]) -> list[AnimatError]:
        """Interactions may ask for more, which run in a further round."""
        failures: list[AnimatError] = []
        for _ in range(MOST_ROUNDS):
            if not (ways := self._gather()):
                return failures
            if ways & 1:
                self._announce(announce)
            for way in range(len(self._bound)):
                if ways >> min(way + 1, LAST_WAY_BIT) & 1:
                    failures += self._ways[way]()
        if self._gather():
            endless = f"interactions still asked for more after {MOST_ROUNDS} rounds"
            failures.append(AnimatError(f"on tick {self._state.tick}, {endless}"))
        return failures

    def _gather(self) -> int:
        s = self._state
        asked = sum(s.turn[:, QUEUED].tolist())
        if not asked:
            return 0
        make_room_for_lots(s, asked)
        return gather_queues(s)

    def _announce(self, announce: Callable[[int, str, float], None]) -> None:
        s = self._state
        deeds = s.arrays["requests"][: s.asked]
        signals = deeds[deeds["way"] < 0]
        for signal in signals[np.argsort(s.id[signals["row"]], kind="stable")]:
            announce(signal.row, self._library.signals[-1 - signal.way], float(signal.amount))

    def _apply(self, way: int) -> list[AnimatError]:
        s, (run, symbols), failures = self._state, self._bound[way], list[AnimatError]()
        safeguard = Safeguard(self._roster, Turn.DEED, lambda _: self._library.interactions[way])
        start, count, s.tiles_writable = 0, order_requests(s, way), 1
        while (start := safeguard.run(partial(run, s, symbols), failures, 0, start, count)) < count:
            s.grow(queue_slots=s.sizes["queue_slots"] + 1)
        s.tiles_writable = 0
        return failures
