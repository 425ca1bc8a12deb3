"""Intentions, the actions that they start, and the one outcome that each action has.

A mind writes only its own intention. The legs carry one action at a time, which may last many ticks;
the mouth can bite, the hands take or give, and the body turn, breed or die, on the same tick.
"""

import numpy as np

from animat.body.needs import Needs
from animat.core.columns import Record, Role, column, field, optional, records, scalar
from animat.core.entities import NOBODY
from animat.core.jit import Code, compiled, inlined
from animat.core.log import EventKind, note
from animat.core.vec import Vec, read, write
from animat.space.occupants import Occupants
from animat.space.routes import Routes


class Verb(Code):
    """The kinds of action."""

    NOTHING = 0
    MOVE = 1
    GO_TO = 2
    FOLLOW = 3
    EAT = 4
    WAIT = 5
    STOP = 6
    PICK_UP = 7
    PUT_DOWN = 8
    GIVE = 9
    # These only name outcomes: of a user's action, and of what a player does in an instant.
    DO = 10
    STEP = 11
    FACE = 12
    EMIT = 13


class IntentFlag(Code):
    """The parts of an intention, as bits. That of a limb is cleared once its action has begun."""

    LEGS = 1
    BITE = 2
    FACE = 4
    BREED = 8
    DIE = 16
    HANDLE = 32
    STEER = 64
    DUE = 128  # a birth is due in this phase


ALL_INTENTS = 0xFF
# The target of `go_to` is how near it must get, in this many parts of a tile.
PARTS_OF_TILE = 1 << 20


class Limb(Code):
    LEGS = 0
    MOUTH = 1
    HANDS = 2  # only a world with containers allocates their outcomes
    CUSTOM = 3  # likewise, one with users' actions


class Status(Code):
    """How an action ended."""

    NONE = 0
    DONE = 1
    FAILED = 2
    INTERRUPTED = 3


class Reason(Code):
    NONE = 0
    GONE = 1
    EMPTY = 2
    TAKEN = 3
    NOT_FOOD = 4
    OUT_OF_REACH = 5
    IMMOBILE = 6
    UNREACHABLE = 7
    FULL = 8
    NOT_PORTABLE = 9
    NOT_HELD = 10
    INSIDE_ITSELF = 11
    BLOCKED = 12
    UNABLE = 13
    WRONG_TARGET = 14
    REFUSED = 15
    LOST = 16


class Pursuit(Code):
    """How the legs know where their target is. By sight, `destination` is where it was last seen."""

    NEW = 0
    UNSIGHTED = 1  # it was begun on something out of sight, whose place is taken to be known
    IN_SIGHT = 2
    OUT_OF_SIGHT = 3


class PhaseRole(Code):
    """The part that a template takes in a phase."""

    NONE = 0
    EARLY = 1
    LAST = 2  # actions that last advance once a tick, in the last phase that a creature is in


class Result(Record):
    verb = field(np.uint8, doc="what was tried", below=len(Verb))
    status = field(np.uint8, doc="how it ended", below=len(Status))
    reason = field(np.uint8, doc="why it failed", below=len(Reason))
    target = field(np.int64, doc="the id that it was aimed at")
    amount = field(np.float64, doc="what a meal gave")


class HandIntent(Record):
    verb = field(np.uint8, doc="PICK_UP, PUT_DOWN or GIVE", below=len(Verb))
    thing = field(np.int64, doc="the id of what to move")
    into = field(np.int64, doc="the id of its new holder, or NOBODY for the ground")


class Actions(Needs, Occupants, Routes):
    part = column(np.uint8, "phases", "templates", doc="a PhaseRole", role=Role.MODEL)
    last_phase = column(np.int64, "templates", doc="the one in which its role is LAST", role=Role.MODEL)
    has_moved = scalar(int, "1 for interactions that follow the moving stage", Role.DERIVED)

    intent_flags = column(np.uint8, "entities", doc="the IntentFlag bits that are set", stored="wishes")
    intent_verb = column(np.uint8, "entities", doc="what the legs should do", below=len(Verb))
    intent_place = column(np.float64, "entities", 3, doc="the displacement, or the destination")
    intent_target = column(np.int64, "entities", doc="the target's id, ticks to wait, or see `as_target`")
    has_long_actions = scalar(int, "actions can last, and have outcomes", Role.DERIVED)
    intent_bite = optional("has_long_actions", column(np.int64, "entities", doc="the id of what to eat"))
    has_births = scalar(int, "entities can have children", Role.DERIVED)
    litter = optional(
        "has_births", column(np.uint16, "entities", doc="the children that it intends", role=Role.DERIVED)
    )
    has_turning = scalar(int, "entities can turn on the spot", Role.DERIVED)
    intent_heading = optional("has_turning", column(np.float64, "entities", 2, doc="the way to face"))
    has_steering = scalar(int, "entities can add to their legs' steps", Role.DERIVED)
    intent_push = optional("has_steering", column(np.float64, "entities", 3, doc="what to add to the step"))
    intent_hands = records(HandIntent, "entities", "holding", doc="what the hands intend", stored="grip")
    ordered = optional(
        "has_long_actions",
        column(np.bool_, "entities", doc="the legs are carrying out an order, which minds can't replace"),
    )

    verb = column(np.uint8, "entities", doc="the action under way", below=len(Verb))
    destination = optional("has_long_actions", column(np.float64, "entities", 3, doc="where `go_to` leads"))
    target = optional(
        "has_long_actions", column(np.int64, "entities", doc="as `intent_target`, for the action under way")
    )
    progress = optional("has_long_actions", column(np.int64, "entities", doc="ticks spent waiting or eating"))
    pursuit = optional("has_long_actions", column(np.uint8, "entities", doc="a Pursuit", below=len(Pursuit)))

    results = optional(
        "has_long_actions", records(Result, "entities", "limbs", doc="each limb's last outcome")
    )
    last_limb = optional(
        "has_long_actions", column(np.uint8, "entities", doc="which of those is the later", below="limbs")
    )
    unreported = optional(
        "has_timers", column(np.uint8, "entities", doc="a bit for each limb whose outcome is due next tick")
    )


@inlined
def first_actor(s: Actions) -> int:
    """The rows from this up to `last_actor` may act: all of them, or the one whose turn it is."""
    return max(s.solo - 1, 0)


@inlined
def last_actor(s: Actions) -> int:
    return s.solo if s.solo else s.entities


@inlined
def as_target(within: float) -> int:
    """How near `go_to` must get, as the whole number that is kept in place of a target's id."""
    return int(min(within, 1e12) * PARTS_OF_TILE)


@inlined
def near_enough(s: Actions, row: int) -> float:
    """The `within` of the walk under way."""
    return float(s.target[row] / PARTS_OF_TILE)


@inlined
def intend(s: Actions, row: int, verb: int, place: Vec, target: int) -> None:
    """Propose what the legs do next. The last proposal of a phase counts."""
    if not s.ordered[row]:
        s.intent_flags[row] |= IntentFlag.LEGS
        s.intent_verb[row], s.intent_target[row] = verb, target
        write(s.intent_place, row, place)


@inlined
def intend_bite(s: Actions, row: int, food: int) -> None:
    s.intent_flags[row] |= IntentFlag.BITE
    s.intent_bite[row] = food


def withdraw(s: Actions, row: int) -> None:
    """Drop all that a mind proposed. An order stands."""
    s.intent_flags[row] &= IntentFlag.LEGS.value if s.ordered[row] else 0
    s.litter[row] = 0


@compiled
def report(s: Actions, row: int, limb: int) -> None:
    result = s.results[row, limb]
    note(s, EventKind.OUTCOME, row, result.target, result.amount, result.verb, result.status, result.reason)
    s.unreported[row] &= ~(1 << limb) & 0xFF


@inlined
def flush(s: Actions, row: int, limb: int) -> None:
    """Report an outcome early, since the next would overwrite it. Only serial stages may."""
    if s.unreported[row] >> limb & 1:
        report(s, row, limb)
        s.alert[row] = True


@compiled
def conclude(s: Actions, row: int, limb: int, verb: int, target: int, reason: int) -> Result:
    """Record that something succeeded, or failed for a reason. It is reported on the next tick."""
    if limb == Limb.MOUTH or limb == Limb.HANDS:
        flush(s, row, limb)
    result = s.results[row, limb]
    result.verb, result.reason, result.amount = verb, reason, 0.0
    result.status = Status.DONE if reason == Reason.NONE else Status.FAILED
    result.target = NOBODY if verb == Verb.WAIT or verb == Verb.GO_TO else target
    s.last_limb[row] = limb
    s.unreported[row] |= 1 << limb
    return result


@compiled
def finish(s: Actions, row: int, reason: int) -> Result:
    """End the action of the legs."""
    verb = s.verb[row]
    s.verb[row], s.ordered[row] = Verb.NOTHING, False
    return conclude(s, row, Limb.LEGS, verb, s.target[row], reason)


@compiled
def interrupt(s: Actions, row: int) -> None:
    """Cut an action short. Its last step was on the tick before, so this is reported at once."""
    if s.verb[row] != Verb.NOTHING:
        finish(s, row, Reason.NONE).status = Status.INTERRUPTED
        report(s, row, Limb.LEGS)
        s.alert[row] = True


@compiled
def interrupt_unstarted(s: Actions, row: int, limb: int, verb: int, target: int) -> None:
    """Report at once the outcome of an action that is dropped before its first tick."""
    flush(s, row, limb)
    conclude(s, row, limb, verb, target, Reason.NONE).status = Status.INTERRUPTED
    report(s, row, limb)


@inlined
def intends(s: Actions, row: int, verb: int, place: Vec, target: int) -> bool:
    """Whether this is what the legs were last told to do."""
    same = s.intent_verb[row] == verb and s.intent_target[row] == target
    return bool(same and read(s.intent_place, row) == place)


@inlined
def intended_place(s: Actions, row: int) -> Vec:
    """The place that the action under way was given."""
    return read(s.destination, row) if s.pursuit[row] < Pursuit.IN_SIGHT else Vec()


@inlined
def _repeats(s: Actions, row: int) -> bool:
    return intends(s, row, s.verb[row], intended_place(s, row), s.target[row])


@inlined
def is_eating(s: Actions, row: int, food: int) -> bool:
    return bool(s.verb[row] == Verb.EAT and s.target[row] == food)


@compiled
def cancel(s: Actions, row: int, flags: int) -> None:
    """Drop these parts of an intention. Each action in them that has not begun ends as interrupted."""
    dropped, verb = s.intent_flags[row] & flags, s.intent_verb[row]
    s.intent_flags[row] ^= dropped
    if dropped & IntentFlag.LEGS and verb != Verb.MOVE and verb != Verb.STOP and not _repeats(s, row):
        interrupt_unstarted(s, row, Limb.LEGS, verb, s.intent_target[row])
    if dropped & IntentFlag.BITE and not is_eating(s, row, s.intent_bite[row]):
        interrupt_unstarted(s, row, Limb.MOUTH, Verb.EAT, s.intent_bite[row])
    if dropped & IntentFlag.HANDLE:
        interrupt_unstarted(s, row, Limb.HANDS, s.intent_hands[row, 0].verb, s.intent_hands[row, 0].thing)


@compiled
def adopt(s: Actions, row: int) -> None:
    """Turn the legs' intention into their action. Repeating the present action just continues it."""
    verb, target, place = s.intent_verb[row], s.intent_target[row], read(s.intent_place, row)
    if verb != Verb.MOVE:
        s.intent_flags[row] ^= IntentFlag.LEGS
    if (verb == Verb.MOVE and s.verb[row] == Verb.NOTHING) or _repeats(s, row):
        return
    ordered, alert = s.ordered[row], s.alert[row]
    interrupt(s, row)
    if verb != Verb.MOVE and verb != Verb.STOP:
        s.alert[row] = alert or ordered  # that it has changed its own mind is no news to it
        flush(s, row, Limb.LEGS)
        s.verb[row], s.target[row], s.progress[row], s.pursuit[row] = verb, target, 0, Pursuit.NEW
        write(s.destination, row, place)
    s.ordered[row] = ordered and s.verb[row] != Verb.NOTHING
