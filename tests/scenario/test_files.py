import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from worlds import python

import animat
from animat import AnimatError, examples
from animat.scenario.document import Source, parse

WORLD = "world: {size: [9, 9]}\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def findings(scenario, **options):
    with pytest.raises(AnimatError) as raised:
        animat.load(scenario, **options)
    return raised.value.findings


def test_files_lie_in_order_base_then_templates_then_includes_then_its_own(write):
    write("base/old.yaml", WORLD + "templates: {Cat: {speed: 1, reach: 1, lifespan: 1, senses: {sight: 1}}}")
    write("här/template.json", '\ufeff{"$schema": "x", "templates": {"Cat": {"reach": 2, "lifespan": 2}}}')
    write("här/parts/a.yaml", "include: shared.yaml\ntemplates: {Cat: {lifespan: 3, senses: {sight: 3}}}")
    write("här/parts/b.json", '{"include": "shared.yaml"}')
    write("här/parts/shared.yaml", "templates: {Cat: {lifespan: 99}}\npopulation: {no: {template: Cat}}")
    own = "extends: ../base/old.yaml\ninclude: [parts/a.yaml, parts\\b.json]\n"
    own += "templates: {Cat: {senses: {sight: 4}}}"
    cat = animat.load(write("här/scenario.yaml", own).parent)["no"]
    assert [cat.get(name) for name in ("speed", "reach", "lifespan", "sight")] == [1, 2, 3, 4]


def test_a_null_in_any_file_still_acts_on_the_templates_parent(write):
    write(
        "a.yaml",
        "templates:\n  Rock:\n  A: {needs: {thirst: {}, fatigue: {}}}\n"
        "  B: {extends: A, needs: {thirst: null}}",
    )
    world = animat.load(write("b.yaml", WORLD + "include: a.yaml\ntemplates: {B: {needs: {fatigue: null}}}"))
    assert world.why(world.spawn("B")).needs == {} and "Rock" in world.templates


def test_faults_of_includes_are_placed(write):
    write("b.yaml", "\ninclude: a.yaml")
    (cycle,) = findings(write("a.yaml", "include: [b.yaml]"))
    assert cycle.file.endswith("b.yaml") and cycle[1:] == (
        2,
        "include",
        "a cycle: a.yaml reads b.yaml reads a.yaml",
    )
    (missing,) = findings(write("c.yaml", WORLD + "include:\n  - nowhere.yaml"))
    assert missing[1:3] == (3, "include.0") and "no such file" in missing.cause
    write("template.json", '{"templates": {\n"Cat": {},\n"Cat": {\n"sped": 1}}}')
    assert [(each.file[-13:], each.line) for each in findings(write("d.yaml", WORLD))] == [
        ("template.json", 3),
        ("template.json", 4),
    ]


FAULTY = """\
world: {size: [9, 9], wrapp: true}
stimuli: {bang: {type: sond}}
templates:
  Cat:
    speed: -1
    reach: $far
    senses: {hears: {bang: 1}}
    mind:
      type: deliberative
      beliefs:
        - {about: Cat, that: edible, strength: 2}
        - {about: Dgo, that: dangerous}
  Dog: {}
  Dog: {speed: 1}
population:
  Tom: {template: Catt}
  Rex: {template: Dog, at: [50, 1]}
timeline:
  - {tick: soon, who: Tom, face: 1}
  - {tick: 2, who: Tom, face: 1}
  - {tick: 3, who: Rexx, face: 1}
"""


def test_the_errors_of_every_pass_come_at_once_and_none_that_only_follow(write):
    assert [(each.line, each.path) for each in findings(write("a.yaml", FAULTY))] == [
        (1, "world.wrapp"),
        (2, "stimuli.bang.type"),
        (5, "templates.Cat.speed"),
        (6, "templates.Cat.reach"),
        (11, "templates.Cat.mind.beliefs.0.strength"),
        (12, "templates.Cat.mind.beliefs.1.about"),
        (14, "templates.Dog"),
        (16, "population.Tom.template"),
        (17, "population.Rex.at"),
        (19, "timeline.0.tick"),
        (21, "timeline.2.who"),
    ]


def test_errors_found_in_creating_the_world_join_the_rest(write):
    text = "templates: {Cat: {sped: 1}}\npopulation:\n  A: {template: Cat, traits: {reach: -1}}\n"
    text += "  B: {template: Cat, traits: {furr: 1}}\n"
    assert [each.line for each in findings(write("a.yaml", text + WORLD))] == [1, 3, 4]


@pytest.mark.parametrize(
    "lines",
    [
        ["templates: {A: {speed: fast}}", "population: {a: {template: fast}}"],
        [
            "templates:\n  B: {}\n  C: {traits: {hp: 1}}\n  A: {hp: 3}",
            "population: {b: {template: B, traits: {hp: 2}}}",
        ],
        [
            "templates:\n  B: {traits: {hp: {type: int}}}\n  A: {traits: {hp: {type: int, value: x}}}",
            "population: {b: {template: B}}",
        ],
        ["templates:\n  A: {speed: -1}", "  B: {traits: {speed: 1}}"],
        [
            "timeline:\n  - {tick: -1, spawn: Wolf}",
            "  - {tick: 1, spawn: Wolf}",
            "population: {b: {template: Wolf}}",
        ],
        [
            "templates: {A: {}}\nmeasure: {columns: {m: {mean: hp}}}",
            "population: {b: {template: A, traits: {hp: 1}}}",
        ],
    ],
)
def test_an_error_hides_no_other_about_the_same_name(write, lines):
    """Each of the pieces ends in a line with a fault of its own."""
    found = findings(write("a.yaml", "\n".join([*lines, WORLD])))
    assert [each.line for each in found] == list(np.cumsum([each.count("\n") + 1 for each in lines]))
    assert "one of the commands" not in str(found)


def test_a_faulty_world_or_parent_hides_nothing_else(write):
    text = "world: {size: big}\ntemplates:\n  A: {extends: B}\n  B: {extends: A}\n"
    text += "  C: {extends: D}\n  E: {mind: x}"
    assert [each.line for each in findings(write("a.yaml", text))] == [1, 4, 5, 6]


def test_check_gives_each_error_as_json(write):
    result = python("-m", "animat", "check", write("a.yaml", FAULTY), "--json")
    *errors, verdict = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, len(errors), verdict["valid"]) == (2, 11, False)
    assert errors[2]["line"] == 5 and errors[2]["cause"] == "must be at least 0, got -1"


def shuffled(node, chance, key=""):
    if isinstance(node, list):
        return [shuffled(each, chance) for each in node]
    if not isinstance(node, dict):
        return node
    is_list = key in ("population", "executables") or (key == "layers" and "modules" in str(node))
    keys = list(node) if is_list else chance.sample(list(node), len(node))
    return {each: shuffled(node[each], chance, each) for each in keys}


@pytest.mark.parametrize("name", ["forager", "meadow", "scavenger", "three_minds", "village"])
def test_the_order_of_keys_changes_no_world(name, monkeypatch):
    monkeypatch.chdir(examples.FOLDER / name)
    scenario = YAML(typ="safe").load(examples.file(name))
    worlds = [animat.load(name), *(animat.load(shuffled(scenario, random.Random(n))) for n in range(2))]
    for world in worlds:
        world.step(20)
    assert len({world.digest() for world in worlds}) == 1


def test_nor_does_that_of_traits_needs_and_params():
    parts = {
        "traits": {"b": {"uniform": [0, 1]}, "a": {"one_of": ["x", "y"]}},
        "needs": {"thirst": {}, "rest": {}},
    }
    scenario = {"world": {"size": [9, 9]}, "params": {"z": 1, "y": 2}, "templates": {"B": parts, "A": parts}}
    scenario["population"] = {"one": {"template": "B", "traits": {"reach": 2, "lifespan": 9}}}
    assert (
        animat.load(scenario).digest()
        == animat.load(json.loads(json.dumps(scenario, sort_keys=True))).digest()
    )


@pytest.mark.parametrize(
    "text",
    [
        "[no, yes, on, Off, y, true, FALSE, ~, null, '', 1e-4, -.5, 1_000, 0x1f, 0o17, 010, .inf, +1, 1:30]",
        "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}\nc: {<<: [{x: 5}, *a]}\nd: '<<'",
        "%YAML 1.2\n---\na: !!str 1\nb: |\n  #.\n  .#\nc: {ask: Which one?, at: a:b}\n...\n",
    ],
)
def test_yaml_reads_as_another_parser_of_version_1_2_does(text):
    assert parse(Source("", text)) == YAML(typ="safe", pure=True).load(text)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.from_regex(r"[-+]?[0-9.][0-9.eE+-]{0,5}", fullmatch=True))
def test_a_word_is_a_number_just_when_python_takes_it_for_one(word):
    try:
        expected = float(word)
    except ValueError:
        expected = word
    assert parse(Source("", f"a: {word}")) == {"a": expected}


@pytest.mark.parametrize(
    "attempt",
    [
        lambda write: animat.load(write("a.yaml", WORLD + "ticks: " + "9" * 5000)),
        lambda write: animat.load(write("a.yaml", WORLD + "ticks: 0x" + "f" * 5000)),
        lambda write: animat.load(write("a.json", '{"ticks": ' + "9" * 5000 + "}")),
        lambda _: animat.load({"ticks": 10**5000}),
        lambda _: animat.load({"params": {10**5000: 1}}),
        lambda _: animat.load(10**5000),
        lambda _: animat.load({"world": {"map": {"text": "a", "legend": {"a": {"soil": "\ud800"}}}}}),
        lambda _: animat.load("forager", seed=10**5000),
        lambda _: animat.load("forager", threads=10**5000),
        lambda _: animat.load("forager", overrides={"timeline." + "9" * 5000: 1}),
        lambda _: animat.load("forager", behaviors=np.array(3)),
        lambda _: animat.load("forager", behaviors=[10**5000]),
    ],
)
def test_numbers_too_long_to_print_and_other_odd_arguments(write, attempt):
    with pytest.raises(AnimatError):
        attempt(write)


def test_inheritance_params_and_minds_cannot_blow_a_scenario_up():
    large = {f"t{n}": 1 for n in range(3000)}
    heirs = {f"H{n}": {"extends": "Base"} for n in range(3000)}
    nets = {
        f"m{n}": {
            "type": "subsumption",
            "layers": {"a": {"modules": {k: {"mind": f"m{n + 1}"} for k in "abcdefghijkl"}}},
        }
        for n in range(7)
    }
    for scenario in [
        {"templates": {"Base": {"traits": large}} | heirs},
        {"params": {"large": large}, "qualities": ["$large"] * 3000},
        {"minds": nets, "templates": {"Cat": {"mind": "m0"}}},
    ]:
        with pytest.raises(AnimatError, match=r"more than 2,000,000 values|nested more than"):
            animat.load({"world": {"size": [9, 9]}} | scenario)


def test_a_flood_of_errors_is_cut_short():
    population = {f"cat {n}": {"template": "Cat", "att": [1, 1]} for n in range(20_000)}
    found = findings({"world": {"size": [9, 9]}, "templates": {"Cat": {}}, "population": population})
    assert len(found) == 101 and found[-1].cause == "stopped after 100 errors"


def test_code_that_spawns_builds_the_same_world_as_a_file_that_lists():
    templates = {
        "Owl": {"senses": {"sight": 40}, "speed": 1, "mind": "wander"},
        "Mole": {"senses": {"sight": 2}},
    }
    setting = {"world": {"size": [99, 99]}, "templates": templates}
    population = {"moles": {"template": "Mole", "count": 50}, "Hoot": {"template": "Owl"}}
    listed, coded = animat.load(setting | {"population": population}), animat.load(setting)
    coded.scatter("Mole", 50)
    coded.spawn("Owl", name="Hoot")
    copied = coded.copy()
    for world in (listed, coded, copied):
        world.step(3)
    assert listed.digest() == coded.digest() == copied.digest()
    assert [each.id for each in listed["Hoot"].seen()] == [each.id for each in copied["Hoot"].seen()]


@pytest.mark.parametrize("last", ["p0", {}])
def test_picks_in_a_cycle_or_a_long_chain(last):
    chain = {f"p{n}": {"ask": True, "pick": {"on": f"p{n + 1}"}} for n in range(500)} | {"p500": last}
    scenario = {
        "world": {"size": [9, 9]},
        "initializers": chain,
        "templates": {"Cat": {"traits": {"n": {"type": "int"}}}},
    }
    scenario["population"] = {"Tom": {"template": "Cat", "initializer": "p0"}}
    assert any("a cycle" in each.cause or "nested 32 deep" in each.cause for each in findings(scenario))


def test_a_load_sees_the_file_as_it_is_now_and_nothing_of_an_earlier_load(tmp_path):
    path = tmp_path / "pen.yaml"
    text = "{world: {size: [9, 9]}, templates: {Rock: {}}, population: {rocks: {template: Rock, count: 2}}}"
    path.write_text(text)
    assert len(animat.load(path, overrides={"population.rocks.count": 5}).table()) == 5
    assert len(animat.load(path).table()) == 2
    path.write_text(text.replace("count: 2", "count: 3"))
    assert len(animat.load(path).table()) == 3


@pytest.mark.parametrize("by_override", [False, True])
def test_a_map_replaces_the_size_below_it_and_refuses_one_above(by_override, tmp_path):
    def size(below, above):
        if by_override:
            return animat.load({"world": below}, overrides={f"world.{k}": v for k, v in above.items()}).size
        (tmp_path / "base.json").write_text(json.dumps({"world": below}))
        return animat.load({"extends": str(tmp_path / "base.json"), "world": above}).size

    assert size({"size": [9, 9]}, {"map": "...\n..."}) == (3, 2)
    with pytest.raises(animat.AnimatError, match="the map is 3 by 2; leave the size out"):
        size({"map": "...\n..."}, {"size": [9, 9]})
