"""Maps with one symbol for each tile: a character, a number or a color."""

import io
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence, Sized
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.maps import DOOR, Entry, MapSpec
from animat.scenario.maps.canvas import Canvas, TileMap, check_size
from animat.scenario.maps.files import read_bytes
from animat.scenario.spreadsheets import BadTable, NumberReader, Row, rows_of, stated_separator

SOLID: Entry = {"solid": True}
ASCII: dict[str, Entry] = {"#": SOLID, ".": {}, " ": {}}
MOVING_AI: dict[str, Entry] = {
    **{symbol: {} for symbol in ".GS"},
    **dict.fromkeys("@OT", SOLID),
    "W": {"blocks_feet": True},
}
NUMBERS: dict[str, Entry] = {"0": {}, "1": SOLID}
COLORS: dict[str, Entry] = {"black": SOLID, "white": {}, "transparent": {}}
TRANSPARENT = 1 << 24

MOVING_AI_HEADER = re.compile(r"\s*type\s+\w+\s+((?:(?:height|width)\s+\d{1,9}\s+){2})map[ \t]*\n", re.I)
ROW_OF_NUMBERS = re.compile(r"\s*(?:[-+]?\d[\d.eE+-]*+[\s,;]*+){2,}")
WORD = re.compile(r"[^\W\d]{3}")


def from_text(text: str, spec: MapSpec, *, numbers: bool = False) -> TileMap:
    """An ASCII map, a Moving AI map or rows of numbers, whichever the text is."""
    text = "\n".join(text.splitlines()) + "\n"
    if header := MOVING_AI_HEADER.match(text):
        return _from_moving_ai(header, spec)
    filled = [line for line in text.splitlines() if line.strip()]
    if numbers or spec.layer or (" " not in spec.legend and all(map(ROW_OF_NUMBERS.fullmatch, filled))):
        return _from_table(text, spec)
    rows, first_line = _rows(text, spaces_count=" " in spec.legend)
    doors: dict[str, Entry] = {"+": {DOOR: DOOR}} if "+" in text else {}
    return _from_characters(rows, first_line, ASCII | doors | spec.legend)


def from_numbers(
    rows: Sequence[Sequence[float] | Array], spec: MapSpec, lines: Sequence[int] = ()
) -> TileMap:
    def row(y: int) -> str:
        return f"line {lines[y]}" if lines else f"row {y + 1}"

    _check_rows(rows, row)
    if spec.layer:
        return _as_layer(np.array(rows), spec.layer)
    legend = _keyed(NUMBERS | spec.legend, float, "a number")
    return _by_legend(np.array(rows), legend, lambda number: str(number).removesuffix(".0"), row)


def from_picture(path: Path, spec: MapSpec) -> TileMap:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(read_bytes(path)), formats=("PNG", "GIF", "BMP")) as image:
            check_size(*image.size)
            if spec.layer:
                return _as_layer(
                    np.asarray(image if image.mode == "I;16" else image.convert("L")), spec.layer
                )
            pixels = np.asarray(image.convert("RGBA")).view(">u4")[..., 0]
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        reason = "it is not a PNG image" if isinstance(error, UnidentifiedImageError) else error
        raise AnimatError(f"the picture can't be read: {reason}") from None
    return _by_legend(
        np.where(pixels & 255, pixels >> 8, TRANSPARENT),
        _keyed(COLORS | spec.legend, _color, 'a color such as "#3366cc" or "blue"'),
        "#{:06x}".format,
        lambda y: f"row {y + 1}",
    )


def _color(name: str) -> int:
    from PIL import ImageColor

    return TRANSPARENT if name == "transparent" else int.from_bytes(ImageColor.getrgb(name)[:3])


def _rows(text: str, *, spaces_count: bool) -> tuple[list[str], int]:
    """The rows of a drawn map, without the margins around it, and the number of the first one's line."""
    lines = text.splitlines()
    drawn = [number for number, line in enumerate(lines) if (line if spaces_count else line.strip())]
    if not drawn:
        return [], 1
    rows = lines[drawn[0] : drawn[-1] + 1]
    trimmed = [row.rstrip() for row in textwrap.dedent("\n".join(rows)).split("\n")]
    is_margin = not spaces_count and (len(set(map(len, trimmed))) == 1 or len(set(map(len, rows))) > 1)
    return trimmed if is_margin else rows, drawn[0] + 1


def _from_characters(rows: list[str], first_line: int, legend: dict[str, Entry]) -> TileMap:
    def line(y: int) -> str:
        return f"line {first_line + y}"

    _check_rows(rows, line)
    symbols = np.array(rows).view(np.uint32).reshape(len(rows), -1)
    return _by_legend(symbols, _keyed(legend, ord, "one character"), lambda code: repr(chr(code)), line)


def _from_moving_ai(header: re.Match[str], spec: MapSpec) -> TileMap:
    rows, first_line = _rows(header.string[header.end() :], spaces_count=False)
    found = _from_characters(rows, first_line + header[0].count("\n"), MOVING_AI | spec.legend)
    stated = dict(re.findall(r"(\w+)\s+(\d+)", header[1].lower()))
    width, height = int(stated.get("width", 0)), int(stated.get("height", 0))
    if found.size != (width, height):
        raise AnimatError(
            "the header says {} by {} tiles, but there are {} by {}".format(width, height, *found.size)
        )
    return found


def _from_table(text: str, spec: MapSpec) -> TileMap:
    try:
        table = _without_margins(_cells(text))
    except BadTable as error:
        raise AnimatError("line {}: {}".format(*error.args)) from None
    for line, row in table:
        if not row:
            raise AnimatError(
                f"line {line}: its cells are empty; give each tile a number, or delete the line"
            )
    try:
        rows = [np.array(row, float) for _, row in table]
    except ValueError:
        rows = list(_read_cell_by_cell(table))
    return from_numbers(rows, spec, [line for line, _ in table])


def _read_cell_by_cell(table: list[Row]) -> Iterator[Array]:
    """The slow way, for numbers such as 0,5 and to find the cell that is no number."""
    plain = cache(NumberReader(cell for _, row in table for cell in row).plain)
    for line, row in table:
        values = np.empty(len(row))
        for at, cell in enumerate(row):
            try:
                values[at] = _tile(plain(cell))
            except ValueError as error:
                raise AnimatError(f"line {line}: {error}, in column {at + 1}") from None
        yield values


def _tile(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        found = f"{cell!r:.60}" if cell else "an empty cell"
        raise ValueError(f"every tile must be a number, got {found}") from None


def _cells(text: str) -> list[Row]:
    """The rows, without blank lines. In a single column, though, a blank line is an empty cell."""
    separator, text = stated_separator(text)
    lines = [line for line in text.splitlines() if line.strip()]
    # A title may have any punctuation.
    lower_half = "".join(lines[len(lines) // 2 :])
    if separator := separator or next((each for each in ";\t," if each in lower_half), None):
        rows = rows_of(text, separator)
    else:
        rows = [(at, line.replace('"', "").split()) for at, line in enumerate(text.splitlines(), 1)]
    filled = [(line, row) for line, row in rows if len(row) > 1 or any(row)]
    if filled and all(len(row) == 1 for _, row in filled):
        return [(line, row) for line, row in rows if line >= filled[0][0]]
    return filled


def _without_margins(rows: list[Row]) -> list[Row]:
    """Leave out a title, and the empty cells to the right and below. Any other would move the tiles."""
    for _, row in rows:
        while row and not row[-1]:
            row.pop()
    while rows and not rows[-1][1]:
        rows.pop()
    first = next((at for at, (_, row) in enumerate(rows) if row and not WORD.search(row[0])), 0)
    title = max((len(row) for _, row in rows[:first]), default=0)
    return rows[first:] if title and title < len(rows[first][1]) else rows


def _check_rows(rows: Sequence[Sized], place: Callable[[int], str]) -> None:
    width = len(rows[0]) if rows else 0
    check_size(width, len(rows))
    for y, row in enumerate(rows):
        if len(row) != width:
            raise AnimatError(
                f"the map is ragged: {place(y)} has {len(row)} tiles and {place(0)} has {width}"
            )


def _keyed(legend: dict[str, Entry], parse: Callable[[str], Any], expected: str) -> dict[Any, Entry]:
    keyed = {}
    for key, entry in legend.items():
        try:
            keyed[parse(key)] = entry
        except (TypeError, ValueError):
            raise AnimatError(f"the legend's key {key!r} must be {expected}") from None
    return keyed


def _as_layer(values: Array, name: str) -> TileMap:
    canvas = Canvas(*values.shape[::-1])
    canvas.paint(..., {name: values})
    return canvas.finish()


def _by_legend(
    symbols: Array, legend: dict[Any, Entry], show: Callable[[Any], str], row: Callable[[int], str]
) -> TileMap:
    keys = np.array(sorted(legend))
    numbers = np.searchsorted(keys, symbols).clip(max=len(keys) - 1)
    if (strange := keys[numbers] != symbols).any():
        y, x = divmod(int(strange.argmax()), symbols.shape[1])
        raise AnimatError(f"{row(y)}, column {x + 1}: {show(symbols[y, x])} is not in the legend")
    entries = {f"the legend for {show(key)}": legend[key] for key in keys.tolist()}
    canvas = Canvas(*symbols.shape[::-1])
    canvas.paint_by_number(numbers, entries)
    canvas.spawn_by_number(numbers, entries)
    return canvas.finish()
