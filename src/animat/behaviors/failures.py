"""When a user's function fails for one creature, the others still get their turns."""

import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from animat.behaviors.diagnostics import cause_of
from animat.behaviors.functions import Behavior
from animat.behaviors.origins import is_engines_anywhere, is_generated, is_users_file
from animat.behaviors.pausing import Paused
from animat.behaviors.turns import Turn
from animat.core.entities import NOBODY
from animat.core.errors import AnimatError
from animat.model.lookup import EntityLookup

R = TypeVar("R")


class BehaviorError(AnimatError):
    """A user's function failed for one creature. It lost its intention, and the tick went on."""

    who = NOBODY


class FailureHandler:
    """Takes a loop of turns to its end. `cursor` is where that loop notes how far it has come.

    After a failure, `recover` gets that place, undoes what it must and names the function to blame.
    A turn that was paused, since its creature is traced, is taken again by itself.
    """

    def __init__(self, lookup: EntityLookup, cursor: Turn, recover: Callable[[int], Behavior]) -> None:
        self._lookup, self._cursor, self._recover = lookup, cursor, recover

    def run(
        self, loop: Callable[[int, int], R], failures: list[AnimatError], worker: int, start: int, stop: int
    ) -> R:
        while True:
            try:
                return loop(start, stop)
            except (Exception, KeyboardInterrupt) as raised:
                error = raised
            s: Any = self._lookup.state
            turn = s.turn[worker]
            turn[Turn.QUEUED] = turn[Turn.QUEUED_BEFORE]
            turn[Turn.CALLEE] = turn[Turn.DEPTH] = 0
            at, row = int(turn[self._cursor]), int(turn[Turn.ROW])
            if isinstance(error, Paused):
                s.trace_turn(row, partial(self.run, loop, failures, worker, at, at + 1), failures)
            else:
                who = int(s.id[row])
                when = f"for {self._lookup.label(who)} on tick {s.tick}"
                failures.append(failure := failure_of(self._recover(at), error, when))
                failure.who = who
            start = at + 1


def failure_of(behavior: Behavior, error: BaseException, when: str) -> BehaviorError:
    """What to raise once the tick is over. An interrupt is raised at once."""
    where = f"{place_of(behavior, error)}: {behavior.name}"
    if isinstance(error, KeyboardInterrupt):
        raise KeyboardInterrupt(f"{where} was interrupted {when}") from error
    failure = BehaviorError(f"{where} failed {when}: {cause_of(error)}")
    failure.__cause__ = error
    return failure


def place_of(behavior: Behavior, error: BaseException) -> str:
    """The innermost line of the user's code."""
    codes = ((frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__))
    places = [(code.co_filename, line) for code, line in codes if not is_generated(code)]
    places = [each for each in places if not is_engines_anywhere(each[0])]
    own = behavior.code.co_filename, behavior.code.co_firstlineno
    file, line = next((each for each in reversed(places) if each[0] == own[0] or is_users_file(each[0])), own)
    return f"{file}:{line}"
