"""A mind's intention as a message, which is how a mind can be a module."""

from collections.abc import Callable
from typing import Any

from animat.body.actions import IntentFlag, Verb, intend, intend_bite, intended_place
from animat.body.containers import reach_for
from animat.core.entities import NOBODY
from animat.core.jit import compiled
from animat.core.structs import struct
from animat.core.vec import Vec, read
from animat.space.bounds import confine

LIMBS = IntentFlag.LEGS | IntentFlag.BITE | IntentFlag.FACE | IntentFlag.HANDLE


@struct
class Intention:
    """What a mind wants of its legs, mouth, head and hands. Only the module `Act` carries it out.

    A verb without the LEGS flag stands for an action under way, which the mind wants to go on.
    """

    # Snapshots store these names.
    _wishes: int
    _verb: int
    _place: Vec
    _target: int
    _bite: int
    _facing: Vec
    _grip: int
    _thing: int
    _into: int

    def __bool__(self) -> bool:
        return self._wishes != 0 or self._verb != Verb.NOTHING

    @property
    def needs_legs(self) -> bool:
        """Eating may, to get to the food."""
        return self._verb != Verb.NOTHING or self._wishes & IntentFlag.BITE != 0

    def _describe(self, label: Callable[[int], str]) -> str:
        legs = {
            Verb.MOVE.value: f"move {self._place}",
            Verb.GO_TO.value: f"go to {self._place}",
            Verb.FOLLOW.value: f"follow {label(self._target)}",
            Verb.EAT.value: f"go for {label(self._target)}",
            Verb.WAIT.value: f"wait {self._target}",
            Verb.STOP.value: "stop",
        }
        hands = {Verb.PICK_UP.value: "pick up", Verb.PUT_DOWN.value: "put down"}.get(self._grip, "give")
        rest = {
            IntentFlag.BITE: f"eat {label(self._bite)}",
            IntentFlag.FACE: f"face {self._facing}",
            IntentFlag.HANDLE: f"{hands} {label(self._thing)}",
        }
        wanted = (text for flag, text in rest.items() if self._wishes & flag)
        return " and ".join(filter(None, [legs.get(self._verb), *wanted]))

    def carry_out(self, me: Any) -> None:
        """Make it the creature's own intention, as `Act` does."""
        s, row = me._s, me._row
        if self._wishes & IntentFlag.LEGS and Verb.NOTHING < self._verb <= Verb.STOP:
            place = confine(s, self._place) if self._verb == Verb.GO_TO else self._place
            intend(s, row, self._verb, place, self._target)
        if self._wishes & IntentFlag.BITE:
            intend_bite(s, row, self._bite)
        if self._wishes & IntentFlag.FACE:
            me.face(self._facing)
        if self._wishes & IntentFlag.HANDLE and Verb.PICK_UP <= self._grip <= Verb.GIVE:
            reach_for(s, row, self._grip, self._thing, self._into)


def higher_limbs(lower: Intention, higher: Intention) -> Intention:
    """Each limb goes to the higher of the intentions that want it."""
    legs = higher if higher._verb != Verb.NOTHING else lower
    hands = higher if higher._wishes & IntentFlag.HANDLE else lower
    return Intention(
        (lower._wishes | higher._wishes) & ~IntentFlag.LEGS | legs._wishes & IntentFlag.LEGS,
        legs._verb,
        legs._place,
        legs._target,
        higher._bite if higher._wishes & IntentFlag.BITE else lower._bite,
        higher._facing if higher._wishes & IntentFlag.FACE else lower._facing,
        hands._grip,
        hands._thing,
        hands._into,
    )


@compiled
def _started_the_action(s: Any, row: int, earlier: Intention) -> bool:
    if s.verb[row] == Verb.EAT and s.target[row] == earlier._bite:
        return True
    same = s.verb[row] == earlier._verb and s.target[row] == earlier._target
    return bool(same and intended_place(s, row) == earlier._place)


@compiled
def take_proposal(s: Any, row: int, earlier: Intention) -> Intention:
    """Take back from the body what a mind has just intended. `earlier` is what it proposed last time."""
    flags = int(s.intent_flags[row]) & (LIMBS & ~IntentFlag.LEGS if s.ordered[row] else LIMBS)
    s.intent_flags[row] ^= flags
    verb, place, target = int(Verb.NOTHING), Vec(), NOBODY
    if flags & IntentFlag.LEGS:
        verb, place, target = int(s.intent_verb[row]), read(s.intent_place, row), int(s.intent_target[row])
    elif not s.ordered[row] and _started_the_action(s, row, earlier):
        verb, place, target = int(s.verb[row]), intended_place(s, row), int(s.target[row])
    bite = int(s.intent_bite[row]) if flags & IntentFlag.BITE else NOBODY
    facing = Vec(s.intent_heading[row, 0], s.intent_heading[row, 1]) if flags & IntentFlag.FACE else Vec()
    if not flags & IntentFlag.HANDLE:
        return Intention(flags, verb, place, target, bite, facing, 0, NOBODY, NOBODY)
    intent = s.intent_hands[row, 0]
    return Intention(flags, verb, place, target, bite, facing, intent.verb, intent.thing, intent.into)


@compiled
def was_overruled(s: Any, row: int, proposal: Intention) -> bool:
    """Whether the legs will do other than a mind proposed."""
    redirected = s.intent_flags[row] & IntentFlag.LEGS != 0
    if not proposal._wishes & IntentFlag.LEGS:
        return bool(proposal._verb != Verb.NOTHING and redirected)
    same = s.intent_verb[row] == proposal._verb and s.intent_target[row] == proposal._target
    return not (redirected and same and read(s.intent_place, row) == proposal._place)
