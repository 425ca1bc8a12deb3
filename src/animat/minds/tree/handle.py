"""A creature with its tree: its nodes' statuses, its cells and the values of ports."""

from animat import Other, Vec
from animat.minds.tree.state import NodeRow, PortRow, PortSource, Trees, ValueType
from animat.plugins import Indexed, compiled, inlined, struct

# Seconds add up with rounding, which must not cost a whole tick.
INSTANT = 1e-6


@struct
class TreeHandle(Indexed):
    _s: Trees
    _slot: int
    _root: int

    def node(self, at: int) -> NodeRow:
        return self._s.tree_nodes[self._root + at]

    def status(self, at: int) -> int:
        return int(self._s.node_status[self._slot, at])

    def mark(self, at: int, status: int) -> None:
        self._s.node_status[self._slot, at] = status

    def cell(self, at: int) -> float:
        return float(self._s.tree_cells[self._slot, at])

    def set_cell(self, at: int, value: float) -> None:
        self._s.tree_cells[self._slot, at] = value

    def port(self, node: NodeRow, which: int) -> PortRow:
        return self._s.tree_ports[node.port + which]

    def has(self, node: NodeRow, which: int) -> bool:
        """Whether an optional port was given."""
        return bool(self.port(node, which).source != PortSource.NOTHING)

    def name(self, node: NodeRow, which: int) -> int:
        return int(self.port(node, which).index)

    def number(self, node: NodeRow, which: int) -> float:
        port = self.port(node, which)
        return float(port.value[0]) if port.source == PortSource.CONSTANT else _read(self, port)

    def entity(self, node: NodeRow, which: int) -> Other | None:
        return self.by_id(self.number(node, which))

    def vector(self, node: NodeRow, which: int) -> Vec | None:
        """An entity stands for its position."""
        port = self.port(node, which)
        if port.source != PortSource.ENTRY or port.type != ValueType.VECTOR:
            return _read_vector(self, port)
        at = int(port.index)
        return Vec(self.cell(at), self.cell(at + 1), self.cell(at + 2)) if self.cell(at + 3) else None

    def put(self, node: NodeRow, which: int, value: float) -> None:
        """Write a number, a flag or an id to an output, if that was given."""
        if self.has(node, which):
            self.set_cell(self.name(node, which), value)

    def put_vector(self, node: NodeRow, which: int, value: Vec) -> None:
        if self.has(node, which):
            store_vector(self._s, self._slot, self.name(node, which), value)

    def has_lasted(self, node: NodeRow) -> bool:
        """Whether the time in a node's ports, of seconds and ticks, has passed since the tick in its cell."""
        return self.tick - self.cell(node.cell) + INSTANT >= self.duration(node)

    def duration(self, node: NodeRow) -> float:
        return self.number(node, 1) if self.has(node, 1) else self.number(node, 0) / self._s.tick_seconds


@inlined
def store_vector(s: Trees, slot: int, cell: int, value: Vec) -> None:
    cells = s.tree_cells[slot]
    cells[cell], cells[cell + 1], cells[cell + 2], cells[cell + 3] = value.x, value.y, value.z, 1.0


@compiled
def _read(me: TreeHandle, port: PortRow) -> float:
    return read_port(me, port, 0)


@inlined
def read_port(me: TreeHandle, port: PortRow, part: int) -> float:
    """A number, a flag, an id or a part of a vector."""
    source, index = port.source, int(port.index) + part
    if source == PortSource.ENTRY or source == PortSource.OUTPUT:
        return me.cell(index)
    if source == PortSource.TRAIT:
        return me.trait_at(index)
    if source == PortSource.NEED:
        return me.need_at(index)
    if source == PortSource.CONSTANT:
        return float(port.value[part])
    return _read_from_world(me, source, index)


@compiled
def _read_from_world(me: TreeHandle, source: int, index: int) -> float:
    if source == PortSource.GLOBAL:
        return me.global_at(index)
    if source == PortSource.LAYER:
        return me.layer_at(index)
    if source == PortSource.FUNCTION:
        result, _ = me.call(index)
        return result if result == result else 0.0
    if source == PortSource.NOTHING:
        return 0.0
    found = me.nearest_of(index) if source == PortSource.NEAREST else me.held_of(index)
    return 0.0 if found is None else float(found.id)


@compiled
def _read_vector(me: TreeHandle, port: PortRow) -> Vec | None:
    if port.type == ValueType.ENTITY:
        other = me.by_id(_read(me, port))
        return None if other is None else other.position
    return Vec(read_port(me, port, 0), read_port(me, port, 1), read_port(me, port, 2))
