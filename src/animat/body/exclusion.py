"""Exclusive entities stand at the centers of tiles, never two on one."""

from animat.body.motion import Motion, tile_center
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import uniform
from animat.core.vec import Vec, read, write
from animat.space.bounds import confine, offset
from animat.space.occupants import exclusive_on, refresh_occupants, relist, tile_under
from animat.space.survey import STEP_X, STEP_Y, exits_of
from animat.space.tiles import bars


@inlined
def put_at(s: Motion, row: int, origin: Vec, place: Vec) -> None:
    """End a step from `origin` at this place instead."""
    write(s.position, row, place)
    write(s.velocity, row, offset(s, origin, place))
    relist(s, row)


@compiled
def settle_step(s: Motion, row: int, origin: Vec) -> None:
    """After a step in live code: stand in the middle of the new tile or, if that is taken, the old."""
    refresh_occupants(s)
    is_free = exclusive_on(s, tile_under(s, row), row) == NO_ROW
    put_at(s, row, origin, tile_center(s, read(s.position, row)) if is_free else origin)


@inlined
def is_vacant(s: Motion, x: int, y: int, mobility: int) -> bool:
    return exclusive_on(s, x + y * s.tile_stride, NO_ROW) == NO_ROW and not bars(s, mobility, x, y)


@compiled
def vacancy_near(s: Motion, place: Vec, mobility: int, key: int) -> tuple[bool, Vec]:
    """The center of the tile at a place, if that is vacant, or else of a random vacant one next to it."""
    refresh_occupants(s)
    found = center = tile_center(s, place)
    if is_vacant(s, int(center.x), int(center.y), mobility):
        return True, center
    exits, count = exits_of(s, int(center.x), int(center.y), mobility), 0
    for way in range(8):
        there = tile_center(s, confine(s, center + Vec(float(STEP_X[way]), float(STEP_Y[way]))))
        if exits >> way & 1 and is_vacant(s, int(there.x), int(there.y), mobility):
            count += 1
            if uniform(key, way) * count < 1:
                found = there
    return count > 0, found


@kernel
def random_vacancy(s: Motion, mobility: int, key: int) -> int:
    """The number, row by row, of a tile with no wall and no exclusive entity, or else -1."""
    refresh_occupants(s)
    tiles, draw = s.tiles_across * s.tiles_down, 0
    # Guessing is quick until nearly all are taken, and by then it has cost as much as a count.
    while draw < 64 or (draw < tiles and _exclusives(s) < tiles):
        x, y = int(uniform(key, draw) * s.tiles_across), int(uniform(key, draw + 1) * s.tiles_down)
        if is_vacant(s, x, y, mobility):
            return x + y * s.tiles_across
        draw += 2
    found, count = -1, 0
    for tile in range(tiles if _exclusives(s) < tiles else 0):
        if is_vacant(s, tile % s.tiles_across, tile // s.tiles_across, mobility):
            count += 1
            if uniform(key, draw + count) * count < 1:
                found = tile
    return found


@inlined
def _exclusives(s: Motion) -> int:
    total = 0
    for kind in range(len(s.living)):
        total += s.living[kind] * s.exclusive[kind]
    return total
