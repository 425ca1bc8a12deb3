"""Long runs of entities that are written out one by one, read by column rather than entry by entry.

This only recognizes what is plainly right. Any doubt sends a run the ordinary way, which says what is wrong.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, repeat
from typing import Any, NamedTuple

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.model.definitions import Definitions
from animat.model.domains import NUMERIC, Domain, TraitType
from animat.model.problems import Path
from animat.model.scenario import LAST_ID, Group, Member
from animat.model.starts.initializers import InitializerSpec
from animat.model.starts.rules import Draw, Rules
from animat.model.values import LARGEST

SHORTEST = 32
LONGEST_NAME = 200
PLAIN = frozenset({"template", "at", "facing", "traits", "count", "id", "state"})
NOWHERE = [np.nan] * 3


class Batch(Group):
    """Stands in a population for a run of single entries."""

    entries: dict[str, Any]

    def members(self, key: str) -> Iterator[Member]:
        for name, entry in self.entries.items():
            yield None if "count" in entry else name, entry["template"], 1


def with_batches(scenario: Any) -> Any:
    """A resolved scenario, with each long run of single entries folded into a `Batch`."""
    population, templates = (
        scenario.get(key) if isinstance(scenario, dict) else None for key in ("population", "templates")
    )
    if not (isinstance(population, dict) and isinstance(templates, dict)) or len(population) < SHORTEST:
        return scenario

    def is_plain(item: tuple[str, Any]) -> bool:
        name, entry = item
        return (
            type(entry) is dict
            and PLAIN.issuperset(entry)
            and type(template := entry.get("template")) is str
            and template in templates
            and ("count" not in entry or (type(entry["count"]) is int and entry["count"] == 1))
            and 0 < len(name) <= LONGEST_NAME
            and name.isprintable()
        )

    folded: dict[str, Any] = {}
    for plain, items in groupby(population.items(), is_plain):
        run = dict(items)
        if plain and len(run) >= SHORTEST:
            first = next(iter(run))
            run = {first: Batch.model_construct(template=run[first]["template"], entries=run)}
        folded |= run
    return scenario | {"population": folded}


class Assignment(NamedTuple):
    """Values for some entities of one template. Each list has an element for each id, or one for all."""

    kind: int
    ids: Sequence[int]
    paths: list[Path]
    written: Mapping[str, list[Any]]
    drawn: Mapping[str, Draw] = {}
    asked: Mapping[str, InitializerSpec] = {}
    missing: frozenset[str] = frozenset()
    stored: Mapping[str, Array] = {}  # explicit values as the numbers that store them, a row for each id


class SpawnBatch(NamedTuple):
    """Entities to create, in order of id."""

    path: Path
    groups: list[tuple[int, int, int]]  # each one's template, first id and count
    # What is given outright: a column's name, rows counted from the batch's first, and their values.
    writes: list[tuple[str, Any, Any]]
    # The places among those values, each with its path and its template.
    places: list[tuple[Path, Any, int]]
    scattered: bool  # whether any has neither a place nor a holder
    within: tuple[Vec, Vec] | None = None
    one_per_tile: bool = False

    @property
    def kinds(self) -> Array:
        """The template of each entity."""
        kinds, _, counts = np.array(self.groups, np.int64).T
        return kinds.repeat(counts)


def by_column(batch: Batch, rules: Rules, last_id: int) -> tuple[SpawnBatch, list[Assignment]] | None:
    """None if anything in it is wrong, or takes more than values to create."""
    paths: list[Path] = [("population", key) for key in batch.entries]
    entries = list(batch.entries.values())
    try:
        ids = _ids(entries, last_id)
        kinds = [rules.model.templates[entry["template"]] for entry in entries]
        shapes: dict[Any, list[int]] = defaultdict(list)
        for at, (kind, entry) in enumerate(zip(kinds, entries, strict=True)):
            shapes[kind, entry.get("state"), *entry.get("traits", ())].append(at)
        assignments = []
        for (kind, state, *names), rows in shapes.items():
            columns, drawn = _values(
                rules, kind, state, names, [entries[at].get("traits", {}) for at in rows]
            )
            assignments.append(
                Assignment(kind, ids[rows].tolist(), [paths[at] for at in rows], columns, drawn)
            )
        facings = _numbers(
            [entry.get("facing", np.nan) for entry in entries], sum("facing" in e for e in entries)
        )
        places = _places(entries, rules.model)
    except (ValueError, TypeError, OverflowError, AnimatError):
        return None
    placed = np.flatnonzero(~np.isnan(places[:, 0]))
    facings[placed] = np.nan_to_num(facings[placed])
    turned = np.flatnonzero(~np.isnan(facings))
    return SpawnBatch(
        paths[0],
        list(zip(kinds, ids.tolist(), repeat(1))),
        [("position", placed, places[placed]), ("heading", turned, headings(facings[turned]))],
        [(paths[at], entries[at]["at"], kinds[at]) for at in placed.tolist()],
        len(placed) < len(ids),
    ), assignments


def headings(degrees: Array) -> Array:
    """Unit vectors, (n, 2)."""
    angles = np.radians(degrees)
    return np.column_stack((np.cos(angles), np.sin(angles)))


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError


def _numbers(given: list[Any], real: int, least: float = -LARGEST, most: float = LARGEST) -> Array:
    """All must be numbers, and `real` of them within limits: all but the NaNs that stand for none."""
    _require(set(map(type, given)) <= {int, float})
    numbers = np.array(given, np.float64)
    _require(np.count_nonzero((least <= numbers) & (numbers <= most)) == real)
    return numbers


def _ids(entries: list[dict[str, Any]], last_id: int) -> Array:
    if not any("id" in entry for entry in entries):
        return np.arange(last_id + 1, last_id + 1 + len(entries))
    given = [entry.get("id") for entry in entries]
    _require(set(map(type, given)) == {int})
    ids = _numbers(given, len(given), 1, LAST_ID).astype(np.int64)
    _require((np.diff(ids, prepend=last_id) > 0).all())
    return ids


def _places(entries: list[dict[str, Any]], model: Definitions) -> Array:
    given, world = [entry.get("at", NOWHERE) for entry in entries], model.scenario.world
    _require(set(map(type, given)) == {list} and set(map(len, given)) <= {2, 3})
    parts = list(chain.from_iterable(place if len(place) == 3 else (*place, 0) for place in given))
    places = _numbers(parts, 3 * sum(place is not NOWHERE for place in given)).reshape(-1, 3)
    _require(not ((places[:, :2] < 0) | (places[:, :2] >= world.size)).any())
    return places


def _values(
    rules: Rules, kind: int, state: Any, names: list[str], rows: list[Any]
) -> tuple[dict[str, list[Any]], dict[str, Draw]]:
    _require(state in (None, "creation", "run") and set(map(type, rows)) == {dict})
    is_new = state != "run"
    model, rule, columns = rules.model, rules.rule(kind, (), is_new), {}
    for name in names:
        full, domain = model.domain(kind, name)
        columns[full] = _checked(domain, [row[name] for row in rows])
    drawn = {name: draw for name, draw in rule.drawn.items() if name not in columns}
    _require(not ((is_new and model.specs[kind].contents) or rule.stock or rule.picks or rule.offers))
    _require(rule.asked.keys() <= columns.keys() and rule.wanted <= columns.keys() | drawn.keys())
    return columns, drawn


def _checked(domain: Domain, values: list[Any]) -> list[Any]:
    if domain.type not in NUMERIC:
        _require(None not in values)
        return list(map(domain.check, values))
    numbers = _numbers(values, len(values), domain.least, domain.most)
    _require(domain.type is not TraitType.WHOLE or (numbers % 1 == 0).all())
    return values
