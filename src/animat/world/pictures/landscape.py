"""The colors of the ground, worked out from the terrain's layers."""

import zlib

import numpy as np

from animat.core.columns import Array
from animat.space.terrain import Area, Terrain
from animat.space.tiles import Blocks, Tiles
from animat.world.pictures.pooling import sampled_codes

PLAIN, WALL, FENCE = "#22382f", "#69717b", "#4f6f8c"
VOID = "#0d1116"  # behind a world with no space
SHUT_DOOR, OPEN_DOOR = "#d08a40", "#6b5433"
WALLED = Blocks.FEET.value | Blocks.SIGHT.value
# Ground is named by the scenario, and these are the words that people tend to use.
WORDS_BY_COLOR = {
    "#3c6340": "grass meadow field pasture lawn",
    "#27492f": "forest wood woods tree trees jungle green",
    "#2b6491": "water lake river sea pond ocean blue",
    "#435f56": "marsh swamp bog",
    "#96825c": "road path trail bridge",
    "#b09a66": "sand beach desert",
    "#66503a": "dirt mud soil earth door",
    "#41474d": "rock stone wall mountain",
    "#3a4049": "floor room corridor",
    "#2a2f36": "street pavement asphalt yard",
    "#c3d2db": "snow ice",
    "#e8632b": "fire burning lava red",
    "#25221f": "burned burnt ash ashes",
    PLAIN: "empty none bare",
}
COLORS = {word: color for color, words in WORDS_BY_COLOR.items() for word in words.split()}
OTHER_COLORS = ("#5d4f7c", "#7c5a48", "#3f6f72", "#77713f", "#7a4a5e", "#46587f", "#56703f", "#6b6258")


def rgb(color: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(color[1:]))


def ground_layer(terrain: Terrain) -> str | None:
    """The layer of words that colors the ground: `terrain`, or else the first."""
    names = [name for name, layer in terrain._layers.items() if layer.kind == "category"]
    return "terrain" if "terrain" in names else next(iter(names), None)


def _color_of(word: str) -> str:
    other = OTHER_COLORS[zlib.crc32(word.encode(errors="replace")) % len(OTHER_COLORS)]
    return COLORS.get(word.casefold(), other) if word else PLAIN


def ground_key(s: Tiles, terrain: Terrain) -> dict[str, str]:
    """Walls and doors have their own colors, so a word that is found only under them is left out."""
    doors = {"shut door": SHUT_DOOR, "open door": OPEN_DOOR} if s.tile_door.size else {}
    if (name := ground_layer(terrain)) is None:
        return doors
    words, codes = terrain._layers[name].categories, s.tile_data[list(terrain._layers).index(name)]
    covered = np.zeros(codes.shape, np.bool_)
    covered |= s.blocks & WALLED == WALLED if s.blocks.size else False
    covered |= s.tile_door > 0 if doors else False
    hidden = set(np.unique(codes[covered])) - set(np.unique(codes[~covered]))
    return {word: _color_of(word) for code, word in enumerate(words) if word and code not in hidden} | doors


def paint_ground(s: Tiles, terrain: Terrain, area: Area) -> Array:
    """[y, x] of red, green, blue and height, which is 255 for a wall. Featureless ground is one pixel."""
    name = ground_layer(terrain)
    if name is not None:
        colors = np.array([(*rgb(_color_of(word)), 0) for word in terrain._layers[name].categories], np.uint8)
        codes = sampled_codes(s.tile_data[list(terrain._layers).index(name)], area, len(colors) - 1)
        pixels = colors.take(codes.astype(np.intp), axis=0, mode="clip")
    else:
        shape = next((each[area].shape for each in (s.blocks, s.tile_cost) if each.size), (1, 1))
        pixels = np.tile(np.array((*rgb(PLAIN), 0), np.uint8), (*shape, 1))
        if s.tile_cost.size:
            pixels[..., :3] = pixels[..., :3] * s.tile_cost[area].clip(0.2, 20)[..., None] ** -0.25
    if s.blocks.size:
        blocks = sampled_codes(s.blocks, area, np.iinfo(np.uint8).max)
        feet, sight = (blocks & each.value != 0 for each in (Blocks.FEET, Blocks.SIGHT))
        pixels[sight & ~feet] = pixels[sight & ~feet] * 0.7
        pixels[feet & (pixels[..., :3] == rgb(PLAIN)).all(-1)] = (*rgb(FENCE), 0)
        pixels[feet & sight] = (*rgb(WALL), 255)
        if s.tile_door.size:
            doors = s.tile_door[area] > 0
            pixels[doors & feet], pixels[doors & ~feet] = (*rgb(SHUT_DOOR), 255), (*rgb(OPEN_DOOR), 0)
    return pixels
