"""A step of 10,000 learners through the array interface, against a tick of the same world without them."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any

import numpy as np

import animat
from animat import rl

WARM_UP, ROUNDS, TICKS = 10, 8, 5
# Both are at their bundled densities.
WORLDS: dict[str, tuple[str, dict[str, int], int]] = {
    "crowd": ("Herbivore", {"herd": 10_000, "pack": 204, "bushes": 2551}, 1054),
    "warren": ("Rabbit", {"rabbits": 10_000, "foxes": 375, "clover": 22_500}, 800),
}


def milliseconds(work: Callable[[], Any], times: int) -> float:
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) * 1000 / times


def compare(name: str, learners: str, counts: dict[str, int], side: int) -> None:
    overrides = {f"population.{group}.count": count for group, count in counts.items()}
    options: dict[str, Any] = {"overrides": overrides | {"world.size": [side, side]}, "threads": 1}
    world, env = animat.load(name, **options), rl.ArrayEnv(name, learners, **options)
    draws, actions = np.random.default_rng(0), len(env.action_names)
    works = world.step, lambda: env.step(draws.integers(actions, size=len(env.ids)))
    for work in works:
        milliseconds(work, WARM_UP)
    rounds = [[milliseconds(work, TICKS) for work in works] for _ in range(ROUNDS)]
    plain, driven = map(median, zip(*rounds, strict=True))
    print(
        f"{name:7} tick {plain:.2f} ms, step {driven:.2f} ms: {driven / plain:.2f}x (target: 1.5x). "
        f"{len(env.ids):,} learners are left, with {len(env.observation_names)} numbers each"
    )


if __name__ == "__main__":
    for name, setting in WORLDS.items():
        compare(name, *setting)
