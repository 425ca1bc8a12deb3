"""Where to draw those who have links and no places. No tick reads this.

Places are complex numbers. Pivot MDS (Brandes and Pich, 2007) finds the graph's overall shape. Then links
pull and all nodes repel, by way of a mesh, so that a step takes time in proportion to the links.
"""

import math
import zlib

import numpy as np

from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.engine.engine import Engine
from animat.engine.figures import count_placed
from animat.features.links import bulk, networks
from animat.features.links.plugin import LinksPlugin
from animat.features.links.spec import kinds_of
from animat.features.links.storage import OUTGOING

# The generated networks whose first places show nothing of their structure.
TANGLED = ("random", "regular", "scale_free")
MOST_LAID_OUT = 300_000  # nodes and links
PIVOTS, STEPS, LEAST_STEPS = 10, 80, 2
GRAVITY = 0.12
RADIUS = GRAVITY**-0.5  # of the disk that unlinked nodes would fill
FIRST_STRIDE, LAST_STRIDE = 0.1 * RADIUS, 0.004 * RADIUS
# Once this share of the links has changed, the old places are no good as a start.
MOST_CHANGED = 0.3


class GraphLayout:
    """As links change, it adjusts the places that it last gave, so that a picture moves smoothly."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._state = engine, LinksPlugin.of(engine).state
        self._kinds = kinds_of(engine.model)
        self._stamp: tuple[int, int] | None = None
        self._ids = self._degrees = self._nodes = np.empty(0, np.int64)
        self._by_row: Array | None = None

    def places(self) -> Array | None:
        """By row, or None if their own positions are better."""
        s = self._state
        degrees = np.stack([bulk.degrees(s, kind, OUTGOING) for kind in range(len(self._kinds))])
        ids = s.id[: s.entities] * s.alive[: s.entities]
        if self._stamp != (stamp := (zlib.crc32(degrees.data), zlib.crc32(ids.data))):
            is_wanted = 0 < degrees.sum() <= 2 * (MOST_LAID_OUT - s.entities) and self._is_shapeless()
            self._stamp, self._by_row = stamp, self._lay_out() if is_wanted else None
        return self._by_row

    def _is_shapeless(self) -> bool:
        s, kinds = self._state, self._kinds.values()
        generated = [each.network.type for each in kinds if each.network]
        if generated and generated[-1] in TANGLED:
            return True
        return bool(2 * count_placed(s) <= s.living.sum())

    def _lay_out(self) -> Array:
        s = self._state
        rows = rows_by_id(s)
        ids, edges = s.id[rows], (bulk.edges(s, kind, rows)[:2] for kind in range(len(self._kinds)))
        ends = ids.searchsorted(np.concatenate([np.stack(each) for each in edges], axis=1))
        degrees = np.bincount(ends.ravel(), minlength=len(ids))
        _, kept, before = np.intersect1d(ids, self._ids, assume_unique=True, return_indices=True)
        changed = (
            abs(degrees[kept] - self._degrees[before]).sum() + np.delete(degrees, kept).sum()
        ) / ends.size
        rng = np.random.default_rng(0)
        nodes = RADIUS * np.sqrt(rng.random(len(ids))) * np.exp(1j * math.tau * rng.random(len(ids)))
        if changed > MOST_CHANGED:
            nodes, strides = _outline(nodes, ends, degrees), np.geomspace(FIRST_STRIDE, LAST_STRIDE, STEPS)
        else:
            nodes = _beside_neighbors(nodes, ends, kept, self._nodes[before])
            strides = np.full(int(changed * STEPS) + LEAST_STEPS * bool(changed), 4 * LAST_STRIDE)
        self._ids, self._degrees, self._nodes = ids, degrees, _relaxed(nodes, ends, degrees, strides, rng)
        flat = networks.fitted(np.column_stack([self._nodes.real, self._nodes.imag]), (s.width, s.height))
        by_row = np.zeros(s.entities, np.complex64)
        by_row[rows] = flat @ (1, 1j)
        return by_row


def _neighbor_sums(values: Array, ends: Array) -> Array:
    sums = np.zeros(len(values), np.complex128)
    for near, far in (ends, ends[::-1]):
        np.add.at(sums, near, values[far])
    return sums


def _beside_neighbors(scattered: Array, ends: Array, kept: Array, places: Array) -> Array:
    """Those that are kept stay in their places, and a newcomer starts near those that it is linked to."""
    known, nodes = np.zeros((2, len(scattered)), np.complex128)
    known[kept], nodes[kept] = 1, places
    counts = _neighbor_sums(known, ends).real
    near = _neighbor_sums(nodes, ends) / np.maximum(counts, 1) + scattered / 20
    return np.where(known, nodes, np.where(counts, near, scattered))


def _outline(scattered: Array, ends: Array, degrees: Array) -> Array:
    """First places, by distances along links. What the best linked node can't reach starts further out."""
    import networkx as nx

    graph: nx.Graph[int] = nx.Graph(ends.T.tolist())
    members = np.array(sorted(nx.node_connected_component(graph, int(degrees.argmax()))))
    distances, nearest = [], np.full(len(members), np.inf)
    for _ in range(PIVOTS):
        hops = nx.single_source_shortest_path_length(graph, int(members[nearest.argmax()]))
        distances.append(np.array([hops[each] for each in members.tolist()], np.float64))
        nearest = np.minimum(nearest, distances[-1])
    squares = np.square(distances)
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    shape = (1, 1j) @ np.linalg.svd(squares, full_matrices=False).Vh[:2]
    share = math.sqrt(len(members) / len(scattered))
    nodes = scattered * (1 - share) + RADIUS * share * np.sign(scattered)
    nodes[members] = RADIUS * share * shape / abs(shape).max() + scattered[members] / math.sqrt(
        len(scattered)
    )
    return nodes


def _relaxed(nodes: Array, ends: Array, degrees: Array, strides: Array, rng: np.random.Generator) -> Array:
    """A node's mass grows with its links, as in ForceAtlas2. No step is longer than its stride."""
    masses, side = degrees + 1.0, 64 if len(nodes) < 2000 else 128
    steps = np.fft.fftfreq(2 * side, 1 / (2 * side))  # the mesh is padded, so that nothing wraps around
    offsets = steps[:, None] + 1j * steps
    repulsion = np.fft.fft2(offsets / np.maximum(abs(offsets), 1) ** 2) / masses.sum()
    for stride in strides:
        corner = complex(nodes.real.min(), nodes.imag.min())
        spacing = max(np.ptp(nodes.real), np.ptp(nodes.imag), LAST_STRIDE) / (side - 2)
        # Rounding at random lets nodes that share a cell part.
        at = (nodes - corner) / spacing
        x, y = (np.array([at.real, at.imag]) + rng.random((2, len(nodes)))).astype(np.intp)
        cells = x * 2 * side + y
        density = np.bincount(cells, masses, offsets.size).reshape(offsets.shape)
        pushes = np.fft.ifft2(np.fft.fft2(density) * repulsion).take(cells) / spacing
        moves = (_neighbor_sums(nodes, ends) - degrees * nodes) / masses + pushes - GRAVITY * nodes
        nodes = nodes + moves * np.minimum(0.7, stride / np.maximum(abs(moves), 1e-12))
    return nodes
