"""The steps of bodies that a game moves are only wished for, and handed to the game."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from animat.body.actions import Verb
from animat.body.motion import Motion, Mover
from animat.core.columns import Array, column
from animat.core.entities import NO_ROW, find_rows
from animat.core.jit import kernel
from animat.core.vec import Vec, read, write
from animat.model.model import Model
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System


class PhysicsColumns(Motion):
    wanted_step = column(np.float64, "entities", 3, doc="how the last tick would have moved it")


@kernel
def forget_steps(s: PhysicsColumns) -> None:
    for row in range(s.entities):
        write(s.wanted_step, row, Vec())


@kernel
def collect_wishes(s: PhysicsColumns) -> None:
    for row in range(s.entities):
        if s.mover[s.kind[row]] == Mover.GAME:
            write(s.wanted_step, row, read(s.wanted_step, row) + read(s.wish, row))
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
