"""Finding the nearest where all can see all: python benchmarks/heaps.py [WORK ...]

Times are of the processor, on one thread. The peer is the same world at a tenth of the size, so linear
work gives 1x and quadratic work 10x.
"""

import sys
import time

import numpy as np

import animat

SIZES, SEED = (3000, 30_000), 77
# How far each is from the middle, at most.
LAYOUTS = {"one point": 0.0, "tight cluster": 0.01, "ten tiles": 5.0}


@animat.behavior
def find(me):
    me.traits.gap = me.distance(me.nearest("Sheep"))


@animat.behavior
def find_and_move(me):
    me.move(me.offset(me.nearest("Sheep")) * 0.5)


def scenario(sheep, **more):
    templates = {
        "Sheep": {"speed": 1, "senses": {"sight": 15}, "traits": {"gap": 0.0}} | sheep,
        "Bush": {"food": {}},
    }
    return {"world": {"size": [1000, 1000]}, "templates": templates, **more}


BELIEFS = [{"about": "Bush", "that": "edible"}, {"about": "Sheep", "that": "interesting"}]
WORK = {
    "nearest": scenario({"mind": "find"}),
    "ordered": scenario({}, phases=[{"who": "Sheep", "mind": "find_and_move", "order": "random"}]),
    "attention": scenario({"mind": {"type": "deliberative", "beliefs": BELIEFS}}),
}


def nanoseconds(work, spread, count):
    world = animat.load(WORK[work], seed=SEED, threads=1, behaviors=[find, find_and_move])
    chance, times = np.random.default_rng(SEED), []
    ids = np.concatenate([world.scatter("Sheep", count), world.scatter("Bush", count // 4)])
    for _ in range(4):
        world.place(ids, 400.3 + chance.uniform(-spread, spread, (len(ids), 2)))
        began = time.process_time()
        world.step()
        times.append(time.process_time() - began)
    return min(times) / count * 1e9


if __name__ == "__main__":
    print(f"{'for each creature':26}" + "".join(f"{size:>12,}" for size in SIZES))
    for work in sys.argv[1:] or WORK:
        for layout, spread in LAYOUTS.items():
            few, many = (nanoseconds(work, spread, size) for size in SIZES)
            print(f"{work + ', ' + layout:26}{few:9,.0f} ns{many:9,.0f} ns {many / few:5.2f}x", flush=True)
