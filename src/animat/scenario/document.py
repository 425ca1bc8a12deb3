"""Reads YAML, JSON or a dict into a tree that remembers where each of its parts was written.

In a tree, a `Map` is what somebody wrote and may still hold `$params`. A plain dict is final.
"""

import json
import numbers
import re
from collections.abc import Container, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path as File
from typing import Any, NamedTuple

import numpy as np

from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.model.data import encode
from animat.model.problems import Path, dotted
from animat.scenario.yaml_core import Malformed, Reader

MOST_BYTES = 16_000_000
MOST_CACHED_BYTES = 32_000
MOST_DEPTH = 32
MOST_VALUES = 2_000_000
# Any whole number up to this can be printed, and made a float.
LONGEST_NUMBER = 10**100
TOO_DEEP = f"it is nested more than {MOST_DEPTH} deep"
TOO_MANY = f"it has more than {MOST_VALUES:,} values, counting each use of an alias, a param or a template"
SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
SIMPLE = frozenset({str, float, bool, type(None)})


class Finding(NamedTuple):
    """One error, and its place as far as that is known."""

    file: str
    line: int | None
    path: str
    cause: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return ": ".join(filter(None, [place, self.path, self.cause]))


class ScenarioError(AnimatError):
    """All that was found wrong with a scenario."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        self.findings = list(findings)
        super().__init__(self.findings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


@dataclass(eq=False)
class Source:
    """A file, or whatever else stands in an error's first words. `skipped` lines come before its text."""

    name: str
    text: str = ""
    file: File | None = None
    skipped: int = 0
    # The paths of words such as `no` that have no quotes, and so may be meant as flags.
    flag_words: set[Path] = field(default_factory=set)

    @cached_property
    def _lines(self) -> dict[Path, int]:
        lines: dict[Path, int] = {}
        with suppress(Malformed):
            self.reader(lines).read()
        return lines

    def reader(self, lines: dict[Path, int] | None) -> Reader:
        """One for finding lines. JSON is YAML too, but for tabs and surrogates."""
        return Reader(SURROGATE.sub(r"\\u00", self.text.replace("\t", " ")), MOST_DEPTH, MOST_VALUES, lines)

    def finding(self, path: Path, cause: str, line: int | None = None) -> Finding:
        known = (self._lines.get(path[:length]) for length in range(len(path), -1, -1))
        line = line or next(filter(None, known), None)
        return Finding(self.name, line and line + self.skipped, dotted(path), cause)


class Origin(NamedTuple):
    source: Source
    path: Path
    has_removed: bool = False  # it is a null that has removed a key of a lower file

    def inner(self, *steps: str | int) -> "Origin":
        return Origin(self.source, (*self.path, *steps))

    def finding(self, cause: str) -> Finding:
        return self.source.finding(self.path, cause)

    def error(self, cause: str) -> ScenarioError:
        return ScenarioError([self.finding(cause)])


class Map(dict[str, Any]):
    """A mapping that knows the origin of itself and of each key."""

    __slots__ = ("_elsewhere", "origin")

    def __init__(self, origin: Origin, items: Mapping[str, Any] | None = None) -> None:
        self.origin = origin
        self._elsewhere: dict[str, Origin] = dict(items._elsewhere) if type(items) is Map else {}
        if items:
            self.update(items)

    def put(self, key: str, value: Any, origin: Origin) -> None:
        self[key], self._elsewhere[key] = value, origin

    def origin_at(self, key: str) -> Origin:
        return self._elsewhere.get(key) or self.origin.inner(key)

    def removes(self, key: str, inherited: Container[str]) -> bool:
        """Whether a key's value is a null that has something to remove."""
        return self[key] is None and (key in inherited or self.origin_at(key).has_removed)


def origin_of(tree: Map, path: Path) -> Origin:
    """Where a path was written. Past the last `Map` on its way, it is taken to go on from there."""
    origin, node = tree.origin, tree
    for at, step in enumerate(path):
        if isinstance(node, Map) and isinstance(step, str) and step in node:
            origin, node = node.origin_at(step), node[step]
        elif isinstance(node, list) and isinstance(step, int) and step < len(node):
            node = node[step]
            origin = node.origin if isinstance(node, Map) else origin.inner(step)
        else:
            return origin.inner(*path[at:])
    return origin


def count_values(data: Any, origin: Origin) -> int:
    """Visits each shared part once, so that aliases upon aliases are refused before they expand."""
    sizes: dict[int, int] = {}

    def size(value: Any, depth: int) -> int:
        if not isinstance(value, (dict, list, tuple, Mapping)):
            return value.size if isinstance(value, np.ndarray) else 1
        if depth > MOST_DEPTH:
            raise origin.error(TOO_DEEP)
        if id(value) not in sizes:
            total = 1
            for item in value if isinstance(value, (list, tuple)) else value.values():
                total += 1 if type(item) in SIMPLE or type(item) is int else size(item, depth + 1)
            sizes[id(value)] = total
        return sizes[id(value)]

    if (total := size(data, 0)) > MOST_VALUES:
        raise origin.error(TOO_MANY)
    return total


def _keeps_its_keys(value: Mapping[Any, Any], path: Path) -> bool:
    """Whether it is the value of a trait, or a choice of values, and has keys that are not text."""
    if all(type(key) is str for key in value):
        return False
    return not {"traits", "set"}.isdisjoint(path[:-1]) or not {
        "value",
        "fixed",
        "choice",
        "default",
    }.isdisjoint(path)


def grow_tree(data: Any, origin: Origin) -> Any:
    """A copy of plain data in `Map`s and lists, refused if it is too deep or too large."""
    count_values(data, origin)
    source = origin.source

    def copy(value: Any, path: Path) -> Any:
        if isinstance(value, int) and not -LONGEST_NUMBER < value < LONGEST_NUMBER:
            raise Origin(source, path).error("the number is far too large")
        if isinstance(value, (int, str, float)) or value is None:
            return value
        if len(path) > MOST_DEPTH:
            raise origin.error(TOO_DEEP)
        if isinstance(value, (list, tuple, Vec)):
            return [
                item if type(item) in SIMPLE else copy(item, (*path, at)) for at, item in enumerate(value)
            ]
        if isinstance(value, Set) or (isinstance(value, Mapping) and _keeps_its_keys(value, path)):
            value = encode(value)
        if isinstance(value, (dict, Mapping)):
            tree = Map(Origin(source, path))
            for key, item in value.items():
                name = key if type(key) is str else str(copy(key, path))
                if name in tree:
                    raise tree.origin.error(f"duplicate key {name!r}")
                tree[name] = item if type(item) in SIMPLE else copy(item, (*path, name))
            return tree
        if isinstance(value, np.ndarray | np.generic) and not isinstance(value, np.inexact):
            return copy(value.tolist(), path)
        if isinstance(value, numbers.Real) and not abs(value) >= LONGEST_NUMBER:  # type: ignore[operator]
            return float(value)
        raise Origin(source, path).error(
            f"expected a number, text, a list or keys and values, got a {type(value).__name__}"
        )

    return copy(data, origin.path)


def _parse_json(source: Source) -> tuple[Any, list[Finding]]:
    repeated: list[str] = []

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(unique := dict(pairs)) < len(pairs):
            repeated.append("duplicate key")
        return unique

    try:
        data = json.loads(source.text, object_pairs_hook=mapping)
    except json.JSONDecodeError as error:
        near = source.text[error.pos : error.pos + 20].partition("\n")[0]
        found = f"found {near!r}" if near else "it ends"
        cause = f"it is not valid JSON, which has no comments or trailing commas: {error.msg}, but {found}"
        raise Malformed(error.lineno, cause) from None
    except RecursionError:
        raise Malformed(None, TOO_DEEP) from None
    except ValueError:
        line = source.text.count("\n", 0, max(re.finditer("[0-9]+", source.text), key=_length).start()) + 1
        raise Malformed(line, "the number is far too large") from None
    if not repeated:
        return data, []
    reader = source.reader(None)
    with suppress(Malformed):
        reader.read()
    return data, _flaws(source, reader) or [source.finding((), repeated[0])]


def _length(match: re.Match[str]) -> int:
    return match.end() - match.start()


def _flaws(source: Source, reader: Reader) -> list[Finding]:
    return [source.finding(path, cause, line) for line, path, cause in reader.flaws]


def parse(source: Source, *, as_json: bool = False, findings: list[Finding] | None = None) -> Any:
    """Plain data. Given `findings`, it adds repeated keys and other slips to them and reads on."""
    try:
        if as_json:
            data, flaws = _parse_json(source)
        else:
            reader = Reader(source.text, MOST_DEPTH, MOST_VALUES)
            data, flaws = reader.read(), _flaws(source, reader)
            source.flag_words = reader.flag_words
    except Malformed as error:
        line, cause = error.args
        raise ScenarioError([Finding(source.name, line and line + source.skipped, "", cause)]) from None
    if findings is not None:
        findings += flaws
    elif flaws:
        raise ScenarioError(flaws)
    return data


def scenario_tree(data: Any, source: Source) -> Map:
    origin = Origin(source, ())
    if not isinstance(data, Mapping):
        found = "nothing" if data is None else f"a {'list' if isinstance(data, list) else 'single value'}"
        raise origin.error(f"expected a scenario, with keys such as world and templates, but found {found}")
    return grow_tree(data, origin)


def read(content: bytes, name: str, file: File | None, findings: list[Finding] | None = None) -> Map:
    """The tree of a YAML or JSON file."""
    if len(content) > MOST_BYTES:
        raise Origin(Source(name), ()).error(f"a scenario may be at most {MOST_BYTES // 10**6} MB")
    try:
        source = Source(name, content.decode("utf-8-sig"), file)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ScenarioError([Finding(name, line, "", "it is not UTF-8 text; save it as UTF-8")]) from None
    as_json, data = name.lower().endswith(".json"), None
    if len(content) <= MOST_CACHED_BYTES:
        with suppress(ScenarioError):  # it is parsed again below, for errors that name the file
            data, flag_words = _parsed(source.text, as_json)
            source.flag_words = set(flag_words)
    return scenario_tree(data or parse(source, as_json=as_json, findings=findings), source)


@lru_cache(maxsize=16)
def _parsed(text: str, as_json: bool) -> tuple[Any, set[Path]]:
    """All loads of the same text share the result, which they must copy."""
    source = Source("", text)
    return parse(source, as_json=as_json), source.flag_words
