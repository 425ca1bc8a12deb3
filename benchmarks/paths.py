"""Times `Terrain.path` against tcod's A* on 512x512 maps. The target is 2x on each."""

import time
import warnings

import numpy as np
import tcod.path

from animat.space.terrain import Terrain
from animat.space.walkers import Walkers

SIDE, TRIPS, TARGET = 512, 40, 2


def maze(rng, corridor):
    """A perfect maze, dug depth first, with walls one tile thick."""
    pitch = corridor + 1
    cells, walls = SIDE // pitch, np.ones((SIDE, SIDE), bool)
    dug, stack = {(0, 0)}, [(0, 0)]
    while stack:
        x, y = stack[-1]
        beside = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
        fresh = [cell for cell in beside if min(cell) >= 0 and max(cell) < cells and cell not in dug]
        if not fresh:
            stack.pop()
            continue
        u, v = fresh[rng.integers(len(fresh))]
        rows = slice(min(y, v) * pitch, max(y, v) * pitch + corridor)
        walls[rows, min(x, u) * pitch : max(x, u) * pitch + corridor] = False
        dug.add((u, v))
        stack.append((u, v))
    return walls


def seconds_each(find, trips):
    rounds = []
    for _ in range(3):
        start = time.perf_counter()
        for trip in trips:
            find(*trip)
        rounds.append(time.perf_counter() - start)
    return min(rounds) / len(trips)


def compare(name, walls, rng):
    state = Walkers()
    state.width = state.height = state.tiles_across = state.tiles_down = SIDE
    terrain = Terrain(state)
    terrain.set("solid", walls)
    ends = rng.choice(np.argwhere(~walls)[:, ::-1], (2 * TRIPS, 2)).tolist()
    trips = [(start, goal) for start, goal in ends if terrain.path(start, goal)][:TRIPS]
    peer = tcod.path.AStar((~walls.T).astype(np.int8), diagonal=2**0.5)
    ours = seconds_each(terrain.path, trips)
    theirs = seconds_each(lambda start, goal: peer.get_path(*start, *goal), trips)
    print(f"{name:24} animat {ours * 1e3:6.2f} ms   tcod {theirs * 1e3:6.2f} ms   {theirs / ours:5.1f}x")
    return theirs / ours


if __name__ == "__main__":
    warnings.simplefilter("ignore", PendingDeprecationWarning)
    rng = np.random.default_rng(1)
    maps = {f"maze, corridors of {width}": maze(rng, width) for width in (1, 4, 16)}
    maps |= {f"open, {share:.0%} walls": rng.random((SIDE, SIDE)) < share for share in (0, 0.1, 0.25)}
    raise SystemExit(min([compare(name, walls, rng) for name, walls in maps.items()]) < TARGET)
