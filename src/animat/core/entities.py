"""Who exists. An id lasts forever and is never reused; a row is only where the entity is kept now.

The dead keep their rows for a while, so that they can still be asked about.
"""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from animat.core.columns import Array, Columns, Record, Role, column, field, records, scalar
from animat.core.directory import scalar_at, set_cell, set_scalar_at
from animat.core.jit import Ints, compiled, inlined, kernel
from animat.core.random import key_for
from animat.core.rows import compact, fill_holes, shuffle

NOBODY = 0
NO_ROW = -1


class ComponentTable(NamedTuple):
    """A table for what only some templates need, such as a mind. Its rows are called slots.

    Each field is a name: of the table's dimension and count, of the entities' column of slots, and of
    the templates' column that says who has one.
    """

    table: str
    slots: str
    members: str


class TableEntry(Record):
    """A component table, as compiled code finds it in the directory."""

    used = field(np.int64, doc="the slot of its count")
    slots = field(np.int64, doc="the slot of the entities' column")
    capacity = field(np.int64, doc="how many it has room for")


class Entities(Columns):
    seed = scalar(int, "what every random draw derives from")
    tick = scalar(int, "the tick under way, or between ticks the last one finished")
    last_id = scalar(int, "the id given out last")
    entities = scalar(int, "how many rows are in use", Role.DERIVED)
    dead = scalar(int, "how many of those rows hold the dead", Role.DERIVED)

    id = column(np.int64, "entities", doc="from 1 up, in order of creation")
    kind = column(np.int16, "entities", doc="the template", below="templates")
    alive = column(np.bool_, "entities", doc="false once dead or removed")

    is_a = column(np.bool_, "templates", "templates", doc="[a, b]: a is or extends b", role=Role.MODEL)
    living = column(np.int64, "templates", doc="how many of exactly this template live", role=Role.DERIVED)
    by_id = column(np.int32, "ranks", doc="the rows in order of id", role=Role.DERIVED)
    bucket = column(np.int32, "buckets", doc="by an id's low bits: its first row, plus 1", role=Role.DERIVED)
    chain = column(np.int32, "entities", doc="the next row in the same bucket, plus 1", role=Role.DERIVED)
    tables = records(TableEntry, "tables", doc="each of `component_tables`", role=Role.DERIVED)
    has_table = column(np.bool_, "tables", "templates", doc="its members have a slot", role=Role.DERIVED)

    @cached_property
    def component_tables(self) -> list[ComponentTable]:
        """Those that some template has. The slots of the others mean nothing."""
        return [each for each in _tables_of(*type(self).__mro__) if self.arrays[each.members].any()]


@cache
def _tables_of(*bases: object) -> list[ComponentTable]:
    return [each for base in bases for each in vars(base).values() if isinstance(each, ComponentTable)]


@compiled
def row_of(s: Entities, who: int) -> int:
    """The row of an id, living or recently dead, or NO_ROW."""
    row = s.bucket[who & (len(s.bucket) - 1)] - 1
    while row != NO_ROW and s.id[row] != who:
        row = s.chain[row] - 1
    return row


@compiled
def living_row(s: Entities, who: int) -> int:
    row = row_of(s, who)
    return row if row != NO_ROW and s.alive[row] else NO_ROW


@inlined
def random_key(s: Entities, row: int, stream: int) -> int:
    """The key for one entity's draws from one stream on this tick."""
    return key_for(s.seed, stream, s.tick, s.id[row])


@compiled
def _enter(s: Entities, row: int) -> None:
    bucket = s.id[row] & (len(s.bucket) - 1)
    s.chain[row] = s.bucket[bucket]
    s.bucket[bucket] = row + 1


@compiled
def create(s: Entities, kind: int) -> int:
    """Take the next row, which `reserve` has allocated."""
    row = s.entities
    s.entities += 1
    s.last_id += 1
    s.id[row], s.kind[row], s.alive[row], s.by_id[row] = s.last_id, kind, True, row
    s.living[kind] += 1
    _enter(s, row)
    return row


@kernel
def rehash(s: Entities) -> None:
    for bucket in range(len(s.bucket)):
        s.bucket[bucket] = 0
    for row in range(s.entities):
        _enter(s, row)


@kernel
def find_rows(s: Entities, ids: Ints) -> None:
    """Replace each id by its row, or by NO_ROW."""
    for k in range(len(ids)):
        ids[k] = row_of(s, ids[k])


def reserve(s: Entities, newcomers: Array, more: int = 0, spare: int = 0) -> None:
    """Reserve rows for this many more entities of each template, for `more` of any, and for spare rows."""
    needed = {"entities": s.entities + sum(newcomers.tolist()) + more + spare}
    for component in s.component_tables:
        needed[component.table] = (
            getattr(s, component.table) + more + int(newcomers[s.arrays[component.members]].sum())
        )
    s.grow(**needed)
    describe_tables(s)
    capacity = s.sizes["entities"]
    if s.sizes["ranks"] != capacity or not len(s.bucket):
        s.resize(ranks=capacity, buckets=1 << capacity.bit_length())
        rehash(s)


def describe_tables(s: Entities) -> None:
    s.resize(tables=len(s.component_tables))
    for at, (table, slots, members) in enumerate(s.component_tables):
        s.arrays["tables"][at] = s.slots[table], s.slots[slots], s.sizes[table]
        s.has_table[at] = s.arrays[members]


@kernel
def assign_slots(s: Entities, start: int) -> None:
    """Give the rows from `start` on their slots in each component."""
    for at in range(len(s.tables)):
        table, used = s.tables[at], scalar_at(s, s.tables[at].used)
        for row in range(start, s.entities):
            set_cell(s, table.slots, row, used if s.has_table[at, s.kind[row]] else NO_ROW)
            used += s.has_table[at, s.kind[row]]
        set_scalar_at(s, table.used, used)


@inlined
def spare_rows(s: Entities) -> int:
    """How many more entities of any template there is room for."""
    spare = len(s.id) - s.entities
    for at in range(len(s.tables)):
        spare = min(spare, s.tables[at].capacity - scalar_at(s, s.tables[at].used))
    return spare


def rows_by_id(s: Entities, kind: int | None = None) -> Array:
    """The rows of the living in order of id: all of them, or those of a template and its heirs."""
    rows = s.by_id[: s.entities]
    wanted = s.alive[: s.entities]
    if kind is not None:
        wanted = wanted & s.is_a[:, kind].take(s.kind[: s.entities])
    return rows[wanted.take(rows)]


@kernel
def _relink(s: Entities, sources: Ints, targets: Ints, remaining: int) -> None:
    """Renumber `by_id` for rows that are about to move, leaving out those overwritten or cut off."""
    destination = s.chain
    for row in range(s.entities):
        destination[row] = row if row < remaining else NO_ROW
    for row in targets:
        destination[row] = NO_ROW
    for k in range(len(sources)):
        destination[sources[k]] = targets[k]
    kept = 0
    for rank in range(s.entities):
        s.by_id[kept] = row = destination[s.by_id[rank]]
        kept += row != NO_ROW


def permute(s: Entities, sources: Array, targets: Array) -> None:
    """Move entities among rows that hold their own template. Their components move along."""
    for component in s.component_tables:
        slots = s.arrays[component.slots]
        members = slots[sources] != NO_ROW
        old, new = slots[sources[members]], slots[targets[members]]
        shuffle(s, component.table, old, new)
        slots[sources[members]] = new
    _relink(s, sources, targets, s.entities)
    shuffle(s, "entities", sources, targets)
    rehash(s)


def release(s: Entities, rows: Array) -> None:
    """Give up the rows of these dead, which are in rising order, filling the holes from each table's end."""
    for component in s.component_tables:
        slots = s.arrays[component.slots][: s.entities]
        freed = slots[rows]
        freed = freed[freed != NO_ROW]
        if len(freed):
            slots[rows] = NO_ROW
            remaining = getattr(s, component.table) - len(freed)
            owners, holes = np.flatnonzero(slots >= remaining), freed[freed < remaining]
            compact(s, component.table, slots[owners], holes, remaining)
            slots[owners] = holes
    remaining, sources = s.entities - len(rows), np.empty(len(rows) + 1, np.int64)
    moved = _list_survivors(s, rows, sources)
    s.dead -= len(rows)
    _relink(s, sources[:moved], rows[:moved], remaining)
    compact(s, "entities", sources[:moved], rows[:moved], remaining)
    rehash(s)


@kernel
def _list_survivors(s: Entities, released: Ints, rows: Ints) -> int:
    """List the rows that stay in use although the table will end before them, and count them."""
    count, at = 0, len(released) - 1
    for row in range(s.entities - 1, s.entities - len(released) - 1, -1):
        is_released = released[at] == row
        rows[count] = row
        count, at = count + (not is_released), at - is_released
    return count


def prepare_moves(s: Entities) -> None:
    for each in (_list_survivors, _relink, fill_holes, rehash):
        each.prepare(s)
