import numpy as np
import pytest
from grounds import costs_to, drawn, ground

from animat.core.vec import Vec
from animat.space import router
from animat.space.bounds import offset
from animat.space.routes import Way, walk


class Walkers:
    def __init__(self, state, places, goals):
        state.resize(entities=len(places))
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
        way, self.places[row] = walk(self.state, row % 2, row, self.places[row], self.goals[row], speed)
        self.ticks[row] += way == Way.OPEN
        if way == Way.UNREACHABLE:
            self.lost.add(row)
        return way != Way.WAIT

    def finish(self, speed):
        for _ in range(5000):
            if not self.step(speed):
                return
        raise AssertionError("someone never arrived")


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
        assert offset(state, old, new).length <= speed / state.cheapest + 1e-9
    walkers.finish(speed)
    for ticks, cost in zip(walkers.ticks, best, strict=True):
        assert ticks <= (1.3 * cost + 2 * terrain.get("cost").max()) / speed + 1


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
