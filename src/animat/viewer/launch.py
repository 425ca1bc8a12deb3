"""`animat.view`."""

import sys
import time
from contextlib import suppress
from typing import Self

from animat import AnimatError, Replay, World
from animat.viewer.app import build_app
from animat.viewer.server import Server
from animat.viewer.session import Session
from animat.viewer.world_thread import WorldThread

POLL_SECONDS = 0.2


class Viewer:
    """A server that shows a world until it is closed. A notebook displays it in place."""

    # So that an assignment such as `viewer.paused = True` is refused.
    __slots__ = ("_announces", "_server", "_world_thread", "url")

    url: str

    def __init__(self, source: World | Replay[World], title: str, server: Server, paused: bool) -> None:
        self._server, self.url, self._announces = server, server.url, False
        try:
            self._world_thread = WorldThread(
                Session(source, title, playing=not paused), self._last_tab_closed
            )
        except BaseException:
            server.close()
            raise
        server.serve(build_app(self._world_thread))

    @property
    def world(self) -> World:
        """The world that is shown: the one given, until a restart, a patch or a visit to the past."""
        return self._world_thread.session.world

    def _last_tab_closed(self) -> None:
        if self._announces:
            print(f"No tab is open, so the world waits on tick {self.world.tick:,} at {self.url}", flush=True)

    def wait(self) -> None:
        """Serve until Ctrl-C, and then close."""
        self._announces = True
        with self, suppress(KeyboardInterrupt):
            print(f"Showing it at {self.url}  (Ctrl-C ends it)", flush=True)
            while self._server.thread.is_alive():
                time.sleep(POLL_SECONDS)

    def close(self) -> None:
        """Stop serving. The end of a `with` block does this too."""
        # The world first, so that no request is still waiting for it as the server stops.
        self._world_thread.close()
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Viewer at {self.url}>"

    def _repr_html_(self) -> str:
        frame = f'<iframe src="{self.url}" title="animat" style="width:100%;height:680px;border:0"></iframe>'
        return f'{frame}<a href="{self.url}" target="_blank">Open in a tab</a>'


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
    server = Server(port)
    viewer = Viewer(world, str(title), server, paused)
    if in_script if browser is None else browser:
        server.open_tab()
    if in_script if block is None else block:
        viewer.wait()
    return viewer
