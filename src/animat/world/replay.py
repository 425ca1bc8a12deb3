"""`animat.replay` and `animat.resume`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from animat.behaviors.functions import Behavior, Behaviors, collect
from animat.core.errors import AnimatError, file_errors
from animat.core.readonly import read_only
from animat.model.problems import validate
from animat.model.values import Spec, Ticks
from animat.record.restoring import refuse_newer
from animat.record.runs.replayer import Replayer
from animat.record.runs.shelves import MANIFEST, Folder, is_recording, refuse_unstarted
from animat.record.runs.tape import Mark, Tape
from animat.record.snapshot import reading
from animat.world.arguments import thread_count, whole_number
from animat.world.entity import Entity, Who, name_or_id
from animat.world.recording import Recording, as_path
from animat.world.why import Explanation
from animat.world.world import World


class Manifest(Spec):
    """`until` is the tick that `animat run` was making for."""

    format: Ticks
    every: Ticks | None = None
    most_bytes: Ticks | None = None
    tables: str | None = None
    until: Ticks | None = None


@read_only("call seek(tick)")
class Replay:
    """A recorded run, any tick of which can be visited."""

    def __init__(
        self, tape: Tape, behaviors: dict[str, Behavior], threads: int, live: Recording | None = None
    ) -> None:
        self._tape, self._behaviors, self._threads, self._live = tape, behaviors, threads, live
        self._matched: set[str] = set()
        self._showing: tuple[World, Replayer] | None = None

    @property
    def first(self) -> int:
        """The earliest tick that can be reached."""
        return self._tape.snapshots[0]

    @property
    def last(self) -> int:
        """The latest tick that can be reached."""
        live = self._live
        return live._engine.state.tick if live and live._recorder.active else self._tape.last

    def seek(self, tick: int) -> World:
        """The world as it was on a tick, after any inputs of that tick. It can step, but not be changed.

        The world of the last call is moved on if that is quicker than starting from a snapshot.
        """
        tick = whole_number("tick", tick, 0)
        if not self.first <= tick <= self.last:
            raise AnimatError(
                f"{self._tape.shelf} has the ticks from {self.first:,} to {self.last:,}, not {tick:,}"
            )
        start, showing = self._tape.nearest(tick), self._showing
        if not showing or showing[1].diverged or not start - 1 <= showing[0]._state.tick <= tick:
            showing = self._open(start)
        self._showing = None  # one that fails on the way is of no more use
        _play(*showing, tick)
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
            raise AnimatError(f"on tick {world.tick:,}: {cause}") from None

    def copy(self) -> "Replay":
        """Another replay of the same run, whose `seek` never moves this one's world."""
        return Replay(self._tape, self._behaviors, self._threads, self._live)

    def _comes_later(self, who: Who, world: World) -> bool:
        try:
            end = self._tape.restore(self._tape.snapshots[-1], self._behaviors, self._threads)
            return end.roster.id_of(name_or_id(who, end)) > world._state.last_id
        except AnimatError:
            return False

    def _open(self, tick: int) -> tuple[World, Replayer]:
        engine = self._tape.restore(tick, self._behaviors, self._threads)
        engine.prepare()
        engine.interceptor = player = Replayer(engine, self._tape, Mark(engine.state.tick), self._matched)
        if self._live:
            player.refresh = self._live._check
        return World(engine), player

    def __repr__(self) -> str:
        return f"<Replay of ticks {self.first} to {self.last}>"


def _play(world: World, player: Replayer, tick: int) -> None:
    with world._guard:
        player.goal = tick
        player.after_tick()
        if not world._engine.midway or player.between_turns():
            world.step(tick - world.tick)


def read_manifest(path: Path) -> Manifest:
    with file_errors(str(path)):
        if not is_recording(path):
            refuse_unstarted(path)
            cause = "it is not a recorded run" if path.exists() else "there is no such folder"
            raise AnimatError(f"{path}: {cause}; `animat run --out DIR` and `world.record(DIR)` make one")
    with reading(path / MANIFEST, "recording"):
        stored = Folder(path).manifest
        refuse_newer(stored["format"])
        return validate(Manifest, stored)


def _tape(shelf: Folder) -> Tape:
    with reading(shelf, "recording"):
        tape = Tape(shelf)
        if not tape.snapshots:
            raise AnimatError("it has no snapshot, so nothing of the run was kept")
    return tape


def replay(
    folder: str | os.PathLike[str], *, behaviors: Behaviors = (), threads: int | None = None
) -> Replay:
    """Open a recorded run. It needs the behaviors that it was recorded with."""
    path = as_path("replay", folder)
    read_manifest(path)
    return Replay(_tape(Folder(path)), collect(behaviors), thread_count(threads))


@contextmanager
def _ending(run: Replay) -> Iterator[World]:
    """Give the world of the last whole snapshot, then bring it to where the run stopped and set it free."""
    world, player = run._open(run._tape.snapshots[-1])
    yield world
    _play(world, player, run._tape.end)
    world._engine.interceptor = None


def last_world(folder: Path, behaviors: Behaviors, threads: int | None) -> World:
    with _ending(replay(folder, behaviors=behaviors, threads=threads)) as world:
        return world


def resume(folder: str | os.PathLike[str], *, behaviors: Behaviors = (), threads: int | None = None) -> World:
    """The world where a recorded run ended or was killed, recording on into the same folder."""
    path = as_path("resume", folder)
    manifest, shelf = read_manifest(path), Folder(path)
    try:
        with file_errors(f"{path}: could not record there"):
            shelf.lock()
            shelf.sweep()
        run = Replay(_tape(shelf), collect(behaviors), thread_count(threads))
        with _ending(run) as world:
            tables = manifest.tables
            if tables and world._state.tick < run._tape.end:
                # The tables are about to be cut back, so first make sure that a replay can fill them again.
                with _ending(run):
                    pass
            measurement = world.measure(out=shelf.path, format=tables, resume=True) if tables else None
        Recording(world, run._tape, manifest.every, manifest.most_bytes).measurement = measurement
    except BaseException:
        shelf.close()
        raise
    return world
