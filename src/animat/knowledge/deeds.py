"""What a creature makes of being harmed, robbed, fed or helped, and how that fades."""

from animat.core.entities import NO_ROW, NOBODY
from animat.core.jit import compiled, inlined, kernel
from animat.knowledge.beliefs import DISBELIEVED, NO_BELIEF, Subject, believed
from animat.knowledge.sources import Deed, Sources, claim_about, find_source, hold_belief, look_afresh
from animat.model.model import Quality

# How much a deed weighs: for each unit of a need that it gives or takes, and if it is a theft or a gift.
PER_NEED, THEFT, GIFT = 2.0, 0.8, 0.4
# A good turn makes up for a wrong of this share of its weight.
AMENDS = 0.5
TICKS_BETWEEN_FADES = 250


@inlined
def opinion(s: Sources, row: int, other: int, that: int) -> float:
    return believed(s, s.knower[row], s.id[other], s.kind[other], that, 0.0)


@compiled
def wariness(s: Sources, row: int, other: int) -> float:
    return max(opinion(s, row, other, Quality.DANGEROUS), opinion(s, row, other, s.dishonest))


@compiled
def _shift(s: Sources, row: int, doer: int, deed: int, that: int, weight: float) -> None:
    """Move a belief this share of the way to 1, or by a negative share to 0."""
    before = opinion(s, row, doer, that)
    after = before + weight * (1 - before if weight > 0 else before)
    if weight > 0 or before > DISBELIEVED:
        hold_belief(s, row, claim_about(s, doer, that), after, 1.0, deed, doer)


@compiled
def judge_deed(s: Sources, row: int, doer: int, deed: int, weight: float) -> None:
    """Change what `row` believes of `doer`. The weight is from 0 to 1."""
    if doer == NO_ROW or doer == row or weight <= 0 or not (s.knows[s.kind[row]] and s.alive[row]):
        return
    if deed == Deed.HARMED or deed == Deed.ROBBED:
        _shift(s, row, doer, deed, int(Quality.DANGEROUS) if deed == Deed.HARMED else s.dishonest, weight)
        _shift(s, row, doer, deed, s.friendly, -weight)
    else:
        _shift(s, row, doer, deed, s.friendly, weight)
        _shift(s, row, doer, deed, Quality.DANGEROUS, -AMENDS * weight)
        _shift(s, row, doer, deed, s.dishonest, -AMENDS * weight)
    look_afresh(s, row)


@inlined
def judge_need_change(s: Sources, row: int, doer: int, need: int, amount: float) -> None:
    deed = Deed.HARMED if amount < 0 else Deed.FED if need == s.sustenance else Deed.HELPED
    judge_deed(s, row, doer, deed, min(PER_NEED * abs(amount), 1.0))


@compiled
def _fade(s: Sources, row: int, at: int) -> None:
    k, kind = s.knower[row], s.kind[row]
    belief = s.beliefs[k, at]
    is_opinion = belief.that == Quality.DANGEROUS or belief.that == s.dishonest or belief.that == s.friendly
    if not (is_opinion and belief.subject == Subject.INDIVIDUAL and belief.who > 0):
        return
    source = find_source(s, k, belief)
    if source != NO_BELIEF and s.tick - s.belief_sources[k, source].tick >= TICKS_BETWEEN_FADES:
        usual = believed(s, k, NOBODY, belief.kind, belief.that, 0.0)
        usual = s.innate_recipes[kind, at, 0].first if at < s.innate_count[kind] else usual
        left = (belief.strength - usual) * 0.5 ** (TICKS_BETWEEN_FADES / s.memory_fade[kind])
        s.alert[row] |= abs(left) <= DISBELIEVED and left != 0
        belief.strength = min(max(usual + left * (abs(left) > DISBELIEVED), 0.0), 1.0)


@kernel
def fade_opinions(s: Sources) -> None:
    """What deeds and hearsay made of an individual goes back toward what was believed without them."""
    for row in range(0 if s.tick % TICKS_BETWEEN_FADES else s.entities):
        for at in range(s.belief_count[s.knower[row]] if s.knows[s.kind[row]] and s.alive[row] else 0):
            _fade(s, row, at)
