"""What it costs that every creature can say which calls made it act: python benchmarks/why.py [CASE ...]

Each world runs beside a twin that was compiled without marks and without the check for tracing. They tick in
turn on one thread, and the figure is the median ratio of their processor times.
"""

import statistics
import sys
import time
from functools import partialmethod
from unittest.mock import patch

import animat
from animat.behaviors.binding import Library
from animat.behaviors.program import Program

COUNT, ROUNDS = 100_000, 41


@animat.behavior
def drift(me):
    me.move(me.heading)


@animat.behavior(compiled=False)
def stroll(me):
    me.move(me.heading.rotated(me.uniform(-30, 30)))


def herd(mind, count):
    scenario = {
        "world": {"size": [1000, 1000], "wrap": True},
        "templates": {"Cow": {"speed": 1, "mind": mind.name}},
        "population": {"herd": {"template": "Cow", "count": count}},
    }
    return lambda: animat.load(scenario, behaviors=[mind], threads=1)


def example(name, side, **counts):
    overrides = {f"population.{group}.count": count for group, count in counts.items()}
    return lambda: animat.load(name, overrides=overrides | {"world.size": [side, side]}, threads=1)


CASES = {
    "flocking": example("flocking", 1600, birds=COUNT),
    "wolf_sheep": example("wolf_sheep", 700, flock=COUNT // 2, pack=COUNT // 4),
    "wolf_sheep_ordered": example("wolf_sheep_ordered", 700, flock=COUNT // 2, pack=COUNT // 4),
    "one_move": herd(drift, COUNT),
    "uncompiled": herd(stroll, 500),
}


def unexplained(load):
    with (
        patch("animat.behaviors.program.explained_functions", lambda behavior: []),
        patch.object(Program, "of", Program),  # which would share the other twin's
        patch.object(Library, "bind", partialmethod(Library.bind, is_turn=False)),
    ):
        return load()


def seconds(run):
    began = time.process_time()
    run()
    return time.process_time() - began


def compare(name, load):
    world, twin = load(), unexplained(load)
    world.step(3)
    twin.step(3)
    pairs = []
    for at in range(ROUNDS):
        times = {each: seconds(each.step) for each in ((world, twin) if at % 2 else (twin, world))}
        pairs.append((times[world], times[twin]))
    assert world.digest() == twin.digest() and not twin._state.marks.size
    extra = statistics.median(ours / bare for ours, bare in pairs) - 1
    tick = statistics.median(bare for _, bare in pairs)
    size = world._state.marks[0].nbytes
    print(f"{name:20} {tick * 1e3:7.2f} ms a tick  {extra:+6.1%} (target 3%)  {size} bytes each", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        compare(name, CASES[name])
