"""The world that runs, which is recorded and charted as it goes, whoever steps it."""

import logging
from contextlib import ExitStack
from time import perf_counter

from animat import AnimatError, Recording, Replay, World
from animat.viewer.samples import Samples, measures_of

log = logging.getLogger("animat")

HISTORY_BYTES = 256_000_000
# Going back replays the ticks since a snapshot. So one is taken once those have cost this many times
# what a snapshot does, but within these limits in seconds.
TICKING_PER_SNAPSHOT, LEAST_TICKING, MOST_TICKING = 10, 0.04, 1.7


class Present:
    def __init__(self, world: World, *, is_first: bool) -> None:
        self.world, self.samples = world, Samples(world.tick)
        self._own: Recording[World] | None = None
        self._ticking, self._snapshot_due = 0.0, LEAST_TICKING
        with ExitStack() as stack:
            self._measurement = stack.enter_context(world.measure(keep=False))
            self.samples.follow(self._measurement, world, is_first=is_first)
            stack.callback(self.samples.release)
            stack.enter_context(world.measure([self.samples.take], every=1, tables={}, stop=[], keep=False))
            if world.recording is None:
                try:
                    self._own = stack.enter_context(world.record(most_bytes=HISTORY_BYTES))
                except AnimatError as error:
                    log.warning("The viewer can't go back in time: %s", error)
            self._recording, self.close = world.recording, stack.pop_all().close
        self.measures = measures_of(self._measurement)

    @property
    def stopped(self) -> str | None:
        """Why a run would have ended by now, if one of the scenario's stop conditions has held."""
        return self._measurement.stopped

    def replay(self) -> Replay[World] | None:
        return self._recording.replay() if self._recording else None

    def step(self) -> bool:
        """Says whether it took a snapshot."""
        began = perf_counter()
        if is_due := self._own is not None and self._ticking > self._snapshot_due:
            assert self._own
            self._own.checkpoint()
            cost, began, self._ticking = perf_counter() - began, perf_counter(), 0.0
            self._snapshot_due = min(max(TICKING_PER_SNAPSHOT * cost, LEAST_TICKING), MOST_TICKING)
        self.world.step()
        self._ticking += perf_counter() - began
        return is_due
