"""What a deliberating creature keeps. Its plan is also the record of why it chose it."""

from collections.abc import Iterator

import numpy as np

from animat.behaviors.mind import Thinking
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import Annex
from animat.core.jit import Code
from animat.core.structs import struct
from animat.core.vec import Vec, read
from animat.model.model import Model
from animat.model.templates import DeliberativeMind
from animat.model.traits import Trait, trait

# In tiles: how far a flight or a search goes, at least, for a creature that hears or smells.
SCALE_OF_OTHER_SENSES = 6.0
CROWD = 2000
OPTIONS_KEPT_IN_A_CROWD = 3


class Goal(Code):
    NONE = 0
    SAFETY = 1
    CURIOSITY = 2
    NEED = 3  # the first of one goal for each need


class Source(Code):
    """Where an option or a lead comes from."""

    PERCEPT = 0
    MEMORY = 1
    EXPLORING = 2
    DIRECTLY_AWAY = 3
    GETTING_PAST = 4
    SAFE_PLACE = 5


class Criterion(Code):
    """The first is a benefit and the rest are costs, each from 0 to 1."""

    SATISFACTION = 0
    RISK = 1
    TIME = 2
    OTHER_NEEDS = 3


class Lead(Record):
    """Something that a creature knows of, by sight or from memory."""

    source = field(np.uint8, doc="PERCEPT, MEMORY, or SAFE_PLACE for where a flight ended", below=len(Source))
    who = field(np.int64, doc="its id")
    kind = field(np.int16, doc="its template", below="templates")
    place = field(np.float32, 3, doc="where it was seen")
    velocity = field(np.float32, 3, doc="how it was moving")
    age = field(np.float32, doc="how many ticks ago")
    empty = field(np.bool_, doc="it had nothing to give")
    visited = field(np.bool_, doc="the creature has been to it")
    danger = field(np.float32, doc="the strength of the belief that it is dangerous")
    confidence = field(np.float32, doc="the confidence of that belief")


class Option(Record):
    source = field(np.uint8, doc="where it comes from", below=len(Source))
    who = field(np.int64, doc="the id of its target, if it has one")
    kind = field(np.int16, doc="that target's template", below="templates")
    place = field(np.float32, 3, doc="where it leads")
    age = field(np.float32, doc="how old the memory behind it was")
    strength = field(np.float32, doc="that of the belief behind it")
    confidence = field(np.float32, doc="that of the belief behind it")
    scores = field(np.float32, len(Criterion), doc="one for each Criterion")
    total = field(np.float32, doc="their weighted mean, with costs counted from 1 down")


class Plan(Record):
    goal = field(np.int16, doc="what it serves", below="goals")
    tick = field(np.int64, doc="when it was chosen")
    underway = field(np.bool_, doc="its action has had no outcome yet")
    desperate = field(np.bool_, doc="the need was critical, so risk weighed less")
    threatened = field(np.bool_, doc="the threat that weighed most was coming closer")
    considered = field(np.int16, doc="how many options were appraised")
    listed = field(np.int16, doc="how many of the best were kept", below="option_slots+1")


class Focus(Record):
    goal = field(np.int16, doc="the goal that has the creature's attention", below="goals")
    since = field(np.int64, doc="the tick on which it got it")
    threat = field(np.int64, doc="the id of what the safety goal is about")
    pending = field(np.bool_, doc="it must think again next tick, whatever happens")


class Deliberation(Thinking):
    """`m` is a creature's slot in this table."""

    DELIBERATORS = Annex("deliberators", "deliberator", "deliberates")
    deliberators = scalar(int, "how many slots are in use", Role.DERIVED)
    deliberator = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    deliberates = column(np.bool_, "templates", doc="its members have this mind", role=Role.MODEL)
    seeks = column(np.int16, "templates", "needs", doc="the quality that meets the need", role=Role.MODEL)

    focus = records(Focus, "deliberators", doc="what it is concerned with")
    priorities = column(np.float32, "deliberators", "goals", doc="of each goal; zero for those it lacks")
    plan = records(Plan, "deliberators", doc="its latest decision")
    plan_priorities = column(np.float32, "deliberators", "goals", doc="its goals when it decided")
    plan_options = records(
        Option, "deliberators", "option_slots", doc="the chosen option, then the next best"
    )
    plan_threat = records(Lead, "deliberators", doc="the threat that weighed most on those options")

    leads = records(Lead, "lanes", "lead_slots", doc="what the thinker knows of", role=Role.DERIVED)
    lead_risk = column(
        np.float64, "lanes", "lead_slots", doc="the most risk that each posed", role=Role.DERIVED
    )
    options = records(Option, "lanes", "draft_slots", doc="the options so far", role=Role.DERIVED)


def configure(s: Deliberation, model: Model) -> None:
    for kind, spec in enumerate(model.specs):
        if isinstance(spec.mind, DeliberativeMind):
            s.deliberates[kind] = True
            for name, need in spec.needs.items():
                s.seeks[kind, model.needs[name]] = model.qualities[model.sought(name, need)]
    leads = s.sizes["percept_slots"] + s.sizes["memory_slots"] + len(model.stimuli)
    # Besides one option for each lead there are the present plan, flights and exploring.
    s.resize(goals=Goal.NEED + len(model.needs), lead_slots=leads, draft_slots=leads + 8)


def fit_records(s: Deliberation) -> None:
    """A decision's record has room for every option, until the world has been crowded."""
    kept = s.sizes["option_slots"] or s.sizes["draft_slots"]
    kept = min(kept, OPTIONS_KEPT_IN_A_CROWD) if s.deliberators > CROWD else kept
    if kept != s.sizes["option_slots"]:
        s.resize(option_slots=kept)
        listed = s.arrays["plan"]["listed"][: s.deliberators]
        listed[listed > kept] = kept


@struct
class Thinker:
    """One creature in the middle of a thought, with how many of its lane's `leads` are filled."""

    s: Deliberation
    row: int
    lane: int
    known: int

    @property
    def k(self) -> int:
        return self.s.knower[self.row]

    @property
    def m(self) -> int:
        return self.s.deliberator[self.row]

    @property
    def position(self) -> Vec:
        return read(self.s.position, self.row)

    @property
    def sight(self) -> float:
        """The scale of its world. Even the blind need one."""
        s, kind = self.s, self.s.kind[self.row]
        return max(
            trait(s, self.row, Trait.SIGHT), SCALE_OF_OTHER_SENSES if s.hears[kind] | s.smells[kind] else 1.0
        )

    def trait(self, which: int) -> float:
        return trait(self.s, self.row, which)

    def __len__(self) -> int:
        return self.known

    def __getitem__(self, at: int) -> Lead:
        return self.s.leads[self.lane, at]

    def __iter__(self) -> Iterator[Lead]:
        return map(self.__getitem__, range(self.known))
