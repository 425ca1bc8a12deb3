"""Adding entities: growing their tables, and what every new one gets."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from animat.behaviors.binding import Library
from animat.body.actions import IntentFlag
from animat.body.births import give_birth, inherit_objects, scatter
from animat.body.death import FEWEST_KEPT, MOST_KEPT
from animat.core.columns import Array
from animat.core.entities import assign_slots, reserve
from animat.core.errors import AnimatError
from animat.engine.journal import Journal
from animat.engine.state import State
from animat.knowledge.perception import init_knowledge
from animat.model.values import MOST_ENTITIES
from animat.runtime.schedule import Stage, System
from animat.space.index import fit_index


class Population:
    def __init__(self, state: State, library: Library, journal: Journal) -> None:
        self._state, self._library, self._journal = state, library, journal

    def reserve(self, counts: Array, more: int = 0) -> None:
        """Prepare for this many more of each template, and `more` of any."""
        s = self._state
        total = s.entities + (count := sum(counts.tolist()) + more)
        if total > MOST_ENTITIES:
            raise AnimatError(
                f"that does not fit in memory: {total:,} entities, of at most {MOST_ENTITIES:,}"
            )
        if total and self.has_room(count):
            return
        # Once the dead pile up, grow in one step by all the rows that they will come to keep.
        piling_up = total > s.sizes["entities"] and s.dead >= FEWEST_KEPT // 8
        reserve(s, counts, more, max(MOST_KEPT - s.dead, 0) if piling_up else 0)
        if s.sizes["found_rows"] != s.sizes["entities"] + 1:
            fit_index(s)
            self._library.fit()
            self._journal.fit_log()
            s.resize(claim_slots=s.sizes["entities"] * (1 + s.sizes["holding"]))
            s.resize(found_rows=s.sizes["entities"] + 1)

    def has_room(self, count: int) -> bool:
        """Whether this many more of any template need no `reserve`."""
        s = self._state
        for component in s.component_tables:
            if getattr(s, component.table) + count > s.sizes[component.table]:
                return False
        return s.entities + count <= s.sizes["entities"]

    def make_room(self) -> None:
        """Reserve rows for all that one live call may create, of whatever templates."""
        s = self._state
        self.reserve(np.zeros_like(s.living), s.headroom)

    def systems(self) -> Iterator[System]:
        s, objects = self._state, self._state.object_traits
        if s.component_tables:
            assign_slots.prepare(s)
        if s.is_perceived:
            init_knowledge.prepare(s)
        scatter.prepare(s)
        births = partial(System, "births", Stage.BREED, self._give_births, when="expecting")
        yield births() if s.component_tables else births(kernel=give_birth, lazy=not s.has_births)
        inherit = partial(inherit_objects, s)
        yield System("births", Stage.BREED, inherit, idle=lambda: not objects.values)

    def _give_births(self) -> list[AnimatError]:
        """Births that need Python: to grow tables, or to give children more than their rows."""
        s, start = self._state, self._state.entities
        parents = s.active[: s.acting]
        parents = parents[s.intent_flags.take(parents) & IntentFlag.DUE.value != 0]
        litters = np.maximum(s.litter[parents], 1)
        try:
            self.reserve(np.bincount(s.kind.take(parents).repeat(litters), minlength=len(s.living)))
        except AnimatError as error:
            s.intent_flags[parents] ^= IntentFlag.DUE.value
            s.expecting = s.litter[parents] = 0
            return [AnimatError(f"nobody could be born on tick {s.tick}: {error}")]
        give_birth(s)
        self.init_rows(start)
        return []

    def init_rows(self, start: int) -> None:
        """Give the rows from `start` on their components and their innate knowledge."""
        if self._state.component_tables:
            assign_slots(self._state, start)
        if self._state.is_perceived:
            init_knowledge(self._state, start)
