"""The published results of docs/validation.md. Each bound leaves room for any other set of seeds."""

import math
import random
import runpy
from collections import Counter, defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

import animat

lab = SimpleNamespace(**runpy.run_path(str(Path(__file__).parent.parent / "benchmarks" / "validation.py")))


def test_one_of_two_equal_branches_takes_most_traffic_and_either_may():
    shares = lab.north_shares(False, range(40))
    assert np.mean(abs(shares - 0.5) > 0.2) > 0.55
    assert 0.22 < np.mean(shares > 0.5) < 0.78
    assert ks_2samp(shares, lab.north_shares_on_paper(False, 1000)).pvalue > 1e-4


def test_the_short_branch_wins_in_most_colonies():
    shares = lab.north_shares(True, range(60))
    assert np.mean(shares > 0.5) > 0.55
    assert ks_2samp(shares, lab.north_shares_on_paper(True, 1000)).pvalue > 1e-4


@pytest.mark.parametrize("detour", [False, True])
def test_an_ant_walks_a_branch_in_its_time_and_marks_each_tile_once(detour):
    lone = {"params.detour": detour, "params.leaving": 1, "population.colony.count": 1}
    taken = set()
    for seed in range(16):
        world = animat.load("double_bridge", seed=seed, overrides=lone)
        while world.positions("Ant")[0, 0] < 21:
            world.step()
        south = world.values("Ant", "went_south")[0]
        assert world.tick == 6 + (40 if south and detour else 20)
        trail = world.senses.grid("pheromone", "trail")
        assert trail.max() == 1 and trail[:, 3:].sum() == world.tick - 1
        taken.add(south)
    assert taken == {0, 1}


def test_a_vicsek_step_without_noise_equals_numpy():
    world = animat.load("vicsek", overrides={"params.noise": 0})
    places, ways = world.positions()[:, :2] @ [1, 1j], np.exp(1j * np.radians(world.values(None, "angle")))
    apart = places[None] - places[:, None]
    near = np.hypot((apart.real + 5) % 10 - 5, (apart.imag + 5) % 10 - 5) <= 1
    world.step()
    moved = places + 0.03 * ways
    np.testing.assert_allclose(world.values(None, "angle"), np.angle(near @ ways, deg=True), atol=1e-9)
    np.testing.assert_allclose(world.positions()[:, :2], np.c_[moved.real, moved.imag] % 10, atol=1e-12)


@pytest.mark.parametrize("count", [40, 400])
def test_vicsek_order_falls_from_one_to_that_of_chance(count):
    low, middle, full = (lab.orders(count, noise, range(4)).mean() for noise in (6, 150, 360))
    assert low > 0.98 and 0.5 < middle < 0.8
    assert full == pytest.approx(0.886 / math.sqrt(count), rel=0.15)


def test_fish_that_keep_score_match_their_feeders():
    assert 3 < lab.rich_to_poor(lab.runs("ideal_free", range(4), {})) < 5
    assert 0.6 < lab.rich_to_poor(lab.runs("ideal_free", range(2), {"params.east_every": 20})) < 1.6


@pytest.mark.parametrize("demand", [0.5, 0.65, 0.8, 1, 2])
def test_stock_minds_match_their_patches(demand):
    assert 3 < lab.rich_to_poor(lab.runs("two_patches", range(6), {"params.appetite": 0.0048 * demand})) < 5


def wolves_and_sheep_one_by_one(seed, ticks):
    """The model in plain Python, in which each animal takes its whole turn alone."""
    draw = random.Random(seed)

    def herd(count, gain):
        place = lambda: complex(draw.uniform(0, 51), draw.uniform(0, 51))  # noqa: E731
        return [[place(), draw.randrange(360), draw.randrange(2 * gain)] for _ in range(count)]

    def forward(animal):
        animal[0] += complex(math.cos(math.radians(animal[1])), math.sin(math.radians(animal[1])))
        return animal

    def tile(animal):
        return math.floor(animal[0].real) % 51, math.floor(animal[0].imag) % 51

    def turns(animals, meal, fertility):
        living = []
        for animal in draw.sample(animals, len(animals)):
            animal[1] += draw.randrange(50) - draw.randrange(50)
            animal[2] += meal(tile(forward(animal))) - 1
            if animal[2] >= 0:
                living.append(animal)
                if draw.random() < fertility:
                    animal[2] /= 2
                    living.append(forward([animal[0], draw.uniform(0, 360), animal[2]]))
        return living

    def graze(at):
        if at in countdown:
            return 0
        countdown[at] = 30
        return 4

    def hunt(at):
        return 20 if pens[at] and pens[at].pop(draw.randrange(len(pens[at]))) else 0

    countdown = {(x, y): draw.randrange(30) for x in range(51) for y in range(51) if draw.random() < 0.5}
    sheep, wolves, counts = herd(100, 4), herd(50, 20), []
    for _ in range(ticks):
        pens = defaultdict(list)
        for each in turns(sheep, graze, 0.04):
            pens[tile(each)].append(each)
        wolves = turns(wolves, hunt, 0.05)
        sheep = [each for pen in pens.values() for each in pen]
        countdown = {at: left - 1 for at, left in countdown.items() if left > 0}
        counts.append((len(sheep), len(wolves)))
    return np.array(counts)


def test_with_regrowing_grass_both_last_in_the_numbers_that_the_rules_give():
    lasting = [each for each in lab.runs("wolf_sheep_netlogo", range(6), {}) if lab.fate(each) == "both last"]
    assert len(lasting) >= 5 and all(each.index[-1] == 2000 for each in lasting)
    means = pd.concat(each.loc[500:] for each in lasting)[["Sheep", "Wolf"]].mean()
    np.testing.assert_allclose(means, wolves_and_sheep_one_by_one(0, 3000)[500:].mean(axis=0), rtol=0.06)


def test_with_unlimited_grass_both_die_out_or_the_sheep_take_over():
    fates = Counter(
        map(lab.fate, lab.runs("wolf_sheep_netlogo", range(16), {"params.unlimited_grass": True}))
    )
    assert fates.keys() == {"both die out", "sheep pass 30,000"}
