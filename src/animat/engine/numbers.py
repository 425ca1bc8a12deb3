"""Reading and setting entities' traits and needs by name."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from animat.body.births import set_life_timers
from animat.body.food import schedule_regrowth
from animat.body.needs import need_value, set_need
from animat.core.columns import Array
from animat.core.jit import Floats, Ints, kernel
from animat.core.tiered import tiered
from animat.engine.properties import property_type
from animat.engine.state import State
from animat.model.definitions import TraitInfo
from animat.model.domains import DATA, TraitType
from animat.model.lookup import EntityLookup
from animat.model.object_traits import fresh
from animat.model.sampler import is_worth_compiling
from animat.model.traits import PER_NEED, SHARED, Trait, allocate_trait_columns, trait
from animat.space.places import touch, touch_all

LEVEL = -1
SINGLE_NUMBERS = {TraitType.NUMBER: float, TraitType.WHOLE: int, TraitType.FLAG: bool, TraitType.ENTITY: int}


@tiered
def level_of(s: State, row: int, need: int) -> float:
    """NaN if its template lacks the need."""
    return need_value(s, row, need) if s.has_need[s.kind[row], need] else np.nan


@kernel
def read_needs(s: State, need: int, rows: Ints, values: Floats) -> None:
    for k in range(len(rows)):
        values[k] = level_of(s, rows[k], need)


def _levels(s: State, need: int, rows: Array) -> Array:
    """Rows in order of id are scattered in memory, so for many it is quicker to read all and then pick."""
    many = 4 * len(rows) > s.entities
    levels = np.empty(s.entities if many else len(rows))
    read_needs(s, need, np.arange(s.entities) if many else rows.astype(np.int64), levels)
    return levels.take(rows) if many else levels


def values(s: State, lookup: EntityLookup, rows: Array, name: str) -> Array:
    """One need, trait or property of many entities. A number that one lacks is NaN, and all else None."""
    model = lookup.model
    if name in model.needs:
        levels = _levels(s, model.needs[name], rows)
        if s.object_traits.missing:
            levels[_not_given(s, rows, name)] = np.nan
        return levels
    if returns := property_type(model, name):
        return s.read_property(name).take(rows).astype(returns)
    info = model.trait(name)
    kinds = s.kind.take(rows)
    lacking = np.array([kind not in info.holders for kind in range(len(model.specs))], np.bool_).take(kinds)
    if s.object_traits.missing:
        lacking |= _not_given(s, rows, info.name)
    if info.type in DATA or info.type is TraitType.AGENT_ORDER:
        return _objects(s, info, rows, lacking)
    slot, parts = s.trait_slot[info.index], len(info.indices)
    if slot == SHARED:
        stored = s.arrays["recipes"]["first"][:, info.index].take(kinds)
    else:
        stored = s.own[rows, slot] if parts == 1 else s.own[rows, slot : slot + parts]
    if info.shape:
        stored = stored.reshape(-1, *info.shape)
    if info.type is TraitType.CATEGORY:
        return np.where(lacking, "", np.array(info.choices.order).take(stored.astype(np.int64), mode="clip"))
    if info.type in (TraitType.FLAG, TraitType.ENTITY):
        return stored.astype(np.bool_ if info.type is TraitType.FLAG else np.int64)
    if info.type is TraitType.WHOLE and not lacking.any():
        return stored.astype(np.int64)
    stored[lacking] = np.nan
    return stored


def _not_given(s: State, rows: Array, name: str) -> Array:
    return np.array([name in s.object_traits.missing.get(who, ()) for who in s.id[rows].tolist()], np.bool_)


def _objects(s: State, info: TraitInfo, rows: Array, lacking: Array) -> Array:
    found, held = np.empty(len(rows), object), s.object_traits.values[info.name]
    for at, who in zip(np.flatnonzero(~lacking).tolist(), s.id[rows[~lacking]].tolist(), strict=True):
        found[at] = fresh(held.get(who)) if info.type in DATA else s.object_traits.agent_order()
    return found


def value_of(s: State, lookup: EntityLookup, row: int, name: str) -> Any:
    """A trait or need that one entity has, by its full name. None if it is not yet given."""
    if name in s.object_traits.missing.get(s.id.item(row), ()):
        return None
    if name in lookup.model.needs:
        return level_of(s, row, lookup.model.needs[name])
    if (info := lookup.model.traits.get(name)) and (plain := SINGLE_NUMBERS.get(info.type)):
        return plain(trait(s, row, info.index))
    return values(s, lookup, np.array([row]), name).tolist()[0]


@tiered
def _write_built_in(s: State, which: int, need: int, row: int, number: float) -> None:
    """Set a trait that the engine acts on or, given LEVEL, a need itself."""
    # A need is settled at its old rate before its new one counts.
    level = number if which == LEVEL else need_value(s, row, need) if need >= 0 else 0.0
    if which != LEVEL:
        s.own[row, s.trait_slot[which]] = number
    if need >= 0:
        set_need(s, row, need, level)
    if which == Trait.LIFESPAN or which == Trait.BREED_EVERY:
        set_life_timers(s, row)
    if which == Trait.REGROW:
        schedule_regrowth(s, row)


@kernel
def _write_many_built_in(s: State, which: int, need: int, rows: Ints, numbers: Floats) -> None:
    for k in range(len(rows)):
        _write_built_in(s, which, need, rows[k], numbers[k])


touch_row = tiered(touch)


class TraitWriter:
    """Stores values that have been checked."""

    def __init__(self, state: State, lookup: EntityLookup) -> None:
        self._state, self._lookup, self._model = state, lookup, lookup.model

    def reserve(self, names: Iterable[str]) -> None:
        """Give these traits columns, in an order that doesn't depend on how they were written."""
        traits = self._model.traits
        allocate_trait_columns(
            self._state, sorted(traits[name].index for name in names if name not in self._model.needs)
        )

    def write(self, name: str, rows: Array, given: list[Any] | Array) -> None:
        """An array has the values as the numbers that store them."""
        s, model = self._state, self._model
        if name in model.needs:
            self._built_in(LEVEL, model.needs[name], rows, given)
        elif (info := model.traits[name]).type in DATA:
            s.object_traits.values[name].update(zip(s.id[rows].tolist(), given, strict=True))
        elif info.index < model.first_user_trait:
            need = (
                (info.index - Trait.NEED) // PER_NEED
                if Trait.NEED <= info.index < model.first_stimulus_trait
                else -1
            )
            self._built_in(info.index, need, rows, given)
        else:
            given = self._numbers(info, given) if isinstance(given, list) else given
            slot, parts = s.trait_slot[info.index], len(info.indices)
            s.own[rows, slot : slot + parts] = np.asarray(given, np.float64).reshape(-1, parts)
        if len(rows) > 1:
            touch_all(s, rows)
        if len(rows):
            s.alert[rows] = True
            touch_row(s, rows.item(0))

    def _numbers(self, info: TraitInfo, given: list[Any]) -> list[Any]:
        if info.type is TraitType.ENTITY:
            return [who and self._lookup.id_of(who) for who in given]
        if info.type is TraitType.CATEGORY:
            return [info.choices[word] for word in given]
        return [vector[:] for vector in given] if info.type is TraitType.VECTOR else given

    def _built_in(self, which: int, need: int, rows: Array, given: list[Any] | Array) -> None:
        s, numbers = self._state, np.array(given, np.float64)
        if is_worth_compiling(len(rows), s.tick):
            _write_many_built_in(s, which, need, rows, numbers)
        else:
            for row, number in zip(rows.tolist(), numbers.tolist(), strict=True):
                _write_built_in(s, which, need, row, number)
