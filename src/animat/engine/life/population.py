"""Adding entities: making room, placing them and giving them what their templates say."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from animat.behaviors.binding import Library
from animat.body.actions import Wish
from animat.body.births import give_birth, scatter
from animat.body.footing import draw_free_places
from animat.core.columns import Array
from animat.core.entities import assign_slots, reserve, rows_by_id
from animat.core.errors import AnimatError
from animat.core.random import Stream, key_for
from animat.core.vec import Vec
from animat.engine.ground import refuse_walls
from animat.engine.journal import Journal
from animat.engine.state import State
from animat.knowledge.perception import endow_knowledge
from animat.model.commands import Placement
from animat.model.values import MOST_ENTITIES
from animat.runtime.schedule import Stage, System
from animat.space.bounds import confine
from animat.space.index import fit_index
from animat.space.tiles import Blocks


class Population:
    def __init__(self, state: State, library: Library, journal: Journal) -> None:
        self._state, self._library, self._journal = state, library, journal
        self._anyone_knows = bool(state.knows.any())

    def make_room(self, newcomers: Array) -> None:
        """Prepare for this many more of each template."""
        s = self._state
        total = s.entities + (count := sum(newcomers.tolist()))
        if total > MOST_ENTITIES:
            raise AnimatError(
                f"that does not fit in memory: {total:,} entities, of at most {MOST_ENTITIES:,}"
            )
        if 0 < total <= s.sizes["entities"]:
            if all(getattr(s, annex.table) + count <= s.sizes[annex.table] for annex in s.annexes):
                return
        reserve(s, newcomers)
        if s.sizes["found_rows"] != s.sizes["entities"] + 1:
            fit_index(s)
            self._library.fit()
            self._journal.make_room()
            s.resize(claim_slots=s.sizes["entities"] * (1 + s.sizes["holding"]))
            s.resize(found_rows=s.sizes["entities"] + 1)

    def spawn(self, kind: int, placement: Placement) -> range:
        """Create entities, and return their rows."""
        s, count = self._state, 1 if placement.count is None else placement.count
        near, far = placement.within or (Vec(), Vec(s.width, s.height))
        newcomers = np.zeros(len(s.living), np.int64)
        newcomers[kind] = min(count, MOST_ENTITIES + 1)
        self.make_room(newcomers)
        places = self._places(placement, count, near, far)
        start = s.entities
        scatter(s, kind, count, near.x, near.y, far.x, far.y)
        self._welcome(start)
        if places is not None:
            s.position[start : s.entities, : places.shape[1]] = places
        if placement.facing is not None:
            s.heading[start : s.entities] = Vec(1).rotated(placement.facing)[:2]
        return range(start, s.entities)

    def spawn_mixed(self, kinds: Array, ids: Array, *, on_free_ground: bool) -> None:
        """Create an entity of each of these templates, anywhere. The ids rise, and there must be room."""
        s, start = self._state, self._state.entities
        places = self._free_ground(len(kinds), Vec(), Vec(s.width, s.height)) if on_free_ground else None
        firsts = np.flatnonzero(np.diff(kinds, prepend=-1) | np.diff(ids, prepend=0) - 1)
        counts = np.diff(firsts, append=len(ids)).tolist()
        for kind, first, count in zip(kinds[firsts].tolist(), ids[firsts].tolist(), counts, strict=True):
            s.last_id = first - 1
            scatter(s, kind, count, 0.0, 0.0, s.width, s.height)
        self._welcome(start)
        if places is not None:
            s.position[start : s.entities, :2] = places

    def systems(self) -> Iterator[System]:
        s, objects = self._state, self._state.ledger
        if self._anyone_knows:
            endow_knowledge.prepare(s)
        scatter.prepare(s)
        births = partial(System, "births", Stage.BREED, self._deliver, when="expecting")
        yield births(idle=lambda: not (s.annexes or objects.values))
        yield births(kernel=give_birth)

    def _deliver(self) -> list[AnimatError]:
        """Births that need Python: to grow tables, or to give children more than their rows."""
        s, start = self._state, self._state.entities
        parents = s.active[: s.acting]
        parents = parents[s.wishes.take(parents) & Wish.DUE.value != 0]
        try:
            self.make_room(np.bincount(s.kind.take(parents), minlength=len(s.living)))
        except AnimatError as error:
            s.wishes[parents] ^= Wish.DUE.value
            s.expecting = 0
            return [AnimatError(f"nobody could be born on tick {s.tick}: {error}")]
        give_birth(s)
        if s.ledger.values:
            s.ledger.inherit(s.id[start : s.entities].tolist(), s.parent[start : s.entities].tolist())
        self._welcome(start)
        return []

    def _welcome(self, start: int) -> None:
        assign_slots(self._state, start)
        if self._anyone_knows:
            endow_knowledge(self._state, start)

    def _places(self, placement: Placement, count: int, near: Vec, far: Vec) -> Array | None:
        """Where newcomers go, or None if any point of their region will do."""
        s = self._state
        if given := placement.places if placement.at is None else [placement.at]:
            places = np.array([confine(s, place)[:] for place in given])
            refuse_walls(s, places)
            return places
        if placement.one_per_tile:
            return self._free_tiles(count, near, far) + 0.5
        return self._free_ground(count, near, far)

    def _free_ground(self, count: int, near: Vec, far: Vec) -> Array | None:
        s = self._state
        if not s.blocks.size:
            return None
        places = np.empty((count, 2))
        if not draw_free_places(s, np.array([near.x, near.y, far.x, far.y]), places.ravel()):
            raise AnimatError("there is no free ground to put it on")
        return places

    def _free_tiles(self, count: int, near: Vec, far: Vec) -> Array:
        """Random whole tiles of a region that are free of walls and of entities."""
        s = self._state
        corner = np.array([math.ceil(near.x), math.ceil(near.y)])
        across, down = (
            max(math.floor(end) - start, 0) for end, start in zip(far[:2], corner.tolist(), strict=True)
        )
        x, y = (s.position[rows_by_id(s), :2].astype(np.int64) - corner).T
        taken = (y * across + x)[(x >= 0) & (x < across) & (y >= 0) & (y < down)]
        walls = s.blocks[corner[1] :, corner[0] :][:down, :across] & Blocks.FEET.value
        # Sorting is many times faster than np.unique.
        taken = np.sort(np.append(taken, np.flatnonzero(walls)))
        taken = taken[np.diff(taken, prepend=-1) > 0]
        free = across * down - len(taken)
        if count > free:
            raise AnimatError(f"one_per_tile needs {count:,} free tiles, and there are {free:,}")
        key = key_for(s.seed, Stream.PLACE, s.tick, -s.last_id) % 2**64
        picks = np.random.Generator(np.random.Philox(key)).choice(free, count, replace=False)
        picks += np.searchsorted(taken - np.arange(len(taken)), picks, side="right")
        return corner + np.stack([picks % max(across, 1), picks // max(across, 1)], axis=1)
