"""How conflicts are settled: everyone claims, lots are drawn, and claims apply in that order."""

import numpy as np

from animat.core.columns import Record, Role, field, records, scalar
from animat.core.entities import Entities, random_key
from animat.core.jit import inlined
from animat.core.random import Stream, fork


class Claim(Record):
    lot = field(np.int64, doc="the lowest goes first")
    row = field(np.int32, doc="who claims")
    other = field(np.int32, doc="the row of what is claimed")
    way = field(np.int64, doc="which limb, or which of the user's interactions")
    amount = field(np.float64, doc="what an interaction or a signal is given")


class Claims(Entities):
    claimed = scalar(int, "how many of `claims` are in use", Role.DERIVED)
    claims = records(Claim, "claim_slots", doc="this phase's claims on food and things", role=Role.DERIVED)


@inlined
def fill_claim(s: Entities, claim: Claim, row: int, other: int, way: int, draw: int) -> None:
    claim.lot = fork(random_key(s, row, Stream.LOTS), draw)
    claim.row, claim.other, claim.way = row, other, way
