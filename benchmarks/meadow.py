"""Whether both of meadow's species last 20,000 ticks: python benchmarks/meadow.py [FIRST_SEED]"""

import sys

import animat

TICKS, SEEDS, SPECIES = 20_000, 10, ["Herbivore", "Wolf"]


def main(first_seed: int = 0) -> None:
    lasted = 0
    for seed in range(first_seed, first_seed + SEEDS):
        counts = animat.load("meadow", seed=seed).run(TICKS)[SPECIES]
        lasted += counts.iloc[-1].all()
        ranges = ", ".join(f"{name} {counts[name].min()} to {counts[name].max()}" for name in SPECIES)
        print(f"seed {seed}: {ranges}", flush=True)
    print(f"Both species lasted on {lasted} of {SEEDS} seeds (target: 8).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
