"""The timeline follows the scenario's changes from the present tick on, and keeps what a game added to it."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any

from animat.engine.patching.patch import Patch
from animat.model.commands import parse_command
from animat.model.model import Model
from animat.model.problems import Invalid
from animat.scenario.references import command_problems

SECTIONS = (
    "templates",
    "traits",
    "needs",
    "stimuli",
    "layers",
    "globals",
    "params",
    "links",
    "keys",
    "doors",
)
# These keys of a command name individuals, whom no patch renames.
INDIVIDUALS = ("who", "name", "to")


def _key(tick: int, command: dict[str, Any]) -> str:
    """The same whether a number is written 1 or 1.0."""
    return json.dumps(json.loads(json.dumps([tick, command]), parse_int=float), sort_keys=True)


def carried(patch: Patch, saved: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    def translated(command: dict[str, Any]) -> dict[str, Any]:
        return {k: v if k in INDIVIDUALS else patch.translated(v, SECTIONS) for k, v in command.items()}

    def entries(model: Model) -> list[tuple[int, dict[str, Any]]]:
        return [(each.tick, each.model_extra or {}) for each in model.scenario.timeline]

    if patch.is_same:
        return saved
    old = Counter(_key(tick, translated(command)) for tick, command in entries(patch.old))
    new = Counter(_key(*each) for each in entries(patch.new))
    removed, added, issued, pending = old - new, new - old, saved["issued"], []
    for tick, number, written in saved["pending"]:
        if removed[key := _key(tick, command := translated(written))] > 0:
            removed[key] -= 1
        else:
            pending.append([tick, number, command])
    for tick, command in entries(patch.new):
        if tick > patch.scalars["tick"] and added[key := _key(tick, command)] > 0:
            added[key] -= 1
            pending.append([tick, issued := issued + 1, command])

    known, kept = {*names, *(command["name"] for *_, command in pending if "name" in command)}, []
    for tick, number, command in pending:
        try:
            problems = [*command_problems(patch.new, parse_command(command), known)]
        except Invalid as invalid:
            problems = [*invalid.problems]
        if problems:
            patch.lose("timeline", f"on tick {tick:,}, {command} can't be carried out: {problems[0][1]}")
        else:
            kept.append([tick, number, command])
    return {"issued": issued, "pending": kept}
