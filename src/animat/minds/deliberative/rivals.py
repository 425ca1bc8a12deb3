"""Counts the others in sight that are going for the same thing, and will get to it first."""

from animat.body.actions import Verb
from animat.body.food import FoodKind, portions_left, takes_time
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import read
from animat.knowledge.crowds import would_see
from animat.minds.deliberative.state import Deliberation, Deliberator, OptionSource
from animat.model.traits import Trait, trait
from animat.space.bounds import offset
from animat.space.occupants import nearby
from animat.space.places import ALL_LAYERS

# What is still hoped of a thing that rivals will use up, and of one that they will be using.
OUTRUN, CROWDED = 0.05, 0.6
TICKS_BETWEEN_LOOKS = 8


@inlined
def watches_rivals(s: Deliberation, row: int, m: int) -> bool:
    """Whether it is time to see who else has set out. Those who chose on the same tick show on the next."""
    ticks = s.tick - s.plan[m].tick
    is_stock = s.food_kind[s.plan_options[m, 0].kind] == FoodKind.STOCK
    return is_stock and (ticks == 1 or (ticks % TICKS_BETWEEN_LOOKS == 0 and s.progress[row] == 0))


@compiled
def _standing(s: Deliberation, row: int, thing: int) -> tuple[int, float, int]:
    """Lower for the one that will have it sooner."""
    using = s.progress[row] if s.verb[row] == Verb.EAT and s.target[row] == s.id[thing] else 0
    distance = offset(s, read(s.position, row), read(s.position, thing)).length
    return -int(using), distance / max(trait(s, row, Trait.SPEED), 1e-9), int(s.id[row])


@compiled
def count_rivals(me: Deliberator) -> None:
    """Lower the `share` of each lead in sight that others are ahead for."""
    s, found, stocks = me.s, me.s.found[me.thread], 0
    for lead in me:
        stocks += lead.source == OptionSource.PERCEPT and s.food_kind[lead.kind] == FoodKind.STOCK
    for at in range(nearby(s, me.position, me.trait(Trait.SIGHT), ALL_LAYERS, found) if stocks else 0):
        other = found[at]
        if s.verb[other] == Verb.EAT and would_see(s, me.row, other):
            for lead in me:
                if lead.who == s.target[other] and lead.source == OptionSource.PERCEPT:
                    thing = living_row(s, lead.who)
                    lead.rivals += _standing(s, other, thing) < _standing(s, me.row, thing)
    for lead in me:
        thing = living_row(s, lead.who) if lead.rivals else NO_ROW
        if thing == NO_ROW or s.food_kind[lead.kind] != FoodKind.STOCK:
            lead.rivals = 0
        elif s.users[lead.kind] and s.verb[me.row] == Verb.EAT and s.target[me.row] == lead.who:
            lead.rivals = 0  # it has its claim
        elif lead.rivals >= portions_left(s, thing):
            lead.share *= OUTRUN
        elif takes_time(s, thing) and not s.users[lead.kind]:
            lead.share *= CROWDED
        else:
            lead.rivals = 0
