"""Attempts at users' actions: how one begins, is checked and ends."""

import zlib
from collections.abc import Iterable

import numpy as np

from animat.behaviors.turns import Turns
from animat.body.actions import Limb, Reason, Verb, conclude
from animat.body.motion import radii, spans, within_reach
from animat.core.entities import NOBODY
from animat.core.jit import compiled
from animat.core.vec import read

OWN_REACH = -1.0


def tag_of(text: str) -> int:
    """A number for a name or a reason that is never 0, and stays the same whatever code is added."""
    return zlib.crc32(text.encode(errors="surrogatepass")) + 1


class Refusals(dict[str, int]):
    """The reasons that actions may give, with their tags. Python may make up more as it runs."""

    def __missing__(self, reason: str) -> int:
        return self.setdefault(str(reason), tag_of(str(reason)))

    def learn(self, reasons: Iterable[str]) -> None:
        self.update((reason, tag_of(reason)) for reason in reasons)

    def text(self, tag: int) -> str | None:
        return next((reason for reason, each in self.items() if each == tag), None)


@compiled
def open_attempt(s: Turns, row: int, tag: int, target: int, reason: int) -> None:
    """It stands as failed for this reason, unless `close_attempt` is reached."""
    s.attempt[row, 0].tried, s.attempt[row, 0].refusal = tag, 0
    conclude(s, row, Limb.CUSTOM, Verb.DO, NOBODY if target == s.id[row] else target, reason)


@compiled
def was_submitted(s: Turns, row: int, tag: int) -> bool:
    """Whether this is the attempt that a player asked for, so that `arguments` are its own."""
    submitted = s.attempt[row, 0].submitted == tag
    if submitted:
        s.attempt[row, 0].submitted = 0
    return bool(submitted)


@compiled
def reaches(s: Turns, row: int, other: int, reach: float) -> bool:
    if reach == OWN_REACH or reach == np.inf:
        return reach == np.inf or within_reach(s, row, other)
    return spans(s, row, read(s.position, row), read(s.position, other), reach + radii(s, row, other))


@compiled
def may_attempt(s: Turns, row: int, other: int, tag: int, reach: float, able: bool, fitting: bool) -> bool:
    reason: int = Reason.REFUSED
    if not able:
        reason = Reason.UNABLE
    elif not fitting:
        reason = Reason.WRONG_TARGET
    elif not reaches(s, row, other, reach):
        reason = Reason.OUT_OF_REACH
    open_attempt(s, row, tag, s.id[other], reason)
    return reason == Reason.REFUSED


@compiled
def close_attempt(s: Turns, row: int) -> None:
    if not s.attempt[row, 0].refusal:
        conclude(s, row, Limb.CUSTOM, Verb.DO, s.results[row, Limb.CUSTOM].target, Reason.NONE)


@compiled
def give_reason(s: Turns, row: int, refusal: int) -> None:
    if s.attempt.shape[1] == 0 or s.results[row, Limb.CUSTOM].reason != Reason.REFUSED:
        raise ValueError("only the doer of an @animat.action can refuse it")
    s.attempt[row, 0].refusal = refusal
