"""Hearing and smelling: what reaches a creature becomes a percept and, if it matters, a memory.

To beliefs and memories a stimulus is an individual, with an id below zero. So a belief about it
outranks one about the kind that it is a sign of, and without one the kind's belief carries over.
"""

from animat.core.entities import NOBODY
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.model.traits import OfStimulus, Trait, trait
from animat.senses import hearing
from animat.senses.organs import Organs, bearing, last_heard, level_vector, smell, stimulus_trait
from animat.space.bounds import confine, offset

# Something that has moved this much more than its speed was put there, and crossed no front on the way.
LEAP = 8.0
# A nose gives no distance. The source is taken to be this many sight radii off, or this many tiles.
GUESSED_RADII, LEAST_GUESS = 0.8, 2.0


@compiled
def source_of(s: Organs, row: int, n: int) -> Vec:
    """Where a creature takes something that it senses to come from."""
    if s.carrier[n].is_sound:
        return level_vector(last_heard(s, row, n).origin)
    guess = max(GUESSED_RADII * trait(s, row, Trait.SIGHT), LEAST_GUESS)
    return confine(s, read(s.position, row) + bearing(s, row, n) * guess)


@inlined
def _hear(s: Organs, row: int, lane: int, at: Vec, before: Vec) -> int:
    heard = 0
    for i in range(hearing.listen(s, lane, at, before, s.id[row])):
        sound = s.heard[lane, i]
        if sound.channel < len(s.voiced):
            n = s.voiced[sound.channel]
            if s.hears[s.kind[row]] >> n & 1:
                heard |= _keep(s, row, n, sound.sound, sound.loudness) << n
    return heard


@compiled
def _keep(s: Organs, row: int, n: int, sound: int, loudness: float) -> int:
    """Keep a sound as a percept and return 1, if it is loud enough."""
    if loudness < stimulus_trait(s, row, n, OfStimulus.THRESHOLD):
        return 0
    kept, made = last_heard(s, row, n), s.sound[sound]
    back = hearing.direction(s, sound, read(s.position, row))
    kept.loudness, kept.maker = loudness, max(made.maker, NOBODY)
    kept.origin[0], kept.origin[1], kept.direction[0], kept.direction[1] = made.x, made.y, back.x, back.y
    return 1


@kernel
def sense(s: Organs, lane: int, start: int, stop: int) -> None:
    for row in range(start, stop):
        kind = s.kind[row]
        if not s.has_organs[kind]:
            continue
        organs, at, now = s.organs[s.senser[row]], read(s.position, row), 0
        for n in range(s.carrier.shape[0] if organs.occasions else 0):
            s.intent_emission[s.senser[row], n] = 0
        organs.occasions = 0
        if not s.alive[row]:
            continue
        if s.hears[kind] and s.sounds_listed:
            before = Vec(float(organs.x), float(organs.y), at.z)
            moved, leap = offset(s, before, at), trait(s, row, Trait.SPEED) + LEAP
            now = _hear(s, row, lane, at, before if organs.placed and moved.dot(moved) <= leap * leap else at)
        for n in range(s.carrier.shape[0]):
            now |= int(smell(s, row, n, at) > 0) << n
        organs.x, organs.y, organs.placed, organs.sensed = at.x, at.y, True, now
