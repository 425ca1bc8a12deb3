"""The crowd against SciPy's neighbor search: python benchmarks/crowd.py [memory|tick|sizes|start ...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import psutil
import py_trees
from layouts import crowd
from scipy.spatial import cKDTree

import animat

RESTING = {
    "templates.Herbivore.mind.idle": None,
    "templates.Wolf.mind.idle": None,
    "templates.Animal.needs.sustenance": {"value": 1, "decay": 0.0001},
    # A resting wolf would still scare its neighbors into flight.
    "templates.Herbivore.mind.beliefs.1": None,
}


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def ticks_50_to_250(**options):
    world = animat.load("crowd", **options)
    world.step(50)
    return world, sorted(seconds(world.step) for _ in range(200))


def tick():
    world, times = ticks_50_to_250(threads=2)
    points = world.positions()[:, :2].copy()
    peer = statistics.median(
        seconds(lambda: cKDTree(points).query_pairs(15, output_type="ndarray")) for _ in range(7)
    )
    busy = statistics.fmean(times)
    print(
        f"tick, two threads  {busy * 1e3:6.1f} ms  {busy / peer:.2f}x SciPy's {peer * 1e3:.1f} (target 0.2x)"
    )
    print(f"  99th percentile  {times[197] * 1e3:6.1f} ms  {times[197] / times[100]:.2f}x median (target 2x)")
    alone = statistics.fmean(ticks_50_to_250(threads=1)[1])
    print(f"tick, one thread   {alone * 1e3:6.1f} ms  {alone / busy:.2f}x two threads (target 1.6x)")
    resting = statistics.fmean(ticks_50_to_250(threads=2, overrides=RESTING)[1])
    print(f"tick, all resting  {resting * 1e3:6.2f} ms  {resting / busy:.3f}x busy (target 0.1x)")


def memory():
    tiny = {f"population.{name}.count": 10 for name in ("bushes", "herd", "pack")}
    animat.load("crowd", overrides=tiny).step(10)
    before = psutil.Process().memory_info().rss
    world = animat.load("crowd", threads=2)
    creatures = world.count("Animal")
    world.step(250)
    grown = psutil.Process().memory_info().rss - before
    print(f"resident memory    {grown / creatures:6.0f} bytes a creature, bushes included (target 1,200)")


def sizes():
    def per_creature(creatures, ticks):
        world = crowd(creatures)
        world.step(50)
        return statistics.fmean(seconds(world.step) for _ in range(ticks)) / creatures

    def branch():
        leaves = [py_trees.behaviours.Success("check"), py_trees.behaviours.Failure("act")]
        return py_trees.composites.Sequence("branch", False, leaves)

    trees = [py_trees.composites.Selector("mind", False, [branch() for _ in range(3)]) for _ in range(100)]
    peer = statistics.median(seconds(lambda: [tree.tick_once() for tree in trees]) for _ in range(50))
    few = 100 * per_creature(100, 1000)
    print(
        f"100 creatures      {few * 1e6:6.0f} us  {peer / few:.0f}x as fast as ten-node py_trees (target 20x)"
    )
    usual = per_creature(100_000, 50)
    world = crowd(1_000_000)
    world.step(50)
    many = statistics.fmean(seconds(world.step) for _ in range(30)) / 1_000_000
    print(f"a million          {many * 1e9:6.0f} ms  {many / usual:.2f}x for each creature (target 1.5x)")
    print(f"  resident         {psutil.Process().memory_info().rss / 1e9:6.2f} GB in all (target 2)")


def start():
    def run(*arguments, **environment):
        command, environment = [sys.executable, *arguments], {**os.environ, **environment}
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True, env=environment))

    peer = statistics.median(run("-c", "import numba") for _ in range(7))
    for scenario in ("forager", "crowd"):
        script = f"import animat; animat.load('{scenario}').step()"
        with tempfile.TemporaryDirectory() as cache:
            cold = run("-c", script, ANIMAT_CACHE=cache)
            warm = statistics.median(run("-c", script, ANIMAT_CACHE=cache) for _ in range(5))
        print(f"{scenario:8} warm start {warm:5.2f} s  {warm / peer:5.1f}x import numba (target 5x)")
        print(f"{scenario:8} cold start {cold:5.1f} s  {cold / peer:5.0f}x import numba (target 100x)")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["memory", "tick", "sizes", "start"]:
        globals()[name]()
