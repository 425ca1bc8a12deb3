"""Bodies that a game moves by its own physics. Their steps are worked out as ever, then taken back."""

from collections.abc import Iterator

import numpy as np

from animat.body.actions import Verb
from animat.body.motion import Motion
from animat.core.columns import Array, column
from animat.core.entities import NO_ROW, find_rows
from animat.model.model import Model
from animat.runtime.schedule import Stage, System


class Steered(Motion):
    wanted_step = column(np.float64, "entities", "steered_axes", doc="how the last tick would have moved it")


class Physics:
    def __init__(self, state: Steered, model: Model) -> None:
        self._state = state
        self.external = np.array([spec.physics == "external" for spec in model.specs], np.bool_)
        self.in_use = bool(self.external.any())
        state.resize(steered_axes=3 * self.in_use)

    def systems(self) -> Iterator[System]:
        if self.in_use:
            yield System("moving", Stage.TIMELINE, self._forget, order=3)
            yield System("moving", Stage.MOVE, self._note_places, when="acting", order=-2)
            yield System("moving", Stage.PURSUE, self._take_back_steps, when="acting", order=2)

    def _forget(self) -> None:
        self._state.wanted_step[: self._state.entities] = 0

    def _note_places(self) -> None:
        s = self._state
        rows = np.flatnonzero(self.external.take(s.kind[: s.entities]))
        self._before = rows, s.position.take(rows, axis=0)

    def _take_back_steps(self) -> None:
        s, (rows, before) = self._state, self._before
        steps = s.position.take(rows, axis=0) - before
        if s.wraps:
            extent = np.array([s.width, s.height])
            steps[:, :2] -= extent * np.round(steps[:, :2] / extent)
        s.wanted_step[rows] += steps
        s.position[rows] = before

    def courses(self, rows: Array) -> tuple[Array, Array]:
        """Each one's step, and where it is bound: a destination, a target's place or that step's end."""
        s = self._state
        steps = s.velocity.take(rows, axis=0)
        goals, verbs = s.position.take(rows, axis=0), s.verb.take(rows)
        if self.in_use:
            held = self.external.take(s.kind.take(rows))[:, None]
            steps = np.where(held, s.wanted_step.take(rows, axis=0), steps)
            goals += steps * held
        goals = np.where((verbs == Verb.GO_TO.value)[:, None], s.destination.take(rows, axis=0), goals)
        chasers = np.flatnonzero((verbs == Verb.FOLLOW.value) | (verbs == Verb.EAT.value))
        targets = s.target.take(rows[chasers])
        find_rows(s, targets)
        goals[chasers[targets != NO_ROW]] = s.position[targets[targets != NO_ROW]]
        return steps, goals
