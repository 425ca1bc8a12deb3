import os
from pathlib import Path

import numpy as np
from worlds import python, shuffle_rows, small_crowd

TICKS = 90


def digest(**options):
    world = small_crowd(**options)
    world.step(TICKS)
    return world.digest()


def test_threads_change_nothing_and_the_seed_does():
    large = {"scale": 0.15}
    assert digest(threads=1, **large) == digest(threads=2, **large) == digest(threads=5, **large)
    assert digest(seed=1) != digest(seed=2)


def test_row_order_changes_nothing():
    world, rng = small_crowd(), np.random.default_rng(0)
    for _ in range(TICKS):
        shuffle_rows(world, rng)
        world.step()
    assert world.digest() == digest()


def test_other_processes_and_hash_seeds_agree():
    script = "import test_determinism; print(test_determinism.digest())"
    for hash_seed in ("1", "2"):
        result = python(
            "-c", script, cwd=Path(__file__).parent, env={**os.environ, "PYTHONHASHSEED": hash_seed}
        )
        assert result.stdout.strip() == digest(), result.stderr


def test_two_worlds_in_one_process_never_touch():
    first, second = small_crowd(), small_crowd(seed=5)
    for _ in range(TICKS):
        first.step()
        second.step()
    assert first.digest() == digest()
