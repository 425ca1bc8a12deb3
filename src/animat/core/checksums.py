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

# Rows that stay in the processor's cache while one field after another is read.
BLOCK = 64

Bytes = Annotated[NDArray[np.uint8], array(np.uint8)]
Cells = Annotated[NDArray[np.int64], array(np.int64, 2)]


@inlined
def _bytes(data: Array, at: int, size: int) -> int:
    """As a little-endian integer. With unsigned indices and a constant `size`, this is one load."""
    number = np.int64(0)
    for k in range(size):
        number |= np.int64(data[np.uint64(at) + np.uint64(k)]) << 8 * k
    return int(number)


@inlined
def _number(data: Array, at: int, size: int) -> int:
    if size == 8:
        return _bytes(data, at, 8)
    return _bytes(data, at, 4) if size == 4 else _bytes(data, at, 1) if size == 1 else _bytes(data, at, size)


@kernel
def hash_cells(s: Entities, data: Bytes, owners: Ints, cells: Cells, wide: int, deep: int, item: int) -> int:
    """`data` has the shape (owners, wide, deep), in elements of `item` bytes."""
    total = 0
    for first in range(0, len(owners), BLOCK):
        for k in range(len(cells)):
            offset, size, shift, key = cells[k, 0], cells[k, 1], cells[k, 2], cells[k, 3]
            for row in range(first, min(first + BLOCK, len(owners))):
                owner, at = fork(owners[row], key), row * wide * deep * item + offset
                for b in range(deep if owners[row] else 0):
                    for a in range(wide):
                        number = _number(data, at + (a * deep + b) * item, size)
                        if number:
                            total ^= fork(owner ^ (a << 32 | b), number << shift >> shift)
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
    data, wide = np.ascontiguousarray(column).reshape(-1).view(np.uint8), (*column.shape, 1)[1]
    owners = np.arange(1, len(column) + 1) if owners is None else owners
    return hash_cells(
        s, data, owners, _cells(name, column.dtype), wide, column[0].size // wide, column.itemsize
    )
