"""A tree that is ready to run: its ports bound and its cells laid out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from animat.minds.tree.catalog import MOST_PORTS, REQUIRED, NodeKinds, PortType
from animat.minds.tree.expansion import COUNTED, TIMED, BoundNode, Expansion
from animat.minds.tree.ports import ACCEPTED, DESCRIBED, NUMERIC, Bound, PortBinder, constant
from animat.minds.tree.state import NodeOp, PortSource, ValueType
from animat.minds.tree.syntax import TreeFault, Where, WrittenTree, word_in
from animat.plugins import Spans

CHOICE_OF = "choice of "


@contextmanager
def _blaming(where: Where, what: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise TreeFault(where, f"{what}: " + error.args[0]) from None


class Blueprint:
    """Raises `TreeFault` at the first mistake. `nodes` are in order of breadth."""

    def __init__(self, tree: WrittenTree, kinds: NodeKinds, model: Any, templates: list[int]) -> None:
        self._binder, self.root = PortBinder(model, templates, kinds), Expansion(tree).root
        self.nodes = [self.root]
        for at, node in enumerate(self.nodes):
            node.at = at
            self.nodes += node.children
        for name, given in tree.blackboard.items():
            with _blaming(("blackboard", name), name):
                self._binder.declare(name, given)
        # An entry may be read by a node that comes before the one which writes it.
        for step in (self._declare_outputs, self._declare_copies, self._bind):
            for node in self.root.walk():
                step(node)
        self.entries = self._binder.entries
        self._lay_out()

    def _given(self, node: BoundNode, port: PortType) -> Any:
        given = node.written.values.get(port.name, port.default)
        if given is REQUIRED:
            raise TreeFault(node.written.where, f"{node.kind.name} needs its port `{port.name}`")
        return port.name if word_in(given) == "=" else given

    def _declare_outputs(self, node: BoundNode) -> None:
        for port in node.kind.ports:
            if port.is_output and port.type in ACCEPTED and port.type != "any":
                self._bind_port(node, port)

    def _declare_copies(self, node: BoundNode) -> None:
        """`set` gives a new entry the type of its value."""
        if node.op is NodeOp.SET:
            entry, value = node.kind.ports
            type = self._bind_port(node, value).type
            is_place = type is ValueType.ENTITY and self._holds_vector(node, entry)
            with _blaming(node.written.where, "set"):
                written = ValueType.VECTOR if is_place else type
                node.ports[entry] = self._binder.output(self._given(node, entry), node.scope, written)

    def _holds_vector(self, node: BoundNode, port: PortType) -> bool:
        held = self._binder.entries.get(node.scope.resolve(self._given(node, port))[1] or "")
        return held is not None and held.type is ValueType.VECTOR

    def _bind_port(self, node: BoundNode, port: PortType, choices: tuple[str, ...] = ()) -> Bound:
        given, bound = self._given(node, port), Bound(PortSource.NOTHING)
        with _blaming(node.written.where, f"the port `{port.name}` of {node.kind.name}"):
            if given is not None and port.is_output:
                written = ACCEPTED[port.type][0] if port.type in ACCEPTED and port.type != "any" else None
                bound = self._binder.output(given, node.scope, written)
            elif given is not None:
                bound = self._binder.input(port, given, node.scope, choices)
        node.ports[port] = bound
        return bound

    def _bind(self, node: BoundNode) -> None:
        ports, where, op = node.kind.ports, node.written.where, node.op
        if op in (NodeOp.SUBTREE, NodeOp.MIND):
            return
        if len(ports) > MOST_PORTS:
            raise TreeFault(where, f"a leaf may have at most {MOST_PORTS} ports")
        if op is NodeOp.CHECK:
            self._bind_check(node)
            return
        node.ports = {port: self._bind_port(node, port) for port in ports}
        if op in TIMED and len(node.written.values) != 1:
            raise TreeFault(where, f"{node.kind.name} needs either `seconds` or `ticks`")
        if op in (*TIMED, NodeOp.CHANCE):
            for value in (value for bound in node.ports.values() for value in bound.value):
                if value < 0 or (value > 1 and op is NodeOp.CHANCE):
                    wanted = "from 0 to 1" if op is NodeOp.CHANCE else "0 or more"
                    raise TreeFault(where, f"{node.kind.name} must be {wanted}, got {value:g}")
        if op is NodeOp.PARALLEL:
            node.ports = {port: _threshold(node, port) for port in ports}
        for child in node.children if op is NodeOp.UTILITY else ():
            if child.op is not NodeOp.SCORE:
                raise TreeFault(child.written.where, "a child of utility needs a score: {score: 1, do: ...}")
        if op is NodeOp.SCORE and not (node.parent and node.parent.op in (NodeOp.UTILITY, NodeOp.RANDOM)):
            raise TreeFault(where, "only a child of utility or of random can have a score or a weight")

    def _bind_check(self, node: BoundNode) -> None:
        first, *bounds = node.kind.ports
        subject = self._bind_port(node, first)
        for port in (port for port in bounds if port.name in node.written.values):
            types = {subject.type, self._bind_port(node, port, subject.choices).type}
            is_identity = types == {ValueType.ENTITY} and port.name in ("equals", "is_not")
            if not (types <= {*NUMERIC} or is_identity):
                pair = " with ".join(DESCRIBED[each.type] for each in (subject, node.ports[port]))
                raise TreeFault(node.written.where, f"{node.label()} compares {pair}; for distance, use near")

    def _categories(self) -> dict[str, str]:
        """The entries that hold a copy of a category, each with the path of its trait or global."""
        copies = [tuple(node.ports.values()) for node in self.nodes if node.op is NodeOp.SET]
        found = {
            entry.name: f"{'globals' if value.source is PortSource.GLOBAL else 'traits'}.{value.name}"
            for entry, value in copies
            if value.choices
        }
        while further := {
            entry.name: found[value.name]
            for entry, value in copies
            if value.source is PortSource.ENTRY and value.name in found and entry.name not in found
        }:
            found |= further
        return found

    def _lay_out(self) -> None:
        """A key has no position and no number in it, so that it outlasts most edits."""
        self.statuses, self.cells, keys = Spans(), Spans(), Spans()
        categories = self._categories()
        for name, start in self.entries.items():
            if name in categories:  # an empty span, which tells a patch how to renumber the next cell
                self.cells.take(f"{CHOICE_OF}{categories[name]}: {name}", 0)
            self.cells.take(self.entry_key(name), 4 if start.type is ValueType.VECTOR else 1)
        for node in self.root.walk():
            leaf = next(each for each in node.walk() if not each.children)
            own = node.written.name or node.label(numbers=False)
            over = f" of {leaf.label(numbers=False)}" if node.children and not node.written.name else ""
            keys.take(f"{node.scope.prefix}{own}{over}", 0)
            node.key = next(reversed(keys))
            is_option = node.parent is not None and node.parent.op is NodeOp.UTILITY
            if node.op in (*TIMED, *COUNTED) or is_option:
                node.cell = self.cells.take(f"{node.kind.name}: {node.key}", 1)
        for node in self.nodes:
            self.statuses.take(f"{node.kind.name}: {node.key}", 1)

    def entry_key(self, name: str) -> str:
        return f"{self.entries[name].type.word} {name}"

    def cell_of(self, entry: str) -> int:
        return self.cells[self.entry_key(entry)][0]


def _threshold(node: BoundNode, port: PortType) -> Bound:
    """As a count of children. A negative one counts back from all of them."""
    bound, count = node.ports[port], len(node.children)
    if bound.source is not PortSource.CONSTANT or not 1 <= abs(bound.value[0]) <= count:
        cause = f"the `{port.name}` of this parallel must be a number from 1 to {count}, or all"
        raise TreeFault(node.written.where, cause)
    return constant(bound.value[0] + (count + 1) * (bound.value[0] < 0))
