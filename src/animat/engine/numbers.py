"""Reading and setting entities' traits and needs by name."""

from collections.abc import Callable
from typing import Any

import numpy as np

from animat.body.births import set_life_timers
from animat.body.food import schedule_regrowth
from animat.body.needs import need_value, set_need
from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.jit import Floats, Ints, kernel
from animat.engine.state import State
from animat.model.model import TraitInfo
from animat.model.roster import Roster
from animat.model.templates import TraitType
from animat.model.traits import PER_NEED, SHARED, Trait, individualize
from animat.model.values import number, point, whole
from animat.space.places import touch


@kernel
def read_needs(s: State, need: int, rows: Ints, values: Floats) -> None:
    for k in range(len(rows)):
        values[k] = need_value(s, rows[k], need) if s.has_need[s.kind[rows[k]], need] else np.nan


def values(s: State, roster: Roster, rows: Array, name: str) -> Array:
    """One need or trait of many entities. Those whose template lacks a number have NaN."""
    model = roster.model
    if name in model.needs:
        levels = np.empty(len(rows))
        read_needs(s, model.needs[name], rows.astype(np.int64), levels)
        return levels
    info = model.trait(name)
    slot, parts = s.trait_slot[info.index], len(info.indices)
    if slot == SHARED:
        stored = s.arrays["recipes"]["first"][s.kind[rows], info.index]
    else:
        stored = s.own[rows, slot] if parts == 1 else s.own[rows, slot : slot + parts]
    lacking = ~np.isin(s.kind[rows], list(info.holders))
    if info.type is TraitType.CATEGORY:
        return np.where(lacking, "", np.array(info.choices.order).take(stored.astype(np.int64), mode="clip"))
    if info.type in (TraitType.FLAG, TraitType.ENTITY):
        return stored.astype(np.bool_ if info.type is TraitType.FLAG else np.int64)
    stored[lacking] = np.nan
    return stored


def setter(s: State, roster: Roster, kind: int, changes: dict[str, Any]) -> Callable[[int], None]:
    """Check new values for members of a template, and return the function that applies them to a row."""
    model = roster.model
    levels: dict[int, float] = {}
    traits: dict[int, float] = {}
    for name, value in changes.items():
        try:
            if name in model.needs and s.has_need[kind, model.needs[name]]:
                levels[model.needs[name]] = number(value, 0, 1)
            elif name not in model.needs and kind in (info := model.trait(name)).holders:
                traits |= zip(info.indices, _stored(roster, info, value), strict=True)
            else:
                raise AnimatError(f"{model.templates.order[kind]} has no {name!r}")
        except ValueError as error:
            raise AnimatError(f"{name}: {error}") from None
    # A need is settled at its old rate before its new one counts.
    needs = {(index - Trait.NEED) // PER_NEED for index in traits if index >= Trait.NEED} & set(
        model.needs.values()
    )

    def apply(row: int) -> None:
        individualize(s, list(traits))
        settled = {need: need_value(s, row, need) for need in needs} | levels
        s.own[row, s.trait_slot[list(traits)]] = list(traits.values())
        for need, level in settled.items():
            set_need(s, row, need, level)
        if Trait.LIFESPAN in traits or Trait.BREED_EVERY in traits:
            set_life_timers(s, row)
        if Trait.REGROW in traits:
            schedule_regrowth(s, row)
        s.alert[row] = True
        touch(s, row)

    return apply


def _stored(roster: Roster, info: TraitInfo, value: Any) -> list[float]:
    match info.type:
        case TraitType.NUMBER:
            return [number(value, info.least, info.most)]
        case TraitType.VECTOR:
            return list(point(value))
        case TraitType.CATEGORY:
            return [info.choices[str(value)]]
        case TraitType.ENTITY:
            return [
                0
                if value in (None, "nobody")
                else roster.id_of(value if isinstance(value, str) else whole(value))
            ]
        case TraitType.FLAG:
            if not isinstance(value, bool | np.bool_):
                raise ValueError(f"expected true or false, got {value!r:.60}")
            return [float(value)]
