"""The one sampler, for loading, spawning, births and applied initializers."""

import math
from functools import cache

import numpy as np

from animat.core.columns import Array, Columns, Record, Role, column, field, records
from animat.core.jit import Floats, Ints, compiled, inlined, kernel
from animat.core.random import Stream, fork, key_for, normal, uniform
from animat.model.dice import Throw
from animat.model.values import Distribution, NumberSource

WHOLE = 8  # added to a Distribution whose draws are whole numbers
PER_THROW = len(Throw._fields)


class Recipe(Record):
    distribution = field(np.uint8, doc="a Distribution, plus WHOLE")
    first = field(np.float64, doc="the value, the low end or the mean")
    second = field(np.float64, doc="the high end, the deviation, or where its table starts in `odds`")
    least = field(np.float64, doc="no draw is lower")
    most = field(np.float64, doc="no draw is higher")
    mutation = field(np.float64, doc="the deviation of a child from its parent")


class SamplerColumns(Columns):
    odds = column(
        np.float64, "odds", doc="the tables of dice and choices, each after its length", role=Role.MODEL
    )


def recipe(s: SamplerColumns, start: NumberSource, mutation: float = 0.0) -> Recipe:
    second = start.second
    if start.table:
        second = at = len(s.odds)
        s.resize(odds=at + 1 + len(start.table))
        s.odds[at:] = len(start.table), *start.table
    return (start.distribution + WHOLE * start.whole, start.first, second, start.least, start.most, mutation)  # type: ignore[return-value]


@compiled
def clamp_to(how: Recipe, value: float) -> float:
    """The nearest value that a recipe allows."""
    if how.distribution >= WHOLE:
        value = float(math.floor(min(max(value, how.least), how.most) + 0.5))
    return how.least if value < how.least else how.most if value > how.most else value


@inlined
def _face(key: int, die: int, sides: float) -> int:
    return int(uniform(key, die) * sides) + 1


@compiled
def _roll(s: SamplerColumns, table: int, key: int) -> float:
    total = s.odds[table + 1]
    for at in range(table + 2, table + 1 + int(s.odds[table]), PER_THROW):
        dice, sides, low, high = int(s.odds[at]), s.odds[at + 1], s.odds[at + 2], s.odds[at + 3]
        throw = fork(key, at - table)
        for die in range(dice):
            face, rank = _face(throw, die, sides), 0
            # There is nowhere to sort the dice, but any of them can be thrown again with the same result.
            for other in range(dice if high - low < dice else 0):
                rank += _face(throw, other, sides) < face + (other < die)
            if low <= rank < high:
                total += face * s.odds[at + 4]
    return total


@compiled
def _choose(s: SamplerColumns, table: int, key: int) -> float:
    options = int(s.odds[table]) // 2
    low, high = table + 1, table + options
    lot = uniform(key, 0) * s.odds[high]
    while low < high:
        middle = (low + high) // 2
        if s.odds[middle] > lot:
            high = middle
        else:
            low = middle + 1
    return s.odds[low + options]


@compiled
def sample(s: SamplerColumns, how: Recipe, key: int) -> float:
    distribution = how.distribution % WHOLE
    if distribution == Distribution.FIXED:
        return how.first
    if how.distribution == Distribution.UNIFORM:
        return how.first + (how.second - how.first) * uniform(key, 0)
    if distribution == Distribution.UNIFORM:
        return how.first + math.floor((how.second - how.first + 1) * uniform(key, 0))
    if distribution == Distribution.NORMAL:
        return clamp_to(how, how.first + how.second * normal(key, 0))
    if distribution == Distribution.DICE:
        return clamp_to(how, _roll(s, int(how.second), key))
    return _choose(s, int(how.second), key)


def is_worth_compiling(count: int, tick: int) -> bool:
    """Whether to use a kernel that no tick needs for so many entities. In mid-game, compiling is a stall."""
    return count >= (4096 if tick else 64)


class _Standalone(SamplerColumns):
    how = records(Recipe, 1, doc="what to draw", role=Role.MODEL)


def _sample_for(s: _Standalone, seed: int, tick: int, label: int, ids: Ints, draws: Floats) -> None:
    for k in range(len(ids)):
        draws[k] = sample(s, s.how[0], fork(key_for(seed, Stream.TRAITS, tick, ids[k]), label))


_sample_for_many = kernel(_sample_for)


@cache
def prepare() -> None:
    _sample_for_many.prepare(_Standalone())


class Sampler:
    """An initializer that is in no template. With a trait's index as `label`, it draws as if it were."""

    def __init__(self, start: NumberSource, label: int) -> None:
        self._table, self._label = _Standalone(), label
        self._table.how[0] = recipe(self._table, start)

    def draw(self, seed: int, tick: int, ids: Array, *, loading: bool = False) -> Array:
        draws = np.empty(len(ids))
        fill = _sample_for_many if is_worth_compiling(len(ids), 0 if loading else tick) else _sample_for
        fill(self._table, seed, tick, self._label, ids, draws)
        return draws
