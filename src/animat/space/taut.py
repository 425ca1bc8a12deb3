"""Pulls a way taut, like a string around the corners of walls.

A *band* is an array with a row for each point of a way: x, y and a `Peg`. Its coordinates are the survey's,
and run on past the edges of a torus.
"""

import math

from animat.core.bits import lowest_bit
from animat.core.columns import Array
from animat.core.jit import Code, compiled, inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.space.survey import STEP_X, STEP_Y, outer_corners
from animat.space.tiles import PATCH, around, wrapped
from animat.space.walkers import HAIR, Walker, Walkers, is_open, line_cost

# Each cut shortens the way, so this many for each point are reached only if rounding goes in circles.
MOST_CUTS = 64


class Peg(Code):
    """What holds a point in place. From 4 to 7, it is the corner of a wall in that direction."""

    CENTER = 0  # of a tile
    LOOSE = 1  # nothing: the point is cut whatever that costs
    CORNER = 4


@inlined
def point_of(band: Array, at: int) -> Vec:
    return Vec(float(band[at, 0]), float(band[at, 1]))


@inlined
def put(band: Array, at: int, point: Vec, peg: int) -> None:
    band[at, 0], band[at, 1], band[at, 2] = point.x, point.y, peg


@inlined
def _copy(band: Array, source: int, to: int) -> None:
    put(band, to, point_of(band, source), int(band[source, 2]))


@inlined
def pegged(walker: Walker, x: int, y: int, peg: int) -> Vec:
    """The point of a tile that a peg stands for."""
    off = 0.5 - walker.margin if peg >= Peg.CORNER else 0.0
    return Vec(x + 0.5 + off * int(STEP_X[peg]), y + 0.5 + off * int(STEP_Y[peg]))


@inlined
def _cross(one: Vec, other: Vec) -> float:
    return one.x * other.y - one.y * other.x


@inlined
def _pokes_into(corner: Vec, peg: int, a: Vec, b: Vec, c: Vec, side: float) -> bool:
    """Whether the wall at a corner is in a triangle. For a corner on an edge, the wall's side decides."""
    wall = corner + Vec(HAIR * STEP_X[peg], HAIR * STEP_Y[peg])
    return (
        min(side * _cross(b - a, wall - a), side * _cross(c - b, wall - b), side * _cross(a - c, wall - c))
        > 0
    )


@struct
class _Edge:
    """One side of a triangle, which lies west of it if `rise` is positive and east if negative."""

    x: float
    y: float
    slope: float  # of x by y
    rise: float

    def narrow(self, left: float, right: float, y: float, leeway: float) -> tuple[float, float]:
        """Cut a range of x to what is on the triangle's side somewhere within `leeway` of a height."""
        x, spread = self.x + (y - self.y) * self.slope, abs(self.slope) * leeway
        return (
            max(left, x - (spread if self.rise < -HAIR else math.inf)),
            min(right, x + (spread if self.rise > HAIR else math.inf)),
        )


@inlined
def _edge(one: Vec, other: Vec, side: float) -> _Edge:
    rise = other.y - one.y
    return _Edge(one.x, one.y, (other.x - one.x) / rise if abs(rise) > HAIR else 0.0, side * rise)


@struct
class _Triangle:
    ab: _Edge
    bc: _Edge
    ca: _Edge
    margin: float

    def columns(self, s: Walkers, top: int, bottom: int) -> tuple[int, int]:
        """The first and last grid line that comes within the margin of it, from one grid line to another."""
        ab, bc, ca, y, leeway = (
            self.ab,
            self.bc,
            self.ca,
            (top + bottom) / 2,
            (bottom - top) / 2 + self.margin,
        )
        left, right = ab.narrow(min(ab.x, bc.x, ca.x), max(ab.x, bc.x, ca.x), y, leeway)
        left, right = bc.narrow(left, right, y, leeway)
        left, right = ca.narrow(left, right, y, leeway)
        first, last = math.ceil(left - self.margin), math.floor(right + self.margin)
        return (first, last) if s.wraps else (max(first, 0), min(last, s.tiles_across - 1))


@inlined
def _may_have_corners(s: Walkers, mobility: int, first: int, last: int, row: int) -> bool:
    while first <= last:
        tile = wrapped(first, s.tiles_across)
        if s.patch_corners[mobility, row // PATCH, tile // PATCH]:
            return True
        first += min(PATCH - tile % PATCH, s.tiles_across - tile)
    return False


@inlined
def _is_corner(s: Walkers, walker: Walker, x: int, y: int, peg: int) -> bool:
    """The survey has marked it. Beside a door, it is one only if the walker believes so."""
    if s.tile_door.shape[0] == 0:
        return True
    to_x, to_y = x + STEP_X[peg], y + STEP_Y[peg]
    is_free = is_open(s, walker, x, y) and is_open(s, walker, to_x, y) and is_open(s, walker, x, to_y)
    return is_free and not is_open(s, walker, to_x, to_y)


@inlined
def _pegs_around(s: Walkers, mobility: int, x: int, y: int) -> int:
    """A bit for each peg that is at the top left of a tile, from one of the four tiles that meet there."""
    exits, west, north = s.exits[mobility], around(x - 1, s.tiles_across), around(y - 1, s.tiles_down)
    above = outer_corners(int(exits[north, west])) & 1 << 4 | outer_corners(int(exits[north, x])) & 1 << 5
    return above | outer_corners(int(exits[y, x])) & 1 << 6 | outer_corners(int(exits[y, west])) & 1 << 7


@compiled
def _first_corner(s: Walkers, walker: Walker, a: Vec, b: Vec, c: Vec, side: float) -> tuple[Vec, int]:
    """The corner that catches a string from `a` as it swings from `b` to `c`, and its peg; or CENTER.

    Corners are within a margin of where grid lines cross, and a thin triangle has few such points.
    """
    mobility, margin, best, best_peg = walker.mobility, walker.margin, c, int(Peg.CENTER)
    triangle = _Triangle(_edge(a, b, side), _edge(b, c, side), _edge(c, a, side), margin)
    y, bottom = math.ceil(min(a.y, b.y, c.y) - margin), math.floor(max(a.y, b.y, c.y) + margin)
    while y <= bottom:
        row = wrapped(y, s.tiles_down)
        if bottom - y >= PATCH and row % PATCH == 0:
            rows = min(PATCH, s.tiles_down - row)
            first, last = triangle.columns(s, y, y + rows - 1)
            if not _may_have_corners(s, mobility, first, last, row):
                y += rows
                continue
        left, last = triangle.columns(s, y, y)
        while True:
            tile = wrapped(left, s.tiles_across)
            width = min(PATCH - tile % PATCH, s.tiles_across - tile)
            marks = int(s.corners[mobility, row, tile // PATCH]) >> tile % PATCH
            marks &= (1 << min(max(last + 1 - left, 0), width)) - 1
            while marks:
                along, marks = lowest_bit(marks), marks & (marks - 1)
                pegs = _pegs_around(s, mobility, tile + along, row)
                while pegs:
                    peg, pegs = lowest_bit(pegs), pegs & (pegs - 1)
                    tile_x, tile_y = left + along - int(STEP_X[peg] > 0), y - int(STEP_Y[peg] > 0)
                    corner = pegged(walker, tile_x, tile_y, peg)
                    is_first = side * _cross(corner - a, best - a) > 0
                    is_an_end = min((corner - a).dot(corner - a), (corner - c).dot(corner - c)) < HAIR**2
                    catches = _pokes_into(corner, peg, a, b, c, side) & is_first & (not is_an_end)
                    if catches and _is_corner(s, walker, tile_x, tile_y, peg):
                        best, best_peg = corner, peg
            left += width
            if left > last:
                break
        y += 1
    return best, best_peg


@inlined
def _cut(s: Walkers, walker: Walker, band: Array, kept: int, ahead: int) -> int:
    """Try to do without the last point kept. Lists after it the corners that replace it: how many, or -1."""
    a, b, c = point_of(band, kept - 2), point_of(band, kept - 1), point_of(band, ahead)
    peg, side = int(band[kept - 1, 2]), math.copysign(1.0, _cross(b - a, c - a))
    if peg >= Peg.CORNER and _pokes_into(b, peg, a, b, c, side):
        return -1
    # On a torus, a leg must be the short way between its ends.
    slack = 1 + s.girth[walker.mobility]
    if s.wraps and (abs(c.x - a.x) + slack > s.width / 2 or abs(c.y - a.y) + slack > s.height / 2):
        return -1
    if side * _cross(b - a, c - a) < HAIR**2:
        return 0
    count, last, spare = 0, a, math.inf
    if s.tile_cost.shape[0] and peg != Peg.LOOSE:
        spare = (line_cost(s, walker, a, b, math.inf) + line_cost(s, walker, b, c, math.inf)) * (1 + HAIR)
    while True:
        corner, peg = _first_corner(s, walker, last, b, c, side)
        if spare < math.inf:
            spare -= line_cost(s, walker, last, corner, spare)
        if spare < 0 or kept + count >= ahead:
            return -1
        if peg == Peg.CENTER:
            return count
        put(band, kept + count, corner, peg)
        count, last = count + 1, corner


@compiled
def tighten(s: Walkers, walker: Walker, band: Array, size: int) -> int:
    """Shorten the way in a band's first rows as far as walls and costs allow. Returns its new size.

    The points that are done gather at the front, and those to come at the back. The band must have
    `room_for(size)` rows.
    """
    end, cuts = room_for(size), MOST_CUTS * size
    kept, ahead = 1, end - size + 1
    for at in range(1, size):
        _copy(band, at, ahead + at - 1)
    while ahead < end:
        corners = _cut(s, walker, band, kept, ahead) if kept > 1 and cuts > 0 else -1
        if corners < 0:
            _copy(band, ahead, kept)
            kept, ahead = kept + 1, ahead + 1
        else:
            for at in range(corners - 1, -1, -1):
                _copy(band, kept + at, ahead - corners + at)
            kept, ahead, cuts = kept - 1, ahead - corners, cuts - 1
    return kept


@inlined
def room_for(size: int) -> int:
    return 2 * size + 64
