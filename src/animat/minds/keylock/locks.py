"""Judging locks. A shut one scores minus infinity, so that "all" is a sum and "any" is a maximum."""

import numpy as np

from animat.core.jit import compiled, inlined
from animat.minds.keylock.keys import KeyHolder, age, attraction, is_held, is_taken, read_field, ring_of
from animat.minds.keylock.state import NONE, SHUT, Bracket, LockRow, Node, Operand, Term


@compiled
def _passes(me: KeyHolder, key: int, copy: int, first: int, stop: int) -> bool:
    for at in range(first, stop):
        check = me.s.lock_checks[at]
        if check.source == Operand.FIELD:
            value = read_field(me, key, copy, check.at)
        elif check.source == Operand.ATTRACTION:
            value = attraction(me, ring_of(me, key), copy)
        elif check.source == Operand.AGE:
            value = float(age(me, ring_of(me, key), copy))
        else:
            value = me.s.key_cells[me.m, check.at + copy]
        if not check.passes & (1 if value < check.value else 2 if value == check.value else 4):
            return False
    return True


@compiled
def best(me: KeyHolder, key: int, first_check: int, stop_check: int) -> int:
    """The most attractive held key of a name that passes these checks, or NONE."""
    ring, found, most = ring_of(me, key), NONE, -np.inf
    for copy in range(ring.holds):
        if is_held(me, ring, copy) and attraction(me, ring, copy) > most:
            if _passes(me, key, copy, first_check, stop_check):
                found, most = copy, attraction(me, ring, copy)
    return found


@inlined
def appeal(me: KeyHolder, term: Term) -> float:
    copy = best(me, term.key, term.checks[0], term.checks[1])
    return -np.inf if copy == NONE else attraction(me, ring_of(me, term.key), copy)


@inlined
def _judge_bare(me: KeyHolder, lock: LockRow) -> float:
    total, is_open = float(lock.attraction), True
    for at in range(lock.terms[0], lock.terms[1]):
        slot = me.s.lock_terms[at].slot
        total += me.s.key_attraction[me.m, slot]
        is_open &= is_taken(me, slot)
    return total if is_open else -np.inf


@compiled
def _judge(me: KeyHolder, lock: LockRow) -> float:
    s, total, depth = me.s, float(lock.attraction), 0
    for at in range(lock.terms[0], lock.terms[1]):
        term = s.lock_terms[at]
        if term.key >= 0:
            value = appeal(me, term)
        elif term.key == Bracket.CLOSE:
            depth -= 1
            value, total = total, s.lock_stack[me.worker, depth]
        else:
            s.lock_stack[me.worker, depth] = total
            total = 0.0 if term.key == Bracket.OPEN_ALL else -np.inf
            depth += 1
            continue
        if term.negated:
            value = 0.0 if value == -np.inf else -np.inf
        total = max(total, value) if term.optional else total + value
    return total


@inlined
def score(me: KeyHolder, node: Node) -> float:
    """Judge all of an executable's locks, and note each for `why`."""
    total = 0.0
    for at in range(node.locks[0], node.locks[1]):
        lock = me.s.lock_table[at]
        value = _judge_bare(me, lock) if lock.bare else _judge(me, lock)
        me.s.lock_scores[me.m, lock.score] = max(value, SHUT)
        total += value
    return total


@compiled
def opener(me: KeyHolder, node: Node, key: int) -> int:
    """The key of a name that opens an executable's locks; if none does, the most attractive; or NONE."""
    s, ring, found = me.s, ring_of(me, key), NONE
    for at in range(node.locks[0], node.locks[1]):
        lock = s.lock_table[at]
        for each in range(lock.terms[0], lock.terms[1]):
            term = s.lock_terms[each]
            copy = best(me, key, term.checks[0], term.checks[1]) if term.key == key and term.wanted else NONE
            if copy != NONE and (found == NONE or attraction(me, ring, copy) > attraction(me, ring, found)):
                found = copy
    return best(me, key, 0, 0) if found == NONE else found
