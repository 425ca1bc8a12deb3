"""A turn attends only to what it changed. The oracle is a world that has no room to list changes."""

import numpy as np
import pytest
from worlds import make, reloaded

import animat
from animat.features.turns import plugin


@animat.behavior(compiled=False)
def rummage(me):
    near, held, lot = [each for each in me.within(3) if each.bulk], list(me.contents()), me.random()
    me.traits.notes = (me.traits.notes * 7 + me.room + sum(k * it.id for k, it in enumerate(held, 1))) % 9973
    if near and lot < 0.5:
        me.pick_up(me.choice(near))
    elif len(held) > 1 and lot < 0.7:
        me.give(me.choice(held), me.choice(held))
    elif held and lot < 0.8:
        me.put_down(me.choice(held))
    elif held and lot < 0.85:
        me.choice(held).die()
    elif lot > 0.99:
        me.die()
    me.move((me.uniform(-1, 1), me.uniform(-1, 1)))


@animat.behavior(compiled=False)
def gather(me):
    lot = me.random()
    if lot < 0.01:
        me.die()
    elif lot < 0.05 and (near := me.within(2)):
        me.choice(near).move((0.3, 0))
    else:
        me.go_to((4 + 4 * (me.tick > 20), 6))


def hoarders():
    templates = {
        "Ann": {"speed": 1, "reach": 3, "capacity": 6, "mind": "rummage", "traits": {"notes": 0}},
        "Bag": {"bulk": 2, "capacity": 4},
        "Gem": {"bulk": 1},
    }
    counts = {"Ann": 12, "Bag": 15, "Gem": 30}
    population = {name.lower(): {"template": name, "count": count} for name, count in counts.items()}
    return make(templates, population, (12, 12), [rummage], turns={})


def walkers():
    templates = {"Ann": {"speed": 0.5, "radius": 0.3, "mind": "gather"}}
    population = {"all": {"template": "Ann", "count": 16, "one_per_tile": True}}
    return make(templates, population, (12, 12), [gather], turns={})


@pytest.mark.parametrize("build", [hoarders, walkers])
def test_a_round_is_the_same_whether_or_not_changes_are_listed(build, monkeypatch):
    world = build()
    monkeypatch.setattr(plugin, "MOST_CHANGES", 0)
    oracle = build()
    for _ in range(40):
        world.step()
        oracle.step()
        assert world.digest() == oracle.digest()
    assert 0 < world.count("Ann") < len(build().ids("Ann"))


@pytest.mark.parametrize("build", [hoarders, walkers])
def test_a_world_saved_in_mid_round_carries_on_alike(build):
    world = build()
    for _ in range(6):
        world.step(5)
        for _ in range(7):
            world.turns.play()
        twin = reloaded(world, behaviors=[rummage, gather])
        world.step(2)
        twin.step(2)
        assert world.digest() == twin.digest()


def test_bodies_that_take_turns_gather_without_overlapping():
    world = walkers()
    world.step(20)
    places = world.positions()[:, :2]
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))
    assert gaps.min() > 0.59
    assert np.median(np.linalg.norm(places - (4, 6), axis=1)) < 1.6
