"""Goes through a Tiled map: its layers, classes and properties give the ground, its objects the entities."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.maps import DOOR, Entry, MapSpec
from animat.scenario.maps.canvas import Canvas, MapObject, TileMap, blamed_on, check_size
from animat.scenario.maps.tiled import shapes
from animat.scenario.maps.tiled.classes import Classes, classes_for
from animat.scenario.maps.tiled.files import Shape, TiledLayer, TiledMap, TiledPart, cells, read_tiled
from animat.scenario.maps.tiled.layout import Hexes, Layout, Squares
from animat.scenario.maps.tiled.meanings import HEX_LAYERS, Meanings, Values, merged, settled
from animat.scenario.maps.tiled.raster import covered, within
from animat.scenario.maps.tiled.shapes import Outline
from animat.scenario.maps.tiled.tilesets import TiledCell, Tilesets
from animat.space.layers import BLOCKING, DEFAULTS

SOLID: Entry = {"solid": True}
OVERHANG = 0.25  # of a cell: how far a collision shape that was drawn by hand may stray from it


def from_tiled(path: Path, spec: MapSpec, folder: Path, templates: Collection[str]) -> TileMap:
    source = read_tiled(path, TiledMap)
    if source.infinite:
        raise AnimatError("infinite maps are not supported; clear Infinite in Tiled's map properties")
    if source.orientation not in ("orthogonal", "oblique", "hexagonal"):
        raise AnimatError(
            f"{source.orientation} maps are not supported, only orthogonal, oblique and hexagonal ones"
        )
    if spec.layer:
        raise AnimatError("a Tiled map takes a legend, not a layer")
    check_size(source.width, source.height)
    is_hexagonal = source.orientation == "hexagonal"
    return _MapReader(
        source,
        Hexes(source, spec.hex_size) if is_hexagonal else Squares(source),
        Tilesets(source.tilesets, path.parent),
        classes_for(path, folder / spec.project if spec.project else None),
        Meanings(spec, templates, HEX_LAYERS if is_hexagonal else ()),
    ).read()


class _MapReader:
    def __init__(
        self, source: TiledMap, layout: Layout, tilesets: Tilesets, classes: Classes, meanings: Meanings
    ) -> None:
        self.source, self.layout, self.tilesets = source, layout, tilesets
        self.classes, self.meanings = classes, meanings
        self.grid = complex(source.tilewidth, source.tileheight)
        self.canvas = Canvas(*layout.size)
        # Painting waits until all values are known, since together they decide each layer's kind.
        # A stroke is an entry with its rows and columns, or a list of entries with each tile's index.
        self.strokes: list[tuple[Entry | list[Entry], Array]] = []

    def read(self) -> TileMap:
        # A game's `walls` or `collision` on a whole map is a setting, not a wish for solid rock.
        everywhere = self.meanings.of_properties(
            self._properties(self.source, "map"), DEFAULTS.keys() - SOLID
        )
        self.canvas.paint(..., settled(everywhere))
        if isinstance(self.layout, Hexes):
            self.canvas.paint(..., dict(zip(HEX_LAYERS, self._cells_under(0), strict=True)))
        self._layers(self.source.layers, {}, 0)
        entries = (
            each for paint, _ in self.strokes for each in (paint if isinstance(paint, list) else [paint])
        )
        for layer in self.meanings.unify(entries):
            self.canvas.declare(layer)
        for paint, where in self.strokes:
            if isinstance(paint, list):
                self.canvas.paint_by_number(where, _numbered(paint))
            else:
                self.canvas.paint(tuple(where), paint)
        return replace(self.canvas.finish(), skipped=self.meanings.skipped())

    def _cells_under(self, offset: complex) -> tuple[Array, Array]:
        """The column and the row under each tile's center."""
        across, down = (np.arange(extent) + 0.5 for extent in self.layout.size)
        return self.layout.cell_at(across - offset.real, down[:, None] - offset.imag)

    def _properties(self, holder: TiledPart, use: str) -> Entry:
        return self.meanings.renamed(self.classes.properties(holder.kind, use, holder.properties))

    def _layers(self, layers: list[TiledLayer], inherited: Values, origin: complex) -> None:
        for layer in layers:
            with blamed_on(f"layer {layer.name!r}"):
                values = merged(
                    inherited,
                    self.meanings.of_name(layer.name),
                    self.meanings.of_name(layer.kind),
                    self.meanings.of_properties(self._properties(layer, "layer")),
                )
                offset = origin + complex(
                    self.layout.in_tiles(np.array(complex(layer.offsetx, layer.offsety)))
                )
                if layer.type == "tilelayer":
                    self._tile_layer(layer, values, offset)
                for shape in layer.objects:
                    with blamed_on(f"object {shape.name or shape.id}"):
                        self._object(*self.tilesets.complete(shape), values, offset)
                self._layers(layer.layers, values, offset)

    def _solids(self, cell: TiledCell) -> list[Shape]:
        """A tile's collision shapes, without mere points and those that say that they don't collide."""
        return [
            shape
            for shape in (cell.tile.objectgroup.objects if cell.tile.objectgroup else [])
            if (shape.width or shape.height or shape.polygon or shape.polyline)
            and self.meanings.of_properties(self._properties(shape, "object"), SOLID).get("solid", True)
        ]

    def _tile_layer(self, layer: TiledLayer, inherited: Values, offset: complex) -> None:
        width, height = layer.width or self.source.width, layer.height or self.source.height
        check_size(width, height)
        # The border of empty cells is what an offset layer leaves uncovered.
        used, numbers = np.unique(np.pad(cells(layer, width, height), 1), return_inverse=True)
        numbers, left, top = numbers.astype(np.min_scalar_type(len(used))), int(layer.x), int(layer.y)

        def center(column: int, row: int) -> tuple[float, float]:
            x, y = self.layout.center(column + left, row + top)
            return x + offset.real, y + offset.imag

        entries, overhanging = [], []
        for number, gid in enumerate(used.tolist()):
            with blamed_on(f"tile {gid}"):
                entry, outlines = self._tile(self.tilesets.cell(gid), inherited)
            if outlines:
                entry, walls = _walls_apart(entry)
                places = [center(x, y) for y, x in np.argwhere(numbers[1:-1, 1:-1] == number).tolist()]
                overhanging.append((walls, self._stamped(outlines, places)))
            entries.append(entry)
        column, row = self._cells_under(offset)
        under = numbers[(row + 1 - top).clip(0, height + 1), (column + 1 - left).clip(0, width + 1)]
        self.strokes += [(entries, under), *overhanging]
        self.canvas.spawn_by_number(numbers[1:-1, 1:-1], _numbered(entries), center)

    def _tile(self, cell: TiledCell, inherited: Values) -> tuple[Entry, list[Outline]]:
        """What a tile gives its cell, and its collision shapes if they reach beyond that."""
        if not cell.gid:
            return {}, []
        kind, solids = cell.tile.kind, self._solids(cell)
        own = merged(
            self.meanings.of_name(kind),
            self.meanings.of_properties(self._properties(cell.tile, "tile")),
            self.meanings.of_id(cell.gid),
        )
        if "spawn" in own or "spawn" in inherited:
            solids = []  # they are the entity's, which can't stand in a wall
        entry = settled(merged(inherited, {"terrain": kind} if kind else {}, SOLID if solids else {}, own))
        outlines = shapes.of_cell(cell, solids, self.grid, hexagonal=isinstance(self.layout, Hexes))
        for corners, _ in outlines:
            across, up = corners.real / self.grid.real, -corners.imag / self.grid.imag
            if np.abs(np.array([across, up]) - 0.5).max() > 0.5 + OVERHANG:
                return entry, outlines
        return entry, []

    def _stamped(self, outlines: list[Outline], centers: list[tuple[float, float]]) -> Array:
        """The tiles that the same shapes take, from each of many cells."""
        width, height = self.layout.size
        starts = (np.array(centers) + np.array([self.layout.corner.real, self.layout.corner.imag])).round(9)
        whole, fraction = np.divmod(starts, 1)
        fractions, groups = np.unique(fraction.round(9), axis=0, return_inverse=True)
        found = []
        for group, (x, y) in enumerate(fractions.tolist()):
            # Drawn once in the middle of a larger grid, since it may reach any way from its cell.
            stamp = self._covered(outlines, complex(width + x, height + y), (2 * width, 2 * height))
            shifts = (whole[groups.ravel() == group] - (width, height)).T[::-1].astype(np.intp)
            found.append((stamp[:, :, None] + shifts[:, None]).reshape(2, -1))
        return within(np.hstack(found), self.layout.size)

    def _covered(self, outlines: list[Outline], offset: complex, size: tuple[int, int]) -> Array:
        return np.hstack(
            [covered(self.layout.in_tiles(at) + offset, closed, size) for at, closed in outlines]
        )

    def _object(self, shape: Shape, cell: TiledCell | None, inherited: Values, offset: complex) -> None:
        meanings = self.meanings
        kind, use = (cell.tile.kind, "tile") if cell and not shape.kind else (shape.kind, "object")
        written = (cell.tile.properties if cell else {}) | shape.properties
        own = meanings.renamed(self.classes.properties(kind, use, written))
        by_name, by_id = meanings.of_name(kind or shape.name), meanings.of_id(cell.gid) if cell else {}
        spawned = meanings.spawned(own.pop("spawn", ""))
        if meanings.ignores(kind or shape.name) and not (by_id or spawned):
            return
        whole, *solids = self._outlines(shape, cell)
        # A class names a template, unless the legend or a layer of ground gives it another meaning.
        is_ground = meanings.knows(kind) or not DEFAULTS.keys().isdisjoint(settled(inherited))
        named = merged(inherited, by_name, {"spawn": spawned} if spawned else {}, by_id)
        if template := named.get("spawn") or (not is_ground and meanings.template(kind)):
            middle = complex(np.round(self.layout.in_tiles(whole.corners).mean() + offset, 9))
            name = shape.name or str((by_name | by_id).get("name", "")) or None
            self.canvas.spawn(MapObject(str(template), (middle.real, middle.imag), name, own))
        elif shape.text is None:
            shaped = SOLID if solids else {}
            if is_ground or by_id or not kind:
                entry = settled(merged(inherited, shaped, by_name, meanings.of_properties(own), by_id))
            # Of a class that only its game knows, nothing counts but its walls: its `cost` may be a price.
            elif not (entry := settled(merged(shaped, meanings.of_properties(own, BLOCKING)))):
                meanings.skip(kind)
            if entry.get(DOOR) in (DOOR, True) and shape.name and not meanings.knows(shape.name):
                entry[DOOR] = shape.name
            rest, walls = _walls_apart(entry) if solids else (entry, {})
            for part, outlines in ((rest, [whole]), (walls, solids)):
                if part:
                    self.strokes.append((part, self._covered(outlines, offset, self.layout.size)))

    def _outlines(self, shape: Shape, cell: TiledCell | None) -> list[Outline]:
        """An object's own outline, followed by the collision shapes of its tile."""
        if cell:
            return shapes.of_tile_object(shape, cell, self._solids(cell), self.grid, self.layout)
        return [shapes.of_object(shape, self.layout)]


def _numbered(entries: list[Entry]) -> dict[str, Entry]:
    return {f"entry {number}": entry for number, entry in enumerate(entries)}


def _walls_apart(entry: Entry) -> tuple[Entry, Entry]:
    walls = {name: value for name, value in entry.items() if name in BLOCKING and value}
    return {name: value for name, value in entry.items() if name not in walls}, walls
