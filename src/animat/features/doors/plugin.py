"""Lays out a world's doors, and moves them."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.features.doors import patching, spec
from animat.features.doors.handles import WorkingDoors, open_door, shut_door
from animat.features.doors.keys import note_keys
from animat.features.doors.noticing import notice_doors
from animat.features.doors.spec import Cell, cell_of, laid_out
from animat.features.doors.swinging import (
    DoorColumns,
    is_door_open,
    put_door,
    set_moving,
    swing_doors,
    take_requests,
)
from animat.model.problems import Problem
from animat.model.values import Distribution, NumberSource
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.tiles import PATCH, Blocks
from animat.space.walkers import believes_open

MOST_TOLD = 3


@dataclass(frozen=True)
class Door:
    """One door as it is now. Its `state` is "open", "shut", "opening" or "shutting"."""

    name: str
    tiles: tuple[Cell, ...]
    state: str

    @property
    def is_open(self) -> bool:
        """Whether it can be passed, as it can until it has finished shutting."""
        return self.state in ("open", "shutting")


@dataclass
class MistakenDoors:
    """The doors that are not as a creature believes, each as it really is."""

    mistaken_doors: list[Door]

    def __str__(self) -> str:
        told = [
            f"the {door.name} at {door.tiles[0]} is {'shut' if door.is_open else 'open'}"
            for door in self.mistaken_doors[:MOST_TOLD]
        ]
        more = len(self.mistaken_doors) - len(told)
        return f"It wrongly believes that {' and that '.join(told)}" + (
            f", and {more} more." if more else "."
        )


def _usual(speed: NumberSource) -> float:
    is_range = speed.distribution is Distribution.UNIFORM
    return (speed.first + speed.second) / 2 if is_range else max(speed.first, 0)


class DoorsPlugin(Plugin):
    name = "doors"
    scenario_keys, template_keys = spec.DoorKeys, spec.OpenerKeys
    command_specs = spec.COMMANDS
    columns, members = DoorColumns, WorkingDoors
    actions = open_door, shut_door
    events = {"door": {"door": str, "state": str, "x": int, "y": int}}

    @classmethod
    def used_by(cls, model: Any) -> bool:
        return bool(model.scenario.doors) or any(
            isinstance(each.opens, list) and each.opens for each in model.specs
        )

    @classmethod
    def problems(cls, model: Any, behaviors: Mapping[str, Any]) -> Iterable[Problem]:
        return spec.problems(model)

    @classmethod
    def extend_schema(cls, deriver: Any) -> None:
        deriver.validators["_place_or_places"] = lambda places: {"anyOf": [places["items"], places]}
        deriver.validators["_name_or_place"] = lambda either: either

    @classmethod
    def configure(cls, s: DoorColumns, model: Any) -> None:
        doors, size, stop = laid_out(model), model.scenario.world.size, 0
        s.resize(
            door_slots=len(doors) + 1,
            door_words=len(doors) // 64 + 1,
            door_tile_slots=sum(len(cells) for _, cells in doors),
            door_rows=s.tiles_down,
            door_columns=s.tiles_across,
            door_patch_rows=-(-s.tiles_down // PATCH),
            door_patch_columns=-(-s.tiles_across // PATCH),
        )
        for door, (name, cells) in enumerate(doors, 1):
            given, frame, (x, y) = model.scenario.doors[name], s.door_frames[door], np.transpose(cells)
            frame.first, frame.stop = stop, (stop := stop + len(cells))
            frame.takes, frame.shuts_after = given.takes, given.shuts_after
            frame.blocks = Blocks.ALL - sum(Blocks[each.upper()] for each in {*given.lets_through})
            s.door_tiles[frame.first : frame.stop], s.tile_door[y, x] = cells, door
            bit = np.int64(1) << door % 64
            s.doors_in_patch[y // PATCH, x // PATCH, door // 64] |= bit
            s.open_at_first[door // 64] |= bit * given.open
            if given.key:
                s.doors_locked[door // 64] |= bit
                s.unlocks[s.is_a[:, model.templates[given.key]], door // 64] |= bit
        for place in (place for given in model.scenario.doors.values() for place in given.open_at):
            door = int(s.tile_door[cell_of(place, size)[::-1]])
            s.open_at_first[door // 64] |= np.int64(1) << door % 64
        takes = s.arrays["door_frames"]["takes"][1:]
        locked = {name for name, given in model.scenario.doors.items() if given.key}
        for kind, template in enumerate(model.specs):
            opens = locked.union(model.scenario.doors if template.opens is True else template.opens or ())
            may = [name in opens for name, _ in doors]
            s.door_toll[kind, 1:] = np.where(may, takes * _usual(template.speed), math.inf)

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state: DoorColumns = self.engine.state
        self._doors = dict(enumerate(laid_out(engine.model), 1))

    def start(self) -> None:
        s = self._state
        for door in self._doors:
            is_open, swing = bool(s.open_at_first[door // 64] >> door % 64 & 1), s.door_swings[door]
            swing.opening, swing.ajar = is_open, s.door_frames[door].takes * is_open
            put_door(s, door, is_open)

    def restore(self, stored: Any) -> None:
        s, slots = self._state, len(self._doors) + 1
        spare = ~((np.uint64(1) << np.uint64(slots % 64)) - np.uint64(1)) if slots % 64 else np.uint64(0)
        for bits in (s.doors_open[None], s.door_beliefs, s.keys_held):
            if (bits[:, -1].view(np.uint64) & spare).any():
                raise ValueError("it knows of doors that its scenario lacks")

    @classmethod
    def dimensions(cls, model: Any, behaviors: Any) -> dict[str, Any]:
        return patching.dimensions(model)

    @classmethod
    def patch(cls, patch: Patch, saved: None) -> dict[str, Any]:
        patching.carry(patch)
        return {}

    def prepare(self) -> None:
        for each in (set_moving, swing_doors):
            each.prepare(self._state)

    def systems(self) -> Iterator[System]:
        system = partial(System, "doors")
        if self._state.doors_locked.any():
            yield system(Stage.TIMELINE, kernel=note_keys, order=2)
        yield system(Stage.TIMELINE, kernel=notice_doors, rows="entities", order=3)
        # A tick can stop and be saved between turns, so requests don't wait for its end.
        for stage in (Stage.TIMELINE, Stage.REVIEW):
            yield system(stage, kernel=take_requests, when="doors_asked", order=4)
        yield system(Stage.ENVIRONMENT, self._announce, swing_doors, args=(1,), order=-1)

    def commands(self) -> Handlers:
        return {
            spec.OpenDoor: lambda command: self._work(command.open_door, opening=True),
            spec.ShutDoor: lambda command: self._work(command.shut_door, opening=False),
        }

    def numbers(self, which: str | Vec | None = None) -> list[int]:
        """All doors, those of a name, or the one at a place."""
        model = self.engine.model
        if isinstance(which, Vec) and not model.scenario.world.outside(which):
            found = [int(self._state.tile_door[cell_of(which, model.scenario.world.size)[::-1]])]
        else:
            found = [door for door, (name, _) in self._doors.items() if which is None or which == name]
        if which is not None and not any(found):
            raise AnimatError(spec.fault_in(which, model))
        return found

    def describe(self, door: int) -> Door:
        name, cells = self._doors[door]
        states = ("shutting", "open") if is_door_open(self._state, door) else ("shut", "opening")
        return Door(name, tuple(cells), states[int(self._state.door_swings[door].opening)])

    def _work(self, which: str | Vec, *, opening: bool) -> None:
        for door in self.numbers(which):
            set_moving(self._state, door, opening, NOBODY)
        if swing_doors(self._state, 0):
            self._announce()

    def _announce(self) -> None:
        s = self._state
        for door in np.flatnonzero(s.door_swung).tolist():
            (name, ((x, y), *_)), is_open = self._doors[door], is_door_open(s, door)
            row = living_row(s, int(s.door_swings[door].mover))
            text = f"{'opens' if is_open else 'shuts'} the {name} at ({x}, {y})"
            data = {"door": name, "state": "open" if is_open else "shut", "x": x, "y": y}
            self.engine.journal.add("door", None if row == NO_ROW else int(row), text, data)
        s.door_swung[:] = False

    def explain(self, row: int) -> MistakenDoors | None:
        s = self._state
        if not self.engine.model.specs[s.kind[row]].is_creature:
            return None
        wrong = [door for door in self._doors if believes_open(s, row, door) != is_door_open(s, door)]
        return MistakenDoors([*map(self.describe, wrong)]) if wrong else None

    def export(self, scenario: dict[str, Any], gone: set[str]) -> None:
        doors = [self.describe(door) for door in self._doors]
        scenario["doors"] = {
            name: given | {"open": False, "open_at": []} for name, given in scenario["doors"].items()
        }
        for door in doors:
            if door.is_open:
                scenario["doors"][door.name]["open_at"].append([*door.tiles[0]])
