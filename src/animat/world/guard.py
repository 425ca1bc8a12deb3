"""Keeps ticks whole: against other threads, against behaviors that call the world, and against Ctrl-C."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from animat.core.errors import AnimatError


class Guard:
    """`with guard:` waits for any tick on another thread, and refuses from within a tick."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.ticking = self.stepping = self.interrupted = False
        self.torn = False  # a tick was cut short

    def __enter__(self) -> None:
        self._lock.acquire()
        if self.ticking:
            self._lock.release()
            raise AnimatError("a behavior can't use the world while it ticks; it has `me` for that")

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def check_whole(self) -> None:
        if self.torn:
            raise AnimatError("this world was interrupted in the middle of a tick, so it can only be read")

    @contextmanager
    def steps(self) -> Iterator[None]:
        """Within this, a first Ctrl-C sets `interrupted` and is raised on leaving. A second can't wait."""
        with self:
            self.check_whole()
            if self.stepping:
                raise AnimatError("step can't be called from a subscriber")
            ours = threading.current_thread() is threading.main_thread()
            ours = ours and signal.getsignal(signal.SIGINT) is signal.default_int_handler
            self.stepping, self.interrupted = True, False
            try:
                if ours:
                    signal.signal(signal.SIGINT, self._interrupt)
                yield
            except AnimatError:  # a refusal, which leaves the world as it was
                self.ticking = False
                raise
            finally:
                self.torn |= self.ticking
                self.stepping = self.ticking = False
                if ours:
                    signal.signal(signal.SIGINT, signal.default_int_handler)
            if self.interrupted:
                raise KeyboardInterrupt

    def _interrupt(self, *_: Any) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True
