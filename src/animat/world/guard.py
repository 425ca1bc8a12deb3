"""Keeps ticks whole: against other threads, against behaviors that call the world, and against Ctrl-C."""

import _signal  # type: ignore[import-not-found]
import threading
from _thread import RLock
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from animat.core.errors import AnimatError


class Guard(RLock):  # type: ignore[misc]
    """`with guard:` waits for any tick on another thread, and refuses from within a tick."""

    def __init__(self) -> None:
        self.ticking = self.stepping = self.interrupted = False
        self.torn = False  # a tick was cut short

    def __enter__(self) -> None:  # type: ignore[override]
        self.acquire()
        if self.ticking:
            self.release()
            raise AnimatError("a behavior can't use the world while it ticks; it has `me` for that")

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
            # The wrappers in `signal` try each handler as an enum, which takes a third of a small tick.
            ours = ours and _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler
            self.stepping, self.interrupted = True, False
            try:
                if ours:
                    _signal.signal(_signal.SIGINT, self._interrupt)
                yield
            except AnimatError:  # a refusal, which leaves the world as it was
                self.ticking = False
                raise
            finally:
                self.torn |= self.ticking
                self.stepping = self.ticking = False
                if ours:
                    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
            if self.interrupted:
                raise KeyboardInterrupt

    def _interrupt(self, *_: Any) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted = True
