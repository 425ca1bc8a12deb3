import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from grounds import costs_to, drawn, ground

from animat.core.errors import AnimatError

MOVING_AI = Path(__file__).parents[3] / "shared" / "data" / "movingai"


@pytest.mark.skipif(not MOVING_AI.exists(), reason="../shared/data/movingai is absent")
def test_every_moving_ai_length_matches():
    rows = (MOVING_AI / "random-32-32-10.map").read_text().splitlines()[4:]
    _, terrain = drawn(*(row.replace("@", "#") for row in rows))
    problems = np.loadtxt(MOVING_AI / "random-32-32-10-random-1.scen", skiprows=1, usecols=range(4, 9))
    assert len(problems) == 461
    for x, y, goal_x, goal_y, length in problems:
        assert terrain.path((x, y), (goal_x, goal_y)).length == pytest.approx(length, abs=1e-6)


@pytest.mark.parametrize("seed", range(24))
def test_paths_are_the_cheapest_as_the_map_changes(seed):
    rng, wraps = np.random.default_rng(seed), seed % 2
    width, height = rng.integers(1, 75, 2).tolist()
    _, terrain = ground(width, height, wraps, solid=rng.random((height, width)) < rng.uniform(0, 0.45))
    if seed % 3 == 0:
        terrain.set("cost", rng.choice([0.3, 1, 1, 7.5], (height, width)))
    for _ in range(3):
        goal = tuple(rng.integers((width, height)).tolist())
        expected = costs_to(terrain, goal, wraps)
        for x, y in rng.integers((width, height), size=(25, 2)).tolist():
            path = terrain.path((x, y), goal)
            assert path.cost == pytest.approx(expected[y, x])
            if path:
                assert path.tiles[[0, -1]].tolist() == [[x, y], [*goal]]
                steps = [(a[0] != b[0]) + (a[1] != b[1]) for a, b in pairwise(path.tiles.tolist())]
                assert path.length == pytest.approx(sum(map(math.sqrt, steps)))
        for x, y in rng.integers((width, height), size=(4, 2)):
            terrain.set_tile(x, y, solid=rng.random() < 0.5, cost=1 if seed % 3 else rng.choice([0.1, 3]))


def test_a_door_on_the_edge_of_a_patch_opens_and_closes_a_way():
    walls = np.zeros((70, 70), bool)
    walls[:, 32] = True
    _, terrain = ground(70, 70, solid=walls)
    for is_open in (False, True, False, True):
        terrain.set_tile(32, 63, solid=not is_open)
        assert terrain.path((0, 63), (69, 63)).length == (69 if is_open else math.inf)


def test_walls_that_meet_at_a_corner_leave_no_way():
    path = drawn(".#", "#.")[1].path((0, 0), (1, 1))
    assert not path
    assert (len(path.tiles), path.length, repr(path)) == (0, math.inf, "Path(unreachable)")


def test_a_world_without_terrain_has_paths_too():
    _, terrain = ground(40, 9)
    assert terrain.path((0.5, 0.9, 0), (30, 4)).length == pytest.approx(26 + 4 * math.sqrt(2))
    assert terrain.path((3, 3), (3, 3)).tiles.tolist() == [[3, 3]]
    terrain.set_tile(1, 0, solid=True)
    assert terrain.path((0, 0), (2, 0)).length == 4


def test_a_search_that_outgrows_its_frontier_starts_over():
    cost = np.where(np.random.default_rng(0).random((150, 150)) < 0.5, 1e5, 1.0)
    cost[0, 0] = 1e6
    state, terrain = ground(150, 150, cost=cost)
    assert terrain.path((0, 0), (75, 75)).cost == pytest.approx(costs_to(terrain, (75, 75), False)[0, 0])
    assert state.sizes["frontier_slots"] > 2 * 16 * 300


@pytest.mark.parametrize("place", [(-1, 0), (0, 9), (math.nan, 0), "ab", 3, (1,), None])
def test_a_bad_place_is_refused(place):
    with pytest.raises(AnimatError):
        ground(5, 9)[1].path(place, (0, 0))
