"""`world.scenery`: all that it takes to draw a world, in bulk."""

from functools import cached_property
from itertools import cycle
from typing import NamedTuple

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError, UnknownName
from animat.core.readonly import read_only
from animat.engine.engine import Engine
from animat.engine.figures import list_figures
from animat.engine.statistics import mean_needs
from animat.model.domains import TraitType
from animat.space.terrain import Area
from animat.world.arguments import text
from animat.world.guard import Guard
from animat.world.pictures.landscape import VOID, ground_key, ground_layer, paint_ground, rgb
from animat.world.pictures.layout import GraphLayout
from animat.world.pictures.links import LinkLook, lines_of, link_looks
from animat.world.pictures.looks import Look, looks_of
from animat.world.pictures.pooling import pooled, unstepped
from animat.world.pictures.shading import Shades, shades, shadings
from animat.world.senses import WorldSenses

MOST_OVERLAYS = 64
OVERLAY_COLORS = {
    "scent": ("#d65cff", "#ff7ab8", "#8f7bff"),
    "pheromone": ("#3df5d0", "#5cc8ff", "#b8f55c"),
    "sound": ("#ffd75c", "#ff9d5c"),
    "layer": ("#d9bf6c", "#7fc479", "#6cabd9"),
}
# A scent is shown from its peak down to about this share of it.
FAINTEST = 1e-3
WHOLE = (slice(None), slice(None))


class Figures(NamedTuple):
    """The living, in no set order. A heading is a unit vector times 127, and a kind indexes `looks`.

    A posture is 1 for food that is eaten bare, 2 for what is held, and otherwise 0.
    """

    ids: Array
    positions: Array
    headings: Array
    kinds: Array
    postures: Array


class Overlay(NamedTuple):
    """`type` is "scent", "pheromone", "sound" or, for a tile layer of numbers or flags, "layer"."""

    type: str
    id: str
    color: str


class Census(NamedTuple):
    """By exact template, without heirs: how many live, and the mean of each need among them."""

    counts: dict[str, int]
    needs: dict[str, dict[str, float]]


@read_only("it shows the world as it is; change that, or the looks in its scenario")
class Scenery:
    """An `area` is two slices of tiles, [y, x], which may have steps."""

    def __init__(self, engine: Engine, guard: Guard, senses: WorldSenses) -> None:
        self._engine, self._state, self._guard = engine, engine.state, guard
        self._senses, self._terrain = senses, senses.terrain

    @cached_property
    def looks(self) -> tuple[Look, ...]:
        """How to draw each template, in the order of `world.templates`."""
        return tuple(looks_of(self._engine.model))

    def figures(self) -> Figures:
        """The ids, positions, headings, kinds and postures of the living, in no set order."""
        with self._guard:
            count = int(self._state.living.sum())
            found = Figures(
                np.empty(count, np.int64),
                np.empty((count, 2), np.float32),
                np.empty((count, 2), np.int8),
                np.empty(count, np.int16),
                np.empty(count, np.uint8),
            )
            list_figures(self._state, *found)
            if (places := self._laid_out()) is not None:
                found.positions.view(np.complex64)[:, 0] = places[self._state.alive[: len(places)]]
        return found

    @cached_property
    def _layout(self) -> GraphLayout | None:
        is_only_a_graph = self.link_looks and not self._engine.model.scenario.world.has_space
        return GraphLayout(self._engine) if is_only_a_graph else None

    def _laid_out(self) -> Array | None:
        return self._layout.places() if self._layout else None

    @cached_property
    def link_looks(self) -> tuple[LinkLook, ...]:
        """For each `kind` of link, its `color` and whether it is `directed`."""
        return tuple(link_looks(self._engine.model))

    def links(self, kind: str | None = None, *, arrows: bool = False) -> Array:
        """Lines for the links of one kind or of all, [line, end, x or y]. Of very many, only some have one.

        With `arrows`, further lines make arrowheads on directed links, if those are few enough.
        """
        kinds = [each.kind for each in self.link_looks] if kind is None else [text("kind", kind)]
        with self._guard:
            s = self._state
            if (places := self._laid_out()) is None:
                places = s.position[: s.entities, :2].view(np.complex128)[:, 0].astype(np.complex64)
            lines = [lines_of(self._engine, each, places, arrows) for each in kinds]
        return lines[0] if len(lines) == 1 else np.concatenate([np.empty((0, 2, 2), np.float32), *lines])

    @property
    def shadings(self) -> list[str]:
        """What `shades` can show: needs, the scenario's own traits, and keys that last, as in "key rumor"."""
        return shadings(self._engine)

    @property
    def usual_shading(self) -> str | None:
        """Where all creatures are of one kind, and it has no given color, a trait that sorts them."""
        model = self._engine.model
        with self._guard:
            present = np.flatnonzero(self._state.living).tolist()
        creatures = [kind for kind in present if self.looks[kind].creature]
        colored = {kind for kind in present if (look := model.specs[kind].look) and look.color}
        if len(creatures) != 1 or creatures[0] in colored:
            return None
        of_colored = {name for name, trait in model.traits.items() if colored.intersection(trait.holders)}
        names = [name for name in self.shadings if name not in model.needs and name not in of_colored]
        sorting = (name for name in names if all(self.shades(name).labels))
        return next(sorting, names[0] if len(names) == len(self.shadings) == len(present) == 1 else None)

    def shades(self, name: str) -> Shades:
        """Colors for the `figures` of the same moment."""
        with self._guard:
            return shades(self._engine, text("name", name))

    @property
    def references(self) -> set[str]:
        """The traits whose values are the ids of entities."""
        return {name for name, each in self._engine.model.traits.items() if each.type is TraitType.ENTITY}

    def counts(self) -> dict[str, int]:
        """By exact template, how many live."""
        with self._guard:
            return dict(zip(self._engine.model.templates, self._state.living.tolist(), strict=True))

    def census(self) -> Census:
        """By exact template, how many live and their mean needs."""
        s, model = self._state, self._engine.model
        needs: dict[str, dict[str, float]] = {name: {} for name in model.needs}
        with self._guard:
            counts = self.counts()
            for (template, count), (kind, spec) in zip(counts.items(), enumerate(model.specs), strict=True):
                for name, mean in mean_needs(
                    s, self._engine.lookup, {kind}, spec.needs if count else ()
                ).items():
                    needs[name][template] = mean
        return Census(counts, needs)

    def ground(self, area: Area = WHOLE) -> Array:
        """Bytes of red, green, blue and height (255 for a wall), [y, x]. Featureless ground is one pixel."""
        with self._guard:
            pixels = paint_ground(self._state, self._terrain, _checked(area))
        return (
            pixels if self._engine.model.scenario.world.has_space else np.array([[(*rgb(VOID), 0)]], np.uint8)
        )

    @property
    def ground_layer(self) -> str | None:
        """The layer of words that colors the ground, if there is one."""
        return ground_layer(self._terrain)

    @property
    def ground_key(self) -> dict[str, str]:
        """The color of each word of the `ground_layer`, and those of doors."""
        with self._guard:
            return ground_key(self._state, self._terrain)

    @property
    def overlays(self) -> list[Overlay]:
        """The stimuli and tile layers that `overlay` can show."""
        with self._guard:
            channels, layers = self._senses._channels, self._terrain._layers
            names = [*channels.fields[:MOST_OVERLAYS], *channels.sounds[:MOST_OVERLAYS]]
        names += [("layer", name) for name, layer in layers.items() if layer.kind != "category"]
        colors = {type: cycle(each) for type, each in OVERLAY_COLORS.items()}
        return [Overlay(type, id, next(colors[type])) for type, id in names]

    def overlay(self, type: str, id: str, area: Area = WHOLE) -> Array:
        """How strongly to show it on each tile, as bytes, [y, x]. The strongest is 255.

        Where the area has steps, each sample is the most of the tiles up to the next, so no trail is lost.
        """
        if (type, id) not in [each[:2] for each in self.overlays]:
            raise UnknownName(f"{type} overlay", id, (each.id for each in self.overlays if each.type == type))
        every_tile = unstepped(area := _checked(area))
        with self._guard:
            is_layer = type == "layer"
            tiles = (
                self._terrain._read(id, every_tile) if is_layer else self._senses.grid(type, id)[every_tile]
            )
        levels = pooled(tiles, area)
        if is_layer and tiles.size:
            levels = levels.astype(np.float64) - float(tiles.min())
        levels = levels / (levels.max(initial=0) or 1)
        if type == "pheromone":
            levels **= 0.5
        elif type == "scent":
            levels = np.log1p(levels / FAINTEST) / np.log1p(1 / FAINTEST)
        return (255 * levels + 0.5).astype(np.uint8)

    def wind(self, area: Area = WHOLE) -> Array | None:
        """Tiles a tick to the east and to the south, [y, x, 2], or None in a world that has no draft."""
        with self._guard:
            draft = self._state.draft
            return draft[_checked(area)].astype(np.float32) if draft.size else None


def _checked(area: Area) -> Area:
    try:
        rows, columns = (slice(*side.indices(2**62)) for side in area)
    except (AttributeError, TypeError, ValueError):
        raise AnimatError(f"an area is two slices of tiles, [y, x], got {area!r:.60}") from None
    return rows, columns
