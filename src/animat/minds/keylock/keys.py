"""Holding, making and dropping keys. Nothing expires or fades by itself: both follow from a key's age."""

import math

import numpy as np

from animat.core.columns import Array
from animat.core.jit import compiled, inlined
from animat.core.structs import struct
from animat.minds.keylock.spec import FOREVER
from animat.minds.keylock.state import NONE, KeyLocks, Ring


@struct
class KeyHolder:
    """One creature's neuron at one moment. Its keys of one name are told apart by their `copy` number."""

    s: KeyLocks
    row: int
    m: int
    kind: int
    worker: int
    now: int


@struct
class PayloadCells:
    """Part of a column. Compiled code can return an array only inside something."""

    cells: Array


@inlined
def holder(s: KeyLocks, row: int, worker: int, now: int) -> KeyHolder:
    return KeyHolder(s, row, int(s.neuron[row]), int(s.kind[row]), worker, now)


@inlined
def ring_of(me: KeyHolder, key: int) -> Ring:
    return me.s.key_rings[me.kind, key]


@inlined
def age(me: KeyHolder, ring: Ring, copy: int) -> int:
    return me.now - int(me.s.key_made[me.m, ring.first + copy])


@inlined
def is_held(me: KeyHolder, ring: Ring, copy: int) -> bool:
    return is_taken(me, ring.first + copy)


@inlined
def is_taken(me: KeyHolder, slot: int) -> bool:
    life = int(me.s.key_life[me.m, slot])
    return (me.now - int(me.s.key_made[me.m, slot]) < life) | (life == FOREVER)


@inlined
def attraction(me: KeyHolder, ring: Ring, copy: int) -> float:
    value = float(me.s.key_attraction[me.m, ring.first + copy])
    return value if ring.steady else _aged(ring, value, age(me, ring, copy))


@compiled
def _aged(ring: Ring, value: float, ticks: int) -> float:
    value = (value + ring.grows * ticks) * math.exp(-ring.fades * max(ticks, 0))
    return float(min(max(value, ring.least), ring.most))


@inlined
def payload(me: KeyHolder, ring: Ring, copy: int) -> PayloadCells:
    start = ring.cell + copy * ring.width
    return PayloadCells(me.s.key_cells[me.m, start : start + ring.width])


@compiled
def read_field(me: KeyHolder, key: int, copy: int, field: int) -> float:
    place = me.s.key_places[key, field]
    return 0.0 if place == NONE else float(payload(me, ring_of(me, key), copy).cells[place])


@inlined
def stamp(me: KeyHolder, ring: Ring, copy: int, made: int, life: int, appeal: float) -> None:
    s, slot = me.s, ring.first + copy
    s.key_made[me.m, slot], s.key_life[me.m, slot], s.key_attraction[me.m, slot] = made, life, appeal


@inlined
def drop(me: KeyHolder, ring: Ring, copy: int) -> None:
    me.s.key_life[me.m, ring.first + copy] = 0


@compiled
def same(one: Array, other: Array) -> bool:
    for at in range(len(one)):
        if one[at] != other[at]:
            return False
    return True


@compiled
def twin(me: KeyHolder, ring: Ring, cells: Array) -> int:
    """The held key with this payload, or NONE."""
    for copy in range(ring.holds):
        if is_held(me, ring, copy) and same(payload(me, ring, copy).cells, cells):
            return copy
    return NONE


@compiled
def free_slot(me: KeyHolder, ring: Ring) -> int:
    for copy in range(ring.holds):
        if not is_held(me, ring, copy):
            return copy
    return NONE


@compiled
def slot_to_fill(me: KeyHolder, ring: Ring) -> int:
    """A free place, or else that of the least attractive key, the oldest among equals."""
    weakest, least = free_slot(me, ring), np.inf
    for copy in range(ring.holds if weakest == NONE else 0):
        appeal = attraction(me, ring, copy)
        if appeal < least or (appeal == least and age(me, ring, copy) > age(me, ring, weakest)):
            weakest, least = copy, appeal
    return weakest


@compiled
def fill(target: Array, source: Array) -> None:
    for at in range(len(target)):
        target[at] = source[at]


@compiled
def clear(cells: Array) -> None:
    for at in range(len(cells)):
        cells[at] = 0.0


@inlined
def draft(me: KeyHolder) -> PayloadCells:
    """The payload of the next key to be made, by field."""
    return PayloadCells(me.s.key_draft[me.worker, : me.s.key_places.shape[1]])


@inlined
def spare(me: KeyHolder) -> PayloadCells:
    """Scratch space as long as any trade."""
    return PayloadCells(me.s.key_draft[me.worker, me.s.key_places.shape[1] :])


@compiled
def copy_to_draft(me: KeyHolder, key: int, copy: int) -> None:
    cells = payload(me, ring_of(me, key), copy).cells
    for at in range(len(cells)):
        draft(me).cells[me.s.key_fields[key, at]] = cells[at]


@compiled
def place_draft(me: KeyHolder, key: int) -> int:
    """Write the draft where a new key belongs: over one with the same payload, if there is one."""
    ring, cells = ring_of(me, key), spare(me).cells
    for at in range(ring.width):
        cells[at] = draft(me).cells[me.s.key_fields[key, at]]
    copy = twin(me, ring, cells)
    copy = slot_to_fill(me, ring) if copy == NONE else copy
    fill(payload(me, ring, copy).cells, cells)
    return copy


@inlined
def make(me: KeyHolder, key: int) -> None:
    ring = ring_of(me, key)
    stamp(me, ring, place_draft(me, key) if ring.width else 0, me.now, ring.lasts, ring.attraction)
