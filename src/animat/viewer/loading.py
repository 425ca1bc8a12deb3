"""The page that shows how far compiling has got, until there is a world to show."""

import sys

from animat.viewer.app import build_loading_app
from animat.viewer.server import Server


class LoadingPage:
    """It opens at the first report, so a world that has nothing to compile goes without it."""

    def __init__(self, server: Server, browser: bool) -> None:
        self._server, self._browser = server, browser
        self._share, self.is_open = 0.0, False

    def show(self, share: float) -> None:
        self._share = share
        if not self.is_open:
            self.is_open = True
            self._server.serve(build_loading_app(lambda: self._share))
            print(f"The world will appear at {self._server.url}", file=sys.stderr, flush=True)
            if self._browser:
                self._server.open_tab()
