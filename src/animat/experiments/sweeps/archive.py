"""A sweep's folder: what each setting was made from, and each run as soon as it has finished."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from animat.core.errors import AnimatError, file_errors
from animat.experiments.sweeps.design import Setting, key_of
from animat.experiments.sweeps.trial import RunResult
from animat.record.drafts import remove_drafts, replacing
from animat.record.provenance import write_json
from animat.record.snapshot import reading
from animat.record.tables import row_groups

MANIFEST = "sweep.json"
OWN = ("runs", "settings", "results.*", "summary.*", "series.*")


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._runs, self._settings = folder / "runs", folder / "settings"
        self.spool = self._runs / ".spool"  # for the tables of runs under way

    @contextmanager
    def held(self, tables: list[str]) -> Iterator[None]:
        """Make the folder ours, for as long as the sweep runs."""
        lock = FileLock(self.folder / ".sweep.lock", blocking=False)
        with file_errors(f"{self.folder}: could not write there"):
            if not (self.folder / MANIFEST).exists():
                for pattern in (*OWN, *(f"{name}.*" for name in tables)):
                    for path in self.folder.glob(pattern):
                        raise AnimatError(f"{path} exists, and is not overwritten; choose another folder")
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise AnimatError(f"another sweep is writing to {self.folder}") from None
        try:
            yield
        finally:
            shutil.rmtree(self.spool, ignore_errors=True)
            lock.release()

    def begin(self, manifest: dict[str, Any]) -> None:
        write_json(self.folder / MANIFEST, manifest)
        with file_errors(f"{self.folder}: could not write there"):
            for folder in (self._runs, self._settings, self.spool):
                folder.mkdir(exist_ok=True)
                remove_drafts(folder)

    def settings(self) -> list[str]:
        """The keys of those that were ever begun."""
        return sorted(path.stem for path in self._settings.glob("[!.]*.json"))

    def setting(self, key: str) -> tuple[Setting, dict[str, str], dict[str, Any]]:
        """Its values, the hashes of what it was made from, and its resolved scenario."""
        with reading(path := self._settings / f"{key}.json", "setting"):
            stored = json.loads(path.read_bytes())
            return dict(stored["setting"]), dict(stored["made_from"]), dict(stored["scenario"])

    def runs(self) -> set[str]:
        """The names of all that have finished."""
        return {path.stem for path in self._runs.glob("[!.]*.json")}

    def add_setting(self, setting: Setting, made_from: dict[str, str], **facts: Any) -> None:
        stored = {"setting": setting, "made_from": made_from, **facts}
        write_json(self._settings / f"{key_of(setting)}.json", stored, tidy=False)

    def add_run(self, name: str, outcome: RunResult) -> None:
        """Its facts are written last, so a run that has them has everything."""
        sizes = {}
        for table, content in outcome.tables.items():
            with file_errors(f"{(path := self._table(name, table))}: could not write"):
                if isinstance(content, Path):
                    content.replace(path)
                else:
                    with replacing(path, tidy=False) as stream:
                        stream.write(content)
                sizes[table] = path.stat().st_size
        write_json(self._runs / f"{name}.json", outcome.facts | {"tables": sizes}, tidy=False)

    def run(self, name: str) -> dict[str, Any] | None:
        """Its facts, or None if it is still to be made, or has been damaged since."""
        try:
            facts = json.loads((self._runs / f"{name}.json").read_bytes())
            whole = all(
                self._table(name, table).stat().st_size == n for table, n in facts.pop("tables").items()
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None
        return facts if whole else None

    def _table(self, name: str, table: str) -> Path:
        return self._runs / f"{name}.{table}.parquet"

    def schema(self, name: str, table: str) -> pa.Schema | None:
        with reading(path := self._table(name, table), "table"):
            return pq.read_schema(path) if path.exists() else None

    def rows(self, name: str, table: str) -> Iterator[pa.Table]:
        """A part at a time."""
        with reading(path := self._table(name, table), "table"):
            yield from row_groups(path)
