"""`<Layer>`: one layer of terrain, a row of numbers to a line."""

import io
import json

import numpy as np
from lxml import etree

from animat.core.columns import Array
from animat.scenario.xml.markup import Element, Misplaced, refuse_stray_parts
from animat.space.layers import DEFAULTS, WALL_PARTS
from animat.space.terrain import COLUMNS, Terrain
from animat.space.walkers import Walkers


def read_layer(element: Element) -> tuple[str, Array]:
    """With `type="bool"` the numbers are flags, and with `words` they are positions in that JSON list."""
    refuse_stray_parts(element, ["name", "type", "words"], text=True)
    name, text = element.get("name"), element.text or ""
    if not name or len(element) or not text.strip() or element.get("type", "float") not in ("bool", "float"):
        raise Misplaced(element, "a Layer has a name and rows of numbers, and its type is bool or float")
    try:
        values = np.loadtxt(io.StringIO(text), ndmin=2, comments=None)
        if "words" in element.attrib:
            words = np.array([str(word) for word in json.loads(element.attrib["words"])])
            if not np.isin(values, np.arange(len(words))).all():
                raise ValueError(f"each must be the position of one of its {len(words)} words")
            return name, words[values.astype(np.intp)]
    except (ValueError, TypeError, RecursionError) as error:
        raise Misplaced(element, f"expected rows of numbers: {error!s:.200}") from None
    return name, values != 0 if element.get("type") == "bool" else values


def write_layers(root: Element, s: Walkers) -> None:
    terrain = Terrain(s)
    layers = {name: terrain.get(name) for name in DEFAULTS if s.arrays[COLUMNS[name]].size}
    if "solid" in layers:
        layers = {
            name: values
            for name, values in layers.items()
            if name not in WALL_PARTS or (values != layers["solid"]).any()
        }
    for name, values in (layers | {name: terrain.get(name) for name in terrain._layers}).items():
        element = etree.SubElement(root, "Layer", name=name)
        distinct, places = np.unique(values, return_inverse=True)
        if values.dtype.kind == "U":
            element.set("words", json.dumps(distinct.tolist()))
            distinct = np.arange(len(distinct))
        elif values.dtype == bool:
            element.set("type", "bool")
        spelled = np.array([str(float(each)).removesuffix(".0") for each in distinct], object)
        rows = (" ".join(row) for row in spelled[places.reshape(values.shape)])
        element.text = "".join(f"\n    {row}" for row in rows) + "\n  "
