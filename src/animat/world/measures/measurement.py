"""Measuring a world as it runs."""

import json
import math
import os
import time
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from animat.core.errors import AnimatError, file_errors
from animat.core.readonly import read_only
from animat.engine.statistics import covered
from animat.model.measures import Condition, Measure
from animat.record.provenance import fingerprints, sources, versions
from animat.space.terrain import Terrain
from animat.world.measures.folder import MEASURES, POPULATION, OutputFolder, destination
from animat.world.measures.readers import MeasureSet, Row
from animat.world.measures.request import MeasureRequest, resolve_request
from animat.world.measures.tiles import usual_measures
from animat.world.runner import Runner

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from animat.record.tables import Store
    from animat.world.measures.buffers import CreatureBuffer, MeasureBuffer, TableBuffer

SECONDS_BETWEEN_WRITES = 5.0


@read_only("close it, and call world.measure with other options", writable=["stopped"])
class Measurement:
    """Made by `World.measure`. It follows every step of its world until it is closed."""

    stopped: str | None  # why the run should end, once a condition has held

    def __init__(
        self,
        runner: Runner,
        world: object,  # what measuring functions are given
        request: MeasureRequest,
        out: str | os.PathLike[str] | None = None,
        format: str = "parquet",
        *,
        keep: bool = True,
        resume: bool = False,
        spool: Path | None = None,  # a folder for just the tables, with no record of them and no plots
    ) -> None:
        self._runner, self._state, model = runner, runner.engine.state, runner.engine.model
        known = {**runner.engine.phase_table.library.known, **request.functions}
        self._plan, conditions, self._spelled = resolve_request(model, request, known)
        self._conditions = {f"{each.reason} ({at})": each for at, each in enumerate(conditions, 1)}
        measures = (*self._plan.columns.values(), *conditions)
        self._functions = {each.subject: known[each.subject] for each in measures if each.function}
        self._first = self._last = runner.tick
        self._output, mark = self._open_output(destination(out, format), format, resume)
        self._spool = spool
        self.stopped = None
        self._closed = False
        self._row: Row = {}
        self._written = time.monotonic()

        calls = {name: partial(function, world) for name, function in self._functions.items()}
        counts = {
            f"{name} count" if name == "tick" else name: Measure.model_construct(count=name)
            for name in runner.engine.model.templates
        }
        columns = self._plan.columns or counts or usual_measures(model, Terrain(self._state))
        self._panels = {MEASURES: MeasureSet(runner, columns, calls)}
        if self._output and self._declared:
            self._panels[POPULATION] = MeasureSet(runner, counts, calls)
        self._watch = MeasureSet(runner, self._conditions, calls, cumulative=True)
        self._buffers: dict[str, TableBuffer] = {}
        self._series: dict[str, MeasureBuffer] = {}
        self._creature_tables: dict[CreatureBuffer, int] = {}
        try:
            self._start(mark, keep or bool(self._output))
        except BaseException:
            self._detach()
            raise
        runner.measurements.append(self)

    def _open_output(self, folder: Path | None, format: str, resume: bool) -> tuple[OutputFolder | None, Any]:
        self._output = None
        if folder is None:
            return None, None
        output = OutputFolder(folder, self.provenance, format)
        mark = output.resume(self._state.tick, self._functions) if resume else None
        if mark is None:
            output.begin()
        return output, mark

    def _start(self, mark: dict[str, Any] | None, keep: bool) -> None:
        if mark:
            self._last, self._row, self.stopped = mark["last"], mark["row"], mark["stopped"]
            for name, group in (*self._panels.items(), ("stop", self._watch)):
                group.restore(mark["panels"][name])
        rows = {} if mark else {name: group.read() for name, group in self._panels.items()}
        if not mark:
            self._check()
        if failures := self._failures():
            raise failures[0]
        with self._writing():
            if keep:
                self._open_buffers(mark["sizes"] if mark else {})
            if not mark:
                self._add_rows(rows)
                for buffer in self._creature_tables:
                    buffer.take()
                self.checkpoint()

    def _open_buffers(self, sizes: dict[str, int]) -> None:
        from animat.record.tables import MemoryStore, ParquetStore
        from animat.world.measures.buffers import CreatureBuffer, EventBuffer, MeasureBuffer

        if self._output:
            self._output.note(last_tick=None, stopped=None)
        self._series = {name: MeasureBuffer(group) for name, group in self._panels.items()}
        self._buffers |= self._series
        for name, table in self._plan.tables.items():
            self._buffers[name] = buffer = (EventBuffer if table.events else CreatureBuffer)(
                self._runner, table
            )
            if isinstance(buffer, CreatureBuffer):
                self._creature_tables[buffer] = table.every or self._plan.every
        for name, each in self._buffers.items():
            if self._output:
                each.store = self._output.store(name, each.schema, sizes.get(name, 0))
            elif self._spool:
                each.store = ParquetStore(self._spool / f"{name}.parquet", each.schema, 0)
            else:
                each.store = MemoryStore(each.schema)

    # Measuring

    def _after_tick(self) -> list[Exception]:
        tick = self._state.tick
        try:
            if tick % self._plan.every == 0:
                self._add_rows({name: group.read() for name, group in self._panels.items()})
            for buffer, every in self._creature_tables.items():
                if tick % every == 0:
                    buffer.take()
            if self._output and time.monotonic() > self._written + SECONDS_BETWEEN_WRITES:
                self._flush()
        except OSError:
            with self._writing():
                raise
        self._poll()
        return self._failures()

    def _poll(self) -> None:
        """See whether a stop condition holds now. That is done after each tick, but not after each turn."""
        if self._conditions and not self.stopped:
            self._check()

    def _add_rows(self, rows: dict[str, Row]) -> None:
        self._last, self._row = self._runner.tick, rows[MEASURES]
        for name, buffer in self._series.items():
            buffer.add(self._last, rows[name])

    def _check(self) -> None:
        readings = self._watch.read()
        if not readings.keys() <= self._conditions.keys():
            raise AnimatError("a function that says when to stop must give one value, not several")
        for name, condition in self._conditions.items():
            if self._holds(condition, readings.get(name)):
                self.stopped = condition.reason
                return

    def _holds(self, condition: Condition, reading: Any) -> bool:
        if not condition.extinct:
            return condition.admits(reading) if condition.bounded else bool(reading)
        if reading:
            return False
        model = self._runner.engine.model
        templates = {model.templates.order[kind] for kind in covered(model, condition.extinct)}
        return not any(each.command.get("spawn") in templates for each in self._runner.engine.timeline)

    def _failures(self) -> list[Exception]:
        failures = []
        for group in (self._panels[MEASURES], self._watch):
            while group.failures:
                failures.append(group.failures.pop(0))
        return failures

    def advance(self, ticks: int, between: Callable[[], None] = lambda: None) -> None:
        """Step the world, but no further than to a tick on which a stop condition holds."""

        def over() -> bool:
            between()
            return self.stopped is not None

        self._runner.advance(ticks, over)

    # Keeping

    def _writing(self) -> Any:
        return file_errors(f"{self._output.folder}: could not write" if self._output else "could not measure")

    def _flush(self) -> None:
        for buffer in self._buffers.values():
            buffer.flush()
        self._written = time.monotonic()

    def checkpoint(self) -> None:
        """Write out all the rows so far. A world saved now can take up these tables with `resume`."""
        if self._output and not self._closed and not self._runner.guard.torn:
            with self._runner.guard, self._writing():
                self._flush()
                self._output.mark(
                    self._state.tick,
                    last=self._last,
                    row=self._row,
                    stopped=self.stopped,
                    panels={
                        name: each.export() for name, each in (*self._panels.items(), ("stop", self._watch))
                    },
                    sizes={name: buffer.store.size for name, buffer in self._buffers.items()},
                )

    def _detach(self) -> None:
        self._closed = True
        for group in (*self._panels.values(), self._watch):
            group.detach()
        for buffer in self._buffers.values():
            buffer.detach()

    def close(self) -> None:
        """Measure the last tick, and finish any files and draw their plots."""
        with self._runner.guard:
            if self._closed:
                return
            self._runner.measurements.remove(self)
            try:
                with self._writing():
                    # Of a tick that was cut short nothing is measured, and files are left ready to resume.
                    self._flush() if self._runner.guard.torn else self._finish()
            finally:
                self._detach()
            if failures := self._failures():
                raise failures[0]

    def _finish(self) -> None:
        tick = self._runner.tick
        self.checkpoint()
        if self._last != tick:
            self._add_rows({name: group.read() for name, group in self._panels.items()})
        first = self._output.provenance["first_tick"] if self._output else self._first
        for buffer, every in self._creature_tables.items():
            if tick % every and tick != first:
                buffer.take()
        for each in self._buffers.values():
            each.flush()
            each.store.close()
        if self._output:
            self._output.note(last_tick=tick, stopped=self.stopped)
            if self._state.sizes["templates"]:
                self._draw(POPULATION, self._output.folder / f"{POPULATION}.png")
            if self._declared:
                self._draw(MEASURES, self._output.folder / f"{MEASURES}.png")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Reading

    @property
    def _declared(self) -> bool:
        """Whether its columns are not just the templates' counts."""
        return bool(self._plan.columns) or not self._state.sizes["templates"]

    @property
    def latest(self) -> dict[str, Any]:
        """The last row."""
        types = self._panels[MEASURES].types
        empty = {name: None if kind == "string" else math.nan for name, kind in types.items()}
        return {"tick": self._last, **empty, **self._row}

    @property
    def provenance(self) -> dict[str, Any]:
        """The seed, the versions, the code of behaviors, what is measured and the resolved scenario."""
        if self._output:
            return deepcopy(self._output.provenance)
        engine = self._runner.engine
        functions = {**engine.phase_table.library.known, **self._functions}
        facts = {"seed": self._state.seed, "first_tick": self._first, "versions": versions()}
        code = {"behaviors": fingerprints(engine), "sources": sources(functions)}
        return json.loads(json.dumps(facts | code | self._spelled | {"scenario": engine.model.source}))

    def _store(self, name: str) -> "Store":
        """A table's rows so far, as Arrow has them."""
        if not self._buffers:
            raise AnimatError("with keep=False there is only the `latest` row")
        with self._runner.guard, self._writing():
            self._buffers[name].flush()
            return self._buffers[name].store

    @property
    def frame(self) -> "pd.DataFrame":
        """The measures, by tick."""
        import pandas as pd

        rows = self._store(MEASURES).read()
        frame, ticks = rows.drop_columns("tick").to_pandas(use_threads=False), rows["tick"].to_numpy()
        every_tick = ticks[-1] - ticks[0] == len(ticks) - 1
        frame.index = pd.Index(range(ticks[0], ticks[-1] + 1) if every_tick else ticks, name="tick")
        frame.attrs = {"seed": self._state.seed, "stopped": self.stopped}
        return frame

    @property
    def tables(self) -> Mapping[str, "pd.DataFrame"]:
        """The tables of creatures and of events, each read when it is asked for."""
        from animat.record.tables import Frames

        return Frames(self._plan.tables, lambda name: self._store(name).read())

    def plot(self, file: str | os.PathLike[str] | None = None) -> "Figure":
        """Draw the measures, and save the figure if a file is named: PNG, PDF or SVG."""
        return self._draw(MEASURES if self._declared else POPULATION, file)

    def _draw(self, table: str, file: str | os.PathLike[str] | None) -> "Figure":
        from animat.record import plots

        counts = table == POPULATION
        frame = plots.outline(self._store(table if self._declared else MEASURES))
        if counts:
            # A template that others only extend would repeat their sum.
            parents = np.array([spec.extends for spec in self._runner.engine.model.specs], object)
            inherited = (
                frame.loc[:, parents == name].sum(axis=1) for name in self._runner.engine.model.templates
            )
            frame = frame.loc[:, [(frame[n] != part).any() for n, part in zip(frame, inherited, strict=True)]]
        caption = f"seed {self._state.seed}" + (f"; stopped: {self.stopped}" if self.stopped else "")
        return plots.save((plots.populations if counts else plots.measures)(frame, caption), file)
