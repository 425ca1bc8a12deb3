"""The scheduler for commands: the scenario's timeline, and whatever a game adds to it."""

import heapq
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from animat.engine.dispatch import Handlers
from animat.model.commands import AddToTimeline, Cancel, parse_command
from animat.runtime.plugin import Plugin


class Appointment(NamedTuple):
    """A command that is due on a tick. Those of one tick apply in the order of their numbers."""

    tick: int
    number: int
    command: dict[str, Any]


class TimelinePlugin(Plugin):
    name = "agenda"
    always = True

    def __init__(self, engine: Any) -> None:
        super().__init__(engine)
        self.issued = 0
        self._pending: dict[int, Appointment] = {}
        self._order: list[tuple[int, int]] = []

    def add(self, tick: int, command: dict[str, Any]) -> Appointment:
        self.issued += 1
        return self.put(Appointment(tick, self.issued, command))

    def put(self, appointment: Appointment) -> Appointment:
        self._pending[appointment.number] = appointment
        heapq.heappush(self._order, appointment[:2])
        return appointment

    def has(self, tick: int, number: int) -> bool:
        """Another world's appointment may have the same number, so the tick must match too."""
        return number in self._pending and self._pending[number].tick == tick

    def commands(self) -> Handlers:
        return {AddToTimeline: lambda given: self.add(given.tick, given.command), Cancel: self._cancel}

    def _cancel(self, command: Cancel) -> None:
        if self.has(command.tick, command.number):
            del self._pending[command.number]
        if len(self._order) > 2 * len(self._pending) + 64:
            self._order = sorted(each[:2] for each in self._pending.values())

    def is_due(self, tick: int) -> bool:
        return bool(self._order) and self._order[0][0] <= tick

    def due(self, tick: int) -> Iterator[Appointment]:
        while self.is_due(tick):
            if appointment := self._pending.pop(heapq.heappop(self._order)[1], None):
                yield appointment

    def save(self, strict: bool = True) -> dict[str, Any]:
        return {"issued": self.issued, "pending": list(self)}

    def digested(self) -> Any:
        """A timeline means the same whether it writes 1 or 1.0."""
        return json.loads(json.dumps(self.save()), parse_int=float)

    def restore(self, stored: dict[str, Any]) -> None:
        self.issued = int(stored["issued"])
        for tick, number, command in stored["pending"]:
            parse_command(command)
            self.put(Appointment(int(tick), int(number), command))

    def __iter__(self) -> Iterator[Appointment]:
        return iter(sorted(self._pending.values()))
