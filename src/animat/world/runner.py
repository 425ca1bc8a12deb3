"""The loop that steps a world."""

from collections.abc import Callable
from typing import Protocol

from animat.engine.engine import Engine
from animat.features.questions.plugin import Questions
from animat.record.runs.replayer import Replayer
from animat.world.arguments import whole_number
from animat.world.event_bus import EventBus
from animat.world.guard import Guard


class OpenMeasurement(Protocol):
    def _after_tick(self) -> list[Exception]: ...

    def checkpoint(self) -> None: ...


class Runner:
    """Ticks an engine. After each tick it delivers the events, then measures, then records."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.guard = engine, Guard()
        self.events = EventBus(engine, self.guard)
        self._questions = Questions.of(engine)
        self.measurements: list[OpenMeasurement] = []

    @property
    def tick(self) -> int:
        """The last finished tick."""
        return self.engine.state.tick - self.engine.midway

    def advance(self, ticks: int, until: Callable[[], bool] | None = None) -> None:
        engine, guard, events = self.engine, self.guard, self.events
        with guard.steps():
            for _ in range(whole_number("ticks", ticks, 0)):
                if until and until():
                    break
                if interceptor := engine.interceptor:
                    interceptor.before_tick()
                self._questions.refuse_unless_running()
                events.before_tick()
                guard.ticking = True
                errors: list[Exception] = [*engine.tick()]
                guard.ticking = False
                if isinstance(interceptor, Replayer):
                    errors.clear()  # they were raised as they happened, and the run went on
                errors += events.after_tick() if events.subscriptions else ()
                for measurement in () if engine.midway else tuple(self.measurements):
                    errors += measurement._after_tick()
                if interceptor:
                    interceptor.after_tick()
                if errors:
                    raise errors[0]
                if guard.interrupted or engine.midway:
                    break

    def checkpoint(self) -> None:
        """Flush the tables, which can be resumed only from a checkpoint."""
        for measurement in self.measurements:
            measurement.checkpoint()
