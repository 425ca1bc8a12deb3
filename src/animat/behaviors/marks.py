"""Notes which lines of users' code made each creature act, in one word a creature.

Each call of an acting method has a number, from 1. The word's fields hold those of the legs' action, of the
meal, and of the latest other calls. Fields are as narrow as the numbers allow.
"""

import sys
from collections.abc import Callable
from inspect import getattr_static
from typing import Any

import numpy as np

from animat.behaviors.names import meaning
from animat.behaviors.turns import Turn, Turns
from animat.core.columns import Role, column, scalar
from animat.core.directory import prefetch
from animat.core.entities import NO_ROW
from animat.core.jit import Code, inlined, kernel

WORD_BITS = 63


class MarkField(Code):
    LEGS = 0
    MOUTH = 1
    OTHERS = 2  # the latest; earlier ones follow


STEPS = ("move", "step_to", "jump_to")
TEACHING = ("tell", "remember", "gossip_to", "harmed_by", "robbed_by", "helped_by")
FIELDS = {
    **dict.fromkeys(("go_to", "follow", "wait", "stop"), MarkField.LEGS),
    "eat": MarkField.MOUTH,
    **dict.fromkeys((*STEPS, "forward", "steer", "face", "turn", "sleep", "change_need"), MarkField.OTHERS),
    **dict.fromkeys(("pick_up", "put_down", "give", "reproduce", "spawn", "die"), MarkField.OTHERS),
    **dict.fromkeys(("do", "refuse", "signal", "emit", "link", "unlink"), MarkField.OTHERS),
    **dict.fromkeys((*TEACHING, "forget", "steal"), MarkField.OTHERS),
}


class Marks(Turns):
    # Numbers depend on the code, so the plugin `tracing` saves them with their meanings, and digests none.
    marks = column(np.int64, "entities", "marked", doc="the calls that made it act", role=Role.DERIVED)
    mark_bits = scalar(int, "the width of a field", Role.MODEL)
    mark_ones = scalar(
        int, "the lowest bit of each field for other calls, counted from the first", Role.MODEL
    )


@inlined
def _replace(s: Marks, row: int, number: int, field: int) -> None:
    marks, shift = s.marks.flat, field * s.mark_bits
    marks[row] = marks[row] & ~((1 << s.mark_bits) - 1 << shift) | number << shift


@inlined
def _add(s: Marks, row: int, number: int) -> None:
    marks, bits, ones = s.marks.flat, s.mark_bits, s.mark_ones
    shift = MarkField.OTHERS * bits
    others = marks[row] >> shift
    unlike = others ^ number * ones
    # Only a field that is zero borrows, so one subtraction tests them all for the number.
    if not others:
        marks[row] |= number << shift
    elif not (unlike - ones) & ~unlike & ones << bits - 1:
        marks[row] ^= (others ^ (others << bits | number) & (ones << bits) - ones) << shift


@kernel
def set_mark(s: Marks, row: int, worker: int, number: int, field: int) -> None:
    """Live code may act through any entity, on behalf of the one whose turn it is."""
    doer = s.turn[worker, Turn.ROW] if s.live and s.turn[worker, Turn.ROW] != NO_ROW else row
    if field != MarkField.OTHERS:
        _replace(s, row, number, field)
    if field == MarkField.OTHERS or doer != row:
        _add(s, doer, number)


@inlined
def prefetch_mark(s: Marks, row: int) -> None:
    prefetch(s.marks[row], 0)


@inlined
def mark(me: Any, call: int, field: int) -> None:
    """What compiled code does as it reads an acting method. `call` counts within one program."""
    set_mark(me._s, me._row, me._worker, meaning(me._symbols, "call", "first") + call, field)


class Acting(property):
    """A method that Python marks a call of. The class, and so the compiler, sees the plain function."""

    def __init__(self, method: Callable[..., Any]) -> None:
        super().__init__(method)
        self._method = method

    def __get__(self, me: Any, owner: type | None = None, /) -> Any:
        if me is None:
            return self._method
        frame: Any = sys._getframe(1)
        if frame.f_code.co_name == "__get__":  # which found a plugin's member
            frame = frame.f_back
        site = frame.f_code.co_filename, frame.f_lineno, self._method.__name__
        if found := me._symbols.numbers["call"].get(site):
            set_mark(me._s, me._row, me._worker, *found)
        return self._method.__get__(me)


def mark_calls(handle: type) -> None:
    """Have the calls of a handle's acting methods marked."""
    for name in FIELDS:
        if hasattr(handle, name) and not isinstance(getattr_static(handle, name), Acting):
            setattr(handle, name, Acting(getattr(handle, name)))


def forget(s: Any, row: int) -> None:
    """For a creature that has lost its intention."""
    s.marks[row] = 0
