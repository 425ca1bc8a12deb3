"""10,000 creatures that wander, listen and call on every tick, among 10% walls: python benchmarks/callers.py

A call reaches 15 tiles. The peer is the same world on open ground. Times are of the processor, on one
thread, and memory is that of the world's columns.
"""

import time

import animat

CREATURES, SEED, WARM_UP, ROUNDS, TICKS = 10_000, 4242, 20, 4, 3
# The side of the world, and the ticks from one of a creature's calls to the next.
LAYOUTS = {"as dense as crowd": (1040, 1), "ten times denser": (330, 1), "ten times sparser": (3300, 1)}
LAYOUTS |= {"every third tick": (1040, 3), "every tenth tick": (1040, 10)}


def callers(side, every, walls):
    caller = {
        "speed": 1,
        "mind": "wander",
        "senses": {"hears": {"call": 1}},
        "emits": {"call": {"intensity": 16, "every": every}},
    }
    scenario = {
        "world": {"size": [side, side]},
        "layers": {"solid": {"value": True, "share": 0.1}} if walls else {},
        "stimuli": {"call": "sound"},
        "templates": {"Caller": caller},
        "population": {"all": {"template": "Caller", "count": CREATURES}},
    }
    return animat.load(scenario, seed=SEED, threads=1)


def milliseconds(world):
    began = time.process_time()
    world.step(TICKS)
    return (time.process_time() - began) / TICKS * 1000


if __name__ == "__main__":
    for name, layout in LAYOUTS.items():
        worlds = [callers(*layout, walls) for walls in (False, True)]
        for world in worlds:
            world.step(WARM_UP)
        rounds = [[milliseconds(world) for world in worlds] for _ in range(ROUNDS)]
        (peer, walled), size = map(min, zip(*rounds, strict=True)), worlds[1]._engine.state.nbytes / 1e6
        print(
            f"{name:18}{walled:6.1f} ms {walled / peer:5.2f}x open ground's {peer:5.1f} {size:5.0f} MB",
            flush=True,
        )
    print("Target: 3x and 100 MB.")
