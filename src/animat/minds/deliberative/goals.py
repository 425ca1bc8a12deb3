"""Goal generation and prioritization: what a creature wants, and which of that it attends to."""

from animat.body.needs import Threshold, need_value
from animat.core.entities import NOBODY
from animat.core.jit import compiled, inlined
from animat.core.random import STEADY, wins_tie
from animat.knowledge.beliefs import worth
from animat.knowledge.memories import NO_MEMORY, Episode, find_memory, unpack
from animat.minds.deliberative.foraging import has_left
from animat.minds.deliberative.recall import approaches
from animat.minds.deliberative.searching import held_priority
from animat.minds.deliberative.spec import COMMITMENT
from animat.minds.deliberative.state import Deliberator, Goal, KnownThing, OptionSource, can_walk
from animat.model.model import Quality
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bearings import can_reach
from animat.space.bounds import confine, offset
from animat.space.lines import in_sight

# The priority of the most interesting thing there could be: below any need that has its usual trigger.
MOST_CURIOUS = 0.5
# A goal that exists has at least this priority, since zero means that there is none.
FAINTEST = 1e-6
# How long before a thing seen empty is worth another look.
REFILL_TICKS = 200


@inlined
def threat_priority(lead: KnownThing) -> float:
    return (1 + float(lead.danger)) / 2


@inlined
def sought(me: Deliberator, goal: int) -> int:
    """The quality that a thing must be believed to have to serve a goal."""
    if goal >= Goal.NEED:
        return me.s.seeks[me.s.kind[me.row], goal - Goal.NEED]
    return Quality.SAFE if goal == Goal.SAFETY else Quality.INTERESTING


@compiled
def _has_way_to(me: Deliberator, lead: KnownThing) -> bool:
    return can_reach(me.s, me.thread, me.row, me.position, confine(me.s, unpack(lead.place)))


@compiled
def appeal(me: Deliberator, lead: KnownThing, goal: int) -> float:
    """How strongly a lead is believed to serve a goal, less the harm expected of it. Cut off, not at all."""
    if lead.source == OptionSource.SAFE_PLACE:
        return 1.0 if goal == Goal.SAFETY and _has_way_to(me, lead) else 0.0
    if goal == Goal.CURIOSITY and lead.visited:
        return 0.0
    if goal >= Goal.NEED and lead.empty and lead.age < REFILL_TICKS:
        return 0.0
    strength = worth(me.s, me.k, lead.who, lead.kind, sought(me, goal))
    if strength == 0 or (goal >= Goal.NEED and has_left(me, goal - Goal.NEED, unpack(lead.place))):
        return 0.0
    return strength if _has_way_to(me, lead) else 0.0


@compiled
def _has_accepted_risk(me: Deliberator, lead: KnownThing) -> bool:
    """A risk taken in desperation stays taken, unless the threat comes on."""
    plan = me.s.plan[me.m]
    taken = plan.underway and plan.desperate and me.s.plan_threat[me.m].who == lead.who
    return taken and not approaches(me, lead)


@compiled
def _is_at_its_back(me: Deliberator, threat: int) -> bool:
    """Whether a threat would be in sight, by the memory of it, but for where the creature faces."""
    s, at = me.s, find_memory(me.s, me.k, threat, False)
    if threat <= 0 or at == NO_MEMORY or s.memories[me.k, at].episode == Episode.MISSING:
        return False
    memory = s.memories[me.k, at]
    place = confine(s, unpack(memory.place) + unpack(memory.velocity) * (s.tick - memory.tick))
    near = offset(s, me.position, place).length < me.trait(Trait.SIGHT)
    return near and not can_see(s, me.row, place) and in_sight(s, me.position, place)


@compiled
def generate_safety_goal(me: Deliberator) -> None:
    """It is about the most dangerous thing in sight, and lasts until the flight from it has an outcome."""
    s, focus = me.s, me.s.focus[me.m]
    priority, nearest, threat = 0.0, 0.0, NOBODY
    for lead in me:
        if lead.danger > 0 and not _has_accepted_risk(me, lead):
            distance = offset(s, me.position, unpack(lead.place)).length
            is_nearer = distance < nearest or (
                distance == nearest and wins_tie(s.seed, STEADY, s.id[me.row], lead.who, threat)
            )
            if threat_priority(lead) > priority or (threat_priority(lead) == priority and is_nearer):
                priority, nearest, threat = threat_priority(lead), distance, lead.who
    fleeing = s.plan[me.m].underway and s.plan[me.m].goal == Goal.SAFETY
    mobile = can_walk(me.s, me.row)
    if threat != NOBODY or not (
        focus.goal == Goal.SAFETY
        and (fleeing or focus.since == s.tick - 1 or (mobile and _is_at_its_back(me, focus.threat)))
    ):
        s.priorities[me.m, Goal.SAFETY], focus.threat = priority, threat


@compiled
def generate_need_goals(me: Deliberator) -> None:
    s = me.s
    for need in range(s.stage.shape[1]):
        pressing = s.stage[me.row, need] != Threshold.CONTENT
        priority = max(1 - need_value(s, me.row, need), FAINTEST) if pressing else 0.0
        s.priorities[me.m, Goal.NEED + need] = priority


@compiled
def generate_curiosity_goal(me: Deliberator) -> None:
    interest = 0.0
    for lead in me:
        interest = max(interest, appeal(me, lead, Goal.CURIOSITY))
    me.s.priorities[me.m, Goal.CURIOSITY] = max(
        MOST_CURIOUS * interest, held_priority(me.s, me.row, me.m, Goal.CURIOSITY)
    )


@compiled
def has_concerns(me: Deliberator) -> bool:
    """Whether there is any reason to search its memory: a goal, or a belief that could raise curiosity."""
    for goal in range(me.s.priorities.shape[1]):
        if me.s.priorities[me.m, goal] > 0:
            return True
    for at in range(me.s.belief_count[me.k]):
        if me.s.beliefs[me.k, at].that == Quality.INTERESTING:
            return True
    return False


@compiled
def is_critical(me: Deliberator, goal: int) -> bool:
    return me.is_need(goal) and me.s.stage[me.row, goal - Goal.NEED] >= Threshold.CRITICAL


@compiled
def _is_about_to_kill(me: Deliberator, goal: int) -> bool:
    return is_critical(me, goal) and me.s.fatal[me.s.kind[me.row], goal - Goal.NEED]


@compiled
def _yields_to_survival(me: Deliberator, goal: int) -> bool:
    """A need that can't kill may stand at 0 for good, and would then outrank one that can to the end."""
    if not me.is_need(goal) or me.s.fatal[me.s.kind[me.row], goal - Goal.NEED]:
        return False
    for need in range(me.s.stage.shape[1]):
        if _is_about_to_kill(me, Goal.NEED + need):
            return True
    return False


@compiled
def _can_wait(me: Deliberator, goal: int) -> bool:
    """A need that nothing known would meet gives way to other goals, until it is about to kill."""
    if not me.is_need(goal) or _is_about_to_kill(me, goal):
        return False
    if goal < me.s.plannable.shape[1] and me.s.plannable[me.m, goal]:
        return False
    for lead in me:
        if appeal(me, lead, goal) > 0:
            return False
    return True


@compiled
def prioritize(me: Deliberator) -> int:
    """The goal to focus on. The present one has the edge of its commitment over all but a threat."""
    priorities, present = me.s.priorities[me.m], me.s.focus[me.m].goal
    best: int = Goal.NONE
    highest = -2.0
    for goal in range(Goal.SAFETY, len(priorities)):
        if priorities[goal] > 0:
            priority = float(priorities[goal])
            if goal == present or goal == Goal.SAFETY:
                priority += me.trait(COMMITMENT)
            # Curiosity is never reason enough to put off a search.
            if goal == Goal.CURIOSITY or _can_wait(me, goal) or _yields_to_survival(me, goal):
                priority -= 1
            if priority > highest:
                best, highest = goal, priority
    return best
