"""Random trees tick the same leaves in the same order as py_trees', end alike, and halt as often."""

import random
from itertools import count

import pytest
from py_trees import behaviour, composites, decorators
from py_trees.common import ParallelPolicy, Status
from tree_worlds import LEAVES, PRIME, bot, members, script
from worlds import make

import animat
from animat import tree

TREES, EACH, TICKS = 60, 3, 30
COMPOSITES = {
    "sequence": lambda: composites.Sequence("", memory=True),
    "reactive_sequence": lambda: composites.Sequence("", memory=False),
    "fallback": lambda: composites.Selector("", memory=True),
    "reactive_fallback": lambda: composites.Selector("", memory=False),
}
DECORATORS = {
    "invert": decorators.Inverter,
    "force_success": decorators.FailureIsSuccess,
    "force_failure": decorators.SuccessIsFailure,
}
COUNTERS = {"repeat": decorators.Repeat, "retry": decorators.Retry}


def grow(rng, numbers, depth):
    if depth == 0 or rng.random() < 0.15:
        return {"on_halt": "count_halt", "do": {"scripted": next(numbers)}}
    kind = rng.choice([*COMPOSITES, *COMPOSITES, "parallel", "parallel", *DECORATORS, *COUNTERS])
    if kind in DECORATORS:
        return {kind: grow(rng, numbers, depth - 1)}
    if kind in COUNTERS:
        return {kind: rng.randint(1, 3), "do": grow(rng, numbers, depth - 1)}
    node = {kind: [grow(rng, numbers, depth - 1) for _ in range(rng.randint(1, 4))]}
    return node | ({"success": rng.choice([1, "all"])} if kind == "parallel" else {})


class Leaf(behaviour.Behaviour):
    def __init__(self, number, twin):
        super().__init__(str(number))
        self.number, self.twin = number, twin

    def update(self):
        self.twin.log = (self.twin.log * 131 + self.number) % PRIME
        return (Status.FAILURE, Status.SUCCESS, Status.RUNNING)[
            script(self.twin.id, self.number, self.twin.tick)
        ]

    def terminate(self, new_status):
        self.twin.halts += new_status is Status.INVALID and self.status is Status.RUNNING


class Twin:
    def __init__(self, who, node):
        self.id, self.log, self.halts, self.tick = who, 0, 0, 0
        self.root = self.build(node)

    def build(self, node):
        kind, value = next(iter(node.items()))
        if kind == "on_halt":
            return Leaf(node["do"]["scripted"], self)
        if kind in DECORATORS:
            return DECORATORS[kind]("", self.build(value))
        if kind in COUNTERS:
            return COUNTERS[kind]("", self.build(node["do"]), value)
        policy = ParallelPolicy.SuccessOnOne() if node.get("success") == 1 else ParallelPolicy.SuccessOnAll()
        made = COMPOSITES[kind]() if kind in COMPOSITES else composites.Parallel("", policy)
        made.add_children([self.build(child) for child in value])
        return made

    def step(self):
        self.tick += 1
        self.root.tick_once()
        running = {
            it.number for it in self.root.iterate() if type(it) is Leaf and it.status is Status.RUNNING
        }
        return self.root.status.name.lower(), self.log, self.halts, running


def forest(minds, behaviors=LEAVES, **options):
    templates = {f"T{n}": bot(**mind) for n, mind in enumerate(minds)}
    population = {f"g{name}": {"template": name, "count": EACH} for name in templates}
    return make(templates, population, behaviors=behaviors, **options)


@pytest.fixture(scope="module")
def roots():
    return [grow(random.Random(seed), count(1), 2 + seed % 3) for seed in range(TREES)]


def test_traces_are_those_of_py_trees(roots):
    world = forest([{"root": root} for root in roots])
    twins = {it: Twin(it.id, root) for n, root in enumerate(roots) for it in members(world, f"T{n}")}
    for _ in range(TICKS):
        world.step()
        for entity, twin in twins.items():
            why = world.why(entity)
            running = {
                int(it.label.split()[1])
                for it in why.nodes
                if it.status == "running" and it.role != "control"
            }
            assert (why.status, entity.get("log"), entity.get("halts"), running) == twin.step()
    assert sum(twin.halts for twin in twins.values()) > 200


def test_xml_threads_and_the_interpreter_change_nothing(roots, tmp_path):
    minds = [{"root": root} for root in roots[:12]]
    world = forest(minds)
    files = [tmp_path / f"{n}.xml" for n in range(len(minds))]
    for n, file in enumerate(files):
        tree.Tree.of(world, f"T{n}").to_xml(file)
    slow = [animat.behavior(each.function, compiled=False) for each in LEAVES]
    others = forest([{"file": str(it)} for it in files]), forest(minds, threads=2), forest(minds, slow)
    for each in (world, *others):
        each.step(TICKS)
    for other in others:
        for name in ("log", "halts"):
            assert other.values(None, name).tolist() == world.values(None, name).tolist()
    assert others[2].digest() == others[1].digest() == world.digest()
