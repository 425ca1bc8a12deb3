"""Populations, mean needs and measures over time, thinned so that a long run takes no more room."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from animat import AnimatError, Replay, World
from animat.viewer.throttle import Throttle
from animat.viewer.timeline import Timeline, number_reader

MOST_SAMPLES = 300
# A larger world's ticks would keep requests waiting.
MOST_SURVEYED, TICKS_BETWEEN_SURVEYS = 20_000, 10


class Charts:
    def __init__(self, source: World | Replay[World]) -> None:
        self._unseen = _replayed(source.copy()) if isinstance(source, Replay) else iter(())
        self._samples: dict[int, Any] = {}
        self._every, self._throttle = 1, Throttle()
        self.surveyed = 0  # rises as a recorded run is charted

    def sample(self, timeline: Timeline, *, throttled: bool) -> None:
        if not throttled or self._throttle.due:
            self._take(timeline.shown, timeline.measures)

    def survey(self) -> bool:
        """Chart a little more of a recorded run, and say whether there was any left."""
        if (stop := next(self._unseen, None)) is not None:
            self._take(*stop)
            self.surveyed += 1
        return stop is not None

    def _take(self, world: World, measures: dict[str, float]) -> None:
        known = self._samples.get(world.tick // self._every)
        if known and (known[2] or not measures):
            return
        with self._throttle.spent():
            self._samples[world.tick // self._every] = world.tick, world.scenery.census(), measures
        if len(self._samples) > MOST_SAMPLES:
            self._every *= 2
            # Of each pair the earlier stays, unless only the later has measures.
            ranked = sorted(self._samples.items(), key=lambda each: (bool(each[1][2]), -each[0]))
            self._samples = {at // 2: each for at, each in ranked}

    def forget_from(self, tick: int) -> None:
        self._samples = {at: each for at, each in self._samples.items() if each[0] < tick}
        self._unseen = iter(())

    def lines(self) -> dict[str, Any]:
        """The sampled ticks, and beside them measures, counts and each need's means. A gap is None."""
        samples = [self._samples[at] for at in sorted(self._samples)]
        censuses = [census for _, census, _ in samples]
        needs = censuses[0].needs if censuses else ()
        return {
            "ticks": [tick for tick, _, _ in samples],
            "measures": _by_name([measures for _, _, measures in samples]),
            "counts": _by_name([census.counts for census in censuses]),
            "needs": {need: _by_name([census.needs[need] for census in censuses]) for need in needs},
        }


def _replayed(run: Replay[World]) -> Iterator[tuple[World, dict[str, float]]]:
    """One world plays the whole run, since a measure may add up events."""
    # A past that can't be replayed is reported to whoever goes there.
    with suppress(AnimatError):
        world = run.seek(run.first)
        numbers = number_reader(world.measure(keep=False))
        yield world, numbers()
        while world.count() <= MOST_SURVEYED and (before := world.tick) < run.last:
            world.step(min(TICKS_BETWEEN_SURVEYS, run.last - before))
            if world.tick == before:  # it ended in the middle of a round
                return
            yield world, numbers()


def _by_name(rows: list[dict[str, float]]) -> dict[str, list[float | None]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}
