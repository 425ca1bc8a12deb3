"""What is charted of a stretch of ticks: measures, counts, mean needs and changes to params."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from animat import AnimatError, Measurement, Replay, World
from animat.viewer.series import Series
from animat.viewer.throttle import Throttle


def numbers(measurement: Measurement) -> dict[str, float]:
    """Those of its latest row."""
    row = measurement.latest
    return {name: each for name, each in row.items() if name != "tick" and isinstance(each, int | float)}


def measures_of(measurement: Measurement) -> dict[str, Any]:
    """As a scenario spells them."""
    return measurement.provenance["measure"]


def change_of(name: str, value: Any) -> str:
    return f"{name} = {str(value).lower() if isinstance(value, bool) else format(value, '.10g')}"


class Samples:
    """`reached` is the last tick that has been sampled, and `marks` has ticks with what changed on them."""

    def __init__(self, start: int) -> None:
        self.series = {kind: Series() for kind in ("measures", "counts", "needs")}
        self.marks: list[tuple[int, str]] = []
        self.reached = start
        self.earlier_events: dict[str, float] = {}  # from before the start, which the first row counts too
        self._params: dict[str, Any] | None = None
        self._measurement: Measurement | None = None
        self._row_tick, self._has_rows = -1, False
        self._throttle = Throttle()

    def follow(self, measurement: Measurement, world: World, *, is_first: bool) -> None:
        """Chart a measurement's rows, unless they are only the counts that stand in for measures.

        It begins with a row whatever the tick, which belongs to a table only at the start of a run.
        """
        if measures_of(measurement).get("columns") or not world.templates:
            self._measurement, self._row_tick = measurement, -1 if is_first else world.tick

    def release(self) -> None:
        self._measurement = None

    def take(self, world: World, *, throttled: bool = True) -> None:
        """Only the means of needs are dear, so only those are throttled."""
        self.reached = tick = world.tick
        self._take_row()
        self.series["counts"].add(tick, world.scenery.counts())
        if not throttled or self._throttle.due:
            with self._throttle.spent():
                needs = world.scenery.census().needs
            means = {(need, template): mean for need in needs for template, mean in needs[need].items()}
            self.series["needs"].add(tick, means)
        self._mark_params(tick, world.params)

    def _take_row(self) -> None:
        if self._measurement and (tick := self._measurement.latest["tick"]) != self._row_tick:
            row = numbers(self._measurement)
            for name in () if self._has_rows else self.earlier_events.keys() & row.keys():
                row[name] += self.earlier_events[name]
            self.series["measures"].add(tick, row)
            self._row_tick, self._has_rows = tick, True

    def _mark_params(self, tick: int, params: Mapping[str, Any]) -> None:
        if self._params is None:
            self._params = {name: each for name, each in params.items() if isinstance(each, int | float)}
        for name, before in self._params.items():
            if (now := params[name]) != before:
                self._params[name] = now
                self.marks.append((tick, change_of(name, now)))

    def survey(self, run: Replay[World]) -> Iterator[bool]:
        """Chart a recorded run, tick by tick. One world plays it all, since a measure may add up events."""
        # A past that can't be replayed is reported to whoever goes there, and its chart ends.
        with suppress(AnimatError):
            if (table := run.measures) is not None:
                table = table.select_dtypes(["number", "bool"])
                self.series["measures"].extend(tuple(table), table.reset_index().to_numpy(float))
            world = run.seek(run.first)
            with world.measure(
                {} if table is not None else None, tables={}, stop=[], keep=False
            ) as measurement:
                if table is None:
                    self.follow(measurement, world, is_first=True)
                self.take(world)
                while (before := world.tick) < run.last:
                    yield True
                    world.step()
                    if world.tick == before:  # it ended in the middle of a round
                        break
                    self.take(world)
            self.take(world, throttled=False)
        self.release()
        yield True
