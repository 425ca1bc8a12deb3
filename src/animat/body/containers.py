"""Containers: who holds what, and how things change hands.

All that is stored is each thing's `holder`, so nothing can be lost or be in two places. What a
container holds is worked out from that as each phase begins: in a turn, only where something has changed.
"""

import numpy as np

from animat.body.actions import (
    IntentFlag,
    Limb,
    Reason,
)
from animat.body.food import Edibles
from animat.core.columns import Array, Record, Role, column, field, records, scalar
from animat.core.entities import NO_ROW, NOBODY, find_rows, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import read, write
from animat.model.model import Model
from animat.space.places import holder_of, knows_changes, list_change, touch


class ContentsEntry(Record):
    first = field(np.int32, doc="where its contents start in `stocked`")
    count = field(np.int32, doc="how many they are")
    load = field(np.int64, doc="their bulk")
    listed_in = field(np.int32, doc="the row whose contents have it, plus 1")


class Containers(Edibles):
    capacity = column(np.int64, "templates", doc="how much bulk it can hold", role=Role.MODEL)
    stock = records(ContentsEntry, "entities", "holding", doc="what it holds", role=Role.DERIVED)
    stocked = column(np.int32, "holding", "ranks", doc="each one's contents, by id", role=Role.DERIVED)
    stocked_end = scalar(int, "where the free part of `stocked` starts", Role.DERIVED)


def configure(s: Containers, model: Model) -> None:
    for kind, spec in enumerate(model.specs):
        s.capacity[kind], s.bulk[kind], s.guards[kind] = spec.capacity, spec.bulk or 0, spec.is_creature
    holding = int(s.capacity.any())
    s.resize(holding=holding, limbs=Limb.HANDS + holding)


@inlined
def reach_for(s: Containers, row: int, verb: int, thing: int, into: int) -> None:
    """Propose what the hands do. The last proposal of a phase counts."""
    if s.capacity[s.kind[row]] == 0:
        raise ValueError("its template has no capacity, so it can't handle things")
    s.intent_flags[row] |= IntentFlag.HANDLE
    intent = s.intent_hands[row, 0]
    intent.verb, intent.thing, intent.into = verb, thing, into


@compiled
def is_inside(s: Containers, row: int, container: int) -> bool:
    """Whether an entity is held by a container, or by anything within it."""
    holder = holder_of(s, row)
    while holder != NO_ROW and holder != container:
        holder = holder_of(s, holder)
    return holder != NO_ROW


@compiled
def why_not_fit(s: Containers, thing: int, into: int) -> int:
    """The reason why a thing can't be in a container."""
    bulk = s.bulk[s.kind[thing]]
    if bulk == 0:
        return Reason.NOT_PORTABLE
    if thing == into or is_inside(s, into, thing):
        return Reason.INSIDE_ITSELF
    fits = holder_of(s, thing) == into or s.stock[into, 0].load + bulk <= s.capacity[s.kind[into]]
    return Reason.NONE if fits else Reason.FULL


@compiled
def transfer(s: Containers, thing: int, into: int) -> None:
    """Put a thing in a container that it fits, or given NO_ROW, on the ground."""
    holder, bulk = holder_of(s, thing), s.bulk[s.kind[thing]]
    if holder != NO_ROW:
        s.stock[holder, 0].load -= bulk
    if into != NO_ROW:
        s.stock[into, 0].load += bulk
    s.holder[thing, 0] = NOBODY if into == NO_ROW else s.id[into]
    touch(s, thing)


@compiled
def _follow_holder(s: Containers, row: int) -> None:
    carrier = holder_of(s, row)
    if carrier == NO_ROW:
        relieved = living_row(s, s.holder[row, 0])
        if relieved != NO_ROW:
            list_change(s, relieved)
        s.holder[row, 0] = NOBODY
        touch(s, row)
        return
    while holder_of(s, carrier) != NO_ROW:
        carrier = holder_of(s, carrier)
    if read(s.position, row) != read(s.position, carrier):
        write(s.position, row, read(s.position, carrier))
        touch(s, row)


@inlined
def _carry_one(s: Containers, row: int) -> None:
    if s.holder[row, 0] != NOBODY:
        _follow_holder(s, row)


@kernel
def carry(s: Containers) -> None:
    """Bring each held thing to where its outermost holder is, and let go of what the dead held."""
    at = 0
    if s.solo:
        list_change(s, s.solo - 1)  # a walk may end with a step too short to be noted
    # What is carried is touched, so the list grows to reach the contents of contents.
    while knows_changes(s) and at < s.changes:
        row, at = s.changed_rows[at], at + 1
        _carry_one(s, row)
        for k in range(s.stock[row, 0].count):
            _carry_one(s, s.stocked[0, s.stock[row, 0].first + k])
    for row in range(0 if knows_changes(s) else s.entities):
        _carry_one(s, row)


@compiled
def _weigh(s: Containers, row: int) -> None:
    stock = s.stock[row, 0]
    stock.load = 0
    for at in range(stock.first, stock.first + stock.count):
        stock.load += s.bulk[s.kind[s.stocked[0, at]]]


@inlined
def _take_off_list(s: Containers, thing: int, holder: int) -> None:
    stock = s.stock[holder, 0]
    kept = stock.first
    for at in range(stock.first, stock.first + stock.count):
        s.stocked[0, kept] = s.stocked[0, at]
        kept += s.stocked[0, at] != thing
    stock.count -= 1
    _weigh(s, holder)


@inlined
def _put_on_list(s: Containers, thing: int, holder: int) -> None:
    """The longer list goes in the free part. Once that is used up, all are made anew."""
    stock, first = s.stock[holder, 0], s.stocked_end
    if first + stock.count >= s.stocked.shape[1]:
        s.lists_changes = 0
        return
    earlier = 0
    for at in range(stock.count):
        other = s.stocked[0, stock.first + at]
        earlier += s.id[other] < s.id[thing]
        s.stocked[0, first + at + (s.id[other] > s.id[thing])] = other
    s.stocked[0, first + earlier] = thing
    stock.first, stock.count = first, stock.count + 1
    s.stocked_end += stock.count
    _weigh(s, holder)


@inlined
def _follow_change(s: Containers, row: int) -> None:
    before, now = s.stock[row, 0].listed_in - 1, holder_of(s, row)
    if now != before:
        s.stock[row, 0].listed_in = now + 1
        if before != NO_ROW:
            _take_off_list(s, row, before)
        if now != NO_ROW:
            _put_on_list(s, row, now)
    _weigh(s, row)


@kernel
def index_contents(s: Containers) -> None:
    """List what each container holds."""
    carry(s)
    at = 0
    while knows_changes(s) and at < s.changes:
        _follow_change(s, s.changed_rows[at])
        at += 1
    if not knows_changes(s):
        _sort_by_holder(s)


@compiled
def _sort_by_holder(s: Containers) -> None:
    for row in range(s.entities):
        s.stock[row, 0].count = s.stock[row, 0].load = s.stock[row, 0].listed_in = 0
    for row in range(s.entities):
        if s.holder[row, 0] != NOBODY:
            s.stock[row, 0].listed_in = holder_of(s, row) + 1
            stock = s.stock[s.stock[row, 0].listed_in - 1, 0]
            stock.count += 1
            stock.load += s.bulk[s.kind[row]]
    total = 0
    for row in range(s.entities):
        total += s.stock[row, 0].count
        s.stock[row, 0].first = total
    s.stocked_end = total
    for rank in range(s.entities - 1, -1, -1):
        row = s.by_id[rank]
        if s.holder[row, 0] != NOBODY:
            stock = s.stock[s.stock[row, 0].listed_in - 1, 0]
            stock.first -= 1
            s.stocked[0, stock.first] = row


def contents_of(s: Containers, row: int) -> Array:
    """The rows of what an entity holds now, in order of id."""
    if not (s.capacity[s.kind[row]] and s.alive[row]):
        return np.empty(0, np.intp)
    rows = np.flatnonzero(s.holder[: s.entities, 0] == s.id[row])
    rows = rows[s.alive[rows]]
    return rows[s.id[rows].argsort()]


def holds_itself(s: Containers) -> bool:
    """Whether some chain of holders never ends, as only a damaged file could have it."""
    if not s.holder.size:
        return False
    above = s.holder[: s.entities, 0].copy()
    find_rows(s, above)
    above = np.append(above, NO_ROW)
    for _ in range(s.entities.bit_length()):
        above = above[above]
    return bool((above != NO_ROW).any())
