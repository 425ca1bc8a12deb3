"""Map files of every kind become one `Map`."""

from pathlib import Path

from animat.model.maps import MapSpec
from animat.scenario.maps.canvas import Map, MapObject, blamed_on
from animat.scenario.maps.files import read_text
from animat.scenario.maps.grids import from_numbers, from_picture, from_text

__all__ = ["Map", "MapObject", "MapSpec", "read_map"]


def read_map(spec: MapSpec, folder: Path) -> Map:
    """Read what `world.map` describes. A file's name is relative to `folder`."""
    if spec.file is None:
        return from_numbers(spec.grid, spec) if spec.grid else from_text(spec.text or "", spec)
    path = folder / spec.file
    with blamed_on(path):
        match path.suffix.lower():
            case ".tmx" | ".tmj" | ".json" | ".xml":
                from animat.scenario.maps.tiled import from_tiled

                return from_tiled(path, spec)
            case ".png" | ".gif" | ".bmp":
                return from_picture(path, spec)
            case suffix:
                return from_text(read_text(path), spec, numbers=suffix in (".csv", ".tsv"))
