import math
from itertools import pairwise

import numpy as np
import pytest
from grounds import costs_to, drawn, ground
from scipy.ndimage import label, minimum_filter

from animat.core.jit import Floats, kernel
from animat.core.vec import Vec
from animat.space import router
from animat.space.bounds import offset
from animat.space.lines import sweep
from animat.space.routes import Routes
from animat.space.walking import Way, walk, waypoints


@kernel
def advance(s: Routes, row: int, trip: Floats, speed: float) -> int:
    way, there = walk(s, row % 2, row, Vec(trip[0], trip[1]), Vec(trip[2], trip[3]), speed)
    trip[0], trip[1] = there.x, there.y
    return way


class Walkers:
    def __init__(self, state, places, goals, radius=0):
        state.resize(entities=len(places), ranks=len(places), templates=1, mobilities=2)
        state.entities, state.by_id[:] = len(places), range(len(places))
        state.mobility[0] = radius > 0
        state.girth[1] = max(math.ceil(2 * radius) - 1, 0)
        state.margin[0] = min(radius - state.girth[1] / 2, 0.5 - 2**-10)
        self.state, self.router = state, router.Router(state, 2)
        self.places, self.goals = [Vec(*p) for p in places], [Vec(*g) for g in goals]
        self.ticks, self.lost = [0] * len(places), set()

    def step(self, speed, order=None):
        self.router.prepare()
        rows = [row for row in order or range(len(self.places)) if self.places[row] != self.goals[row]]
        if waiting := [row for row in rows if not self.walk(row, speed)]:
            self.router.serve(np.array(waiting))
            assert all(self.walk(row, speed) for row in waiting)
        return set(rows) - self.lost

    def walk(self, row, speed):
        trip = np.array([*self.places[row][:2], *self.goals[row][:2]], float)
        way = advance(self.state, row, trip, speed)
        self.places[row] = Vec(*trip[:2].tolist())
        self.ticks[row] += way == Way.OPEN
        if way == Way.UNREACHABLE:
            self.lost.add(row)
        return way != Way.WAIT

    def finish(self, speed):
        for _ in range(5000):
            if not self.step(speed):
                return
        raise AssertionError("someone never arrived")

    def lines(self):
        """Each planned route as an array of points, which runs on past the edges of a torus."""
        self.step(0)
        for row in sorted({*range(len(self.places))} - self.lost):
            points = [self.places[row], *waypoints(self.state, row), self.goals[row]]
            steps = [points[0], *(offset(self.state, a, b) for a, b in pairwise(points))]
            yield row, np.cumsum([each[:2] for each in steps], axis=0)


def length(line):
    return np.linalg.norm(np.diff(line, axis=0), axis=1).sum()


def clearance(line, walls, wraps):
    """How near a line comes to any wall."""
    points = np.vstack([np.linspace(a, b, int(8 * math.dist(a, b)) + 2) for a, b in pairwise(line)])
    extent = np.array(walls.shape[::-1])
    tiles = np.floor(points)[:, None].astype(int) + np.mgrid[-2:3, -2:3].reshape(2, -1).T
    is_wall = walls[tuple((tiles % extent).T[::-1])].T & (wraps | (tiles == tiles % extent).all(-1))
    gaps = np.linalg.norm(np.maximum(np.abs(points[:, None] - tiles - 0.5) - 0.5, 0), axis=-1)
    return gaps[is_wall].min(initial=2)


def boulders(rng, width, height, size):
    coarse = rng.random((height // size + 1, width // size + 1)) < rng.uniform(0.05, 0.3)
    return np.kron(coarse, np.ones((size, size), bool))[:height, :width]


def serpentine(width, height):
    walls = np.zeros((height, width), bool)
    walls[1::4, :-1] = walls[3::4, 1:] = True
    return walls


@pytest.fixture
def searches(monkeypatch):
    made, search = [], router.search_map
    monkeypatch.setattr(router, "search_map", lambda *args: made.append(args) or search(*args))
    return made


@pytest.mark.parametrize("seed", range(16))
def test_walkers_arrive_in_good_time_or_are_told_at_once(seed):
    rng, wraps, speed = np.random.default_rng(seed), seed % 2, (0.7, 1, 2.5, 6)[seed // 4]
    width, height = rng.integers(4, 40).item() * (6 if seed % 3 == 0 else 1), rng.integers(4, 30).item()
    walls = rng.random((height, width)) < rng.uniform(0.05, 0.35)
    state, terrain = ground(width, height, wraps, solid=walls)
    if seed % 4 > 1:
        terrain.set("cost", rng.choice([0.5, 1, 1, 4], walls.shape))
    goal, *tiles = rng.choice(np.argwhere(~walls)[:, ::-1], 13)
    places = tiles + rng.choice([0, 0.5, 0.999, rng.random()], (12, 2))
    walkers = Walkers(state, places.tolist(), (goal + rng.choice([0, 0.5, 0.9], (12, 2))).tolist())
    best = costs_to(terrain, goal, wraps)[tuple(np.transpose(tiles)[::-1])]
    before = list(walkers.places)
    walkers.step(speed)
    assert walkers.lost == set(np.flatnonzero(np.isinf(best)))
    for old, new in zip(before, walkers.places, strict=True):
        assert offset(state, old, new).length <= speed / state.cheapest[0] + 1e-9
    walkers.finish(speed)
    for ticks, cost in zip(walkers.ticks, best, strict=True):
        assert ticks <= (1.01 * cost + 2 * terrain.get("cost").max()) / speed + 1


@pytest.mark.parametrize("seed", range(18))
def test_routes_are_as_short_as_paths_and_clear_by_the_radius(seed):
    rng, wraps, radius = np.random.default_rng(seed), bool(seed % 2), (0, 0.25, 0.5)[seed % 3]
    walls = boulders(rng, rng.integers(10, 260), rng.integers(10, 70), rng.integers(1, 5))
    state, terrain = ground(*walls.shape[::-1], wraps, solid=walls)
    starts, goals = rng.choice(np.argwhere(~walls)[:, ::-1], (2, 30)) + 0.5
    walkers = Walkers(state, starts.tolist(), goals.tolist(), radius)
    lines = dict(walkers.lines())
    for row, (start, goal) in enumerate(zip(starts, goals, strict=True)):
        path = terrain.path(start, goal)
        assert (row in lines) == bool(path)
        if path:
            assert length(lines[row]) <= 1.005 * path.length
            assert clearance(lines[row], walls, wraps) > max(radius - 0.002, 0)
    walkers.finish(3)
    assert all(walkers.ticks[row] <= length(line) / 3 + len(line) for row, line in lines.items())


@pytest.mark.parametrize("seed", range(9))
def test_a_wide_body_goes_where_its_square_fits(seed):
    rng, radius = np.random.default_rng(seed), (0.625, 1, 1.25)[seed % 3]
    walls, span = boulders(rng, 150, 40, rng.integers(2, 4)), math.ceil(2 * radius)
    rooms, _ = label(minimum_filter(~walls, span, mode="constant"))
    starts, goals = rng.choice(np.argwhere(rooms)[:, ::-1], (2, 30))
    centers = [(tiles + span % 2 / 2).tolist() for tiles in (starts, goals)]
    walkers = Walkers(ground(150, 40, solid=walls)[0], *centers, radius)
    lines = dict(walkers.lines())
    assert [*lines] == np.flatnonzero(rooms[tuple(starts.T[::-1])] == rooms[tuple(goals.T[::-1])]).tolist()
    assert all(clearance(line, walls, False) > radius - 0.002 for line in lines.values())
    walkers.finish(2)
    assert not walkers.lost & {*lines}


def test_a_route_through_a_gap_is_the_string_pulled_tight():
    walls = np.zeros((60, 100), bool)
    walls[:29, 49:51] = walls[32:, 49:51] = True
    starts = [(x + 0.5, y + 0.5) for x in (5, 35) for y in range(10, 38, 4)]
    walkers = Walkers(ground(100, 60, solid=walls)[0], starts, [(80.5, 15.5)] * len(starts))
    for row, line in walkers.lines():
        x, y = starts[row]
        # The line from the start to the gap's last corner may be caught by one of its first two.
        entry = np.clip(29 + (y - 29) * 2 / (51 - x), 29, 32)
        assert length(line) == pytest.approx(length([(x, y), (49, entry), (51, 29), (80.5, 15.5)]), abs=0.03)


@pytest.mark.parametrize("seed", range(6))
def test_walkers_who_are_pushed_about_arrive_without_searching_again(seed, searches):
    rng, wraps, radius = np.random.default_rng(seed), bool(seed % 2), (0, 0.25, 0.375)[seed % 3]
    walls = boulders(rng, 220, 24, 1 + seed // 2)
    state, _ = ground(220, 24, wraps, solid=walls)
    starts, goals = rng.choice(np.argwhere(~walls)[:, ::-1], (2, 6)) + 0.5
    walkers = Walkers(state, starts.tolist(), goals.tolist(), radius)
    lines, plans = dict(walkers.lines()), len(searches) + state.near_searches.sum()
    while walking := walkers.step(0.5):
        for row in walking:
            assert walkers.ticks[row] < 3 * length(lines[row]) + 20
            if (here := walkers.places[row]) != walkers.goals[row]:
                walkers.places[row] = sweep(state, here, here + Vec(*rng.uniform(-0.4, 0.4, 2).tolist()))
    assert not walkers.lost & {*lines}
    assert len(searches) + state.near_searches.sum() <= plans + 2


def test_a_long_route_takes_one_search_however_little_is_remembered(monkeypatch, searches):
    monkeypatch.setattr(router, "MOST_BYTES_KEPT", 0)
    walkers = Walkers(ground(100, 301, solid=serpentine(100, 301))[0], [(0.5, 0.5)] * 2, [(1, 300), (9, 300)])
    walkers.finish(200)
    assert (len(searches), walkers.lost) == (2, set())


def test_ground_that_keeps_changing_causes_few_searches(searches):
    state, terrain = ground(100, 41, solid=serpentine(100, 41))
    walkers = Walkers(state, [(0.5, 0.5)], [(1, 40)])
    while walkers.step(5):
        terrain.set_tile(50, 38, cost=1 + walkers.ticks[0] % 2)
    assert walkers.ticks[0] > 350 and len(searches) < 30


def test_a_clear_line_is_walked_straight():
    state, _ = drawn("........", "........", "#.......", "##......")
    walkers = Walkers(state, [(1, 0)], [(5, 3)])
    walkers.step(2.5)
    assert walkers.places == [(3, 1.5, 0)]


def test_walkers_go_around_a_swamp_and_take_a_road():
    cost = np.ones((9, 30))
    cost[:7, 10:20], cost[8] = 20, 0.25
    walkers = Walkers(ground(30, 9, cost=cost)[0], [(0.5, 4.5)], [(29.5, 4.5)])
    walkers.finish(1)
    assert walkers.ticks[0] <= 16


def test_a_door_that_closes_turns_a_walker_and_one_that_opens_lets_it_through():
    walls = np.zeros((40, 21), bool)
    walls[1:-1, 10] = True
    state, terrain = ground(21, 40, solid=walls)
    walkers = Walkers(state, [(0.5, 10.5)], [(20.5, 10.5)])
    walkers.step(1)
    assert walkers.places[0].y < 10
    terrain.set_tile(10, 0, solid=True)
    walkers.step(2)
    assert walkers.places[0].y > 11
    terrain.set_tile(10, 11, solid=False)
    walkers.finish(1)
    assert walkers.ticks[0] <= 22


def test_a_walker_that_is_sealed_off_on_the_way_is_told():
    state, terrain = ground(40, 41, solid=serpentine(40, 41))
    walkers = Walkers(state, [(0, 0)], [(0, 40)])
    walkers.step(1)
    terrain.set_tile(5, 40, solid=True)
    terrain.set_tile(0, 39, solid=True)
    walkers.step(1)
    assert walkers.lost == {0}


def test_a_walker_that_was_moved_plans_from_where_it_is():
    state, _ = drawn(".....", "####.", ".....")
    walkers = Walkers(state, [(0.5, 0.5)], [(0.5, 2.5)])
    walkers.step(1)
    walkers.places[0] = Vec(2.5, 2.5)
    walkers.step(1)
    assert walkers.places == [(1.5, 2.5, 0)]


def test_all_who_head_for_one_place_share_one_search(searches):
    walls = serpentine(120, 41)
    state, terrain = ground(400, 41, solid=np.pad(walls, ((0, 0), (0, 280)), constant_values=True))
    walkers = Walkers(state, [(x, 0.5) for x in range(0, 120, 12)], [(3, 40)] * 10)
    for tick in range(12):
        walkers.step(30)
        terrain.set_tile(399, 0, solid=tick % 2)
    walkers.finish(30)
    assert (len(searches), walkers.lost) == (1, set())


@pytest.mark.parametrize("wraps", [False, True])
def test_routes_do_not_depend_on_company_order_or_what_is_remembered(wraps, monkeypatch, searches):
    rng = np.random.default_rng(5)
    walls = rng.random((30, 420)) < 0.12
    places = (rng.choice(np.argwhere(~walls)[:, ::-1], 8) + 0.25).tolist()
    walls[15, 10] = False

    def trails(rows):
        state, terrain = ground(420, 30, wraps, solid=walls)
        walkers = Walkers(state, places, [(10, 15)] * 8)
        found = []
        for tick in range(25):
            walkers.step(7, rows)
            found.append(list(walkers.places))
            if tick % 5 == 4:
                terrain.set_tile(16 * tick, 12, solid=not walls[12, 16 * tick])
        return np.array(found)

    together = trails(range(8))
    assert searches
    monkeypatch.setattr(router, "MOST_BYTES_KEPT", 0)
    assert (trails(range(7, -1, -1)) == together).all()
    for row in range(8):
        assert (trails([row])[:, row] == together[:, row]).all()


def test_a_walker_that_rounding_nudges_against_a_wall_plans_again():
    state, _ = drawn(*["..."] * 6, "..#", "...")
    walkers = Walkers(state, [(2 - 2**-52, 0.5)], [(2, 7.5)])
    walkers.finish(4)
    assert not walkers.lost


def test_on_a_narrow_torus_the_last_leg_goes_the_open_way():
    walkers = Walkers(drawn(".#.", wraps=True)[0], [(0.9, 0.5)], [(2, 0.5)])
    while walkers.step(0.3):
        assert int(walkers.places[0].x) != 1
