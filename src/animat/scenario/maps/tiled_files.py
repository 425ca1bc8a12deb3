"""Tiled's files, XML and JSON, as one model. Only what bears on the ground is kept."""

import base64
import gzip
import io
import json
import zlib
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.maps import Entry
from animat.scenario.maps.files import read_bytes

M = TypeVar("M", bound=BaseModel)
Pixels = Annotated[float, Field(ge=-1e9, le=1e9)]
Count = Annotated[int, Field(ge=0, lt=1 << 32)]

LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
PARSERS: dict[str, Any] = {"bool": lambda text: text in (True, "true"), "int": float, "float": float}
NOT_DATA = ("color", "file", "object")


def _properties(given: Any) -> Any:
    """Custom properties by name. The members of a class count as properties themselves."""
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    found: Entry = {}
    try:
        for each in given:
            kind, value = each.get("type"), each.get("value", "")
            if isinstance(value, dict) or kind == "class":
                found |= _properties(value or each.get("properties", []))
            elif kind not in NOT_DATA:
                found[each["name"]] = PARSERS[kind](value) if kind in PARSERS else value
    except (AttributeError, KeyError, TypeError):
        raise ValueError("each property needs a name and a value") from None
    return found


def _by_id(tiles: Any) -> Any:
    """Before version 1.2, JSON kept tiles in a mapping."""
    return [{"id": key} | dict(tile) for key, tile in tiles.items()] if isinstance(tiles, dict) else tiles


class Described(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str = ""
    properties: Annotated[Entry, BeforeValidator(_properties)] = {}


class Point(BaseModel):
    x: Pixels
    y: Pixels


class Shape(Described):
    id: int = 0
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    x: Pixels = 0
    y: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0
    rotation: float = 0
    gid: Count = 0
    ellipse: bool = False
    polygon: list[Point] = []
    polyline: list[Point] = []
    template: str = ""


class TiledLayer(Described):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    kind: str = Field(default="", validation_alias="class")
    offsetx: Pixels = 0
    offsety: Pixels = 0
    data: str | list[Count] = ""
    encoding: str = "csv"
    compression: str = ""
    objects: list[Shape] = []
    layers: list["TiledLayer"] = []


class Tile(Described):
    id: Count
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    objectgroup: TiledLayer | None = None


class Tileset(Described):
    firstgid: Count = 1
    source: str = ""
    objectalignment: str = "unspecified"
    tiles: Annotated[list[Tile], BeforeValidator(_by_id)] = []
    tileproperties: dict[int, Entry] = {}


class Template(BaseModel):
    object: Shape
    tileset: Tileset | None = None


class TiledMap(Described):
    orientation: str = "orthogonal"
    infinite: bool = False
    width: Count
    height: Count
    tilewidth: Count = Field(gt=0)
    tileheight: Count = Field(gt=0)
    hexsidelength: Count = 0
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    tilesets: list[Tileset] = []
    layers: list[TiledLayer] = []


def read_tiled(path: Path, model: type[M]) -> M:
    from lxml import etree

    raw = read_bytes(path)
    try:
        if path.suffix.lower() in (".json", ".tmj", ".tsj", ".tj"):
            return model.model_validate(json.loads(raw))
        parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
        return model.model_validate(_as_json(etree.fromstring(raw.lstrip(), parser)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top level"
        raise AnimatError(f"it is not as Tiled writes it: {place}: {first['msg']}") from None
    except (ValueError, RecursionError, etree.XMLSyntaxError) as error:
        raise AnimatError(f"it is not a Tiled file: {error}") from None


def _as_json(element: Any) -> dict[str, Any]:
    """An XML element in the shape that Tiled's JSON gives it."""
    found = dict(element.attrib)
    for child in element.iterchildren("*"):
        match element.tag, child.tag:
            case (("map" | "group"), tag) if tag in LAYER_TYPES:
                found.setdefault("layers", []).append(_as_json(child) | {"type": LAYER_TYPES[tag]})
            case ("tile", "objectgroup") | ("template", "object" | "tileset"):
                found[child.tag] = _as_json(child)
            case _, "tileset" | "tile" | "object":
                found.setdefault(f"{child.tag}s", []).append(_as_json(child))
            case _, "properties":
                found["properties"] = [
                    {"value": (each.text or "").strip()} | _as_json(each)
                    for each in child.iterchildren("property")
                ]
            case _, "data":
                tiles = [tile.get("gid", 0) for tile in child.iterchildren("tile")]
                found |= dict(child.attrib) | {"data": tiles or child.text or ""}
            case _, "polygon" | "polyline":
                pairs = (pair.split(",") for pair in child.get("points", "").split())
                found[child.tag] = [{"x": x, "y": y} for x, y in pairs]
            case _, "ellipse":
                found["ellipse"] = True
    return found


def cells(layer: TiledLayer, width: int, height: int) -> Array:
    """A tile layer's global tile ids, [y, x], flip bits and all."""
    import zstandard

    try:
        if isinstance(layer.data, list):
            ids = np.array(layer.data, np.uint32)
        elif layer.encoding == "csv":
            ids = np.array(layer.data.replace(",", " ").split(), np.uint32)
        elif layer.encoding == "base64":
            packed = base64.b64decode(layer.data)
            ids = np.frombuffer(_unpack(packed, layer.compression, 4 * (width * height + 1)), "<u4")
        else:
            raise AnimatError(f"the encoding {layer.encoding!r} is not supported")
    except (ValueError, OverflowError, OSError, EOFError, zlib.error, zstandard.ZstdError) as error:
        raise AnimatError(f"its data is damaged: {error}") from None
    if len(ids) != width * height:
        raise AnimatError(
            f"it has too {'few' if len(ids) < width * height else 'many'} tiles for {width} by {height}"
        )
    return ids.reshape(height, width)


def _unpack(packed: bytes, compression: str, most: int) -> bytes:
    import zstandard

    match compression:
        case "":
            return packed
        case "zlib":
            return zlib.decompressobj().decompress(packed, most)
        case "gzip":
            return gzip.GzipFile(fileobj=io.BytesIO(packed)).read(most)
        case "zstd":
            return zstandard.ZstdDecompressor().stream_reader(packed).read(most)
    raise AnimatError(f"the compression {compression!r} is not supported")
