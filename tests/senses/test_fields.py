"""Scent and pheromone, against physics and a plain NumPy model."""

import numpy as np
import pytest

from animat import SenseScape, Stimulus


def run(scape, ticks):
    for _ in range(ticks):
        scape.update()


def fill(scape, stimulus, values):
    ys, xs = np.indices(values.shape).reshape(2, -1)
    scape.apply_stimuli(np.column_stack([xs, ys]), stimulus, intensity=values.ravel())


def rough(seed, width, height, wrap, wind):
    rng = np.random.default_rng(seed)
    shape = (height, width)
    scape = SenseScape(width, height, wrap)
    scape.terrain.update(
        {
            "solid": rng.random(shape) < 0.15,
            "draft": rng.random(shape) * wind,
            "draft_direction": rng.random(shape) * 360,
            "resonance": rng.random(shape) * 0.9,
        }
    )
    return scape


def carried(scape, level, diffusivity):
    """One tick's motion on the whole grid in float64, as each tile's gifts to its neighbors."""
    free, angle = ~scape.terrain.get("solid"), np.radians(scape.terrain.get("draft_direction"), dtype=float)
    u, v = (scape.terrain.get("draft") * part(angle) for part in (np.cos, np.sin))
    steps = int(
        np.ceil((np.maximum(abs(u), 2 * diffusivity) + np.maximum(abs(v), 2 * diffusivity)).max() / 0.8)
    )
    level = level * free
    for _ in range(steps):
        before = level.copy()
        for axis, shift, wind in ((1, 1, u), (1, -1, -u), (0, 1, v), (0, -1, -v)):
            gift = before * np.max([diffusivity + wind / 2, wind, 0 * wind], 0) / steps
            gift *= np.roll(free, -shift, axis)
            if not scape._state.wraps:
                np.moveaxis(gift, axis, 0)[-1 if shift > 0 else 0] = 0
            level = level - gift + np.roll(gift, shift, axis)
    return level


def model(scape, level, weight, decay=0.0, half_life=None):
    level, weight = carried(scape, level, 0.1), carried(scape, weight, 0.1)
    lost = decay * weight + (level * (1 - 0.5 ** (1 / half_life)) if half_life else 0)
    level = np.maximum(0, level - lost * (1 - scape.terrain.get("resonance")))
    return level, weight * (level > 0)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 40), (33, 2), (32, 64), (97, 45)])
@pytest.mark.parametrize(("wind", "fading"), [(0, {}), (0.5, {"half_life": 7}), (3, {"decay": 0.2})])
def test_scent_matches_the_model_while_the_tiles_change(width, height, wrap, wind, fading):
    scape, rng = rough(width, width, height, wrap, wind), np.random.default_rng(1)
    expected, weight = np.zeros((2, height, width))
    for tick in range(30):
        x, y = rng.integers(width), rng.integers(height)
        scape.apply_stimulus(x, y, Stimulus("scent", "smoke", 10, floor=0, **fading))
        if not scape.terrain.tile(x, y)["solid"]:
            weight[y, x] = np.average([weight[y, x], 1], weights=[expected[y, x], 10])
            expected[y, x] += 10
        if tick % 4 == 0:
            scape.set_tile(x, rng.integers(height), solid=tick % 8 == 0, draft=wind / 2)
        if tick == 20:
            scape.terrain.update({"draft": wind, "draft_direction": 200, "resonance": 0.5})
        scape.update()
        expected, weight = model(scape, expected, weight, **fading)
        np.testing.assert_allclose(scape.grid("scent", "smoke"), expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("type", ["scent", "pheromone"])
@pytest.mark.parametrize(("wind", "resonance"), [(0, 0), (0.5, 0), (2.5, 0), (0.5, 0.5)])
def test_a_puff_loses_its_decay_in_all_however_it_spreads(type, wind, resonance):
    scape = SenseScape(70, 70, wrap=True)
    scape.terrain.update({"draft": wind, "draft_direction": 20, "resonance": resonance})
    scape.set_tile(33, 31, solid=True)
    scape.apply_stimulus(30, 30, Stimulus(type, "musk", 50, 1, diffusivity=0.1, floor=1e-7))
    for tick in range(1, 102):
        scape.update()
        left = max(0, 50 - tick * (1 - resonance))
        assert scape.grid(type, "musk").sum(dtype=float) == pytest.approx(left, abs=2e-3)
    scape.update()
    assert scape._state.chunk_key.sum() == 0


def test_a_puff_with_a_decay_is_a_fainter_copy_of_one_without():
    scape = SenseScape(99, 99)
    scape.terrain.update({"draft": 0.5, "draft_direction": "east"})
    scape.apply_stimulus(30, 30, Stimulus("scent", "musk", 50, 1))
    scape.apply_stimulus(30, 30, Stimulus("scent", "lasting", 50))
    scape.update()
    assert scape.grid("scent", "musk").sum() == pytest.approx(49)
    run(scape, 29)
    musk = scape.grid("scent", "musk")
    np.testing.assert_allclose(musk, scape.grid("scent", "lasting") * 20 / 50, atol=1e-3)
    assert musk[30, 45] == musk.max() > 0.4


def test_puffs_fade_each_by_itself_and_a_trace_does_not_eat_a_cloud():
    scape = SenseScape(90, 40)
    scape.apply_stimuli([(20, 20), (70, 20)], Stimulus("scent", "musk", 1, 1, floor=0), intensity=[500, 30])
    run(scape, 10)
    scape.apply_stimulus(20, 20, Stimulus("scent", "musk", 0.001))
    run(scape, 10)
    assert [half.sum() for half in np.hsplit(scape.grid("scent", "musk"), 2)] == pytest.approx(
        [480, 10], 1e-4
    )


def test_a_steady_source_with_a_decay_levels_off():
    scape, totals = SenseScape(80, 80), []
    for _ in range(600):
        scape.apply_stimulus(40, 40, Stimulus("scent", "musk", 10, 1))
        scape.update()
        totals.append(scape.grid("scent", "musk").sum())
    assert totals[-1] == pytest.approx(totals[-100], rel=1e-3)
    assert scape.stimuli_at(43, 40)


def test_pheromone_stays_adds_up_ignores_wind_and_fades():
    scape = SenseScape(100, 60)
    scape.terrain.set("draft", 2)
    for amount in (20, 30):
        scape.apply_stimulus(30, 10, Stimulus("pheromone", "trail", amount, decay=1))
    for left in range(49, 0, -1):
        scape.update()
        assert scape.stimuli_at(30, 10) == [Stimulus("pheromone", "trail", left, 1)]
        assert np.count_nonzero(scape.grid("pheromone", "trail")) == 1
    scape.update()
    assert scape.stimuli_at(30, 10) == []


def test_pheromone_can_spread_and_still_ignores_wind():
    scape = SenseScape(63, 63)
    scape.terrain.set("draft", 2)
    scape.apply_stimulus(31, 31, Stimulus("pheromone", "trail", 1, diffusivity=0.01))
    run(scape, 100)
    center, covariance = moments(scape.grid("pheromone", "trail"))
    np.testing.assert_allclose([*center, *covariance.diagonal()], [31, 31, 2, 2], rtol=1e-4)


@pytest.mark.parametrize("type", ["scent", "pheromone"])
def test_resonance_scales_decay(type):
    scape = SenseScape(3, 1)
    scape.set_tile(2, 0, resonance=0.75)
    scape.apply_stimuli([(0, 0), (2, 0)], Stimulus(type, "linear", 50, decay=2, diffusivity=0))
    scape.apply_stimuli([(0, 0), (2, 0)], Stimulus(type, "halving", 64, half_life=1, diffusivity=0))
    run(scape, 2)
    assert scape.grid(type, "linear").tolist() == [[46, 0, 49]]
    assert scape.grid(type, "halving").tolist() == [[16, 0, 49]]


def test_only_a_decaying_channel_has_a_floor():
    scape = SenseScape(5, 5)
    scape.apply_stimulus(2, 2, Stimulus("scent", "faint", 1e-20))
    scape.apply_stimulus(2, 2, Stimulus("pheromone", "brief", 8, half_life=1, floor=1))
    run(scape, 3)
    assert scape.grid("pheromone", "brief").sum() == 1
    scape.update()
    assert scape.grid("pheromone", "brief").sum() == 0
    assert scape.grid("scent", "faint").sum() * 1e20 == pytest.approx(1)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize(("wind", "even"), [(0, True), (0.3, True), (0.7, False), (2.5, True), (2.5, False)])
def test_a_closed_world_conserves_scent(wind, even, wrap):
    scape = rough(2, 37, 20, wrap, wind)
    if even:
        scape.terrain.update({"draft": wind, "draft_direction": 25})
    fill(scape, Stimulus("scent", "smoke", 1), np.random.default_rng(3).random((20, 37)) ** 20)
    total = scape.grid("scent", "smoke").sum(dtype=float)
    run(scape, 20_000)
    assert scape.grid("scent", "smoke").sum(dtype=float) == pytest.approx(total, rel=1e-3)
    assert scape._state.chunk_level.min() == 0


def moments(grid):
    ys, xs = np.indices(grid.shape).reshape(2, -1)
    return np.average([xs, ys], 1, grid.ravel()), np.cov([xs, ys], aweights=grid.ravel(), bias=True)


@pytest.mark.parametrize("speed", [0.1, 0.3, 2.5])
@pytest.mark.parametrize(("name", "way"), [("east", (1, 0)), ("north", (0, -1)), ("southwest", (-1, 1))])
def test_a_puff_moves_with_the_wind_and_widens_linearly(name, way, speed):
    scape, way = SenseScape(301, 301), np.array(way) / np.hypot(*way)
    scape.terrain.update({"draft": speed, "draft_direction": name})
    scape.apply_stimulus(150, 150, Stimulus("scent", "puff", 1000))
    across, growth = np.array([-way[1], way[0]]), []
    for ticks in (10, 20, 30):
        run(scape, 10)
        center, covariance = moments(scape.grid("scent", "puff"))
        np.testing.assert_allclose(center, 150 + way * speed * ticks, atol=1e-3)
        growth.append(across @ covariance @ across / ticks)
    np.testing.assert_allclose(growth, 2 * max(0.1, speed * abs(way).min() / 2), rtol=1e-3)


@pytest.mark.parametrize(("name", "way", "error"), [("east", (1, 0), 0.05), ("southeast", (1, 1), 0.06)])
def test_a_steady_source_makes_a_gaussian_plume(name, way, error):
    scape = SenseScape(140, 140)
    scape.terrain.update({"draft": 0.3, "draft_direction": name})
    for _ in range(400):
        scape.apply_stimulus(30, 30, Stimulus("scent", "smoke", 5))
        scape.update()
    steps = np.array([n for n in range(41) if 5 <= n * np.hypot(*way) <= 40])
    found = scape.grid("scent", "smoke")[30 + steps * way[1], 30 + steps * way[0]]
    np.testing.assert_allclose(found, 5 / np.sqrt(4 * np.pi * 0.1 * 0.3 * steps * np.hypot(*way)), rtol=error)


@pytest.mark.parametrize("turn", [np.fliplr, np.flipud, np.transpose])
@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("fading", [{"half_life": 20}, {"decay": 0.002}])
def test_a_mirrored_world_gives_the_mirrored_field_exactly(turn, wrap, fading):
    rng = np.random.default_rng(4)
    solid, start = rng.random((50, 70)) < 0.2, rng.random((50, 70)) ** 50
    strength, degrees = rng.random((50, 70)), 90 * rng.integers(4, size=(50, 70))
    mirrored = {np.fliplr: 180 - degrees, np.flipud: -degrees, np.transpose: 90 - degrees}[turn] % 360
    grids = []
    for view, directions in ((np.asarray, degrees), (turn, mirrored)):
        scape = SenseScape(*view(solid).shape[::-1], wrap)
        scape.terrain.update(
            {"solid": view(solid), "draft": view(strength), "draft_direction": view(directions)}
        )
        fill(scape, Stimulus("scent", "smoke", 1, **fading), view(start))
        run(scape, 40)
        grids.append(scape.grid("scent", "smoke"))
    assert grids[0].any()
    assert np.array_equal(turn(grids[0]), grids[1])


def test_a_gradient_points_uphill_and_walls_do_not_repel():
    scape = SenseScape(40, 3)
    fill(scape, Stimulus("pheromone", "ramp", 1), np.tile(np.arange(40.0) * 2, (3, 1)))
    scape.set_tile(31, 0, solid=True)
    assert scape.gradient(31.5, 1.5, "pheromone", "ramp") == (2, 0, 0)
    assert scape.gradient(39, 2, "pheromone", "ramp") == (1, 0, 0)
    assert scape.gradient(31, 0, "pheromone", "ramp") == scape.gradient(5, 1, "scent", "none") == (0, 0, 0)


def test_memory_follows_the_active_area():
    scape = SenseScape(3300, 3300)
    scape.update()
    assert scape._state.nbytes < 10_000
    scape.apply_stimuli(
        np.random.default_rng(5).uniform(0, 3300, (200, 2)), Stimulus("scent", "a", 1, half_life=2)
    )
    run(scape, 5)
    assert 200 * 4000 < scape._state.nbytes < 200 * 30_000
    run(scape, 30)
    assert scape._state.nbytes < 100_000
