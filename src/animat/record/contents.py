"""A world's whole state in canonical form, which is what both a digest and a snapshot are made of."""

import hashlib
import json
from collections import UserDict
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array, Role, opaque
from animat.core.entities import NO_ROW
from animat.engine import players
from animat.engine.engine import Engine
from animat.engine.life.outline import ledger_facts
from animat.engine.state import State
from animat.record.provenance import behavior_code
from animat.record.rearranging import layouts

FORMAT = 2


class Arrays(UserDict[str, Any]):
    """Columns by name. One may be given as a function that makes it, so that few are in memory at once."""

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
    for annex in s.annexes:
        slots = s.arrays[annex.slots][rows]
        orders[annex.table] = slots[slots != NO_ROW].astype(np.intp)
    return orders


def saved_columns(s: State) -> Arrays:
    """Each saved column that holds anything, in order of id, without spare rows. Good until `s` changes."""
    orders, found = rows_in_order(s), Arrays()
    for name, declared in sorted(s.columns.items()):
        array, order = s.arrays[name], orders.get(declared.shape[0])
        if declared.role is Role.SAVED and array.size and (order is None or len(order)):
            found[name] = partial(_gather, array, order)
    return found


def capture(engine: Engine, *, strict: bool = True) -> Contents:
    header = {"format": FORMAT, "scenario": engine.model.source, "examples": engine.examples}
    header |= {"code": behavior_code(engine)}
    return Contents(
        header | facts(engine, strict=strict) | {"layouts": layouts(engine)}, saved_columns(engine.state)
    )


def facts(engine: Engine, *, strict: bool = True, saving: bool = True) -> dict[str, Any]:
    """All the state that is not in columns."""
    s = engine.state
    return {
        "scalars": {name: getattr(s, name) for name, each in s.scalars.items() if each.role is Role.SAVED},
        "names": engine.roster.ids,
        "minds": {kind: mind.export(strict) for kind, mind in engine.timetable.stateful.items()},
        "channels": engine.atmosphere.scape.channels.export(),
        **({"players": played} if (played := players.facts(engine)) else {}),
        "agenda": {"issued": engine.agenda.issued, "pending": list(engine.agenda)},
        **({"ledger": ledger} if (ledger := ledger_facts(engine, whole=saving)) else {}),
    }


def digest(engine: Engine) -> str:
    s = engine.state
    rules = {name: getattr(s, name) for name, each in s.scalars.items() if each.role is Role.MODEL}
    known = facts(engine, strict=False, saving=False)
    # A timeline means the same whether it writes 1 or 1.0.
    known["agenda"] = json.loads(json.dumps(known["agenda"]), parse_int=float)
    summary = hashlib.sha256(json.dumps([known, rules], sort_keys=True).encode())
    model = ((name, s.arrays[name]) for name, each in sorted(s.columns.items()) if each.role is Role.MODEL)
    for name, array in chain(model, saved_columns(s).items()):
        if array.size:
            summary.update(f"{name}{array.shape}".encode())
            summary.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return summary.hexdigest()
