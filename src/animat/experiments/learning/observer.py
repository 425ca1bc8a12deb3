"""Lays out and names the numbers of an observation, and has them filled in."""

from collections.abc import Sequence
from functools import partial
from typing import cast

import numpy as np

from animat.core.columns import Array
from animat.core.entities import NO_ROW
from animat.engine.engine import Engine
from animat.engine.state import State
from animat.knowledge.observation import UNWATCHED, ObservedColumns, observe
from animat.model.model import Model
from animat.space.index import refresh_index
from animat.space.survey import STEP_X, STEP_Y


def _compass_word(x: int, y: int) -> str:
    return ("", "south", "north")[y] + ("", "east", "west")[x]


COMPASS = {_compass_word(x, y): (x, y) for x, y in zip(STEP_X.tolist(), STEP_Y.tolist(), strict=True)}


def members(model: Model, templates: Sequence[str]) -> list[str]:
    """These templates and all that extend them."""
    wanted = {model.templates[name] for name in templates}
    return [name for name in model.templates if wanted.intersection(model.lineage(name))]


def concrete(model: Model) -> list[str]:
    """Every template but those that are only there to be extended."""
    extended = {spec.extends for spec in model.specs}
    used = {group.template for group in model.scenario.population.values()}
    used |= {(entry.model_extra or {}).get("spawn", "") for entry in model.scenario.timeline}
    return [name for name in model.templates if name in used or name not in extended]


class ObservationBuilder:
    """All learners share one layout, with zeros for a need or a sense that a template lacks."""

    def __init__(self, model: Model, learners: Sequence[str], sees: Sequence[str], nearest: int) -> None:
        specs = [model.scenario.templates[name] for name in learners]
        self.needs = [name for name in model.needs if any(name in spec.needs for spec in specs)]
        noticed = {name for spec in specs for name in (*spec.senses.hears, *spec.senses.smells)}
        stimuli = [name for name in model.stimuli if name in noticed]
        self.sees, self._nearest = list(sees), nearest
        self.names = [f"need {name}" for name in self.needs] + ["heading x", "heading y"]
        self.names += [f"wall {way}" for way in COMPASS]
        self.names += [f"{name} {part}" for name in stimuli for part in ("strength", "x", "y")]
        self._needs = np.array([model.needs[name] for name in self.needs], np.int64)
        self._common = [all(name in spec.needs for spec in specs) for name in model.needs]
        self._stimuli = np.array([model.stimuli[name] for name in stimuli], np.int64)
        self._group_of = np.array([self._group(model, name) for name in model.templates], np.int64)
        groups = [self._add_group(model, group) for group in range(len(sees))]
        self._groups = np.array(groups, np.int64).reshape(len(sees), 3)

    def _group(self, model: Model, template: str) -> int:
        """That of the template itself, or else of its nearest ancestor that has one."""
        line = (model.templates.order[kind] for kind in model.lineage(template))
        return next((self.sees.index(name) for name in line if name in self.sees), UNWATCHED)

    def _add_group(self, model: Model, group: int) -> tuple[int, bool, bool]:
        specs = [model.specs[kind] for kind in np.flatnonzero(self._group_of == group)]
        moves = any(spec.is_creature for spec in specs)
        runs_out = any(spec.provision and not (spec.food and spec.is_creature) for spec in specs)
        parts = ["seen", "in reach", "x", "y", *["velocity x", "velocity y"] * moves, *["empty"] * runs_out]
        start = len(self.names)
        self.names += [f"{self.sees[group]} {k + 1} {part}" for k in range(self._nearest) for part in parts]
        return start, moves, runs_out

    def observe(self, engine: Engine, rows: Array, lines: Array, count: int) -> tuple[Array, Array]:
        """`count` observations and their targets: those of `rows` at `lines`, and zeros elsewhere."""
        s, workers = engine.state, engine.workers
        line_of = np.full(s.entities, NO_ROW, np.int64)
        line_of[rows] = lines
        observations = np.zeros((count, len(self.names)), np.float32)
        targets = np.zeros((count, len(self.sees)), np.int64)
        layers = int(np.bitwise_or.reduce(s.layers_of[self._group_of != UNWATCHED]))
        # The spare groups keep threads off each other's cache lines.
        scratch = np.empty((workers.threads, len(self.sees) + 16, self._nearest), np.int64)
        refresh_index(s)
        layout = self._needs, self._stimuli, layers, self._group_of, self._groups
        workers.share(
            partial(observe, cast(ObservedColumns, s), *layout, scratch, line_of, observations, targets),
            s.entities - s.dead,
        )
        return observations, targets

    def needs_in(self, observations: Array, s: State, rows: Array, lines: Array) -> Array:
        """A row for each need, with NaN for the living who lack it."""
        levels = observations[:, : len(self.needs)].T.astype(np.float64)
        for level, need in zip(levels, self._needs, strict=True):
            if not self._common[need]:
                level[lines[~s.has_need[:, need].take(s.kind.take(rows))]] = np.nan
        return levels
