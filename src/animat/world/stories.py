"""Tells what happened in the minds of watched creatures, by comparing them from tick to tick.

Minds write no events themselves, so watching costs nothing for the unwatched and changes no digest.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from animat.behaviors.mind import Reasons, Remark
from animat.core.entities import NO_ROW, row_of
from animat.engine.engine import Engine
from animat.knowledge.views import Belief, Memory, beliefs_of, memories_of


class MindState(NamedTuple):
    stored: list[bytes]
    memories: dict[tuple[int, bool], Memory] | None  # None if nobody listens for them
    beliefs: dict[tuple[str, str, str | None], Belief]
    minds: list[Reasons]


class StoryTeller:
    def __init__(self, engine: Engine) -> None:
        self._engine, s = engine, engine.state
        # The saved columns that plugins add to the entities' own table.
        saved = {*s.stored_columns.values()}
        added = (name for block in s.block_starts for name in block.declared if name in saved)
        self._added = [name for name in added if s.columns[name].shape[0] == "entities"]
        self._last: dict[int, MindState] = {}

    def follow(self, ids: Iterable[int], remembering: Container[int]) -> None:
        """Follow exactly these from now on. Memories are slow to read, so only some have theirs told."""
        last, self._last = self._last, {}
        for who in ids:
            if (row := row_of(self._engine.state, who)) != NO_ROW:
                inside = last.get(who) or self._look(row, False)
                if (who in remembering) != (inside.memories is not None):
                    inside = inside._replace(memories=self._memories(row) if who in remembering else None)
                self._last[who] = inside

    def narrate(self) -> None:
        for who, before in self._last.items():
            row = row_of(self._engine.state, who)
            if row != NO_ROW and self._stored(row) != before.stored:
                self._last[who] = after = self._look(row, before.memories is not None)
                for remark in _changes(before, after):
                    # The dead drop their goals, but have not met them.
                    if remark.kind != "goal" or self._engine.state.alive[row]:
                        self._engine.journal.add(remark.kind, row, remark.text, remark.data)

    def _stored(self, row: int) -> list[bytes]:
        s = self._engine.state
        slots = ((component.table, s.arrays[component.slots][row]) for component in s.component_tables)
        cells = [array[slot] for table, slot in slots if slot != NO_ROW for array in s.along(table)]
        return [each.tobytes() for each in (*cells, *(s.arrays[name][row] for name in self._added))]

    def _memories(self, row: int) -> dict[tuple[int, bool], Memory]:
        memories = memories_of(self._engine.state, self._engine.lookup, row)
        return {(memory.id, memory.kind == "fled"): memory for memory in memories}

    def _look(self, row: int, remembering: bool) -> MindState:
        s, lookup = self._engine.state, self._engine.lookup
        return MindState(
            self._stored(row),
            self._memories(row) if remembering else None,
            {(belief.about, belief.that, belief.of): belief for belief in beliefs_of(s, lookup, row)},
            [mind.explain(row) for mind in self._engine.phase_table.minds_of[s.kind[row]]],
        )


def _changes(before: MindState, after: MindState) -> Iterator[Remark]:
    earlier, later = before.memories or {}, after.memories or {}
    for key, memory in later.items():
        old = earlier.get(key)
        if old is None or old.kind != memory.kind or (memory.kind == "fled" and old.tick != memory.tick):
            yield Remark("memory", f"remembers {memory}", {"memory": memory})
    for key, memory in earlier.items():
        if key not in later:
            yield Remark("forget", f"forgets {memory}", {"memory": memory})
    for claim, belief in after.beliefs.items():
        was = before.beliefs.get(claim)
        if belief != was:
            verb = (
                "comes to believe"
                if was is None
                else "believes more"
                if belief.strength > was.strength
                else "believes less"
            )
            verb = "is surer" if was and belief.strength == was.strength else verb
            yield Remark("belief", f"{verb} that {belief}", {"belief": belief, "before": was})
    for old_reasons, reasons in zip(before.minds, after.minds, strict=True):
        yield from reasons.changes_since(old_reasons)
