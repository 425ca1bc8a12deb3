"""The search for the cheapest plan: A*, backward from the last step. It knows nothing of creatures.

A state is what must be at hand for the rest of a plan to work, and where that rest begins. Only operators
that give something in demand are tried, and the search ends at a state whose demands are met as things are.
"""

import numpy as np

from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.vec import Vec
from animat.space.bounds import Extent, distance_squared

# Doing one thing several times in a row is one step.
MOST_STEPS = 16
MOST_STATES = 2048
SLOTS, MOST_BRANCHES = 2 * MOST_STATES, 16 * MOST_STATES
# What the estimate is multiplied by: at first just enough to break ties, and past the bound, for any plan.
EXACT, GREEDY = 1 + 1e-9, 4.0
PRICING_ROUNDS = 3
ANYWHERE = 0
NO_INDEX = -1
# Amounts that differ by less are the same.
TOLERANCE = 1e-9
KEY_BITS = (1 << 62) - 1
MIXER = 0x2545F4914F6CDD1D


class Shortfall(Code):
    """Why there is no plan."""

    NONE = 0
    QUANTITY = 1
    ROOM = 2
    TOO_LONG = 3


class QuantityRecord(Record):
    have = field(np.float64, doc="how much there is now")
    most = field(np.float64, doc="the most that there can be")
    bulk = field(np.float64, doc="the room that one takes")
    ceiling = field(np.float64, doc="`most` if some usable operator gives it, or else `have`")
    wait = field(np.float64, doc="a lower bound on the cost of the first one more, with all that it needs")
    price = field(np.float64, doc="a lower bound on the cost of each one more")
    offer = field(np.float64, doc="the same, in the round of pricing under way")
    touched = field(np.int64, doc="the last branch whose operator has a term about it")


class TermRecord(Record):
    quantity = field(np.int32, doc="what it is about")
    least = field(np.float64, doc="how much there must be before")
    change = field(np.float64, doc="what is added; below minus `least` for a value that is replaced")


class OperatorRecord(Record):
    rule = field(np.int16, doc="what it is an instance of")
    site = field(np.int64, doc="the id of what it is done at, or ANYWHERE")
    kind = field(np.int16, doc="that thing's template")
    place = field(np.float64, 3, doc="where that is")
    cost = field(np.float64, doc="in ticks, without the way there")
    terms = field(np.int32, doc="how many it has")
    usable = field(np.bool_, doc="all that it needs could be had")
    approach = field(np.float64, doc="the ticks from the start to its place")
    measured = field(np.bool_, doc="its rows of `travel` and `detour` are filled")


class Branch(Record):
    """An operator that could be done before a state. Most are never explored, so they have no demands."""

    later = field(np.int32, doc="that state")
    operator = field(np.int32, doc="what is done")
    located = field(np.int32, doc="the first operator from here on that has a place, or NO_INDEX")
    steps = field(np.int32, doc="how many there are from here on")
    cost = field(np.float64, doc="theirs, with the ways between them")
    load = field(np.float64, doc="the bulk of what they demand")


class SearchState(Record):
    branch = field(np.int32, doc="how it came about")
    key = field(np.int64, doc="a hash of its demands and its place")
    slot = field(np.int32, doc="its place in `state_table`")


class PlanSearch(Extent):
    """One problem at a time. The operators that may end the plan follow the ordinary ones."""

    quantities = scalar(int, "how many the problem has", Role.DERIVED)
    renewables = scalar(int, "how many of the first of those an operator might give", Role.DERIVED)
    operators = scalar(int, "how many ordinary ones it has", Role.DERIVED)
    all_operators = scalar(int, "how many it has with the final ones", Role.DERIVED)
    most_load = scalar(float, "the bulk that can be carried", Role.DERIVED)
    pace = scalar(float, "the ticks that a tile's walk takes", Role.DERIVED)
    quantity = records(QuantityRecord, "quantity_slots", doc="the problem's", role=Role.SCRATCH)
    operator = records(OperatorRecord, "operator_slots", doc="the problem's", role=Role.SCRATCH)
    operator_terms = records(TermRecord, "operator_slots", "term_slots", doc="each one's", role=Role.SCRATCH)

    travel = column(
        np.float64, "operator_slots", "operator_slots", doc="the ticks between places", role=Role.SCRATCH
    )
    detour = column(
        np.float64,
        "operator_slots",
        "quantity_slots",
        doc="the fewest ticks from the start to its place by way of a source of the quantity",
        role=Role.SCRATCH,
    )
    states = scalar(int, "how many have been made", Role.DERIVED)
    search_state = records(SearchState, MOST_STATES, doc="the first demands nothing", role=Role.SCRATCH)
    demand = column(np.float64, MOST_STATES, "quantity_slots", doc="each one's", role=Role.SCRATCH)
    state_table = column(np.int32, SLOTS, doc="by key, the cheapest such state, or 0", role=Role.SCRATCH)
    lacks = scalar(int, "how many demands of the newest state are not met now", Role.DERIVED)
    lacking = column(np.int32, "quantity_slots", doc="their quantities", role=Role.SCRATCH)
    branches = scalar(int, "how many have been made", Role.DERIVED)
    branch = records(Branch, MOST_BRANCHES, doc="the first is that of the first state", role=Role.SCRATCH)
    unexplored = scalar(int, "how many of them the heap holds", Role.DERIVED)
    heap_branch = column(np.int32, MOST_BRANCHES, doc="those", role=Role.SCRATCH)
    heap_cost = column(np.float64, MOST_BRANCHES, doc="the estimate of each one's plan", role=Role.SCRATCH)

    shortfall = scalar(int, "after a search that failed, the Shortfall", Role.DERIVED)
    short_quantity = scalar(int, "the quantity that was lacking", Role.DERIVED)
    short_operator = scalar(int, "the operator that lacked it", Role.DERIVED)


@inlined
def demand_before(term: TermRecord, after: float) -> float:
    """How much there must be before an operator, for there to be this much after it."""
    return max(term.least, after - term.change) if after > TOLERANCE else term.least


@inlined
def ticks_between(s: PlanSearch, here: Vec, there: Vec) -> float:
    return distance_squared(s, here, there) ** 0.5 * s.pace


@inlined
def _place(s: PlanSearch, operator: int) -> Vec:
    place = s.operator[operator].place
    return Vec(place[0], place[1], place[2])


@compiled
def _unobtainable(s: PlanSearch, operator: int) -> int:
    for at in range(s.operator[operator].terms):
        term = s.operator_terms[operator, at]
        if term.least > s.quantity[term.quantity].ceiling + TOLERANCE:
            return term.quantity
    return NO_INDEX


@compiled
def _find_usable(s: PlanSearch) -> None:
    """What could be had if nothing were used up, and how soon: the heuristic h-max."""
    for q in range(s.quantities):
        s.quantity[q].ceiling, s.quantity[q].wait = s.quantity[q].have, np.inf
    improving = True
    while improving:
        improving = False
        for each in range(s.operators):
            operator, wait = s.operator[each], 0.0
            for at in range(operator.terms):
                term = s.operator_terms[each, at]
                quantity = s.quantity[term.quantity]
                if term.least > quantity.have + TOLERANCE:
                    wait = max(wait, quantity.wait if term.least <= quantity.most + TOLERANCE else np.inf)
            operator.usable = wait < np.inf
            for at in range(operator.terms if operator.usable else 0):
                term = s.operator_terms[each, at]
                quantity = s.quantity[term.quantity]
                if term.change > 0 and wait + operator.cost < quantity.wait:
                    quantity.ceiling, quantity.wait, improving = quantity.most, wait + operator.cost, True


@compiled
def _set_prices(s: PlanSearch) -> None:
    """Share each operator's cost, with that of what it uses and has none of, among what it gives.

    Prices rise from zero, so after any number of rounds they are still lower bounds.
    """
    for q in range(s.renewables):
        s.quantity[q].price = 0.0
    for _ in range(PRICING_ROUNDS):
        for q in range(s.renewables):
            s.quantity[q].offer = np.inf
        for each in range(s.operators):
            terms = s.operator[each].terms if s.operator[each].usable else 0
            cost, products = s.operator[each].cost, 0
            for at in range(terms):
                term = s.operator_terms[each, at]
                products += term.change > 0
                if term.change < 0 and term.quantity < s.renewables and s.quantity[term.quantity].have == 0:
                    cost += min(-term.change, term.least) * s.quantity[term.quantity].price
            for at in range(terms):
                term = s.operator_terms[each, at]
                if term.change > 0:
                    given = s.quantity[term.quantity]
                    given.offer = min(given.offer, cost / (products * term.change))
        for q in range(s.renewables):
            s.quantity[q].price = s.quantity[q].offer if s.quantity[q].offer < np.inf else 0.0


@compiled
def _measure(s: PlanSearch, located: int) -> None:
    s.operator[located].measured = True
    for q in range(s.renewables):
        s.detour[located, q] = np.inf
    for each in range(s.operators):
        operator, ticks = s.operator[each], s.operator[located].approach
        if operator.usable:
            if operator.site != ANYWHERE:
                s.travel[located, each] = ticks_between(s, _place(s, each), _place(s, located))
                ticks = operator.approach + s.travel[located, each]
            for at in range(operator.terms):
                term = s.operator_terms[each, at]
                if term.change > 0:
                    s.detour[located, term.quantity] = min(s.detour[located, term.quantity], ticks)


@inlined
def _push(s: PlanSearch, branch: int, estimate: float) -> None:
    at = s.unexplored
    s.unexplored += 1
    while at and s.heap_cost[(at - 1) >> 1] > estimate:
        s.heap_cost[at], s.heap_branch[at] = s.heap_cost[(at - 1) >> 1], s.heap_branch[(at - 1) >> 1]
        at = (at - 1) >> 1
    s.heap_cost[at], s.heap_branch[at] = estimate, branch


@inlined
def _pop(s: PlanSearch) -> int:
    s.unexplored -= 1
    first, last, at = s.heap_branch[0], s.unexplored, 0
    while 2 * at + 1 < last:
        child = 2 * at + 1
        child += child + 1 < last and s.heap_cost[child + 1] < s.heap_cost[child]
        if s.heap_cost[child] >= s.heap_cost[last]:
            break
        s.heap_cost[at], s.heap_branch[at] = s.heap_cost[child], s.heap_branch[child]
        at = child
    s.heap_cost[at], s.heap_branch[at] = s.heap_cost[last], s.heap_branch[last]
    return first


@inlined
def _fall_short(s: PlanSearch, shortfall: int, operator: int, quantity: int) -> None:
    """The first dead end is the one to tell of."""
    if s.shortfall == Shortfall.NONE:
        s.shortfall, s.short_operator, s.short_quantity = shortfall, operator, quantity


@inlined
def _extend(s: PlanSearch, branch: Branch, after: Branch, operator: int) -> None:
    branch.operator, branch.located = operator, after.located
    branch.steps, branch.cost = (
        after.steps + (operator != after.operator),
        after.cost + s.operator[operator].cost,
    )
    if s.operator[operator].site != ANYWHERE:
        branch.cost += 0.0 if after.located == NO_INDEX else s.travel[after.located, operator]
        branch.located = operator
        if not s.operator[operator].measured:
            _measure(s, operator)


@compiled
def _add_branch(s: PlanSearch, later: int, operator: int, haste: float) -> None:
    """Consider doing an operator before the newest state, unless its demands could then not be met."""
    number, after = s.branches, s.branch[s.search_state[later].branch]
    branch, load, load_after = s.branch[number], after.load, after.load
    _extend(s, branch, after, operator)
    located, work, wait = branch.located, 0.0, 0.0
    way = 0.0 if located == NO_INDEX else s.operator[located].approach
    s.branches += 1
    for at in range(s.operator[operator].terms):
        term = s.operator_terms[operator, at]
        quantity, wanted = s.quantity[term.quantity], s.demand[later, term.quantity]
        before, quantity.touched = demand_before(term, wanted), number
        if before > quantity.ceiling + TOLERANCE:
            _fall_short(s, Shortfall.QUANTITY, operator, term.quantity)
            return
        load += (before - wanted) * quantity.bulk
        # A tool is still in hand when the products are.
        load_after += max(term.least + min(term.change, 0.0) - wanted, 0.0) * quantity.bulk
        if before > quantity.have + TOLERANCE:
            work, wait = work + (before - quantity.have) * quantity.price, max(wait, quantity.wait)
            way = way if located == NO_INDEX else max(way, s.detour[located, term.quantity])
    for at in range(s.lacks):
        q = s.lacking[at]
        quantity = s.quantity[q]
        if quantity.touched != number:
            work, wait = (
                work + (s.demand[later, q] - quantity.have) * quantity.price,
                max(wait, quantity.wait),
            )
            way = way if located == NO_INDEX else max(way, s.detour[located, q])
    if max(load, load_after) > s.most_load:
        _fall_short(s, Shortfall.ROOM, operator, NO_INDEX)
    elif branch.steps > MOST_STEPS:
        _fall_short(s, Shortfall.TOO_LONG, operator, NO_INDEX)
    else:
        branch.later, branch.load = later, load
        _push(s, number, branch.cost + (max(work, wait) + way) * haste)


@inlined
def _mix(key: int, number: int) -> int:
    key = (key + number) * MIXER & KEY_BITS
    return key ^ key >> 29


@inlined
def _add_state(s: PlanSearch, number: int) -> bool:
    """Make the state of a branch, unless one like it has been reached that costs no more."""
    new, branch, lacks = s.states, s.branch[number], 0
    for q in range(s.quantities):
        s.demand[new, q] = s.demand[branch.later, q]
    for at in range(s.operator[branch.operator].terms):
        term = s.operator_terms[branch.operator, at]
        s.demand[new, term.quantity] = demand_before(term, s.demand[new, term.quantity])
    key = 0 if branch.located == NO_INDEX else _mix(0, int(s.operator[branch.located].site))
    for q in range(s.quantities):
        if s.demand[new, q] > 0:
            key, s.lacking[lacks] = _mix(key, int(s.demand[new, q] * 1024) * 1024 + q), q
            lacks += s.demand[new, q] > s.quantity[q].have + TOLERANCE
    slot = key & (SLOTS - 1)
    while s.state_table[slot] and s.search_state[s.state_table[slot]].key != key:
        slot = (slot + 1) & (SLOTS - 1)
    rival = s.state_table[slot]
    if rival and s.branch[s.search_state[rival].branch].cost <= branch.cost + TOLERANCE:
        return False
    state = s.search_state[new]
    state.branch, state.key, state.slot = number, key, slot
    s.state_table[slot], s.states, s.lacks = new, new + 1, lacks
    return True


@inlined
def _helps(s: PlanSearch, operator: int, state: int) -> bool:
    helps = False
    for at in range(s.operator[operator].terms):
        term = s.operator_terms[operator, at]
        helps |= (term.change > 0) & (s.demand[state, term.quantity] > TOLERANCE)
    return helps and s.operator[operator].usable


@inlined
def _is_past_bound(s: PlanSearch) -> bool:
    return s.states == MOST_STATES or s.branches + s.operators > MOST_BRANCHES


@compiled
def _search(s: PlanSearch, haste: float) -> int:
    for state in range(1, s.states):
        s.state_table[s.search_state[state].slot] = 0
    for q in range(s.quantities):
        s.quantity[q].touched = 0
    s.states, s.branches, s.unexplored, s.lacks, s.shortfall = 1, 1, 0, 0, Shortfall.NONE
    s.branch[0].operator = s.branch[0].located = NO_INDEX
    for final in range(s.operators, s.all_operators):
        _add_branch(s, 0, final, haste)
    while s.unexplored and not _is_past_bound(s):
        if _add_state(s, _pop(s)):
            state = s.states - 1
            if not s.lacks:
                return state
            for operator in range(s.operators):
                if _helps(s, operator, state):
                    _add_branch(s, state, operator, haste)
    if _is_past_bound(s) or s.shortfall == Shortfall.NONE:
        s.shortfall, s.short_operator, s.short_quantity = Shortfall.TOO_LONG, s.operators, NO_INDEX
    return NO_INDEX


@compiled
def _trace_lack(s: PlanSearch) -> None:
    """From a quantity that can't be had to what its makers lack, until one has no maker."""
    for _ in range(s.operators):
        maker = NO_INDEX
        for each in range(s.operators - 1, -1, -1):
            for at in range(0 if s.operator[each].usable else s.operator[each].terms):
                term = s.operator_terms[each, at]
                maker = each if term.change > 0 and term.quantity == s.short_quantity else maker
        if maker == NO_INDEX:
            return
        s.short_operator, s.short_quantity = maker, _unobtainable(s, maker)


@kernel
def solve(s: PlanSearch) -> int:
    """The state in which the cheapest plan begins. Without one it is NO_INDEX, and `shortfall` says why."""
    _find_usable(s)
    _set_prices(s)
    for each in range(s.all_operators):
        s.operator[each].measured = False
    first = _search(s, EXACT)
    if first == NO_INDEX and _is_past_bound(s):
        first = _search(s, GREEDY)
    if first == NO_INDEX and s.shortfall == Shortfall.QUANTITY:
        _trace_lack(s)
    return first
