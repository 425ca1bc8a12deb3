"""Doors in behaviors and for players."""

import math

from animat.behaviors.agent import Agent
from animat.behaviors.custom import action
from animat.behaviors.other import finite
from animat.core.jit import compiled
from animat.core.structs import struct
from animat.core.vec import Vec, VecLike, read
from animat.features.doors.keys import may_work
from animat.features.doors.noticing import FEELS, doors_within, sees_tile, tile_center, to_edge
from animat.features.doors.swinging import DoorColumns, request
from animat.model.traits import Trait, trait
from animat.space.bounds import confine
from animat.space.lines import in_touch
from animat.space.walkers import believes_open

NO_TILE = -1


@compiled
def _reach(s: DoorColumns, row: int) -> float:
    return max(trait(s, row, Trait.REACH), FEELS) + s.radius[s.kind[row]]


@compiled
def _touches(s: DoorColumns, row: int, center: Vec) -> bool:
    here = read(s.position, row)
    away = to_edge(s, here, center)
    return away.length <= _reach(s, row) and in_touch(
        s, here, confine(s, here + away), s.mobility[s.kind[row]]
    )


@compiled
def _nearest_tile(s: DoorColumns, row: int) -> int:
    """The nearest of `door_tiles` that is in sight or in reach, or NO_TILE."""
    here, nearest, least = read(s.position, row), NO_TILE, math.inf
    for word in range(len(s.doors_open)):
        doors = doors_within(s, here, max(trait(s, row, Trait.SIGHT), _reach(s, row)), word)
        for bit in range(min(64, s.door_frames.shape[0] - 64 * word) if doors else 0):
            frame = s.door_frames[64 * word + bit if doors >> bit & 1 else 0]
            for at in range(frame.first, frame.stop):
                center = tile_center(s, at, here.z)
                distance = to_edge(s, here, center).length
                if distance < least and (_touches(s, row, center) or sees_tile(s, row, center)):
                    nearest, least = at, distance
    return nearest


@compiled
def _work(s: DoorColumns, worker: int, row: int, door: int, opening: bool) -> bool:
    frame = s.door_frames[door]
    for at in range(frame.first, frame.stop):
        if _touches(s, row, tile_center(s, at, 0.0)):
            if not may_work(s, row, door):
                return False
            request(s, worker, row, door, opening)
            return True
    return False


@struct
class WorkingDoors(Agent):
    """A door is known by the place of any of its tiles."""

    _s: DoorColumns

    def nearest_door(self) -> Vec | None:
        """The center of the nearest tile of any door in sight or in reach."""
        at = _nearest_tile(self._s, self._row)
        return None if at == NO_TILE else tile_center(self._s, at, self.position.z)

    def is_door(self, place: VecLike) -> bool:
        """Whether the tile at a place is a door, open or shut."""
        tile = self.tile_at(place)
        return tile.exists and bool(self._s.tile_door[tile.y, tile.x] > 0)

    def door_is_open(self, place: VecLike) -> bool:
        """Whether the door was open when it last saw or felt it."""
        return bool(believes_open(self._s, self._row, _door_at(self, place)))

    def open_door(self, place: VecLike) -> bool:
        """Start a door opening. Gives false if it may not, lacks the key, or is out of reach."""
        return _work(self._s, self._worker, self._row, _door_at(self, place), True)

    def shut_door(self, place: VecLike) -> bool:
        """Start a door shutting. Gives false if it may not, lacks the key, or is out of reach."""
        return _work(self._s, self._worker, self._row, _door_at(self, place), False)


@compiled
def _door_at(me: WorkingDoors, place: VecLike) -> int:
    inside = confine(me._s, finite(place))
    door = int(me._s.tile_door[int(inside.y), int(inside.x)])
    if door == 0:
        raise ValueError("there is no door at that place; test me.is_door")
    return door


@action
def open_door(me: WorkingDoors) -> None:
    """Open the nearest door."""
    door = me.nearest_door()
    if door is None or not me.open_door(door):
        me.refuse("no door in reach that it may open")


@action
def shut_door(me: WorkingDoors) -> None:
    """Shut the nearest door."""
    door = me.nearest_door()
    if door is None or not me.shut_door(door):
        me.refuse("no door in reach that it may shut")
