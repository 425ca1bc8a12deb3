"""How compiled code tells Python which line failed, and how an endless loop is stopped.

A *site* is the number of a line of a user's code. It travels up in the status that a failing function
returns, so code that doesn't fail pays nothing.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from llvmlite.binding import add_symbol

# Lower statuses are Numba's.
FIRST_SITE = 2
NOTE, POLL = "animat_note_site", "animat_poll"

_thread = threading.local()
_stopping: set[int] = set()


def take() -> int | None:
    """The site at which compiled code last failed on this thread, counted from 0."""
    site = vars(_thread).pop("site", 0)
    return site - FIRST_SITE if site >= FIRST_SITE else None


def _poll(site: int) -> None:
    """A long loop calls this now and then. On the main thread, that alone lets signal handlers run."""
    if threading.get_ident() in _stopping:
        raise KeyboardInterrupt
    take()


@contextmanager
def stopping(threads: Iterable[int]) -> Iterator[None]:
    """Within this, a long loop on any of these threads raises KeyboardInterrupt."""
    _stopping.update(threads := set(threads))
    try:
        yield
    finally:
        _stopping.difference_update(threads)


_note = partial(setattr, _thread, "site")
add_symbol(NOTE, id(_note))
add_symbol(POLL, id(_poll))
