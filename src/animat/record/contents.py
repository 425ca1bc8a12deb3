"""A world's whole state in canonical form, which is what a snapshot is made of."""

import base64
import json
from collections import UserDict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array, opaque
from animat.core.entities import NO_ROW
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.state import State
from animat.record.layouts import layouts
from animat.record.provenance import behavior_code

FORMAT = 3


class Arrays(UserDict[str, Any]):
    """Columns by stored name. A function may stand for one, so that few are in memory at once."""

    def __getitem__(self, name: str) -> Array:
        held: Array | Callable[[], Array] = self.data[name]
        return held() if callable(held) else held


class Contents(NamedTuple):
    header: dict[str, Any]
    columns: Arrays


def _gather(array: Array, order: Array | None) -> Array:
    return array if order is None else opaque(array).take(order, axis=0).view(array.dtype)


def rows_in_order(s: State) -> dict[str | int, Array]:
    """For each table of entities, its rows in order of id."""
    rows = s.by_id[: s.entities].astype(np.intp)
    orders: dict[str | int, Array] = {"entities": rows}
    for component in s.component_tables:
        slots = s.arrays[component.slots][rows]
        orders[component.table] = slots[slots != NO_ROW].astype(np.intp)
    return orders


def saved_columns(s: State) -> Arrays:
    """Each saved column that holds anything, in order of id, without spare rows. Good until `s` changes."""
    orders, found = rows_in_order(s), Arrays()
    for stored, name in sorted(s.stored_columns.items()):
        order = orders.get(s.columns[name].shape[0])
        if s.arrays[name].size and (order is None or len(order)):
            found[stored] = partial(_gather, s.as_stored(name), order)
    return found


def saved_scalars(s: State) -> dict[str, float]:
    return {stored: getattr(s, name) for stored, name in s.stored_scalars.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise AnimatError(f"a plugin's save() gave {value!r:.60}, which JSON can't hold")


as_json = partial(json.dumps, default=_plain)


def capture(engine: Engine, *, strict: bool = True) -> Contents:
    header = {"format": FORMAT, "scenario": engine.model.source, "examples": engine.examples}
    plugins = {name: plugin.save(strict) for name, plugin in engine.plugins.items()}
    columns = saved_columns(engine.state)
    for name, saved in plugins.items():
        if isinstance(saved, dict):
            arrays = {key: each for key, each in saved.items() if isinstance(each, np.ndarray)}
            columns.update({f"{name}/{key}": np.ascontiguousarray(each) for key, each in arrays.items()})
            plugins[name] = {key: each for key, each in saved.items() if key not in arrays}
    header |= {"code": behavior_code(engine), "scalars": saved_scalars(engine.state), "plugins": plugins}
    if engine.first_map is not None:
        header["first_map"] = base64.b64encode(engine.first_map.data).decode()
    if engine.patches:
        header["patches"] = engine.patches
    return Contents(header | {"layouts": layouts(engine)}, columns)


def detached(engine: Engine) -> Contents:
    """As if it had been saved and read, but with nothing refused. Its columns are good until it changes."""
    header, columns = capture(engine, strict=False)
    return Contents(json.loads(as_json(header)), columns)


def first_map(header: dict[str, Any]) -> Array | None:
    return np.frombuffer(base64.b64decode(header["first_map"]), np.uint8) if "first_map" in header else None
