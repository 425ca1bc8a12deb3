"""The behaviors that every scenario can name."""

from animat.behaviors.agent import Agent
from animat.behaviors.functions import behavior
from animat.behaviors.legs import check_speed
from animat.space.bounds import rebound

STROLL_TICKS = 8, 24


@behavior
def wander(me: Agent) -> None:
    """Stroll in legs, turning by up to a right angle between them. It rebounds from edges and walls."""
    check_speed(me._s, me._row)
    if not me.busy and me.speed > 0:
        leg = me.heading.rotated(me.uniform(-90, 90)) * (me.speed * me.uniform(*STROLL_TICKS))
        end = me.toward(rebound(me._s, me.position + leg))
        stuck = me.offset_to(end).length < leg.length / 4
        me.go_to(me.toward(rebound(me._s, me.position - leg)) if stuck else end)
