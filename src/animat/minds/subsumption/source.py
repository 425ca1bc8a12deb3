"""Writes a whole net as one function of a creature, so that it compiles into a single loop."""

import zlib
from collections.abc import Iterator
from typing import Any

from animat.behaviors.functions import Behavior, compose
from animat.behaviors.turns import Turn
from animat.body.food import clear_intake
from animat.core.jit import inlined
from animat.minds.subsumption.circuit import Circuit, ModuleUse, Port, Wire, merges
from animat.minds.subsumption.intention import take_proposal, was_overruled
from animat.minds.subsumption.layout import CellLayout
from animat.minds.subsumption.modules import Named
from animat.minds.subsumption.ports import Member, ports_class
from animat.minds.subsumption.state import NetCell, Nets, begin_thought, copy, restart, with_nets


@inlined
def turn_label(s: Nets, worker: int) -> int:
    return int(s.turn[worker, Turn.KEY]) << 32


@inlined
def enter(s: Nets, worker: int, cells: Any, number: int, label: int) -> None:
    """Each module draws from a stream of its own, which no other module's coming or going disturbs."""
    cells[NetCell.RUNNING], s.turn[worker, Turn.KEY], s.turn[worker, Turn.DRAWS] = number, label, 0


def _indented(*lines: str) -> Iterator[str]:
    return (f"    {line}" for line in lines)


def _fires(source: Port, at: int) -> str:
    """Any message inhibits or resets, except a flag that is false."""
    return source.type.present(at) + (f" and c[{at + 1}] != 0" if source.type.python is bool else "")


class NetWriter:
    """`callees` are the functions that the net calls, as `NetCell.RUNNING` numbers them from 1."""

    def __init__(self, layout: CellLayout) -> None:
        self.layout = layout
        self.callees: list[Behavior] = []
        helpers = begin_thought, turn_label, enter, copy, restart, take_proposal, was_overruled, clear_intake
        self.scope: dict[str, Any] = {each.__name__: each for each in (with_nets, *helpers)}
        for part in layout.parts:
            for port in part.ports.values():
                self.scope |= port.type.scope

    def _name(self, value: Any) -> str:
        self.scope[name := f"given{len(self.scope)}"] = value
        return name

    def _number(self, function: Behavior | None) -> int:
        self.callees += filter(None, [function])
        return len(self.callees)

    def behavior(self, name: str, circuit: Circuit) -> Behavior:
        lines = ["def composed(me):", *_indented(*self._thought(circuit))]
        net = compose(name, "\n".join(lines), self.scope)
        net.proposes = True
        return net

    def _thought(self, circuit: Circuit) -> Iterator[str]:
        yield "s, row, worker = with_nets(me._s), me._row, me._worker"
        yield "c, now, label = s.cells[s.net[row]], me.tick, turn_label(s, worker)"
        yield "begin_thought(s, row, c)"
        yield from self._circuit(circuit)
        for part in self.layout.parts:
            if part.nested:
                proposal = part.outputs[0].type.load(self.layout.sent[part.outputs[0]] + 1)
                yield f"c[{NetCell.OVERRULED.value}] = was_overruled(s, row, {proposal})"
        yield "clear_intake(s, row)"
        yield f"c[{NetCell.RUNNING.value}] = 0.0"

    def _circuit(self, circuit: Circuit) -> Iterator[str]:
        for node in circuit.order:
            if isinstance(node, Port):
                yield from self._junction(node)
            else:
                yield from self._mind(node) if node.is_mind else self._module(node)

    def _mind(self, part: ModuleUse) -> Iterator[str]:
        kind, at = part.outputs[0].type, self.layout.sent[part.outputs[0]]
        yield from self._circuit(part.net) if part.net else self._call(part, "me") if part.function else ()
        yield f"value = take_proposal(s, row, {kind.load(at + 1)})"
        yield kind.store(at + 1)
        yield f"c[{at}] = 1.0 if value else 0.0"

    def _module(self, part: ModuleUse) -> Iterator[str]:
        layout = self.layout
        for port in part.inputs:
            yield from self._junction(port)
        for wire in part.wires:
            state = layout.state[part]
            yield f"if {_fires(wire.source, layout.carried[wire.source])}:"
            yield from _indented(
                f"c[{layout.taps[wire].until}] = now", f"restart(s, row, {state.start}, {state.stop})"
            )
        yield from (f"c[{layout.sent[port]}] = 0.0" for port in part.outputs)
        members = tuple(self._members(part))
        if words := tuple(member.word for member in members if member.word):
            # A function is compiled for the names that it mentions.
            yield self._name(words)
        yield from self._call(part, f"me, {self._name(ports_class(members))}(me, c)")

    def _call(self, part: ModuleUse, arguments: str) -> Iterator[str]:
        number, stream = self._number(part.function), zlib.crc32(part.name.encode(errors="replace"))
        call = f"enter(s, worker, c, {number}, label + {stream})", f"{self._name(part.function)}({arguments})"
        if part not in self.layout.wake:
            yield from call
            return
        # One module's sleep must not stop the others.
        wake = self.layout.wake[part]
        yield f"if c[{wake}] <= now:"
        yield from _indented("asleep, s.wake[row] = s.wake[row], 0", *call)
        yield from _indented(f"c[{wake}], s.wake[row] = s.wake[row], asleep")

    def _members(self, part: ModuleUse) -> Iterator[Member]:
        layout = self.layout
        yield from (Member(port.name, "input", port.type, layout.carried[port]) for port in part.inputs)
        yield from (Member(port.name, "output", port.type, layout.sent[port]) for port in part.outputs)
        for role, group in (("state", part.interface.state), ("setting", part.interface.settings)):
            for name, each in group.items():
                if isinstance(each, Named):
                    yield Member(name, "word", word=each.default)
                else:
                    yield Member(
                        name, "queue" if each.size else role, each.type, layout.variables[part, name]
                    )

    def _junction(self, port: Port) -> Iterator[str]:
        """Apply the wires that end at a port, from the lowest layer up."""
        if not port.wires or port.wires[0] not in self.layout.taps:
            return
        at = self.layout.carried[port]
        if port.is_output:
            yield f"copy(c, {self.layout.sent[port]}, {at}, {1 + port.type.width})"
        else:
            yield f"c[{at}] = 0.0"
        for wire in port.wires:
            yield from self._wire(wire, port)

    def _wire(self, wire: Wire, port: Port) -> Iterator[str]:
        kind, size = port.type, 1 + port.type.width
        source, at = self.layout.carried[wire.source], self.layout.carried[port]
        until, hold, kept = self.layout.taps[wire]
        if wire.effect == "inhibit":
            yield f"if {_fires(wire.source, source)}: c[{until}] = now + c[{hold}]"
            yield f"if c[{until}] >= now: c[{at}] = 0.0"
        elif wire.effect == "suppress":
            yield f"if {kind.present(source)}:"
            yield from _indented(f"c[{until}] = now + c[{hold}]", f"copy(c, {source}, {kept}, {size})")
            yield f"if c[{until}] >= now: copy(c, {kept}, {at}, {size})"
        else:
            passing = [f"copy(c, {source}, {at}, {size})"]
            if merges(wire):
                merged = f"{self._name(kind.merge)}({kind.load(at + 1)}, {kind.load(source + 1)})"
                blame = f"c[{NetCell.RUNNING.value}] = {self._number(kind.merge)}"
                merging = _indented(blame, f"value = {merged}", kind.store(at + 1))
                passing = [f"if {kind.present(at)}:", *merging, f"else: {passing[0]}"]
            yield f"if {kind.present(source)}:"
            yield from _indented(f"c[{until}] = now", *passing)
