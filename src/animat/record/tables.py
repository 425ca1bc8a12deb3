"""Tables that grow a batch of rows at a time: in memory, or in a file and so in constant memory."""

import csv
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from animat.core.errors import AnimatError, UnknownName
from animat.record.drafts import remove_drafts, replacing

if TYPE_CHECKING:
    import pandas as pd

VALUES_IN_A_GROUP = 1 << 20
COUNT = {b"absent": b"0"}  # the metadata of a column that is 0 in rows from before it appeared
_FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r\n]"  # noqa: RUF001
_NUMBER = r"[\d.,($€£][\d\s.,:/%()$€£+\-]*(e[+\-]?\d+|[ap]m?)?"
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    r"|nov(ember)?|dec(ember)?)"
)
_DATE = rf"{_MONTH}[\s./\-]*\d[\d\s,./\-]*|\d+[\s./\-]*{_MONTH}[\d\s,./\-]*|\d+-\d+-\d+T[\d:.+\-Z]+"
_ERROR = r"#(n/a|name\?|[\w/]+!)"
# What a spreadsheet would run or convert, and the mark that says otherwise.
NOT_PLAIN = rf"(?i)^(\s*'|{_FORMULA}|\s*(true|false|{_NUMBER}|{_DATE}|{_ERROR})\s*$)"
# A kill may have cut the last row short.
CSV_PARSING = pyarrow.csv.ParseOptions(newlines_in_values=True, invalid_row_handler=lambda _: "skip")


def _as_text(cells: pa.Array) -> pa.Array:
    marked = pc.utf8_replace_slice(cells, 0, 0, "'")
    return pc.if_else(pc.match_substring_regex(cells, NOT_PLAIN), marked, cells)


def _is_text(column: pa.Array) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def write_csv(rows: "pa.Table | pd.DataFrame", stream: object, header: bool = True) -> None:
    """Write a table to a path or a binary file, with a frame's index first if that has a name.

    Text that a spreadsheet would run or convert gets a leading apostrophe.
    """
    if not isinstance(rows, pa.Table):
        frame = rows.reset_index(drop=not any(rows.index.names), allow_duplicates=True)
        rows = pa.table([pa.array(cells) for _, cells in frame.items()], [*map(str, frame)])
    columns = [_as_text(each) if _is_text(each) else each for each in rows.columns]
    names = _as_text(pa.array(rows.column_names, pa.string())).to_pylist()
    pyarrow.csv.write_csv(pa.table(columns, names), stream, pyarrow.csv.WriteOptions(include_header=header))


def write_parquet(batches: Iterable[pa.Table], schema: pa.Schema, stream: object) -> None:
    """Small batches are joined into row groups of a useful size."""
    with pq.ParquetWriter(stream, schema) as writer:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            size += batch.num_rows * batch.num_columns
            if size >= VALUES_IN_A_GROUP:
                writer.write_table(pa.concat_tables(group))
                group, size = [], 0
        if size:
            writer.write_table(pa.concat_tables(group))


def conformed(rows: pa.Table, schema: pa.Schema) -> pa.Table:
    """With just these columns, of which those that it lacks are empty, or 0 if they are counts."""
    if rows.schema == schema:
        return rows
    present = set(rows.schema.names)
    columns = [
        rows[each.name]
        if each.name in present
        else pa.repeat(0 if each.metadata == COUNT else None, len(rows))
        for each in schema
    ]
    return pa.table(list(map(_cast, columns, schema.types)), schema=schema)


def _cast(cells: pa.Array, kind: pa.DataType) -> pa.Array:
    if _is_text(cells) and kind == pa.int64():  # among fractions, a large one was written with an exponent
        cells = cells.cast(pa.decimal128(19))
    return cells.cast(kind, safe=False)


class Store(ABC):
    """Rows that bring other columns change those of the whole table."""

    def __init__(self, schema: pa.Schema) -> None:
        self.schema = schema
        self.size = 0  # in rows

    def append(self, rows: pa.Table) -> None:
        if rows.schema != self.schema:
            self.schema = rows.schema
            self._keep(self.size)
        self._add(rows)
        self.size += rows.num_rows

    @abstractmethod
    def _add(self, rows: pa.Table) -> None: ...

    @abstractmethod
    def _keep(self, size: int) -> None:
        """Keep just so many rows, with the columns of the schema."""

    @abstractmethod
    def batches(self) -> Iterator[pa.Table]: ...

    def close(self) -> None:  # noqa: B027
        """No more rows will come."""

    def read(self) -> pa.Table:
        return pa.concat_tables([*self.batches()] or [self.schema.empty_table()])


class MemoryStore(Store):
    def __init__(self, schema: pa.Schema) -> None:
        super().__init__(schema)
        self._batches: list[pa.Table] = []

    def _add(self, rows: pa.Table) -> None:
        self._batches.append(rows)

    def _keep(self, size: int) -> None:
        self._batches = list(_first(size, self._batches, self.schema))

    def batches(self) -> Iterator[pa.Table]:
        return iter(self._batches)


class CsvStore(Store):
    """Opens a file that had `size` rows earlier, and cuts off what came after."""

    def __init__(self, path: Path, schema: pa.Schema, size: int) -> None:
        super().__init__(schema)
        self._path = path
        self._keep(size)

    def _add(self, rows: pa.Table) -> None:
        with self._path.open("ab") as stream:
            write_csv(rows, stream, header=False)

    def _keep(self, size: int) -> None:
        self.size = size
        with replacing(self._path) as stream:
            write_csv(self.schema.empty_table(), stream)
            for rows in self.batches():
                write_csv(rows, stream, header=False)
                size -= rows.num_rows
            if size:
                raise _shortened(self._path)

    def batches(self) -> Iterator[pa.Table]:
        return _first(self.size, _csv_text(self._path), self.schema)


def _csv_text(path: Path) -> Iterator[pa.Table]:
    """Every cell as text, without the marks of `write_csv`."""
    with path.open(encoding="utf-8", errors="replace", newline="") as lines:
        marked = next(csv.reader(lines), [])
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(marked, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
        quoted_strings_can_be_null=False,
    )
    names = [name.removeprefix("'") for name in marked]
    with pyarrow.csv.open_csv(path, parse_options=CSV_PARSING, convert_options=as_text) as reader:
        for batch in reader:
            yield pa.table([pc.replace_substring_regex(cells, "^'", "") for cells in batch], names)


class ParquetStore(Store):
    """Opens a file as a `CsvStore` does.

    A Parquet file can't be read until it is finished, so until then the path is a folder of finished
    parts, which pandas and Arrow read as one table. Each part is named after its first row.
    """

    def __init__(self, path: Path, schema: pa.Schema, size: int) -> None:
        super().__init__(schema)
        # The whole table is here while the path changes between a file and a folder.
        self._path, self._aside = path, path.with_name(f".{path.name}")
        self._put_back()
        if path.is_file():
            path.replace(self._aside)
            path.mkdir()
            self._aside.replace(self._part(0))
        path.mkdir(exist_ok=True)
        remove_drafts(path)
        self._keep(size)

    def _part(self, first_row: int) -> Path:
        return self._path / f"{first_row:015}.parquet"

    def _parts(self) -> list[Path]:
        return [self._path] if self._path.is_file() else sorted(self._path.glob("[0-9]*.parquet"))

    def _keep(self, size: int) -> None:
        self.size = 0
        for part in self._parts():
            first = int(part.stem)
            if first >= size:
                part.unlink()
                continue
            had = pq.read_metadata(part).num_rows
            self.size += (rows := min(had, size - first))
            if rows < had or pq.read_schema(part) != self.schema:
                with replacing(part, tidy=False) as stream:
                    write_parquet(_first(rows, row_groups(part), self.schema), self.schema, stream)
        if self.size != size:
            raise _shortened(self._path)

    def _add(self, rows: pa.Table) -> None:
        with replacing(self._part(self.size), tidy=False) as stream:
            pq.write_table(rows, stream)

    def batches(self) -> Iterator[pa.Table]:
        for part in self._parts():
            yield from row_groups(part)

    def close(self) -> None:
        with replacing(self._aside) as stream:
            write_parquet(self.batches(), self.schema, stream)
        self._put_back()

    def _put_back(self) -> None:
        if self._aside.exists():
            if self._path.is_dir():
                shutil.rmtree(self._path)
            self._aside.replace(self._path)


def read_table(path: Path) -> pa.Table:
    """What a store has written, even if it was never closed. In CSV, types go by the cells."""
    if path.suffix != ".csv":
        return pq.read_table(path)
    rows = pyarrow.csv.read_csv(path, parse_options=CSV_PARSING)
    return rows.rename_columns([name.removeprefix("'") for name in rows.column_names])


def row_groups(path: Path) -> Iterator[pa.Table]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        for group in range(file.num_row_groups):
            yield file.read_row_group(group, use_threads=False)


def _first(most: int, batches: Iterable[pa.Table], schema: pa.Schema) -> Iterator[pa.Table]:
    for rows in batches if most else ():
        yield conformed(rows.slice(0, most), schema)
        if (most := most - rows.num_rows) <= 0:
            return


def _shortened(path: Path) -> AnimatError:
    return AnimatError(f"{path}: rows that were written there are missing, so the table can't be continued")


class Frames(Mapping[str, "pd.DataFrame"]):
    """Tables by name, each read when it is asked for."""

    def __init__(self, names: Iterable[str], read: Callable[[str], pa.Table]) -> None:
        self._names, self._read = list(names), read

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._names:
            raise UnknownTable("table", name, self._names)
        return self._read(name).to_pandas()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<tables {', '.join(self._names)}>"


class UnknownTable(UnknownName, KeyError):
    pass
