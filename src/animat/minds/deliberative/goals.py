"""Goal generation and prioritization: what a creature wants, and which of that it attends to."""

from animat.body.actions import Status
from animat.body.needs import Threshold, need_value
from animat.core.jit import compiled, inlined
from animat.knowledge.beliefs import worth
from animat.knowledge.memories import NO_MEMORY, find_memory, unpack
from animat.minds.deliberative.foraging import has_left
from animat.minds.deliberative.searching import held_priority
from animat.minds.deliberative.spec import COMMITMENT
from animat.minds.deliberative.state import Deliberator, Goal, KnownThing, OptionSource, Prospect
from animat.minds.deliberative.traces import is_sensed
from animat.model.model import Quality
from animat.model.traits import OfNeed, need_trait
from animat.space.bearings import can_reach
from animat.space.bounds import confine

# The priority of the most interesting thing there could be: below any need that has its usual trigger.
MOST_CURIOUS = 0.5
# A goal that exists has at least this priority, since zero means that there is none.
FAINTEST = 1e-6
# How long before a thing seen empty is worth another look.
REFILL_TICKS = 200


@inlined
def sought(me: Deliberator, goal: int) -> int:
    """The quality that a thing must be believed to have to serve a goal."""
    if goal >= Goal.NEED:
        return me.s.seeks[me.s.kind[me.row], goal - Goal.NEED]
    return Quality.SAFE if goal == Goal.SAFETY else Quality.INTERESTING


@inlined
def is_unavailable(lead: KnownThing) -> bool:
    return lead.empty and lead.age < REFILL_TICKS


@compiled
def _has_way_to(me: Deliberator, lead: KnownThing) -> bool:
    return can_reach(me.s, me.thread, me.row, me.position, confine(me.s, unpack(lead.place)))


@inlined
def _has_visited(me: Deliberator, lead: KnownThing) -> bool:
    """A trace that is sensed now may lead somewhere new."""
    if lead.who < 0 and is_sensed(me, lead.who):
        return False
    at = find_memory(me.s, me.k, lead.who, False)
    return at != NO_MEMORY and me.s.memories[me.k, at].outcome != Status.NONE


@compiled
def appeal(me: Deliberator, lead: KnownThing, goal: int) -> float:
    """How strongly a lead is believed to serve a goal, less the harm expected of it. Cut off, not at all."""
    if lead.source == OptionSource.SAFE_PLACE:
        return 1.0 if goal == Goal.SAFETY and _has_way_to(me, lead) else 0.0
    if goal != Goal.SAFETY and lead.barred:
        return 0.0
    if goal >= Goal.NEED and is_unavailable(lead) and not lead.in_use:
        return 0.0
    strength = worth(me.s, me.k, lead.who, lead.kind, sought(me, goal))
    if strength == 0 or (goal >= Goal.NEED and has_left(me, goal - Goal.NEED, unpack(lead.place))):
        return 0.0
    if goal == Goal.CURIOSITY and _has_visited(me, lead):
        return 0.0
    return strength if _has_way_to(me, lead) else 0.0


@compiled
def generate_need_goals(me: Deliberator) -> None:
    s = me.s
    for need in range(s.stage.shape[1]):
        pressing = s.stage[me.row, need] != Threshold.CONTENT
        priority = max(1 - need_value(s, me.row, need), FAINTEST) if pressing else 0.0
        s.priorities[me.m, Goal.NEED + need] = priority


@inlined
def _is_curious(me: Deliberator) -> bool:
    for at in range(me.s.belief_count[me.k]):
        if me.s.beliefs[me.k, at].that == Quality.INTERESTING:
            return True
    return False


@compiled
def generate_curiosity_goal(me: Deliberator) -> None:
    interest = 0.0
    for at in range(len(me) if _is_curious(me) else 0):
        interest = max(interest, appeal(me, me[at], Goal.CURIOSITY))
    me.s.priorities[me.m, Goal.CURIOSITY] = max(
        MOST_CURIOUS * interest, held_priority(me.s, me.row, me.m, Goal.CURIOSITY)
    )


@compiled
def has_concerns(me: Deliberator) -> bool:
    """Whether there is any reason to search its memory: a goal, or a belief that could raise curiosity."""
    s, highest = me.s, 0.0
    for goal in range(Goal.CURIOSITY, s.priorities.shape[1]):
        highest = max(highest, s.priorities[me.m, goal])
    # A threat that is about to take the focus is planned for only on the next tick.
    fear = s.priorities[me.m, Goal.SAFETY]
    return highest > fear or (fear > 0 and s.focus[me.m].goal == Goal.SAFETY) or _is_curious(me)


@compiled
def is_critical(me: Deliberator, goal: int) -> bool:
    return me.is_need(goal) and me.s.stage[me.row, goal - Goal.NEED] >= Threshold.CRITICAL


@compiled
def _is_about_to_kill(me: Deliberator, goal: int) -> bool:
    return is_critical(me, goal) and me.s.fatal[me.s.kind[me.row], goal - Goal.NEED]


@compiled
def is_dying(me: Deliberator) -> bool:
    """Whether any need is about to kill."""
    for need in range(me.s.stage.shape[1]):
        if _is_about_to_kill(me, Goal.NEED + need):
            return True
    return False


@inlined
def _prospect(me: Deliberator, goal: int) -> int:
    return me.s.prospects[me.m, goal] if goal < me.s.prospects.shape[1] else Prospect.NONE


@compiled
def _can_wait(me: Deliberator, goal: int) -> bool:
    """A need that nothing known would meet now gives way to other goals, until it is about to kill."""
    if not me.is_need(goal) or _is_about_to_kill(me, goal) or _prospect(me, goal) == Prospect.PLANNABLE:
        return False
    for lead in me:
        if not is_unavailable(lead) and appeal(me, lead, goal) > 0:
            return False
    return True


@inlined
def _runs_low(me: Deliberator, need: int) -> bool:
    """Whether a need is nearer to being critical than to its trigger."""
    s, row = me.s, me.row
    thresholds = need_trait(s, row, need, OfNeed.TRIGGER) + need_trait(s, row, need, OfNeed.CRITICAL)
    return need_value(s, row, need) < thresholds / 2


@compiled
def _yields_to_survival(me: Deliberator, goal: int) -> bool:
    """A need that can't kill may stand at 0 for good, and would then outrank one that can to the end."""
    s, present = me.s, me.s.focus[me.m].goal
    if not me.is_need(goal) or s.fatal[s.kind[me.row], goal - Goal.NEED]:
        return False
    for need in range(0 if goal == present else s.stage.shape[1]):
        if s.fatal[s.kind[me.row], need] and s.stage[me.row, need] != Threshold.CONTENT:
            if (Goal.NEED + need == present or _runs_low(me, need)) and not _can_wait(me, Goal.NEED + need):
                return True
    return is_dying(me)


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
            can_wait = _can_wait(me, goal)
            if can_wait and _prospect(me, goal) == Prospect.SPOKEN_FOR:
                continue
            if goal == Goal.CURIOSITY or can_wait or _yields_to_survival(me, goal):
                priority -= 1
            if priority > highest:
                best, highest = goal, priority
    return best
