import numpy as np
import pytest
from worlds import make

import animat

WALKER = {"speed": 1, "needs": {"sustenance": {"value": 0.2}}}


def outcomes(events):
    return [(event.tick, event.action, event.status, event.reason) for event in events]


@pytest.mark.parametrize(("speed", "distance", "steps"), [(1, 10, 10), (0.1, 1, 10), (0.3, 1, 4), (5, 0, 1)])
def test_a_walk_is_reported_the_tick_after_its_last_step(speed, distance, steps):
    world = make({"Cat": {"speed": speed}})
    cat, events = world.spawn("Cat", at=(7, 7)), world.on("outcome")
    cat.go_to((7 + distance, 7))
    world.step(steps)
    assert cat.position == (7 + distance, 7, 0)
    world.step(5)
    assert outcomes(events) == [(steps + 1, "go_to", "done", None)]
    assert cat.velocity == (0, 0, 0)


def test_a_torus_is_crossed_the_short_way():
    world = make({"Cat": WALKER}, wrap=True)
    cat = world.spawn("Cat", at=(98, 0))
    cat.go_to((2, 0))
    world.step(3)
    assert (cat.position, cat.velocity) == ((1, 0, 0), (1, 0, 0))


def test_each_action_has_exactly_one_outcome():
    world = make({"Cat": WALKER, "Rock": {}})
    cat, rock, events = world.spawn("Cat", at=(0, 0)), world.spawn("Rock", at=(50, 0)), world.on("outcome")
    cat.go_to((90, 0))
    world.step(2)
    cat.wait(3)
    world.step(4)
    cat.follow(rock)
    world.step(2)
    world.remove(rock)
    world.step(2)
    cat.go_to((90, 0))
    world.step()
    world.remove(cat)
    world.step(2)
    assert [each[1:] for each in outcomes(events)] == [
        ("go_to", "interrupted", None),
        ("wait", "done", None),
        ("follow", "failed", "gone"),
        ("go_to", "interrupted", None),
    ]


def test_what_cannot_move_is_told_so():
    world = make({"Rock": {}})
    rock = world.spawn("Rock", at=(1, 1))
    rock.go_to((5, 5))
    world.step()
    assert (rock.outcome.status, rock.outcome.reason) == ("failed", "immobile")


def test_a_follower_catches_a_moving_target():
    world = make({"Hare": {"speed": 1.25}, "Fox": {"speed": 1.5}})
    hare, fox = world.spawn("Hare", at=(6, 0)), world.spawn("Fox", at=(0, 0))
    hare.go_to((99, 0))
    fox.follow(hare)
    world.step(19)
    assert fox.busy
    world.step()  # the gap shrinks by 0.25 a tick, from 6 to a reach of 1
    assert fox.outcome.done


def test_one_berry_goes_to_one_eater_by_a_fair_lot():
    winners = []
    for seed in range(60):
        world = make({"Berry": {"food": {"value": 0.5}}, "Cat": WALKER}, seed=seed)
        berry, cats = world.spawn("Berry", at=(5, 5)), [world.spawn("Cat", at=(5, 5)) for _ in range(2)]
        for cat in cats:
            cat.eat(berry)
        world.step()
        results = [(cat.need("sustenance"), cat.outcome.status, cat.outcome.reason) for cat in cats]
        assert sorted(results) == [(0.2, "failed", "taken"), (0.7, "done", "none")]
        winners.append(cats[0].outcome.done)
    assert 18 <= sum(winners) <= 42


def test_of_two_that_eat_each_other_one_survives():
    world = make({"Fish": {**WALKER, "food": {}}})
    first, second = (world.spawn("Fish", at=(5, 5)) for _ in range(2))
    first.eat(second)
    second.eat(first)
    world.step()
    assert world.values("Fish", "sustenance").tolist() == [0.7]


def test_food_depletes_and_regrows_a_portion_at_a_time():
    world = make({"Bush": {"food": {"value": 0.01, "portions": 2, "regrow": 10}}, "Cat": WALKER})
    bush, cat, meals = world.spawn("Bush", at=(5, 5)), world.spawn("Cat", at=(5, 5)), world.on("meal")
    for _ in range(25):
        cat.eat(bush)
        world.step()
    assert [meal.tick for meal in meals] == [1, 2, 11, 21]
    assert bush.empty and cat.outcome.reason == "empty"


def test_children_inherit_and_mutate():
    cell = {
        "speed": {"uniform": [1, 9]},
        "traits": {"size": 5, "color": {"uniform": [0, 1]}},
        "reproduction": {"every": 10},
        "mutation": {"size": 0.25},
    }
    world = make({"Cell": cell}, {"cells": {"template": "Cell", "count": 2000}})
    births = world.on("birth")
    world.step(9)
    pairs = [(world[event.id], world[event.other_id]) for event in births]
    assert all(child.parent == parent and child.position == parent.position for child, parent in pairs)
    assert all(child.get(name) == parent.get(name) for child, parent in pairs for name in ("speed", "color"))
    drift = np.array([child.get("size") - 5 for child, _ in pairs])
    assert len(drift) > 700 and abs(drift.mean()) < 0.03 and drift.std() == pytest.approx(0.25, rel=0.1)


def test_breeding_takes_and_costs_sustenance():
    cell = {"needs": {"sustenance": {"value": 0.9}}, "reproduction": {"every": 5, "above": 0.5, "cost": 0.3}}
    world = make({"Cell": cell})
    mother, births = world.spawn("Cell"), world.on("birth")
    world.step(30)
    assert sum(event.other_id == mother.id for event in births) == 2
    assert mother.need("sustenance") == 0.3


def test_mutation_stays_within_a_traits_limits():
    cell = {"speed": 0.01, "reproduction": {"every": 2}, "mutation": {"speed": 1}}
    world = make({"Cell": cell}, {"one": {"template": "Cell"}})
    world.step(20)
    assert world.values("Cell", "speed").min() == 0


def test_ids_last_while_rows_are_reused():
    mayfly = {"lifespan": {"uniform": [1, 9]}, "traits": {"mark": {"uniform": [0, 1]}}}
    world = make({"Mayfly": {**mayfly, "mind": "deliberative"}, "Stone": {}})
    stone, first, marks = world.spawn("Stone", at=(3, 4)), world.spawn("Mayfly"), {}
    for _ in range(60):
        fresh = world.scatter("Mayfly", 300)
        now = dict(zip(world.ids("Mayfly"), world.values("Mayfly", "mark"), strict=True))
        assert not marks.keys() & set(fresh) and all(
            marks.setdefault(who, mark) == mark for who, mark in now.items()
        )
        world.step()
    assert world._state.entities < 5000
    assert stone.position == (3, 4, 0) and not first.alive
    with pytest.raises(animat.AnimatError, match="too long ago"):
        world.why(first)


def test_uniform_and_normal_initializers_have_their_moments():
    traits = {"flat": {"uniform": [2, 6]}, "bell": {"normal": [10, 3]}}
    world = make({"Dot": {"traits": traits}}, {"dots": {"template": "Dot", "count": 20000}})
    table = world.table("Dot")
    assert (table.flat.mean(), table.flat.var()) == pytest.approx((4, 16 / 12), rel=0.03)
    assert (table.bell.mean(), table.bell.std()) == pytest.approx((10, 3), rel=0.03)
    assert np.abs(np.corrcoef(table[["x", "y", "flat", "bell"]].T) - np.eye(4)).max() < 0.03


def test_scattering_within_a_region_and_one_to_a_tile():
    world = make({"Dot": {}})
    world.scatter("Dot", 10, within=((2, 2), (7, 7)), one_per_tile=True)
    world.scatter("Dot", 15, within=((2, 2), (7, 7)), one_per_tile=True)
    assert {(x, y) for x, y, _ in world.positions("Dot")} == {(x + 2.5, y + 2.5) for x, y in np.ndindex(5, 5)}
    with pytest.raises(animat.AnimatError, match="free tiles"):
        world.scatter("Dot", 1, within=((2, 2), (7, 7)), one_per_tile=True)
