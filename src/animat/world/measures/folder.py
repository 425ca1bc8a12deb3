"""The folder that a measurement streams to."""

import json
import logging
import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from animat.core.errors import AnimatError, UnknownName, file_errors
from animat.record.provenance import changed, write_json
from animat.record.snapshot import reading

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from animat.record.tables import Store

log = logging.getLogger("animat")

PROVENANCE, MARKS = "provenance.json", "marks.jsonl"
MEASURES, POPULATION = "measures", "population"
FORMATS = ("parquet", "csv")
# The keys of the provenance that may change when a run is resumed.
MADE_WITH = ("versions", "behaviors", "sources")


def destination(out: object, format: str) -> Path | None:
    """The folder that a caller named for tables of this format, if any."""
    if format not in FORMATS:
        raise UnknownName("format", format, FORMATS)
    if not isinstance(out, str | os.PathLike | None):
        raise AnimatError(f"out must be the path of a folder, got {out!r:.60}")
    return None if out is None else Path(out).expanduser().absolute()


class OutputFolder:
    """A mark says how far every table had got on some tick, which is all that resuming from there needs."""

    def __init__(self, folder: Path, provenance: dict[str, Any], format: str) -> None:
        self.folder = folder
        self.provenance: dict[str, Any] = provenance | {"format": format}

    def begin(self) -> None:
        with file_errors(f"{self.folder}: could not write there"):
            if found := [path for path in _files(self.folder, self.provenance) if path.exists()]:
                raise AnimatError(f"{found[0]} exists, and is not overwritten; choose another folder")
            self.folder.mkdir(parents=True, exist_ok=True)

    def resume(self, tick: int, functions: Collection[str]) -> dict[str, Any] | None:
        """The mark for this tick, or None if nothing has been measured. `functions` fill the tables."""
        if not (self.folder / PROVENANCE).exists():
            return None
        with reading(self.folder, "record of measures"):
            stored, now = json.loads((self.folder / PROVENANCE).read_bytes()), self.provenance
            if any(stored[key] != now[key] for key in ("seed", "measure", "stop")):
                raise AnimatError("its tables have other measures or another seed, so they can't go on")
            if (found := self._mark_on(tick)) is None:
                if tick != stored["first_tick"]:
                    raise AnimatError(f"its tables have no checkpoint on tick {tick} to go on from")
                discard(self.folder)  # it was killed before its first mark
                return None
            # What a later tick was made with is about to be made again.
            history = [each for each in stored.get("resumed", ()) if each["tick"] < tick]
            last = (stored, *history)[-1]
            texts = {name: text for name, text in now["sources"].items() if name in functions}
            if names := changed(last.get("sources", {}), texts):
                log.warning("%s: its tables were measured with other code for %s", self.folder, names)
            if any(last.get(key) != now[key] for key in MADE_WITH):
                history.append({"tick": tick} | {key: now[key] for key in MADE_WITH})
            self.provenance = stored | {"resumed": history}
            return found

    def _mark_on(self, tick: int) -> dict[str, Any] | None:
        found = None
        with suppress(FileNotFoundError), (self.folder / MARKS).open("rb") as lines:
            for line in lines:
                if line.startswith(b'{"tick": %d,' % tick) and line.endswith(b"} \n"):
                    found = json.loads(line)
        return found

    def note(self, **facts: Any) -> None:
        self.provenance |= facts
        write_json(self.folder / PROVENANCE, self.provenance)

    def mark(self, tick: int, **state: Any) -> None:
        # Only a whole line ends in a space, and the next starts afresh even after one that was cut short.
        with (self.folder / MARKS).open("ab") as lines:
            lines.write(b"\n" + json.dumps({"tick": tick, **state}).encode() + b" \n")
            lines.flush()
            os.fsync(lines.fileno())

    def store(self, name: str, schema: "pa.Schema", size: int) -> "Store":
        from animat.record.tables import CsvStore, ParquetStore

        format = self.provenance["format"]
        return (CsvStore if format == "csv" else ParquetStore)(self.folder / f"{name}.{format}", schema, size)


def _files(folder: Path, provenance: dict[str, Any]) -> list[Path]:
    tables = (MEASURES, POPULATION, *provenance["measure"].get("tables", ()))
    names = [f"{table}.{provenance['format']}" for table in tables]
    names += [*(f".{name}" for name in names), f"{MEASURES}.png", f"{POPULATION}.png", MARKS, PROVENANCE]
    return [folder / name for name in names]


def read_measures(folder: Path) -> "pd.DataFrame | None":
    """None if there is no such table, or if it has only the counts that stand in for measures."""
    from animat.record.tables import read_table

    if not (folder / PROVENANCE).exists():
        return None
    with reading(folder, "record of measures"):
        provenance = json.loads((folder / PROVENANCE).read_bytes())
        if not provenance["measure"].get("columns"):
            return None
        return read_table(folder / f"{MEASURES}.{provenance['format']}").to_pandas().set_index("tick")


def discard(folder: Path) -> None:
    """Delete what a measurement wrote to a folder, and nothing else."""
    if (folder / PROVENANCE).exists():
        with reading(folder, "record of measures"):
            files = _files(folder, json.loads((folder / PROVENANCE).read_bytes()))
        for path in filter(set(folder.iterdir()).__contains__, files):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
