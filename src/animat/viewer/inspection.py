"""All that the page shows of the creature that is selected."""

import reprlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

import animat
from animat import AnimatError, Entity, Vec, World

MOST_CONTENTS = 50
# The source of built-in behaviors would only bury the user's own.
BUILT_IN = Path(animat.__file__).with_name("behaviors")


def inspect(world: World, who: int, recalled_trace: Any = None) -> dict[str, Any]:
    """`recalled_trace` stands in until the creature has been watched for a tick."""
    try:
        entity, why = world[who], world.why(who)
    except AnimatError as error:
        return {"id": who, "absent": str(error)}
    account = why.as_dict()
    for key in ("minds", "resting", "features"):
        parts = zip(getattr(why, key), account[key], strict=True)
        account[key] = [data | {"type": type(part).__name__, "text": str(part)} for part, data in parts]
    trace = account["trace"] or recalled_trace
    listings = _users_own(trace["listings"]) if trace else []
    return account | {
        "id": who,
        "calls": _users_own(account["calls"]),
        "trace": trace | {"listings": listings} if listings or (trace and trace["notes"]) else None,
        "needs": [_need(entity, name, value) for name, value in why.needs.items()],
        "sensations": [str(each) for each in why.sensations],
        "sight": entity.get("senses.sight"),
        **whereabouts(entity),
        "traits": _traits(world, entity),
        "contents": [each.name for each in entity.contents[:MOST_CONTENTS]],
        "beliefs": [asdict(belief) for belief in entity.beliefs],
        "memories": [
            {"tick": each.tick, "who": each.who, "template": each.template, "place": list(each.place)}
            | {"kind": each.kind, "role": each.role}
            for each in reversed(entity.memories)
        ],
        "links": [
            {"kind": f"{kind}{', incoming' * incoming}", "count": len(ends)}
            | {"ends": [(each.id, each.name) for each in ends[:MOST_CONTENTS]]}
            for kind, _, directed in world.scenery.link_looks
            for incoming in (False, True)[: 1 + directed]
            if (ends := entity.linked(kind, incoming))
        ],
        "controlled": entity.controlled,
        "taken_over": entity.taken_over,
        "actions": [each.as_dict() for each in entity.actions] if entity.controlled else [],
    }


def whereabouts(entity: Entity) -> dict[str, Any]:
    return {
        "position": list(entity.position),
        "view": entity.field_of_view().round(3).tolist(),
        "route": [list(place) for place in entity.route],
    }


def _users_own(code: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [each for each in code if not Path(each["file"]).is_relative_to(BUILT_IN)]


def _need(entity: Entity, name: str, value: float) -> dict[str, Any]:
    thresholds = {each: entity.get(f"needs.{name}.{each}") for each in ("trigger", "critical")}
    return {"name": name, "value": value, **thresholds}


def _traits(world: World, entity: Entity) -> dict[str, str]:
    traits = dict(entity.traits)
    for name in world.scenery.references & traits.keys():
        if (who := traits[name]) is not None:
            traits[name] = world[who].name if who else "nobody"
    return {name: brief(value) for name, value in traits.items()}


def brief(value: Any) -> str:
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
