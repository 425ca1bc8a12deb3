"""A creature's tree as `why` and the viewer show it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from animat import Vec
from animat.minds.tree.blueprint import Blueprint
from animat.minds.tree.diagram import mermaid
from animat.minds.tree.expansion import BoundNode, shown
from animat.minds.tree.functions import is_question
from animat.minds.tree.handle import TreeHandle
from animat.minds.tree.state import NodeOp, NodeStatus, PortSource, TreeStage, ValueType
from animat.plugins import Remark

LOOKED_UP = (PortSource.ENTRY, PortSource.TRAIT, PortSource.NEED, PortSource.GLOBAL, PortSource.LAYER)


@dataclass(frozen=True)
class NodeView:
    """`role` is control, condition or action. `status` is idle, running, success, failure or halted."""

    depth: int
    label: str
    name: str
    role: str
    status: str
    note: str
    decided: bool

    @property
    def title(self) -> str:
        return f"{self.name} ({self.label})" if self.name else self.label


@dataclass(frozen=True)
class TreeView:
    """`nodes` go from the top down. `acting` are the actions that run, or else the last that ended."""

    nodes: list[NodeView]
    status: str
    acting: list[str]
    decided_by: str | None
    blackboard: dict[str, Any]
    diagram: str

    @property
    def _choice(self) -> str:
        reason = f", since {self.decided_by}" if self.decided_by else ""
        return f"{' and '.join(self.acting) or 'nothing'}{reason}"

    def __str__(self) -> str:
        lines = ["Its tree has not run yet." if self.status == "idle" else f"Its tree chose {self._choice}."]
        for node in self.nodes:
            facts = ", ".join(filter(None, [node.status * (node.status != "idle"), node.note]))
            mark = " <- decided" * node.decided
            lines.append(f"{'  ' * (node.depth + 1)}{node.title}{f': {facts}' if facts else ''}{mark}")
        values = (f"{name} {'unset' if it is None else _text(it)}" for name, it in self.blackboard.items())
        return "\n".join([*lines, *([f"Blackboard: {', '.join(values)}"] if self.blackboard else [])])

    def changes_since(self, before: "TreeView") -> Iterator[Remark]:
        if self.acting and self.acting != before.acting:
            data = {"acting": self.acting, "decided_by": self.decided_by}
            yield Remark("decision", f"chooses {self._choice}", data)


def _text(value: Any) -> str:
    return (
        f"{value:.4g}"
        if isinstance(value, float)
        else shown(value)
        if isinstance(value, bool)
        else str(value)
    )


def _visit(node: BoundNode, me: TreeHandle, is_live: bool) -> Iterator[tuple[BoundNode, NodeStatus]]:
    """What lies under an idle node is left from an earlier run."""
    status = NodeStatus(min(me.status(node.at), NodeStatus.RUNNING)) if is_live else NodeStatus.IDLE
    yield node, status
    for child in node.children:
        yield from _visit(child, me, status is not NodeStatus.IDLE)


def role_of(node: BoundNode) -> str:
    if node.children:
        return "control"
    asks = (
        node.op is NodeOp.FUNCTION
        and is_question(node.kind.function)
        and "RUNNING" not in node.kind.function.code.co_names
    )
    return "condition" if node.kind.is_condition or asks else "action"


def _note(node: BoundNode, me: TreeHandle, status: NodeStatus) -> str:
    row, op = me.node(node.at), node.op
    first = next(iter(node.ports.values()), None)
    if node.parent and node.parent.op is NodeOp.UTILITY:
        return f"scored {me.cell(node.cell):.3g}" if me.status(node.parent.at) else ""
    if status is NodeStatus.IDLE or any(it.source is PortSource.FUNCTION for it in node.ports.values()):
        return ""
    if op is NodeOp.CHECK and first and first.source in LOOKED_UP and first.type is ValueType.NUMBER:
        value = me.number(row, 0)
        return f"now {dict(enumerate(first.choices)).get(int(value), f'{value:.4g}')}"
    if op in (NodeOp.REPEAT, NodeOp.RETRY):
        return f"{me.cell(node.cell):g} so far"
    is_cooling = op is NodeOp.COOLDOWN and status is NodeStatus.FAILURE and me.cell(node.cell) > 0
    if is_cooling or (op in (NodeOp.TIMEOUT, NodeOp.DELAY, NodeOp.WAIT) and status is NodeStatus.RUNNING):
        left = me.duration(row) - (me.tick - me.cell(node.cell))
        return f"{left:.0f} ticks left" if left >= 0.5 else ""
    return ""


def _blackboard(plan: Blueprint, me: TreeHandle, label: Callable[[int], str]) -> Iterator[tuple[str, Any]]:
    s = me._s
    cells = s.tree_starts[me.kind] if s.tree_stage[me._slot] == TreeStage.NEW else s.tree_cells[me._slot]
    for name, start in plan.entries.items():
        first, *rest = cells[plan.cell_of(name) : plan.cell_of(name) + 4].tolist()
        if start.type is ValueType.VECTOR:
            yield name, Vec(first, *rest[:2]) if rest[2] else None
        elif start.type is ValueType.ENTITY:
            yield name, label(int(first)) if me.by_id(first) else None
        else:
            yield name, bool(first) if start.type is ValueType.FLAG else first


def _abandoned(visited: list[tuple[BoundNode, NodeStatus]]) -> set[BoundNode]:
    """The nodes below a halted one. However they ended, they have no part in the present choice."""
    halted, below = {node for node, status in visited if status is NodeStatus.HALTED}, set[BoundNode]()
    for node, _ in visited:
        if node.parent in halted or node.parent in below:
            below.add(node)
    return below


def _deciding(views: list[NodeView], nodes: list[BoundNode], last: int, past: set[BoundNode]) -> int | None:
    """The last test or failed action before the node `last`, or the score by which that was chosen."""
    chosen = set[BoundNode]()
    node: BoundNode | None = nodes[last] if last < len(nodes) else None
    while node and node.parent:
        chosen.update([node] * (node.parent.op is NodeOp.UTILITY))
        node = node.parent
    for at in (at for at in reversed(range(last)) if nodes[at] not in past):
        is_tested = views[at].role == "condition" and views[at].status in ("success", "failure")
        is_barred = nodes[at].op in (NodeOp.COOLDOWN, NodeOp.TIMEOUT) and views[at].status == "failure"
        is_tested |= views[at].role == "action" and views[at].status == "failure"
        if is_tested or nodes[at] in chosen or (is_barred and views[at + 1].status in ("idle", "halted")):
            return at
    return None


def view_of(plan: Blueprint, me: TreeHandle, label: Callable[[int], str]) -> TreeView:
    visited = [*_visit(plan.root, me, True)]
    views = [
        NodeView(
            node.depth, node.label(), node.written.name, role_of(node), it.word, _note(node, me, it), False
        )
        for node, it in visited
    ]
    nodes, past = [node for node, _ in visited], _abandoned(visited)
    leaves = [at for at, view in enumerate(views) if view.role != "control" and nodes[at] not in past]
    ended = [at for at in leaves if views[at].role == "action" and views[at].status in ("success", "failure")]
    acting = [at for at in leaves if views[at].status == "running"] or ended[-1:]
    decided_by = None
    if (at := _deciding(views, nodes, acting[0] if acting else len(views), past)) is not None:
        views[at] = view = replace(views[at], decided=True)
        answer = {"success": "yes", "failure": "no"}.get(view.status) if view.role == "condition" else ""
        facts = ", ".join(filter(None, [answer, view.note])) or view.status
        decided_by = f"{view.name or view.label}: {facts}"
    return TreeView(
        views,
        views[0].status,
        [views[at].name or views[at].label for at in acting],
        decided_by,
        dict(_blackboard(plan, me, label)),
        mermaid((view.depth, view.title, view.role, view.status) for view in views),
    )
