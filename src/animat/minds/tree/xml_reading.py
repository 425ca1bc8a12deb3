"""Reads BehaviorTree.CPP's XML, version 4. Nothing in it is run or fetched."""

import re
from typing import Any

from lxml import etree

from animat.minds.tree.catalog import MOST_LEVELS, NAMES, NodeKind, NodeKinds
from animat.minds.tree.state import NodeOp
from animat.minds.tree.syntax import AUTOREMAP, HINT, TOO_DEEP, TreeFault, Written, WrittenTree, literal
from animat.plugins import unknown

Element = etree._Element

# Elements that name their node by the attribute ID.
GENERIC = ("Action", "Condition", "Control", "Decorator")
SCRIPT_NODES = ("Script", "ScriptCondition", "Precondition")
SCRIPT_ATTRIBUTES = (
    *("_skipIf", "_successIf", "_failureIf", "_while"),
    *("_onSuccess", "_onFailure", "_onHalted", "_post"),
)
# What editors and loggers add.
REMARKS = ("_description", "_uid", "_fullpath", "description")
NO_SCRIPTS = "scripts are never run; use Check, SetBlackboard or a function"
# Of the blackboard, by the last word of a C++ type.
TYPES = {
    **dict.fromkeys(("double", "float", "int", "unsigned", "long"), "number"),
    "bool": "flag",
    "Vec": "vector",
    "Entity": "entity",
}


class XmlTreeReader:
    def __init__(self, name: str, kinds: NodeKinds) -> None:
        self._name, self._kinds, self._skipped = name, kinds, 0

    def _where(self, element: Element) -> str:
        return f"{self._name}:{(element.sourceline or 1) + self._skipped}"

    def _fault(self, element: Element, cause: str) -> TreeFault:
        return TreeFault(self._where(element), cause)

    def _parse(self, text: str) -> Element:
        # Nothing may come before an XML declaration, but people leave blank lines there.
        self._skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
        parser = etree.XMLParser(
            encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
        )
        try:
            root = etree.fromstring(text.lstrip().encode(errors="replace"), parser)
        except etree.XMLSyntaxError as error:
            cause = TOO_DEEP if "depth" in error.msg else f"it is not well-formed XML: {error.msg:.200}"
            raise TreeFault(f"{self._name}:{(error.lineno or 1) + self._skipped}", cause) from None
        if root.getroottree().docinfo.internalDTD is not None:
            raise self._fault(root, "it has a DOCTYPE, and entities are never expanded")
        for element in root.iter():
            element.tag = etree.QName(element).localname
        return root

    def read(self, text: str) -> WrittenTree:
        root = self._parse(text)
        if root.tag != "root":
            raise self._fault(root, f'expected <root BTCPP_format="4">, got <{root.tag!s}>')
        if (version := root.get("BTCPP_format", "4").strip()) != "4":
            raise self._fault(root, f"it has format {version:.20}, and only version 4 is read")
        trees: dict[str, Written] = {}
        for element in root:
            if element.tag == "include":
                raise self._fault(element, "<include> is not followed; put all the trees in one file")
            if element.tag == "BehaviorTree":
                self._add(trees, element)
            elif element.tag != "TreeNodesModel":
                raise self._fault(
                    element, unknown("element", element.tag, ["BehaviorTree", "TreeNodesModel"])
                )
        main = self._main(root, trees)
        ports = {it.get("ID", ""): list(it) for it in root.iterfind("TreeNodesModel/SubTree")}
        blackboard = {it.get("name", ""): _start(it) for it in ports.get(main, ()) if _start(it) is not None}
        defaults = {name: {it.get("name", ""): _default(it) for it in ports[name]} for name in ports}
        return WrittenTree(trees.pop(main), trees, blackboard, defaults, main)

    def _add(self, trees: dict[str, Written], element: Element) -> None:
        if (name := element.get("ID", "").strip()) in trees:
            raise self._fault(element, f"two trees have the ID {name!r}")
        if len(element) != 1:
            raise self._fault(element, f"a <BehaviorTree> takes one node, and has {len(element)}")
        trees[name] = self._node(element[0], 1)

    def _main(self, root: Element, trees: dict[str, Written]) -> str:
        """The one that the file names, or else the only one that no other uses."""
        used = {node.values.get("subtree") for tree in trees.values() for node in tree.walk()}
        tops = [name for name in trees if name not in used] or [*trees][:1]
        main = root.get("main_tree_to_execute", "").strip()
        if not main and len(tops) != 1:
            cause = f"say which of {', '.join(tops)} to run, with main_tree_to_execute"
            raise self._fault(root, cause if tops else "it has no <BehaviorTree>")
        if main and main not in trees:
            raise self._fault(root, "main_tree_to_execute: " + unknown("tree", main, trees))
        return main or tops[0]

    def _kind(self, element: Element, tag: str) -> NodeKind:
        if tag in SCRIPT_NODES:
            raise self._fault(element, f"<{tag}> is a script, and {NO_SCRIPTS}")
        if kind := self._kinds.of_element(tag):
            return kind
        cause = unknown("node", tag, [each.element for each in self._kinds.values()])
        raise self._fault(element, cause if cause.guess else cause + HINT)

    def _node(self, element: Element, level: int) -> Written:
        if level > MOST_LEVELS:
            raise self._fault(element, TOO_DEEP)
        for text in (element.text, element.tail):
            if text and not text.isspace():
                raise self._fault(element, f"stray text {text.strip()!r:.60}; ports are attributes")
        given = {str(key): str(value).strip() for key, value in element.items() if key not in REMARKS}
        tag = given.pop("ID", "") if element.tag in GENERIC else str(element.tag)
        node = Written(self._kind(element, tag), self._where(element), name=given.pop("name", ""))
        for key, text in given.items():
            if key in SCRIPT_ATTRIBUTES and text:
                raise self._fault(element, f"{key} is a script, and {NO_SCRIPTS}")
            if text:  # Groot2 writes every port, set or not
                node.values |= self._port(element, node.kind, key, text)
        node.children = [self._node(child, level + 1) for child in element]
        return node.checked()

    def _port(self, element: Element, kind: NodeKind, key: str, text: str) -> dict[str, Any]:
        port = next((port for port in kind.ports if key in (port.xml, port.name)), None)
        if kind.op is NodeOp.MIND:
            raise self._fault(element, "<Mind/> has no ports; say which with the scenario's key `mind`")
        if port is None:
            return (
                {AUTOREMAP: text.casefold() in ("true", "1")} if key == "_autoremap" else {key: literal(text)}
            )
        value = text if port.type in (*NAMES, "word") else literal(text)
        if not key.endswith("msec"):
            return {port.name: value}
        if not isinstance(value, float):
            raise self._fault(element, f"{key} takes a number, got {text!r:.60}; for an entry, use `seconds`")
        return {port.name: value / 1000}


def _default(port: Element) -> Any:
    return literal(text) if (text := port.get("default", "").strip()) else None


def _start(port: Element) -> Any:
    """The first value of a port of the main tree, or else its type."""
    value = _default(port)
    word = "".join(re.findall(r"\w+", port.get("type", ""))[-1:])
    if TYPES.get(word) == "flag" and isinstance(value, float):
        return bool(value)
    return TYPES.get(word) if value is None or isinstance(value, str) else value
