"""The tick. `Stage` gives its order, and plugins give its systems."""

from importlib import import_module
from typing import Any

from animat.core.errors import AnimatError
from animat.core.stopwatch import Timing
from animat.engine.systems import built_in_systems
from animat.runtime.schedule import Schedule


class Tick:
    """Call it to advance by one tick. It returns whatever went wrong in users' code on the way."""

    def __init__(self, engine: Any) -> None:
        self._engine, self._failures = engine, list[AnimatError]()

    def prepare(self) -> None:
        """Order the systems, and load the machine code of those that the world runs."""
        engine = self._engine
        systems = [*built_in_systems(engine)]
        systems += (system for plugin in engine.plugins.values() for system in plugin.systems())
        phases = engine.state.sizes["phases"]
        self._schedule = Schedule(engine.state, engine.workers, systems, phases, self._failures)
        import_module("numpy.ma")  # or the first `np.unique` would, which takes a frame

    def lay_out(self, timed: Timing | None = None) -> None:
        self._schedule.time_with(timed)

    def __call__(self) -> list[AnimatError]:
        """A turn-based tick stops midway if a turn has to wait, and the next call goes on from there."""
        self._failures.clear()
        if self._engine.rounds:
            self._engine.rounds.play()
        else:
            self.begin()  # a command that is due may replace the schedule
            self._schedule.run(1, -1)
        return sorted(self._failures, key=lambda failure: getattr(failure, "who", 0))

    def begin(self) -> None:
        self._engine.state.tick += 1
        self._schedule.run(0, 0)

    def run(self, phase: int) -> None:
        self._schedule.run(phase + 1, phase + 1)

    def end(self) -> None:
        self._schedule.run(-1, -1)
