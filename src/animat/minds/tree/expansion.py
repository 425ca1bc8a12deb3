"""Expands a tree's subtrees, each with a scope of its own."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from animat.minds.tree.catalog import BOUNDS, MOST_LEVELS, MOST_NODES, NodeKind, PortType
from animat.minds.tree.ports import Bound, Scope
from animat.minds.tree.state import NodeOp
from animat.minds.tree.syntax import AUTOREMAP, TOO_DEEP, TreeFault, Written, WrittenTree, word_in
from animat.plugins import Spans, unknown

TIMED = (NodeOp.TIMEOUT, NodeOp.DELAY, NodeOp.COOLDOWN, NodeOp.WAIT)
COUNTED = (NodeOp.REPEAT, NodeOp.RETRY)
SYMBOLS = {name: symbol for symbol, name in BOUNDS.items()}


def shown(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(shown, value))})"
    return f"{value:g}" if isinstance(value, float) else word_in(value) or str(value).lower()


@dataclass(eq=False)
class BoundNode:
    written: Written
    scope: Scope
    parent: "BoundNode | None"
    depth: int
    children: "list[BoundNode]" = field(default_factory=list)
    ports: dict[PortType, Bound] = field(default_factory=dict)
    at: int = 0
    cell: int = 0
    key: str = ""  # by which a save finds it

    @property
    def kind(self) -> NodeKind:
        return self.written.kind

    @property
    def op(self) -> NodeOp:
        return self.written.kind.op

    @property
    def tag(self) -> int:
        return zlib.crc32(self.key.encode(errors="replace")) or 1

    def walk(self) -> "Iterator[BoundNode]":
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def title(self) -> str:
        return f"{self.written.name} ({self.label()})" if self.written.name else self.label()

    def label(self, *, numbers: bool = True) -> str:
        """Its kind and the ports that it was given, as in "see Fox, within 4"."""
        given = {name: self.scope.resolve(each)[0] for name, each in self.written.values.items()}
        if self.op is NodeOp.MIND:
            return f"mind {given['mind'].get('run', given['mind']['type'])}" if given else "mind"
        order = [port.name for port in self.kind.ports if port.name in given]
        parts = {
            name: shown(given[name]) for name in order if numbers or type(given[name]) not in (int, float)
        }
        if self.op is NodeOp.CHECK:
            bounds = (f"{SYMBOLS[name]} {parts.get(name, '')}" for name in order[1:])
            return " ".join([parts.get("of", ""), " and ".join(bounds)]).strip()
        if self.op in TIMED:
            times = (f"{value} {name[:-1] if value == '1' else name}" for name, value in parts.items())
            return " ".join([self.kind.name, *times])
        first = next((port.name for port in self.kind.ports if port.name and self.op >= NodeOp.INVERT), None)
        ports = ", ".join(value if name == first else f"{name} {value}" for name, value in parts.items())
        return f"{self.kind.name} {ports}".strip()


class Expansion:
    """Raises `TreeFault`."""

    def __init__(self, tree: WrittenTree) -> None:
        self._tree, self._count, self._prefixes = tree, 0, Spans()
        self.root = self._expand(tree.root, Scope(), None, (tree.name,))

    def _expand(
        self, written: Written, scope: Scope, parent: BoundNode | None, within: tuple[str, ...]
    ) -> BoundNode:
        self._count += 1
        if self._count > MOST_NODES:
            raise TreeFault(written.where, f"with its subtrees, a tree may have at most {MOST_NODES:,} nodes")
        node, children = (
            BoundNode(written, scope, parent, parent.depth + 1 if parent else 0),
            written.children,
        )
        if node.depth == MOST_LEVELS:
            raise TreeFault(written.where, TOO_DEEP)
        if written.kind.op is NodeOp.SUBTREE:
            name, scope = self._enter_subtree(written, scope, within)
            children, within = [self._tree.subtrees[name]], (*within, name)
        node.children = [self._expand(child, scope, node, within) for child in children]
        return node

    def _enter_subtree(self, written: Written, scope: Scope, within: tuple[str, ...]) -> tuple[str, Scope]:
        given, subtrees = dict(written.values), self._tree.subtrees
        name, shares_all = str(given.pop("subtree", None)), given.pop(AUTOREMAP, False)
        if name in within:
            chain = " contains ".join((*within[within.index(name) :], name))
            raise TreeFault(written.where, f"a tree can't contain itself: {chain}")
        if name not in subtrees:
            raise TreeFault(written.where, unknown("subtree", name, subtrees))
        if not isinstance(shares_all, bool):
            raise TreeFault(written.where, f"{AUTOREMAP}: expected true or false, got {shares_all!r:.60}")
        used = {word_in(each) for node in subtrees[name].walk() for each in _values_of(node)}
        if not any(node.values.get(AUTOREMAP) for node in subtrees[name].walk()):
            for stray in sorted(given.keys() - used - self._tree.defaults.get(name, {}).keys()):
                raise TreeFault(written.where, unknown(f"port of {name}", stray, sorted(filter(None, used))))
        if not shares_all:
            given = {k: v for k, v in self._tree.defaults.get(name, {}).items() if v is not None} | given
        self._prefixes.take(f"{scope.prefix}{written.name or name}", 0)
        return name, Scope(f"{next(reversed(self._prefixes))}/", scope, given, shares_all)


def _values_of(node: Written) -> list[Any]:
    defaults = [port.default for port in node.kind.ports if port.name not in node.values]
    return [*(name if word_in(each) == "=" else each for name, each in node.values.items()), *defaults]
