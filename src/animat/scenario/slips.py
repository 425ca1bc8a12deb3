"""Finds what would pass as valid and yet not do what was meant: a stray null, or `no` read as text."""

from collections.abc import Iterator
from typing import Any

from animat.model.parts import ENTITY_KINDS
from animat.model.problems import Path
from animat.model.values import FLAG_WORDS, is_flag_word
from animat.scenario.document import Map, origin_of
from animat.scenario.report import Report, no_value

# The keys of a template that mean the same whether they are empty or left out.
MAY_BE_EMPTY = (
    "extends",
    "object_state",
    "senses",
    "emits",
    "needs",
    "traits",
    "mutation",
    "contents",
    "initializer",
    "mind",
    "look",
    "bulk",
)


def refuse_nulls(template: Map, parent: Any, report: Report) -> None:
    """Take out the nulls that are left once a template has inherited. They had nothing to remove."""

    def visit(node: Map, inherited: Any, path: Path) -> None:
        inherited = inherited if isinstance(inherited, dict) else {}
        for key, value in list(node.items()):
            if value is None:
                del node[key]
                if path or key not in MAY_BE_EMPTY:
                    report.add(node.origin_at(key), no_value(key, inherited))
                    report.excuse([key])
            # In declarations and initializers a null can mean "not given", which validation judges.
            elif isinstance(value, Map) and path != ("traits",) and (*path, key) != ("initializer",):
                visit(value, inherited.get(key), (*path, key))

    if template.get("kind") in (None, "object_state", *ENTITY_KINDS):
        visit(template, parent, ())


def refuse_flag_words(tree: Map, report: Report) -> None:
    """Where a value shows its own type, `no` without quotes could be a flag or a word."""
    for path, value in _untyped(tree):
        for place, word in _flag_words(value, path):
            origin = origin_of(tree, place)
            if origin.path in origin.source.flag_words:
                meant = str(FLAG_WORDS[word.casefold()]).lower()
                report.add(origin, f'{word} could be a flag or a word; write {meant}, or "{word}" in quotes')


def _untyped(tree: Map) -> Iterator[tuple[Path, Any]]:
    """The values that nothing declares a type for."""
    yield from _entries(tree, "params")
    traits = _entries(tree, "templates", "*", "traits")
    for path, declared in (*_entries(tree, "layers"), *_entries(tree, "globals"), *traits):
        if not isinstance(declared, dict) or declared.keys().isdisjoint(("type", "one_of")):
            yield path, declared
    declared = {path[-1] for path, _ in _entries(tree, "layers")}
    tiles = (*_entries(tree, "world", "map", "legend", "*"), *_entries(tree, "timeline", "*", "to"))
    yield from ((path, value) for path, value in tiles if path[-1] not in declared)


def _entries(node: Any, *steps: str, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """What is inside the parts at a path, in which `*` stands for any step."""
    for key, part in (
        node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    ):
        if not steps:
            yield (*path, key), part
        elif steps[0] in ("*", key):
            yield from _entries(part, *steps[1:], path=(*path, key))


def _flag_words(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if is_flag_word(value):
        yield path, value
    # Among other words, as in [yes, no, maybe], these are words too.
    elif not isinstance(value, list) or all(is_flag_word(each) for each in value if isinstance(each, str)):
        for inner, part in _entries(value, path=path):
            yield from _flag_words(part, inner)
