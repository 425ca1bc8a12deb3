import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from grounds import drawn, ground
from scipy import ndimage, stats

from animat.core.vec import Vec
from animat.space.lines import CLEARANCE, afford, in_sight, sweep
from animat.space.scatter import free_point


def crosses_a_wall(walls, a, b):
    """In exact arithmetic: whether the line passes through any wall but those at its ends."""
    a, b = ([Fraction(part) for part in point] for point in (a, b))
    times = {Fraction(0), Fraction(1)}
    for start, end in zip(a, b, strict=True):
        low, high = sorted((start, end))
        times |= {(edge - start) / (end - start) for edge in range(math.ceil(low), math.ceil(high))}
    times = sorted(times)
    middles = [(early + late) / 2 for early, late in pairwise(times)]
    tiles = [tuple(math.floor(p + (q - p) * t) for p, q in zip(a, b, strict=True)) for t in middles]
    return any(walls[y % len(walls), x % len(walls[0])] for x, y in tiles[1:-1])


@pytest.mark.parametrize("wraps", [False, True])
def test_sight_matches_exact_geometry(wraps):
    rng, size = np.random.default_rng(1), np.array([23, 14])
    walls = rng.random((14, 23)) < 0.1
    state, _ = ground(23, 14, wraps, blocks_sight=walls)
    for a, b in rng.random((400, 2, 2)) * size:
        nearest = b - np.round((b - a) / size) * size * wraps
        assert in_sight(state, Vec(*a), Vec(*b)) != crosses_a_wall(walls, a, nearest)


@pytest.mark.parametrize("wraps", [False, True])
def test_sight_is_symmetric_through_corners_and_along_edges(wraps):
    rng = np.random.default_rng(2)
    state, _ = ground(12, 8, wraps, solid=rng.random((8, 12)) < 0.2)
    for a, b in (rng.integers((24, 16), size=(3000, 2, 2)) / 2).tolist():
        assert in_sight(state, Vec(*a), Vec(*b)) == in_sight(state, Vec(*b), Vec(*a))


def test_sight_grazes_one_corner_but_does_not_pass_between_two():
    assert in_sight(drawn(".#", "..")[0], Vec(0.5, 0.5), Vec(1.5, 1.5))
    assert not in_sight(drawn(".#", "#.")[0], Vec(0.5, 0.5), Vec(1.5, 1.5))
    assert not in_sight(drawn("#.", ".#")[0], Vec(0.5, 1.5), Vec(1, 0))


def test_a_window_stops_feet_and_tall_grass_stops_sight():
    state, terrain = ground(3, 2)
    terrain.set_tile(1, 0, solid=True, blocks_sight=False)
    terrain.set_tile(1, 1, blocks_sight=True)
    assert [in_sight(state, Vec(0, y), Vec(2, y)) for y in (0, 1)] == [True, False]
    assert [sweep(state, Vec(0, y), Vec(2, y)).x for y in (0, 1)] == [1 - CLEARANCE, 2]


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize("speed", [0.5, 1, 7, 1e9])
def test_no_step_enters_a_wall_or_leaves_its_enclosure(wraps, speed):
    rng = np.random.default_rng(3)
    walls = rng.random((17, 21)) < 0.35
    walls[9, :] = walls[:, 9] = True
    rooms = np.roll(ndimage.label(~np.roll(walls, (-9 * wraps,) * 2, (0, 1)))[0], (9 * wraps,) * 2, (0, 1))
    state, _ = ground(21, 17, wraps, solid=walls)
    for y, x in np.argwhere(~walls).tolist():
        here = Vec(x, y)
        for step in [*rng.integers(-2, 3, (6, 2)) * speed, *rng.normal(0, speed, (6, 2)), (-1e-17, -1e-16)]:
            here = sweep(state, here, here + Vec(*step))
            assert min(here) >= 0
            assert rooms[int(here.y), int(here.x)] == rooms[y, x]


def test_a_step_slides_along_a_wall_and_is_exact_in_the_open():
    state, _ = drawn("..#", "..#", "..#", wraps=True)
    assert sweep(state, Vec(1.5, 0.5), Vec(3.5, 2.25, 4)) == (2 - CLEARANCE, 2.25, 4)
    assert sweep(state, Vec(0.3, 0.1), Vec(1.7, 2.9)) == (1.7, 2.9, 0)
    assert sweep(state, Vec(0, 0.5), Vec(-1, -0.25)) == (0, 2.75, 0)


@pytest.mark.parametrize("hair", [1e-300, 1e-17, 1.8e-16, 9e-16, 2e-15, 1e-9])
@pytest.mark.parametrize("start", [0, 0.5, 9.5])
@pytest.mark.parametrize("laps", [0, 1])
def test_a_distant_wall_changes_no_step_across_a_seam(hair, start, laps):
    (open_, _), (walled, terrain) = ground(10, 10, True), ground(10, 10, True)
    terrain.set_tile(4, 8, solid=True)
    for end in (10 * laps - hair, 10 * laps + hair, -1 - hair):
        for a, b in ((Vec(start, 5), Vec(end, 4)), (Vec(5, start), Vec(6, end))):
            here, there = sweep(open_, a, b), sweep(walled, a, b)
            assert tuple(there) == pytest.approx(tuple(here), abs=1e-14)
            assert (int(there.x), int(there.y)) == (int(here.x), int(here.y))


def test_a_walk_along_a_seam_keeps_to_its_column():
    state, _ = drawn("...#", "....", "....", wraps=True)
    assert sweep(state, Vec(0, 1.5), Vec(math.cos(1.5 * math.pi), 0.5)) == (0, 0.5, 0)


def test_effort_buys_less_distance_on_costly_ground():
    state, _ = ground(4, 1, cost=[[1, 4, 0.5, 1]])
    assert afford(state, Vec(0.5, 0.5), Vec(3, 0), 2.5) == pytest.approx((1 / 3, 0))
    assert afford(state, Vec(3.5, 0.5), Vec(-3, 0), 6) == pytest.approx((1, 0.5))
    assert afford(ground(9, 9)[0], Vec(), Vec(3, 4), 1) == (0.2, 0)


@pytest.mark.parametrize("rows", [("....", ".#.."), ("####", ".##.")])
def test_scatter_is_uniform_over_free_ground(rows):
    state, terrain = drawn(*rows)
    points = np.array([free_point(state, key, Vec(0.5, 0), Vec(4, 2))[1] for key in range(3000)])
    counts = np.histogram2d(points[:, 1], points[:, 0], (2, 8), ((0, 2), (0, 4)))[0]
    free = ~terrain.get("solid").repeat(2, axis=1) & (np.arange(8) > 0)
    assert counts[free].sum() == 3000
    assert stats.chisquare(counts[free]).pvalue > 0.001


def test_scatter_says_when_there_is_no_free_ground():
    assert not free_point(drawn("##.")[0], 1, Vec(), Vec(2, 1))[0]
