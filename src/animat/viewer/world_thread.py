"""The one thread that touches the world. Between ticks it serves requests, and frames for pages that wait.

A page has at most one request and one frame request here, so nothing piles up behind a slow one.
"""

import io
import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from animat import AnimatError
from animat.viewer import messages as m
from animat.viewer.charts import as_csv
from animat.viewer.failures import ANY_FAILURE, describe
from animat.viewer.frames import FrameStream, pack
from animat.viewer.session import REST, Session

T = TypeVar("T")

log = logging.getLogger("animat")

MOST_TABS = 16


class WorldThread:
    def __init__(self, session: Session, on_last_close: Callable[[], None]) -> None:
        self.session, self._on_last_close = session, on_last_close
        self._pages: dict[FrameStream, Future[bytes] | None] = {}
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._open = True
        self.closed: Future[None] = Future()
        self.closed.set_running_or_notify_cancel()  # so that a page that leaves can't cancel it
        self._thread = threading.Thread(target=self._run, name="animat world", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        while self._open:
            rest = self.session.advance() if self._pages else REST
            for page, pending in self._pages.items():
                if pending and not pending.done():
                    self._send_frame(page, pending)
            with suppress(queue.Empty):
                self._jobs.get(timeout=rest)()
            for _ in range(self._jobs.qsize()):
                self._jobs.get()()
        while not self._jobs.empty():
            self._jobs.get()()
        for page in self._pages:
            page.close()
        self.session.timeline.close()
        self.closed.set_result(None)

    def _send_frame(self, page: FrameStream, pending: Future[bytes]) -> None:
        try:
            frame = page.next(len(self._pages))
        except ANY_FAILURE as error:
            log.exception("the viewer could not make a frame")
            frame = pack({"failure": describe(error)}, {})
        if frame is not None:
            _settle(pending, lambda: frame)

    def _submit(self, job: Callable[[], T]) -> Future[T]:
        if not self._open:
            raise AnimatError("the viewer is closing")
        future: Future[T] = Future()
        self._jobs.put(partial(_settle, future, job))
        return future

    def enter(self, page: FrameStream) -> Future[None]:
        def admit() -> None:
            if len(self._pages) >= MOST_TABS:
                raise AnimatError(f"{MOST_TABS} tabs show this world already; close one")
            self._pages[page] = None

        return self._submit(admit)

    def leave(self, page: FrameStream) -> None:
        def dismiss() -> None:
            page.close()
            self._pages.pop(page, None)
            self.session.keyboard.press([])
            if self._open and not self._pages:
                self._on_last_close()

        self._jobs.put(dismiss)

    def frame(self, page: FrameStream) -> Future[bytes]:
        """The next frame that differs from the page's last."""
        pending: Future[bytes] = Future()
        self._jobs.put(partial(self._pages.update, {page: pending}))
        return pending

    def handle(self, page: FrameStream, request: m.Request) -> Future[Any]:
        return self._submit(partial(self._handle, page, request))

    def _handle(self, page: FrameStream, request: m.Request) -> int | None:
        session = self.session
        if isinstance(request, m.FindRequest):
            return session.world[request.name.strip()].id
        if isinstance(request, m.Watch):
            page.watch(request)
            if request.selected is not None:
                session.keyboard.choose(session.world, request.selected)
        else:
            session.handle(request)
        return None

    def snapshot(self) -> Future[tuple[int, bytes]]:
        """With its tick, since the world may move on before a page hears of it."""

        def save() -> tuple[int, bytes]:
            self.session.world.save(file := io.BytesIO())
            return self.session.world.tick, file.getvalue()

        return self._submit(save)

    def charts(self) -> Future[tuple[int, bytes]]:
        """As CSV, with the last tick."""
        return self._submit(lambda: (self.session.timeline.last, as_csv(self.session.timeline)))

    def close(self) -> None:
        """Returns once the tick under way has ended."""
        self._open = False
        self._jobs.put(lambda: None)
        self._thread.join()


def _settle(future: Future[T], job: Callable[[], T]) -> None:
    """Do a job for a page, unless the page has gone."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(job())
        except ANY_FAILURE as error:
            if not isinstance(error, AnimatError):
                log.exception("the viewer failed")
            future.set_exception(AnimatError(describe(error)))
