"""Gives a restored world its recorded inputs, and checks it against the recorded digests."""

from collections.abc import Callable

from animat.core.errors import AnimatError, Diverged
from animat.engine.engine import Engine
from animat.features.rng.plugin import Rng
from animat.model.commands import Command
from animat.record.contents import FORMAT
from animat.record.digest import digest
from animat.record.migrations import UNCOMPARED
from animat.record.restoring import fork
from animat.record.runs.log import SCRIPT, Entry, Mark, RunLog
from animat.record.snapshot import reading

CAUSES = (
    "A behavior or animat itself has changed, or something was not recorded, such as the clock, the module "
    "`random` or an edit to a payload."
)
OLDER_RULES = (
    "An older animat recorded it, and some rules have changed since, as the changelog says; that version can "
    "show the ticks between snapshots."
)


class Replayer:
    """An engine's interceptor, which lets no tick be seen until a digest at or beyond it has matched.

    The digests of an older format can't be made again, so such a run is compared with its snapshots.
    `matched` has the digests that any replayer of this log has reached. Ticks before `goal` are not shown.
    """

    is_replay = True

    def __init__(self, engine: Engine, log: RunLog, mark: Mark, matched: set[str]) -> None:
        self._engine, self._log, self._mark, self._matched = engine, log, mark, matched
        self._rng = Rng.of(engine)
        self.goal = self._verified = self._agreed = self._due = engine.moment.tick
        self.diverged: Diverged | None = None
        # Asks a recording that is under way for a digest of its latest tick.
        self.refresh: Callable[[], None] = lambda: None

    def apply(self, command: Command) -> None:
        raise AnimatError("the past can't be changed; `copy()` this world to branch off from it")

    def before_tick(self) -> None:
        if self.diverged:
            raise self.diverged
        self._forget_draws()
        if self._engine.midway and not self.may_continue():
            raise self._ended()
        tick = self._engine.moment.tick
        if tick >= self._verified:
            self._look_ahead(tick)
        self.after_tick()

    def _forget_draws(self) -> None:
        """Whoever visits the past may draw from its `world.rng`, which must not change what follows."""
        self._rng.move_to(self._rng.recorded)

    def _next_digest(self, tick: int) -> Entry | None:
        ahead = self._log.after(self._mark)
        return next(
            (entry for entry, mark in ahead if entry["tick"] > tick and self._is_check(entry, mark)), None
        )

    def _is_check(self, entry: Entry, mark: Mark) -> bool:
        """An older digest only counts if a snapshot was taken with it, or none after it."""
        return "digest" in entry and (
            entry.get("format") == FORMAT
            or mark.segment >= self._log.snapshots[-1]
            or self._log.snapshot_at(mark) is not None
        )

    def _matches(self, entry: Entry, mark: Mark) -> bool:
        engine, log = self._engine, self._log
        if entry.get("format") == FORMAT:
            return entry["digest"] == digest(engine)
        if (tick := log.snapshot_at(mark)) is not None:
            saved = log.restore_exactly(tick, dict(engine.phase_table.library.known), 1)
            return digest(saved, UNCOMPARED) == digest(engine, UNCOMPARED)
        if entry["tick"] > (last := log.snapshots[-1]):
            log.warn_once(f"an older animat recorded it, so the ticks after {last:,} are replayed unchecked")
        return True

    def _look_ahead(self, tick: int) -> None:
        if not self._next_digest(tick):
            self.refresh()
        entry = self._next_digest(tick)
        if entry is None and tick >= self.goal:
            raise self._ended()
        if entry and entry["tick"] > self.goal > tick + 1:  # from nearer the goal, fewer are played twice
            self._verified = self.goal - 1
            return
        if entry and entry["tick"] > max(self.goal, tick + 1) and entry["digest"] not in self._matched:
            ahead = Replayer(fork(self._engine), self._log, self._mark, self._matched)
            ahead._agreed = self._agreed
            ahead.play(entry["tick"])
        self._verified = entry["tick"] if entry else self.goal

    def may_continue(self) -> bool:
        """A run may have been left at any turn, and its round is then never finished."""
        self.after_tick()
        if self._is_at_end():
            self.refresh()
            self.after_tick()
        return not self._is_at_end()

    def _is_at_end(self) -> bool:
        return next(self._log.after(self._mark), None) is None

    def _ended(self) -> AnimatError:
        tick = self._engine.moment.tick
        return AnimatError(f"{self._log.storage} ends on tick {tick:,}; `copy()` this world to go on")

    def after_tick(self, *, script_only: bool = False) -> None:
        """Go through all that was recorded up to the world's tick, or just through what its script did."""
        self._forget_draws()
        tick = self._engine.state.tick
        if tick < self._due:
            return
        for entry, mark in self._log.after(self._mark):
            if entry["tick"] > tick:
                self._due = entry["tick"]
                return
            if self._engine.midway and entry.get("stage") != self._engine.moment.stage:
                return
            if script_only and entry.get("do") != SCRIPT:
                return
            self._mark = mark
            if "digest" not in entry:
                self._apply_input(entry, mark)
            elif self._is_check(entry, mark):
                if entry["digest"] not in self._matched and not self._matches(entry, mark):
                    raise self._diverge("its digest differs", is_older=entry.get("format") != FORMAT)
                self._matched.add(entry["digest"])
                self._agreed = tick

    def _apply_input(self, entry: Entry, mark: Mark) -> None:
        commands = self._log.commands(entry, mark)
        try:
            with reading(entry["do"], "input"):
                for command in commands:
                    self._engine.perform(command)
        except AnimatError as error:
            raise self._diverge(f"it refuses an input ({error})") from None

    def _diverge(self, symptom: str, *, is_older: bool = False) -> Diverged:
        tick = self._engine.state.tick
        self.diverged = Diverged(
            f"{self._log.storage}: the replay no longer matches the recording. They agree on tick "
            f"{self._agreed:,}, but on tick {tick:,} {symptom}. {OLDER_RULES if is_older else CAUSES} "
            f"The snapshots still open, such as {self._log.snapshot_name(self._log.nearest(tick))}"
        )
        return self.diverged

    def play(self, tick: int) -> None:
        """Run on to a tick that has a digest, without showing those before it."""
        self._engine.interceptor = self
        self.after_tick()
        while self._engine.state.tick < tick:
            self._engine.tick()
            self.after_tick()
