"""The built-in actions, and how any action becomes the intention that a mind would have written."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any

import numpy as np

from animat.behaviors.attempts import open_attempt
from animat.behaviors.custom import CustomAction
from animat.behaviors.effects import Deferred
from animat.behaviors.parameters import ActionType, Parameter
from animat.behaviors.queue import enqueue
from animat.behaviors.turns import Turns, begin_turn
from animat.body.actions import (
    IntentFlag,
    Limb,
    PhaseRole,
    Reason,
    Verb,
    as_target,
    cancel,
    first_actor,
    intend,
    intend_bite,
    intends,
    interrupt_unstarted,
    last_actor,
)
from animat.body.containers import reach_for
from animat.body.motion import tile_center
from animat.core.columns import Array
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import Ints, array, compiled, inlined, kernel
from animat.core.vec import Vec
from animat.senses.organs import intend_emission
from animat.space.bounds import confine

Table = Annotated[Array, array(np.float64, 2)]


@dataclass(frozen=True)
class ActionDefinition:
    """All that players, orders and outcomes need to know of one action."""

    type: ActionType
    limb: Limb = Limb.LEGS
    instant: bool = False  # the body reports no outcome of it, since it takes no time
    is_order: bool = False  # the command of its name gives it to any creature, overruling its mind
    # Unless all do, which templates have it, and why the others don't.
    able: Callable[[Turns], Array] | None = None
    lack: str = ""
    custom: CustomAction | None = None

    @cached_property
    def verb(self) -> Verb:
        return Verb.DO if self.custom else Verb[self.type.name.upper()]

    @cached_property
    def is_aimed(self) -> bool:
        return any(each.type == "entity" for each in self.type.parameters)


@lru_cache
def built_in_actions(*stimuli: str) -> Mapping[str, ActionDefinition]:
    def action(name: str, doc: str, *parameters: Parameter, **facts: Any) -> ActionDefinition:
        return ActionDefinition(ActionType(name, doc, parameters), **facts)

    instant, order = partial(action, instant=True), partial(action, is_order=True)
    by_hand = partial(action, limb=Limb.HANDS, able=lambda s: s.capacity > 0, lack="it has no capacity")
    thing, direction = Parameter("thing", "entity"), Parameter("direction", "vector")
    actions = (
        instant("move", "Take one step, cut to its speed.", Parameter("step", "vector")),
        instant("step", "Step to the center of the next tile.", direction),
        order(
            "go_to",
            "Walk to a place, or until it is near enough.",
            Parameter("place", "place"),
            Parameter("within", "number", 0.0, least=0),
        ),
        order("follow", "Go after another until it is within reach.", Parameter("other", "entity")),
        order("eat", "Go to something, and eat or use it.", Parameter("food", "entity"), limb=Limb.MOUTH),
        order("wait", "Stand still.", Parameter("ticks", "whole", 1, least=1)),
        order("stop", "Interrupt the action under way.", instant=True),
        instant("face", "Turn.", direction),
        by_hand("pick_up", "Take a thing within reach.", thing),
        by_hand("put_down", "Leave a thing that it holds.", thing),
        by_hand("give", "Pass on a thing that it holds.", thing, Parameter("to", "entity")),
        instant(
            "emit",
            "Call out, or lay scent.",
            Parameter("stimulus", "choice", choices=stimuli),
            Parameter("intensity", "number", 1.0, least=0),
            able=lambda s: s.has_organs,
            lack="only a creature can, in a world with `stimuli`",
        ),
    )
    return {each.type.name: each for each in actions}


BUILT_IN = built_in_actions()
# No job of a mind has this label, so a player's lots are its own.
LABEL = (1 << 30) - 1


@inlined
def _one_of_eight(direction: Vec) -> Vec:
    """A part counts if it is over the sine of 22.5 degrees."""
    way, least = Vec(direction.x, direction.y).unit(), 0.3827
    return Vec(int(way.x > least) - int(way.x < -least), int(way.y > least) - int(way.y < -least))


@compiled
def _free_limb(s: Turns, row: int, verb: int, first: int, place: Vec) -> None:
    """End another action that waits for the same limb, or this one if an order has the limb."""
    if verb == Verb.EAT:
        cancel(s, row, 0 if s.intent_bite[row] == first else IntentFlag.BITE)
    elif Verb.PICK_UP <= verb <= Verb.GIVE:
        repeats = s.intent_hands[row, 0].verb == verb and s.intent_hands[row, 0].thing == first
        cancel(s, row, 0 if repeats else IntentFlag.HANDLE)
    elif verb == Verb.FACE or verb == Verb.EMIT or intends(s, row, verb, place, first):
        return
    elif not s.ordered[row]:
        cancel(s, row, IntentFlag.LEGS)
    elif verb == Verb.GO_TO or verb == Verb.FOLLOW or verb == Verb.WAIT:
        interrupt_unstarted(s, row, Limb.LEGS, verb, first)


@kernel
def propose(s: Turns, verb: int, rows: Ints, values: Table) -> None:
    """Write a built-in action into each row's intention."""
    is_vector = values.shape[1] >= 3
    for at in range(len(rows)):
        row = rows[at]
        vector = Vec(values[at, 0], values[at, 1], values[at, 2]) if is_vector else Vec()
        first = int(values[at, 0]) if values.shape[1] and not is_vector else NOBODY
        first = as_target(values[at, 3]) if verb == Verb.GO_TO else first
        aim = confine(s, vector) if is_vector else vector
        _free_limb(s, row, verb, first, aim)
        if verb == Verb.MOVE or verb == Verb.GO_TO:
            intend(s, row, verb, vector if verb == Verb.MOVE else aim, first)
        elif verb == Verb.STEP:
            here = tile_center(s, Vec(s.position[row, 0], s.position[row, 1]))
            there = confine(s, here + _one_of_eight(vector))
            Deferred(s, row, 0).step_onto(int(there.x), int(there.y), True)
        elif verb == Verb.FACE:
            Deferred(s, row, 0).face(vector)
        elif verb == Verb.EAT:
            intend_bite(s, row, first)
        elif verb == Verb.EMIT:
            intend_emission(s, row, first, values[at, 1])
        elif verb == Verb.GIVE:
            reach_for(s, row, verb, first, int(values[at, 1]))
        elif verb == Verb.PICK_UP or verb == Verb.PUT_DOWN:
            reach_for(s, row, verb, first, s.id[row] if verb == Verb.PICK_UP else NOBODY)
        else:
            intend(s, row, verb, Vec(), first)


@kernel
def ask_for_actions(s: Turns, phase: int, tags: Ints, ways: Ints) -> None:
    """Add the users' actions that players intend to the interactions of this phase."""
    for row in range(first_actor(s), last_actor(s)):
        attempt = s.attempt[row, 0]
        attempt.submitted = 0
        if not (attempt.intended and s.alive[row] and s.part[phase, s.kind[row]] != PhaseRole.NONE):
            continue
        tag, other = attempt.intended, living_row(s, attempt.target)
        attempt.intended, attempt.submitted = 0, tag
        # An interaction whose target dies first is dropped, and then this outcome stands.
        open_attempt(s, row, tag, attempt.target, Reason.GONE)
        for at in range(len(tags)):
            if tags[at] == tag and other != NO_ROW:
                begin_turn(s, 0, row, LABEL)
                enqueue(s, 0, row, other, ways[at], 0.0, False)
