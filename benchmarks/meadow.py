"""Whether meadow's wolves follow its herd for 20,000 ticks: python benchmarks/meadow.py [FIRST_SEED]"""

import sys

import numpy as np
import pandas as pd

import animat

TICKS, EVERY, SEEDS, SPECIES = 20_000, 100, 10, ["Herbivore", "Wolf"]
SIZE = (108, 72)
# Over how many ticks the pack's growth is measured.
SPAN = 1000


def census(world: animat.World) -> pd.DataFrame:
    """By tick, the count of each species, and of the herbivores on the outer half tile."""
    rows = {}
    while world.tick < TICKS:
        world.step(EVERY)
        places = world.positions("Herbivore")[:, :2]
        on_border = np.minimum(places, SIZE - places).min(axis=1) < 0.5
        rows[world.tick] = [*map(world.count, SPECIES), on_border.sum()]
    return pd.DataFrame.from_dict(rows, orient="index", columns=[*SPECIES, "border"])


def summary(counts: pd.DataFrame) -> str:
    ranges = ", ".join(f"{name} {counts[name].min()} to {counts[name].max()}" for name in SPECIES)
    growth = counts.Wolf.shift(-SPAN // EVERY) / counts.Wolf
    return (
        f"{ranges}; the pack's growth correlates {growth.corr(counts.Herbivore):.2f} with the herd; "
        f"{counts.border.sum() / counts.Herbivore.sum():.1%} of the herd on the border (target: under 3.5%)"
    )


def main(first_seed: int = 0) -> None:
    lasted = 0
    for seed in range(first_seed, first_seed + SEEDS):
        counts = census(animat.load("meadow", seed=seed))
        lasted += counts[SPECIES].iloc[-1].all()
        print(f"seed {seed}: {summary(counts)}", flush=True)
    print(f"Both species lasted on {lasted} of {SEEDS} seeds (target: all).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
