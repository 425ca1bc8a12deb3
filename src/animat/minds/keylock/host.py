"""Carries out the host's commands to key-lock minds, and their signals and spawns."""

from typing import Any

import numpy as np

from animat.core.errors import AnimatError, UnknownName
from animat.engine.engine import Engine
from animat.minds.keylock import commands as c
from animat.minds.keylock import keys, trading
from animat.minds.keylock.keys import KeyHolder, holder, ring_of
from animat.minds.keylock.lexicon import OBJECT
from animat.minds.keylock.locks import best, opener
from animat.minds.keylock.payloads import Payloads
from animat.minds.keylock.spec import FOREVER
from animat.minds.keylock.state import NONE, BuiltInField, KeyLocks, Op, Progress, Refusal
from animat.minds.keylock.tables import Tables
from animat.model.lookup import EntityLookup

REFUSALS = {
    Refusal.DEAD: "the other is dead",
    Refusal.NO_USE: "the other has no place for that key, or is the giver",
    Refusal.FULL: "there is no room for another key of that name; raise its `holds`",
    Refusal.NOT_HELD: "the key is not held",
    Refusal.NOTHING_BACK: "the other lacks the key that is asked in return",
}


class Host:
    engine: Engine

    def __init__(self, s: KeyLocks, lookup: EntityLookup, tables: Tables, payloads: Payloads) -> None:
        self._s, self._lookup, self._tables, self._payloads = s, lookup, tables, payloads
        self._lexicon = tables.lexicon

    def holder(self, row: int) -> KeyHolder:
        if not self._s.has_neuron[self._s.kind[row]]:
            raise AnimatError(f"{self._lookup.label(self._s.id[row])} has no key-lock mind")
        return holder(self._s, row, 0, self._s.tick)

    def key(self, me: KeyHolder, name: str) -> int:
        """The number of a key that a creature has a place for."""
        key = self._lexicon.keys[name]
        if not ring_of(me, key).holds:
            raise AnimatError(
                f"the mind of {self._lookup.label(self._s.id[me.row])} has no place for the key {name}"
            )
        return key

    def apply(self, command: c.KeyOrder) -> None:
        me = self.holder(self._lookup.living_row(command.who))
        # Once a tick's thinking is over, a key must last a tick longer to be seen for as many.
        delay = int(self._s.keys_judged == self._s.tick)
        match command:
            case c.Input():
                self._input(me, command.input)
            case c.AddKey():
                self._add(me, command, delay)
            case c.DropKey():
                ring = ring_of(me, self.key(me, command.drop_key))
                for copy in range(ring.holds):
                    keys.drop(me, ring, copy)
            case c.TradeKey():
                self._trade(me, command, delay)

    def _input(self, me: KeyHolder, values: dict[str, float]) -> None:
        inputs = self._tables.plans[me.kind].inputs
        for name in (name for name in values if name not in inputs):
            raise UnknownName("input", name, inputs)
        for name, cells in inputs.items():
            self._s.key_cells[me.m, cells] = values.get(name, 0)

    def _add(self, me: KeyHolder, command: c.AddKey, delay: int) -> None:
        s, key, payloads = self._s, self.key(me, command.add_key), self._payloads
        ring, draft = ring_of(me, key), keys.draft(me).cells
        cells, held = payloads.split(command.add_key, command.payload)
        if held is not None:
            s.tickets_issued += 1
            cells[OBJECT] = payloads.ticket(held, 0, s.tickets_issued)
        draft[:] = 0
        draft[[self._lexicon.fields[name] for name in cells]] = list(cells.values())
        if held is not None:
            self._drop_twin(me, key, held)
        life = min(int(command.lasts or ring.lasts) + delay, FOREVER)
        appeal = ring.attraction if command.attraction is None else command.attraction
        keys.stamp(me, ring, keys.place_draft(me, key), me.now, life, appeal)

    def _drop_twin(self, me: KeyHolder, key: int, held: Any) -> None:
        """Make way for the draft, if a key differs from it only in its object's ticket."""
        ring, place = ring_of(me, key), self._s.key_places[key, BuiltInField.OBJECT]
        wanted = keys.draft(me).cells[self._s.key_fields[key, : ring.width]]
        for copy in range(ring.holds):
            cells = keys.payload(me, ring, copy).cells
            wanted[place] = cells[place]
            if (
                keys.is_held(me, ring, copy)
                and (cells == wanted).all()
                and self._payloads.is_same(cells[place], held)
            ):
                keys.drop(me, ring, copy)

    def _trade(self, me: KeyHolder, command: c.TradeKey, delay: int) -> None:
        label, key = self._lookup.label, self.key(me, command.trade_key)
        to = self._s.id[self._lookup.living_row(command.to)]
        op = Op.SWAP if command.gets else Op.COPY if command.keep else Op.GIVE
        if command.gets and command.keep:
            raise AnimatError("a swap can't keep the key")
        gets, copy = self.key(me, command.gets) if command.gets else 0, best(me, key, 0, 0)
        refusal, offer = Refusal.NOT_HELD.value, np.zeros(trading.offer_cells(self._s))
        if copy != NONE:
            trading.write(me, offer, op, to, key, copy, gets)
            # Only a key that would be gone before anyone thinks again needs longer.
            ends = offer[trading.OfferCell.MADE] + offer[trading.OfferCell.LIFE] <= me.now + delay
            refusal = trading.deliver(me, offer, int(ends))
        if refusal:
            raise AnimatError(
                f"{label(self._s.id[me.row])} can't {op.word} {command.trade_key} "
                f"{'with' if command.gets else 'to'} {label(to)}: {REFUSALS[Refusal(refusal)]}"
            )

    def run_signals_and_spawns(self, callee: int) -> None:
        """Carry out the signals, or the spawns, that creatures have paused for, in order of id."""
        s, rows = self._s, self._s.by_id[: self._s.entities]
        rows = rows[s.has_neuron[s.kind[rows]]]
        for row in rows[s.arrays["key_cursors"]["awaited"][s.neuron[rows]] == callee + 1].tolist():
            me = self.holder(row)
            cursor = s.key_cursors[me.m]
            node, part = s.key_nodes[cursor.node], self._tables.parts[cursor.node]
            copy, cursor.awaited = NONE if node.key == NONE else opener(me, node, node.key), 0
            if node.key != NONE and copy == NONE:
                cursor.progress = Progress.FAILED
            elif node.op == Op.SIGNAL:
                name = part.spec.name or part.name
                value = None if copy == NONE else self._payloads.read(me, node.key, copy)
                self.engine.journal.add("signal", row, f"signals {name}", {"signal": name, "value": value})
            else:
                self.engine.timeline.add(s.tick + 1, self._spawning(me, cursor.node, copy))

    def _spawning(self, me: KeyHolder, at: int, copy: int) -> dict[str, Any]:
        s, lexicon, each, key = self._s, self._lexicon, self._tables.parts[at].spec, self._s.key_nodes[at].key
        fields: dict[Any, Any] = {
            name: lexicon.decode(name, keys.read_field(me, key, copy, lexicon.fields[name]))
            for name in lexicon.fields_of.get(each.of or "", ())
        }
        count = round(fields[each.count] if isinstance(each.count, str) else each.count)
        command = {"spawn": fields.get(each.name, each.name), "count": max(count, 0)}
        place: Any = (
            each.at[:2]
            if each.at is not None
            else (fields.get(BuiltInField.X.word), fields.get(BuiltInField.Y.word))
        )
        if None in place:
            return command
        if not each.within:
            return command | {"at": list(place)}
        corners = np.clip(np.add(place, [[-each.within], [each.within]]), 0, (s.width, s.height))
        return command | {"within": corners.tolist()}
