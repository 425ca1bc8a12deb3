"""Gathers what a creature knows of into leads, the only things that its goals and options may use."""

from animat.body.actions import Status
from animat.body.food import portion_size
from animat.body.motion import capped
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import (
    DISBELIEVED,
    NO_BELIEF,
    BeliefRecord,
    Subject,
    covers,
    find_belief,
    sign_of,
)
from animat.knowledge.corrections import layer_bit, look_of, note_sighting
from animat.knowledge.memories import (
    Episode,
    Meaning,
    MemoryRecord,
    mark_missing,
    pack,
    unpack,
)
from animat.knowledge.perception import attends_to
from animat.minds.deliberative.state import Deliberator, Goal, KnownThing, OptionSource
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
# A threat that it is less certain of than this could be anywhere.
LOST_TRACK = 0.1
# In need, a creature fears a threat that moves at under this share of its speed only within this berth.
OUTRUN, NARROW_BERTH = 0.6, 0.6


@inlined
def _add(me: Deliberator, source: int, who: int, kind: int, place: Vec, velocity: Vec) -> KnownThing:
    s, lead = me.s, me[me.known]
    lead.source, lead.who, lead.kind = source, who, kind
    lead.age = lead.danger = lead.confidence = 0.0
    lead.empty = lead.in_use = lead.barred = False
    lead.rivals, lead.share, lead.berth, lead.certainty = 0, 1.0, 1.0, 1.0
    pack(lead.place, place)
    pack(lead.expected, place)
    pack(lead.velocity, velocity)
    is_place = source == OptionSource.SAFE_PLACE
    at = NO_BELIEF if is_place else find_belief(s, me.k, False, who, kind, Quality.DANGEROUS)
    if at != NO_BELIEF and s.beliefs[me.k, at].strength > DISBELIEVED:
        lead.danger, lead.confidence = s.beliefs[me.k, at].strength, s.beliefs[me.k, at].confidence
        if 0 < velocity.dot(velocity) < (OUTRUN * me.trait(Trait.SPEED)) ** 2 and me.in_need:
            lead.berth = NARROW_BERTH
    return lead


@inlined
def _set_look(me: Deliberator, lead: KnownThing, episode: int) -> None:
    lead.empty = episode == Episode.SAW_EMPTY or episode == Episode.SAW_TAKEN
    if episode == Episode.SAW_TAKEN:
        users, portions = me.s.users[lead.kind], me.s.recipes[lead.kind, Trait.PORTIONS].first
        lead.in_use = users > 0 and not 0 < portions <= users


@compiled
def _add_seen(me: Deliberator, other: int) -> Deliberator:
    s = me.s
    lead = _add(
        me, OptionSource.PERCEPT, s.id[other], s.kind[other], read(s.position, other), read(s.velocity, other)
    )
    _set_look(me, lead, look_of(s, me.row, other))
    lead.share = portion_size(s, other)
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


@inlined
def _is_relevant(me: Deliberator, belief: BeliefRecord) -> bool:
    """Whether a belief bears on a goal that could get the focus."""
    s, that, fear = me.s, belief.that, me.s.priorities[me.m, Goal.SAFETY]
    if that == Quality.DANGEROUS or that == Quality.INTERESTING or (that == Quality.SAFE and fear > 0):
        return belief.subject != Subject.SELF
    for need in range(s.stage.shape[1]):
        if s.seeks[s.kind[me.row], need] == that and s.priorities[me.m, Goal.NEED + need] > fear:
            return belief.subject != Subject.SELF
    return False


@inlined
def _is_worth_recalling(me: Deliberator, memory: MemoryRecord) -> bool:
    s = me.s
    if memory.episode == Episode.FLED:
        return memory.outcome == Status.DONE and s.priorities[me.m, Goal.SAFETY] > 0
    for at in range(0 if memory.episode == Episode.MISSING else s.belief_count[me.k]):
        if covers(s, s.beliefs[me.k, at], memory.who, memory.kind) and _is_relevant(me, s.beliefs[me.k, at]):
            return True
    return False


@compiled
def with_memories(me: Deliberator) -> Deliberator:
    """Add the memories that bear on its goals. A guess that plain sight contradicts is dropped."""
    s, layers = me.s, 0
    is_distracted = s.percept_count[me.k] == s.attention[s.kind[me.row]]
    for at in range(s.belief_count[me.k]):
        layers |= s.layers_of[s.beliefs[me.k, at].kind] * _is_relevant(me, s.beliefs[me.k, at])
    for at in range(s.memory_count[me.k]):
        memory = s.memories[me.k, at]
        if not (layers & layer_bit(memory.kind) and _is_worth_recalling(me, memory)):
            continue
        fled, certainty = memory.episode == Episode.FLED, _certainty(me, memory)
        if memory.role == Meaning.THREAT and certainty < LOST_TRACK and not fled:
            continue
        if is_sensed(me, memory.who) if memory.who < 0 else not fled and attends_to(s, me.k, memory.who):
            continue
        source = OptionSource.SAFE_PLACE if fled else OptionSource.MEMORY
        lead = _add(me, source, memory.who, memory.kind, unpack(memory.place), unpack(memory.velocity))
        lead.age, lead.certainty = s.tick - memory.tick, certainty
        _set_look(me, lead, memory.episode)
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
def _certainty(me: Deliberator, memory: MemoryRecord) -> float:
    """A half once the thing could have gone a sight radius."""
    lasts = FADING_TICKS if memory.who < 0 else STAYS_PUT_TICKS
    return 1 / (1 + (me.s.tick - memory.tick) * (unpack(memory.velocity).length / me.sight + 1 / lasts))


@inlined
def threat_priority(lead: KnownThing) -> float:
    return (1 + float(lead.danger)) / 2


@inlined
def approaches(me: Deliberator, lead: KnownThing) -> bool:
    return unpack(lead.velocity).dot(offset(me.s, unpack(lead.place), me.position)) > 0
