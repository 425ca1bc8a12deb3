"""Scent and sound against their targets: python benchmarks/fields.py [full|sparse|sounds ...]"""

import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np
from scipy import ndimage

from animat import SenseScape, Stimulus

rng = np.random.default_rng(1)


def milliseconds(work: Callable[[], Any], repeats: int = 15) -> float:
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def walled(size: int, threads: int = 1) -> SenseScape:
    scape = SenseScape(size, size, threads=threads)
    scape.terrain.set("solid", rng.random((size, size)) < 0.1)
    return scape


def fill(scape: SenseScape) -> None:
    xs = np.arange(scape.width)
    for top in range(0, scape.height, 256):
        places = np.stack(np.meshgrid(xs, np.arange(top, top + 256)), -1).reshape(-1, 2)
        scape.apply_stimuli(places, Stimulus("scent", "smoke", 100, half_life=1000))


def full() -> None:
    print("A full 1024 x 1024 scent channel with 10% walls, one thread (target: 4x scipy)")
    grid, weights = rng.random((1024, 1024), np.float32), rng.random((3, 3), np.float32)
    peer = milliseconds(lambda: ndimage.convolve(grid, weights))
    print(f"  {'scipy.ndimage.convolve':34}{peer:7.2f} ms")
    gusts = {"draft": rng.random(grid.shape) / 2, "draft_direction": rng.random(grid.shape) * 360}
    for name, layers in {
        "one wind of 0.5": {"draft": 0.5, "draft_direction": "southeast"},
        "a draft of its own on each tile": gusts,
        "and a resonance": gusts | {"resonance": rng.random(grid.shape) * 0.9},
    }.items():
        scape = walled(1024)
        scape.terrain.update(layers)
        fill(scape)
        took = milliseconds(scape.update)
        print(f"  {name:34}{took:7.2f} ms {peer / took:5.1f}x")


def sparse() -> None:
    print("Five decaying sources on 4096 x 4096, against the full grid (target: under 2%)")
    few, everywhere = SenseScape(4096, 4096), SenseScape(4096, 4096)
    fill(everywhere)
    sources = rng.uniform(100, 4000, (5, 2))

    def tick() -> None:
        few.apply_stimuli(sources, Stimulus("scent", "smoke", 100, half_life=20))
        few.update()

    for _ in range(500):
        tick()
    took, whole = milliseconds(tick), milliseconds(everywhere.update)
    print(f"  time   {took:8.3f} ms of {whole:6.1f} ms {took / whole:7.2%}")
    size, grid = few._state.nbytes / 1e6, 4 * 4096**2 / 1e6
    print(f"  memory {size:8.3f} MB of {grid:6.1f} MB {size / grid:7.2%}")
    unused = SenseScape(3300, 3300)
    print(f"  unused 3300 x 3300: {1000 * milliseconds(unused.update):.1f} us, {unused._state.nbytes} bytes")


def sounds() -> None:
    print("1,000 sounds with different ids that reach 100 tiles, on 1024 x 1024 with 10% walls")
    scape = walled(1024)
    for number, (x, y) in enumerate(rng.uniform(0, 1024, (1000, 2))):
        scape.make_sound(x, y, f"sound {number}", 100)
    for name, work in {
        "unheard": scape.update,
        "read at one tile": lambda: (scape.update(), scape.stimuli_at(500, 500)),
    }.items():
        took = milliseconds(work, 40)
        print(
            f"  {name:18}{took:7.3f} ms an update, {scape._state.nbytes / (4 * 1024**2):.1f} grids of memory"
        )


if __name__ == "__main__":
    for topic in (full, sparse, sounds):
        if topic.__name__ in sys.argv[1:] or not sys.argv[1:]:
            topic()
