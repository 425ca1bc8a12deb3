"""Times a tick of crowd with 10% walls against plain crowd, on two threads. The target is at most 3x."""

import time

import animat

WALLS = {"layers": {"solid": {"value": True, "share": 0.1}}}
WARM_UP, ROUNDS, TICKS, TARGET = 50, 4, 50, 3

if __name__ == "__main__":
    worlds = {
        name: animat.load("crowd", overrides=changes, threads=2)
        for name, changes in (("plain", {}), ("walls", WALLS))
    }
    seconds = dict.fromkeys(worlds, 0.0)
    for world in worlds.values():
        world.step(WARM_UP)
    for _ in range(ROUNDS):
        for name, world in worlds.items():
            start = time.perf_counter()
            world.step(TICKS)
            seconds[name] += (time.perf_counter() - start) / (ROUNDS * TICKS)
    ratio = seconds["walls"] / seconds["plain"]
    print(f"plain {seconds['plain'] * 1e3:.1f} ms   walls {seconds['walls'] * 1e3:.1f} ms   {ratio:.2f}x")
    raise SystemExit(ratio > TARGET)
