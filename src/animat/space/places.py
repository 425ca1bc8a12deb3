"""Where each entity is and which way it is going."""

import math

import numpy as np

from animat.core.columns import Array, Role, column, optional, scalar
from animat.core.driver import Driver
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.hints import rarely
from animat.core.jit import Code, compiled, inlined
from animat.core.vec import Vec
from animat.space.bounds import Extent

# Templates are spread over this many grids, so that a search for a few kinds passes over the rest.
LAYERS = 8
ALL_LAYERS = (1 << LAYERS) - 1
TOO_MANY = 1 << 40
DIAGONAL = 1 / math.sqrt(2)


class ChangesSince(Code):
    NEVER = 0  # any row may have changed
    PHASE = 1  # the start of a phase of a turn
    INDEX = 2  # between ticks, the last indexing


class Places(Driver, Extent):
    position = column(np.float64, "entities", 3, doc="x, y and z")
    velocity = column(np.float64, "entities", 3, doc="the last step, or zero at rest")
    heading = column(np.float64, "entities", 2, doc="the unit vector that it faces along")
    radius = column(np.float64, "templates", doc="that of a member's body; 0 for a point", role=Role.MODEL)
    turn_rate = column(np.float64, "templates", doc="degrees a tick; 0 for no limit", role=Role.MODEL)
    aim = column(
        np.float64, "entities", "aim_axes", doc="with a turn rate: the heading that it turns to, or 0"
    )
    holder = column(np.int64, "entities", "holding", doc="the id of the container that it is in, or NOBODY")
    has_knowers = scalar(int, "the columns for perceiving are whole", Role.DERIVED)
    is_perceived = scalar(int, "some template perceives, so `changed` is kept", Role.MODEL)
    changed = optional(
        "has_knowers",
        column(np.int64, "entities", doc="the last tick on which onlookers could see it change"),
    )
    last_change = scalar(int, "the latest of those ticks")
    last_move = column(
        np.int64, LAYERS, doc="no entity of the layer has moved or gone since this tick", role=Role.DERIVED
    )
    stale = column(np.bool_, LAYERS, doc="the layer must be indexed again", role=Role.DERIVED)
    touched = column(np.int32, "touch_slots", doc="rows that live code or turns changed", role=Role.DERIVED)
    touches = scalar(int, "how many; past the end of `touched`, any row may have changed", Role.DERIVED)
    # These spare a pass over all rows where few have changed. A row may be listed twice.
    changed_rows = column(np.int32, "change_slots", doc="the rows touched lately", role=Role.DERIVED)
    changes = scalar(int, "how many of those are in use", Role.DERIVED)
    lists_changes = scalar(int, "a ChangesSince: since when that list is complete", Role.DERIVED)


@inlined
def list_change(s: Places, row: int) -> None:
    if s.lists_changes:
        if (s.solo or s.lists_changes == ChangesSince.INDEX) and s.changes < len(s.changed_rows):
            s.changed_rows[s.changes] = row
            s.changes += 1
        else:
            s.lists_changes = 0


@inlined
def knows_changes(s: Places) -> bool:
    """Whether this is a turn, and `changed_rows` is complete. Otherwise any row may have changed."""
    return s.solo != 0 and s.lists_changes == ChangesSince.PHASE


@inlined
def show(s: Places, row: int) -> None:
    """Record that onlookers would notice a change in how it looks. Threads may call this at once."""
    if s.is_perceived:
        s.changed[row] = s.tick
    # Testing first keeps threads from fighting over these shared words.
    if s.last_change != s.tick:
        rarely()
        s.last_change = s.tick


@inlined
def touch(s: Places, row: int) -> None:
    """The same for any change, such as to where it is."""
    show(s, row)
    list_change(s, row)
    if s.is_perceived and s.last_move[s.kind[row] & (LAYERS - 1)] != s.tick:
        s.last_move[s.kind[row] & (LAYERS - 1)] = s.tick
    if not s.stale[s.kind[row] & (LAYERS - 1)]:
        rarely()
        s.stale[s.kind[row] & (LAYERS - 1)] = True
    if s.touches <= len(s.touched):
        if s.touches < len(s.touched) and (s.live or s.solo):
            s.touched[s.touches] = row
            s.touches += 1
        else:
            s.touches = TOO_MANY


def touch_all(s: Places, rows: Array) -> None:
    if s.is_perceived:
        s.changed[rows] = s.last_move[s.kind[rows] % LAYERS] = s.tick
    s.stale[s.kind[rows] % LAYERS], s.touches, s.lists_changes = True, TOO_MANY, 0


def rows_moved(s: Places) -> None:
    """All that lists rows must be made anew."""
    s.stale[:], s.touches, s.enrolled, s.lists_changes = True, TOO_MANY, 0, 0


@compiled
def holder_of(s: Places, row: int) -> int:
    """The row of the container that an entity is in, or NO_ROW. The dead neither hold nor are held."""
    if s.holder.shape[1] == 0 or s.holder[row, 0] == NOBODY or not s.alive[row]:
        return NO_ROW
    return living_row(s, s.holder[row, 0])


@inlined
def heading(s: Places, row: int) -> Vec:
    return Vec(float(s.heading[row, 0]), float(s.heading[row, 1]))


@inlined
def turn(s: Places, row: int, direction: Vec, to_tile: bool = False) -> None:
    """Face along the level part of a direction, if it has one. With a turn rate, this only sets the aim."""
    square = direction.x * direction.x + direction.y * direction.y
    if to_tile and abs(square - 1.5) == 0.5:  # as between neighboring centers, which need no square root
        level = direction * (1 + (square - 1) * (DIAGONAL - 1))
    elif 0 < square < math.inf:
        level = direction * (1 / math.sqrt(square))
    else:
        return
    if s.aim.shape[1] and s.turn_rate[s.kind[row]]:
        s.aim[row, 0], s.aim[row, 1] = level.x, level.y
    else:
        s.heading[row, 0], s.heading[row, 1] = level.x, level.y
