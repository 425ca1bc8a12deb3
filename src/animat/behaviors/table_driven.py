"""Runs a mind from tables. It and each function that it calls have machine code of their own.

So no change to the tables compiles anything, and an edit to a function compiles that alone.
"""

from collections.abc import Callable, Iterable
from functools import partial
from types import CodeType
from typing import Any, cast

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.calling import Compiled
from animat.behaviors.functions import Behavior
from animat.behaviors.indexed import MOST_INPUTS, UNDER_WAY, IndexedState, as_number
from animat.behaviors.names import SymbolTable
from animat.behaviors.resources import SEARCHES
from animat.behaviors.running import Scripted
from animat.behaviors.turns import Turn
from animat.body.actions import first_actor, last_actor
from animat.core.columns import Array
from animat.core.compiler import native_address
from animat.model.lookup import EntityLookup


def _entry(function: Any) -> Callable[..., int]:
    def answer(s: IndexedState, symbols: SymbolTable, row: int, worker: int) -> int:
        s.function_inputs[worker, MOST_INPUTS] = as_number(function(Agent(s, row, worker, symbols)))
        return 0

    return answer


class _Dispatching(Compiled):
    """A loop whose failures lie in the function that the same worker was calling."""

    def __init__(self, loop: Compiled, line_at: Callable[..., tuple[CodeType, int]]) -> None:
        super().__init__(loop._kernel, partial(line_at, 0), loop.in_python, loop.runs_together)
        self._line_on = line_at

    def in_machine_code(self, *args: Any) -> Any:
        *_, worker, _, _ = args
        return Compiled(self._kernel, partial(self._line_on, worker))(*args)


class TableDriven(Scripted):
    """Its behavior uses `Indexed`. `members` are those of `me` whose work its tables can ask for."""

    def __init__(
        self, behavior: Behavior, library: Library, lookup: EntityLookup, members: Iterable[str]
    ) -> None:
        behavior.dispatches = True
        super().__init__(behavior, library, lookup)
        self._tables, self._members = cast(IndexedState, library.state), set(members)
        self._functions: dict[int, Behavior] = {}
        library.use(self._members)

    def add_function(self, function: Behavior) -> int:
        """Return the number by which `Indexed.call` calls a function of `(me)`."""
        number = self._tables.sizes["functions"]
        self._tables.resize(functions=number + 1)
        self._library.register(function)
        self._functions[number] = function
        return number

    def prepare(self) -> None:
        s = self._tables
        for number, function in self._functions.items():
            run, symbols = s.bound_functions[number] = self._library.bind(function, _entry, 2, is_turn=False)
            if isinstance(run, Compiled):
                s.function_entries[number] = native_address(run.prepare(s)), symbols.address
            else:
                self._behavior.compiled = False  # machine code can't call Python
        super().prepare()
        if isinstance(self._run, Compiled):
            self._run = _Dispatching(self._run, self._line_at)

    def number_of(self, what: str, name: str) -> int:
        """Once it is prepared, that of a "template", "need", "stimulus", "layer", "signal" or "request"."""
        return int(self._symbols.numbers[what][name])

    def thinkers(self, templates: list[int]) -> Array:
        """The rows of these templates' living members, or in a turn only that of the one who has it."""
        s = self._tables
        rows = np.arange(first_actor(s), last_actor(s))
        return rows[np.isin(s.kind[rows], templates) & s.alive[rows]]

    @property
    def looks(self) -> bool:
        return not SEARCHES.isdisjoint(self._members) or any(
            map(self._library.looks, self._functions.values())
        )

    def _line_at(self, worker: int, site: int) -> tuple[CodeType, int]:
        return self._library.programs[self._called_on(worker)].sites[site]

    def _called_on(self, worker: int) -> Behavior:
        return self._functions.get(self._tables.function_calls[worker, UNDER_WAY] - 1, self._behavior)

    def culprit(self, row: int) -> Behavior:
        s, culprit = self._tables, self._behavior
        for worker in (
            ((s.turn[:, Turn.ROW] == row) & (s.function_calls[:, UNDER_WAY] != 0)).nonzero()[0].tolist()
        ):
            culprit, s.function_calls[worker, UNDER_WAY] = self._called_on(worker), 0
        return culprit
