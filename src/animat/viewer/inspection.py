"""All that the page shows of the creature that is selected."""

import reprlib
from dataclasses import asdict
from typing import Any

import numpy as np

from animat import AnimatError, Entity, Vec, World

MOST_CONTENTS = 50


def inspect(world: World, who: int, recalled_trace: Any = None) -> dict[str, Any]:
    """`recalled_trace` stands in until the creature has been watched for a tick."""
    try:
        entity, why = world[who], world.why(who)
    except AnimatError as error:
        return {"id": who, "absent": str(error)}
    account = why.as_dict()
    for key in ("minds", "features"):
        parts = zip(getattr(why, key), account[key], strict=True)
        account[key] = [data | {"type": type(part).__name__, "text": str(part)} for part, data in parts]
    return account | {
        "id": who,
        "trace": account["trace"] or recalled_trace,
        "needs": [_need(entity, name, value) for name, value in why.needs.items()],
        "sensations": [str(each) for each in why.sensations],
        "heading": list(entity.heading),
        "sight": entity.get("senses.sight"),
        "cone": entity.get("senses.cone"),
        "route": [list(place) for place in entity.route],
        "traits": {name: _brief(value) for name, value in entity.traits.items()},
        "contents": [each.name for each in entity.contents[:MOST_CONTENTS]],
        "beliefs": [asdict(belief) for belief in entity.beliefs],
        "memories": [
            {"tick": each.tick, "who": each.who, "template": each.template, "place": list(each.place)}
            | {"kind": each.kind, "role": each.role}
            for each in reversed(entity.memories)
        ],
        "controlled": entity.controlled,
        "actions": [each.as_dict() for each in entity.actions] if entity.controlled else [],
    }


def _need(entity: Entity, name: str, value: float) -> dict[str, Any]:
    thresholds = {each: entity.get(f"needs.{name}.{each}") for each in ("trigger", "critical")}
    return {"name": name, "value": value, **thresholds}


def _brief(value: Any) -> str:
    if value is None:
        return "not given"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Vec):
        return f"({', '.join(f'{part:.5g}' for part in (value if value.z else value[:2]))})"
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=3, threshold=24, edgeitems=2, separator=", ")
    if isinstance(value, list | set | dict):
        return reprlib.repr(value)
    return f"{value:.5g}" if isinstance(value, float) else f"{value!s:.200}"
