"""The steps of bodies that a game moves are only wished for, and handed to the game."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.body.actions import Verb
from animat.body.motion import ONTO_TILE, Motion, Mover
from animat.core.columns import Array, column
from animat.core.entities import NO_ROW, find_rows
from animat.core.jit import compiled, kernel
from animat.core.vec import Vec, read, write
from animat.model.model import Model
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.bounds import confine
from animat.space.lines import walkable


class PhysicsColumns(Motion):
    wanted_step = column(np.float64, "entities", 3, doc="how the last tick would have moved it")


@kernel
def forget_steps(s: PhysicsColumns) -> None:
    for row in range(s.entities):
        write(s.wanted_step, row, Vec())


@compiled
def _clear_part(s: PhysicsColumns, row: int, step: Vec) -> Vec:
    """A slide or a push can bend a step around a wall, but a game takes it in a straight line."""
    here = read(s.position, row)
    for share in (1.0, 0.5, 0.25, 0.125):
        for flat in (Vec(step.x, step.y), Vec(step.x, 0.0), Vec(0.0, step.y)):
            if flat and walkable(s, here, confine(s, here + flat * share), s.mobility[s.kind[row]]):
                return flat * share + Vec(0.0, 0.0, step.z)
    return Vec(0.0, 0.0, step.z)


@kernel
def collect_wishes(s: PhysicsColumns) -> None:
    for row in range(s.entities):
        if s.mover[s.kind[row]] == Mover.GAME and read(s.wish, row):
            step = read(s.wanted_step, row) + read(s.wish, row)
            is_hop = s.intent_verb[row] == Verb.MOVE and s.intent_target[row] == ONTO_TILE
            write(s.wanted_step, row, step if is_hop or not s.blocks.shape[0] else _clear_part(s, row, step))
            write(s.wish, row, Vec())


class Physics(Plugin):
    name, columns = "physics", PhysicsColumns

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(spec.physics == "external" for spec in model.specs)

    @classmethod
    def configure(cls, s: PhysicsColumns, model: Model) -> None:
        s.resize(wish_axes=3)
        s.mover[[spec.physics == "external" for spec in model.specs]] = Mover.GAME

    @classmethod
    def patch(cls, patch: Any, saved: None) -> None:
        """The steps that were wanted mean nothing once the engine moves everyone."""

    def systems(self) -> Iterator[System]:
        yield System("moving", Stage.TIMELINE, kernel=forget_steps, order=3)
        yield System("moving", Stage.BREED, kernel=collect_wishes, order=-1)


def courses(s: Motion, rows: Array) -> tuple[Array, Array]:
    """Each one's step, and where it is bound: a destination, a target's place or that step's end."""
    steps = s.velocity.take(rows, axis=0)
    goals, verbs = s.position.take(rows, axis=0), s.verb.take(rows)
    if isinstance(s, PhysicsColumns):
        held = s.mover.take(s.kind.take(rows))[:, None] == Mover.GAME.value
        steps = np.where(held, s.wanted_step.take(rows, axis=0), steps)
        goals += steps * held
    goals = np.where((verbs == Verb.GO_TO.value)[:, None], s.destination.take(rows, axis=0), goals)
    chasers = np.flatnonzero((verbs == Verb.FOLLOW.value) | (verbs == Verb.EAT.value))
    targets = s.target.take(rows[chasers])
    find_rows(s, targets)
    goals[chasers[targets != NO_ROW]] = s.position[targets[targets != NO_ROW]]
    return steps, goals
