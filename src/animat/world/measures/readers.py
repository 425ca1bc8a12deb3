"""Reads measures off a world."""

import math
import traceback
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.engine.journal import Event
from animat.engine.statistics import LogCounter, Sample, Statistic, covered
from animat.features.globals.plugin import Globals
from animat.features.links.measures import measure_links
from animat.features.links.plugin import LinksPlugin
from animat.features.links.spec import kind_number
from animat.model.measures import OF_LINKS, Bounds, Measure, Selection
from animat.scenario.measures import is_of_tiles
from animat.space.terrain import Terrain
from animat.world.measures.tiles import tile_reader
from animat.world.runner import Runner

Row = dict[str, Any]
Shape = dict[str, str | None]  # the type of each of a function's columns, or None while one is empty
TYPES: dict[type, str] = {str: "string", float: "float64", int: "int64", bool: "bool"}
COUNTING = ("count", "events", "links", "components", "largest_component")
MOST_COLUMNS = 1000
ENTITIES_WORTH_SHARING = 32768
# The attributes of an event that its codes in the log settle, so that no Event need be made to count it.
CODED = frozenset({"need", "threshold", "action", "status", "reason", "cause"})


def subscribe(runner: Runner, selection: Selection, deliver: Callable[[Event], object]) -> Callable[[], None]:
    """Hear of the events that are selected, and return how to stop."""
    model = runner.engine.model
    templates = {model.templates.order[kind] for kind in covered(model, selection.of)}

    def hear(event: Event) -> None:
        if (selection.of is None or event.template in templates) and all(
            bounds.admits(getattr(event, name, None)) for name, bounds in selection.where.items()
        ):
            deliver(event)

    return runner.events.subscribe(selection.subject, None, hear).cancel


class EventCounter:
    """Counts the events that a measure selects."""

    def __init__(self, runner: Runner, measure: Measure) -> None:
        self.total, self._where, engine = 0, measure.where, runner.engine
        self._logged: LogCounter | None = None
        if engine.journal.logs(measure.subject) and measure.where.keys() <= CODED:
            kinds = covered(engine.model, measure.of)
            self._logged = LogCounter(engine.state, engine.journal, measure.subject, kinds, self._where)
        self.cancel = self._logged.cancel if self._logged else subscribe(runner, measure, self._count)

    def _count(self, _: Event) -> None:
        self.total += 1

    def read(self) -> int:
        for _, values, count in self._logged.take() if self._logged else ():
            self.total += count * all(map(Bounds.admits, self._where.values(), values))
        return self.total

    def take(self) -> int:
        """Those since the last call."""
        taken, self.total = self.read(), 0
        return taken


class MeasureSet:
    """Several measures, read together. Those of one quantity share a pass over the creatures.

    A user's function fills one column, or one for each item of the dict or list that it gives. Any of its
    answers may add columns, or widen one from whole numbers to fractions.
    """

    def __init__(
        self,
        runner: Runner,
        measures: Mapping[str, Measure],
        functions: Mapping[str, "partial[Any]"],
        *,
        cumulative: bool = False,
    ) -> None:
        self._runner, self._state, self._model = runner, runner.engine.state, runner.engine.model
        self._measures, self._cumulative = measures, cumulative
        self._counts: list[int] = []
        self._samples: dict[str, Sample] = {}
        self._events: dict[str, EventCounter] = {}
        self._shapes: dict[str, Shape] = {}
        self._counters: list[str] = []  # the functions that have given a Counter
        self._calls = {name: functions[each.subject] for name, each in measures.items() if each.function}
        self._calls |= {
            name: partial(Globals.of(runner.engine).get, each.subject)
            for name, each in measures.items()
            if each.global_
        }
        self._readers = {
            name: self._reader(each, name) for name, each in measures.items() if name not in self._calls
        }
        self.failures: list[Exception] = []

    @property
    def types(self) -> dict[str, str]:
        """Each column's so far, as Arrow names it."""
        types: dict[str, str] = {}
        for name, measure in self._measures.items():
            shape = self._shapes.get(name) or {name: "int64" if measure.verb in COUNTING else None}
            types |= {column: kind or "float64" for column, kind in shape.items()}
        return types

    @property
    def counts(self) -> list[str]:
        """The columns that come from a Counter, and so are 0 wherever it lacks their key."""
        return [column for name in self._counters for column in self._shapes[name]]

    def read(self) -> Row:
        """A function's empty cells are left out."""
        self._counts = (self._state.living @ self._state.is_a).tolist()
        is_large = len(self._samples) > 1 and self._state.entities >= ENTITIES_WORTH_SHARING
        if is_large and not any(each.properties for each in self._samples.values()):  # those share scratch
            self._runner.engine.workers.share(self._take, len(self._samples), 2)
        elif self._samples:
            self._take(0, 0, len(self._samples))
        row = {name: reader() for name, reader in self._readers.items()}
        for name, function in self._calls.items():
            row |= self._call(name, function)
        return row

    def _take(self, worker: int, start: int, stop: int) -> None:
        for sample in islice(self._samples.values(), start, stop):
            sample.take()

    def export(self) -> dict[str, Any]:
        tallies = {name: each.read() for name, each in self._events.items()}
        return {"tallies": tallies, "shapes": self._shapes, "counters": self._counters}

    def restore(self, exported: dict[str, Any]) -> None:
        self._shapes, self._counters = exported["shapes"], exported["counters"]
        for name, counter in self._events.items():
            counter.total = int(exported["tallies"][name])

    def detach(self) -> None:
        for counter in self._events.values():
            counter.cancel()

    def _reader(self, measure: Measure, name: str) -> Callable[[], Any]:
        verb, template = measure.verb, measure.template
        if is_of_tiles(self._model, measure):
            return tile_reader(Terrain(self._state), measure)
        if verb == "events":
            self._events[name] = counter = EventCounter(self._runner, measure)
            return counter.read if self._cumulative else counter.take
        if verb in ("count", "extinct") and not measure.where:
            kind = self._model.templates.get(measure.subject)
            return (lambda: int(self._state.living.sum())) if kind is None else lambda: self._counts[kind]
        quantity = None if verb in ("count", "extinct") else "id" if verb in OF_LINKS else measure.subject
        key = repr((template, measure.where, quantity))
        if key not in self._samples:
            self._samples[key] = Sample(
                self._state,
                self._runner.engine.lookup,
                covered(self._model, template),
                quantity,
                measure.where,
            )
        sample = self._samples[key]
        if verb in ("count", "extinct"):
            return lambda: sample.count
        if verb in OF_LINKS:
            links = LinksPlugin.of(self._runner.engine).state
            number = kind_number(self._model, measure.subject)
            return lambda: measure_links(links, verb, number, sample.values, measure.q)
        if verb in ("median", "quantile"):
            return lambda: sample.quantile(0.5 if measure.q is None else measure.q)
        sample.spread |= verb == "std"
        moment = Statistic[verb.upper()].value
        return lambda: sample.moments.item(moment)

    def _call(self, name: str, function: "partial[Any]") -> Row:
        """A function that fails leaves its cells empty, and the rest of the row stands."""
        try:
            with self._runner.measuring():
                cells = _cells(name, answer := function())
            self._shapes[name] = self._widened(name, cells)
        except Exception as error:
            self.failures.append(_failure(name, function.func, self._state.tick, error))
            return {}
        if isinstance(answer, Counter):
            self._counters += [] if name in self._counters else [name]
            cells = dict.fromkeys(self._shapes[name], 0) | cells
        return {column: cell for column, cell in cells.items() if cell is not None}

    def _widened(self, name: str, cells: Row) -> Shape:
        shape = dict(self._shapes.get(name, {}))
        if fresh := cells.keys() - shape.keys() - {name}:
            if len(shape) + len(fresh) > MOST_COLUMNS:
                raise ValueError(f"over {MOST_COLUMNS:,} columns; a table has a row for each creature")
            if taken := fresh & self.types.keys():
                raise ValueError(f"another measure is named {min(taken)!r}")
        for column, cell in cells.items():
            kinds = {shape.get(column), TYPES.get(type(cell))} - {None}
            if len(kinds) > 1 and "string" in kinds:
                raise ValueError(f"{column} can't hold both numbers and text, such as {cell!r:.60}")
            shape[column] = "float64" if len(kinds) > 1 else next(iter(kinds), None)
        return shape


def _cells(name: str, answer: Any) -> Row:
    if hasattr(answer, "items"):
        return {f"{name}.{key}": _cell(value) for key, value in answer.items()}
    if isinstance(answer, np.ndarray) and answer.ndim > 1:
        return {".".join(map(str, (name, *at))): _cell(value) for at, value in np.ndenumerate(answer)}
    if isinstance(answer, Vec):
        return {f"{name}.{axis}": _cell(value) for axis, value in zip("xyz", answer[:], strict=True)}
    if isinstance(answer, list | tuple) or getattr(answer, "ndim", 0) == 1:
        return {f"{name}.{at}": _cell(value) for at, value in enumerate(answer)}
    return {} if (cell := _cell(answer)) is None else {name: cell}


def _cell(given: Any) -> float | str | None:
    given = given.item() if getattr(given, "shape", None) == () else given
    if isinstance(given, str):
        return str(given)
    if isinstance(given, Integral) and abs(int(given)) < 2**63:
        return int(given)
    if isinstance(given, Real):
        return None if math.isnan(given) else float(given)
    if given is not None:
        raise ValueError(f"expected a number, text, or a dict or list of them, got {given!r:.60}")
    return None


def _failure(name: str, function: object, tick: int, error: Exception) -> AnimatError:
    code = getattr(getattr(function, "function", function), "__code__", None)
    place = ""
    if code:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [code.co_firstlineno, *(each.lineno for each in frames if each.filename == code.co_filename)]
        place = f"{code.co_filename}:{lines[-1]}: "
    failure = AnimatError(f"{place}measuring {name} on tick {tick}: {type(error).__name__}: {error}")
    failure.__cause__ = error
    return failure
