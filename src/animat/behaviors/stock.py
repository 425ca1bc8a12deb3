"""The behaviors that every scenario can name. They use only what any user's behavior can."""

from animat.behaviors.agent import Agent
from animat.behaviors.functions import behavior

STROLL_TICKS = 8, 24


@behavior
def wander(me: Agent) -> None:
    """Stroll in straight legs, turning by up to a right angle between them, or further at an edge."""
    if not me.busy and me.speed > 0:
        leg = me.heading.rotated(me.uniform(-90, 90)) * (me.speed * me.uniform(*STROLL_TICKS))
        blocked = me.offset_to(me.position + leg).length < leg.length / 4
        me.go_to(me.position + (-leg if blocked else leg))
