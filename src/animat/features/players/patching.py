"""Players' queued actions in a patch."""

from typing import Any

import numpy as np

from animat.core.errors import AnimatError
from animat.engine.patching.names import GONE
from animat.engine.patching.patch import Patch


def carry(patch: Patch, saved: dict[str, Any]) -> dict[str, Any]:
    actions, plans = patch.engine.actions, []

    def carried(who: int, action: str, values: list[float]) -> list[Any] | None:
        if action == "emit":  # its first value is a stimulus's number
            values = [int(patch.forward("stimuli")[int(values[0])]), *values[1:]]
        try:
            actions.check_able(action, np.array([patch.kind_of(who)]))
        except AnimatError:
            return None
        fits = actions[action].type.width == len(values) and (action != "emit" or values[0] != GONE)
        return [action, values] if fits else None

    for who, steps, begun in saved.get("plans", ()):
        if who not in patch.gone:
            now = [carried(who, *step) for step in steps]
            for (action, _), step in zip(steps, now, strict=True):
                if step is None:
                    patch.lose(f"actions.{action}", "a player has it queued, and can no longer do it")
            plans += [[who, now, begun]] if all(now) else []
    abandoned = [
        [who, now]
        for who, steps in saved.get("abandoned", ())
        if who not in patch.gone and all(now := [carried(who, *step) for step in steps])
    ]
    if "attempt" in patch.columns:
        intended, tags = (
            patch.columns["attempt"]["intended"],
            [0, *(each.tag for each in actions.custom.values())],
        )
        if (unknown := ~np.isin(intended, tags)).any():
            patch.lose("actions", "a player intends one that is gone")
            if patch.after.sizes["attempting"]:
                patch.edit("attempt")[unknown] = 0
    return saved | {"plans": plans, "abandoned": abandoned}
