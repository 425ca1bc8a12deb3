"""What all the pages share: one timeline, whether it plays, and how fast."""

import logging
import math
import time

from animat import AnimatError, Replay, World
from animat.viewer import edits
from animat.viewer import messages as m
from animat.viewer.charts import Charts
from animat.viewer.keyboard import Keyboard
from animat.viewer.timeline import Timeline

log = logging.getLogger("animat")

# In seconds: how long ticks may keep requests waiting, how far they may fall behind, and an idle wait.
SLICE, MOST_LAG, REST = 0.01, 0.1, 0.2
WATCHING_SPEED, ROUNDS_A_SECOND = 30.0, 3.0


class Session:
    """`generation` counts the worlds that it has had, and `revision` every change but for ticks."""

    def __init__(self, source: World | Replay[World], title: str, *, playing: bool) -> None:
        self.title, self.playing = title, playing
        self.generation = self.revision = 0
        self.busy = False  # ticks are due, so that any other work delays them
        self._origin = source
        self._due = 0.0
        self._begin(source)
        real_time = 1 / self.world.tick_seconds if self.keyboard.player(self.world) else WATCHING_SPEED
        self.speed: float | None = ROUNDS_A_SECOND if self.world.turns else real_time

    def _begin(self, source: World | Replay[World]) -> None:
        self.timeline, self.charts, self.keyboard = Timeline(source), Charts(source), Keyboard()
        self.goal = 0  # a tick still to come, to which it hurries
        self.trouble: str | None = None
        self.quickest_tick = 0.0  # in seconds
        self.settings = source.settings if isinstance(source, World) else {}  # what a restart can change
        self.generation += 1
        self.charts.sample(self.timeline, throttled=False)
        self.keyboard.choose(self.world)

    @property
    def world(self) -> World:
        return self.timeline.shown

    @property
    def running(self) -> bool:
        return (self.playing or self.world.tick < self.goal) and not self._waits()

    def _waits(self) -> bool:
        world = self.world
        return self.timeline.live and bool(world.questions or (world.turns and world.turns.waiting))

    def advance(self) -> float:
        """Run the ticks that are due, and return the seconds until the next."""
        rest = self._catch_up()
        self.busy = not rest
        if rest and self.charts.survey():
            return 0
        return rest

    def _catch_up(self) -> float:
        began = time.perf_counter()
        self._due = max(self._due, began - MOST_LAG)
        if not self.running:
            self._due = began
            return REST
        while self.running and (now := time.perf_counter()) < began + SLICE:
            if self.speed and self.world.tick >= self.goal:
                if now < self._due:
                    return min(self._due - now, REST)
                self._due += 1 / self.speed
            self._step()
        return 0

    def _step(self) -> None:
        began, timeline, stopped = time.perf_counter(), self.timeline, self.timeline.stopped
        try:
            if timeline.live:
                self.keyboard.drive(self.world)
            timeline.step()
        except Exception as error:  # a subscriber of the user's may raise anything
            self.trouble = describe(error)
            log.error("%s", self.trouble)
        self.quickest_tick = min(time.perf_counter() - began, self.quickest_tick or math.inf)
        if self.trouble or timeline.ended or timeline.stopped != stopped:
            self.playing, self.goal = False, 0
        if not self.running:
            self.revision += 1
        self.charts.sample(self.timeline, throttled=self.running)

    def handle(self, request: m.Request) -> None:
        self.revision += 1
        match request:
            case m.Play():
                if request.playing and self.timeline.ended:
                    self.timeline.seek(0)
                self.playing, self.goal, self.trouble = request.playing, 0, None
                self.keyboard.choose(self.world)
            case m.Pace():
                self.speed, self._due = request.speed, time.perf_counter()
            case m.StepRequest(back=True):
                self.playing = False
                self._seek(self.world.tick - 1)
            case m.StepRequest():
                self._single_step()
            case m.Seek():
                self._seek(request.tick)
            case m.Restart():
                self._restart(request.settings)
            case m.Press():
                self._press(request.keys)
            case _ if isinstance(request, m.Edit):
                self._edit(request)

    def _single_step(self) -> None:
        self.playing, self.goal, self.trouble = False, 0, None
        if self.timeline.ended:
            raise AnimatError(f"the recording ends on tick {self.world.tick:,}")
        if self._waits():
            raise AnimatError(f"the world is waiting for {'answers' if self.world.questions else 'a player'}")
        self._step()

    def _press(self, keys: list[str]) -> None:
        self.keyboard.press(keys)
        was_waiting = self._waits()
        if self.timeline.live and self.world.turns and self.keyboard.drive(self.world):
            # Where a stand-in was playing, the keys now set the pace.
            self.playing &= was_waiting
            self._play_turn()

    def _play_turn(self) -> None:
        """A player's move is carried out at once, even while the clock is stopped."""
        if self.world.turns and not self.running and not self._waits():
            stopped = self.timeline.stopped
            self._step()
            if not self.trouble and self.timeline.stopped == stopped and self.keyboard.is_due(self.world):
                self._step()

    def _seek(self, tick: int) -> None:
        self.timeline.seek(tick)
        self.goal, self.trouble = tick if self.timeline.live else 0, None
        self.playing = self.playing and not self.timeline.ended
        self.charts.sample(self.timeline, throttled=False)

    def _restart(self, settings: dict[str, bool | int | float]) -> None:
        for path in sorted(settings.keys() - self.settings.keys()):
            raise AnimatError(f"{path!r} is not among the numbers that a restart can change")
        if isinstance(self._origin, World):
            self._origin = self._origin.restarted(settings)
        self.timeline.close()
        self._begin(self._origin)

    def _edit(self, edit: m.Edit) -> None:
        # In the past it is made to a copy, so that one which is refused costs no future.
        world = self.world if self.timeline.live else self.world.copy()
        edits.apply(world, edit)
        if world is not self.world:
            self.timeline.branch(world)
            self.charts.forget_from(world.tick)
            self.charts.sample(self.timeline, throttled=False)
        if isinstance(edit, m.Control | m.Drop | m.AnswerRequest | m.Defaults):
            self.keyboard.choose(world, edit.who if isinstance(edit, m.Control) else None)
        if isinstance(edit, m.IntendRequest):
            self._play_turn()


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, AnimatError) else f"{type(error).__name__}: {error}"
