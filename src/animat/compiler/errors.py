"""Why a function can't be compiled."""

from typing import Any

from numba.core.errors import UnsupportedError


class Unsupported(UnsupportedError):
    """`reason` is in the user's terms."""

    def __init__(self, reason: str, loc: Any = None) -> None:
        super().__init__(reason, loc)
        self.reason = reason
