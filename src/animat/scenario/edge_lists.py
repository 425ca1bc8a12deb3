"""Folds the edge lists under `links` into a scenario, so that nothing later needs their files."""

import ast
import logging
import re
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any

from animat.core.errors import AnimatError
from animat.model.problems import Invalid
from animat.scenario.document import Map, Origin
from animat.scenario.maps.files import read_text
from animat.scenario.spreadsheets import BadTable, NumberReader, Row, rows_of, stated_separator

log = logging.getLogger("animat")

# The names of the columns with a link's ends, which may go on as in source_id.
ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("ego", "alter"),
    ("u", "v"),
    ("node1", "node2"),
)
MOST_TITLE_LINES = 20


def unfold_edge_lists(tree: Map) -> None:
    """What is malformed is left for validation to report."""
    kinds = tree.get("links")
    for kind, spec in kinds.items() if isinstance(kinds, Map) else ():
        if not isinstance(spec, Map):
            continue
        pairs = spec["pairs"] if isinstance(spec.get("pairs"), list) else []
        names = [end for pair in pairs if isinstance(pair, list) for end in pair[:2] if isinstance(end, str)]
        if isinstance(spec.get("file"), str):
            origin, traits = spec.origin_at("file"), spec.get("traits")
            path = (origin.source.file.parent if origin.source.file else Path()) / spec["file"].replace(
                "\\", "/"
            )
            try:
                table = _edge_list(read_text(path), traits if isinstance(traits, Map) else (), spec["file"])
            except (AnimatError, BadTable) as error:
                cause = "line {}: {}".format(*error.args) if isinstance(error, BadTable) else error
                raise Invalid([(("links", kind, "file"), f"{spec['file']}: {cause}")]) from None
            spec.put("edge_list", table, origin)
            del spec["file"]
            names += chain.from_iterable(zip(table["sources"], table["targets"], strict=True))
        if (
            names
            and isinstance(template := spec.get("template"), str)
            and template in tree.get("templates", ())
        ):
            _add_to_population(tree, dict.fromkeys(names), template, spec.origin_at("template"))


def _add_to_population(tree: Map, names: Collection[str], template: str, origin: Origin) -> None:
    """In the order in which they first appear or, if all are numbers, in rising order."""
    if isinstance(population := tree.get("population", Map(origin)), Map):
        for name in (
            sorted(names, key=lambda each: (len(each), each)) if all(map(str.isdecimal, names)) else names
        ):
            if name not in population:
                population.put(name, {"template": template}, origin)
        tree.put("population", population, population.origin)


def _edge_list(text: str, traits: Collection[str], file: str) -> dict[str, Any]:
    rows, data = _rows(text)
    if not rows:
        raise AnimatError("it is empty")
    header, (source, target), rows = _header(rows, traits)
    by_key = {_key(name): name for name in traits}
    columns = {
        by_key[key]: at for at, key in enumerate(header) if key in by_key and at not in (source, target)
    }
    if not header and len(traits) == 1:
        columns = dict.fromkeys(traits, 2)
    for line, cells in rows:
        if len(cells) <= max(source, target) or not (cells[source] and cells[target]):
            raise BadTable(line, f"expected the names of a link's two ends, got {' '.join(cells)!r:.60}")
        if len(cells) > (len(header) or 2 + len(columns)):
            fix = "begin the file with a line that names each column, such as source,target,weight"
            raise BadTable(line, f"it has {len(cells)} cells, and not all are ends or traits; {fix}")
    values = {name: _column(rows, at) for name, at in columns.items()}
    keys = {key for each in data.values() for key in each}
    values |= {name: [data.get(line, {}).get(name) for line, _ in rows] for name in traits if name in keys}
    unused = [key for at, key in enumerate(header) if key and at not in (source, target, *columns.values())]
    if unused := unused + sorted(map(str, keys - {*traits})):
        log.warning("%s: skipped what its kind of link has no trait for: %s", file, ", ".join(unused))
    ends = {name: [cells[at] for _, cells in rows] for name, at in (("sources", source), ("targets", target))}
    return {"file": file, "lines": [line for line, _ in rows], **ends, "traits": values}


def _rows(text: str) -> tuple[list[Row], dict[int, dict[str, Any]]]:
    """The rows that are not blank or comments and, by line, the dict that NetworkX writes after a link."""
    separator, text = stated_separator(text)
    lines = ["" if line.lstrip().startswith(("#", "%")) else line.rstrip() for line in text.splitlines()]
    data = {}
    for at, line in enumerate(lines):
        if line.endswith("}") and (brace := line.find("{")) > 0:
            lines[at] = line[:brace].rstrip()
            try:
                data[at + 1] = {} if line[brace:] == "{}" else dict(ast.literal_eval(line[brace:]))
            except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
                raise BadTable(at + 1, f"expected a dict of plain values, got {line[brace:]:.60}") from None
    filled = [line for line in lines if line]
    lower_half = "".join(filled[len(filled) // 2 :])  # a title may have any punctuation
    rows = rows_of("\n".join(lines), separator or next((each for each in ";\t,|" if each in lower_half), " "))
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row[1]], data


def _key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def _header(rows: list[Row], traits: Collection[str]) -> tuple[list[str], tuple[int, int], list[Row]]:
    """The columns' names, if a line gives them; the columns of the ends; and the rows of links."""
    top = [[*map(_key, cells)] for _, cells in rows[:MOST_TITLE_LINES]]
    for at, keys in enumerate(top):
        words = [key.removesuffix("id").removesuffix("node") for key in keys]
        for source, target in ENDS:
            if source in words and target in words and (at == 0 or len(source) > 1):
                return keys, (words.index(source), words.index(target)), rows[at + 1 :]
    # Any other header is told from a link by naming a trait, or by being the only words among numbers.
    named = [at for at, keys in enumerate(top) if {*keys[2:]} & {*map(_key, traits)}]
    worded = [at for at, (_, cells) in enumerate(rows) if not "".join(cells[:2]).isdecimal()]
    are_titles = 0 < len(worded) < min(len(rows), MOST_TITLE_LINES) and worded[-1] == len(worded) - 1
    if named or (are_titles and not any(key.isdecimal() for key in top[worded[-1]][:2])):
        at = named[0] if named else worded[-1]
        return top[at] if len(top[at]) > 1 else [], (0, 1), rows[at + 1 :]
    (line, first), *rest = rows
    if rest and 0 in worded and {*first[:2]}.isdisjoint(cell for _, cells in rest for cell in cells[:2]):
        fix = "name the columns source and target, in this line or in one above it"
        raise BadTable(line, f"{' '.join(first)!r:.60} could be a header or a link; {fix}")
    return [], (0, 1), rows


def _column(rows: list[Row], at: int) -> list[Any]:
    """Numbers where the cells are numbers, and None where they are empty."""
    cells = [cells[at] if at < len(cells) else "" for _, cells in rows]
    reader, values = NumberReader(cells), dict[str, Any]({"": None})
    for (line, _), cell in zip(rows, cells, strict=True):
        if cell not in values:
            try:
                values[cell] = _number_or_word(reader.plain(cell))
            except ValueError as error:
                raise BadTable(line, str(error)) from None
    return [values[cell] for cell in cells]


def _number_or_word(cell: str) -> float | str:
    try:
        return float(cell)
    except ValueError:
        return cell
