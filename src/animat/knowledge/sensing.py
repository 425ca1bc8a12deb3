"""Hearing and smelling: what reaches a creature becomes a percept and, if it matters, a memory.

To beliefs and memories a stimulus is an individual, with an id below zero. So a belief about it
outranks one about the kind that it is a sign of, and without one the kind's belief carries over.
"""

from animat.body.actions import Status
from animat.core.entities import NOBODY
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import sign_of
from animat.knowledge.memories import NO_MEMORY, Episode, Meaning, find_memory, remember
from animat.knowledge.perception import LOOKAHEAD, Knowledge, significance_of
from animat.model.emissions import stimulus_id
from animat.model.traits import OfStimulus, Trait, trait
from animat.senses import hearing
from animat.senses.fields import prefetch_level
from animat.senses.organs import bearing, last_heard, smell, source_of, stimulus_trait
from animat.space.bounds import confine, offset

# Something that has moved this much more than its speed was put there, and crossed no front on the way.
LEAP = 8.0
# A nose gives no distance. The source is taken to be this many sight radii off, or this many tiles.
GUESSED_RADII, LEAST_GUESS = 0.8, 2.0


@compiled
def _guess_source(s: Knowledge, row: int, n: int) -> None:
    guess = max(GUESSED_RADII * trait(s, row, Trait.SIGHT), LEAST_GUESS)
    place, source = (
        confine(s, read(s.position, row) + bearing(s, row, n) * guess),
        s.sensed_source[s.senser[row], n],
    )
    source[0], source[1] = place.x, place.y


@inlined
def _hear(s: Knowledge, row: int, worker: int, at: Vec, before: Vec) -> int:
    heard = 0
    for i in range(hearing.listen(s, worker, at, before, s.id[row], s.seed)):
        sound = s.heard[worker, i]
        if sound.channel < len(s.voiced):
            n = s.voiced[sound.channel]
            if s.hears[s.kind[row]] >> n & 1:
                heard |= _store_sound(s, row, worker, n, sound.sound, sound.loudness) << n
    return heard


@compiled
def _store_sound(s: Knowledge, row: int, worker: int, n: int, sound: int, loudness: float) -> int:
    """Keep a sound as a percept and return 1, if it is loud enough."""
    if loudness < stimulus_trait(s, row, n, OfStimulus.THRESHOLD):
        return 0
    kept, made = last_heard(s, row, n), s.sound[sound]
    back = hearing.direction(s, worker, sound, read(s.position, row))
    kept.loudness, kept.maker = loudness, max(made.maker, NOBODY)
    source = s.sensed_source[s.senser[row], n]
    source[0], source[1], kept.direction[0], kept.direction[1] = made.x, made.y, back.x, back.y
    return 1


@compiled
def _remember_stimuli(s: Knowledge, row: int, begun: int, ended: int) -> None:
    k = s.knower[row]
    for n in range(s.carrier.shape[0]):
        who, kind = stimulus_id(n), sign_of(s, n)
        if begun >> n & 1:
            role, significance, valence = significance_of(s, k, who, kind)
            if role != Meaning.NOTHING:
                episode = Episode.HEARD if s.carrier[n].is_sound else Episode.SMELLED
                memory = remember(s, row, episode, who, kind, source_of(s, row, n), Vec(0.0, 0.0, 0.0))
                memory.role, memory.significance, memory.valence = role, significance, valence
                memory.outcome, s.alert[row] = Status.NONE, True
        elif ended >> n & 1:
            at = find_memory(s, k, who, False)
            if at != NO_MEMORY:
                s.memories[k, at].tick, s.alert[row] = s.tick, True


@kernel
def sense(s: Knowledge, worker: int, start: int, stop: int) -> None:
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
            now = _hear(
                s, row, worker, at, before if organs.placed and moved.dot(moved) <= leap * leap else at
            )
        for n in range(s.carrier.shape[0]):
            if s.smells[kind] >> n & 1:
                prefetch_level(s, s.carrier[n].channel, read(s.position, min(row + LOOKAHEAD, stop - 1)))
            if smell(s, row, n, at) > 0:
                now |= 1 << n
                if s.knows[kind]:
                    _guess_source(s, row, n)
        # Each sound is news; a smell is when it begins or ends.
        lasting = organs.sensed & s.smells[kind]
        organs.x, organs.y, organs.placed, organs.sensed = at.x, at.y, True, now
        if now != lasting and s.knows[kind]:
            _remember_stimuli(s, row, now & ~lasting, lasting & ~now)
