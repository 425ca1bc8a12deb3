"""The part of NumPy that compiles: what Numba runs as NumPy does, and never outside an array."""

import math
from typing import Any

import numpy as np
from numba import types

from animat.compiler.overloads import itself, overloaded
from animat.core.jit import guarded
from animat.core.vec import Vec

# These take a list or a tuple for their first argument as well.
REDUCTIONS = (
    *(np.sum, np.prod, np.mean, np.std, np.var, np.median, np.min, np.max, np.amin, np.amax, np.ptp),
    *(np.argmin, np.argmax, np.any, np.all, np.count_nonzero, np.cumsum, np.cumprod, np.diff),
    *(np.sort, np.unique, np.nonzero, np.flatnonzero, np.percentile, np.quantile),
)
FAITHFUL = (
    *(np.stack, np.vstack, np.hstack, np.column_stack),
    *(np.array, np.asarray, np.copy, np.zeros, np.ones, np.full, np.empty, np.eye, np.arange, np.linspace),
    *(np.zeros_like, np.ones_like, np.full_like, np.empty_like, np.concatenate, np.append, np.roll, np.flip),
    *(np.where, np.round, np.around, np.interp, np.searchsorted, np.outer, np.cross),
    *(np.isclose, np.allclose, np.array_equal, np.ravel, np.reshape, np.repeat),
)
# The rest of the ufuncs differ on whole numbers at their edges.
UFUNCS = frozenset(
    each
    for each in vars(np).values()
    if isinstance(each, np.ufunc) and each not in (np.left_shift, np.right_shift, np.reciprocal, np.matmul)
)
ATTRIBUTES = frozenset(
    "shape size ndim T copy astype reshape ravel flatten nonzero dtype "  # noqa: SIM905
    "sum prod mean std var min max argmin argmax any all cumsum cumprod".split()
)


def _parts(vector: Vec) -> Any:
    return vector.x, vector.y, vector.z


_numbers_in = overloaded("asarray", lambda kind: _parts if getattr(kind, "cls", None) is Vec else itself)


@guarded
def as_array(given: Any) -> Any:
    return np.asarray(_numbers_in(given))


@guarded
def stable_argsort(a: Any) -> Any:
    return np.argsort(np.asarray(a), kind="mergesort")


def _dot(a: Any, b: Any) -> Any:
    """Numba's own needs SciPy."""
    one, other = np.asarray(a), np.asarray(b)
    if one.shape[-1] != len(other):
        raise ValueError("the shapes of the arrays are not aligned")
    return (one * other).sum(axis=one.ndim - 1)


def _norm(x: Any) -> float:
    numbers = as_array(x) * 1.0
    return math.sqrt((numbers * numbers).sum())


def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    return np.minimum(np.maximum(a, a_min), a_max)


def _bincount(x: Any, minlength: int = 0) -> Any:
    numbers = np.asarray(x)
    if (numbers < 0).any():
        raise ValueError("bincount was given a negative number")
    return np.bincount(numbers, minlength=minlength)


def _dimensions(kind: Any) -> int:
    return getattr(kind, "ndim", int(isinstance(kind, types.Sequence | types.BaseTuple)))


def _choose_dot(a: Any, b: Any) -> Any:
    is_plain = all(getattr(each, "dtype", types.float64) in (types.float64, types.int64) for each in (a, b))
    return _dot if is_plain and _dimensions(a) in (1, 2) and _dimensions(b) == 1 else None


dot = overloaded("dot", _choose_dot)
SUBSTITUTES: dict[Any, Any] = {
    np.dot: dot,
    np.bincount: overloaded("bincount", lambda x, *, minlength=0: _bincount),
    np.linalg.norm: guarded(_norm),
    np.clip: guarded(_clip),
}
ALL = (*REDUCTIONS, *FAITHFUL, *UFUNCS, *SUBSTITUTES.values())
