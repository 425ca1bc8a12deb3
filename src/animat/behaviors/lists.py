"""The lists of entities that a turn asks for, such as what it sees. Each has space of its own.

A worker's space has three parts. The first lists of a turn fill one and last. Later ones fill the other two
in turn, a *lap* each, so a list from there is good until the lap after the next begins.
"""

from animat.behaviors.turns import ANY_KIND, Turn, Turns, layers_for, look_for
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined, kernel
from animat.core.rosters import enroll_newcomers, strike_off_the_dead
from animat.core.vec import read
from animat.model.traits import Trait, trait
from animat.senses.sight import FULL_CIRCLE, in_the_open
from animat.space.occupants import list_tile, nearby, refresh_occupants

# Each part holds this many entries, beyond one for every entity.
SPARE_ENTRIES = 1 << 18


@inlined
def _make_space(s: Turns, worker: int, entries: int) -> int:
    part, lap = s.lists.shape[1] // 3, s.turn[worker, Turn.LAP]
    if s.turn[worker, Turn.LISTED] + entries >= part * (3 - lap % 2 if lap else 1):
        s.turn[worker, Turn.LAP], s.turn[worker, Turn.LISTED] = lap + 1, part * (1 + lap % 2)
    return s.turn[worker, Turn.LISTED]


@inlined
def _keep(s: Turns, worker: int, found: int, kind: int, but: int) -> int:
    """Make a list of the wanted among `found[worker]`, and count them. It ends at `Turn.LISTED`."""
    start = stop = _make_space(s, worker, found)
    for at in range(found):
        s.lists[worker, stop] = other = s.found[worker, at]
        stop += (kind == ANY_KIND or s.is_a[s.kind[other], kind]) & (other != but)
    s.turn[worker, Turn.LISTED] = stop
    return stop - start


@kernel
def list_seen(s: Turns, row: int, worker: int, kind: int) -> int:
    radius = trait(s, row, Trait.SIGHT)
    if radius > 0 and trait(s, row, Trait.CONE) >= FULL_CIRCLE and len(s.blocks) == 0:
        return list_within(s, row, worker, kind, radius)  # which goes over them once less
    return _keep(s, worker, look_for(s, row, worker, kind), kind, NO_ROW)


@kernel
def list_within(s: Turns, row: int, worker: int, kind: int, radius: float) -> int:
    found = nearby(s, read(s.position, row), radius, layers_for(s, kind), s.found[worker])
    return _keep(s, worker, in_the_open(s, worker, found), kind, row)


@kernel
def list_on_tile(s: Turns, x: int, y: int, worker: int, kind: int, but: int) -> int:
    refresh_occupants(s)
    found = list_tile(s, x + y * s.tile_stride, layers_for(s, kind), s.found[worker], 0, but)
    return _keep(s, worker, in_the_open(s, worker, found), kind, NO_ROW) if found else 0


@compiled
def _copy_roster(s: Turns, r: int) -> int:
    start = stop = _make_space(s, 0, s.roster_size[r])
    for at in range(s.roster_size[r]):
        s.lists[0, stop] = s.roster[r, at]
        stop += s.alive[s.roster[r, at]]
    s.turn[0, Turn.LISTED] = stop
    return stop - start


@kernel
def list_all(s: Turns, r: int) -> int:
    """Bring a roster up to date, and return -1. If this turn may be looping over one, list a copy instead."""
    if s.live:
        enroll_newcomers(s)
        if s.buried != s.deaths:
            if s.turn[0, Turn.HAS_ROSTER]:
                return _copy_roster(s, r)
            strike_off_the_dead(s)
        s.turn[0, Turn.HAS_ROSTER] = 1
    return -1


@inlined
def roster_for(s: Turns, kind: int) -> int:
    return 0 if kind == ANY_KIND else s.roster_of[kind]
