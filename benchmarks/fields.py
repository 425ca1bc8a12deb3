"""Scent and sound against their targets: python benchmarks/fields.py [full|sparse|sounds|crowd ...]"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from typing import Annotated, Any

import numpy as np
from scipy import ndimage

from animat.core import vec
from animat.core.columns import Array
from animat.core.jit import array, kernel
from animat.core.workers import Workers
from animat.senses import fields, hearing
from animat.senses.channels import Air
from animat.senses.scape import SenseScape
from animat.senses.stimulus import Stimulus

Rows = Annotated[Array, array(np.float64, 2)]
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
    size, grid = few.state.nbytes / 1e6, 4 * 4096**2 / 1e6
    print(f"  memory {size:8.3f} MB of {grid:6.1f} MB {size / grid:7.2%}")
    unused = SenseScape(3300, 3300)
    print(f"  unused 3300 x 3300: {1000 * milliseconds(unused.update):.1f} us, {unused.state.nbytes} bytes")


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
            f"  {name:18}{took:7.3f} ms an update, {scape.state.nbytes / (4 * 1024**2):.1f} grids of memory"
        )


@kernel
def _sense(s: Air, now: Rows, before: Rows, lane: int, start: int, stop: int) -> int:
    heard = 0
    for row in range(start, stop):
        at = vec.read(now, row)
        for i in range(hearing.listen(s, lane, at, vec.read(before, row), row)):
            heard += hearing.direction(s, s.heard[lane, i].sound, at).length < 2
    return heard


@kernel
def _smell(s: Air, now: Rows, lane: int, start: int, stop: int) -> int:
    smelled = 0
    for row in range(start, stop):
        at = vec.read(now, row)
        if fields.level(s, 0, at) > 0:
            smelled += fields.gradient(s, 0, at).length >= 0
    return smelled


def reach(scent: Stimulus, draft: float) -> int:
    scape = SenseScape(100, 41)
    scape.terrain.set("draft", draft)
    for _ in range(300):
        scape.apply_stimulus(20, 20, scent)
        scape.update()
    return int(np.flatnonzero(scape.grid(scent.type, scent.id)[20])[-1]) - 20


def crowd() -> None:
    size, calls, ticks = 3300, 1500, 200
    print(f"{size} x {size}, 10% walls, 2,000 wolves, 98,000 listeners, {calls:,} calls a tick, two threads")
    scape, workers = walled(size, 2), Workers(2)
    scape.terrain.update({"draft": 0.3, "draft_direction": "east"})
    s, scent = scape.state, Stimulus("scent", "wolf", 1, half_life=7, floor=1e-3)
    print(f"  a standing wolf's scent reaches {reach(scent, 0.3)} tiles downwind")
    herd, pack = rng.uniform(0, size, (98_000, 3)), rng.uniform(0, size, (2000, 3))
    # A world keeps its rows in order of place.
    herd = herd[np.lexsort((herd[:, 0], herd[:, 1] // 16))]
    angles = rng.uniform(0, 2 * np.pi, len(herd))
    heading = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    times: dict[str, list[float]] = defaultdict(list)

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        times[stage].append(1000 * (time.perf_counter() - start))

    def tick(herd: Array, before: Array) -> tuple[int, int]:
        callers = rng.choice(len(herd), calls, replace=False)
        with timed("emit"):
            scape.apply_stimuli(pack, scent)
            scape.apply_stimuli(herd[callers], Stimulus("sound", "alarm", 15.01), maker=callers)
        with timed("update"):
            scape.update()
        with timed("chart sounds"):
            hearing.prepare(s, workers, herd)
        with timed("listen"):
            heard = sum(workers.share(lambda *batch: _sense(s, herd, before, *batch), len(herd)))
        with timed("smell"):
            return heard, sum(workers.share(lambda *batch: _smell(s, herd, *batch), len(herd)))

    for number in range(ticks):
        pack = (pack + 1.5 * heading[: len(pack)]) % size
        before, herd = herd, np.clip(herd + (1.25 if number % 20 < 10 else -1.25) * heading, 0, size - 1)
        heard, smelled = tick(herd, before)
    for stage, each in times.items():
        print(f"  {stage:14}{median(each[ticks // 2 :]):6.2f} ms")
    whole = np.median(np.sum(list(times.values()), 0)[ticks // 2 :])
    print(f"  {'in all':14}{whole:6.2f} ms")
    print(f"  {heard:,} hear a call and {smelled:,} smell a wolf; {np.count_nonzero(s.chunk_key):,} chunks")


if __name__ == "__main__":
    for topic in (full, sparse, sounds, crowd):
        if topic.__name__ in sys.argv[1:] or not sys.argv[1:]:
            topic()
