"""A world's present and its past, of which one moment is shown."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from animat import AnimatError, Replay, World
from animat.viewer.present import HISTORY_BYTES, Present
from animat.viewer.samples import Samples, numbers

MOST_UNDOS = 5


@dataclass(eq=False)
class TimelineSegment:
    """The ticks of one world, until a branch or a patch starts another. `edition` is that of its files."""

    start: int
    edition: int
    samples: Samples
    past: Replay[World] | None  # None once it is forgotten


class Future(NamedTuple):
    """What a branch set aside: the timeline as it was, and the ticks that were given up."""

    segments: list[TimelineSegment]
    present: Present | None
    start: int
    last: int


class Timeline:
    """A recorded run has no `present` until it is changed. `segment` is the one that is shown."""

    def __init__(self, source: World | Replay[World], edition: int) -> None:
        self.jumps = self.surveyed = 0
        self.futures: deque[Future] = deque()
        self._present: Present | None = None
        self._survey: Iterator[bool] = iter(())
        if isinstance(source, World):
            self._present = present = Present(source, is_first=True)
            self.segments = [TimelineSegment(source.tick, edition, present.samples, present.replay())]
        else:
            self.segments = [TimelineSegment(source.first, edition, Samples(source.first), source)]
            self._survey = self.segments[0].samples.survey(source.copy())
        self.segment = self._replaying = self.segments[0]
        self._show(self.segment.start)

    @property
    def present(self) -> World | None:
        return self._present.world if self._present else None

    @property
    def live(self) -> bool:
        return self.shown is self.present

    def spans(self) -> list[tuple[TimelineSegment, int]]:
        """Each segment with its last tick, which is the next one's first."""
        return list(zip(self.segments, [*(each.start for each in self.segments[1:]), self.last], strict=True))

    @property
    def first(self) -> int:
        """The earliest tick from which on all can be shown."""
        first = self.last
        for segment in reversed(self.segments):
            if segment.start < first:
                if not segment.past or segment.past.first > segment.start:
                    return min(segment.past.first, first) if segment.past else first
                first = segment.start
        return first

    @property
    def last(self) -> int:
        if self._present:
            return self._present.world.tick
        assert self.segments[-1].past
        return self.segments[-1].past.last

    @property
    def ended(self) -> bool:
        """A recorded game may end in the middle of its last round, waiting for a player."""
        turns = self.shown.turns
        return self.present is None and self.shown.tick + bool(turns and turns.midway) >= self.last

    @property
    def stopped(self) -> str | None:
        return self._present.stopped if self._present else None

    # Moving

    def leading_up(self, ticks: int) -> Iterator[World]:
        """The world on each of the ticks up to the one shown, from no further back than the last segment."""
        now = self.shown.tick
        earliest = max(now - ticks, self.first, self._segment_at(self.segment.start - 1).start)
        if self.segment.past:
            yield from map(self._then, range(earliest, now + 1))
            self._show(now)

    def _segment_at(self, tick: int) -> TimelineSegment:
        return next((each for each in reversed(self.segments) if each.start <= tick), self.segments[0])

    def _then(self, tick: int) -> World:
        segment, left = self._segment_at(tick), self._replaying
        if segment is not left:  # a replay holds on to its last world
            self._replaying, left.past = segment, left.past and left.past.copy()
        assert segment.past
        return segment.past.seek(tick)

    def _show(self, tick: int) -> None:
        present = self.present
        self.shown: World = present if present is not None and tick == self.last else self._then(tick)
        self.segment = self._segment_at(tick)

    def step(self) -> None:
        if not (self._present and self.live):
            self._show(max(self.shown.tick + 1, self.first))
        elif self._present.step():
            self._forget_oldest()

    def seek(self, tick: int) -> None:
        """Show the nearest tick that there is."""
        self._show(min(max(tick, self.first), self.last))
        self.jumps += 1

    # Charting

    def sample(self) -> None:
        """Chart the present as it is now, which an edit may have changed."""
        if self._present:
            self._present.samples.take(self._present.world, throttled=False)

    def survey(self) -> bool:
        """Chart one more tick of a recorded run, and say whether there was any left."""
        self.surveyed += (has_charted := next(self._survey, False))
        return has_charted

    def _events_since_last_row(self, present: Present) -> dict[str, float]:
        """A measurement counts events from when it began, which may be between two rows."""
        tick, spelled = present.world.tick, present.measures
        events = {name: each for name, each in spelled.get("columns", {}).items() if "events" in each}
        segment, since = self._segment_at(tick), tick - tick % spelled.get("every", 1)
        counts = dict(segment.samples.earlier_events) if since < segment.start else {}
        if events and segment.past and (start := max(since, segment.past.first)) < tick:
            with suppress(AnimatError):  # the old rules may have nothing of the kind to count
                world = segment.past.copy().seek(start)
                with world.measure(events, every=tick + 1, tables={}, stop=[], keep=False) as measurement:
                    world.step(tick - start)
                counts |= {name: counts.get(name, 0) + each for name, each in numbers(measurement).items()}
        return counts

    # Changing

    def carry_on(self, world: World, edition: int, mark: str | None = None) -> None:
        """Make a world the present. If its tick is in the past, what came after is set aside."""
        present, tick = Present(world, is_first=False), world.tick
        present.samples.earlier_events = self._events_since_last_row(present)
        present.samples.marks += [(tick, mark)] if mark else []
        is_branch = self._present is None or tick < self.last
        is_shown = is_branch or self.live
        if is_branch:
            self.futures.append(Future(self.segments, self._present, tick, self.last))
            if len(self.futures) > MOST_UNDOS:
                self._end(*self.futures.popleft()[:2])
        else:
            self._end(self.segments, self._present)
            if self.segments[-1].start == tick:
                self.segments[-1].past = None
        kept = [each for each in self.segments if each.start <= tick]
        self.segments = [*kept, TimelineSegment(tick, edition, present.samples, present.replay())]
        self._present = present
        self._forget_oldest()
        if is_shown:
            self._show(tick)

    def undo(self) -> None:
        """Give up the latest branch, and show the tick where it began."""
        if not self.futures:
            raise AnimatError("there is no branch to undo")
        self._end(self.segments, self._present)
        self.segments, self._present, start, _ = self.futures.pop()
        self.seek(start)

    @staticmethod
    def _end(segments: list[TimelineSegment], present: Present | None) -> None:
        if present:
            with suppress(AnimatError):  # a measure that fails has said so on the way
                present.close()
            segments[-1].past = segments[-1].past and present.replay()  # which no longer holds the world

    def _forget_oldest(self) -> None:
        room = HISTORY_BYTES
        for segment in reversed(self.segments):
            room -= segment.past.nbytes if segment.past else 0
            if room < 0 and segment is not self.segments[-1] and segment.past and segment.past.nbytes:
                segment.past = None

    def close(self) -> None:
        self._end(self.segments, self._present)
        while self.futures:
            self._end(*self.futures.pop()[:2])
