"""What all the pages share: one timeline, whether it plays, and how fast."""

import logging
import math
import time
import uuid
from collections.abc import Collection

from animat import AnimatError, Replay, World
from animat.viewer import edits
from animat.viewer import messages as m
from animat.viewer.failures import ANY_FAILURE, Failure, describe, failure, hearing_warnings
from animat.viewer.keyboard import Keyboard
from animat.viewer.project import PARAMS, ProjectFiles
from animat.viewer.samples import change_of
from animat.viewer.timeline import Timeline

log = logging.getLogger("animat")

# In seconds: how long ticks may keep requests waiting, how far they may fall behind, and an idle wait.
SLICE, MOST_LAG, REST = 0.01, 0.1, 0.05
WATCHING_SPEED, ROUNDS_A_SECOND = 30.0, 3.0


class Session:
    """`runs` counts its starts, and `revision` every change but for ticks."""

    def __init__(self, source: World | Replay[World], title: str, *, playing: bool) -> None:
        self.title, self.playing, self.identity = title, playing, uuid.uuid4().hex
        self.runs = self.revision = 0
        self.busy = False  # ticks are due, so that any other work delays them
        self.project = ProjectFiles(source)
        self.failure: Failure | None = None  # until a restart or an edit succeeds
        self.news: tuple[int, list[str]] = 0, []  # the revision of the latest, and its lines
        self._recorded = source if isinstance(source, Replay) else None
        self._due = 0.0
        self._begin(Timeline(source, self.project.edition))
        real_time = 1 / self.world.tick_seconds if self.keyboard.player(self.world) else WATCHING_SPEED
        self.speed: float | None = ROUNDS_A_SECOND if self.world.turns else real_time

    def _begin(self, timeline: Timeline) -> None:
        self.timeline, self.keyboard = timeline, Keyboard()
        self.goal = 0  # a tick still to come, to which it hurries
        self.trouble: str | None = None
        self._was_playing = False  # as that trouble came
        self.quickest_tick = 0.0  # in seconds
        self.runs += 1
        self.keyboard.choose(self.world)

    @property
    def generation(self) -> object:
        """It changes whenever the shown world's scenario may have."""
        return self.timeline.segment, self.project.edition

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
        self._watch_files()
        rest = self._catch_up()
        self.busy, began = not rest, time.perf_counter()
        while self.timeline.survey():
            if time.perf_counter() > began + SLICE:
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
        except ANY_FAILURE as error:
            self.trouble, self._was_playing = describe(error), self.playing
            log.error("%s", self.trouble)
        self.quickest_tick = min(time.perf_counter() - began, self.quickest_tick or math.inf)
        if self.trouble or timeline.ended or timeline.stopped != stopped:
            self.playing, self.goal = False, 0
        if not self.running:
            self.revision += 1
            timeline.sample()

    def handle(self, request: m.Request) -> None:
        self.revision += 1
        match request:
            case m.Play():
                if request.playing and self.timeline.ended:
                    self.timeline.seek(0)
                self.playing, self.goal, self.trouble = request.playing, 0, None
                self.keyboard.choose(self.world)
                self.timeline.sample()
            case m.Pace():
                self.speed, self._due = request.speed, time.perf_counter()
            case m.StepRequest(back=True):
                self.playing = False
                self._seek(self.world.tick - 1)
            case m.StepRequest():
                self._single_step()
            case m.Seek():
                self._seek(request.tick)
            case m.Skip():
                self.playing = False
                self._seek(max(self.world.tick, self.goal) + request.ticks)
            case m.Undo():
                self._undo()
            case m.AcceptLosses():
                self._take_up_files(self.failure.losses if self.failure else ())
            case m.Slide():
                self._slide(request)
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
        if self.world.turns and not self._waits():
            stopped = self.timeline.stopped
            self._step()
            if not self.trouble and self.timeline.stopped == stopped and self.keyboard.is_due(self.world):
                self._step()

    def _seek(self, tick: int) -> None:
        self.timeline.seek(tick)
        self.goal, self.trouble = tick if self.timeline.live else 0, None
        self.playing = self.playing and not self.timeline.ended

    # Changing the rules

    def _restart(self, settings: dict[str, float]) -> None:
        try:
            source = self._recorded if self._recorded and not settings else self.project.restarted(settings)
            timeline = Timeline(source, self.project.edition)
        except ANY_FAILURE as error:
            self.failure = failure("It could not restart", error, self.project.watcher.files)
            raise AnimatError(self.failure.text) from None
        self.playing |= bool(self.trouble) and self._was_playing
        self.timeline.close()
        self._begin(timeline)
        self.failure, self.news = None, (self.revision, self.project.notes)

    def _watch_files(self) -> None:
        watcher = self.project.watcher
        was_stirring, has_settled = watcher.stirring, watcher.poll()
        self.revision += has_settled or watcher.stirring != was_stirring
        if has_settled:
            self._take_up_files()

    def _take_up_files(self, drop: Collection[str] = ()) -> None:
        """Carry the present on under the files as they are now. If that fails, it runs on as it was."""
        project, present = self.project, self.timeline.present
        if present is None:
            return
        names = (
            ", ".join(sorted({file.name for file in project.edited})) if project.has_edits else "the files"
        )
        try:
            with hearing_warnings() as warnings:
                world = project.patched(present, drop=drop)
            self.timeline.carry_on(world, project.edition, f"edited {names}")
        except ANY_FAILURE as error:
            self.failure = failure("The edit was not taken up", error, project.watcher.files)
            log.error("%s", self.failure.text)
            return
        heard = dict.fromkeys(each.getMessage() for each in warnings)
        lines = [f"Carrying on with {names} from tick {world.tick:,}.", *project.notes, *heard]
        self.playing |= bool(self.trouble) and self._was_playing
        self.failure, self.trouble, self.news = None, None, (self.revision, lines)
        self.keyboard.choose(world)

    def _slide(self, slide: m.Slide) -> None:
        name, path, params = slide.param, PARAMS + slide.param, self.world.params
        if (slider := self.project.sliders(self.world).get(name)) is None:
            raise AnimatError(f"the param {name!r} has no slider")
        if isinstance(slide.value, bool) != isinstance(params[name], bool):
            raise AnimatError(f"the param {name!r} can't be {slide.value}")
        value = float(slide.value) if isinstance(params[name], float) else slide.value
        if slider.effect == "now" and value != params[name]:
            self._edit(slide)
        elif slider.effect == "patch" and value != params[name]:
            world = self.project.patched(self.world, {path: value})
            self._carry_on(world, change_of(name, value))
        self.project.override(path, value)

    # Changing the world

    def _edit(self, edit: m.Edit | m.Slide) -> None:
        if self.timeline.live:
            try:
                edits.apply(self.world, edit)
            finally:
                self.timeline.sample()
        else:
            self._edit_the_past(edit)
        if isinstance(edit, m.Control | m.Drop | m.AnswerRequest | m.Defaults):
            self.keyboard.choose(self.world, edit.who if isinstance(edit, m.Control) else None)
        if isinstance(edit, m.IntendRequest):
            self._play_turn()

    def _edit_the_past(self, edit: m.Edit | m.Slide) -> None:
        """It is made to a copy, so that one which is refused or changes nothing costs no future."""
        world = self.project.patched(self.world) if self._is_outdated else self.world.copy()
        before = world.digest()
        edits.apply(world, edit)
        if world.digest() != before:
            self._carry_on(world, change_of(edit.param, edit.value) if isinstance(edit, m.Slide) else None)

    @property
    def _is_outdated(self) -> bool:
        return self.timeline.segment.edition != self.project.edition

    def _carry_on(self, world: World, mark: str | None) -> None:
        self.timeline.carry_on(world, self.project.edition, mark)
        self.project.follow(world)

    def _undo(self) -> None:
        self.timeline.undo()
        self.playing, self.goal, self.trouble = False, 0, None
        if present := self.timeline.present:
            self.project.follow(present)
            self.keyboard.choose(present)
            if self.timeline.segments[-1].edition != self.project.edition:
                self._take_up_files()
