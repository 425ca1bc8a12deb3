"""How conflicts are settled: everyone claims, lots are drawn, and claims apply in that order."""

from typing import Any

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import Entities, random_key
from animat.core.jit import compiled, inlined
from animat.core.random import Stream, fork

ANY_WAY = -1


class Claim(Record):
    lot = field(np.int64, doc="the lowest goes first")
    row = field(np.int32, doc="who claims")
    other = field(np.int32, doc="the row of what is claimed")
    way = field(np.int64, doc="which limb, or which of the user's interactions")
    amount = field(np.float64, doc="what an interaction or a signal is given")


class Claims(Entities):
    claimed = scalar(int, "how many of `claims` are in use", Role.DERIVED)
    claims = records(Claim, "claim_slots", doc="this phase's claims on food and things", role=Role.DERIVED)
    by_lot = column(np.int32, "lots", doc="places in a list of claims, lowest lot first", role=Role.DERIVED)
    lot_buckets = column(np.int32, "lots", doc="for sorting those", role=Role.DERIVED)


@inlined
def fill_claim(s: Entities, claim: Claim, row: int, other: int, way: int, draw: int) -> None:
    claim.lot = fork(random_key(s, row, Stream.LOTS), draw)
    claim.row, claim.other, claim.way = row, other, way


def reserve_lots(s: Claims, count: int) -> None:
    if count >= len(s.by_lot):
        s.grow(lots=count + 1)


@inlined
def _bucket(lot: int, buckets: int) -> int:
    return ((lot >> 32) + (1 << 31)) * buckets >> 32


@compiled
def draw_lots(s: Claims, claims: Any, total: int, way: int) -> int:
    """List in `by_lot` the claims of one way, or of any, and count them.

    Lots are spread evenly, so dealing them into as many buckets leaves little to sort.
    """
    count = 0
    for bucket in range(total + 1):
        s.lot_buckets[bucket] = 0
    for at in range(total):
        s.lot_buckets[_bucket(claims[at].lot, total) + 1] += (way == ANY_WAY) | (claims[at].way == way)
    for bucket in range(total + 1):
        count += s.lot_buckets[bucket]
        s.lot_buckets[bucket] = count
    for at in range(total):
        if way == ANY_WAY or claims[at].way == way:
            bucket = _bucket(claims[at].lot, total)
            s.by_lot[s.lot_buckets[bucket]] = at
            s.lot_buckets[bucket] += 1
    for at in range(1, count):
        while at and claims[s.by_lot[at - 1]].lot > claims[s.by_lot[at]].lot:
            s.by_lot[at - 1], s.by_lot[at] = s.by_lot[at], s.by_lot[at - 1]
            at -= 1
    return count
