"""Things that meet needs: they are eaten or used, run out and regrow."""

from collections.abc import Iterator

import numpy as np

from animat.body.actions import Limb, Reason, Status, Verb, conclude, finish
from animat.body.claims import Claim, ClaimGroup, Claims, draw_lots, reserve_lots
from animat.body.death import Cause, Deaths, kill
from animat.body.needs import NO_NEED, change_need
from animat.core.columns import Record, Role, column, field, optional, records
from animat.core.entities import NO_ROW
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.log import EventKind, note
from animat.core.timers import NEVER, Timer, set_timer
from animat.model.model import Model
from animat.model.traits import Trait, trait
from animat.runtime.schedule import Stage, System
from animat.space.places import holder_of, show

ENDLESS = 1 << 40


class FoodKind(Code):
    NONE = 0
    STOCK = 1
    PREY = 2


class Intake(Record):
    ate = field(np.bool_, doc="there was a meal")
    amount = field(np.float64, doc="what the meals gave")


class Edibles(Deaths, Claims):
    food_kind = column(np.uint8, "templates", doc="a FoodKind", role=Role.MODEL)
    relieves = column(np.int16, "templates", doc="the need that it meets, or NO_NEED", role=Role.MODEL)
    bulk = column(
        np.int64, "templates", doc="the room that it takes, or 0 if it can't be held", role=Role.MODEL
    )
    guards = column(np.bool_, "templates", doc="what it holds is safe from others", role=Role.MODEL)
    eaten = optional("has_long_actions", column(np.int32, "entities", doc="how many portions are missing"))
    diminishes = column(np.bool_, "templates", doc="it gives less as it is eaten down", role=Role.MODEL)
    users = column(np.int64, "templates", doc="how many can use it at once, or 0 for any", role=Role.MODEL)
    # Only a world with things that can be claimed has `sharing`.
    using = column(np.int64, "entities", "sharing", doc="the id of what it has a claim on, or NOBODY")
    user_count = column(np.int32, "entities", "sharing", doc="how many have a claim on it")
    # Only a world with a sensor of meals has any `metered_needs`.
    intake = records(Intake, "entities", "metered_needs", doc="its meals since its mind last thought")


def configure(s: Edibles, model: Model) -> None:
    for kind, spec in enumerate(model.specs):
        s.relieves[kind] = model.needs.get(spec.provision.need or "", NO_NEED) if spec.provision else NO_NEED
        if spec.provision:
            s.food_kind[kind] = FoodKind.PREY if spec.food and spec.is_creature else FoodKind.STOCK
            s.users[kind], s.diminishes[kind] = spec.provision.users, spec.provision.diminishing


@inlined
def is_empty(s: Edibles, row: int) -> bool:
    return s.eaten[row] > 0 and s.eaten[row] >= int(trait(s, row, Trait.PORTIONS) + 0.5) > 0


@inlined
def portions_left(s: Edibles, row: int) -> int:
    portions = int(trait(s, row, Trait.PORTIONS) + 0.5)
    return max(portions - int(s.eaten[row]), 0) if portions else ENDLESS


@inlined
def portion_size(s: Edibles, row: int) -> float:
    """The share of its `value` that the next portion gives."""
    if not s.diminishes[s.kind[row]]:
        return 1.0
    return portions_left(s, row) / max(portions_left(s, row) + int(s.eaten[row]), 1)


@inlined
def takes_time(s: Edibles, row: int) -> bool:
    return trait(s, row, Trait.TAKES) >= 1.5


@inlined
def is_taken(s: Edibles, row: int, other: int) -> bool:
    """Whether others' claims on a thing leave no room for `row`."""
    if s.user_count.shape[1] == 0 or s.user_count[other, 0] == 0 or s.using[row, 0] == s.id[other]:
        return False
    limit = s.users[s.kind[other]]
    return bool(s.user_count[other, 0] >= min(limit if limit else ENDLESS, portions_left(s, other)))


@compiled
def schedule_regrowth(s: Edibles, row: int) -> None:
    regrow = trait(s, row, Trait.REGROW)
    growing = s.eaten[row] > 0 and regrow > 0
    set_timer(s, row, Timer.REGROW, s.tick + max(int(regrow + 0.5), 1) if growing else NEVER)


@compiled
def regrow(s: Edibles, row: int) -> None:
    if is_empty(s, row):
        show(s, row)
    s.eaten[row] -= 1
    schedule_regrowth(s, row)


@compiled
def is_withheld(s: Edibles, row: int, other: int) -> bool:
    """Whether a creature other than `row` has a thing."""
    holder = holder_of(s, other)
    while holder != NO_ROW and holder != row and not s.guards[s.kind[holder]]:
        holder = holder_of(s, holder)
    return holder != NO_ROW and holder != row


@compiled
def refusal(s: Edibles, row: int, other: int) -> int:
    """The reason why one entity can't eat another that it has reached."""
    if s.food_kind[s.kind[other]] == FoodKind.NONE or other == row:
        return Reason.NOT_FOOD
    if is_withheld(s, row, other):
        return Reason.TAKEN
    return Reason.EMPTY if is_empty(s, other) else Reason.NONE


@compiled
def _consume(s: Edibles, row: int, other: int) -> float:
    need, value = s.relieves[s.kind[other]], trait(s, other, Trait.VALUE) * portion_size(s, other)
    change_need(s, row, need, value)
    if need != NO_NEED and s.intake.shape[1]:
        s.intake[row, need].ate = True
        s.intake[row, need].amount += value
    note(s, EventKind.MEAL, row, s.id[other], value, need, 0, 0)
    if s.food_kind[s.kind[other]] == FoodKind.PREY:
        kill(s, other, Cause.EATEN, s.id[row])
    else:
        take_portion(s, row, other)
    return value


@compiled
def take_portion(s: Edibles, row: int, other: int) -> None:
    if trait(s, other, Trait.PORTIONS) >= 0.5:
        s.eaten[other] += 1
        if s.timer[other, Timer.REGROW] == NEVER:
            schedule_regrowth(s, other)
        if is_empty(s, other):
            show(s, other)
            # Food eaten in one bite leaves nothing behind, unless it grows back.
            if s.bulk[s.kind[other]] and trait(s, other, Trait.REGROW) == 0:
                kill(s, other, Cause.EATEN, s.id[row])


@inlined
def clear_intake(s: Edibles, row: int) -> None:
    for need in range(s.intake.shape[1]):
        s.intake[row, need].ate, s.intake[row, need].amount = False, 0.0


@compiled
def serve_one(s: Edibles, claim: Claim) -> None:
    row, other = claim.row, claim.other
    if not s.alive[row]:
        if claim.way == Limb.MOUTH:
            conclude(s, row, Limb.MOUTH, Verb.EAT, s.id[other], Reason.NONE).status = Status.INTERRUPTED
        return
    reason = Reason.NONE if s.alive[other] and refusal(s, row, other) == Reason.NONE else Reason.TAKEN
    if claim.way == Limb.LEGS:
        result = finish(s, row, reason)
    else:
        result = conclude(s, row, Limb.MOUTH, Verb.EAT, s.id[other], reason)
    if reason == Reason.NONE:
        result.amount = _consume(s, row, other)


@kernel
def serve(s: Edibles) -> bool:
    """Apply the claims on food in the order of their lots. Say whether `by_lot` is too short."""
    if s.claimed >= len(s.by_lot):
        return True
    for at in range(draw_lots(s, s.claims, s.claimed, ClaimGroup.BEFORE_MOVING)):
        serve_one(s, s.claims[s.by_lot[at]])
    return False


def systems(s: Edibles) -> Iterator[System]:
    def reserve() -> None:
        reserve_lots(s, s.claimed)
        serve(s)

    if not s.sizes["holding"]:  # or meals are settled together with the claims of hands
        yield System("acting", Stage.SETTLE, reserve, serve, when="claimed", lazy=not s.has_long_actions)
