"""Tables as spreadsheets save them: with a `sep=` line, and with numbers as a locale writes them."""

import csv
import io
import re
from collections.abc import Iterable
from decimal import Decimal

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\r|\n|$)', re.IGNORECASE)
# For each decimal mark, a number that uses it, perhaps with its digits in groups.
NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[-+\N{{MINUS SIGN}}]?)"
        rf"(?P<whole>[1-9][0-9]{{0,2}}(?:[{between}'\N{{RIGHT SINGLE QUOTATION MARK}}\s][0-9]{{3}})+|[0-9]*)"
        rf"(?:[{mark}](?P<fraction>[0-9]+))?(?<=[0-9])(?P<exponent>[eE][-+]?[0-9]{{1,3}})?\s?(?P<percent>%?)"
    )
    for mark, between in (".,", ",.")
}

# A line's number, and its cells.
Row = tuple[int, list[str]]


class BadTable(Exception):
    """Its arguments are a line and a cause."""


def stated_separator(text: str) -> tuple[str | None, str]:
    """The separator that Excel's first line names, if any, and the text with that line left blank."""
    found = SEPARATOR_LINE.match(text)
    return (found[1], text[found.end() :]) if found else (None, text)


def rows_of(text: str, separator: str) -> list[Row]:
    """Every row, with its cells stripped. A blank line has no cells."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise BadTable(reader.line_num, f"a cell's quotes are not as in a CSV file: {error}") from None


class NumberReader:
    """Reads one table's numbers. A cell such as 0,5 or 0.5 tells how to read one such as 1,200."""

    def __init__(self, cells: Iterable[str]) -> None:
        readings = (_readings(cell) for cell in set(cells))
        self._marks = {mark for each in readings if len(each) == 1 for mark in each}

    def plain(self, cell: str) -> str:
        """A number as Python writes it, or any other cell as it is. Raises ValueError if it is ambiguous."""
        readings = _readings(cell)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), cell)
        if "," in cell and len(self._marks) == 1:
            return readings[min(self._marks)]
        if "." in cell and "," not in self._marks:
            return readings["."]
        raise ValueError(f"{cell} could be {' or '.join(readings.values())}; write it as {_clear(readings)}")


def _clear(readings: dict[str, str]) -> str:
    return " or ".join(f"{each}0" if "." in each else each for each in readings.values())


def _readings(cell: str) -> dict[str, str]:
    """By decimal mark, the number that a cell would be."""
    return {mark: _spelled(found) for mark, number in NUMBERS.items() if (found := number.fullmatch(cell))}


def _spelled(number: re.Match[str]) -> str:
    sign, digits = "-" * (number["sign"] not in "+"), re.sub("[^0-9]", "", number["whole"]) or "0"
    text = sign + ".".join(filter(None, [digits, number["fraction"]])) + (number["exponent"] or "")
    return str(Decimal(text) / 100) if number["percent"] else text
