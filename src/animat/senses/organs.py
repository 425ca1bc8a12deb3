"""Ears, noses and voices: what creatures sense of a scenario's stimuli, and what they give off."""

import numpy as np

from animat.core.columns import Record, Role, column, field, optional, records, scalar
from animat.core.entities import ComponentTable
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.model.emissions import Occasion
from animat.model.model import Model
from animat.model.traits import PER_STIMULUS, OfStimulus, Traits, trait
from animat.senses import fields
from animat.senses.channels import SOUND_SPEED, Air
from animat.senses.sounds import LONGEST_PATH, too_loud
from animat.space.places import Places

NO_KIND = -1
# In a draft this strong, a creature trusts the wind as much as its nose for where a scent comes from.
TRUSTED_DRAFT = 0.05
TOO_LOUD = f"a sound can carry at most {LONGEST_PATH:,} tiles; lower its intensity or raise its decay"


class Carrier(Record):
    channel = field(np.int32, doc="its number among the sounds, or among the fields")
    is_sound = field(np.bool_, doc="otherwise it is a scent or a pheromone")
    speed = field(np.float64, doc="a sound's")
    kind = field(np.int16, doc="the template that it is a sign of, or NO_KIND")


class Senser(Record):
    x = field(np.float64, doc="where it was when the last tick ended")
    y = field(np.float64, doc="likewise")
    sensed = field(np.uint32, doc="a bit for each stimulus that it heard or smelled then")
    placed = field(np.bool_, doc="a tick has ended since it appeared")
    occasions = field(np.uint8, doc="the Occasion bits that its mind has raised this tick")


class HeardSound(Record):
    loudness = field(np.float64, doc="at the listener")
    maker = field(np.int64, doc="who made it, or NOBODY")
    direction = field(np.float64, 2, doc="the way that it seemed to come from")


class Organs(Traits, Places, Air):
    """`n` is a stimulus's number in the scenario."""

    SENSERS = ComponentTable("sensers", "senser", "has_organs")
    sensers = scalar(int, "how many slots are in use", Role.DERIVED)
    has_sensers = scalar(int, "some template has organs", Role.DERIVED)
    senser = optional(
        "has_sensers", column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    )
    has_organs = column(np.bool_, "templates", doc="its members may sense or emit", role=Role.MODEL)

    carrier = records(Carrier, "stimuli", doc="how each stimulus travels", role=Role.MODEL)
    voiced = column(np.int16, "voices", doc="the stimulus of each declared sound channel", role=Role.MODEL)
    stimulus_traits = scalar(int, "the first of PER_STIMULUS traits for each stimulus", Role.MODEL)
    hears = column(np.int64, "templates", doc="a bit for each sound that it can hear", role=Role.MODEL)
    smells = column(np.int64, "templates", doc="a bit for each field that it can smell", role=Role.MODEL)
    emits_on = column(np.uint8, "templates", "stimuli", doc="Occasion bits", role=Role.MODEL)
    emits_on_any = column(np.uint8, "templates", doc="all of those together", role=Role.MODEL)
    emits_every = column(np.int64, "templates", "stimuli", doc="ticks between emissions", role=Role.MODEL)

    organs = records(Senser, "sensers", doc="what it senses")
    sensed_source = column(
        np.float64, "sensers", "stimuli", 2, doc="where a sound was made, or where a smell seemed to start"
    )
    last_heard = records(HeardSound, "sensers", "voices", doc="each sound as it last heard it")
    intent_emission = column(np.float64, "sensers", "stimuli", doc="what it means to emit", role=Role.DERIVED)


def configure(s: Organs, model: Model) -> None:
    channels = list(model.scenario.stimuli.values())
    if not channels:
        return
    sounds = [n for n, channel in enumerate(channels) if channel.type == "sound"]
    s.resize(stimuli=len(channels), voices=len(sounds))
    s.voiced[:], s.stimulus_traits = sounds, model.first_stimulus_trait
    for kind, spec in enumerate(model.specs):
        s.hears[kind] = sum(1 << model.stimuli[name] for name in spec.senses.hears)
        s.smells[kind] = sum(1 << model.stimuli[name] for name in spec.senses.smells)
        for name, emission in spec.emits.items():
            s.emits_on[kind, model.stimuli[name]] = sum({Occasion[when.upper()] for when in emission.when})
            s.emits_every[kind, model.stimuli[name]] = emission.every
        s.has_organs[kind] = bool(spec.is_creature or spec.emits or s.hears[kind] or s.smells[kind])
    minded = [model.templates[name] for phase in model.scenario.phases if phase.mind for name in phase.who]
    s.has_organs[s.is_a[:, minded].any(axis=1)] = True
    s.emits_on_any[:] = np.bitwise_or.reduce(s.emits_on, axis=1)
    for n, channel in enumerate(channels):
        carrier, earlier_sounds = s.carrier[n], sum(each < n for each in sounds)
        carrier.is_sound, carrier.speed = n in sounds, channel.speed or SOUND_SPEED
        carrier.channel = earlier_sounds if n in sounds else n - earlier_sounds
        carrier.kind = model.templates[channel.of] if channel.of else _common_kind(s, s.emits_on[:, n] > 0)


def _common_kind(s: Organs, members: np.ndarray) -> int:
    """The nearest template that all of these are or extend."""
    shared = np.flatnonzero(s.is_a[members].all(axis=0) & members.any())
    return int(shared[s.is_a[shared].sum(axis=1).argmax()]) if len(shared) else NO_KIND


@inlined
def stimulus_trait(s: Organs, row: int, n: int, which: int) -> float:
    return trait(s, row, s.stimulus_traits + PER_STIMULUS * n + which)


@inlined
def sensed(s: Organs, row: int) -> int:
    """A bit for each stimulus that a creature hears or smells."""
    kind = s.kind[row]
    return int(s.organs[s.senser[row]].sensed) if s.hears[kind] | s.smells[kind] else 0


@inlined
def smell(s: Organs, row: int, n: int, at: Vec) -> float:
    """The level at a point of the world, if the creature's nose is keen enough for it; otherwise 0."""
    level = fields.level(s, s.carrier[n].channel, at) if s.smells[s.kind[row]] >> n & 1 else 0.0
    return level if level > 0 and level >= stimulus_trait(s, row, n, OfStimulus.THRESHOLD) else 0.0


@compiled
def slope(s: Organs, row: int, n: int) -> Vec:
    """The gradient where a creature stands, if it could smell the level one tile up it."""
    if s.smells[s.kind[row]] >> n & 1:
        at, channel = read(s.position, row), s.carrier[n].channel
        rise = fields.gradient(s, channel, at)
        if fields.level(s, channel, at) + 2 * rise.length >= stimulus_trait(s, row, n, OfStimulus.THRESHOLD):
            return rise
    return Vec(0.0, 0.0, 0.0)


@inlined
def last_heard(s: Organs, row: int, n: int) -> HeardSound:
    return s.last_heard[s.senser[row], s.carrier[n].channel]


@inlined
def loudness(s: Organs, row: int, n: int) -> float:
    """How loud a sound is that the creature hears now; otherwise 0."""
    return float(last_heard(s, row, n).loudness) if (sensed(s, row) & s.hears[s.kind[row]]) >> n & 1 else 0.0


@inlined
def flat_vector(two: np.ndarray) -> Vec:
    return Vec(float(two[0]), float(two[1]), 0.0)


@inlined
def source_of(s: Organs, row: int, n: int) -> Vec:
    """Where a creature takes something that it senses to come from. Only knowers place a smell."""
    return flat_vector(s.sensed_source[s.senser[row], n])


@compiled
def bearing(s: Organs, row: int, n: int) -> Vec:
    """The unit vector toward where something that a creature senses seems to come from.

    Within a plume the level changes mostly across the wind, so a scent is traced upwind as well as uphill.
    """
    carrier, at = s.carrier[n], read(s.position, row)
    if carrier.is_sound:
        return flat_vector(last_heard(s, row, n).direction)
    toward = slope(s, row, n).unit()
    if s.draft.shape[0] and s.field_channel[carrier.channel].drifts:
        draft = flat_vector(s.draft[int(at.y), int(at.x)])
        toward -= draft * (2 / (draft.length + TRUSTED_DRAFT))
    return toward.unit()


@inlined
def flag_occasion(s: Organs, row: int, occasion: int) -> None:
    """Tell a creature's body of something that only its mind knows, such as that it flees."""
    if s.emits_on_any[s.kind[row]] & occasion:
        s.organs[s.senser[row]].occasions |= occasion


@inlined
def intend_emission(s: Organs, row: int, n: int, intensity: float) -> None:
    """Intend to emit at the end of the tick. Amounts of scent add up; of two calls, the louder counts."""
    if s.carrier[n].is_sound and too_loud(intensity, s.sound_decay[s.carrier[n].channel]):
        raise ValueError(TOO_LOUD)
    slot = s.senser[row]
    so_far = s.intent_emission[slot, n]
    s.intent_emission[slot, n] = max(so_far, intensity) if s.carrier[n].is_sound else so_far + intensity
    s.organs[slot].occasions |= Occasion.INTENDED


def clear_emissions(s: Organs, row: int) -> None:
    """Drop what a creature intended to emit."""
    if s.has_organs[s.kind[row]]:
        s.intent_emission[s.senser[row]] = 0
