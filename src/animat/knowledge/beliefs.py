"""What a creature holds to be true of a kind, of an individual or of itself."""

from collections.abc import Mapping

import numpy as np

from animat.body.needs import Threshold, need_value
from animat.body.stages import Body
from animat.core.columns import Record, Role, column, field, optional, records, scalar
from animat.core.entities import NO_ROW, NOBODY, ComponentTable, random_key
from animat.core.jit import Code, compiled, inlined
from animat.core.random import Stream, fork
from animat.model.emissions import stimulus_id
from animat.model.minds import AnyMind
from animat.model.model import SELF, Model, Quality
from animat.model.sampler import Recipe, recipe, sample
from animat.senses.organs import NO_KIND, Organs

NO_BELIEF = -1
UNDECIDED = 0.5
# A belief this weak is as good as none.
DISBELIEVED = 0.05
# How many times as much a belief matters if it warns of harm, or leads to what is sought.
WARNING_STAKES, LEAD_STAKES = 4.0, 2.0
# Evidence moves a belief this far toward itself: most with no confidence, least with full confidence.
MOST_RATE, LEAST_RATE = 0.5, 0.1
CONFIDENCE_STEP = 0.2


class Subject(Code):
    KIND = 0
    INDIVIDUAL = 1
    SELF = 2


class BeliefOrigin(Code):
    INNATE = 0
    LEARNED = 1
    TOLD = 2


class BeliefRecord(Record):
    subject = field(np.uint8, doc="what it is about", below=len(Subject))
    kind = field(
        np.int16,
        doc="the kind, the individual's kind, or the kind that it relates oneself to",
        below="templates",
    )
    who = field(np.int64, doc="the individual's id")
    that = field(np.int16, doc="the quality claimed", below="qualities")
    strength = field(np.float32, doc="how true it is held to be")
    confidence = field(np.float32, doc="how firmly")
    origin = field(np.uint8, doc="where it came from", below=len(BeliefOrigin))


class Beliefs(Body, Organs):
    """A creature with knowledge is a knower, and `k` is its slot in this table."""

    KNOWERS = ComponentTable("knowers", "knower", "knows")
    knowers = scalar(int, "how many slots are in use", Role.DERIVED)
    knower = optional(
        "has_knowers", column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    )
    knows = column(np.bool_, "templates", doc="its members have knowledge", role=Role.MODEL)

    depth = column(np.int16, "templates", doc="how many templates it is or extends", role=Role.MODEL)
    attracts = column(np.bool_, "qualities", doc="something with it is worth seeking", role=Role.MODEL)
    seeks = column(np.int16, "templates", "needs", doc="the quality that meets the need", role=Role.MODEL)
    innate_count = column(np.int16, "templates", doc="how many beliefs it is born with", role=Role.MODEL)
    belief_capacity = column(np.int16, "templates", doc="how many it can hold", role=Role.MODEL)
    innate = records(BeliefRecord, "templates", "belief_slots", doc="those beliefs", role=Role.MODEL)
    innate_recipes = records(Recipe, "templates", "belief_slots", 2, doc="their two numbers", role=Role.MODEL)

    belief_count = column(np.int16, "knowers", doc="how many it holds", below="belief_slots+1")
    beliefs = records(BeliefRecord, "knowers", "belief_slots", doc="the innate ones, then the rest")
    layer_masks = column(
        np.uint8,
        "knowers",
        2,
        doc="the layers with something that it has a belief about, and those with other things too; or zero",
        role=Role.DERIVED,
    )


def configure(s: Beliefs, model: Model, minds: Mapping[int, AnyMind]) -> None:
    for kind, mind in minds.items():
        s.knows[kind], s.innate_count[kind] = True, len(mind.beliefs)
        s.belief_capacity[kind] = len(mind.beliefs) + mind.limits.lessons
    s.resize(qualities=len(model.qualities), belief_slots=int(s.belief_capacity.max(initial=0)))
    s.depth[:] = s.is_a.sum(axis=1)
    s.attracts[[model.qualities[quality] for quality in model.attractive]] = True
    for kind, mind in minds.items():
        for name, need in model.specs[kind].needs.items():
            s.seeks[kind, model.needs[name]] = model.qualities[model.sought(name, need)]
        for at, spec in enumerate(mind.beliefs):
            belief = s.innate[kind, at]
            belief.that = model.qualities[spec.that]
            if spec.about == SELF:
                belief.subject, belief.kind = Subject.SELF, model.templates[spec.of] if spec.of else kind
            elif spec.about in model.templates:
                belief.kind = model.templates[spec.about]
            elif spec.about in model.stimuli:
                belief.subject, belief.who, belief.kind = about_stimulus(s, model.stimuli[spec.about])
            else:
                belief.subject, (belief.who, template) = Subject.INDIVIDUAL, model.founders[spec.about]
                belief.kind = model.templates[template]
            s.innate_recipes[kind, at, 0] = recipe(s, spec.strength)
            s.innate_recipes[kind, at, 1] = recipe(s, spec.confidence)


def about_stimulus(s: Beliefs, n: int) -> tuple[Subject, int, int]:
    """The subject, id and kind of a belief about a stimulus."""
    return Subject.INDIVIDUAL, stimulus_id(n), sign_of(s, n)


@inlined
def sign_of(s: Beliefs, n: int) -> int:
    """The kind to record with a stimulus. Where it is a sign of none, `covers` ignores this."""
    return max(s.carrier[n].kind, 0)


@compiled
def init_beliefs(s: Beliefs, row: int) -> None:
    kind, k = s.kind[row], s.knower[row]
    if k != NO_ROW:
        s.belief_count[k] = s.innate_count[kind]
        key = random_key(s, row, Stream.BELIEFS)
        for at in range(s.innate_count[kind]):
            s.beliefs[k, at] = s.innate[kind, at]
            s.beliefs[k, at].strength = sample(s, s.innate_recipes[kind, at, 0], fork(key, 2 * at))
            s.beliefs[k, at].confidence = sample(s, s.innate_recipes[kind, at, 1], fork(key, 2 * at + 1))


@inlined
def covers(s: Beliefs, belief: BeliefRecord, who: int, kind: int) -> bool:
    """Whether a belief is about this individual, or about its kind."""
    if belief.subject == Subject.INDIVIDUAL:
        return belief.who == who
    return s.is_a[kind, belief.kind] and (who >= 0 or s.carrier[stimulus_id(who)].kind != NO_KIND)


@compiled
def find_belief(s: Beliefs, k: int, about_self: bool, who: int, kind: int, that: int) -> int:
    """The most specific belief that applies: about the individual, else about its nearest template."""
    best = NO_BELIEF
    for at in range(s.belief_count[k]):
        belief = s.beliefs[k, at]
        if (
            belief.that == that
            and (belief.subject == Subject.SELF) == about_self
            and covers(s, belief, who, kind)
        ):
            if belief.subject == Subject.INDIVIDUAL:
                return at
            if best == NO_BELIEF or s.depth[belief.kind] > s.depth[s.beliefs[k, best].kind]:
                best = at
    return best


@compiled
def believed(s: Beliefs, k: int, who: int, kind: int, that: int, otherwise: float) -> float:
    """How strongly a thing is believed to have a quality."""
    at = find_belief(s, k, False, who, kind, that)
    return otherwise if at == NO_BELIEF else float(s.beliefs[k, at].strength)


@inlined
def worth(s: Beliefs, k: int, who: int, kind: int, that: int) -> float:
    """How strongly a thing is believed to have a quality that is sought, less the harm expected of it."""
    strength = believed(s, k, who, kind, that, 0.0)
    if strength > 0:
        strength -= believed(s, k, who, kind, Quality.HARMFUL, 0.0)
    return strength if strength > DISBELIEVED else 0.0


@compiled
def urgency(s: Beliefs, row: int, who: int, kind: int) -> float:
    """The lack in the most pressing need that a thing is believed to meet; 0 if none of those presses."""
    most = 0.0
    for need in range(s.stage.shape[1]):
        if s.stage[row, need] != Threshold.CONTENT and worth(
            s, s.knower[row], who, kind, s.seeks[s.kind[row], need]
        ):
            most = max(most, 1 - need_value(s, row, need), 1e-6)
    return most


@compiled
def _importance(
    s: Beliefs, k: int, subject: int, kind: int, that: int, strength: float, confidence: float
) -> float:
    """What is at stake in a belief, times how far it is from what would be believed without it."""
    general = believed(s, k, NOBODY, kind, that, 0.0) if subject == Subject.INDIVIDUAL else 0.0
    warns = that == Quality.DANGEROUS or that == Quality.HARMFUL
    stakes = WARNING_STAKES if warns else LEAD_STAKES if s.attracts[that] else 1.0
    # To have learned that a kind is not what it seemed is as useful as the opposite.
    news = (
        abs(strength - general)
        if subject == Subject.INDIVIDUAL
        else max(strength, _doubt(s, k, kind, that, strength))
    )
    return stakes * news * (1 + confidence) / 2


@compiled
def _doubt(s: Beliefs, k: int, kind: int, that: int, strength: float) -> float:
    """By how much a strength falls short of what is believed of a template's ancestors."""
    most = 0.0
    for at in range(s.belief_count[k]):
        belief = s.beliefs[k, at]
        if belief.subject == Subject.KIND and belief.that == that and s.is_a[kind, belief.kind]:
            most = max(most, belief.strength - strength)
    return most


@compiled
def find_or_add_belief(
    s: Beliefs,
    row: int,
    subject: int,
    who: int,
    kind: int,
    that: int,
    origin: int,
    claim: float,
    trust: float,
) -> int:
    """The belief about exactly this subject, or NO_BELIEF if there is no room for it.

    A new one starts from the nearest more general belief. When the store is full, the least important of
    those that are not innate goes. That may be the new one, which is to have the strength `claim` and the
    confidence `trust`.
    """
    k = s.knower[row]
    strength, confidence = UNDECIDED, 0.0
    at = find_belief(s, k, subject == Subject.SELF, who, kind, that)
    if at != NO_BELIEF:
        general = s.beliefs[k, at]
        if general.subject == subject and general.kind == kind:
            return at
        strength, confidence = float(general.strength), float(general.confidence)
    at = NO_BELIEF
    if s.belief_count[k] < s.belief_capacity[s.kind[row]]:
        at = s.belief_count[k]
        s.belief_count[k] += 1
    else:
        least = _importance(s, k, subject, kind, that, claim, trust) + 1e-6
        for each in range(s.innate_count[s.kind[row]], s.belief_count[k]):
            held = s.beliefs[k, each]
            importance = _importance(s, k, held.subject, held.kind, held.that, held.strength, held.confidence)
            if importance < least:
                at, least = each, importance
    if at != NO_BELIEF:
        belief = s.beliefs[k, at]
        belief.subject, belief.who, belief.kind, belief.that, belief.origin = subject, who, kind, that, origin
        belief.strength, belief.confidence = strength, confidence
        s.layer_masks[k, 0] = 0
    return at


@compiled
def update_belief(
    s: Beliefs, row: int, subject: int, who: int, kind: int, that: int, evidence: float
) -> None:
    """Move a belief toward evidence from 0 to 1. Confidence grows if they were close, else shrinks."""
    k = s.knower[row]
    at = find_belief(s, k, subject == Subject.SELF, who, kind, that)
    if subject == Subject.KIND and at != NO_BELIEF and s.beliefs[k, at].subject == Subject.INDIVIDUAL:
        subject = Subject.INDIVIDUAL
    about = who if subject == Subject.INDIVIDUAL else NOBODY
    specific = find_or_add_belief(
        s, row, subject, about, kind, that, BeliefOrigin.LEARNED, evidence, UNDECIDED
    )
    at = at if specific == NO_BELIEF else specific
    if at != NO_BELIEF:
        belief = s.beliefs[k, at]
        strength, confidence = float(belief.strength), float(belief.confidence)
        surprise = evidence - strength
        belief.strength = strength + surprise * max(MOST_RATE * (1 - confidence), LEAST_RATE)
        belief.confidence = confidence + CONFIDENCE_STEP * ((abs(surprise) <= UNDECIDED) - confidence)
