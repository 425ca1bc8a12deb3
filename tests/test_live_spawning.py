"""Behaviors and rules can spawn templates that have text, contents and initializers."""

import numpy as np
import pytest
from worlds import make, reloaded, shuffle_rows

import animat
from animat import AnimatError

ORC = {
    "capacity": 5,
    "contents": [{"template": "Coin", "count": 2}],
    "traits": {"title": {"type": "str", "value": "grunt"}, "gold": 0, "rank": 0},
    "initializer": {"traits": {"gold": {"uniform": [10, 20]}, "rank": {"fixed": 3}}},
}
TEMPLATES = {"Den": {}, "Orc": ORC, "Coin": {"bulk": 1}}


@animat.behavior
def muster(me):
    me.spawn("Orc")


@animat.behavior
def promote(me):
    orc = me.spawn("Orc")
    orc.traits.rank += orc.room
    orc.traits.title += "!"


def den(function, order=None, templates=TEMPLATES):
    phases = [
        {"world": function.name} if order == "rule" else {"who": "Den", "mind": function.name, "order": order}
    ]
    return make(templates, {"dens": {"template": "Den", "count": 3}}, behaviors=[function], phases=phases)


@pytest.mark.parametrize(
    ("function", "order", "each", "title", "rank"),
    [(muster, None, 3, "grunt", 3), (promote, "random", 3, "grunt!", 6), (promote, "rule", 1, "grunt!", 6)],
)
def test_a_newcomer_is_complete_and_keeps_what_live_code_sets(function, order, each, title, rank):
    world = den(function, order)
    world.step(2)
    twin = reloaded(world, behaviors=[function])
    shuffle_rows(twin, np.random.default_rng(0))
    world.step(2), twin.step(2)
    assert world.digest() == twin.digest()
    orcs = [world[who] for who in world.ids("Orc")]
    assert len(orcs) == len({orc.get("gold") for orc in orcs}) == 4 * each
    for orc in orcs:
        assert (orc.get("title"), orc.get("rank")) == (title, rank) and 10 <= orc.get("gold") <= 20
        assert [coin.position for coin in orc.contents] == [orc.position] * 2


@pytest.mark.parametrize(
    ("title", "cause"),
    [({"type": "str"}, "neither a value"), ({"type": "str", "ask": True}, "asks a question")],
)
def test_a_template_that_code_cannot_complete_is_refused_at_load(title, cause):
    with pytest.raises(AnimatError, match=rf"test_live_spawning.py:\d+: in muster: Orc can't be .*{cause}"):
        den(muster, templates={"Den": {}, "Orc": {"traits": {"title": title}}})
