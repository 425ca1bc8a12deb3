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
