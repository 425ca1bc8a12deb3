"""Seeing corrects memory: a thing that is not where it was left is known to be gone.

Few memories can be wrong, so a creature checks only while it has one of a layer in which things moved since.
"""

from animat.body.food import is_empty, is_taken
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.knowledge.memories import Episode, Memories, MemoryRecord, mark_missing, pack, unpack
from animat.senses.sight import can_see, is_visible
from animat.space.bounds import confine, distance_squared
from animat.space.places import ALL_LAYERS, LAYERS, holder_of

# Remembered places are rounded, by at most half of this many tiles.
ROUNDING = 0.25


@inlined
def layer_bit(kind: int) -> int:
    return 1 << (kind & (LAYERS - 1))


@inlined
def look_of(s: Memories, row: int, other: int) -> int:
    """The episode of seeing a thing as it is now."""
    if is_empty(s, other):
        return Episode.SAW_EMPTY
    return Episode.SAW_TAKEN if is_taken(s, row, other) else Episode.SAW


@inlined
def is_at_rest(memory: MemoryRecord) -> bool:
    """Whether it is of a thing that was seen, and is expected to be there still."""
    seen = memory.episode <= Episode.SAW_EMPTY or memory.episode == Episode.SAW_TAKEN
    return seen and unpack(memory.velocity) == Vec()


@inlined
def note_sighting(s: Memories, row: int, memory: MemoryRecord, other: int) -> None:
    memory.episode, memory.tick = look_of(s, row, other), s.tick
    pack(memory.place, read(s.position, other))
    pack(memory.velocity, read(s.velocity, other))
    if read(s.velocity, other) == Vec():
        s.restless_layers[s.knower[row]] &= ALL_LAYERS ^ layer_bit(memory.kind)


@compiled
def correct(s: Memories, row: int, memory: MemoryRecord) -> None:
    """Hold a memory of a thing at rest against its place, if that is in view."""
    place = confine(s, unpack(memory.place))
    if not can_see(s, row, place):
        return
    other = living_row(s, memory.who)
    if other != NO_ROW and holder_of(s, other) == NO_ROW:
        if distance_squared(s, place, read(s.position, other)) < ROUNDING**2:
            return
        if is_visible(s, row, other):
            note_sighting(s, row, memory, other)
            return
        # It saw the thing set off, and knows which way.
        step = read(s.velocity, other)
        before = confine(s, read(s.position, other) - step)
        if step != Vec() and distance_squared(s, place, before) < ROUNDING**2:
            memory.tick = s.tick - 1
            pack(memory.velocity, step)
            return
    mark_missing(s, memory)
    s.alert[row] = True


@compiled
def moved_layers(s: Memories) -> int:
    moved = 0
    for layer in range(LAYERS):
        moved |= (s.last_move[layer] >= s.tick - 1) << layer
    return moved


@inlined
def has_doubts(s: Memories, k: int, moved: int) -> bool:
    return not s.memories_hold[k] or moved & ~int(s.restless_layers[k]) != 0


@compiled
def check_memories(s: Memories, row: int) -> None:
    k, resting, hold = s.knower[row], 0, True
    for at in range(s.memory_count[k]):
        memory = s.memories[k, at]
        if is_at_rest(memory) and memory.tick <= s.last_move[memory.kind & (LAYERS - 1)]:
            correct(s, row, memory)
            hold = False
        resting |= layer_bit(memory.kind) if is_at_rest(memory) else 0
    s.memories_hold[k], s.restless_layers[k] = hold, ALL_LAYERS ^ resting
