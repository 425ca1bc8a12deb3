"""Generates and lays out a scenario's `network`, and takes the edges out of NetworkX's graphs."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, product
from typing import Any

import numpy as np

from animat.core.columns import Array, ensure_memory
from animat.core.errors import AnimatError
from animat.features.links.bulk import check_count, spans
from animat.features.links.spec import Network
from animat.features.links.storage import LinkColumns

BYTES_IN_NETWORKX = 400  # for each edge
# Listing scattered objects and then converting them in the cache is faster than doing both for each.
BATCH = 2048
MARGIN = 0.04  # the share of the world that a layout leaves free on each side


def adjacent(graph: Any, *, once: bool, traits: Iterable[str] = ()) -> tuple[Array, Mapping[str, list[Any]]]:
    """Each edge as its ends' places among the nodes, and a list of values for each trait.

    An edge without direction is listed both ways, unless `once`.
    """
    nodes = list(graph)
    rows = list(map(dict(graph.adjacency()).__getitem__, nodes))
    sources = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    ends: Iterator[Any] = chain.from_iterable(rows)
    if nodes != list(range(len(nodes))):
        ends = map({node: at for at, node in enumerate(nodes)}.__getitem__, ends)
    targets = np.empty(len(sources), np.int64)
    for start in range(0, len(targets), BATCH):
        targets[start : start + BATCH] = np.fromiter(list(islice(ends, BATCH)), np.int64)
    kept = np.flatnonzero(sources <= targets) if once and not graph.is_directed() else np.arange(len(sources))
    values = {}
    for name in traits:
        given = [data.get(name) for row in rows for data in row.values()]
        values[name] = list(map(given.__getitem__, kept.tolist()))
    return np.stack([sources[kept], targets[kept]], axis=1), values


def generate(s: LinkColumns, spec: Network, rows: Array, seed: int, *, directed: bool) -> Array:
    """Pairs of places among `rows`. For a directed kind all but `random` link both ways."""
    import networkx as nx

    count, degree = len(rows), spec.degree or 0
    if spec.type == "nearby":
        return _nearby(s, s.position[rows], spec.radius or 0)
    if count and degree > count - 1:
        raise AnimatError(f"a degree of {degree:g} needs more than {count:,} entities")
    if spec.type == "regular" and count * degree % 2:
        raise AnimatError(f"{count:,} entities can't each have {degree:g} links; make one of those even")
    links = count * (count - 1 if spec.type == "complete" else degree) / (1 if directed else 2)
    check_count(links)
    ensure_memory(int(links * BYTES_IN_NETWORKX))
    match spec.type:
        case "complete":
            graph = nx.complete_graph(count)
        case "grid":
            graph = nx.grid_2d_graph(*[_grid_side(count)] * 2)
            graph.remove_nodes_from(list(graph)[count:])
        case _ if not (count and degree):
            graph = nx.empty_graph(count)
        case "random":
            graph = nx.fast_gnp_random_graph(count, degree / (count - 1), seed, directed)
        case "regular":
            graph = nx.random_regular_graph(int(degree), count, seed)
        case "scale_free":
            graph = nx.barabasi_albert_graph(count, int(degree) // 2, seed)
        case _:
            graph = nx.watts_strogatz_graph(count, int(degree), spec.rewire or 0, seed)
    return adjacent(graph, once=not directed)[0]


def _grid_side(count: int) -> int:
    return math.ceil(math.sqrt(count))


def _nearby(s: LinkColumns, places: Array, radius: float) -> Array:
    """Each pair both ways. Places are sorted into cells, so that only adjacent cells are compared."""
    size = np.array([s.width, s.height])
    shape = np.clip(size // radius, 1, 2**30).astype(np.int64)
    cells = np.minimum((places[:, :2] / size * shape).astype(np.int64), shape - 1)
    order = np.argsort(keys := np.ravel_multi_index(cells.T, shape))
    keys, found = keys[order], [np.empty((0, 2), np.int64)]
    for step in {tuple(np.mod(each, shape)) for each in product((-1, 0, 1), repeat=2)}:
        wanted = np.ravel_multi_index((cells + step).T, shape, mode="wrap")
        starts = keys.searchsorted(wanted)
        counts = keys.searchsorted(wanted, side="right") - starts
        ensure_memory(int(counts.sum()) * 100)
        pairs = np.stack([np.repeat(np.arange(len(places)), counts), order[spans(starts, counts)]], axis=1)
        offsets = places[pairs[:, 1]] - places[pairs[:, 0]]
        offsets[:, :2] -= s.wraps * size * np.round(offsets[:, :2] / size)
        found.append(pairs[(np.square(offsets).sum(axis=1) <= radius**2) & (pairs[:, 0] != pairs[:, 1])])
    return np.concatenate(found)


def layout(spec: Network, count: int) -> Array:
    """Where to draw a network in a world with no space."""
    at = np.arange(count)
    if spec.type == "grid":
        return np.stack(np.divmod(at, _grid_side(count) or 1)[::-1], axis=1).astype(np.float64)
    angles = at * (2 * np.pi / (count or 1))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def fitted(places: Array, size: tuple[float, float]) -> Array:
    """The same shape, centered in the world and as large as it fits."""
    low, high = places.min(axis=0), places.max(axis=0)
    scale = (1 - 2 * MARGIN) / (((high - low) / size).max() or 1)
    return (places - (low + high) / 2) * scale + np.divide(size, 2)
