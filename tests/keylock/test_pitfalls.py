"""What a newcomer is likely to write, and get wrong."""

# ruff: noqa: SIM118

import json

import numpy as np
import pytest
from test_keylock import names, scenario, start
from test_trading import BOB, reloaded
from worlds import python

import animat
from animat import keylock

COIN = {"coin": {"lasts": "forever"}}
PAY = {"action": "give", "of": "coin", "to": "Bob"}
ANYTHING = {"note": {"lasts": "forever", "holds": 4, "from_game": True}}


@pytest.mark.parametrize(
    ("executables", "cause"),
    [
        ({"pay": PAY | {"takes": "coin"}}, "would be lost"),
        ({"pay": PAY | {"action": "swap", "gets": "coin", "takes": "coin"}}, "would be lost"),
        ({"pay": PAY, "errand": {"goal": ["pay"], "takes": "coin"}}, "would be lost"),
        ({"clock": {"sensor": "time", "day": 9, "between": [6, 30], "makes": "day"}}, "0 to 24"),
        ({"eyes": {"sensor": "sight", "above": 5, "below": 2, "makes": "near"}}, "both above 5"),
        ({"feet": {"sensor": "tile", "makes": "here", "payload": {"age": 1}}}, "is taken"),
        ({"call": {"action": "signal", "payload": {"size": 1}}}, "no key to carry it"),
        ({"call": {"action": "signal", "when": {"key": "coin", "where": {"age": {}}}}}, "needs a value"),
    ],
)
def test_a_design_that_cannot_mean_what_it_says_is_refused(executables, cause):
    with pytest.raises(animat.AnimatError, match=cause):
        start(executables, COIN, population=BOB)


@pytest.mark.parametrize(("mine", "theirs"), [(2, 20), (20, 2)])
def test_a_copy_leaves_the_longer_life(mine, theirs):
    world, ann = start({}, COIN, population=BOB)
    bob = keylock.neuron(world["Bob"])
    ann.add("coin", lasts=mine)
    bob.add("coin", lasts=theirs)
    ann.copy("coin", "Bob")
    world.step(15)
    assert names(bob) == ["coin"]


def test_an_equal_payload_renews_its_key():
    _, ann = start({}, ANYTHING)
    thing = object()
    for payload in ({"seen": [1]}, thing, {"seen": [1]}, thing, {"seen": [2]}):
        ann.add("note", payload)
    assert [key.payload for key in ann.keys()] == [{"seen": [1]}, thing, {"seen": [2]}]


def test_a_huge_integer_is_saved():
    world, ann = start({}, ANYTHING)
    ann.add("note", -(10**5000))
    assert keylock.neuron(reloaded(world)["Ann"]).keys()[0].payload + 10**5000 == 0


def test_any_mind_can_mark_a_key_as_from_the_game():
    reader = {"Reader": {"mind": {"type": "keylock", "keys": ANYTHING}}}
    feet = {"feet": {"sensor": "tile", "makes": "note"}}
    _, ann = start(feet, {"note": {}}, templates=reader)
    ann.add("note", "hello")
    assert ann.keys()[0].payload == "hello"


def test_a_failure_makes_its_key_with_the_payload():
    world, ann = start({"pay": PAY | {"fails": "debt", "payload": {"size": 3}}}, COIN, population=BOB)
    world.step()
    assert ann.keys("debt")[0].payload == {"size": 3}


def test_numpy_values_in_fields():
    _, ann = start({}, {"flag": {"fields": {"up": "number", "color": ["red"]}}})
    ann.add("flag", {"up": np.True_})
    assert ann.keys()[0].payload["up"] == 1
    with pytest.raises(animat.AnimatError, match="color"):
        ann.add("flag", {"color": np.arange(3)})


@pytest.mark.parametrize("named", [False, True])
def test_the_design_of_a_nested_mind(named):
    inner = {"type": "keylock", "executables": {"rest": {"action": "wait"}}}
    modules = {"think": {"mind": "inner" if named else inner}, "act": "Act"}
    layer = {"modules": modules, "wires": [{"from": "think", "to": "act"}]}
    deer = {"mind": {"type": "subsumption", "layers": {"plan": layer}}}
    world = animat.load({"world": {"size": [9, 9]}, "minds": {"inner": inner}, "templates": {"Deer": deer}})
    assert str(keylock.design(world, "Deer")) == "{rest}"


def test_bad_arguments_to_a_design():
    endless = []
    endless.append(endless)
    for mistake in (
        lambda: keylock.Mind(3),
        lambda: keylock.Mind("a", keys=3),
        lambda: keylock.Mind("a").key([]),
        lambda: keylock.Mind("a").action("b", "wait", when=endless),
        lambda: keylock.design(None, "Bot"),
    ):
        with pytest.raises(animat.AnimatError):
            mistake()


@pytest.mark.parametrize(
    ("age", "hopeless"),
    [({"above": 3, "below": 2}, True), ({"is": 2, "above": 2}, True), ({"at_least": 2, "at_most": 2}, False)],
)
def test_comparisons_that_contradict_get_a_hint(age, hopeless, tmp_path):
    call = {"action": "signal", "when": {"key": "note", "where": {"age": age}}}
    (tmp_path / "a.json").write_text(json.dumps(scenario({"call": call}, ANYTHING)))
    assert ("could pass" in python("-m", "animat", "check", str(tmp_path / "a.json")).stdout) == hopeless
