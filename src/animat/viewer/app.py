"""The web application: the page's files, its socket and its downloads, for this machine's own pages only.

Each message from a page gets one reply as text, `{"result": ...}` or `{"error": ...}`. Frames are binary.
"""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from animat import AnimatError
from animat.plugins import registered
from animat.viewer import messages
from animat.viewer.failures import describe
from animat.viewer.frames import FrameStream
from animat.viewer.world_thread import WorldThread

PAGE = Path(__file__).parent / "page"
# Spelled out, since some systems' own tables give scripts a type that browsers refuse to run.
MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
MEDIA_TYPES |= {".json": "application/json", ".webp": "image/webp"}
# Any port will do, so that the viewer works through a tunnel.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?", re.IGNORECASE)
NOTEBOOKS = "http://localhost:* http://127.0.0.1:* vscode-webview: vscode-file:"
HEADERS = {
    "Content-Security-Policy": f"default-src 'self'; base-uri 'none'; frame-ancestors {NOTEBOOKS}",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
POLICY_VIOLATION = 1008
# A tab may close at any moment, and then sending fails in either of these ways.
TAB_GONE = (WebSocketDisconnect, RuntimeError)


class OwnPagesOnly:
    """Refuses other sites' pages, and other sites' names that have been pointed at this machine."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if LOOPBACK.fullmatch(host) and headers.get("origin") in (None, f"http://{host}"):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocket(scope, receive, send).close(POLICY_VIOLATION)
        else:
            await PlainTextResponse("animat answers only its own page.", 403)(scope, receive, send)


class PageConnection:
    def __init__(self, socket: WebSocket, world_thread: WorldThread) -> None:
        self._socket, self._world_thread = socket, world_thread
        self._page, self._ready = FrameStream(world_thread.session), asyncio.Event()

    async def serve(self) -> None:
        await self._socket.accept()
        try:
            await asyncio.wrap_future(self._world_thread.enter(self._page))
        except AnimatError as refusal:
            await self._socket.close(POLICY_VIOLATION, str(refusal))
            return
        tasks = [asyncio.create_task(each) for each in (self._send_frames(), self._close_with_world())]
        try:
            with suppress(*TAB_GONE):
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    reply = await self._reply(message.get("text") or message.get("bytes") or "")
                    await self._socket.send_text(json.dumps(reply))
        finally:
            for task in tasks:
                task.cancel()
            self._world_thread.leave(self._page)

    async def _reply(self, text: str | bytes) -> dict[str, Any]:
        try:
            request = messages.parse(text)
            if isinstance(request, messages.Ready):
                self._ready.set()
                return {"result": None}
            return {"result": await asyncio.wrap_future(self._world_thread.handle(self._page, request))}
        except Exception as error:
            return {"error": describe(error)}

    async def _send_frames(self) -> None:
        with suppress(*TAB_GONE):
            while await self._ready.wait():
                self._ready.clear()
                await self._socket.send_bytes(await asyncio.wrap_future(self._world_thread.frame(self._page)))

    async def _close_with_world(self) -> None:
        await asyncio.wrap_future(self._world_thread.closed)
        with suppress(*TAB_GONE):
            await self._socket.close()


def _files() -> dict[str, bytes]:
    """The page's own, and each plugin's panels with the style sheets that lie beside them."""
    own = {file.relative_to(PAGE).as_posix(): file for file in PAGE.rglob("*") if file.suffix in MEDIA_TYPES}
    panels = {name: file for plugin in registered() for name, file in plugin.panels.items()}
    sheets = filter(Path.exists, (file.with_suffix(".css") for file in panels.values()))
    own |= {f"plugins/{name}.js": file for name, file in panels.items()}
    return {name: file.read_bytes() for name, file in own.items()} | {
        "plugins/all.json": json.dumps(list(panels)).encode(),
        "plugins/all.css": b"\n".join(map(Path.read_bytes, sheets)),
    }


def _file_route(files: dict[str, bytes]) -> Route:
    async def serve_file(request: Request) -> Response:
        if (name := request.path_params["name"] or "index.html") not in files:
            return PlainTextResponse("There is no such page.", 404)
        return Response(files[name], headers=HEADERS, media_type=MEDIA_TYPES[Path(name).suffix])

    return Route("/{name:path}", serve_file)


def build_front_app(front: str, routes: Sequence[Route]) -> Starlette:
    """What is served while there is no world, with the file `front` as its page."""
    files = _files()
    page = _file_route(files | {"index.html": files[front]})
    return Starlette(routes=[*routes, page], middleware=[Middleware(OwnPagesOnly)])


def build_loading_app(share: Callable[[], float]) -> Starlette:
    """`share` says how much of the compiling is done."""

    async def serve_progress(_: Request) -> Response:
        return JSONResponse(share(), headers=HEADERS)

    return build_front_app("loading.html", [Route("/progress", serve_progress)])


def _download_route(path: str, make: Callable[[], Future[tuple[int, bytes]]], media_type: str) -> Route:
    async def serve_download(_: Request) -> Response:
        try:
            tick, content = await asyncio.wrap_future(make())
        except AnimatError as error:
            return PlainTextResponse(str(error), 409, HEADERS)
        return Response(content, headers={"Animat-Tick": str(tick)}, media_type=media_type)

    return Route(path, serve_download, methods=["POST"])


def build_app(world_thread: WorldThread, gallery: Sequence[Route] = ()) -> Starlette:
    """With the routes of a `gallery`, the page links to that."""
    files = _files()
    if gallery:
        files["index.html"] = files["index.html"].replace(b"<body>", b"<body data-gallery>")

    async def connect(socket: WebSocket) -> None:
        await PageConnection(socket, world_thread).serve()

    routes = [
        WebSocketRoute("/socket", connect),
        _download_route("/snapshot", world_thread.snapshot, "application/zip"),
        _download_route("/charts", world_thread.charts, "text/csv"),
        *gallery,
        _file_route(files),
    ]
    return Starlette(routes=routes, middleware=[Middleware(OwnPagesOnly)])
