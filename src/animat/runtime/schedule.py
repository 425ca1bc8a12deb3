"""Systems, the stages that they run in, and the schedule that runs them."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial
from itertools import accumulate, takewhile
from operator import attrgetter
from typing import Any, Protocol

import numpy as np

from animat.core.batch import compiling
from animat.core.columns import Array
from animat.core.compiler import native_address
from animat.core.driver import NOT_CALLED, Driver, drive, fill_calls
from animat.core.errors import AnimatError, unknown
from animat.core.jit import Kernel
from animat.core.stopwatch import Timing
from animat.core.workers import ROWS_WORTH_SHARING, Workers

Tests = list[tuple[int, Callable[[], bool]]]


class Stage(IntEnum):
    """The parts of a tick, in order. Those from INDEX to REVIEW run once in each phase."""

    TIDY = auto()  # rows are freed and sorted
    LEARN = auto()  # minds receive the last tick's outcomes
    TIMERS = auto()
    TIMELINE = auto()
    INDEX = auto()  # positions and contents are indexed
    SENSE = auto()
    THINK = auto()  # each mind writes its own creature's intention
    INTERACT = auto()
    ACT = auto()  # intentions become actions, and claims on food and things
    SETTLE = auto()  # claims apply in the order of their lots
    MOVE = auto()
    PURSUE = auto()  # followers step toward where their targets now are
    BREED = auto()
    REVIEW = auto()
    ENVIRONMENT = auto()  # sound, scent and whatever else changes once all have acted
    CLOSE = auto()


class Loadable(Protocol):
    """A `@kernel`, or a compiled behavior."""

    def prepare(self, state: Any) -> Callable[..., Any]: ...

    def __call__(self, *args: Any) -> Any: ...


@dataclass(slots=True)
class System:
    """One piece of a tick's work: Python, machine code or both. `name` is its line in a profile.

    `run()` may return the AnimatErrors that it met, which are raised once the tick is over.
    `kernel(state, *args)` is called first, without Python; `run` then follows only if it returns true.
    """

    name: str
    stage: Stage
    run: Callable[[], object] | None = None
    kernel: Loadable | None = None
    args: tuple[Any, ...] = ()
    # A scalar that counts rows. The kernel also takes (worker, start, stop), and returns the row it reached.
    rows: str | None = None
    worth_sharing: int = ROWS_WORTH_SHARING  # with fewer living rows, one thread does them all
    when: str | None = None  # a scalar; the system is skipped while it is zero
    # Whether there is nothing to do. The answer may change only when Python code runs, or a tick begins.
    idle: Callable[[], bool] | None = None
    lazy: bool = False  # the kernel is not compiled until it first has to run
    phase: int | None = None  # the only phase that it runs in; `state.phase` is the one under way
    order: int = 0  # within a stage, lower runs first, and equals run in the order given
    # With this, `run` does the whole job. This finishes it after the kernel stopped at a row or raised.
    resume: Callable[[int | BaseException], object] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.stage, Stage):
            raise AnimatError(f"the system {self.name!r}: its stage must be a Stage, such as Stage.CLOSE")

    def check(self, s: Driver) -> None:
        """The driver calls a kernel by its address, so it can't tell if the arguments are wrong."""
        said = f"the system {self.name!r}"
        if isinstance(self.run, Kernel) or (self.kernel and not hasattr(self.kernel, "prepare")):
            raise AnimatError(f"{said}: give a @kernel as `kernel=`, and a Python function as `run=`")
        for name in (self.when, self.rows):
            if name and name not in s.scalars:
                raise AnimatError(f"{said}: {unknown('scalar', name, s.scalars)}")
        if isinstance(self.kernel, Kernel) and len(self.kernel.takes) != len(self.args) + 3 * bool(self.rows):
            raise AnimatError(
                f"{said}: its kernel must take the state, then its {len(self.args)} `args`, "
                "and then (worker, start, stop) if and only if the system has `rows`"
            )

    @property
    def is_plain(self) -> bool:
        """Whether it is only Python, and always runs."""
        return not (self.kernel or self.when or self.idle)

    def execute(self, s: Driver, workers: Workers) -> object:
        """Run it from Python."""
        if (self.when and not getattr(s, self.when)) or (self.idle and self.idle()):
            return None
        if self.kernel and not self.resume:
            if self.rows:
                work = partial(self.kernel, s, *self.args)
                return workers.share(work, getattr(s, self.rows), self.worth_sharing) and None
            if not self.kernel(s, *self.args):
                return None
        return self.run and self.run()


class Actors(Workers):
    """Shares the rows of entities among threads. In a turn, it gives only the row whose turn it is."""

    def __init__(self, state: Driver, workers: Workers) -> None:
        super().__init__(workers.threads)
        self._state, self._share = state, workers.share

    def share(
        self, work: Callable[[int, int, int], Any], rows: int, worth: int = ROWS_WORTH_SHARING
    ) -> list[Any]:
        solo = self._state.solo
        if solo:
            return [work(0, solo - 1, solo)]
        # The rows of the dead are no work.
        return self._share(work, rows, worth) if rows - self._state.dead >= worth else [work(0, 0, rows)]


class Schedule:
    """A world's systems in order. It is made of parts: the opening, each phase, and the closing."""

    def __init__(
        self,
        state: Driver,
        workers: Workers,
        systems: Iterable[System],
        phases: int,
        failures: list[AnimatError],
    ) -> None:
        self._state, self._failures = state, failures
        self._ordered = ordered = sorted(systems, key=attrgetter("stage", "order"))
        stages = [each.stage for each in ordered]
        first, stop = bisect_left(stages, Stage.INDEX), bisect_right(stages, Stage.REVIEW)
        in_phases = (
            [at for at in range(first, stop) if ordered[at].phase in (None, n)] for n in range(phases)
        )
        parts = [range(first), *in_phases, range(stop, len(ordered))]
        self._numbers = [at for part in parts for at in part]  # a system may run in several phases
        self._systems = [ordered[at] for at in self._numbers]
        self._phases = [number for number, part in enumerate(parts, -1) for _ in part]
        self._stops = [*accumulate(map(len, parts))]
        self._starts = [0, *self._stops[:-1]]
        self._start_array = np.array(self._starts, np.int64)
        for each in ordered:
            each.check(state)
        # Ask for all before waiting for any, so that they are compiled side by side.
        with compiling():
            for kernel in [*(each.kernel for each in ordered if each.kernel and not each.lazy), drive]:
                kernel.prepare(state)
        self._drive = drive.prepare(state)
        # The driver is told which tests of `idle` hold, by a bit each. Python makes any beyond those itself.
        tests = dict.fromkeys(each.idle for each in ordered if each.idle)
        self._bits = {test: 1 << number for number, test in enumerate(tests) if number < 62}
        self._stretches: list[dict[int, Tests | None]] = [{} for _ in parts]  # by last part, then start
        self._workers = {"entities": Actors(state, workers), None: workers}
        calls = [self._call(each, workers.threads) for each in ordered]
        fill_calls(state, calls, self._numbers, self._phases)
        self.time_with(None)

    def _call(self, system: System, threads: int) -> tuple[int, ...]:
        """The system's row in the driver's table, but for its phase."""
        s = self._state
        entry = native_address(system.kernel.prepare(s)) if system.kernel and not system.lazy else 0
        bit = self._bits.get(system.idle, 0) if system.idle else 0
        entry = 0 if system.idle and not bit else entry
        when, rows = (s.slots[name] if name else -1 for name in (system.when, system.rows))
        most = min(system.worth_sharing, 1 << 62) if threads > 1 else 1 << 62
        args = [getattr(each, "address", each) for each in system.args]
        return entry, bit, when, rows, most, system.rows == "entities", len(args), *args

    def time_with(self, timed: Timing | None) -> None:
        """While they are timed, all systems are run from Python."""
        # The driver is used only while this is its table, which a later schedule replaces.
        self._calls = None if timed else self._state.calls
        steps: list[Callable[[], object]] = [
            each.run
            if each.run and each.is_plain
            else partial(each.execute, self._state, self._workers.get(each.rows) or self._workers[None])
            for each in self._ordered
        ]
        self._steps = [steps[at] for at in self._numbers]
        if timed:
            self._steps = [timed(a.name, b) for a, b in zip(self._systems, self._steps, strict=True)]

    def run(self, first: int, last: int) -> None:
        """Run these parts: 0 is the opening, n + 1 is phase n, and -1 is the closing."""
        self._run_from(self._starts[first], last)

    def drive_with(self, kernel: Callable[[Array, int, bool], int]) -> int | BaseException:
        """Let a kernel call the driver. It gets where parts start, the idle bits, and whether it may."""
        idle = sum(bit for test, bit in self._bits.items() if test())
        try:
            return kernel(self._start_array, idle, self._state.calls is self._calls)
        except (Exception, KeyboardInterrupt) as error:
            return self._resumable(error)

    def _resumable(self, error: BaseException) -> BaseException:
        """Raise what the driver raised, unless the system that it had reached can go on from there."""
        system = self._systems[self._state.system]
        if system.resume:
            return error
        if isinstance(system.kernel, Kernel):
            raise system.kernel.explained(error, self._state) from None
        raise error

    def resume(self, outcome: int | BaseException) -> None:
        """Finish the phase in which such a kernel stopped."""
        at = self._state.system
        self._finish(at, outcome)
        self._run_from(at + 1, self._phases[at] + 1)

    def _run_from(self, at: int, last: int) -> None:
        s, stop, stretches = self._state, self._stops[last], self._stretches[last]
        while at < stop:
            outcome: int | BaseException = NOT_CALLED
            tests = stretches[at] if at in stretches else stretches.setdefault(at, self._stretch(at, stop))
            if tests is None or s.calls is not self._calls:
                s.phase = self._phases[at]
            else:
                idle = 0
                for bit, is_idle in tests:
                    if is_idle():
                        idle |= bit
                try:
                    outcome = self._drive(s, at, stop, idle)
                except (Exception, KeyboardInterrupt) as error:
                    if s.system == stop:
                        raise
                    outcome = self._resumable(error)
                if (at := s.system) == stop:
                    return
            self._finish(at, outcome)
            at += 1

    def _finish(self, at: int, outcome: int | BaseException) -> None:
        if outcome == NOT_CALLED:
            failures = self._steps[at]()
        else:
            system = self._systems[at]
            failures = system.resume(outcome) if system.resume else system.run and system.run()
        if failures and type(failures) is list:
            self._failures += failures

    def _stretch(self, start: int, stop: int) -> Tests | None:
        """The tests that the driver needs until Python has to run. None if it has no kernel to call."""
        systems = [*takewhile(lambda each: not each.is_plain, self._systems[start:stop])]
        wanted = {each.idle for each in systems}
        tests = [(bit, test) for test, bit in self._bits.items() if test in wanted]
        return tests if any(each.kernel for each in systems) else None
