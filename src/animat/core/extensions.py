"""Adds plugins' columns to a world's state without moving the engine's own.

The directory starts with the core columns, at offsets that compiled code holds as constants. Each further
class of columns is a *block* after them, whose offset compiled code reads from a symbol. So machine code
depends on the columns that it uses, and not on which others a world has.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from threading import Lock

import numpy as np
from llvmlite.binding import add_symbol

from animat.core.columns import Array, Columns

# By symbol, a block's first slot and the one after its last. They hold for the whole process.
_blocks: dict[str, Array] = {}
_lock = Lock()


def _place(core: type[Columns], block: type[Columns]) -> tuple[str, int]:
    widths = [(name, 1 + len(getattr(each, "shape", ()))) for name, each in block.declared.items()]
    symbol = f"animat_block_{hashlib.sha256(repr(([*core.slots], widths)).encode()).hexdigest()[:24]}"
    with _lock:
        if symbol not in _blocks:
            start = max([core.directory_size, *(span[1] for span in _blocks.values())])
            _blocks[symbol] = np.array([start, start + sum(width for _, width in widths)], np.int64)
            add_symbol(symbol, _blocks[symbol].ctypes.data)
    return symbol, int(_blocks[symbol][0])


def _extend(core: type[Columns], *extensions: type[Columns]) -> type[Columns]:
    bases = dict.fromkeys(base for each in extensions for base in each.__mro__ if not issubclass(core, base))
    blocks = {base: _place(core, base) for base in bases if vars(base).get("declared")}
    last = [each for each in blocks if not any(each in other.__mro__[1:] for other in blocks)]
    name = "+".join(each.__name__ for each in last)
    return type(name, (*last, core), {"core": core, "block_starts": blocks}) if blocks else core


# The class that has the columns of `core` and of the extensions.
extended: Callable[..., type[Columns]] = cache(_extend)
