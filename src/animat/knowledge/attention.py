"""What a creature attends to when it sees more than it can."""

import numpy as np

from animat.body.actions import Verb
from animat.core.columns import Array, Role, column
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import Code, compiled, inlined
from animat.core.random import STEADY, tie_key, wins_tie
from animat.core.vec import read
from animat.knowledge.beliefs import DISBELIEVED, Subject, believed, covers, urgency
from animat.knowledge.corrections import look_of
from animat.knowledge.crowds import Crowds, would_see
from animat.knowledge.memories import NO_MEMORY, Episode, find_memory
from animat.model.model import Quality
from animat.model.traits import Trait, trait
from animat.senses.sight import can_see
from animat.space.bearings import can_reach
from animat.space.bounds import distance_squared
from animat.space.radix import NO_NODE, begin_search, draw_member, first_of, next_node, size_of, unfold

# A heap is searched in halves if this many draws for each place on a shortlist don't fill it.
DRAWS_EACH = 4


class Tier(Code):
    """Lower comes first. Among those that meet a need, the more pressing need does; then the nearer."""

    THREAT = 0
    TARGET = 1
    NEAREST_NEEDED = 2  # of its template
    NEEDED = 3
    NEAREST = 4
    OTHER = 5
    USELESS = 6  # empty, in use or cut off


class Attention(Crowds):
    attention = column(np.int16, "templates", doc="how many things it attends to", role=Role.MODEL)
    ranks = column(np.float64, "workers", "percept_slots", doc="the tiers of those kept", role=Role.DERIVED)
    nearest_of = column(np.int32, "workers", "templates", doc="the row of each in sight", role=Role.DERIVED)


@inlined
def matters(s: Attention, k: int, who: int, kind: int) -> bool:
    """Whether a creature has a belief about something. With NOBODY, about all of a kind."""
    for at in range(s.belief_count[k]):
        belief = s.beliefs[k, at]
        if belief.subject != Subject.SELF and covers(s, belief, who, kind):
            return True
    return False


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


@compiled
def _is_among(s: Attention, worker: int, other: int, start: int, stop: int) -> bool:
    for at in range(start, stop):
        if s.found[worker, at] == other:
            return True
    return False


@compiled
def _list_individual(s: Attention, row: int, worker: int, who: int, count: int) -> int:
    other = living_row(s, who)
    if not (would_see(s, row, other) and matters(s, s.knower[row], who, s.kind[other])):
        return count
    s.found[worker, count] = other
    return count + (not _is_among(s, worker, other, 0, count))


@inlined
def _list_node(
    s: Attention, row: int, worker: int, node: int, is_bare: bool, known: int, start: int
) -> tuple[int, int]:
    """List a leaf, or some of a heap by lot. Returns where the list ends, and how many of those are good."""
    key, count, good = tie_key(s.seed, STEADY, s.id[row]), start, 0
    wanted = s.attention[s.kind[row]] + 1 if node > 0 else 1
    for draw in range(min(DRAWS_EACH * wanted, size_of(s, worker, node))):
        other = draw_member(s, worker, node, key, draw)
        is_listed = _is_among(s, worker, other, 0, known) or _is_among(s, worker, other, start, count)
        if not is_listed and would_see(s, row, other):
            s.found[worker, count], count = other, count + 1
            good += is_bare or _is_of_use(s, row, worker, other)
            if good == wanted:
                return count, good
    if node < 0:
        return count, good
    unfold(s, worker, node)
    return start, 0


@compiled
def _keep_least(least: Array, value: float, times: int) -> float:
    """Put a value into a sorted array so many times, and return the least that falls out of it."""
    lost = np.inf
    for _ in range(times):
        lost = value
        for at in range(len(least)):
            least[at], lost = min(least[at], lost), max(least[at], lost)
    return lost


@compiled
def shortlist(s: Attention, row: int, worker: int) -> int:
    """From a worker's trees, list in `found` all that `rank_percepts` might keep, and count them.

    Apart from those that it has beliefs about, members of a template differ only in distance and in use. So
    each tree gives its nearest, until one more than it can attend to are good: of use, or in a bare tree.
    """
    eye, room, nearest = read(s.position, row), s.attention[s.kind[row]], s.ranks[worker]
    k, known = s.knower[row], 0
    for at in range(s.belief_count[k]):
        known = _list_individual(s, row, worker, s.beliefs[k, at].who, known)
    count = known
    for tree in range(s.radix_roots.shape[1]):
        if s.radix_roots[worker, tree] == NO_NODE or not matters(s, k, NOBODY, tree // 2):
            continue
        limit = trait(s, row, Trait.SIGHT) ** 2
        for at in range(room):
            nearest[at] = np.inf
        begin_search(s, worker, tree)
        node = next_node(s, worker, eye, limit)
        while node != NO_NODE:
            first = first_of(s, worker, node)
            if can_see(s, row, read(s.position, first)):
                count, good = _list_node(s, row, worker, node, tree % 2 == 1, known, count)
                limit = min(limit, _keep_least(nearest[:room], _distance(s, row, first), good))
            node = next_node(s, worker, eye, limit)
    # Ranking also corrects the memories of what has become useless.
    for at in range(s.memory_count[k]):
        count = _list_individual(s, row, worker, s.memories[k, at].who, count)
    return _list_individual(s, row, worker, s.target[row], count)
