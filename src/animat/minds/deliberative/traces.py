"""What is heard or smelled as a lead: a place that it seems to come from, and nothing there to see.

Such a lead has the source MEMORY even while it lasts, since the creature must go and look.
"""

from animat.body.actions import Status
from animat.core.jit import compiled, inlined
from animat.knowledge.memories import NO_MEMORY, MemoryRecord, find_memory, unpack
from animat.minds.deliberative.state import Deliberator, KnownThing, OptionRecord
from animat.model.emissions import stimulus_id
from animat.model.traits import Trait
from animat.senses.organs import sensed, source_of
from animat.space.bounds import offset
from animat.space.places import heading

# After this long a trace is half trusted, and after this long it is not worth a thought.
FADING_TICKS, COLD_TICKS = 50, 200


@inlined
def is_sensed(me: Deliberator, who: int) -> bool:
    return bool(sensed(me.s, me.row) >> stimulus_id(who) & 1)


@compiled
def worth_following(me: Deliberator, lead: KnownThing) -> bool:
    """A danger is worth it until its trace is old; anything else, until the creature has been there."""
    if lead.age >= COLD_TICKS or lead.danger > 0:
        return lead.age < COLD_TICKS
    at = find_memory(me.s, me.k, lead.who, False)
    if at != NO_MEMORY and _has_followed(me, me.s.memories[me.k, at]):
        return False
    return offset(me.s, me.position, unpack(lead.place)).length > me.trait(Trait.REACH)


@inlined
def _has_followed(me: Deliberator, memory: MemoryRecord) -> bool:
    return memory.outcome != Status.NONE and me.s.tick - memory.tick < COLD_TICKS


@compiled
def finish_following(me: Deliberator, option: OptionRecord, status: int) -> None:
    """A walk toward a trace has ended. That settles it, unless it now leads somewhere further."""
    s, n = me.s, stimulus_id(option.who)
    at = find_memory(s, me.k, option.who, False)
    if at == NO_MEMORY or status == Status.INTERRUPTED:
        return
    memory = s.memories[me.k, at]
    if s.carrier[n].is_sound:
        further = unpack(memory.place) != unpack(option.place)
    else:
        further = status == Status.DONE and is_sensed(me, option.who)
        further = further and offset(s, me.position, source_of(s, me.row, n)).dot(heading(s, me.row)) > 0
    if not further:
        memory.outcome, memory.tick = status, memory.tick if s.carrier[n].is_sound else s.tick
