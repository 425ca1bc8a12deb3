"""What planning creatures can do, and what they keep: a plan, a job, and their claims on things."""

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import ComponentTable
from animat.core.jit import Code, inlined
from animat.core.structs import struct
from animat.core.vec import Vec, read
from animat.minds.deliberative.plans.search import MOST_STEPS, PlanSearch, Shortfall, TermRecord
from animat.minds.deliberative.state import Deliberation
from animat.model.traits import trait

# How many sites of each sort a search considers, and how many that have let it down it avoids.
SHORTLIST, MOST_SHUNNED = 3, 4


class Holding(Code):
    """What a resource is."""

    THING = 0  # how many of a template it holds
    NUMBER = 1  # a trait's value
    CHOICE = 2  # 1 if a flag or a category has a certain value
    NEED = 3


class Doing(Code):
    """What a rule does."""

    WORK = 0  # an action of the scenario
    CALL = 1  # an action of the user's code
    TAKE = 2
    USE = 3
    STORE = 4
    KEEP = 5  # nothing: it only ends a plan whose aim is to have something
    RETURN = 6  # putting a borrowed tool back


class StepStage(Code):
    """How far a step has come."""

    READY = 0
    WALKING = 1
    WAITING = 2  # for a turn at its site
    WORKING = 3
    TRIED = 4  # the outcome is to come
    PERFORMED = 5
    SPOILED = 6


class Setback(Code):
    """Why a step failed."""

    NONE = 0
    GONE = 1
    EMPTY = 2
    UNREACHABLE = 3
    LACKING = 4
    FULL = 5
    REFUSED = 6


class Absence(Code):
    """Why a sort of site, or a tool, is lacking."""

    NONE = 0
    UNKNOWN = 1
    UNAVAILABLE = 2
    BORROWED = 3


class RepertoireRecord(Record):
    resources = field(np.int16, doc="how many it has")
    interests = field(np.int16, doc="likewise")
    rules = field(np.int16, doc="likewise")
    endings = field(np.int16, doc="likewise")
    top_priority = field(np.float64, doc="the highest of its jobs', or zero")


class ResourceRecord(Record):
    holding = field(np.uint8, doc="a Holding")
    which = field(np.int32, doc="the template, trait or need")
    value = field(np.float64, doc="that of a CHOICE")
    most = field(np.float64, doc="the most that there can be")
    bulk = field(np.float64, doc="that of a thing")


class InterestRecord(Record):
    """A sort of site: a template or individual to do something at, or wherever a thing can be taken."""

    kind = field(np.int16, doc="the template")
    who = field(np.int64, doc="the individual's id, or NOBODY")
    to_take = field(np.bool_, doc="its sites are such things, and containers that hold them")
    used_up = field(np.bool_, doc="what is done there destroys the site")
    owned = field(np.int16, doc="its place in `belongings`, or NO_INDEX")


class RuleRecord(Record):
    doing = field(np.uint8, doc="a Doing")
    interest = field(np.int16, doc="where it is done, or NO_INDEX for anywhere")
    thing = field(np.int16, doc="the template that is taken, used or stored")
    ticks = field(np.int64, doc="how long it takes")
    terms = field(np.int16, doc="how many it has")
    own_terms = field(np.int16, doc="how many of the first are declared; the rest follow by inheritance")
    reach = field(np.float64, doc="how near its site must be, or OWN_REACH")
    tag = field(np.int64, doc="that of the user's action")
    way = field(np.int64, doc="its number among the interactions")
    aimed = field(np.bool_, doc="it takes the site as its target")


class EndingRecord(Record):
    """A rule that can be the last of a plan for a goal."""

    rule = field(np.int16, doc="the rule")
    goal = field(np.int16, doc="the goal")
    amount = field(np.float64, doc="what it gives the need, or how many the job keeps")
    priority = field(np.float64, doc="that of a job, or zero for a need")


class StepRecord(Record):
    rule = field(np.int16, doc="what is done", below="rule_slots")
    times = field(np.int32, doc="how often")
    site = field(np.int64, doc="the id of what it is done at, or ANYWHERE")
    kind = field(np.int16, doc="that thing's template", below="templates")
    place = field(np.float32, 3, doc="where that is thought to be")


class AgendaRecord(Record):
    """A creature's latest plan, which stays as the record of it once it is over."""

    active = field(np.bool_, doc="it is being carried out")
    ending = field(np.int16, doc="how it ends", below="ending_slots")
    length = field(np.int8, doc="how many steps it has", below=MOST_STEPS + 1)
    ticks = field(np.float32, doc="how long it was expected to take")
    step = field(np.int8, doc="the present one", below=MOST_STEPS)
    done = field(np.int32, doc="how often that has been done")
    progress = field(np.uint8, doc="how far it has come", below=len(StepStage))
    walks = field(np.int8, doc="how often it has set out for it")
    until = field(np.int64, doc="the tick on which the work ends")
    setback = field(np.uint8, doc="why it gave up a plan, until one succeeds", below=len(Setback))
    setback_tick = field(np.int64, doc="when that was")
    review = field(np.int64, doc="when it next looks around, and for a job")


class UnfinishedWork(Record):
    rule = field(np.int16, doc="what was interrupted", below="rule_slots")
    site = field(np.int64, doc="where")
    ticks = field(np.int64, doc="how much of it is done")


class Duty(Record):
    """The job that a creature has taken."""

    active = field(np.bool_, doc="it has one")
    ending = field(np.int16, doc="which", below="ending_slots")
    store = field(np.int64, doc="the id of the container to fill, or NOBODY")
    amount = field(np.int32, doc="how many things it has yet to bring")
    scouted = field(np.bool_, doc="it has set out to find what the job lacks")


class RejectionRecord(Record):
    """Why the latest search for a plan with one ending failed."""

    shortfall = field(np.uint8, doc="NONE if it did not", below=len(Shortfall))
    rule = field(np.int16, doc="the rule that lacked something", below="rule_slots")
    absence = field(np.uint8, doc="NONE unless that was its site or a tool", below=len(Absence))
    resource = field(np.int16, doc="otherwise, what it was", below="resource_slots")
    tick = field(np.int64, doc="when")


class Shunned(Record):
    who = field(np.int64, doc="the id of a site where a step failed, or its own for one done anywhere")
    until = field(np.int64, doc="when to try it again")


class Loan(Record):
    """It lasts for as long as the borrower holds the tool."""

    tool = field(np.int64, doc="its id")
    store = field(np.int64, doc="the id of the container that it was in, or NOBODY")
    place = field(np.float32, 3, doc="where it was")


class Usage(Record):
    booked = field(np.int32, doc="how many uses of it are planned")
    workers = field(np.int32, doc="how many are working at it")
    owner = field(np.int64, doc="the id of whoever made it their own")


class SiteRecord(Record):
    who = field(np.int64, doc="its id")
    kind = field(np.int16, doc="its template")
    place = field(np.float64, 3, doc="where it is thought to be")
    stock = field(np.float64, doc="the uses or things that nobody has booked")
    queue = field(np.float64, doc="how many uses would come before its own")
    rank = field(np.float64, doc="lower is better")
    seen = field(np.bool_, doc="it is in sight")
    quantity = field(np.int32, doc="its stock's in the problem, or NO_INDEX")


class Plans(Deliberation, PlanSearch):
    """`p` is a creature's slot among the planners, and `r` its template's repertoire."""

    PLANNERS = ComponentTable("planners", "planner", "makes_plans")
    planners = scalar(int, "how many slots are in use", Role.DERIVED)
    planner = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    makes_plans = column(np.bool_, "templates", doc="its members plan", role=Role.MODEL)

    repertoire_of = column(np.int16, "templates", doc="its repertoire", role=Role.MODEL)
    repertoire = records(RepertoireRecord, "repertoires", doc="one for each such template", role=Role.MODEL)
    resource = records(ResourceRecord, "repertoires", "resource_slots", doc="its own", role=Role.MODEL)
    interest = records(InterestRecord, "repertoires", "interest_slots", doc="its own", role=Role.MODEL)
    rule = records(RuleRecord, "repertoires", "rule_slots", doc="its own", role=Role.MODEL)
    rule_terms = records(TermRecord, "repertoires", "rule_slots", "term_slots", doc="theirs", role=Role.MODEL)
    ending = records(EndingRecord, "repertoires", "ending_slots", doc="its own", role=Role.MODEL)
    matters = column(
        np.bool_,
        "repertoires",
        "goals",
        "interest_slots",
        doc="a plan for it may use such a site",
        role=Role.MODEL,
    )

    agendas = records(AgendaRecord, "planners", doc="its plan")
    agenda_steps = records(StepRecord, "planners", MOST_STEPS, doc="that plan's steps")
    failed_step = records(StepRecord, "planners", doc="the one that led to its setback")
    unfinished = records(UnfinishedWork, "planners", doc="the work that it broke off last")
    duty = records(Duty, "planners", doc="its job")
    rejections = records(RejectionRecord, "planners", "ending_slots", doc="what it found no plan for")
    shunned = records(Shunned, "planners", MOST_SHUNNED, doc="the sites that it avoids for now")
    belongings = column(np.int64, "planners", "belonging_slots", doc="the id of each thing that it owns")
    loans = records(Loan, "planners", "loan_slots", doc="the tools that it is to put back")
    is_ownable = column(np.bool_, "templates", doc="some planners own one", role=Role.MODEL)
    is_tool = column(np.bool_, "templates", doc="some planners borrow one", role=Role.MODEL)

    is_due = column(np.bool_, "entities", doc="it has a turn in the job under way", role=Role.DERIVED)
    usage = records(Usage, "entities", doc="planners' claims on it")
    DEPOTS = ComponentTable("depots", "depot", "is_depot")
    depots = scalar(int, "how many slots are in use", Role.DERIVED)
    depot = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    is_depot = column(np.bool_, "templates", doc="it is a container that anyone may use", role=Role.MODEL)
    good_of = column(np.int16, "templates", doc="its number among the things planned with", role=Role.MODEL)
    outgoing = column(np.int32, "depots", "goods", doc="how many of each planners mean to take")
    incoming = column(np.int32, "depots", "goods", doc="how many of each they have promised to bring")

    shortlist = records(SiteRecord, "interest_slots", SHORTLIST, doc="the best known", role=Role.SCRATCH)
    shortlisted = column(np.int32, "interest_slots", doc="how many those are", role=Role.SCRATCH)
    knows_any = column(np.bool_, "interest_slots", doc="it knows one, if of no use", role=Role.SCRATCH)
    debt = column(np.float64, "resource_slots", doc="how far below zero each is", role=Role.SCRATCH)
    urgency = column(np.float64, "ending_slots", doc="that of each job", role=Role.SCRATCH)
    drafted_steps = records(StepRecord, MOST_STEPS, doc="the plan last found", role=Role.SCRATCH)
    drafted_length = scalar(int, "how many steps that has", Role.DERIVED)
    drafted_ending = scalar(int, "how it ends, or NO_INDEX if it is out of date", Role.DERIVED)

    finishers = scalar(int, "how many finish their work in this phase", Role.DERIVED)
    finishing = column(np.int32, "planners", doc="their rows, in order of id", role=Role.DERIVED)
    products = column(np.int64, "templates", doc="how many of each they make", role=Role.DERIVED)


@struct
class Planner:
    s: Plans
    row: int
    p: int
    r: int

    @property
    def m(self) -> int:
        return self.s.deliberator[self.row]

    @property
    def position(self) -> Vec:
        return read(self.s.position, self.row)

    @property
    def agenda(self) -> AgendaRecord:
        return self.s.agendas[self.p]

    @property
    def duty(self) -> Duty:
        return self.s.duty[self.p]

    @property
    def step(self) -> StepRecord:
        return self.s.agenda_steps[self.p, self.s.agendas[self.p].step]

    @property
    def counts(self) -> RepertoireRecord:
        return self.s.repertoire[self.r]

    def rule(self, number: int) -> RuleRecord:
        return self.s.rule[self.r, number]

    def ending(self, number: int) -> EndingRecord:
        return self.s.ending[self.r, number]

    def trait(self, which: int) -> float:
        return trait(self.s, self.row, which)


@inlined
def planner_at(s: Plans, row: int) -> Planner:
    return Planner(s, row, s.planner[row], s.repertoire_of[s.kind[row]])
