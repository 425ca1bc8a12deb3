"""A tree as a Mermaid flowchart."""

import re
from collections.abc import Iterable

SHAPES = {"control": '["{}"]', "condition": '(["{}"])', "action": '("{}")'}
COLORS = {"running": "#ffc857", "success": "#6fd39a", "failure": "#ff7468", "halted": "#c9a2ff"}


def _escaped(text: str) -> str:
    return re.sub(r'["#<>&`\n]', lambda found: f"#{ord(found[0])};", text)


def mermaid(nodes: Iterable[tuple[int, str, str, str]]) -> str:
    """From the depth, label, role and status of each node, from the top down."""
    lines, path, used = ["flowchart TD"], list[int](), set[str]()
    for at, (depth, label, role, status) in enumerate(nodes):
        path[depth:] = [at]
        used.add(status)
        edge, style = f"n{path[-2]} --> " if depth else "", f":::{status}" if status in COLORS else ""
        lines.append(f"  {edge}n{at}{SHAPES[role].format(_escaped(label))}{style}")
    lines += (f"  classDef {it} fill:{color},color:#000" for it, color in COLORS.items() if it in used)
    return "\n".join(lines)
