"""Keeps each creature's marks for as long as they hold, saves them, and turns them into calls."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import numpy as np

from animat.behaviors.agent import VERBS
from animat.behaviors.callsites import CallSite, calls_in, unpack
from animat.behaviors.inspection import read_code
from animat.behaviors.marks import FIELDS, STEPS, WORD_BITS, MarkField, Marks, set_mark
from animat.behaviors.mind import may_think
from animat.behaviors.pausing import Traces
from animat.body.actions import PhaseRole, Verb, first_actor, last_actor
from animat.core.jit import inlined, kernel
from animat.engine.engine import Engine
from animat.features.tracing.conditions import describe
from animat.features.tracing.reports import ActingCall
from animat.features.tracing.tracer import Tracer
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

# In code that runs together, a call replaces an earlier one of its group.
RIVALS = STEPS, ("face",), ("pick_up", "put_down", "give"), ("sleep",)


@inlined
def _lasting(s: Marks, row: int) -> int:
    """A mask of the fields that outlast a tick. The dead and the sleeping keep all."""
    kept = 0
    if s.has_long_actions:
        if s.verb[row] != Verb.NOTHING and not (s.ordered[row] or s.occupied[row]) and may_think(s, row):
            kept = ((1 << s.mark_bits) - 1) << s.mark_bits * (s.verb[row] == Verb.EAT)
    if s.has_sleep and s.wake[row] > s.tick:
        kept = -1
    return kept if s.alive[row] else -1


@kernel
def expire_marks(s: Marks) -> None:
    marks, alive = s.marks.flat, s.alive
    if s.has_long_actions or s.has_sleep:
        for row in range(s.entities):
            marks[row] &= _lasting(s, row)
    else:  # which compiles to vector instructions
        for row in range(s.entities):
            marks[row] &= int(alive[row]) - 1


@kernel
def expire_actors_marks(s: Marks) -> None:
    """A round may stop midway, so there each creature's marks last until its own first phase."""
    for row in range(first_actor(s), last_actor(s)):
        first = 0
        while first < s.phase and s.part[first, s.kind[row]] == PhaseRole.NONE:
            first += 1
        if first == s.phase and s.part[first, s.kind[row]] != PhaseRole.NONE:
            s.marks[row, 0] &= _lasting(s, row)


def _stored(site: CallSite) -> list[Any]:
    """A site as a snapshot has it. Its last item stays the same while lines only move."""
    key = ""
    if site.code:
        reading, at = read_code(site.code, site.file), calls_in(site.code).index((site.line, site.method))
        names = repr((site.behavior, site.function, at)).encode()
        key = hashlib.sha256(reading.digest + names).hexdigest()[:16]
    return [site.behavior, site.function, Path(site.file).name, site.line, site.method, key]


class Tracing(Plugin):
    name, always = "tracing", True
    columns = Traces

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state = cast(Traces, engine.state)
        self._library = engine.phase_table.library
        self._table, self.tracer = self._library.calls, Tracer(engine, self._state)

    def prepare(self) -> None:
        if self._library.in_python and self._table.sites:
            set_mark.prepare(self._state)

    def systems(self) -> Iterator[System]:
        if self._table.sites and self._state.takes_turns.any():
            yield System("marks for why", Stage.INDEX, kernel=expire_actors_marks)
        elif self._table.sites:
            yield System("marks for why", Stage.TIMELINE, kernel=expire_marks, order=9)

    def calls(self, row: int) -> list[ActingCall]:
        """Those of its last turns that still count, and that which began the action under way."""
        return [describe(site, self._callers(site)) for site in self._sites(row)]

    def _sites(self, row: int) -> list[CallSite]:
        s = self._state
        if not self._table.sites:
            return []
        legs, mouth, *others = (
            self._table.sites[number - 1] if number else None
            for number in map(int, unpack(s.marks[row, 0], s.mark_bits))
        )
        if legs and (s.ordered[row] or legs.method != VERBS[s.intent_verb[row]]):
            legs = None
        sites = [*filter(None, [*reversed(others), legs, mouth])]
        return [site for at, site in enumerate(sites) if not self._is_replaced(site, sites[at + 1 :])]

    def _is_replaced(self, site: CallSite, later: list[CallSite]) -> bool:
        behavior = self._library.known.get(site.behavior)
        if not behavior or self._library.is_live(behavior):
            return False
        group = next((each for each in RIVALS if site.method in each), ())
        methods = (each.method for each in later if each.behavior == site.behavior)
        return any(each in group or (group is STEPS and FIELDS[each] == MarkField.LEGS) for each in methods)

    def _callers(self, site: CallSite) -> list[Any]:
        programs = (each for each in self._library.programs.values() if each.behavior.name == site.behavior)
        return [code for each in programs for code in each.codes]

    def save(self, strict: bool = True) -> dict[str, Any] | None:
        s = self._state
        if not self._table.sites:
            return None
        sites = [*map(_stored, self._table.sites)]
        return {"sites": sites, "marks": s.marks[s.by_id[: s.entities], 0]}

    def digested(self) -> None:
        """Marks change nothing that happens."""

    @classmethod
    def patch(cls, patch: Any, saved: dict[str, Any] | None) -> dict[str, Any] | None:
        return saved and saved | {"marks": saved["marks"][patch.kept]}

    def restore(self, stored: dict[str, Any] | None) -> None:
        if not stored:
            return
        s, table, words = self._state, self._table, stored["marks"].astype(np.int64, casting="equiv")
        bits, known = len(stored["sites"]).bit_length(), {_stored(site)[-1]: site for site in table.sites}
        numbers = np.zeros(len(stored["sites"]) + 1, np.int64)
        if words.shape != (s.entities,) or (words >> WORD_BITS // bits * bits).any():
            raise ValueError("its marks do not fit its entities")
        lost = {}
        for number, (behavior, function, file, line, method, key) in enumerate(stored["sites"], 1):
            if key in known:
                numbers[number] = table.sites.index(known[key]) + 1
            elif method in FIELDS:
                lost[number] = CallSite(str(behavior), str(function), str(file), int(line), method)
        used = {int(each) for field in unpack(words, bits) for each in np.unique(field)} if lost else set()
        for number in sorted(used & lost.keys()):
            numbers[number] = table.add([lost[number]])
        if table.sites:
            s.marks[s.by_id[: s.entities], 0] = table.renumbered(words, bits, numbers)
