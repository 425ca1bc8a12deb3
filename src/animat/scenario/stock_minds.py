"""The minds that plugins come with, which any scenario can name."""

from collections.abc import Collection, Iterable
from typing import Any

from animat.registry import registered
from animat.scenario.document import Map, read
from animat.scenario.resolve import with_minds


def with_stock_minds(tree: Map, overrides: Iterable[Any], taken: Collection[str]) -> Map:
    """Add those that are asked for, unless the scenario or a behavior has the name."""
    sections: dict[str, Any] = {key: each for key, each in tree.items() if isinstance(each, Map)}
    templates, own = sections.get("templates", {}), sections.get("minds", {})
    asked = [*(each.get("mind") for each in templates.values() if isinstance(each, Map)), *overrides]
    names = {name for name in asked if isinstance(name, str)}
    stock = {name: file for plugin in registered() for name, file in plugin.stock_minds.items()}
    wanted = {name: file for name, file in stock.items() if name in names and name not in (*own, *taken)}
    minds = {name: read(file.read_bytes(), str(file), file) for name, file in wanted.items()}
    return with_minds(tree, minds) if minds else tree
