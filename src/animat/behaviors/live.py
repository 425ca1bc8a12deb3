"""Runs live code, one call at a time: interactions, and the behaviors of ordered phases and of turns."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from animat.behaviors.agent import Agent
from animat.behaviors.binding import Library
from animat.behaviors.calling import Compiled
from animat.behaviors.calls import call_live
from animat.behaviors.failures import FailureHandler
from animat.behaviors.functions import Behavior, Interaction
from animat.behaviors.marks import prefetch_mark
from animat.behaviors.names import SymbolTable
from animat.behaviors.queue import close_requests, gather_queues, order_requests, queue_has_space
from animat.behaviors.running import Loop, Scripted
from animat.behaviors.turns import NO_WAY, Turn, Turns, begin_turn, should_think
from animat.body.actions import withdraw
from animat.body.claims import ClaimGroup, reserve_lots
from animat.core.compiler import native_address
from animat.core.directory import prefetch
from animat.core.entities import spare_rows
from animat.core.errors import AnimatError
from animat.core.jit import Kernel, inlined, kernel
from animat.core.random import Stream, fork, key_for
from animat.core.rosters import refresh_rosters
from animat.core.workers import Workers
from animat.model.lookup import EntityLookup
from animat.runtime.schedule import Actors, Stage, System
from animat.senses.organs import clear_emissions

QUEUED = Turn.QUEUED.value
NO_ROOM = -2
LOOKAHEAD = 3


def _entry(parameters: int) -> Callable[[Any], Callable[..., int]]:
    def for_function(function: Any) -> Callable[..., int]:
        def act(s: Turns, symbols: SymbolTable, row: int, other: int) -> int:
            function(*(Agent(s, row, 0, symbols), Agent(s, other, 0, symbols), s.amount)[:parameters])
            return 0

        return act

    return for_function


@inlined
def _begin(s: Turns, at: int, row: int, way: int, label: int) -> int:
    """Tables can't grow during a call, so each must begin with room for all that it may add."""
    if s.turn[0, Turn.NEEDS_ROOM] or not queue_has_space(s, 0) or (s.headroom and spare_rows(s) < s.headroom):
        return NO_ROOM
    begin_turn(s, 0, row, label)
    s.turn[0, Turn.CURSOR], s.turn[0, Turn.WAY] = at, way
    return way


@inlined
def _prefetch(s: Turns, row: int) -> None:
    prefetch_mark(s, row)  # type: ignore[arg-type]
    prefetch(s.position[row], 1)
    prefetch(s.own[row], 0)
    prefetch(s.id, row)
    prefetch(s.kind, row)


@kernel
def begin_behavior(s: Turns, at: int, row: int) -> int:
    """Return the way of a creature's behavior in this phase, or NO_WAY, or NO_ROOM."""
    job = s.live_job[s.phase, s.kind[row]] - 1
    if job < 0 or not should_think(s, job, row):
        return NO_WAY
    if at + LOOKAHEAD < s.on_agenda and not s.solo:
        _prefetch(s, s.agenda[at + LOOKAHEAD])
    way = _begin(s, at, row, s.job_way[job], job)
    # Made now, the key is ready by the time of the first draw.
    s.turn[0, Turn.KEY], s.turn[0, Turn.DRAWS] = fork(s.phase_key, s.id[row]), 1
    return way


@kernel
def begin_behaviors(s: Turns) -> None:
    s.live, s.phase_key = 1, key_for(s.seed, Stream.ORDER, s.tick, -1 - s.phase)


@kernel
def begin_request(s: Turns, at: int) -> int:
    """The same for a request. What a creature spawns outlives it."""
    request = s.requests[s.by_lot[at]]
    prefetch_mark(s, request.row)  # type: ignore[arg-type]
    if (s.alive[request.row] and s.alive[request.other]) or request.way == s.spawn_way:
        return _begin(s, at, request.row, request.way, request.lot ^ request.rank)
    return NO_WAY


@kernel
def run_behaviors(s: Turns, worker: int, start: int, stop: int) -> int:
    """For those on the agenda or, in a turn, for the one row."""
    begin_behaviors(s)
    for at in range(start, stop):
        row = at if s.solo else s.agenda[at]
        way = begin_behavior(s, at, row)
        if way == NO_ROOM:
            stop = at
            break
        if way != NO_WAY:
            call_live(s, way, row, row, 0.0)
    s.live = 0
    return stop


@kernel
def run_requests(s: Turns, worker: int, start: int, stop: int) -> int:
    s.live = 1
    for at in range(start, stop):
        way = begin_request(s, at)
        if way == NO_ROOM:
            stop = at
            break
        if way != NO_WAY:
            request = s.requests[s.by_lot[at]]
            call_live(s, way, request.row, request.other, request.amount)
    s.live = 0
    return stop


class LiveBehavior(Scripted):
    """The mind that is one behavior, for those who act one at a time. `LiveCode` runs it."""

    uses = ()
    looks = False  # it doesn't need the spatial index

    def __init__(self, behavior: Behavior, library: Library) -> None:
        self._behavior = behavior
        library.register(behavior, live=True)

    def prepare(self) -> None:
        pass


class LiveCode:
    def __init__(self, library: Library, lookup: EntityLookup, make_room: Callable[[], None]) -> None:
        self._library, self._lookup, self._state, self._make_room = library, lookup, library.state, make_room
        for each in library.interactions:
            if not 1 <= each.parameters <= 3:
                raise AnimatError(f"{each.name} must take (me), (me, other) or (me, other, amount)")

    def prepare(self, jobs: dict[int, Behavior]) -> None:
        """Number the interactions and then these jobs' behaviors, and load their code."""
        s, library = self._state, self._library
        library.ways = ways = [*library.interactions, *dict.fromkeys(jobs.values())]
        bound: dict[Behavior, Any] = {}
        unbound = ways
        while unbound:
            bound |= {each: library.bind(each, _entry(each.parameters), 2, live=True) for each in unbound}
            unbound = [
                each for each in ways if isinstance(bound[each][0], Compiled) and library.python_callee(each)
            ]
        s.live_functions = [bound[each] for each in ways]
        self.is_compiled = all(isinstance(run, Compiled) for run, _ in s.live_functions)
        s.resize(live_ways=len(ways))
        for way, (run, symbols) in enumerate(s.live_functions):
            if isinstance(run, Compiled):
                s.live_calls[way, :2] = native_address(run.prepare(s)), symbols.address
        s.job_way[[*jobs]] = [*map(ways.index, jobs.values())]
        s.spawn_way = library.spawn_way
        library.fit()

    def loop(self, kernel: Kernel[..., int]) -> Loop:
        """A kernel that calls live functions. It runs as Python if any of them does."""
        s, library = self._state, self._library
        plain = kernel.__wrapped__  # type: ignore[attr-defined]
        run = Compiled(kernel.prepare(s), library.live_line, plain) if self.is_compiled else plain
        return Loop(s, run, (), FailureHandler(self._lookup, Turn.CURSOR, self._recover), self._make_room)

    def system(self, name: str, stage: Stage, kernel: Kernel[..., int], rows: str, **more: Any) -> System:
        s, loop = self._state, self.loop(kernel)
        workers = Actors(s, Workers(1)) if rows == "entities" else Workers(1)
        fields = {"when": rows, "worth_sharing": sys.maxsize, **loop.shortcut(rows), **more}
        return System(name, stage, lambda: loop(workers, getattr(s, rows)), **fields)

    def _recover(self, _: int) -> Behavior:
        """What a failed call has done stays done, but a behavior loses what it only intended."""
        s = self._state
        row, function = int(s.turn[0, Turn.ROW]), self._library.ways[s.turn[0, Turn.WAY]]
        if not isinstance(function, Interaction):
            withdraw(s, row)
            clear_emissions(s, row)
        return function

    def systems(self, announce: Callable[[int, str, float], None]) -> Iterator[System]:
        s, system = self._state, partial(System, "interactions")
        if s.sizes["rosters"]:
            yield System("listing members", Stage.INDEX, kernel=refresh_rosters)
        if not s.sizes["queue_slots"]:
            return
        gather = partial(system, run=partial(self._gather, announce), kernel=gather_queues)
        yield gather(Stage.INTERACT)
        if names := ", ".join(each.name for each in self._library.interactions):
            for group, stage, order in (
                (ClaimGroup.BEFORE_MOVING, Stage.INTERACT, 0),
                (ClaimGroup.AFTER_MOVING, Stage.PURSUE, 9),
            ):
                if s.sizes["rosters"]:
                    yield system(stage, kernel=refresh_rosters, when="asked", order=order)
                yield system(stage, kernel=order_requests, args=(group.value,), order=order)
                yield self.system(f"interactions: {names}", stage, run_requests, "drawn", order=order)
        yield system(Stage.PURSUE, kernel=close_requests, order=9)
        yield gather(Stage.PURSUE, order=9)  # the signals of interactions

    def _gather(self, announce: Callable[[int, str, float], None]) -> None:
        """Grow `requests` if it is too short, and send the signals among them."""
        s = self._state
        if not s.asked:
            reserve_lots(s, int(s.turn[:, QUEUED].sum()))
            gather_queues(s)
        requests = s.arrays["requests"][: s.asked]
        signals = requests[requests["way"] < 0]
        for signal in signals[np.lexsort((signals["rank"], s.id[signals["row"]]))]:
            announce(signal.row, self._library.signals[-1 - signal.way], float(signal.amount))
