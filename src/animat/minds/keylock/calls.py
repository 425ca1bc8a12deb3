"""Calls a user's function for every creature that has paused for it. Each is compiled, or not, by itself."""

from collections.abc import Callable
from typing import Any

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.functions import Behavior
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import queue_has_space
from animat.behaviors.running import Scripted
from animat.behaviors.turns import begin_turn
from animat.core.jit import kernel
from animat.minds.keylock.handle import Key, Neuron
from animat.minds.keylock.keys import holder, is_held, ring_of
from animat.minds.keylock.state import KeyLocks
from animat.model.lookup import EntityLookup

# A call is a job's number and a callee's, in one integer.
CALLEES = 1 << 16


@kernel
def next_caller(s: KeyLocks, call: int, worker: int, start: int, stop: int) -> int:
    """The next row that awaits a callee, with its turn begun; or `stop`."""
    for row in range(start, stop):
        if s.has_neuron[s.kind[row]] and s.key_cursors[s.neuron[row]].awaited == call % CALLEES + 1:
            begin_turn(s, worker, row, (call // CALLEES + 1) * CALLEES + s.key_cursors[s.neuron[row]].node)
            return row
    return stop


@kernel
def end_call(s: KeyLocks, row: int) -> None:
    s.key_cursors[s.neuron[row]].awaited = 0


def _firing_loop(parameters: int) -> Callable[[Any], Callable[..., int]]:
    def for_function(function: Any) -> Callable[..., int]:
        def fire(s: KeyLocks, symbols: SymbolTable, call: int, worker: int, start: int, stop: int) -> int:
            row = next_caller(s, call, worker, start, stop)
            while row < stop and queue_has_space(s, worker):
                function(
                    *(Agent(s, row, worker, symbols), Neuron(holder(s, row, worker, s.tick), symbols))[
                        :parameters
                    ]
                )
                end_call(s, row)
                row = next_caller(s, call, worker, row + 1, stop)
            return row

        return fire

    return for_function


def _testing_loop(function: Any) -> Callable[..., int]:
    def test(s: KeyLocks, symbols: SymbolTable, call: int, worker: int, start: int, stop: int) -> int:
        row = next_caller(s, call, worker, start, stop)
        while row < stop and queue_has_space(s, worker):
            me = holder(s, row, worker, s.tick)
            node = s.key_nodes[s.key_cursors[me.m].node]
            for copy in range(ring_of(me, node.key).holds):
                if is_held(me, ring_of(me, node.key), copy):
                    passed = function(Agent(s, row, worker, symbols), Key(me, int(node.key), copy, symbols))
                    s.key_cells[me.m, node.cells[0] + copy] = 1.0 if passed else 0.0
            end_call(s, row)
            row = next_caller(s, call, worker, row + 1, stop)
        return row

    return test


class Caller(Scripted):
    def __init__(self, behavior: Behavior, is_test: bool, library: Library, lookup: EntityLookup) -> None:
        super().__init__(behavior, library, lookup)
        loop: Any = _testing_loop if is_test else _firing_loop(behavior.parameters)
        self.loop = loop

    def prepare(self) -> None:
        super().prepare()
        if self._is_python:
            next_caller.prepare(self._state)
            end_call.prepare(self._state)
