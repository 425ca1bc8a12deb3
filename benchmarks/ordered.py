"""Times the models whose agents act one at a time beside Mesa: building plus 100 steps, after a warm-up.

    python benchmarks/ordered.py [CASE ...]

Larger cases keep the density. `turns` runs Boltzmann's rules as a shuffled turn-based world.
"""

import sys
from functools import partial

import mesa_models
from versus_mesa import HERDS, STEPS, median_seconds

import animat

PATHS = {
    "traders": "population.traders.count",
    "residents": "population.residents.count",
    "sheep": "population.flock.count",
    "wolves": "population.pack.count",
}
IN_TURNS = {"turns": {"shuffle": True}, "phases": [{"who": "Trader", "mind": "trade"}]}
# Each case has animat's model, Mesa's, their settings, and further overrides.
CASES = {
    "wolf_sheep_ordered": ("wolf_sheep_ordered", mesa_models.WolfSheep, HERDS, {}),
    "boltzmann": ("boltzmann", mesa_models.Boltzmann, {"side": 10, "traders": 100}, {}),
    "boltzmann-10000": ("boltzmann", mesa_models.Boltzmann, {"side": 100, "traders": 10000}, {}),
    "schelling": ("schelling", mesa_models.Schelling, {"side": 40, "residents": 1280}, {}),
    "schelling-10000": ("schelling", mesa_models.Schelling, {"side": 112, "residents": 10000}, {}),
    "turns-1000": ("boltzmann", mesa_models.Boltzmann, {"side": 32, "traders": 1000}, IN_TURNS),
    "turns-10000": ("boltzmann", mesa_models.Boltzmann, {"side": 100, "traders": 10000}, IN_TURNS),
}


def run_animat(case, seed, steps=STEPS):
    model, _, settings, more = CASES[case]
    overrides = {PATHS[name]: value for name, value in settings.items() if name in PATHS}
    overrides |= {"world.size": [settings["side"]] * 2, **more}
    animat.load(model, seed=seed, overrides=overrides, threads=1).step(steps)


def run_mesa(case, seed):
    _, kind, settings, _ = CASES[case]
    model = kind(seed, **settings)
    for _ in range(STEPS):
        model.step()


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        run_animat(case, 0)
        ours = median_seconds(partial(run_animat, case), range(1, 12))
        loading = median_seconds(partial(run_animat, case, steps=0), range(1, 12))
        theirs = median_seconds(partial(run_mesa, case), [1] if case.endswith("10000") else range(1, 4))
        print(
            f"{case:19} {ours * 1e3:7.1f} ms  Mesa {theirs * 1e3:6.0f} ms  {theirs / ours:5.1f}x  "
            f"loading {loading * 1e3:.1f} ms",
            flush=True,
        )
