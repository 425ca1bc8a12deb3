"""A world's present and its past, of which one moment is shown."""

import logging
from collections import deque
from collections.abc import Callable, Iterator

from animat import AnimatError, Measurement, Recording, Replay, World

log = logging.getLogger("animat")

HISTORY_BYTES = 256_000_000
MOST_BRANCHES = 4
# Snapshots of a small world are cheap, and having many keeps scrubbing quick.
SMALL_WORLD, TICKS_BETWEEN_SNAPSHOTS = 5000, 200


def number_reader(measurement: Measurement) -> Callable[[], dict[str, float]]:
    """Reads the latest numbers, unless they are only the counts that stand in for a scenario's measures."""
    if not measurement.provenance["measure"].get("columns"):
        return dict
    return lambda: {
        name: each
        for name, each in measurement.latest.items()
        if name != "tick" and isinstance(each, int | float)
    }


class Timeline:
    """A recorded run has no `present` until it is changed. A change to the past starts a branch there."""

    def __init__(self, source: World | Replay[World]) -> None:
        self.present: World | None = None
        self.jumps = 0
        self._recording: Recording[World] | None = None
        self._measurement: Measurement | None = None
        self._pasts: deque[Replay[World]] = deque(maxlen=MOST_BRANCHES)
        if isinstance(source, World):
            self._carry_on(source)
        else:
            self._pasts.append(source)
            self.shown = source.seek(source.first)

    def _carry_on(self, world: World) -> None:
        self.close()
        if world.recording is None:
            every = TICKS_BETWEEN_SNAPSHOTS if world.count() <= SMALL_WORLD else None
            try:
                self._recording = world.record(every=every, most_bytes=HISTORY_BYTES)
            except AnimatError as error:
                log.warning("The viewer can't go back in time: %s", error)
        if world.recording:
            self._pasts.append(world.recording.replay())
        self.present = self.shown = world
        self._measurement = world.measure(keep=False)
        self._numbers = number_reader(self._measurement)

    @property
    def live(self) -> bool:
        return self.shown is self.present

    @property
    def first(self) -> int:
        return min((past.first for past in self._pasts), default=self.shown.tick)

    @property
    def last(self) -> int:
        return self._pasts[-1].last if self.present is None else self.present.tick

    @property
    def ended(self) -> bool:
        """A recorded game may end in the middle of its last round, waiting for a player."""
        turns = self.shown.turns
        return self.present is None and self.shown.tick + bool(turns and turns.midway) >= self.last

    @property
    def measures(self) -> dict[str, float]:
        """The latest of the numbers that the scenario measures, which are known only in the present."""
        return self._numbers() if self.live and self._measurement else {}

    @property
    def stopped(self) -> str | None:
        """Why a run would have ended by now, if one of the scenario's stop conditions has held."""
        return self._measurement.stopped if self._measurement else None

    def leading_up(self, ticks: int) -> Iterator[World]:
        """The world on each of the ticks up to the one shown."""
        now = self.shown.tick
        yield from map(self._then, range(max(now - ticks, self.first), now + 1))
        self._show(now)

    def _then(self, tick: int) -> World:
        return next(past for past in reversed(self._pasts) if past.first <= tick).seek(tick)

    def step(self) -> None:
        if self.live:
            self.shown.step()
        else:
            self._show(self.shown.tick + 1)

    def seek(self, tick: int) -> None:
        """Show the nearest tick that there is."""
        self._show(min(max(tick, self.first), self.last))
        self.jumps += 1

    def _show(self, tick: int) -> None:
        self.shown = self.present if self.present is not None and tick == self.last else self._then(tick)

    def branch(self, world: World) -> None:
        """Go on from a copy of the past that is shown, giving up what came after."""
        while self._pasts and self._pasts[-1].first >= world.tick:
            self._pasts.pop()
        self._carry_on(world)

    def close(self) -> None:
        for each in (self._measurement, self._recording):
            if each:
                each.close()
        self._measurement = self._recording = None
