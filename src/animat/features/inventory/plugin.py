"""Hands claim things, and their claims are settled together with those on food."""

from collections.abc import Iterator
from functools import partial

from animat.body.actions import (
    IntentFlag,
    Limb,
    PhaseRole,
    Reason,
    Status,
    Verb,
    conclude,
    finish,
    first_actor,
    last_actor,
)
from animat.body.claims import ClaimGroup, draw_lots, fill_claim, reserve_lots
from animat.body.containers import Containers, carry, index_contents, is_inside, transfer, why_not_fit
from animat.body.food import is_withheld, serve_one
from animat.body.motion import within_reach
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.model.model import Model
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System
from animat.space.places import holder_of


@compiled
def _failure_reason(s: Containers, row: int) -> int:
    """The reason why the hands can't do what they intend."""
    intent = s.intent_hands[row, 0]
    thing, into = living_row(s, intent.thing), living_row(s, intent.into)
    if thing == NO_ROW or (into == NO_ROW and intent.verb != Verb.PUT_DOWN):
        return Reason.GONE if intent.thing != NOBODY else Reason.NOT_HELD
    if intent.verb != Verb.PICK_UP and not is_inside(s, thing, row):
        return Reason.NOT_HELD
    if is_withheld(s, row, thing):
        return Reason.TAKEN
    if into == NO_ROW:
        return Reason.NONE
    if not (within_reach(s, row, thing) and within_reach(s, row, into)) or is_withheld(s, row, into):
        return Reason.OUT_OF_REACH
    return why_not_fit(s, thing, into)


@kernel
def claim_things(s: Containers) -> bool:
    """Add the claims of hands to those of mouths. Say whether `by_lot` is too short."""
    for row in range(first_actor(s), last_actor(s)):
        if (
            s.intent_flags[row] & IntentFlag.HANDLE
            and s.part[s.phase, s.kind[row]] != PhaseRole.NONE
            and s.alive[row]
        ):
            intent, reason = s.intent_hands[row, 0], _failure_reason(s, row)
            s.intent_flags[row] ^= IntentFlag.HANDLE
            # Whether there is room is left to the lots, since another claim may make some.
            if reason == Reason.NONE or reason == Reason.FULL:
                fill_claim(s, s.claims[s.claimed], row, living_row(s, intent.thing), Limb.HANDS, -2)
                s.claimed += 1
            else:
                conclude(s, row, Limb.HANDS, intent.verb, intent.thing, reason)
    return s.claimed >= len(s.by_lot)


@compiled
def _hand_over(s: Containers, row: int, thing: int) -> None:
    intent, reason = s.intent_hands[row, 0], _failure_reason(s, row)
    result = conclude(
        s, row, Limb.HANDS, intent.verb, intent.thing, reason if s.alive[thing] else Reason.TAKEN
    )
    if not s.alive[row]:
        result.status, result.reason = Status.INTERRUPTED, Reason.NONE
    elif reason == Reason.NONE:
        transfer(s, thing, living_row(s, intent.into))


@inlined
def _stop_if_held(s: Containers, row: int) -> None:
    if (s.intent_flags[row] & IntentFlag.LEGS or s.verb[row] == Verb.GO_TO) and holder_of(s, row) != NO_ROW:
        s.intent_flags[row] &= ~IntentFlag.LEGS & 0xFF
        if s.verb[row] == Verb.GO_TO:
            finish(s, row, Reason.IMMOBILE)


@compiled
def _stop_held(s: Containers) -> None:
    """The held can't walk, and nobody goes on after what another has taken."""
    for row in range(first_actor(s), last_actor(s)):
        _stop_if_held(s, row)
    for at in range(s.claimed if s.solo else 0):
        _stop_if_held(s, s.claims[at].other)
    followers, s.followers = s.followers, 0
    for k in range(followers):
        row = s.following[k]
        other = living_row(s, s.target[row])
        if s.alive[row] and holder_of(s, row) != NO_ROW:
            finish(s, row, Reason.IMMOBILE)
        elif s.alive[row] and other != NO_ROW and is_withheld(s, row, other):
            finish(s, row, Reason.TAKEN)
        else:
            s.following[s.followers] = row
            s.followers += 1


@kernel
def settle(s: Containers) -> None:
    """Apply the claims of hands and mouths alike in the order of their lots."""
    for at in range(draw_lots(s, s.claims, s.claimed, ClaimGroup.BEFORE_MOVING)):
        claim = s.claims[s.by_lot[at]]
        if claim.way == Limb.HANDS:
            _hand_over(s, claim.row, claim.other)
        else:
            serve_one(s, claim)
    _stop_held(s)


class Inventory(Plugin):
    name = "inventory"

    @classmethod
    def used_by(cls, model: Model) -> bool:
        return any(spec.capacity for spec in model.specs)

    def systems(self) -> Iterator[System]:
        s, acting = self.engine.state, partial(System, "acting", when="acting")
        yield System("containers", Stage.INDEX, kernel=index_contents, order=-1)
        yield acting(Stage.SETTLE, lambda: reserve_lots(s, s.claimed), claim_things)
        yield acting(Stage.SETTLE, kernel=settle, order=2)
        yield acting(Stage.PURSUE, kernel=carry, order=3)
