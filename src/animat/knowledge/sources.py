"""Setting beliefs and memories from outside perception, with a record of who was behind each."""

import numpy as np

from animat.body.actions import Status
from animat.core.columns import Record, Role, field, records, scalar
from animat.core.entities import NO_ROW, NOBODY
from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.knowledge.beliefs import NO_BELIEF, BeliefOrigin, BeliefRecord, Subject, find_or_add_belief
from animat.knowledge.corrections import layer_bit
from animat.knowledge.memories import Meaning, find_memory, remember
from animat.knowledge.perception import Knowledge, significance_of
from animat.space.places import ALL_LAYERS

# That of a memory of something that it has no belief about.
PLAIN_SIGNIFICANCE = 0.5


class Deed(Code):
    """What another did that gave rise to a belief."""

    NONE = 0
    TOLD = 1
    HARMED = 2
    ROBBED = 3
    FED = 4
    HELPED = 5


class BeliefSource(Record):
    """It is written beside its belief, and found by the claim."""

    who = field(np.int64, doc="the belief's `who`")
    kind = field(np.int16, doc="its `kind`", below="templates")
    that = field(np.int16, doc="its quality", below="qualities")
    deed = field(np.uint8, doc="what the other did", below=len(Deed))
    by = field(np.int64, doc="the other's id")
    by_kind = field(np.int16, doc="the other's template", below="templates")
    tick = field(np.int64, doc="when")


class MemorySource(Record):
    """It holds for the memory of `who`, until that is of a later sighting."""

    who = field(np.int64, doc="the memory's `who`")
    seen = field(np.int64, doc="its `tick`")
    by = field(np.int64, doc="the teller's id")
    by_kind = field(np.int16, doc="the teller's template", below="templates")
    tick = field(np.int64, doc="when it was told")


class Sources(Knowledge):
    """The two tables are empty in a world where no creature could tell or wrong another."""

    friendly = scalar(int, "the quality of that name", Role.MODEL)
    dishonest = scalar(int, "the quality of that name", Role.MODEL)
    ours = scalar(int, "the quality of that name", Role.MODEL)
    has_attitudes = scalar(int, "someone may believe another friendly or dishonest", Role.DERIVED)
    has_property = scalar(int, "someone may believe a thing ours", Role.DERIVED)
    belief_sources = records(BeliefSource, "knowers", "sourced_beliefs", doc="who was behind each belief")
    memory_sources = records(MemorySource, "knowers", "sourced_memories", doc="who told each memory")


@inlined
def note_quality(s: Sources, that: int) -> None:
    """Switch on the systems that act on a quality."""
    if that == s.friendly or that == s.dishonest:
        s.has_attitudes = 1
    elif that == s.ours:
        s.has_property = 1


@inlined
def look_afresh(s: Sources, row: int) -> None:
    """What it already sees or smells may mean something else now."""
    s.percept_count[s.knower[row]], s.alert[row], s.last_change = 0, True, s.tick
    if s.has_organs[s.kind[row]]:
        s.organs[s.senser[row]].sensed &= s.hears[s.kind[row]]


@compiled
def hold_belief(
    s: Sources,
    row: int,
    claim: tuple[int, int, int, int],
    strength: float,
    confidence: float,
    deed: int,
    doer: int,
) -> bool:
    """Set a belief, unless all that it holds matter more.

    `claim` is the subject, id, template and quality. `doer` is a row, or NO_ROW.
    """
    subject, who, kind, that = claim
    origin = BeliefOrigin.TOLD if deed == Deed.TOLD else BeliefOrigin.LEARNED
    at = find_or_add_belief(s, row, subject, who, kind, that, origin, strength, confidence)
    if at == NO_BELIEF:
        return False
    belief = s.beliefs[s.knower[row], at]
    belief.strength, belief.confidence, belief.origin = strength, confidence, origin
    if s.belief_sources.shape[1]:
        source = s.belief_sources[s.knower[row], at]
        source.who, source.kind, source.that, source.tick = who, kind, that, s.tick
        source.deed, source.by, source.by_kind = Deed.NONE, NOBODY, 0
        if doer != NO_ROW:
            source.deed, source.by, source.by_kind = deed, s.id[doer], s.kind[doer]
    note_quality(s, that)
    return True


@inlined
def claim_about(s: Sources, other: int, that: int) -> tuple[int, int, int, int]:
    return int(Subject.INDIVIDUAL), int(s.id[other]), int(s.kind[other]), that


@compiled
def hold_memory(
    s: Sources,
    row: int,
    thing: tuple[int, int, int, int],
    place: Vec,
    velocity: Vec,
    role: int,
    trust: float,
    teller: int,
) -> None:
    """Record a sighting that is not the creature's own.

    `thing` is the episode, its tick, and the thing's id and template. `role` serves if no belief gives one.
    """
    episode, seen, who, kind = thing
    k = s.knower[row]
    memory = remember(s, row, episode, who, kind, place, velocity)
    own_role, significance, valence = significance_of(s, k, who, kind)
    is_plain = own_role == Meaning.NOTHING
    memory.tick, memory.outcome, memory.valence = seen, Status.NONE, valence
    memory.role = role if is_plain else own_role
    memory.significance = trust * (PLAIN_SIGNIFICANCE if is_plain else significance)
    s.restless_layers[k] &= ALL_LAYERS ^ layer_bit(kind)
    s.memories_hold[k], s.alert[row] = False, True
    if teller != NO_ROW and s.memory_sources.shape[1]:
        source = s.memory_sources[k, find_memory(s, k, who, False)]
        source.who, source.seen, source.tick = who, seen, s.tick
        source.by, source.by_kind = s.id[teller], s.kind[teller]


@compiled
def find_source(s: Sources, k: int, belief: BeliefRecord) -> int:
    """The place in `belief_sources` of the deed behind a belief, or NO_BELIEF."""
    latest = NO_BELIEF
    for at in range(s.belief_sources.shape[1]):
        source = s.belief_sources[k, at]
        if source.who == belief.who and source.kind == belief.kind and source.that == belief.that:
            latest = at if latest == NO_BELIEF or source.tick > s.belief_sources[k, latest].tick else latest
    deed = 0 if latest == NO_BELIEF else int(s.belief_sources[k, latest].deed)
    return latest if deed and (deed == Deed.TOLD) == (belief.origin == BeliefOrigin.TOLD) else NO_BELIEF


def belief_source(s: Sources, k: int, belief: BeliefRecord) -> BeliefSource | None:
    at = find_source(s, k, belief)
    return None if at == NO_BELIEF else s.belief_sources[k, at]


def memory_source(s: Sources, k: int, who: int, seen: int) -> MemorySource | None:
    """Who told of the sighting of a thing on a tick, if that was not the creature's own."""
    sources = (s.memory_sources[k, at] for at in range(s.memory_sources.shape[1]))
    return next((each for each in sources if each.by and (each.who, each.seen) == (who, seen)), None)
