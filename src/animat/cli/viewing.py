"""`animat view`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from animat import examples

Shown = Annotated[
    str | None,
    typer.Argument(
        help="A bundled name, a scenario file, a snapshot or a recorded run. Without one, pick an example.",
        metavar="[SCENARIO]",
    ),
]
Port = Annotated[int | None, typer.Option(min=0, max=65535, help="By default 8642, or any that is free.")]
Browser = Annotated[bool, typer.Option(help="Open a tab, besides printing the address.")]
Paused = Annotated[bool, typer.Option("--paused", help="Wait for play to be pressed.")]
Picture = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw the last tick as a .png, or the run as a .gif.")
]


def offer_examples(port: int | None, browser: bool, paused: bool, **options: Any) -> None:
    from animat.viewer.gallery import Gallery
    from animat.viewer.server import Server

    with closing(Server(port)) as server:
        gallery = Gallery(server)
        if browser:
            server.open_tab()
        gallery.run(paused=paused, **options)


def show(scenario: str, port: int | None, browser: bool, paused: bool, **options: Any) -> None:
    """`options` are those of `load`."""
    from animat import load, replay
    from animat.core.batch import compiling
    from animat.record.runs.storage import is_recording
    from animat.viewer.launch import Viewer
    from animat.viewer.loading import LoadingPage
    from animat.viewer.server import Server
    from animat.world.loading import refuse_changes

    path = Path(scenario).expanduser()
    if recorded := is_recording(path):
        refuse_changes(scenario, options.pop("seed"), options.pop("overrides"))
    named = path.resolve().parent if path.stem == Path(examples.SCENARIO).stem else path.resolve()
    with closing(Server(port)) as server:
        page = LoadingPage(server, browser)
        with compiling(page.show):
            shown = replay(path, **options) if recorded else load(scenario, **options)
        viewer = Viewer(shown, named.stem, server, paused)
        if browser and not page.is_open:
            server.open_tab()
        viewer.wait()
