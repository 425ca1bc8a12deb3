"""Lays and changes a world's terrain, and plans steps across it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from animat.body.collision import draw_free_places, plan_steps
from animat.body.containers import carry
from animat.core.columns import Array
from animat.core.entities import NOBODY, rows_by_id
from animat.core.errors import AnimatError, unknown
from animat.core.jit import Kernel
from animat.core.random import tie_key
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.features.exclusive.placing import move_to_vacancies
from animat.features.terrain import patching
from animat.features.terrain.commands import SetLayers, SetTile
from animat.features.terrain.first import draw_layers, packed
from animat.features.terrain.mobility import LAYER, GroundKeys, Mobilities
from animat.model.problems import Invalid
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Actors, Stage, System
from animat.space import tails
from animat.space.layers import BLOCKING, as_array
from animat.space.places import touch_all
from animat.space.router import KERNELS, Router
from animat.space.terrain import Terrain, add_layers, allocate_layers
from animat.space.tiles import has_ground
from animat.space.walls import barred_tiles, in_walls

EVERYONE = np.empty(0, np.int64)
# How far to look for free ground beside one who was walled in: first nearby, as most need no more.
ESCAPE_RADII = (1, 6)


class TerrainPlugin(Plugin):
    name = "terrain"
    always = True
    template_keys = GroundKeys
    command_specs = {"set_tile": SetTile, "set_layers": SetLayers}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state, self._workers, self._library = engine.state, engine.workers, engine.phase_table.library
        self.terrain, self._router = Terrain(engine.state), Router(engine.state, engine.workers.threads)
        self._actors, self._waiting = Actors(engine.state, engine.workers), EVERYONE
        self._mobilities = Mobilities(engine.state, engine.model, self.terrain)

    def systems(self) -> Iterator[System]:
        s = self._state
        system = partial(System, idle=lambda: not s.sizes["routes_each"], order=-1)
        yield system("surveying terrain", Stage.TIMELINE, self.survey, order=2)
        sets_words = self._mobilities.differ and LAYER in self._library.layers_set()
        if self._layers_written or sets_words:
            for stage, order in ((Stage.MOVE, -10), (Stage.REVIEW, 0), (Stage.CLOSE, 0)):
                yield system("surveying terrain", stage, partial(self._catch_up, sets_words), order=order)
        yield system("moving", Stage.MOVE, lambda: self.plan_steps(s.phase), when="acting")
        yield system(
            "moving",
            Stage.PURSUE,
            lambda: self.plan_steps(s.phase, s.following[: s.followers]),
            when="followers",
        )

    @property
    def _layers_written(self) -> set[str]:
        """The built-in layers that live code may set."""
        return {*BLOCKING, "cost"} & self._library.layers_set()

    def _catch_up(self, sets_words: bool) -> None:
        """Follow what live code has done to the ground."""
        s = self._state
        if (sets_words and self._mobilities.read_words()) or s.walls_built:
            s.walls_built = 0
            self.after_new_walls()
        self.survey()

    def commands(self) -> Handlers:
        return {
            SetLayers: lambda command: self.change(command.layers),
            SetTile: lambda command: self.change(command.to, command.set_tile[:2]),
        }

    def change(self, values: dict[str, Any], tile: tuple[float, float] | None = None) -> None:
        """Set whole layers, or one tile."""
        self._refuse_new_categories(values)
        was_plain = not has_ground(self._state)
        self.apply(values, tile)
        if was_plain:
            self.prepare()

    def apply(self, values: dict[str, Any], tile: tuple[float, float] | None = None) -> None:
        s, walls = self._state, self._state.walls_changed
        if tile is None:
            self.terrain.update(values)
        else:
            self.terrain.set_tile(*tile, **values)
        s.resize(routes_each=int(has_ground(s)))
        if (LAYER in values and self._mobilities.read_words()) or s.walls_changed != walls:
            self.after_new_walls()

    def after_new_walls(self) -> None:
        s = self._state
        s.last_change, s.alert[: s.entities] = s.tick, True
        self._free_the_walled_in()

    def start(self) -> None:
        """Apply the scenario's `layers`, then what its map marks, then the exact layers of a state file."""
        mapped, exact = self.engine.drawn
        marked = draw_layers(self.terrain, self.engine.model.scenario.layers, mapped)
        self.engine.first_map = packed(mapped | exact)
        try:
            add_layers(self.terrain, exact)
            allocate_layers(self.terrain, [*self._mobilities.layers_needed, *self._layers_written])
            self.apply(marked | exact)
        except AnimatError as error:
            raise Invalid([(("world", "size"), str(error))]) from None
        self._mobilities.read_words()
        if faults := list(self._mobilities.problems()):
            raise Invalid(faults)
        self._library.check_layers()

    def save(self, strict: bool = True) -> str | None:
        return tails.as_text(self._state)

    def restore(self, stored: str | None) -> None:
        s = self._state
        tails.restore(s, stored)
        if needed := [*self._mobilities.layers_needed, *self._layers_written]:  # the code may be new
            allocate_layers(self.terrain, needed)
            s.resize(routes_each=1)
        self._mobilities.read_words(dated=False)

    @classmethod
    def dimensions(cls, model: Any, behaviors: Any) -> dict[str, Any]:
        return patching.DIMENSIONS

    @classmethod
    def patch(cls, patch: Patch, saved: str | None) -> str | None:
        return patching.carry(patch, cls.of(patch.engine), saved)

    def _refuse_new_categories(self, values: dict[str, Any]) -> None:
        """Behaviors are compiled for the words that a layer has."""
        for name, layer in self._library.tile_layers().items():
            if layer.kind == "category" and name in values:
                for word in layer.encode(as_array(name, values[name]))[0].categories[len(layer.categories) :]:
                    hint = f" (behaviors read it, so list every choice under layers.{name}.one_of)"
                    raise AnimatError(
                        unknown(f"choice of {name}", word, filter(None, layer.categories)) + hint
                    )

    def prepare(self) -> None:
        if has_ground(self._state):
            kernels: list[Kernel[..., Any]] = [plan_steps, draw_free_places, *KERNELS]
            for each in kernels:
                each.prepare(self._state)
            self._router.prepare()

    def survey(self) -> None:
        """Catch up with changes to the ground. Minds and walkers rely on this."""
        if self._state.sizes["routes_each"]:
            self._router.prepare()

    def plan_steps(self, phase: int, rows: Array = EVERYONE) -> None:
        """Work out where each step will end: of these followers, or else of all who follow nobody."""
        if len(waiting := self._plan_steps(phase, rows.astype(np.int64))):
            self._router.serve(waiting)
            self._plan_steps(phase, waiting)

    def _plan_steps(self, phase: int, rows: Array) -> Array:
        if len(self._waiting) < (count := len(rows) or self._state.entities):
            self._waiting = np.empty(self._state.sizes["entities"], np.int64)
        listed = self._waiting

        def batch(worker: int, start: int, stop: int) -> Array:
            return listed[start : plan_steps(self._state, phase, rows, listed, worker, start, stop)].copy()

        found = (self._workers if len(rows) else self._actors).share(batch, count)
        return found[0] if len(found) == 1 else np.sort(np.concatenate(found))

    def _free_the_walled_in(self) -> None:
        """Move each to the center of the nearest free tile or, with none near, of any free tile."""
        s = self._state
        rows = rows_by_id(s)
        rows = rows[in_walls(s, s.position[: s.entities], s.kind[: s.entities])[rows]]
        if s.holder.size:  # what is held goes where its holder does
            rows = rows[s.holder[rows, 0] == NOBODY]
        if not len(rows):
            return
        stuck = rows[~s.exclusive[s.kind[rows]]]
        extent = np.array([s.width, s.height])
        lots = np.random.default_rng(tie_key(s.seed, s.tick, 0) % 2**64)
        for reach in ESCAPE_RADII:
            steps = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
            here, nearest = s.position[stuck, :2], np.full(len(stuck), np.inf)
            for step in steps:
                beside = np.floor(here) + step + 0.5
                there, distance = beside % extent, ((beside - here) ** 2).sum(axis=1)
                distance += lots.random(len(stuck)) * 1e-9  # which only settles ties
                better = (
                    (bool(s.wraps) or (there == beside).all(axis=1))
                    & ~in_walls(s, there, s.kind[stuck])
                    & (distance < nearest)
                )
                s.position[stuck[better], :2], nearest[better] = there[better], distance[better]
            stuck = stuck[np.isinf(nearest)]
        for kind in np.unique(s.kind[stuck]).tolist():
            members, free = stuck[s.kind[stuck] == kind], np.flatnonzero(~barred_tiles(s, kind))
            if len(free):
                y, x = np.divmod(free[s.id[members] * len(free) // (s.last_id + 1)], s.tiles_across)
                far = np.minimum(np.column_stack([x, y]) + 1, extent)
                s.position[members, :2] = (np.column_stack([x, y]) + far) / 2
        move_to_vacancies(s, rows[s.exclusive[s.kind[rows]]], lots)
        touch_all(s, rows)
        if s.holder.size:
            carry(s)
