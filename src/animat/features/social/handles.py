"""How behaviors and interactions write beliefs and memories."""

from typing import Any

from numba import types

from animat.behaviors.agent import Agent
from animat.behaviors.marks import mark_calls
from animat.behaviors.names import SymbolTable, meaning
from animat.behaviors.other import Other, finite
from animat.behaviors.recollection import Recollection
from animat.body.actions import Reason
from animat.body.containers import transfer, why_not_fit
from animat.body.motion import within_reach
from animat.core.entities import NO_ROW, NOBODY
from animat.core.jit import Callee, expose, inlined
from animat.core.structs import struct
from animat.core.vec import Vec, VecLike
from animat.features.social.gossip import LEAST_TRUST, SocialColumns, hear_claim, tell_news, trust_in
from animat.knowledge.beliefs import Subject
from animat.knowledge.corrections import look_of
from animat.knowledge.deeds import GIFT, THEFT, judge_deed
from animat.knowledge.memories import NO_MEMORY, Episode, Meaning, find_memory, mark_missing
from animat.knowledge.sources import Deed, hold_belief, hold_memory, look_afresh
from animat.space.bounds import confine
from animat.space.places import holder_of

USUAL_HARM = 0.5


def _of_template(symbols: SymbolTable, about: str) -> tuple[int, int, int]:
    return int(Subject.KIND), NOBODY, int(meaning(symbols, "template", about))


def _of_individual(symbols: SymbolTable, about: Other) -> tuple[int, int, int]:
    return int(Subject.INDIVIDUAL), about.id, about.kind


def _subject(symbols: SymbolTable, about: Any) -> tuple[int, int, int]:
    """The subject, id and template of a belief about an entity, or about a template by its name."""
    return _of_template(symbols, about) if isinstance(about, str) else _of_individual(symbols, about)


_FOR_NAMES, _FOR_ENTITIES = Callee(_of_template, inline=True), Callee(_of_individual, inline=True)


def _callee(args: Any) -> Callee:
    return _FOR_NAMES if isinstance(args[1], types.StringLiteral | types.UnicodeType) else _FOR_ENTITIES


expose(
    _subject,
    lambda args, keywords: _callee(args).signature(args, keywords),
    lambda context, builder, signature, args: _callee(signature.args).lower(
        context, builder, signature, args
    ),
)


@inlined
def _fraction(value: float) -> float:
    if not 0 <= value <= 1:
        raise ValueError("a strength, confidence or weight must be from 0 to 1")
    return float(value)


@struct
class Social(Agent):
    """A thing with no mind learns nothing from any of these."""

    _s: SocialColumns  # type: ignore[assignment]

    @property
    def _knows(self) -> bool:
        return bool(self._s.knows[self._s.kind[self._row]])

    def tell(
        self,
        about: Any,
        quality: str,
        strength: float = 1.0,
        confidence: float = 1.0,
        by: Other | None = None,
    ) -> None:
        """Give it a belief about an entity or a template. One that is told `by` another goes by trust."""
        s, row = self._s, self._row
        subject, who, kind = _subject(self._symbols, about)
        claim = subject, who, kind, int(meaning(self._symbols, "quality", quality))
        how_true, how_sure = _fraction(strength), _fraction(confidence)
        if not self._knows:
            return
        if by is None:
            is_new = hold_belief(s, row, claim, how_true, how_sure, Deed.TOLD, NO_ROW)
        else:
            teller = by._valid_row
            is_new = hear_claim(s, row, teller, claim, how_true, how_sure, trust_in(s, row, teller))
        if is_new:
            look_afresh(s, row)

    def trust_in(self, other: Other) -> float:
        """How far it takes another's word, from 0 to 1."""
        return trust_in(self._s, self._row, other._valid_row) if self._knows else 0.0

    def gossip_to(self, other: Other) -> None:
        """In live code, tell another what is news to it, as `gossip` does."""
        if not self._s.live:
            raise ValueError("only live code can tell another anything; do it in an @animat.interaction")
        if self._knows and self._s.knows[other.kind] and other._valid_row != self._row:
            tell_news(self._s, self._row, other._valid_row)

    def remember(self, other: Other, place: VecLike | None = None, by: Other | None = None) -> None:
        """Have it remember an entity as it is now, or as standing at a place. `by` is who says so."""
        s, trust, teller = self._s, 1.0, NO_ROW
        episode, where, velocity = (
            int(look_of(s, self._row, other._valid_row)),
            other.position,
            other.velocity,
        )
        if place is not None:
            episode, where, velocity = int(Episode.SAW), confine(s, finite(place)), Vec()
        if by is not None:
            trust, teller = self.trust_in(by), by._valid_row
        if self._knows and trust >= LEAST_TRUST:
            thing = episode, int(s.tick), other.id, other.kind
            hold_memory(s, self._row, thing, where, velocity, Meaning.NOTHING, trust, teller)

    def recall(self, other: Other) -> Recollection | None:
        """Its memory of where an entity is, or None if it has none or found that wrong."""
        at = self._memory_of(other.id)
        return None if at == NO_MEMORY else Recollection(self, at)

    def forget(self, other: Any) -> None:
        """Mark its memory of an entity as "missing". It takes the entity or the memory."""
        s, at = self._s, self._memory_of(other.id)
        if at != NO_MEMORY:
            mark_missing(s, s.memories[s.knower[self._row], at])
            s.alert[self._row] = True

    def _memory_of(self, who: int) -> int:
        s, k = self._s, self._s.knower[self._row]
        at = find_memory(s, k, who, False) if self._knows else NO_MEMORY
        return NO_MEMORY if at == NO_MEMORY or s.memories[k, at].episode == Episode.MISSING else at

    def harmed_by(self, other: Other, weight: float = USUAL_HARM) -> None:
        """Have it believe another more dangerous and less friendly."""
        judge_deed(self._s, self._row, other._valid_row, Deed.HARMED, _fraction(weight))

    def robbed_by(self, other: Other, weight: float = THEFT) -> None:
        """Have it believe another more dishonest and less friendly."""
        judge_deed(self._s, self._row, other._valid_row, Deed.ROBBED, _fraction(weight))

    def helped_by(self, other: Other, weight: float = GIFT) -> None:
        """Have it believe another more friendly, and less dangerous and dishonest."""
        judge_deed(self._s, self._row, other._valid_row, Deed.HELPED, _fraction(weight))

    def steal(self, thing: Other) -> bool:
        """In live code, take a thing in reach from whoever has it. Gives false if it can't."""
        s, row, loot = self._s, self._row, thing._valid_row
        if not s.live:
            raise ValueError("only live code can steal; do it in an @animat.interaction")
        if s.capacity[s.kind[row]] == 0:
            raise ValueError("its template has no capacity, so it can't handle things")
        if not (thing.alive and within_reach(s, row, loot)) or why_not_fit(s, loot, row) != Reason.NONE:
            return False
        victim = holder_of(s, loot)
        while victim != NO_ROW and not s.guards[s.kind[victim]]:
            victim = holder_of(s, victim)
        transfer(s, loot, row)
        if victim != NO_ROW:
            judge_deed(s, victim, row, Deed.ROBBED, THEFT)
        return True


mark_calls(Social)
