"""The cost of steering many creatures from outside, against a behavior that does the same, and of a turn."""

import time

import numpy as np

import animat


@animat.behavior
def drift(me: animat.Agent) -> None:
    me.move((0.5, 0.25))


@animat.behavior
def juggle(me: animat.Agent) -> None:
    for thing in me.within(1, "Twig"):
        me.pick_up(thing)
    if me.held():
        me.put_down()
    else:
        me.move((0.5, 0.25))


@animat.behavior
def commute(me: animat.Agent) -> None:
    me.go_to((500, 500))


TURN_TAKERS = {
    "plain": ("drift", {}),
    "with containers": ("juggle", {"capacity": 2, "reach": 1, "contents": [{"template": "Twig"}]}),
    "with bodies": ("commute", {"radius": 0.3}),
}


def flock(count: int, mind: str, bird: dict | None = None, **more: object) -> animat.World:
    twigs = {"Twig": {"bulk": 1}} if mind == "juggle" else {}
    scenario = {
        "world": {"size": [1000, 1000], "wrap": True},
        "templates": {"Bird": {"speed": 1, "mind": mind, **(bird or {})}, **twigs},
        "population": {"birds": {"template": "Bird", "count": count}},
    }
    return animat.load(scenario | more, behaviors=[drift, juggle, commute], threads=1)


def microseconds_each(world: animat.World, ticks: int, steps: np.ndarray | None = None) -> float:
    ids, times = world.ids("Bird"), []
    for _ in range(ticks):
        began = time.process_time()
        if steps is not None:
            world.intend(ids, "move", step=steps)
        world.step()
        times.append(time.process_time() - began)
    return 1e6 * float(np.median(times)) / len(ids)


if __name__ == "__main__":
    for count in (1000, 10_000, 100_000):
        own = microseconds_each(flock(count, "drift"), 30)
        steered = microseconds_each(flock(count, "external"), 30, np.tile((0.5, 0.25), (count, 1)))
        print(f"{count:7,} steered in bulk: {1000 * steered:.0f} ns each, {steered / own:.1f}x a behavior")
    for title, (mind, bird) in TURN_TAKERS.items():
        for count in (100, 1000, 10_000):
            each = microseconds_each(flock(count, mind, bird, turns={}), 3)
            print(f"{count:7,} taking turns, {title}: {each:.1f} us a turn")
