"""Containers: who holds what, and how things change hands.

All that is stored is each thing's `holder`, so nothing can be lost or be in two places. What a
container holds is worked out from that as each phase begins.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from animat.body.actions import (
    IntentFlag,
    Limb,
    PhaseRole,
    Reason,
    Status,
    Verb,
    conclude,
    finish,
    first_actor,
    last_actor,
)
from animat.body.claims import ANY_WAY, draw_lots, fill_claim, make_room_for_lots
from animat.body.food import Edibles, is_withheld, serve_one
from animat.body.motion import within_reach
from animat.core.columns import Array, Record, Role, column, field, records
from animat.core.entities import NO_ROW, NOBODY, find_rows, living_row, rows_by_id
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import read, write
from animat.model.model import Model
from animat.runtime.schedule import Stage, System
from animat.space.places import holder_of, touch


class Stock(Record):
    first = field(np.int32, doc="where its contents start in `stocked`")
    count = field(np.int32, doc="how many they are")
    load = field(np.int64, doc="their bulk")


class Containers(Edibles):
    capacity = column(np.int64, "templates", doc="how much bulk it can hold", role=Role.MODEL)
    stock = records(Stock, "entities", "holding", doc="what it holds", role=Role.DERIVED)
    stocked = column(np.int32, "holding", "ranks", doc="held rows, by holder and then id", role=Role.DERIVED)


def configure(s: Containers, model: Model) -> None:
    for kind, spec in enumerate(model.specs):
        s.capacity[kind], s.bulk[kind], s.guards[kind] = spec.capacity, spec.bulk or 0, spec.is_creature
    holding = int(s.capacity.any())
    s.resize(holding=holding, limbs=Limb.HANDS + holding)


@inlined
def reach_for(s: Containers, row: int, verb: int, thing: int, into: int) -> None:
    """Propose what the hands do. The last proposal of a phase counts."""
    if s.capacity[s.kind[row]] == 0:
        raise ValueError("its template has no capacity, so it can't handle things")
    s.intent_flags[row] |= IntentFlag.HANDLE
    grip = s.grip[row, 0]
    grip.verb, grip.thing, grip.into = verb, thing, into


@compiled
def is_inside(s: Containers, row: int, container: int) -> bool:
    """Whether an entity is held by a container, or by anything within it."""
    holder = holder_of(s, row)
    while holder != NO_ROW and holder != container:
        holder = holder_of(s, holder)
    return holder != NO_ROW


@compiled
def misfit(s: Containers, thing: int, into: int) -> int:
    """The reason why a thing can't be in a container."""
    bulk = s.bulk[s.kind[thing]]
    if bulk == 0:
        return Reason.NOT_PORTABLE
    if thing == into or is_inside(s, into, thing):
        return Reason.INSIDE_ITSELF
    fits = holder_of(s, thing) == into or s.stock[into, 0].load + bulk <= s.capacity[s.kind[into]]
    return Reason.NONE if fits else Reason.FULL


@compiled
def _hindrance(s: Containers, row: int) -> int:
    """The reason why the hands can't do what they intend."""
    grip = s.grip[row, 0]
    thing, into = living_row(s, grip.thing), living_row(s, grip.into)
    if thing == NO_ROW or (into == NO_ROW and grip.verb != Verb.PUT_DOWN):
        return Reason.GONE if grip.thing != NOBODY else Reason.NOT_HELD
    if grip.verb != Verb.PICK_UP and not is_inside(s, thing, row):
        return Reason.NOT_HELD
    if is_withheld(s, row, thing):
        return Reason.TAKEN
    if into == NO_ROW:
        return Reason.NONE
    if not (within_reach(s, row, thing) and within_reach(s, row, into)) or is_withheld(s, row, into):
        return Reason.OUT_OF_REACH
    return misfit(s, thing, into)


@compiled
def transfer(s: Containers, thing: int, into: int) -> None:
    """Put a thing in a container that it fits, or given NO_ROW, on the ground."""
    holder, bulk = holder_of(s, thing), s.bulk[s.kind[thing]]
    if holder != NO_ROW:
        s.stock[holder, 0].load -= bulk
    if into != NO_ROW:
        s.stock[into, 0].load += bulk
    s.holder[thing, 0] = NOBODY if into == NO_ROW else s.id[into]
    touch(s, thing)


@kernel
def claim_things(s: Containers) -> bool:
    """Add the claims of hands to those of mouths. Say whether room for their lots is lacking."""
    for row in range(first_actor(s), last_actor(s)):
        if (
            s.intent_flags[row] & IntentFlag.HANDLE
            and s.part[s.phase, s.kind[row]] != PhaseRole.NONE
            and s.alive[row]
        ):
            grip, reason = s.grip[row, 0], _hindrance(s, row)
            s.intent_flags[row] ^= IntentFlag.HANDLE
            # Whether there is room is left to the lots, since another claim may make some.
            if reason == Reason.NONE or reason == Reason.FULL:
                fill_claim(s, s.claims[s.claimed], row, living_row(s, grip.thing), Limb.HANDS, -2)
                s.claimed += 1
            else:
                conclude(s, row, Limb.HANDS, grip.verb, grip.thing, reason)
    return s.claimed >= len(s.by_lot)


@compiled
def _hand_over(s: Containers, row: int, thing: int) -> None:
    grip, reason = s.grip[row, 0], _hindrance(s, row)
    result = conclude(s, row, Limb.HANDS, grip.verb, grip.thing, reason if s.alive[thing] else Reason.TAKEN)
    if not s.alive[row]:
        result.status, result.reason = Status.INTERRUPTED, Reason.NONE
    elif reason == Reason.NONE:
        transfer(s, thing, living_row(s, grip.into))


@compiled
def _restrain(s: Containers) -> None:
    """The held can't walk, and nobody goes on after what another has taken."""
    for row in range(s.entities):
        if (s.intent_flags[row] & IntentFlag.LEGS or s.verb[row] == Verb.GO_TO) and holder_of(
            s, row
        ) != NO_ROW:
            s.intent_flags[row] &= ~IntentFlag.LEGS & 0xFF
            if s.verb[row] == Verb.GO_TO:
                finish(s, row, Reason.IMMOBILE)
    followers, s.followers = s.followers, 0
    for k in range(followers):
        row = s.following[k]
        other = living_row(s, s.target[row])
        if s.alive[row] and holder_of(s, row) != NO_ROW:
            finish(s, row, Reason.IMMOBILE)
        elif s.alive[row] and other != NO_ROW and is_withheld(s, row, other):
            finish(s, row, Reason.TAKEN)
        else:
            s.following[s.followers] = row
            s.followers += 1


@kernel
def settle(s: Containers) -> None:
    """Apply the claims of hands and mouths alike in the order of their lots."""
    for at in range(draw_lots(s, s.claims, s.claimed, ANY_WAY)):
        claim = s.claims[s.by_lot[at]]
        if claim.way == Limb.HANDS:
            _hand_over(s, claim.row, claim.other)
        else:
            serve_one(s, claim)
    _restrain(s)


@kernel
def carry(s: Containers) -> None:
    """Bring each held thing to where its outermost holder is, and let go of what the dead held."""
    for row in range(s.entities):
        if s.holder[row, 0] == NOBODY:
            continue
        carrier = holder_of(s, row)
        if carrier == NO_ROW:
            s.holder[row, 0] = NOBODY
            touch(s, row)
            continue
        while holder_of(s, carrier) != NO_ROW:
            carrier = holder_of(s, carrier)
        if read(s.position, row) != read(s.position, carrier):
            write(s.position, row, read(s.position, carrier))
            touch(s, row)


@kernel
def take_stock(s: Containers) -> None:
    """List what each container holds, by a counting sort."""
    carry(s)
    for row in range(s.entities):
        s.stock[row, 0].count = s.stock[row, 0].load = 0
    for row in range(s.entities):
        if s.holder[row, 0] != NOBODY:
            stock = s.stock[holder_of(s, row), 0]
            stock.count += 1
            stock.load += s.bulk[s.kind[row]]
    total = 0
    for row in range(s.entities):
        total += s.stock[row, 0].count
        s.stock[row, 0].first = total
    for rank in range(s.entities - 1, -1, -1):
        row = s.by_id[rank]
        if s.holder[row, 0] != NOBODY:
            stock = s.stock[holder_of(s, row), 0]
            stock.first -= 1
            s.stocked[0, stock.first] = row


def systems(s: Containers) -> Iterator[System]:
    if s.sizes["holding"]:
        acting = partial(System, "acting", when="acting")
        yield System("containers", Stage.INDEX, kernel=take_stock, order=-1)
        yield acting(Stage.SETTLE, lambda: make_room_for_lots(s, s.claimed), claim_things)
        yield acting(Stage.SETTLE, kernel=settle)
        yield acting(Stage.PURSUE, kernel=carry, order=3)


def contents_of(s: Containers, row: int) -> Array:
    """The rows of what an entity holds now, in order of id."""
    rows = rows_by_id(s)
    return rows[s.holder[rows, 0] == s.id[row]] if s.holder.size and s.alive[row] else rows[:0]


def holds_itself(s: Containers) -> bool:
    """Whether some chain of holders never ends, as only a damaged file could have it."""
    if not s.holder.size:
        return False
    above = s.holder[: s.entities, 0].copy()
    find_rows(s, above)
    above = np.append(above, NO_ROW)
    for _ in range(s.entities.bit_length()):
        above = above[above]
    return bool((above != NO_ROW).any())
