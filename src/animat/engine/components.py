"""Which optional components a world can do without, until a command from outside gives it them all."""

from typing import Any

import numpy as np

from animat.core.columns import opaque
from animat.core.timers import NEVER, Timer

# The members of `Agent` that write to each component.
WRITERS = {
    "has_long_actions": ("go_to", "follow", "wait", "stop", "eat"),
    "has_turning": ("face", "turn", "forward"),
    "has_steering": ("steer",),
    "has_sleep": ("sleep",),
    "has_births": ("reproduce", "spawn"),
}


def drop_unused_components(engine: Any) -> None:
    s, library = engine.state, engine.phase_table.library
    # A mind's own class lists the members that it stands for. Code that doesn't say may use any.
    listed = [vars(type(mind)).get("uses") for mind in engine.phase_table.minds.values()]
    is_foreign = any(not type(each).__module__.startswith("animat.") for each in engine.plugins.values())
    has_players = s.sizes["attempting"] or s.sizes["gated"] or any(engine.timeline)
    if None in listed or is_foreign or has_players or s.sizes["holding"] or library.in_python:
        return
    if s.verb[: s.entities].any() or s.intent_flags[: s.entities].any():  # as in a snapshot
        return
    words = {word for each in listed for word in each}
    used = {name for name, members in WRITERS.items() if words & {*members} or library.mentions(*members)}
    used |= {name for name in s.components.keys() - s.absent if _is_written(s, name)}
    can_breed = s.mutates.any() or _has_timer(s, Timer.BREED)
    implied = {
        "has_timers": "has_long_actions" in used
        or s.sizes["needs"]
        or can_breed
        or library.mentions("spawn"),
        "has_births": can_breed,
        "has_sensers": s.has_organs.any(),
        "has_knowers": s.knows.any(),
    }
    s.drop_components(name for name in {*WRITERS, *implied} - used if not implied.get(name))


def _has_timer(s: Any, timer: Timer) -> bool:
    return bool((s.timer[: s.entities, timer] != NEVER).any())


def _is_written(s: Any, component: str) -> bool:
    for name in s.components[component]:
        rows, default = s.arrays[name][: s.entities], s.columns[name].default
        if np.count_nonzero(rows != default if default else opaque(rows).view(np.uint8)):
            return True
    return False
