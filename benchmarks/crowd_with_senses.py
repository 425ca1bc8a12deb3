"""Crowd with 10% walls, wolf scent and alarm calls that each reach 15 tiles, against plain crowd."""

import time
from statistics import median

import numpy as np

import animat

WIND, WARM_UP, ROUNDS, TICKS = 0.3, 100, 10, 15
MUSK = {"type": "scent", "half_life": 7, "floor": 0.001}
WALLS = {"extends": "crowd", "layers": {"solid": {"value": True, "share": 0.1}, "draft": WIND}}
SENSES = {
    "stimuli": {"musk": MUSK, "alarm": "sound"},
    "templates": {
        "Wolf": {"emits": {"musk": 1}},
        "Herbivore": {
            "senses": {"hears": {"alarm": 1}, "smells": {"musk": MUSK["floor"]}},
            "emits": {"alarm": {"intensity": 16, "when": "fleeing"}},
            "mind": {"beliefs": [{"about": "alarm", "that": "dangerous", "strength": 0.6}]},
        },
    },
}


def reach_of_scent() -> int:
    scape = animat.SenseScape(100, 41)
    scape.terrain.set("draft", WIND)
    for _ in range(300):
        scape.apply_stimulus(20, 20, animat.Stimulus(id="musk", intensity=1, **MUSK))
        scape.update()
    return int(np.flatnonzero(scape.grid("scent", "musk")[20])[-1]) - 20


def main() -> None:
    scenarios = {"plain": "crowd", "with walls": WALLS, "and senses": WALLS | SENSES}
    worlds = {name: animat.load(scenario, threads=2) for name, scenario in scenarios.items()}
    for world in worlds.values():
        world.step(WARM_UP)
    times: dict[str, list[float]] = {name: [] for name in worlds}
    for _ in range(ROUNDS):
        for name, world in worlds.items():
            start = time.perf_counter()
            world.step(TICKS)
            times[name].append((time.perf_counter() - start) * 1000 / TICKS)
    for name, each in times.items():
        print(f"{name:12}{median(each):6.1f} ms a tick {median(each) / median(times['plain']):5.2f}x")
    print(f"Target: 2.5x. A standing wolf is smelled {reach_of_scent()} tiles downwind.")


if __name__ == "__main__":
    main()
