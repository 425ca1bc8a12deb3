"""A world's whole state in canonical form, which is what both a digest and a snapshot are made of."""

from collections import UserDict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array, opaque
from animat.core.entities import NO_ROW
from animat.engine.engine import Engine
from animat.engine.state import State
from animat.features.players.plugin import Players
from animat.features.questions.outline import ledger_facts
from animat.features.senses.plugin import Atmosphere
from animat.features.turns.plugin import Rounds
from animat.record.provenance import behavior_code
from animat.record.rearranging import layouts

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


def capture(engine: Engine, *, strict: bool = True) -> Contents:
    header = {"format": FORMAT, "scenario": engine.model.source, "examples": engine.examples}
    header |= {"code": behavior_code(engine)}
    return Contents(
        header | facts(engine, strict=strict) | {"layouts": layouts(engine)}, saved_columns(engine.state)
    )


def facts(engine: Engine, *, strict: bool = True, saving: bool = True) -> dict[str, Any]:
    """All the state that is not in columns."""
    s, played = engine.state, Atmosphere.of(engine).save() | (Players.of(engine).save() or {})
    channels = played.pop("channels")
    if Rounds.name in engine.plugins:
        played["rounds"] = Rounds.of(engine).save()
    return {
        "scalars": {stored: getattr(s, name) for stored, name in s.stored_scalars.items()},
        "names": engine.roster.ids,
        "minds": {kind: mind.export(strict) for kind, mind in engine.timetable.stateful.items()},
        "channels": channels,
        **({"players": played} if played else {}),
        "agenda": {"issued": engine.agenda.issued, "pending": list(engine.agenda)},
        **({"ledger": ledger} if (ledger := ledger_facts(engine, whole=saving)) else {}),
    }
