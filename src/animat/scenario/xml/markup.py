"""Parses an XML file, and finds the line of anything in it."""

import codecs
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path as File
from typing import Any
from xml.parsers import expat

from lxml import etree

from animat.core.errors import Fault, Message, unknown
from animat.model.problems import Path, dotted
from animat.scenario.document import TOO_DEEP, Finding, ScenarioError, Source

Element = etree._Element

MOST_BYTES = 256_000_000
MOST_TAGS = 16_000_000
# libxml2 counts lines in 16 bits.
LAST_COUNTED_LINE = 65_535
# The characteristics that spell these keys of a population entry.
SPELLED = {"at": "position", "facing": "facing"}


class Misplaced(Exception):
    """Its arguments are an element and what is wrong with it."""


def refuse_stray_parts(element: Element, attributes: Collection[str], *, text: bool = False) -> None:
    for name in element.keys():  # noqa: SIM118
        if name not in attributes:
            cause = unknown("attribute", name, attributes) if attributes else f"unknown attribute {name!r}"
            raise Misplaced(element, cause)
    for stray in (None if text else element.text, element.tail):
        if stray and not stray.isspace():
            raise Misplaced(element, f"stray text {stray.strip()!r:.60}; a value is written as <int>3</int>")


def unexpected(element: Element, allowed: Collection[str]) -> Misplaced:
    if not isinstance(element.tag, str):
        return Misplaced(
            element.getparent(), f"{element.text:.60} is an entity, and those are never expanded"
        )
    return Misplaced(element, unknown("element", element.tag, allowed).replace(";", " here;", 1))


class Markup(Source):
    """An XML file. `written` has the element of each entry and command in `parts`, by its `id()`."""

    def __init__(self, content: bytes, name: str, file: File | None) -> None:
        super().__init__(name, file=file)
        self.parts: dict[str, Any] = {}
        self.written: dict[int, Element] = {}
        if len(content) > MOST_BYTES or content.count(b"<") > MOST_TAGS:
            raise self._error(None, f"an XML file may have {MOST_BYTES // 10**6} MB and {MOST_TAGS:,} tags")
        # Nothing may come before an XML declaration, but people leave blank lines there.
        content = content.removeprefix(codecs.BOM_UTF8)
        self._content = content.lstrip()
        self.skipped = content.count(b"\n", 0, len(content) - len(self._content))
        parser = etree.XMLParser(
            resolve_entities=False,
            no_network=True,
            huge_tree=True,
            remove_blank_text=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            self.root = etree.fromstring(self._content, parser)
        except etree.XMLSyntaxError as error:
            is_too_deep = error.msg.startswith("Excessive depth")
            cause = TOO_DEEP if is_too_deep else f"it is not well-formed XML: {error.msg:.200}"
            raise self._error(error.lineno, cause) from None
        declared = self.root.getroottree().docinfo.internalDTD
        if declared is not None and declared.entities():
            raise self._error(1, "it declares entities, and those are never expanded")

    def _error(self, line: int | None, cause: str) -> ScenarioError:
        return ScenarioError([Finding(self.name, line and line + self.skipped, "", cause)])

    def line(self, element: Element) -> int:
        line = element.sourceline or 1
        return self.skipped + (line if line < LAST_COUNTED_LINE else self._counted.get(element, line))

    @cached_property
    def _counted(self) -> dict[Element, int]:
        counter, lines = expat.ParserCreate(), list[int]()
        counter.StartElementHandler = lambda *_: lines.append(counter.CurrentLineNumber)
        with suppress(expat.ExpatError, ValueError, LookupError):
            counter.Parse(self._content, True)
        return dict(zip(self.root.iter("*"), lines, strict=False))

    def finding_at(self, element: Element, cause: str) -> Finding:
        steps = [element, *element.iterancestors()][-2::-1] or [element]
        path = "/".join(
            f"{each.tag!s}[{each.get('name')}]" if each.get("name") else str(each.tag) for each in steps
        )
        return Finding(self.name, self.line(element), path, cause)

    def finding(self, path: Path, cause: str, line: int | None = None) -> Finding:
        unset = (message := Message.of(cause)).fault is Fault.NO_VALUE
        element = self._element(path, message.name)
        if path[-1:] == ("mind",) and "controller" in element.attrib:
            cause += '; a player is controller="player"'
        if unset and len(element) and element[0].tag in ("str", "list", "set", "dict"):
            cause += f', or for an empty {element[0].tag!s} say state="run"'
        if element is self.root:
            return Finding(self.name, self.line(element), dotted(path), cause)
        return self.finding_at(element, cause)

    def _element(self, path: Path, culprit: object) -> Element:
        """The element that says what lies at a path of the scenario."""
        element, rest = self.root, path[1:]
        node: Any = self.parts
        for at, step in enumerate(path, 1):
            try:
                node = node[step]
            except (LookupError, TypeError):
                break
            if id(node) in self.written:
                element, rest = self.written[id(node)], path[at:]
        if element is self.root:
            return element
        traits = [*element.iterfind("Characteristic"), *element.iterfind("ObjectState/Characteristic")]
        if not rest:
            return next((each for each in traits if each.get("name") == culprit), element)
        name = rest[rest.index("traits") + 1] if "traits" in rest[:-1] else SPELLED.get(str(rest[0]))
        return next((each for each in traits if each.get("name") == name), element)
