"""One page's frames. Each holds everyone's place and links, and of all else only what that page hasn't got.

A frame is the length of a JSON header as four bytes, the header, and then arrays, which the header
lists by name with their type, shape and offset. Each part starts at a multiple of eight bytes.
"""

import time
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from animat.viewer import charts
from animat.viewer.controls import controls, readings
from animat.viewer.inspection import inspect, whereabouts
from animat.viewer.messages import Watch
from animat.viewer.session import Session
from animat.viewer.story import Story
from animat.viewer.summaries import scene, status
from animat.viewer.throttle import Throttle

Arrays = dict[str, NDArray[Any]]

ALIGNMENT = 8
SECONDS_BETWEEN_CHARTS = 0.25


def pack(header: dict[str, Any], arrays: Arrays) -> bytes:
    parts: list[Any] = []
    listing, offset = {}, 0
    for name, array in arrays.items():
        listing[name], padding = (array.dtype.name, array.shape, offset), -array.nbytes % ALIGNMENT
        parts += [np.ascontiguousarray(array).data, bytes(padding)]
        offset += array.nbytes + padding
    text = to_json(header | {"arrays": listing}, inf_nan_mode="null", fallback=str)
    text += b" " * (-(4 + len(text)) % ALIGNMENT)
    return b"".join([len(text).to_bytes(4, "little"), text, *parts])


class FrameStream:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._watch = Watch(do="watch")
        self._story: Story | None = None
        self._stamp: tuple[Any, ...] = ()
        self._generation: object = None
        self._revision = self._charted = -1.0
        self._grids: dict[str, int] = {}  # checksums of those that the page has
        self._inspected: dict[str, Any] = {}
        self._grid_throttle, self._inspection_throttle = Throttle(), Throttle()

    def watch(self, watch: Watch) -> None:
        if watch.selected != self._watch.selected:
            self.close()
            self._story = None if watch.selected is None else Story(watch.selected)
        if watch.window != self._watch.window:
            self._grids.clear()
        self._watch, self._stamp, self._revision = watch, (), -1

    def next(self, tabs: int) -> bytes | None:
        """A frame, if there is anything new to show."""
        session, watch, world = self._session, self._watch, self._session.world
        # The count notices a notebook's spawns, which the session knows nothing of.
        if self._stamp == (
            stamp := (session.revision, world.tick, world.count(), tabs, session.timeline.surveyed)
        ):
            return None
        self._stamp, whole = stamp, self._revision != session.revision or not session.running
        self._revision = session.revision
        header: dict[str, Any] = {"status": status(session, tabs) | readings(session), "window": watch.window}
        arrays: Arrays = world.scenery.figures()._asdict()
        for kind, *_ in world.scenery.link_looks:
            if ("links", kind) in watch.overlays:
                arrays[f"links:{kind}"] = world.scenery.links(kind, arrows=True)
        if self._generation != session.generation:
            header["scene"] = scene(session) | controls(session)
            self._grids.clear()
        if watch.shading in world.scenery.shadings:
            arrays["shades"], colors, labels = world.scenery.shades(watch.shading)
            header["shading"] = {"colors": colors, "labels": labels}
        if whole or time.perf_counter() > self._charted + SECONDS_BETWEEN_CHARTS:
            header["charts"], self._charted = charts.lines(session.timeline), time.perf_counter()
        if self._story:
            header["inspected"] = self._inspect(self._story, is_due=whole or not session.busy)
        if whole or not session.busy or self._grid_throttle.due:
            with self._grid_throttle.spent():
                arrays |= self._changed_grids()
        self._generation = session.generation
        return pack(header, arrays)

    def _inspect(self, story: Story, *, is_due: bool) -> dict[str, Any]:
        """While ticks are overdue, only what is drawn on the map is renewed for every frame."""
        story.follow(self._session)
        world = self._session.world
        if is_due or self._inspection_throttle.due or story.who not in world:
            with self._inspection_throttle.spent():
                self._inspected = inspect(world, story.who, story.recalled_trace) | {"story": story.lines()}
            return self._inspected
        return self._inspected | whereabouts(world[story.who])

    def _changed_grids(self) -> Arrays:
        grids, known = dict(self._wanted_grids()), self._grids
        self._grids = {name: zlib.crc32(np.ascontiguousarray(grid).data) for name, grid in grids.items()}
        return {name: grid for name, grid in grids.items() if self._grids[name] != known.get(name)}

    def _wanted_grids(self) -> Iterator[tuple[str, NDArray[Any]]]:
        scenery, watch = self._session.world.scenery, self._watch
        yield "ground", scenery.ground(watch.area)
        for type, id, _ in scenery.overlays:
            if (type, id) in watch.overlays:
                yield f"{type}:{id}", scenery.overlay(type, id, watch.area)
        if watch.wind and (wind := scenery.wind(watch.area)) is not None:
            yield "wind", wind

    def close(self) -> None:
        if self._story:
            self._story.close()
