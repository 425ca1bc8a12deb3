"""YAML 1.2's core schema, built from libyaml's events.

PyYAML's own loaders follow YAML 1.1, where `no` is false and `1e-4` is text, and let a key repeat.
What is valid YAML but likely a slip, such as `{speed:2}` or `{speed: 0,5}`, is noted as a flaw.
"""

import re
from collections.abc import Callable
from typing import Any

import yaml

from animat.model.problems import Path
from animat.model.values import is_flag_word

TAG = "tag:yaml.org,2002:"
MERGE = "<<"
WORDS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9][0-9_]*)"
    r"|(?P<based>[-+]?0(?:x[0-9a-fA-F_]+|o[0-7_]+|b[01_]+))"
    r"|(?P<real>[-+]?(?:[0-9][0-9_]*(?:\.[0-9_]*)?|\.[0-9][0-9_]*)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<named>[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
READERS: dict[str | None, Callable[[str], Any]] = {
    "decimal": int,
    "based": lambda text: int(text, 0),
    "real": float,
    "named": lambda text: float(text.replace(".", "")),
}
TAGGED = {f"{TAG}int": int, f"{TAG}float": float, f"{TAG}bool": bool, f"{TAG}null": type(None)}
UNTAGGED = (None, "!", f"{TAG}str", f"{TAG}map", f"{TAG}seq")

DECIMAL_COMMA = re.compile(r"[-+]?[0-9]++,[0-9]++")
NUMBER_BEFORE_COMMA = re.compile(r"[-+]?[0-9][0-9,]*,$")
# Lists such as [2,5, 3] and [0,05]. In [2,5] and [1,2,3], the commas plainly separate.
WHOLE_OR_PAIR = r"[-+]?[0-9]++(?:,[0-9]++)?+"
SPACED_LIST = re.compile(rf"\[\s*+(?:{WHOLE_OR_PAIR}(?:,\s++{WHOLE_OR_PAIR})++|[-+]?[0-9]++,0[0-9]++)\s*+\]")
# A color, or a spreadsheet's error.
VALUE_AS_COMMENT = re.compile(r"[ \t]+(#(?:[0-9a-fA-F]{3,8}|N/A|[A-Z/0]+[!?]))[ \t\r]*$", re.MULTILINE)
UNSPACED_COLON = re.compile(r"(?:^[\s-]*|[{,]\s*)\w+:[^\s/]")

Flaw = tuple[int, Path, str]


class Malformed(Exception):
    """Its arguments are a line and a cause."""


class Reader:
    """Reads one document. `lines`, if given, receives the line of each path."""

    def __init__(self, text: str, deepest: int, most: int, lines: dict[Path, int] | None = None) -> None:
        self.flaws: list[Flaw] = []
        # The paths of words such as `no` that have no quotes.
        self.flag_words: set[Path] = set()
        self._text, self._deepest, self._most, self._lines = text, deepest, most, lines
        self._anchors: dict[str, Any] = {}
        self._count = 0

    def read(self) -> Any:
        try:
            self._next: Callable[[], Any] = yaml.CBaseLoader(self._text).get_event
            self._next()
            if isinstance(self._next(), yaml.StreamEndEvent):
                return None
            data = self._value(self._next(), ())
            self._next()
            if isinstance(second := self._next(), yaml.DocumentStartEvent):
                raise _malformed(second, "a second document begins here, and a file holds one")
        except yaml.MarkedYAMLError as error:
            begun = f" ({error.context} on line {error.context_mark.line + 1})" if error.context_mark else ""
            line = min(error.problem_mark.line if error.problem_mark else 0, self._text.count("\n")) + 1
            *before, text = self._text.split("\n", line)[:line]
            hint = "; indent with spaces, not tabs" if "\t" in text else f", in {text.strip()!r:.60}"
            if any(map(UNSPACED_COLON.search, [*before[-1:], text])):
                hint += "; a key's colon needs a space after it"
            raise Malformed(line, f"{error.problem}{begun}{hint if text else ''}") from None
        except yaml.reader.ReaderError as error:
            raise Malformed(self._text.encode().count(b"\n", 0, error.position) + 1, error.reason) from None
        except UnicodeError as error:
            raise Malformed(1, str(error)) from None
        return data

    def _value(self, event: Any, path: Path) -> Any:
        self._spend(event, 1)
        if self._lines is not None:
            self._lines.setdefault(path, event.start_mark.line + 1)
        kind = type(event)
        if kind is yaml.AliasEvent:
            if event.anchor not in self._anchors:
                raise _malformed(event, f"the alias *{event.anchor:.60} follows no finished anchor")
            return self._anchors[event.anchor]
        if kind is yaml.ScalarEvent:
            value = _scalar(event)
            if type(value) is str and event.tag is None and event.implicit[0]:
                value = self._unquoted(event, path)
        elif event.tag not in UNTAGGED:
            raise _malformed(event, f"the tag {event.tag:.100} is not supported")
        elif len(path) > self._deepest:
            raise _malformed(event, f"it is nested more than {self._deepest} deep")
        else:
            value = self._mapping(path) if kind is yaml.MappingStartEvent else self._sequence(event, path)
        if event.anchor is not None:
            self._anchors[event.anchor] = value
        return value

    def _spend(self, event: Any, values: int) -> None:
        self._count += values
        if self._count > self._most:
            raise _malformed(event, f"it has more than {self._most:,} values")

    def _note(self, event: Any, path: Path, cause: str) -> None:
        self.flaws.append((event.start_mark.line + 1, path, cause))

    def _unquoted(self, event: Any, path: Path) -> Any:
        if is_flag_word(text := event.value):
            self.flag_words.add(path)
        elif DECIMAL_COMMA.fullmatch(text):
            self._note(event, path, f"{_without_comma(text)}, a list in brackets, or text in quotes")
            return float(text.replace(",", "."))
        return text

    def _sequence(self, start: Any, path: Path) -> list[Any]:
        items: list[Any] = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, (*path, len(items))))
        if (spaced := SPACED_LIST.match(self._text, start.start_mark.index)) and (
            pair := DECIMAL_COMMA.search(spaced[0])
        ):
            self._note(start, path, f"{_without_comma(pair[0])}, or two numbers with a space after the comma")
        return items

    def _mapping(self, path: Path) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key, following = self._key(event, path), self._next()
            is_empty = (
                following.start_mark.index == following.end_mark.index and type(following) is yaml.ScalarEvent
            )
            if is_empty and ":" not in self._text[event.end_mark.index : following.start_mark.index]:
                self._note(event, path, self._lone_key(key, event.start_mark.index))
                continue
            if key in own:
                self._note(event, (*path, key), f"duplicate key {key!r:.200}")
            if self._lines is not None:
                self._lines[*path, key] = event.start_mark.line + 1
            value = self._value(following, (*path, key))
            if is_empty and (comment := VALUE_AS_COMMENT.match(self._text, following.end_mark.index)):
                self._note(event, (*path, key), f"{comment[1]} is a comment; as a value it needs quotes")
                continue
            if key == MERGE and event.implicit[0]:
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise _malformed(event, f"{MERGE} merges keys and values, or a list of such")
                    self._spend(event, len(source))
                    merged |= {name: each for name, each in source.items() if name not in merged}
            else:
                own[key] = value
        return merged | own if merged else own

    def _lone_key(self, key: str, at: int) -> str:
        """The likely cause of a key with no colon after it."""
        if key[:1].isdecimal() and (before := NUMBER_BEFORE_COMMA.search(self._text, max(at - 40, 0), at)):
            return _without_comma(f"{before[0]}{key:.40}")
        name, *value = re.split(r"\s*[:=]\s*", key[:200], maxsplit=1)
        if value:
            return f"unknown key {key!r:.200}; write {name}: {value[0]}, with a colon and a space"
        return f"{key!r:.200} has no value; write KEY: VALUE, and put text that has a comma in quotes"

    def _key(self, event: Any, path: Path) -> str:
        """A key is text, just as it was typed."""
        if type(event) is yaml.ScalarEvent and event.anchor is None:
            return event.value
        key = self._value(event, path)
        if not isinstance(key, str) or key == MERGE:
            raise _malformed(event, "a key must be a word or a number")
        return key


def _without_comma(text: str) -> str:
    spellings = [text.replace(",", ".")] if text.count(",") == 1 else []
    if re.fullmatch(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+", text) or not spellings:
        spellings.append(text.replace(",", ""))
    return f"a number has no comma, so {text:.60} is not one; write {' or '.join(spellings):.120}"


def _malformed(event: Any, cause: str) -> Malformed:
    return Malformed(event.start_mark.line + 1, cause)


def _scalar(event: Any) -> Any:
    text, tag = event.value, event.tag
    if tag is None:
        return _plain(event) if event.implicit[0] else text
    if tag in UNTAGGED:
        return text
    if tag not in TAGGED:
        raise _malformed(event, f"the tag {tag:.100} is not supported")
    value = _plain(event)
    if type(value) is not TAGGED[tag] and (type(value), TAGGED[tag]) != (int, float):
        raise _malformed(event, f"{text!r:.60} is not a !!{tag.removeprefix(TAG)}")
    return value


def _plain(event: Any) -> Any:
    text = event.value
    if text in WORDS:
        return WORDS[text]
    if not (number := NUMBER.fullmatch(text)):
        return text
    try:
        return READERS[number.lastgroup](text.replace("_", ""))
    except ValueError:
        raise _malformed(event, f"{text:.20}... is not a usable number") from None
