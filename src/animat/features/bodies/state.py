"""The columns of bodies. Lengths in this package's constants are in the body's own radii."""

import numpy as np

from animat.body.death import Deaths
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import ComponentTable
from animat.core.jit import inlined
from animat.senses.sight import Sight
from animat.space.places import LAYERS


class Gait(Record):
    """What a body keeps from one stride to the next."""

    swerve = field(np.float64, doc="the tangent of the angle by which it walks to the right of its wish")
    step_x = field(np.float64, doc="its last stride")
    step_y = field(np.float64, doc="with step_x")
    press_x = field(np.float64, doc="the way that it asks others to clear; shorter if passed on; 0 at rest")
    press_y = field(np.float64, doc="with press_x")
    rank = field(np.float64, doc="of two that touch, the higher gives way")
    stalled = field(np.float64, doc="how far it has lately tried to walk in vain, in radii")
    detour = field(np.float64, doc="how far it still goes around an obstacle, in radii; negative to the left")
    detour_from = field(np.float64, doc="how far it had left to go when that began")
    goal_x = field(np.float64, doc="the destination that it is settled at")
    goal_y = field(np.float64, doc="with goal_x")
    goal_distance = field(
        np.float64, doc="how far from that it was left; if this changes, it was put elsewhere"
    )
    pile = field(np.int64, doc="how many were in the pile that it is leaving")
    spreading = field(np.float64, doc="how much the radius of that pile has yet to grow")
    walked = field(np.int64, doc="the last tick on which it wished to move")
    blocked = field(np.bool_, doc="others or walls stopped most of its last stride")
    settled = field(np.bool_, doc="it arrived, and has done nothing else since")


class Course(Record):
    """A body's movement in the phase under way."""

    start = field(np.float64, 3, doc="where it began")
    step_x = field(np.float64, doc="the stride that it is about to take")
    step_y = field(np.float64, doc="with step_x")
    press_x = field(np.float64, doc="what the field of `Gait` becomes with that stride")
    press_y = field(np.float64, doc="likewise")
    rank = field(np.float64, doc="likewise")
    blocked = field(np.bool_, doc="likewise")
    moves = field(np.bool_, doc="it takes part in this phase")
    arrived = field(np.bool_, doc="others keep it from its destination, so it is as near as it will get")
    drift_x = field(np.float64, doc="how it shifts to make room in its gathering, up to a length of 1")
    drift_y = field(np.float64, doc="with drift_x")
    own_rank = field(np.float64, doc="its rank while it gives way to nobody")
    left = field(np.float64, doc="how far it had to go at the start; infinite with no goal")
    quarry = field(np.int64, doc="the row that it follows, or NO_ROW")


class Contact(Record):
    """A body or a wall near the one that is being steered."""

    row = field(np.int64, doc="the body, or NO_ROW for a wall")
    x = field(np.float64, doc="the unit vector toward it")
    y = field(np.float64, doc="with x")
    gap = field(np.float64, doc="from edge to edge; negative where they overlap")
    touching = field(np.float64, doc="the distance between centers at which the gap is 0")


class Limit(Record):
    """A stride may go at most `most` along a unit vector."""

    x = field(np.float64, doc="the unit vector")
    y = field(np.float64, doc="with x")
    most = field(np.float64, doc="never negative, so standing still is always allowed")


class Gathering(Record):
    """Those who are settled at one destination."""

    x = field(np.float64, doc="the destination")
    y = field(np.float64, doc="with x")
    area = field(np.int64, doc="the sum of their squared radii, in whole parts so that order can't matter")
    count = field(np.int64, doc="how many they are; in turns, how many have come")
    east = field(np.int64, doc="the sum of their offsets from the destination, also in whole parts")
    south = field(np.int64, doc="with east")
    is_growing = field(np.bool_, doc="another is about to arrive")


class Bodies(Deaths, Sight):
    BODIES = ComponentTable("bodies", "body_slot", "has_body")
    has_body = column(np.bool_, "templates", doc="it has a radius", role=Role.MODEL)
    widest = column(np.float64, LAYERS, doc="the largest radius in each layer of the index", role=Role.MODEL)
    bodies = scalar(int, "how many slots are in use", Role.DERIVED)
    body_slot = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    body = records(Gait, "bodies", doc="what each keeps")

    course = records(Course, "bodies", doc="each one's movement in this phase", role=Role.SCRATCH)
    movers = column(np.int32, "ranks", doc="in a turn: who has it, and who has a wish", role=Role.DERIVED)
    mover_count = scalar(int, "how many those are, or outside a turn how many entities", Role.DERIVED)
    strides = scalar(int, "how many strides this phase's steps are split into", Role.DERIVED)
    may_settle = scalar(int, "some walker may be as near to its destination as it will get", Role.DERIVED)
    settlers = scalar(int, "how many are settled", Role.DERIVED)
    gathered = scalar(int, "the tick on which turns keep `gatherings` up to date, or 0", Role.DERIVED)
    gathering_mask = scalar(int, "how many of `gatherings` are in use, less 1", Role.DERIVED)
    gatherings = records(Gathering, "gathering_slots", doc="a hash table by destination", role=Role.SCRATCH)
    contacts = records(Contact, "workers", "contact_slots", doc="of one body", role=Role.SCRATCH)
    limits = records(Limit, "workers", "contact_slots", doc="on one stride", role=Role.SCRATCH)


@inlined
def mover(s: Bodies, at: int) -> int:
    """The row of one of the `mover_count` who may move in this phase."""
    return s.movers[at] if s.solo else at
