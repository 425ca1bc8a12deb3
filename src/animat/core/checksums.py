"""Checksums of columns that depend on their values, and not on how those are laid out.

Each cell that is not zero is hashed with its owner, its index and its stored name, and the hashes are
combined by XOR. So the order of rows and fields, the width of integers and spare cells make no difference.
"""

import zlib
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from animat.core.columns import Array
from animat.core.entities import Entities
from animat.core.jit import Ints, array, inlined, kernel
from animat.core.random import fork

Bytes = Annotated[NDArray[np.uint8], array(np.uint8, 4)]
Cells = Annotated[NDArray[np.int64], array(np.int64, 2)]


@inlined
def _number(data: Array, size: int) -> int:
    """Little-endian bytes as an integer. A loop of fixed length compiles to one load."""
    number = np.int64(0)
    if size == 8:
        for k in range(8):
            number |= np.int64(data[k]) << 8 * k
    else:
        for k in range(size):
            number |= np.int64(data[k]) << 8 * k
    return int(number)


@kernel
def hash_cells(s: Entities, data: Bytes, owners: Ints, cells: Cells) -> int:
    total = 0
    for row in range(len(owners)):
        for a in range(data.shape[1] if owners[row] else 0):
            for b in range(data.shape[2]):
                element, place = data[row, a, b], fork(owners[row], a << 32 | b)
                for k in range(len(cells)):
                    number = _number(element[cells[k, 0] :], cells[k, 1])
                    if number:
                        total ^= fork(place ^ cells[k, 3], number << cells[k, 2] >> cells[k, 2])
    return total


@cache
def _cells(name: str, dtype: np.dtype[Any]) -> Array:
    """For each number in an element: its offset, its bytes, the shift that extends its sign, and its key."""
    found = []
    for field, (kind, offset, *_) in (dtype.fields or {"": (dtype, 0)}).items():
        size, key = kind.base.itemsize, zlib.crc32(f"{name}.{field}".encode())
        shift = 64 - 8 * size if kind.base.kind == "i" else 0
        for k in range(kind.itemsize // size):
            found.append((offset + k * size, size, shift, (key << 31 | k)))
    return np.array(found, np.int64)


def checksum(s: Entities, name: str, column: Array, owners: Array | None = None) -> int:
    """`owners` has an id for each row, or 0 to leave it out. Without them, rows go by their index."""
    if not column.size:
        return 0
    data = np.ascontiguousarray(column).reshape(*(*column.shape, 1)[:2], -1, 1).view(np.uint8)
    owners = np.arange(1, len(column) + 1) if owners is None else owners
    return hash_cells(s, data, owners, _cells(name, column.dtype))
