"""Doors as they really are. A shut door is a wall in `blocks`, so all that walls stop, it stops."""

import math

import numpy as np

from animat.behaviors.turns import Turns
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import NO_ROW, NOBODY
from animat.core.jit import compiled, inlined, kernel
from animat.space.places import holder_of
from animat.space.survey import is_inside
from animat.space.tiles import PATCH

# A body that only touches a door's tile is not in it.
TOUCHING = 0.01


class DoorFrame(Record):
    first = field(np.int64, doc="where its tiles start in `door_tiles`")
    stop = field(np.int64, doc="where they end")
    takes = field(np.int64, doc="ticks to open or to shut")
    shuts_after = field(np.int64, doc="ticks unused until it shuts, or 0")
    blocks = field(np.uint8, doc="the `Blocks` bits of its tiles when it is shut")


class DoorSwing(Record):
    ajar = field(np.int64, doc="from 0, shut, up to its frame's `takes`, wide open")
    unused = field(np.int64, doc="ticks that it has stood open since anybody asked for that")
    mover = field(np.int64, doc="the id of who set it moving, or NOBODY")
    opening = field(np.bool_, doc="it is open or on the way to that")


class DoorColumns(Turns):
    door_frames = records(DoorFrame, "door_slots", doc="by a door's number, from 1", role=Role.MODEL)
    door_tiles = column(np.int64, "door_tile_slots", 2, doc="x and y", role=Role.MODEL)
    doors_in_patch = column(
        np.int64, "door_patch_rows", "door_patch_columns", "door_words", doc="a bit for each", role=Role.MODEL
    )
    unlocks = column(
        np.int64, "templates", "door_words", doc="a bit for each door that it is the key to", role=Role.MODEL
    )
    keys_found = column(np.int64, "entities", "door_words", doc="the next `keys_held`", role=Role.DERIVED)
    door_swings = records(DoorSwing, "door_slots", doc="by a door's number")
    doors_open = column(np.int64, "door_words", doc="a bit for each that can be passed")
    doors_asked = scalar(int, "`door_requests` has any", Role.DERIVED)
    door_requests = column(
        np.int64,
        "workers",
        "door_slots",
        2,
        doc="the least id that would shut, or open it",
        role=Role.DERIVED,
    )
    door_blocked = column(np.bool_, "door_slots", doc="somebody is in it", role=Role.DERIVED)
    door_swung = column(np.bool_, "door_slots", doc="its event has yet to be sent", role=Role.DERIVED)


@inlined
def is_door_open(s: DoorColumns, door: int) -> bool:
    return s.doors_open[door >> 6] >> (door & 63) & 1 != 0


@inlined
def _least(one: int, other: int) -> int:
    return min(one, other) if one != NOBODY and other != NOBODY else max(one, other)


@compiled
def request(s: DoorColumns, worker: int, row: int, door: int, opening: bool) -> None:
    """Ask for a door to open or to shut. Threads may call this at once."""
    s.door_requests[worker, door, int(opening)] = _least(
        s.door_requests[worker, door, int(opening)], s.id[row]
    )
    s.doors_asked = 1


@kernel
def set_moving(s: DoorColumns, door: int, opening: bool, mover: int) -> None:
    swing = s.door_swings[door]
    if swing.opening != opening:
        swing.opening, swing.mover = opening, mover
    swing.unused = 0


@kernel
def take_requests(s: DoorColumns) -> None:
    """Where some would open a door and some shut it, it opens."""
    s.doors_asked = 0
    for door in range(1, s.door_frames.shape[0]):
        shutter = opener = NOBODY
        for worker in range(len(s.door_requests)):
            asked = s.door_requests[worker, door]
            shutter, opener = _least(shutter, asked[0]), _least(opener, asked[1])
            asked[0] = asked[1] = NOBODY
        if opener != NOBODY or shutter != NOBODY:
            set_moving(s, door, opener != NOBODY, opener if opener != NOBODY else shutter)


@kernel
def put_door(s: DoorColumns, door: int, is_open: bool) -> None:
    frame, bit = s.door_frames[door], 1 << (door & 63)
    s.doors_open[door >> 6] = s.doors_open[door >> 6] & ~bit | bit * is_open
    s.walls_changed, s.last_change = s.walls_changed + 1, s.tick
    for at in range(frame.first, frame.stop):
        x, y = s.door_tiles[at, 0], s.door_tiles[at, 1]
        s.blocks[y, x] = 0 if is_open else frame.blocks
        # Only mobility 0 takes doors as they are. Routes go by beliefs, so they must not hear of this.
        if s.patch_surveyed.size:
            s.patch_surveyed[0, y // PATCH, x // PATCH] = False


@compiled
def _mark_blocked(s: DoorColumns) -> None:
    for door in range(len(s.door_blocked)):
        s.door_blocked[door] = False
    for row in range(s.entities):
        if s.alive[row] and holder_of(s, row) == NO_ROW:
            x, y, half = s.position[row, 0], s.position[row, 1], max(s.radius[s.kind[row]] - TOUCHING, 0.0)
            for line in range(math.floor(y - half), math.floor(y + half) + 1):
                for tile in range(math.floor(x - half), math.floor(x + half) + 1):
                    if is_inside(s, tile, line):
                        s.door_blocked[s.tile_door[line % s.tiles_down, tile % s.tiles_across]] = True


@kernel
def swing_doors(s: DoorColumns, ticks: int) -> bool:
    """Move all doors on by one tick or none. Says whether any has opened or shut."""
    if s.doors_asked:
        take_requests(s)
    is_marked = any_swung = False
    for door in range(1, s.door_frames.shape[0]):
        frame, swing, was_open = s.door_frames[door], s.door_swings[door], is_door_open(s, door)
        if swing.opening and was_open:
            swing.unused += ticks
            if 0 < frame.shuts_after < swing.unused:
                set_moving(s, door, False, NOBODY)
        swing.ajar = min(max(swing.ajar + (ticks if swing.opening else -ticks), 0), frame.takes)
        if swing.opening == was_open or swing.ajar != (frame.takes if swing.opening else 0):
            continue
        if was_open and not is_marked:
            _mark_blocked(s)
            is_marked = True
        if not (was_open and s.door_blocked[door]):
            put_door(s, door, swing.opening)
            s.door_swung[door] = any_swung = True
    return any_swung
