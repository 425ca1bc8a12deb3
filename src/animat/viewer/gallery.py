"""Offers the bundled examples, and shows whichever is picked. Nothing is compiled until then."""

import queue
from contextlib import ExitStack, suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from animat import examples, load
from animat.viewer.app import HEADERS, build_app, build_front_app, build_loading_app
from animat.viewer.server import Server
from animat.viewer.session import Session
from animat.viewer.world_thread import WorldThread

POLL_SECONDS = 0.2  # on some systems, Ctrl-C doesn't end a wait


class Gallery:
    def __init__(self, server: Server) -> None:
        self._server, self._share = server, 0.0
        self._picked: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._routes = [
            Route("/examples", self._list),
            Route("/examples/{name}", self._pick, methods=["POST"]),
        ]
        server.serve(build_front_app("examples.html", self._routes))

    async def _list(self, _: Request) -> Response:
        return JSONResponse({name: examples.summary(name) for name in examples.names()}, headers=HEADERS)

    async def _pick(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in examples.names():
            return PlainTextResponse("There is no such example.", 404)
        self._share = 0.0
        self._server.serve(build_loading_app(lambda: self._share))
        self._picked.put(name)
        return Response(status_code=204)

    def _note_progress(self, share: float) -> None:
        self._share = share

    def _next_pick(self) -> str:
        while True:
            with suppress(queue.Empty):
                return self._picked.get(timeout=POLL_SECONDS)

    def run(self, *, paused: bool, **options: Any) -> None:
        """Serve until Ctrl-C. `options` are those of `load`."""
        print(f"Showing examples at {self._server.url}  (Ctrl-C ends it)", flush=True)
        with ExitStack() as showing, suppress(KeyboardInterrupt):
            while name := self._next_pick():
                showing.close()
                world = load(name, progress=self._note_progress, **options)
                thread = WorldThread(Session(world, name, playing=not paused), lambda: None)
                showing.callback(thread.close)
                self._server.serve(build_app(thread, self._routes))
