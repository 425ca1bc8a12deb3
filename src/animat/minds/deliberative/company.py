"""With no goal, a creature keeps away from the dishonest, feeds friends in need and stays near friends."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from animat.behaviors.mind import may_think
from animat.body.actions import IntentFlag, PhaseRole, Verb, as_target, intend, intend_bite
from animat.body.containers import reach_for, why_not_fit
from animat.body.food import is_empty
from animat.body.motion import within_reach
from animat.body.needs import NO_NEED, Threshold
from animat.core.columns import Role, column
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.random import STEADY, wins_tie
from animat.core.vec import Vec, read
from animat.knowledge.deeds import opinion, wariness
from animat.knowledge.sources import Sources
from animat.minds.deliberative.spec import DeliberativeMind
from animat.minds.deliberative.state import Deliberation, can_walk
from animat.model.model import Model, Quality
from animat.model.traits import Trait, trait
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.bearings import can_reach, toward
from animat.space.bounds import offset, rebound
from animat.space.places import heading

# How strong a liking or a distrust must be to act on.
FELT = 0.25
# In sight radii: its distance from the dishonest, how far it lets a friend get, and how near it then goes.
BERTH, STRAYED, BESIDE = 0.6, 0.4, 0.2


class Attitude(Code):
    """Higher comes first."""

    NONE = 0
    JOINING = 1
    HELPING = 2
    AVOIDING = 3


class Company(Deliberation, Sources):
    keeps_company = column(np.bool_, "templates", doc="this mind is its outermost", role=Role.MODEL)
    is_sociable = column(np.bool_, "templates", doc="company comes before its `idle`", role=Role.MODEL)
    eats_gifts = column(np.bool_, "templates", doc="it has no plans to eat what it holds", role=Role.MODEL)


@dataclass(frozen=True)
class Companion:
    """Whom it is `joining`, `helping` or `avoiding`, while it has no goal."""

    attitude: str
    companion: str

    def __str__(self) -> str:
        return {
            "joining": f"It keeps near {self.companion}, whom it believes friendly.",
            "helping": f"It means to share with {self.companion}, a friend in need.",
            "avoiding": f"It keeps away from {self.companion}, whom it believes dishonest.",
        }[self.attitude]


@compiled
def _held_for(s: Company, holder: int, needy: int) -> int:
    """Something that one holds which would meet a pressing need of another, or of its own; or NO_ROW."""
    for at in range(s.stock[holder, 0].count if s.capacity[s.kind[holder]] else 0):
        thing = s.stocked[0, s.stock[holder, 0].first + at]
        need = s.relieves[s.kind[thing]]
        if need != NO_NEED and s.stage[needy, need] != Threshold.CONTENT and not is_empty(s, thing):
            if s.alive[thing] and opinion(s, holder, thing, Quality.HARMFUL) == 0:
                return thing
    return NO_ROW


@compiled
def _gift_for(s: Company, row: int, friend: int) -> int:
    gift = _held_for(s, row, friend)
    if gift == NO_ROW or s.stage[row, s.relieves[s.kind[gift]]] != Threshold.CONTENT:
        return NO_ROW
    can_take = s.capacity[s.kind[friend]] and s.knows[s.kind[friend]] and not why_not_fit(s, gift, friend)
    return gift if can_take and _held_for(s, friend, friend) == NO_ROW else NO_ROW


@compiled
def _attitude_to(s: Company, row: int, other: int) -> tuple[int, float]:
    """The attitude, and how strongly it is held."""
    distrust = opinion(s, row, other, s.dishonest)
    liking = opinion(s, row, other, s.friendly) - wariness(s, row, other)
    if liking >= FELT:
        return int(Attitude.JOINING if _gift_for(s, row, other) == NO_ROW else Attitude.HELPING), liking
    nearness = BERTH * trait(s, row, Trait.SIGHT)
    nearness -= offset(s, read(s.position, row), read(s.position, other)).length
    return int(Attitude.AVOIDING if distrust >= FELT and nearness > 0 else Attitude.NONE), nearness


@compiled
def _companion(s: Company, row: int) -> tuple[int, int]:
    """The attitude that comes first, and the row of whom it is to."""
    k, first, most, chosen = s.knower[row], 0, 0.0, NO_ROW
    for at in range(s.percept_count[k]):
        other = living_row(s, s.percepts[k, at])
        attitude, degree = (0, 0.0) if other == NO_ROW else _attitude_to(s, row, other)
        if attitude and (attitude, degree) >= (first, most):
            if (attitude, degree) > (first, most) or wins_tie(
                s.seed, STEADY, s.id[row], s.id[other], s.id[chosen]
            ):
                first, most, chosen = attitude, degree, other
    return first, chosen


@inlined
def _bound_for(s: Company, row: int) -> Vec:
    """Where its legs are taking it, or have just been told to."""
    if s.intent_flags[row] & IntentFlag.LEGS and s.intent_verb[row] == Verb.GO_TO:
        return read(s.intent_place, row)
    return read(s.destination if s.verb[row] == Verb.GO_TO else s.position, row)


@compiled
def _walk(s: Company, worker: int, row: int, attitude: int, other: int) -> None:
    here, there, sight = read(s.position, row), read(s.position, other), trait(s, row, Trait.SIGHT)
    away, ahead = offset(s, there, here), offset(s, there, _bound_for(s, row))
    if attitude == Attitude.AVOIDING:
        if ahead.length < BERTH * sight or ahead.dot(away) < 0:
            trip = (away.unit() if away else heading(s, row)) * sight
            intend(s, row, Verb.GO_TO, toward(s, worker, row, here, rebound(s, here + trip)), 0)
    elif can_reach(s, worker, row, here, there):
        if attitude == Attitude.HELPING:
            intend(s, row, Verb.FOLLOW, Vec(), s.id[other])
        elif min(away.length, ahead.length) > STRAYED * sight:
            intend(s, row, Verb.GO_TO, there, as_target(BESIDE * sight))


@compiled
def _has_attitudes(s: Company, k: int) -> bool:
    for at in range(s.belief_count[k]):
        if s.beliefs[k, at].that == s.friendly or s.beliefs[k, at].that == s.dishonest:
            return True
    return False


@inlined
def _is_free(s: Company, row: int) -> bool:
    return s.is_sociable[s.kind[row]] and not (s.occupied[row] or s.ordered[row]) and s.alive[row]


@kernel
def keep_company(s: Company, worker: int, start: int, stop: int) -> int:
    """Runs after the minds and their idle behaviors. Even a busy creature shares with a friend in reach."""
    for row in range(start, stop):
        kind = s.kind[row]
        if not (s.keeps_company[kind] and s.alive[row] and s.part[s.phase, kind] == PhaseRole.LAST):
            continue
        if not (may_think(s, row) and _has_attitudes(s, s.knower[row])):
            continue
        meal = _held_for(s, row, row) if s.eats_gifts[kind] else NO_ROW
        if meal != NO_ROW:
            intend_bite(s, row, s.id[meal])
        attitude, other = _companion(s, row)
        if attitude == Attitude.HELPING and within_reach(s, row, other):
            if not s.intent_flags[row] & IntentFlag.HANDLE:
                reach_for(s, row, Verb.GIVE, s.id[_gift_for(s, row, other)], s.id[other])
        elif attitude and _is_free(s, row) and can_walk(s, row):
            _walk(s, worker, row, attitude, other)
    return stop


class CompanyPlugin(Plugin):
    name, columns = "company", Company

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(isinstance(spec.mind, DeliberativeMind) for spec in model.specs)

    @classmethod
    def configure(cls, s: Company, model: Model) -> None:
        for kind, spec in enumerate(model.specs):
            if isinstance(mind := spec.mind, DeliberativeMind):
                s.keeps_company[kind], s.eats_gifts[kind] = True, not mind.plans
                s.is_sociable[kind] = mind.idle in (None, "wander")

    def systems(self) -> Iterator[System]:
        s = self.engine.state
        is_expected = s.has_attitudes or s.sizes["sourced_beliefs"]
        yield System(
            "keeping company",
            Stage.THINK,
            kernel=keep_company,
            rows="entities",
            when="has_attitudes",
            lazy=not is_expected,
            order=1,
        )

    def explain(self, row: int) -> Companion | None:
        s = self.engine.state
        attitude, other = _companion(s, row) if s.has_attitudes and _is_free(s, row) else (0, NO_ROW)
        return Companion(Attitude(attitude).word, self.engine.lookup.label(s.id[other])) if attitude else None
