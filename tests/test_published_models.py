"""The models whose agents act one at a time, over seeds, against the same rules in Mesa."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import animat

MESA = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "mesa_models.py")))


def stepped(model, steps):
    for _ in range(steps):
        model.step()
    return model


def assert_agree(ours, theirs, resolution):
    """Within 3.5 standard errors, which must be small enough to tell a difference of `resolution`."""
    error = np.sqrt(np.var(ours, axis=0) / len(ours) + np.var(theirs, axis=0) / len(theirs))
    assert (np.abs(np.mean(ours, axis=0) - np.mean(theirs, axis=0)) < 3.5 * error).all()
    assert (3.5 * error < resolution * np.mean(theirs, axis=0)).all()


def gini(wealth):
    wealth = np.asarray(wealth)
    return np.abs(wealth[:, None] - wealth).mean() / (2 * wealth.mean())


def test_boltzmanns_gini_agrees_with_mesa():
    ours = [
        gini(stepped(animat.load("boltzmann", seed=n), 100).values("Trader", "wealth")) for n in range(60)
    ]
    theirs = [gini(stepped(MESA.Boltzmann(n, 10, 100), 100).agents.get("wealth")) for n in range(30)]
    assert_agree(ours, theirs, 0.05)


def test_the_populations_of_wolves_and_sheep_agree_with_mesa():
    smaller = {"world.size": [50, 50], "population.flock.count": 250, "population.pack.count": 125}
    ours, theirs = [], []
    for seed in range(60):
        world = animat.load("wolf_sheep_ordered", seed=seed, overrides=smaller)
        ours.append([stepped(world, 10).count(kind) for kind in ("Sheep", "Wolf") * 2])
    for seed in range(16):
        model = MESA.WolfSheep(seed, 50, 250, 125, 10, (0.4, 0.2))
        theirs.append([len(stepped(model, 10).agents_by_type[kind]) for kind in (MESA.Sheep, MESA.Wolf) * 2])
    assert_agree(ours, theirs, 0.2)


def test_schelling_sorts_the_town_as_in_mesa():
    ours = []
    for seed in range(20):
        world = stepped(animat.load("schelling", seed=seed), 50)
        ours.append(world.values("Resident", "alike").mean())
        assert len(np.unique(world.positions(), axis=0)) == 1280
    theirs = [np.mean(stepped(MESA.Schelling(n, 40, 1280), 25).agents.get("alike")) for n in range(8)]
    assert 0.70 <= np.mean(ours) <= 0.80
    assert_agree(ours, theirs, 0.05)


@pytest.mark.parametrize("name", ["boltzmann", "schelling", "wolf_sheep_ordered"])
def test_it_is_wholly_compiled(name):
    assert not animat.load(name)._engine.phase_table.library.in_python
