"""A net's account of itself: what each connection carried on the last tick, and who had a hand in that."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from animat.behaviors.mind import Remark
from animat.behaviors.other import Other
from animat.core.entities import NOBODY
from animat.core.vec import Vec
from animat.minds.subsumption.circuit import Circuit, ModuleUse, Port, Wire
from animat.minds.subsumption.datatypes import DataType
from animat.minds.subsumption.diagram import mermaid
from animat.minds.subsumption.intention import Intention
from animat.minds.subsumption.layout import CellLayout
from animat.minds.subsumption.modules import Variable
from animat.minds.subsumption.state import NetCell
from animat.model.lookup import EntityLookup

OVERRULING = {"inhibit": "inhibited", "suppress": "suppressed"}


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} {_shown(each)}" for name, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        "nothing" if value is None else f"{round(value, 2):.10g}" if isinstance(value, float) else str(value)
    )


@dataclass(frozen=True)
class PortView:
    """What reached an input, or left an output. `offered` is what it would have carried untapped.

    Of the wires that inhibited or suppressed it only the highest is named, since that one decided.
    """

    port: str
    layer: str
    type: str
    sources: list[str]
    value: Any
    offered: Any
    merged_with: list[str]
    inhibited_by: str | None
    suppressed_by: str | None
    until: int | None

    @property
    def tap(self) -> str:
        if self.inhibited_by:
            return f"inhibited by {self.inhibited_by}"
        return f"suppressed by {self.suppressed_by}" if self.suppressed_by else ""

    def __str__(self) -> str:
        notes = []
        if self.tap:
            notes += [self.tap + (f" through tick {self.until}" if self.until else "")]
            notes += [] if self.offered is None else [f"in place of {_shown(self.offered)}"]
        notes += [f"merged with {' and '.join(self.merged_with)}"] if self.merged_with else []
        route = f"{', '.join(self.sources)} -> {self.port}" if self.sources else self.port
        return ", ".join([f"{route}: {_shown(self.value)}", *notes])


@dataclass(frozen=True)
class WireView:
    """`target` is a port, or for a reset a module. It is `active` if it carried a message or was holding.

    If a higher wire kept that from having any effect, `overruled` says so, as in "inhibited by rest".
    """

    source: str
    effect: str
    target: str
    value: Any
    active: bool
    overruled: str | None


@dataclass(frozen=True)
class Wiring:
    """`connections` are by port, `state` by module, and `resets` says who reset which module."""

    layers: list[str]
    modules: dict[str, str]  # the layer of each
    wires: list[WireView]
    connections: dict[str, PortView]
    state: dict[str, dict[str, Any]]
    resets: dict[str, str]
    failed: str | None
    diagram: str

    def __str__(self) -> str:
        lines = [f"Its net broke off when {self.failed} failed."] if self.failed else []
        for layer in reversed(self.layers):
            within = [f"  {each}" for each in self.connections.values() if each.layer == layer]
            lines += [f"Layer {layer}:", *within] if within else []
        lines += [f"{name} was reset by {source}." for name, source in self.resets.items()]
        lines += [f"{name} keeps {_shown(state)[1:-1]}." for name, state in self.state.items()]
        return "\n".join(lines) or "Its net has no connections."

    def changes_since(self, before: "Wiring") -> Iterator[Remark]:
        for port, now in self.connections.items():
            if now.tap != (was := before.connections[port].tap):
                text = f"has {port} {now.tap}" if now.tap else f"no longer has {port} {was}"
                data = {"port": port, "inhibited_by": now.inhibited_by, "suppressed_by": now.suppressed_by}
                yield Remark("decision", text, data)


class _CellReader:
    def __init__(self, layout: CellLayout, cells: list[float], lookup: EntityLookup) -> None:
        self._layout, self._cells, self._lookup = layout, cells, lookup
        self._tick = cells[NetCell.TICK]

    def _value(self, kind: DataType, cells: Iterator[float]) -> Any:
        if kind.python is Other:
            who = int(next(cells))
            return None if who == NOBODY else self._lookup.label(who)
        if not kind.fields:
            return kind.python(next(cells))
        fields = {name: self._value(field, cells) for name, field in kind.fields}
        if kind.python is Intention:
            return Intention(**fields)._describe(self._lookup.label)
        return Vec(**fields) if kind.python is Vec else fields

    def _at(self, kind: DataType, at: int) -> Any:
        return self._value(kind, iter(self._cells[at : at + kind.width]))

    def _message(self, port: Port, at: int) -> Any:
        return self._at(port.type, at + 1) if self._cells[at] else None

    def _until(self, wire: Wire) -> int:
        """The last tick of a wire's effect, or 0 if it had none on the last."""
        until = self._cells[self._layout.taps[wire].until] if wire in self._layout.taps else 0
        return int(until) if until >= self._tick else 0

    def _deciding_tap(self, wires: list[Wire]) -> Wire | None:
        taps = (wire for wire in reversed(wires) if wire.effect in OVERRULING and self._until(wire))
        return next(taps, None)

    def connection(self, port: Port, layer: str) -> PortView:
        sources = [wire for wire in port.wires if wire.effect == "to"]
        active = [wire for wire in port.wires if self._until(wire)]
        tap = self._deciding_tap(port.wires)
        after = active[active.index(tap) + 1 :] if tap else active
        offered = self._message(port, self._layout.sent[port]) if port.is_output else None
        if sources and not sources[0].feedback:
            offered = self._message(port, self._layout.carried[sources[0].source])
        return PortView(
            str(port),
            layer,
            port.type.name,
            [str(wire.source) for wire in sources],
            self._message(port, self._layout.carried[port]),
            offered,
            [wire.source.part.name for wire in after if wire not in sources[:1]],
            tap.source.part.name if tap and tap.effect == "inhibit" else None,
            tap.source.part.name if tap and tap.effect == "suppress" else None,
            self._until(tap) if tap and self._until(tap) > self._tick else None,
        )

    def wire(self, wire: Wire) -> WireView:
        value = self._message(wire.source, self._layout.carried[wire.source])
        active = bool(self._until(wire)) if wire in self._layout.taps else value is not None
        tap = self._deciding_tap(wire.target.wires[wire.target.wires.index(wire) + 1 :])
        overruled = f"{OVERRULING[tap.effect]} by {tap.source.part.name}" if tap and active else None
        return WireView(str(wire.source), wire.effect, str(wire.target), value, active, overruled)

    def state(self, part: ModuleUse) -> Iterator[tuple[str, Any]]:
        for name, each in part.interface.state.items():
            if isinstance(each, Variable):
                at = self._layout.variables[part, name]
                if each.size:
                    first, length = (
                        int(self._layout.starts[at + 2].first),
                        min(int(self._cells[at]), each.size),
                    )
                    yield name, [self._at(each.type, first + k * each.type.width) for k in range(length)]
                else:
                    yield name, self._at(each.type, at)

    def resets(self, part: ModuleUse) -> Iterator[tuple[str, str]]:
        return ((part.name, wire.source.part.name) for wire in part.wires if self._until(wire))


def explain(
    circuit: Circuit, layout: CellLayout, cells: list[float], lookup: EntityLookup, failed: str | None
) -> Wiring:
    reader, connections = _CellReader(layout, cells, lookup), {}
    heard = {wire.source for port in layout.carried for wire in port.wires if wire.effect == "to"}
    for outer in circuit.parts.values():
        for part in (outer, *(outer.net.all_parts() if outer.net else ())):
            for port in part.ports.values():
                if port.wires or (port.is_output and port not in heard):
                    connections[str(port)] = reader.connection(port, circuit.layers[outer.layer])
    return Wiring(
        list(circuit.layers),
        {part.name: circuit.layers[part.layer] for part in circuit.parts.values()},
        [reader.wire(wire) for wire in circuit.wires],
        connections,
        {part.name: state for part in layout.parts if (state := dict(reader.state(part)))},
        dict(reset for part in layout.parts for reset in reader.resets(part)),
        failed,
        mermaid(circuit),
    )
