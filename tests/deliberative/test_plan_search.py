"""The search, against pyperplan's optimal one."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from pyperplan.search import breadth_first_search

lab = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "planning.py")))


@pytest.mark.parametrize(("family", "count"), [(lab.switches, 40), (lab.crafting, 10)])
def test_plans_cost_what_the_optimal_ones_do(family, count):
    costs = []
    for seed in range(count):
        world, task = family(seed)
        optimal, why = breadth_first_search(task), world.why("Ann")
        assert (why.plan and why.plan.ticks) == (optimal and len(optimal)), seed
        assert bool(why.rejected) == (optimal is None)
        if optimal:
            costs.append(len(optimal))
            goals = world.on("plan")
            world.step(2 * len(optimal))
            assert not list(goals) and not world.why("Ann").goals, seed
    assert len(set(costs)) >= 4


def chain(length):
    actions = {f"step{n}": {"needs": f"flag{n}", "gives": f"flag{n + 1}"} for n in range(length)}
    return lab.world_of(actions, f"flag{length}", {f"flag{n}": n == 0 for n in range(length + 1)}).why("Ann")


def test_a_plan_has_at_most_sixteen_steps():
    assert len(chain(15).plan.steps) == 15
    assert "at most 16 steps" in chain(17).rejected[0].lacked


def test_past_its_bound_the_search_settles_for_any_plan_and_then_gives_up():
    flags = {f"flag{n}": False for n in range(14)}
    actions = {f"set{n}": {"gives": [flag, "noise"]} for n, flag in enumerate(flags)}
    assert len(lab.world_of(actions, [*flags], flags | {"noise": 0}).why("Ann").plan.steps) == 14
    why = lab.world_of({"beg": {"gives": "gold"}}, {"gold": 10**6}, {"gold": 0}).why("Ann")
    assert "2,048 states" in why.rejected[0].lacked


def test_a_debt_must_be_paid_off_first():
    plan = lab.world_of({"beg": {"gives": {"gold": 2}}}, {"gold": 3}, {"gold": -5}).why("Ann").plan
    assert [step.text for step in plan.steps] == ["beg 4 times"]
