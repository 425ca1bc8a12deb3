"""Keeps the paths of some creatures' turns. Compiled functions are traced on the side, by a `Shadow`."""

import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import RLock
from types import CodeType, FrameType, FunctionType

from animat.behaviors.calling import interceptor
from animat.behaviors.pausing import Traces
from animat.engine.engine import Engine
from animat.features.tracing.instrumenting import instrumented
from animat.features.tracing.paths import TickPath, recording
from animat.features.tracing.reports import Trace
from animat.features.tracing.shadow import Shadow, assigned, interpret
from animat.features.tracing.source import NoSource, source_of

# Functions are shared among threads and among worlds, and a traced turn swaps their code.
_one_turn = RLock()


class Tracer:
    def __init__(self, engine: Engine, state: Traces) -> None:
        self._library, self._label, self._state = engine.phase_table.library, engine.lookup.label, state
        state.trace_turn = self._take_turn
        self._paths: dict[int, TickPath] = {}  # by id, that of the last tick on which it ran a function
        self._since: dict[int, int] = {}  # by id, the tick after which it has been traced
        self.debug: Callable[[Callable[[], object]], None] | None = None  # takes the turns instead
        self._stand_ins: dict[tuple[CodeType, str], CodeType | str] = {}  # or why there is none
        self._shadow = Shadow()

    @property
    def functions(self) -> list[FunctionType]:
        return [*{each: None for program in self._library.programs.values() for each in program.functions}]

    def follow(self, ids: Collection[int]) -> None:
        """Trace exactly these from now on."""
        s, ids = self._state, sorted(ids) if self.functions else []
        self._since = {who: self._since.get(who, s.tick) for who in ids}
        self._paths = {who: path for who, path in self._paths.items() if who in self._since}
        s.resize(traced_ids=len(ids))
        s.traced[:] = ids
        if not ids:
            self._shadow = Shadow()  # which frees its memory
        with _one_turn:
            for function in self.functions if ids else ():
                self._stand_in(function.__code__)

    def restrict(self, ids: Collection[int]) -> None:
        """Of those that it follows, trace only these for now. The others keep their last paths."""
        s, due = self._state, [who for who in self._since if who in ids]
        self._since = {who: since if who in ids else s.tick + 1 for who, since in self._since.items()}
        s.resize(traced_ids=len(due))
        s.traced[:] = due

    def covers(self, who: int, tick: int) -> bool:
        """Whether a creature was traced all through a tick that is over."""
        return self._since.get(who, tick) < tick

    def trace(self, who: int) -> Trace | None:
        path = self._paths.get(who)
        return path.report() if path and (path.lines or path.notes) else None

    def _stand_in(self, code: CodeType) -> CodeType | str:
        if (key := (code, code.co_filename)) not in self._stand_ins:
            try:
                self._stand_ins[key] = instrumented(source_of(code))
            except NoSource as cause:
                self._stand_ins[key] = f"{cause}, so its path is left out"
        return self._stand_ins[key]

    def _take_turn(self, row: int, play: Callable[[], object], sweep: object) -> None:
        s = self._state
        with _one_turn:
            s.resumed = who = int(s.id[row])
            try:
                if self.debug:
                    with assigned(interceptor, interpret):
                        self.debug(play)
                    return
                if who not in self._paths or self._paths[who].tick != s.tick:
                    self._paths[who] = TickPath(s.tick, self._label)
                path = self._paths[who]
                both = partial(self._shadow.run_both, path, row, sweep)
                with assigned(interceptor, both), assigned(recording, path), self._instrumenting(path):
                    play()
            finally:
                s.resumed = 0

    @contextmanager
    def _instrumenting(self, path: TickPath) -> Iterator[None]:
        untraced: dict[CodeType, str] = {}

        def note_untraced(frame: FrameType, *_: object) -> None:
            if frame.f_code in untraced:
                path.notes[untraced[frame.f_code]] = None

        with ExitStack() as undo:
            for function in self.functions:
                if isinstance(code := self._stand_in(function.__code__), str):
                    untraced[function.__code__] = code
                else:
                    undo.callback(setattr, function, "__code__", function.__code__)
                    function.__code__ = code
            if untraced and sys.getprofile():  # which can't be put back, so assume that they all run
                path.notes |= dict.fromkeys(untraced.values())
            elif untraced:
                undo.callback(sys.setprofile, None)
                sys.setprofile(note_untraced)
            yield
