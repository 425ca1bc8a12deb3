"""Each entity has a list of its neighbors' ids for each kind of link, in rising order, in one pool of cells.

A directed kind has two lists, outgoing and incoming. A link's traits are in its source's cell or, if it has
no direction, in that of the end with the lower id. A list that outgrows its cells moves to the end of the
pool, as does one that a behavior may be looping over. `bulk.repack` reclaims what they leave behind.
"""

import numpy as np

from animat.behaviors.turns import Turn
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import Stream, fork, key_for
from animat.engine.state import State
from animat.model.sampler import Recipe, sample

NO_CELL = -1
OUTGOING, INCOMING = 0, 1


class Adjacency(Record):
    start = field(np.int32, doc="its first cell")
    count = field(np.int32, doc="how many cells are in use")
    capacity = field(np.int32, doc="how many are set aside for it")
    pruned = field(np.int32, doc="`deaths` when the dead were last taken out of it")
    shared = field(np.bool_, doc="live code has been given its cells, so it must move before it changes")


class LinkColumns(State):
    list_of = column(np.int32, "link_kinds", 2, doc="its OUTGOING and INCOMING lists", role=Role.MODEL)
    has_link_trait = column(np.bool_, "link_kinds", "link_traits", doc="it declares that", role=Role.MODEL)
    link_recipes = records(Recipe, "link_kinds", "link_traits", doc="how each trait starts", role=Role.MODEL)
    adjacency = records(Adjacency, "entities", "link_lists", doc="where its lists are", role=Role.DERIVED)
    # The plugin saves links as an edge list, which unlike the pool doesn't depend on their history.
    neighbors = column(np.int64, "link_cells", doc="the id at the other end", role=Role.SCRATCH)
    link_values = column(np.float64, "link_cells", "link_traits", doc="its traits", role=Role.SCRATCH)
    cells_used = scalar(int, "where the pool's free cells begin", Role.DERIVED)
    cells_allowed = scalar(int, "past this the pool is repacked; the rest is for one turn", Role.DERIVED)
    swept = scalar(int, "`deaths` when the dead were last taken out of all lists", Role.DERIVED)


@inlined
def deaths(s: LinkColumns) -> int:
    """A number that changes whenever anyone dies."""
    return (s.last_id - s.entities + s.dead) & 0x7FFFFFFF


@kernel
def search(s: LinkColumns, start: int, count: int, who: int) -> int:
    """The first of these cells whose id is not below `who`, or the one after them."""
    low, high = start, start + count
    while low < high:
        middle = (low + high) >> 1
        if s.neighbors[middle] < who:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _cell_of(s: LinkColumns, listed: Adjacency, who: int) -> int:
    cell = search(s, listed.start, listed.count, who)
    return cell if cell < listed.start + listed.count and s.neighbors[cell] == who else NO_CELL


@kernel
def find_link(s: LinkColumns, kind: int, source: int, target: int) -> int:
    """The cell with the traits of the link between two rows, or NO_CELL."""
    if not (s.alive[source] and s.alive[target]):
        return NO_CELL
    if s.list_of[kind, OUTGOING] == s.list_of[kind, INCOMING] and s.id[target] < s.id[source]:
        source, target = target, source
    return _cell_of(s, s.adjacency[source, s.list_of[kind, OUTGOING]], s.id[target])


@inlined
def _copy_cell(s: LinkColumns, source: int, target: int) -> None:
    s.neighbors[target] = s.neighbors[source]
    for trait in range(s.link_values.shape[1]):
        s.link_values[target, trait] = s.link_values[source, trait]


@inlined
def new_capacity(listed: Adjacency) -> int:
    return int(listed.count) * 3 // 2 + 2


@compiled
def _make_writable(s: LinkColumns, listed: Adjacency, added: int) -> None:
    if listed.count + added > listed.capacity or (listed.shared and s.live):
        start, capacity = s.cells_used, new_capacity(listed)
        if start + capacity > len(s.neighbors):
            raise ValueError("it changed too many links in one turn; spread that over several")
        for at in range(listed.count):
            _copy_cell(s, listed.start + at, start + at)
        listed.start, listed.capacity, listed.shared = start, capacity, False
        s.cells_used += capacity
        s.turn[0, Turn.NEEDS_ROOM] |= s.cells_used > s.cells_allowed


@compiled
def _insert(s: LinkColumns, listed: Adjacency, who: int) -> int:
    cell = listed.start + listed.count
    while cell > listed.start and s.neighbors[cell - 1] > who:
        _copy_cell(s, cell - 1, cell)
        cell -= 1
    s.neighbors[cell] = who
    listed.count += 1
    return cell


@compiled
def _remove(s: LinkColumns, listed: Adjacency, who: int) -> None:
    for cell in range(_cell_of(s, listed, who) + 1, listed.start + listed.count):
        _copy_cell(s, cell, cell - 1)
    listed.count -= 1


@kernel
def make_link(s: LinkColumns, kind: int, source: int, target: int) -> int:
    """Link two living rows unless they are linked, and return the cell with the link's traits."""
    cell = find_link(s, kind, source, target)
    if cell != NO_CELL:
        return cell
    out, back = s.list_of[kind, OUTGOING], s.list_of[kind, INCOMING]
    if out == back and s.id[target] < s.id[source]:
        source, target = target, source
    _make_writable(s, s.adjacency[source, out], 1)
    _make_writable(s, s.adjacency[target, back], 1)
    _insert(s, s.adjacency[target, back], s.id[source])
    cell = _insert(s, s.adjacency[source, out], s.id[target])
    for trait in range(s.link_values.shape[1]):
        key = fork(key_for(s.seed, Stream.TRAITS, s.tick, -s.id[source]), s.id[target])
        s.link_values[cell, trait] = sample(s, s.link_recipes[kind, trait], fork(fork(key, kind), trait))
    return cell


@kernel
def cut_link(s: LinkColumns, kind: int, source: int, target: int) -> None:
    if find_link(s, kind, source, target) != NO_CELL:
        out, back = s.list_of[kind, OUTGOING], s.list_of[kind, INCOMING]
        _make_writable(s, s.adjacency[source, out], 0)
        _make_writable(s, s.adjacency[target, back], 0)
        _remove(s, s.adjacency[source, out], s.id[target])
        _remove(s, s.adjacency[target, back], s.id[source])


@compiled
def _prune(s: LinkColumns, listed: Adjacency) -> None:
    """Take the dead out of one list."""
    if listed.pruned != deaths(s):
        kept = 0
        for at in range(listed.count):
            if living_row(s, s.neighbors[listed.start + at]) == NO_ROW:
                _make_writable(s, listed, 0)
            else:
                _copy_cell(s, listed.start + at, listed.start + kept)
                kept += 1
        listed.count, listed.pruned = kept, deaths(s)


@kernel
def count_living(s: LinkColumns, row: int, which: int) -> int:
    """The length of one list. Code that runs together follows a `sweep`, so it changes nothing here."""
    if not s.alive[row]:
        return 0
    if s.swept != deaths(s):
        _prune(s, s.adjacency[row, which])
    return s.adjacency[row, which].count


@kernel
def sweep(s: LinkColumns) -> bool:
    """Cut the links of all who have died, and say whether the pool is due to be repacked."""
    for row in range(s.entities if s.swept != deaths(s) else 0):
        for kind in range(0 if s.alive[row] else len(s.list_of)):
            for way in range(2):
                listed = s.adjacency[row, s.list_of[kind, way]]
                for cell in range(listed.start, listed.start + listed.count):
                    other = living_row(s, s.neighbors[cell])
                    if other != NO_ROW:
                        _prune(s, s.adjacency[other, s.list_of[kind, 1 - way]])
                listed.count = 0
    s.swept = deaths(s)
    return s.cells_used > s.cells_allowed
