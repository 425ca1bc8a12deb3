"""The nearest thing in sight. Among equals each has a lot, and the highest wins."""

import numpy as np

from animat.behaviors.turns import ANY_KIND, Turns, is_wanted, layers_for
from animat.body.food import is_empty, is_taken
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import fork, tie_key, uniform, wins_tie
from animat.core.vec import read
from animat.knowledge.crowds import IN_TREES, look_unless_crowded, would_see
from animat.model.traits import Trait, trait
from animat.senses.sight import can_see
from animat.space.bounds import distance_squared
from animat.space.radix import NO_NODE, begin_search, draw_member, first_of, next_node, size_of, unfold

# After so many draws that won't do, a heap is searched in halves.
MOST_DRAWS = 16


@inlined
def _will_do(s: Turns, row: int, other: int, skip_empty: bool) -> bool:
    return not (skip_empty and (is_empty(s, other) or is_taken(s, row, other)))


@inlined
def _best_of(s: Turns, row: int, worker: int, node: int, key: int, skip_empty: bool) -> tuple[int, float]:
    """The member of a leaf or a heap with the highest lot, or NO_ROW; and that lot."""
    first, lot = first_of(s, worker, node), 1.0
    if not can_see(s, row, read(s.position, first)):
        return NO_ROW, 0.0
    for draw in range(MOST_DRAWS if node > 0 else 1):
        other = draw_member(s, worker, node, key, draw)
        if node > 0:
            # The highest of so many lots, and then the next, is distributed like this.
            lot *= uniform(fork(key, s.id[first]), draw) ** (1 / size_of(s, worker, node))
        if would_see(s, row, other) and _will_do(s, row, other, skip_empty):
            return other, lot if node > 0 else uniform(key, s.id[other])
    if node > 0:
        unfold(s, worker, node)
    return NO_ROW, 0.0


@compiled
def _nearest_in_trees(s: Turns, row: int, worker: int, kind: int, skip_empty: bool) -> int:
    eye, key = read(s.position, row), tie_key(s.seed, s.tick, s.id[row])
    nearest, least, highest = NO_ROW, trait(s, row, Trait.SIGHT) ** 2, -1.0
    for tree in range(0, s.radix_roots.shape[1], 1 + skip_empty):
        if kind == ANY_KIND or s.is_a[tree // 2, kind]:
            begin_search(s, worker, tree)
            node = next_node(s, worker, eye, least)
            while node != NO_NODE:
                other, lot = _best_of(s, row, worker, node, key, skip_empty)
                if other != NO_ROW:
                    distance = distance_squared(s, eye, read(s.position, other))
                    if nearest == NO_ROW or distance < least or (distance == least and lot > highest):
                        nearest, least, highest = other, distance, lot
                node = next_node(s, worker, eye, least)
    return nearest


@kernel
def find_nearest(s: Turns, row: int, worker: int, kind: int, skip_empty: bool) -> int:
    count = look_unless_crowded(s, row, worker, layers_for(s, kind))
    if count == IN_TREES:
        return _nearest_in_trees(s, row, worker, kind, skip_empty)
    nearest, least = NO_ROW, np.inf
    for at in range(count):
        other = s.found[worker, at]
        distance = distance_squared(s, read(s.position, row), read(s.position, other))
        if distance <= least and is_wanted(s, other, kind) and _will_do(s, row, other, skip_empty):
            if distance < least or wins_tie(s.seed, s.tick, s.id[row], s.id[other], s.id[nearest]):
                nearest, least = other, distance
    return nearest
