"""The template key `ground`, and the mobilities that templates fall into."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from animat.core.errors import unknown
from animat.model.problems import Problem
from animat.model.values import Name, Number, Spec, listed
from animat.space.layers import RANGES
from animat.space.terrain import Terrain, date_changes
from animat.space.tiles import Blocks, Passage
from animat.space.walkers import Walkers

LAYER, SOLID = "terrain", "solid"
MOST_WORDS = 256
# Margins are whole multiples of this, so that the corners along a wall are exactly in line.
MARGIN_STEP = 2**-10

Words = Annotated[list[Name], BeforeValidator(listed), Field(max_length=MOST_WORDS)]
Cost = Annotated[Number, Field(ge=RANGES["cost"][0], le=RANGES["cost"][1])]


class GroundSpec(Spec):
    """How it takes each kind of ground, by the words of the tile layer `terrain`."""

    crosses: Words = Field(
        default=[], description="Ground that it crosses though it blocks feet; `solid` for walls."
    )
    only: Words = Field(
        default=[], description="The only ground that it can be on, even if that blocks feet."
    )
    never: Words = Field(default=[], description="Ground that it can't cross.")
    cost: dict[Name, Cost] = Field(
        default={},
        max_length=MOST_WORDS,
        description="What a kind of ground costs it, in place of the tiles' `cost`.",
    )
    flies: bool = Field(
        default=False, description="It crosses all that blocks only feet, and ignores tiles' costs."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for word in sorted({*self.never} & {*self.crosses, *self.only, *self.cost}):
            raise ValueError(f"{word!r} is under `never` and also under another key")
        return self

    @property
    def words(self) -> set[str]:
        return {*self.crosses, *self.only, *self.never, *self.cost} - {SOLID}

    def passage(self, word: str | None) -> Passage:
        if word in self.never or (self.only and word not in (*self.only, *self.crosses)):
            return Passage.NEVER
        return Passage.CROSSES if self.flies or word in (*self.only, *self.crosses) else Passage.USUAL


_plain_ground = cache(GroundSpec)


class GroundKeys(Spec):
    ground: GroundSpec = Field(default_factory=GroundSpec, description="Where it can go, and at what cost.")


class Mobilities:
    """Fills the tables of mobilities, and keeps `tile_word` in step with the layer `terrain`."""

    def __init__(self, state: Walkers, model: Any, terrain: Terrain) -> None:
        s = self._state = state
        self._terrain = terrain
        self._grounds: dict[str, GroundSpec] = {
            name: spec.ground for name, spec in zip(model.templates, model.specs, strict=True)
        }
        self._words = [None, *sorted({word for each in self._grounds.values() for word in each.words})]
        # Among doors no template has mobility 0, which takes a shut door for a wall.
        plain = 0, _plain_ground()
        found: list[Any] = [None if s.tile_door.size else plain]
        for kind, spec in enumerate(model.specs):
            girth = max(math.ceil(2 * spec.radius) - 1, 0) if spec.is_creature else 0
            s.margin[kind] = min(
                math.ceil((spec.radius - girth / 2) / MARGIN_STEP) * MARGIN_STEP, 0.5 - MARGIN_STEP
            )
            if (girth, spec.ground) not in found:
                found.append((girth, spec.ground))
            s.mobility[kind] = found.index((girth, spec.ground))
        s.resize(mobilities=len(found), ground_words=len(self._words))
        for mobility, (girth, ground) in enumerate(found[1:], 1):
            s.girth[mobility], s.passes_walls[mobility] = girth, SOLID in ground.crosses
            s.passage[mobility] = [ground.passage(word) for word in self._words]
            s.word_cost[mobility] = [ground.cost.get(word, float(ground.flies)) for word in self._words]
        self.differ = any(each != plain[1] for each in self._grounds.values())
        if self.differ:
            s.resize(word_rows=s.tiles_down, word_columns=s.tiles_across)

    @property
    def layers_needed(self) -> list[str]:
        """Only a world that has walls or costs looks for them."""
        has_costs = any(each.cost for each in self._grounds.values())
        return ["solid"] * bool(self.differ or self._state.tile_door.size) + ["cost"] * has_costs

    def read_words(self, *, dated: bool = True) -> bool:
        """Catch up with the layer. Returns whether any tile's word has changed."""
        s, layers = self._state, self._terrain._layers
        if len(self._words) == 1 or LAYER not in layers:
            return False
        numbers = {word: number for number, word in enumerate(self._words)}
        table = np.array([numbers.get(word, 0) for word in layers[LAYER].categories], np.uint16)
        words = table.take(s.tile_data[list(layers).index(LAYER)].astype(np.intp), mode="clip")
        changed, s.tile_word[:] = words != s.tile_word, words
        if dated:
            date_changes(s, self._terrain._everywhere, changed)
        return bool(changed.any())

    def problems(self) -> Iterator[Problem]:
        """What the first terrain shows to be a slip. Other words may yet be given to tiles."""
        s, layer = self._state, self._terrain._layers.get(LAYER)
        known = [*filter(None, layer.categories)] if layer else []
        for name, ground in self._grounds.items():
            path = "templates", name, "ground"
            for word in sorted(ground.words - {*known}):
                if "did you mean" in (cause := unknown("kind of ground", word, known)):
                    yield path, cause
            for word in sorted({*ground.crosses, *ground.only} & {*known}):
                blocks = s.blocks[s.tile_word == self._words.index(word)]
                if SOLID not in ground.crosses and len(blocks) and (blocks == Blocks.ALL.value).all():
                    yield path, f"every tile of {word!r} is solid; make them `blocks_feet` instead"
