"""A need is a level, the tick it was taken and a rate, with its next threshold on a timer.

Levels are whole numbers of 10⁻¹⁵, so that thresholds fall on the tick that decimal arithmetic gives.
"""

import numpy as np

from animat.core.columns import Role, column, records, scalar
from animat.core.entities import NOBODY, random_key
from animat.core.jit import Code, compiled, inlined
from animat.core.log import EventKind, EventLog, note
from animat.core.random import Stream, fork
from animat.core.timers import NEVER, Timer, Timers, set_timer
from animat.model.model import Model
from animat.model.sampler import Recipe, recipe, sample
from animat.model.templates import SUSTENANCE
from animat.model.traits import OfNeed, Traits, need_trait

FULL = 10**15
NO_NEED = -1


class Threshold(Code):
    CONTENT = 0
    TRIGGER = 1
    CRITICAL = 2
    EMPTY = 3


class Needs(Traits, Timers, EventLog):
    sustenance = scalar(int, "the need of that name, or NO_NEED", Role.MODEL)
    has_need = column(np.bool_, "templates", "needs", doc="the template has it", role=Role.MODEL)
    fatal = column(np.bool_, "templates", "needs", doc="at zero it kills", role=Role.MODEL)
    need_recipes = records(Recipe, "templates", "needs", doc="the starting value", role=Role.MODEL)

    level = column(
        np.int64, "entities", "needs", doc="the value at `level_tick`, out of FULL", below=FULL + 1
    )
    level_tick = column(np.int64, "entities", "needs", doc="when the level was last taken")
    stage = column(np.uint8, "entities", "needs", doc="the lowest threshold announced", below=len(Threshold))
    alert = column(np.bool_, "entities", doc="something changed that a mind should think about")


def configure(s: Needs, model: Model) -> None:
    s.resize(needs=len(model.needs), timers=Timer.NEED + len(model.needs))
    s.sustenance = model.needs.get(SUSTENANCE, NO_NEED)
    for kind, spec in enumerate(model.specs):
        for name, need in spec.needs.items():
            at = kind, model.needs[name]
            s.has_need[at], s.need_recipes[at] = True, recipe(s, need.value)
            s.fatal[at] = name == SUSTENANCE if need.fatal is None else need.fatal


@inlined
def _units(value: float) -> int:
    return int(value * FULL + (0.5 if value >= 0 else -0.5))


@inlined
def need_rate(s: Needs, row: int, need: int) -> int:
    return _units(need_trait(s, row, need, OfNeed.DECAY))


@inlined
def level_after(level: int, rate: int, elapsed: int) -> int:
    if abs(float(rate) * elapsed) > 2 * FULL:  # the product below could overflow
        return 0 if rate > 0 else FULL
    return max(0, min(level - rate * elapsed, FULL))


@compiled
def _level(s: Needs, row: int, need: int) -> int:
    elapsed = int(s.tick - s.level_tick[row, need]) if s.alive[row] else 0
    return level_after(int(s.level[row, need]), need_rate(s, row, need), elapsed)


@inlined
def need_value(s: Needs, row: int, need: int) -> float:
    return _level(s, row, need) / FULL


@compiled
def _threshold(s: Needs, row: int, need: int, stage: int) -> int:
    if stage == Threshold.EMPTY:
        return 0
    critical = _units(need_trait(s, row, need, OfNeed.CRITICAL))
    # A need that is critical has triggered too, whatever two initializers happened to draw.
    return (
        critical
        if stage == Threshold.CRITICAL
        else max(critical, _units(need_trait(s, row, need, OfNeed.TRIGGER)))
    )


@compiled
def due_tick(s: Needs, row: int, need: int, stage: int) -> int:
    """The first tick at or below a stage's threshold, at the present rate."""
    gap, rate = _level(s, row, need) - _threshold(s, row, need, stage), need_rate(s, row, need)
    if gap <= 0:
        return s.tick + 1
    return s.tick + (gap + rate - 1) // rate if rate > 0 else NEVER


@compiled
def _reschedule(s: Needs, row: int, need: int) -> None:
    level, rate, stage = _level(s, row, need), need_rate(s, row, need), int(s.stage[row, need])
    while stage > Threshold.CONTENT and level > _threshold(s, row, need, stage):
        stage -= 1
        s.alert[row] = True
    s.stage[row, need] = stage
    due = NEVER if stage == Threshold.EMPTY else due_tick(s, row, need, stage + 1)
    if rate < 0 and stage > Threshold.CONTENT:
        due = min(due, s.tick + (_threshold(s, row, need, stage) - level) // -rate + 1)
    set_timer(s, row, Timer.NEED + need, due)


@compiled
def set_need(s: Needs, row: int, need: int, value: float) -> None:
    s.level[row, need], s.level_tick[row, need] = max(0, min(_units(value), FULL)), s.tick
    _reschedule(s, row, need)


@inlined
def change_need(s: Needs, row: int, need: int, amount: float) -> None:
    if need != NO_NEED and s.has_need[s.kind[row], need]:
        set_need(s, row, need, (_level(s, row, need) + _units(amount)) / FULL)


@compiled
def init_needs(s: Needs, row: int) -> None:
    for need in range(s.has_need.shape[1]):
        if s.has_need[s.kind[row], need]:
            key = fork(random_key(s, row, Stream.LIFE), -need - 1)
            set_need(s, row, need, sample(s, s.need_recipes[s.kind[row], need], key))


@compiled
def freeze_needs(s: Needs, row: int) -> None:
    """Take every level now, for a creature that is about to die."""
    for need in range(s.level.shape[1]):
        s.level[row, need], s.level_tick[row, need] = _level(s, row, need), s.tick


@compiled
def cross_thresholds(s: Needs, row: int, need: int) -> bool:
    """Announce each threshold that a need has reached, and say whether that is fatal."""
    level = _level(s, row, need)
    while s.stage[row, need] < Threshold.EMPTY and level <= _threshold(s, row, need, s.stage[row, need] + 1):
        s.stage[row, need] += 1
        s.alert[row] = True
        note(s, EventKind.NEED, row, NOBODY, level / FULL, need, s.stage[row, need], 0)
    _reschedule(s, row, need)
    return level == 0 and s.fatal[s.kind[row], need]
