import math

import numpy as np
import pytest
from grounds import ground

from animat.core.errors import AnimatError
from animat.space.terrain import Terrain


def contents(state):
    return {name: array.tobytes() for name, array in state.arrays.items()}, state.ground_version


def test_a_world_without_terrain_takes_no_memory():
    state, terrain = ground(3300, 3300, solid=False, cost=1, draft=0)
    terrain.set_tile(5, 5, resonance=0)
    assert terrain.tile(3299, 0)["cost"] == 1
    assert not terrain.get("solid").any()
    assert state.nbytes == 0


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("solid", [[True, False, True]]),
        ("blocks_sound", [[False, True, False]]),
        ("cost", [[0.1, 1, 30]]),
        ("resonance", [[0, 0.5, 0.75]]),
        ("draft", [[0, 0.25, 4]]),
        ("draft_direction", [[0, 90, 359]]),
        ("danger", [[-0.1, 0, 2**40 + 1]]),
        ("wet", [[True, False, False]]),
        ("soil", [["sand", "", "clay"]]),
    ],
)
def test_what_is_set_is_read_back_as_a_copy(name, values):
    state, terrain = ground(3, 1, other=7)
    terrain.set(name, values)
    terrain.get(name)[:] = terrain.get(name)[0, 1]
    assert Terrain(state).get(name).tolist() == values
    assert terrain.tile(2.9, 0)[name] == values[0][2]
    assert (terrain.get("other") == 7).all()


def test_solid_means_all_four_and_a_part_overrides_it():
    _, terrain = ground(2, 1)
    terrain.set_tile(0, 0, blocks_sight=False, solid=True)
    assert [name for name, value in terrain.tile(0, 0).items() if value is True] == [
        "blocks_feet",
        "blocks_sound",
        "blocks_scent",
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("direction", "wind"), [("North", (0, -2)), (-180, (-2, 0)), ("south-east", (2**0.5,) * 2)]
)
def test_a_draft_takes_its_strength_and_direction_in_either_order(order, direction, wind):
    state, terrain = ground(2, 1)
    for name, value in [("draft", 2), ("draft_direction", direction)][::order]:
        terrain.set_tile(1, 0, **{name: value})
    assert (state.draft[0] == np.float32([(0, 0), wind])).all()


def test_categories_keep_their_numbers():
    state, terrain = ground(2, 1, food=1, terrain="sand")
    terrain.set_tile(1, 0, terrain="clay")
    assert terrain._layers["terrain"].categories == ("", "sand", "clay")
    assert state.tile_data[1].tolist() == [[1, 2]]


def test_each_change_is_counted_for_those_that_it_concerns():
    state, terrain = ground(40, 40)
    counts = []
    for values in ({"blocks_sound": True}, {"solid": True}, {"solid": True}, {"draft": 1}, {"cost": 2}):
        terrain.set_tile(35, 3, **values)
        counts.append((state.walls_changed, state.air_changed, state.ground_version))
    assert counts == [(1, 0, 0), (2, 0, 1), (2, 0, 1), (2, 1, 1), (2, 1, 2)]
    assert state.patch_version.tolist() == [[0, 2], [0, 0]]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("solid", np.ones((3, 2)), r"shape \(2, 3\)"),
        ("solid", [[1, 1, 1], [1]], "same length"),
        ("solid", 2, "true or false"),
        ("cost", [[1, 1, 1], [1, 1, 0]], r"at tile \(2, 1\)"),
        ("cost", math.inf, "finite"),
        ("resonance", 1 - 1e-12, "below 1"),
        ("draft", -1, "from 0"),
        ("draft_direction", "eastt", "did you mean 'east'"),
        ("danger", math.nan, "finite"),
        ("danger", None, "takes numbers"),
        ("terrain", 3, "category"),
        ("Solid", True, "did you mean 'solid'"),
        (5, True, "must be text"),
    ],
)
def test_a_bad_value_changes_nothing(name, values, message):
    state, terrain = ground(3, 2, terrain="sand")
    before = contents(state)
    with pytest.raises(AnimatError, match=message):
        terrain.update({"blocks_feet": True, "terrain": "clay", "new": 1} | {name: values})
    assert contents(state) == before


def test_unknown_layers_and_tiles_outside_the_world_are_refused():
    _, terrain = ground(3, 2)
    with pytest.raises(AnimatError, match="unknown tile layer 'danger'"):
        terrain.get("danger")
    with pytest.raises(AnimatError, match="outside the world, which is 3 by 2"):
        terrain.set_tile(-0.5, 0, solid=True)
    with pytest.raises(AnimatError, match="whole tiles"):
        ground(2.5, 2, wraps=True, solid=True)
