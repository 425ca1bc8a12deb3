"""Statistics of traits, needs and events, for measures, the viewer and the command line alike."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, NamedTuple

import numpy as np

from animat.body.needs import FULL, level_after, need_rate
from animat.core.columns import Array, opaque
from animat.core.entities import NO_ROW, row_of
from animat.core.errors import AnimatError
from animat.core.jit import Code, Floats, Ints, array, inlined, kernel
from animat.engine import numbers
from animat.engine.journal import Journal
from animat.engine.properties import property_type
from animat.engine.state import State
from animat.model.definitions import Names
from animat.model.domains import PYTHON_ONLY, TraitType
from animat.model.lookup import EntityLookup
from animat.model.measures import EVERYONE, Bounds
from animat.model.model import Model
from animat.model.traits import PER_NEED, SHARED, OfNeed, Trait, trait

AXES = ("x", "y", "z")
# A sum of fewer than 2³¹ such parts fits in 63 bits.
FINE = 2.0**31


class Storage(Code):
    ID = 0
    POSITION = 1
    NEED = 2
    TRAIT = 3
    TEXT = 4  # outside the columns: Python sifts by it, and a scan lets all pass
    PROPERTY = 5  # a plugin's, which is read into a table before the scan


class Statistic(Code):
    SUM = 0
    MIN = 1
    MAX = 2
    MEAN = 3
    STD = 4


class Quantity(NamedTuple):
    """Where one number about each creature is kept, and which templates have it."""

    storage: int
    at: int
    holders: set[int]
    choices: Names | None = None


def quantity(model: Model, name: str) -> Quantity:
    """A need, a trait, a plugin's property, a coordinate, the id, or a part of a vector as in `course.x`."""
    everyone = set(range(len(model.specs)))
    if name == "id":
        return Quantity(Storage.ID, 0, everyone)
    if name in AXES:
        return Quantity(Storage.POSITION, AXES.index(name), everyone)
    if name in model.needs:
        holders = {kind for kind, spec in enumerate(model.specs) if name in spec.needs}
        return Quantity(Storage.NEED, model.needs[name], holders)
    if property_type(model, name):
        return Quantity(Storage.PROPERTY, 0, everyone)
    whole, _, axis = name.rpartition(".")
    if axis in AXES and (info := model.trait(whole)).type is TraitType.VECTOR:
        return Quantity(Storage.TRAIT, info.index + AXES.index(axis), info.holders)
    info = model.trait(name)
    if info.type is TraitType.VECTOR:
        raise AnimatError(f"{name} is a vector; choose a part of it, such as {name}.x")
    if info.type is TraitType.TEXT:
        return Quantity(Storage.TEXT, 0, info.holders)
    if info.type in (*PYTHON_ONLY, TraitType.ARRAY):
        raise AnimatError(f"{name} is {info.type.value}; to measure it, write a function")
    return Quantity(Storage.TRAIT, info.index, info.holders, info.choices or None)


def interval(name: str, found: Quantity, bounds: Bounds) -> tuple[float, float]:
    """The stored numbers that meet a `where`."""
    if found.storage == Storage.TEXT:
        if not isinstance(bounds.equals, str):
            raise AnimatError(f"{name} is text, so it can't be compared with that")
        return -math.inf, math.inf
    if found.choices and isinstance(bounds.equals, str):
        return found.choices[bounds.equals], found.choices[bounds.equals]
    if found.choices or isinstance(bounds.equals, str):
        expected = f"one of {', '.join(found.choices)}" if found.choices else "a number"
        raise AnimatError(f"{name} is {expected}, so it can't be compared with that")
    return bounds.interval


def covered(model: Model, template: str | None) -> set[int]:
    """A template and those that extend it."""
    if template is None or (template == EVERYONE and template not in model.templates):
        return set(range(len(model.specs)))
    kind = model.templates[template]
    return {each for name, each in model.templates.items() if kind in model.lineage(name)}


Terms = Annotated[Array, array(np.int64, 2)]
Flags = Annotated[Array, array(np.bool_)]
Table = Annotated[Array, array(np.float64, 2)]


@inlined
def _total(values: Floats, count: int, largest: float, center: float, squared: bool) -> float:
    """A sum in fixed point, which unlike one of floats is the same in any order, and is more exact."""
    unit = 2.0 ** (math.ceil(math.log2(max(largest * count, 1e-200))) - 61.0)
    scale, coarse, fine = 1 / unit, 0, 0
    for k in range(count):
        offset = values[k] - center
        scaled = (offset * offset if squared else offset) * scale
        coarse += int(scaled)
        fine += int((scaled - int(scaled)) * FINE)
    return (coarse + fine / FINE) * unit


@inlined
def _scan(
    s: State,
    wanted: Flags,
    members: Ints,
    term: Ints,
    within: Floats,
    given: Floats,
    values: Floats,
    moments: Floats,
    sifting: bool,
) -> int:
    """List one term of the wanted members for whom it is within bounds. `sifting` unwants the others."""
    kinds, level, taken, now = s.kind, s.level, s.level_tick, s.tick
    storage, at, low, high = term[0], term[1], within[0], within[1]
    # What is the same for a whole template is looked up only where the template changes.
    which = Trait.NEED + PER_NEED * at + OfNeed.DECAY if storage == Storage.NEED else at
    shared = storage in (Storage.NEED, Storage.TRAIT) and s.trait_slot[which] == SHARED
    count, known, rate, least, most = 0, -1, 0, math.inf, -math.inf
    for row in range(s.entities):
        kind = int(kinds[row])
        if members[kind] and wanted[row]:
            if storage == Storage.NEED:
                if kind != known or not shared:
                    known, rate = kind, need_rate(s, row, at)
                value = level_after(level[row, at], rate, now - taken[row, at]) / FULL
            elif storage == Storage.TRAIT:
                value = trait(s, row, at)
            elif storage == Storage.PROPERTY:
                value = given[row]
            else:
                value = s.position[row, at] if storage == Storage.POSITION else float(s.id[row])
            passes = (low <= value) & (value <= high)
            values[count] = value + 0.0  # without negative zeros
            count += passes
            least, most = min(least, value), max(most, value)
            if sifting:
                wanted[row] = passes
    moments[Statistic.MIN], moments[Statistic.MAX] = least + 0.0, most + 0.0
    return count


@kernel
def summarize(
    s: State,
    wanted: Flags,
    members: Ints,
    terms: Terms,
    intervals: Table,
    given: Table,
    spread: bool,
    values: Floats,
    moments: Floats,
) -> int:
    """Count the wanted members whose terms all lie in their intervals, and list and sum up the last term."""
    count = 0
    for term in range(len(terms)):
        count = _scan(
            s,
            wanted,
            members,
            terms[term],
            intervals[term],
            given[term],
            values,
            moments,
            term < len(terms) - 1,
        )
    least, most = moments[Statistic.MIN], moments[Statistic.MAX]
    for moment in range(len(moments)):
        moments[moment] = 0.0 if moment == Statistic.SUM else math.nan
    if count:
        total = _total(values, count, max(most, -least), 0.0, False)
        mean = min(max(total / count, least), most)
        moments[Statistic.SUM], moments[Statistic.MEAN] = total, mean
        moments[Statistic.MIN], moments[Statistic.MAX] = least, most
        if spread and count > 1:
            squares = _total(values, count, (most - least) ** 2, mean, True)
            moments[Statistic.STD] = math.sqrt(squares / (count - 1))
    return count


class Sample:
    """One quantity of the members of some templates who meet a `where`, or without one their number.

    Those who lack it are left out.
    """

    def __init__(
        self, s: State, lookup: EntityLookup, kinds: set[int], name: str | None, where: Mapping[str, Bounds]
    ) -> None:
        model, tests = lookup.model, list(where.items())
        tests += [(name, Bounds.model_construct())] if name else []
        terms = [quantity(model, key) for key, _ in tests]
        intervals = [interval(key, term, bounds) for (key, bounds), term in zip(tests, terms, strict=True)]
        self._lookup, self._names = lookup, [key for key, _ in tests]
        self._texts = {
            key: bounds.equals
            for (key, bounds), term in zip(tests, terms, strict=True)
            if term.storage == Storage.TEXT
        }
        self.properties = [at for at, term in enumerate(terms) if term.storage == Storage.PROPERTY]
        self._given = np.empty((len(terms), 0))
        members = np.zeros(len(model.specs), np.int64)
        members[list(kinds.intersection(*(t.holders for t in terms)))] = 1
        self._plan = members, np.array([term[:2] for term in terms], np.int64), np.array(intervals, float)
        self._state, self._summarize = s, summarize.prepare(s)
        self._values = np.empty(0)
        self.moments, self.count = np.empty(len(Statistic)), 0
        self.spread = False  # whether to find the standard deviation

    def take(self) -> None:
        s = self._state
        if self.properties:
            self._given = np.empty((len(self._names), s.entities))
            self._given[self.properties] = [s.read_property(self._names[at]) for at in self.properties]
        if len(self._values) < s.entities:
            self._values = np.empty(s.sizes["entities"])
        wanted = (
            self._sift()
            if self._texts or s.object_traits.missing
            else s.alive.copy()
            if self._names[1:]
            else s.alive
        )
        self.count = self._summarize(
            s, wanted, *self._plan, self._given, self.spread, self._values, self.moments
        )

    def _sift(self) -> Array:
        """The living, without those whose text differs and those whose value is not yet given."""
        s, wanted = self._state, self._state.alive.copy()
        for name, text in self._texts.items():
            rows = np.flatnonzero(wanted[: s.entities])
            wanted[rows] = numbers.values(s, self._lookup, rows, name) == text
        for who, names in s.object_traits.missing.items():
            if any(name in names for name in self._names) and (row := row_of(s, who)) != NO_ROW:
                wanted[row] = False
        return wanted

    @property
    def values(self) -> Array:
        """In no set order."""
        return self._values[: self.count]

    def quantile(self, share: float) -> float:
        """As NumPy interpolates it, without the cost of its generality."""
        if not self.count:
            return math.nan
        values, (below, part) = self.values, divmod(share * (self.count - 1), 1)
        values.partition(int(below))
        low = values[int(below)]
        return float(low + part * (values[int(below) + 1 :].min() - low) if part else low)


def mean_needs(s: State, lookup: EntityLookup, kinds: set[int], needs: Iterable[str]) -> dict[str, float]:
    """Those that no living member of these templates has are left out."""
    samples = {name: Sample(s, lookup, kinds, name, {}) for name in needs}
    for sample in samples.values():
        sample.take()
    return {name: each.moments.item(Statistic.MEAN) for name, each in samples.items() if each.count}


class LogCounter:
    """Counts one kind of event in the compiled log, since making an Event of each would slow a run."""

    def __init__(self, s: State, journal: Journal, event: str, kinds: set[int], by: Iterable[str]) -> None:
        self._state, self._journal, self._event, self._by = s, journal, event, tuple(by)
        self._members = np.isin(np.arange(len(s.living)), list(kinds))
        self._counts = Counter[tuple[int, tuple[Any, ...]]]()
        self._values: dict[int, tuple[Any, ...]] = {}  # by template and codes, packed in 16 bits each
        self.cancel = journal.tap(event, self._count)

    def _count(self, entries: Array, chosen: Array) -> None:
        kinds = self._state.kind.take(entries["row"])
        chosen = chosen & self._members.take(kinds)
        if not self._by:
            self._counts[0, ()] += int(np.count_nonzero(chosen))
        elif chosen.any():
            entries = opaque(entries)[chosen].view(entries.dtype)
            packed = (kinds[chosen].astype(np.int64) << 48) + entries["codes"] @ [1 << 32, 1 << 16, 1]
            keys, firsts, counts = np.unique(packed, return_index=True, return_counts=True)
            for key, first, count in zip(keys.tolist(), firsts, counts.tolist(), strict=True):
                # An outcome's codes don't say which of the user's actions it is of.
                if key not in self._values or self._event == "outcome":
                    _, data = self._journal.describe(entries[first])
                    self._values[key] = tuple(data[name] for name in self._by)
                self._counts[key, self._values[key]] += count

    def take(self) -> list[tuple[int, tuple[Any, ...], int]]:
        """Those since the last call, in groups: a template, values of the attributes `by`, and a count."""
        groups, self._counts = sorted(self._counts.items(), key=lambda group: group[0][0]), Counter()
        return [(round(key / 2**48), values, count) for (key, values), count in groups]
