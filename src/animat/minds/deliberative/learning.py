"""Goal resolution and belief update: what a creature makes of how its plan turned out."""

from animat.body.actions import Limb, Reason, Result, Status, Verb
from animat.body.food import FoodKind
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import Subject, believed, update_belief
from animat.knowledge.memories import NO_MEMORY, Episode, Meaning, find_memory, mark_missing, remember
from animat.knowledge.perception import record_sighting
from animat.minds.deliberative.foraging import note_meal
from animat.minds.deliberative.goals import sought
from animat.minds.deliberative.searching import begin_search, finish_leg
from animat.minds.deliberative.state import Deliberator, Goal, Note, OptionRecord, OptionSource
from animat.minds.deliberative.traces import finish_following
from animat.model.model import Quality
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bounds import offset

FLIGHT_SIGNIFICANCE = 0.5


@compiled
def _learn_from_flight(me: Deliberator, option: OptionRecord) -> None:
    """A flight worked if the threat is out of sight. One that only gained ground teaches nothing."""
    s, threat = me.s, living_row(me.s, option.who)
    escaped = threat == NO_ROW or not can_see(s, me.row, read(s.position, threat))
    if not escaped:
        closing = read(s.velocity, threat).dot(offset(s, read(s.position, threat), me.position))
        if closing <= 0:
            return
    memory = remember(s, me.row, Episode.FLED, option.who, option.kind, me.position, Vec())
    memory.role, memory.outcome = Meaning.THREAT, Status.DONE if escaped else Status.FAILED
    memory.significance, memory.valence = FLIGHT_SIGNIFICANCE, 0.5 if escaped else -0.5
    update_belief(s, me.row, Subject.SELF, NOBODY, option.kind, Quality.CAN_EVADE, 1.0 if escaped else 0.0)


@compiled
def learn_from_meal(me: Deliberator, goal: int, option: OptionRecord, result: Result) -> None:
    s, who, kind = me.s, option.who, option.kind
    if result.status == Status.FAILED and result.reason != Reason.NOT_FOOD:
        return
    gain = result.amount if s.relieves[kind] == goal - Goal.NEED else 0.0
    update_belief(s, me.row, Subject.KIND, who, kind, sought(me, goal), 1.0 if gain > 0 else 0.0)
    if gain > 0:
        update_belief(s, me.row, Subject.KIND, who, kind, Quality.FILLING, gain)
        if s.food_kind[kind] == FoodKind.STOCK and s.recipes[kind, Trait.PORTIONS].first > 0:
            note_meal(me, goal - Goal.NEED, who, kind, gain)
    if result.amount < 0 or believed(s, me.k, who, kind, Quality.HARMFUL, 0.0) > 0:
        update_belief(s, me.row, Subject.KIND, who, kind, Quality.HARMFUL, 1.0 if result.amount < 0 else 0.0)


@compiled
def _remember_task(me: Deliberator, option: OptionRecord, result: Result) -> None:
    s, other = me.s, living_row(me.s, option.who)
    if other != NO_ROW and can_see(s, me.row, read(s.position, other)):
        record_sighting(s, me.row, other)
    at = find_memory(s, me.k, option.who, False)
    if at != NO_MEMORY:
        s.memories[me.k, at].outcome = result.status
        if result.amount < 0:
            s.memories[me.k, at].valence = -1.0


@compiled
def _distrust_place(me: Deliberator, option: OptionRecord) -> None:
    """A memory led into a wall, and must not do so again."""
    at = find_memory(me.s, me.k, option.who, option.source == OptionSource.SAFE_PLACE)
    if at != NO_MEMORY and option.source == OptionSource.MEMORY:
        mark_missing(me.s, me.s.memories[me.k, at])
    elif at != NO_MEMORY and option.source == OptionSource.SAFE_PLACE:
        me.s.memories[me.k, at].outcome = Status.FAILED


@compiled
def resolve(me: Deliberator) -> None:
    """Close the plan whose action has just ended."""
    s, plan, option = me.s, me.s.plan[me.m], me.s.plan_options[me.m, 0]
    result = s.results[me.row, Limb.LEGS]
    if result.status != Status.DONE or option.source == OptionSource.MEMORY:
        begin_search(me)
    plan.underway = False
    if option.notes & Note.DETOUR:
        s.leg_ended[me.m] = s.tick
    if option.source >= OptionSource.OFFER_TO_GO or option.notes & (Note.DETOUR | Note.QUEUE | Note.SHELTER):
        return
    if option.notes & Note.SEARCH:
        finish_leg(me)
        return
    if option.who < 0:
        if plan.goal != Goal.SAFETY:
            finish_following(me, option, result.status)
    elif result.reason == Reason.UNREACHABLE and option.source != OptionSource.PERCEPT:
        _distrust_place(me, option)
    elif plan.goal == Goal.SAFETY:
        _learn_from_flight(me, option)
    elif option.source == OptionSource.PERCEPT:
        _remember_task(me, option, result)
        if result.verb == Verb.EAT:
            learn_from_meal(me, plan.goal, option, result)
