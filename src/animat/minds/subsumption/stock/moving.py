"""Modules that sense, steer and act."""

from typing import Any

from animat.behaviors.agent import Agent
from animat.behaviors.other import Other
from animat.core.vec import Vec
from animat.minds.subsumption.intention import Intention
from animat.minds.subsumption.modules import Named, module

# Milliseconds add up with rounding, which must not cost a whole tick.
INSTANT = 1e-3


@module(outputs={"offset": Vec, "thing": Other}, settings={"of": Named("template")})
def Nearest(me: Agent, ports: Any) -> None:
    """Senses the closest thing in sight, or the closest of one template."""
    thing = me.nearest(ports.of)
    if thing is not None:
        ports.offset, ports.thing = me.offset(thing), thing


@module(inputs={"offset": Vec}, outputs={"heading": Vec}, settings={"strength": 2})
def Avoid(me: Agent, ports: Any) -> None:
    """Points the opposite way, the more strongly the shorter its input. From zero, any way is away."""
    offset = ports.offset
    if offset is not None:
        away = -offset.unit() if offset else Vec(1).rotated(me.uniform(0, 360))
        ports.heading = away * (ports.strength / (1 + offset.length))


@module(outputs={"heading": Vec}, state={"way": Vec, "due": 0}, settings={"every": 1000})
def Wander(me: Agent, ports: Any) -> None:
    """Heads at full speed in a direction that it draws anew every so many milliseconds."""
    now = me.seconds * 1000
    if now + INSTANT >= ports.due:
        ports.way = Vec(1).rotated(me.uniform(0, 360))
        on_schedule = ports.due > 0 and now < ports.due + ports.every
        ports.due = (ports.due if on_schedule else now) + ports.every
    ports.heading = ports.way * me.speed


@module(inputs={"heading": Vec})
def MoveAction(me: Agent, ports: Any) -> None:
    """Steps along its input. With none, the creature stands."""
    heading = ports.heading
    if heading is not None:
        me.move(heading)


@module(inputs={"intention": Intention}, state={"engaged": False})
def Act(me: Agent, ports: Any) -> None:
    """Does what a mind intends, and stops that action once the intention no longer arrives."""
    intention, engaged = ports.intention, False
    if intention is not None:
        intention.carry_out(me)
        engaged = intention.needs_legs
    if ports.engaged and not engaged and me.busy and not me.legs_decided:
        me.stop()
    ports.engaged = engaged
