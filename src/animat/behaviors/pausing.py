"""Stops a loop of turns before that of a traced creature, so that this turn can be taken by itself."""

from collections.abc import Callable
from typing import Any

import numpy as np

from animat.behaviors.marks import Marks
from animat.behaviors.turns import Turn
from animat.core.columns import Role, column, scalar
from animat.core.entities import NO_ROW
from animat.core.hints import rarely
from animat.core.jit import Callee, compiled, inlined


class Paused(Exception):
    """Raised before a function has done anything."""


class Traces(Marks):
    traced = column(np.int64, "traced_ids", doc="whose turns are traced, in rising order", role=Role.DERIVED)
    resumed = scalar(int, "the id whose traced turn is under way", Role.DERIVED)
    # Takes a row, what plays its turn, and any object that stands for this pass over the creatures.
    trace_turn: Callable[[int, Callable[[], object], object], None]


@compiled
def _is_traced(s: Traces, who: int) -> bool:
    low, high = 0, len(s.traced) - 1
    while low < high:
        middle = (low + high) >> 1
        if s.traced[middle] < who:
            low = middle + 1
        else:
            high = middle
    return bool(s.traced[low] == who)


@inlined
def _is_due(s: Traces, worker: int) -> bool:
    if not len(s.traced):
        return False
    rarely()
    row = s.turn[worker, Turn.ROW]
    return bool(row != NO_ROW and s.id[row] != s.resumed and _is_traced(s, s.id[row]))


def pause_if_traced(me: Any) -> None:
    if _is_due(me._s, me._worker):
        raise Paused


_check = Callee(pause_if_traced, inline=True)


def pausing(function: Callable[..., Any]) -> Callable[..., Any]:
    """For the interpreter, whose loop goes on, since handles would not outlive it."""

    def take_turn(me: Any, *rest: Any) -> Any:
        s = me._s
        if not (len(s.traced) and _is_due(s, me._worker)):
            return function(me, *rest)
        results = [None]  # which is all that there is, if the debugger quits
        s.trace_turn(int(s.turn[me._worker, Turn.ROW]), lambda: results.append(function(me, *rest)), None)
        return results[-1]

    return take_turn


def lower_pausing(callee: Callee) -> Callable[..., Any]:
    """The same for the compiler: what emits a call."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        _check.lower(context, builder, _check.signature(signature.args[:1], {}), values[:1])
        return callee.lower(context, builder, signature, values)

    return lower
