"""Gathers what a creature knows of into leads, the only things that its goals and options may use."""

from animat.body.actions import Status
from animat.body.food import portion_size
from animat.body.motion import capped
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import DISBELIEVED, NO_BELIEF, find_belief, sign_of
from animat.knowledge.corrections import look_of, note_sighting
from animat.knowledge.memories import NO_MEMORY, Episode, find_memory, mark_missing, pack, unpack
from animat.knowledge.perception import attends_to
from animat.minds.deliberative.state import Deliberator, KnownThing, OptionSource
from animat.minds.deliberative.traces import FADING_TICKS, is_sensed, worth_following
from animat.model.emissions import stimulus_id
from animat.model.model import Quality
from animat.model.traits import Trait
from animat.senses.organs import sensed, source_of
from animat.senses.sight import can_see, is_visible
from animat.space.bearings import toward
from animat.space.bounds import confine, offset

# How long it takes before a thing last seen at rest is only half expected to be there.
STAYS_PUT_TICKS = 5000
# In sight radii.
FARTHEST_GUESS = 2.0


@inlined
def _add(me: Deliberator, source: int, who: int, kind: int, place: Vec, velocity: Vec) -> KnownThing:
    s, lead = me.s, me[me.known]
    lead.source, lead.who, lead.kind = source, who, kind
    lead.age = lead.danger = lead.confidence = 0.0
    lead.empty, lead.visited, lead.rivals, lead.share = False, False, 0, 1.0
    pack(lead.place, place)
    pack(lead.expected, place)
    pack(lead.velocity, velocity)
    at = find_belief(s, me.k, False, who, kind, Quality.DANGEROUS)
    if source != OptionSource.SAFE_PLACE and at != NO_BELIEF and s.beliefs[me.k, at].strength > DISBELIEVED:
        lead.danger, lead.confidence = s.beliefs[me.k, at].strength, s.beliefs[me.k, at].confidence
    return lead


@compiled
def _add_seen(me: Deliberator, other: int) -> Deliberator:
    s = me.s
    lead = _add(
        me, OptionSource.PERCEPT, s.id[other], s.kind[other], read(s.position, other), read(s.velocity, other)
    )
    lead.empty, lead.share = look_of(s, me.row, other) != Episode.SAW, portion_size(s, other)
    return Deliberator(s, me.row, me.worker, me.known + 1)


@compiled
def with_percepts(me: Deliberator) -> Deliberator:
    for at in range(me.s.percept_count[me.k]):
        other = living_row(me.s, me.s.percepts[me.k, at])
        if other != NO_ROW:
            me = _add_seen(me, other)
    return _with_traces(me) if sensed(me.s, me.row) else me


@compiled
def _with_traces(me: Deliberator) -> Deliberator:
    """Add what is heard and smelled. A danger in plain sight outranks any sign of one."""
    s, sees_danger = me.s, False
    for lead in me:
        sees_danger |= lead.danger > 0
    for n in range(s.carrier.shape[0]):
        if is_sensed(me, stimulus_id(n)):
            lead = _add(
                me, OptionSource.MEMORY, stimulus_id(n), sign_of(s, n), source_of(s, me.row, n), Vec()
            )
            if worth_following(me, lead) and not (sees_danger and lead.danger > 0):
                me = Deliberator(s, me.row, me.worker, me.known + 1)
    return me


@compiled
def with_memories(me: Deliberator) -> Deliberator:
    """Add what is remembered and not attended to. A guess that plain sight contradicts is dropped."""
    s = me.s
    is_distracted = s.percept_count[me.k] == s.attention[s.kind[me.row]]
    for lead in me:
        at = find_memory(s, me.k, lead.who, False)
        lead.visited = lead.who > 0 and at != NO_MEMORY and s.memories[me.k, at].outcome != Status.NONE
    for at in range(s.memory_count[me.k]):
        memory = s.memories[me.k, at]
        fled = memory.episode == Episode.FLED
        if memory.outcome != Status.DONE if fled else memory.episode == Episode.MISSING:
            continue
        if is_sensed(me, memory.who) if memory.who < 0 else not fled and attends_to(s, me.k, memory.who):
            continue
        source = OptionSource.SAFE_PLACE if fled else OptionSource.MEMORY
        lead = _add(me, source, memory.who, memory.kind, unpack(memory.place), unpack(memory.velocity))
        lead.age = s.tick - memory.tick
        lead.empty = memory.episode == Episode.SAW_EMPTY or memory.episode == Episode.SAW_TAKEN
        moving = unpack(memory.velocity) != Vec()
        if moving:
            _extrapolate(me, lead)
        if memory.who < 0:
            if not worth_following(me, lead):
                continue
        elif not fled and (moving or is_distracted) and can_see(s, me.row, expected_place(me, lead)):
            other = living_row(s, memory.who)
            if is_visible(s, me.row, other):
                note_sighting(s, me.row, memory, other)
                _add_seen(me, other)
            elif _well_in_view(me, lead):
                mark_missing(s, memory)
                continue
        lead.visited = memory.outcome != Status.NONE
        me = Deliberator(s, me.row, me.worker, me.known + 1)
    return me


@compiled
def _well_in_view(me: Deliberator, lead: KnownThing) -> bool:
    """Remembered places are rounded, so a thing at the very edge of sight may be just beyond it."""
    away = offset(me.s, me.position, expected_place(me, lead))
    return away.length < 0.95 * me.trait(Trait.SIGHT)


@inlined
def _extrapolate(me: Deliberator, lead: KnownThing) -> None:
    """Suppose that it kept going, along any walls, for as far as that is worth supposing."""
    s, place = me.s, unpack(lead.place)
    aim = place + capped(unpack(lead.velocity) * lead.age, FARTHEST_GUESS * me.sight)
    pack(lead.expected, toward(s, me.thread, me.row, confine(s, place), aim) if s.blocks.shape[0] else aim)


@inlined
def expected_place(me: Deliberator, lead: KnownThing) -> Vec:
    return confine(me.s, unpack(lead.expected))


@inlined
def certainty(me: Deliberator, lead: KnownThing) -> float:
    """How far to trust that: 1 in plain sight, and half once it could have gone a sight radius."""
    lasts = FADING_TICKS if lead.who < 0 else STAYS_PUT_TICKS
    return 1 / (1 + lead.age * (unpack(lead.velocity).length / me.sight + 1 / lasts))


@inlined
def approaches(me: Deliberator, lead: KnownThing) -> bool:
    return unpack(lead.velocity).dot(offset(me.s, unpack(lead.place), me.position)) > 0
