"""The commands of those who control creatures from outside."""

from typing import TYPE_CHECKING, Any

import numpy as np

from animat.behaviors.mind import Overrulable
from animat.core.errors import AnimatError
from animat.engine.dispatch import Handlers
from animat.engine.state import State
from animat.features.players.plugin import Step
from animat.model import commands as c

if TYPE_CHECKING:
    from animat.engine.engine import Engine


def commands(engine: "Engine") -> Handlers:
    roster, external = engine.roster, engine.timetable.external

    def intend(command: c.Intend) -> None:
        steps = [
            Step(each.action, external.catalog[each.action].encode(each.params, roster)[0].tolist())
            for each in external.catalog.expand(command.intend)
        ]
        external.submit(roster.living_row(command.who), steps)

    def intend_all(command: c.IntendAll) -> None:
        if command.ids.ndim != 1 or command.ids.dtype != np.int64:
            raise AnimatError("intentions go to a flat array of whole ids")
        external.submit_all(command.ids, command.action, command.values)

    return {
        c.Intend: intend,
        c.IntendAll: intend_all,
        c.TakeOver: lambda command: _hand_over(engine, roster.living_row(command.who), True),
        c.HandBack: lambda command: _hand_over(engine, roster.living_row(command.who), False),
    }


def _hand_over(engine: "Engine", row: int, taken: bool) -> None:
    """Whoever had the creature stops what it was doing, and its own mind will think afresh."""
    s, external = engine.state, engine.timetable.external
    if external.is_taken(row) == taken:
        return
    s.resize(gated=1)
    external.release(row)
    s.taken[row], s.alert[row], s.occupied[row] = taken, True, False
    for mind in engine.timetable.minds_of[s.kind[row]]:
        if isinstance(mind, Overrulable):
            mind.overrule(np.array([row]), handed_over=True)


def facts(engine: "Engine") -> dict[str, Any]:
    """What is not in columns. A world without players or turns has nothing."""
    found = engine.timetable.external.export() | {"rounds": engine.rounds and engine.rounds.export()}
    found["emissions"] = _emissions(engine.state)
    return {key: value for key, value in found.items() if value}


def _emissions(s: State) -> list[Any]:
    """What is meant to go into the air when the tick ends: by players, or in the turns played so far."""
    if not s.intent_emission.any():
        return []
    rows = s.by_id[: s.entities]
    rows = rows[s.has_organs[s.kind[rows]]]
    rows = rows[s.intent_emission[s.senser[rows]].any(axis=1)]
    return [[int(s.id[row]), s.intent_emission[s.senser[row]].tolist()] for row in rows]


def restore(engine: "Engine", stored: dict[str, Any]) -> None:
    s = engine.state
    for who, amounts in stored.get("emissions", ()):
        row = engine.roster.row(who)
        if not (s.has_organs[s.kind[row]] and all(0 <= each < np.inf for each in amounts)):
            raise ValueError("it has an impossible emission")
        s.intent_emission[s.senser[row]] = amounts
    engine.timetable.external.restore(stored)
    if engine.rounds:
        engine.rounds.restore(stored["rounds"])
