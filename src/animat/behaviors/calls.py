"""Calls to live functions, each of which is known by a number, its *way*.

Each has machine code of its own, so that an edit recompiles no caller, and one may call itself.
"""

from animat.behaviors.turns import Turn, Turns
from animat.core.directory import call_kernel
from animat.core.jit import Callee, expose, inlined

MOST_NESTED_CALLS = 100
TOO_DEEP = f"me.do was called within {MOST_NESTED_CALLS} other calls of it"


@inlined
def _enter(s: Turns, way: int, amount: float) -> tuple[int, int]:
    caller, depth = s.turn[0, Turn.CALLEE], s.turn[0, Turn.DEPTH]
    if depth > MOST_NESTED_CALLS:
        raise RecursionError(TOO_DEEP)
    s.turn[0, Turn.CALLEE], s.turn[0, Turn.DEPTH], s.amount = way + 1, depth + 1, amount
    return caller, depth


def call_live(s: Turns, way: int, row: int, other: int, amount: float) -> None:
    outer = _enter(s, way, amount)
    try:
        run, symbols = s.live_functions[way]
        run(s, symbols, int(row), int(other))
    finally:
        s.turn[0, Turn.CALLEE], s.turn[0, Turn.DEPTH] = outer


def _call_machine_code(s: Turns, way: int, row: int, other: int, amount: float) -> None:
    """After a failure, `Turn.CALLEE` still says whose line failed."""
    outer, call = _enter(s, way, amount), s.live_calls[way]
    call[2], call[3] = row, other
    call_kernel(call[0], s, call[1:])
    s.turn[0, Turn.CALLEE], s.turn[0, Turn.DEPTH] = outer


_callee = Callee(_call_machine_code, inline=True)
expose(call_live, _callee.signature, _callee.lower)
