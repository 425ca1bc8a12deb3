"""Runs the experiments of docs/validation.md, prints their figures and draws their plots."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

import animat

PICTURES = Path(__file__).parent.parent / "docs" / "images"
BLUE, ORANGE, GRAY = "#2a6fb0", "#d9730d", "#777777"
# Each flock has four particles to a unit of area.
VICSEK_SIDES = {40: 3.1, 100: 5, 400: 10}


def runs(example: str, seeds: Iterable[int], overrides: dict[str, Any]) -> list[pd.DataFrame]:
    return [animat.load(example, seed=seed, overrides=overrides, threads=1).run() for seed in seeds]


def north_shares(detour: bool, seeds: Iterable[int]) -> np.ndarray:
    """Of each colony's crossings in its second 500 seconds, the share by the north branch."""
    frames = runs("double_bridge", seeds, {"params.detour": detour})
    late = pd.DataFrame([frame.loc[1000] - frame.loc[500] for frame in frames])
    return (late.north / (late.north + late.south)).to_numpy()


def north_shares_on_paper(detour: bool, colonies: int) -> np.ndarray:
    """The same from Goss's equations, which have four marked places and no map."""
    draws, delays, seconds = np.random.default_rng(0), (20, 40 if detour else 20), 1000
    marks, late = np.zeros((2, 2, colonies)), np.zeros((2, colonies))  # by end and branch; by branch
    due = np.zeros((seconds + 50, 2, 2, colonies), np.int16)
    for second in range(seconds):
        marks += due[second]
        ants = draws.poisson(0.5, (2, colonies))
        pull = (20 + marks) ** 2
        north = draws.binomial(ants, pull[:, 0] / pull.sum(axis=1))
        for branch, taking in enumerate((north, ants - north)):
            marks[:, branch] += taking
            due[second + delays[branch], ::-1, branch] += taking
            late[branch] += taking.sum(axis=0) * (second >= seconds / 2)
    return late[0] / late.sum(axis=0)


def orders(count: int, noise: float, seeds: Iterable[int]) -> np.ndarray:
    """Each flock's mean order over the second half of its run."""
    changes = {
        "params.noise": noise,
        "population.particles.count": count,
        "world.size": [VICSEK_SIDES[count]] * 2,
    }
    return np.array([frame.order.loc[500:].mean() for frame in runs("vicsek", seeds, changes)])


def rich_to_poor(frames: list[pd.DataFrame]) -> float:
    """The ratio of foragers at the two patches, over the last third of all the runs."""
    late = pd.concat(frame.iloc[2 * len(frame) // 3 :] for frame in frames)
    return late.rich.sum() / late.poor.sum()


def fate(frame: pd.DataFrame) -> str:
    sheep, wolves = frame.Sheep.iloc[-1], frame.Wolf.iloc[-1]
    if sheep > 30_000:
        return "sheep pass 30,000"
    return "both last" if sheep and wolves else "one dies out" if sheep or wolves else "both die out"


def panels(*titles: str, **options: Any) -> tuple[Figure, Any]:
    figure = Figure((4.2 * len(titles), 3), layout="constrained")
    all_axes = figure.subplots(1, len(titles), **options)
    for axes, title in zip(all_axes, titles, strict=True):
        axes.set_title(title, fontsize=10, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    return figure, all_axes


def save(figure: Figure, name: str) -> None:
    PICTURES.mkdir(exist_ok=True)
    file = PICTURES / f"{name}.png"
    figure.savefig(file, dpi=100)
    Image.open(file).convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(file, optimize=True)


def double_bridge(colonies: int = 300) -> None:
    figure, all_axes = panels("Equal branches", "South branch twice as long", sharey=True)
    edges = np.linspace(0, 100, 11)
    for axes, detour in zip(all_axes, (False, True), strict=True):
        results = {
            "animat": (north_shares(detour, range(colonies)), {"color": BLUE, "fill": True}),
            "Goss's equations": (north_shares_on_paper(detour, 4000), {"color": ORANGE, "linewidth": 1.5}),
        }
        for label, (shares, style) in results.items():
            axes.stairs(np.histogram(100 * shares, edges)[0] * 100 / len(shares), edges, label=label, **style)
            lopsided = np.mean(abs(shares - 0.5) > 0.3)
            print(
                f"detour {detour}, {label}: north wins {np.mean(shares > 0.5):.0%}; over 80% {lopsided:.0%}"
            )
        axes.set_xlabel("Traffic on the north branch, %")
    all_axes[0].set_ylabel("Colonies, %")
    all_axes[0].legend(frameon=False, fontsize=9, loc="upper center")
    save(figure, "double-bridge")


def vicsek(seeds: int = 10) -> None:
    figure, (falling, floor) = panels("Order falls with noise", "At full noise")
    noises, at_full = [6, *range(30, 361, 30)], []
    for count, color in zip(VICSEK_SIDES, (GRAY, ORANGE, BLUE), strict=True):
        means = [orders(count, noise, range(seeds)).mean() for noise in noises]
        falling.plot(noises, means, "o-", color=color, markersize=3, label=f"N = {count}")
        at_full.append(means[-1])
        print(
            f"N {count}: order {means[0]:.4f} at 6°, {means[-1]:.4f} at 360° ({0.886 / math.sqrt(count):.4f})"
        )
    counts = np.linspace(30, 420)
    floor.plot(counts, 0.886 / np.sqrt(counts), color="black", linewidth=1, label="0.886 / √N")
    floor.plot(list(VICSEK_SIDES), at_full, "o", color=BLUE, label="animat")
    falling.set(xlabel="Noise, degrees", ylabel="Order", xticks=range(0, 361, 90), ylim=(0, 1.03))
    floor.set(xlabel="Particles", ylim=(0, None))
    for axes in falling, floor:
        axes.legend(frameon=False, fontsize=9)
    save(figure, "vicsek")


def ideal_free(seeds: int = 20) -> None:
    figure, (tank, pasture) = panels("Six fish, feeders at 5:1", "Thirty stock minds, plants at 5:1")
    stock = {"templates.Fish.mind.options": None}
    for label, changes, color in ("keeping score", {}, BLUE), ("stock mind", stock, ORANGE):
        frames = runs("ideal_free", range(seeds), changes)
        mean = (sum(frames) / seeds).rich.rolling(16, 1).mean()
        tank.plot(mean.index / 600, mean, color=color, label=label)
        bunched = np.mean([frame.rich * frame.poor == 0 for frame in frames])
        print(f"fish, {label}: {rich_to_poor(frames):.1f}; all at one end {bunched:.0%} of the time")
    for path, values in {
        "params.east_every": (20, 40),
        "params.memory": (300, 1200),
        "templates.Fish.mind.weights.time": (0, 0.03, 0.2),
        "population.shoal.count": (24,),
    }.items():
        for value in values:
            ratio = rich_to_poor(runs("ideal_free", range(seeds // 4), {path: value}))
            print(f"fish, {path} {value}: {ratio:.1f}")
    tank.axhspan(6 * 3 / 4, 6 * 5 / 6, color="#e4e4e4")
    tank.set(xlabel="Minutes", ylabel="Fish at the rich end", ylim=(2, 6))
    tank.legend(frameon=False, fontsize=9, loc="lower right")
    demands = [0.5, 0.65, 0.8, 0.9, 1, 1.2, 1.4, 2]
    ratios = [
        rich_to_poor(runs("two_patches", range(seeds), {"params.appetite": 0.0048 * d})) for d in demands
    ]
    print("grazers, by demand:", *(f"{d}: {ratio:.1f};" for d, ratio in zip(demands, ratios, strict=True)))
    pasture.axhspan(3, 5, color="#e4e4e4")
    pasture.plot(demands, ratios, "o-", color=ORANGE, markersize=3)
    pasture.set(xlabel="The herd's appetite ÷ the plants' yield", ylabel="Rich : poor", ylim=(0, None))
    save(figure, "ideal-free")


def wolf_sheep(seeds: int = 100) -> None:
    figure, all_axes = panels("Regrowing grass, one run", "Unlimited grass, twelve runs")
    for axes, unlimited in zip(all_axes, (False, True), strict=True):
        frames = runs("wolf_sheep_netlogo", range(seeds), {"params.unlimited_grass": unlimited})
        print(f"unlimited grass {unlimited}:", pd.Series(map(fate, frames)).value_counts().to_dict())
        for frame in frames[: 12 if unlimited else 1]:
            axes.plot(frame.Sheep, color=BLUE, linewidth=0.8)
            axes.plot(frame.Wolf, color=ORANGE, linewidth=0.8)
        if unlimited:
            axes.set(xlabel="Tick", yscale="log", ylim=(1, None))
        else:
            print(
                "means from tick 500:",
                pd.concat(frame.loc[500:] for frame in frames).mean().round().to_dict(),
            )
            axes.set(xlabel="Tick", ylabel="Animals", ylim=(0, None))
            axes.legend(["Sheep", "Wolves"], frameon=False, fontsize=9, ncols=2)
    save(figure, "wolf-sheep")


if __name__ == "__main__":
    double_bridge()
    vicsek()
    wolf_sheep()
    ideal_free()
