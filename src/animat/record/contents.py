"""A world's whole state in canonical form, which is what both a digest and a snapshot are made of."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.core.columns import Array, Role, opaque
from animat.core.entities import NO_ROW
from animat.engine.engine import Engine
from animat.engine.state import State


def saved_columns(s: State) -> Iterator[tuple[str, Array]]:
    """Each saved column, with its rows in order of id and no spare capacity."""
    rows = s.by_id[: s.entities]
    orders = {"entities": rows}
    for annex in s.annexes:
        slots = s.arrays[annex.slots][rows]
        orders[annex.table] = slots[slots != NO_ROW]
    for name, declared in sorted(s.columns.items()):
        array = s.arrays[name]
        if declared.role is Role.SAVED:
            if declared.shape[0] in orders:
                array = opaque(array).take(orders[str(declared.shape[0])], axis=0).view(array.dtype)
            yield name, array


def facts(engine: Engine, *, strict: bool = True) -> dict[str, Any]:
    """All the state that is not in columns."""
    s = engine.state
    return {
        "scalars": {name: getattr(s, name) for name, each in s.scalars.items() if each.role is Role.SAVED},
        "names": engine.roster.ids,
        "minds": {kind: mind.export(strict) for kind, mind in engine.timetable.stewards.items()},
        "channels": engine.atmosphere.scape.channels.export(),
        "agenda": {"issued": engine.agenda.issued, "pending": list(engine.agenda)},
    }


def digest(engine: Engine) -> str:
    s = engine.state
    rules = {name: getattr(s, name) for name, each in s.scalars.items() if each.role is Role.MODEL}
    known = facts(engine, strict=False)
    # A timeline means the same whether it writes 1 or 1.0.
    known["agenda"] = json.loads(json.dumps(known["agenda"]), parse_int=float)
    summary = hashlib.sha256(json.dumps([known, rules], sort_keys=True).encode())
    model = ((name, s.arrays[name]) for name, each in sorted(s.columns.items()) if each.role is Role.MODEL)
    for name, array in (*model, *saved_columns(s)):
        if array.size:
            summary.update(f"{name}{array.shape}".encode())
            summary.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return summary.hexdigest()
