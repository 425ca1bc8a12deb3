"""The whole world as one array of a fixed shape, for a centralized critic."""

import math
from collections.abc import Sequence

import numpy as np

from animat.core.columns import Array
from animat.core.entities import rows_by_id
from animat.engine.figures import Posture
from animat.engine.numbers import values
from animat.experiments.learning.observer import concrete
from animat.world.world import World

MOST_CELLS = 256  # along one side


class Overview:
    """A map, [y, x, channel]. Each number is a sum over a cell: one tile or, in a large world, a square."""

    def __init__(self, world: World, needs: Sequence[str]) -> None:
        model, tiles = world._engine.model, world.terrain.shape
        self._needs, self._templates = list(needs), concrete(model)
        self._foods = [name for name in self._templates if model.scenario.templates[name].provision]
        self.names = [
            "wall",
            *(f"{name} count" for name in self._templates),
            *(f"{name} empty" for name in self._foods),
            *(f"need {name}" for name in needs),
            *(f"{name} level" for name in model.stimuli),
        ]
        self._side = math.ceil(max(tiles) / MOST_CELLS)
        self.shape = math.ceil(tiles[0] / self._side), math.ceil(tiles[1] / self._side), len(self.names)

    def read(self, world: World, is_learner: Array) -> Array:
        """`is_learner` has a flag for each template."""
        engine, (down, across, _) = world._engine, self.shape
        s, kinds = engine.state, engine.model.templates
        figures = world.scenery.figures()
        cells, bare = self._cells(figures.positions), figures.postures == Posture.EMPTY
        rows = rows_by_id(s)
        rows = rows[is_learner[s.kind[rows]]]
        homes = self._cells(s.position[rows])

        def total(where: Array, weights: Array | None = None) -> Array:
            return np.bincount(where, weights, down * across).reshape(down, across)

        channels = [
            self._pooled(world.terrain.get("blocks_feet")) if s.blocks.size else np.zeros((down, across)),
            *(total(cells[figures.kinds == kinds[name]]) for name in self._templates),
            *(total(cells[bare & (figures.kinds == kinds[name])]) for name in self._foods),
            *(total(homes, np.nan_to_num(values(s, engine.lookup, rows, name))) for name in self._needs),
            *(self._pooled(world.senses.grid(each.type, name)) for name, each in world.stimuli.items()),
        ]
        return np.stack(channels, axis=-1, dtype=np.float32)

    def _cells(self, positions: Array) -> Array:
        x, y = (positions[:, :2] // self._side).astype(np.int64).T
        return np.ravel_multi_index((y, x), self.shape[:2], mode="clip")

    def _pooled(self, tiles: Array) -> Array:
        for axis in (0, 1):
            tiles = np.add.reduceat(tiles, np.arange(0, tiles.shape[axis], self._side), axis, np.float32)
        return tiles
