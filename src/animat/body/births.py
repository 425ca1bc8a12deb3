"""Coming into the world, by spawning or from a parent."""

import math

import numpy as np

from animat.body.actions import IntentFlag, first_actor, last_actor
from animat.body.death import Cause, kill
from animat.body.exclusion import vacancy_near
from animat.body.food import Edibles
from animat.body.needs import NO_NEED, change_need, init_needs, need_value
from animat.core.columns import Role, column, optional, scalar
from animat.core.entities import NO_ROW, NOBODY, create, random_key
from animat.core.hints import rarely
from animat.core.jit import compiled, inlined, kernel
from animat.core.log import EventKind, note
from animat.core.random import Stream, key_for, uniform
from animat.core.timers import NEVER, Timer, cancel_timers, set_timer
from animat.core.vec import Vec, read, write
from animat.model.traits import Trait, init_traits, trait
from animat.space.bounds import confine
from animat.space.occupants import relist
from animat.space.places import touch

MOST_NEWCOMERS = 1024  # from one creature's turn
FACING_DRAW = -2  # the search for free ground takes those from 0 up
STEPS_A_DEGREE = 1024  # so that an export's ten decimals give the same heading back


class Births(Edibles):
    born = column(np.int64, "entities", doc="the tick on which it appeared")
    parent = optional("has_births", column(np.int64, "entities", doc="its parent's id, or NOBODY"))
    expecting = scalar(int, "how many give birth this phase", Role.DERIVED)


@compiled
def set_life_timers(s: Births, row: int) -> None:
    """Schedule old age, and the next chance to breed."""
    lifespan, every = trait(s, row, Trait.LIFESPAN), trait(s, row, Trait.BREED_EVERY)
    set_timer(s, row, Timer.OLD_AGE, s.born[row] + int(lifespan + 0.5) if lifespan > 0 else NEVER)
    # The wait varies, so that a population doesn't breed in lockstep.
    wait = every * (0.5 + uniform(random_key(s, row, Stream.LIFE), 0))
    set_timer(s, row, Timer.BREED, s.tick + max(int(wait + 0.5), 1) if every > 0 else NEVER)


@compiled
def consider_breeding(s: Births, row: int) -> None:
    hungry = s.sustenance != NO_NEED and s.has_need[s.kind[row], s.sustenance]
    if not hungry or need_value(s, row, s.sustenance) >= trait(s, row, Trait.BREED_ABOVE):
        s.intent_flags[row] |= IntentFlag.BREED
    set_life_timers(s, row)


@compiled
def _init_life(s: Births, row: int) -> None:
    cancel_timers(s, row)
    init_needs(s, row)
    if s.has_timers and (trait(s, row, Trait.LIFESPAN) > 0 or trait(s, row, Trait.BREED_EVERY) > 0):
        set_life_timers(s, row)


@inlined
def _init_body(s: Births, kind: int, parent: int) -> int:
    row = create(s, kind)
    s.born[row], s.heading[row, 0], s.alert[row] = s.tick, 1.0, True
    s.parent[row] = NOBODY if parent == NO_ROW else s.id[parent]
    init_traits(s, row, parent)
    if s.has_timers or s.has_need.shape[1]:
        rarely()
        _init_life(s, row)
    touch(s, row)
    return row


@kernel
def scatter(s: Births, kind: int, count: int, west: float, north: float, east: float, south: float) -> None:
    """Create entities at random points of a rectangle, facing any way."""
    for _ in range(count):
        row = _init_body(s, kind, NO_ROW)
        key = random_key(s, row, Stream.PLACE)
        place = Vec(west + (east - west) * uniform(key, 0), north + (south - north) * uniform(key, 1))
        write(s.position, row, confine(s, place))
        _face_any_way(s, row, key)


@inlined
def _face_any_way(s: Births, row: int, key: int) -> None:
    degrees = math.floor(360 * STEPS_A_DEGREE * uniform(key, FACING_DRAW)) / STEPS_A_DEGREE - 180
    angle = degrees * (math.pi / 180)
    s.heading[row, 0], s.heading[row, 1] = math.cos(angle), math.sin(angle)


@compiled
def _create_exclusive(s: Births, kind: int, parent: int, near: Vec) -> int:
    found, place = vacancy_near(
        s, near, s.mobility[kind], key_for(s.seed, Stream.PLACE, s.tick, s.last_id + 1)
    )
    if not found:
        return NO_ROW
    row = _init_body(s, kind, parent)
    write(s.position, row, place)
    relist(s, row)
    s.touches = 0  # nothing else has changed, so the next birth need not list everyone anew
    return row


@inlined
def _create(s: Births, kind: int, parent: int, place: Vec) -> int:
    """The newcomer's row. An exclusive one may go on a tile nearby, and with none vacant this is NO_ROW."""
    if s.exclusive[kind]:
        rarely()
        return _create_exclusive(s, kind, parent, place)
    row = _init_body(s, kind, parent)
    write(s.position, row, place)
    return row


@inlined
def create_at(s: Births, kind: int, place: Vec) -> int:
    row = _create(s, kind, NO_ROW, place)
    if row != NO_ROW:
        _face_any_way(s, row, random_key(s, row, Stream.PLACE))
        note(s, EventKind.BIRTH, row, NOBODY, 0.0, 0, 0, 0)
    return row


@inlined
def bear(s: Births, parent: int) -> int:
    row = _create(s, s.kind[parent], parent, read(s.position, parent))
    if row != NO_ROW:
        s.heading[row, 0], s.heading[row, 1] = s.heading[parent, 0], s.heading[parent, 1]
        if s.sustenance != NO_NEED:
            change_need(s, parent, s.sustenance, -trait(s, parent, Trait.BREED_COST))
        note(s, EventKind.BIRTH, row, s.id[parent], 0.0, 0, 0, 0)
    return row


@kernel
def give_birth(s: Births) -> bool:
    """Each creature that is due has its children, in order of id. Say whether more rows are needed."""
    if s.entities + s.expecting > len(s.id):
        return True
    s.expecting = parents = 0
    for at in range(first_actor(s), last_actor(s)):
        s.active[parents] = row = at if s.solo else s.by_id[at]
        parents += s.intent_flags[row] & IntentFlag.DUE != 0
    for parent in s.active[:parents]:
        s.intent_flags[parent] ^= IntentFlag.DUE
        for _ in range(max(s.litter[parent], 1)):
            bear(s, parent)
        s.litter[parent] = 0
        if s.intent_flags[parent] & IntentFlag.DIE:
            kill(s, parent, Cause.BEHAVIOR, NOBODY)
    return False


def inherit_objects(s: Births) -> None:
    """Give the latest children their parents' text and collections, which compiled code can't."""
    if count := min(s.last_id - s.object_traits.last_heir, s.entities):
        rows, s.object_traits.last_heir = s.by_id[s.entities - count : s.entities], s.last_id
        rows = rows[s.born[rows] == s.tick]
        s.object_traits.inherit(s.id[rows].tolist(), s.parent[rows].tolist())
