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
MOST_STATES = 4096
SLOTS = 2 * MOST_STATES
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


class Quantity(Record):
    have = field(np.float64, doc="how much there is now")
    most = field(np.float64, doc="the most that there can be")
    bulk = field(np.float64, doc="the room that one takes")
    ceiling = field(np.float64, doc="`most` if some usable operator gives it, or else `have`")
    price = field(np.float64, doc="a lower bound on the cost of one more")
    offer = field(np.float64, doc="the same, in the round of pricing under way")


class Term(Record):
    quantity = field(np.int32, doc="what it is about")
    least = field(np.float64, doc="how much there must be before")
    change = field(np.float64, doc="what is added; below minus `least` for a value that is replaced")


class Operator(Record):
    rule = field(np.int16, doc="what it is an instance of")
    site = field(np.int64, doc="the id of what it is done at, or ANYWHERE")
    kind = field(np.int16, doc="that thing's template")
    place = field(np.float64, 3, doc="where that is")
    cost = field(np.float64, doc="in ticks, without the way there")
    terms = field(np.int32, doc="how many it has")
    usable = field(np.bool_, doc="all that it needs could be had")
    approach = field(np.float64, doc="the ticks from the start to its place")
    measured = field(np.bool_, doc="its rows of `travel` and `detour` are filled")


class SearchState(Record):
    key = field(np.int64, doc="a hash of its demands and its place")
    slot = field(np.int32, doc="its place in `state_table`")
    later = field(np.int32, doc="the state after its operator, or NO_INDEX")
    operator = field(np.int32, doc="what is done in it")
    located = field(np.int32, doc="the first operator from here on that has a place, or NO_INDEX")
    steps = field(np.int32, doc="how many follow")
    cost = field(np.float64, doc="theirs, with the ways between them")
    load = field(np.float64, doc="the bulk of its demands")
    met = field(np.bool_, doc="its demands are met now")


class PlanSearch(Extent):
    """One problem at a time. The operators that may end the plan follow the ordinary ones."""

    quantities = scalar(int, "how many the problem has", Role.DERIVED)
    renewables = scalar(int, "how many of the first of those an operator might give", Role.DERIVED)
    operators = scalar(int, "how many ordinary ones it has", Role.DERIVED)
    all_operators = scalar(int, "how many it has with the final ones", Role.DERIVED)
    most_load = scalar(float, "the bulk that can be carried", Role.DERIVED)
    pace = scalar(float, "the ticks that a tile's walk takes", Role.DERIVED)
    quantity = records(Quantity, "quantity_slots", doc="the problem's", role=Role.SCRATCH)
    operator = records(Operator, "operator_slots", doc="the problem's", role=Role.SCRATCH)
    operator_terms = records(Term, "operator_slots", "term_slots", doc="each one's", role=Role.SCRATCH)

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
    search_state = records(SearchState, MOST_STATES + 1, doc="the first demands nothing", role=Role.SCRATCH)
    demand = column(np.float64, MOST_STATES + 1, "quantity_slots", doc="each one's", role=Role.SCRATCH)
    state_table = column(np.int32, SLOTS, doc="by key, the cheapest such state, or 0", role=Role.SCRATCH)
    unexplored = scalar(int, "how many the heap holds", Role.DERIVED)
    heap_state = column(np.int32, MOST_STATES, doc="those yet to be explored", role=Role.SCRATCH)
    heap_cost = column(np.float64, MOST_STATES, doc="the estimate of each one's plan", role=Role.SCRATCH)

    shortfall = scalar(int, "after a search that failed, the Shortfall", Role.DERIVED)
    short_quantity = scalar(int, "the quantity that was lacking", Role.DERIVED)
    short_operator = scalar(int, "the operator that lacked it", Role.DERIVED)


@inlined
def demand_before(term: Term, after: float) -> float:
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
    """What could be had if nothing were used up."""
    for q in range(s.quantities):
        s.quantity[q].ceiling = s.quantity[q].have
    for each in range(s.operators):
        s.operator[each].usable = False
    growing = True
    while growing:
        growing = False
        for each in range(s.operators):
            if not s.operator[each].usable and _unobtainable(s, each) == NO_INDEX:
                s.operator[each].usable = growing = True
                for at in range(s.operator[each].terms):
                    term = s.operator_terms[each, at]
                    if term.change > 0:
                        s.quantity[term.quantity].ceiling = s.quantity[term.quantity].most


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
def _push(s: PlanSearch, state: int, estimate: float) -> None:
    at = s.unexplored
    s.unexplored += 1
    while at and s.heap_cost[(at - 1) >> 1] > estimate:
        s.heap_cost[at], s.heap_state[at] = s.heap_cost[(at - 1) >> 1], s.heap_state[(at - 1) >> 1]
        at = (at - 1) >> 1
    s.heap_cost[at], s.heap_state[at] = estimate, state


@inlined
def _pop(s: PlanSearch) -> int:
    s.unexplored -= 1
    first, last, at = s.heap_state[0], s.unexplored, 0
    while 2 * at + 1 < last:
        child = 2 * at + 1
        child += child + 1 < last and s.heap_cost[child + 1] < s.heap_cost[child]
        if s.heap_cost[child] >= s.heap_cost[last]:
            break
        s.heap_cost[at], s.heap_state[at] = s.heap_cost[child], s.heap_state[child]
        at = child
    s.heap_cost[at], s.heap_state[at] = s.heap_cost[last], s.heap_state[last]
    return first


@inlined
def _fall_short(s: PlanSearch, shortfall: int, operator: int, quantity: int) -> bool:
    """The first dead end is the one to tell of."""
    if s.shortfall == Shortfall.NONE:
        s.shortfall, s.short_operator, s.short_quantity = shortfall, operator, quantity
    return False


@inlined
def _regress(s: PlanSearch, later: int, operator: int) -> bool:
    """Give the next free state its demands, and say whether they could be met."""
    new, after = s.states, s.search_state[later]
    for q in range(s.quantities):
        s.demand[new, q] = s.demand[later, q]
    load = load_after = after.load
    for at in range(s.operator[operator].terms):
        term = s.operator_terms[operator, at]
        quantity, wanted = s.quantity[term.quantity], s.demand[later, term.quantity]
        s.demand[new, term.quantity] = before = demand_before(term, wanted)
        if before > quantity.ceiling + TOLERANCE:
            return _fall_short(s, Shortfall.QUANTITY, operator, term.quantity)
        load += (before - wanted) * quantity.bulk
        # A tool is still in hand when the products are.
        load_after += max(term.least + min(term.change, 0.0) - wanted, 0.0) * quantity.bulk
    s.search_state[new].load = load
    return max(load, load_after) <= s.most_load or _fall_short(s, Shortfall.ROOM, operator, NO_INDEX)


@inlined
def _mix(key: int, number: int) -> int:
    key = (key + number) * MIXER & KEY_BITS
    return key ^ key >> 29


@inlined
def _register(s: PlanSearch) -> bool:
    """Enter the next free state in the table, unless one like it is there that costs no more."""
    state = s.search_state[s.states]
    key = 0 if state.located == NO_INDEX else _mix(0, int(s.operator[state.located].site))
    for q in range(s.quantities):
        if s.demand[s.states, q] > 0:
            key = _mix(key, int(s.demand[s.states, q] * 1024) * 1024 + q)
    slot = key & (SLOTS - 1)
    while s.state_table[slot] and s.search_state[s.state_table[slot]].key != key:
        slot = (slot + 1) & (SLOTS - 1)
    if s.state_table[slot] and s.search_state[s.state_table[slot]].cost <= state.cost + TOLERANCE:
        return False
    state.key, state.slot, s.state_table[slot] = key, slot, s.states
    return True


@compiled
def _add_state(s: PlanSearch, later: int, operator: int, haste: float) -> None:
    """The state in which `operator` is done, and then all that follows `later`."""
    if s.states > MOST_STATES or not _regress(s, later, operator):
        return
    state, after = s.search_state[s.states], s.search_state[later]
    state.later, state.operator, state.located = later, operator, after.located
    state.steps, state.cost = (
        after.steps + (operator != after.operator),
        after.cost + s.operator[operator].cost,
    )
    if s.operator[operator].site != ANYWHERE:
        state.cost += 0.0 if after.located == NO_INDEX else s.travel[after.located, operator]
        state.located = operator
    if state.steps > MOST_STEPS:
        _fall_short(s, Shortfall.TOO_LONG, operator, NO_INDEX)
    elif _register(s):
        if state.located != NO_INDEX and not s.operator[state.located].measured:
            _measure(s, state.located)
        work, way = 0.0, 0.0 if state.located == NO_INDEX else s.operator[state.located].approach
        state.met = True
        for q in range(s.renewables):
            lack = s.demand[s.states, q] - s.quantity[q].have
            if lack > TOLERANCE:
                work, state.met = work + lack * s.quantity[q].price, False
                way = way if state.located == NO_INDEX else max(way, s.detour[state.located, q])
        _push(s, s.states, state.cost + (work + way) * haste)
        s.states += 1


@inlined
def _helps(s: PlanSearch, operator: int, state: int) -> bool:
    for at in range(s.operator[operator].terms if s.operator[operator].usable else 0):
        term = s.operator_terms[operator, at]
        if term.change > 0 and s.demand[state, term.quantity] > TOLERANCE:
            return True
    return False


@compiled
def _search(s: PlanSearch, haste: float) -> int:
    for state in range(1, s.states):
        s.state_table[s.search_state[state].slot] = 0
    s.states, s.unexplored, s.shortfall = 1, 0, Shortfall.NONE
    s.search_state[0].operator = s.search_state[0].located = NO_INDEX
    for final in range(s.operators, s.all_operators):
        _add_state(s, 0, final, haste)
    while s.unexplored and s.states <= MOST_STATES:
        state = _pop(s)
        if s.state_table[s.search_state[state].slot] == state:
            if s.search_state[state].met:
                return state
            for operator in range(s.operators):
                if _helps(s, operator, state):
                    _add_state(s, state, operator, haste)
    if s.states > MOST_STATES or s.shortfall == Shortfall.NONE:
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
    if first == NO_INDEX and s.states > MOST_STATES:
        first = _search(s, GREEDY)
    if first == NO_INDEX and s.shortfall == Shortfall.QUANTITY:
        _trace_lack(s)
    return first
