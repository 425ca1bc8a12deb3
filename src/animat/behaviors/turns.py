"""One creature's turn to think, and what it leaves for the acting stage."""

from collections.abc import Callable
from typing import Any

import numpy as np

from animat.behaviors.mind import BATCH, RunCondition, Thinking, may_think
from animat.body.claims import Claim
from animat.body.containers import Containers
from animat.core.columns import Record, Role, column, field, optional, records, scalar
from animat.core.directory import MOST_ARGUMENTS
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.random import Stream, fork, tick_key, uniform
from animat.core.vec import Vec
from animat.senses.sight import look
from animat.space.places import ALL_LAYERS

ANY_KIND = NO_WAY = -1


class Turn(Code):
    ROW = 0
    KEY = 1
    DRAWS = 2
    QUEUED = 3
    QUEUED_BEFORE = 4
    CURSOR = 5
    TICK = 6
    TICK_KEY = 7
    LABEL = 8
    LEGS = 9  # the last row whose legs were told something in this turn, plus 1
    LISTED = 10  # where the next list goes in `lists`
    LAP = 11
    HAS_ROSTER = 12  # the turn may be looping over one
    ENTITIES = 13  # how many rows were in use as it began
    WAY = 14  # the live function that it began with
    CALLEE = 15  # the innermost one under way, plus 1
    DEPTH = 16  # how many are under way
    NEEDS_ROOM = 17  # a plugin's table must grow before the next live call


class Attempt(Record):
    """Users' actions, and reasons, are known by their tags."""

    intended = field(np.int64, doc="the action that a player means it to do, or 0")
    target = field(np.int64, doc="the id that this is aimed at")
    submitted = field(np.int64, doc="the same, from when it is asked for until it runs")
    tried = field(np.int64, doc="the action that it tried last")
    refusal = field(np.int64, doc="why that was refused, or 0")


class Turns(Thinking, Containers):
    tick_seconds = scalar(float, "the simulated time that a tick stands for", Role.MODEL)
    has_sleep = scalar(int, "behaviors can sleep", Role.DERIVED)
    wake = optional("has_sleep", column(np.int64, "entities", doc="its behaviors sleep until this tick"))
    no_speed = column(np.bool_, "templates", doc="the template never mentions speed", role=Role.MODEL)
    no_sight = column(np.bool_, "templates", doc="the template never mentions sight", role=Role.MODEL)
    # Wide enough that no two workers share a cache line.
    turn = column(np.int64, "workers", 32, doc="the turn under way on each worker", role=Role.DERIVED)
    queue = records(
        Claim, "workers", "queue_slots", doc="interactions and signals asked for", role=Role.DERIVED
    )
    asked = scalar(int, "how many of `requests` are in use", Role.DERIVED)
    groups_asked = scalar(int, "a bit for each ClaimGroup among those", Role.DERIVED)
    drawn = scalar(int, "how many of those are in the group under way", Role.DERIVED)
    requests = records(Claim, "lots", doc="the queues of all workers", role=Role.DERIVED)
    attempt = records(Attempt, "entities", "attempting", doc="allocated only with users' actions")
    arguments = column(np.float64, "entities", "argument_cells", doc="the parameters of the one intended")
    usual_amount = column(np.float64, "ways", doc="what `me.do` gives each by default", role=Role.DERIVED)
    lists = column(np.int32, "workers", "list_entries", doc="see `behaviors.lists`", role=Role.BUFFER)

    takes_turns = column(np.bool_, "templates", doc="each member has a turn alone", role=Role.MODEL)
    is_players = column(np.bool_, "templates", doc="a member's turn may have to wait", role=Role.MODEL)
    turns_passed = scalar(int, "in a run of turns, how many have been played or skipped", Role.DERIVED)
    turns_played = scalar(int, "how many of those were played", Role.DERIVED)
    can_spawn = column(np.bool_, "templates", doc="a member needs no initializer", role=Role.MODEL)
    live_job = column(np.int64, "phases", "templates", doc="its live behavior's job, plus 1", role=Role.MODEL)
    job_way = column(np.int64, "jobs", doc="the way of a live job's behavior", role=Role.DERIVED)
    spawn_way = scalar(int, "the way of what `me.spawn` asks for", Role.DERIVED)
    live_calls = column(
        np.int64, "live_ways", 1 + MOST_ARGUMENTS, doc="machine code, and its arguments", role=Role.DERIVED
    )
    amount = scalar(float, "what the live function that is being called is given", Role.DERIVED)
    phase_key = scalar(int, "what the draws of live behaviors derive from", Role.DERIVED)
    headroom = scalar(int, "how many newcomers a live call may make", Role.DERIVED)
    agenda = column(np.int32, "agenda_slots", doc="the rows of an ordered phase, in order", role=Role.DERIVED)
    on_agenda = scalar(int, "how many of those are in use", Role.DERIVED)
    live_functions: list[tuple[Callable[..., Any], Any]]  # by way, what Python calls and its symbol table
    spawn_by_plan: Callable[[int, Vec], int]  # for the templates that compiled code can't spawn


@inlined
def should_think(s: Turns, job: int, row: int) -> bool:
    run_when = s.run_when[job, s.kind[row]]
    called = run_when != RunCondition.NONE
    if s.has_long_actions:
        called &= (run_when == RunCondition.ALWAYS) | (s.occupied[row] == 0)
    if s.has_sleep:
        called &= s.wake[row] <= s.tick
    return called & s.alive[row] & may_think(s, row)


@kernel
def list_thinkers(s: Turns, job: int, worker: int, start: int, stop: int) -> int:
    """List those who think now among up to BATCH rows, with no branch to mispredict, and count them."""
    count, stop, anyone = 0, min(start + BATCH, stop), False
    for row in range(start, stop):
        anyone |= s.alive[row]
    for row in range(start, stop if anyone else start):
        s.thinkers[worker, count] = row
        count += should_think(s, job, row)
    return count


@kernel
def begin_turn(s: Turns, worker: int, row: int, label: int) -> None:
    s.turn[worker, Turn.ROW], s.turn[worker, Turn.KEY], s.turn[worker, Turn.DRAWS] = row, label, 0
    s.turn[worker, Turn.QUEUED_BEFORE], s.turn[worker, Turn.LABEL] = s.turn[worker, Turn.QUEUED], label
    s.turn[worker, Turn.LEGS] = s.turn[worker, Turn.LISTED] = s.turn[worker, Turn.LAP] = 0
    s.turn[worker, Turn.HAS_ROSTER], s.turn[worker, Turn.ENTITIES] = 0, s.entities


@kernel
def next_key(s: Turns, worker: int) -> int:
    """A key for the turn's next random draw. Turns that draw nothing pay nothing."""
    if s.turn[worker, Turn.DRAWS] == 0:
        if s.turn[worker, Turn.TICK] != s.tick:
            s.turn[worker, Turn.TICK] = s.tick
            s.turn[worker, Turn.TICK_KEY] = tick_key(s.seed, Stream.BEHAVIOR, s.tick)
        mine = fork(s.turn[worker, Turn.TICK_KEY], s.id[s.turn[worker, Turn.ROW]])
        s.turn[worker, Turn.KEY] = fork(mine, s.turn[worker, Turn.KEY])
    s.turn[worker, Turn.DRAWS] += 1
    return s.turn[worker, Turn.KEY] ^ s.turn[worker, Turn.DRAWS]


@kernel
def next_uniform(s: Turns, worker: int) -> float:
    return uniform(next_key(s, worker), 0)


@inlined
def layers_for(s: Turns, kind: int) -> int:
    return ALL_LAYERS if kind == ANY_KIND else s.layers_of[kind]


@compiled
def look_for(s: Turns, row: int, worker: int, kind: int) -> int:
    return look(s, row, worker, layers_for(s, kind))


@inlined
def is_wanted(s: Turns, other: int, kind: int) -> bool:
    return s.alive[other] & (kind == ANY_KIND or s.is_a[s.kind[other], kind])
