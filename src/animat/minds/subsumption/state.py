"""What a creature with a net keeps: one row of numbers, called cells, for all its ports and state."""

from typing import Any

import numpy as np

from animat.behaviors.turns import Turns
from animat.core.columns import Role, column, records, scalar
from animat.core.entities import ComponentTable
from animat.core.jit import Code, compiled, inlined
from animat.core.random import Stream, fork, key_for
from animat.model.sampler import Recipe, sample


class NetCell(Code):
    """The cells that every net has."""

    TICK = 0  # when it last thought, or 0 before it has
    RUNNING = 1  # the number of the function under way; after a thought, that of one which failed
    OVERRULED = 2  # what its nested mind wanted was set aside


class Nets(Turns):
    NETS = ComponentTable("nets", "net", "has_net")
    nets = scalar(int, "how many slots are in use", Role.DERIVED)
    net = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    has_net = column(np.bool_, "templates", doc="its members have this mind", role=Role.MODEL)
    cell_starts = records(Recipe, "templates", "net_cells", doc="how each cell starts", role=Role.MODEL)
    net_signature = column(np.int64, "templates", doc="that of the layout which `cells` was written in")
    cells = column(np.float64, "nets", "net_cells", doc="messages, state, settings and hold times")


@inlined
def with_nets(s: Nets) -> Nets:
    """To compiled code, a handle's state has only the core columns."""
    return s


@compiled
def restart(s: Nets, row: int, first: int, stop: int) -> None:
    """Put cells as they were at the start. A creature's initializers always draw the same for it."""
    key = key_for(s.seed, Stream.TRAITS, -1, s.id[row])
    for at in range(first, stop):
        s.cells[s.net[row], at] = sample(s, s.cell_starts[s.kind[row], at], fork(key, at))


@inlined
def begin_thought(s: Nets, row: int, cells: Any) -> None:
    if cells[NetCell.TICK] == 0:
        restart(s, row, 0, len(cells))
    cells[NetCell.TICK] = s.tick


@inlined
def copy(cells: Any, source: int, target: int, count: int) -> None:
    for step in range(count):
        cells[target + step] = cells[source + step]
