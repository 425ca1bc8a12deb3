"""Trades. Each is recorded as an offer while thinking, and settled whole as the next tick begins.

A key stays with its giver until then, so that there is no moment at which nobody, or both, have it.
"""

from animat.core.columns import Array
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import Code, compiled, inlined, kernel
from animat.minds.keylock.keys import (
    KeyHolder,
    clear,
    drop,
    fill,
    free_slot,
    holder,
    is_held,
    payload,
    ring_of,
    same,
    spare,
    stamp,
    twin,
)
from animat.minds.keylock.locks import best
from animat.minds.keylock.spec import FOREVER
from animat.minds.keylock.state import NONE, KeyLocks, Op, Refusal


class OfferCell(Code):
    OP = 0
    TO = 1
    KEY = 2
    COPY = 3
    GETS = 4
    MADE = 5
    LIFE = 6
    ATTRACTION = 7
    PAYLOAD = 8


@inlined
def offer_cells(s: KeyLocks) -> int:
    return OfferCell.PAYLOAD + s.key_fields.shape[1]


@compiled
def write(me: KeyHolder, offer: Array, op: int, to: int, key: int, copy: int, gets: int) -> None:
    s, ring = me.s, ring_of(me, key)
    offer[OfferCell.OP], offer[OfferCell.TO], offer[OfferCell.GETS] = op, to, gets
    offer[OfferCell.KEY], offer[OfferCell.COPY] = key, copy
    offer[OfferCell.MADE] = s.key_made[me.m, ring.first + copy]
    offer[OfferCell.LIFE] = s.key_life[me.m, ring.first + copy]
    offer[OfferCell.ATTRACTION] = s.key_attraction[me.m, ring.first + copy]
    fill(offer[OfferCell.PAYLOAD : OfferCell.PAYLOAD + ring.width], payload(me, ring, copy).cells)


@compiled
def trade_refusal(me: KeyHolder, to: int, key: int) -> int:
    """What can be told against a trade without looking into the other's neuron."""
    s, other = me.s, living_row(me.s, to)
    if other == NO_ROW:
        return Refusal.DEAD
    return Refusal.NONE if other != me.row and s.key_rings[s.kind[other], key].holds else Refusal.NO_USE


@compiled
def post(me: KeyHolder, op: int, to: int, key: int, copy: int, gets: int) -> bool:
    """Ask for a trade, and say whether there was room to."""
    s, outbox = me.s, me.s.key_layouts[me.kind].outbox
    for at in range(outbox[0], outbox[1], offer_cells(s)):
        if s.key_cells[me.m, at + OfferCell.OP] == 0:
            write(me, s.key_cells[me.m, at : at + offer_cells(s)], op, to, key, copy, gets)
            return True
    return False


@compiled
def _receive(me: KeyHolder, offer: Array, copy: int, delay: int) -> None:
    """The time on the way is added to the key's life, so that even a key of one tick is seen."""
    ring, life = ring_of(me, int(offer[OfferCell.KEY])), int(offer[OfferCell.LIFE])
    stamp(me, ring, copy, int(offer[OfferCell.MADE]), min(life + delay, FOREVER), offer[OfferCell.ATTRACTION])
    fill(payload(me, ring, copy).cells, offer[OfferCell.PAYLOAD :])


@inlined
def _outlasts(me: KeyHolder, slot: int, offer: Array, delay: int) -> bool:
    """Whether a held key would be cut short if a copy took its place."""
    life = int(me.s.key_life[me.m, slot])
    ends = offer[OfferCell.MADE] + offer[OfferCell.LIFE] + delay
    return life == FOREVER or bool(me.s.key_made[me.m, slot] + life > ends)


@compiled
def _swap(me: KeyHolder, other: KeyHolder, offer: Array, delay: int) -> int:
    key, copy, gets = int(offer[OfferCell.KEY]), int(offer[OfferCell.COPY]), int(offer[OfferCell.GETS])
    theirs = best(other, gets, 0, 0)
    if theirs == NONE:
        return Refusal.NOTHING_BACK
    here = copy if gets == key else free_slot(me, ring_of(me, gets))
    there = theirs if gets == key else free_slot(other, ring_of(other, key))
    if here == NONE or there == NONE:
        return Refusal.FULL
    write(other, spare(me).cells, Op.GIVE, 0, gets, theirs, 0)
    drop(me, ring_of(me, key), copy)
    drop(other, ring_of(other, gets), theirs)
    _receive(me, spare(me).cells, here, delay)
    _receive(other, offer, there, delay)
    return Refusal.NONE


@compiled
def deliver(me: KeyHolder, offer: Array, delay: int) -> int:
    """Make a trade in full, or change nothing and return the Refusal."""
    s, key, copy = me.s, int(offer[OfferCell.KEY]), int(offer[OfferCell.COPY])
    # An offer may have come from a file.
    if not (0 <= key < len(s.key_fields) and 0 <= offer[OfferCell.GETS] < len(s.key_fields)):
        return Refusal.NOT_HELD
    if not 0 <= copy < ring_of(me, key).holds:
        return Refusal.NOT_HELD
    refusal = trade_refusal(me, int(offer[OfferCell.TO]), key)
    if refusal != Refusal.NONE:
        return refusal
    other = holder(s, living_row(s, int(offer[OfferCell.TO])), me.worker, me.now)
    mine, theirs, cells = ring_of(me, key), ring_of(other, key), offer[OfferCell.PAYLOAD :]
    there = free_slot(other, theirs)
    if offer[OfferCell.OP] == Op.COPY:
        known = twin(other, theirs, cells)
        if known != NONE and _outlasts(other, theirs.first + known, offer, delay):
            return Refusal.NONE
        there = there if known == NONE else known
    elif not (s.alive[me.row] and is_held(me, mine, copy) and same(payload(me, mine, copy).cells, cells)):
        return Refusal.NOT_HELD
    elif offer[OfferCell.OP] == Op.SWAP:
        return _swap(me, other, offer, delay)
    if there == NONE:
        return Refusal.FULL
    if offer[OfferCell.OP] != Op.COPY:
        drop(me, mine, copy)
    _receive(other, offer, there, delay)
    return Refusal.NONE


@kernel
def settle(s: KeyLocks) -> None:
    """Make the trades that were asked for on the last tick, in order of the asker's id."""
    for rank in range(s.entities):
        row = s.by_id[rank]
        outbox = s.key_layouts[s.kind[row]].outbox
        for at in range(outbox[0], outbox[1], offer_cells(s)):
            offer = s.key_cells[s.neuron[row], at : at + offer_cells(s)]
            if offer[OfferCell.OP] == 0:
                break
            s.wills[s.neuron[row]].refusal = deliver(holder(s, row, 0, s.tick - 1), offer, 1)
            clear(offer)
