"""What a Tiled map means: its layers, classes and properties give the ground, its objects the entities."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from animat.core.errors import AnimatError
from animat.model.maps import Entry, MapSpec, Value
from animat.scenario.maps.canvas import Canvas, Map, MapObject, blamed_on, check_size
from animat.scenario.maps.tiled_files import (
    Shape,
    Template,
    Tile,
    TiledLayer,
    TiledMap,
    Tileset,
    cells,
    read_tiled,
)
from animat.scenario.maps.tiled_layout import Hexes, Squares, covered, outline
from animat.space.layers import DEFAULTS

WALL_WORDS = ("wall", "walls", "solid", "collision", "collisions", "collides", "obstacle", "obstacles")
WITHOUT_FLIPS = 0x0FFFFFFF


def from_tiled(path: Path, spec: MapSpec) -> Map:
    source = read_tiled(path, TiledMap)
    if source.infinite:
        raise AnimatError("infinite maps are not supported; clear Infinite in Tiled's map properties")
    if source.orientation not in ("orthogonal", "hexagonal"):
        raise AnimatError(f"{source.orientation} maps are not supported, only orthogonal and hexagonal ones")
    if spec.layer:
        raise AnimatError("a Tiled map takes a legend, not a layer")
    check_size(source.width, source.height)
    return _Reader(source, path.parent, spec).read()


class _Tiles:
    """Finds what the tilesets say of a global tile id."""

    def __init__(self, tilesets: list[Tileset], folder: Path) -> None:
        self._sets: list[tuple[int, Tileset, dict[int, Tile]]] = []
        for listed in sorted(tilesets, key=lambda each: -each.firstgid):
            with blamed_on(f"tileset {listed.source}"):
                tileset = read_tiled(folder / listed.source, Tileset) if listed.source else listed
            self._sets.append((listed.firstgid, tileset, {tile.id: tile for tile in tileset.tiles}))

    def find(self, gid: int) -> tuple[Tileset, Tile]:
        gid &= WITHOUT_FLIPS
        for first, tileset, tiles in self._sets:
            if gid >= first:
                tile = tiles.get(gid - first, Tile(id=0))
                properties = tileset.tileproperties.get(gid - first, {}) | tile.properties
                return tileset, tile.model_copy(update={"properties": properties})
        return Tileset(), Tile(id=0)


class _Reader:
    def __init__(self, source: TiledMap, folder: Path, spec: MapSpec) -> None:
        self.source, self.folder = source, folder
        self.layout = Hexes(source, spec.hex_size) if source.orientation == "hexagonal" else Squares(source)
        self.canvas = Canvas(*self.layout.size)
        self.tiles = _Tiles(source.tilesets, folder)
        self.templates: dict[str, tuple[Shape, _Tiles]] = {}
        self.legend: dict[str, Entry] = {word: {"solid": True} for word in WALL_WORDS}
        self.legend |= {_folded(key): entry for key, entry in spec.legend.items()}

    def read(self) -> Map:
        self.canvas.paint(..., _built_in(_tidy(self.source.properties)))
        if isinstance(self.layout, Hexes):
            column, row = self.layout.cell_at(*self._tile_centers(0))
            self.canvas.paint(..., {"hex_column": column, "hex_row": row})
        self._layers(self.source.layers, {}, 0)
        return self.canvas.finish()

    def _tile_centers(self, offset: complex) -> list[np.ndarray]:
        across, down = (np.arange(extent) + 0.5 for extent in self.layout.size)
        return [across - offset.real, down[:, None] - offset.imag]

    def _in_tiles(self, x: np.ndarray | float, y: np.ndarray | float) -> np.ndarray:
        return np.asarray(x / self.layout.pixels[0] + 1j * y / self.layout.pixels[1])

    def _meaning(self, *names: str) -> Entry:
        return _merged(*(self.legend.get(_folded(name), {}) for name in names))

    def _layers(self, layers: list[TiledLayer], inherited: Entry, origin: complex) -> None:
        for layer in layers:
            entry = _merged(inherited, self._meaning(layer.name, layer.kind), _tidy(layer.properties))
            offset = origin + complex(self._in_tiles(layer.offsetx, layer.offsety))
            with blamed_on(f"layer {layer.name!r}"):
                if layer.type == "tilelayer":
                    self._tile_layer(layer, entry, offset)
                for shape in layer.objects:
                    with blamed_on(f"object {shape.name or shape.id}"):
                        self._object(shape, entry, offset)
                self._layers(layer.layers, entry, offset)

    def _tile_entry(self, gid: int) -> Entry:
        _, tile = self.tiles.find(gid)
        kind: Entry = {"terrain": tile.kind} if tile.kind else {}
        shaped: Entry = {"solid": True} if tile.objectgroup and tile.objectgroup.objects else {}
        return _merged(
            kind, shaped, self._meaning(tile.kind), _tidy(tile.properties), self._meaning(str(gid))
        )

    def _tile_layer(self, layer: TiledLayer, entry: Entry, offset: complex) -> None:
        # The border of empty cells is what an offset layer leaves uncovered.
        ids = np.pad(cells(layer, self.source.width, self.source.height) & WITHOUT_FLIPS, 1)
        used, numbers = np.unique(ids, return_inverse=True)
        entries = {
            f"tile {gid}": _merged(entry, self._tile_entry(gid)) if gid else {} for gid in used.tolist()
        }
        column, row = self.layout.cell_at(*self._tile_centers(offset))
        under = numbers[(row + 1).clip(0, len(ids) - 1), (column + 1).clip(0, ids.shape[1] - 1)]
        self.canvas.paint_by_number(under, entries)

        def center(column: int, row: int) -> tuple[float, float]:
            x, y = self.layout.center(column, row)
            return x + offset.real, y + offset.imag

        self.canvas.spawn_by_number(numbers[1:-1, 1:-1], entries, center)

    def _object(self, shape: Shape, inherited: Entry, offset: complex) -> None:
        shape, tiles = self._with_template(shape)
        tileset, tile = tiles.find(shape.gid)
        alignment = tileset.objectalignment.replace("unspecified", "bottomleft") if shape.gid else "topleft"
        pixels = outline(shape, alignment)
        corners = (self._in_tiles(pixels.real, pixels.imag) + offset).round(9)
        kind, own = shape.kind or tile.kind, tile.properties | shape.properties
        entry = _merged(inherited, self._meaning(kind or shape.name))
        # A class names a template, unless the legend or a layer of ground gives it another meaning.
        is_ground = _folded(kind) in self.legend or _built_in(inherited)
        if template := own.pop("spawn", entry.get("spawn", "" if is_ground else kind)):
            middle = complex(corners.mean())
            self.canvas.spawn(MapObject(str(template), (middle.real, middle.imag), shape.name or None, own))
        elif entry := _merged(entry, _tidy(own)):
            self.canvas.paint(covered(corners, self.layout.size, closed=not shape.polyline), entry)

    def _with_template(self, shape: Shape) -> tuple[Shape, _Tiles]:
        if not shape.template:
            return shape, self.tiles
        if shape.template not in self.templates:
            path = self.folder / shape.template
            with blamed_on(f"template {shape.template}"):
                template = read_tiled(path, Template)
                tiles = _Tiles([template.tileset] if template.tileset else [], path.parent)
            self.templates[shape.template] = template.object, tiles
        base, tiles = self.templates[shape.template]
        changes = {name: getattr(shape, name) for name in shape.model_fields_set}
        changes["properties"] = base.properties | shape.properties
        return base.model_copy(update=changes), self.tiles if shape.gid else tiles


def _folded(name: str) -> str:
    return "_".join(name.casefold().split())


def _merged(*entries: Entry) -> Entry:
    return {name: value for entry in entries for name, value in entry.items()}


def _built_in(entry: Entry) -> Entry:
    return {name: value for name, value in entry.items() if name in DEFAULTS}


def _tidy(properties: Entry) -> Entry:
    """Properties as layers: built-in ones in any letter case, and as the text that old maps hold."""
    entry: Entry = {}
    for name, value in properties.items():
        folded = "solid" if _folded(name) in WALL_WORDS else _folded(name)
        entry |= {folded: _parsed(value)} if folded in DEFAULTS else {name: value}
    return entry


def _parsed(value: Value) -> Value:
    with suppress(ValueError):
        return float(value)
    return {"true": True, "false": False}.get(_folded(str(value)), value)
