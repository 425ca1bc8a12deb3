"""The handle of a mind that runs from tables, in which names and users' functions are numbers."""

import math
import numbers
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numba import types

from animat.behaviors.agent import Agent
from animat.behaviors.marks import MarkField, Marks, set_mark
from animat.behaviors.nearest import find_nearest
from animat.behaviors.other import Other
from animat.behaviors.queue import enqueue
from animat.behaviors.senses import Sound
from animat.body.actions import IntentFlag, Limb, Status, Verb, intend
from animat.body.needs import need_value
from animat.core.columns import Role, column
from animat.core.directory import MOST_ARGUMENTS, call_kernel
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import Callee, expose, inlined
from animat.core.structs import struct
from animat.core.vec import Vec, read
from animat.model.globals import GlobalValues
from animat.model.traits import trait
from animat.senses.organs import bearing, intend_emission, loudness, smell
from animat.space.bounds import confine

MOST_INPUTS = 63
# In a row of `function_calls`, the words of a call come first.
UNDER_WAY = MOST_ARGUMENTS
LIMBS = IntentFlag.LEGS | IntentFlag.BITE | IntentFlag.HANDLE


class IndexedState(Marks, GlobalValues):
    """The columns that such a mind extends. Rows for workers are wide, so that none share a cache line."""

    function_entries = column(
        np.int64, "functions", 2, doc="its machine code and its symbols", role=Role.DERIVED
    )
    function_calls = column(np.int64, "workers", 32, doc="a call, and its function plus 1", role=Role.DERIVED)
    function_inputs = column(
        np.float64, "workers", MOST_INPUTS + 1, doc="for a function, and last its result", role=Role.DERIVED
    )

    @cached_property
    def bound_functions(self) -> dict[int, tuple[Callable[..., Any], Any]]:
        """By number, what Python calls and its symbol table."""
        return {}


def as_number(result: Any) -> float:
    """What a function returned: a number as it is, None as NaN, and anything else as its truth."""
    if isinstance(result, str):
        raise TypeError(f"it returned the text {result!r:.40}, where true, false or a number is expected")
    return math.nan if result is None else float(result if isinstance(result, numbers.Real) else bool(result))


@inlined
def _present(result: Any) -> float:
    return as_number(result)


def _perhaps(result: Any | None) -> float:
    return np.nan if result is None else _present(result)


_CONVERSIONS = (
    (types.NoneType, Callee(lambda result: np.nan, inline=True)),
    (types.Optional, Callee(_perhaps, inline=True)),
    (types.Number, Callee(lambda result: float(result), inline=True)),
    ((types.UnicodeType, types.StringLiteral), Callee(lambda result: result + 0.0)),  # which can't compile
    (object, Callee(lambda result: 1.0 if result else 0.0, inline=True, guarded=True)),
)


def _conversion(given: Any) -> Callee:
    return next(callee for kind, callee in _CONVERSIONS if isinstance(given, kind))


expose(
    as_number,
    lambda args, keywords: _conversion(args[0]).signature(args, keywords),
    lambda context, builder, called, values: _conversion(called.args[0]).lower(
        context, builder, called, values
    ),
)


def _run(s: IndexedState, function: int, row: int, worker: int) -> None:
    run, symbols = s.bound_functions[function]
    run(s, symbols, int(row), int(worker))


def _run_machine_code(s: IndexedState, function: int, row: int, worker: int) -> None:
    words = s.function_calls[worker]
    words[0], words[1], words[2] = s.function_entries[function, 1], row, worker
    call_kernel(s.function_entries[function, 0], s, words)


_callee = Callee(_run_machine_code, inline=True)
expose(_run, _callee.signature, _callee.lower)


@struct
class Indexed(Agent):
    """`me`, with further members that take numbers where its own take names."""

    _s: IndexedState

    def by_id(self, who: float) -> Other | None:
        row = living_row(self._s, int(who))
        return None if row == NO_ROW else self._at(row)

    def nearest_of(self, template: int) -> Other | None:
        """The closest in sight that is not empty food."""
        self._check_sight()
        row = find_nearest(self._s, self._row, self._worker, template, True)
        return None if row == NO_ROW else self._at(row)

    def held_of(self, template: int) -> Other | None:
        for thing in self.contents():
            if self._s.is_a[thing.kind, template]:
                return thing
        return None

    def need_at(self, need: int) -> float:
        return need_value(self._s, self._row, need) if self._s.has_need[self.kind, need] else 1.0

    def trait_at(self, index: int) -> float:
        return trait(self._s, self._row, index)

    def global_at(self, cell: int) -> float:
        return float(self._s.global_cells[cell])

    def layer_at(self, layer: int) -> float:
        """Underfoot."""
        return float(self._s.tile_data[layer, int(self.position.y), int(self.position.x)])

    def hear_of(self, stimulus: int) -> Sound | None:
        return Sound(self, stimulus) if loudness(self._s, self._row, stimulus) > 0 else None

    def smell_of(self, stimulus: int) -> float:
        return smell(self._s, self._row, stimulus, self.position)

    def bearing_of(self, stimulus: int) -> Vec:
        """A step of one tile up a scent."""
        return bearing(self._s, self._row, stimulus)

    def emit_of(self, stimulus: int, intensity: float) -> None:
        if not self._s.has_organs[self.kind]:
            raise ValueError("only a creature, or a template with `emits`, can emit")
        intend_emission(self._s, self._row, stimulus, max(intensity, 0.0))

    def spawn_of(self, template: int) -> None:
        self._effects.spawn(self, template)

    def signal_of(self, signal: int, value: float) -> None:
        enqueue(self._s, self._worker, self._row, self._row, signal, value, False)

    def do_of(self, request: int, other: Other, amount: float) -> None:
        self._effects.do(other._row, request, amount)

    @property
    def under_orders(self) -> bool:
        """Whether its legs are carrying out an order, and so ignore its mind."""
        return bool(self._s.ordered[self._row])

    def free_legs(self) -> None:
        """Drop what the legs were told in this turn, so that they can be told otherwise, or go for a meal."""
        if not self.under_orders:
            self._s.intent_flags[self._row] &= 0xFF ^ IntentFlag.LEGS
        if self._s.marks.shape[1]:  # so that `why` doesn't name the line that last told them
            set_mark(self._s, self._row, self._worker, 0, MarkField.LEGS)

    def is_going_to(self, place: Vec) -> bool:
        s, row = self._s, self._row
        return bool(s.verb[row] == Verb.GO_TO and read(s.destination, row) == confine(s, place))

    def ending(self, verb: int) -> int:
        """How the last action with this `Verb` went: a `Status`, which is NONE while it is under way."""
        s, row, limb = self._s, self._row, int(Limb.LEGS)
        if verb >= Verb.PICK_UP:
            limb = Limb.CUSTOM if verb == Verb.DO else Limb.HANDS
        elif verb == Verb.EAT and (s.last_limb[row] == Limb.MOUTH or s.results[row, limb].verb != verb):
            limb = Limb.MOUTH
        if s.verb[row] == verb or limb >= s.results.shape[1] or s.results[row, limb].verb != verb:
            return Status.NONE
        return int(s.results[row, limb].status)

    def call(self, function: int) -> tuple[float, int]:
        """Return the result of a function `as_number`, and the `Verb` of what it intended, if anything.

        That replaces what the same limb was told earlier in the turn.
        """
        s, row, worker = self._s, self._row, self._worker
        limbs = LIMBS ^ IntentFlag.LEGS if self.under_orders else LIMBS
        earlier = int(s.intent_flags[row]) & limbs
        s.intent_flags[row] ^= earlier
        s.function_calls[worker, UNDER_WAY] = function + 1
        _run(s, function, row, worker)
        s.function_calls[worker, UNDER_WAY] = 0
        told, verb = int(s.intent_flags[row]) & limbs, int(Verb.NOTHING)
        if told & IntentFlag.LEGS:
            verb = int(s.intent_verb[row])
        elif told & IntentFlag.BITE:
            verb, earlier = Verb.EAT, earlier & (0xFF ^ IntentFlag.LEGS)
        elif told & IntentFlag.HANDLE:
            verb = int(s.intent_hands[row, 0].verb)
        s.intent_flags[row] |= earlier
        return float(s.function_inputs[worker, MOST_INPUTS]), verb

    def call_aside(self, function: int) -> None:
        """Call a function that may not change where the legs were told to go earlier in the turn."""
        s, row = self._s, self._row
        verb, place, target = int(s.intent_verb[row]), read(s.intent_place, row), int(s.intent_target[row])
        is_going = self.legs_decided and verb != Verb.STOP
        self.call(function)
        if is_going:
            intend(s, row, verb, place, target)
