"""The tick. `Stage` gives its order, and plugins give its systems."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from animat.core.errors import AnimatError
from animat.core.stopwatch import Timing
from animat.engine.components import drop_unused_components
from animat.runtime.plugin import each_given
from animat.runtime.schedule import Schedule, System
from animat.space.places import ChangesSince


class Moment(NamedTuple):
    """The last finished tick, and how far the next has got: 0 unless it has stopped midway."""

    tick: int
    stage: int = 0


class Tick:
    """Call it to advance by one tick. It returns whatever went wrong in users' code on the way."""

    def __init__(self, engine: Any) -> None:
        self._engine, self._failures = engine, list[AnimatError]()
        # A plugin may replace `play` and call `begin`, `run` and `end` itself. To stop midway and go on at
        # the next call, it keeps `stage` above 0.
        self.play: Callable[[], None] = self._play_whole
        self.stage = 0

    def prepare(self) -> None:
        """Order the systems, and load the machine code of those that the world runs."""
        engine = self._engine
        drop_unused_components(engine)
        systems = [
            system
            for name, plugin in engine.plugins.items()
            for system in each_given(name, "systems", plugin.systems(), System)
        ]
        phases = engine.state.sizes["phases"]
        self.schedule = Schedule(engine.state, engine.workers, systems, phases, self._failures)
        import_module("numpy.ma")  # or the first `np.unique` would, which takes a frame

    def lay_out(self, timed: Timing | None = None) -> None:
        self.schedule.time_with(timed)

    def __call__(self) -> list[AnimatError]:
        self._failures.clear()
        if (s := self._engine.state).lists_changes == ChangesSince.INDEX:
            s.lists_changes = ChangesSince.NEVER  # threads can't share the list
        self.play()
        return sorted(self._failures, key=lambda failure: getattr(failure, "who", 0))

    def _play_whole(self) -> None:
        self.begin()  # a command that is due may replace the schedule
        self.schedule.run(1, -1)

    def begin(self) -> None:
        self._engine.state.tick += 1
        self.schedule.run(0, 0)

    def run(self, phase: int) -> None:
        self.schedule.run(phase + 1, phase + 1)

    def end(self) -> None:
        self.schedule.run(-1, -1)
