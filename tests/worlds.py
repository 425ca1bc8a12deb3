"""Small worlds for tests to start from."""

import io
import subprocess
import sys

import numpy as np

import animat
from animat.core.entities import permute
from animat.space.places import rows_moved

HUNGRY = {"sustenance": {"value": 0.35, "decay": 0.0001}}


def make(templates, population=None, size=(100, 100), behaviors=(), threads=1, seed=1, wrap=False, **rest):
    world = {"size": size, "wrap": wrap, "seed": seed}
    scenario = {"world": world, "templates": templates, "population": population or {}, **rest}
    return animat.load(scenario, behaviors=behaviors, threads=threads)


def thinker(*beliefs, needs=HUNGRY, speed=1, sight=15, **mind):
    """A deliberative template. A belief is (about, that), or that with strength and confidence."""
    held = [dict(zip(("about", "that", "strength", "confidence"), each, strict=False)) for each in beliefs]
    mind = {"type": "deliberative", "beliefs": held, **mind}
    return {"speed": speed, "senses": {"sight": sight}, "needs": needs, "mind": mind}


def small_crowd(scale=0.02, **options):
    """The bundled crowd at the same density, with births and mutation as well."""
    counts = {"bushes": 25000, "herd": 98000, "pack": 2000}
    overrides = {f"population.{name}.count": int(count * scale) for name, count in counts.items()}
    overrides["world.size"] = [3300 * scale**0.5] * 2
    overrides["templates.Animal.needs.sustenance.decay"] = 0.005
    overrides["templates.Herbivore.reproduction"] = {"every": 40, "cost": 0.2}
    overrides["templates.Herbivore.mutation"] = {"speed": 0.05}
    overrides["templates.Herbivore.lifespan"] = {"uniform": [20, 120]}
    return animat.load("crowd", overrides=overrides, **options)


def reloaded(world, **options):
    file = io.BytesIO()
    world.save(file)
    file.seek(0)
    return animat.load(file, **options)


def shuffle_rows(world, rng):
    s = world._state
    for kind in range(len(s.living)):
        rows = np.flatnonzero(s.kind[: s.entities] == kind)
        permute(s, rows, rng.permutation(rows))
    rows_moved(s)


def belief(entity, about, that):
    return next(each for each in entity.beliefs if (each.about, each.that) == (about, that))


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", **options)
