"""What a scenario's action does to the world once its time is up. All of it happens, or none."""

from animat.body.births import create_at
from animat.body.containers import transfer
from animat.body.death import Cause, kill
from animat.body.food import FoodKind, is_empty, take_portion
from animat.body.needs import change_need
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, kernel
from animat.minds.deliberative.plans.holdings import is_equipped_for, nth_held, room_in
from animat.minds.deliberative.plans.search import ANYWHERE, TermRecord
from animat.minds.deliberative.plans.state import Holding, Planner, Plans, StepStage, planner_at
from animat.model.sampler import clamp_to


@kernel
def count_products(s: Plans) -> None:
    for kind in range(len(s.products)):
        s.products[kind] = 0
    for row in s.finishing[: s.finishers]:
        me = planner_at(s, row)
        for at in range(me.rule(me.step.rule).own_terms):
            term = s.rule_terms[me.r, me.step.rule, at]
            if s.resource[me.r, term.quantity].holding == Holding.THING:
                s.products[s.resource[me.r, term.quantity].which] += int(max(term.change, 0.0))


@compiled
def _make(me: Planner, kind: int) -> None:
    """What does not fit in its hands is left at its feet."""
    thing = create_at(me.s, kind, me.position)
    if thing != NO_ROW and me.s.bulk[kind] <= room_in(me.s, me.row):
        transfer(me.s, thing, me.row)


@compiled
def _apply(me: Planner, term: TermRecord) -> None:
    s, resource = me.s, me.s.resource[me.r, term.quantity]
    if resource.holding == Holding.NEED:
        change_need(s, me.row, resource.which, term.change)
    elif resource.holding == Holding.NUMBER:
        limits = s.recipes[s.kind[me.row], resource.which]
        s.own[me.row, s.trait_slot[resource.which]] = clamp_to(limits, me.trait(resource.which) + term.change)
    elif resource.holding == Holding.CHOICE:
        if term.change > 0:
            s.own[me.row, s.trait_slot[resource.which]] = resource.value
    else:
        for _ in range(int(-term.change)):
            thing = nth_held(s, me.row, resource.which, 0)
            if thing != NO_ROW:
                transfer(s, thing, NO_ROW)
                kill(s, thing, Cause.REMOVED, NOBODY)
        for _ in range(int(term.change)):
            _make(me, resource.which)


@compiled
def _perform(me: Planner) -> None:
    s, step, rule = me.s, me.step, me.rule(me.step.rule)
    site = living_row(s, step.site)
    if not (s.alive[me.row] and is_equipped_for(me, step.rule)):
        return
    if step.site != ANYWHERE:
        if site == NO_ROW or is_empty(s, site):
            return
        if s.interest[me.r, rule.interest].used_up:
            kill(s, site, Cause.REMOVED, NOBODY)
        elif s.food_kind[s.kind[site]] == FoodKind.STOCK:
            take_portion(s, me.row, site)
    for gains in range(2):
        for at in range(rule.own_terms):
            term = s.rule_terms[me.r, step.rule, at]
            if term.change and (term.change > 0) == gains:
                _apply(me, term)
    me.agenda.progress = StepStage.PERFORMED


@kernel
def perform_work(s: Plans) -> None:
    """There must be rows for the `products`."""
    for row in s.finishing[: s.finishers]:
        _perform(planner_at(s, row))
