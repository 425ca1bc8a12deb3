"""Small worlds to test on, and slow, plain answers to compare with."""

import math

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from animat.space.routes import Routes
from animat.space.terrain import Terrain


def ground(width, height, wraps=False, **layers):
    state = Routes()
    state.width, state.height, state.wraps = width, height, int(wraps)
    state.tiles_across, state.tiles_down = math.ceil(width), math.ceil(height)
    terrain = Terrain(state)
    terrain.update(layers)
    return state, terrain


def drawn(*rows, wraps=False):
    return ground(len(rows[0]), len(rows), wraps, solid=[[each == "#" for each in row] for row in rows])


def costs_to(terrain, goal, wraps):
    """The cost from every tile to the goal, by SciPy's Dijkstra."""
    walls, cost = terrain.get("blocks_feet"), terrain.get("cost")
    down, across = walls.shape
    edges = {}
    for y, x in np.argwhere(~walls).tolist():
        for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1)):
            u, v = (x + dx) % across, (y + dy) % down
            if (wraps or (u, v) == (x + dx, y + dy)) and not (walls[v, u] or walls[y, u] or walls[v, x]):
                edges[y * across + x, v * across + u] = math.hypot(dx, dy) * (cost[y, x] + cost[v, u]) / 2
    ends = np.array(list(edges), np.int32).reshape(-1, 2).T
    graph = coo_array((list(edges.values()), tuple(ends)), shape=(walls.size,) * 2)
    found = dijkstra(graph, directed=False, indices=goal[1] * across + goal[0]).reshape(walls.shape)
    return np.where(walls, np.inf, found)
