"""The behaviors that every scenario can name."""

from animat.behaviors.agent import Agent
from animat.behaviors.functions import behavior

STROLL_TICKS = 8, 24


@behavior
def wander(me: Agent) -> None:
    """Stroll in legs, turning by up to a right angle between them, or further at an edge or a wall."""
    me._check_speed()
    if not me.busy and me.speed > 0:
        leg = me.heading.rotated(me.uniform(-90, 90)) * (me.speed * me.uniform(*STROLL_TICKS))
        end = me.toward(me.position + leg)
        me.go_to(me.toward(me.position - leg) if me.offset_to(end).length < leg.length / 4 else end)
