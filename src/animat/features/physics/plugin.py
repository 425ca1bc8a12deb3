"""The steps of bodies that a game moves are worked out as usual, and then taken back."""

from collections.abc import Iterator

import numpy as np

from animat.body.actions import Verb
from animat.body.motion import Motion
from animat.core.columns import Array, Role, column
from animat.core.entities import NO_ROW, find_rows
from animat.model.model import Model
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System


class PhysicsColumns(Motion):
    has_external_physics = column(np.bool_, "templates", doc="the game takes its steps", role=Role.MODEL)


class Physics(Plugin):
    name, columns = "physics", PhysicsColumns

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(spec.physics == "external" for spec in model.specs)

    @classmethod
    def configure(cls, s: PhysicsColumns, model: Model) -> None:
        s.resize(wish_axes=3)
        s.has_external_physics[:] = [spec.physics == "external" for spec in model.specs]

    def systems(self) -> Iterator[System]:
        yield System("moving", Stage.TIMELINE, self._forget, order=3)
        yield System("moving", Stage.MOVE, self._note_places, when="acting", order=-2)
        yield System("moving", Stage.PURSUE, self._take_back_steps, when="acting", order=2)

    def _forget(self) -> None:
        s = self.engine.state
        s.wish[: s.entities] = 0

    def _note_places(self) -> None:
        s = self.engine.state
        rows = np.flatnonzero(s.has_external_physics.take(s.kind[: s.entities]))
        self._before = rows, s.position.take(rows, axis=0)

    def _take_back_steps(self) -> None:
        s, (rows, before) = self.engine.state, self._before
        steps = s.position.take(rows, axis=0) - before
        if s.wraps:
            extent = np.array([s.width, s.height])
            steps[:, :2] -= extent * np.round(steps[:, :2] / extent)
        s.wish[rows] += steps
        s.position[rows] = before


def courses(s: Motion, rows: Array) -> tuple[Array, Array]:
    """Each one's step, and where it is bound: a destination, a target's place or that step's end."""
    steps = s.velocity.take(rows, axis=0)
    goals, verbs = s.position.take(rows, axis=0), s.verb.take(rows)
    if isinstance(s, PhysicsColumns):
        held = s.has_external_physics.take(s.kind.take(rows))[:, None]
        steps = np.where(held, s.wish.take(rows, axis=0), steps)
        goals += steps * held
    goals = np.where((verbs == Verb.GO_TO.value)[:, None], s.destination.take(rows, axis=0), goals)
    chasers = np.flatnonzero((verbs == Verb.FOLLOW.value) | (verbs == Verb.EAT.value))
    targets = s.target.take(rows[chasers])
    find_rows(s, targets)
    goals[chasers[targets != NO_ROW]] = s.position[targets[targets != NO_ROW]]
    return steps, goals
