"""Checks the users' functions that a mind's spec names."""

from collections.abc import Iterator, Mapping

from animat.behaviors.functions import Behavior, Interaction, MeasureFunction, Script
from animat.core.errors import unknown
from animat.model.problems import Path, Problem

BEHAVIOR_HINT = " (behaviors come from `behaviors=` or `--with`)"

Known = Mapping[str, Behavior]


def call_problems(
    path: Path, name: str | None, known: Known, *parameters: str, handle: str = "me"
) -> Iterator[Problem]:
    """What is wrong with calling the user's function of this name, if any, with a handle and these."""
    if name is None:
        return
    behaviors = [
        each for each in known if not isinstance(known[each], Interaction | MeasureFunction | Script)
    ]
    if name not in behaviors:
        yield path, unknown("behavior", name, behaviors) + BEHAVIOR_HINT
    elif known[name].parameters != 1 + len(parameters):
        yield path, f"to be used here, {name} must take ({', '.join([handle, *parameters])})"
