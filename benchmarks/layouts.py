"""The cost of a creature's tick in awkward worlds, at three sizes: python benchmarks/layouts.py [LAYOUT ...]

Each is a variation on crowd, and its peer is the plain crowd of the same size in the same run.
"""

import math
import sys
import time

import numpy as np

import animat

SIZES, SEED, WARM_UP = (100, 10_000, 100_000), 90210, 30


def crowd(creatures, **changes):
    side, wolves = round(3300 * math.sqrt(creatures / 100_000)), max(creatures // 50, 1)
    counts = {"bushes": creatures // 4, "herd": creatures - wolves, "pack": wolves}
    population = {name: {"count": count} for name, count in counts.items()} | changes.pop("population", {})
    scenario = {"extends": "crowd", "world": {"size": [side, side]}, "population": population, **changes}
    return animat.load(scenario, seed=SEED)


def herds(creatures):
    """Everyone starts in herds of a hundred, each ten tiles across."""
    world, chance = crowd(creatures), np.random.default_rng(SEED)
    ids = world.ids("Herbivore")
    middles = chance.uniform(5, world.size[0] - 5, (len(ids) // 100 + 1, 2))
    world.place(ids, middles[np.arange(len(ids)) // 100] + chance.uniform(-5, 5, (len(ids), 2)))
    return world


def lookouts(creatures):
    """One wolf in twenty sees ten times as far."""
    eagles = {"template": "Eagle", "count": max(creatures // 1000, 1)}
    templates = {"Eagle": {"extends": "Wolf", "senses": {"sight": 150}}}
    return crowd(creatures, templates=templates, population={"eagles": eagles})


def maze(creatures):
    """Rooms of 32 tiles a side, each with two doors."""
    world = crowd(creatures)
    y, x = np.indices(world.terrain.get("solid").shape) % 32
    world.terrain.set("solid", (x == 0) & (abs(y - 16) > 2) | (y == 0) & (abs(x - 16) > 2))
    return world


def species(creatures):
    """The herbivores are of a hundred templates."""
    templates = {f"Grazer{n}": {"extends": "Herbivore", "speed": 1 + n / 200} for n in range(100)}
    population = {f"{name}s": {"template": name, "count": creatures // 100} for name in templates}
    return crowd(creatures, templates=templates, population=population | {"herd": {"count": 0}})


def turnover(creatures):
    """A herbivore has a child about every 20 ticks, and lives about as long."""
    short_lived = {"lifespan": {"uniform": [15, 35]}, "reproduction": {"every": 20, "above": 0, "cost": 0}}
    return crowd(creatures, templates={"Herbivore": short_lived})


def play_a_frame(world):
    """What a game does: ten arrive, ten leave, a hundred are read one by one and all in bulk."""
    ids = world.ids("Herbivore")
    for who in ids[:10].tolist():
        world.remove(who)
        world.spawn("Herbivore", at=(5, 5))
    for who in ids[10:110].tolist():
        world[who].position, world[who].need("sustenance")
    world.positions()
    world.step()


LAYOUTS = {each.__name__: each for each in (crowd, herds, lookouts, maze, species, turnover)} | {
    "game": crowd
}


def nanoseconds(name, creatures):
    world, advance = LAYOUTS[name](creatures), play_a_frame if name == "game" else animat.World.step
    if name == "game":
        world.prepare()  # as a game does on its loading screen
    world.step(WARM_UP if name != "herds" else 2)
    work, began = 0, time.perf_counter()
    for _ in range(20 if creatures > 10_000 else 60):
        advance(world)
        work += world.count("Animal")
    return (time.perf_counter() - began) / work * 1e9


if __name__ == "__main__":
    plain = [nanoseconds("crowd", size) for size in SIZES]
    print(f"{'creatures':10}" + "".join(f"{size:>19,}" for size in SIZES))
    for name in sys.argv[1:] or LAYOUTS:
        costs = plain if name == "crowd" else [nanoseconds(name, size) for size in SIZES]
        cells = (f"{cost:10,.0f} ns {cost / peer:4.1f}x" for cost, peer in zip(costs, plain, strict=True))
        print(f"{name:10}" + "".join(cells), flush=True)
