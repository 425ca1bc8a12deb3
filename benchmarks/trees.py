"""Times a tick of a tree of 20 nodes against the same logic as one behavior, and against py_trees.

All three sense, decide and move. py_trees has fewer guards, at the same density.
"""

import cmath
import math
import random
import time

import numpy as np
from py_trees import behaviour, blackboard, composites, decorators
from py_trees.common import Access, Status

import animat
from animat import Vec, tree
from animat.core import jit

CREATURES, PEERS, TICKS = 100_000, 1_000, 10
SIGHT, DANGER, REST, HOME = 6, 3, 5, 80 + 80j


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
    def __init__(self, function):
        super().__init__("leaf")
        self.function = function

    def update(self):
        result = self.function()
        return Status.RUNNING if result is None else Status.SUCCESS if result else Status.FAILURE


class Cooldown(decorators.Decorator):
    def __init__(self, child, guard):
        super().__init__("cooldown", child)
        self.guard, self.last = guard, -30

    def tick(self):
        if self.status is Status.RUNNING or self.guard.now >= self.last + 30:
            yield from super().tick()
        else:
            self.stop(Status.FAILURE)
            yield self

    def update(self):
        self.last = self.last if self.decorated.status is Status.FAILURE else self.guard.now
        return self.decorated.status


class Guard:
    """The same guard for py_trees. Places are complex numbers, and things are found in a grid."""

    def __init__(self, number, side, things):
        self.place, self.things = complex(random.uniform(0, side), random.uniform(0, side)), things
        self.stamina, self.sustenance, self.now, self.rested = random.random(), random.uniform(0.3, 1), 0, 0
        self.board = board = blackboard.Client(namespace=f"guard{number}")
        for key in ("wolf", "spot"):
            board.register_key(key, Access.WRITE)

        def sequence(*children, memory=True):
            leaves = [it if isinstance(it, behaviour.Behaviour) else Leaf(it) for it in children]
            return composites.Sequence("sequence", memory, leaves)

        away = decorators.Inverter("not", Leaf(lambda: abs(HOME - self.place) <= 1))
        branches = [
            sequence(self.see_wolf, lambda: self.go_to(2 * self.place - board.wolf) or True),
            sequence(lambda: self.stamina < 0.1, away, lambda: self.go_to(HOME), memory=False),
            sequence(lambda: self.sustenance < 0.4, self.eat, memory=False),
            Cooldown(sequence(lambda: self.stamina < 0.9, self.feels_like_resting, self.rest), self),
            sequence(self.pick, lambda: self.go_to(board.spot)),
        ]
        self.root = composites.Selector("selector", False, branches)

    def nearest(self, kind, within):
        x, y = cell_of(self.place)
        near = [
            it
            for i in (x - 1, x, x + 1)
            for j in (y - 1, y, y + 1)
            for it in self.things.get((kind, i, j), ())
        ]
        best = min(near, key=lambda it: abs(it - self.place), default=None)
        return best if best is not None and abs(best - self.place) <= within else None

    def see_wolf(self):
        if (wolf := self.nearest("Wolf", DANGER)) is not None:
            self.board.wolf = wolf
        return wolf is not None

    def go_to(self, place):
        distance = abs(place - self.place)
        self.place = place if distance <= 0.5 else self.place + (place - self.place) * 0.5 / distance
        return True if distance <= 0.5 else None

    def eat(self):
        bush = self.nearest("Bush", SIGHT)
        arrived = bush is not None and self.go_to(bush)
        self.sustenance += 0.2 * bool(arrived)
        return arrived

    def feels_like_resting(self):
        self.rested = self.now + REST
        return random.random() < 0.02

    def rest(self):
        return True if self.now >= self.rested else None

    def pick(self):
        self.board.spot = self.place + cmath.rect(8, random.uniform(0, math.tau))
        return True

    def step(self):
        self.now, self.sustenance = self.now + 1, self.sustenance - 0.001
        self.root.tick_once()


def cell_of(place):
    return int(place.real // SIGHT), int(place.imag // SIGHT)


def peer_guards():
    side, things = 5 * PEERS**0.5, {}
    for kind in ["Wolf"] * (PEERS // 10) + ["Bush"] * (PEERS // 5):
        place = complex(random.uniform(0, side), random.uniform(0, side))
        things.setdefault((kind, *cell_of(place)), []).append(place)
    return [Guard(number, side, things) for number in range(PEERS)]


def each_takes(step, creatures):
    start = time.process_time()
    for _ in range(TICKS):
        step()
    return (time.process_time() - start) / (TICKS * creatures) * 1e9


def main():
    plain, ours, peers = build("by_hand"), build("guard"), peer_guards()
    nodes = len(ours.why(int(ours.ids("Guard")[0])).nodes)
    assert nodes == len([*peers[0].root.iterate()]) == 20
    steps = (plain.step, CREATURES), (ours.step, CREATURES), (lambda: [it.step() for it in peers], PEERS)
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
