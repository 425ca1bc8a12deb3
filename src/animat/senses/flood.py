"""Fills one sound's grid of distances: shortest paths on 8 neighbors, with no corner cutting.

It is Dijkstra's search, made cheap in two ways. Every step is at least one tile long, so queues for
whole distances do the work of a heap. And of equally short paths it follows only the one that takes
its diagonal steps first, so most tiles pass the sound on to a single neighbor.
"""

from typing import Any

import numpy as np

from animat.core.jit import compiled, inlined
from animat.senses.medium import copy_window
from animat.senses.sounds import (
    DIAGONAL,
    STRAIGHT,
    UNREACHED,
    WALL,
    DistanceGrid,
    SoundColumns,
    grid_cell,
    span,
)
from animat.space.tiles import around

# A queue entry packs a distance, a cell and a heading. Headings run clockwise from east; odd is diagonal.
HEADING_BITS, DISTANCE_SHIFT = 3, 32
MOST_CELLS = 1 << (DISTANCE_SHIFT - HEADING_BITS)
EAST_PART = np.array([1, 1, 0, -1, -1, -1, 0, 1])
SOUTH_PART = np.array([0, 1, 1, 1, 0, -1, -1, -1])


@inlined
def cover(s: SoundColumns, grid: DistanceGrid, limit: int) -> None:
    """Place a grid over all the tiles that may lie within a distance."""
    grid.limit = limit
    grid.left, grid.width = span(s, grid.x, limit // STRAIGHT, s.tiles_across)
    grid.top, grid.height = span(s, grid.y, limit // STRAIGHT, s.tiles_down)


@compiled
def _lay_walls(s: SoundColumns, grid: DistanceGrid, cells: Any, first_passed: int, serial: int) -> None:
    width, height, stride = grid.width, grid.height, grid.width + 2
    copy_window(s, s.sound_walls, 1, grid.left, grid.top, width, height, cells[stride + 1 :], stride)
    for i in range(len(cells)):
        cells[i] = WALL if cells[i] else UNREACHED
    for i in range(first_passed, s.sound_passed.shape[0]):
        passed = s.sound_passed[i]
        if passed.serial != serial:
            break
        cell = grid_cell(s, grid, passed.x, passed.y)
        if cell >= 0:
            cells[cell] = WALL if passed.wall else UNREACHED
    # Where a grid goes all the way around a torus, its border stands in for the far side.
    joined = s.wraps and width == s.tiles_across
    for row in range(stride, len(cells) - stride, stride):
        cells[row] = cells[row + width] if joined else WALL
        cells[row + width + 1] = cells[row + 1] if joined else WALL
    joined = s.wraps and height == s.tiles_down
    for x in range(stride):
        cells[x] = cells[height * stride + x] if joined else WALL
        cells[(height + 1) * stride + x] = cells[stride + x] if joined else WALL


@inlined
def _enqueue(cells: Any, queue: Any, count: int, cell: int, distance: int, heading: int) -> int:
    """Queue a cell if this is the shortest way to it yet. Branches here would be mispredicted."""
    known = cells[cell]
    queue[count] = distance << DISTANCE_SHIFT | cell << HEADING_BITS | heading
    cells[cell] = min(known, distance)
    return count + (distance < known)


@inlined
def _step(heading: int, stride: int) -> int:
    return EAST_PART[heading & 7] + SOUTH_PART[heading & 7] * stride


@inlined
def _is_open(cells: Any, cell: int) -> bool:
    return cells[cell] != WALL


@compiled
def flood(s: SoundColumns, worker: int, grid: DistanceGrid, first_passed: int, serial: int) -> bool:
    """Fill a grid that has its place and limit. False if the queues were too short."""
    width, height, stride, limit = grid.width, grid.height, grid.width + 2, grid.limit
    cells = s.grid_cells[grid.start : grid.start + stride * (height + 2)]
    _lay_walls(s, grid, cells, first_passed, serial)
    joined = s.wraps and (width == s.tiles_across or height == s.tiles_down)

    # These hold the distances in [k, k + 1), [k + 1, k + 2) and [k + 2, k + 3) tiles.
    now, soon, late = s.grid_queue[worker, 0], s.grid_queue[worker, 1], s.grid_queue[worker, 2]
    origin = grid_cell(s, grid, grid.x, grid.y)
    cells[origin] = 0
    for i in range(4):
        now[i] = origin << HEADING_BITS | 2 * i + 1
    n_now, n_soon, n_late, late_from, farthest = 4, 0, 0, 2 * STRAIGHT, 0
    while n_now or n_soon:
        if max(n_soon, n_late) + 5 * n_now >= len(now):
            return False
        for i in range(n_now):
            here, heading = now[i] >> DISTANCE_SHIFT, now[i] & 7
            cell = came = now[i] >> HEADING_BITS & MOST_CELLS - 1
            if joined:
                cell = (
                    (around(cell // stride - 1, height) + 1) * stride + around(cell % stride - 1, width) + 1
                )
                if cell != came and here < cells[cell]:
                    cells[cell] = here
            if here > min(cells[cell], limit):
                continue
            farthest = max(farthest, here)
            straight, diagonal = here + STRAIGHT, here + DIAGONAL
            ahead = _step(heading, stride)
            if heading & 1:
                left = _step(heading - 1, stride)
                n_soon = _enqueue(cells, soon, n_soon, cell + left, straight, heading - 1)
                n_soon = _enqueue(cells, soon, n_soon, cell + ahead - left, straight, heading + 1 & 7)
                if _is_open(cells, cell + left) & _is_open(cells, cell + ahead - left):
                    if diagonal < late_from:
                        n_soon = _enqueue(cells, soon, n_soon, cell + ahead, diagonal, heading)
                    else:
                        n_late = _enqueue(cells, late, n_late, cell + ahead, diagonal, heading)
                continue
            n_soon = _enqueue(cells, soon, n_soon, cell + ahead, straight, heading)
            right = _step(heading + 2, stride)
            if _is_open(cells, cell - ahead + right) & _is_open(cells, cell - ahead - right):
                continue
            # It has just passed a wall, and turns into the wall's shadow.
            for turn in (1, -1):
                side = turn * right
                if not _is_open(cells, cell - ahead + side):
                    n_soon = _enqueue(cells, soon, n_soon, cell + side, straight, heading + 2 * turn & 7)
                    if _is_open(cells, cell + side) & _is_open(cells, cell + ahead):
                        if diagonal < late_from:
                            n_soon = _enqueue(
                                cells, soon, n_soon, cell + ahead + side, diagonal, heading + turn & 7
                            )
                        else:
                            n_late = _enqueue(
                                cells, late, n_late, cell + ahead + side, diagonal, heading + turn & 7
                            )
        now, soon, late = soon, late, now
        n_now, n_soon, n_late, late_from = n_soon, n_late, 0, late_from + STRAIGHT
    grid.farthest = farthest
    return True
