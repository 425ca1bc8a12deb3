"""Runs a kernel over a range of rows on several threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import get_ident
from typing import TypeVar

from animat.core.sites import stopping

R = TypeVar("R")

# Below this many rows, waking a thread costs more than it saves.
ROWS_WORTH_SHARING = 2048
# Each batch takes this share of one thread's part of what is left, so that all finish together.
BATCH_SHARE = 0.25


class Workers:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool: ThreadPoolExecutor | None = None
        self._process = 0

    def share(
        self, work: Callable[[int, int, int], R], rows: int, worth: int = ROWS_WORTH_SHARING
    ) -> list[R]:
        """Call `work(worker, start, stop)` over all rows, and return the results in no set order.

        A worker is a thread's number, by which it finds scratch space of its own.
        """
        if self.threads == 1 or rows < worth:
            return [work(0, 0, rows)]
        edges, numbers = [0], count(1)
        while left := rows - edges[-1]:
            edges.append(edges[-1] + min(max(int(left * BATCH_SHARE / self.threads), worth // 4, 1), left))

        threads: list[int] = []

        def drain(worker: int) -> list[R]:
            threads.append(get_ident())
            results = []
            while (batch := next(numbers)) < len(edges):
                results.append(work(worker, edges[batch - 1], edges[batch]))
            return results

        helpers = [self._executor().submit(drain, worker) for worker in range(1, self.threads)]
        try:
            mine = drain(0)
            # One that has yet to wake has nothing left to do.
            return mine + [result for each in helpers if not each.cancel() for result in each.result()]
        except BaseException as error:
            for _ in edges:  # leave no batch for the others to start
                next(numbers)
            with stopping(threads):
                failures = [each.exception() for each in helpers if not each.cancel()]
            # If this thread was only waiting, another knows which behavior was interrupted.
            if isinstance(error, KeyboardInterrupt) and not error.args:
                raise next(filter(None, failures), error) from None
            raise

    def _executor(self) -> ThreadPoolExecutor:
        # A forked process inherits the pool but none of its threads.
        if self._pool is None or self._process != os.getpid():
            self._pool = ThreadPoolExecutor(self.threads - 1, thread_name_prefix="animat")
            self._process = os.getpid()
        return self._pool
