"""Containers: who holds what, and how things change hands.

All that is stored is each thing's `holder`, so nothing can be lost or be in two places. What a
container holds is worked out from that as each phase begins.
"""

import numpy as np

from animat.body.actions import (
    IntentFlag,
    Limb,
    Reason,
)
from animat.body.food import Edibles
from animat.core.columns import Array, Record, Role, column, field, records
from animat.core.entities import NO_ROW, NOBODY, find_rows, rows_by_id
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import read, write
from animat.model.model import Model
from animat.space.places import holder_of, touch


class ContentsEntry(Record):
    first = field(np.int32, doc="where its contents start in `stocked`")
    count = field(np.int32, doc="how many they are")
    load = field(np.int64, doc="their bulk")


class Containers(Edibles):
    capacity = column(np.int64, "templates", doc="how much bulk it can hold", role=Role.MODEL)
    stock = records(ContentsEntry, "entities", "holding", doc="what it holds", role=Role.DERIVED)
    stocked = column(np.int32, "holding", "ranks", doc="held rows, by holder and then id", role=Role.DERIVED)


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


@kernel
def carry(s: Containers) -> None:
    """Bring each held thing to where its outermost holder is, and let go of what the dead held."""
    for row in range(s.entities):
        if s.holder[row, 0] == NOBODY:
            continue
        carrier = holder_of(s, row)
        if carrier == NO_ROW:
            s.holder[row, 0] = NOBODY
            touch(s, row)
            continue
        while holder_of(s, carrier) != NO_ROW:
            carrier = holder_of(s, carrier)
        if read(s.position, row) != read(s.position, carrier):
            write(s.position, row, read(s.position, carrier))
            touch(s, row)


@kernel
def index_contents(s: Containers) -> None:
    """List what each container holds, by a counting sort."""
    carry(s)
    for row in range(s.entities):
        s.stock[row, 0].count = s.stock[row, 0].load = 0
    for row in range(s.entities):
        if s.holder[row, 0] != NOBODY:
            stock = s.stock[holder_of(s, row), 0]
            stock.count += 1
            stock.load += s.bulk[s.kind[row]]
    total = 0
    for row in range(s.entities):
        total += s.stock[row, 0].count
        s.stock[row, 0].first = total
    for rank in range(s.entities - 1, -1, -1):
        row = s.by_id[rank]
        if s.holder[row, 0] != NOBODY:
            stock = s.stock[holder_of(s, row), 0]
            stock.first -= 1
            s.stocked[0, stock.first] = row


def contents_of(s: Containers, row: int) -> Array:
    """The rows of what an entity holds now, in order of id."""
    rows = rows_by_id(s)
    return rows[s.holder[rows, 0] == s.id[row]] if s.holder.size and s.alive[row] else rows[:0]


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
