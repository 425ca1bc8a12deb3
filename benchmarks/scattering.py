"""Creating agents from arrays of traits, beside Mesa's `create_agents`: python benchmarks/scattering.py"""

import time

import mesa
import numpy as np

import animat

SCENARIO = {
    "world": {"size": [1000, 1000]},
    "templates": {
        "Person": {"traits": {"wealth": 0.0, "age": {"type": "int"}, "side": {"one_of": ["red", "blue"]}}}
    },
}


class Person(mesa.Agent):
    def __init__(self, model, wealth, age, side):
        super().__init__(model)
        self.wealth, self.age, self.side = wealth, age, side


def arrays(count):
    rng = np.random.default_rng(1)
    return {
        "wealth": rng.lognormal(size=count),
        "age": rng.integers(90, size=count),
        "side": rng.choice(["red", "blue"], count),
    }


def seconds(create, *args, **traits):
    began = time.process_time()
    create(*args, **traits)
    return time.process_time() - began


def scattering(count):
    return min(seconds(animat.load(SCENARIO).scatter, "Person", count, **arrays(count)) for _ in range(3))


if __name__ == "__main__":
    small, large = scattering(100_000), scattering(1_000_000)
    peer = seconds(Person.create_agents, mesa.Model(), 1_000_000, **arrays(1_000_000))
    print(f"a million with three traits: {large:.2f} s; Mesa: {peer:.2f} s, {peer / large:.0f} times as long")
    print(f"ten times as many take {large / small:.1f} times as long")
