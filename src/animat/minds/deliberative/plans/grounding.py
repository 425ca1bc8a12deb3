"""Makes a search problem of a repertoire and shortlisted sites: an operator for each rule at each site."""

import numpy as np

from animat.core.jit import compiled
from animat.core.vec import Vec
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.plans.search import ANYWHERE, NO_INDEX, OperatorRecord, ticks_between
from animat.minds.deliberative.plans.state import Absence, Doing, Plans, RejectionRecord

# The id of the site that stands in for a sort of which none can be used, so that the search can name it.
NO_SITE = -1


@compiled
def set_holding(s: Plans, r: int, number: int, amount: float) -> None:
    """A search counts from zero, so a trait that is below that is shifted."""
    resource, quantity = s.resource[r, number], s.quantity[number]
    s.debt[number] = max(-amount, 0.0)
    quantity.have, quantity.bulk = max(amount, 0.0), resource.bulk
    quantity.most = max(resource.most + s.debt[number], quantity.have)


@compiled
def add_operator(s: Plans, r: int, rule: int, times: int, who: int, kind: int, place: Vec) -> OperatorRecord:
    operator = s.operator[s.all_operators]
    operator.rule, operator.site, operator.kind, operator.terms = rule, who, kind, s.rule[r, rule].terms
    operator.cost = s.rule[r, rule].ticks * times
    pack(operator.place, place)
    for at in range(operator.terms):
        term, declared = s.operator_terms[s.all_operators, at], s.rule_terms[r, rule, at]
        term.quantity, term.change = declared.quantity, declared.change * times
        term.least = declared.least * times + s.debt[declared.quantity] if declared.least > 0 else 0.0
    s.all_operators += 1
    return operator


@compiled
def add_operators(s: Plans, r: int, rule: int) -> None:
    n = s.rule[r, rule].interest
    if n == NO_INDEX:
        add_operator(s, r, rule, 1, ANYWHERE, 0, Vec(0.0, 0.0, 0.0))
        return
    for at in range(max(s.shortlisted[n], int(not s.interest[r, n].to_take))):
        site = s.shortlist[n, at]
        operator = add_operator(s, r, rule, 1, site.who, site.kind, unpack(site.place))
        operator.cost *= 1 + site.queue
        if site.quantity != NO_INDEX:
            term = s.operator_terms[s.all_operators - 1, operator.terms]
            term.quantity, term.least, term.change = site.quantity, 1.0, -1.0
            operator.terms += 1


@compiled
def ground(s: Plans, r: int) -> None:
    """Add the ordinary operators. A site that can run out has a quantity for its stock."""
    s.quantities = s.renewables = s.repertoire[r].resources
    for n in range(s.repertoire[r].interests):
        if not s.shortlisted[n]:
            none = s.shortlist[n, 0]
            none.who, none.kind, none.stock, none.queue = NO_SITE, 0, 0.0, 0.0
            pack(none.place, Vec(0.0, 0.0, 0.0))
        for at in range(max(s.shortlisted[n], int(not s.interest[r, n].to_take))):
            site = s.shortlist[n, at]
            site.quantity = NO_INDEX if site.stock == np.inf else s.quantities
            if site.quantity != NO_INDEX:
                quantity = s.quantity[s.quantities]
                quantity.have, quantity.most, quantity.bulk = site.stock, site.stock, 0.0
                s.quantities += 1
    s.all_operators = 0
    for rule in range(s.repertoire[r].rules):
        if s.rule[r, rule].doing <= Doing.TAKE:
            add_operators(s, r, rule)
    s.operators = s.all_operators


@compiled
def set_start(s: Plans, start: Vec) -> None:
    for each in range(s.all_operators):
        s.operator[each].approach = ticks_between(s, start, unpack(s.operator[each].place))


@compiled
def note_shortfall(s: Plans, r: int, rejection: RejectionRecord) -> None:
    """Say in the repertoire's terms why the search failed."""
    rule = s.operator[s.short_operator].rule
    rejection.shortfall, rejection.rule, rejection.tick = s.shortfall, rule, s.tick
    rejection.absence, rejection.resource = Absence.NONE, 0
    if s.short_quantity >= s.renewables:
        rejection.absence = Absence.UNAVAILABLE if s.knows_any[s.rule[r, rule].interest] else Absence.UNKNOWN
    elif s.short_quantity != NO_INDEX:
        rejection.resource = s.short_quantity
