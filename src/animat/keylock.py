"""The key-lock mind: build a `Mind`, and reach a creature's keys from the game with `neuron`."""

from animat.minds.keylock.design import Mind
from animat.minds.keylock.explanation import HeldKey
from animat.minds.keylock.handle import Key, Neuron
from animat.minds.keylock.neuron import EntityNeuron, design, neuron
from animat.minds.keylock.spec import FOREVER

__all__ = ["FOREVER", "EntityNeuron", "HeldKey", "Key", "Mind", "Neuron", "design", "neuron"]
