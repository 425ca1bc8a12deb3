"""`world.senses`: a world's `SenseScape`, whose changes are commands and which keeps ticks whole."""

from numpy.typing import ArrayLike

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.core.vec import Vec
from animat.engine.engine import Engine
from animat.features.senses.commands import Stimulate
from animat.features.senses.plugin import SensesPlugin
from animat.model.stimulus import Stimulus
from animat.senses.scape import SenseScape
from animat.space.terrain import Terrain
from animat.world.guard import Guard


class WorldSenses(SenseScape):
    def __init__(self, engine: Engine, guard: Guard, terrain: Terrain) -> None:
        vars(self).update(vars(SensesPlugin.of(engine).scape), terrain=terrain)
        self._engine, self._guard = engine, guard

    def apply_stimuli(
        self,
        places: ArrayLike,
        stimulus: Stimulus,
        *,
        intensity: ArrayLike | None = None,
        maker: ArrayLike | None = None,
    ) -> None:
        with self._guard:
            self._engine.apply(Stimulate(places=places, stimulus=stimulus, intensity=intensity, maker=maker))

    def update(self) -> None:
        raise AnimatError("a world updates its own senses, once in each step")

    def stimuli_at(self, x: float, y: float) -> list[Stimulus]:
        with self._guard:
            return super().stimuli_at(x, y)

    def gradient(self, x: float, y: float, type: str, id: str) -> Vec:
        with self._guard:
            return super().gradient(x, y, type, id)

    def grid(self, type: str, id: str) -> Array:
        with self._guard:
            return super().grid(type, id)
