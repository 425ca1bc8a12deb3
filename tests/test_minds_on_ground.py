"""Deliberative creatures among walls."""

import numpy as np
import pytest

import animat

BELIEFS = [
    {"about": "Bush", "that": "edible", "strength": 0.8, "confidence": 0.8},
    {"about": "Wolf", "that": "dangerous", "strength": 0.8, "confidence": 0.7},
]
LEGEND = {
    "h": {"spawn": "Hare", "name": "hare"},
    "w": {"spawn": "Wolf", "name": "wolf"},
    "b": {"spawn": "Bush"},
    "=": {"solid": True, "blocks_sight": False},
}


def scene(drawing, sustenance=1.0, sight=8, seed=0, overrides=None, **mind):
    hare = {
        "speed": 1,
        "senses": {"sight": sight},
        "mind": {"type": "deliberative", "beliefs": BELIEFS} | mind,
    }
    hare["needs"] = {"sustenance": {"value": sustenance, "decay": 0, "trigger": 0.4}}
    templates = {"Hare": hare, "Wolf": {"speed": 0.7}, "Bush": {"food": {"value": 0.5}}}
    world = animat.load(
        {"world": {"map": {"text": drawing, "legend": LEGEND}}, "templates": templates},
        seed=seed,
        overrides=overrides,
    )
    return world, world["hare"]


def trail(world, hare, ticks):
    return np.array([world.step() or hare.position[:2] for _ in range(ticks)])


def test_a_wolf_behind_a_wall_frightens_nobody_until_the_wall_goes():
    world, hare = scene("..w#h........\n")
    assert (trail(world, hare, 5) == (4.5, 0.5)).all()
    world.terrain.set_tile(3, 0, solid=False)
    assert trail(world, hare, 10)[-1, 0] > 10


def test_food_behind_glass_is_left_alone_until_a_door_opens():
    world, hare = scene(".....=..\n..h..=.b\n.....=..", sustenance=0.3)
    outcomes = world.on("outcome")
    assert len(np.unique(trail(world, hare, 100), axis=0)) > 5
    assert [each for each in outcomes if each.status == "failed"] == []
    world.terrain.set_tile(5, 0, solid=False)
    world.step(20)
    assert hare.need("sustenance") == pytest.approx(0.8)


def test_farther_food_that_can_be_reached_is_chosen():
    world, hare = scene("b=h.....b\n", sustenance=0.3)
    world.step(10)
    assert hare.need("sustenance") == pytest.approx(0.8)


ROOMS = """
    #########################
    #.......#.......#.......#
    #..h....#.......#.....b.#
    #...............#.......#
    #.......#.......#.......#
    ###########.########.####
    #.......#...............#
    #...............#.......#
    #########################
"""


@pytest.mark.parametrize("seed", range(6))
def test_exploring_finds_food_several_doors_away(seed):
    world, hare = scene(ROOMS, sustenance=0.3, seed=seed)
    world.step(3000)
    assert hare.need("sustenance") > 0.4


@pytest.mark.parametrize("seed", range(3))
def test_a_wanderer_gets_around_a_small_room(seed):
    world, hare = scene("#####\n#h..#\n#...#\n#...#\n#####", seed=seed, idle="wander")
    assert len(np.unique(trail(world, hare, 200)[100:].astype(int), axis=0)) >= 6


def test_a_flight_turns_along_a_wall_instead_of_stopping_at_it():
    world, hare = scene("\n".join(["......#.."] * 15 + [".w...h#.."] + ["......#.."] * 15))
    trail(world, hare, 25)
    assert hare.seen("Wolf") == []


DEAD_END = """
    ..............................
    ..............................
    ..............................
    ..............................
    ................########......
    .......................#......
    ................w..h...#......
    .......................#......
    ................########......
    ..............................
    ..............................
"""


@pytest.mark.parametrize("chased", [False, True])
def test_cornered_in_a_dead_end_it_gets_out_past_the_wolf(chased):
    world, hare = scene(DEAD_END)
    for _ in range(60):
        if chased:
            world["wolf"].follow(hare)
        world.step()
        if not (15 < hare.position.x < 24 and 4 < hare.position.y < 9):
            break
    else:
        pytest.fail(str(world.why(hare)))
    world["wolf"].stop()
    world.step(40)
    assert hare.seen("Wolf") == []


def test_food_that_was_remembered_where_a_wall_now_stands_is_given_up():
    world, hare = scene("b.h" + "." * 40, sustenance=1)
    world.step()
    hare.place((30.5, 0.5))
    world.terrain.set_tile(0, 0, solid=True)
    hare.set("sustenance", 0.3)
    outcomes = world.on("outcome")
    world.step(30)
    assert sum(each.reason == "unreachable" for each in outcomes) <= 1
    assert hare.position.x != 30.5


@pytest.mark.parametrize("opens", [False, True])
def test_food_behind_bars_is_fetched_by_one_who_may_open_them_or_sees_them_open(opens):
    rest = {"doors.door.lets_through": "sight", "templates.Hare.opens": opens}
    world, hare = scene("h..+.b\n", sustenance=0.3, overrides=rest)
    meals = world.on("meal")
    world.step(20)
    assert len([*meals]) == opens
    world.doors.open("door")
    world.step(20)
    assert hare.need("sustenance") == pytest.approx(0.8)
