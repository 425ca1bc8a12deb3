"""How much of each resource a creature has, and what planners have booked of what others could use."""

from animat.body.needs import need_value
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined
from animat.minds.deliberative.plans.search import TOLERANCE
from animat.minds.deliberative.plans.state import Doing, Holding, Planner, Plans, StepRecord


@inlined
def contents_count(s: Plans, container: int) -> int:
    return s.stock[container, 0].count if s.capacity[s.kind[container]] else 0


@inlined
def content(s: Plans, container: int, at: int) -> int:
    """The row of one thing that a container held as the phase began, or NO_ROW if it has left since."""
    thing = s.stocked[0, s.stock[container, 0].first + at]
    return thing if s.alive[thing] and s.holder[thing, 0] == s.id[container] else NO_ROW


@compiled
def count_held(s: Plans, container: int, kind: int) -> int:
    count = 0
    for at in range(contents_count(s, container)):
        thing = content(s, container, at)
        count += thing != NO_ROW and s.is_a[s.kind[thing], kind]
    return count


@compiled
def nth_held(s: Plans, container: int, kind: int, number: int) -> int:
    """The row of one of the things of a template in a container, counted from 0, or NO_ROW."""
    for at in range(contents_count(s, container)):
        thing = content(s, container, at)
        if thing != NO_ROW and s.is_a[s.kind[thing], kind]:
            if number == 0:
                return thing
            number -= 1
    return NO_ROW


@inlined
def room_in(s: Plans, container: int) -> int:
    return s.capacity[s.kind[container]] - s.stock[container, 0].load if s.capacity[s.kind[container]] else 0


@compiled
def amount_of(me: Planner, number: int) -> float:
    resource = me.s.resource[me.r, number]
    if resource.holding == Holding.THING:
        return count_held(me.s, me.row, resource.which)
    if resource.holding == Holding.NEED:
        return need_value(me.s, me.row, resource.which)
    value = me.trait(resource.which)
    return value if resource.holding == Holding.NUMBER else 1.0 if value == resource.value else 0.0


@compiled
def is_equipped_for(me: Planner, rule: int) -> bool:
    for at in range(me.rule(rule).terms):
        term = me.s.rule_terms[me.r, rule, at]
        if term.least > 0 and amount_of(me, term.quantity) < term.least - TOLERANCE:
            return False
    return True


@compiled
def is_anothers(me: Planner, site: int) -> bool:
    owner = me.s.usage[site].owner
    return owner != NOBODY and owner != me.s.id[me.row] and living_row(me.s, owner) != NO_ROW


@compiled
def book(me: Planner, step: StepRecord, times: int) -> None:
    """Let other planners know that it will do a step this many more times, or if negative, fewer."""
    s, rule, site = me.s, me.rule(step.rule), living_row(me.s, step.site)
    if site == NO_ROW or rule.doing == Doing.STORE:
        return
    if rule.doing == Doing.TAKE and s.is_depot[s.kind[site]] and not s.is_a[s.kind[site], rule.thing]:
        s.outgoing[s.depot[site], s.good_of[rule.thing]] += times
    else:
        s.usage[site].booked += times
