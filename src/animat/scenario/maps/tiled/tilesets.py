"""Finds what a map's tilesets and object templates, in files of their own or not, say of its contents."""

import os
from pathlib import Path
from typing import NamedTuple

from animat.scenario.maps.canvas import blamed_on
from animat.scenario.maps.tiled.files import Shape, TiledTemplate, TiledTile, Tileset, read_tiled

WITHOUT_FLIPS = 0x0FFFFFFF
FORMS = {"ellipse", "capsule", "point", "polygon", "polyline", "text"}


class TiledCell(NamedTuple):
    """A tile as a layer or an object shows it."""

    tileset: Tileset
    tile: TiledTile
    gid: int  # in the map; 0 for a tile of a tileset that only a template lists
    flips: int


class Tilesets:
    def __init__(self, listed: list[Tileset], folder: Path) -> None:
        self._folder = folder
        self._files: dict[Path, Tileset] = {}
        self._templates: dict[str, tuple[Shape, TiledCell | None]] = {}
        self._sets = [(each.firstgid, self._load(each, folder)) for each in listed]
        self._sets.sort(key=lambda each: -each[0])

    def cell(self, gid: int) -> TiledCell:
        """The tile with a global id, which may have flip bits."""
        plain = gid & WITHOUT_FLIPS
        first, tileset = next((each for each in self._sets if each[0] <= plain), None) or (1, Tileset())
        return TiledCell(tileset, tileset.tile(plain - first), plain, gid - plain)

    def complete(self, shape: Shape) -> tuple[Shape, TiledCell | None]:
        """An object with all that it takes from its template, and its tile if it has one."""
        cell = self.cell(shape.gid) if shape.gid else None
        if not shape.template:
            return shape, cell
        if shape.template not in self._templates:
            with blamed_on(f"template {shape.template}"):
                self._templates[shape.template] = self._template(self._folder / shape.template)
        base, base_cell = self._templates[shape.template]
        # An empty name, class or size overrides nothing, and a form replaces the template's.
        own = {name for name in shape.model_fields_set if getattr(shape, name) or name == "rotation"}
        own |= {"x", "y"} | (FORMS if own & FORMS else set())
        changes = {name: getattr(shape, name) for name in own}
        changes["properties"] = base.properties | shape.properties
        return base.model_copy(update=changes), cell or base_cell

    def _template(self, file: Path) -> tuple[Shape, TiledCell | None]:
        template = read_tiled(file, TiledTemplate)
        if not (template.tileset and template.object.gid):
            return template.object, None
        tileset = self._load(template.tileset, file.parent)
        plain = template.object.gid & WITHOUT_FLIPS
        number = plain - template.tileset.firstgid
        gid = next((first + number for first, each in self._sets if each is tileset), 0)
        return template.object, TiledCell(tileset, tileset.tile(number), gid, template.object.gid - plain)

    def _load(self, listed: Tileset, folder: Path) -> Tileset:
        if not listed.source:
            return listed
        if (file := Path(os.path.normpath(folder / listed.source))) not in self._files:
            with blamed_on(f"tileset {listed.source}"):
                self._files[file] = read_tiled(folder / listed.source, Tileset)
        return self._files[file]
