"""Among equals a creature draws lots, so that no direction is favored."""

from collections import Counter

import numpy as np
import pytest
from worlds import make

import animat

WAYS = [(1, 0), (0, 1), (-1, 0), (0, -1)]
CENTERS = [(10 * x + 5.5, 10 * y + 5.5) for x in range(20) for y in range(20)]


def crosses(chooser, thing, reach=2, behaviors=(), **keys):
    """Each of 400 choosers has a thing to the east, south, west and north."""
    around = [[x + reach * dx, y + reach * dy] for x, y in CENTERS for dx, dy in WAYS]
    scenario = {
        "world": {"size": [200, 200]},
        "templates": {"Chooser": {"senses": {"sight": 3}} | chooser, "Thing": thing},
        "population": {
            "choosers": {"template": "Chooser", "count": 400, "places": [*map(list, CENTERS)]},
            "things": {"template": "Thing", "count": 1600, "places": around},
        },
    }
    return animat.load(scenario | keys, behaviors=behaviors)


def assert_even(offsets):
    """Each way is expected 100 times, with a deviation of 9."""
    counts = Counter(map(tuple, np.sign(np.round(offsets, 6))[:, :2].tolist()))
    assert counts.keys() == set(WAYS) and all(65 < count < 135 for count in counts.values()), counts


def choose(me):
    if me.params.looks:
        me.traits.way = me.offset(me.nearest("Thing"))
        me.traits.agrees = me.nearest("Thing") == me.nearest()
    me.traits.draw = me.random()


def test_nearest():
    seen = []
    for compiled, looks in (True, True), (False, True), (True, False):
        chooser = {"mind": "choose", "traits": {"way": [0, 0], "agrees": False, "draw": 0.0}}
        behavior = animat.behavior(compiled=compiled)(choose)
        world = crosses(chooser, {}, behaviors=[behavior], params={"looks": looks})
        world.step()
        seen.append({name: world.values("Chooser", name).tolist() for name in chooser["traits"]})
    assert_even(seen[0]["way"])
    assert all(seen[0]["agrees"]) and seen[0] == seen[1] and seen[0]["draw"] == seen[2]["draw"]


@pytest.mark.parametrize("attention", [1, 4])
@pytest.mark.parametrize("quality", ["edible", "dangerous"])
def test_what_a_deliberator_attends_to_goes_for_and_flees(attention, quality):
    mind = {"type": "deliberative", "attention": attention, "beliefs": [{"about": "Thing", "that": quality}]}
    chooser = {"speed": 0.1, "reach": 0.5, "needs": {"sustenance": {"value": 0.2}}, "mind": mind}
    world = crosses(chooser, {"food": {}}, world={"size": [200, 200], "wrap": True})  # edges bend flights
    world.step(2)
    moved = world.positions("Chooser")[:, :2] - CENTERS
    assert_even(np.where(abs(moved) > 0.01, moved, 0))


def test_what_a_learner_observes():
    scenario = crosses({"speed": 1}, {})._engine.model.source
    env = animat.rl.ArrayEnv(scenario, "Chooser", sees=["Thing"], nearest=1)
    assert_even(env.reset(1).observations[:, [env.observation_names.index(f"Thing 1 {a}") for a in "xy"]])


def test_the_way_out_of_a_wall():
    world, solid = crosses({}, {}), np.zeros((200, 200), bool)
    solid[5::10, 5::10] = True
    world.terrain.set("solid", solid)
    world.step()
    assert_even(world.positions("Chooser")[:, :2] - CENTERS)


@animat.behavior
def call(me):
    me.emit("call", 3.0)


@animat.behavior
def hark(me):
    if sound := me.hear("call"):
        me.traits.way = sound.direction


def test_which_of_equally_loud_sounds_is_heard():
    chooser = {"mind": "hark", "senses": {"hears": {"call": 0.1}}, "traits": {"way": [0, 0]}}
    world = crosses(chooser, {"mind": "call"}, behaviors=[call, hark], stimuli={"call": "sound"})
    world.step(5)
    assert_even(world.values("Chooser", "way"))


def test_what_a_full_memory_keeps():
    mind = {"type": "deliberative", "memory": {"size": 1}, "beliefs": [{"about": "Thing", "that": "edible"}]}
    world = crosses({"mind": mind}, {"food": {}})
    world.step()
    assert_even(
        [(each.memories[0].place - each.position)[:] for each in map(world.__getitem__, range(1, 401))]
    )


@pytest.mark.parametrize("way", WAYS[:2])
def test_the_way_around_a_rock(way):
    world, rocks = crosses({"speed": 1, "mind": "external"}, {}), np.zeros((200, 200), bool)
    rocks[5 + 2 * way[1] :: 10, 5 + 2 * way[0] :: 10] = True
    world.terrain.set("solid", rocks)
    world.intend(world.ids("Chooser"), "go_to", place=np.add(CENTERS, np.multiply(way, 4)))
    world.step()
    assert 160 < ((world.positions("Chooser")[:, :2] - CENTERS) @ way[::-1] > 0).sum() < 240


def test_the_way_around_a_rock_on_a_long_trip():
    rock, sides = np.zeros((5, 200), bool), []
    rock[2, 3] = True
    world = make({"Hen": {"speed": 1}}, size=(200, 5))
    world.terrain.set("solid", rock)
    for goal in range(100, 200):
        hen = world.spawn("Hen", at=(0.5, 2.5))
        hen.go_to((goal + 0.5, 2.5))
        world.step()
        sides.append(hen.position.y > 2.5)
    assert 30 < sum(sides) < 70


def test_the_way_along_a_wall():
    @animat.behavior(compiled=False)
    def feel(me):
        me.traits.side = me.toward(me.position + animat.Vec(4, 0)).y - me.position.y

    world = crosses({"mind": "feel", "traits": {"side": 0.0}}, {}, reach=3, behaviors=[feel])
    walls = np.zeros((200, 200), bool)
    walls[:, 6::10] = True
    world.terrain.set("solid", walls)
    world.step()
    assert 160 < (world.values("Chooser", "side") > 0).sum() < 240
