"""Builds a tree in Python."""

import os
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from animat import AnimatError
from animat.minds.tree.catalog import STOCK
from animat.minds.tree.diagram import mermaid
from animat.minds.tree.expansion import Expansion
from animat.minds.tree.explanation import role_of
from animat.minds.tree.functions import kinds_with
from animat.minds.tree.loading import written_tree
from animat.minds.tree.spec import TreeMind
from animat.minds.tree.state import NodeOp
from animat.minds.tree.syntax import TreeFault, WrittenTree
from animat.plugins import Behavior, Design, collect, unknown, validate, wander


class TreeBranch:
    """A node with all that lies under it. It remembers the line that made it, for errors."""

    def __init__(self, head: str, value: Any, rest: Mapping[str, Any], *holds: Any) -> None:
        caller = next(it for it, _ in traceback.walk_stack(None) if it.f_code.co_filename != __file__)
        self._line = f"{Path(caller.f_code.co_filename).name}:{caller.f_lineno}"
        self._parts, self._holds = {head: value, **rest}, holds

    def as_dict(self) -> dict[str, Any]:
        """The same node as a scenario would spell it."""
        return {key: _spelled(part) for key, part in self._parts.items()} | {"_at": self._line}


def _spelled(part: Any) -> Any:
    if isinstance(part, list | tuple):
        return [_spelled(each) for each in part]
    if isinstance(part, TreeBranch | Design):
        return part.as_dict()
    if isinstance(part, Behavior):
        return part.name
    if callable(part):
        raise AnimatError(f"to be in a tree, {getattr(part, '__name__', part)} needs @animat.behavior")
    return {key: _spelled(each) for key, each in part.items()} if isinstance(part, dict) else part


def _reached(part: Any) -> Iterator[Any]:
    """The functions, subtrees and minds in a part."""
    if isinstance(part, TreeBranch):
        part = [*part._parts.values(), *part._holds]
    if isinstance(part, Behavior | Design):
        yield part
    elif isinstance(part, list | tuple | dict):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _reached(each)


class NodeMaker:
    """Makes a kind of node. A composite takes its children; a decorator, any first port and then its child.

    A child is a node, a function, a tree, or anything that a scenario could say. A leaf takes its ports.
    """

    def __init__(self, name: str) -> None:
        self._kind = STOCK[name]

    def __call__(self, *given: Any, **ports: Any) -> TreeBranch:
        kind = self._kind
        if kind.op < NodeOp.INVERT:
            return TreeBranch(kind.name, [*map(_as_node, given)], ports)
        if kind.op < NodeOp.SUBTREE and given:
            given, ports = given[:-1], {**ports, "do": _as_node(given[-1])}
        return _with_ports(kind.name, [port.name for port in kind.ports], given, ports)


def _as_node(given: Any) -> Any:
    if isinstance(given, NodeMaker):
        return given()
    return subtree(given) if isinstance(given, Tree) else given


def _with_ports(head: str, names: list[str], given: Any, ports: dict[str, Any], *holds: Any) -> TreeBranch:
    if len(given) > len(names):
        raise AnimatError(f"{head} has {len(names)} ports, and got {len(given)} values")
    ports = dict(zip(names, given, strict=False)) | ports
    outer: dict[str, Any] = {key: ports.pop(key) for key in ("do", "name") if key in ports}
    return TreeBranch(head, ports, outer, *holds)


def leaf(function: Behavior, *given: Any, **ports: Any) -> TreeBranch:
    """A function, an interaction or an action of your own, with values for its parameters after `me`."""
    if not isinstance(function, Behavior):
        raise AnimatError(f"a leaf is a function marked with @animat.behavior, got {function!r:.60}")
    return _with_ports(function.name, [*function.signature.parameters][1:], given, ports, function)


def subtree(tree: "Tree", **remapped: Any) -> TreeBranch:
    """Another tree, whose ports are given entries or constants. With `autoremap=True` it shares them all."""
    return TreeBranch("subtree", tree.name, remapped, tree)


def mind(mind: Any, name: str = "") -> TreeBranch:
    """Hands the creature to a mind while it runs: a design, a behavior, or what a scenario could say."""
    return TreeBranch("mind", mind, {"name": name})


class Tree(Design):
    """A behavior tree. Given in `behaviors=`, it joins the scenario's `minds` under its name."""

    def __init__(
        self, name: str, root: Any, blackboard: Mapping[str, Any] | None = None, **more: Any
    ) -> None:
        """`more` are any other keys of a mind, such as `beliefs`."""
        self.name, self._tick_seconds = name, None
        self._parts = {"root": _as_node(root), "blackboard": dict(blackboard or {}), **more}
        self._given: list[Behavior] = []

    @classmethod
    def from_xml(
        cls, path: str | os.PathLike[str], *, name: str = "", behaviors: Any = (), **more: Any
    ) -> Self:
        """Read a BehaviorTree.CPP file, whose functions are among `behaviors`. It has the file's name."""
        try:
            document = {"name": os.fspath(path), "text": Path(path).read_text("utf-8-sig")}
        except (OSError, UnicodeDecodeError) as error:
            raise AnimatError(f"{path}: {getattr(error, 'strerror', 'it is not UTF-8 text')}") from None
        tree = cls(name or Path(path).stem, None, document=document, **more)
        tree._given = [*collect(behaviors).values()]
        return tree

    @classmethod
    def of(cls, world: Any, template: str) -> Self:
        """The tree that a template has in a world, to write out."""
        engine = world._engine
        trees = {
            name: it.mind_of(TreeMind)
            for name, it in zip(engine.model.templates, engine.model.specs, strict=True)
        }
        if not (spec := trees.get(template)):
            raise AnimatError(
                unknown("template with a tree", template, (name for name in trees if trees[name]))
            )
        parts = {"subtrees": spec.subtrees, "document": spec.document and spec.document.model_dump()}
        tree = cls(template, spec.root, spec.blackboard, **parts)
        tree._given, tree._tick_seconds = (
            [*engine.phase_table.library.known.values()],
            engine.state.tick_seconds,
        )
        return tree

    def _subtrees(self) -> "dict[str, Tree]":
        found: dict[str, Tree] = {}
        for tree in (each for each in _reached(self._parts) if isinstance(each, Tree)):
            for name, each in ({tree.name: tree} | tree._subtrees()).items():
                if found.setdefault(name, each) is not each:
                    raise AnimatError(f"two subtrees of {self.name} are named {name!r}")
        return found

    def as_dict(self) -> dict[str, Any]:
        """The same tree as a scenario would spell it."""
        subtrees = {}
        for name, tree in self._subtrees().items():
            if any(value for key, value in tree._parts.items() if key != "root"):
                raise AnimatError(f"as a subtree, {name} can have only a root; give its ports their values")
            subtrees[name] = tree._parts["root"]
        parts = self._parts | {"subtrees": subtrees | self._parts.get("subtrees", {})}
        return {"type": "tree"} | {key: _spelled(part) for key, part in parts.items() if part}

    def functions(self) -> Iterator[Behavior]:
        """The functions that it calls."""
        yield from self._given
        for each in _reached(self._parts):
            yield from each.functions() if isinstance(each, Design) else [each]

    @contextmanager
    def _written(self) -> Iterator[WrittenTree]:
        known = collect(wander) | collect(self.functions())
        parts = {
            key: it
            for key, it in self.as_dict().items()
            if key in ("type", "root", "subtrees", "blackboard", "document")
        }
        try:
            yield written_tree(validate(TreeMind, parts), kinds_with(known))
        except TreeFault as fault:
            where = fault.where if isinstance(fault.where, str) else ".".join(map(str, fault.where))
            raise AnimatError(f"{where}: {fault.cause}") from None

    def to_xml(self, path: str | os.PathLike[str] | None = None) -> str:
        """The tree in BehaviorTree.CPP's XML, version 4, which is also written to `path` if that is given."""
        from animat.minds.tree.xml_writing import XmlTreeWriter

        with self._written() as tree:
            text = XmlTreeWriter(tree, self.name, self._tick_seconds).text()
        if path is not None:
            Path(path).write_text(text, "utf-8")
        return text

    def mermaid(self) -> str:
        """The tree as a Mermaid flowchart."""
        with self._written() as tree:
            return mermaid((it.depth, it.title, role_of(it), "") for it in Expansion(tree).root.walk())
