"""What a creature makes of being harmed, robbed, fed or helped."""

from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined
from animat.knowledge.beliefs import DISBELIEVED, believed
from animat.knowledge.sources import Deed, Sources, claim_about, hold_belief, look_afresh
from animat.model.model import Quality

# How much a deed weighs: for each unit of a need that it gives or takes, and if it is a theft or a gift.
PER_NEED, THEFT, GIFT = 2.0, 0.8, 0.4
# A good turn makes up for a wrong of this share of its weight.
AMENDS = 0.5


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
