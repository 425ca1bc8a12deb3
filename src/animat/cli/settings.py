"""A sweep's settings from a CSV file: a line of paths, and below it a line of values for each setting."""

import re
from pathlib import Path
from typing import Any

from animat.cli.inputs import parse_value
from animat.core.errors import AnimatError
from animat.model.scenario import scenario_spec
from animat.scenario.spreadsheets import BadTable, NumberReader, Row, rows_of, stated_separator

# Paths have none of these in them.
SEPARATOR = re.compile("[,;\t|]")


def table_settings(file: Path, text: str) -> list[dict[str, Any]]:
    stated, text = stated_separator(text)
    lines = re.split(r"\r\n?|\n", text)
    header = _header(lines)
    # With one column, a comma is part of its value.
    separator = stated or next(iter(SEPARATOR.findall(lines[header])), ";")
    try:
        rows = [row for row in rows_of("\n" * header + "\n".join(lines[header:]), separator) if any(row[1])]
        if len(rows) < 2:
            raise AnimatError(f"{file}: expected a line of paths, and then a line of values for each setting")
        return _settings(file, rows[0], rows[1:])
    except BadTable as error:
        raise AnimatError("{}:{}: {}".format(file, *error.args)) from None


def _header(lines: list[str]) -> int:
    """The first line with the most paths, or failing that with several words. Above it is a title."""
    sections = "|".join([*scenario_spec().model_fields, "minds", "answers"])
    path = re.compile(rf"""[\s"]*(?:(?:{sections})\.\S.*|ticks[\s"]*)""")

    def rank(at: int) -> tuple[int, int]:
        cells = [cell for cell in SEPARATOR.split(lines[at]) if cell.strip()]
        paths = sum(bool(path.fullmatch(cell)) for cell in cells)
        return paths, 0 if paths else min(sum(bool(re.match(r'[\s"]*[^\W\d]', cell)) for cell in cells), 2)

    return max(range(len(lines)), key=rank)


def _settings(file: Path, header: Row, rows: list[Row]) -> list[dict[str, Any]]:
    first, paths = header
    named = {at: path for at, path in enumerate(paths) if path}
    if len(set(named.values())) < len(named):
        raise BadTable(first, "expected different paths, one for each column")
    numbers, settings = NumberReader(cell for _, cells in rows for cell in cells), []
    for line, cells in rows:
        if len(cells) <= max(named) or any(cell and at not in named for at, cell in enumerate(cells)):
            raise BadTable(line, f"expected a value for each of the {len(named)} paths on line {first}")
        setting = {}
        for at, path in named.items():
            try:
                if cell := numbers.plain(cells[at]):
                    setting[path] = parse_value(f"{file}:{line}: {path}", cell)
            except ValueError as error:
                raise BadTable(line, f"{path}: {error}") from None
        settings.append(setting)
    return settings
