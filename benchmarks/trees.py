"""Times a tick of a tree of 20 nodes against the same logic as one behavior, and against py_trees.

py_trees only decides, from facts that are ready for it. animat's times include sensing and moving.
"""

import random
import time

import numpy as np
from py_trees import behaviour, composites, decorators
from py_trees.common import Status

import animat
from animat import Vec, tree
from animat.core import jit

CREATURES, PEERS, TICKS = 100_000, 1_000, 10
SIGHT, DANGER, REST = 6, 3, 5


@animat.behavior
def pick(me, spot: tree.Out[Vec]):
    spot.value = me.position + Vec(8).rotated(me.uniform(0, 360))


def design(danger=DANGER, *more):
    return tree.Tree(
        "guard",
        tree.selector(
            tree.sequence(tree.see("Wolf", within=danger, into="wolf"), tree.flee("wolf")),
            tree.reactive_sequence("stamina < 0.1", tree.invert(tree.near("home")), tree.go_to("home")),
            tree.reactive_sequence("sustenance < 0.4", tree.eat("Bush")),
            tree.cooldown(tree.sequence("stamina < 0.9", tree.chance(0.02), tree.wait(ticks=REST)), ticks=30),
            *more,
            tree.sequence(pick, tree.go_to("spot")),
        ),
    )


@animat.behavior
def by_hand(me):
    traits, wolf = me.traits, me.nearest("Wolf")
    if wolf is not None and me.distance(wolf) <= DANGER:
        traits.roaming = False
        me.move(-me.offset(wolf).unit() * me.speed)
        return
    if traits.stamina < 0.1 and me.offset_to(traits.home).length > 1:
        traits.roaming = False
        me.go_to(traits.home)
        return
    if me.need("sustenance") < 0.4:
        bush = me.nearest("Bush")
        if bush is not None:
            traits.roaming = False
            me.eat(bush)
            return
    if me.tick >= traits.rested + 30 and traits.stamina < 0.9 and me.random() < 0.02:
        traits.rested, traits.roaming = me.tick + REST, False
        me.stop()
    if me.tick >= traits.rested and not (traits.roaming and me.busy):
        traits.roaming = True
        me.go_to(me.position + Vec(8).rotated(me.uniform(0, 360)))


def build(mind, guard=None):
    side = 5 * CREATURES**0.5
    traits = {"stamina": {"uniform": [0, 1]}, "home": [side / 2, side / 2]}
    walker = {
        "speed": 0.5,
        "senses": {"sight": SIGHT},
        "needs": {"sustenance": {"value": {"uniform": [0.3, 1]}, "decay": 0.001}},
        "traits": traits | ({"roaming": False, "rested": -30} if mind == "by_hand" else {}),
        "mind": mind,
    }
    scenario = {
        "world": {"size": [side, side], "wrap": True},
        "templates": {"Wolf": {}, "Bush": {"food": {"value": 0.2, "portions": 0}}, "Guard": walker},
        "population": {
            "wolves": {"template": "Wolf", "count": CREATURES // 10},
            "bushes": {"template": "Bush", "count": CREATURES // 5},
            "guards": {"template": "Guard", "count": CREATURES},
        },
    }
    return animat.load(scenario, behaviors=[guard or design(), by_hand], threads=1)


class Leaf(behaviour.Behaviour):
    """Has its usual status, or with some odds success."""

    def __init__(self, usual, odds):
        super().__init__("leaf")
        self.usual, self.odds = usual, odds

    def update(self):
        return Status.SUCCESS if random.random() < self.odds else self.usual


def peer():
    def condition(odds):
        return Leaf(Status.FAILURE, odds)

    def action():
        return Leaf(Status.RUNNING, 0.1)

    def sequence(*children, memory=True):
        return composites.Sequence("sequence", memory, children)

    branches = [
        sequence(condition(0.05), action()),
        sequence(condition(0.1), decorators.Inverter("not", condition(0)), action(), memory=False),
        sequence(condition(0.1), action(), memory=False),
        decorators.PassThrough("cooldown", sequence(condition(0.9), condition(0.02), action())),
        sequence(condition(1), action()),
    ]
    return composites.Selector("selector", False, branches)


def each_takes(step, creatures):
    start = time.process_time()
    for _ in range(TICKS):
        step()
    return (time.process_time() - start) / (TICKS * creatures) * 1e9


def main():
    plain, ours, peers = build("by_hand"), build("guard"), [peer() for _ in range(PEERS)]
    nodes = len(ours.why(int(ours.ids("Guard")[0])).nodes)
    assert nodes == len([*peers[0].iterate()]) == 20
    steps = (plain.step, CREATURES), (ours.step, CREATURES), (lambda: [it.tick_once() for it in peers], PEERS)
    by_behavior, by_tree, by_peer = np.median([[each_takes(*it) for it in steps] for _ in range(7)], axis=0)
    print(f"ns a creature a tick: behavior {by_behavior:.0f}, tree {by_tree:.0f}, py_trees {by_peer:,.0f}")
    print(f"py_trees / tree: {by_peer / by_tree:.0f} (at least 300)")
    print(f"tree / behavior: {by_tree / by_behavior:.2f} (at most 1.5)")
    s = ours._state
    own = sum(array.strides[0] for array in s.along("trees")) + s.tree.itemsize
    print(f"bytes a creature: {own - 5 * 8} (under 100), and 40 of blackboard")
    loaded = set(jit._loaded)
    build("guard", design(4, tree.timeout(2, tree.follow("Wolf")))).step()
    print(f"kernels compiled or loaded after an edit: {len(set(jit._loaded) - loaded)} (0)")


if __name__ == "__main__":
    main()
