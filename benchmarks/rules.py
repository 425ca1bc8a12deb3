"""Times Life and diffusion beside SciPy, and El Farol beside the same rules in Mesa.

    python benchmarks/rules.py [life] [diffusion] [el_farol]

All figures are processor time on one thread, after a warm-up.
"""

import statistics
import sys
import time

import mesa
import numpy as np
from scipy import ndimage

import animat

SIDE, STEPS, SEATS = 1000, 100, 60
AROUND = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


def seconds(run, repeats):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        run()
        times.append(time.process_time() - began)
    return statistics.median(times)


def report(case, ours, peer, theirs, target=""):
    target = target and f" (target {target}x)"
    print(
        f"{case:16} {ours * 1e3:8.2f} ms  {peer} {theirs * 1e3:9.2f} ms  {theirs / ours:6.1f}x{target}",
        flush=True,
    )


def life():
    world = animat.load("life", overrides={"world.size": [SIDE, SIDE]}, threads=1)
    alive = world.terrain.get("alive")

    def convolve():
        nonlocal alive
        neighbors = ndimage.convolve(alive.view(np.uint8), AROUND, mode="wrap")
        alive = (neighbors == 3) | (alive & (neighbors == 2))

    report("life, a step", seconds(world.step, 31), "SciPy", seconds(convolve, 31), 1)
    assert (world.terrain.get("alive") == alive).all()


@animat.behavior
def spread(world):
    world.diffuse("heat", 0.5)


def diffusion():
    scenario = {"world": {"size": [SIDE, SIDE], "wrap": True}, "layers": {"heat": {"uniform": [0, 1]}}}
    world = animat.load(scenario | {"phases": [{"world": "spread"}]}, behaviors=[spread], threads=1)
    heat, parts = world.terrain.get("heat"), np.where(AROUND, 0.5 / 8, 0.5)

    def convolve():
        nonlocal heat
        heat = ndimage.convolve(heat, parts, mode="wrap")

    report("diffuse, a step", seconds(world.step, 31), "SciPy", seconds(convolve, 31))
    assert np.allclose(world.terrain.get("heat"), heat)


def forecast(weights, history, ago):
    return 50 + sum(weights[k] * (history[ago + k] - 50) for k in range(5))


def error(weights, history):
    return sum(abs(forecast(weights, history, ago + 1) - history[ago]) for ago in range(5))


class Patron(mesa.Agent):
    """It keeps lists, which Python indexes faster than arrays."""

    def __init__(self, model):
        super().__init__(model)
        self.weights, self.goes = model.rng.uniform(-1, 1, (10, 5)).tolist(), False

    def decide(self):
        history = self.model.history
        best = min(self.weights, key=lambda weights: error(weights, history))
        self.goes = forecast(best, history, 0) <= SEATS


class Bar(mesa.Model):
    def __init__(self, patrons):
        super().__init__(rng=1)
        self.history = self.rng.uniform(0, 100, 10).tolist()
        Patron.create_agents(self, patrons)

    def step(self):
        self.agents.do("decide")
        self.history = [sum(patron.goes for patron in self.agents), *self.history[:-1]]


def el_farol():
    """Mesa's steps all cost the same, so at 10,000 it takes a tenth of them, and their time is scaled up."""
    for patrons, steps, target in ((100, STEPS, 4), (10_000, STEPS // 10, 50)):

        def ours(patrons=patrons):
            animat.load("el_farol", overrides={"population.patrons.count": patrons}, threads=1).step(STEPS)

        began = time.process_time()
        bar = Bar(patrons)
        theirs = time.process_time() - began + STEPS * seconds(bar.step, steps)
        ours()
        report(f"el_farol, {patrons:,}", seconds(ours, 5), "Mesa ", theirs, target)


if __name__ == "__main__":
    cases = {each.__name__: each for each in (life, diffusion, el_farol)}
    for name in sys.argv[1:] or cases:
        cases[name]()
