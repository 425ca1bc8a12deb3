"""The ground as users read and change it: `world.terrain`."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError, UnknownName
from animat.core.readonly import frozen, read_only
from animat.space.layers import BLOCKING, DEFAULTS, TileLayer, as_array, built_in
from animat.space.paths import Path, cheapest_path
from animat.space.tiles import PATCH, Blocks, Tiles
from animat.space.walkers import Walkers

Area = tuple[slice, slice]

MOST_TILES = 1 << 31
# A waypoint keeps its tile in 29 bits.
MOST_WALKED_TILES = 1 << 29
LEGEND = TypeAdapter(list[TileLayer], config=ConfigDict(defer_build=True))
COLUMNS = {
    **dict.fromkeys(BLOCKING, "blocks"),
    "cost": "tile_cost",
    "resonance": "resonance",
    "draft": "draft_setting",
    "draft_direction": "draft_setting",
}


@lru_cache(maxsize=16)
def _legend(stored: bytes) -> list[TileLayer]:
    return LEGEND.validate_json(stored) if stored else []


@read_only('for a layer, call terrain.set("{name}", values)')
class Terrain:
    """Layers of values, one for each tile. Arrays are [y, x].

    The built-in layers are `solid`, `blocks_feet`, `blocks_sight`, `blocks_sound`, `blocks_scent`,
    `cost`, `resonance`, `draft` and `draft_direction`. Setting any other name makes a new layer.
    """

    def __init__(self, state: Walkers) -> None:
        self._state = state

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of every layer: tiles down, then across."""
        return self._state.tiles_down, self._state.tiles_across

    @property
    def _layers(self) -> dict[str, TileLayer]:
        """The layers that the user named, in the order of their numbers."""
        return {layer.name: layer for layer in _legend(self._state.tile_legend.tobytes())}

    def _has(self, name: str) -> bool:
        """Whether a layer exists. A built-in one does once it has been given values."""
        return bool(self._state.arrays[COLUMNS[name]].size) if name in DEFAULTS else name in self._layers

    def get(self, name: str) -> Array:
        """A copy of one layer."""
        return self._read(name, self._everywhere)

    def tile(self, x: float, y: float) -> dict[str, Any]:
        """Every layer's value at one tile."""
        area = self._area_of(x, y)
        values = {name: self._read(name, area)[0, 0] for name in (*DEFAULTS, *self._layers)}
        # By way of text, a float32 that was set to 0.1 reads 0.1.
        plain = {name: float(str(v)) if v.dtype == np.float32 else v.item() for name, v in values.items()}
        return frozen(plain, "a tile", "call terrain.set_tile(x, y, layer=value)")

    def set(self, name: str, values: Any) -> None:
        """Set a whole layer from an array, or to one value everywhere."""
        self.update({name: values})

    def update(self, layers: Mapping[str, Any]) -> None:
        """Set several whole layers: all of them or, on an error, none."""
        self._change(self._everywhere, layers, self.shape)

    def set_tile(self, x: float, y: float, /, **values: Any) -> None:
        """Set some of one tile's values: `set_tile(4, 2, solid=True)`."""
        area, doors = self._area_of(x, y), self._state.tile_door
        if doors.size and doors[area].any() and values.keys() & BLOCKING.keys():
            raise AnimatError(f"the tile ({x:g}, {y:g}) is a door; open or shut it through world.doors")
        self._change(area, values, ())

    def path(self, start: Iterable[float], goal: Iterable[float]) -> Path:
        """The cheapest way between two tiles, in steps to any of eight neighbors that cut no corner."""
        return cheapest_path(self._state, self._tile_under(start), self._tile_under(goal))

    def _tile_under(self, point: Any) -> tuple[int, int]:
        try:
            x, y, *_ = point
        except (TypeError, ValueError):
            raise AnimatError(f"a place is (x, y), not {point!r}") from None
        rows, columns = self._area_of(x, y)
        return columns.start, rows.start

    @property
    def _everywhere(self) -> Area:
        return slice(0, self.shape[0]), slice(0, self.shape[1])

    def _area_of(self, x: Any, y: Any) -> Area:
        down, across = self.shape
        if not (isinstance(x, Real) and isinstance(y, Real)):
            raise AnimatError(f"a tile's x and y must be numbers, not ({x!r}, {y!r})")
        if not (0 <= float(x) < across and 0 <= float(y) < down):
            raise AnimatError(f"({x}, {y}) is outside the world, which is {across} by {down} tiles")
        row, column = int(float(y)), int(float(x))
        return slice(row, row + 1), slice(column, column + 1)

    def _read(self, name: str, area: Area) -> Array:
        if name not in DEFAULTS:
            layers = self._layers
            if name not in layers:
                raise UnknownName("tile layer", name, [*DEFAULTS, *layers])
            return layers[name].decode(self._state.tile_data[list(layers).index(name)][area])
        if not self._state.arrays[COLUMNS[name]].size:
            down, across = (side.stop - side.start for side in area)
            ensure_memory(8 * down * across)
            return np.full((down, across), DEFAULTS[name])
        stored = self._stored(name)[area]
        return stored & BLOCKING[name].value == BLOCKING[name].value if name in BLOCKING else stored.copy()

    def _stored(self, name: str) -> Array:
        stored = self._state.arrays[COLUMNS[name]]
        return stored[..., int(name == "draft_direction")] if stored.ndim == 3 else stored

    def _change(self, area: Area, given: Mapping[str, Any], shape: tuple[int, ...]) -> None:
        s, layers = self._state, self._layers
        standard: dict[str, Array] = {}
        named: dict[str, Array] = {}
        for name, each in given.items():
            values = as_array(name, each)
            if values.shape not in ((), shape):
                wanted = f"one value or an array of shape {shape}, [y, x]" if shape else "one value"
                raise AnimatError(f"{name} takes {wanted}, not an array of shape {values.shape}")
            if name in DEFAULTS:
                standard[name] = built_in(name, values)
            else:
                layers[name], named[name] = (layers.get(name) or TileLayer.holding(name, values)).encode(
                    values
                )
        in_use = {
            COLUMNS[name]
            for name, values in standard.items()
            if s.arrays[COLUMNS[name]].size or np.any(values != DEFAULTS[name])
        }
        standard = {name: values for name, values in standard.items() if COLUMNS[name] in in_use}

        self._reserve(standard, list(layers.values()) if named else [])
        for name, values in named.items():
            s.tile_data[list(layers).index(name)][area] = values
        self._write_blocks(area, standard)
        if "cost" in standard:
            date_changes(s, area, s.tile_cost[area] != standard["cost"])
            s.tile_cost[area] = standard["cost"]
        self._write_air(area, standard)

    def _reserve(self, standard: Mapping[str, Array], layers: list[TileLayer]) -> None:
        """Allocate all that a change needs in one step, since that can fail too."""
        s, (down, across) = self._state, self.shape
        needed = {COLUMNS[name] for name in standard} | ({"draft"} if "draft" in standard else set())
        if needed and s.wraps and (s.width, s.height) != (across, down):
            raise AnimatError("terrain on a world that wraps needs a size in whole tiles")
        if (needed or layers) and down * across > MOST_TILES:
            raise AnimatError(f"terrain needs a world of at most {MOST_TILES:,} tiles")
        sizes: dict[Any, int] = {}
        for name in sorted(needed):
            sizes.update(zip(s.columns[name].shape, self.shape, strict=False))
        if needed & {"blocks", "tile_cost"}:
            if down * across > MOST_WALKED_TILES:
                raise AnimatError(f"walls and costs need a world of at most {MOST_WALKED_TILES:,} tiles")
            sizes.update(patch_rows=-(-down // PATCH), patch_columns=-(-across // PATCH))
        if layers:
            try:
                legend = np.frombuffer(LEGEND.dump_json(layers), np.uint8)
            except ValueError:
                raise AnimatError(
                    "the names of layers and of their categories must be valid Unicode"
                ) from None
            sizes.update(
                tile_layers=len(layers), data_rows=down, data_columns=across, legend_bytes=len(legend)
            )
        had_costs = s.tile_cost.size
        s.resize(**sizes)
        if not had_costs:
            s.tile_cost[:] = DEFAULTS["cost"]
        if layers:
            s.tile_legend[:] = legend

    def _write_blocks(self, area: Area, standard: Mapping[str, Array]) -> None:
        s = self._state
        before = after = s.blocks[area]
        # `solid` comes first, so that solid=True, blocks_sight=False makes a window.
        for name, bits in BLOCKING.items():
            if name in standard:
                after = after & ~np.uint8(bits) | standard[name] * np.uint8(bits)
        if after is not before and s.tile_door.size:
            after = np.where(s.tile_door[area], before, after)
        if after is not before and (flipped := before ^ after).any():
            s.blocks[area] = after
            s.walls_changed += 1
            date_changes(s, area, flipped != 0 if s.tile_word.size else flipped & Blocks.FEET.value != 0)

    def _write_air(self, area: Area, standard: Mapping[str, Array]) -> None:
        s = self._state
        names = [name for name in ("resonance", "draft", "draft_direction") if name in standard]
        for name in names:
            self._stored(name)[area] = standard[name]
        if names:
            s.air_changed += 1
        if s.draft.size and ("draft" in names or "draft_direction" in names):
            strength, degrees = np.moveaxis(s.draft_setting[area], -1, 0)
            angle = np.radians(degrees, dtype=np.float64)
            for axis, part in enumerate((np.cos, np.sin)):
                # Rounded, so that a wind along one axis has nothing along the other.
                s.draft[area][..., axis] = strength * part(angle).round(12) + 0.0


def date_changes(s: Tiles, area: Area, changed: Array) -> None:
    """As `date_change`, for the tiles that are marked in one tile's area or in the whole world's."""
    if changed.any():
        s.ground_version += 1
        for axis in (0, 1):
            changed = np.logical_or.reduceat(changed, np.arange(0, changed.shape[axis], PATCH), axis)
        rows, columns = (slice(side.start // PATCH, -(-side.stop // PATCH)) for side in area)
        s.patch_version[rows, columns][changed] = s.ground_version
        if s.patch_surveyed.size:
            s.patch_surveyed[:, rows, columns] &= ~changed


def allocate_layers(terrain: Terrain, names: Iterable[str]) -> None:
    """Give built-in layers their memory now, for code that writes to it directly."""
    terrain._reserve({name: np.asarray(DEFAULTS[name]) for name in names}, [])


def add_layers(terrain: Terrain, given: Mapping[str, Array]) -> None:
    """Make empty layers that suit a file's values, even if their names resemble built-in ones."""
    known = terrain._layers
    new = [name for name in given if name not in DEFAULTS and name not in known]
    if new:
        terrain._reserve({}, [*known.values(), *(TileLayer.holding(n, given[n], typed=False) for n in new)])


def add_categories(terrain: Terrain, name: str, categories: Iterable[str]) -> None:
    """Let a layer hold these words, with none of them on any tile yet. It is made if it is new."""
    words, layers = as_array(name, list(categories)), terrain._layers
    layers[name] = (layers.get(name) or TileLayer.holding(name, words)).encode(words)[0]
    terrain._reserve({}, [*layers.values()])
