"""Params that change while a world runs."""

import pickle

import numpy as np
import pytest

import animat
from animat.core import jit


@animat.behavior
def earn(me):
    me.traits.got = me.params.wage * (2 if me.params.bonus else 1) + (
        100 if me.params.shift == "night" else 0
    )


@animat.behavior(compiled=False)
def earn_slowly(me):
    earn(me)


def town(mind="earn", **keys):
    scenario = {
        "world": {"size": [5, 5]},
        "params": {"wage": 1, "bonus": False, "shift": "day", "pace": 0.5, "people": 1},
        "layers": {"pay": "$wage"},
        "templates": {"Worker": {"mind": mind, "speed": "$pace", "traits": {"got": 0.0}}},
        "population": {"all": {"template": "Worker", "count": "$people"}},
    }
    return animat.load(scenario | keys, behaviors=[earn, earn_slowly])


def earned(world):
    world.step()
    return world[1].get("got")


@pytest.mark.parametrize("mind", ["earn", "earn_slowly"])
def test_behaviors_see_new_values(mind, monkeypatch):
    world = town(mind)
    with monkeypatch.context() as patch:
        patch.setattr(jit, "load", None)
        patch.setattr(world._engine, "prepare", None)
        world.params.update(wage=np.float32(3), bonus=True)
        assert earned(world) == 6 and type(world.params["wage"]) is int
    world.params["wage"] /= 2
    assert earned(world) == 3
    world.params["shift"] = "night"
    assert earned(world) == 103


def test_they_are_saved_digested_recorded_and_exported(tmp_path):
    world = town()
    first, replay = world.digest(), world.record().replay()
    world.params["wage"] = 2
    assert world.digest() != first
    world.params["wage"] = 1
    assert world.digest() == first
    world.step()
    world.params["wage"] = 1.5
    world.step()
    world.save(tmp_path / "w.animat")
    world.to_xml(tmp_path / "w.xml")
    assert [replay.seek(tick).params["wage"] for tick in (0, 1, 2)] == [1, 1.5, 1.5]
    twins = [animat.load(tmp_path / name, behaviors=[earn]) for name in ("w.animat", "w.xml")]
    for twin in (*twins, world.copy(), pickle.loads(pickle.dumps(world))):
        twin[1].set("got", 0)
        assert earned(twin) == 1.5
        with pytest.raises(animat.AnimatError, match=r"templates\.Worker\.speed"):
            twin.params["pace"] = 1
    assert world.restarted().params["wage"] == 1


def test_on_the_timeline():
    world = town(timeline=[{"tick": 2, "params": {"wage": 2.5}}, {"tick": 3, "params": {"wage": "$wage"}}])
    world.schedule(4, params={"bonus": True})
    assert [earned(world) for _ in range(4)] == [1, 2.5, 1, 2]
    with pytest.raises(animat.AnimatError, match=r"timeline.*wag.*did you mean 'wage'"):
        town(timeline=[{"tick": 2, "params": {"wag": 2}}])


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("wages", 2, "did you mean 'wage'"),
        ("wage", "2", "expected a number"),
        ("wage", float("nan"), "NaN|finite"),
        ("wage", object(), "wage"),
        ("bonus", 0.5, "true or false"),
        ("shift", 1, "expected text"),
        ("pace", 2, r"\$pace was filled in at templates.Worker.speed"),
        ("people", 2, r"\$people was filled in at population.all.count"),
    ],
)
def test_what_cannot_take_effect_is_refused(name, value, said):
    world = town()
    before = dict(world.params)
    with pytest.raises(animat.AnimatError, match=said):
        world.params.update({"bonus": True, name: value})
    assert world.params == before and earned(world) == 1


def test_it_reads_like_a_dict():
    params = town().params
    assert "wage" in params and "rent" not in params and params.get("rent", 4) == 4
    with pytest.raises(animat.AnimatError, match=r'world.params\["wage"\]'):
        params.wage = 2


def ranged(value=1, **limits):
    return {"wage": {"value": value, **limits}, "bonus": False, "shift": "day", "pace": 0.5, "people": 1}


def test_a_param_with_a_range_is_a_plain_number_with_a_slider():
    within = {"min": 0, "max": 9}
    world = town(
        params=ranged(**within) | {"pace": {"value": 0.5, **within}, "people": {"value": 1, **within}}
    )
    assert earned(world) == 1 and world.digest() == (plain := town(), plain.step())[0].digest()
    assert {name: each[:4] for name, each in world.params.sliders.items()} == {
        "wage": (0, 9, 1, "now"),
        "bonus": (0, 1, 1, "now"),
        "pace": (0, 9, 0.01, "patch"),
        "people": (0, 9, 1, "restart"),
    }
    for other in (world.restarted({"params.wage": 20}), world.copy().patched(overrides={"params.wage": 20})):
        assert other.params["wage"] == 20 and other.params.sliders == world.params.sliders


def test_a_range_outlasts_a_new_value_in_a_file_that_extends(tmp_path):
    (tmp_path / "base.yaml").write_text(
        "params: {rate: {value: 1, min: 0, max: 2, step: 0.5}, box: {min: 1, max: 2}}"
    )
    (tmp_path / "heir.yaml").write_text("extends: base.yaml\nworld: {size: [5, 5]}\nparams: {rate: 1.5}")
    world = animat.load(tmp_path / "heir.yaml")
    assert world.params == {"rate": 1.5, "box": {"min": 1, "max": 2}}
    assert world.params.sliders["rate"][:3] == (0, 2, 0.5)
    assert world.loader.files == {tmp_path / "base.yaml", tmp_path / "heir.yaml"}


@pytest.mark.parametrize(
    ("limits", "said"),
    [
        ({"min": 0}, "wage: the key 'max' is missing"),
        ({"min": 0, "maks": 2}, "wage.maks: unknown key"),
        ({"min": 2, "max": 0}, "wage: min must be below max"),
        ({"min": 2, "max": 3}, "wage: its value must be from 2 to 3, got 1"),
        ({"min": 0, "max": 2, "step": 0}, "wage: step must be above 0"),
        ({"min": "low", "max": 2}, "wage.min: expected a number"),
    ],
)
def test_a_faulty_range_is_named(limits, said):
    with pytest.raises(animat.AnimatError, match=f"params.{said}"):
        town(params=ranged(**limits))
