"""The three executables of torchlight that need code."""

import math

import animat
from animat.keylock import Neuron


@animat.behavior
def tend_torch(me: animat.Agent, neuron: Neuron) -> None:
    """The light reaches furthest at noon."""
    time = neuron.key("time")
    if time is not None:
        me.traits.sight = 19 - 11 * math.cos(time.get("value") * math.pi / 12)


@animat.behavior
def betray(me: animat.Agent, neuron: Neuron) -> None:
    villager = neuron.key("villager")
    victim = None if villager is None else villager.who
    if victim is not None:
        deed = neuron.make("double_cross")
        deed.say("faction", "Millers" if victim.is_a("Miller") else "Fishers")
        deed.set("weakness", 1 - me.need("vigor"))
        deed.copy()
        neuron.make("wary")
        me.signal("double_cross", victim.id)


@animat.behavior
def plot_ambush(me: animat.Agent, neuron: Neuron) -> None:
    """The weaker the player was, the more of the wronged faction dare to come."""
    deed, encounter = neuron.key("double_cross"), neuron.key("encounter")
    if deed is not None and encounter is not None:
        ambush = neuron.make("ambush")
        ambush.set("faction", deed.get("faction"))
        ambush.set("size", 2 + round(6 * deed.get("weakness")))
        ambush.place = encounter.place
        neuron.finish()
