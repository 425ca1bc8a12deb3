"""Takes out of a scenario the layers that it gives tile by tile: as an array, or in a file."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, unknown
from animat.model.maps import MapSpec
from animat.model.problems import Invalid, blaming, validate
from animat.model.scenario import WorldSpec
from animat.scenario.canonical import canonical
from animat.scenario.document import Map
from animat.scenario.nodes import own_part
from animat.space.layers import DEFAULTS, TileLayer, as_array, built_in

TYPES = {"bool": np.bool_, "float": np.float64}


def unfold_layers(tree: Map, mapped: dict[str, Array]) -> None:
    """Add them to the map's layers, so that nothing later needs their files."""
    declared = tree["layers"] if isinstance(tree.get("layers"), Map) else Map(tree.origin)
    for name, given in list(declared.items()):
        keys = given if isinstance(given, Map) else {"value": given}
        if "file" not in keys and not isinstance(keys.get("value"), list):
            continue
        try:
            size = validate(WorldSpec, canonical(tree.get("world"))).size
        except Invalid as invalid:
            raise Invalid((("world", *path), cause) for path, cause in invalid.problems) from None
        with blaming(("layers", name)):
            if name in mapped:
                raise AnimatError("the map sets this layer too")
            source = (given.origin_at("file") if "file" in keys else declared.origin).source
            values = _values(name, keys, source.file.parent if source.file else Path())
            if values.shape != (shape := (math.ceil(size[1]), math.ceil(size[0]))):
                raise AnimatError(f"its shape is {values.shape}, and the world's is {shape}, which is [y, x]")
            mapped[name] = _checked(name, values, keys)
        layers = own_part(tree, "layers", declared.origin)
        if "one_of" in keys:
            layers[name] = Map(given.origin, {"one_of": keys["one_of"]})
        else:
            del layers[name]


def _values(name: str, keys: dict[str, Any], folder: Path) -> Array:
    if len(keys.keys() - {"one_of", "type"}) > 1:
        raise AnimatError("a layer that is given tile by tile takes a file or a value, and type or one_of")
    if "file" not in keys:
        return as_array(name, keys["value"])
    from animat.scenario.maps import read_map

    if not isinstance(file := keys["file"], str):
        raise AnimatError(f"file takes a path, got {file!r:.60}")
    if file.lower().endswith(".npy"):
        return as_array(name, _read_array(folder / file))
    if Path(file).suffix.lower() in (".tmx", ".tmj", ".json", ".xml"):
        raise AnimatError(
            "a layer's file is a table of numbers, a picture or .npy; a Tiled map goes in world.map"
        )
    found = read_map(validate(MapSpec, {"file": file, "layer": "numbers"}), folder)
    return found.layers.get("numbers", np.zeros(found.size[::-1]))


def _read_array(path: Path) -> Array:
    from animat.scenario.maps.canvas import blamed_on
    from animat.scenario.maps.files import read_bytes

    with blamed_on(path):
        try:
            return np.lib.format.read_array(io.BytesIO(read_bytes(path)), allow_pickle=False)
        except Exception:  # NumPy meets a damaged header with errors of many types
            raise AnimatError("it is not an array of numbers or text that numpy.save wrote") from None


def _checked(name: str, values: Array, keys: dict[str, Any]) -> Array:
    if "type" in keys:
        if str(keys["type"]) not in TYPES:
            raise AnimatError(unknown("type", keys["type"], TYPES))
        TileLayer(name, "number").encode(values)
        values = values.astype(TYPES[keys["type"]])
    if isinstance(choices := keys.get("one_of"), list):
        known = choices if values.dtype.kind == "U" else range(len(choices))
        for each in np.setdiff1d(values, known)[:1].tolist():
            raise AnimatError(f"it has {each!r}, which is not one of {', '.join(map(str, known))}")
        values = values if values.dtype.kind == "U" else np.array(choices)[values.astype(np.intp)]
    built_in(name, values) if name in DEFAULTS else TileLayer.holding(name, values).encode(values)
    return values
