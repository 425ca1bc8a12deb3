"""A patched load beside a plain load of the same snapshot: python benchmarks/patching.py [EXAMPLE ...]"""

import io
import sys
import time
from functools import partial

import numpy as np

import animat

TARGET = 2


def changes(world):
    """A template and a need that renumber the others, and a trait, need and speed for the most numerous."""
    most = world.table()["template"].mode()[0]
    return {
        "templates.Aardvark": {"needs": {"air": {"decay": 0.001}}},
        f"templates.{most}.traits.morale": {"type": "float", "uniform": [0, 1]},
        f"templates.{most}.needs.warmth": {"decay": 0.0001},
        f"templates.{most}.speed": 0.125,
    }


def seconds(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def compare(name):
    world = animat.load(name, threads=1)
    world.step(20)
    world.save(file := io.BytesIO())
    save, overrides = file.getvalue(), changes(world)

    def load(**options):
        return animat.load(io.BytesIO(save), threads=1, **options)

    works = {
        "plain": load,
        "no change": partial(load, patch=name),
        "changed": partial(load, patch=name, overrides=overrides),
        "changed, with no file": partial(world.patched, overrides=overrides),
    }
    # Each is timed in turn, so that a busy spell slows them alike.
    plain, *others = np.min([[seconds(work) for work in works.values()] for _ in range(6)], axis=0)
    print(f"{name}, {world.count():,} entities: a plain load takes {plain * 1e3:,.1f} ms")
    for label, each in zip([*works][1:], others, strict=True):
        print(f"  {label:22} {each * 1e3:8,.1f} ms  {each / plain:4.2f}x (at most {TARGET}x)")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("meadow", "torchlight", "crowd"):
        compare(name)
