"""How conflicts are settled: everyone claims, lots are drawn, and claims apply in that order."""

from typing import Any

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import Entities, random_key
from animat.core.jit import Code, compiled, inlined
from animat.core.random import Stream, fork

# A claim's rank has its ClaimGroup above this many bits, which count its creature's claims.
GROUP_BITS = 28


class ClaimGroup(Code):
    BEFORE_MOVING = 0
    AFTER_MOVING = 1
    SIGNALS = 2


class Claim(Record):
    lot = field(np.int64, doc="the lowest goes first")
    row = field(np.int32, doc="who claims")
    other = field(np.int32, doc="the row of what is claimed")
    way = field(np.int32, doc="which limb, or which of the user's interactions")
    rank = field(np.int32, doc="the order among those with one lot")
    amount = field(np.float64, doc="what an interaction or a signal is given")


class Claims(Entities):
    claimed = scalar(int, "how many of `claims` are in use", Role.DERIVED)
    claims = records(Claim, "claim_slots", doc="this phase's claims on food and things", role=Role.DERIVED)
    by_lot = column(np.int32, "lots", doc="places in a list of claims, lowest lot first", role=Role.DERIVED)
    lot_buckets = column(np.int32, "lots", doc="for sorting those", role=Role.DERIVED)
    last_rank = column(np.int32, "askers", doc="of each row's requests in this phase", role=Role.DERIVED)


@inlined
def fill_claim(s: Entities, claim: Claim, row: int, other: int, way: int, draw: int) -> None:
    claim.lot = fork(random_key(s, row, Stream.LOTS), draw)
    claim.row, claim.other, claim.way, claim.rank = row, other, way, 0


def reserve_lots(s: Claims, count: int) -> None:
    if count >= len(s.by_lot):
        s.grow(lots=count + 1)


@inlined
def _bucket(lot: int, buckets: int) -> int:
    return ((lot >> 32) + (1 << 31)) * buckets >> 32


@inlined
def _is_after(one: Claim, other: Claim) -> bool:
    return (one.lot > other.lot) | (one.lot == other.lot) & (one.rank > other.rank)


@compiled
def draw_lots(s: Claims, claims: Any, total: int, group: int) -> int:
    """List in `by_lot` the claims of one group, and count them.

    Lots are spread evenly, so dealing them into as many buckets leaves little to sort.
    """
    count = 0
    for bucket in range(total + 1):
        s.lot_buckets[bucket] = 0
    for at in range(total):
        s.lot_buckets[_bucket(claims[at].lot, total) + 1] += claims[at].rank >> GROUP_BITS == group
    for bucket in range(total + 1):
        count += s.lot_buckets[bucket]
        s.lot_buckets[bucket] = count
    for at in range(total):
        if claims[at].rank >> GROUP_BITS == group:
            bucket = _bucket(claims[at].lot, total)
            s.by_lot[s.lot_buckets[bucket]] = at
            s.lot_buckets[bucket] += 1
    for at in range(1, count):
        while at and _is_after(claims[s.by_lot[at - 1]], claims[s.by_lot[at]]):
            s.by_lot[at - 1], s.by_lot[at] = s.by_lot[at], s.by_lot[at - 1]
            at -= 1
    return count
