"""What a handle tells the legs, in plain numbers, so that the interpreter can pass it to machine code."""

from animat.behaviors.turns import Turn, Turns
from animat.body.actions import IntentFlag, Verb, intend
from animat.core.jit import inlined
from animat.core.tiered import tiered
from animat.core.vec import Vec
from animat.model.traits import Trait, trait


@inlined
def check_speed(s: Turns, row: int) -> None:
    if s.no_speed[s.kind[row]] and trait(s, row, Trait.SPEED) == 0:
        raise ValueError("it can't move, since its template gives it no speed; add `speed: 1`")


@tiered
def claim_legs(s: Turns, row: int, worker: int, verb: int) -> None:
    """A step and a walk in one call of a behavior are refused, since one would be lost."""
    check_speed(s, row)
    if s.turn[worker, Turn.LEGS] == row + 1 and s.intent_flags[row] & IntentFlag.LEGS and not s.ordered[row]:
        earlier = s.intent_verb[row]
        if Verb.MOVE <= earlier <= Verb.FOLLOW and (earlier == Verb.MOVE) != (verb == Verb.MOVE):
            raise ValueError(
                "move can't go with go_to or follow; to add to the walk, call me.steer(push), "
                "and to change its mind, call me.stop() between them"
            )
    s.turn[worker, Turn.LEGS] = row + 1


@tiered
def intend_legs(s: Turns, row: int, verb: int, x: float, y: float, z: float, target: int) -> None:
    intend(s, row, verb, Vec(x, y, z), target)
