"""Writes BehaviorTree.CPP's XML, version 4, with a model of the nodes that Groot2 doesn't know."""

import math
from typing import Any

from lxml import etree

from animat.minds.tree.catalog import FOREVER, NAMES, REQUIRED, NodeKind, PortType
from animat.minds.tree.ports import COUNTS
from animat.minds.tree.state import NodeOp
from animat.minds.tree.syntax import AUTOREMAP, Written, WrittenTree, word_in

Element = etree._Element

TYPES = {
    **{"number": "double", "whole": "int", "flag": "bool"},
    **dict.fromkeys(("vector", "place"), "Vec"),
    **dict.fromkeys(("entity", "thing", "nobody"), "Entity"),
    **dict.fromkeys((*NAMES, "word"), "std::string"),
}


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(float(value)).removesuffix(".0")
    return word_in(value) or ";".join(map(_spelled, value))


class XmlTreeWriter:
    def __init__(self, tree: WrittenTree, name: str, tick_seconds: float | None) -> None:
        self._tree, self._name, self._tick_seconds = tree, tree.name or name, tick_seconds
        self._nodes = [node for top in (tree.root, *tree.subtrees.values()) for node in top.walk()]
        self._remapped: dict[str, dict[str, Any]] = {name: dict(it) for name, it in tree.defaults.items()}
        self._entries = {*tree.blackboard}
        for node in self._nodes:
            outputs = (node.values.get(port.name, port.default) for port in node.kind.ports if port.is_output)
            self._entries.update(filter(None, map(word_in, outputs)))
            for key in node.values.keys() - {"subtree", AUTOREMAP} if node.kind.op is NodeOp.SUBTREE else ():
                self._remapped.setdefault(node.values["subtree"], {}).setdefault(key, None)
                self._entries.add(key)

    def text(self) -> str:
        root = etree.Element("root", BTCPP_format="4", main_tree_to_execute=self._name)
        for name, top in {self._name: self._tree.root, **self._tree.subtrees}.items():
            self._node(etree.SubElement(root, "BehaviorTree", ID=name), top)
        self._model(etree.SubElement(root, "TreeNodesModel"))
        return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()

    def _value(self, value: Any) -> str:
        word = word_in(value)
        return f"{{{word}}}" if word and (word in self._entries or word[0] in "@=") else _spelled(value)

    def _node(self, parent: Element, node: Written) -> None:
        element = etree.SubElement(parent, node.kind.element, {"name": node.name} if node.name else {})
        ports = {port.name: port for port in node.kind.ports}
        # BehaviorTree.CPP's own nodes have no defaults to fall back on.
        values = {
            it.name: it.default for it in ports.values() if node.kind.xml and isinstance(it.default, int)
        }
        for key, value in (values | node.values).items() if node.kind.op is not NodeOp.MIND else ():
            element.set(*self._attribute(node, ports.get(key, PortType(key, "any")), value))
        for child in node.children:
            self._node(element, child)

    def _attribute(self, node: Written, port: PortType, value: Any) -> tuple[str, str]:
        if port.name in ("seconds", "ticks") and (msec := node.kind.ports[0].xml):
            unit = 1 if port.name == "seconds" else self._tick_seconds
            if isinstance(value, int | float) and unit:
                return msec, _spelled(math.floor(value * unit * 1000 + 1e-6))
            return port.name, self._value(value)
        if port.default == FOREVER and isinstance(value, str):
            value = COUNTS.get(value, value)
        is_bare = node.kind.xml and port.xml in ("ID", "output_key", "key")
        name = "_autoremap" if port.name == AUTOREMAP else port.xml or port.name
        return name, _spelled(value) if is_bare else self._value(value)

    def _model(self, model: Element) -> None:
        for kind in sorted({node.kind.element: node.kind for node in self._nodes}.values(), key=_element):
            if not kind.xml:
                _describe(model, kind)
        subtrees = self._remapped | ({self._name: self._tree.blackboard} if self._tree.blackboard else {})
        for name, ports in subtrees.items():
            element = etree.SubElement(model, "SubTree", ID=name)
            for key, start in sorted(ports.items()):
                port = etree.SubElement(element, "inout_port", name=key)
                if name == self._name and isinstance(start, str):
                    port.set("type", TYPES.get(start, start))
                elif start is not None:
                    port.set("default", self._value(start))


def _element(kind: NodeKind) -> str:
    return kind.element


def _describe(model: Element, kind: NodeKind) -> None:
    role = "Control" if kind.op < NodeOp.INVERT else "Decorator" if kind.op < NodeOp.SUBTREE else "Action"
    element = etree.SubElement(model, "Condition" if kind.is_condition else role, ID=kind.element)
    for port in (port for port in kind.ports if port.name and kind.op is not NodeOp.MIND):
        for name in filter(None, (port.xml, port.name)):
            line = etree.SubElement(element, "output_port" if port.is_output else "input_port", name=name)
            if port.type in TYPES:
                line.set("type", TYPES[port.type])
            if port.default is not REQUIRED and port.default not in (None, port.name):
                line.set("default", _spelled(port.default))
