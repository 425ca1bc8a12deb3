"""Dying, and how long the dead keep their rows."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from animat.body.actions import ALL_INTENTS, IntentFlag, cancel, interrupt
from animat.body.claims import GROUP_BITS, Claims
from animat.body.motion import Motion
from animat.body.needs import freeze_needs
from animat.core.columns import Role, column, scalar
from animat.core.entities import NOBODY, prepare_moves, release
from animat.core.jit import Code, Ints, compiled, inlined, kernel
from animat.core.log import EventKind, note
from animat.core.rosters import note_death
from animat.core.timers import cancel_timers
from animat.runtime.schedule import Stage, System
from animat.space.places import rows_moved, touch

FEWEST_KEPT = 1024
MOST_KEPT = 3 * FEWEST_KEPT  # in a small world
LIVING_PER_KEPT = 32


class Cause(Code):
    REMOVED = 0
    EATEN = 1
    OLD_AGE = 2
    BEHAVIOR = 3
    NEED = 4  # the first of one cause for each need


class Deaths(Motion, Claims):
    died = column(np.int64, "entities", doc="the tick of its death")
    cause = column(np.int16, "entities", doc="a Cause")
    killer = column(np.int64, "entities", doc="the id of who ate it")
    reprieved = scalar(int, "1 if someone who means to die has an interaction to come", Role.DERIVED)


@compiled
def kill(s: Deaths, row: int, cause: int, killer: int) -> None:
    if not s.alive[row]:
        return
    if s.has_long_actions:
        cancel(s, row, ALL_INTENTS)
        interrupt(s, row)
    freeze_needs(s, row)
    cancel_timers(s, row)
    touch(s, row)
    s.alive[row], s.died[row], s.cause[row], s.killer[row] = False, s.tick, cause, killer
    s.momentum[row] = s.intent_flags[row] = 0
    s.living[s.kind[row]] -= 1
    s.dead += 1
    note_death(s, row)
    note(s, EventKind.DEATH, row, killer, 0.0, cause, 0, 0)


@inlined
def die_if_intended(s: Deaths, row: int) -> None:
    """A parent first gives birth, and what it asked to do after its step comes first too."""
    if s.intent_flags[row] & (IntentFlag.DIE | IntentFlag.BREED | IntentFlag.DUE) == IntentFlag.DIE:
        if len(s.last_rank) and s.last_rank[row] >> GROUP_BITS:
            s.reprieved = 1
        else:
            kill(s, row, Cause.BEHAVIOR, NOBODY)


@kernel
def _list_expired(s: Deaths, kept: int, rows: Ints, ticks: Ints) -> int:
    """List the dead but for the `kept` latest, with those of the same tick, and those of the last tick."""
    dead, low, high = 0, s.tick - 1, s.tick - 1
    for row in range(s.entities):
        rows[dead] = row
        dead += not s.alive[row]
    for at in range(dead):
        ticks[at] = s.died[rows[at]]
        low = min(low, ticks[at])
    while low < high:
        middle, later = high - (high - low >> 1), 0
        for at in range(dead):
            later += ticks[at] >= middle
        low, high = (middle, high) if later >= kept else (low, middle - 1)
    expired = 0
    for at in range(dead):
        rows[expired] = rows[at]
        expired += ticks[at] < low
    return expired


def release_dead(s: Deaths) -> None:
    """Once the dead are three times as many as are kept, release the earliest."""
    kept = max(FEWEST_KEPT, (s.entities - s.dead) // LIVING_PER_KEPT)
    if s.dead >= 3 * kept:
        rows, ticks = np.empty((2, s.dead + 1), np.int64)
        if (expired := _list_expired(s, kept, rows, ticks)) >= kept // 2:
            release(s, rows[:expired])
            rows_moved(s)


def systems(s: Deaths) -> Iterator[System]:
    if "has_births" not in s.absent or s.entities >= FEWEST_KEPT:
        _list_expired.prepare(s)
        prepare_moves(s)
    yield System("tidying rows", Stage.TIDY, partial(release_dead, s), idle=lambda: s.dead < MOST_KEPT)
