"""Carries beliefs, memories and percepts, each a list with a count, into minds with other limits."""

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import GONE, is_identity
from animat.engine.patching.patch import Pair, Patch, gathered, resized
from animat.knowledge.beliefs import BeliefOrigin
from animat.model.sampler import Sampler
from animat.model.values import Distribution, NumberSource

# What makes two beliefs the same one, and the numbers that it has.
CLAIM, NUMBERS = ("subject", "kind", "who", "that"), ("strength", "confidence")


class Lists:
    """One column of lists. `held` marks the entries that stay."""

    def __init__(self, patch: Patch, name: str, count: str) -> None:
        self._patch, self._name, self._count = patch, name, count
        knowers, declared = len(patch.tables["knowers"].saved), patch.after.columns[name]
        self.entries = patch.columns.get(name, np.zeros((knowers, 0), declared.dtype))
        counts = patch.columns.get(count, np.zeros(knowers, np.int16))
        self.held = np.arange(self.entries.shape[1]) < counts[:, None]
        self._before, self._size = self.held.copy(), patch.after.sizes[str(declared.shape[1])]

    def renumber(self, counting: Array) -> None:
        patch = self._patch
        if patch.signs_differ or not all(
            is_identity(patch.forward(each)) for each in ("templates", "qualities")
        ):
            alive = patch.alive[patch.tables["knowers"].entities, None]
            declared = patch.after.columns[self._name]
            self.entries, lost = patch.renumbered(self.entries, declared, self.held, counting & alive)
            self.held &= ~lost

    def store(self, capacities: Array, weights: Array | None = None) -> None:
        """Close the gaps. Of too many, those of most weight stay, or else the first."""
        patch, entries, counts = self._patch, self.entries, self.held.sum(axis=1)
        limits = capacities[patch.kinds("knowers")]
        if len(rows := np.flatnonzero((self.held != self._before).any(axis=1) | (counts > limits))):
            ranks = np.where(self.held[rows], 0 if weights is None else -weights[rows], np.inf)
            entries, counts = entries.copy(), np.minimum(counts, limits)
            closed = np.take_along_axis(entries[rows], ranks.argsort(axis=1, kind="stable"), 1)
            closed[np.arange(closed.shape[1]) >= counts[rows, None]] = 0
            entries[rows] = closed
        patch.put(self._name, resized(entries, 1, self._size))
        patch.put(self._count, counts.astype(np.int16))

    def add_room(self, slots: int) -> None:
        """At the front of each list."""
        sources = np.arange(-slots, self.entries.shape[1]).clip(GONE)
        self.entries, self.held, self._before = (
            gathered(each, 1, sources) for each in (self.entries, self.held, self._before)
        )


def carry(patch: Patch) -> None:
    after = patch.after
    if not after.knows.any() or not len(patch.tables["knowers"].saved):
        return
    percepts = Lists(patch, "percepts", "percept_count")
    if patch.gone:
        percepts.held &= ~np.isin(percepts.entries, [*patch.gone])
    percepts.store(after.attention)

    memories = Lists(patch, "memories", "memory_count")
    memories.renumber(memories.held)
    memories.store(after.memory_capacity, memories.entries["significance"])

    beliefs = Lists(patch, "beliefs", "belief_count")
    beliefs.renumber(beliefs.entries["origin"] != BeliefOrigin.INNATE.value)
    changed = [pair for pair in patch.pairs if after.knows[pair.new] and _innate_differ(patch, pair)]
    if changed:
        beliefs.add_room(int(after.innate_count.max()))
    for pair in changed:
        _renew_innate(patch, pair, beliefs)
    beliefs.store(after.belief_capacity)


Innate = list[tuple[tuple[int, ...] | None, tuple[NumberSource, ...]]]


def _innate(patch: Patch, pair: Pair) -> tuple[Innate, Innate]:
    """A template's old and new innate beliefs: each one's claim, renumbered, and how its numbers start."""
    old, new = (
        s.arrays["innate"][kind, : s.innate_count[kind]]
        for s, kind in zip((patch.before, patch.after), pair, strict=True)
    )
    everything = np.ones(len(old), np.bool_)
    old, lost = patch.renumbered(old, patch.after.columns["beliefs"], everything, ~everything)

    def listed(records: Array, gone: Array, mind: object) -> Innate:
        claims = zip(records[[*CLAIM]].tolist(), gone.tolist(), getattr(mind, "beliefs", ()), strict=False)
        return [(None if is_gone else claim, (it.strength, it.confidence)) for claim, is_gone, it in claims]

    return (
        listed(old, lost, patch.old.specs[pair.old].mind),
        listed(new, np.zeros(len(new), np.bool_), patch.new.specs[pair.new].mind),
    )


def _innate_differ(patch: Patch, pair: Pair) -> bool:
    old, new = _innate(patch, pair)
    return old != new


def _renew_innate(patch: Patch, pair: Pair, beliefs: Lists) -> None:
    """The new innate beliefs go first. One that a creature holds already keeps what it has learned."""
    old, new = _innate(patch, pair)
    rows, starts = patch.members(pair, "knowers"), dict(old)
    ids = patch.ids[patch.tables["knowers"].entities[rows]]
    entries, rest = beliefs.entries[rows], beliefs.held[rows]
    for at, (claim, sources) in enumerate(new):
        same = rest & np.all(
            [entries[field] == part for field, part in zip(CLAIM, claim or (), strict=True)], 0
        )
        has, slots, belief = same.any(axis=1), same.argmax(axis=1), entries[:, at]
        for field in belief.dtype.names or ():
            belief[field] = patch.after.arrays["innate"][field][pair.new, at]
        belief[has] = entries[has, slots[has]]
        rest[has, slots[has]] = False
        for n, (field, source) in enumerate(zip(NUMBERS, sources, strict=True)):
            afresh, was = ~has, starts[claim][n] if claim in starts else source
            if was != source and was.distribution is Distribution.FIXED:
                afresh |= belief[field] == np.float32(was.first)
            belief[field][afresh] = Sampler(source, -1 - 2 * at - n).draw(
                patch.after.seed, patch.scalars["tick"], ids[afresh], loading=True
            )
    rest &= entries["origin"] != BeliefOrigin.INNATE.value
    rest[:, : len(new)] = True
    beliefs.entries[rows], beliefs.held[rows] = entries, rest
