"""What a creature attends to when it sees more than it can."""

import numpy as np

from animat.body.actions import Verb
from animat.core.columns import Role, column
from animat.core.entities import NO_ROW
from animat.core.jit import Code, compiled, inlined
from animat.core.random import STEADY, wins_tie
from animat.core.vec import read
from animat.knowledge.beliefs import DISBELIEVED, believed, urgency
from animat.knowledge.corrections import look_of
from animat.knowledge.memories import NO_MEMORY, Episode, Memories, find_memory
from animat.model.model import Quality
from animat.space.bearings import can_reach
from animat.space.bounds import distance_squared


class Tier(Code):
    """Lower comes first. Among those that meet a need, the more pressing need does; then the nearer."""

    THREAT = 0
    TARGET = 1
    NEAREST_NEEDED = 2  # of its template
    NEEDED = 3
    NEAREST = 4
    OTHER = 5
    USELESS = 6  # empty, in use or cut off


class Attention(Memories):
    attention = column(np.int16, "templates", doc="how many things it attends to", role=Role.MODEL)
    ranks = column(np.float64, "workers", "percept_slots", doc="the tiers of those kept", role=Role.DERIVED)
    nearest_of = column(np.int32, "workers", "templates", doc="the row of each in sight", role=Role.DERIVED)


@inlined
def _distance(s: Attention, row: int, other: int) -> float:
    return distance_squared(s, read(s.position, row), read(s.position, other))


@compiled
def _is_of_use(s: Attention, row: int, worker: int, other: int) -> bool:
    here, there = read(s.position, row), read(s.position, other)
    return look_of(s, row, other) == Episode.SAW and can_reach(s, worker, row, here, there)


@compiled
def _is_nearer(s: Attention, row: int, one: int, other: int) -> bool:
    lead = _distance(s, row, other) - _distance(s, row, one)
    return lead > 0 or (lead == 0 and wins_tie(s.seed, STEADY, s.id[row], s.id[one], s.id[other]))


@compiled
def _tier(s: Attention, row: int, worker: int, other: int) -> float:
    who, kind = s.id[other], s.kind[other]
    if believed(s, s.knower[row], who, kind, Quality.DANGEROUS, 0.0) > DISBELIEVED:
        return float(Tier.THREAT)
    if s.target[row] == who and (s.verb[row] == Verb.EAT or s.verb[row] == Verb.FOLLOW):
        return float(Tier.TARGET)
    if not _is_of_use(s, row, worker, other):
        # It gets a glance, or the creature would come back for what it remembers.
        at = find_memory(s, s.knower[row], who, False)
        if at != NO_MEMORY and s.memories[s.knower[row], at].episode == Episode.SAW:
            s.memories[s.knower[row], at].episode = look_of(s, row, other)
        return float(Tier.USELESS)
    pressing, is_nearest = urgency(s, row, who, kind), s.nearest_of[worker, kind] == other
    if pressing > 0:
        return (Tier.NEAREST_NEEDED if is_nearest else Tier.NEEDED) + (1 - pressing) / 2
    return float(Tier.NEAREST if is_nearest else Tier.OTHER)


@compiled
def rank_percepts(s: Attention, row: int, worker: int, count: int) -> int:
    """Keep the most pressing of a crowd at the front of `found`, and say how many that is."""
    found, ranks, nearest = s.found[worker], s.ranks[worker], s.nearest_of[worker]
    for other in found[:count]:
        nearest[s.kind[other]] = NO_ROW
    for other in found[:count]:
        rival = nearest[s.kind[other]]
        if (rival == NO_ROW or _is_nearer(s, row, other, rival)) and _is_of_use(s, row, worker, other):
            nearest[s.kind[other]] = other
    room, kept = s.attention[s.kind[row]], 0
    for k in range(count):
        other = found[k]
        tier, at = _tier(s, row, worker, other), kept
        while at and (
            tier < ranks[at - 1] or (tier == ranks[at - 1] and _is_nearer(s, row, other, found[at - 1]))
        ):
            at -= 1
        if at < room:
            kept = min(kept + 1, room)
            for later in range(kept - 1, at, -1):
                found[later], ranks[later] = found[later - 1], ranks[later - 1]
            found[at], ranks[at] = other, tier
    return kept
