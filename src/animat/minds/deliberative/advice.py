"""Users' functions in the deliberative mind: goals, options and criteria.

They are compiled apart from the mind, so adding one never recompiles it. A creature that needs their advice
defers its decision; the functions go over all such drafts, and then the mind chooses.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.failures import FailureHandler
from animat.behaviors.functions import Behavior
from animat.behaviors.mind import may_think
from animat.behaviors.names import SymbolTable
from animat.behaviors.other import Other, finite
from animat.behaviors.turns import Turn, begin_turn
from animat.body.actions import first_actor, last_actor
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.errors import AnimatError
from animat.core.jit import compiled, inlined
from animat.core.structs import struct
from animat.core.vec import Vec
from animat.knowledge.memories import pack, unpack
from animat.minds.deliberative.searching import held_priority
from animat.minds.deliberative.spec import COMMITMENT, DeliberativeMind
from animat.minds.deliberative.state import (
    MOST_OFFERS,
    Criterion,
    Deliberation,
    Note,
    OptionSource,
    criterion_names,
    goal_names,
)
from animat.model.lookup import EntityLookup
from animat.model.traits import trait
from animat.space.bounds import confine

SOURCES = tuple("offer" if source.name.startswith("OFFER") else source.word for source in OptionSource)


@inlined
def _share(value: float) -> float:
    if value != value:
        raise ValueError("a priority, satisfaction or score is NaN")
    return min(max(float(value), 0.0), 1.0)


@struct
class Options:
    """Takes further ways to reach a goal. Each comes with how well it would satisfy that, from 0 to 1."""

    _s: Deliberation
    _draft: int

    def _add(self, source: int, who: int, kind: int, place: Vec, ticks: float, satisfaction: float) -> None:
        deferred = self._s.deferred[self._draft]
        if deferred.count - deferred.appraised == MOST_OFFERS:
            raise ValueError("one function may offer at most 16 options")
        option = self._s.options[self._draft, deferred.count]
        option.scores[Criterion.SATISFACTION] = _share(satisfaction)
        option.source, option.who, option.kind, option.age = source, who, kind, ticks
        option.strength, option.confidence, option.notes = 0.0, 0.0, 0
        pack(option.place, place)
        deferred.count += 1

    def go_to(self, place: Vec, satisfaction: float = 1.0) -> None:
        """Offer a walk to a place."""
        self._add(OptionSource.OFFER_TO_GO, NOBODY, 0, confine(self._s, finite(place)), 0.0, satisfaction)

    def follow(self, other: Other, satisfaction: float = 1.0) -> None:
        """Offer to go after an entity."""
        self._add(
            OptionSource.OFFER_TO_FOLLOW,
            other.id,
            self._s.kind[other._row],
            other.position,
            0.0,
            satisfaction,
        )

    def eat(self, other: Other, satisfaction: float = 1.0) -> None:
        """Offer to eat or use an entity."""
        self._add(
            OptionSource.OFFER_TO_EAT, other.id, self._s.kind[other._row], other.position, 0.0, satisfaction
        )

    def wait(self, ticks: int, satisfaction: float = 1.0) -> None:
        """Offer to stand still."""
        here = unpack(self._s.position[self._s.deferred[self._draft].row])
        self._add(OptionSource.OFFER_TO_WAIT, NOBODY, 0, here, min(max(int(ticks), 1), 1 << 24), satisfaction)


@struct
class Option:
    """One option, for a criterion to score."""

    _s: Deliberation
    _me: Other
    _draft: int
    _at: int

    @property
    def _stored(self) -> Any:
        return self._s.options[self._draft, self._at]

    @property
    def place(self) -> Vec:
        """Where it leads."""
        return unpack(self._stored.place)

    @property
    def source(self) -> str:
        """Such as "percept", "memory", "guess", "exploring", "directly away" or "offer"."""
        return "guess" if self._stored.notes & Note.GUESS else SOURCES[self._stored.source]

    @property
    def target(self) -> Other | None:
        """What it goes after, if that is in sight."""
        source = self._stored.source
        in_sight = source == OptionSource.PERCEPT or source >= OptionSource.OFFER_TO_GO
        row = living_row(self._me._s, self._stored.who) if in_sight else NO_ROW
        return None if row == NO_ROW else Other(self._me._s, row, self._me._worker, self._me._symbols)


@compiled
def _begin_call(s: Deliberation, row: int, at: int, label: int) -> None:
    """`label` gives each function its own random numbers; behaviors have those from 0 up."""
    s.turn[0, Turn.CURSOR] = at
    begin_turn(s, 0, row, label)


@compiled
def _set_priority(s: Deliberation, row: int, goal: int, priority: float) -> None:
    """A change counts once it adds up to more than the commitment, or makes or ends the goal."""
    priority = max(priority, held_priority(s, row, s.deliberator[row], goal))
    before = float(s.priorities[s.deliberator[row], goal])
    if (before > 0) != (priority > 0) or abs(priority - before) > trait(s, row, COMMITMENT):
        s.priorities[s.deliberator[row], goal], s.alert[row] = priority, True


def _goal_loop(function: Any) -> Callable[..., None]:
    def weigh(s: Deliberation, symbols: SymbolTable, job: int, goal: int, start: int, stop: int) -> None:
        for row in range(max(start, first_actor(s)), min(stop, last_actor(s))):
            if s.run_when[job, s.kind[row]] and s.alive[row] and may_think(s, row):
                _begin_call(s, row, row, -3 * goal - 1)
                _set_priority(s, row, goal, _share(function(Agent(s, row, 0, symbols))))

    return weigh


def _options_loop(function: Any) -> Callable[..., None]:
    def offer(s: Deliberation, symbols: SymbolTable, job: int, goal: int, start: int, stop: int) -> None:
        for at in range(start, stop):
            if s.deferred[at].goal == goal:
                _begin_call(s, s.deferred[at].row, at, -3 * goal - 2)
                function(Agent(s, int(s.deferred[at].row), 0, symbols), Options(s, at))

    return offer


def _criterion_loop(function: Any) -> Callable[..., None]:
    def judge(s: Deliberation, symbols: SymbolTable, job: int, criterion: int, start: int, stop: int) -> None:
        for at in range(start, stop):
            me = Agent(s, int(s.deferred[at].row), 0, symbols)
            _begin_call(s, me._row, at, -3 * criterion - 3)
            for each in range(s.deferred[at].count):
                s.judgments[at, each, criterion] = _share(function(me, Option(s, me, at, each)))

    return judge


class Advisers:
    """The functions of one variety of deliberative mind."""

    def __init__(self, spec: DeliberativeMind, library: Library, lookup: EntityLookup) -> None:
        self._library, self._lookup = library, lookup
        goals, criteria = goal_names(library.model), criterion_names(library.model)
        self._goals = [(name, _goal_loop, goals.index(goal)) for goal, name in spec.goals.items()]
        self._for_deferred = [(name, _options_loop, goals.index(goal)) for goal, name in spec.options.items()]
        self._for_deferred += [(name, _criterion_loop, criteria.index(name)) for name in spec.criteria]
        for name, _, _ in self._goals + self._for_deferred:
            library.register(library.known[name])

    def prepare(self) -> None:
        library, calls = self._library, self._goals + self._for_deferred
        self._bound = {(name, loop): library.bind(library.known[name], loop, 4) for name, loop, _ in calls}

    @property
    def defer_decisions(self) -> bool:
        return bool(self._for_deferred)

    def weigh_goals(self, job: int) -> list[AnimatError]:
        return [error for call in self._goals for error in self._run(call, job, self._library.state.entities)]

    def advise(self, job: int, count: int) -> list[AnimatError]:
        return [error for call in self._for_deferred for error in self._run(call, job, count)]

    def _run(self, call: tuple[str, Any, int], job: int, stop: int) -> list[AnimatError]:
        s: Any = self._library.state
        (name, loop, number), failures = call, list[AnimatError]()
        run, symbols = self._bound[name, loop]

        def recover(at: int) -> Behavior:
            if loop is not _goal_loop:
                s.deferred[at].failed = True
            return self._library.known[name]

        safeguard = FailureHandler(self._lookup, Turn.CURSOR, recover)
        safeguard.run(partial(run, s, symbols, job, number), failures, 0, 0, stop)
        return failures
