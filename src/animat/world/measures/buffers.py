"""The tables of a measurement, as they are filled: of measures, of creatures and of events."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.engine.journal import Event, event_kinds
from animat.engine.numbers import values
from animat.engine.statistics import AXES, Sample, covered
from animat.features.questions.question import shown
from animat.model.domains import PYTHON_ONLY, TraitType
from animat.model.measures import TableSpec
from animat.record.tables import COUNT, Store
from animat.world.measures.readers import TYPES, MeasureSet, Row, subscribe
from animat.world.runner import Runner

MOST_WAITING = 1 << 16
ROWS_OF_OVERHEAD = 32  # what an Arrow table weighs apart from its rows


class TableBuffer(ABC):
    """Rows wait here until they are enough to be worth storing."""

    schema: pa.Schema
    store: Store

    def __init__(self) -> None:
        self._waiting: list[Any] = []
        self._cells = 0

    @abstractmethod
    def _join(self, waiting: list[Any]) -> pa.Table: ...

    def _add(self, rows: Any, cells: int) -> None:
        self._waiting.append(rows)
        self._cells += cells
        if self._cells >= MOST_WAITING:
            self.flush()

    def flush(self) -> None:
        if self._cells:
            self.store.append(self._join(self._waiting))
        self._waiting, self._cells = [], 0

    def detach(self) -> None:  # noqa: B027
        """Stop following the world."""


def _schema(types: dict[str, str]) -> pa.Schema:
    return pa.schema([("tick", "int64"), *types.items()])


def _table(columns: Iterable[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    arrays = [
        # Left to itself, Arrow would refuse a whole number past 2**53 among fractions.
        pa.array(np.array(cells, np.float64) if kind == pa.float64() else cells, kind, from_pandas=True)
        for cells, kind in zip(columns, schema.types, strict=True)
    ]
    return pa.table(arrays, schema=schema)


class MeasureBuffer(TableBuffer):
    def __init__(self, measures: MeasureSet) -> None:
        super().__init__()
        self._measures, self.schema = measures, _schema(measures.types)

    def add(self, tick: int, row: Row) -> None:
        # A count that is known and yet not in the row is empty, since its function failed or gave None.
        self._add({"tick": tick, **dict.fromkeys(self._measures.counts), **row}, len(row) + 1)

    def _join(self, waiting: list[Any]) -> pa.Table:
        zeros = dict.fromkeys(self._measures.counts, 0)
        fields = _schema(self._measures.types)
        self.schema = pa.schema(
            [each.with_metadata(COUNT) if each.name in zeros else each for each in fields]
        )
        return _table(
            ([row.get(name, zeros.get(name)) for row in waiting] for name in fields.names), self.schema
        )


class EventBuffer(TableBuffer):
    def __init__(self, runner: Runner, table: TableSpec) -> None:
        super().__init__()
        attributes = event_kinds().get(table.subject, {})
        self._attributes = {"id": int, "name": str, "template": str, **attributes, "text": str}
        self.schema = _schema({name: TYPES[kind] for name, kind in self._attributes.items()})
        self._cancel = subscribe(runner, table, self._hear)

    def _hear(self, event: Event) -> None:
        cells = ((getattr(event, name, None), kind) for name, kind in self._attributes.items())
        row = [event.tick, *(None if cell is None else kind(cell) for cell, kind in cells)]
        self._add(row, len(row))

    def _join(self, waiting: list[Any]) -> pa.Table:
        return _table(zip(*waiting, strict=True), self.schema)

    def detach(self) -> None:
        self._cancel()


class CreatureBuffer(TableBuffer):
    def __init__(self, runner: Runner, table: TableSpec) -> None:
        super().__init__()
        self._state, self._lookup, model = runner.engine.state, runner.engine.lookup, runner.engine.model
        self._templates = pa.array(model.templates.order, pa.string())
        self._kind = model.templates.get(table.subject)
        kinds = covered(model, table.subject)
        self._selected = Sample(self._state, self._lookup, kinds, "id", table.where) if table.where else None
        specs = [model.specs[kind] for kind in sorted(kinds)]
        everything = [*AXES, *(name for spec in specs for name in ("speed", *spec.needs, *spec.traits))]
        self._readers: dict[str, Callable[[Array], pa.Array]] = {}
        for name in everything if table.columns is None else table.columns:
            if name in model.traits and model.traits[name].type is TraitType.VECTOR:
                self._readers |= {f"{name}.{axis}": self._reader(f"{name}.{axis}") for axis in AXES}
            elif name not in ("id", "name", "template"):
                self._readers[name] = self._reader(name)
        self.schema = self._read(np.empty(0, np.int64)).schema

    def _reader(self, name: str) -> Callable[[Array], pa.Array]:
        s, (whole, _, axis), info = self._state, name.rpartition("."), self._lookup.model.traits.get(name)

        def read(rows: Array) -> Array:
            if axis not in AXES:
                return values(s, self._lookup, rows, name)
            return (values(s, self._lookup, rows, whole) if whole else s.position[rows])[:, AXES.index(axis)]

        if info and info.shape:
            return lambda rows: pa.array([json.dumps(each) for each in read(rows).tolist()], pa.string())
        if info and info.type in PYTHON_ONLY:
            # A column has one type, and a collection's items may have any, so it is written as JSON.
            return lambda rows: pa.array(
                [None if each is None else shown(each) for each in read(rows)], pa.string()
            )
        # Whole numbers come as floats when some are missing.
        kind = pa.int64() if info and info.type is TraitType.WHOLE else None
        return lambda rows: pa.array(read(rows), kind, from_pandas=True)

    def take(self) -> None:
        rows = rows_by_id(self._state, self._kind)
        if self._selected:
            self._selected.take()
            rows = rows[np.isin(self._state.id[rows], self._selected.values)]
        if len(rows):
            self._add(self._read(rows), (len(rows) + ROWS_OF_OVERHEAD) * len(self.schema))

    def _read(self, rows: Array) -> pa.Table:
        s, names = self._state, self._lookup.names
        ids, named = pa.array(s.id[rows]), pa.array(list(names), pa.int64())
        columns = {
            "tick": np.full(len(rows), s.tick, np.int64),
            "id": ids,
            "name": pa.array(list(names.values()), pa.string()).take(pc.index_in(ids, named)),
            "template": self._templates.take(s.kind[rows]),
        }
        for name, reader in self._readers.items():
            columns[f"traits.{name}" if name in columns else name] = reader(rows)
        return pa.table(columns)

    def _join(self, waiting: list[Any]) -> pa.Table:
        return pa.concat_tables(waiting).combine_chunks()
