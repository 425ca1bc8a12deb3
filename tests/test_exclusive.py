"""Templates whose members never share a tile."""

from collections import Counter

import numpy as np
import pytest
from worlds import make, reloaded, shuffle_rows

import animat
from animat import AnimatError

CELL = {"exclusive": True, "speed": 1}


def grid(function, population, order=None, size=(12, 9), **rest):
    phases = [{"who": "A", "mind": function.name, "order": order}]
    return make({"A": CELL, "B": {}}, population, size, [function], phases=phases, **rest)


def tiles(world):
    places = world.positions("A")[:, :2]
    assert (places % 1 == 0.5).all() and len(np.unique(places, axis=0)) == len(places)
    return places.astype(int)


@animat.behavior
def mill(me):
    way = me.randint(0, 6)
    if way == 0:
        me.step_to(me.choice(me.tiles_around()))
    elif way == 1:
        me.jump_to(me.random_tile())
    elif way == 2:
        me.forward(1.5)
    elif way == 3:
        me.go_to((me.uniform(0, 12), me.uniform(0, 9)))
    elif way == 4:
        me.reproduce()
    elif way == 5:
        me.spawn("A")
    else:
        me.die()


@pytest.mark.parametrize("order", [None, "random"])
def test_no_way_of_moving_or_breeding_puts_two_on_one_tile(order):
    world = grid(mill, {"all": {"template": "A", "count": 30}, "rest": {"template": "B", "count": 99}}, order)
    twin = reloaded(world, behaviors=[mill], threads=2)
    for tick in range(60):
        shuffle_rows(twin, np.random.default_rng(tick))
        world.step()
        twin.step()
        assert 30 <= len(tiles(world)) <= 108 or tick < 5
    assert world.digest() == twin.digest()


@animat.behavior
def rush(me):
    me.step_to(me.tile_at(me.position + me.heading))


def test_those_who_want_one_tile_draw_lots_and_a_queue_moves_up():
    queue = {f"w{x}": {"template": "A", "at": [x, 0], "facing": 0} for x in range(3)}
    population, winners = queue | {"east": {"template": "A", "at": [4, 0], "facing": 180}}, Counter()
    for seed in range(100):
        world = grid(rush, population, seed=seed)
        world.step()
        winners[tuple(tiles(world)[:, 0])] += 1
    assert winners.keys() == {(1, 2, 3, 4), (0, 1, 2, 3)} and min(winners.values()) > 35


@animat.behavior
def relocate(me):
    me.jump_to(me.random_tile(empty=True))


def test_the_last_empty_tile_is_found_and_a_full_grid_is_an_error():
    world = grid(relocate, {"all": {"template": "A", "count": 107}}, "id")
    before = tiles(world)
    world.step()
    assert (tiles(world)[1:] == before[:-1]).all()
    world.spawn("A")
    digest = world.digest()
    for refused, cause in [
        (lambda: world.spawn("A"), "exclusive needs 1 free tiles, and there are 0"),
        (lambda: world.spawn("A", at=(3, 4)), r"can't share the tile \(3, 4\)"),
        (lambda: world[1].place(world[2].position), "can't share the tile"),
    ]:
        with pytest.raises(AnimatError, match=cause):
            refused()
        assert world.digest() == digest
    before = tiles(world)
    with pytest.raises(AnimatError, match=r"test_exclusive.py:\d+: relocate failed .* no tile is empty"):
        world.step()
    assert (tiles(world) == before).all()


def test_scattering_leaves_the_tiles_that_later_entries_name():
    world = grid(rush, {"all": {"template": "A", "count": 107}, "last": {"template": "A", "at": [3, 4]}})
    assert tiles(world)[-1].tolist() == [3, 4]


@pytest.mark.parametrize("wrap", [False, True])
def test_those_who_are_walled_in_go_to_tiles_of_their_own(wrap):
    world = make({"A": CELL}, {"all": {"template": "A", "count": 45}}, (12, 9), wrap=wrap)
    before, walls = tiles(world), np.zeros((9, 12), bool)
    walls[:, :7] = True
    world.terrain.set("solid", walls)
    after, stayed = tiles(world), before[:, 0] >= 7
    assert (after[:, 0] >= 7).all() and (after[stayed] == before[stayed]).all()
    world.terrain.set_tile(7, 0, solid=True)
    assert (tiles(world) == after).all()  # with no tile left, it stays
