"""The scheduler for entities: each has a few timers, and costs nothing until one is due.

Setting a timer replaces its earlier setting, so there are never stale events to skip.
"""

import numpy as np

from animat.core.columns import Role, column, optional, scalar
from animat.core.entities import Entities
from animat.core.jit import Code, compiled

NEVER = 1 << 62


class Timer(Code):
    REGROW = 0
    BREED = 1
    OLD_AGE = 2
    NEED = 3  # the first of one timer for each need


class Timers(Entities):
    has_timers = scalar(int, "anything can come due", Role.DERIVED)
    timer = optional(
        "has_timers",
        column(np.int64, "entities", "timers", doc="the tick at which each timer is due, or NEVER"),
        NEVER,
    )
    next_timer = optional("has_timers", column(np.int64, "entities", doc="the earliest of them"), NEVER)


@compiled
def set_timer(s: Timers, row: int, timer: int, tick: int) -> None:
    """Schedule a timer; NEVER cancels it."""
    s.timer[row, timer] = tick
    earliest = NEVER
    for each in range(s.timer.shape[1]):
        if s.timer[row, each] < earliest:
            earliest = s.timer[row, each]
    s.next_timer[row] = earliest


@compiled
def cancel_timers(s: Timers, row: int) -> None:
    if s.has_timers:
        for timer in range(s.timer.shape[1]):
            s.timer[row, timer] = NEVER
        s.next_timer[row] = NEVER
