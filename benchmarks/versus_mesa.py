"""Times flocking and wolf_sheep beside Mesa: building plus 100 steps, after a warm-up.

    python benchmarks/versus_mesa.py [CASE ...]    time these cases, or all of them
    python benchmarks/versus_mesa.py agreement     compare the two engines' results over 40 seeds

animat updates a template's members simultaneously, where Mesa takes them in turn.
"""

import statistics
import sys
import time
from importlib import import_module

import mesa_models
import numpy as np

import animat

STEPS = 100
WIDER = 10**0.5

# Each case has its model, its settings, animat's threads, and the least ratio that is aimed for.
FLOCKS = {"side": 150, "birds": 400, "vision": 15}
HERDS = {"side": 100, "sheep": 1000, "wolves": 500, "regrowth": 10, "fertility": (0.4, 0.2)}
CASES = {
    "flocking-small": ("flocking", {"side": 100, "birds": 200, "vision": 5}, 1, 100),
    "flocking-large": ("flocking", FLOCKS, 1, 200),
    "flocking-tenfold": ("flocking", FLOCKS | {"side": 150 * WIDER, "birds": 4000}, 2, 300),
    "wolf_sheep-small": (
        "wolf_sheep",
        {"side": 25, "sheep": 60, "wolves": 40, "regrowth": 20, "fertility": (0.2, 0.1)},
        1,
        8,
    ),
    "wolf_sheep-large": ("wolf_sheep", HERDS, 1, 60),
    "wolf_sheep-tenfold": (
        "wolf_sheep",
        HERDS | {"side": round(100 * WIDER), "sheep": 10000, "wolves": 5000},
        2,
        300,
    ),
}
PATHS = {
    "birds": "population.birds.count",
    "vision": "templates.Bird.senses.sight",
    "sheep": "population.flock.count",
    "wolves": "population.pack.count",
    "regrowth": "params.regrowth",
}


def run_animat(model, settings, seed, threads=1, behaviors=(), steps=STEPS):
    overrides = {PATHS[name]: value for name, value in settings.items() if name in PATHS}
    overrides["world.size"] = [settings["side"]] * 2
    for kind, chance in zip(("Sheep", "Wolf"), settings.get("fertility", ()), strict=False):
        overrides[f"templates.{kind}.traits.fertility"] = chance
    world = animat.load(model, seed=seed, overrides=overrides, threads=threads, behaviors=behaviors)
    world.step(steps)
    return world


def run_mesa(model, settings, seed):
    world = (mesa_models.Flocking if model == "flocking" else mesa_models.WolfSheep)(seed, **settings)
    for _ in range(STEPS):
        world.step()
    return world


def uncompiled(model):
    """The same functions, marked to run as plain Python."""
    module = import_module(f"animat.examples.{model}.behaviors")
    source = module.__loader__.get_source(module.__name__)
    for decorator in ("@animat.behavior", "@animat.interaction"):
        source = source.replace(decorator, f"{decorator}(compiled=False)")
    copy = type(module)("uncompiled")
    exec(source, vars(copy))
    return copy


def median_seconds(run, seeds):
    times = []
    for seed in seeds:
        began = time.perf_counter()
        run(seed)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def compare(case):
    model, settings, threads, target = CASES[case]
    run_animat(model, settings, 0, threads)
    run_mesa(model, CASES[f"{model}-small"][1], 0)
    ours = median_seconds(lambda seed: run_animat(model, settings, seed, threads), range(1, 16))
    theirs = median_seconds(lambda seed: run_mesa(model, settings, seed), range(1, 2 if threads > 1 else 4))
    line = f"{case:19} {ours * 1e3:8.1f} ms  Mesa {theirs * 1e3:8.0f} ms"
    loading = median_seconds(lambda seed: run_animat(model, settings, seed, threads, steps=0), range(1, 16))
    line += f"  {theirs / ours:5.1f}x (target {target}x)  loading {loading * 1e3:.1f} ms"
    if case.endswith("large"):
        run_animat(model, settings, 0, 1, uncompiled(model))
        plain = median_seconds(lambda seed: run_animat(model, settings, seed, 1, uncompiled(model)), [1])
        line += f"  uncompiled {plain / theirs:.1f}x Mesa's time (target 2x)"
    print(line, flush=True)


def results(world):
    if isinstance(world, mesa_models.Flocking):
        return [world.mean_neighbors()]
    if isinstance(world, mesa_models.WolfSheep):
        return [len(world.agents_by_type[kind]) for kind in (mesa_models.Sheep, mesa_models.Wolf)]
    if "Bird" in world.templates:
        return [np.mean([len(world[who].seen()) for who in world.ids()])]
    return [world.count("Sheep"), world.count("Wolf")]


def agreement(cases):
    for case in cases or [case for case in CASES if not case.endswith("tenfold")]:
        model, settings, *_ = CASES[case]
        ours, theirs = (
            np.mean([results(run(model, settings, seed)) for seed in range(40)], axis=0)
            for run in (run_animat, run_mesa)
        )
        what = "neighbors" if model == "flocking" else "sheep, wolves"
        print(f"{case:19} mean {what}: {ours.round(1)}  Mesa {theirs.round(1)}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["agreement"]:
        agreement(sys.argv[2:])
    else:
        for name in sys.argv[1:] or CASES:
            compare(name)
