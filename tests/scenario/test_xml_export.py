import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_xml import SETTING
from worlds import make, python

import animat
from animat import AnimatError, examples


def read_back(world, **options):
    return animat.load(io.BytesIO(world.to_xml().encode()), **options)


def assert_equal_objects(world, again):
    pd.testing.assert_frame_equal(again.table(), world.table(), check_exact=True)
    assert [q.as_dict() for q in again.questions] == [q.as_dict() for q in world.questions]
    assert [(e.state, [held.id for held in e.contents]) for e in again] == [
        (e.state, [held.id for held in e.contents]) for e in world
    ]


@pytest.mark.parametrize("name", ["forager", "meadow", "scavenger", "torchlight", "wolf_sheep"])
def test_an_example_reads_back_at_the_start_and_later(name):
    world = animat.load(name)
    again = read_back(world)
    assert again.digest() == world.digest()
    world.step(400)
    again = read_back(world)
    assert_equal_objects(world, again)
    assert [each.tick for each in again.timeline] == [each.tick - 400 for each in world.timeline]
    again.step(2)


def test_the_dungeon_reads_back_before_its_questions_are_answered():
    world = animat.load("dungeon")
    assert world.questions
    assert_equal_objects(world, read_back(world))


def test_a_world_in_the_middle_of_init_goes_on_the_same(tmp_path):
    job = {"ask": "Job?", "choice": ["scout", "cook", "bard"], "shared": True}
    kit = {"ask": "Kit?", "pick": {"light": {"contents": ["Torch"]}, "none": {"traits": {"gold": 9}}}}
    shop = {"ask": "Buy?", "offer": {"Torch": 2}, "budget": "gold"}
    traits = {"job": {"type": "str", "initializer": job}, "gold": {"type": "int", "value": 5}}
    population = {
        "Ann": {"template": "Elf", "initializer": [shop, kit]},
        "Bob": {
            "template": "Elf",
            "contents": [{"template": "Hero", "initializer": {"traits": {"hp": "how_many"}}}],
        },
    }
    scenario = SETTING | {
        "templates": SETTING["templates"] | {"Elf": {"traits": traits}},
        "population": population,
    }
    (tmp_path / "template.json").write_text(json.dumps(scenario))
    world = animat.load(scenario)
    world.answer("Ann.job", "cook")
    while world.questions:
        world.to_xml(tmp_path / "now.xml")
        again = animat.load(tmp_path / "now.xml")
        assert_equal_objects(world, again)
        assert again.to_xml() == world.to_xml()
        question = world.questions[0]
        answer = ["Torch"] if question.kind == "buy" else question.options[0] if question.options else 3
        for each in (world, again):
            each.answer(question.id, answer)
        assert_equal_objects(world, again)
    assert 'state="init"' not in world.to_xml()


SINGLE = (
    st.booleans()
    | st.integers(-(10**20), 10**20)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text()
)
VALUE = st.recursive(
    SINGLE, lambda inner: st.lists(inner) | st.sets(SINGLE) | st.dictionaries(SINGLE, inner), max_leaves=6
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.text(), st.lists(VALUE, max_size=3))
def test_any_value_reads_back(words, things):
    world = make({"Note": {"traits": {"words": {"type": "str"}, "things": {"type": "list"}}}})
    world.spawn("Note", name="it", words=words, things=things)
    again = read_back(world)
    assert (again["it"].get("words"), again["it"].get("things")) == (words, things)
    assert again.digest() == world.digest()


def test_ids_references_and_holders_outlast_deaths():
    templates = {
        "Cat": {"capacity": 5, "reach": {"uniform": [1, 2]}, "traits": {"friend": "nobody", "position": 1}},
        "Kitten": {"extends": "Cat", "bulk": 1, "capacity": None, "traits": {"position": None}},
        "Dog": {"mind": {"type": "deliberative", "beliefs": [{"about": "Old", "that": "dangerous"}]}},
    }
    population = {
        "Old": {"template": "Cat"},
        "Tiny": {"template": "Kitten"},
        "cats": {"template": "Cat", "count": 2},
    }
    world = make(templates, population, timeline=[{"tick": 9, "who": "Old", "face": 5}])
    world["Tiny"].set("friend", world[4])
    world["Tiny"].set("lifespan", 70)
    world[3].set("friend", world["Old"])
    world["Tiny"].put_in(world[4])
    world[3].face(30)
    world.remove("Old")
    again = read_back(world)
    world[3].set("friend", "nobody")
    assert_equal_objects(world, again)
    for name in ("reach", "lifespan"):
        assert again.values(None, name).tolist() == world.values(None, name).tolist()
    assert again[3].heading == world[3].heading and again.timeline == []


def test_terrain_that_has_changed_reads_back():
    layers = {"solid": {"value": True, "share": 0.5}, "soil": {"one_of": ["clay", "sand"], "weights": [1, 1]}}
    world = make({"Cat": {}}, size=(6, 4), layers=layers)
    world.terrain.set("solid", False)
    world.terrain.set_tile(1, 2, solid=True, blocks_sight=False, cost=0.1, soil="two words", wet=1 / 3)
    again = read_back(world)
    for name in ("solid", "blocks_feet", "blocks_sight", "cost", "soil", "wet"):
        assert np.array_equal(again.terrain.get(name), world.terrain.get(name)), name


def test_what_cannot_be_exported_leaves_the_file_alone(tmp_path):
    world, file = animat.load(SETTING), tmp_path / "a.xml"
    file.write_text("earlier")
    ann = world.create("Hero", name="Ann")
    with pytest.raises(AnimatError, match="Ann"):
        world.to_xml(file)
    world.remove(ann)
    world.spawn("Torch", name="\0")
    with pytest.raises(AnimatError, match="can't be written in XML"):
        world.to_xml(file)
    assert file.read_text() == "earlier"


def test_the_command_prints_or_writes(tmp_path):
    printed = python("-m", "animat", "export", examples.file("forager"), "--seed", 4)
    assert printed.stdout == animat.load("forager", seed=4).to_xml()
    (tmp_path / "a.xml").write_text("<State/>")
    refused = python("-m", "animat", "export", tmp_path / "a.xml", "--out", tmp_path / "a.xml")
    assert refused.returncode == 2 and (tmp_path / "a.xml").read_text() == "<State/>"


def test_players_their_intentions_and_turns_read_back():
    templates = {
        "Hero": {"speed": 1, "mind": {"type": "external", "idle": "wander"}},
        "Rat": {"speed": 1, "mind": "wander"},
    }
    population = {
        "rats": {"template": "Rat", "count": 2},
        "Ann": {"template": "Hero"},
        "Old": {"template": "Rat"},
    }
    world = make(templates, population, turns={"order": ["Old", "Ann"]})
    world.remove("Old")
    world[1].take_over()
    world[1].intend("follow", other=world["Ann"])
    world["Ann"].intend(animat.Action("go_to", place=(3, 4)), animat.Action("wait", ticks=2))
    again = read_back(world)
    assert_equal_objects(world, again)
    assert [(e.controlled, e.intention) for e in again] == [(e.controlled, e.intention) for e in world]
    assert [each.id for each in again.turns] == [each.id for each in world.turns] == [3, 1, 2]


def test_two_offers_to_one_container_read_back_and_are_numbered_afresh():
    box = {"template": "Pack", "initializer": [{"ask": "First?", "offer": ["Torch"]}, "stall"]}
    world = animat.load(SETTING | {"population": {"box": box}})
    assert_equal_objects(world, read_back(world))
    world.answer("box.contents", [])
    (left,), (again,) = world.questions, read_back(world).questions
    assert (left.id, again.id) == ("box.contents2", "box.contents")
    assert again.as_dict() | {"id": left.id} == left.as_dict()


def test_a_key_lock_mind_may_name_the_dead():
    world = animat.load("torchlight")
    world.remove("Fate")
    again = read_back(read_back(world))
    assert_equal_objects(world, again)
    for each in (world, again):
        for _ in range(30):
            animat.keylock.neuron(each["You"]).input("D")
            each.step()
    assert again["You"].position == world["You"].position


@pytest.mark.parametrize("by", [None, "wit"])
def test_a_round_goes_on_from_its_head(by):
    population = {name: {"template": "Hero", "traits": {"wit": wit}} for wit, name in enumerate("ABC")}
    world = make({"Hero": {"mind": "external", "traits": {"wit": 0}}}, population, turns={"by": by})
    world.turns.waiting.intend("wait")
    world.step()
    again, played = read_back(world), []
    assert [each.name for each in again.turns.order] == [each.name for each in world.turns.order]
    for each in (world, again.copy(), again):
        played.append([])
        for _ in range(5):
            played[-1].append((each.tick, each.turns.waiting.name))
            each.turns.waiting.intend("wait")
            each.step()
    assert played[0] == played[1] == played[2] and played[0][0] == (0, "B")


def test_the_command_exports_what_has_been_answered(tmp_path):
    out = tmp_path / "halfway.xml"
    assert (
        python("-m", "animat", "export", "dungeon", "--answer", "Ann.job=thief", "--out", out).returncode == 0
    )
    world = animat.load(out)
    assert world["Ann"].get("job") == "thief" and world.state == "init"
    refused = python("-m", "animat", "export", "dungeon", "--answer", "ann.job=thief")
    assert refused.returncode == 2 and "did you mean 'Ann.job'" in refused.stderr


@pytest.mark.parametrize(("dead", "receiver"), [("Story", "Ann"), ("Luck", "Story")])
def test_trades_go_to_the_same_narrator_once_one_has_died(dead, receiver):
    def mind(action, **more):
        tell = {"tell": {"when": "news", **action}}
        return {
            "mind": {"type": "keylock", "keys": {"news": {"lasts": "forever"}}, "executables": tell, **more}
        }

    templates = {
        "Story": mind({"action": "signal"}, narrator=True),
        "Man": mind({"action": "give", "of": "news"}),
    }
    population = {"Story": {"template": "Story"}, "Luck": {"template": "Story"}, "Ann": {"template": "Man"}}
    world = animat.load({"world": {"size": [9, 9]}, "templates": templates, "population": population})
    world.remove(dead)
    for each in (world, read_back(world), read_back(read_back(world))):
        animat.keylock.neuron(each["Ann"]).add("news")
        each.step(3)
        assert [one.name for one in each if animat.keylock.neuron(one).keys("news")] == [receiver]
