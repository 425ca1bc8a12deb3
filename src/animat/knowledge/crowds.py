"""Looking for the nearest few in a crowd, without going through all of it.

A worker scans as usual until that has cost as much as building radix trees would, and then builds them. The
answers are the same either way, but for lots within a heap, so a heap is always searched in a tree. Each
template has two: one for food that is eaten bare, and one for the rest.
"""

import numpy as np

from animat.body.food import is_empty
from animat.core.columns import Record, Role, field, records
from animat.core.jit import compiled, inlined
from animat.core.random import fork
from animat.core.vec import Vec, read
from animat.knowledge.memories import Memories
from animat.model.traits import Trait, trait
from animat.senses.sight import is_visible, keep_visible
from animat.space.occupants import RELISTS_KEPT, follows_changes, nearby, refresh_occupants
from animat.space.radix import CROWD, NO_NODE, RadixTrees, clear, in_units, insert, remove

IN_TREES = -1
# Inserting one entity takes about as long as scanning this many.
INSERTION = 32
TALLIES = 256
FOLLOWING = -1


class TreeUse(Record):
    version = field(np.int64, doc="the `indexings` for which its trees hold everyone, FOLLOWING, or 0")
    address = field(np.int64, doc="of `leaf_parents` then, which neither a copy nor a resize keeps")
    relists = field(np.int64, doc="how many of those changes it has followed")
    rows = field(np.int64, doc="how many of `leaf_parents` are in use")
    scanned = field(np.int64, doc="the work done in crowds since it last built trees of everyone")
    tallies = field(np.int32, TALLIES, doc="how many stand on the points that hash alike")


class Crowds(Memories, RadixTrees):
    tree_use = records(TreeUse, "workers", doc="what a worker's trees are good for", role=Role.SCRATCH)


def configure(s: Crowds) -> None:
    s.resize(radix_trees=2 * len(s.living))


@inlined
def tree_of(kind: int, is_bare: bool) -> int:
    return 2 * kind + is_bare


@compiled
def _insert(s: Crowds, worker: int, row: int) -> None:
    # Lists that follow changes don't hear of meals.
    if s.alive[row]:
        insert(s, worker, tree_of(s.kind[row], is_empty(s, row) and not follows_changes(s)), row)


@inlined
def _version(s: Crowds) -> int:
    return FOLLOWING if follows_changes(s) else s.indexings


@compiled
def _catch_up(s: Crowds, worker: int) -> bool:
    """Bring trees that hold everyone up to date, or say that there are none."""
    use = s.tree_use[worker]
    if use.version != _version(s) or use.address != np.int64(s.leaf_parents.ctypes.data):
        return False
    if use.version == FOLLOWING:
        refresh_occupants(s)
        if s.relists - use.relists > RELISTS_KEPT:
            use.version = 0
            return False
        _add_rows(s, worker, use.rows)
        for at in range(use.relists, s.relists):
            remove(s, worker, s.relisted[at % RELISTS_KEPT])
        for at in range(use.relists, s.relists):
            if s.leaf_parents[worker, s.relisted[at % RELISTS_KEPT]] == NO_NODE:
                _insert(s, worker, s.relisted[at % RELISTS_KEPT])
        use.relists = s.relists
    return True


@inlined
def _add_rows(s: Crowds, worker: int, first: int) -> None:
    for row in range(first, s.entities):
        s.leaf_parents[worker, row] = NO_NODE
    s.tree_use[worker].rows = s.entities


@compiled
def _may_have_heap(s: Crowds, worker: int, count: int) -> bool:
    tallies = s.tree_use[worker].tallies
    for at in range(TALLIES):
        tallies[at] = 0
    for row in s.found[worker, :count]:
        x, y, z = in_units(s, read(s.position, row))
        at = fork(x ^ z, y) & (TALLIES - 1)
        tallies[at] += 1
        if tallies[at] > CROWD:
            return True
    return False


@compiled
def _search_crowd(s: Crowds, worker: int, eye: Vec, radius: float, layers: int, size: int) -> int:
    """As `nearby` where there are about so many, or else IN_TREES."""
    use = s.tree_use[worker]
    if _catch_up(s, worker):
        return IN_TREES
    use.scanned += size
    if use.scanned < INSERTION * s.entities:
        count = size if follows_changes(s) else nearby(s, eye, radius, layers, s.found[worker])
        if not _may_have_heap(s, worker, count):
            return count
        clear(s, worker)
        for row in s.found[worker, :count]:
            _insert(s, worker, row)
        use.version, use.scanned = 0, use.scanned + INSERTION * count
    else:
        clear(s, worker)
        _add_rows(s, worker, 0)
        for row in range(s.entities):
            _insert(s, worker, row)
        use.version, use.address = _version(s), np.int64(s.leaf_parents.ctypes.data)
        use.relists, use.scanned = s.relists, 0
    return IN_TREES


@inlined
def look_unless_crowded(s: Crowds, row: int, worker: int, layers: int) -> int:
    """As `look`, or else IN_TREES: the worker's trees then have all that is in range, and perhaps more."""
    radius, eye = trait(s, row, Trait.SIGHT), read(s.position, row)
    if radius <= 0:
        return 0
    if follows_changes(s) and s.tree_use[worker].version == FOLLOWING and _catch_up(s, worker):
        return IN_TREES
    count = nearby(s, eye, radius, layers, s.found[worker], CROWD)
    if count < 0 or (count > CROWD and follows_changes(s)):
        count = _search_crowd(s, worker, eye, radius, layers, abs(count))
    return count if count == IN_TREES else keep_visible(s, row, worker, layers, count)


@compiled
def would_see(s: Crowds, row: int, other: int) -> bool:
    """Whether `look` would find another, which may be NO_ROW."""
    return other != row and is_visible(s, row, other) and not (len(s.bodiless) and s.bodiless[s.kind[other]])
