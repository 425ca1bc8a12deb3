"""A search outward from a place, at costs that the mind sets: over tiles, or a coarser grid if open."""

import math

import numpy as np

from animat.core.jit import compiled
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.minds.deliberative.state import LATTICE_SIDE, Deliberator, LatticeCell
from animat.space.bounds import confine, offset
from animat.space.survey import STEP_X, STEP_Y
from animat.space.tiles import cost_at, has_ground
from animat.space.walkers import exits_for, walker_of

NO_CELL = -1
HALF = LATTICE_SIDE // 2
MIDDLE = HALF * LATTICE_SIDE + HALF
# In sight radii.
OPEN_SPACING = 0.25
# An entry of the heap is a rank, in this many parts of a step, above the bits of a cell's number.
RANK_PARTS, CELL_BITS = 256, 16


@struct
class Lattice:
    """Cells are numbered row by row, and the search starts from the middle one."""

    me: Deliberator
    origin: Vec
    spacing: float

    def cell(self, number: int) -> LatticeCell:
        return self.me.s.lattice[self.me.thread, number]

    def aim(self, number: int) -> Vec:
        """Where a cell would be if the world had no edges."""
        return self.origin + Vec(number % LATTICE_SIDE - HALF, number // LATTICE_SIDE - HALF) * self.spacing

    def place(self, number: int) -> Vec:
        return confine(self.me.s, self.aim(number))

    def is_rim(self, number: int) -> bool:
        return max(abs(number % LATTICE_SIDE - HALF), abs(number // LATTICE_SIDE - HALF)) == HALF


@compiled
def lattice_at(me: Deliberator, place: Vec) -> Lattice:
    s = me.s
    for number in range(s.lattice.shape[1]):
        s.lattice[me.thread, number].cost = np.inf
    s.lattice_heap[me.thread, 0] = 0
    lattice = Lattice(me, place, OPEN_SPACING * me.sight)
    if has_ground(s):
        lattice = Lattice(me, Vec(int(place.x) + 0.5, int(place.y) + 0.5, place.z), 1.0)
    _reach(lattice, MIDDLE, NO_CELL, 0.0, 0.0, 0.0)
    return lattice


@compiled
def _reach(lattice: Lattice, number: int, parent: int, effort: float, cost: float, rank: float) -> None:
    """The heap's size is at its front."""
    heap, cell = lattice.me.s.lattice_heap[lattice.me.thread], lattice.cell(number)
    if heap[0] + 1 < len(heap):
        cell.parent, cell.effort, cell.cost = parent, effort, cost
        heap[0] += 1
        at, entry = heap[0], int(min(rank / lattice.spacing, 1e9) * RANK_PARTS) << CELL_BITS | number
        while at > 1 and heap[at >> 1] > entry:
            heap[at], at = heap[at >> 1], at >> 1
        heap[at] = entry


@compiled
def settle_next(lattice: Lattice) -> int:
    """The cell of lowest rank, or NO_CELL. A settled cell has a cost below zero, which nothing betters."""
    heap = lattice.me.s.lattice_heap[lattice.me.thread]
    while heap[0]:
        number, last, size, at = heap[1] & (1 << CELL_BITS) - 1, heap[heap[0]], heap[0] - 1, 1
        while 2 * at <= size:
            child = 2 * at + (2 * at < size and heap[2 * at + 1] < heap[2 * at])
            if heap[child] >= last:
                break
            heap[at], at = heap[child], child
        heap[0], heap[at] = size, last
        if lattice.cell(number).cost >= 0:
            lattice.cell(number).cost = -1 - lattice.cell(number).cost
            return number
    return NO_CELL


@compiled
def expand(lattice: Lattice, number: int, aversion: float, goal: Vec, greed: float) -> None:
    """Reach a settled cell's neighbors, at `aversion` times the effort. `greed` leans toward the goal."""
    me, s, cell, here = lattice.me, lattice.me.s, lattice.cell(number), lattice.place(number)
    exits, pace = 0xFF, lattice.spacing
    if has_ground(s):
        walker, x, y = walker_of(s, me.thread, me.row), int(here.x), int(here.y)
        exits, pace = exits_for(s, walker, x, y), cost_at(s, x, y, walker.mobility)
    for direction in range(0 if lattice.is_rim(number) else 8):
        onward = number + int(STEP_Y[direction]) * LATTICE_SIDE + int(STEP_X[direction])
        step = pace * (math.sqrt(2) if direction >= 4 else 1.0)
        cost = -1 - cell.cost + step * aversion
        if exits >> direction & 1 and cost < lattice.cell(onward).cost:
            there = lattice.place(onward)
            if s.wraps or has_ground(s) or there == lattice.aim(onward):
                rank = cost + greed * offset(s, there, goal).length
                _reach(lattice, onward, number, cell.effort + step, cost, rank)
