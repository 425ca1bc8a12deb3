"""The spatial hash: everything alive, sorted by layer, then cell, then id.

A layer's cells are sized for a typical search. Where that would take many more cells than the layer
has members, the grid is folded onto a smaller table, so a tight herd in a vast world is as cheap as
an even one. Folding a grid onto itself is also all that a torus needs.
"""

import math
from typing import Any

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.jit import compiled, inlined, kernel
from animat.core.structs import struct
from animat.core.vec import Vec, read, write
from animat.space.bounds import distance_squared
from animat.space.places import LAYERS, Places

CELLS_PER_MEMBER = 3
SPARE_CELLS = 8
MOST_CELLS_ALONG = 2.0**30
# A search reads whole runs of a row, so narrow cells cost nothing and fit its circle better.
NARROWEST = 0.5
# With fewer members than this in a square of the typical radius, rows cost more than candidates do.
SPARSE = 1.5
# A search tests this many candidates at a time, and so reads past the end of a run.
GROUP = 4
ANY_NUMBER = 1 << 62


class Grid(Record):
    members = field(np.int64, doc="how many entities it holds")
    first_member = field(np.int64, doc="where they start in `placed`")
    first_cell = field(np.int64, doc="where its table starts in `cell_start`")
    table = field(np.int64, 2, doc="the table's columns and rows")
    cells = field(np.int64, 2, doc="the cells across and down the world; a multiple of the table's")
    scale = field(np.float64, 2, doc="cells to a tile, across and down")


@struct
class Circle:
    center: Vec
    limit: float  # the square of the radius
    crosses_edges: bool


class Index(Places):
    typical_radius = scalar(float, "the search that cells are sized for, settled before the first tick")
    indexings = scalar(int, "how many times it has been refreshed", Role.DERIVED)
    grids = records(Grid, LAYERS, doc="each layer's layout", role=Role.DERIVED)
    cell_start = column(np.int32, "cells", doc="where each cell starts in `placed`", role=Role.DERIVED)
    cell_of = column(np.int32, "ranks", doc="each row's cell, while indexing", role=Role.DERIVED)
    placed = column(np.float64, "placings", 3, doc="positions in index order", role=Role.DERIVED)
    placed_row = column(np.int32, "placings", doc="rows in index order", role=Role.DERIVED)


def fit_index(s: Index) -> None:
    capacity = s.sizes["entities"]
    s.resize(cells=CELLS_PER_MEMBER * capacity + LAYERS * (SPARE_CELLS + 2) + 1, placings=capacity + GROUP)


@compiled
def _lay_out(s: Index, grid: Grid) -> None:
    area, budget = s.width * s.height, CELLS_PER_MEMBER * grid.members + SPARE_CELLS
    tall = s.typical_radius
    if grid.members * tall * tall < SPARSE * area:
        tall *= 2
    wide = min(tall, max(tall * NARROWEST, area / (tall * budget)))
    columns = int(max(1.0, min(s.width / wide, MOST_CELLS_ALONG)))
    rows = int(max(1.0, min(s.height / tall, MOST_CELLS_ALONG)))
    folds_across = folds_down = 1
    while columns * rows > budget:
        if columns > rows:
            columns, folds_across = (columns + 1) >> 1, folds_across * 2
        else:
            rows, folds_down = (rows + 1) >> 1, folds_down * 2
    grid.table[0], grid.cells[0] = columns, columns * folds_across
    grid.table[1], grid.cells[1] = rows, rows * folds_down
    grid.scale[0], grid.scale[1] = grid.cells[0] / s.width, grid.cells[1] / s.height


@inlined
def _folded(cell: int, size: int) -> int:
    return cell if 0 <= cell < size else cell % size


@inlined
def _cell(grid: Grid, axis: int, coordinate: float) -> int:
    return _folded(min(int(coordinate * grid.scale[axis]), grid.cells[axis] - 1), grid.table[axis])


@compiled
def _plan_layers(s: Index) -> bool:
    """Lay out and clear the layers that changed or were pushed along. Say whether there are any."""
    first_member = first_cell = 0
    anything = False
    for layer in range(LAYERS):
        grid, members = s.grids[layer], 0
        for kind in range(layer, len(s.living), LAYERS):
            members += s.living[kind]
        if s.stale[layer] or grid.first_member != first_member or grid.first_cell != first_cell:
            s.stale[layer] = anything = True
            grid.members, grid.first_member, grid.first_cell = members, first_member, first_cell
            _lay_out(s, grid)
            for cell in range(grid.table[0] * grid.table[1] + 2):
                s.cell_start[first_cell + cell] = 0
        first_member += members
        first_cell += grid.table[0] * grid.table[1] + 2
    return anything


@kernel
def refresh_index(s: Index) -> None:
    """A counting sort of the stale layers. Counts sit two cells on, so filling leaves the starts."""
    s.indexings += 1
    if not _plan_layers(s):
        return
    # Who is dead can't be predicted, so they go to a spare cell and take no branch, unless nearly all are.
    spare, few_live = len(s.cell_start) - 1, 4 * s.dead > 3 * s.entities
    for row in range(s.entities):
        layer, s.cell_of[row] = s.kind[row] & (LAYERS - 1), spare
        if s.stale[layer] & (s.alive[row] >= few_live):
            grid = s.grids[layer]
            cell = _cell(grid, 1, s.position[row, 1]) * grid.table[0] + _cell(grid, 0, s.position[row, 0])
            s.cell_of[row] += (grid.first_cell + cell + 1 - spare) * s.alive[row]
            s.cell_start[grid.first_cell + cell + 2] += s.alive[row]
    sorted_rows = 0
    for layer in range(LAYERS):
        grid = s.grids[layer]
        if s.stale[layer]:
            sorted_rows += grid.members
            total = grid.first_member
            for cell in range(grid.first_cell, grid.first_cell + grid.table[0] * grid.table[1] + 2):
                total += s.cell_start[cell]
                s.cell_start[cell] = total
    few_sorted = 4 * sorted_rows < s.entities
    for row in s.by_id[: s.entities]:
        if not few_sorted or s.cell_of[row] != spare:
            cell, s.cell_start[spare] = s.cell_of[row], len(s.placed_row) - 1
            s.placed_row[s.cell_start[cell]] = row
            s.cell_start[cell] += 1
    for layer in range(LAYERS):
        first = s.grids[layer].first_member
        for at in range(first, first + s.grids[layer].members * s.stale[layer]):
            write(s.placed, at, read(s.position, s.placed_row[at]))
        s.stale[layer] = False


@inlined
def _span(s: Index, grid: Grid, axis: int, center: float, reach: float) -> tuple[int, int]:
    """The first cell of the table that a search touches along one axis, and how many."""
    first = math.floor((center - reach) * grid.scale[axis])
    last = math.floor((center + reach) * grid.scale[axis])
    if not s.wraps:
        first, last = max(first, 0), min(last, grid.cells[axis] - 1)
    return _folded(first, grid.table[axis]), min(last - first + 1, grid.table[axis])


@inlined
def _scan(s: Index, group: int, end: int, circle: Circle, found: Any, count: int) -> int:
    """Writing every candidate of whole groups, and counting the good ones, leaves few branches to guess."""
    while group < end:
        within = 0
        for at in range(GROUP):
            distance = distance_squared(s, circle.center, read(s.placed, group + at), circle.crosses_edges)
            within |= (distance <= circle.limit) << at
        within &= (1 << min(end - group, GROUP)) - 1
        for at in range(GROUP):
            found[count] = s.placed_row[group + at]
            count += within >> at & 1
        group += GROUP
    return count


@inlined
def search(s: Index, center: Vec, radius: float, layers: int, found: Any, most: int = ANY_NUMBER) -> int:
    """Write the rows within `radius` to `found`, which needs one spare element, and count them.

    It gives up at a run of cells with over `most` members, and returns minus their number.
    """
    # The small term covers rounding at the edges of cells.
    reach = min(radius, s.width + s.height) + (s.width + s.height) * 1e-14
    margin = min(center.x, center.y, s.width - center.x, s.height - center.y)
    circle, count, layer = Circle(center, radius * radius, s.wraps != 0 and margin <= reach), 0, 0
    while layers >> layer:
        grid = s.grids[layer]
        if layers >> layer & 1 and grid.members:
            columns = grid.table[0]
            x, across = _span(s, grid, 0, center.x, reach)
            y, down = _span(s, grid, 1, center.y, reach)
            for _ in range(down):
                line = grid.first_cell + y * columns
                first, end = s.cell_start[line + x], s.cell_start[line + min(x + across, columns)]
                if end - first > most:
                    return first - end
                count = _scan(s, first, end, circle, found, count)
                if x + across > columns:
                    first, end = s.cell_start[line], s.cell_start[line + x + across - columns]
                    if end - first > most:
                        return first - end
                    count = _scan(s, first, end, circle, found, count)
                y = y + 1 if y + 1 < grid.table[1] else 0
        layer += 1
    return count
