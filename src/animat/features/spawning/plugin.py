"""Turns the commands that spawn, set and initialize into plans."""

from collections.abc import Callable, Iterator
from typing import Any

from pydantic import Field

from animat.behaviors.effects import spawn_now
from animat.behaviors.newcomers import plan_one
from animat.body.containers import index_contents
from animat.core.entities import NO_ROW
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.numbers import value_of
from animat.engine.patching.patch import Patch
from animat.features.spawning.spaceless import spread_newcomers
from animat.features.spawning.spawner import Spawner
from animat.features.turns.system import add_built_in_template
from animat.model import commands as c
from animat.model.data import encode
from animat.model.domains import DATA
from animat.model.starts.batches import Assignment
from animat.model.starts.initializers import InitializerSpec
from animat.model.starts.plan import SpawnPlan
from animat.model.values import Name, Spec, Ticks
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System


class FounderKeys(Spec):
    founder_ids: dict[Name, Ticks] | None = Field(
        None, description="Written by a patch: the ids that the population's names have in the saved world."
    )


class Spawning(Plugin):
    name = "spawning"
    always = True
    scenario_keys = FounderKeys

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state, self._lookup, self._model = engine.state, engine.lookup, engine.model
        self._object_traits, self.spawner = (
            engine.state.object_traits,
            Spawner(engine.state, engine.lookup, engine.population),
        )
        # Each may refuse a plan before it is carried out.
        self.checks: list[Callable[[SpawnPlan], None]] = []
        engine.state.spawn_by_plan = self._spawn_for_live_code

    def start(self) -> None:
        self.spawner.carry_out(self._model.founding, founding=True)

    def prepare(self) -> None:
        vars(self._model).pop("founding", None)  # it can be large

    def systems(self) -> Iterator[System]:
        if not self._model.scenario.world.has_space:
            yield System("births", Stage.CLOSE, kernel=spread_newcomers)
        objects = self._object_traits
        yield System(
            "interactions", Stage.BREED, self.adopt_drafts, idle=lambda: not objects.values, order=-1
        )

    def commands(self) -> Handlers:
        return {c.Spawn: self._apply, c.Initialize: self._apply, c.Set: self._set}

    def _set(self, command: c.Set) -> None:
        row = self._lookup.living_row(command.who)
        values, blank = self._model.rules.check_values(self._state.kind.item(row), command.set)
        if blank:
            raise AnimatError(f"{min(blank)}: expected a value, got None")
        self._forget_freed_rows()
        self.spawner.set_values(row, values)

    def _apply(self, command: c.Spawn | c.Initialize) -> None:
        if type(command) is c.Spawn and self.spawner.spawn_unplanned(command):
            return
        if isinstance(command, c.Spawn):
            add_built_in_template(self.engine, command)
        self._forget_freed_rows()
        self.spawner.carry_out(self.plan(command))

    def _spawn_for_live_code(self, kind: int, place: Vec) -> int:
        """Make it as any other newcomer is made, and then give it its values and contents."""
        s, plan = self._state, plan_one(self.spawner.plan(), self._model.templates.order[kind])
        if (row := spawn_now(s, kind, *place[:])) != NO_ROW:
            del plan.entries[0]
            self.spawner.carry_out(plan)
            if plan.entries:
                index_contents(s)
        return row

    def plan(self, command: c.Spawn | c.Initialize) -> SpawnPlan:
        plan = self.spawner.plan(unfinished=isinstance(command, c.Spawn) and command.state == "creation")
        match command:
            case c.Spawn():
                for _, cause in self._model.placement_problems(command, command.name):
                    raise AnimatError(cause)
                plan.add(command.spawn, command, command.name)
            case c.Initialize():
                specs = command.initialize
                if command.trait is not None:
                    specs = tuple(InitializerSpec(traits={command.trait: spec}) for spec in specs)
                self.initialize(plan, self._lookup.living_row(command.who), specs, {})
        for check in self.checks:
            check(plan)
        return plan

    def accepts(self, template: str) -> bool:
        try:
            self.plan(c.Spawn(spawn=template))
        except AnimatError:
            return False
        return True

    def write(self, plan: SpawnPlan, row: int, written: dict[str, Any]) -> None:
        who = int(self._state.id[row])
        values = {name: [value] for name, value in written.items()}
        plan.assignments.append(Assignment(int(self._state.kind[row]), range(who, who + 1), [()], values))

    def initialize(
        self, plan: SpawnPlan, row: int, specs: tuple[InitializerSpec, ...], written: dict[str, Any]
    ) -> None:
        it = self.spawner.holder(row)
        known = {
            name: value_of(self._state, self._lookup, row, name)
            for name in self._object_traits.explicit(it.id)
        }
        plan.initialize(it, specs, known, written)

    def adopt_drafts(self) -> list[AnimatError]:
        """Keep what uncompiled behaviors made of their text and collections."""
        self._forget_freed_rows()
        tick = self._state.tick
        return [
            AnimatError(f"on tick {tick}, a behavior spoiled a trait of {self._lookup.label(who)}: {cause}")
            for who, cause in sorted(self._object_traits.adopt_drafts())
        ]

    def digested(self) -> dict[str, Any]:
        """Names, and the traits that are not numbers."""
        s, objects = self._state, self._object_traits
        if objects.values:
            objects.keep_only(s.id[: s.entities].tolist())
        values = {
            name: [[who, encode(value)] for who, value in sorted(held.items())]
            for name, held in objects.values.items()
            if held
        }
        return {"names": self._lookup.ids, "values": values}

    def save(self, strict: bool = True) -> dict[str, Any]:
        """Also which traits were given explicitly."""
        s, objects = self._state, self._object_traits
        if objects.written or objects.written_for_groups:
            objects.keep_only(s.id[: s.entities].tolist())
        written = [[ids.start, ids.stop, sorted(names)] for ids, names in objects.written_for_groups]
        written += [[who, who + 1, sorted(names)] for who, names in sorted(objects.written.items())]
        return self.digested() | {"written": written}

    def restore(self, stored: dict[str, Any]) -> None:
        s, lookup, objects = self._state, self._lookup, self._object_traits
        for name, who in stored["names"].items():
            lookup.set_name(name, lookup.id_of(int(who)))
        for start, stop, names in stored.get("written", ()):
            objects.note_written(range(start, stop), frozenset(map(str, names)))
        for name, info in self._model.traits.items():
            if info.type in DATA:
                domain, rows = self._model.domain(min(info.holders), name)[1], slice(s.entities)
                held = {who: domain.check(value) for who, value in stored.get("values", {}).get(name, ())}
                for who, kind in zip(s.id[rows].tolist(), s.kind[rows].tolist(), strict=True):
                    if kind in info.holders and who in held:
                        objects.values[name][who] = held[who]

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any]) -> dict[str, Any]:
        if patch.is_same and not patch.renames("traits"):
            return saved
        old, new = patch.old.traits, patch.new.traits
        values = {
            now: held
            for name, held in saved.get("values", {}).items()
            if (now := patch.renamed("traits", name)) in new and new[now].type is old[name].type
        }
        written = [
            [start, stop, [*filter(None, (patch.trait_of(start, stop, name) for name in names))]]
            for start, stop, names in saved.get("written", ())
        ]
        return {"names": saved["names"], "values": values, "written": written}

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        scenario.pop("founder_ids", None)

    def _forget_freed_rows(self) -> None:
        s, object_traits = self._state, self._object_traits
        if (
            max(
                len(object_traits.written),
                len(object_traits.written_for_groups),
                *map(len, object_traits.values.values()),
            )
            > 2 * s.entities
        ):
            object_traits.keep_only(s.id[: s.entities].tolist())
