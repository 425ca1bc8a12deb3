"""Keeps work that is nice to have from slowing a world that runs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

SHARE = 0.02


class Throttle:
    """Comes due again once what the work costs is a small share of the time since.

    The cost is the lesser of the last two, since one may have had to compile or to wait for a processor.
    """

    def __init__(self) -> None:
        self._renewed = self._cost = 0.0

    @property
    def due(self) -> bool:
        return time.perf_counter() >= self._renewed

    @contextmanager
    def spent(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        cost = time.perf_counter() - began
        self._renewed, self._cost = began + min(cost, self._cost) / SHARE, cost
