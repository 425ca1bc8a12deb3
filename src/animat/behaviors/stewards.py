"""What the engine asks of a mind that also deals with the program that owns the world."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class Desk(NamedTuple):
    """`schedule(tick, command)` adds to the timeline; `announce(kind, row, text, data)` sends an event."""

    schedule: Callable[[int, dict[str, Any]], object]
    announce: Callable[[str, int, str, dict[str, Any]], None]


class Steward(ABC):
    """A mind that takes commands, or has state that is not in columns."""

    @abstractmethod
    def attach(self, desk: Desk) -> None: ...

    @abstractmethod
    def apply(self, command: Any) -> None: ...

    @abstractmethod
    def export(self, strict: bool) -> Any:
        """That state as JSON. If `strict`, what can't be restored from it is an error."""

    @abstractmethod
    def restore(self, stored: Any) -> None: ...

    @abstractmethod
    def hints(self) -> Iterator[str]:
        """What is valid but probably not meant."""
