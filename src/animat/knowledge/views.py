"""Beliefs and memories as users read them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from animat.body.actions import Status
from animat.core.entities import NO_ROW, row_of
from animat.core.readonly import read_only
from animat.core.vec import Vec
from animat.knowledge import beliefs, memories
from animat.knowledge.beliefs import BeliefOrigin, Subject
from animat.knowledge.corrections import look_of
from animat.knowledge.memories import Episode, Meaning
from animat.knowledge.perception import Knowledge, significance_of
from animat.knowledge.sources import Deed, belief_source, memory_source
from animat.model.emissions import stimulus_id
from animat.model.lookup import EntityLookup
from animat.model.model import SELF
from animat.senses.organs import NO_KIND
from animat.senses.sight import sightings

SET_ASIDE: dict[int, str] = {
    Episode.SAW: "less pressing",
    Episode.SAW_EMPTY: "empty",
    Episode.SAW_TAKEN: "taken",
}


def plain(stored: Any) -> float:
    """A single-precision number without the digits that only its storage gave it."""
    return float(f"{stored:.7g}")


def plain_vector(stored: Any) -> Vec:
    return Vec(*map(plain, stored))


@read_only("call entity.tell(about, that, strength, confidence)")
@dataclass(frozen=True)
class Belief:
    """`about` is a template, a name or "self"; a belief about oneself may be `of` a template.

    If another creature last changed it, that is `by`, which on `tick` did the `deed`: "told", "harmed",
    "robbed", "fed" or "helped".
    """

    about: str
    that: str
    strength: float
    confidence: float
    source: str
    of: str | None = None
    deed: str | None = None
    by: str | None = None
    tick: int | None = None

    def __str__(self) -> str:
        claim = f"{self.about} is {self.that}"
        if self.about == SELF:
            claim = f"it can evade {self.of}" if self.that == "can_evade" else f"it is {self.that}"
        source = f"{self.deed} by {self.by} on tick {self.tick}" if self.by else self.source
        return f"{claim} (strength {self.strength:.2f}, confidence {self.confidence:.2f}, {source})"


@read_only("memories come from what it senses; entity.tell gives it a belief")
@dataclass(frozen=True)
class Memory:
    """`kind` is "saw", "saw empty", "saw taken", "missing", "fled", "heard" or "smelled".

    `outcome` is that of its last task with `who`. Where `who` is a stimulus, `id` is below zero, and
    `template` is what it is a sign of, if anything. `by` is who told it, unless the sighting was its own.
    """

    tick: int
    kind: str
    who: str
    id: int
    template: str | None
    role: str
    place: Vec
    velocity: Vec
    outcome: str | None
    significance: float
    valence: float
    by: str | None = None

    def __str__(self) -> str:
        moving = f", moving {self.velocity}" if self.velocity else ""
        flight = "escaping" if self.outcome == "done" else "failing to escape"
        role = "" if self.role == "nothing" else f", a {self.role},"
        story = {
            "saw": f"{self.who}{role} at {self.place}{moving}",
            "saw empty": f"that {self.who} at {self.place} is empty",
            "saw taken": f"that {self.who} at {self.place} is taken",
            "heard": f"hearing {self.who}, a {self.role}, from {self.place}",
            "smelled": f"smelling {self.who}, a {self.role}, from toward {self.place}",
            "missing": f"that {self.who} is no longer at {self.place}",
            "fled": f"{flight} {self.who}, at {self.place}",
        }
        told = f", told by {self.by}" if self.by else ""
        return f"{story[self.kind]} (significance {self.significance:.2f}, valence {self.valence:+.2f}{told})"


def view_belief(s: Any, lookup: EntityLookup, k: int, belief: beliefs.BeliefRecord) -> Belief:
    source = None if belief.subject == Subject.SELF else belief_source(s, k, belief)
    template = lookup.model.templates.order[belief.kind]
    about = {
        Subject.KIND: template,
        Subject.INDIVIDUAL: lookup.label(belief.who, belief.kind),
        Subject.SELF: SELF,
    }
    return Belief(
        about[belief.subject],
        lookup.model.qualities.order[belief.that],
        plain(belief.strength),
        plain(belief.confidence),
        BeliefOrigin(belief.origin).word,
        template if belief.subject == Subject.SELF else None,
        None if source is None else Deed(source.deed).word,
        None if source is None else lookup.label(source.by, source.by_kind),
        None if source is None else int(source.tick),
    )


def teller_of(s: Any, lookup: EntityLookup, k: int, who: int, seen: int) -> str | None:
    """Who told of the sighting of a thing on a tick."""
    source = memory_source(s, k, who, seen)
    return None if source is None else lookup.label(source.by, source.by_kind)


def view_memory(s: Knowledge, lookup: EntityLookup, k: int, memory: memories.MemoryRecord) -> Memory:
    kindless = memory.who < 0 and s.carrier[stimulus_id(memory.who)].kind == NO_KIND
    return Memory(
        int(memory.tick),
        Episode(memory.episode).word,
        lookup.label(memory.who, memory.kind),
        int(memory.who),
        None if kindless else lookup.model.templates.order[memory.kind],
        Meaning(memory.role).word,
        plain_vector(memory.place),
        plain_vector(memory.velocity),
        Status(memory.outcome).word if memory.outcome else None,
        plain(memory.significance),
        plain(memory.valence),
        teller_of(s, lookup, k, memory.who, memory.tick),
    )


def beliefs_of(s: Knowledge, lookup: EntityLookup, row: int) -> list[Belief]:
    k = s.knower[row]
    count = s.belief_count[k] if s.knows[s.kind[row]] else 0
    return [view_belief(s, lookup, k, s.beliefs[k, at]) for at in range(count)]


def memories_of(s: Knowledge, lookup: EntityLookup, row: int) -> list[Memory]:
    """Oldest first."""
    k = s.knower[row]
    count = s.memory_count[k] if s.knows[s.kind[row]] else 0
    return sorted(
        (view_memory(s, lookup, k, s.memories[k, at]) for at in range(count)), key=lambda memory: memory.tick
    )


def set_aside(s: Knowledge, lookup: EntityLookup, row: int) -> dict[str, str]:
    """The things in sight that matter to a creature but are no use to it now, each with the reason."""
    k, reasons = s.knower[row], {}
    attended = s.percepts[k, : s.percept_count[k]].tolist() if s.alive[row] else []
    is_full = len(attended) == s.attention[s.kind[row]]
    for who in sorted(sightings(s, np.array([row]))[1].tolist() if is_full else attended):
        other = row_of(s, who)
        if other == NO_ROW or not s.alive[other]:
            continue
        if (look := look_of(s, row, other)) == Episode.SAW and who in attended:
            continue
        if significance_of(s, k, who, s.kind[other])[0] != Meaning.NOTHING:
            reasons[lookup.label(who)] = SET_ASIDE[look]
    return reasons
