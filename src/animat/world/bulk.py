"""Reading, scattering and placing many entities at once."""

from typing import TYPE_CHECKING, Any

import numpy as np

from animat.core.entities import rows_by_id
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.numbers import values
from animat.features.spawning.placing import DOMAINS
from animat.model.commands import PlaceAll
from animat.model.data import encode
from animat.model.starts.arrays import rows_of
from animat.world.arguments import plain

if TYPE_CHECKING:
    import pandas as pd


def table(engine: Engine, kind: int | None) -> "pd.DataFrame":
    import pandas as pd

    s, model, rows = engine.state, engine.model, rows_by_id(engine.state, kind)
    specs = [spec for each, spec in enumerate(model.specs) if kind is None or s.is_a[each, kind]]
    ids = pd.Index(s.id[rows], name="id")
    data: dict[str, Any] = {
        "name": ids.map(engine.lookup.names),
        "template": pd.Categorical.from_codes(s.kind[rows], pd.Index(list(model.templates))),
        **dict(zip("xyz", s.position[rows].T, strict=True)),
    }
    for name in dict.fromkeys(name for spec in specs for name in ("speed", *spec.needs, *spec.traits)):
        found = values(s, engine.lookup, rows, name)
        if found.ndim == 1 or model.traits[name].shape:
            data[name] = found if found.ndim == 1 else list(found)
        else:
            data |= {f"{name}.{axis}": found[:, at] for at, axis in enumerate("xyz")}
    return pd.DataFrame(data, ids)


def scattering(
    engine: Engine, template: str, count: int, placing: dict[str, Any], traits: dict[str, Any]
) -> dict[str, Any]:
    """The fields of a command that spawns many, with arrays apart from the values that all get."""
    model, placing, traits = engine.model, dict(placing), plain(traits, engine)
    domains = {name: model.domain(model.templates[template], name)[1] for name in traits}
    arrays: dict[str, Any] = {"placing": {}, "arrays": {}}
    for field, given, known in ("placing", placing, DOMAINS), ("arrays", traits, domains):
        for name in list(given):
            if (rows := rows_of(name, given[name], known[name], count)) is not None:
                arrays[field][name] = rows
                del given[name]
    shared = {"count": count, "traits": {name: encode(value) for name, value in traits.items()}}
    return placing | shared | (arrays if any(arrays.values()) else {})


def place(engine: Engine, ids: Any, positions: Any) -> None:
    try:
        who, where = np.asarray(ids), np.asarray(positions, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise AnimatError(f"place takes an array of ids and an array of positions: {error}") from None
    if who.size == where.size == 0:
        return
    if who.ndim != 1 or who.dtype.kind not in "iu" or where.shape not in ((len(who), 2), (len(who), 3)):
        raise AnimatError(
            "place takes n whole ids and (n, 2) or (n, 3) positions, "
            f"got {who.shape} of {who.dtype} and {where.shape}"
        )
    points = np.zeros((len(who), 3))
    points[:, : where.shape[1]] = where
    engine.apply(PlaceAll(ids=who.astype(np.int64), positions=points))
