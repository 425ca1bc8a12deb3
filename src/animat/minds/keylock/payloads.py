"""Payloads as Python sees them. Numbers and words are in cells; any other object is kept here, by ticket."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from animat.core.errors import AnimatError, unknown
from animat.core.random import fork
from animat.core.readonly import Frozen
from animat.minds.keylock.keys import KeyHolder, payload, ring_of
from animat.minds.keylock.lexicon import OBJECT, Lexicon
from animat.minds.keylock.spec import FOREVER, field_value
from animat.minds.keylock.state import NONE, BuiltInField, KeyLocks
from animat.minds.keylock.trading import OfferCell, offer_cells

CONTAINERS: dict[str, type] = {each.__name__: each for each in (list, tuple, set, frozenset, dict)}
FEWEST_SWEPT = 256
TICKET_BITS = (1 << 52) - 1
# Python refuses to write a very long integer in decimal.
MOST_BITS = 2048


def to_json(value: Any, strict: bool) -> Any:
    """Plain data as JSON that keeps its types. Anything else is its type's name, unless `strict`."""
    value = value.item() if isinstance(value, np.generic) else value
    kind = value.plain if isinstance(value, Frozen) else type(value)
    if kind is int and value.bit_length() > MOST_BITS:
        return ["int", hex(value)]
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in CONTAINERS.values():
        items = [to_json(each, strict) for each in (value.items() if kind is dict else value)]
        return [kind.__name__, sorted(items, key=repr) if kind in (set, frozenset) else items]
    if strict:
        raise TypeError(f"a {kind.__name__}")
    return [kind.__name__]


def from_json(stored: Any) -> Any:
    if not isinstance(stored, list):
        return stored
    if len(stored) == 1:  # an object that a copy of the world is given afterward
        return None
    return int(stored[1], 16) if stored[0] == "int" else CONTAINERS[stored[0]](map(from_json, stored[1]))


class Payloads:
    def __init__(self, s: KeyLocks, lexicon: Lexicon) -> None:
        self._s, self.lexicon = s, lexicon
        self.objects: dict[int, Any] = {}
        self._sweep_at = FEWEST_SWEPT

    def read(self, me: KeyHolder, key: int, copy: int) -> Any:
        """A key's fields as a dict, joined with its object if that is a dict; otherwise just the object."""
        lexicon, cells = self.lexicon, payload(me, ring_of(me, key), copy).cells.tolist()
        values = dict(zip(lexicon.fields_of[lexicon.keys.order[key]], cells, strict=True))
        held = self.objects.get(int(values.pop(OBJECT, 0)))
        if not values or not isinstance(held, dict | None):
            return held
        return {name: lexicon.decode(name, value) for name, value in values.items()} | (held or {})

    def split(self, key: str, given: Any) -> tuple[dict[str, float], Any]:
        """The cells that a payload sets, and what is left of it for Python to keep."""
        lexicon, cells = self.lexicon, {}
        fields = [name for name in lexicon.fields_of[key] if name != OBJECT]
        if isinstance(given, Mapping) and fields:
            for name in (name for name in fields if name in given):
                value, choices = given[name], lexicon.choices.get(name)
                if choices and not (isinstance(value, str) and value in ("", *choices)):
                    raise AnimatError(f"the key {key}: {unknown(name, value, choices)}")
                if isinstance(value, str) and not choices:
                    raise AnimatError(f"the key {key}: {name} must be a number, got {value!r:.60}")
                try:
                    cells[name] = lexicon.encode(field_value(value))
                except ValueError as error:
                    raise AnimatError(f"the key {key}: {name}: {error}") from None
            given = {name: value for name, value in given.items() if name not in cells} or None
        if given is not None and OBJECT not in lexicon.fields_of[key]:
            carries = f"only {', '.join(fields)}" if fields else "nothing"
            raise AnimatError(f"the key {key} carries {carries}; for any payload, mark it `from_game: true`")
        return cells, given

    def is_same(self, ticket: float, held: Any) -> bool:
        """Whether a ticket is for this very object, or for equal plain data."""
        kept = self.objects.get(int(ticket))
        try:
            return kept is held or (
                to_json(kept, True) is not None and to_json(held, True) is not None and bool(kept == held)
            )
        except (TypeError, RecursionError):
            return False

    def ticket(self, held: Any, *place: int) -> int:
        """Keep an object. Its ticket follows from where and when, so that row order can't change a digest."""
        if held is None:
            return 0
        ticket = self._s.tick
        for each in place:
            ticket = fork(ticket, each) & TICKET_BITS
        while not ticket or self.objects.get(ticket, held) is not held:
            ticket = fork(ticket, 1) & TICKET_BITS
        self.objects[ticket] = held
        return ticket

    def _in_use(self) -> Iterator[tuple[int, int, int]]:
        """The ticket, key and row of each object that is held or on its way."""
        s, kinds = self._s, self._s.kind[: self._s.entities]
        for kind in self.lexicon.designs if self.objects else ():
            rows = np.flatnonzero(kinds == kind)
            m, places, outbox = (
                s.neuron[rows],
                s.key_places[:, BuiltInField.OBJECT],
                s.key_layouts[kind].outbox,
            )
            for key in np.flatnonzero(places != NONE).tolist():
                ring = s.key_rings[kind, key]
                for copy in range(ring.holds):
                    life, made = s.key_life[m, ring.first + copy], s.key_made[m, ring.first + copy]
                    held = ((life == FOREVER) | (s.tick - made < life)) & s.alive[rows]
                    columns = [(held, ring.cell + copy * ring.width)]
                    for at in () if copy else range(outbox[0], outbox[1], offer_cells(s)):
                        columns.append((s.key_cells[m, at + OfferCell.KEY] == key, at + OfferCell.PAYLOAD))
                    for wanted, cell in columns:
                        tickets = s.key_cells[m, cell + places[key]] * wanted
                        for each in np.flatnonzero(tickets):
                            if int(tickets[each]) in self.objects:
                                yield int(tickets[each]), key, rows[each]

    def sweep(self) -> None:
        """Let go of objects whose keys are gone, once there may be as many of them as of the rest."""
        if len(self.objects) >= self._sweep_at:
            self.objects = {ticket: self.objects[ticket] for ticket, _, _ in self._in_use()}
            self._sweep_at = max(FEWEST_SWEPT, 2 * len(self.objects))

    def export(self, label: Any, strict: bool) -> dict[str, Any]:
        stored = {}
        for ticket, key, row in sorted(self._in_use()):
            try:
                stored[str(ticket)] = to_json(self.objects[ticket], strict)
            except (TypeError, RecursionError) as error:
                if strict:
                    what = error if isinstance(error, TypeError) else "something that contains itself"
                    raise AnimatError(
                        f"could not save: the key {self.lexicon.keys.order[key]} of {label(self._s.id[row])} "
                        f"carries {what}, and only plain data can be saved"
                    ) from None
        return stored

    def adopt(self, original: "Payloads") -> None:
        """Copy another world's plain data, and share its other objects."""
        self.objects = dict(original.objects)
        for ticket, held in original.objects.items():
            with suppress(TypeError, RecursionError):
                self.objects[ticket] = from_json(to_json(held, True))

    def restore(self, stored: dict[str, Any]) -> None:
        self.objects = {int(ticket): from_json(value) for ticket, value in stored.items()}
