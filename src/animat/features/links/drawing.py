"""Lists links quickly enough to draw them on every frame."""

from typing import Annotated

import numpy as np

from animat.core.columns import Array
from animat.core.directory import prefetch
from animat.core.entities import row_of
from animat.core.jit import Ints, array, kernel
from animat.features.links.bulk import AHEAD, degrees, is_directed
from animat.features.links.storage import INCOMING, OUTGOING, LinkColumns


@kernel
def _list_ends(
    s: LinkColumns, kind: int, step: int, values: Ints, ends: Annotated[Array, array(np.int64, 2)]
) -> int:
    which, count = s.list_of[kind, OUTGOING], 0
    for row in range(s.entities):
        prefetch(s.neighbors, s.adjacency[min(row + 2 * AHEAD, s.entities - 1), which].start)
        if step == 1 or s.id[row] % step == 0:
            listed = s.adjacency[row, which]
            # A link without direction is in both ends' lists, and is taken from that of the lower id.
            least = s.id[row] if which == s.list_of[kind, INCOMING] else 0
            for cell in range(listed.start + listed.count - 1, listed.start - 1, -1):
                if s.neighbors[cell] < least or count == len(ends):
                    break
                ends[count, 0], ends[count, 1] = values[row], s.neighbors[cell]
                count += 1
    # In a loop of their own, these scattered reads overlap.
    for at in range(count):
        ends[at, 1] = values[row_of(s, ends[at, 1])]
    return count


def at_ends(s: LinkColumns, kind: int, by_row: Array, most: int) -> Array:
    """Values of eight bytes at each link's source and target. Of more than `most` links, an even sample."""
    count = int(degrees(s, kind, OUTGOING).sum()) // (1 if is_directed(s, kind) else 2)
    ends = np.empty((min(count, most), 2), np.int64)
    listed = _list_ends(s, kind, max(-(-count // most), 1), by_row.view(np.int64), ends)
    return ends[:listed].view(by_row.dtype)
