"""Finds a scenario's file and those that lie under it: its base, its `template.json` and its includes."""

import re
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from animat import examples
from animat.core.errors import AnimatError, file_errors, unknown
from animat.scenario.document import (
    MOST_BYTES,
    MOST_CACHED_BYTES,
    MOST_DEPTH,
    Map,
    Origin,
    Source,
    read,
    scenario_tree,
)
from animat.scenario.file_log import note_file
from animat.scenario.merging import overlay
from animat.scenario.ranges import part_ranges
from animat.scenario.report import Report
from animat.scenario.resolve import section
from animat.scenario.states import with_state_template

if TYPE_CHECKING:
    from animat.scenario.xml.reading import StateFile

TEMPLATES = "template.json"
MOST_FILES = 256
XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<[^<]")

# The files that led to the one being read.
Chain = tuple[Path, ...]


def find(name: str | Path, folder: Path = Path()) -> Path:
    """A file by its path, or a bundled scenario by its name. A folder stands for the scenario in it."""
    try:
        path = folder / Path(name).expanduser()
        if path.is_dir() and (inside := examples.scenario_in(path)):
            return inside
        if not path.is_file() and str(name) in examples.names():
            return examples.file(str(name))
        if path.exists():
            return path
    except (OSError, ValueError, RuntimeError) as error:
        raise AnimatError(f"{str(name)[:200]!r} is not a usable path: {error}") from None
    note_file(path)
    if path.suffix or len(Path(name).parts) > 1:
        raise AnimatError(f"{path}: there is no such file")
    raise AnimatError(unknown("scenario", str(name), examples.names()))


def _is_xml(name: str, start: bytes) -> bool:
    return name.lower().endswith(".xml") or XML_START.match(start) is not None


class Files:
    """Reads one scenario. `read` lists the files that it took, and `states` those in XML."""

    def __init__(self, report: Report) -> None:
        self.read: list[Path] = []
        self.contents: list[bytes] = []  # of files and streams, cut short if they are too long to cache
        self.states: list[StateFile] = []
        self._report = report

    def from_dict(self, scenario: Mapping[str, Any]) -> Map:
        return self._whole(list(self._layers(scenario_tree(scenario, Source("scenario")), None, (), False)))

    def from_stream(self, stream: IO[bytes], start: bytes, name: str, path: Path | None) -> Map:
        """`start` is what has been read from the stream already."""
        return self._whole(list(self._read(stream, start, name, path, (), True)))

    def _whole(self, layers: list[Map]) -> Map:
        if not self.states:
            return reduce(overlay, layers)
        from animat.scenario.xml.catalog import Catalog

        written = reduce(overlay, layers)
        context = with_state_template(Map(written.origin, written), written.get("template"))
        catalog = Catalog(context)
        taken = section(context, "population").keys() - section(written, "population").keys()
        for state in self.states:
            state.read_objects(catalog, taken)
        tree = reduce(overlay, layers)
        for state in self.states:
            state.complete_tree(tree, catalog)
        return tree

    def _read(
        self, stream: IO[bytes], start: bytes, name: str, path: Path | None, within: Chain, beside: bool
    ) -> Iterator[Map]:
        if path:
            note_file(path)
        with file_errors(f"{name}: could not read"):
            content = start + stream.read(MOST_BYTES + 1)
            self.contents.append(content[: MOST_CACHED_BYTES + 1])
            resolved = (path.resolve(),) if path else ()
            self.read += resolved
            within += resolved
            if is_xml := _is_xml(name, content):
                from animat.scenario.xml import markup, reading

                content += stream.read(markup.MOST_BYTES) if len(content) > MOST_BYTES else b""
        if not is_xml:
            return self._layers(read(content, name, path, self._report.findings), path, within, beside)
        self.states.append(state := reading.StateFile(content, name, path, self._report))
        return self._layers(state.tree, path, within, beside and not state.complete)

    def _layers(self, tree: Map, path: Path | None, within: Chain, beside: bool) -> Iterator[Map]:
        """The trees that make up one file's, lowest first. `beside` takes in the template.json there."""
        folder = path.parent if path else Path()
        tree.pop("$schema", None)
        part_ranges(tree)
        base, included = tree.pop("extends", None), tree.pop("include", None)
        if base is not None:
            yield from self._open(base, tree.origin_at("extends"), folder, within, True)
        templates = folder / TEMPLATES
        if beside and path and templates.is_file() and templates.resolve() not in within:
            yield from self._open(TEMPLATES, tree.origin, folder, within, False)
        if isinstance(included, list):
            for at, name in enumerate(included):
                yield from self._open(name, tree.origin_at("include").inner(at), folder, within, False)
        elif included is not None:
            yield from self._open(included, tree.origin_at("include"), folder, within, False)
        yield tree

    def _open(self, name: Any, origin: Origin, folder: Path, within: Chain, beside: bool) -> Iterator[Map]:
        """A file that is reached twice counts once."""
        if not isinstance(name, str):
            raise origin.error(f"expected a bundled scenario's name or a path, got {name!r:.60}")
        try:
            path = find(name.replace("\\", "/"), folder)
        except AnimatError as error:
            raise origin.error(str(error)) from None
        if (resolved := path.resolve()) in within:
            chain = [each.name for each in within[within.index(resolved) :]]
            raise origin.error(f"a cycle: {' reads '.join([*chain, path.name])}")
        if len(within) > MOST_DEPTH or len(self.read) >= MOST_FILES:
            raise origin.error(f"a scenario may read {MOST_FILES} files, at most {MOST_DEPTH} deep")
        if not path.is_file():
            raise origin.error(f"{path} is not a file")
        if resolved not in self.read:
            try:
                with path.open("rb") as stream:
                    layers = self._read(stream, b"", str(path), path, within, beside)
            except OSError as error:
                raise origin.error(f"{path}: {error.strerror}") from None
            yield from layers
