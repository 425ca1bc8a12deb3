"""Users' goals, options and criteria in the deliberative mind."""

import numpy as np
import pytest
from worlds import make, shuffle_rows, thinker

import animat
from animat import AnimatError, Vec


def homesickness(me):
    return 0.7 if me.tick >= 20 and me.offset_to(Vec(10, 10)).length > 1 else 0.0


def head_home(me, options):
    options.go_to(Vec(10, 10))
    options.wait(5, satisfaction=0.1)


def ripeness(me, option):
    target = option.target
    return 0.0 if target is None else target.traits.ripe


def build(compiled=True, population=None, functions=(homesickness, head_home, ripeness), **mind):
    mind = {
        "goals": {"home": "homesickness"},
        "options": {"home": "head_home"},
        "criteria": {"ripeness": 2},
        **mind,
    }
    bush = {"food": {"regrow": 5}, "traits": {"ripe": {"uniform": [0, 1]}}}
    marked = [animat.behavior(compiled=compiled)(function) for function in functions]
    return make({"Bush": bush, "Deer": thinker(("Bush", "edible"), **mind)}, population, behaviors=marked)


def test_a_criterion_changes_the_choice_and_shows_in_why():
    world = build()
    world.spawn("Bush", at=(53, 50), ripe=0.1)
    ripe, deer = world.spawn("Bush", at=(40, 50), ripe=0.75), world.spawn("Deer", at=(50, 50))
    world.step(2)
    chosen = world.why(deer).decision.options[0]
    satisfaction, risk, time, others, ripeness = chosen.scores.values()
    assert (chosen.target, ripeness) == (ripe.name, 0.75) and "ripeness" in str(world.why(deer))
    assert chosen.total == pytest.approx(
        (satisfaction + 4 * (1 - risk) + 1 - time + (1 - others) / 2 + 2 * ripeness) / 8.5
    )


def test_a_goal_of_ones_own_is_pursued_by_ones_own_options():
    world = build()
    deer = world.spawn("Deer", at=(30, 10), sustenance=1)
    world.step(21)
    why = world.why(deer)
    assert why.goals == {"home": 0.7}
    assert [option.action for option in why.decision.options] == ["go to (10, 10, 0)", "wait 5 ticks"]
    world.step(30)
    assert deer.position.x <= 11 and world.why(deer).focus is None


def test_many_creatures_agree_compiled_uncompiled_and_shuffled(caplog):
    population = {"herd": {"template": "Deer", "count": 300}, "bushes": {"template": "Bush", "count": 100}}
    fast, slow, rng = build(True, population), build(False, population), np.random.default_rng(0)
    for _ in range(25):
        shuffle_rows(fast, rng)
        fast.step()
        slow.step()
    assert fast.digest() == slow.digest() and "uncompiled" not in caplog.text


def test_a_failing_function_is_named_and_the_mind_goes_on():
    def ripeness(me, option):
        return 1 / (me.tick - 2)

    world = build(False, functions=(homesickness, head_home, ripeness))
    deer = world.spawn("Deer", name="Fern")
    with pytest.raises(AnimatError, match="ripeness failed for Fern on tick 2"):
        world.step(5)
    assert not deer.busy
    world.step()
    assert deer.busy


@pytest.mark.parametrize(
    ("mind", "message"),
    [
        ({"options": {"hom": "head_home"}}, "did you mean 'home'"),
        ({"options": {}}, "needs a function under `options`"),
        ({"criteria": {"homesickness": 1}}, r"must take \(me, option\)"),
        ({"goals": {"safety": "homesickness"}}, "is taken"),
    ],
)
def test_mistakes_in_the_scenario(mind, message):
    with pytest.raises(AnimatError, match=message):
        build(**mind)
