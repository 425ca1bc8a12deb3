"""Carries out a plan: creates its entities, many at a time, and gives them their values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from types import NoneType
from typing import Any, cast

import numpy as np

from animat.body.births import scatter
from animat.body.containers import carry, contents_of
from animat.core.columns import Array
from animat.core.entities import NO_ROW, NOBODY, find_rows, rows_by_id
from animat.core.vec import Vec, write
from animat.engine.numbers import TraitWriter
from animat.engine.population import Population
from animat.engine.state import State
from animat.features.exclusive.placing import draw_places, promised_places
from animat.features.spawning.placing import EAST, free_ground, free_tiles, given_places, poses
from animat.model.commands import Placement, Scatter, Spawn
from animat.model.domains import TraitType
from animat.model.lookup import EntityLookup, find_row
from animat.model.problems import Invalid, blaming
from animat.model.sampler import is_worth_compiling
from animat.model.starts.batches import SpawnBatch, headings
from animat.model.starts.plan import MOST_PROBLEMS, PlannedEntity, SpawnEntry, SpawnPlan
from animat.model.starts.rules import Draw
from animat.senses.sight import size_cells
from animat.space.bounds import confine
from animat.space.places import holder_of
from animat.space.walls import in_walls, refuse_wall, why_barred

ANYWHERE = Placement.model_construct()
BARE_SPAWN = frozenset({"spawn", "at", "facing", "name"})


def _can_be_joined(entry: SpawnEntry | SpawnBatch) -> bool:
    """Whether it can be in one batch with its neighbors in the plan."""
    if isinstance(entry, SpawnBatch):
        return False
    where = entry.placement
    return where is None or (
        len(entry.ids) == 1
        and not (where.within or where.one_per_tile or where.places or isinstance(where, Scatter))
    )


def _runs(batch: SpawnBatch) -> Iterator[list[int]]:
    """The template, first id and count of each run of one template with consecutive ids."""
    run: list[int] = []
    for kind, first, count in batch.groups:
        if run and (kind, first) == (run[0], run[1] + run[2]):
            run[2] += count
        else:
            yield from [run] if run else ()
            run = [kind, first, count]
    yield run


class Spawner:
    def __init__(self, state: State, lookup: EntityLookup, population: Population) -> None:
        self._state, self._lookup, self._population = state, lookup, population
        self._model = model = lookup.model
        self._writer = TraitWriter(state, lookup)
        self._references = {name for name, info in model.traits.items() if info.type is TraitType.ENTITY}

    def plan(self, *, unfinished: bool = False) -> SpawnPlan:
        s, lookup = self._state, self._lookup

        def find(who: str | int) -> PlannedEntity | None:
            known = not isinstance(who, str) or who in lookup.ids
            return self.holder(lookup.row(who)) if known and lookup.lives(who) else None

        return SpawnPlan(self._model.rules, s.seed, s.tick, s.last_id, find, unfinished)

    def holder(self, row: int) -> PlannedEntity:
        """An entity that exists, as a plan sees it."""
        s, above = self._state, None
        chain = [row]
        while (outer := holder_of(s, chain[-1])) != NO_ROW:
            chain.append(outer)
        for each in chain[:0:-1]:
            above = PlannedEntity(int(s.id[each]), int(s.kind[each]), None, above)
        load = int(s.bulk[s.kind[contents_of(s, row)]].sum()) if s.capacity[s.kind[row]] else 0
        return PlannedEntity(
            int(s.id[row]), int(s.kind[row]), self._lookup.names.get(int(s.id[row])), above, load
        )

    def spawn_unplanned(self, command: Spawn) -> bool:
        """Carry out a command that says no more than `me.spawn` could, if it has no fault. Say whether."""
        s, kind = self._state, self._model.templates.get(command.spawn)
        is_bare = command.model_fields_set <= BARE_SPAWN and command.name is None
        return is_bare and kind is not None and bool(s.can_spawn[kind]) and self._create_one(kind, command)

    def set_values(self, row: int, values: dict[str, Any]) -> None:
        """Give one entity values that are fit for its traits and needs."""
        s, who, rows = self._state, self._state.id.item(row), np.array([row])
        for name in sorted(self._references & values.keys()):
            if values[name] != NOBODY:
                self._lookup.id_of(values[name])
        if values:
            self._writer.reserve(values)
            s.object_traits.note_written(range(who, who + 1), frozenset(values))
            s.object_traits.note_given(who, values)
        for name, value in values.items():
            self._writer.write(name, rows, [value])

    def carry_out(
        self, plan: SpawnPlan, *, founding: bool = False, closing: tuple[int, str] | None = None
    ) -> None:
        """If it is refused nothing has changed, unless it is the plan of a world that is being founded."""
        if not founding:
            self._resolve_references(plan)
        if founding or (plan.entries and not self._create_single(plan.entries)):
            self._create_all(plan, founding)
        for name, it in plan.named.items():
            self._lookup.set_name(name, it.id)
        if founding:
            self._resolve_references(plan)
        if closing:
            self._state.object_traits.close(*closing)
        if plan.assignments:
            self._assign(plan)

    def _create_single(self, entries: list[SpawnEntry | SpawnBatch]) -> bool:
        entry = entries[0]
        if len(entries) > 1 or isinstance(entry, SpawnBatch) or not _can_be_joined(entry):
            return False
        return entry.placement is not None and self._create_one(entry.kind, entry.placement)

    def _create_one(self, kind: int, where: Placement) -> bool:
        """Do without a batch, unless something must grow or be searched or drawn. Say whether it did."""
        s, at, facing = self._state, where.at, where.facing
        if s.exclusive[kind] or not (s.tick and self._population.has_room(1)):
            return False
        if where.z is not None or not isinstance(facing, (int, float, NoneType)):
            return False
        if len(s.blocks) if at is None else self._model.scenario.world.outside(at):
            return False
        if at is not None:
            refuse_wall(s, at := confine(s, at), kind)
        row = s.entities
        scatter(s, kind, 1, 0.0, 0.0, s.width, s.height)
        self._population.init_rows(row)
        if at is not None:
            write(s.position, row, at)
            s.heading[row, 0], s.heading[row, 1] = EAST
        if facing is not None:
            s.heading[row] = headings(np.array([facing], np.float64))[0]
        return True

    def _create_all(self, plan: SpawnPlan, founding: bool) -> None:
        s, batches, counts = self._state, list(self._batches(plan)), [0] * len(self._model.specs)
        for batch in batches:
            for kind, _, count in batch.groups:
                counts[kind] += count
        with blaming(("population",) if founding else ()):
            self._population.reserve(np.array(counts, np.int64))
        promised = promised_places(s, batches) if s.exclusive.any() else None
        for batch in batches:
            self._create(batch, promised)
        if s.tick == 0:
            # The grid must be the same whether a file lists the first entities or code spawns them.
            size_cells(s, self._model, s.living.tolist())

    def _batches(self, plan: SpawnPlan) -> Iterator[SpawnBatch]:
        for joined, group in groupby(plan.entries, _can_be_joined):
            if joined:
                yield self._batch(cast(list[SpawnEntry], list(group)))
            else:
                yield from (each if isinstance(each, SpawnBatch) else self._batch([each]) for each in group)

    def _batch(self, run: list[SpawnEntry]) -> SpawnBatch:
        batch, scattered, stop = SpawnBatch(run[0].path, [], [], [], False), False, 0
        for each in run:
            where, rows = each.placement or ANYWHERE, slice(stop, stop := stop + len(each.ids))
            batch.groups.append((each.kind, each.ids.start, len(each.ids)))
            if each.holder:
                batch.writes.append(("holder", rows, each.holder))
            elif given := where.places if where.at is None else [where.at]:
                places = [confine(self._state, place)[:] for place in given]
                batch.writes.append(("position", rows, places))
                batch.places.extend((each.path, place, each.kind) for place in places)
            elif isinstance(where, Scatter) and "at" in where.placing:
                batch.writes.append(("position", rows, given_places(self._state, where, each.kind)))
            else:
                scattered = True
            with blaming(each.path):
                batch.writes.extend(poses(self._state, self._model, where, each, rows))
        return SpawnBatch(*batch[:4], scattered, where.within, where.one_per_tile)

    def _create(self, batch: SpawnBatch, promised: Array | None) -> None:
        """Its rows must be reserved."""
        s, start, drawn = self._state, self._state.entities, None
        near, far = batch.within or (Vec(), Vec(s.width, s.height))
        s.last_id = batch.groups[0][1] - 1
        if s.blocks.size and batch.places:
            paths, given, kinds = zip(*batch.places, strict=True)
            walled = np.flatnonzero(in_walls(s, np.array([place[:2] for place in given]), np.array(kinds)))
            if len(walled):
                raise Invalid((paths[at], why_barred(s, *given[at][:2])) for at in walled[:MOST_PROBLEMS])
        writes = batch.writes
        with blaming(batch.path):
            if promised is not None:
                members, places = draw_places(s, batch, near, far, promised)
                writes = [*writes, ("position", (members, slice(2)), places)]
            if batch.one_per_tile:
                drawn = free_tiles(s, batch.kinds, near, far, s.position[rows_by_id(s), :2], "one_per_tile")
            elif batch.scattered and s.blocks.size:
                drawn = free_ground(s, batch.kinds, near, far)
        for kind, first, count in _runs(batch):
            s.last_id = first - 1
            scatter(s, kind, count, near.x, near.y, far.x, far.y)
        self._population.init_rows(start)
        if drawn is not None:
            s.position[start : s.entities, :2] = drawn
        for column, rows, values in writes:
            s.arrays[column][start : s.entities][rows] = values
        if any(column == "holder" for column, *_ in batch.writes):
            carry(s)

    def _resolve_references(self, plan: SpawnPlan) -> None:
        """Check that each entity that a value names exists. Founders may name one another in any order."""
        names = self._references
        for assignment in plan.assignments if names else ():
            named = [
                each
                for name in names & assignment.written.keys()
                for each in zip(assignment.paths, assignment.written[name], strict=True)
            ]
            named += (
                (assignment.paths[0], who)
                for name in names & assignment.drawn.keys()
                for who in assignment.drawn[name].options
            )
            for name in names & assignment.stored.keys():
                ids = assignment.stored[name]
                named += ((assignment.paths[0], int(who)) for who in (ids.min(), ids.max()))
            for where, who in named:
                if who != 0:
                    with blaming(where):
                        self._lookup.id_of(who)

    def _assign(self, plan: SpawnPlan) -> None:
        s, object_traits, writer = self._state, self._state.object_traits, self._writer
        written: dict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
        drawn: dict[tuple[str, Draw], list[int]] = defaultdict(list)
        names: dict[Any, frozenset[str]] = {}
        for assignment in plan.assignments:
            ids, columns = assignment.ids, assignment.written
            if keys := (*columns, *assignment.stored):
                if keys not in names:
                    names[keys] = frozenset(keys)
                    writer.reserve(keys)
                if isinstance(ids, range):
                    object_traits.note_written(ids, names[keys])
                else:
                    object_traits.written.update(dict.fromkeys(ids, names[keys]))
            if assignment.stored:
                rows = self._rows(ids)
                for name, numbers in assignment.stored.items():
                    writer.write(name, rows, numbers)
            for name, value in columns.items():
                whose, values = written[name]
                whose += ids
                values += value if len(value) == len(ids) else value * len(ids)
            for name, draw in assignment.drawn.items():
                if (name, draw) not in drawn:
                    writer.reserve(assignment.drawn)
                drawn[name, draw] += ids
            if assignment.missing or assignment.asked or (ids and ids[0] in object_traits.missing):
                for who in ids:
                    object_traits.note_given(who, [*keys, *assignment.drawn])
                    object_traits.note_open(who, assignment.missing, assignment.asked)
        for name, (whose, values) in written.items():
            writer.write(name, self._rows(whose), values)
        for (name, draw), whose in drawn.items():
            writer.write(name, self._rows(whose), draw.values(s.seed, s.tick, np.array(whose, np.int64)))

    def _rows(self, ids: Sequence[int]) -> Array:
        if not is_worth_compiling(len(ids), self._state.tick):
            return np.array([find_row(self._state, who) for who in ids], np.int64)
        rows = np.arange(ids.start, ids.stop) if isinstance(ids, range) else np.array(ids, np.int64)
        find_rows(self._state, rows)
        return rows
