import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

from animat.core.errors import AnimatError
from animat.scenario.maps import MapObject, MapSpec, read_map

SAMPLES = Path(__file__).parents[3] / "shared" / "data" / "tiled"
needs_samples = pytest.mark.skipif(not SAMPLES.exists(), reason="../shared/data/tiled is absent")
NUMBERED = {gid: {"gid": gid} for gid in range(1, 100)}

TILESET = """<tileset name="t">
  <tile id="0" type="Wall"/>
  <tile id="1" class="swamp"><properties><property name="Cost" value="3"/></properties></tile>
  <tile id="2"><objectgroup><object x="1" y="1" width="8" height="8"/></objectgroup></tile>
  <tile id="3" class="Wolf"/>
</tileset>"""


@pytest.fixture
def read(tmp_path):
    def read(body, attributes="", size=(4, 2), **spec):
        (tmp_path / "t.tsx").write_text(TILESET)
        (tmp_path / "a.tmx").write_text(
            f'<map width="{size[0]}" height="{size[1]}" tilewidth="10" tileheight="10" {attributes}>'
            f'<tileset firstgid="1" source="t.tsx"/>{body}</map>'
        )
        return read_map(MapSpec(file="a.tmx", **spec), tmp_path)

    return read


def layer(data, attributes="", encoding='encoding="csv"'):
    return f"<layer {attributes}><data {encoding}>{data}</data></layer>"


def drawing(values):
    return ["".join(".#"[each] for each in row) for row in values.tolist()]


@needs_samples
@pytest.mark.parametrize("name", ["map.tmx", "map.json"])
@pytest.mark.parametrize("sample", ["all_layer_types", "b64", "b64_gzip", "b64_zlib", "b64_zstd"])
def test_every_encoding_gives_the_same_tiles(sample, name):
    found = read_map(MapSpec(file=name, legend=NUMBERED), SAMPLES / sample)
    assert found.layers["gid"].tolist() == np.arange(1, 49).reshape(6, 8).tolist()


@needs_samples
@pytest.mark.parametrize(("sample", "size"), [("hexagonal", (49, 31)), ("embedded_tileset", (8, 6))])
def test_xml_and_json_agree(sample, size):
    xml, other = (
        read_map(MapSpec(file=f, legend=NUMBERED), SAMPLES / sample) for f in ("map.tmx", "map.json")
    )
    assert xml.size == other.size == size
    np.testing.assert_equal(xml.layers, other.layers)


def test_classes_properties_and_collision_shapes_make_the_ground_whatever_the_flips(read):
    found = read(layer(f"1,{0x80000001},{0x70000002},3,0,9,9,2"))
    assert drawing(found.layers["solid"]) == ["##.#", "...."]
    assert found.layers["cost"].tolist() == [[1, 1, 3, 1], [1, 1, 1, 3]]
    assert found.layers["terrain"][0].tolist() == ["Wall", "Wall", "swamp", ""]


def test_layers_give_walls_by_name_or_property_and_later_ones_win(read):
    solid = '<properties><property name="solid" type="bool" value="{}"/></properties>'
    in_elements = layer('<tile gid="9"/>' + "<tile/>" * 7, encoding="")
    found = read(
        layer("9,9,0,0,0,0,0,0", 'name="Walls" visible="0"')
        + f'<group offsetx="10">{solid.format("true")}{layer("0,0,0,0,9,0,9,9")}</group>'
        + f"<group>{solid.format('false')}{in_elements}</group>"
    )
    assert drawing(found.layers["solid"]) == [".#..", ".#.#"]


def test_objects_spawn(read, tmp_path):
    (tmp_path / "w.tx").write_text(
        '<template><tileset firstgid="5" source="t.tsx"/><object gid="8" width="10" height="10"/></template>'
    )
    found = read(
        """<objectgroup>
        <object name="Gray" type="Wolf" x="12" y="3">
          <properties><property name="speed" type="float" value="2"/></properties><point/>
        </object>
        <object class="Bush" x="20" y="0" width="20" height="10" rotation="90"/>
        <object gid="2147483652" x="0" y="20" width="10" height="10"/>
        <object template="w.tx" x="30" y="10"/>
        <object name="note" x="5" y="5"/><object class="Decor" x="5" y="5"/>
        </objectgroup>""",
        legend={"decor": None},
    )
    assert found.objects == [
        MapObject("Wolf", (1.2, 0.3), "Gray", {"speed": 2}),
        MapObject("Bush", (1.5, 1)),
        MapObject("Wolf", (0.5, 1.5)),
        MapObject("Wolf", (3.5, 0.5)),
    ]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [
        ('x="9" y="0" width="22" height="20">', [".##.", ".##.", "....", "...."]),
        ('x="0" y="11" width="30" height="2">', ["....", "###.", "....", "...."]),
        ('x="0" y="0" width="40" height="40"><ellipse/>', [".##.", "####", "####", ".##."]),
        ('x="0" y="0"><polygon points="0,0 42,0 0,42"/>', ["####", "###.", "##..", "#..."]),
        ('x="5" y="5"><polyline points="0,0 0,20 90,20"/>', ["#...", "#...", "####", "...."]),
        ('x="35" y="30"><point/>', ["....", "....", "....", "...#"]),
    ],
)
def test_shapes_in_a_collision_layer_are_walls(read, shape, expected):
    found = read(f'<objectgroup name="Collision"><object {shape}</object></objectgroup>', size=(4, 4))
    assert drawing(found.layers["solid"]) == expected


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("index", ["odd", "even"])
def test_each_tile_has_the_data_of_the_nearest_hex(tmp_path, axis, index):
    # Regular hexes, in which the nearest center is the hex that holds a point.
    width, height = (866, 1000) if axis == "y" else (1000, 866)
    source = {"orientation": "hexagonal", "staggeraxis": axis, "staggerindex": index, "hexsidelength": 500}
    source |= {"width": 5, "height": 4, "tilewidth": width, "tileheight": height}
    source["layers"] = [{"type": "tilelayer", "data": list(range(1, 21))}]
    (tmp_path / "a.tmj").write_text(json.dumps(source))
    legend = {gid: {"gid": gid, "spawn": "Flag"} for gid in range(1, 21)}
    found = read_map(MapSpec(file="a.tmj", legend=legend, hex_size=7), tmp_path)
    row, column = np.divmod(np.arange(20), 5)
    along, line = (column, row) if axis == "y" else (row, column)
    centers = np.c_[(along + 0.5 + 0.5 * (line % 2 == (index == "odd"))) * 866, line * 750 + 500] * 7 / 866
    centers = centers if axis == "y" else centers[:, ::-1]
    np.testing.assert_allclose([each.at for each in found.objects], centers)
    for (y, x), gid in np.ndenumerate(found.layers["gid"]):
        distances = np.hypot(*(centers - (x + 0.5, y + 0.5)).T)
        if 4 <= x < found.size[0] - 5 and 4 <= y < found.size[1] - 5:
            assert distances[int(gid) - 1] <= distances.min() + 1e-3
    assert (found.layers["hex_row"] * 5 + found.layers["hex_column"] + 1 == found.layers["gid"]).all()


def test_a_json_map_from_before_version_one_loads(tmp_path):
    source = {"width": 3, "height": 1, "tilewidth": 8, "tileheight": 8, "properties": {"draft": "0.5"}}
    source["tilesets"] = [
        {"firstgid": 1, "tileproperties": {"0": {"collides": "true"}}, "tiles": {"1": {"type": "wall"}}}
    ]
    source["layers"] = [{"type": "tilelayer", "data": [1, 2, 3]}]
    (tmp_path / "a.json").write_text(json.dumps(source))
    found = read_map(MapSpec(file="a.json"), tmp_path)
    assert (drawing(found.layers["solid"]), found.layers["draft"].tolist()) == (["##."], [[0.5] * 3])


BOMB = base64.b64encode(zlib.compress(bytes(10**7))).decode()


@pytest.mark.parametrize(
    ("body", "attributes", "message"),
    [
        ("", 'orientation="isometric"', r"a\.tmx: isometric maps are not supported"),
        ("", 'orientation="staggered"', "staggered maps are not supported"),
        ("", 'infinite="1"', "infinite maps are not supported"),
        (layer("1,2", 'name="Ground"'), "", "layer 'Ground': it has too few tiles for 4 by 2"),
        (layer("1,x"), "", "damaged"),
        (layer("1,-1"), "", "damaged"),
        (layer(BOMB, encoding='encoding="base64" compression="zlib"'), "", "too many tiles"),
        (layer("AAAA", encoding='encoding="base64" compression="gzip"'), "", "damaged"),
        (layer("AAAA", encoding='encoding="base64" compression="lzma"'), "", "'lzma' is not supported"),
        ('<tileset firstgid="9" source="gone.tsx"/>', "", "tileset gone.tsx: there is no such file"),
        ('<objectgroup><object id="4" type="A" x="99"/></objectgroup>', "", "object 4: the A .* outside"),
        ('<objectgroup><object x="nan"/></objectgroup>', "", r"objects\.0\.x"),
        ("<layer>", "", "not a Tiled file"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_supported_is_refused_by_name(read, body, attributes, message):
    with pytest.raises(AnimatError, match=message):
        read(body, attributes)
