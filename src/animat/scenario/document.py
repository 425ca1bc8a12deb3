"""Reads YAML, JSON or a dict into a tree that remembers where each of its parts was written."""

import json
import numbers
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path as File
from typing import Any, NamedTuple

import numpy as np
from ruamel.yaml import YAML, MappingNode, SequenceNode
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.model.problems import Path, dotted

MOST_BYTES = 16_000_000
MOST_DEPTH = 32
MOST_VALUES = 2_000_000


@dataclass(frozen=True)
class Source:
    """A file, or whatever else stands in an error's first words."""

    name: str
    text: str = ""
    file: File | None = None

    @cached_property
    def _root(self) -> Any:
        # JSON is YAML too, once it has no tabs.
        try:
            return YAML(typ="safe", pure=True).compose(self.text.replace("\t", " "))
        except YAMLError:
            return None

    def locate(self, path: Path) -> str:
        node = self._root
        if node is None:
            return self.name
        line = node.start_mark.line
        for step in path:
            if isinstance(node, MappingNode) and (
                pairs := [p for p in node.value if p[0].value == str(step)]
            ):
                line, node = pairs[0][0].start_mark.line, pairs[0][1]
            elif isinstance(node, SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line
            else:
                break
        return f"{self.name}:{line + 1}"


class Origin(NamedTuple):
    source: Source
    path: Path

    def __str__(self) -> str:
        return self.source.locate(self.path)

    def error(self, cause: str) -> AnimatError:
        return AnimatError(f"{self}: {dotted(self.path)}: {cause}" if self.path else f"{self}: {cause}")


class Map(dict[str, Any]):
    """A mapping that knows the origin of itself and of each key."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.origins: dict[str, Origin] = {}

    def put(self, key: str, value: Any, origin: Origin) -> None:
        self[key], self.origins[key] = value, origin


def origin_of(tree: Map, path: Path) -> Origin:
    """The origin of the deepest part of a path that exists."""
    origin, node = tree.origin, tree
    for step in path:
        if isinstance(node, Map) and step in node:
            origin, node = node.origins[step], node[step]  # type: ignore[index]
        elif isinstance(node, list) and isinstance(step, int) and step < len(node):
            node = node[step]
            origin = node.origin if isinstance(node, Map) else Origin(origin.source, (*origin.path, step))
        else:
            break
    return origin


def _check_size(data: Any, origin: Origin) -> None:
    """Count each shared part once, so that a file of aliases upon aliases is refused before it expands."""
    sizes: dict[int, int] = {}

    def size(value: Any, depth: int) -> int:
        if not isinstance(value, Mapping | list | tuple):
            return value.size if isinstance(value, np.ndarray) else 1
        if depth > MOST_DEPTH:
            raise origin.error(f"it is nested more than {MOST_DEPTH} deep")
        if id(value) not in sizes:
            items = value.values() if isinstance(value, Mapping) else value
            sizes[id(value)] = 1 + sum([size(item, depth + 1) for item in items])
        return sizes[id(value)]

    if size(data, 0) > MOST_VALUES:
        raise origin.error(f"it has more than {MOST_VALUES:,} values, counting each use of an alias")


def grow_tree(data: Any, origin: Origin) -> Any:
    """A copy of plain data in `Map`s and lists, refused if it is too deep or too large."""
    _check_size(data, origin)

    def copy(value: Any, path: Path) -> Any:
        if value is None or isinstance(value, str | bool | float | int):
            return value
        here = Origin(origin.source, path)
        if len(path) > MOST_DEPTH:
            raise origin.error(f"it is nested more than {MOST_DEPTH} deep")
        if isinstance(value, Mapping):
            tree = Map(here)
            for key, item in value.items():
                tree.put(str(key), copy(item, (*path, str(key))), Origin(origin.source, (*path, str(key))))
            return tree
        if isinstance(value, list | tuple | Vec):
            return [copy(item, (*path, at)) for at, item in enumerate(value)]
        if isinstance(value, np.ndarray | np.generic):
            return copy(value.tolist(), path)
        if isinstance(value, numbers.Real):
            return float(value)
        raise here.error(f"expected a number, text, a list or keys and values, got {value!r:.60}")

    return copy(data, origin.path)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"found duplicate key {key!r}")
        mapping[key] = value
    return mapping


@lru_cache(maxsize=16)
def _parse_yaml(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return YAML(typ="safe", pure=True).load(text)


def parse(source: Source, *, as_json: bool = False) -> Any:
    try:
        return (
            json.loads(source.text, object_pairs_hook=_without_duplicates)
            if as_json
            else _parse_yaml(source.text)
        )
    except json.JSONDecodeError as error:
        raise AnimatError(f"{source.name}:{error.lineno}: {error.msg}") from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        begun = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
        raise AnimatError(f"{source.name}:{mark.line + 1}: {error.problem:.200}{begun}") from None
    except RecursionError:
        raise AnimatError(f"{source.name}: it is nested more than {MOST_DEPTH} deep") from None
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        raise AnimatError(f"{source.name}: {error}") from None


def read(given: bytes | Mapping[str, Any], name: str, file: File | None) -> Map:
    """The tree of a file's contents or of a dict."""
    if isinstance(given, Mapping):
        source, data = Source(name), given
    else:
        source = Source(name, _text(given, name), file)
        data = parse(source, as_json=name.lower().endswith(".json"))
    origin = Origin(source, ())
    if not isinstance(data, Mapping):
        found = "nothing" if data is None else f"a {'list' if isinstance(data, list) else 'single value'}"
        raise origin.error(f"expected a scenario, with keys such as world and templates, but found {found}")
    return grow_tree(data, origin)


def _text(content: bytes, name: str) -> str:
    if len(content) > MOST_BYTES:
        raise AnimatError(f"{name}: a scenario may be at most {MOST_BYTES // 10**6} MB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AnimatError(f"{name}:{line}: it is not UTF-8 text; save it as UTF-8") from None
