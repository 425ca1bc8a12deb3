"""The neuron and its keys, as an executable's function sees them. All but `payload` also runs compiled."""

from collections.abc import Iterator
from typing import Any

from animat.behaviors.names import SymbolTable, meaning
from animat.behaviors.other import Other, finite
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.minds.keylock import keys as store
from animat.minds.keylock.keys import KeyHolder, ring_of
from animat.minds.keylock.locks import best, opener
from animat.minds.keylock.spec import FOREVER
from animat.minds.keylock.state import NONE, BuiltInField, Node, Op, Progress, Refusal
from animat.minds.keylock.trading import post, trade_refusal
from animat.model.values import LARGEST


@inlined
def _number(value: float) -> float:
    if not abs(value) <= LARGEST:
        raise ValueError("a key can't take NaN or an enormous number")
    return value


@struct
class Key:
    """One key that a creature holds. It is good for one call."""

    _me: KeyHolder
    _key: int
    _copy: int
    _symbols: SymbolTable

    @property
    def attraction(self) -> float:
        """As it is now, having grown or faded."""
        return store.attraction(self._me, ring_of(self._me, self._key), self._copy)

    @property
    def age(self) -> int:
        """Ticks since it was made."""
        return store.age(self._me, ring_of(self._me, self._key), self._copy)

    def _place_of(self, field: int) -> int:
        if self._me.s.key_places[self._key, field] == NONE:
            raise ValueError("the key has no such field; list it under the key's `fields`")
        return int(self._me.s.key_places[self._key, field])

    def _read(self, field: int) -> float:
        return float(
            store.payload(self._me, ring_of(self._me, self._key), self._copy).cells[self._place_of(field)]
        )

    def _write(self, field: int, value: float) -> None:
        store.payload(self._me, ring_of(self._me, self._key), self._copy).cells[self._place_of(field)] = (
            _number(value)
        )

    def get(self, field: str) -> float:
        """The number in a field of its payload."""
        return self._read(meaning(self._symbols, "field", field))

    def set(self, field: str, value: float) -> None:
        """Put a number in a field of its payload."""
        self._write(meaning(self._symbols, "field", field), value)

    def says(self, field: str, word: str) -> bool:
        """Whether a field of words has this one."""
        return bool(
            self._read(meaning(self._symbols, "field", field)) == meaning(self._symbols, "word", word)
        )

    def say(self, field: str, word: str) -> None:
        """Put a word in a field of words."""
        self._write(meaning(self._symbols, "field", field), meaning(self._symbols, "word", word))

    @property
    def place(self) -> Vec:
        """The fields `x` and `y`."""
        return Vec(self._read(BuiltInField.X), self._read(BuiltInField.Y), 0.0)

    @place.setter
    def place(self, place: Vec) -> None:
        self._write(BuiltInField.X, finite(place).x)
        self._write(BuiltInField.Y, place.y)

    @property
    def who(self) -> Other | None:
        """The entity whose id is in the field `who`, if it lives."""
        row = living_row(self._me.s, int(self._read(BuiltInField.WHO)))
        return None if row == NO_ROW else Other(self._me.s, row, self._me.worker, self._symbols)

    @property
    def payload(self) -> Any:
        """All that it carries, which may be any Python object. A function that uses this runs uncompiled."""
        return self._symbols.numbers["key"].payloads.read(self._me, self._key, self._copy)  # type: ignore[union-attr]

    @payload.setter
    def payload(self, given: Any) -> None:
        payloads = self._symbols.numbers["key"].payloads  # type: ignore[union-attr]
        cells, held = payloads.split(payloads.lexicon.keys.order[self._key], given)
        for name, value in cells.items():
            self.set(name, value)
        if self._me.s.key_places[self._key, BuiltInField.OBJECT] != NONE:
            ticket = payloads.ticket(held, self._me.s.id[self._me.row], self._key, self._copy)
            store.payload(self._me, ring_of(self._me, self._key), self._copy).cells[
                self._place_of(BuiltInField.OBJECT)
            ] = ticket

    def drop(self) -> None:
        """Remove it from the neuron at once."""
        store.drop(self._me, ring_of(self._me, self._key), self._copy)

    def _trade(self, op: int, other: Other | None, gets: int) -> None:
        to = self._me.s.narrator_id if other is None else other.id
        if to == NOBODY:
            raise ValueError("there is no narrator in the population, so a trade needs someone to trade with")
        if trade_refusal(self._me, to, self._key) == Refusal.DEAD:
            raise ValueError("it can't trade with the dead")
        if not post(self._me, op, to, self._key, self._copy, gets):
            raise ValueError("too many trades in one tick; raise the mind's `trades`")

    def give(self, other: Other | None = None) -> None:
        """Hand it over as the next tick begins: to another, or by default to the narrator."""
        self._trade(Op.GIVE, other, 0)

    def copy(self, other: Other | None = None) -> None:
        """Like `give`, but keep it too."""
        self._trade(Op.COPY, other, 0)

    def swap(self, gets: str, other: Other | None = None) -> None:
        """Give it for the other's most attractive key of a name: both change hands, or neither."""
        self._trade(Op.SWAP, other, meaning(self._symbols, "key", gets))


@struct
class Keys:
    """The held keys of one name, to count with `len` or loop over."""

    _me: KeyHolder
    _key: int
    _symbols: SymbolTable

    def __len__(self) -> int:
        ring, count = ring_of(self._me, self._key), 0
        for copy in range(ring.holds):
            count += int(store.is_held(self._me, ring, copy))
        return count

    def __getitem__(self, at: int) -> Key:
        ring, skipped = ring_of(self._me, self._key), at + len(self) if at < 0 else at
        for copy in range(ring.holds):
            if store.is_held(self._me, ring, copy):
                if skipped == 0:
                    return Key(self._me, self._key, copy, self._symbols)
                skipped -= 1
        raise IndexError("it does not hold that many keys")

    def __iter__(self) -> Iterator[Key]:
        return map(self.__getitem__, range(len(self)))


@struct
class Neuron:
    """The second argument of an executable's function."""

    _me: KeyHolder
    _symbols: SymbolTable

    def _node(self) -> Node:
        return self._me.s.key_nodes[self._me.s.key_cursors[self._me.m].node]

    def has(self, name: str) -> bool:
        """Whether it holds a key of this name."""
        return best(self._me, meaning(self._symbols, "key", name), 0, 0) != NONE

    def key(self, name: str) -> Key | None:
        """The key of this name that opened the executable's lock; if none did, the most attractive."""
        key = meaning(self._symbols, "key", name)
        copy = opener(self._me, self._node(), key)
        return None if copy == NONE else Key(self._me, key, copy, self._symbols)

    def keys(self, name: str) -> Keys:
        """All that it holds of one name, to count or loop over."""
        return Keys(self._me, meaning(self._symbols, "key", name), self._symbols)

    def make(self, name: str, attraction: float | None = None, lasts: int | None = None) -> Key:
        """Make one of the executable's `makes`, with a blank payload for the caller to fill."""
        me, node, key = self._me, self._node(), meaning(self._symbols, "key", name)
        listed = False
        for at in range(node.makes[0], node.makes[1]):
            listed |= bool(me.s.node_items[at].number == key)
        if not listed:
            raise ValueError("an executable may make only the keys in its `makes`")
        ring = ring_of(me, key)
        life = ring.lasts if lasts is None else int(lasts)
        if not 1 <= life <= FOREVER:
            raise ValueError("a key lasts for at least one tick, and at most keylock.FOREVER")
        copy = store.slot_to_fill(me, ring)
        store.stamp(
            me, ring, copy, me.now, life, ring.attraction if attraction is None else _number(attraction)
        )
        store.clear(store.payload(me, ring, copy).cells)
        return Key(me, key, copy, self._symbols)

    def finish(self) -> None:
        """Say that the action is done."""
        self._me.s.key_cursors[self._me.m].progress = Progress.DONE

    def fail(self) -> None:
        """Say that the action has failed."""
        self._me.s.key_cursors[self._me.m].progress = Progress.FAILED
