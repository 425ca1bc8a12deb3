"""What happened, written by the serial stages for Python to collect. Nothing is kept unless asked for."""

import numpy as np

from animat.core.columns import Record, Role, field, records, scalar
from animat.core.entities import Entities
from animat.core.jit import Code, compiled


class EventKind(Code):
    NEED = 0
    OUTCOME = 1
    MEAL = 2
    BIRTH = 3
    DEATH = 4


class LogEntry(Record):
    what = field(np.uint8, doc="a Happening")
    row = field(np.int32, doc="to whom")
    other = field(np.int64, doc="the id of whoever else took part")
    codes = field(np.int16, 3, doc="details, which depend on `what`")
    amount = field(np.float64, doc="how much")


class EventLog(Entities):
    listening = scalar(int, "a bit for each EventKind that someone wants", Role.DERIVED)
    logged = scalar(int, "how many entries await collection", Role.DERIVED)
    log = records(LogEntry, "log_entries", doc="room for all that one stage can write", role=Role.DERIVED)


@compiled
def note(
    s: EventLog, what: int, row: int, other: int, amount: float, first: int, second: int, third: int
) -> None:
    if s.listening >> what & 1:
        entry = s.log[s.logged]
        entry.what, entry.row, entry.other, entry.amount = what, row, other, amount
        entry.codes[0], entry.codes[1], entry.codes[2] = first, second, third
        s.logged += 1
