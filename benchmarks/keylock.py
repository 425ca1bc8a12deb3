"""Times key-lock minds, with 16 sensed keys and 10 actions each, against the same in py_trees."""

import time

import numpy as np
import py_trees
from py_trees.common import Status

import animat

CREATURES, TREES, TICKS = 100_000, 200, 20
SPEED_TARGET, BYTES_TARGET = 200, 400
NEEDS, TRAITS = [f"need{n}" for n in range(4)], [f"trait{n}" for n in range(4)]
# Each key: what it reads, and the range in which it is made.
KEYS = {
    f"{side}_{name}": (name, side, edge)
    for name in NEEDS + TRAITS
    for side, edge in (("below", 0.45), ("above", 0.55))
}
# Each action, most attractive first: two keys that it needs, and its step.
ACTIONS = [((list(KEYS)[3 * n % 16], list(KEYS)[(3 * n + 5) % 16]), (0.01 * (n + 1), 0)) for n in range(10)]


def build_world(count):
    executables = {
        key: {"sensor": "need" if name in NEEDS else "trait", "of": name, side: edge, "makes": key}
        for key, (name, side, edge) in KEYS.items()
    }
    for n, (keys, step) in enumerate(ACTIONS):
        executables[f"act{n}"] = {"action": "move", "by": step, "when": list(keys), "attraction": 10 - n}
    body = {
        "speed": 1,
        "needs": {name: {"value": {"uniform": [0.2, 0.8]}, "decay": 1e-4, "trigger": 0.1} for name in NEEDS},
        "traits": {name: {"uniform": [0, 1]} for name in TRAITS},
        "mind": {"type": "keylock", "executables": executables},
    }
    scenario = {"world": {"size": [1000, 1000], "wrap": True}, "templates": {"Bot": body}}
    return animat.load(scenario | {"population": {"all": {"template": "Bot", "count": count}}}, threads=1)


class Leaf(py_trees.behaviour.Behaviour):
    def __init__(self, work):
        super().__init__("leaf")
        self.work = work

    def update(self):
        return Status.FAILURE if self.work() is False else Status.SUCCESS


def build_tree(body):
    """One leaf senses all the keys, and the first action whose keys are there fires."""
    held = {}

    def sense():
        for key, (name, side, edge) in KEYS.items():
            held[key] = body[name] < edge if side == "below" else body[name] > edge

    def branch(keys, step):
        leaves = [Leaf(lambda: held[keys[0]] and held[keys[1]]), Leaf(lambda: body.update(step=step[0]))]
        return py_trees.composites.Sequence("action", False, leaves)

    choice = py_trees.composites.Selector("choice", False, [branch(*action) for action in ACTIONS])
    return py_trees.composites.Sequence("mind", False, [Leaf(sense), choice])


def best_time(work):
    times = []
    for _ in range(TICKS):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times)


def main():
    world = build_world(CREATURES)
    world.step()
    columns = {name: world.values("Bot", name)[:TREES].tolist() for name in NEEDS + TRAITS}
    bodies = [{"step": 0} | {name: values[n] for name, values in columns.items()} for n in range(TREES)]
    trees = [build_tree(body) for body in bodies]
    peer = best_time(lambda: [tree.tick_once() for tree in trees]) / TREES
    steps = [world[who].velocity.x for who in world.ids()[:TREES]]
    assert np.allclose(steps, [body["step"] for body in bodies]), "the two must make the same choices"

    engine = world._engine
    ((job, _, mind),) = engine.phase_table.phases[0].jobs
    thinking = best_time(lambda: mind.think(job, engine.workers)) / CREATURES
    whole = best_time(world.step) / CREATURES
    size = sum(array.strides[0] for array in engine.state.along("neurons")) + engine.state.neuron.itemsize
    print(f"py_trees              {peer * 1e9:8,.0f} ns a creature")
    print(f"sense, choose, fire   {thinking * 1e9:8,.0f} ns, {peer / thinking:.0f}x (target {SPEED_TARGET}x)")
    print(f"a whole tick          {whole * 1e9:8,.0f} ns, {peer / whole:.0f}x")
    print(f"mind state            {size:8,} bytes a creature (target {BYTES_TARGET})")


if __name__ == "__main__":
    main()
