"""Where the time goes. Nothing in a world depends on it."""

from collections.abc import Callable
from time import perf_counter
from typing import ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Timing(Protocol):
    def __call__(self, name: str, work: Callable[P, R]) -> Callable[P, R]: ...


class Stopwatch:
    """Adds up the seconds spent under each name, less those of anything timed within it."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self._accounted = 0.0

    def timed(self, name: str, work: Callable[P, R]) -> Callable[P, R]:
        self.seconds.setdefault(name, 0.0)

        def run(*args: P.args, **keywords: P.kwargs) -> R:
            before, began = self._accounted, perf_counter()
            try:
                return work(*args, **keywords)
            finally:
                spent = perf_counter() - began
                self.seconds[name] += spent - (self._accounted - before)
                self._accounted = before + spent

        return run
