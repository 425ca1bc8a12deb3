"""Worlds and environments go between processes with their behaviors."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import pytest

import animat
from animat import rl

STRIDE = 1


@animat.behavior
def march(me):
    me.traits.steps += STRIDE


ROLL = []


@animat.behavior(compiled=False)
def sign(me):
    ROLL.append(me.id)


@animat.behavior(compiled=False)
def count(me):
    me.traits.steps = len(ROLL)


PARADE = {
    "world": {"size": [9, 9]},
    "templates": {"Soldier": {"mind": "march", "traits": {"steps": 0}}, "Toad": {"speed": 1}},
    "population": {"Tom": {"template": "Soldier"}, "toad": {"template": "Toad"}},
}


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def digest_after(world, ticks):
    world.step(ticks)
    return world.digest()


@pytest.mark.parametrize("name", ["forager", "village", "dungeon", "wolf_sheep"])
def test_a_pickled_world_carries_on_bit_for_bit(name):
    world = animat.load(name, seed=3)
    world.answer_defaults()
    world.on("death", lambda event: None)
    world.step(5)
    twin = pickled(world)
    assert digest_after(twin, 20) == digest_after(world, 20)


def test_a_world_goes_to_a_new_process():
    world = animat.load(PARADE, behaviors=[march])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(digest_after, world, 3).result() == digest_after(world, 3)


@pytest.mark.parametrize("copier", [pickled, copy.deepcopy])
def test_copies_and_episodes_keep_the_globals_of_the_load(copier, monkeypatch):
    world, env = animat.load(PARADE, behaviors=[march]), rl.ArrayEnv(PARADE, "Toad", behaviors=[march])
    monkeypatch.setitem(globals(), "STRIDE", 100)
    envs = env, copier(env)
    for each in envs:
        each.reset()
    for each in copier(world), *(each.world for each in envs):
        each.step(2)
        assert each["Tom"].get("steps") == 2


def test_pickled_behaviors_still_share_their_globals():
    phases = [{"who": "Soldier", "mind": mind} for mind in ("sign", "count")]
    templates = {"Soldier": {"traits": {"steps": 0}}, "Toad": {}}
    twin = pickled(animat.load(PARADE | {"phases": phases, "templates": templates}, behaviors=[sign, count]))
    twin.step(3)
    assert twin["Tom"].get("steps") == 3


def test_a_games_own_object_goes_with_its_world():
    mind = {"type": "keylock", "keys": {"note": {"from_game": True, "lasts": "forever"}}}
    world = animat.load(PARADE | {"templates": {"Soldier": {"mind": mind}, "Toad": {}}})
    animat.keylock.neuron(world["Tom"]).add("note", SimpleNamespace(text="halt", world=world))
    twin = pickled(world)
    (note,) = animat.keylock.neuron(twin["Tom"]).keys()
    assert note.payload.text == "halt" and note.payload.world is twin


def test_an_entity_says_how_to_pass_it():
    with pytest.raises(TypeError, match=r"world\[id\]"):
        pickle.dumps(animat.load("forager")["H-01"])
