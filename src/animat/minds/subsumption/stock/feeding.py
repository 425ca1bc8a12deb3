"""Modules that handle things, feel hunger and eat."""

from typing import Any

from animat.behaviors.agent import Agent
from animat.behaviors.other import Other
from animat.core.vec import Vec
from animat.minds.subsumption.modules import Named, module


@module(inputs={"thing": Other}, outputs={"heading": Vec})
def PickUp(me: Agent, ports: Any) -> None:
    """Heads for a thing that it has room for, and takes it once it is within reach."""
    thing = ports.thing
    if thing is not None and 0 < thing.bulk <= me.room and not thing.empty:
        if me.can_touch(thing):
            me.pick_up(thing)
        ports.heading = me.offset(thing)


@module(inputs={"thing": Other}, outputs={"done": bool})
def PutDown(me: Agent, ports: Any) -> None:
    """Puts a thing that it holds on the ground."""
    thing = ports.thing
    if thing is not None and me.holds(thing):
        me.put_down(thing)
        ports.done = True


@module(outputs={"food": Other, "junk": Other})
def Eatable(me: Agent, ports: Any) -> None:
    """A nose for what it holds."""
    for thing in me.contents():
        if me.taste(thing) > 0:
            ports.food = thing
        else:
            ports.junk = thing


@module(
    inputs={"meal": float},
    outputs={"hungry": bool},
    state={"craving": False},
    settings={"need": Named("need", "sustenance"), "below": 0.5, "until": 0.8},
)
def Feelings(me: Agent, ports: Any) -> None:
    """Is hungry from when a need falls `below` one level, `until` a meal takes it to another."""
    level = me.need(ports.need)
    if level < ports.below:
        ports.craving = True
    elif ports.meal is not None and level >= ports.until:
        ports.craving = False
    ports.hungry = ports.craving


@module(inputs={"food": Other, "hungry": bool}, outputs={"eating": bool})
def Eat(me: Agent, ports: Any) -> None:
    """When hungry, eats food that it holds."""
    food = ports.food
    if food is not None and ports.hungry and me.holds(food):
        me.eat(food)
        ports.eating = True


# Nothing reads `level`, but the nets in snapshots of format 1 have a cell for it.
@module(outputs={"meal": float}, state={"level": 1}, settings={"need": Named("need", "sustenance")})
def Eaten(me: Agent, ports: Any) -> None:
    """Senses a meal for a need, and says how much it gave."""
    intake = me._s.intake[me._row, me._need(ports.need)]
    if intake.ate:
        ports.meal = intake.amount
