"""Numbers about the links of one kind."""

import math

import numpy as np

from animat.core.columns import Array
from animat.core.entities import Entities, find_rows
from animat.core.jit import Ints, inlined, kernel
from animat.features.links.bulk import degrees, edges, is_directed, rows_of
from animat.features.links.storage import OUTGOING, LinkColumns, sweep


@inlined
def _root(parents: Ints, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def _join(s: Entities, sources: Ints, targets: Ints, parents: Ints) -> None:
    """Union-find, which leaves each row with the lowest row of its component."""
    for at in range(len(sources)):
        one, other = _root(parents, sources[at]), _root(parents, targets[at])
        parents[max(one, other)] = min(one, other)
    for row in range(len(parents)):
        parents[row] = parents[parents[row]]


def prepare_link_measures(s: LinkColumns) -> None:
    for each in (find_rows, sweep, _join):
        each.prepare(s)


def measure_links(s: LinkColumns, verb: str, kind: int, ids: Array, q: float | None) -> float:
    """`degree` counts all the links from these entities, and the other verbs only the links among them."""
    rows = rows_of(s, ids)
    counts = degrees(s, kind, OUTGOING)[rows]
    if verb == "degree":
        return math.nan if not len(rows) else float(counts.mean() if q is None else np.quantile(counts, q))
    if verb == "links" and len(rows) == s.living.sum():
        return int(counts.sum()) // (1 if is_directed(s, kind) else 2)
    sources, targets = (rows_of(s, each) for each in edges(s, kind, rows)[:2])
    is_member = np.zeros(s.entities, np.bool_)
    is_member[rows] = True
    within = is_member[targets]
    if verb == "links":
        return int(within.sum())
    _join(s, sources[within], targets[within], parents := np.arange(s.entities))
    sizes = np.bincount(parents[rows])
    return int(np.count_nonzero(sizes) if verb == "components" else sizes.max(initial=0))
