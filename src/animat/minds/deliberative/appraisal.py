"""Appraisal: each option is scored on need satisfaction, risk, time and its effect on other needs."""

from animat.body.needs import need_value
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec
from animat.knowledge.memories import unpack
from animat.minds.deliberative.goals import is_critical
from animat.minds.deliberative.recall import expected_place, threat_priority
from animat.minds.deliberative.spec import WEIGHT
from animat.minds.deliberative.state import Criterion, Deliberator, Goal, OptionRecord, OptionSource
from animat.model.traits import OfNeed, Trait, need_trait
from animat.model.values import LARGEST
from animat.space.bounds import offset

CRITERIA = len(Criterion)
NO_JUDGMENTS = -1
# A trip of this many ticks has half the greatest cost in time.
LONG_TRIP_TICKS = 20
# What is left of the weight of risk once a need is critical.
DESPERATE_CAUTION = 0.1
# A threat matters fully anywhere in sight, where meeting it means flight, and not at all this far out.
OUT_OF_HARM = 1.2
AT_EDGE_OF_SIGHT = 0.75
# Every option starts in the same place, so the first stretch says nothing about any. In sight radii.
FIRST_STRETCH = 0.25


@inlined
def nearness(radii: float) -> float:
    if radii <= 1:
        return 1 - (1 - AT_EDGE_OF_SIGHT) * radii
    return max(AT_EDGE_OF_SIGHT * (OUT_OF_HARM - radii) / (OUT_OF_HARM - 1), 0.0)


@compiled
def risk(me: Deliberator, trip: Vec, ticks: float) -> float:
    """The worst encounter on the way, if every known threat keeps going as it was."""
    worst = 0.0
    for at in range(len(me)):
        lead = me[at]
        if lead.danger > 0:
            apart = offset(me.s, me.position, expected_place(me, lead))
            closing = trip - unpack(lead.velocity) * ticks
            closest = apart.dot(closing) / closing.dot(closing) if closing else 1.0
            closest = min(max(closest, FIRST_STRETCH * me.sight / max(trip.length, 1e-9)), 1.0)
            near = nearness((apart - closing * closest).length / (lead.berth * me.sight))
            posed = threat_priority(lead) * lead.certainty * near
            me.s.lead_risk[me.worker, at] = max(me.s.lead_risk[me.worker, at], posed)
            worst = max(worst, posed)
    return worst


@inlined
def effect_on_other_needs(me: Deliberator, goal: int, ticks: float) -> float:
    """The largest share of any other need that would run out meanwhile."""
    s, worst = me.s, 0.0
    for need in range(s.has_need.shape[1]):
        if need != goal - Goal.NEED and s.has_need[s.kind[me.row], need]:
            lost = need_trait(s, me.row, need, OfNeed.DECAY) * ticks
            worst = max(worst, lost / max(need_value(s, me.row, need), 1e-9))
    return min(worst, 1.0)


@inlined
def travel_ticks(me: Deliberator, effort: float) -> float:
    speed = me.trait(Trait.SPEED)
    return min(effort / speed, LARGEST) if speed > 0 else 0.0


@compiled
def comes_too_late(me: Deliberator, goal: int, ticks: float) -> bool:
    """Whether a goal is a need that would kill within so many ticks."""
    s, need = me.s, goal - Goal.NEED
    if not (me.is_need(goal) and s.fatal[s.kind[me.row], need]):
        return False
    return need_trait(s, me.row, need, OfNeed.DECAY) * ticks >= need_value(s, me.row, need)


@inlined
def _score_costs(me: Deliberator, goal: int, option: OptionRecord, ticks: float, danger: float) -> None:
    option.scores[Criterion.RISK] = danger
    # Nobody knows how long exploring will take.
    option.scores[Criterion.TIME] = (
        1.0 if option.source == OptionSource.EXPLORING else ticks / (ticks + LONG_TRIP_TICKS)
    )
    option.scores[Criterion.OTHER_NEEDS] = effect_on_other_needs(me, goal, ticks)


@compiled
def appraise(me: Deliberator, goal: int, option: OptionRecord, satisfaction: float) -> None:
    """Score an option as the crow flies."""
    trip = offset(me.s, me.position, unpack(option.place))
    ticks = travel_ticks(me, trip.length) + (
        option.age if option.source == OptionSource.OFFER_TO_WAIT else 0.0
    )
    option.scores[Criterion.SATISFACTION], option.notes = satisfaction, 0
    _score_costs(me, goal, option, ticks, risk(me, trip, ticks))
    option.total = weighted_total(me, goal, option, NO_JUDGMENTS)


@compiled
def rescore(me: Deliberator, goal: int, at: int, effort: float, danger: float) -> None:
    """Score one of the draft by a route that takes the effort of this many plain tiles."""
    option = me.s.options[me.worker, at]
    _score_costs(me, goal, option, travel_ticks(me, effort), danger)
    option.total = weighted_total(me, goal, option, at)


@compiled
def weighted_total(me: Deliberator, goal: int, option: OptionRecord, judged: int) -> float:
    """`judged` is the option's place in the draft, if users' criteria have scored it."""
    s, total, weights = me.s, 0.0, 0.0
    for criterion in range(CRITERIA):
        weight, score = me.trait(WEIGHT + criterion), float(option.scores[criterion])
        if criterion == Criterion.RISK and is_critical(me, goal):
            weight *= DESPERATE_CAUTION
        total += weight * (score if criterion == Criterion.SATISFACTION else 1 - score)
        weights += weight
    for criterion in range(0 if judged == NO_JUDGMENTS else s.judgments.shape[2]):
        total += s.criterion_weight[s.kind[me.row], criterion] * s.judgments[me.worker, judged, criterion]
        weights += s.criterion_weight[s.kind[me.row], criterion]
    return total / weights if weights > 0 else 0.0
