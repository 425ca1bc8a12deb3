"""All the columns of a world, and filling those that come from its model."""

import math

from animat.behaviors.turns import Turns
from animat.body import containers, food, needs
from animat.body.physics import Steered
from animat.knowledge import beliefs, memories, perception
from animat.minds.deliberative import state as deliberation
from animat.minds.keylock.state import KeyLocks
from animat.minds.subsumption.state import Nets
from animat.model.model import Model
from animat.senses import organs, sight


class State(deliberation.Deliberation, KeyLocks, Nets, Turns, Steered):
    """Each base, and each of theirs, declares the columns of one concern."""


def build_state(model: Model, workers: int) -> State:
    s, world = State(workers=workers), model.scenario.world
    (s.width, s.height), s.wraps, s.seed = world.size, world.wrap, world.seed
    s.tiles_across, s.tiles_down = map(math.ceil, world.size)
    s.tick_seconds = world.tick_seconds
    model.configure(s)
    for part in (needs, food, containers, sight, organs, beliefs, memories, perception, deliberation):
        part.configure(s, model)
    return s
