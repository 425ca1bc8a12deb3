"""The HTTP server, which can start before there is a world to show."""

import os
import socket
import sys
import threading
import webbrowser

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from animat import AnimatError
from animat.viewer.messages import MOST_BYTES

HOST, USUAL_PORT, LAST_PORT = "127.0.0.1", 8642, 65535


class Server:
    """It takes its port at once. Requests wait until it is given an application."""

    def __init__(self, port: int | None) -> None:
        self._listener = _listen(port)
        self.url = f"http://{HOST}:{self._listener.getsockname()[1]}/"
        config = uvicorn.Config(
            self._dispatch,
            interface="asgi3",
            ws="websockets-sansio",
            ws_max_size=MOST_BYTES,
            ws_per_message_deflate=False,
            # A hidden or sleeping tab may not answer for a long time, and is welcome back.
            ws_ping_interval=None,
            lifespan="off",
            log_config=None,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self._server.run, args=([self._listener],), daemon=True)

    def serve(self, app: ASGIApp) -> None:
        """Answer with this from now on."""
        self._app = app
        if not self.thread.ident:
            self.thread.start()

    def open_tab(self) -> None:
        # A browser in a terminal wouldn't return.
        threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def close(self) -> None:
        self._server.should_exit = True
        if self.thread.ident:
            self.thread.join()
        self._listener.close()

    async def _dispatch(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _listen(port: int | None) -> socket.socket:
    if port is not None and not (type(port) is int and 0 <= port <= LAST_PORT):
        raise AnimatError(f"a port is a whole number from 0 to {LAST_PORT}, got {port!r:.60}")
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is not None:
            cause = os.strerror(error.errno) if error.errno else error
            raise AnimatError(f"port {port} can't be used ({cause}); choose another, or none") from None
    print(f"Port {USUAL_PORT} is busy, so animat takes another.", file=sys.stderr)
    return socket.create_server((HOST, 0))
