"""Who stands on each tile, as linked lists that can follow one change at a time.

Live code and turns search these, since sorting the spatial index again after each step would take too long.
What a search gives is in order of tile and then of id, so it doesn't depend on how the lists came to be.
"""

import math
from typing import Any

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import NO_ROW
from animat.core.hints import rarely
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.space.bounds import distance_squared
from animat.space.index import ANY_NUMBER, Index, search
from animat.space.places import ALL_LAYERS, LAYERS, TOO_MANY
from animat.space.tiles import Tiles, around

NOWHERE = -1
CELLS_PER_ROW = 4
# Once more than one row in this many has changed, listing all anew is quicker than following the changes.
ROWS_PER_CHANGE = 8
# A search that would visit this many tiles for each living entity tests every entity instead.
TILES_PER_ENTITY = 2
RELISTS_KEPT = 1024


class Occupant(Record):
    tile = field(np.int64, doc="the number of the tile that it is listed on, or NOWHERE")
    before = field(np.int32, doc="the row before it in its cell, or NO_ROW")
    after = field(np.int32, doc="the row after it, or NO_ROW")


class Occupants(Index, Tiles):
    """A cell is a tile or, in a world with many more tiles than entities, all the tiles that hash alike."""

    exclusive = column(np.bool_, "templates", doc="no two of these share a tile", role=Role.MODEL)
    occupants = records(Occupant, "occupant_rows", doc="each row's place in the lists", role=Role.DERIVED)
    first_occupant = column(np.int32, "occupant_cells", doc="a row, or NO_ROW", role=Role.DERIVED)
    tile_stride = scalar(int, "a tile's number is x + y * this", Role.DERIVED)
    is_lattice = scalar(int, "all who are listed stand at the centers of whole tiles", Role.DERIVED)
    sharers = scalar(int, "how many are listed, other than the first in each cell", Role.DERIVED)
    listed_rows = scalar(int, "how many of `occupants` are in use", Role.DERIVED)
    relists = scalar(int, "counts changes to the lists, for others to follow", Role.DERIVED)
    relisted = column(np.int32, RELISTS_KEPT, doc="the rows of the latest, in a ring", role=Role.DERIVED)


def fit_occupants(s: Occupants) -> None:
    rows = s.sizes["entities"]
    if s.sizes["occupant_rows"] != rows or not len(s.first_occupant):
        tiles = s.tiles_across * s.tiles_down
        cells = 1 << max(min(tiles - 1, CELLS_PER_ROW * rows), 0).bit_length()
        s.resize(occupant_rows=rows, occupant_cells=cells, touch_slots=rows // ROWS_PER_CHANGE + 8)
        # With the golden ratio in its low bits, neither a row nor a column of tiles piles up in one cell.
        folded = (s.tiles_across // cells + 1) * cells + (int(cells * (math.sqrt(5) - 1) / 2) | 1)
        s.tile_stride, s.touches = s.tiles_across if tiles <= cells else folded, TOO_MANY


@inlined
def _cell(s: Occupants, tile: int) -> int:
    return tile & (len(s.first_occupant) - 1)


@inlined
def first_on(s: Occupants, tile: int) -> int:
    """Where the list starts that has those on a tile, and perhaps others."""
    return s.first_occupant[_cell(s, tile)]


@inlined
def _enter(s: Occupants, row: int, tile: int) -> None:
    it, after = s.occupants[row], first_on(s, tile)
    # In place of a branch, with nobody after it this sets what the next line sets again.
    s.occupants[row if after == NO_ROW else after].before = row
    it.tile, it.before, it.after = tile, NO_ROW, after
    s.first_occupant[_cell(s, tile)] = row
    s.sharers += after != NO_ROW


@inlined
def _leave(s: Occupants, row: int) -> None:
    it = s.occupants[row]
    before, after, first = it.before, it.after, first_on(s, it.tile)
    # In place of branches, a link that is missing has its own row set to what it holds already.
    s.first_occupant[_cell(s, it.tile)] = after if before == NO_ROW else first
    s.occupants[row if before == NO_ROW else before].after = after
    s.occupants[row if after == NO_ROW else after].before = before
    s.sharers -= (before != NO_ROW) | (after != NO_ROW)
    it.tile = NOWHERE


@inlined
def tile_under(s: Occupants, row: int) -> int:
    return int(s.position[row, 0]) + int(s.position[row, 1]) * s.tile_stride


@inlined
def _is_centered(place: Vec) -> bool:
    return (place.x - np.floor(place.x) == 0.5) & (place.y - np.floor(place.y) == 0.5) & (place.z == 0)


@inlined
def relist(s: Occupants, row: int) -> None:
    while s.listed_rows <= row:
        s.occupants[s.listed_rows].tile = NOWHERE
        s.listed_rows += 1
    s.relisted[s.relists & (RELISTS_KEPT - 1)], s.relists = row, s.relists + 1
    tile = tile_under(s, row) if s.alive[row] else NOWHERE
    if s.is_lattice and not _is_centered(read(s.position, row)):
        rarely()
        s.is_lattice = 0
    if tile != s.occupants[row].tile:
        if s.occupants[row].tile != NOWHERE:
            _leave(s, row)
        if tile != NOWHERE:
            _enter(s, row, tile)


@compiled
def _list_all(s: Occupants) -> None:
    for cell in range(len(s.first_occupant)):
        s.first_occupant[cell] = NO_ROW
    s.sharers, is_lattice = 0, s.width == s.tiles_across and s.height == s.tiles_down
    living, count = s.cell_of, 0  # which the spatial index uses only while it sorts
    for at in range(s.entities):
        s.occupants[at].tile, living[count] = NOWHERE, s.by_id[at]
        count += s.alive[s.by_id[at]]
    for at in range(count - 1, -1, -1):
        _enter(s, living[at], tile_under(s, living[at]))
        is_lattice &= _is_centered(read(s.position, living[at]))
    s.listed_rows, s.is_lattice, s.relists = s.entities, is_lattice, s.relists + RELISTS_KEPT + 1


@kernel
def refresh_occupants(s: Occupants) -> None:
    """Follow the changes since the last call. With none, it writes nothing, so threads may call it."""
    if s.touches:
        if s.touches > len(s.touched):
            rarely()
            _list_all(s)
        else:
            for at in range(s.touches):
                relist(s, s.touched[at])
        s.touches = 0


@compiled
def _sort_by_id(s: Occupants, found: Any, start: int, stop: int) -> None:
    """Shell's sort. Live code also lists them anew in that order, which leaves less to do next time."""
    gap = 1 if stop - start < 256 else (stop - start) // 3
    while gap:
        for at in range(start + gap, stop):
            row = found[at]
            while at - gap >= start and s.id[found[at - gap]] > s.id[row]:
                found[at], at = found[at - gap], at - gap
            found[at] = row
        gap = (gap + 1) // 3
    for at in range(stop - 1, start - 1, -1 if (s.live or s.solo) and stop - start > 8 else 1):
        tile = s.occupants[found[at]].tile
        _leave(s, found[at])
        _enter(s, found[at], tile)


@inlined
def _belongs(s: Occupants, row: int, tile: int, layers: int) -> int:
    return (s.occupants[row].tile == tile) & (layers >> (s.kind[row] & (LAYERS - 1)) & 1)


@inlined
def list_tile(s: Occupants, tile: int, layers: int, found: Any, count: int, but: int = NO_ROW) -> int:
    """Add to the `count` rows in `found` the others on a tile that are in these layers, and count all."""
    # Whether there is a first can't be predicted, so it takes no branch.
    found[count] = first = first_on(s, tile)
    start, row = count, s.occupants[max(first, 0)].after | first >> 31
    count += (first != NO_ROW) & (first != but) & _belongs(s, max(first, 0), tile, layers)
    if row != NO_ROW:
        is_sorted, before = True, s.id[first]
        while row != NO_ROW:
            found[count] = row
            count += _belongs(s, row, tile, layers) & (row != but)
            is_sorted &= before < s.id[row]
            before, row = s.id[row], s.occupants[row].after
        if not is_sorted and count - start > 1:
            _sort_by_id(s, found, start, count)
    return count


@inlined
def exclusive_on(s: Occupants, tile: int, but: int) -> int:
    """The row of an exclusive entity on a tile, other than `but`, or NO_ROW."""
    row = first_on(s, tile)
    while row != NO_ROW and not (s.exclusive[s.kind[row]] and s.occupants[row].tile == tile and row != but):
        row = s.occupants[row].after
    return row


@inlined
def _tiles_along(s: Occupants, center: float, radius: float, extent: float, tiles: int) -> tuple[int, int]:
    """The first tile that a search touches along one axis, and how many."""
    if s.wraps and 2 * radius + 4 >= extent:
        return 0, tiles
    # The small term covers rounding at the edges of tiles.
    reach = min(radius, extent) + extent * 1e-14
    low, high = center - reach, center + reach
    if not s.wraps:
        return int(max(low, 0.0)), min(int(high), tiles - 1) - int(max(low, 0.0)) + 1
    # The last tile may be cut short.
    first = math.floor(low - (tiles - extent) if low < 0 else low)
    return around(first, tiles), math.floor(high + (tiles - extent) if high >= extent else high) - first + 1


@inlined
def _search_lattice(s: Occupants, x: int, y: int, radius: float, layers: int, found: Any) -> int:
    """From the center of a tile to those of others, distances take only whole numbers."""
    reach, limit, count = int(radius), int(radius * radius), 0
    is_one_each = s.sharers == 0 and s.tile_stride == s.tiles_across and layers == ALL_LAYERS
    for south in range(-reach, reach + 1):
        if s.wraps or 0 <= y + south < s.tiles_down:
            line, half = around(y + south, s.tiles_down) * s.tile_stride, reach
            while half * half + south * south > limit:
                half -= 1
            west, stop = x - half, x + half + 1
            if not s.wraps:
                west, stop = max(west, 0), min(stop, s.tiles_across)
            while west < stop:
                tile, west = line + around(west, s.tiles_across), west + 1
                if is_one_each:
                    found[count] = first = first_on(s, tile)
                    count += first != NO_ROW
                else:
                    count = list_tile(s, tile, layers, found, count)
    return count


@compiled
def _search_tiles(s: Occupants, center: Vec, radius: float, layers: int, found: Any) -> int:
    refresh_occupants(s)
    listed, limit, side = 0, radius * radius, 2 * radius + 1
    if min(side, s.width) * min(side, s.height) > TILES_PER_ENTITY * (s.entities - s.dead) + 16:
        for row in s.by_id[: s.entities]:
            found[listed] = row
            listed += s.alive[row] & (layers >> (s.kind[row] & (LAYERS - 1)) & 1)
    elif s.is_lattice and _is_centered(center) and side + 3 < min(s.width, s.height):
        return _search_lattice(s, int(center.x), int(center.y), radius, layers, found)
    else:
        west, across = _tiles_along(s, center.x, radius, s.width, s.tiles_across)
        north, down = _tiles_along(s, center.y, radius, s.height, s.tiles_down)
        for south in range(down):
            y = around(north + south, s.tiles_down)
            for east in range(across):
                x = around(west + east, s.tiles_across)
                listed = list_tile(s, x + y * s.tile_stride, layers, found, listed)
    count = 0
    for at in range(listed):
        found[count] = row = found[at]
        count += distance_squared(s, center, read(s.position, row)) <= limit
    return count


@inlined
def follows_changes(s: Occupants) -> bool:
    """Whether searches now go by these lists, and not by the index."""
    return len(s.occupants) > 0 and s.live | s.solo != 0


@inlined
def nearby(s: Occupants, center: Vec, radius: float, layers: int, found: Any, most: int = ANY_NUMBER) -> int:
    """As `search`, which it is unless the lists are in use. Those never give up."""
    if follows_changes(s):
        return _search_tiles(s, center, radius, layers, found)
    return search(s, center, radius, layers, found, most)
