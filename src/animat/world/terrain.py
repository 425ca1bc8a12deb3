"""`world.terrain`."""

from collections.abc import Iterable, Mapping
from typing import Any

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.features.terrain.commands import SetLayers, SetTile
from animat.model.problems import validate
from animat.space.paths import Path
from animat.space.terrain import Terrain
from animat.world.guard import Guard


class WorldTerrain(Terrain):
    """A world's terrain. Reading it waits for a tick to end, and changing it is a command."""

    def __init__(self, engine: Engine, guard: Guard) -> None:
        super().__init__(engine.state)
        self._engine, self._guard = engine, guard

    def get(self, name: str) -> Array:
        with self._guard:
            return super().get(name)

    def tile(self, x: float, y: float) -> dict[str, Any]:
        with self._guard:
            return super().tile(x, y)

    def path(self, start: Iterable[float], goal: Iterable[float]) -> Path:
        with self._guard:
            return super().path(start, goal)

    def update(self, layers: Mapping[str, Any]) -> None:
        if not isinstance(layers, Mapping):
            raise AnimatError(f"update takes a dict from layers' names to values, got {layers!r:.60}")
        with self._guard:
            self._engine.apply(SetLayers(layers=dict(layers)))

    def set_tile(self, x: float, y: float, /, **values: Any) -> None:
        with self._guard:
            self._engine.apply(validate(SetTile, {"set_tile": (x, y), "to": values}))
