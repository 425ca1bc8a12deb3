"""Knowing when to give up on prey."""

from animat.body.actions import Status
from animat.body.food import FoodKind
from animat.core.jit import compiled, inlined
from animat.knowledge.memories import NO_MEMORY, find_memory, unpack
from animat.minds.deliberative.state import Deliberation, Deliberator, OptionSource
from animat.model.traits import Trait, trait
from animat.space.bounds import offset

# How far it runs, in sight radii, before it asks whether it is gaining, and how often it then asks.
LONG_CHASE, TICKS_BETWEEN_DOUBTS = 8.0, 16
# Prey that draws away at this share of the hunter's speed is not being caught up with.
KEEPING_AHEAD = 0.95


@inlined
def doubts_chase(s: Deliberation, row: int, m: int) -> bool:
    """Whether it is time to reconsider a plan, under way, to get something that is in sight."""
    ticks = s.tick - s.plan[m].tick
    if ticks % TICKS_BETWEEN_DOUBTS or s.food_kind[s.plan_options[m, 0].kind] != FoodKind.PREY:
        return False
    return ticks * trait(s, row, Trait.SPEED) > LONG_CHASE * trait(s, row, Trait.SIGHT)


@compiled
def give_up_hopeless_chase(me: Deliberator) -> None:
    s, quarry = me.s, me.s.plan_options[me.m, 0]
    if s.plan[me.m].underway and quarry.source == OptionSource.PERCEPT and doubts_chase(s, me.row, me.m):
        at = find_memory(s, me.k, quarry.who, False)
        if at != NO_MEMORY:
            memory = s.memories[me.k, at]
            ahead = offset(s, me.position, unpack(memory.place)).unit()
            if unpack(memory.velocity).dot(ahead) >= KEEPING_AHEAD * me.trait(Trait.SPEED):
                memory.outcome = Status.FAILED


@compiled
def has_given_up(me: Deliberator, who: int, kind: int) -> bool:
    """Whether it is prey that the creature remembers failing to catch."""
    if who < 0 or me.s.food_kind[kind] != FoodKind.PREY:
        return False
    at = find_memory(me.s, me.k, who, False)
    return at != NO_MEMORY and me.s.memories[me.k, at].outcome == Status.FAILED
