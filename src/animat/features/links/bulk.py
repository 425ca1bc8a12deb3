"""Adds, lists and repacks many links at once."""

from typing import Annotated, NamedTuple

import numpy as np

from animat.core.columns import Array
from animat.core.directory import prefetch
from animat.core.entities import find_rows, rows_by_id
from animat.core.errors import AnimatError
from animat.core.jit import Ints, array, inlined, kernel
from animat.features.links.spec import MOST_LINKS
from animat.features.links.storage import (
    INCOMING,
    OUTGOING,
    Adjacency,
    LinkColumns,
    make_link,
    new_capacity,
    sweep,
)

# Cells that one turn can always take. The system gives them memory only once they are written.
TURN_CELLS = 1 << 22
AHEAD = 8  # links, in prefetching

Values = Annotated[Array, array(np.float64, 2)]


class Edges(NamedTuple):
    """Links by the ids of their ends, with a row of values for each. NaN is a value that is not given."""

    sources: Array
    targets: Array
    values: Array


def spans(starts: Array, counts: Array) -> Array:
    """The ranges of these starts and lengths, joined."""
    ends = counts.cumsum()
    return np.arange(counts.sum()) + np.repeat(starts - ends + counts, counts)


def is_directed(s: LinkColumns, kind: int) -> bool:
    return bool(s.list_of[kind, OUTGOING] != s.list_of[kind, INCOMING])


def rows_of(s: LinkColumns, ids: Array) -> Array:
    rows = ids.astype(np.int64)
    find_rows(s, rows)
    return rows


def check_count(links: float) -> None:
    if links > MOST_LINKS:
        raise AnimatError(f"that would make {links:,.0f} links, and a world may have {MOST_LINKS:,}")


def degrees(s: LinkColumns, kind: int, way: int) -> Array:
    """By row."""
    sweep(s)
    return s.arrays["adjacency"]["count"][: s.entities, s.list_of[kind, way]]


def edges(s: LinkColumns, kind: int, rows: Array | None = None) -> Edges:
    """The links from these rows, or all links, in order of the ends' ids."""
    rows = rows_by_id(s) if rows is None else rows
    counts = degrees(s, kind, OUTGOING)[rows]
    cells = spans(s.arrays["adjacency"]["start"][rows, s.list_of[kind, OUTGOING]], counts)
    sources = np.repeat(s.id[rows], counts)
    if not is_directed(s, kind):
        is_lower = sources < s.neighbors[cells]
        sources, cells = sources[is_lower], cells[is_lower]
    return Edges(sources, s.neighbors[cells], s.link_values[cells])


def repack(s: LinkColumns, *, for_behaviors: bool, added: Array | int = 0) -> None:
    """Put all lists end to end in a new pool. `added` is further room for each, by row and list."""
    lists, neighbors, values = s.arrays["adjacency"][: s.entities], s.neighbors, s.link_values
    counts, capacities = lists["count"].ravel(), (lists["count"] + added).ravel()
    used = int(capacities.sum())
    check_count(used // 2)
    allowed = used + (used + len(counts)) // (2 if for_behaviors else 16) + 16384 * for_behaviors
    size = allowed + for_behaviors * (TURN_CELLS + 2 * used + 4 * s.entities)
    s.resize(link_cells=min(size, np.iinfo(np.int32).max - 1) + (size == len(neighbors)))
    starts = capacities.cumsum() - capacities
    old, new = spans(lists["start"].ravel(), counts), spans(starts, counts)
    s.neighbors[new], s.link_values[new] = neighbors[old], values[old]
    lists["start"], lists["capacity"] = starts.reshape(lists.shape), capacities.reshape(lists.shape)
    lists["shared"], s.cells_used, s.cells_allowed = False, used, allowed


@kernel
def _link_all(s: LinkColumns, kind: int, sources: Ints, targets: Ints, values: Values) -> None:
    back, last = s.list_of[kind, INCOMING], len(sources) - 1
    for at in range(len(sources)):
        far, near = targets[min(at + 2 * AHEAD, last)], s.adjacency[targets[min(at + AHEAD, last)], back]
        prefetch(s.adjacency, far)
        prefetch(s.id, far)
        prefetch(s.neighbors, near.start + near.count)
        cell = make_link(s, kind, sources[at], targets[at])
        for trait in range(values.shape[1]):
            if not np.isnan(values[at, trait]):
                s.link_values[cell, trait] = values[at, trait]


@inlined
def _cells_to_grow(listed: Adjacency, added: int) -> int:
    return new_capacity(listed) + 2 * added if listed.count + added > listed.capacity else 0


@kernel
def _fits(s: LinkColumns, kind: int, sources: Ints, targets: Ints) -> bool:
    """Whether the free cells would do even if all these links went into the same lists."""
    needed = s.cells_used
    for at in range(len(sources)):
        needed += _cells_to_grow(s.adjacency[sources[at], s.list_of[kind, OUTGOING]], at + 1)
        needed += _cells_to_grow(s.adjacency[targets[at], s.list_of[kind, INCOMING]], at + 1)
        if needed > s.cells_allowed:
            return False
    return True


def add_edges(s: LinkColumns, kind: int, new: Edges, *, for_behaviors: bool) -> None:
    """Their ends must be living and distinct. Where a link is given twice, its last values hold."""
    sources, targets = new.sources, new.targets
    if not is_directed(s, kind):
        sources, targets = np.minimum(sources, targets), np.maximum(sources, targets)
    # In this order, each link goes at the end of the new ones in both of its lists.
    order = np.argsort(sources * (s.last_id + 1) + targets, kind="stable")
    sources, targets = rows_of(s, sources[order]), rows_of(s, targets[order])
    sweep(s)
    if not _fits(s, kind, sources, targets):
        added = np.zeros((s.entities, s.sizes["link_lists"]), np.int64)
        for way, rows in ((OUTGOING, sources), (INCOMING, targets)):
            added[:, s.list_of[kind, way]] += np.bincount(rows, minlength=s.entities)
        # A long list gets room to spare, or adding to it link by link would repack each time.
        spare = s.arrays["adjacency"]["count"][: s.entities] // 2 * (added > 0)
        repack(s, for_behaviors=for_behaviors, added=np.maximum(added, spare))
    _link_all(s, kind, sources, targets, new.values[order])
