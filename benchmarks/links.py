"""Times the bundled virus beside Mesa, and `add_graph` beside NetworkX's copy, in CPU time.

The virus is built and stepped 100 times. Both engines build the same NetworkX graph, so the ratio is also
given without that.
"""

import gc
import statistics
import time
import tracemalloc
from functools import partial

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import FixedAgent, Network

import animat

STEPS = 100


class Listed(mesa.Agent):
    health = "well"

    def suffer(self):
        if self.health == "sick":
            for other in self.contacts:
                if other.health == "well" and self.random.random() < 0.025:
                    other.health = "sick"
            if self.random.random() < 0.05:
                self.health = "immune" if self.random.random() < 0.05 else "well"


class Person(Listed, FixedAgent):
    def __init__(self, model, cell):
        super().__init__(model)
        self.cell = cell

    @property
    def contacts(self):
        return self.cell.neighborhood.agents


class Virus(mesa.Model):
    """In Mesa's network space, as its own example is. With `lists`, each agent keeps its contacts itself."""

    def __init__(self, seed, people=150, lists=False):
        super().__init__(rng=seed)
        graph = random_graph(people, self.rng)
        if lists:
            everyone = [Listed(self) for _ in graph]
            for node, person in zip(graph, everyone, strict=True):
                person.contacts = [everyone[other] for other in graph[node]]
        else:
            everyone = [Person(self, cell) for cell in Network(graph, random=self.random).all_cells]
        for person in self.random.sample(everyone, 10):
            person.health = "sick"

    def step(self):
        self.agents.shuffle_do("suffer")


def random_graph(people, rng):
    return nx.fast_gnp_random_graph(people, 6 / people, seed=rng)


def seconds(run, repeats):
    times = []
    for seed in range(repeats):
        gc.collect()
        began = time.process_time()
        run(seed)
        times.append(time.process_time() - began)
    return statistics.median(times)


def compare_virus(people, target, repeats):
    def in_animat(seed):
        animat.load("virus", seed=seed, overrides={"params.people": people}, threads=1).step(STEPS)

    def in_mesa(seed, lists):
        model = Virus(seed, people, lists)
        for _ in range(STEPS):
            model.step()

    in_animat(0)
    ours = seconds(in_animat, repeats)
    graph = seconds(lambda seed: random_graph(people, np.random.default_rng(seed)), repeats)
    print(f"virus, {people:,} people: {ours * 1e3:.1f} ms, of which the graph takes {graph * 1e3:.1f}")
    for lists, peer in ((False, f"Mesa's Network (target {target}x)"), (True, "Mesa with plain lists")):
        theirs = seconds(partial(in_mesa, lists=lists), repeats)
        ratios = f"{theirs / ours:5.1f}x, without the graph {(theirs - graph) / (ours - graph):5.1f}x"
        print(f"  {peer:28} {theirs * 1e3:6.0f} ms  {ratios}")


def compare_adding(links):
    """Returns our time, which includes making the entities, and that of the copy."""
    nodes = links // 5
    graph = nx.empty_graph(nodes)
    ends = np.random.default_rng(0).integers(nodes, size=(links, 2))
    graph.add_edges_from(ends[ends[:, 0] != ends[:, 1]].tolist())
    scenario = {"links": {"tie": {}}, "templates": {"Node": {}}}
    ours = seconds(lambda _: animat.load(scenario).add_graph("tie", graph, template="Node"), 3)
    theirs = seconds(lambda _: graph.copy(), 1)
    world = animat.load(scenario)
    ids = world.scatter("Node", nodes)
    tracemalloc.start()
    world.add_graph("tie", graph, ids=ids)
    gc.collect()
    held = tracemalloc.get_traced_memory()[0] + world._state.adjacency.nbytes
    tracemalloc.stop()
    print(
        f"add_graph, {links:9,} links {ours * 1e3:5.0f} ms  copy {theirs * 1e3:5.0f} ms  "
        f"{theirs / ours:4.1f}x (target 1x)  {held / graph.size():.1f} bytes a link (target 40)"
    )
    return np.array([ours, theirs])


if __name__ == "__main__":
    compare_virus(150, 4, 15)
    compare_virus(10_000, 50, 3)
    small, large = compare_adding(100_000), compare_adding(1_000_000)
    print("ten times the links take {:.1f} times as long (target 12); the copy {:.1f}".format(*large / small))
