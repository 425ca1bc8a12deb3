"""The behavior tree as the engine sees it: a blueprint written into tables."""

import math
from typing import Any

import numpy as np

from animat.minds.tree.catalog import RELATIONS, PortType
from animat.minds.tree.expansion import BoundNode
from animat.minds.tree.explanation import TreeView, view_of
from animat.minds.tree.functions import is_question, with_inputs
from animat.minds.tree.handle import TreeHandle
from animat.minds.tree.loading import blueprint_of, mind_of_leaf, templates_with
from animat.minds.tree.ports import Bound
from animat.minds.tree.restoring import carry_on
from animat.minds.tree.spec import TreeMind
from animat.minds.tree.state import NodeOp, NodeStatus, PortSource, Relation, Trees, ValueType
from animat.minds.tree.ticking import tick_tree
from animat.plugins import AnyMind, Behavior, TableDriven, compose, delegate

# What a name is to `number_of`, by the source or the port's type.
NUMBERED = {
    PortSource.NEED: "need",
    PortSource.LAYER: "layer",
    PortSource.NEAREST: "template",
    PortSource.HELD: "template",
    "sound": "stimulus",
    "scent": "stimulus",
}


def _wanted(port: PortType, bound: Bound) -> ValueType:
    return {"place": ValueType.VECTOR, "number": ValueType.NUMBER}.get(port.type, bound.type)


def _span(check: BoundNode) -> tuple[float, float] | None:
    """The least and the most that pass, if constant bounds tell that."""
    least, most, bounds = -math.inf, math.inf, [*check.ports.items()][1:]
    for port, bound in bounds:
        if bound.source is not PortSource.CONSTANT or port.name == "is_not":
            return None
        relation, (value,) = RELATIONS[port.name], bound.value
        if not relation & Relation.BELOW:
            least = max(least, value if relation & Relation.EQUAL else math.nextafter(value, math.inf))
        if not relation & Relation.ABOVE:
            most = min(most, value if relation & Relation.EQUAL else math.nextafter(value, -math.inf))
    return (least, most) if bounds else None


class TreeRunner(TableDriven):
    uses = ()

    def __init__(self, spec: TreeMind, library: Any, lookup: Any) -> None:
        self.spec, self._known = spec, library.known
        self._s: Trees = library.state
        self.blueprint = blueprint_of(spec, library.model, library.known)
        self._kinds = templates_with(spec, library.model)
        nodes = self.blueprint.nodes
        bounds = [(port, bound) for node in nodes for port, bound in node.ports.items()]
        members = {member for node in nodes for member in node.kind.uses}
        members |= {"nearest" for _, bound in bounds if bound.source is PortSource.NEAREST}
        behavior = compose("the tree", "def composed(me): tick_tree(me)", {"tick_tree": tick_tree})
        super().__init__(behavior, library, lookup, members)
        self._callees: dict[Any, int] = {}
        for port, bound in bounds:
            if bound.source is PortSource.FUNCTION or port.type == "function":
                self._callee(bound.name, library.known[bound.name])
        self._inner: list[Any] = []
        # For each mind that it can hand over to, the leaves that do so and a cell that says if they had.
        self._leaves = {repr(mind): list[int]() for mind in spec.inner}
        for node in (node for node in nodes if node.op is NodeOp.MIND):
            self._leaves[repr(mind_of_leaf(node, spec))].append(node.at)
        self._handed = {repr(it): self.blueprint.cells.take(f"in {it.type}", 1) for it in spec.inner}
        self._write_nodes()

    def _callee(self, key: Any, function: Behavior) -> int:
        if key not in self._callees:
            self._callees[key] = self.add_function(function)
        return self._callees[key]

    def _function_of(self, node: BoundNode) -> int:
        given = [it.name if port.type == "word" else _wanted(port, it) for port, it in node.ports.items()]
        key = (node.kind.name, *given) if given else node.kind.name
        return self._callee(key, with_inputs(node.kind, given))

    def _write_nodes(self) -> None:
        s, plan = self._s, self.blueprint
        self._root, port = s.sizes["tree_nodes"], s.sizes["tree_ports"]
        s.resize(
            tree_nodes=self._root + len(plan.nodes),
            tree_ports=port + sum(len(node.ports) for node in plan.nodes),
            tree_width=max(s.sizes["tree_width"], len(plan.nodes)),
            tree_cells=max(s.sizes["tree_cells"], plan.cells.size),
        )
        s.has_tree[self._kinds], s.tree_root[self._kinds] = True, self._root
        for name, start in plan.entries.items():
            values = (*start.value, 1) if len(start.value) > 1 else start.value
            s.tree_starts[self._kinds, plan.cell_of(name) : plan.cell_of(name) + len(values)] = values
        for node in plan.nodes:
            row = s.tree_nodes[self._root + node.at]
            row.op, row.cell, row.tag, row.port, row.ports = (
                node.op,
                node.cell,
                node.tag,
                port,
                len(node.ports),
            )
            row.parent = node.parent.at if node.parent else 0
            row.first = node.children[0].at if node.children else 0
            row.stop = row.first + len(node.children)
            port += len(node.ports)
            if node.op is NodeOp.FUNCTION:
                row.callee, row.is_question = self._function_of(node), is_question(node.kind.function)
            elif node.kind.function:
                self._library.register(node.kind.function)

    def prepare(self) -> None:
        super().prepare()
        for node in self.blueprint.nodes:
            own = self._s.tree_nodes[self._root + node.at]
            if node.op in (NodeOp.INTERACTION, NodeOp.ACTION):
                own.callee = self.number_of("request", node.kind.name)
            for at, (port, bound) in enumerate(node.ports.items(), own.port):
                row = self._s.tree_ports[at]
                row.source, row.type, row.wanted = bound.source, bound.type, _wanted(port, bound)
                row.relation, row.index = RELATIONS.get(port.name, 0), self._index(port, bound)
                row.value[: len(bound.value)] = bound.value
                if port.type == "word":
                    row.source = PortSource.NOTHING
            if node.op is NodeOp.CHECK and (span := _span(node)):
                row = self._s.tree_ports[own.port]
                row.relation, row.value[1:] = Relation.EQUAL, span

    def _index(self, port: PortType, bound: Bound) -> int:
        if bound.source in (PortSource.ENTRY, PortSource.OUTPUT):
            return self.blueprint.cell_of(bound.name)
        if bound.source is PortSource.FUNCTION or port.type == "function":
            return self._callees[bound.name]
        if bound.source is PortSource.NAME and port.type != "word":
            return self.number_of(NUMBERED.get(port.type, port.type), bound.name)
        return (
            self.number_of(NUMBERED[bound.source], bound.name) if bound.source in NUMBERED else bound.number
        )

    # Other minds

    def enclose(self, inner: Any) -> None:
        self._inner.append(inner)

    def withheld(self, inner: AnyMind) -> Any:
        s, rows = self._s, self.thinkers(self._kinds)
        held = next(it for it in self.spec.inner if any(each is inner for each in (it, *it.nested)))
        slots, cell = s.tree[rows], self._handed[repr(held)]
        handed: Any = (s.node_status[slots[:, None], self._leaves[repr(held)]] >= NodeStatus.RUNNING).any(
            axis=1
        )
        if (changed := handed != (s.tree_cells[slots, cell] != 0)).any():
            s.tree_cells[slots[changed], cell] = handed[changed]
            delegate(s, rows[changed], handed[changed], self._runners_of(held))
        return rows[~handed]

    def resting(self, row: int) -> list[Any]:
        cells = self._s.tree_cells[self._s.tree[row]]
        held = (it for it in self.spec.inner if cells[self._handed[repr(it)]])
        working = [mind for it in held for mind in self._runners_of(it)]
        return [mind for mind in self._inner if mind not in working]

    def _runners_of(self, held: AnyMind) -> list[Any]:
        minds = zip(self.spec.nested, self._inner, strict=False)
        return [mind for it, mind in minds if it in (held, *held.nested)]

    def overrule(self, rows: Any, *, handed_over: bool = False) -> None:
        """No leaf may take the outcome of another's action for its own, so each will intend again."""
        s, slots = self._s, self._s.tree[rows]
        s.node_status[slots] = np.minimum(s.node_status[slots], NodeStatus.RUNNING.value)

    # Saves and `why`

    def arrangements(self) -> dict[int, Any]:
        spans = {"node_status": self.blueprint.statuses, "tree_cells": self.blueprint.cells}
        return dict.fromkeys(self._kinds, spans)

    def after_restore(self, kind: int, rows: Any, before: Any) -> None:
        if before != self.arrangements()[kind]:
            carry_on(self._s, self.blueprint, kind, self._s.tree[rows], before)

    def explain(self, row: int) -> TreeView:
        me = TreeHandle(self._s, row, 0, self._symbols, int(self._s.tree[row]), self._root)
        return view_of(self.blueprint, me, self._lookup.label)
