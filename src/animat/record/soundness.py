"""Checks what a file put into the columns, since compiled code trusts them. Raises ValueError."""

import numpy as np

from animat.core.columns import Array, Column, Role
from animat.core.timers import NEVER
from animat.engine.state import State


def _check(s: State, name: str, declared: Column, array: Array) -> None:
    if not array.size:
        return
    if declared.fields:
        for field, each in declared.fields.items():
            _check(s, f"{name}.{field}", each, array[field])
    elif array.dtype.kind == "f":
        if not np.isfinite(array).all():
            raise ValueError(f"{name} has a number that is not finite")
    elif array.dtype.kind == "b":
        if array.view(np.uint8).max() > 1:
            raise ValueError(f"{name} has a value that is neither true nor false")
    elif declared.below is not None:
        dimension, _, extra = str(declared.below).partition("+")
        limit = declared.below if isinstance(declared.below, int) else s.sizes[dimension] + int(extra or 0)
        if array.min() < declared.least or array.max() >= limit:
            raise ValueError(f"{name} has a value out of range")


def check_column(s: State, name: str, array: Array) -> None:
    _check(s, name, s.columns[name], array)


def check_world(s: State) -> None:
    for name, declared in s.columns.items():
        if declared.role is Role.SAVED:
            check_column(s, name, s.arrays[name])
    if not (0 <= s.tick < NEVER // 2 and 0 <= s.last_id < 2**53):
        raise ValueError("its tick or its last id is out of range")
    if (np.diff(s.id[: s.entities], prepend=0, append=s.last_id + 1) <= 0).any():
        raise ValueError("its ids are out of order")
    level = s.position[: s.entities, :2]
    if (level < 0).any() or (level >= (s.width, s.height)).any():
        raise ValueError("an entity is outside the world")
