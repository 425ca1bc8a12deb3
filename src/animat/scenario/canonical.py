"""Puts a scenario's keys in order of name, so that the order they were written in changes no world."""

from typing import Any

from animat.model.minds import mind_types
from animat.scenario.document import Map

# The mappings whose order is a fact, by the key that they stand under. A type of mind may have one too.
ORDERED = {"": "population", "measure": "columns"}


def canonical(node: Any, under: str = "", *, keep_order: bool = False) -> Any:
    """A copy in plain dicts and lists."""
    if type(node) is list:
        return [canonical(item, under) if type(item) in (Map, list) else item for item in node]
    if type(node) is not Map:
        return node
    ordered = ORDERED.get(under)
    if isinstance(kind := node.get("type"), str):
        ordered = getattr(mind_types().get(kind), "ordered", None)
    copy = {}
    for key in node if keep_order else sorted(node):
        value = node[key]
        copy[key] = canonical(value, key, keep_order=key == ordered) if type(value) in (Map, list) else value
    return copy
