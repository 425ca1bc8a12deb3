"""Traces compiled functions on the side: machine code takes the turn, and the interpreter a copy's.

The two may differ in the last bit of a number, so the interpreter must never write to the world.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NoReturn, cast

import numpy as np

from animat.behaviors.calling import Compiled, interceptor
from animat.behaviors.pausing import Traces
from animat.core.errors import AnimatError
from animat.features.tracing.paths import TickPath

DIVERGED = "this path is the interpreter's, and the compiled code did otherwise: a number must have differed"


@contextmanager
def assigned(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def interpret(function: Compiled, *args: Any) -> Any:
    return cast(Any, function.in_python)(*args)


def _refuse(*_: object) -> NoReturn:
    raise AnimatError("a copy of the state can't call the engine")


class Shadow:
    """A copy of the state. Turns that run together share one, and any other call needs it afresh."""

    def __init__(self) -> None:
        self._copy: Traces | None = None
        self._sweep: object = None  # the pass over the creatures that it is good for

    def run_both(
        self, path: TickPath, row: int, sweep: object, function: Compiled, s: Traces, *args: Any
    ) -> Any:
        try:
            copy = self._copy_of(s, sweep if function.runs_together else None)
        except (AnimatError, MemoryError):
            path.notes["memory is too short to trace it"] = None
            return function.in_machine_code(s, *args)
        try:
            result = function.in_machine_code(s, *args)
        except OverflowError:  # where Python's integers could go on growing without end
            path.notes["a number overflowed in compiled code, so its path is left out"] = None
            raise
        except Exception:
            if self._succeeds(function, copy, args):
                path.notes[DIVERGED] = None
            raise
        if not (self._succeeds(function, copy, args) and np.array_equal(copy.marks[row], s.marks[row])):
            path.notes[DIVERGED] = None
        return result

    def _copy_of(self, s: Traces, sweep: object) -> Traces:
        copy = self._copy
        if copy and sweep is not None and sweep is self._sweep and copy.sizes == s.sizes:
            copy.turn[:], copy.resumed = s.turn, s.resumed
            return copy
        self._sweep = None
        copy = self._copy = s.duplicate(copy)
        # These would act on the world itself. Machine code can't call them either.
        vars(copy).update({name: _refuse for name, each in vars(copy).items() if callable(each)})
        self._sweep = sweep
        return copy

    @staticmethod
    def _succeeds(function: Compiled, copy: Traces, args: tuple[Any, ...]) -> bool:
        with assigned(interceptor, interpret):
            try:
                interpret(function, copy, *args)
            except Exception:
                return False
        return True
