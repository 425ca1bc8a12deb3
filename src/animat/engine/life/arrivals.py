"""Carries out a plan: creates its entities, many at a time, and gives them their values."""

from collections import defaultdict
from collections.abc import Callable
from itertools import groupby
from typing import Any, cast

import numpy as np

from animat.body.containers import carry, contents_of
from animat.core.columns import Array
from animat.core.entities import NO_ROW, find_rows, row_of
from animat.core.vec import Vec
from animat.engine.ground import in_walls
from animat.engine.life.population import Population
from animat.engine.numbers import Writer
from animat.engine.state import State
from animat.model.domains import TraitType
from animat.model.problems import Invalid, Path, blaming
from animat.model.roster import Roster
from animat.model.sampler import is_worth_compiling
from animat.model.starts.batches import Sheet, SpawnBatch
from animat.model.starts.casting import MOST_PROBLEMS, Arrival, Fill, Holder, Plan
from animat.model.starts.rules import Draw
from animat.senses.sight import size_cells
from animat.space.bounds import confine
from animat.space.places import holder_of


def _is_simple(arrival: Arrival | SpawnBatch) -> bool:
    """Whether it can be placed along with its neighbors in the plan."""
    if isinstance(arrival, SpawnBatch):
        return False
    where = arrival.placement
    return where is None or (
        len(arrival.ids) == 1 and not (where.within or where.one_per_tile or where.places)
    )


class Arrivals:
    def __init__(self, state: State, roster: Roster, population: Population) -> None:
        self._state, self._roster, self._population = state, roster, population
        self._model = roster.model

    def plan(self, *, unfinished: bool = False) -> Plan:
        s, roster = self._state, self._roster

        def find(who: str | int) -> Holder | None:
            known = not isinstance(who, str) or who in roster.ids
            return self.holder(roster.row(who)) if known and roster.lives(who) else None

        return Plan(self._model, s.seed, s.tick, s.last_id, find, unfinished)

    def holder(self, row: int) -> Holder:
        """An entity that exists, as a plan sees it."""
        s, above = self._state, None
        chain = [row]
        while (outer := holder_of(s, chain[-1])) != NO_ROW:
            chain.append(outer)
        for each in chain[:0:-1]:
            above = Holder(int(s.id[each]), int(s.kind[each]), None, above)
        load = int(s.bulk[s.kind[contents_of(s, row)]].sum()) if s.capacity[s.kind[row]] else 0
        return Holder(int(s.id[row]), int(s.kind[row]), self._roster.names.get(int(s.id[row])), above, load)

    def carry_out(
        self, plan: Plan, *, founding: bool = False, closing: tuple[int, str] | None = None
    ) -> None:
        """If it is refused nothing has changed, unless it is the plan of a world that is being founded."""
        if not founding:
            self._resolve_references(plan)
        newcomers = [0] * len(self._model.specs)
        for each in plan.arrivals:
            if isinstance(each, Arrival):
                newcomers[each.kind] += each.ids.stop - each.ids.start
            for sheet in each.sheets if isinstance(each, SpawnBatch) else ():
                newcomers[sheet.kind] += len(sheet.ids)
        with blaming(("population",) if founding else ()):
            if plan.arrivals or founding:
                self._population.make_room(np.array(newcomers, np.int64))
        for simple, group in groupby(plan.arrivals, _is_simple):
            run = list(group)
            if simple and (len(run) > 1 or cast(Arrival, run[0]).holder):
                self._create(cast(list[Arrival], run))
                continue
            for arrival in run:
                if isinstance(arrival, SpawnBatch):
                    self._enroll(arrival)
                    continue
                assert arrival.placement is not None
                self._state.last_id = arrival.ids.start - 1
                with blaming(arrival.path):
                    self._population.spawn(arrival.kind, arrival.placement)
        if self._state.tick == 0 and (plan.arrivals or founding):
            # So that it is all one whether a file lists the first entities or code spawns them.
            size_cells(self._state, self._model, self._state.living.tolist())
        for name, it in plan.named.items():
            self._roster.christen(name, it.id)
        if founding:
            self._resolve_references(plan)
        if closing:
            self._state.ledger.close(*closing)
        if plan.fills:
            self._fill(plan)

    def _enroll(self, run: SpawnBatch) -> None:
        self._embody(run, lambda at: ("population", run.keys[at]), loose=bool(np.isnan(run.places).any()))

    def _embody(self, run: SpawnBatch, path_of: Callable[[int], Path], *, loose: bool) -> None:
        """Create entities at their places. If any is `loose`, those without one go on free ground."""
        s, start = self._state, self._state.entities
        placed = np.flatnonzero(~np.isnan(run.places[:, 0]))
        places = run.places[placed]
        if len(walled := np.flatnonzero(in_walls(s, places))[:MOST_PROBLEMS]):
            raise Invalid(
                (path_of(placed[at]), "({:g}, {:g}) is in a wall".format(*places[at])) for at in walled
            )
        with blaming(path_of(0)):
            self._population.spawn_mixed(run.kinds, run.ids, on_free_ground=loose)
        s.position[start + placed] = places
        for at in np.flatnonzero(~np.isnan(run.facings)).tolist():
            s.heading[start + at] = Vec(1).rotated(float(run.facings[at]))[:2]

    def _create(self, run: list[Arrival]) -> None:
        s, start = self._state, self._state.entities
        counts = [len(each.ids) for each in run]
        owners = np.repeat(np.arange(len(run)), counts)
        spots = np.full((len(run), 4), np.nan)
        for at, each in enumerate(run):
            if (where := each.placement) and where.at is not None:
                spots[at, :3] = (confine(s, where.at) if s.wraps else where.at)[:]
            if where and where.facing is not None:
                spots[at, 3] = where.facing
        ids = np.concatenate([np.arange(each.ids.start, each.ids.stop) for each in run])
        kinds = np.array([each.kind for each in run])[owners]
        self._embody(
            SpawnBatch([], ids, kinds, spots[owners, :3], spots[owners, 3], []),
            lambda at: run[owners[at] if at else 0].path,
            loose=any(each.placement and each.placement.at is None for each in run),
        )
        if any(each.holder for each in run):
            s.holder[start : s.entities, 0] = np.repeat([each.holder for each in run], counts)
            carry(s)

    def _resolve_references(self, plan: Plan) -> None:
        """Check that each entity that a value names exists. Founders may name one another in any order."""
        names = {name for name, info in self._model.traits.items() if info.type is TraitType.ENTITY}
        for fill in plan.fills if names else ():
            drawn = [each for name in names & fill.drawn.keys() for each in fill.drawn[name].options]
            if isinstance(fill, Fill):
                named = [(fill.path, fill.written[name]) for name in names & fill.written.keys()]
            else:
                paths = [("population", key) for key in fill.keys]
                named = [
                    each
                    for name in names & fill.columns.keys()
                    for each in zip(paths, fill.columns[name], strict=True)
                ]
            path = fill.path if isinstance(fill, Fill) else paths[0]
            for where, who in (*named, *((path, each) for each in drawn)):
                if who != 0:
                    with blaming(where):
                        self._roster.id_of(who)

    def _fill(self, plan: Plan) -> None:
        s, ledger, writer = self._state, self._state.ledger, Writer(self._state, self._roster)
        written: dict[str, tuple[list[int], list[Any]]] = defaultdict(lambda: ([], []))
        drawn: dict[tuple[str, Draw], list[int]] = defaultdict(list)
        names: dict[Any, frozenset[str]] = {}
        for fill in plan.fills:
            ids = fill.ids
            columns = fill.columns if isinstance(fill, Sheet) else fill.written
            if columns:
                keys = tuple(columns)
                if keys not in names:
                    names[keys] = frozenset(keys)
                    writer.reserve(keys)
                if isinstance(ids, range):
                    ledger.note_written(ids, names[keys])
                else:
                    ledger.written.update(dict.fromkeys(ids, names[keys]))
            for name, value in columns.items():
                whose, values = written[name]
                whose += ids
                values += value if isinstance(fill, Sheet) else [value] * len(ids)
            for name, draw in fill.drawn.items():
                if (name, draw) not in drawn:
                    writer.reserve(fill.drawn)
                drawn[name, draw] += ids
            if isinstance(fill, Fill) and (fill.missing or fill.asked or fill.ids.start in ledger.missing):
                for who in ids:
                    ledger.note_given(who, [*fill.written, *fill.drawn])
                    ledger.note_open(who, fill.missing, fill.asked)
        for name, (whose, values) in written.items():
            writer.write(name, self._rows(whose), values)
        for (name, draw), whose in drawn.items():
            writer.write(name, self._rows(whose), draw.values(s.seed, s.tick, np.array(whose, np.int64)))

    def _rows(self, ids: list[int]) -> Array:
        if not is_worth_compiling(len(ids), self._state.tick):
            return np.array([row_of(self._state, who) for who in ids], np.int64)
        rows = np.array(ids, np.int64)
        find_rows(self._state, rows)
        return rows
