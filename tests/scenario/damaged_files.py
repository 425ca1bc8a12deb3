"""Damages sample files at random, and reports any outcome but a world or an AnimatError.

For a long run, with caps on time and memory (Unix):
PYTHONPATH=tests python tests/scenario/damaged_files.py READER FIRST_SEED COUNT
"""

import base64
import copy
import io
import json
import logging
import random
import sys
import tempfile
import traceback
import warnings
import zlib
from functools import cache
from pathlib import Path

import critters_package
import fair
import numpy as np
from lxml import etree
from PIL import Image
from ruamel.yaml import YAML

import animat
from animat import AnimatError, examples
from animat.scenario.schema.derive import json_schema
from animat.world.loading import build_engine

ODD_VALUES = [
    *(
        None,
        True,
        False,
        0,
        -1,
        1,
        2,
        0.5,
        -0.0,
        1e-320,
        1e308,
        2**63,
        -(2**63),
        10**30,
        float("inf"),
        float("nan"),
    ),
    *(
        "",
        " ",
        "x",
        "$x",
        "$",
        "nobody",
        "self",
        "1D6",
        "é\ud800",
        "\0",
        "a.b",
        "#1",
        "a" * 300,
        "everything",
    ),
    *([], [[]], [None], [0, 0], [1, 2, 3], ["x"], [{}], [[0, 0], [1e9, 1e9]], {}, {"": 1}, {"x": None}),
    *(
        {"uniform": [0, 1e15]},
        {"normal": [1, 1e15]},
        {"dice": "2D6"},
        {"ask": True},
        {"$set": [1]},
        {"type": "list"},
    ),
]
ODD_TEXT = [
    "",
    "-1",
    "0",
    "1e999",
    "nan",
    "9" * 30,
    "4294967295",
    "x",
    "{",
    "[1]",
    "{ask: true}",
    "$x",
    "é",
    "3 4",
]
ODD_BYTES = [
    *(each.encode() for each in ODD_TEXT),
    *(bytes([each]) for each in b"\0\t\r\n\"'&*!:,-#<>{}[]\xff"),
]
ODD_BYTES += [
    b"<<: ",
    b"&a ",
    b"*a ",
    b"!!set ",
    b"? ",
    b"---\n",
    b"\\ud800",
    b"<![CDATA[",
    b"&#0;",
    b"\xef\xbb\xbf",
]

PARTY = {
    "world": {"size": [9, 9]},
    "template": "Camp",
    "params": {"gold": 20},
    "layers": {"soil": {"one_of": ["clay", "sand"], "weights": [1, 2]}},
    "templates": {
        "Score": {"kind": "characteristic", "type": "int", "min": 3, "max": 18},
        "Abilities": {
            "kind": "object_state",
            "traits": {"wit": {"template": "Score", "initializer": "roll"}},
        },
        "Camp": {"kind": "state", "extends": "SystemStateTemplate"},
        "Torch": {"traits": {"price": 2, "tags": {"type": "set", "value": {"$set": ["hot"]}}}},
        "Pack": {"kind": "container", "contents": [{"template": "Torch", "count": "1D4"}]},
        "Hero": {
            "kind": "agent",
            "object_state": "Abilities",
            "contents": [{"template": "Pack", "name": "pack"}],
            "needs": {"thirst": {"decay": 0.1}},
            "traits": {
                "gold": "$gold",
                "job": {"type": "str"},
                "foe": "nobody",
                "home": [1, 1],
                "notes": {"type": "dict", "value": {"a": [1]}},
            },
        },
    },
    "initializers": {
        "roll": {"dice": "3D6"},
        "job": {"ask": "Job?", "choice": ["scout", "cook"], "shared": True},
        "shop": {"ask": "Buy?", "offer": ["Torch"], "price": "price", "budget": "gold"},
        "kit": {"pick": {"a": {"traits": {"gold": 1}}, "b": {"contents": ["Torch"]}}},
    },
    "population": {
        "Ann": {"template": "Hero", "at": [1, 1], "initializer": ["shop", "kit", {"traits": {"job": "job"}}]},
        "Bob": {
            "template": {"extends": "Hero", "traits": {"luck": 1}},
            "traits": {"job": "cook", "foe": "Ann"},
        },
    },
    "timeline": [{"tick": 3, "spawn": "Torch", "count": 2}, {"tick": 0, "who": "Bob", "set": {"gold": 1}}],
}
HANDWRITTEN = """<State template="Camp"><Scenario>{}</Scenario>
<Agent name="Cy" template="Hero" initializer="kit" controller="wander" at="2 2">
  <ObjectState template="Abilities"><Characteristic name="job" initializer="job"><str/></Characteristic>
    <Characteristic name="n" template="Score"><int>4</int></Characteristic></ObjectState>
  <Container initializer="shop"><Object template="Torch"/></Container><Container name="bag"/>
</Agent>
<Agent name="Di" state="run" controller="external"><Characteristic name="hp"><float>1</float></Characteristic>
  <Intention name="wait"><Characteristic name="ticks"><int>2</int></Characteristic></Intention></Agent>
</State>"""


@cache
def scenarios():
    files = [
        examples.file(name) for name in examples.names() if name not in ("crowd", "meadow", "torchlight")
    ]
    bundled = [YAML(typ="safe").load(file) for file in files if file.suffix == ".yaml"]
    return [*(each for each in bundled if "map" not in each.get("world", ())), PARTY, PARTY, PARTY]


@cache
def keys():
    schema = json_schema()
    return sorted({key for part in (schema, *schema["$defs"].values()) for key in part.get("properties", ())})


@cache
def states():
    from animat.world.world import World

    exported = World(build_engine(PARTY, None, None, 1, ())).to_xml()
    return [exported.encode(), HANDWRITTEN.format(json.dumps(PARTY | {"template": None})).encode()]


@cache
def maps():
    image = io.BytesIO()
    Image.fromarray(np.eye(4, dtype=np.uint8) * 255).save(image, "png")
    tiles = base64.b64encode(zlib.compress(np.array([1, 0, 0, 1], "<u4").tobytes())).decode()
    tiled = f"""<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8" infinite="0">
    <tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="1"><tile id="0"><properties>
    <property name="cost" type="float" value="2"/></properties></tile></tileset>
    <layer name="a" width="2" height="2"><data encoding="base64" compression="zlib">{tiles}</data></layer>
    <objectgroup name="b"><object id="1" name="Tom" type="Cat" x="9" y="1"/></objectgroup></map>"""
    return [
        ("a.txt", b"####\n#c.#\n####\n", {"legend": {"#": "solid", ".": None, "c": {"spawn": "Cat"}}}),
        ("a.csv", b"0,1,2\n1.5,0,1\n", {"layer": "height"}),
        ("a.map", b"type octile\nheight 2\nwidth 3\nmap\n.@.\nT..\n", {}),
        ("a.png", image.getvalue(), {"legend": {"#ffffff": "solid", "#000000": None}}),
        ("a.tmx", tiled.encode(), {}),
        ("a.tmj", (examples.FOLDER / "torchlight/map.tmj").read_bytes(), {}),
    ]


def damage_bytes(content, chance):
    for _ in range(chance.randint(1, 3)):
        at, other = chance.randrange(len(content) + 1), chance.randrange(len(content) + 1)
        patch = chance.choice([chance.choice(ODD_BYTES), chance.randbytes(1), content[other : other + 20]])
        content = (
            content[:at] + patch + content[at + chance.choice([0, 0, 1, 1, 5, 10**9 * (other % 9 == 0)]) :]
        )
    return content


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def damage_data(data, chance):
    data = copy.deepcopy(data)
    for _ in range(chance.choice([1, 1, 3])):
        if not (everywhere := list(places(data))):
            break
        (node, key), (other, other_key) = chance.choice(everywhere), chance.choice(everywhere)
        value = copy.deepcopy(chance.choice([other[other_key], other_key, *chance.sample(ODD_VALUES, 3)]))
        way = chance.random()
        if way < 0.1:
            del node[key]
        elif way < 0.4 and isinstance(node, dict):
            node[chance.choice([str(other_key), chance.choice(keys())])] = value
        else:
            node[key] = value
    return data


def stretch_numbers(data, chance):
    """Far more of these load than of those with random damage, and so reach the tick."""
    numbers = [(node, key) for node, key in places(data) if type(node[key]) in (int, float)]
    for node, key in chance.sample(numbers, chance.choice([1, 2])):
        node[key] = chance.choice([0, 1, 2, 1e-9, 0.5, 7, 16, 1000, 10**6, 10**9, 1e15, -1])
    return data


def drop_keys(data, chance):
    for _ in range(chance.randint(1, 3)):
        node, key = chance.choice(list(places(data)))
        del node[key]
    return data


def damage_markup(content, chance):
    root = etree.fromstring(content)
    for _ in range(chance.choice([1, 1, 3])):
        element, other = chance.choice(list(root.iter())), chance.choice(list(root.iter()))
        match chance.randrange(6):
            case 0:
                element.tag = other.tag
            case 1:
                element.text = chance.choice(ODD_TEXT)
            case 2:
                element.append(copy.deepcopy(other))
            case 3 if element is not root:
                element.getparent().remove(element)
            case 4:
                element.attrib.update(chance.sample(other.items(), min(1, len(other.attrib))))
            case _:
                name = chance.choice([*element.attrib, *element.attrib, "id", "at", "state", "initializer"])
                element.set(name, chance.choice([*ODD_TEXT, *other.attrib.values() * 5]))
    return etree.tostring(root)


def scenario(chance, _):
    return damage_data(chance.choice(scenarios()), chance)


def text(chance, folder):
    name = chance.choice(["a.json", "a.yaml"])
    bundled = examples.file(chance.choice(["forager", "village"])).read_bytes()
    content = json.dumps(PARTY, indent=1).encode() if name == "a.json" or chance.random() < 0.3 else bundled
    (folder / name).write_bytes(damage_bytes(content, chance))
    return folder / name


def xml(chance, _):
    return io.BytesIO(chance.choice([damage_bytes, *[damage_markup] * 4])(chance.choice(states()), chance))


def tile_map(chance, folder):
    name, content, settings = chance.choice(maps())
    if chance.random() < 0.2:
        settings = damage_data(settings, chance)
    elif name.endswith("tmj"):
        content = json.dumps(damage_data(json.loads(content), chance)).encode()
    else:
        content = (damage_markup if name.endswith("tmx") else damage_bytes)(content, chance)
    (folder / name).write_bytes(content)
    if name.endswith("tmj"):
        return {"extends": "torchlight", "world": {"map": {"file": str(folder / name)}}}
    return {"world": {"map": {**settings, "file": str(folder / name)}}, "templates": {"Cat": {}}}


def dice(chance, _):
    parts = [
        "d",
        "D",
        "D",
        "+",
        "-",
        " ",
        "%",
        "0",
        "1",
        "2",
        "6",
        "100",
        "1000",
        "9" * 20,
        "9" * 5000,
        "٣",
        "²",
        ".",
    ]
    pieces = ["2", "D", "6", "+", "3"]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(6)
        pieces[at : at + chance.randrange(2)] = chance.choices(parts, k=chance.randrange(3))
    roll = "".join(pieces)
    cat = {"traits": {"luck": {"dice": roll}}, "speed": chance.choice([1, {"dice": roll}])}
    return {
        "world": {"size": [9, 9]},
        "templates": {"Cat": cat},
        "population": {"a": {"template": "Cat", "count": 3}},
    }


def edge_list(chance, folder):
    content = b"# loans\nsource,target,amount,kind\nann,bob,30,gift\nbob,cy,12.5,debt\n"
    content = chance.choice([content, b"1 2\n2 3 {'amount': 2}\n"])
    (folder / "a.csv").write_bytes(damage_bytes(content, chance))
    traits = {"amount": 1, "kind": {"one_of": ["gift", "debt"]}}
    loan = {"template": "Bank", "file": str(folder / "a.csv"), "traits": traits}
    return {"links": {"loan": loan}, "templates": {"Bank": {}}}


def layer_file(chance, folder):
    np.save(array := io.BytesIO(), np.eye(2))
    name, content = chance.choice([("a.npy", array.getvalue()), ("a.csv", b"0,1\n1,0\n")])
    (folder / name).write_bytes(damage_bytes(content, chance))
    kind = chance.choice([{}, {"type": "bool"}, {"one_of": ["sand", "clay"]}])
    return {"world": {"size": [2, 2]}, "layers": {"soil": {"file": str(folder / name), **kind}}}


@cache
def tree_file():
    return animat.tree.Tree.of(fair.fair(), "Guard").to_xml().encode()


def behavior_tree(chance, folder):
    (folder / "a.xml").write_bytes(chance.choice([damage_bytes, *[damage_markup] * 4])(tree_file(), chance))
    whole = fair.scenario()
    whole["templates"]["Guard"]["mind"] = {"type": "tree", "file": str(folder / "a.xml")}
    return whole


def features(chance, _):
    return chance.choice([damage_data, stretch_numbers, drop_keys])(fair.scenario(plugins=True), chance)


@cache
def save():
    fair.fair(plugins=True).save(file := io.BytesIO())
    return file.getvalue()


def patch(chance, folder):
    return features(chance, folder)


BUILT = (scenario, text, xml, tile_map, dice, edge_list, layer_file)
RUN = (behavior_tree, features, patch)  # these need the manual's plugins
READERS = {each.__name__: each for each in (*BUILT, *RUN)}


def run(case, is_patch):
    options = {"behaviors": fair.behaviors(compiled=False), "threads": 1}
    world = (
        animat.load(io.BytesIO(save()), patch=case, **options) if is_patch else animat.load(case, **options)
    )
    world.answer_defaults()
    if world.count() < 1000:
        world.step(3)
        assert all(str(world.why(each)) for each in world)
        world.save(file := io.BytesIO())
        file.seek(0)
        try:
            assert animat.load(file, **options).digest() == world.digest()
        except AnimatError as error:
            raise AssertionError(f"its save is refused: {error}") from error


def loads(reader, seed, folder):
    """Whether this case gives a world. It raises only if it has found a fault."""
    case = READERS[reader](random.Random(seed), folder)
    try:
        if READERS[reader] in RUN:
            run(case, reader == "patch")
        else:
            build_engine(case, None, None, 1, ())
    except AnimatError as error:
        assert str(error) and "index is out of bounds" not in str(error)
        return False
    return True


def main(reader, first, count):
    import resource
    import signal

    def too_slow(*_):
        raise KeyboardInterrupt("it took over 20 s")

    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    signal.signal(signal.SIGVTALRM, too_slow)
    warnings.simplefilter("error")
    logging.disable()
    critters_package.register()
    faults, loaded = set(), 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(int(first), int(first) + int(count)):
            signal.setitimer(signal.ITIMER_VIRTUAL, 20)
            try:
                loaded += loads(reader, seed, Path(folder))
            except (Exception, KeyboardInterrupt) as error:
                frames = [
                    each
                    for each in traceback.extract_tb(error.__traceback__)
                    if "animat" in Path(each.filename).parts
                ]
                place = " < ".join(f"{Path(each.filename).name}:{each.lineno}" for each in frames[:-4:-1])
                if place not in faults:
                    faults.add(place)
                    print(f"{reader} {seed}: {place}: {error!r:.200}", flush=True)
    print(f"{reader}: {loaded} of {count} loaded, and {len(faults)} kinds of fault")


if __name__ == "__main__":
    main(*sys.argv[1:])
