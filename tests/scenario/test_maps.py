import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from animat.core.errors import AnimatError
from animat.scenario.maps import MapObject, MapSpec, read_map

WALLS = [[True, True, True], [True, False, False]]


@pytest.fixture
def read(tmp_path):
    def read(spec, content=None):
        spec = MapSpec.model_validate(spec)
        if content is not None:
            (tmp_path / spec.file).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_map(spec, tmp_path)

    return read


def test_a_legend_gives_values_and_spawns(read):
    legend = {
        "~": {"cost": 3, "terrain": "water", "draft_direction": "south"},
        '"': "blocks_sight",
        "=": {"blocks_sight": False, "solid": True},
        "W": {"spawn": "Wolf", "name": "Gray", "cost": 2},
    }
    found = read({"text": ['#~"', "=.W"], "legend": legend})
    assert found.size == (3, 2)
    assert found.objects == [MapObject("Wolf", (2.5, 1.5), "Gray")]
    assert found.layers["cost"].tolist() == [[1, 3, 1], [1, 1, 2]]
    assert found.layers["terrain"].tolist() == [["", "water", ""], ["", "", ""]]
    assert found.layers["draft_direction"][0, 1] == 90
    assert found.layers["blocks_sight"].tolist() == [[1, 0, 1], [0, 0, 0]]
    assert found.layers["blocks_feet"].tolist() == [[1, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "###\n#..\n"),
        ("a.txt", "###\n#  "),
        ("a.map", "\ufeff\r\n  ###  \r\n  #..\r\n\r\n"),
        ("a.map", "type octile\nheight 2\nwidth 3\nmap\n@OT\n@.G\n"),
        ("A.MAP", "Type Octile \r\nWidth 3\r\nHeight 2\r\nMap\r\n@OT \r\n@.S\r\n\r\n"),
        ("a.csv", "1,1,1\n1,0,0"),
        ("a.csv", '\ufeff"1";"1";"1";\r\n1.0; 0; 0;\r\n;;;\r\n'),
        ("a.csv", "sep=;\r\nThe cave, level 1;;\r\n;;\r\n1,0;1;1\r\n1;0,00;0\r\n"),
        ("a.txt", "1 1  1\n\n1 0  0\n"),
        ("a.tsv", "1\t1\t1\n1\t0\t0\n"),
    ],
)
def test_every_spelling_gives_the_same_walls(read, name, content):
    assert {name: values.tolist() for name, values in read(name, content).layers.items()} == {"solid": WALLS}


def test_numbers_go_through_a_legend_or_straight_into_a_layer(read):
    assert read({"grid": [[0, 2.5]], "legend": {2.5: {"cost": 4}}}).layers["cost"].tolist() == [[1, 4]]
    assert read({"grid": [[0.5, 2]], "layer": "height"}).layers["height"].tolist() == [[0.5, 2]]


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_picture_is_read_by_color(read, tmp_path, mode):
    pixels = np.array([[[0, 0, 0], [255, 255, 255], [0, 0, 255], [0x33, 0x66, 0xCC]]], np.uint8)
    Image.fromarray(pixels).convert(mode).save(tmp_path / "a.png")
    found = read({"file": "a.png", "legend": {"blue": {"cost": 5}, "#3366CC": {"spawn": "Fish"}}})
    assert (found.layers["solid"].tolist(), found.layers["cost"].tolist()) == ([[1, 0, 0, 0]], [[1, 1, 5, 1]])
    assert found.objects == [MapObject("Fish", (3.5, 0.5))]
    with pytest.raises(AnimatError, match=r"a\.png: row 1, column 3: #0000ff is not in the legend"):
        read("a.png")


def test_clear_pixels_are_open_ground_and_gray_levels_fill_a_layer(read, tmp_path):
    Image.fromarray(np.array([[[0, 0, 0, 0], [0, 0, 0, 255]]], np.uint8)).save(tmp_path / "a.png")
    assert read("a.png").layers["solid"].tolist() == [[False, True]]
    Image.fromarray(np.array([[7, 40000]], np.uint16)).save(tmp_path / "b.png")
    assert read({"file": "b.png", "layer": "height"}).layers["height"].tolist() == [[7, 40000]]


@pytest.mark.parametrize(
    ("spec", "content", "message"),
    [
        ("a.txt", "\n###\n##\n", r"a\.txt: the map is ragged: line 3 has 2 tiles and line 2 has 3"),
        ("a.txt", "###\n#x#\n", "line 2, column 2: 'x' is not in the legend"),
        ("a.txt", "\n", "from 1 to"),
        ("a.txt", b"\xff\xfe#\x00", "not UTF-8"),
        ("a.txt", None, r"a\.txt: there is no such file"),
        (
            "a.map",
            "type octile\nheight 2\nwidth 2\nmap\n..\n",
            "header says 2 by 2 tiles, but there are 2 by 1",
        ),
        ("a.csv", "0;1,500\n", "line 1: 1,500 could be 1500 or 1.500"),
        ("a.csv", "0,,1\n", "line 1: every tile must be a number, got an empty cell, in column 2"),
        ("a.csv", "wall,0\n0,0\n", "line 1: every tile must be a number, got 'wall'"),
        ("a.csv", "1,1,1\n,,\n1,0,1\n", "line 2: its cells are empty"),
        ("a.csv", ";;\n1;0;1\n", "line 1: its cells are empty"),
        ("a.tsv", "1\t1\n\t\n1\t0\n", "line 2: its cells are empty"),
        ("a.csv", "1\n\n0\n", "line 2: its cells are empty"),
        ("a.csv", "0,0\n\n0,nan\n", "line 3, column 2: nan is not in the legend"),
        ("a.png", "text", "not a PNG image"),
        ({"grid": [[0, 0], [0]]}, None, "the map is ragged: row 2 has 1"),
        ({"grid": [[1, 0]], "layer": "cost"}, None, r"cost must be from .* at tile \(1, 0\)"),
        ({"text": "~", "legend": {"~": {"cost": -1}}}, None, "the legend for '~': cost must be"),
        ({"text": "~", "legend": {"~": "soild"}}, None, "did you mean 'solid'"),
        ({"text": ".", "legend": {"ab": {}}}, None, "'ab' must be one character"),
    ],
)
def test_a_bad_map_is_refused_with_its_place_and_cause(read, spec, content, message):
    with pytest.raises(AnimatError, match=message):
        read(spec, content)


@pytest.mark.parametrize("spec", [{}, {"file": "a", "text": "."}, {"text": ".", "legnd": {}}])
def test_a_map_has_one_source_and_no_unknown_keys(spec):
    with pytest.raises(ValidationError):
        MapSpec.model_validate(spec)
