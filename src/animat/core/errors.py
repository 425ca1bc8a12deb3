"""The errors that animat raises for bad input."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from enum import Enum, auto
from itertools import islice
from typing import Self

from animat.core.notebooks import short_traceback

MOST_LISTED = 12
# Finding a likely name takes microseconds for each that is known.
MOST_COMPARED = 2000


class Fault(Enum):
    """The kinds of mistake that some code has to tell apart."""

    OTHER = auto()
    UNDEFINED = auto()  # a name refers to nothing
    LACKING = auto()  # a template lacks a trait or a need
    UNKNOWN_KEY = auto()
    BAD_VALUE = auto()
    NO_VALUE = auto()  # a trait is never given one


class Message(str):
    """The text of an error, with its cause as data. Both `+` and `str(error)` keep the data."""

    fault: Fault
    name: object  # what is at fault
    owner: str | None  # the template concerned
    guess: str | None  # what was probably meant

    def __new__(
        cls,
        text: str,
        fault: Fault = Fault.OTHER,
        name: object = None,
        *,
        owner: str | None = None,
        guess: str | None = None,
    ) -> Self:
        self = super().__new__(cls, text)
        self.fault, self.name, self.owner, self.guess = fault, name, owner, guess
        return self

    @classmethod
    def of(cls, text: str) -> "Message":
        return text if isinstance(text, Message) else cls(text)

    def __add__(self, after: str) -> "Message":
        return Message(f"{self}{after}", **vars(self))

    def __radd__(self, before: str) -> "Message":
        return Message(f"{before}{self}", **vars(self))

    def __str__(self) -> str:
        return self


class AnimatError(Exception):
    """Something that the caller passed is wrong. The world is as it was before the call."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through animat's own code."""
        return short_traceback(self)


class UnknownName(AnimatError):
    """A name that refers to nothing."""

    def __init__(self, what: str, name: object, known: Iterable[str]) -> None:
        super().__init__(unknown(what, name, known))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return AnimatError, self.args


class Diverged(AnimatError):
    """A replay does not match what was recorded."""


@contextmanager
def file_errors(what: str) -> Iterator[None]:
    """Report trouble with a file. One that is closed, or has an impossible name, raises a ValueError."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise AnimatError(f"{what}: {getattr(error, 'strerror', None) or repr(error)}") from None


def unknown(what: str, name: object, known: Iterable[str], fault: Fault = Fault.UNDEFINED) -> Message:
    """Say that `name` is unknown, with the likeliest intended name or else the choices."""
    by_folded = {choice.casefold(): choice for choice in islice(known, MOST_COMPARED)}
    close = get_close_matches(str(name).casefold(), by_folded, n=1)
    message = Message(f"unknown {what} {name!r}", fault, name, guess=by_folded[close[0]] if close else None)
    if close:
        return message + f"; did you mean {message.guess!r}?"
    if 0 < len(by_folded) <= MOST_LISTED:
        return message + f"; the choices are {', '.join(by_folded.values())}"
    return message


def unknown_key(key: object, allowed: Iterable[str]) -> Message:
    return unknown("key", key, allowed, Fault.UNKNOWN_KEY)


def lacks(template: str, name: str) -> Message:
    return Message(f"{template} has no {name!r}", Fault.LACKING, name, owner=template)
