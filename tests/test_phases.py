"""A phase that names a template's own behavior."""

import pytest
from worlds import make

import animat


@animat.behavior
def count(me):
    me.traits.runs += 1


NAMED = {"who": "Ant", "mind": "count"}


@pytest.mark.parametrize(
    ("mind", "phases", "runs"),
    [
        ("count", [NAMED], 1),
        ("count", [NAMED, {"who": "Ant"}], 1),
        ("count", [NAMED, NAMED], 2),
        ("count", [{"who": "Ant", "mind": "wander"}], 1),
        ({"type": "external", "idle": "count"}, [NAMED], 1),
    ],
)
def test_it_runs_as_often_as_phases_name_it(mind, phases, runs):
    templates = {"Ant": {"speed": 1, "mind": mind, "traits": {"runs": 0}}, "Queen": {"extends": "Ant"}}
    population = {name: {"template": name} for name in templates}
    world = make(templates, population, behaviors=[count], phases=phases)
    world.step(10)
    assert world.values("Ant", "runs").tolist() == [10 * runs] * 2
