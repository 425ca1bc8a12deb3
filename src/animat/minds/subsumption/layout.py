"""Gives each port, wire and variable of a circuit its cells."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from animat.behaviors.arrangement import Spans
from animat.behaviors.program import Program
from animat.minds.subsumption.circuit import Circuit, ModuleUse, Port, Wire
from animat.minds.subsumption.datatypes import DataType
from animat.minds.subsumption.modules import Variable
from animat.minds.subsumption.state import NetCell
from animat.model.values import NumberSource

ZERO = NumberSource(0)


class Tap(NamedTuple):
    until: int  # the last tick on which the wire has its effect
    hold: int
    kept: int  # the last message of a wire that suppresses


def _named(wire: Wire) -> str:
    return f"{wire.source} {wire.effect} {wire.target}"


def _typed(kind: DataType) -> str:
    return f" ({', '.join(leaf.__name__ + path for path, leaf in kind.leaves)})"


class CellLayout:
    """No number that a scenario gives changes where anything lies, so none recompiles the net.

    A queue has three cells here: its length, its size, and where its values lie, after all else.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.starts: list[NumberSource] = []
        self.spans = Spans()
        self._take("net", [ZERO] * len(NetCell))
        self.parts = list(circuit.all_parts())
        self.variables: dict[tuple[ModuleUse, str], int] = {}
        self.state: dict[ModuleUse, range] = {}
        self.wake: dict[ModuleUse, int] = {}
        self.sent: dict[Port, int] = {}  # what a module put out
        self.carried: dict[Port, int] = {}  # what is left at a port once all wires have had their effect
        self.taps: dict[Wire, Tap] = {}
        for part in self.parts:
            self._place_variables(part)
        ports = [port for part in self.parts for port in part.ports.values()]
        for port in sorted(ports, key=lambda port: not port.is_output):
            self._place_port(port)
        for part in self.parts:
            self.taps |= {wire: Tap(self._take(_named(wire), [ZERO]), 0, 0) for wire in part.wires}
        for (part, name), at in self.variables.items():
            queue = part.interface.state.get(name)
            if isinstance(queue, Variable) and queue.size:
                values = [ZERO] * (queue.size * queue.type.width)
                self.starts[at + 2] = NumberSource(
                    self._take(f"values of {part}.{name}{_typed(queue.type)}", values)
                )

    @property
    def signature(self) -> int:
        """Differs between layouts in which any cell means something else."""
        variables = [(part.name, name, at) for (part, name), at in self.variables.items()]
        ports = [(str(port), [leaf for leaf, _ in port.type.leaves], at) for port, at in self.carried.items()]
        return zlib.crc32(repr((variables, ports, [*self.wake.values()], len(self.starts))).encode())

    def _take(self, name: str, starts: Sequence[NumberSource]) -> int:
        self.starts += starts
        return self.spans.take(name, len(starts))

    def _message(self, name: str, port: Port) -> int:
        return self._take(name + _typed(port.type), [ZERO] * (1 + port.type.width))

    def _place_variables(self, part: ModuleUse) -> None:
        first = len(self.starts)
        for name, each in (part.interface.state | part.interface.settings).items():
            if isinstance(each, Variable):
                starts = [ZERO, NumberSource(each.size), ZERO] if each.size else each.starts
                role = "queue" if each.size else "state" if name in part.interface.state else "setting"
                self.variables[part, name] = self._take(f"{role} {part}.{name}{_typed(each.type)}", starts)
        if part.function and "sleep" in Program(part.function).words:
            self.wake[part] = self._take(f"sleep of {part}", [ZERO])
        self.state[part] = range(first, len(self.starts))

    def _place_port(self, port: Port) -> None:
        if port.is_output:
            self.sent[port] = self._message(f"sent by {port}", port)
            self.carried[port] = self._message(f"at {port}", port) if port.wires else self.sent[port]
        elif [(wire.effect, wire.feedback) for wire in port.wires] == [("to", False)]:
            # A plain connection costs nothing: its input reads the output's own cells.
            self.carried[port] = self.carried[port.wires[0].source]
            return
        else:
            self.carried[port] = self._message(f"at {port}", port)
        for wire in port.wires:
            until = self._take(_named(wire), [ZERO])
            hold = (
                self._take(f"hold of {_named(wire)}", [wire.hold])
                if wire.effect in ("suppress", "inhibit")
                else 0
            )
            kept = self._message(f"kept by {_named(wire)}", port) if wire.effect == "suppress" else 0
            self.taps[wire] = Tap(until, hold, kept)
