"""Straight lines over tiles: what can be seen, what can be walked, and how far a step gets.

A line is followed from tile to tile. `lag` is the time until it crosses into the next column less
the time until the next row, scaled so that it needs no division.
"""

import math

from animat.core.jit import compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import JUST_UNDER, confine
from animat.space.tiles import Blocks, Tiles, around, bars, cost_at, stops

# A line that passes this near to a corner goes through it, so that rounding decides nothing.
CORNER = 1e-7
# A body stops this far short of a wall, which keeps it outside even as a float32.
CLEARANCE = 2**-9


@inlined
def _axis(start: float, end: float, last_tile: int) -> tuple[int, int, float, float]:
    """Along one axis: the direction, the edges to cross, the distance to the first, the length."""
    tile = int(start)
    if end > start:
        return 1, last_tile - tile, tile + 1 - start, end - start
    return -1, tile - last_tile, start - tile, start - end


@inlined
def _shortest_axis(start: float, end: float, extent: int, wraps: int) -> tuple[int, int, float, float]:
    lap = 0
    if wraps and 2 * abs(end - start) > extent:
        lap = extent if end < start else -extent
    return _axis(start, end + lap, int(end) + lap)


@inlined
def _stops(s: Tiles, x: int, y: int, what: int, mobility: int) -> bool:
    return bars(s, mobility, x, y) if mobility else stops(s, x, y, what)


@inlined
def _is_clear(s: Tiles, a: Vec, b: Vec, what: int, walking: bool, mobility: int) -> bool:
    across, down, x, y = s.tiles_across, s.tiles_down, int(a.x), int(a.y)
    step_x, columns, gap_x, run = _shortest_axis(a.x, b.x, across, s.wraps)
    step_y, rows, gap_y, rise = _shortest_axis(a.y, b.y, down, s.wraps)
    lag = gap_x * rise - gap_y * run
    while columns + rows > 0:
        # Away from corners the next step hangs on `lag` alone, which keeps this loop short.
        sideways = lag < 0
        onward = not sideways
        if abs(lag) <= CORNER:
            sideways, onward = columns > 0, rows > 0
            if sideways and onward:
                one = _stops(s, around(x + step_x, across), y, what, mobility)
                other = _stops(s, x, around(y + step_y, down), what, mobility)
                if (one or other) if walking else (one and other):
                    return False
            lag += rise * sideways - run * onward
        else:
            lag += rise if sideways else -run
        x, y = x + step_x * sideways, y + step_y * onward
        if s.wraps:
            x, y = around(x, across), around(y, down)
        columns, rows = columns - sideways, rows - onward
        if _stops(s, x, y, what, mobility):
            return not walking and columns + rows == 0
    return True


@compiled
def _trace(s: Tiles, a: Vec, b: Vec, what: int, mobility: int) -> bool:
    # Both ends follow the same line from the same end, so they can't disagree.
    if (b.x, b.y) < (a.x, a.y):
        a, b = b, a
    return _is_clear(s, a, b, what, False, mobility)


@inlined
def nothing_between(s: Tiles, a: Vec, b: Vec, what: int) -> bool:
    """Whether no tile between two points of the world has these `Blocks`. Their own tiles don't count."""
    return s.blocks.shape[0] == 0 or _trace(s, a, b, what, 0)


@inlined
def in_touch(s: Tiles, a: Vec, b: Vec, mobility: int) -> bool:
    """Whether no tile between two points stops a mobility, or else none stops plain feet."""
    return nothing_between(s, a, b, Blocks.FEET) or (mobility > 0 and _trace(s, a, b, Blocks.FEET, mobility))


@inlined
def in_sight(s: Tiles, a: Vec, b: Vec) -> bool:
    return nothing_between(s, a, b, Blocks.SIGHT)


@compiled
def walkable(s: Tiles, a: Vec, b: Vec, mobility: int) -> bool:
    """Whether the line from `a` to `b` touches no tile that stops a mobility."""
    return _is_clear(s, a, b, Blocks.FEET, True, mobility)


@inlined
def _within(tile: int, start: float, end: float, crossed: int) -> float:
    """The coordinate in `tile` that is nearest to `end`, after crossing this many edges from `start`."""
    into = end - (int(start) + crossed)
    if math.floor(end) != int(start) + crossed:
        edge = CLEARANCE if into < 0 else 1 - CLEARANCE
        # One that stands closer already is not pushed back.
        closer = crossed == 0 and (start - tile < edge) == (into < 0)
        return start if closer else tile + edge
    # Across a torus's seam the sum is rounded, and might be the next tile's edge.
    return min(tile + into, (tile + 1) * JUST_UNDER)


@inlined
def _as_wrapped(coordinate: float, extent: int) -> float:
    """Wrapping rounds what is a hair short of a tile's edge onto it. Walls must agree on the tile."""
    return float(math.ceil(coordinate)) if coordinate < 0 and coordinate % extent % 1 == 0 else coordinate


@compiled
def _slide(s: Tiles, start: Vec, end: Vec, mobility: int) -> Vec:
    across, down, x, y = s.tiles_across, s.tiles_down, int(start.x), int(start.y)
    laps = max(abs(end.x - start.x), abs(end.y - start.y)) / (across + down)
    if laps > 1:
        end = Vec(start.x + (end.x - start.x) / laps, start.y + (end.y - start.y) / laps, end.z)
    end = Vec(_as_wrapped(end.x, across), _as_wrapped(end.y, down), end.z)
    step_x, columns, gap_x, run = _axis(start.x, end.x, math.floor(end.x))
    step_y, rows, gap_y, rise = _axis(start.y, end.y, math.floor(end.y))
    lag = gap_x * rise - gap_y * run
    crossed_x = crossed_y = 0
    while columns + rows > 0:
        next_x, next_y = around(x + step_x, across), around(y + step_y, down)
        sideways = rows == 0 or (columns > 0 and lag <= CORNER)
        if sideways and not bars(s, mobility, next_x, y):
            x, columns, crossed_x, lag = next_x, columns - 1, crossed_x + step_x, lag + rise
        elif rows > 0 and (columns == 0 or lag >= -CORNER) and not bars(s, mobility, x, next_y):
            y, rows, crossed_y, lag = next_y, rows - 1, crossed_y + step_y, lag - run
        elif sideways:
            columns = 0
        else:
            rows = 0
    return Vec(_within(x, start.x, end.x, crossed_x), _within(y, start.y, end.y, crossed_y), end.z)


@inlined
def sweep(s: Tiles, start: Vec, end: Vec, mobility: int = 0) -> Vec:
    """Where a body ends up that moves straight from `start` toward `end`, sliding along walls.

    `end` must be finite, and may lie outside the world: the body stops at an edge, or wraps.
    """
    if s.blocks.shape[0] == 0:
        return confine(s, end)
    return _slide(s, start, end if s.wraps else confine(s, end), mobility)


@compiled
def _afford(s: Tiles, start: Vec, step: Vec, effort: float, mobility: int) -> tuple[float, float]:
    x, y, length = int(start.x), int(start.y), step.length
    step_x, _, gap_x, run = _axis(start.x, start.x + step.x, x)
    step_y, _, gap_y, rise = _axis(start.y, start.y + step.y, y)
    done = 0.0
    for _ in range(2 * (s.tiles_across + s.tiles_down)):
        column_at, row_at = gap_x / run if run else math.inf, gap_y / rise if rise else math.inf
        until, rate = min(column_at, row_at, 1.0), cost_at(s, x, y, mobility) * length
        if (until - done) * rate > effort:
            return done + effort / rate, 0.0
        effort, done = effort - (until - done) * rate, until
        if done == 1:
            break
        if column_at <= row_at:
            x, gap_x = _next(x, step_x, s.tiles_across, s.wraps), gap_x + 1
        else:
            y, gap_y = _next(y, step_y, s.tiles_down, s.wraps), gap_y + 1
    return done, effort


@inlined
def _next(tile: int, step: int, extent: int, wraps: int) -> int:
    return around(tile + step, extent) if wraps else max(0, min(tile + step, extent - 1))


@inlined
def afford(s: Tiles, start: Vec, step: Vec, effort: float, mobility: int = 0) -> tuple[float, float]:
    """The fraction of a step that `effort` pays for, and the effort left. A plain tile takes 1."""
    if s.tile_cost.shape[0]:
        return _afford(s, start, step, effort, mobility)
    length = step.length
    return (1.0, effort - length) if length <= effort else (effort / length, 0.0)
