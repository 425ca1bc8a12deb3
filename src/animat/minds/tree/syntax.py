"""Nodes as they are written, and how a scenario spells them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from animat.minds.tree.catalog import BOUNDS, MOST_LEVELS, STOCK, NodeKind, NodeKinds
from animat.minds.tree.state import NodeOp
from animat.plugins import unknown

# A path within the mind, or a file and a line.
Where = tuple[str | int, ...] | str

BRANCHES = ("do", "then", "else")
# `_at` is the line of Python that built the node.
RESERVED = {*BRANCHES, "name", "_at"}
AUTOREMAP = "autoremap"
COMPARISON = re.compile(r"\s*([^<>=!]+?)\s*(<=|>=|==|!=|<|>)\s*([^<>=!\s]+)\s*")
TOO_DEEP = f"a tree may be at most {MOST_LEVELS} levels deep"
HINT = " (functions come from `behaviors=` or `--with`)"


class TreeFault(Exception):
    def __init__(self, where: Where, cause: str) -> None:
        self.where, self.cause = where, cause


@dataclass(eq=False)
class Written:
    """`values` are by the names of ports. For a subtree, they also have what it remaps."""

    kind: NodeKind
    where: Where
    values: dict[str, Any] = field(default_factory=dict)
    children: "list[Written]" = field(default_factory=list)
    name: str = ""

    def walk(self) -> "Iterator[Written]":
        yield self
        for child in self.children:
            yield from child.walk()

    def checked(self) -> "Written":
        """With shorthands spelled out."""
        kind, count = self.kind, len(self.children)
        if count not in kind.children:
            wanted = {1: "no children", 2: "one child", 4: "a condition and one or two branches"}
            cause = (
                f"{kind.name} takes {wanted.get(kind.children.stop, 'one child or more')}, and has {count}"
            )
            raise TreeFault(self.where, cause)
        names = [port.name for port in kind.ports if port.name]
        for stray in () if kind.op is NodeOp.SUBTREE else sorted(self.values.keys() - {*names}):
            cause = unknown(f"port of {kind.name}", stray, names)
            raise TreeFault(self.where, cause if names else f"{kind.name} has no ports, and got {stray!r}")
        if kind.op is NodeOp.CHECK and re.search("[<>=]", text := str(self.values.get("of"))):
            if not (parts := COMPARISON.fullmatch(text)) or re.search(r"[\s()+*]", parts[1]):
                fix = "as in hp < 3; join several with a sequence, or write a function"
                raise TreeFault(self.where, f"{text!r:.80} must compare one name with one value, {fix}")
            self.values |= {"of": parts[1], BOUNDS[parts[2]]: literal(parts[3])}
        return self


@dataclass
class WrittenTree:
    root: Written
    subtrees: dict[str, Written]
    blackboard: dict[str, Any] = field(default_factory=dict)
    # By subtree, the values of the ports that a use leaves out.
    defaults: dict[str, dict[str, Any]] = field(default_factory=dict)
    name: str = ""  # of the root, where subtrees can name it


def literal(text: str) -> Any:
    """A flag, a number or a vector such as 3;4, or else the text."""
    if (text := text.strip()).casefold() in ("true", "false"):
        return text.casefold() == "true"
    with suppress(ValueError):
        numbers = [float(part) for part in re.split("[;,]", text) if re.search(r"\d", part) or float("")]
        return numbers if len(numbers) > 1 else numbers[0]
    return text.strip("'\"")


def word_in(value: Any) -> str | None:
    """The name that a value is. Braces around it are optional."""
    return value.strip().removeprefix("{").removesuffix("}").strip() if isinstance(value, str) else None


def _within(where: Where, *steps: str | int) -> Where:
    return where if isinstance(where, str) else (*where, *steps)


class NodeReader:
    """Reads a node: a name, or a mapping with one key that names a node while the others name its ports."""

    def __init__(self, kinds: NodeKinds, subtrees: Mapping[str, Any]) -> None:
        self._kinds, self._subtrees = kinds, subtrees

    def read(self, given: Any, where: Where, *, as_condition: bool = False) -> Written:
        if isinstance(given, list):
            return Written(STOCK["sequence"], where, {}, self._each(given, where)).checked()
        if isinstance(given, str):
            if not self._is_node(given) and (as_condition or re.search("[<>=]", given)):
                return Written(STOCK["check"], where, {"of": given}).checked()
            given = {given: None}
        if not isinstance(given, dict):
            raise TreeFault(where, f"expected a node, such as wander or {{see: Fox}}, got {given!r:.60}")
        where = str(given["_at"]) if "_at" in given else where
        head = self._head(given, where)
        kind, value = self._kinds.get(head, STOCK["subtree"]), given[head]
        node = Written(kind, where, {key: each for key, each in given.items() if key != head})
        if head not in self._kinds:
            node.values["subtree"] = head
        self._take(node, head, value)
        for branch in BRANCHES:
            if branch in node.values:
                node.children.append(self.read(node.values.pop(branch), _within(where, branch)))
        node.name = str(node.values.pop("name", ""))
        node.values.pop("_at", None)
        return node.checked()

    def _is_node(self, name: str) -> bool:
        return name in self._kinds or name in self._subtrees

    def _each(self, nodes: list[Any], where: Where) -> list[Written]:
        return [self.read(each, _within(where, at)) for at, each in enumerate(nodes)]

    def _ports(self, head: str) -> list[str]:
        return [port.name for port in self._kinds[head].ports if port.name] if head in self._kinds else []

    def _head(self, given: dict[str, Any], where: Where) -> str:
        keys = [key for key in given if key not in RESERVED]
        heads = ["subtree"] if "subtree" in keys else [key for key in keys if self._is_node(key)]
        if not keys:
            raise TreeFault(where, "it names no node, as in {see: Fox} or {timeout: 2, do: wander}")
        if not heads:
            causes = [unknown("node", key, [*self._kinds, *self._subtrees]) for key in keys]
            raise TreeFault(where, next((each for each in causes if each.guess), causes[0] + HINT))
        fitting = [head for head in heads if {*heads} <= {head, *self._ports(head)}]
        if not fitting:
            raise TreeFault(where, f"{' and '.join(heads)} are nodes, so each needs its own item of a list")
        return fitting[0]

    def _take(self, node: Written, head: str, value: Any) -> None:
        """What follows a node's own key: its children, its ports, or its first port."""
        op, ports, where = node.kind.op, self._ports(head), _within(node.where, head)
        is_mapping = isinstance(value, dict) and op is not NodeOp.MIND
        is_option = op < NodeOp.SUBTREE and is_mapping and value.keys() <= {*ports, *RESERVED}
        has_branch = not node.values.keys().isdisjoint(BRANCHES)
        if value is None:
            return
        if op in (NodeOp.SET, NodeOp.ADD) and is_mapping and len(value) == 1 and "entry" not in value:
            ((node.values["entry"], node.values["value"]),) = value.items()
        elif is_option or (is_mapping and op >= NodeOp.SUBTREE):
            node.values |= value
        elif op < NodeOp.INVERT and isinstance(value, list) and not has_branch:
            node.children += self._each(value, where)
        elif op < NodeOp.SUBTREE and (not ports or not has_branch) and not isinstance(value, int | float):
            node.children.append(self.read(value, where, as_condition=NodeOp.WHEN <= op <= NodeOp.INVERT))
        elif ports:
            node.values[ports[0]] = value
        else:
            raise TreeFault(node.where, f"{head} takes no value, and got {value!r:.60}")
