"""The terrain that a world starts with: what its scenario's `layers` draw, under what its map marks."""

import io
import zlib
from collections.abc import Mapping

import numpy as np

from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError
from animat.core.random import Stream, key_for
from animat.model.layers import TileRecipe
from animat.model.problems import Invalid
from animat.space.layers import DEFAULTS, WALL_PARTS
from animat.space.terrain import Terrain, add_categories, add_layers

MOST_KEPT_BYTES = 1 << 22


def draw_layers(
    terrain: Terrain, recipes: Mapping[str, TileRecipe], mapped: dict[str, Array]
) -> dict[str, Array]:
    """Apply the recipes, and return the map's layers with those showing through. All then exist."""
    for name in sorted(recipes, key=lambda name: (name != "solid", name)):
        try:
            _draw(terrain, name, recipes[name])
        except AnimatError as error:
            raise Invalid([(("layers", name), str(error))]) from None
    if recipes and "solid" in mapped:
        mapped = dict.fromkeys(WALL_PARTS, mapped["solid"]) | {k: mapped[k] for k in mapped if k != "solid"}
    try:
        marked = {name: _over_drawn(terrain, name, v) if recipes else v for name, v in mapped.items()}
        add_layers(terrain, marked)
    except AnimatError as error:
        raise Invalid([(("world", "size"), str(error))]) from None
    return marked


def _draw(terrain: Terrain, name: str, recipe: TileRecipe) -> None:
    s, otherwise = terrain._state, DEFAULTS.get(name)
    ensure_memory(16 * s.tiles_across * s.tiles_down)
    if recipe.choices and name not in DEFAULTS:
        add_categories(terrain, name, recipe.choices)
    key = key_for(s.seed, Stream.PLACE, -1, zlib.crc32(name.encode())) % 2**64
    in_words = name == "draft_direction" and isinstance(recipe.value, str)
    chance = np.random.Generator(np.random.Philox(key))
    terrain.set(name, recipe.draw(chance, terrain.shape, "east" if in_words else otherwise))


def _over_drawn(terrain: Terrain, name: str, values: Array) -> Array:
    if name not in DEFAULTS and name not in terrain._layers:
        return values
    drawn, unmarked = terrain.get(name), DEFAULTS.get(name, np.zeros((), values.dtype))
    same_kind = (drawn.dtype.kind == "U") == (values.dtype.kind == "U")
    return np.where(values == unmarked, drawn, values) if same_kind else values


def packed(mapped: Mapping[str, Array]) -> Array | None:
    """A map's layers as bytes, by which a patch tells its edits from a game's. None if they are too many."""
    if not mapped:
        return np.zeros(0, np.uint8)
    import zstandard

    file = io.BytesIO()
    for array in (np.array([*mapped]), *mapped.values()):
        np.save(file, array, allow_pickle=False)
    data = zstandard.compress(file.getbuffer(), 1)
    return np.frombuffer(data, np.uint8) if len(data) <= MOST_KEPT_BYTES else None


def unpacked(data: Array) -> dict[str, Array]:
    if not len(data):
        return {}
    import zstandard

    ensure_memory(2 * zstandard.frame_content_size(data.tobytes()))
    file = io.BytesIO(zstandard.decompress(data.tobytes()))
    return {name: np.load(file, allow_pickle=False) for name in np.load(file, allow_pickle=False).tolist()}
