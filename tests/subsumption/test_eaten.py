"""The sensor of meals."""

import pytest
from worlds import make, reloaded


def start(level=0.3, **needs):
    mind = {"type": "subsumption", "layers": {"low": {"modules": {"eaten": "Eaten"}}}}
    needs = {"sustenance": {"value": level, **needs}, "water": {"value": 0.3}}
    templates = {
        "Bot": {"speed": 1, "mind": mind, "needs": needs},
        "Plum": {"food": {"value": 0.25, "portions": 9}},
        "Toadstool": {"food": {"value": -0.125}},
        "Well": {"provides": {"need": "water", "value": 0.5}},
    }
    return make(templates, {name.lower(): {"template": name, "at": [4, 4]} for name in templates})


def sensed(world, ticks):
    found = []
    for _ in range(ticks):
        world.step()
        found.append(world.why("bot").connections["eaten.meal"].value)
    return found


def test_a_need_that_rises_otherwise_is_no_meal():
    world = start(decay=-0.01)
    world.step(2)
    world["bot"].set("sustenance", 0.9)
    assert sensed(world, 3) == [None] * 3


@pytest.mark.parametrize(
    ("level", "decay", "food", "meal"),
    [
        (0.3, 0, "plum", 0.25),
        (1, 0, "plum", 0.25),
        (1, 0.3, "plum", 0.25),
        (1, 0, "toadstool", -0.125),
        (1, 0, "well", None),
    ],
)
def test_a_meal_is_reported_once_with_what_it_gave(level, decay, food, meal):
    world = start(level, decay=decay)
    world["bot"].eat(food)
    assert sensed(world, 3) == [None, meal, None]


def test_meals_on_end_are_each_reported_even_across_a_save():
    world = start()
    world["bot"].eat("plum")
    world.step()
    world = reloaded(world)
    world["bot"].eat("plum")
    assert sensed(world, 3) == [0.25, 0.25, None]
