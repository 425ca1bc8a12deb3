"""Every number that describes an individual is a trait, built in or named by the user.

A trait that is the same for all members of each template is kept once, with the template. It gets a
column of its own only when it varies, mutates or is set.
"""

from functools import cached_property

import numpy as np

from animat.core.columns import Role, column, records
from animat.core.entities import NO_ROW, Entities, random_key
from animat.core.hints import rarely
from animat.core.jit import Code, compiled, inlined
from animat.core.random import Stream, fork, normal
from animat.model.object_traits import ObjectTraits
from animat.model.sampler import Recipe, SamplerColumns, clamp_to, sample

SHARED = -1


class Trait(Code):
    SPEED = 0
    SIGHT = 1
    CONE = 2
    REACH = 3
    LIFESPAN = 4
    VALUE = 5
    PORTIONS = 6
    REGROW = 7
    TAKES = 8
    BREED_EVERY = 9
    BREED_ABOVE = 10
    BREED_COST = 11
    MIND = 12  # the first of five for a mind's own settings
    NEED = 17  # the first of PER_NEED for each need; then come the stimuli's, and the user's


class OfNeed(Code):
    DECAY = 0
    TRIGGER = 1
    CRITICAL = 2


class OfStimulus(Code):
    THRESHOLD = 0
    INTENSITY = 1


PER_NEED, PER_STIMULUS = len(OfNeed), len(OfStimulus)


class Traits(Entities, SamplerColumns):
    recipes = records(Recipe, "templates", "traits", doc="how each trait starts", role=Role.MODEL)
    mutates = column(np.bool_, "templates", doc="some trait of its children varies", role=Role.MODEL)
    trait_slot = column(
        np.int32, "traits", doc="its column in `own`, or SHARED", below="own_traits", least=SHARED
    )
    own = column(np.float64, "entities", "own_traits", doc="the traits that differ between individuals")

    @cached_property
    def object_traits(self) -> ObjectTraits:
        return ObjectTraits()


@inlined
def trait(s: Traits, row: int, which: int) -> float:
    slot = s.trait_slot[which]
    return float(s.recipes[s.kind[row], which].first if slot == SHARED else s.own[row, slot])


@inlined
def need_trait(s: Traits, row: int, need: int, which: int) -> float:
    return trait(s, row, Trait.NEED + PER_NEED * need + which)


@inlined
def init_traits(s: Traits, row: int, parent: int) -> None:
    """Draw a newcomer's traits, or inherit them from the row `parent`."""
    if parent != NO_ROW and not s.mutates[s.kind[row]]:
        for slot in range(s.own.shape[1]):
            s.own[row, slot] = s.own[parent, slot]
    else:
        rarely()
        _draw_traits(s, row, parent)


@compiled
def _draw_traits(s: Traits, row: int, parent: int) -> None:
    key = random_key(s, row, Stream.TRAITS)
    for which in range(len(s.trait_slot)):
        slot, how = s.trait_slot[which], s.recipes[s.kind[row], which]
        if slot == SHARED:
            continue
        if parent == NO_ROW:
            s.own[row, slot] = sample(s, how, fork(key, which))
        elif how.mutation > 0:
            s.own[row, slot] = clamp_to(how, s.own[parent, slot] + how.mutation * normal(key, which))
        else:
            s.own[row, slot] = s.own[parent, slot]


def allocate_trait_columns(s: Traits, traits: list[int]) -> None:
    """Give each of these traits a column, holding the value that everyone had so far."""
    shared = [which for which in dict.fromkeys(traits) if s.trait_slot[which] == SHARED]
    if shared:
        first = s.sizes["own_traits"]
        s.resize(own_traits=first + len(shared))
        s.trait_slot[shared] = np.arange(first, first + len(shared))
        s.own[: s.entities, first:] = s.arrays["recipes"]["first"][:, shared][s.kind[: s.entities]]
