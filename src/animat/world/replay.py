"""Visiting the ticks of a recorded run."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeVar, cast

from animat.behaviors.functions import Behavior
from animat.core.errors import AnimatError
from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.features.tracing.plugin import Tracing
from animat.features.tracing.reports import Trace
from animat.record.runs.log import Mark, RunLog
from animat.record.runs.recorder import Recorder
from animat.record.runs.replayer import Replayer
from animat.record.runs.storage import FolderStorage
from animat.world.arguments import name_or_id, whole_number
from animat.world.entity import Entity, Who
from animat.world.measures.folder import read_measures
from animat.world.measures.measurement import Measurement
from animat.world.runner import Runner
from animat.world.why import Explanation

if TYPE_CHECKING:
    import pandas as pd


class Replayed(Protocol):
    """What recording and replay need of `World`, which imports them."""

    _runner: Runner
    _recording: Any

    def __init__(self, engine: Engine) -> None: ...

    def why(self, who: Who) -> Explanation: ...

    def measure(self, *, out: Path, format: str) -> Measurement: ...


AnyWorld = TypeVar("AnyWorld", bound=Replayed)


class Live(NamedTuple):
    """A recording that may still be under way."""

    recorder: Recorder
    engine: Engine
    add_digest: Callable[[], None]


@read_only("call seek(tick)")
class Replay(Generic[AnyWorld]):
    """A recorded run, any tick of which can be visited."""

    def __init__(
        self,
        world_type: type[AnyWorld],
        log: RunLog,
        behaviors: dict[str, Behavior],
        threads: int,
        live: Live | None = None,
    ) -> None:
        self._log, self._behaviors, self._threads, self._live = log, behaviors, threads, live
        self._world_type, self._matched = world_type, set[str]()
        self._showing: tuple[AnyWorld, Replayer] | None = None
        self._retracing: Replay[AnyWorld] | None = None

    @property
    def first(self) -> int:
        """The earliest tick that can be reached."""
        return self._log.snapshots[0]

    @property
    def last(self) -> int:
        """The latest tick that can be reached."""
        live = self._live
        return live.engine.state.tick if live and live.recorder.active else self._log.last

    @property
    def nbytes(self) -> int:
        """The memory that its snapshots and inputs take, which is none if they are in a folder."""
        return 0 if isinstance(self._log.storage, FolderStorage) else self._log.nbytes

    @property
    def measures(self) -> "pd.DataFrame | None":
        """The table of what its scenario measures, by tick, if that was written to its folder."""
        storage = self._log.storage
        return read_measures(storage.path) if isinstance(storage, FolderStorage) else None

    def seek(self, tick: int) -> AnyWorld:
        """The world as it was on a tick, after any inputs of that tick. It can step, but not be changed.

        The world of the last call is moved on if that is quicker than starting from a snapshot.
        """
        tick = whole_number("tick", tick, 0)
        if not self.first <= tick <= self.last:
            raise AnimatError(
                f"{self._log.storage} has the ticks from {self.first:,} to {self.last:,}, not {tick:,}"
            )
        start, showing = self._log.nearest(tick), self._showing
        if not showing or showing[1].diverged or not start <= showing[0]._runner.engine.state.tick <= tick:
            showing = self._open(start)
        return self._play(showing, tick)

    def _play(self, showing: tuple[AnyWorld, Replayer], tick: int) -> AnyWorld:
        self._showing = None  # one that fails on the way is of no more use
        play(*showing, tick)
        self._showing = showing
        return showing[0]

    def why(self, who: Who, tick: int | None = None) -> Explanation:
        """Explain a creature as it was on a tick, by default the last."""
        world = self.seek(self.last if tick is None else tick)
        who = who.id if isinstance(who, Entity) else who
        try:
            return world.why(who)
        except AnimatError as error:
            cause = f"{who} has yet to appear" if self._comes_later(who, world) else error
            raise AnimatError(f"on tick {world._runner.tick:,}: {cause}") from None

    def debug(self, who: Who, tick: int | None = None) -> None:
        """Stop in Python's debugger as each of a creature's turns on a tick begins.

        That happens in a world of its own, so nothing that is done there changes this replay.
        """
        from animat.features.tracing.debugging import Debugger

        tick = self.last if tick is None else tick
        again = Replay(self._world_type, self._log, self._behaviors, 1, self._live)
        name, engine = again.why(who, tick).name, again.seek(tick)._runner.engine
        number = engine.lookup.id_of(name_or_id(who.id if isinstance(who, Entity) else who, engine))
        if tick == self.first:
            raise AnimatError(
                f"the recording starts after tick {tick:,}, so the first to debug is {tick + 1:,}"
            )
        engine = again.seek(tick - 1)._runner.engine
        tracer = Tracing.of(engine).tracer
        debugger = Debugger(tracer.functions)
        tracer.follow([number])
        tracer.debug = debugger.take_turn
        engine.tick()
        if not debugger.has_stopped:
            raise AnimatError(f"on tick {tick:,}: {name} ran no function of yours to stop in")

    def _retrace(self, who: int, tick: int) -> Trace | None:
        """Play a tick again in another world, which is kept for the next time."""
        if not self.first < tick <= self.last:
            return None
        again = self._retracing = self._retracing or self.copy()
        again._matched = self._matched
        try:
            runner = again._showing and again._showing[0]._runner
            if not (runner and runner.tick == tick and Tracing.of(runner.engine).tracer.covers(who, tick)):
                runner = again.seek(tick - 1)._runner
                Tracing.of(runner.engine).tracer.follow([who])
                again._play(cast(Any, again._showing), tick)
        except AnimatError as error:
            return Trace(tick, [], [], [f"that tick can't be played again: {error}"])
        return Tracing.of(runner.engine).tracer.trace(who)

    def copy(self) -> "Replay[AnyWorld]":
        """Another replay of the same run, whose `seek` never moves this one's world."""
        return Replay(self._world_type, self._log, self._behaviors, self._threads, self._live)

    def _comes_later(self, who: Who, world: AnyWorld) -> bool:
        try:
            end = self._log.restore(self._log.snapshots[-1], self._behaviors, self._threads)
            return end.lookup.id_of(name_or_id(who, end)) > world._runner.engine.state.last_id
        except AnimatError:
            return False

    def _open(self, tick: int) -> tuple[AnyWorld, Replayer]:
        engine = self._log.restore(tick, self._behaviors, self._threads)
        engine.prepare()
        engine.interceptor = replayer = Replayer(engine, self._log, Mark(engine.state.tick), self._matched)
        if self._live:
            replayer.refresh = self._live.add_digest
        world = self._world_type(engine)
        world._runner.retrace = self._retrace
        return world, replayer

    def __repr__(self) -> str:
        return f"<Replay of ticks {self.first} to {self.last}>"


def play(world: Replayed, replayer: Replayer, tick: int) -> None:
    runner = world._runner
    with runner.guard:
        replayer.goal = tick
        replayer.after_tick()
        if not runner.engine.midway or replayer.may_continue():
            runner.advance(tick - runner.tick)
