"""The handle through which a behavior knows and acts. Each method runs both as Python and compiled."""

from typing import Any

from numba import types

from animat.behaviors.attempts import give_reason
from animat.behaviors.ground import OnGround
from animat.behaviors.hands import Handling
from animat.behaviors.legs import check_speed, claim_legs, intend_legs
from animat.behaviors.lists import list_seen, list_within
from animat.behaviors.marks import mark_calls
from animat.behaviors.names import meaning
from animat.behaviors.nearest import find_nearest
from animat.behaviors.other import Other, Others, finite
from animat.behaviors.queue import enqueue
from animat.behaviors.recollection import Knowing
from animat.behaviors.senses import Sensing
from animat.behaviors.turns import Turns
from animat.body.actions import IntentFlag, Reason, Status, Verb, as_target, intend_bite
from animat.body.needs import need_value
from animat.body.steering import intend_push
from animat.core.entities import NO_ROW, NOBODY
from animat.core.jit import Callee, expose, inlined
from animat.core.structs import struct
from animat.core.tiered import tiered
from animat.core.vec import Vec, VecLike, read
from animat.model.traits import Trait, trait
from animat.model.values import LARGEST
from animat.space.bounds import confine, offset

VERBS = tuple(verb.name.lower() for verb in Verb)
STATUSES = tuple(status.word for status in Status)
REASONS = tuple(reason.word for reason in Reason)

_intend_bite, _need_value = tiered(intend_bite), tiered(need_value)


@inlined
def _amount(value: float, most: float) -> float:
    if not -most <= value <= most:
        raise ValueError("a number is NaN or out of range")
    return value


@tiered
def _offset_between(s: Turns, row: int, other: int) -> tuple[float, float, float]:
    way = offset(s, read(s.position, row), read(s.position, other))
    return way.x, way.y, way.z


def _offset_of_anything(me: Other, thing: Any) -> Vec:
    return offset(me._s, me.position, thing.position)


def _offset_of_place(me: Any, place: Any) -> Vec:
    way: Vec = me.offset_to(place)
    return way


def _offset_of(me: Other, thing: Any) -> Vec:
    """The interpreter is spared making two positions, unless the thing is no entity of this call."""
    if isinstance(thing, Other) and thing._s is me._s:
        return Vec(*_offset_between(me._s, me._row, thing._row))
    return _offset_of_place(me, thing) if hasattr(thing, "__len__") else _offset_of_anything(me, thing)


_FOR_THINGS, _FOR_PLACES = Callee(_offset_of_anything, inline=True), Callee(_offset_of_place, inline=True)


def _callee(args: Any) -> Callee:
    given = args[1].type if isinstance(args[1], types.Optional) else args[1]
    is_place = (
        isinstance(given, types.BaseTuple | types.List | types.Array) or getattr(given, "cls", 0) is Vec
    )
    return _FOR_PLACES if is_place else _FOR_THINGS


expose(
    _offset_of,
    lambda args, keywords: _callee(args).signature(args, keywords),
    lambda context, builder, signature, args: _callee(signature.args).lower(
        context, builder, signature, args
    ),
)


@struct
class Outcome:
    """How an action ended."""

    _verb: int
    _status: int
    _reason: int
    amount: float

    @property
    def action(self) -> str:
        """The method that began it, such as "go_to", "eat" or "pick_up"; before any has ended, "nothing"."""
        return VERBS[self._verb]

    @property
    def status(self) -> str:
        """ "done", "failed" or "interrupted"; before any has ended, "none"."""
        return STATUSES[self._status]

    @property
    def reason(self) -> str:
        """Why it failed, such as "taken", "gone" or "empty"; otherwise "none"."""
        return REASONS[self._reason]

    @property
    def done(self) -> bool:
        """Whether it succeeded."""
        return bool(self._status == Status.DONE)

    @property
    def failed(self) -> bool:
        """Whether it failed, which an interrupted action has not."""
        return bool(self._status == Status.FAILED)

    def __repr__(self) -> str:
        return f"{self.action} {self.status}" + (f": {self.reason}" if self.failed else "")


@struct
class Queued:
    """What `me.do` gives, so that a helper which returns that can't be taken for a failure."""

    def __bool__(self) -> bool:
        raise TypeError("me.do gives no result; test inside the interaction")


@struct
class Agent(OnGround, Sensing, Handling, Knowing):
    """One creature, as its own behavior sees it. In live code, every entity is one."""

    # Knowing

    @property
    def traits(self) -> Any:
        """Its traits, as attributes to read and set. They last from tick to tick."""
        return self._symbols.OwnTraits(self._s, self._row, self._worker, self._symbols)

    @property
    def heading(self) -> Vec:
        """The unit vector that it faces along, or that it has just been told to."""
        return self._effects.heading

    @property
    def age(self) -> int:
        """Ticks since it appeared."""
        return int(self._s.tick - self._s.born[self._row])

    @property
    def speed(self) -> float:
        """The longest step that it can take."""
        return trait(self._s, self._row, Trait.SPEED)

    @property
    def busy(self) -> bool:
        """Whether an action that takes time is under way."""
        return bool(int(self._s.verb[self._row]) != Verb.NOTHING)

    @property
    def legs_decided(self) -> bool:
        """Whether its legs have already been told what to do in this phase."""
        return bool(int(self._s.intent_flags[self._row]) & IntentFlag.LEGS)

    @property
    def outcome(self) -> Outcome:
        """How its last action ended."""
        result = self._s.results[self._row, self._s.last_limb[self._row]]
        return Outcome(int(result.verb), int(result.status), int(result.reason), float(result.amount))

    def need(self, name: str) -> float:
        """The value of a need, from 1 when met to 0."""
        return _need_value(self._s, self._row, self._need(name))

    def _need(self, name: str) -> int:
        need = meaning(self._symbols, "need", name)
        if not self._s.has_need[self._s.kind[self._row], need]:
            raise ValueError("its template does not have that need")
        return need

    def _check_sight(self) -> None:
        if self._s.no_sight[self._s.kind[self._row]] and trait(self._s, self._row, Trait.SIGHT) == 0:
            raise ValueError("it can't see, since its template gives it no sight; add `senses: {sight: 5}`")

    def seen(self, template: str | None = None) -> Others:
        """Everything in sight, or all of one template, in an order fixed by place and id."""
        self._check_sight()
        return self._last_list(list_seen(self._s, self._row, self._worker, self._kind(template)))

    def within(self, radius: float, template: str | None = None) -> Others:
        """The others within a radius, or those of one template, whatever its sight and the walls."""
        if not radius >= 0:
            raise ValueError("a radius is negative or NaN")
        return self._last_list(list_within(self._s, self._row, self._worker, self._kind(template), radius))

    def nearest(self, template: str | None = None) -> Other | None:
        """The closest thing in sight, or the closest of one template. Ties go by lot, once a tick."""
        self._check_sight()
        row = find_nearest(self._s, self._row, self._worker, self._kind(template), False)
        return None if row == NO_ROW else self._at(row)

    def offset(self, other: Other | VecLike) -> Vec:
        """The shortest way from here to another entity or a place, across the edge of a torus if need be."""
        return _offset_of(self, other)

    def offset_to(self, place: VecLike) -> Vec:
        """The shortest way from here to a place."""
        return offset(self._s, self.position, confine(self._s, finite(place)))

    def distance(self, other: Other | VecLike) -> float:
        """How far another entity or a place is, by the shortest way."""
        return self.offset(other).length

    def _distance_squared(self, other: Other | VecLike) -> float:
        """For `compiler.roots`."""
        way = self.offset(other)
        return way.dot(way)

    # Intending

    def _claim_legs(self, verb: int) -> None:
        claim_legs(self._s, self._row, self._worker, verb)

    def _intend(self, verb: int, place: Vec, target: int) -> None:
        intend_legs(self._s, self._row, verb, place.x, place.y, place.z, target)

    def move(self, step: VecLike) -> None:
        """Take one step, cut to `speed`. In code that runs together, a second `move` replaces the first."""
        self._claim_legs(Verb.MOVE)
        self._effects.move(finite(step), NOBODY)

    def forward(self, distance: float) -> None:
        """Go this far along its heading, whatever its speed. Such steps add up."""
        self._effects.forward(_amount(distance, LARGEST))

    def turn(self, degrees: float) -> None:
        """Turn to its right, or by a negative angle to its left. Such turns add up."""
        self._effects.face(self.heading.rotated(_amount(degrees, LARGEST)))

    def steer(self, push: VecLike) -> None:
        """Add to whatever step its legs take on this tick. The sum is cut to `speed`."""
        check_speed(self._s, self._row)
        intend_push(self._s, self._row, finite(push))

    def go_to(self, place: VecLike, within: float = 0.0) -> None:
        """Walk to a place, or until it is `within` so far. One outside the world means the nearest inside."""
        if not within >= 0:
            raise ValueError("within must be 0 or more")
        self._claim_legs(Verb.GO_TO)
        self._intend(Verb.GO_TO, confine(self._s, finite(place)), as_target(within))

    def follow(self, other: Other) -> None:
        """Go after an entity until it is within reach."""
        self._claim_legs(Verb.FOLLOW)
        self._intend(Verb.FOLLOW, Vec(), other.id)

    def wait(self, ticks: float) -> None:
        """Stand still, and be `busy`, for this many ticks."""
        self._intend(Verb.WAIT, Vec(), int(_amount(ticks, LARGEST)))

    def stop(self) -> None:
        """Interrupt the action under way."""
        self._intend(Verb.STOP, Vec(), NOBODY)

    def eat(self, other: Other) -> None:
        """Eat or use an entity, first going after it if it is out of reach and the legs are free."""
        _intend_bite(self._s, self._row, other.id)

    def face(self, direction: VecLike) -> None:
        """Turn this way. In code that runs together, that comes after any step."""
        self._effects.face(finite(direction))

    def reproduce(self) -> Any:
        """Have a child here, which inherits its traits. Live code gets the child."""
        return self._effects.reproduce(self)

    def spawn(self, template: str) -> Any:
        """Make a new entity of any template here. Live code gets the newcomer."""
        return self._effects.spawn(self, meaning(self._symbols, "template", template))

    def die(self) -> None:
        """End its life: in live code at once, and otherwise in this phase."""
        self._effects.die()

    def sleep(self, ticks: float) -> None:
        """Let its behaviors next run this many ticks from now. An action under way goes on."""
        self._s.wake[self._row] = self._s.tick + int(_amount(ticks, LARGEST))

    def change_need(self, name: str, amount: float) -> None:
        """Raise or lower one of its own needs at once. Done to another, that is help or harm."""
        self._effects.change_need(self._need(name), max(-1.0, min(_amount(amount, LARGEST), 1.0)))

    def do(self, interaction: Any, other: Other | None = None, amount: float | None = None) -> Queued:
        """Run an interaction or an action: at once in live code, and otherwise once all have thought."""
        s, way = self._s, meaning(self._symbols, "request", interaction)
        row, given = self._row if other is None else other._valid_row, 0.0
        if amount is not None:
            given = amount
        elif len(s.usual_amount):
            given = s.usual_amount[way]
        self._effects.do(row, way, given)
        return Queued()

    def refuse(self, reason: str) -> None:
        """In an `@animat.action`, make it fail for a reason such as "it is locked"."""
        give_reason(self._s, self._row, meaning(self._symbols, "refusal", reason))

    def signal(self, name: str, value: float = 0.0) -> None:
        """Send the host game a "signal" event."""
        enqueue(
            self._s, self._worker, self._row, self._row, meaning(self._symbols, "signal", name), value, False
        )


mark_calls(Agent)
