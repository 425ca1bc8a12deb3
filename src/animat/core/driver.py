"""The compiled loop that calls one kernel after another, and returns only when Python is needed."""

import numpy as np

from animat.core.columns import Role, column, scalar
from animat.core.directory import MOST_ARGUMENTS, call_kernel, scalar_at
from animat.core.jit import Code, kernel
from animat.core.rosters import Rosters

NOT_CALLED = -1


class CallPart(Code):
    """The cells of a row of `calls`."""

    PHASE = 0
    ENTRY = 1  # the kernel's machine code, or 0 if Python runs the system
    IDLE = 2  # the bit that says it has nothing to do, or 0
    WHEN = 3  # the slot of a scalar that must not be zero, or -1
    ROWS = 4  # the slot of the scalar that counts its rows, or -1
    MOST_ROWS = 5  # from this many on, Python shares them among threads
    ACTORS = 6  # its rows are entities, so a turn narrows them to one
    COUNT = 7  # how many arguments follow
    ARGUMENTS = 8


WIDTH = CallPart.ARGUMENTS.value + MOST_ARGUMENTS


class Driver(Rosters):
    phase = scalar(int, "the phase under way", Role.DERIVED)
    solo = scalar(int, "in a turn, the one row that acts, plus 1; otherwise 0", Role.DERIVED)
    live = scalar(int, "1 while live code runs, which may change others, tiles and globals", Role.DERIVED)
    system = scalar(int, "the row of `calls` that the driver has reached", Role.DERIVED)
    last_row = scalar(int, "where the rows of that system end", Role.DERIVED)
    calls = column(np.int64, "systems", WIDTH, doc="the tick's systems in order", role=Role.DERIVED)


def fill_calls(s: Driver, calls: list[tuple[int, ...]], order: list[int], phases: list[int]) -> None:
    """Each of `calls` is a row without its phase. `order` says which of them each row of the table is."""
    s.resize(systems=0)  # so that the table is a new array
    s.resize(systems=len(order))
    s.calls[:, 0] = phases
    s.calls[:, 1:] = np.array([call + (0,) * (WIDTH - 1 - len(call)) for call in calls]).take(order, axis=0)


@kernel
def drive(s: Driver, first: int, stop: int, idle: int) -> int:
    """Run systems until one needs Python. Return what its kernel did, or NOT_CALLED."""
    for at in range(first, stop):
        call, s.system = s.calls[at], at
        if idle & call[CallPart.IDLE] or (call[CallPart.WHEN] >= 0 and not scalar_at(s, call[CallPart.WHEN])):
            continue
        s.phase, end = call[CallPart.PHASE], 0
        if not call[CallPart.ENTRY]:
            return NOT_CALLED
        if call[CallPart.ROWS] >= 0:
            start, end = 0, scalar_at(s, call[CallPart.ROWS])
            if s.solo and call[CallPart.ACTORS]:
                start, end = s.solo - 1, s.solo
            if end - start - s.dead * call[CallPart.ACTORS] >= call[CallPart.MOST_ROWS]:
                return NOT_CALLED
            worker = CallPart.ARGUMENTS + call[CallPart.COUNT]
            call[worker + 1], call[worker + 2], s.last_row = start, end, end
        status = call_kernel(call[CallPart.ENTRY], s, call[CallPart.ARGUMENTS :])
        if status != end:
            return status
    s.system = stop
    return 0
