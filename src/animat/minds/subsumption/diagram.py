"""Draws a net as a Mermaid flowchart, with Brooks's circles where a wire taps a connection."""

import re
from collections.abc import Iterator
from itertools import pairwise

from animat.minds.subsumption.circuit import Circuit, ModuleUse, Port, Wire

CIRCLES = {"inhibit": "I", "suppress": "S", "merge": "M", "to": "M"}


def _quoted(text: str) -> str:
    return '"' + re.sub(r"[^\w ./,:]", lambda found: f"#{ord(found[0])};", text) + '"'


def _arrow(start: str, end: str, label: str, dotted: bool = False) -> str:
    return f"  {start} {'-.->' if dotted else '-->'}{f'|{_quoted(label)}|' if label else ''} {end}"


def mermaid(circuit: Circuit) -> str:
    """Feedback is dotted."""
    boxes = {part: f"m{at}" for at, part in enumerate(circuit.parts.values())}
    ends: dict[Port, str] = {}  # where an output's message is, once it has passed its taps
    circles = {wire: f"w{at}" for at, wire in enumerate(circuit.wires)}
    for part in boxes:
        ends |= {port: circles[port.wires[-1]] if port.wires else boxes[part] for port in part.outputs}

    def draw(wire: Wire, end: str, *notes: str) -> str:
        held = wire.hold.first or wire.hold.second
        label = [wire.source.name, *notes, *([f"hold {wire.hold.first:g}"] if held else [])]
        return _arrow(ends[wire.source], end, ", ".join(label), wire.feedback)

    def connections(part: ModuleUse) -> Iterator[str]:
        yield from (draw(wire, boxes[part], "reset") for wire in part.wires)
        for port in part.ports.values():
            stops = [circles[wire] for wire in port.wires]
            taps = port.wires
            if port.is_output:
                stops.insert(0, boxes[part])
            elif taps:
                stops.append(boxes[part])
                if taps[0].effect == "to":
                    stops, taps = stops[1:], taps[1:]
                    yield draw(port.wires[0], stops[0])
            for wire in taps:
                yield f"  {circles[wire]}(({CIRCLES[wire.effect]}))"
                yield draw(wire, circles[wire])
            for start, end in pairwise(stops):
                yield _arrow(start, end, port.name if boxes[part] in (start, end) else "")

    lines = ["flowchart LR"]
    for level, layer in reversed(list(enumerate(circuit.layers))):
        within = (f"    {box}[{_quoted(part.name)}]" for part, box in boxes.items() if part.layer == level)
        lines += [f"  subgraph l{level} [{_quoted(layer)}]", *within, "  end"]
    return "\n".join([*lines, *(line for part in boxes for line in connections(part))])
