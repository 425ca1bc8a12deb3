"""What measuring costs, and how sweeps scale: python benchmarks/experiments.py [measuring|sweep [RUNS]]"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import animat

CROWD = {
    "bushes": {"count": "Bush"},
    "herbivores": {"count": "Herbivore"},
    "wolves": {"count": "Wolf"},
    "hungry": {"count": "Herbivore", "where": {"sustenance": {"below": 0.4}}},
    "fed": {"mean": "sustenance", "of": "Herbivore"},
    "fed, deviation": {"std": "sustenance", "of": "Herbivore"},
    "fed, least": {"min": "sustenance", "of": "Herbivore"},
    "wolves fed": {"mean": "sustenance", "of": "Wolf"},
    "speed": {"mean": "speed", "of": "Animal"},
    "deaths": {"events": "death"},
}
SMALL = {
    "sheep": {"count": "Sheep"},
    "wolves": {"count": "Wolf"},
    "energy": {"mean": "energy", "of": "Sheep"},
    "deaths": {"events": "death"},
}


def seconds(work, *args, **keywords):
    began = time.perf_counter()
    work(*args, **keywords)
    return time.perf_counter() - began


def overhead(label, scenario, columns, ticks, **options):
    """Twin worlds take turns, tick by tick, so that both do the same work under the same conditions."""
    plain, measured = (animat.load(scenario, **options) for _ in range(2))
    plain.step(50)
    measured.step(50)
    with tempfile.TemporaryDirectory() as folder, measured.measure(columns, out=folder) as taken:
        pairs = [(seconds(plain.step), seconds(measured.step)) for _ in range(ticks)]
        tick, with_measures = map(statistics.fmean, zip(*pairs, strict=True))
        extra = with_measures + seconds(taken.checkpoint) / ticks - tick
    print(f"{label:34} tick {tick * 1e3:7.3f} ms, measuring {extra * 1e3:+.3f} ms, {extra / tick:+.1%}")


def measuring():
    overhead("crowd, ten measures (target 10%)", "crowd", CROWD, 200, threads=2)
    overhead("wolf_sheep, four measures", "wolf_sheep", SMALL, 2000)
    overhead("forager, counts", "forager", None, 20000)


def sweep(runs=200):
    world = animat.load("wolf_sheep", threads=1)
    world.step(100)
    world.digest()  # or this process would compile that into the workers' cache
    ticks = round(500 / seconds(world.step, 500))
    print(f"{runs} runs of wolf_sheep, of {ticks:,} ticks or about a second each")

    def timed(workers):
        with tempfile.TemporaryDirectory() as folder:
            return seconds(animat.sweep, "wolf_sheep", seeds=runs, ticks=ticks, workers=workers, out=folder)

    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as folder:
        # The workers get an empty cache, where they would put whatever they compiled.
        os.environ["ANIMAT_CACHE"], usual = cache, os.environ.get("ANIMAT_CACHE", "")
        animat.sweep("wolf_sheep", seeds=2, workers=2, out=folder)
        os.environ["ANIMAT_CACHE"] = usual
        print(f"functions that workers compiled: {len(list(Path(cache).glob('*/*')))} (target 0)")
    one, two = timed(1), timed(2)
    print(f"one worker {one:.1f} s, two {two:.1f} s: {one / two:.2f}x (target 1.8x for 200 runs)")


if __name__ == "__main__":
    part, *size = sys.argv[1:] or [None]
    if part != "sweep":
        measuring()
    if part != "measuring":
        sweep(*map(int, size))
