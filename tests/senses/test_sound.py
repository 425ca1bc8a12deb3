"""Sound, against SciPy's shortest paths."""

import itertools

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from animat import AnimatError, SenseScape, Stimulus
from animat.core.vec import Vec
from animat.core.workers import Workers
from animat.senses import hearing
from animat.senses.distances import mark


def distances(solid, x, y, wrap=False):
    height, width = solid.shape
    edges = {}
    for (row, column), (down, across) in itertools.product(np.argwhere(~solid), np.ndindex(3, 3)):
        r, c = row + down - 1, column + across - 1
        if wrap:
            r, c = r % height, c % width
        if 0 <= r < height and 0 <= c < width and not (solid[r, c] or solid[row, c] or solid[r, column]):
            edges[row * width + column, r * width + c] = np.hypot(r != row, c != column, dtype=float)
    graph = coo_array((list(edges.values()), np.array(list(edges)).T), shape=(solid.size,) * 2)
    return dijkstra(graph.tocsr(), indices=y * width + x).reshape(solid.shape)


def expected(path, age, intensity, decay=1, speed=1, resonance=0.0):
    reached = np.isfinite(path)
    path = np.where(reached, path, 0)
    since = age - np.ceil(path / speed - 1e-9)
    level = intensity - decay * path - decay * (1 - np.float64(resonance)) * since
    return np.where(reached & (since >= 0) & (level >= 1e-4), level, 0)


def run(scape, ticks):
    for _ in range(ticks):
        scape.update()


@pytest.mark.parametrize("seed", range(60))
def test_a_sound_follows_shortest_paths_and_fades_where_it_has_been(seed):
    rng = np.random.default_rng(seed)
    width, height = rng.choice([1, 2, 7, 31, 50, 67], 2)
    x, y, wrap = rng.integers(width), rng.integers(height), seed % 2 == 1
    solid = rng.random((height, width)) < rng.choice([0, 0.02, 0.1, 0.3])
    solid[y, x] = False
    resonance = (rng.random(solid.shape) * 0.9 * rng.integers(2)).astype(np.float32)
    intensity, decay, speed = rng.choice([9, 30, 100]), rng.choice([0, 0.5, 1, 3]), rng.choice([0.7, 1, 4])
    scape = SenseScape(width, height, wrap)
    scape.terrain.update({"solid": solid, "resonance": resonance})
    scape.make_sound(x, y, "bang", intensity, decay=decay, speed=speed)
    path, now = distances(solid, x, y, wrap), 0
    for age in [*range(150), *range(150, 1300, 23)]:
        run(scape, age - now)
        now = age
        wanted = expected(path, age, intensity, decay, speed, resonance)
        np.testing.assert_allclose(scape.grid("sound", "bang"), wanted, rtol=1e-6, atol=1e-6)
        row, column = np.unravel_index(np.argmax(wanted * rng.random(solid.shape)), solid.shape)
        read = sum(each.intensity for each in scape.stimuli_at(column, row))
        assert read == pytest.approx(wanted[row, column], abs=1e-6)
    run(scape, 1000)
    assert scape._state.sound_count == (decay == 0)


def test_a_sound_is_found_where_it_was_made_until_it_has_faded():
    scape = SenseScape(100, 100)
    scape.make_sound(50, 50, "explosion", 100)
    for left in range(99, 0, -1):
        scape.update()
        assert scape.stimuli_at(50, 50) == [Stimulus("sound", "explosion", left, 1)]
    scape.update()
    assert scape.stimuli_at(50, 50) == []


def test_the_louder_of_one_id_counts_and_says_who_made_it():
    scape = SenseScape(30, 10)
    scape.make_sound(5.5, 5.5, "call", 20, maker=7)
    scape.make_sound(15.5, 5.5, "call", 30, maker=8)
    scape.make_sound(10, 0, "bell", 9)
    run(scape, 5)
    bell, call = scape.stimuli_at(10.5, 5.5)
    assert (bell, bell.maker) == (Stimulus("sound", "bell", 4, 1), None)
    assert (call.intensity, call.maker, call.origin, call.direction) == (25, 8, (15.5, 5.5, 0), (1, 0, 0))
    assert scape.grid("sound", "call")[5, 10] == 25


def corridor():
    """A door at (10, 0) between two halves of one row."""
    scape = SenseScape(30, 1)
    scape.make_sound(0, 0, "bang", 100)
    return scape


def test_a_sound_seems_to_come_from_the_doorway():
    scape = SenseScape(12, 12)
    for y in range(11):
        scape.set_tile(5, y, solid=True)
    scape.make_sound(4, 0, "bang", 100)
    run(scape, 11 + 2 + 11)
    (heard,) = scape.stimuli_at(6, 0)
    assert (heard.intensity, heard.direction, heard.origin) == (76, (0, 1, 0), (4, 0, 0))


@pytest.mark.parametrize("watched", [False, True])
@pytest.mark.parametrize(
    ("changes", "heard"),
    [
        ({9: True}, False),
        ({10: True}, True),
        ({14: True}, True),
        ({0: True, 9: False}, True),
        ({0: True, 10: False}, False),
        ({0: True, 15: False}, False),
        ({2: True, 4: False, 11: True, 13: False, 15: True}, True),
    ],
)
def test_a_door_counts_as_the_front_finds_it(changes, heard, watched):
    scape = corridor()
    for age in range(20):
        if age in changes:
            scape.set_tile(10, 0, solid=changes[age])
        scape.update()
        if watched:
            scape.grid("sound", "bang")
    assert scape.grid("sound", "bang")[0].tolist() == [
        80 * (x < 10 or (heard and x <= 20 and not (x == 10 and changes[max(changes)]))) for x in range(30)
    ]
    run(scape, 100)
    assert scape._state.sound_passed.size == 0


@pytest.mark.parametrize("wrap", [False, True])
def test_changes_to_walls_never_alter_what_a_front_has_passed(wrap):
    rng = np.random.default_rng(1)
    scape = SenseScape(45, 40, wrap)
    scape.terrain.set("resonance", 0.999)
    scape.make_sound(20, 20, "bang", 100)
    before = scape.grid("sound", "bang")
    for age in range(1, 25):
        solid = rng.random((40, 45)) < 0.15
        scape.terrain.set("solid", solid)
        scape.update()
        scape.terrain.set("solid", False)
        now = scape.grid("sound", "bang")
        new = (now > 0) & (before == 0)
        np.testing.assert_allclose(now[~new], np.maximum(before[~new] - 0.001, 0), rtol=1e-5)
        assert not (new & solid).any()
        assert new.any()
        assert np.all(np.ceil(100 - now[new] - 1e-4) == age)
        before = now


def test_resonance_elsewhere_does_not_keep_a_sound_alive():
    scape = SenseScape(200, 200)
    scape.set_tile(150, 150, resonance=0.99)
    scape.make_sound(10, 10, "far", 10)
    scape.make_sound(147, 150, "near", 10)
    run(scape, 103)
    assert scape._state.sound_count == 1
    assert scape.stimuli_at(150, 150)[0].intensity == pytest.approx(7 - 100 * 0.01)


def listen(scape, at, before, listener=1):
    hearing.prepare(scape._state, Workers(1), lambda: mark(scape._state, at), 1)
    count = hearing.listen(scape._state, 0, at, before, listener, 0)
    return [float(scape._state.heard[0, i].loudness) for i in range(count)]


@pytest.mark.parametrize("pace", [0, 0.4, 1, 1.25, 3])
@pytest.mark.parametrize("start", [0.5, 1.5, 12.5, 13.5, 14.9])
def test_a_listener_walking_toward_a_sound_hears_it_once(start, pace):
    scape, at, heard = corridor(), Vec(start, 0.5), []
    for _ in range(30):
        before, at = at, Vec(max(0.5, at.x - pace), 0.5)
        scape.update()
        heard += [loudness + int(at.x) for loudness in listen(scape, at, before)]
    assert heard == [100]


@pytest.mark.parametrize("speed", [0.5, 1, 30])
@pytest.mark.parametrize("x", [0, 4])
@pytest.mark.parametrize(("resonance", "times"), [(0, 1), (0.5, 18)])
def test_a_listener_notices_the_arrival_and_echoes_of_a_sound_that_lingers(x, speed, resonance, times):
    scape, at, heard = SenseScape(30, 1), Vec(x + 0.5, 0.5), []
    scape.set_tile(x, 0, resonance=resonance)
    scape.make_sound(0, 0, "bang", 20, speed=speed)
    for _ in range(60):
        scape.update()
        scape.stimuli_at(x, 0)
        heard += listen(scape, at, at)
    assert heard == [(20 - x) * resonance**n for n in range(times)]


def test_an_echo_ends_with_what_lingers():
    scape, at, heard = SenseScape(3, 1), Vec(1.5, 0.5), []
    scape.terrain.set("resonance", 0.5)
    scape.make_sound(0, 0, "thud", 20, decay=10)
    for _ in range(9):
        scape.update()
        heard += listen(scape, at, at)
    assert heard == [10, 5]


@pytest.mark.parametrize(("decay", "speed"), [(0, 1), (0, 1e6), (0.001, 2)])
def test_sounds_that_hardly_fade_do_not_pile_up(decay, speed):
    rng, scape = np.random.default_rng(3), SenseScape(12, 9)
    solid = np.zeros((9, 12), bool)
    solid[:, 5] = solid[2, 7:] = True
    scape.terrain.set("solid", solid)
    places, made = [(0, 0), (4, 8), (6, 0), (11, 8), (9, 1)], []
    paths = [distances(solid, *place) for place in places]
    for tick in range(600):
        at, intensity = rng.integers(5), rng.uniform(5, 6)
        scape.make_sound(*places[at], "hum", intensity, decay, speed)
        made.append((paths[at], 600 - tick, intensity))
        scape.update()
        assert scape._state.sound_count < 100
    wanted = np.max([expected(*each, decay, speed) for each in made], axis=0)
    np.testing.assert_allclose(scape.grid("sound", "hum"), wanted, rtol=1e-6)


def test_a_sound_carries_as_far_as_the_limit_and_is_refused_beyond():
    solid = np.zeros((3, 100_000), bool)
    solid[1, :-1] = True
    scape = SenseScape(100_000, 3)
    scape.terrain.set("solid", solid)
    with pytest.raises(AnimatError, match="150,001 with a decay of 1 would carry more than 150,000 tiles"):
        scape.make_sound(0, 0, "boom", 150_001)
    scape.make_sound(0, 0, "boom", 150_000, speed=1e6)
    scape.update()
    assert scape.grid("sound", "boom")[2, 50_000:50_003].tolist() == [0, 1, 2]
    scape.make_sound(60_000, 0, "hum", 1, decay=0, speed=1e6)
    scape.update()
    assert scape.grid("sound", "hum")[2, 0] == 1
    scape.make_sound(0, 0, "hum", 1, speed=1e6)
    with pytest.raises(AnimatError, match="no decay has wound 150,000 tiles"):
        scape.update()


def test_a_listener_hears_others_over_its_own_call():
    scape, at = SenseScape(9, 9), Vec(4.5, 4.5)
    scape.make_sound(4, 4, "call", 50, maker=1)
    scape.make_sound(5, 4, "call", 10, maker=2)
    assert listen(scape, at, at, 3) == []
    scape.update()
    assert (listen(scape, at, at, 1), listen(scape, at, at, 3)) == ([9], [50])


def test_a_thousand_sounds_are_not_a_thousand_grids():
    scape, rng = SenseScape(1024, 1024), np.random.default_rng(2)
    scape.terrain.set("solid", rng.random((1024, 1024)) < 0.1)
    for number, (x, y) in enumerate(rng.uniform(0, 1024, (1000, 2))):
        scape.make_sound(x, y, str(number), 100)
    heard = 0
    for _ in range(100):
        scape.update()
        heard += len(scape.stimuli_at(500, 500)) + len(scape.stimuli_at(501, 500))
        assert scape._state.nbytes < 4 * 4 * 1024**2
    assert heard > 10
