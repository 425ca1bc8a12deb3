"""Map files of every kind become one `TileMap`."""

from collections.abc import Collection
from pathlib import Path

from animat.model.maps import MapSpec
from animat.scenario.maps.canvas import MapObject, TileMap, blamed_on
from animat.scenario.maps.files import read_text
from animat.scenario.maps.grids import from_numbers, from_picture, from_text

__all__ = ["MapObject", "MapSpec", "TileMap", "read_map"]


def read_map(spec: MapSpec, folder: Path, templates: Collection[str] = ()) -> TileMap:
    """Read what `world.map` describes. A file's name is relative to `folder`.

    The classes of a Tiled map's objects are looked up among `templates`.
    """
    if spec.file is None:
        return from_numbers(spec.grid, spec) if spec.grid else from_text(spec.text or "", spec)
    path = folder / spec.file
    with blamed_on(path):
        match path.suffix.lower():
            case ".tmx" | ".tmj" | ".json" | ".xml":
                from animat.scenario.maps.tiled.reader import from_tiled

                return from_tiled(path, spec, folder, templates)
            case ".png" | ".gif" | ".bmp":
                return from_picture(path, spec)
            case suffix:
                return from_text(read_text(path), spec, numbers=suffix in (".csv", ".tsv"))
