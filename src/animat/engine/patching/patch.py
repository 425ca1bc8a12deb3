"""Saved columns on their way into a world with other rules. Axes and values are matched as they declare."""

from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array, Column, opaque
from animat.engine.engine import Engine
from animat.engine.patching.names import GONE, Label, Match, NameChanges, Steps, is_identity
from animat.engine.state import State
from animat.model.emissions import stimulus_id
from animat.model.model import Model


class Pair(NamedTuple):
    """A template's old and new numbers."""

    old: int
    new: int


class TableRows(NamedTuple):
    """A table's rows in the new world, in order of id."""

    entities: Array  # each one's row in the table of entities
    saved: Array  # the saved row that it comes from, or GONE for an entity that had none


def indexed(declared: Column) -> str | None:
    """The dimension that a column's values are steps of, or counts of steps."""
    return declared.below.partition("+")[0] if isinstance(declared.below, str) else None


def dimensions_of(declared: Column) -> set[str]:
    """All that its axes and values index."""
    own = {each for each in (*declared.shape, indexed(declared)) if isinstance(each, str)}
    return own.union(*map(dimensions_of, (declared.fields or {}).values()))


def is_filled(array: Array) -> Array:
    """Which cells are not zero, even if they are records."""
    if not array.dtype.names:
        return np.asarray(array != 0)
    cells = np.ascontiguousarray(array).view(np.uint8).reshape(*array.shape, array.itemsize)
    return np.asarray(cells.any(axis=-1))


def resized(array: Array, axis: int, size: int, default: int = 0) -> Array:
    """Cut or padded along an axis."""
    if array.shape[axis] == size:
        return array
    result = np.zeros((*array.shape[:axis], size, *array.shape[axis + 1 :]), array.dtype)
    if default:
        result[...] = default
    kept = (*[slice(None)] * axis, slice(min(size, array.shape[axis])))
    opaque(result)[kept] = opaque(array)[kept]
    return result


def gathered(array: Array, axis: int, sources: Array, default: int = 0) -> Array:
    """The steps of an axis in a new order. Those whose source is GONE hold the default."""
    if not array.shape[axis]:
        return resized(array, axis, len(sources), default)
    result = opaque(array).take(sources, axis).view(array.dtype)
    result[(*[slice(None)] * axis, sources == GONE)] = default
    return result


class Patch(NameChanges):
    """What `Plugin.patch` is given.

    `old` and `new` are the models. `before` and `after` are their states, with nobody in them. The saved
    columns have the new world's rows already, but their old numbering until they are carried or put.
    """

    def __init__(
        self,
        old: Model,
        before: State,
        engine: Engine,
        columns: MutableMapping[str, Array],
        header: dict[str, Any],
        rename: Mapping[str, str],
        drop: Collection[str],
    ) -> None:
        super().__init__(rename, drop)
        self.old, self.new, self.before, self.after = old, engine.model, before, engine.state
        self.engine, self.columns, self.scalars = engine, columns, header["scalars"]
        self.saved = copy(columns)  # with all the rows that they had
        self.layouts = header["layouts"]
        self.dimensions: tuple[dict[str, Steps], dict[str, Steps]] = {}, {}
        self.overridden: Collection[str] = ()  # the paths that the call overrides
        self.first_map: Array | None = None  # as `Engine` has it, of the old world
        self.tables: dict[str, TableRows] = {}
        self.gone: set[int] = set()  # the ids of the entities that are dropped
        self.kept = self.ids = self.old_kinds = np.zeros(0, np.int64)
        self.alive = np.zeros(0, np.bool_)
        self.cleared: dict[str, Array] = {}  # by column, the rows in which a value named what is gone
        self.callbacks: list[Callable[[], None]] = []
        self._done: set[str] = set()
        self._forward: dict[tuple[str, Pair | None], Array] = {}

    @cached_property
    def is_same(self) -> bool:
        """Whether the two scenarios are."""
        old, new = (
            each.source | dict.fromkeys(("founder_ids", "substituted", "ranges"))
            for each in (self.old, self.new)
        )
        return old == new

    def afterward(self, callback: Callable[[], None]) -> None:
        """Call this once the new world has all its state, to start what is new."""
        self.callbacks.append(callback)

    # Templates and rows

    @cached_property
    def pairs(self) -> list[Pair]:
        """The templates that have members."""
        kinds = np.flatnonzero(np.bincount(self.old_kinds)).tolist()
        return [Pair(kind, int(self.forward("templates")[kind])) for kind in kinds]

    def members(self, pair: Pair, table: str = "entities") -> Array:
        """A template's rows in the saved columns of a table."""
        return np.flatnonzero(self.old_kinds[self.tables[table].entities] == pair.old)

    def rows(self, members: Array) -> Array:
        """Afterward: the new world's rows, for those of the saved columns of entities."""
        return self.after.by_id[members].astype(np.int64)

    def living(self, pair: Pair) -> Array:
        """Afterward: the rows of a template's living members."""
        return self.rows(np.flatnonzero((self.old_kinds == pair.old) & self.alive))

    def kinds(self, table: str = "entities") -> Array:
        """The new template of each row of a table."""
        return self.forward("templates")[self.old_kinds[self.tables[table].entities]]

    def kind_of(self, who: int) -> int:
        """The new template of an entity that stays."""
        return int(self.forward("templates")[self.old_kinds[np.searchsorted(self.ids, who)]])

    def trait_of(self, start: int, stop: int, name: str) -> str | None:
        """The new name of a trait or need, if the first who stays in a range of ids still has it."""
        now = self.renamed("needs" if name in self.old.needs else "traits", name)
        first = self.ids[np.searchsorted(self.ids, start) :][:1]
        if not (first < stop).any() or not (now in self.new.needs or now in self.new.traits):
            return None
        return now if self.new.has(self.kind_of(first[0]), now) else None

    def changed_keys(self, pair: Pair) -> set[str]:
        """The keys in which a template differs, by more than renaming."""
        old, new = (
            model.source["templates"][model.templates.order[kind]] or {}
            for model, kind in zip((self.old, self.new), pair, strict=True)
        )
        if old == new:
            return set()
        old = self.translated(old, ("templates", "traits", "needs", "stimuli", "qualities", "keys"))
        return {key for key in {*old, *new} if old.get(key) != new.get(key)}

    # Dimensions

    def labels(self, dimension: str, side: int, pair: Pair | None = None) -> Sequence[Label]:
        """Side 0 is the old world, and 1 the new."""
        steps = self.dimensions[side].get(dimension, ())
        if isinstance(steps, Mapping):
            return steps.get((self.old, self.new)[side].templates.order[pair[side]], ()) if pair else ()
        return () if isinstance(steps, Match) else steps

    def forward(self, dimension: str, pair: Pair | None = None) -> Array:
        """For each old step of a dimension, its new number or GONE."""
        if (dimension, pair) not in self._forward:
            sides = (self.labels(dimension, side, pair) for side in (0, 1))
            self._forward[dimension, pair] = self.numbers(dimension, *sides)
        return self._forward[dimension, pair]

    def backward(self, dimension: str, pair: Pair | None = None) -> Array:
        """For each new step of a dimension, its old number or GONE."""
        forward = self.forward(dimension, pair)
        sources = np.full(len(self.labels(dimension, 1, pair)), GONE)
        sources[forward[forward != GONE]] = np.flatnonzero(forward != GONE)
        return sources

    def _way(self, dimension: str) -> Steps | None:
        return self.dimensions[1].get(dimension, self.dimensions[0].get(dimension))

    def _path(self, dimension: str, step: int, pair: Pair | None) -> str:
        label = self.labels(dimension, 0, pair)[step]
        return ".".join((dimension, label) if isinstance(label, str) else label[:2])

    # Columns, by their stored names

    def put(self, name: str, array: Array | None) -> None:
        """Give a column as the new world is to have it. With None it starts as in a new world."""
        self._done.add(name)
        if array is None or not array.size:
            self.columns.pop(name, None)
        else:
            self.columns[name] = array

    def is_done(self, name: str) -> bool:
        return name in self._done

    def carry(self, name: str, *, quiet: bool = False) -> Array | None:
        """Match a column's axes and values, unless that is done. If `quiet`, what is gone is no loss."""
        if name not in self._done and name in self.columns:
            if name in self.after.stored_columns:
                self.put(name, self._carried(name, self.columns[name], quiet))
            else:
                self.put(name, None)
        return self.columns.get(name)

    def edit(self, name: str, *, quiet: bool = False) -> Array:
        """The same, as a copy that takes the column's place and can be changed. It has today's fields."""
        from numpy.lib.recfunctions import require_fields

        declared = self.after.columns[self.after.stored_columns[name]]
        if (array := self.carry(name, quiet=quiet)) is None:
            sizes = self.after.sizes | {table: len(rows.saved) for table, rows in self.tables.items()}
            array = np.zeros([sizes.get(size, size) for size in declared.shape], declared.stored_dtype)  # type: ignore[arg-type]
            array[...] = declared.default
        elif declared.fields and array.dtype != declared.stored_dtype:
            array = require_fields(array, declared.stored_dtype)
        else:
            array = opaque(array).copy().view(array.dtype)
        self.put(name, array)
        return array

    def _carried(self, name: str, array: Array, quiet: bool) -> Array | None:
        declared = self.after.columns[self.after.stored_columns[name]]
        ways = {each: self._way(each) for each in dimensions_of(declared) - self.tables.keys()}
        if not ways and not ("who" in (declared.fields or ()) and self.signs_differ):
            return array
        for unknown in sorted(each for each, way in ways.items() if way is None):
            if not self.is_same and is_filled(array).any():
                self.lose(f"columns.{name}", f"no plugin's `dimensions` says how to match its {unknown!r}")
                return None
        if not any(isinstance(way, Mapping) for way in ways.values()):
            return self._matched(name, declared, array, None, slice(None), quiet)
        table, result = str(declared.shape[0]), None
        for pair in self.pairs:
            rows = self.members(pair, table)
            part = self._matched(name, declared, array[rows], pair, rows, quiet)
            result = np.zeros((len(array), *part.shape[1:]), part.dtype) if result is None else result
            result[rows] = part
        return result

    def _matched(
        self, name: str, declared: Column, array: Array, pair: Pair | None, rows: Any, quiet: bool
    ) -> Array:
        table = self.tables.get(str(declared.shape[0]))

        def counting(cells: Array) -> Array:
            """Those of some cells that it would be a loss not to keep."""
            if table and not quiet:
                return cells & self.alive[table.entities[rows]].reshape(-1, *[1] * (cells.ndim - 1))
            return cells & (not quiet)

        for axis, dimension in enumerate(declared.shape):
            way, size = self._way(str(dimension)), self.after.sizes.get(str(dimension), 0)
            if way is Match.BY_POSITION:
                array = resized(array, axis, size, declared.default)
            elif way is not None and not isinstance(way, Match):
                dimension, own = str(dimension), pair if isinstance(way, Mapping) else None
                forward = self.forward(dimension, own)
                for step in np.flatnonzero(forward[: array.shape[axis]] == GONE).tolist():
                    cells = array.take([step], axis)
                    if counting(cells != declared.default if declared.default else is_filled(cells)).any():
                        self.lose(
                            self._path(dimension, step, own), "it is gone, and the save has data for it"
                        )
                if not is_identity(forward) or array.shape[axis] > len(forward):
                    array = resized(array, axis, len(forward), declared.default)
                    array = gathered(array, axis, self.backward(dimension, own), declared.default)
                array = resized(array, axis, size, declared.default)
        if not array.size or not self._renumbers(declared, pair):
            return array
        # An empty record is a spare slot, and an entity that is new to a table has no value there yet.
        used = is_filled(array) if declared.fields else np.ones(array.shape, np.bool_)
        if table:
            used[table.saved[rows] == GONE] = False
        array, lost = self.renumbered(array, declared, used, counting(used), pair)
        if lost.any():
            array[lost] = 0
            cleared = self.cleared.setdefault(name, np.zeros(len(self.columns[name]), np.bool_))
            cleared[rows] = lost.reshape(len(lost), -1).any(axis=1)
        return array

    # Values

    def _indices(self, declared: Column) -> Iterator[tuple[str | None, Column, str]]:
        """Each field that indexes a dimension, or None for a plain column, with that dimension."""
        fields = (declared.fields or {}).items()
        parts: dict[str | None, Column] = {each.stored or name: each for name, each in fields}
        parts = parts or {None: declared}
        return ((name, each, found) for name, each in parts.items() if (found := indexed(each)))

    def _renumbers(self, declared: Column, pair: Pair | None) -> bool:
        for *_, dimension in self._indices(declared):
            way = self._way(dimension)
            if way is Match.BY_POSITION:
                return True
            if not isinstance(way, Match | None):
                if not is_identity(self.forward(dimension, pair if isinstance(way, Mapping) else None)):
                    return True
        return "who" in (declared.fields or ()) and self.signs_differ

    @cached_property
    def signs_differ(self) -> bool:
        """Whether records that name a stimulus, by a negative `who`, must change."""
        if not is_identity(forward := self.forward("stimuli")):
            return True
        old, new = (s.arrays["carrier"]["kind"][: len(forward)] for s in (self.before, self.after))
        return bool((old != new).any())

    def renumbered(
        self, array: Array, declared: Column, used: Array, counting: Array, pair: Pair | None = None
    ) -> tuple[Array, Array]:
        """A copy with new numbers in the `used` cells, and which of those name something that is gone."""
        array, lost = opaque(array).copy().view(array.dtype), np.zeros(array.shape, np.bool_)
        fields = array.dtype.names or ()
        signs = used & (array["who"] < 0) if "who" in fields and len(self.old.stimuli) else lost.copy()

        def renumber(values: Array, cells: Array, dimension: str, own: Pair | None) -> Array:
            forward = self.forward(dimension, own)
            new = np.append(forward, GONE).take(values, mode="clip")
            # A value past the last name was never one.
            gone = cells & (new == GONE) & (values < len(forward))
            if gone.any():
                inner = tuple(range(lost.ndim, gone.ndim))
                lost[...] |= gone.any(axis=inner)
                mentions = np.bincount(values[gone & np.expand_dims(counting, inner)])
                for step in np.flatnonzero(mentions).tolist():
                    self.lose_mentions(self._path(dimension, step, own), int(mentions[step]))
            return np.maximum(new, 0)

        for field, each, dimension in self._indices(declared):
            way = self._way(dimension)
            if (isinstance(way, Match | None) and way is not Match.BY_POSITION) or (
                field and field not in fields
            ):
                continue
            values = array[field] if field else array
            if way is Match.BY_POSITION:
                np.minimum(
                    values, max(self.after.sizes[dimension] - (each.below == dimension), 0), out=values
                )
                continue
            own = pair if isinstance(way, Mapping) else None
            if not is_identity(self.forward(dimension, own)):
                cells = used & ~signs if field == "kind" else used
                cells = np.expand_dims(cells, tuple(range(cells.ndim, values.ndim))) & (values >= 0)
                np.copyto(values, renumber(values, cells, dimension, own), "unsafe", cells)
        if signs.any():
            stimuli = renumber(np.where(signs, stimulus_id(array["who"]), 0), signs, "stimuli", None)[signs]  # type: ignore[arg-type]
            array["who"][signs] = stimulus_id(stimuli)  # type: ignore[arg-type]
            if "kind" in fields:
                array["kind"][signs] = np.append(self.after.arrays["carrier"]["kind"], 0).clip(0)[stimuli]
        return array, lost
