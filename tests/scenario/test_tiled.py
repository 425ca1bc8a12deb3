import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import animat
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
        return read_map(MapSpec(file="a.tmx", **spec), tmp_path, ["Wolf", "Bush", "A"])

    return read


def layer(data, attributes="", encoding='encoding="csv"'):
    return f"<layer {attributes}><data {encoding}>{data}</data></layer>"


def properties(**values):
    types = {bool: "bool", int: "int", float: "float", str: "string"}
    listed = (
        f'<property name="{name}" type="{types[type(v)]}" value="{json.dumps(v).strip(chr(34))}"/>'
        for name, v in values.items()
    )
    return f"<properties>{''.join(listed)}</properties>"


def tileset(*tiles, attributes="", offset=""):
    """Its tiles have the global ids 11, 12 and so on."""
    listed = "".join(f'<tile id="{number}">{tile}</tile>' for number, tile in enumerate(tiles))
    return f'<tileset firstgid="11" {attributes}>{offset}{listed}</tileset>'


def objects(*each, attributes=""):
    return f"<objectgroup {attributes}>{''.join(each)}</objectgroup>"


def thing(attributes, inside=""):
    return f"<object {attributes}>{inside}</object>"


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


def test_layers_give_walls_by_name_or_property_and_only_the_legend_opens_them(read):
    in_elements = layer('<tile gid="9"/>' + "<tile/>" * 7, 'name="Bridge"', encoding="")
    body = (
        layer("9,9,0,0,0,0,0,0", 'name="Walls" visible="0"')
        + f'<group offsetx="10">{properties(solid=True)}{layer("0,0,0,0,9,0,9,9")}</group>'
        + f"<group>{properties(solid=False)}{in_elements}</group>"
    )
    assert drawing(read(body).layers["solid"]) == ["##..", ".#.#"]
    assert drawing(read(body, legend={"bridge": {"solid": False}}).layers["solid"]) == [".#..", ".#.#"]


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
        ('x="0" y="10"><polyline points="0,0 20,0"/>', ["....", "##..", "....", "...."]),
        ('x="0" y="0"><polygon points="7,0 13,0 13,21 40,21 40,24 7,24"/>', ["##..", "##..", "####", "...."]),
        ('x="0" y="0" width="40" height="40"><capsule/>', [".##.", "####", "####", ".##."]),
        ('x="-40" y="0" width="80" height="40"><capsule/>', ["###.", "####", "####", "###."]),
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


@pytest.mark.parametrize("word", ["collides", "solid", "Wall", "blocks_feet"])
def test_a_decoration_that_does_not_collide_leaves_the_wall_beneath(read, word):
    body = tileset(properties(**{word: False})) + layer("1,1,1,0") + layer("11,0,0,11")
    body += objects(thing('x="10" width="10" height="10"', properties(**{word: False})))
    assert drawing(read(body, size=(4, 1)).layers["solid"]) == ["###."]
    bridged = read(body + layer("0,0,11,0", 'name="b"'), size=(4, 1), legend={"b": {"solid": False}})
    assert drawing(bridged.layers["solid"]) == ["##.."]


def test_a_false_property_exempts_its_own_tile(read):
    tiles = tileset(
        properties(collides=False), properties(blocks_sight=False), properties(wall=1, solid=False)
    )
    found = read(tiles + layer("11,12,13,9", 'name="Walls"'), size=(4, 1))
    assert drawing(found.layers["blocks_feet"]) == [".###"]
    assert drawing(found.layers["blocks_sight"]) == ["..##"]


def test_a_layer_that_does_not_collide_keeps_its_entities(read):
    found = read(objects(properties(collides=False), thing('type="Wolf" x="5" y="5"')))
    assert found.objects == [MapObject("Wolf", (0.5, 0.5))]


def test_a_number_in_the_legend_is_a_tile_and_never_a_layer(read):
    found = read(layer("8,9", 'name="9"'), size=(2, 1), legend={9: "solid"})
    assert drawing(found.layers["solid"]) == [".#"]


@pytest.mark.parametrize(
    "given",
    [
        {"cost": "high"},
        {"cost": 0},
        {"draft": True},
        {"wall": "north"},
        {"collision": 3},
        {"resonance": 7},
        {"draft_direction": "up"},
        {"spawn": True},
        {"depth": float("inf")},
        {"sign": "Beware! " * 20},
        {"": 1},
    ],
    ids=lambda given: str(given)[:24],
)
def test_a_property_that_suits_no_layer_is_skipped_and_named(read, given):
    found = read(tileset(properties(**given)) + layer("11,11"), size=(2, 1))
    assert (found.layers, found.objects) == ({}, [])
    assert [line.partition(":")[0] for line in found.skipped] == [f"the property {name!r}" for name in given]


def test_a_property_of_several_types_takes_the_widest(read):
    tiles = tileset(properties(a=True, b=True, terrain=2), properties(a=2, b=0), properties(a=0.5, b="x"))
    found = read(tiles + layer("11,12,0,2") + layer("0,0,13,0"), size=(4, 1))
    assert found.layers["a"].tolist() == [[1, 2, 0.5, 0]]
    assert found.layers["b"].tolist() == [["true", "0", "x", ""]]
    assert found.layers["terrain"].tolist() == [["2", "", "", "swamp"]]


def test_the_map_itself_is_never_solid(read):
    found = read(properties(collisions=True, walls=1, draft=0.5, music="dawn"), size=(1, 1))
    assert {name: values.tolist() for name, values in found.layers.items()} == {"draft": [[0.5]]}


def test_properties_can_be_renamed_or_ignored(read):
    tiles = tileset(properties(Cost=500, slow=2, wall=True, impassable=False), properties(impassable=True))
    renames = {"cost": "price", "slow": "cost", "wall": False, "impassable": "solid"}
    found = read(tiles + layer("11,12"), size=(2, 1), properties=renames)
    assert {name: values[0].tolist() for name, values in found.layers.items()} == {
        "price": [500, 0],
        "cost": [2, 1],
        "solid": [False, True],
    }


def test_members_and_lists_stay_apart_from_other_properties_in_xml_and_json(read, tmp_path):
    inner = f'<property name="shop" type="class">{properties(cost=500)}</property>'
    inner += '<property name="solid" type="list"><item type="bool" value="true"/></property>'
    xml = read(tileset(f"<properties>{inner}</properties>") + layer("11"), size=(1, 1))
    listed = [
        {"name": "shop", "type": "class", "value": {"cost": 500, "wares": [{"type": "int", "value": 1}]}},
        {"name": "solid", "type": "list", "value": [{"type": "bool", "value": True}]},
    ]
    source = {"width": 1, "height": 1, "tilewidth": 8, "tileheight": 8}
    source["layers"] = [{"type": "tilelayer", "data": [1], "properties": listed}]
    (tmp_path / "a.tmj").write_text(json.dumps(source))
    for found in (xml, read_map(MapSpec(file="a.tmj"), tmp_path)):
        assert {name: values.tolist() for name, values in found.layers.items()} == {"shop.cost": [[500]]}


def test_objects_of_other_classes_give_nothing_but_their_walls(read):
    box = 'width="10" height="10"'
    found = read(
        objects(
            thing(f'type="Shop" {box}', properties(cost=500)),
            thing('type="Shop" x="-900"'),
            thing(f'type="Rock" x="10" {box}', properties(collides=True, cost=9)),
            thing(f'type="Door" x="20" {box}', properties(collides=True, cost=9)),
            thing('x="5"', properties(spawn="goblin")),
        )
        + objects(thing(f'x="30" {box}', "<text>Mind the gap</text>"), attributes='name="Walls"'),
        size=(4, 1),
        legend={"Door": {}},
    )
    assert (list(found.layers), drawing(found.layers["solid"])) == (["solid"], [".#.."])
    assert found.skipped == ["objects of classes that are no templates: 'Shop' (2), 'goblin' (1)"]


@pytest.mark.parametrize("kind", ["wolf", "WOLF", "Wlof", "Wolff", "Wof", "Wulf"])
def test_a_near_miss_of_a_template_is_refused_until_the_legend_settles_it(read, kind):
    body = objects(thing(f'id="7" type="{kind}"'))
    with pytest.raises(AnimatError, match=f"object 7: unknown template '{kind}'; did you mean 'Wolf'"):
        read(body)
    assert read(body, legend={kind: {}}).objects == []
    assert read(body, legend={kind: {"spawn": "Wolf"}}).objects == [MapObject("Wolf", (0, 0))]


@pytest.mark.parametrize("kind", ["Golf", "WolfDen", "Warp", "event", "Bomb"])
def test_a_different_word_is_no_near_miss(read, kind):
    assert read(objects(thing(f'type="{kind}"'))).skipped[0].endswith(f"'{kind}' (1)")


def test_a_world_lists_once_what_it_skipped_and_takes_the_traits_that_fit(tmp_path, caplog):
    (tmp_path / "a.tmx").write_text(
        '<map width="4" height="2" tilewidth="10" tileheight="10">'
        + objects(
            *[thing('type="event"', properties(act1="play music"))] * 3,
            thing('type="Wolf" name="Gray"', properties(speed="2", dialog="Grr", code="7")),
            thing('type="Wolf" name="Red"', properties(speed="fast", dialog="Woof")),
        )
        + "</map>"
    )
    wolf = {"speed": 1, "traits": {"code": {"one_of": ["6", "7"], "value": "6"}}}
    world = animat.load({"world": {"map": str(tmp_path / "a.tmx")}, "templates": {"Wolf": wolf}})
    assert world.values("Wolf", "speed").tolist() == [2, 1]
    assert world.values("Wolf", "code").tolist() == ["7", "6"]
    (notice,) = [line for line in caplog.messages if "a.tmx" in line]
    assert [notice.count(each) for each in ("'event' (3)", "property 'dialog'", "property 'speed'")] == [
        1
    ] * 3


def test_a_property_may_resemble_a_built_in_layer(tmp_path):
    body = tileset(properties(craft=True, costs=7)) + layer("11,0")
    (tmp_path / "a.tmx").write_text(f'<map width="2" height="1" tilewidth="8" tileheight="8">{body}</map>')
    tile = animat.load({"world": {"map": str(tmp_path / "a.tmx")}}).terrain.tile(0, 0)
    assert (tile["craft"], tile["costs"], tile["cost"], tile["draft"]) == (True, 7, 1, 0)


# The foot of a tree that is 2 cells wide and 3 high, on its left.
TREE = '<image width="20" height="30"/>' + objects(
    thing('y="20" width="10" height="10"'), thing("", "<point/>")
)
HORIZONTAL, VERTICAL, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def walls(found):
    return [(x, y) for y, x in np.argwhere(found.layers["solid"]).tolist()]


@pytest.mark.parametrize(
    ("flips", "attributes", "offset", "expected"),
    [
        (0, "", "", [(2, 4)]),
        (HORIZONTAL, "", "", [(3, 4)]),
        (VERTICAL, "", "", [(2, 2)]),
        (DIAGONAL, "", "", [(4, 3)]),
        (DIAGONAL | VERTICAL, "", "", [(4, 4)]),
        (0, "", '<tileoffset x="-20" y="10"/>', [(0, 5)]),
        (HORIZONTAL | VERTICAL, 'tilerendersize="grid"', "", [(2, 4)]),
    ],
)
def test_a_large_tile_has_its_walls_where_its_shapes_are_drawn(read, flips, attributes, offset, expected):
    ids = np.zeros((6, 6), int)
    ids[4, 2] = 11 | flips
    body = tileset(TREE, attributes=attributes, offset=offset) + layer(",".join(map(str, ids.flat)))
    assert walls(read(body, size=(6, 6))) == expected


@pytest.mark.parametrize(
    ("placed", "attributes", "expected"),
    [
        ('gid="11"', "", [(2, 3)]),
        (f'gid="{11 | HORIZONTAL}"', "", [(3, 3)]),
        ('gid="11" type="Oak" width="40" height="30"', "", [(2, 3), (3, 3)]),
        ('gid="11" width="40" height="30"', 'fillmode="preserve-aspect-fit"', [(3, 3)]),
        ('gid="11" rotation="90"', "", [(2, 4)]),
        ('gid="11"', 'objectalignment="topright"', [(0, 6)]),
    ],
)
def test_a_tile_object_has_its_walls_where_its_shapes_are_drawn(read, placed, attributes, expected):
    body = tileset(TREE, attributes=attributes) + objects(thing(f'x="20" y="40" {placed}'))
    assert walls(read(body, size=(7, 7))) == expected


def test_a_tile_that_spawns_is_no_wall_however_it_is_placed(read, tmp_path):
    (tmp_path / "kinds").mkdir()
    (tmp_path / "kinds" / "w.tx").write_text(
        '<template><tileset firstgid="5" source="../t.tsx"/><object name="Gray" gid="7"/></template>'
    )
    placed = objects(thing('gid="3" x="10" y="10"'), thing('template="kinds/w.tx" name="" x="20" y="10"'))
    found = read(layer("3,0,0") + placed, size=(3, 1), legend={3: {"spawn": "Wolf"}})
    assert found.layers == {}
    assert [(each.at, each.name) for each in found.objects] == [
        ((0.5, 0.5), None),
        ((1.5, 0.5), None),
        ((2.5, 0.5), "Gray"),
    ]


def test_an_oblique_map_is_read_without_its_skew(read):
    placed = objects(thing('type="Wolf" x="15" y="5"'), thing('type="wall" y="10" width="20" height="10"'))
    # One row down in the picture, which leans half a cell for each row.
    body = layer("0,0,0,1,0,0,0,0", 'offsetx="5" offsety="10"') + placed
    found = read(body, 'orientation="oblique" skewx="5"')
    assert (drawing(found.layers["solid"]), found.objects[0].at) == (["....", "##.#"], (1.5, 0.5))


def test_an_early_layer_has_its_own_place_and_size(read):
    assert walls(read(layer("1,1", 'x="1" y="1" width="2" height="1"'))) == [(1, 1), (2, 1)]


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize(
    ("across", "down", "side", "pitch"), [(28, 32, 15, 23), (29, 32, 15, 23), (28, 33, 16, 24)]
)
def test_hexes_are_whole_pixels_apart(tmp_path, axis, across, down, side, pitch):
    order = 1 if axis == "y" else -1
    x, y = (70.5 * 28, 78.5 * pitch)[::order]
    source = {
        "orientation": "hexagonal",
        "staggeraxis": axis,
        "hexsidelength": side,
        "width": 80,
        "height": 80,
    }
    source["tilewidth"], source["tileheight"] = (across, down)[::order]
    source["layers"] = [{"objects": [{"type": "Wolf", "x": x, "y": y}]}]
    (tmp_path / "a.tmj").write_text(json.dumps(source))
    found = read_map(MapSpec(file="a.tmj"), tmp_path, ["Wolf"])
    x, y = map(int, found.objects[0].at)
    assert (found.layers["hex_column"][y, x], found.layers["hex_row"][y, x]) == (70, 78)[::order]


def test_an_offset_layer_of_hexes_leaves_bare_what_it_moved_from(read):
    found = read(layer("1,1,1", 'offsetx="20"'), 'orientation="hexagonal" hexsidelength="6"', size=(3, 1))
    assert drawing(found.layers["solid"]) == ["........######"] * 4


def custom_class(name, uses, **members):
    listed = [{"name": key} | (v if isinstance(v, dict) else {"value": v}) for key, v in members.items()]
    return {"type": "class", "name": name, "useAs": uses, "members": listed}


def write_project(file, *types, **rest):
    file.write_text(json.dumps({"folders": ["."], "propertyTypes": types} | rest))


def test_classes_have_the_defaults_of_the_project(read, tmp_path):
    senses = {"type": "class", "propertyType": "Senses", "value": {"cone": 90}}
    write_project(
        tmp_path / "game.tiled-project",
        {"type": "enum", "name": "Mood", "values": ["calm"]},
        custom_class("Windy", ["map"], draft=2),
        custom_class("Rock", ["layer"], solid=True),
        custom_class("swamp", ["tile"], Cost=9, depth=2),
        custom_class("Senses", ["property"], sight=5, cone=360, tint={"type": "color", "value": "#ff0000"}),
        custom_class("Wolf", ["object"], speed=1, reach=3, senses=senses),
    )
    placed = objects(thing('type="Wolf"', properties(speed=2)), thing('type="Rock" x="25"'))
    found = read(layer("2,0,0") + layer("0,9,0", 'class="Rock"') + placed, 'class="Windy"', size=(3, 1))
    assert {name: found.layers[name][0].tolist() for name in ("draft", "solid", "cost", "depth")} == {
        "draft": [2, 2, 2],
        "solid": [False, True, False],
        "cost": [3, 1, 1],
        "depth": [2, 0, 0],
    }
    assert found.objects[0].properties == {"speed": 2, "reach": 3, "senses.sight": 5, "senses.cone": 90}


def test_the_project_is_the_nearest_that_lists_the_map_or_the_one_named(tmp_path):
    def cost(**spec):
        return read_map(MapSpec(file="maps/a.tmx", **spec), tmp_path).layers.get("cost", np.ones(1)).item()

    (tmp_path / "maps").mkdir()
    body = layer("1", 'class="Mud"')
    (tmp_path / "maps/a.tmx").write_text(
        f'<map width="1" height="1" tilewidth="8" tileheight="8">{body}</map>'
    )
    write_project(tmp_path / "a.tiled-project", custom_class("Mud", ["layer"], cost=2), folders=["art"])
    assert cost() == 1
    write_project(tmp_path / "b.tiled-project", custom_class("Mud", ["layer"], cost=3), folders=["maps"])
    assert cost() == 3
    write_project(tmp_path / "c.tiled-project", custom_class("Mud", ["layer"], cost=4))
    with pytest.raises(AnimatError, match=r"b\.tiled-project and c\.tiled-project define different classes"):
        cost()
    assert cost(project="a.tiled-project") == 2


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "types.xml",
            '<objecttypes><objecttype name="Rock"><property name="solid" type="bool" default="true"/>'
            "</objecttype></objecttypes>",
        ),
        (
            "types.json",
            '[{"name": "Rock", "properties": [{"name": "solid", "type": "bool", "value": true}]}]',
        ),
    ],
    ids=["xml", "json"],
)
def test_an_older_project_has_its_classes_in_a_file_of_object_types(read, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    write_project(tmp_path / "game.tiled-project", objectTypesFile=name)
    assert walls(read(objects(thing('type="Rock" x="15" y="5"')))) == [(1, 0)]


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
        ("", 'orientation="oblique" skewx="10" skewy="10"', "flatten it to a line"),
        ("<layer>", "", "not a Tiled file"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_not_supported_is_refused_by_name(read, body, attributes, message):
    with pytest.raises(AnimatError, match=message):
        read(body, attributes)
