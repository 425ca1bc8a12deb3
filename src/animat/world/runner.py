"""The loop that steps a world."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Protocol

from animat.behaviors.functions import Behavior
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.features.questions.plugin import Questions
from animat.features.rng.plugin import Rng
from animat.features.scripts.plugin import call, script_of
from animat.record.runs.recorder import Recorder
from animat.record.runs.replayer import Replayer
from animat.world.arguments import whole_number
from animat.world.event_bus import EventBus
from animat.world.guard import Guard
from animat.world.why import Retrace

ONLY_READS = (
    "a measuring function can only read the world; change it in an @animat.script, under `after_tick`"
)
NO_DRAWS = (
    "a measuring function can't draw from world.rng, which would change the run; "
    "use np.random.default_rng([world.seed, world.tick])"
)


class OpenMeasurement(Protocol):
    def _after_tick(self) -> list[Exception]: ...

    def checkpoint(self) -> None: ...


class Runner:
    """Ticks an engine. After each tick it runs the script, delivers the events, measures and records."""

    def __init__(self, engine: Engine, world: object) -> None:
        self.engine, self.guard = engine, Guard()
        self.events = EventBus(engine, self.guard)
        self._questions, self.rng = Questions.of(engine), Rng.of(engine)
        self._world, self._script = world, script_of(engine, "after_tick")
        self._in_script = False
        self.retrace: Retrace | None = None  # in a replay
        self.measurements: list[OpenMeasurement] = []

    @property
    def tick(self) -> int:
        """The last finished tick."""
        return self.engine.state.tick - self.engine.midway

    def advance(self, ticks: int, until: Callable[[], bool] | None = None) -> None:
        engine, guard, events = self.engine, self.guard, self.events
        with guard:
            if engine.refusal or self._in_script:
                raise AnimatError(engine.refusal or "a script can't step its own world")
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
                errors += self._after_tick() if self._script and not engine.midway else ()
                errors += events.after_tick() if events.subscriptions else ()
                for measurement in () if engine.midway else tuple(self.measurements):
                    errors += measurement._after_tick()
                if interceptor:
                    interceptor.after_tick()
                if errors:
                    raise errors[0]
                if guard.interrupted or engine.midway:
                    break

    def set_up(self) -> None:
        """Run the script `setup`, if the world is new."""
        if self.engine.drawn and (script := script_of(self.engine, "setup")):
            self._run(script, "during setup")

    def _after_tick(self) -> list[Exception]:
        """A replay has what the script did, so it doesn't run it again."""
        interceptor = self.engine.interceptor
        if isinstance(interceptor, Replayer):
            interceptor.after_tick(script_only=True)
        elif self._script:
            try:
                with interceptor.script() if isinstance(interceptor, Recorder) else nullcontext():
                    self._run(self._script, f"after tick {self.tick}")
            except AnimatError as error:
                return [error]
        return []

    def _run(self, script: Behavior, when: str) -> None:
        self._in_script = True
        try:
            call(script, self._world, when)
        finally:
            self._in_script = False

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """Within this, the world refuses every change. Draws from a generator that was kept are undone."""
        before, position = self.engine.refusal, self.rng.position
        self.engine.refusal = ONLY_READS
        try:
            yield
            if self.rng.position != position:
                raise AnimatError(NO_DRAWS)
        finally:
            self.engine.refusal = before
            self.rng.move_to(position)

    def checkpoint(self) -> None:
        """Flush the tables, which can be resumed only from a checkpoint."""
        for measurement in self.measurements:
            measurement.checkpoint()
