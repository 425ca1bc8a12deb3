"""Binary radix trees of entities, for finding the nearest where the cells of a grid are too full.

An entity's key is the interleaved bits of its coordinates, and then its id. So each branch covers a box, a
tree's shape depends only on who is in it, and those who stand on one point hang from one branch.

A *node* is a branch's number, from 1, or `~row` for a leaf. Each worker has trees of its own.
"""

from typing import Any

import numpy as np

from animat.core.bits import bit_length
from animat.core.columns import Record, Role, column, field, records
from animat.core.jit import compiled, inlined
from animat.core.random import fork, uniform
from animat.core.vec import Vec, read
from animat.space.occupants import Occupants

NO_NODE = 0
# More than this many on one point are a *heap*, which a search takes as a whole.
CROWD = 256
# A world is this many units across, and heights go up and down to HIGHEST.
UNITS, HIGHEST = 2.0**44, 2**60
# Levels below this are the bits of an id. Above, each three are one bit of x, y and z.
ID_LEVELS = 64
LEVELS = 256

Point = tuple[int, int, int]


class RadixNode(Record):
    children = field(np.int32, 2, doc="by the bit of their keys at `level`")
    parent = field(np.int32, doc="a branch, or `~tree` for a root")
    size = field(np.int32, doc="how many leaves it has")
    first = field(np.int32, doc="the row of the first of them")
    level = field(np.int32, doc="the highest bit in which their keys differ")


class Forest(Record):
    used = field(np.int64, doc="the highest branch that has been given out")
    spare = field(np.int64, doc="one that was given back, whose parent is the next; or NO_NODE")
    depth = field(np.int64, doc="how many of `pending` are in use")
    pending = field(np.int32, LEVELS, doc="the nodes that a search has yet to visit")


class RadixTrees(Occupants):
    radix_forest = records(Forest, "workers", doc="a worker's trees", role=Role.BUFFER)
    radix_roots = column(np.int32, "workers", "radix_trees", doc="a node, or NO_NODE", role=Role.BUFFER)
    radix_nodes = records(RadixNode, "workers", "found_rows", doc="of all its trees", role=Role.BUFFER)
    leaf_parents = column(np.int32, "workers", "found_rows", doc="by row; see `RadixNode`", role=Role.BUFFER)


@inlined
def _scale(s: RadixTrees) -> float:
    return UNITS / max(s.width, s.height)


@inlined
def in_units(s: RadixTrees, place: Vec) -> Point:
    scale = _scale(s)
    height = int(min(max(place.z * scale, -float(HIGHEST)), float(HIGHEST)))
    return int(place.x * scale), int(place.y * scale), height + HIGHEST


@inlined
def _point_of(s: RadixTrees, row: int) -> Point:
    return in_units(s, read(s.position, row))


@inlined
def _axis_and_bit(level: int) -> tuple[int, int]:
    return (level - ID_LEVELS) % 3, (level - ID_LEVELS) // 3


@inlined
def _along(point: Point, axis: int) -> int:
    return point[0] if axis == 0 else point[1] if axis == 1 else point[2]


@inlined
def _side(point: Point, who: int, level: int) -> int:
    axis, bit = _axis_and_bit(level)
    return (who >> level if level < ID_LEVELS else _along(point, axis) >> bit) & 1


@inlined
def _parting_level(s: RadixTrees, point: Point, who: int, other: int) -> int:
    there = _point_of(s, other)
    x, y, z = point[0] ^ there[0], point[1] ^ there[1], point[2] ^ there[2]
    if x | y | z:
        return ID_LEVELS + max(3 * bit_length(x) - 3, 3 * bit_length(y) - 2, 3 * bit_length(z) - 1)
    return bit_length(who ^ s.id[other]) - 1


@inlined
def size_of(s: RadixTrees, worker: int, node: int) -> int:
    return 1 if node < 0 else s.radix_nodes[worker, node].size


@inlined
def first_of(s: RadixTrees, worker: int, node: int) -> int:
    return ~node if node < 0 else s.radix_nodes[worker, node].first


@compiled
def clear(s: RadixTrees, worker: int) -> None:
    s.radix_forest[worker].used = s.radix_forest[worker].spare = 0
    for tree in range(s.radix_roots.shape[1]):
        s.radix_roots[worker, tree] = NO_NODE


@compiled
def _attach(s: RadixTrees, worker: int, parent: int, side: int, node: int) -> None:
    if parent < 0:
        s.radix_roots[worker, ~parent] = node
    else:
        s.radix_nodes[worker, parent].children[side] = node
    if node < 0:
        s.leaf_parents[worker, ~node] = parent
    elif node != NO_NODE:
        s.radix_nodes[worker, node].parent = parent


@compiled
def _recount(s: RadixTrees, worker: int, node: int, change: int) -> None:
    while node > 0:
        branch = s.radix_nodes[worker, node]
        branch.size += change
        branch.first, node = first_of(s, worker, branch.children[0]), branch.parent


@compiled
def insert(s: RadixTrees, worker: int, tree: int, row: int) -> None:
    """All who are in the tree must stand where they did when they were inserted."""
    branches: Any = s.radix_nodes[worker]
    forest, point, who = s.radix_forest[worker], _point_of(s, row), s.id[row]
    node = int(s.radix_roots[worker, tree])
    if node == NO_NODE:
        _attach(s, worker, ~tree, 0, ~row)
        return
    while node > 0:
        node = branches[node].children[_side(point, who, branches[node].level)]
    level, parent = _parting_level(s, point, who, ~node), int(s.leaf_parents[worker, ~node])
    while parent > 0 and branches[parent].level < level:
        node, parent = parent, branches[parent].parent
    new = forest.spare or forest.used + 1
    forest.used, forest.spare = max(forest.used, new), branches[new].parent if forest.spare else NO_NODE
    branches[new].level, branches[new].size, side = level, size_of(s, worker, node), _side(point, who, level)
    _attach(s, worker, parent, parent > 0 and branches[parent].children[1] == node, new)
    _attach(s, worker, new, side, ~row)
    _attach(s, worker, new, 1 - side, node)
    _recount(s, worker, new, 1)


@compiled
def remove(s: RadixTrees, worker: int, row: int) -> None:
    """Take out a row, unless its entry in `leaf_parents` is NO_NODE. It may have moved."""
    branches: Any = s.radix_nodes[worker]
    forest, old = s.radix_forest[worker], int(s.leaf_parents[worker, row])
    s.leaf_parents[worker, row] = NO_NODE
    if old < 0:
        _attach(s, worker, old, 0, NO_NODE)
    elif old != NO_NODE:
        parent, sibling = branches[old].parent, branches[old].children[int(branches[old].children[0] == ~row)]
        _attach(s, worker, parent, parent > 0 and branches[parent].children[1] == old, sibling)
        _recount(s, worker, parent, -1)
        branches[old].parent, forest.spare = forest.spare, old


@inlined
def _gap(eye: int, member: int, bits: int, lap: int) -> float:
    """Along one axis, at most how near an eye is to the span of those who differ in so many low bits."""
    half = (1 << bits) >> 1
    apart = abs(eye - ((member >> bits << bits) + half))
    return float(max(min(apart, abs(lap - apart)) - half - 2, 0))


@inlined
def _least_distance_squared(s: RadixTrees, eye: Point, member: Point, level: int) -> float:
    free, scale = max(level - ID_LEVELS + 1, 0), _scale(s)
    x = _gap(eye[0], member[0], (free + 2) // 3, int(s.width * scale) * s.wraps)
    y = _gap(eye[1], member[1], (free + 1) // 3, int(s.height * scale) * s.wraps)
    z = _gap(eye[2], member[2], free // 3, 0)
    return (x * x + y * y + z * z) / (scale * scale) * (1 - 1e-12)


@inlined
def _push(s: RadixTrees, worker: int, node: int) -> None:
    forest = s.radix_forest[worker]
    forest.pending[forest.depth] = node
    forest.depth += node != NO_NODE


@inlined
def begin_search(s: RadixTrees, worker: int, tree: int) -> None:
    s.radix_forest[worker].depth = 0
    _push(s, worker, s.radix_roots[worker, tree])


@inlined
def unfold(s: RadixTrees, worker: int, node: int, first_side: int = 0) -> None:
    """Let the search go into a branch."""
    _push(s, worker, s.radix_nodes[worker, node].children[1 - first_side])
    _push(s, worker, s.radix_nodes[worker, node].children[first_side])


@compiled
def next_node(s: RadixTrees, worker: int, place: Vec, limit: float) -> int:
    """The next leaf or heap whose squared distance may be in a limit, or NO_NODE. Near ones come early."""
    forest, eye = s.radix_forest[worker], in_units(s, place)
    while forest.depth:
        forest.depth -= 1
        node = int(forest.pending[forest.depth])
        member = _point_of(s, first_of(s, worker, node))
        level = s.radix_nodes[worker, node].level if node > 0 else 0
        if _least_distance_squared(s, eye, member, level) > limit:
            continue
        if node < 0 or (level < ID_LEVELS and s.radix_nodes[worker, node].size > CROWD):
            return node
        axis, bit = _axis_and_bit(max(level, ID_LEVELS))
        unfold(s, worker, node, _along(eye, axis) >> bit > _along(member, axis) >> bit)
    return NO_NODE


@compiled
def draw_member(s: RadixTrees, worker: int, node: int, key: int, draw: int) -> int:
    """A row of a heap, each as likely. While few come or go, a key's draw mostly stays the same."""
    key = fork(key, -1 - draw)
    while node > 0:
        branch = s.radix_nodes[worker, node]
        side = uniform(key, branch.level) * branch.size >= size_of(s, worker, branch.children[0])
        node = branch.children[int(side)]
    return ~node
