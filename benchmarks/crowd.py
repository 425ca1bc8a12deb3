"""The crowd against SciPy's neighbor search: python benchmarks/crowd.py [tick|memory|start ...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

import psutil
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
        f"tick, two threads  {busy * 1e3:6.1f} ms  {busy / peer:.2f}x SciPy's {peer * 1e3:.1f} (target 0.5x)"
    )
    print(f"  99th percentile  {times[197] * 1e3:6.1f} ms  {times[197] / times[100]:.2f}x the median")
    alone = statistics.fmean(ticks_50_to_250(threads=1)[1])
    print(f"tick, one thread   {alone * 1e3:6.1f} ms  {alone / busy:.2f}x two threads")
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
    print(f"resident memory    {grown / creatures:6.0f} bytes a creature, bushes included (target 1,500)")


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
    for name in sys.argv[1:] or ["memory", "tick", "start"]:
        {"tick": tick, "memory": memory, "start": start}[name]()
