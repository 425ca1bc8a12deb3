"""Runs of cells in a column, as the NumPy arrays that behaviors get."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from animat.core.columns import Array
from animat.core.jit import expose, guarded
from animat.core.readonly import frozen_array

CELL_BYTES = 8


@cache
def shaper(shape: tuple[int, ...], what: str, fix: str) -> Callable[[Array], Array]:
    """A function that views the first of some cells in this shape. With a `fix`, the view is read-only."""
    size, kind = math.prod(shape), (types.float64, len(shape), "C", bool(fix))

    def shaped(cells: Array) -> Array:
        view = cells[:size].reshape(shape)
        return frozen_array(view, what, fix) if fix else view

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # With a constant shape, most of the checks on indices are settled while compiling.
        strides = [CELL_BYTES * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        sizes, steps = ([*map(cgutils.intp_t, each)] for each in (shape, strides))
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        view = context.make_array(signature.return_type)(context, builder)
        return populate_array(view, data, sizes, steps, steps[-1], None)._getvalue()

    expose(shaped, lambda args, keywords: types.Array(*kind)(*args), emit)
    return shaped


@guarded
def fill(cells: Array, shape: Any, given: Any) -> bool:
    """Copy an array or a list to the first of some cells if it has this shape, and say whether it had."""
    numbers = np.asarray(given)
    if numbers.shape != shape:
        return False
    cells[: numbers.size] = numbers.flatten()
    return True
