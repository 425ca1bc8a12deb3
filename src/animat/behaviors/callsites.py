"""Numbers the places in users' code that call acting methods."""

import dis
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from animat.behaviors.inspection import nested
from animat.behaviors.marks import FIELDS, WORD_BITS, Acting, MarkField, Marks, mark
from animat.core.columns import Array
from animat.core.structs import StructType

Place = tuple[str, int, str]  # a file, a line and a method


@dataclass(frozen=True)
class CallSite:
    """`code` is None for a site in a snapshot whose function has changed since."""

    behavior: str
    function: str
    file: str
    line: int
    method: str
    code: CodeType | None = None

    @property
    def place(self) -> Place:
        return self.file, self.line, self.method


@lru_cache(maxsize=512)
def calls_in(code: CodeType) -> list[tuple[int, str]]:
    """The line and the name of each attribute that may be an acting method."""
    found = {
        (step.positions.lineno, step.argval): None
        for inner in nested(code)
        for step in dis.get_instructions(inner)
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in FIELDS and step.positions
    }
    return [(line, method) for line, method in found if line]


class ProgramCalls:
    """The sites of one program. Those of a function that only `proposes` replace no other's."""

    def __init__(self, behavior: str, codes: list[CodeType], *, proposes: bool) -> None:
        self.sites = [
            CallSite(behavior, code.co_name, code.co_filename, line, method, code)
            for code in codes
            for line, method in calls_in(code)
        ]
        self._marks = {
            site.place: (at, (MarkField.OTHERS if proposes else FIELDS[site.method]).value)
            for at, site in enumerate(self.sites)
        }

    def numbers(self, first: int) -> dict[Any, Any]:
        """Its part of a symbol table, given the number of its first site."""
        return {"first": first} | {place: (first + at, field) for place, (at, field) in self._marks.items()}

    def hook(self, owner: Any, place: Place) -> tuple[Any, ...] | None:
        """What compiled code calls as it reads an attribute of a value of this type, with its constants."""
        if place in self._marks and isinstance(owner, StructType):
            if isinstance(inspect.getattr_static(owner.having(place[2]).cls, place[2], None), Acting):
                return mark, *self._marks[place]
        return None


def unpack(words: Array, bits: int) -> Iterator[Array]:
    """The numbers in each field."""
    return (words >> shift & (1 << bits) - 1 for shift in range(0, WORD_BITS - bits + 1, bits))


class CallTable:
    """The sites of one world. A site's number is its index plus 1."""

    def __init__(self, s: Marks) -> None:
        self._state, self.sites = s, list[CallSite]()

    def add(self, sites: list[CallSite]) -> int:
        """Return the number of the first. Marks get their space, and are rewritten if fields must widen."""
        s, first, before = self._state, len(self.sites) + 1, self._state.mark_bits
        self.sites += sites
        if (bits := len(self.sites).bit_length()) > before:
            s.resize(marked=1)
            s.mark_bits, s.mark_ones = bits, sum(1 << at * bits for at in range(self.capacity(bits)))
            if before and s.entities:
                s.marks[:] = self.renumbered(s.marks, before, np.arange(first))
        return first

    @staticmethod
    def capacity(bits: int) -> int:
        """How many other calls a word holds."""
        return WORD_BITS // bits - MarkField.OTHERS.value

    def renumbered(self, words: Array, bits: int, numbers: Array) -> Array:
        """Words whose fields had `bits` bits, at today's width and with each number looked up."""
        now, result = self._state.mark_bits, np.zeros_like(words)
        used = -(-int(words.max(initial=0)).bit_length() // bits)
        for at, old in zip(range(min(used, WORD_BITS // now)), unpack(words, bits), strict=False):
            result |= numbers[old] << at * now
        return result
