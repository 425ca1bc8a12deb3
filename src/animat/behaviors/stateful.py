"""What the engine asks of a mind that also deals with the program that owns the world."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self


class HostServices(NamedTuple):
    """`schedule(tick, command)` adds to the timeline; `announce(kind, row, text, data)` sends an event."""

    schedule: Callable[[int, dict[str, Any]], object]
    announce: Callable[[str, int, str, dict[str, Any]], None]


class StatefulMind(ABC):
    """A mind that takes commands, or has state that is not in columns."""

    @abstractmethod
    def attach(self, desk: HostServices) -> None: ...

    @abstractmethod
    def apply(self, command: Any) -> None: ...

    @abstractmethod
    def export(self, strict: bool) -> Any:
        """That state as JSON. If `strict`, what can't be restored from it is an error."""

    @abstractmethod
    def restore(self, stored: Any) -> None: ...

    def adopt(self, original: Self) -> None:
        """Take that state from the same mind of the world that this one is a copy of."""
        self.restore(json.loads(json.dumps(original.export(True))))

    @abstractmethod
    def hints(self) -> Iterator[str]:
        """What is valid but probably not meant."""
