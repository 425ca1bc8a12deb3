"""`animat.view`."""

import os
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from typing import Self

import uvicorn

from animat import AnimatError, Replay, World
from animat.viewer.app import build_app
from animat.viewer.messages import MOST_BYTES
from animat.viewer.session import Session
from animat.viewer.world_thread import WorldThread

HOST, USUAL_PORT, LAST_PORT = "127.0.0.1", 8642, 65535
POLL_SECONDS = 0.2


class Viewer:
    """A server that shows a world until it is closed. A notebook displays it in place."""

    # So that an assignment such as `viewer.paused = True` is refused.
    __slots__ = ("_announces", "_server", "_thread", "_world_thread", "url")

    url: str

    def __init__(self, source: World | Replay[World], title: str, port: int | None, paused: bool) -> None:
        listener = _listen(port)
        self.url = f"http://{HOST}:{listener.getsockname()[1]}/"
        self._announces = False
        try:
            self._world_thread = WorldThread(
                Session(source, title, playing=not paused), self._last_tab_closed
            )
        except BaseException:
            listener.close()
            raise
        config = uvicorn.Config(
            build_app(self._world_thread),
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
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    @property
    def world(self) -> World:
        """The world that is shown: the one given, until the page restarts it or goes back in time."""
        return self._world_thread.session.world

    def _last_tab_closed(self) -> None:
        if self._announces:
            print(f"No tab is open, so the world waits on tick {self.world.tick:,} at {self.url}", flush=True)

    def wait(self) -> None:
        """Serve until Ctrl-C, and then close."""
        self._announces = True
        with self, suppress(KeyboardInterrupt):
            print(f"Showing it at {self.url}  (Ctrl-C ends it)", flush=True)
            while self._thread.is_alive():
                time.sleep(POLL_SECONDS)

    def close(self) -> None:
        """Stop serving. The end of a `with` block does this too."""
        # The world first, so that no request is still waiting for it as the server stops.
        self._world_thread.close()
        self._server.should_exit = True
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer at {self.url}>"

    def _repr_html_(self) -> str:
        frame = f'<iframe src="{self.url}" title="animat" style="width:100%;height:680px;border:0"></iframe>'
        return f'{frame}<a href="{self.url}" target="_blank">Open in a tab</a>'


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


def view(
    world: World | Replay[World],
    *,
    title: str = "world",
    port: int | None = None,
    browser: bool | None = None,
    paused: bool = False,
    block: bool | None = None,
) -> Viewer:
    """Show a world, or a replay of one, in the browser.

    In a script it opens a tab and blocks until Ctrl-C. In a notebook it returns at once, and what it
    returns displays the page. `browser` and `block` choose otherwise.
    """
    if not isinstance(world, World | Replay):
        raise AnimatError(f"view takes what animat.load or animat.replay returns, got {world!r:.60}")
    in_script = "ipykernel" not in sys.modules
    viewer = Viewer(world, str(title), port, paused)
    if in_script if browser is None else browser:
        # A browser in a terminal wouldn't return.
        threading.Thread(target=webbrowser.open, args=(viewer.url,), daemon=True).start()
    if in_script if block is None else block:
        viewer.wait()
    return viewer
