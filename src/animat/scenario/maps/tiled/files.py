"""Tiled's files, XML and JSON, as one model. Only what bears on the ground is kept."""

import base64
import gzip
import io
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.maps import Value
from animat.model.problems import explain
from animat.scenario.maps.files import read_bytes

M = TypeVar("M", bound=BaseModel)
Pixels = Annotated[float, Field(ge=-1e9, le=1e9)]
Count = Annotated[int, Field(ge=0, lt=1 << 32)]

JSON_SUFFIXES = (".json", ".tmj", ".tsj", ".tj", ".tiled-project")
LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
NOT_DATA = ("color", "file", "object", "list")


@dataclass(frozen=True)
class Instance:
    """A property whose type is a class, with those of its members that are set."""

    kind: str
    members: dict[str, "Property"]


Property = Value | Instance | None  # None is of a type that no layer or trait takes


def _properties(given: Any) -> dict[str, Property]:
    if isinstance(given, dict):
        given = [{"name": name, "value": value} for name, value in given.items()]
    try:
        return {str(each.get("name", "")): _property(each) for each in given or ()}
    except (AttributeError, TypeError):
        raise ValueError("each property needs a name and a value") from None


def _property(given: dict[str, Any]) -> Property:
    kind, value = given.get("type"), given.get("default", given.get("value", ""))
    if kind == "class" or isinstance(value, dict):
        members = value if isinstance(value, dict) else given.get("properties")
        return Instance(str(given.get("propertytype", given.get("propertyType", ""))), _properties(members))
    if kind in NOT_DATA or not isinstance(value, bool | int | float | str):
        return None
    if kind == "bool":
        return value in (True, "true", "1")
    if kind in ("int", "float") or type(value) is int:
        with suppress(ValueError):
            return float(str(value or 0))
    return value


Properties = Annotated[dict[str, Property], PlainValidator(_properties)]


def _by_id(tiles: Any) -> Any:
    """Before version 1.2, JSON kept tiles in a mapping."""
    return [{"id": key} | dict(tile) for key, tile in tiles.items()] if isinstance(tiles, dict) else tiles


class TiledPart(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    name: str = ""
    kind: str = Field(default="", validation_alias="class")
    properties: Properties = {}


class Point(BaseModel):
    x: Pixels = 0
    y: Pixels = 0


class Shape(TiledPart):
    id: int = 0
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    x: Pixels = 0
    y: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0
    rotation: float = 0
    gid: Count = 0
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    text: dict[str, Any] | None = None
    polygon: list[Point] = []
    polyline: list[Point] = []
    template: str = ""


class TiledLayer(TiledPart):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "objectgroup"
    # Only early versions of Tiled give a tile layer a place and a size of its own, in cells.
    x: Pixels = 0
    y: Pixels = 0
    width: Count = 0
    height: Count = 0
    offsetx: Pixels = 0
    offsety: Pixels = 0
    data: str | list[Count] = ""
    encoding: str = "csv"
    compression: str = ""
    objects: list[Shape] = []
    layers: list["TiledLayer"] = []


class TiledTile(TiledPart):
    id: Count
    kind: str = Field(default="", validation_alias=AliasChoices("class", "type"))
    objectgroup: TiledLayer | None = None
    # In a collection of images: the size of the tile's image, and of the part of it that is used.
    imagewidth: Count = 0
    imageheight: Count = 0
    width: Count = 0
    height: Count = 0


class Tileset(TiledPart):
    firstgid: Count = 1
    source: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    tileoffset: Point = Point()
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tiles: Annotated[list[TiledTile], BeforeValidator(_by_id)] = []
    tileproperties: dict[int, Properties] = {}

    @cached_property
    def _by_number(self) -> dict[int, TiledTile]:
        return {tile.id: tile for tile in self.tiles}

    def tile(self, number: int) -> TiledTile:
        tile = self._by_number.get(number) or TiledTile(id=0)
        older = self.tileproperties.get(number)
        return tile.model_copy(update={"properties": older | tile.properties}) if older else tile


class TiledTemplate(BaseModel):
    object: Shape
    tileset: Tileset | None = None


class TiledMap(TiledPart):
    orientation: str = "orthogonal"
    infinite: bool = False
    width: Count
    height: Count
    tilewidth: Count = Field(gt=0)
    tileheight: Count = Field(gt=0)
    skewx: Pixels = 0
    skewy: Pixels = 0
    hexsidelength: Count = 0
    staggeraxis: Literal["x", "y"] = "y"
    staggerindex: Literal["odd", "even"] = "odd"
    tilesets: list[Tileset] = []
    layers: list[TiledLayer] = []


class CustomType(BaseModel):
    name: str = ""
    members: Properties = Field(default={}, validation_alias=AliasChoices("members", "properties"))
    uses: list[str] | None = Field(default=None, validation_alias="useAs")


class Project(BaseModel):
    folders: list[str] = []
    types: list[CustomType] = Field(default=[], validation_alias="propertyTypes")
    object_types_file: str = Field(default="", validation_alias="objectTypesFile")


class ObjectTypes(BaseModel):
    """Before version 1.9, the classes of objects and tiles had a file of their own."""

    objecttypes: list[CustomType] = []

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, given: Any) -> Any:
        return {"objecttypes": given} if isinstance(given, list) else given


def read_tiled(path: Path, model: type[M]) -> M:
    raw = read_bytes(path)
    try:
        if path.suffix.lower() in JSON_SUFFIXES:
            return model.model_validate(json.loads(raw))
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
        return model.model_validate(_as_json(etree.fromstring(raw.lstrip(), parser)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top level"
        raise AnimatError(f"it is not as Tiled writes it: {place}: {explain(first)}") from None
    except (ValueError, RecursionError, SyntaxError) as error:  # lxml's errors are SyntaxErrors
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
            case _, "tileset" | "tile" | "object" | "objecttype":
                found.setdefault(f"{child.tag}s", []).append(_as_json(child))
            case _, "properties":
                found |= _as_json(child)
            case _, "property":
                found.setdefault("properties", []).append(
                    {"value": (child.text or "").strip()} | _as_json(child)
                )
            case "tile", "image":
                found |= {f"image{side}": child.get(side, 0) for side in ("width", "height")}
            case _, "tileoffset" | "text":
                found[child.tag] = dict(child.attrib)
            case _, "data":
                tiles = [tile.get("gid", 0) for tile in child.iterchildren("tile")]
                found |= dict(child.attrib) | {"data": tiles or child.text or ""}
            case _, "polygon" | "polyline":
                pairs = (pair.split(",") for pair in child.get("points", "").split())
                found[child.tag] = [{"x": x, "y": y} for x, y in pairs]
            case _, "ellipse" | "capsule" | "point":
                found[child.tag] = True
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
