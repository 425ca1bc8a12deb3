"""A bounded store of what happened to a creature."""

from collections.abc import Mapping

import numpy as np

from animat.body.actions import Status, Verb
from animat.core.columns import Record, Role, column, field, records
from animat.core.jit import Code, compiled, inlined
from animat.core.random import STEADY, wins_tie
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import Beliefs, urgency
from animat.model.minds import AnyMind

NO_MEMORY = -1
# A thing found missing is the first to be forgotten.
MISSING_SIGNIFICANCE = 0.01
# What is left of the hold of a resource that no pressing need calls for.
UNWANTED = 0.5


class Episode(Code):
    """What a memory is of. There is one of a flight from each threat, and one of all else for each thing."""

    SAW = 0
    SAW_EMPTY = 1
    MISSING = 2
    FLED = 3
    HEARD = 4
    SMELLED = 5
    SAW_TAKEN = 6


class Meaning(Code):
    """The role that a thing has for a creature."""

    NOTHING = 0
    RESOURCE = 1
    THREAT = 2
    CURIOSITY = 3
    REFUGE = 4


class MemoryRecord(Record):
    episode = field(np.uint8, doc="what happened", below=len(Episode))
    tick = field(np.int64, doc="when; for a sighting, when last seen")
    who = field(np.int64, doc="the id of the other party")
    kind = field(np.int16, doc="its template", below="templates")
    role = field(np.uint8, doc="what it meant", below=len(Meaning))
    place = field(np.float32, 3, doc="where it was; for a flight, where that ended")
    velocity = field(np.float32, 3, doc="how it was moving")
    outcome = field(np.uint8, doc="how the last task that involved it ended", below=len(Status))
    significance = field(np.float32, doc="how much it matters, from 0 to 1")
    valence = field(np.float32, doc="how it felt, from -1 to 1")


class Memories(Beliefs):
    memory_capacity = column(np.int16, "templates", doc="how many memories it can hold", role=Role.MODEL)
    memory_fade = column(np.float64, "templates", doc="the age that halves a memory's hold", role=Role.MODEL)
    memory_count = column(np.int16, "knowers", doc="how many it holds", below="memory_slots+1")
    memories = records(MemoryRecord, "knowers", "memory_slots", doc="in no order")
    restless_layers = column(
        np.uint8, "knowers", doc="it remembers nothing of these at rest", role=Role.DERIVED
    )
    memories_hold = column(
        np.bool_, "knowers", doc="nothing that it left at rest can have gone", role=Role.DERIVED
    )


def configure(s: Memories, minds: Mapping[int, AnyMind]) -> None:
    for kind, mind in minds.items():
        s.memory_capacity[kind], s.memory_fade[kind] = mind.limits.size, mind.limits.fade
    s.resize(memory_slots=int(s.memory_capacity.max(initial=0)))


@inlined
def unpack(three: np.ndarray) -> Vec:
    return Vec(float(three[0]), float(three[1]), float(three[2]))


@inlined
def pack(three: np.ndarray, vector: Vec) -> None:
    three[0], three[1], three[2] = vector.x, vector.y, vector.z


@compiled
def find_memory(s: Memories, k: int, who: int, flight: bool) -> int:
    for at in range(s.memory_count[k]):
        if s.memories[k, at].who == who and (s.memories[k, at].episode == Episode.FLED) == flight:
            return at
    return NO_MEMORY


@inlined
def _is_needed(s: Memories, row: int, at: int, new_kind: int) -> bool:
    """Whether a memory is of a threat at rest, the resource that it is walking to, or the last of a kind."""
    k = s.knower[row]
    memory = s.memories[k, at]
    if memory.role == Meaning.THREAT:
        return memory.episode == Episode.SAW and unpack(memory.velocity) == Vec()
    if memory.role != Meaning.RESOURCE or memory.episode == Episode.MISSING:
        return False
    if s.verb[row] == Verb.GO_TO and unpack(memory.place) == read(s.destination, row):
        return True
    for other in range(0 if memory.kind == new_kind else s.memory_count[k]):
        if other != at and s.memories[k, other].kind == memory.kind:
            return False
    return memory.kind != new_kind


@compiled
def _to_forget(s: Memories, row: int, new_kind: int) -> int:
    """The policy of forgetting: the lowest significance, discounted by age. What is needed goes last."""
    k, weakest, least = s.knower[row], 0, np.inf
    for at in range(s.memory_count[k]):
        memory = s.memories[k, at]
        hold = memory.significance / (1 + (s.tick - memory.tick) / s.memory_fade[s.kind[row]])
        if memory.role == Meaning.RESOURCE and hold * UNWANTED <= least:
            is_wanted = memory.episode == Episode.SAW and urgency(s, row, memory.who, memory.kind) > 0
            hold *= 1.0 if is_wanted else UNWANTED
        hold += hold <= least and _is_needed(s, row, at, new_kind)
        if hold < least or (
            hold == least and wins_tie(s.seed, STEADY, s.id[row], s.memories[k, weakest].who, memory.who)
        ):
            weakest, least = at, hold
    return weakest


@compiled
def remember(
    s: Memories, row: int, episode: int, who: int, kind: int, place: Vec, velocity: Vec
) -> MemoryRecord:
    """Record something as of now, over the earlier memory of it if there is one."""
    k = s.knower[row]
    at = find_memory(s, k, who, episode == Episode.FLED)
    if at == NO_MEMORY:
        if s.memory_count[k] < s.memory_capacity[s.kind[row]]:
            at = s.memory_count[k]
            s.memory_count[k] += 1
        else:
            at = _to_forget(s, row, kind)
        s.memories[k, at].outcome = Status.NONE
    memory = s.memories[k, at]
    memory.episode, memory.tick, memory.who, memory.kind = episode, s.tick, who, kind
    pack(memory.place, place)
    pack(memory.velocity, velocity)
    return memory


@compiled
def mark_missing(s: Memories, memory: MemoryRecord) -> None:
    memory.episode, memory.tick, memory.significance = Episode.MISSING, s.tick, MISSING_SIGNIFICANCE
