import math

import numpy as np
import pytest
from worlds import make, reloaded

import animat
from animat import AnimatError, Vec
from animat.steering import arrive, flee, pursue, separate


@animat.behavior
def act(me):
    job, other = me.traits.job, me.nearest()
    if job == "drift":
        me.go_to((15.5, 5.5))
        me.steer((0, 0.25))
        me.steer((0, 0.25))
        me.face((-1, 0))
    elif job == "near":
        me.go_to((15.5, 5.5), within=2)
    elif job == "both":
        me.go_to((15.5, 5.5))
        me.move((0, 0))
    elif job == "rethink":
        me.go_to((15.5, 5.5))
        me.stop()
        me.move((0, 1))
    elif job == "cross":
        me.move((0, 0.6))
    elif job == "arrive":
        me.move(arrive(me, (15.5, 5.5), 4))
    elif job == "separate":
        me.steer(separate(me, me.seen(), 2))
    elif job == "flee" and other is not None:
        me.move(flee(me, other))
    elif job == "pursue" and other is not None:
        me.move(pursue(me, other))


JOBS = ["idle", "drift", "near", "both", "rethink", "cross", "arrive", "separate", "flee", "pursue"]


def field(*jobs, walled=False, **template):
    """One unit for each (job, x, y)."""
    unit = {"speed": 1, "senses": {"sight": 20}, "traits": {"job": {"one_of": JOBS}}, "mind": "act"}
    units = {
        f"u{n}": {"template": "Unit", "at": at, "traits": {"job": job}} for n, (job, *at) in enumerate(jobs)
    }
    world = make({"Unit": unit | template}, units, size=(30, 30), behaviors=[act])
    if walled:
        world.terrain.set_tile(29, 29, solid=True)
    return world, *(world[name] for name in units)


@pytest.mark.parametrize("walled", [False, True])
def test_pushes_add_to_a_walk_and_the_sum_is_cut_to_speed(walled):
    world, unit = field(("drift", 2.5, 5.5), walled=walled)
    world.step()
    assert np.allclose(unit.position, Vec(2.5, 5.5) + Vec(1, 0.5).unit())
    assert np.allclose(unit.velocity, Vec(1, 0.5).unit()) and unit.busy and unit.heading == Vec(-1)
    world.step(30)
    assert unit.outcome.done and (unit.position - Vec(15.5, 5.5)).length <= 0.5


def test_an_order_to_steer_lasts_one_tick_survives_a_save_and_stops_at_walls():
    world, unit = field(("idle", 2.5, 5.5))
    world.terrain.set_tile(2, 6, solid=True)
    unit.steer((0, 5))
    twin = reloaded(world, behaviors=[act])
    world.step()
    assert 5.99 < unit.position.y < 6
    world.step()
    twin.step(2)
    assert not unit.velocity and twin.digest() == world.digest()


@pytest.mark.parametrize("walled", [False, True])
def test_a_walk_ends_as_soon_as_it_is_within_the_distance(walled):
    world, unit, ordered = field(("near", 2.2, 5.5), ("idle", 15.5, 20), walled=walled)
    ordered.go_to((15.5, 5.5), within=3.3)
    outcomes = world.on("outcome")
    world.step(15)
    for each, within in (unit, 2), (ordered, 3.3):
        assert each.outcome.done and within - 1e-5 < (each.position - Vec(15.5, 5.5)).length <= within
    assert {event.text for event in outcomes} == {"has arrived"}
    with pytest.raises(AnimatError, match=r"within.*at least 0"):
        ordered.order(go_to=(1, 1), within=-1)


def test_within_does_not_count_across_a_wall():
    world, unit = field(("near", 13.9, 5.5))
    for y in range(12):
        world.terrain.set_tile(14, y, solid=True)
    world.step(30)
    assert unit.outcome.done and unit.position.x > 15


@pytest.mark.parametrize("radius", [0, 0.3])
def test_within_lets_it_walk_up_to_a_place_in_a_wall(radius):
    world, unit, hopeless = field(("near", 2.5, 9), ("idle", 2.5, 20), radius=radius)
    for x, y in np.ndindex(3, 3):
        world.terrain.set_tile(14 + x, 4 + y, solid=True)
    hopeless.go_to((15.5, 5.5), within=1)
    world.step(15)
    assert unit.outcome.done and (unit.position - Vec(15.5, 5.5)).length <= 2
    assert hopeless.outcome.reason == "unreachable"


def test_a_step_beside_a_walk_is_refused_with_the_fix():
    world, _, unit = field(("both", 2.5, 5.5), ("rethink", 2.5, 5.5))
    with pytest.raises(AnimatError, match=r"me\.steer"):
        world.step()
    assert unit.position == Vec(2.5, 6.5)


def test_arrive_slows_in_proportion():
    world, unit = field(("arrive", 9.5, 5.5))
    world.step(5)
    assert unit.position.x == pytest.approx(15.5 - 4 * 0.75**3)


def test_pursue_meets_its_quarry_by_a_straight_line():
    world, hunter, quarry = field(("pursue", 2, 2.6), ("cross", 10, 2))
    hunter.wait(1)
    world.step(11)  # the sides of a right triangle are 8, 6 and 10
    assert np.allclose(hunter.position, quarry.position) and np.allclose(hunter.velocity, (0.8, 0.6, 0))


def test_flee_and_separate_lead_away_even_from_one_spot():
    world, runner, _ = field(("flee", 13, 14), ("idle", 10, 10))
    world.step(5)
    assert np.allclose(runner.position, (16, 18, 0))
    world, *units = field(*[("separate", 15, 15)] * 6)
    world.step(60)
    assert min(math.dist(a.position, b.position) for a in units for b in units if a != b) > 1.9
