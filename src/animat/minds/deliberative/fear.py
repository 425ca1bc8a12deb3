"""The safety goal: which threats send a creature fleeing, and when the flight is over."""

from animat.core.entities import NOBODY
from animat.core.jit import compiled
from animat.core.random import STEADY, wins_tie
from animat.knowledge.memories import NO_MEMORY, Episode, find_memory, unpack
from animat.minds.deliberative.appraisal import comes_too_late, travel_ticks
from animat.minds.deliberative.goals import is_critical, is_dying
from animat.minds.deliberative.recall import approaches, threat_priority
from animat.minds.deliberative.state import Deliberator, Goal, KnownThing, Note, can_walk
from animat.model.traits import Trait
from animat.senses.sight import can_see
from animat.space.bounds import confine, offset
from animat.space.lines import in_sight

# The share of its berth to which it lets a threat come, if it lets it into sight at all.
TOO_CLOSE = 0.5
# In sight radii: the lead that it wants on a pursuer, and how far it runs from one that it no longer sees.
SAFE_LEAD, BLIND_RUN = 1.5, 2.0
# After a flight, signs alone don't start another for as long as it takes to walk this many sight radii.
RESPITE = 3.0
# In sight radii: a flight, the way back, and a margin.
THERE_AND_BACK = 3.0


@compiled
def _is_at_last_gasp(me: Deliberator) -> bool:
    """Whether a need would kill it before it could flee and come back."""
    for goal in range(Goal.NEED, Goal.NEED + me.s.stage.shape[1]):
        if is_critical(me, goal) and comes_too_late(me, goal, travel_ticks(me, THERE_AND_BACK * me.sight)):
            return True
    return False


@compiled
def _is_alarming(me: Deliberator, lead: KnownThing, distance: float) -> bool:
    """One in need puts up with more. What it doesn't flee still counts in the risk of its options."""
    s, focus, plan, speed = me.s, me.s.focus[me.m], me.s.plan[me.m], me.trait(Trait.SPEED)
    if not me.in_need:
        return True
    if is_dying(me):
        if _is_at_last_gasp(me):
            return False
        closing = unpack(lead.velocity).dot(offset(s, unpack(lead.place), me.position).unit())
        return closing > 0 and distance * max(speed, closing) < TOO_CLOSE * me.sight * closing
    if plan.underway and plan.desperate and s.plan_threat[me.m].who == lead.who and not approaches(me, lead):
        return False
    if lead.who < 0:
        return not (focus.shaken and (s.tick - focus.since) * speed < RESPITE * me.sight)
    return lead.berth == 1 or distance < TOO_CLOSE * lead.berth * me.sight


@compiled
def _is_on_its_heels(me: Deliberator, threat: int) -> bool:
    """Whether a threat, by the memory of it, is behind its back or is coming on from just out of sight."""
    s, at = me.s, find_memory(me.s, me.k, threat, False)
    if threat <= 0 or at == NO_MEMORY or s.memories[me.k, at].episode == Episode.MISSING:
        return False
    memory, sight = s.memories[me.k, at], me.trait(Trait.SIGHT)
    age, velocity = s.tick - memory.tick, unpack(memory.velocity)
    place = confine(s, unpack(memory.place) + velocity * age)
    way = offset(s, place, me.position)
    is_coming = velocity.dot(way) > 0.5 * velocity.length * way.length
    pursues = is_coming and age * me.trait(Trait.SPEED) < BLIND_RUN * sight and not is_dying(me)
    near = way.length < (SAFE_LEAD if pursues else 1.0) * sight
    return near and not can_see(s, me.row, place) and in_sight(s, me.position, place)


@compiled
def generate_safety_goal(me: Deliberator) -> None:
    """It is about the most dangerous thing in sight, and lasts until the flight from it has an outcome."""
    s, focus = me.s, me.s.focus[me.m]
    priority, nearest, threat = 0.0, 0.0, NOBODY
    for lead in me:
        if lead.danger > 0:
            distance = offset(s, me.position, unpack(lead.place)).length
            if not _is_alarming(me, lead, distance):
                s.alert[me.row] |= lead.who > 0  # it keeps an eye on it
                continue
            is_nearer = distance < nearest or (
                distance == nearest and wins_tie(s.seed, STEADY, s.id[me.row], lead.who, threat)
            )
            if threat_priority(lead) > priority or (threat_priority(lead) == priority and is_nearer):
                priority, nearest, threat = threat_priority(lead), distance, lead.who
    fleeing = focus.goal == Goal.SAFETY and s.plan[me.m].underway and s.plan[me.m].goal == Goal.SAFETY
    if fleeing and s.plan_options[me.m, 0].notes & Note.SHELTER:
        fleeing, s.alert[me.row] = False, True  # a stay has no outcome to end it, so it keeps watch
    if threat == NOBODY and focus.goal == Goal.SAFETY:
        if (fleeing and not _is_at_last_gasp(me)) or focus.since == s.tick - 1:
            return
        if can_walk(s, me.row) and _is_on_its_heels(me, focus.threat):
            return
    s.priorities[me.m, Goal.SAFETY], focus.threat = priority, threat
