"""Doors in a patch. A door is known by its name and its first tile."""

from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import GONE, Match, Steps
from animat.engine.patching.patch import Patch, gathered, resized
from animat.features.doors.spec import laid_out
from animat.features.doors.swinging import put_door
from animat.features.terrain.plugin import TerrainPlugin
from animat.model.model import Model
from animat.space.terrain import allocate_layers, date_changes


def dimensions(model: Model) -> dict[str, Steps]:
    doors = [("doors", name, str(cells[0])) for name, cells in laid_out(model)]
    return {"door_slots": ["", *doors], "door_words": Match.BY_HOOK}


def _bits(words: Array) -> Array:
    return np.unpackbits(np.ascontiguousarray(words, "<i8").view(np.uint8), axis=-1, bitorder="little")


def carry(patch: Patch) -> None:
    before, after, backward = patch.before, patch.after, patch.backward("door_slots")
    old, new = (model.scenario.doors for model in (patch.old, patch.new))  # type: ignore[attr-defined]
    patch.match("doors", old, new)
    if old == new:
        return
    patch.carry("door_swings", quiet=True)
    patch.put("doors_open", None)
    patch.put("keys_held", None)  # the next tick finds them again
    if before.tile_door.size:  # a door that is gone leaves open ground
        patch.put("blocks", patch.columns["blocks"] * (before.tile_door == 0))
    if "door_beliefs" in patch.columns:
        # Each bit says that a belief differs from how the door began, which may have changed.
        believed = gathered(_bits(patch.columns["door_beliefs"] ^ before.open_at_first), 1, backward)
        differs = (believed ^ _bits(after.open_at_first)[: len(backward)]) * (backward != GONE)
        words = np.packbits(resized(differs, 1, 64 * after.sizes["door_words"]), axis=1, bitorder="little")
        patch.put("door_beliefs", np.ascontiguousarray(words).view("<i8"))
    patch.afterward(lambda: _hang(patch, backward))


def _hang(patch: Patch, backward: Array) -> None:
    """Put each door on its tiles. A new one starts as in a new world."""
    before: Any = patch.before
    s: Any = patch.after
    ground = TerrainPlugin.of(patch.engine)
    allocate_layers(ground.terrain, ["solid"])
    s.resize(routes_each=1)
    for door, source in list(enumerate(backward.tolist()))[1:]:
        swing, takes = s.door_swings[door], s.door_frames[door].takes
        if source == GONE:
            swing.opening = is_open = bool(s.open_at_first[door // 64] >> door % 64 & 1)
            swing.ajar = takes * is_open
        else:
            is_open = bool(patch.saved["doors_open"][source // 64] >> source % 64 & 1)
            swing.ajar = (
                takes
                if swing.ajar == before.door_frames[source].takes and is_open
                else min(swing.ajar, takes)
            )
        put_door(s, door, is_open)
    date_changes(s, ground.terrain._everywhere, np.ones(ground.terrain.shape, np.bool_))
    s.arrays["route"][...], s.walls_changed = 0, s.walls_changed + 1
    ground.after_new_walls()
