"""Writes a world's inputs to a log as they come, with digests and snapshots as often as they are cheap."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import perf_counter

from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.features.rng.plugin import Rng
from animat.model.commands import Command
from animat.record.digest import digest
from animat.record.runs.log import RunLog
from animat.record.runs.storage import MemoryStorage

# A digest waits for the clock, so that a killed run loses little. A snapshot waits for time spent on
# ticks, which is what a replay will have to spend again.
SECONDS_BETWEEN_DIGESTS, SECONDS_BETWEEN_SNAPSHOTS = 0.1, 0.5
# Each also waits this many times as long as the last one took.
WAIT_PER_COST = 80


class Recorder:
    """An engine's interceptor. The clock decides only what is kept, never what happens."""

    is_replay = False

    def __init__(
        self,
        engine: Engine,
        log: RunLog,
        every: int | None,
        most_bytes: float,
        before_snapshot: Callable[[], None],
    ) -> None:
        self._engine, self.log, self._every, self._most_bytes = engine, log, every, most_bytes
        self._before_snapshot, self._rng = before_snapshot, Rng.of(engine)
        self._scripted: list[str] | None = None  # while a script runs, its inputs so far
        self._rolling = isinstance(log.storage, MemoryStorage)
        self._unchecked = self._log_is_large = False  # since the last digest; since the last snapshot
        self._began = self._ticking = 0.0
        self._digest_due, self._snapshot_due = (
            perf_counter() + SECONDS_BETWEEN_DIGESTS,
            SECONDS_BETWEEN_SNAPSHOTS,
        )

    @property
    def active(self) -> bool:
        return self._engine.interceptor is self

    def start(self) -> None:
        self._engine.interceptor = self
        if not self.log.segments:  # the first snapshot has all the draws so far
            self._rng.recorded = self._rng.position
        with self._writing():
            if self.log.segments:
                self.log.repair()
                self._unchecked = True
                self.check()
            else:
                began = perf_counter()
                self._snapshot()
                self._postpone_digest(began)

    def apply(self, command: Command) -> None:
        try:
            line = self.log.codec.encode(self._engine.stamp, command)
            self._engine.perform(command)
            self.log.add(line) if self._scripted is None else self._scripted.append(line)
        except OSError as error:
            raise self._failed(error) from None
        self._unchecked = True
        self._log_is_large = self._rolling and self.log.segment_bytes > self._most_bytes / 8

    @contextmanager
    def script(self) -> Iterator[None]:
        """The inputs within this make one line, so that a killed run has all of them or none."""
        self._scripted = []
        try:
            yield
        finally:
            try:
                self._catch_up()
            finally:
                self._scripted = None

    def _catch_up(self) -> None:
        """Write what is not yet on the log: draws from `world.rng`, and a script's inputs."""
        if self.active and (draws := self._rng.unrecorded()):
            self.apply(draws)
        if self.active and self._scripted:
            with self._writing():
                self.log.add_script(self._engine.state.tick, self._scripted)
            self._scripted.clear()

    def before_tick(self) -> None:
        self._catch_up()
        now, every = perf_counter(), self._every
        due = self._engine.state.tick % every == 0 if every else self._ticking >= self._snapshot_due
        if due or self._log_is_large:
            self.checkpoint()
        elif now >= self._digest_due:
            self.check()
        else:
            self._began, self._unchecked = now, True
            return
        self._began, self._unchecked = perf_counter(), True

    def may_continue(self) -> bool:
        """Inputs say for themselves at which turn they came."""
        return True

    def after_tick(self) -> None:
        self._ticking += perf_counter() - self._began

    def check(self) -> None:
        """Note the digest, against which a replay checks all that came before."""
        self._catch_up()
        if self._unchecked and self.active:
            began = perf_counter()
            with self._writing():
                self.log.add_digest(self._engine.stamp, digest(self._engine))
            self._unchecked = False
            self._postpone_digest(began)

    def _postpone_digest(self, began: float) -> None:
        now = perf_counter()
        self._digest_due = now + max(SECONDS_BETWEEN_DIGESTS, WAIT_PER_COST * (now - began))

    def checkpoint(self) -> None:
        self.check()
        if self._engine.state.tick > self.log.segments[-1]:
            with self._writing():
                self._snapshot()

    def _snapshot(self) -> None:
        began = perf_counter()
        self._before_snapshot()
        self.log.add_snapshot(self._engine)
        (self.log.forget if self._rolling else self.log.thin)(self._most_bytes)
        self._snapshot_due = max(SECONDS_BETWEEN_SNAPSHOTS, WAIT_PER_COST * (perf_counter() - began))
        self._ticking, self._log_is_large = 0.0, False

    def stop(self) -> None:
        if self.active:
            self._engine.interceptor = None
            # Only what has already failed to be written can be waiting.
            with suppress(OSError):
                self.log.storage.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, AnimatError) as error:
            raise self._failed(error) from None

    def _failed(self, error: Exception) -> AnimatError:
        """A recording with a gap would be wrong from there on, so a failure ends it."""
        self.stop()
        cause = getattr(error, "strerror", None) or error
        return AnimatError(
            f"{self.log.storage}: recording stopped on tick {self._engine.state.tick:,}: {cause}"
        )
