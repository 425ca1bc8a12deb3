"""Perception and memory recording: of all that is in sight, what a creature attends to and keeps.

It attends only to things that it has a belief about, so a herd pays nothing for seeing itself.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np

from animat.body.needs import Threshold
from animat.core.columns import Array, Record, Role, column, field, records
from animat.core.directory import prefetch
from animat.core.entities import NO_ROW, row_of
from animat.core.jit import compiled, inlined, kernel
from animat.core.random import tie_key, uniform
from animat.core.vec import Vec, read
from animat.core.workers import Workers
from animat.knowledge import beliefs, crowds, memories
from animat.knowledge.attention import Attention, matters, rank_percepts, shortlist
from animat.knowledge.beliefs import (
    DISBELIEVED,
    NO_BELIEF,
    Subject,
    find_belief,
    init_beliefs,
)
from animat.knowledge.corrections import check_memories, has_doubts, moved_layers, note_sighting
from animat.knowledge.crowds import IN_TREES, look_unless_crowded
from animat.knowledge.memories import (
    NO_MEMORY,
    Episode,
    Meaning,
    find_memory,
    mark_missing,
    remember,
)
from animat.model.minds import AnyMind
from animat.model.model import Model, Quality
from animat.runtime.schedule import Stage, System
from animat.senses.sight import can_see, look
from animat.space.places import LAYERS, holder_of

GLANCES = 256
# How many creatures ahead to prefetch for, and for how many of the things that each attends to.
LOOKAHEAD = 3
USUAL_PERCEPTS = 3


class Glance(Record):
    row = field(np.int32, doc="who looked")
    count = field(np.int16, doc="how many things it noticed")
    shifted = field(np.bool_, doc="they are not the ones that it attended to")
    changed = field(np.bool_, doc="one of them has changed")


class Knowledge(Attention):
    percept_count = column(np.int16, "knowers", doc="how many it does now", below="percept_slots+1")
    percepts = column(np.int64, "knowers", "percept_slots", doc="their ids")
    glances = records(Glance, "workers", GLANCES, doc="the looks that found a change", role=Role.SCRATCH)
    noticed = column(np.int32, "workers", GLANCES, "percept_slots", doc="the rows in each", role=Role.SCRATCH)


def configure(s: Knowledge, model: Model, minds: Mapping[int, AnyMind] | None = None) -> None:
    """Give knowledge to the templates in `minds`, or else to those whose own minds ask for it."""
    if minds is None:
        minds = {kind: spec.mind for kind, spec in enumerate(model.specs) if spec.mind and spec.mind.knows}
    beliefs.configure(s, model, minds)
    memories.configure(s, minds)
    crowds.configure(s)
    for kind, mind in minds.items():
        s.attention[kind] = mind.attention
    s.is_perceived = int(s.knows.any())
    s.resize(percept_slots=int(s.attention.max(initial=0)))


@kernel
def init_knowledge(s: Knowledge, start: int) -> None:
    for row in range(start, s.entities):
        init_beliefs(s, row)


@compiled
def significance_of(s: Knowledge, k: int, who: int, kind: int) -> tuple[int, float, float]:
    """A thing's role, significance and valence, by the belief that makes it matter most."""
    role: int = Meaning.NOTHING
    significance = valence = 0.0
    at = find_belief(s, k, False, who, kind, Quality.DANGEROUS)
    if at != NO_BELIEF and s.beliefs[k, at].strength > DISBELIEVED:
        role, significance, valence = Meaning.THREAT, s.beliefs[k, at].strength, -s.beliefs[k, at].confidence
    else:
        for at in range(s.belief_count[k]):
            belief = s.beliefs[k, at]
            weight = float(belief.strength) * belief.confidence
            if s.attracts[belief.that] and weight >= significance:
                if find_belief(s, k, False, who, kind, belief.that) == at and belief.strength > DISBELIEVED:
                    role, significance, valence = _role_of(belief.that), weight, belief.confidence
    return role, significance, valence


@compiled
def record_sighting(s: Knowledge, row: int, other: int) -> bool:
    """Remember a thing as it looks now.

    Returns whether the mind should wake. A resource wakes only a creature in need.
    """
    who, kind = s.id[other], s.kind[other]
    role, significance, valence = significance_of(s, s.knower[row], who, kind)
    if role != Meaning.NOTHING:
        memory = remember(s, row, Episode.SAW, who, kind, Vec(), Vec())
        note_sighting(s, row, memory, other)
        memory.role, memory.significance, memory.valence = role, significance, valence
    return _in_need(s, row) if role == Meaning.RESOURCE else role != Meaning.NOTHING


@inlined
def _in_need(s: Knowledge, row: int) -> bool:
    for need in range(s.stage.shape[1]):
        if s.stage[row, need] != Threshold.CONTENT:
            return True
    return False


@inlined
def _role_of(quality: int) -> int:
    if quality == Quality.SAFE:
        return Meaning.REFUGE
    return Meaning.CURIOSITY if quality == Quality.INTERESTING else Meaning.RESOURCE


@compiled
def _lose_sight(s: Knowledge, row: int, who: int) -> None:
    k = s.knower[row]
    at, other = find_memory(s, k, who, False), row_of(s, who)
    if at != NO_MEMORY:
        memory = s.memories[k, at]
        memory.tick = s.tick - 1
        if other != NO_ROW and s.changed[other] >= s.tick - 1 and can_see(s, row, read(s.position, other)):
            if s.alive[other] and holder_of(s, other) == NO_ROW:
                note_sighting(s, row, memory, other)
            else:
                mark_missing(s, memory)


@inlined
def _shift_attention(s: Knowledge, row: int, noticed: Array, count: int) -> None:
    k = s.knower[row]
    for before in range(s.percept_count[k]):
        still = False
        for now in range(count):
            still |= s.id[noticed[now]] == s.percepts[k, before]
        if not still:
            _lose_sight(s, row, s.percepts[k, before])
    # A full memory keeps the last to be recorded, so the first is drawn by lot and not by place.
    is_full = count > 1 and s.memory_count[k] + count > s.memory_capacity[s.kind[row]]
    first = int(count * uniform(tie_key(s.seed, s.tick, s.id[row]), 0)) if is_full else 0
    for now in range(first, first + count):
        other = noticed[now if now < count else now - count]
        if not attends_to(s, k, s.id[other]):
            s.alert[row] |= record_sighting(s, row, other)
    for now in range(s.percepts.shape[1]):
        s.percepts[k, now] = s.id[noticed[now]] if now < count else 0
    s.percept_count[k] = count


@compiled
def attends_to(s: Knowledge, k: int, who: int) -> bool:
    for at in range(s.percept_count[k]):
        if s.percepts[k, at] == who:
            return True
    return False


@compiled
def _compute_layer_masks(s: Knowledge, k: int) -> None:
    some = others = 0
    for kind in range(len(s.living)):
        whole = part = False
        for at in range(s.belief_count[k]):
            belief = s.beliefs[k, at]
            whole |= belief.subject == Subject.KIND and s.is_a[kind, belief.kind]
            part |= belief.subject == Subject.INDIVIDUAL and belief.who >= 0 and s.is_a[kind, belief.kind]
        some |= (whole | part) << (kind & (LAYERS - 1))
        others |= (not whole) << (kind & (LAYERS - 1))
    s.layer_masks[k, 0], s.layer_masks[k, 1] = some, some & others


@compiled
def _glance_in_trees(s: Knowledge, row: int, worker: int) -> int:
    count = shortlist(s, row, worker)
    if 1 < count <= s.attention[s.kind[row]]:  # these won't be ranked, so they must come in the usual order
        return look(s, row, worker, s.layer_masks[s.knower[row], 0])
    return count


@inlined
def _glance(s: Knowledge, row: int, worker: int, glance: Glance, noticed: Array) -> bool:
    """Fill in what a creature attends to now, and say whether any of it changed."""
    k, found = s.knower[row], s.found[worker]
    if not s.layer_masks[k, 0] and s.belief_count[k]:
        _compute_layer_masks(s, k)
    count = look_unless_crowded(s, row, worker, s.layer_masks[k, 0])
    if count == IN_TREES:
        count = _glance_in_trees(s, row, worker)
    if s.layer_masks[k, 1]:
        seen, count = count, 0
        for at in range(seen):
            found[count] = found[at]
            count += matters(s, k, s.id[found[at]], s.kind[found[at]])
    if count > s.attention[s.kind[row]]:
        count = rank_percepts(s, row, worker, count)
    shifted, changed = count != s.percept_count[k], False
    for at in range(count):
        noticed[at] = found[at]
        shifted |= s.id[found[at]] != s.percepts[k, at]
        changed |= s.changed[found[at]] >= s.tick - 1
    glance.row, glance.count, glance.shifted, glance.changed = row, count, shifted, changed
    return shifted | changed


@inlined
def _refresh_memories(s: Knowledge, row: int, noticed: Array, count: int) -> None:
    """Update the memories of what changed in view. Steady motion doesn't wake a busy creature."""
    for at in range(count if count > USUAL_PERCEPTS else 0):
        prefetch(s.position, noticed[at])
        prefetch(s.velocity, noticed[at])
        prefetch(s.eaten, noticed[at])
    for at in range(count):
        other = noticed[at]
        if s.changed[other] >= s.tick - 1 and attends_to(s, s.knower[row], s.id[other]):
            s.alert[row] |= record_sighting(s, row, other) and not (s.momentum[other] and s.verb[row])


@inlined
def prefetch_knowledge(s: Knowledge, k: int) -> None:
    """Prefetch what a creature knows, and the way to the first few things that it attends to."""
    prefetch(s.memories, k)
    prefetch(s.beliefs, k)
    for at in range(min(s.percepts.shape[1], USUAL_PERCEPTS)):
        prefetch(s.bucket, s.percepts[k, at] & (len(s.bucket) - 1))


@kernel
def perceive(s: Knowledge, phase: int, worker: int, start: int, stop: int) -> None:
    """Two passes for each batch: look, then update those whose percepts changed, prefetching memories."""
    moved = moved_layers(s)
    for first in range(start, stop, GLANCES):
        news = 0
        for row in range(first, min(first + GLANCES, stop)):
            if s.part[phase, s.kind[row]] and s.knows[s.kind[row]] and s.alive[row]:
                differs = _glance(s, row, worker, s.glances[worker, news], s.noticed[worker, news])
                news += differs | has_doubts(s, s.knower[row], moved)
        for at in range(-LOOKAHEAD, news):
            if at + LOOKAHEAD < news:
                prefetch_knowledge(s, s.knower[s.glances[worker, at + LOOKAHEAD].row])
            if at >= 0:
                glance, noticed = s.glances[worker, at], s.noticed[worker, at]
                if glance.changed:
                    _refresh_memories(s, glance.row, noticed, glance.count)
                if glance.shifted:
                    _shift_attention(s, glance.row, noticed, glance.count)
                if has_doubts(s, s.knower[glance.row], moved):
                    check_memories(s, glance.row)


def system(s: Knowledge, actors: Workers, phase: int) -> System:
    def see() -> None:
        if s.last_change >= s.tick - 1:
            actors.share(partial(perceive, s, phase), s.entities)

    s.last_move[:] = s.tick  # a restored world doesn't know of earlier moves
    perceive.prepare(s)
    return System("seeing", Stage.SENSE, see, phase=phase)
