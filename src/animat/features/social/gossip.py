"""Creatures tell each other beliefs and places, weighted by the listener's trust in the teller."""

import numpy as np

from animat.body.containers import Containers
from animat.core.columns import Role, column
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import wins_tie
from animat.core.vec import read
from animat.knowledge.beliefs import DISBELIEVED, NO_BELIEF, BeliefRecord, Subject, find_belief
from animat.knowledge.deeds import opinion, wariness
from animat.knowledge.memories import NO_MEMORY, Episode, Meaning, MemoryRecord, find_memory, unpack
from animat.knowledge.perception import attends_to, significance_of
from animat.knowledge.sources import Deed, Sources, hold_belief, hold_memory, look_afresh
from animat.model.model import Quality
from animat.space.bounds import distance_squared
from animat.space.index import refresh_index, search
from animat.space.lines import in_sight
from animat.space.places import holder_of

USUAL_TRUST = 0.6
# It tells nothing to one that it is this wary of, and takes no place from one that it trusts less.
TOO_WARY, LEAST_TRUST = 0.3, 0.25
# Where something on the move was is no longer worth telling after this many ticks.
STALE_TICKS = 100
# A claim must be surer by this much than what the listener holds, so that one told twice counts once.
SURER = 1e-3


class SocialColumns(Sources, Containers):
    talks_every = column(np.int64, "templates", doc="ticks between talks, or 0 for none", role=Role.MODEL)
    talks_within = column(np.float64, "templates", doc="how far its words carry", role=Role.MODEL)
    talks_with = column(np.int16, "templates", doc="the template that it talks to", role=Role.MODEL)
    usual_trust = column(np.float64, "templates", doc="in one that it has no opinion of", role=Role.MODEL)


@compiled
def trust_in(s: SocialColumns, row: int, teller: int) -> float:
    usual = s.usual_trust[s.kind[row]]
    return (usual + (1 - usual) * opinion(s, row, teller, s.friendly)) * (1 - wariness(s, row, teller))


@compiled
def hear_claim(
    s: SocialColumns,
    row: int,
    teller: int,
    claim: tuple[int, int, int, int],
    strength: float,
    confidence: float,
    trust: float,
) -> bool:
    """Move a belief toward a claim by the trust in its teller, unless it is held more firmly already."""
    subject, who, kind, that = claim
    k, before, weight = s.knower[row], 0.0, confidence * trust
    at = find_belief(s, k, False, who, kind, that)
    if at != NO_BELIEF:
        held = s.beliefs[k, at]
        before = float(held.strength)
        if held.subject == subject and held.kind == kind and held.confidence + SURER > weight:
            return False
    change = trust * (strength - before)
    if abs(change) <= DISBELIEVED:
        return False
    return hold_belief(s, row, claim, before + change, weight, Deed.TOLD, teller)


@inlined
def _is_worth_telling(s: SocialColumns, belief: BeliefRecord, listener: int) -> bool:
    is_personal = belief.subject == Subject.SELF or belief.that == s.ours or belief.that == Quality.FILLING
    return not is_personal and belief.who != s.id[listener]


@inlined
def _last_seen(s: SocialColumns, k: int, memory: MemoryRecord) -> int:
    return int(s.tick - 1 if attends_to(s, k, memory.who) else memory.tick)


@compiled
def _knows_of_one(s: SocialColumns, k: int, kind: int) -> bool:
    for at in range(s.memory_count[k]):
        if s.memories[k, at].kind == kind and s.memories[k, at].episode == Episode.SAW:
            return True
    return False


@compiled
def _news_value(s: SocialColumns, teller: int, memory: MemoryRecord, listener: int) -> float:
    """How much one of the teller's memories would tell the listener; 0 if nothing."""
    k, who, is_there = s.knower[listener], memory.who, memory.episode == Episode.SAW
    is_sighting = memory.episode <= Episode.MISSING and who > 0 and who != s.id[listener]
    if not is_sighting or attends_to(s, k, who):
        return 0.0
    seen, at = _last_seen(s, s.knower[teller], memory), find_memory(s, k, who, False)
    if is_there and unpack(memory.velocity) and s.tick - seen > STALE_TICKS:
        return 0.0
    if at != NO_MEMORY:
        known = s.memories[k, at]
        has_moved = is_there and distance_squared(s, unpack(known.place), unpack(memory.place)) > 1
        is_news = seen > known.tick and (has_moved or known.episode != memory.episode)
        # That a thing has left one place says nothing of the listener's sighting in another.
        is_news &= is_there or distance_squared(s, unpack(known.place), unpack(memory.place)) <= 1
        return max(known.significance, memory.significance) if is_news else 0.0
    if not is_there or (memory.role == Meaning.RESOURCE and _knows_of_one(s, k, memory.kind)):
        return 0.0
    # A site of work, such as a tree, matters without any belief about it.
    if significance_of(s, s.knower[teller], who, memory.kind)[0] == Meaning.NOTHING:
        return float(memory.significance)
    role, significance, _ = significance_of(s, k, who, memory.kind)
    return significance + (role == Meaning.THREAT)


@compiled
def _tell_place(s: SocialColumns, teller: int, listener: int, trust: float) -> None:
    k, best, most = s.knower[teller], NO_MEMORY, 0.0
    for at in range(s.memory_count[k]):
        value = _news_value(s, teller, s.memories[k, at], listener)
        if value > most:
            best, most = at, value
    if best != NO_MEMORY:
        memory = s.memories[k, best]
        thing = int(memory.episode), _last_seen(s, k, memory), int(memory.who), int(memory.kind)
        weight = trust * (memory.episode != Episode.MISSING)
        place, velocity = unpack(memory.place), unpack(memory.velocity)
        hold_memory(s, listener, thing, place, velocity, memory.role, weight, teller)


@compiled
def tell_news(s: SocialColumns, teller: int, listener: int) -> None:
    """Tell each belief that is news, and the one place that is most so."""
    k, trust, has_learned = s.knower[teller], trust_in(s, listener, teller), False
    for at in range(s.belief_count[k]):
        belief = s.beliefs[k, at]
        if _is_worth_telling(s, belief, listener):
            claim = int(belief.subject), int(belief.who), int(belief.kind), int(belief.that)
            has_learned |= hear_claim(s, listener, teller, claim, belief.strength, belief.confidence, trust)
    if trust >= LEAST_TRUST:
        _tell_place(s, teller, listener, trust)
    if has_learned:
        look_afresh(s, listener)


@compiled
def _choose_listener(s: SocialColumns, row: int) -> int:
    """By lot, among those near enough, with no wall between, that it is not wary of."""
    kind, here, chosen = s.kind[row], read(s.position, row), NO_ROW
    company = s.talks_with[kind]
    for at in range(search(s, here, s.talks_within[kind], s.layers_of[company], s.found[0])):
        other = s.found[0, at]
        if other == row or not (s.is_a[s.kind[other], company] and s.knows[s.kind[other]]):
            continue
        if chosen == NO_ROW or wins_tie(s.seed, s.tick, s.id[row], s.id[other], s.id[chosen]):
            is_open = holder_of(s, other) == NO_ROW and in_sight(s, here, read(s.position, other))
            if is_open and wariness(s, row, other) < TOO_WARY:
                chosen = other
    return chosen


@kernel
def gossip(s: SocialColumns) -> None:
    """In order of id, each whose turn it is tells one other."""
    refresh_index(s)
    for row in s.by_id[: s.entities]:
        every = s.talks_every[s.kind[row]]
        if every and (s.tick + s.id[row]) % every == 0 and s.alive[row] and holder_of(s, row) == NO_ROW:
            listener = _choose_listener(s, row)
            if listener != NO_ROW:
                tell_news(s, row, listener)
