"""How scattered entities face, their heights, and arrays of values for them."""

import numpy as np
import pandas as pd
import pytest

import animat

TRAITS = {
    "coins": {"type": "int", "value": 1},
    "mass": {"uniform": [0, 1]},
    "calm": False,
    "side": {"one_of": ["red", "blue", "amber"], "value": "red"},
    "home": [0, 0],
    "boss": {"type": "entity"},
    "genes": {"type": "array", "shape": [2, 2]},
    "title": {"type": "str", "value": ""},
    "bag": {"type": "list", "value": []},
}


def town(**population):
    return animat.load(
        {
            "world": {"size": [10, 10]},
            "initializers": {"northward": {"uniform": [260, 280]}},
            "templates": {
                "A": {"traits": TRAITS, "needs": {"sustenance": {}}},
                "Coin": {"bulk": 1},
                "Purse": {"capacity": 5, "contents": ["Coin"], "traits": {"worth": {"type": "int"}}},
            },
            "population": {name: {"template": "A"} | group for name, group in population.items()},
        }
    )


@pytest.mark.parametrize("where", [{}, {"one_per_tile": True}, {"at": [5, 5]}, {"within": [[0, 0], [2, 2]]}])
def test_groups_face_at_random(where):
    headings = town(all={"count": 100} | where).headings()
    assert np.linalg.norm(headings.mean(0)) < 0.25 and np.allclose(np.linalg.norm(headings, axis=1), 1)


@pytest.mark.parametrize("many", [2, 40])
def test_only_what_has_a_place_of_its_own_faces_east(many):
    world = town(**{f"a{n}": {"at": [1, 1]} if n % 2 else {} for n in range(many)})
    assert (world.headings()[1::2] == (1, 0, 0)).all()
    assert (world.headings()[::2] == town(all={"count": many}).headings()[::2]).all()


def test_facing_and_z_take_initializers():
    world = town(all={"count": 200, "facing": {"choice": [90, 180]}, "z": {"uniform": [2, 4]}})
    assert {*map(tuple, world.headings().round(9))} == {(0, 1, 0), (-1, 0, 0)}
    world.scatter("A", 200, facing={"initializer": "northward"}, within=((0, 0, 2), (9, 9, 4)))
    assert (world.headings()[200:, 1] < -0.98).all()
    for z in world.positions()[:, 2].reshape(2, -1):
        assert 2 <= z.min() < 2.1 and 3.9 < z.max() < 4


VALUES = {
    "coins": np.arange(3),
    "mass": pd.Series([5.5, 6, 7]),
    "calm": [True, False, True],
    "side": ["amber", "red", "blue"],
    "home": np.arange(6).reshape(3, 2),
    "boss": [1, 0, 1],
    "genes": np.arange(12).reshape(3, 2, 2),
    "title": ["$x", "b", ""],
    "bag": pd.Series([[1], [], [2, 3]]),
    "speed": [1, 2, 3],
    "sustenance": [0.25, 0.5, 1],
}


def test_arrays_make_what_spawning_one_by_one_does_and_are_recorded():
    world, slowly = town(first={}), town(first={})
    replay, at, facing = world.record().replay(), [[1, 2], [3, 4], [5, 6]], [0, 90, 45]
    assert world.scatter("A", 3, at=at, facing=facing, z=[7, 8, 9], **VALUES).tolist() == [2, 3, 4]
    for n in range(3):
        slowly.spawn("A", [*at[n], 7 + n], facing=facing[n], **{k: v[n] for k, v in VALUES.items()})
    assert world.digest() == slowly.digest() == replay.seek(0).digest()


def test_one_value_goes_to_all_and_others_are_still_drawn():
    world = town()
    world.scatter("A", 2, home=(3, 4), bag=[1, 2], traits={"coins": [5, 6]})
    assert [(each.get("home"), each.get("bag")) for each in world] == [(animat.Vec(3, 4), [1, 2])] * 2
    assert world.values("A", "coins").tolist() == [5, 6] and len({*world.values("A", "mass")}) == 2
    assert not len(world.scatter("A", 0, coins=[], at=np.empty((0, 2))))


def test_those_that_start_with_contents():
    world = town()
    ids = world.scatter("Purse", 3, worth=[4, 5, 6], at=[[1, 1], [2, 2], [3, 3]])
    assert [(world[who].get("worth"), world[who].contents[0].position.x) for who in ids] == [
        (4, 1),
        (5, 2),
        (6, 3),
    ]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"coins": [1, 2]}, "coins: expected one value, or one for each of 3, got 2"),
        ({"coins": [1, 2, 2.5]}, r"coins\[2\]: expected a whole number"),
        ({"coins": [1, "2", 3]}, r"coins\[1\]: expected a number"),
        ({"coins": np.ones((3, 2))}, "expected a number"),
        ({"coin": [1, 2, 3]}, "coins"),
        ({"mass": [1, np.nan, 2]}, r"mass\[1\].*NaN"),
        ({"sustenance": [0, 1, 2]}, r"sustenance\[2\]: must be at most 1"),
        ({"side": ["red", "zed", "red"]}, r"side\[1\].*did you mean 'red'"),
        ({"home": [[1, 2], [3], [4, 5]]}, "not all the same length"),
        ({"genes": np.ones((3, 2, 3))}, r"shape \(2, 2\)"),
        ({"boss": [0, 9, 0]}, "no entity has the id 9"),
        ({"at": [[1, 1], [10, 1], [1, 1]]}, r"at\[1\].*outside"),
        ({"at": np.ones((3, 2)), "one_per_tile": True}, "can't be combined"),
        ({"at": (1, 1, 1), "z": 2}, "can't be combined"),
        ({"at": (1, 1, 1), "z": [1, 2, 3]}, "can't be combined"),
        ({"facing": {"initializer": "north"}}, "did you mean 'northward'"),
        ({"facing": [0, np.inf, 0]}, r"facing\[1\]"),
    ],
)
def test_what_is_refused_changes_nothing(given, said):
    world = town()
    before = world.digest()
    with pytest.raises(animat.AnimatError, match=said):
        world.scatter("A", 3, **given)
    assert world.digest() == before
