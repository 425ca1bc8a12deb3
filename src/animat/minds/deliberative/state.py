"""What a deliberating creature keeps. Its plan is also the record of why it chose it."""

from collections.abc import Iterator

import numpy as np

from animat.behaviors.turns import Turns
from animat.body.needs import Threshold
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import NO_ROW, ComponentTable
from animat.core.jit import Code, inlined
from animat.core.structs import struct
from animat.core.vec import Vec, read
from animat.minds.deliberative.spec import DeliberativeMind
from animat.model.model import Model, Quality
from animat.model.traits import Trait, trait
from animat.space.places import holder_of

# In tiles: how far a flight or a search goes, at least, for a creature that hears or smells.
SCALE_OF_OTHER_SENSES = 6.0
CROWD = 2000
OPTIONS_KEPT_IN_A_CROWD = 3
MOST_DEFERRED = 256
MOST_OFFERS = 16
LATTICE_SIDE = 129
SEARCH_LEGS = 12
USUAL_PLACES = 4
# The goal of returning borrowed tools.
TIDYING = "tidying up"


class Goal(Code):
    NONE = 0
    SAFETY = 1
    CURIOSITY = 2
    NEED = 3  # the first of one goal for each need, which the users' own goals follow


class OptionSource(Code):
    """Where an option or a lead comes from."""

    PERCEPT = 0
    MEMORY = 1
    EXPLORING = 2
    DIRECTLY_AWAY = 3
    GETTING_PAST = 4
    SAFE_PLACE = 5
    OFFER_TO_GO = 6  # this and the rest come from outside the mind's own thought
    OFFER_TO_FOLLOW = 7
    OFFER_TO_EAT = 8
    OFFER_TO_WAIT = 9
    PLAN = 10  # of several steps, which the package `plans` offers and carries out


class Note(Code):
    """What else there is to say of an option, as bits."""

    GUESS = 1  # its place was worked out, and not seen
    SEARCH = 2  # it is a leg of a search
    DETOUR = 4  # its way keeps clear of a threat, and the legs are given one turn at a time
    RIVALS = 8  # others will get there first
    PAID = 16  # it goes by how well the place has paid
    ROUTED = 32  # its time and risk are those of a route
    QUEUE = 64  # its target is in use, so it is to wait its turn
    SHELTER = 128  # it is at a place that it believes safe, so it is to stay


class Criterion(Code):
    """The first is a benefit and the rest are costs, each from 0 to 1."""

    SATISFACTION = 0
    RISK = 1
    TIME = 2
    OTHER_NEEDS = 3


class Prospect(Code):
    """What plans have to offer for a goal."""

    NONE = 0
    PLANNABLE = 1
    SPOKEN_FOR = 2  # it takes a thing of one's own, and others own all that there are


class ThreatRecord(Record):
    """What `why` tells of a threat. The fields are those of a lead."""

    source = field(np.uint8, doc="PERCEPT or MEMORY", below=len(OptionSource))
    who = field(np.int64, doc="its id")
    kind = field(np.int16, doc="its template", below="templates")
    place = field(np.float32, 3, doc="where it was seen")
    moving = field(np.bool_, doc="it was on the move")
    age = field(np.float32, doc="how many ticks ago")
    danger = field(np.float32, doc="the strength of the belief that it is dangerous")
    confidence = field(np.float32, doc="the confidence of that belief")


class KnownThing(Record):
    """A lead: something that a creature knows of, by sight or from memory."""

    source = field(
        np.uint8, doc="PERCEPT, MEMORY, or SAFE_PLACE for where a flight ended", below=len(OptionSource)
    )
    who = field(np.int64, doc="its id")
    kind = field(np.int16, doc="its template", below="templates")
    place = field(np.float32, 3, doc="where it was seen")
    velocity = field(np.float32, 3, doc="how it was moving")
    age = field(np.float32, doc="how many ticks ago")
    expected = field(np.float32, 3, doc="where it would be by now, had it kept going")
    certainty = field(np.float32, doc="how far to trust that: 1 in plain sight")
    empty = field(np.bool_, doc="it had nothing to give, or was taken")
    in_use = field(np.bool_, doc="it was taken, by users who will leave it free")
    barred = field(np.bool_, doc="it is another's, or is to be used only by a plan")
    berth = field(np.float32, doc="within how many sight radii it is feared, if it is dangerous")
    rivals = field(np.int32, doc="how many others stand in the way of having it")
    share = field(np.float32, doc="how much of a usual meal is to be had of it")
    danger = field(np.float32, doc="the strength of the belief that it is dangerous")
    confidence = field(np.float32, doc="the confidence of that belief")


class OptionRecord(Record):
    source = field(np.uint8, doc="where it comes from", below=len(OptionSource))
    who = field(np.int64, doc="the id of its target, if it has one")
    kind = field(np.int16, doc="that target's template", below="templates")
    place = field(np.float32, 3, doc="where it leads")
    age = field(np.float32, doc="how old the memory behind it was, or how long to wait")
    strength = field(np.float32, doc="that of the belief behind it")
    confidence = field(np.float32, doc="that of the belief behind it")
    scores = field(np.float32, len(Criterion), doc="one for each Criterion")
    total = field(np.float32, doc="their weighted mean, with costs counted from 1 down")
    notes = field(np.uint8, doc="its Note bits")


class PlanRecord(Record):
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
    shaken = field(np.bool_, doc="the goal before this one was safety")


class SearchRecord(Record):
    who = field(np.int64, doc="the id of the quarry, or NOBODY")
    kind = field(np.int16, doc="its template", below="templates")
    place = field(np.float32, 3, doc="where it was last seen")
    velocity = field(np.float32, 3, doc="how it was moving")
    since = field(np.int64, doc="the tick of that")
    until = field(np.int64, doc="the tick on which to give up")
    goal = field(np.int16, doc="what the chase was for", below="goals")
    priority = field(np.float32, doc="that goal's, when the chase began")
    legs = field(np.uint8, doc="how many places it has been to", below="search_legs+1")


class Takings(Record):
    """Running sums, in which earlier meals count for less."""

    gain = field(np.float32, doc="what meals gave")
    ticks = field(np.float32, doc="the time spent on the need")
    meals = field(np.float32, doc="how many they were")
    wait = field(np.float32, doc="the ticks to a meal, as of the last one")


class Haunt(Record):
    """A place where it has eaten."""

    need = field(np.int16, doc="what was met there", below="needs")
    place = field(np.float32, 3, doc="its middle")
    who = field(np.int64, doc="the id of the last meal, or NOBODY for a free slot")
    kind = field(np.int16, doc="its template", below="templates")
    tick = field(np.int64, doc="when that was")
    lately = field(np.float32, doc="the gain for each tick, of late")
    shunned_until = field(np.int64, doc="if it has left, the tick from which it would try again")


class LatticeCell(Record):
    cost = field(np.float32, doc="of the best way to it so far")
    effort = field(np.float32, doc="the walking in that, in plain tiles")
    parent = field(np.int32, doc="the cell before it")


class DeferredDecision(Record):
    """A decision that waits for users' functions. Its draft is in the scratch space of the same number."""

    row = field(np.int64, doc="whose it is")
    goal = field(np.int64, doc="what it is for")
    known = field(np.int64, doc="how many leads it has")
    appraised = field(np.int64, doc="how many options the mind itself thought of")
    count = field(np.int64, doc="how many there are with those offered")
    failed = field(np.bool_, doc="a function raised an error")


class Deliberation(Turns):
    """`m` is a creature's slot in this table."""

    DELIBERATORS = ComponentTable("deliberators", "deliberator", "deliberates")
    deliberators = scalar(int, "how many slots are in use", Role.DERIVED)
    deliberator = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    deliberates = column(np.bool_, "templates", doc="its members have this mind", role=Role.MODEL)
    settled = column(np.bool_, "entities", doc="only an alert can make it think", role=Role.DERIVED)
    haunt_capacity = column(np.int16, "templates", doc="of how many places it learns", role=Role.MODEL)
    criterion_weight = column(
        np.float64, "templates", "criteria", doc="of each user's criterion", role=Role.MODEL
    )

    focus = records(Focus, "deliberators", doc="what it is concerned with")
    priorities = column(np.float32, "deliberators", "goals", doc="of each goal; zero for those it lacks")
    prospects = column(np.uint8, "deliberators", "planned_goals", doc="a Prospect", role=Role.DERIVED)
    plan = records(PlanRecord, "deliberators", doc="its latest decision")
    plan_priorities = column(np.float32, "deliberators", "goals", doc="its goals when it decided")
    plan_options = records(
        OptionRecord, "deliberators", "option_slots", doc="the chosen option, then the next best"
    )
    plan_threat = records(ThreatRecord, "deliberators", doc="the threat that weighed most on those options")
    plan_judgments = column(
        np.float32, "deliberators", "option_slots", "criteria", doc="their scores by users' criteria"
    )

    # These are empty in a world where nobody would search, and where nobody learns of places.
    search = records(SearchRecord, "deliberators", "searching", doc="what it has lost and is looking for")
    vantages = column(
        np.float32, "deliberators", "search_legs", 4, doc="where it has looked from, and which way"
    )
    haunts = records(Haunt, "deliberators", "haunt_slots", doc="the places where it has eaten")
    haunt_takings = records(Takings, "deliberators", "haunt_slots", doc="what each has paid")
    takings = records(Takings, "deliberators", "foraged_needs", doc="what it gets anywhere, travel included")
    foraged_until = column(np.int64, "deliberators", "foraging", doc="the last tick that those account for")

    lattice = records(LatticeCell, "workers", LATTICE_SIDE**2, doc="see `Lattice`", role=Role.SCRATCH)
    lattice_heap = column(np.int64, "workers", LATTICE_SIDE**2, doc="its frontier", role=Role.SCRATCH)

    leg_ended = column(
        np.int64, "deliberators", doc="the tick that last reported a leg of a detour", role=Role.DERIVED
    )
    # A worker uses the draft with its own number; a mind that calls users' functions uses them all.
    drafted = scalar(int, "how many decisions are deferred", Role.DERIVED)
    deferred = records(DeferredDecision, "drafts", doc="the decisions that are waiting", role=Role.DERIVED)
    judgments = column(
        np.float32, "drafts", "draft_slots", "criteria", doc="users' scores", role=Role.DERIVED
    )
    leads = records(KnownThing, "drafts", "lead_slots", doc="what the thinker knows of", role=Role.DERIVED)
    lead_risk = column(
        np.float64, "drafts", "lead_slots", doc="the most risk that each posed", role=Role.DERIVED
    )
    options = records(OptionRecord, "drafts", "draft_slots", doc="the options so far", role=Role.DERIVED)
    first_turns = column(
        np.float64, "drafts", "draft_slots", 3, doc="of those that are detours", role=Role.DERIVED
    )


def _minds(model: Model) -> dict[int, DeliberativeMind]:
    return {kind: mind for kind, spec in enumerate(model.specs) if (mind := spec.mind_of(DeliberativeMind))}


def goal_names(model: Model) -> list[str]:
    minds = _minds(model).values()
    own = dict.fromkeys(goal for mind in minds for goal in (*mind.goals, *mind.jobs))
    actions = (action for mind in minds for action in mind.actions.values())
    if any(each.run or each.needs.keys() & model.templates for each in actions):
        own[TIDYING] = None
    return ["", "safety", "interest" if "curiosity" in model.needs else "curiosity", *model.needs, *own]


def criterion_names(model: Model) -> list[str]:
    """Those of users."""
    return list(dict.fromkeys(name for mind in _minds(model).values() for name in mind.criteria))


def _would_search(model: Model, mind: DeliberativeMind) -> bool:
    """With nowhere to hide, one prey is as good as another, and exploring is search enough."""
    is_curious = any(belief.that == Quality.INTERESTING.word for belief in mind.beliefs)
    return bool(model.scenario.world.map or mind.options or is_curious)


def configure(s: Deliberation, model: Model) -> None:
    minds, criteria = _minds(model), criterion_names(model)
    advised = any(mind.options or mind.criteria for mind in minds.values())
    leads = s.sizes["percept_slots"] + s.sizes["memory_slots"] + len(model.stimuli)
    # Besides one option for each lead there are the present plan, flights and exploring.
    s.resize(lead_slots=leads, draft_slots=leads + 8 + MOST_OFFERS * advised, criteria=len(criteria))
    s.resize(goals=len(goal_names(model)), drafts=max(s.sizes["workers"], MOST_DEFERRED * advised))
    for kind, mind in minds.items():
        s.deliberates[kind] = True
        s.criterion_weight[kind] = [mind.criteria.get(name, 0) for name in criteria]
        s.haunt_capacity[kind] = USUAL_PLACES * s.diminishes.any() if mind.places is None else mind.places
    places, searches = (
        int(s.haunt_capacity.max()),
        int(any(_would_search(model, each) for each in minds.values())),
    )
    s.resize(haunt_slots=places, foraging=int(places > 0), foraged_needs=len(model.needs) * (places > 0))
    s.resize(
        draft_slots=s.sizes["draft_slots"] + places + searches,
        searching=searches,
        search_legs=SEARCH_LEGS * searches,
    )


def fit_records(s: Deliberation) -> None:
    """A decision's record has room for every option, until the world has been crowded."""
    kept = s.sizes["option_slots"] or s.sizes["draft_slots"]
    kept = min(kept, OPTIONS_KEPT_IN_A_CROWD) if s.deliberators > CROWD else kept
    if kept != s.sizes["option_slots"]:
        s.resize(option_slots=kept)
        listed = s.arrays["plan"]["listed"][: s.deliberators]
        listed[listed > kept] = kept


@inlined
def can_walk(s: Turns, row: int) -> bool:
    return trait(s, row, Trait.SPEED) > 0 and holder_of(s, row) == NO_ROW


@struct
class Deliberator:
    """One creature in the middle of a thought, with how many of its worker's `leads` are filled."""

    s: Deliberation
    row: int
    worker: int
    known: int

    @property
    def k(self) -> int:
        return self.s.knower[self.row]

    @property
    def m(self) -> int:
        return self.s.deliberator[self.row]

    @property
    def thread(self) -> int:
        """Whose scratch space it may use. Drafts outnumber workers only while one thread thinks alone."""
        return self.worker % self.s.found.shape[0]

    @property
    def position(self) -> Vec:
        return read(self.s.position, self.row)

    @property
    def sight(self) -> float:
        """Its sight radius, which scales its distances. A blind creature gets a default."""
        s, kind = self.s, self.s.kind[self.row]
        return max(
            trait(s, self.row, Trait.SIGHT), SCALE_OF_OTHER_SENSES if s.hears[kind] | s.smells[kind] else 1.0
        )

    def trait(self, which: int) -> float:
        return trait(self.s, self.row, which)

    def is_need(self, goal: int) -> bool:
        return Goal.NEED <= goal < Goal.NEED + self.s.stage.shape[1]

    @property
    def in_need(self) -> bool:
        for need in range(self.s.stage.shape[1]):
            if self.s.stage[self.row, need] != Threshold.CONTENT:
                return True
        return False

    def __len__(self) -> int:
        return self.known

    def __getitem__(self, at: int) -> KnownThing:
        return self.s.leads[self.worker, at]

    def __iter__(self) -> Iterator[KnownThing]:
        return map(self.__getitem__, range(self.known))
