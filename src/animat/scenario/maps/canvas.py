"""What every reader makes: layers painted from a legend, and things to spawn."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError
from animat.model.maps import Entry
from animat.space.layers import DEFAULTS, WALL_PARTS, TileLayer, as_array, built_in

MOST_TILES = 1 << 27


@dataclass(frozen=True)
class MapObject:
    """An entity that a map places."""

    template: str
    at: tuple[float, float]
    name: str | None = None
    properties: Entry = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class TileMap:
    size: tuple[int, int]  # width, height
    layers: dict[str, Array]  # [y, x], ready for `Terrain.update`
    objects: list[MapObject]
    skipped: list[str] = field(default_factory=list)  # what the file holds and the scenario has no use for


@contextmanager
def blamed_on(place: object) -> Iterator[None]:
    """Put a place in front of the message of any error raised within."""
    try:
        yield
    except AnimatError as error:
        raise AnimatError(f"{place}: {error}") from None


def check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MOST_TILES:
        raise AnimatError(f"a map must have from 1 to {MOST_TILES:,} tiles, not {width:,} by {height:,}")


class Canvas:
    """A map in the making. Later paint covers earlier paint, in the layers that it names."""

    def __init__(self, width: int, height: int) -> None:
        check_size(width, height)
        self.width, self.height = width, height
        self.objects: list[MapObject] = []
        self._values: dict[str, Array] = {}
        self._named: dict[str, TileLayer] = {}

    def declare(self, layer: TileLayer) -> None:
        """Fix a layer's kind, and accept its name even if it resembles a built-in one."""
        self._named[layer.name] = layer

    def paint(self, where: Any, entry: Mapping[str, Any]) -> None:
        """Give the tiles at a NumPy index these values."""
        for name, value in self._encode(entry).items():
            self._layer(name)[where] = value

    def paint_by_number(self, numbers: Array, entries: Mapping[str, Entry]) -> None:
        """Give each tile the entry at its number. The keys are for messages."""
        encoded = []
        for label, entry in entries.items():
            with blamed_on(label):
                encoded.append(self._encode(of_ground(entry)))
        for name in dict.fromkeys(name for values in encoded for name in values):
            layer = self._layer(name)
            table = np.array([values.get(name, 0) for values in encoded], layer.dtype)
            np.copyto(layer, table[numbers], where=np.array([name in values for values in encoded])[numbers])

    def spawn_by_number(self, numbers: Array, entries: Mapping[str, Entry], centers: Any = None) -> None:
        """Place what each cell's entry spawns, in reading order, at `centers(x, y)` or mid-tile."""
        listed = list(entries.values())
        for y, x in np.argwhere(np.array(["spawn" in entry for entry in listed])[numbers]).tolist():
            entry = listed[numbers[y, x]]
            name = str(entry["name"]) if "name" in entry else None
            self.spawn(MapObject(str(entry["spawn"]), centers(x, y) if centers else (x + 0.5, y + 0.5), name))

    def spawn(self, thing: MapObject) -> None:
        x, y = thing.at
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise AnimatError(f"the {thing.template} at tile ({x:g}, {y:g}) is outside the map")
        self.objects.append(thing)

    def finish(self) -> TileMap:
        layers = {k: self._named[k].decode(v) if k in self._named else v for k, v in self._values.items()}
        if all(name in layers and (layers[name] == layers[WALL_PARTS[0]]).all() for name in WALL_PARTS):
            layers = {"solid" if name in WALL_PARTS else name: values for name, values in layers.items()}
        return TileMap((self.width, self.height), layers, self.objects)

    def _encode(self, entry: Mapping[str, Any]) -> dict[str, Array]:
        encoded = {}
        for name, given in entry.items():
            values = as_array(name, given)
            if name in DEFAULTS:
                encoded[name] = built_in(name, values)
            else:
                layer = self._named.get(name) or TileLayer.holding(name, values)
                self._named[name], encoded[name] = layer.encode(values)
        if "solid" in encoded:
            encoded = dict.fromkeys(WALL_PARTS, encoded.pop("solid")) | encoded
        return encoded

    def _layer(self, name: str) -> Array:
        if name not in self._values:
            ensure_memory(8 * self.width * self.height)
            self._values[name] = np.full((self.height, self.width), DEFAULTS.get(name, 0.0))
        return self._values[name]


def of_ground(entry: Entry) -> Entry:
    """An entry without the keys that describe what stands on the tile."""
    return {k: v for k, v in entry.items() if k not in ("spawn", "name")} if "spawn" in entry else entry
