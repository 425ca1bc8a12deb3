"""What a sweep found, as tidy tables."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from animat.core.errors import UnknownName, file_errors
from animat.core.readonly import read_only
from animat.experiments.sweeps.archive import Archive
from animat.experiments.sweeps.confidence import margin
from animat.experiments.sweeps.design import Setting
from animat.record.drafts import replacing
from animat.record.tables import COUNT, Frames, conformed, write_csv, write_parquet
from animat.world.measures.folder import FORMATS, MEASURES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FACTS = {"tick": "int64", "stopped": "string", "error": "string", "digest": "string"}
SUMMARY = ("measure", "runs", "failed", "mean", "std", "ci_low", "ci_high", "min", "max")


@dataclass
class Run:
    number: int
    setting: int
    replicate: int
    seed: int
    name: str
    facts: dict[str, Any]  # none until it has finished

    @property
    def succeeded(self) -> bool:
        return "digest" in self.facts


def _column(values: list[Any]) -> pa.Array:
    """Numbers, flags or words stay so. A column of anything else, or of a mixture, is text."""
    values = [value if value == value else None for value in values]
    kinds = {float if type(value) is int else type(value) for value in values if value is not None}
    huge = any(type(value) is int and abs(value) > 2**53 for value in values)
    if len(kinds) > 1 or kinds & {list, dict} or huge:
        values = [each if each is None or isinstance(each, str) else json.dumps(each) for each in values]
    return pa.array(values, None if kinds else pa.float64())


@read_only("call animat.sweep with other options", writable=["reused"])
class Sweep:
    """Made by `animat.sweep`. Each of its tables is made afresh when asked for."""

    paths: list[str]  # those that it varies
    settings: list[Setting]  # the value at each path, for each setting
    reused: int  # how many runs were found in the folder

    def __init__(self, archive: Archive, settings: list[Setting], runs: list[Run], tables: list[str]) -> None:
        self._archive, self._runs, self._tables = archive, runs, tables
        self.settings, self.paths = settings, list(settings[0])
        self.reused = 0
        self._values = {path: _column([each[path] for each in settings]) for path in self.paths}

    def _label(self, measure: str) -> str:
        taken = measure in ("run", "replicate", "seed", "stopped", "error", "digest", *self.paths)
        return f"measure.{measure}" if taken else measure

    def _keys(self, runs: Sequence[Run], repeat: int = 1) -> dict[str, pa.Array]:
        def each(name: str) -> pa.Array:
            return pa.array(np.repeat(np.array([getattr(run, name) for run in runs], np.int64), repeat))

        values = {path: column.take(each("setting")) for path, column in self._values.items()}
        return {"run": each("number"), **values, "replicate": each("replicate"), "seed": each("seed")}

    def _counts(self) -> Iterator[str]:
        """The measures that come from a Counter, and so are 0 in a run that never had their key."""
        return (name for run in self._runs for name in run.facts.get("counts", ()))

    def _results(self) -> pa.Table:
        runs = [run for run in self._runs if run.facts]
        columns = self._keys(runs)
        columns |= {name: pa.array([run.facts.get(name) for run in runs], FACTS[name]) for name in FACTS}
        zeros = dict.fromkeys(self._counts(), 0)
        # A run's own measures give the order of the columns.
        found: list[dict[str, Any]] = [
            run.facts["measures"] | zeros | run.facts["measures"] if run.succeeded else {} for run in runs
        ]
        for name in dict.fromkeys(name for row in found for name in row):
            columns[self._label(name)] = _column([row.get(name) for row in found])
        return pa.table(columns)

    def _row(self, run: Run) -> dict[str, Any]:
        """One run's row of the table, as plain data."""
        keys = {"run": run.number, **self.settings[run.setting], "replicate": run.replicate, "seed": run.seed}
        measures = run.facts.get("measures", {}).items()
        found = {self._label(name): value if value == value else None for name, value in measures}
        return keys | {name: run.facts.get(name) for name in FACTS} | found

    @property
    def table(self) -> pd.DataFrame:
        """A row for each run: its setting, its seed, how it ended, and its measures then."""
        return self._results().to_pandas()

    @property
    def measures(self) -> list[str]:
        """The columns of the table that are measured numbers, and `tick` if some run was stopped."""
        table = self._results()
        fields = list(table.schema)[table.schema.get_field_index("digest") + 1 :]
        stopped = ["tick"] if table["stopped"].null_count < table.num_rows else []
        return [*(each.name for each in fields if each.type != pa.string()), *stopped]

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each setting and measure, over the runs that gave it a value."""
        table, measures = self.table, self.measures
        settings, succeeded = (
            np.array([run.setting for run in self._runs if run.facts]),
            table["error"].isna(),
        )
        numbers = table[measures].astype(float).where(succeeded, axis=0).groupby(settings)
        counts, places = numbers.count(), np.unique(settings).repeat(len(measures))
        columns = {path: column.take(places).to_pandas() for path, column in self._values.items()}
        columns |= {"measure": measures * len(counts), "runs": counts.to_numpy(np.int64).ravel()}
        columns["failed"] = (~succeeded).groupby(settings).sum().to_numpy().repeat(len(measures))
        columns |= {
            name: getattr(numbers, name)().to_numpy().ravel() for name in ("mean", "std", "min", "max")
        }
        half = margin(columns["std"], columns["runs"])
        columns |= {"ci_low": columns["mean"] - half, "ci_high": columns["mean"] + half}
        return pd.DataFrame(columns)[[*self.paths, *SUMMARY]]

    def _joined(self, table: str) -> tuple[pa.Schema, Iterator[pa.Table]]:
        """One table of every run, a run at a time. Runs may differ in their columns."""
        types: dict[str, Any] = {"tick": pa.int64()}
        runs = []
        for run in self._runs:
            if run.succeeded and (found := self._archive.schema(run.name, table)):
                runs.append(run)
                for field in found:
                    if (known := types.setdefault(field.name, field.type)) != field.type:
                        types[field.name] = (
                            pa.string() if pa.string() in (known, field.type) else pa.float64()
                        )
        keys = [(name, column.type) for name, column in self._keys([]).items()]
        schema = pa.schema([*keys, *((self._label(name), kind) for name, kind in types.items())])

        counts = set(self._counts() if table == MEASURES else ())
        own = pa.schema(
            [pa.field(name, kind, metadata=COUNT if name in counts else None) for name, kind in types.items()]
        )

        def batches() -> Iterator[pa.Table]:
            for run in runs:
                for part in self._archive.rows(run.name, table):
                    rows = conformed(part, own)
                    yield pa.table([*self._keys([run], len(rows)).values(), *rows.columns], schema=schema)

        return schema, batches()

    def _whole(self, table: str) -> pa.Table:
        schema, batches = self._joined(table)
        return pa.concat_tables([schema.empty_table(), *batches])

    @property
    def series(self) -> pd.DataFrame:
        """A row for each measured tick of each run that did not fail."""
        return self._whole(MEASURES).to_pandas()

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The tables of creatures and of events, of all the runs."""
        return Frames(self._tables, self._whole)

    def _chosen(self, measures: str | Sequence[str] | None) -> list[str]:
        known = self.measures
        chosen = known if measures is None else [measures] if isinstance(measures, str) else list(measures)
        for name in chosen:
            if name not in (*known, "tick"):
                raise UnknownName("measure", name, known)
        return chosen

    def plot(
        self,
        file: str | os.PathLike[str] | None = None,
        *,
        x: str | None = None,
        measures: str | Sequence[str] | None = None,
    ) -> "Figure":
        """Draw how the runs ended against the path `x`, which is by default the one with most values."""
        from animat.experiments.sweeps import plots as figures
        from animat.record.plots import save

        if x is not None and x not in self.paths:
            raise UnknownName("varied path", x, self.paths)
        return save(figures.responses(self.table, self.paths, x, self._chosen(measures)), file)

    def plot_series(
        self, file: str | os.PathLike[str] | None = None, *, measures: str | Sequence[str] | None = None
    ) -> "Figure":
        """Draw each setting's measures over time."""
        from animat.experiments.sweeps import plots as figures
        from animat.record.plots import save

        counts = set(self._counts())

        def course(run: Run) -> pd.DataFrame:
            rows = pa.concat_tables(self._archive.rows(run.name, MEASURES))
            zeros = dict.fromkeys(counts.difference(rows.column_names), 0)
            return rows.to_pandas().assign(**zeros).set_index("tick").rename(columns=self._label)

        groups: list[list[Run]] = [[] for _ in self.settings]
        for run in self._runs:
            groups[run.setting] += [run] if run.succeeded else []
        longest_first = (sorted(runs, key=lambda run: -run.facts["tick"]) for runs in groups)
        chosen = [name for name in self._chosen(measures) if name != "tick"]
        return save(
            figures.time_series(self.settings, (map(course, runs) for runs in longest_first), chosen), file
        )

    def _write_results(self) -> None:
        results = self._results()
        self._write("results.csv", results.schema, iter([results]))

    def _write_all(self, format: str) -> None:
        """Put the tables and the plots in the sweep's folder."""
        self._write_results()
        summary = pa.Table.from_pandas(self.summary, preserve_index=False)
        self._write("summary.csv", summary.schema, iter([summary]))
        for name, table in {"series": MEASURES, **{name: name for name in self._tables}}.items():
            self._write(f"{name}.{format}", *self._joined(table))
            # One left in the other format would pass for these runs'.
            for other in set(FORMATS) - {format}:
                with file_errors(f"{self._archive.folder}: could not write there"):
                    (self._archive.folder / f"{name}.{other}").unlink(missing_ok=True)
        self.plot(self._archive.folder / "summary.png")
        self.plot_series(self._archive.folder / "series.png")

    def _write(self, name: str, schema: pa.Schema, batches: Iterator[pa.Table]) -> None:
        path = self._archive.folder / name
        with file_errors(f"{path}: could not write"), replacing(path) as stream:
            if path.suffix == ".csv":
                write_csv(schema.empty_table(), stream)
                for batch in batches:
                    write_csv(batch, stream, header=False)
            else:
                write_parquet(batches, schema, stream)

    def __repr__(self) -> str:
        failed = sum(not run.succeeded for run in self._runs)
        return f"<Sweep of {len(self._runs):,} runs of {len(self.settings):,} settings, {failed:,} failed>"
