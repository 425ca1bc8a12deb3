"""What `why` says of a creature that is controlled from outside."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from animat.behaviors.mind import Remark
from animat.behaviors.parameters import ActionType
from animat.core.vec import Vec
from animat.model.lookup import EntityLookup


def describe(action: ActionType, values: list[float], lookup: EntityLookup) -> str:
    """As in "go to (3, 4)" or "open chest Box, force 2"."""
    given, parts = action.decode(values), list[str]()
    for each in action.parameters:
        value: Any = given[each.name]
        if action.name == "go_to" and value == each.default:
            continue
        shown = lookup.label(value) if each.type == "entity" else Vec(*value) if each.width > 1 else value
        shown = f"{shown:g}" if each.type == "number" else shown
        parts.append(f"{each.name} {shown}" if parts else str(shown))
    return f"{action.name.replace('_', ' ')} {', '.join(parts)}".strip()


@dataclass(frozen=True)
class Controlled:
    taken_over: bool
    stand_in: str | None
    intention: list[str]
    last_outcome: str | None
    abandoned: list[str]

    def __str__(self) -> str:
        lines = [
            "It has been taken over, and its own mind rests." if self.taken_over else "A player controls it."
        ]
        if self.intention:
            lines.append(f"It intends to {', then '.join(self.intention)}.")
        else:
            lines.append(
                f"With no intention, it follows the behavior {self.stand_in}."
                if self.stand_in
                else "It has no actions to come."
            )
        lines += [f"Its last outcome: {self.last_outcome}."] if self.last_outcome else []
        lines += [f"It gave up the rest: {', then '.join(self.abandoned)}."] if self.abandoned else []
        return "\n".join(lines)

    def changes_since(self, before: "Controlled") -> Iterator[Remark]:
        return iter(())
