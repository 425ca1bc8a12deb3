"""Times a whole tick of walkers with radii against a step of RVO2, on one thread. The target is 2.5x.

Both have one walker to a square meter, each bound for a random place. RVO2 looks at 10 neighbors within 2 m.
"""

import time

import numpy as np
import pyrvo

import animat

RADIUS, SPEED, SECONDS = 0.2, 1.34, 0.1
WARM_UP, ROUNDS = 10, 5


@animat.behavior
def roam(me):
    if not me.busy:
        me.go_to(me.random_tile().center)


def fastest(step, walkers):
    """The least CPU time of a step, in nanoseconds a walker."""
    times, steps = [], max(100_000 // walkers, 1)
    for _ in range(ROUNDS):
        start = time.process_time()
        for _ in range(steps):
            step()
        times.append(time.process_time() - start)
    return min(times) / steps / walkers * 1e9


def compare(walkers):
    scenario = {
        "world": {"size": [round(walkers**0.5)] * 2, "seed": 1},
        "templates": {"Walker": {"radius": RADIUS, "speed": SPEED * SECONDS, "mind": "roam"}},
        "population": {"all": {"template": "Walker", "count": walkers}},
    }
    world = animat.load(scenario, behaviors=[roam], threads=1)
    world.step(WARM_UP)
    places = world.positions()[:, :2]
    ways = world.courses().goals[:, :2] - places
    ways *= SPEED / np.maximum(np.hypot(*ways.T), SPEED)[:, None]
    peer = pyrvo.RVOSimulator(SECONDS, 2.0, 10, 2.0, 2.0, RADIUS, SPEED)
    for place, way in zip(places.tolist(), ways.tolist(), strict=True):
        peer.set_agent_pref_velocity(peer.add_agent(tuple(place)), tuple(way))
    peer.do_step()
    ours, theirs = fastest(world.step, walkers), fastest(peer.do_step, walkers)
    print(f"{walkers:,} walkers: {ours:.0f} ns each, RVO2 {theirs:.0f} ns: {theirs / ours:.1f}x")


if __name__ == "__main__":
    for walkers in 10_000, 100_000:
        compare(walkers)
