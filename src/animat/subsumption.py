"""Brooks's subsumption architecture: build a `Net` from these modules and your own."""

from animat.minds.subsumption.datatypes import data_type
from animat.minds.subsumption.intention import Intention
from animat.minds.subsumption.modules import Named, Queue, module
from animat.minds.subsumption.net import Layer, Net
from animat.minds.subsumption.stock.feeding import Eat, Eatable, Eaten, Feelings, PickUp, PutDown
from animat.minds.subsumption.stock.moving import Act, Avoid, MoveAction, Nearest, Wander
from animat.minds.subsumption.stock.remembering import Memory, PathPlan

__all__ = [
    "Act",
    "Avoid",
    "Eat",
    "Eatable",
    "Eaten",
    "Feelings",
    "Intention",
    "Layer",
    "Memory",
    "MoveAction",
    "Named",
    "Nearest",
    "Net",
    "PathPlan",
    "PickUp",
    "PutDown",
    "Queue",
    "Wander",
    "data_type",
    "module",
]
