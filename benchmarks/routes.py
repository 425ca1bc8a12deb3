"""Times walkers with goals of their own in a maze, and a crowd with one goal that is pushed about.

The cost for each walker must stay level as their number grows, and a plan must beat tcod's A*.
"""

import time
import warnings

import numpy as np
import tcod.path
from paths import SIDE, maze

import animat

TICKS, MOST_GROWTH = 40, 2


def walkers_in(walls, count):
    templates = {"Walker": {"speed": 0.5, "mind": "external"}}
    world = animat.load({"world": {"size": [SIDE, SIDE]}, "templates": templates}, threads=1)
    world.terrain.set("solid", walls)
    ids = world.scatter("Walker", count)
    world.step()
    return world, ids


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def own_goals(walls, count, rng):
    """Seconds for each walker: to plan, and for one tick after that."""
    world, ids = walkers_in(walls, count)
    goals = rng.choice(np.argwhere(~walls)[:, ::-1], count) + 0.5
    world.intend(ids, "go_to", place=goals)
    peer = tcod.path.AStar((~walls.T).astype(np.int8), diagonal=2**0.5)
    trips = np.column_stack([world.positions()[:, :2], goals]).astype(int)[:20].tolist()
    theirs = seconds(lambda: [peer.get_path(*trip) for trip in trips]) / len(trips)
    plan, tick = seconds(world.step) / count, seconds(lambda: world.step(TICKS)) / TICKS / count
    print(
        f"{count:7,} goals: {plan * 1e3:.2f} ms a plan ({theirs / plan:.1f}x tcod), "
        f"then {tick * count * 1e3:.2f} ms a tick, {tick * 1e9:,.0f} ns a walker"
    )
    return theirs / plan, tick


def pushed(walls, count, rng):
    """How much longer a tick takes when every walker has been moved off its route."""
    world, ids = walkers_in(walls, count)
    world.intend(ids, "go_to", place=np.argwhere(~walls)[-1, ::-1] + 0.5)
    plan, calm, shaken = seconds(world.step), seconds(lambda: world.step(10)), 0.0
    for _ in range(10):
        places = world.positions()[:, :2]
        nudged = (places + rng.uniform(-0.1, 0.1, places.shape)).clip(0, SIDE - 0.01)
        world.place(ids, np.where(walls[tuple(nudged.astype(int).T[::-1])][:, None], places, nudged))
        shaken += seconds(world.step)
    assert world[int(ids[0])].busy
    each = 1e8 / count
    print(
        f"{count:7,} to one goal: {plan / count * 1e6:.1f} µs a plan, then {calm * each:.0f} ns a walker, "
        f"or {shaken * each:.0f} ns when pushed ({shaken / calm:.1f}x)"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", PendingDeprecationWarning)
    rng = np.random.default_rng(1)
    walls = maze(rng, 1)
    (_, few), _, (lead, many) = (own_goals(walls, count, rng) for count in (250, 500, 1000))
    print(f"four times the walkers: {many / few:.2f}x the time for each")
    rooms = np.zeros((SIDE, SIDE), bool)
    wall = np.arange(SIDE) % 64 // 4 != 11  # with a gap of four tiles
    rooms[32::64], rooms[:, 32::64] = wall, wall[:, None]
    for count in (10_000, 100_000):
        pushed(rooms, count, rng)
    raise SystemExit(many / few > MOST_GROWTH or lead < 1)
