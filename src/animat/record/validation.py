"""Checks what a file put into the columns, since compiled code trusts them. Raises ValueError."""

import numpy as np

from animat.body.actions import IntentFlag, Verb
from animat.body.containers import holds_itself
from animat.core.columns import Array, Column, Role
from animat.core.timers import NEVER
from animat.engine.state import State
from animat.model.model import Model
from animat.space.layers import built_in
from animat.space.routes import RouteState
from animat.space.terrain import Terrain
from animat.space.tiles import PATCH, has_ground

HUGE = 2.0**62
# By the name of a column or field: the least and the most, where sums or conversions would overflow.
RANGES = dict.fromkeys(("own", "velocity", "age", "tick", "level_tick", "key_attraction"), (-HUGE, HUGE))
RANGES |= dict.fromkeys(("decay", "half_life"), (0.0, HUGE))


def _check(s: State, name: str, declared: Column, array: Array) -> None:
    if not array.size:
        return
    limits = RANGES.get(name.rpartition(".")[2])
    if limits and not limits[0] <= array.min() <= array.max() <= limits[1]:
        raise ValueError(f"{name} has a value out of range")
    if declared.fields:
        for field, each in declared.fields.items():
            _check(s, f"{name}.{field}", each, array[field])
    elif array.dtype.kind == "f":
        if not np.isfinite(array).all():
            raise ValueError(f"{name} has a number that is not finite")
    elif array.dtype.kind == "b":
        if array.view(np.uint8).max() > 1:
            raise ValueError(f"{name} has a value that is neither true nor false")
    elif declared.below is not None:
        dimension, _, extra = str(declared.below).partition("+")
        limit = declared.below if isinstance(declared.below, int) else s.sizes[dimension] + int(extra or 0)
        if declared.least or limit > np.iinfo(array.dtype).max:
            fits = declared.least <= array.min() and array.max() < limit
        else:  # one pass is enough, since what is negative becomes enormous
            fits = array.view(f"u{array.itemsize}").max() < limit
        if not fits:
            raise ValueError(f"{name} has a value out of range")


def check_column(s: State, name: str, array: Array) -> None:
    _check(s, name, s.columns[name], array)


def check_world(s: State, model: Model) -> None:
    for name, declared in s.columns.items():
        if declared.role is Role.SAVED and name not in ("own", "global_cells"):
            check_column(s, name, s.arrays[name])
    # Like NumPy's, an array holds any float. A global's plugin checks it.
    free = [index for info in model.traits.values() if info.shape for index in info.indices]
    check_column(s, "own", np.delete(s.own, s.trait_slot[free], axis=1) if free else s.own)
    if not (0 <= s.tick < NEVER // 2 and 0 <= s.last_id < 2**53):
        raise ValueError("its tick or its last id is out of range")
    if not 0.01 <= s.typical_radius < 2**53:
        raise ValueError("the size of its index's cells is out of range")
    if (np.diff(s.id[s.by_id[: s.entities]], prepend=0, append=s.last_id + 1) <= 0).any():
        raise ValueError("its ids are out of order")
    for limb, statuses in enumerate(s.arrays["results"]["status"][: s.entities].T):
        if (s.unreported[: s.entities] >> limb & (statuses == 0)).any():
            raise ValueError("an outcome is due that never came about")
    if holds_itself(s):
        raise ValueError("a container is inside itself")
    walking = s.verb == Verb.GO_TO.value
    setting_out = (s.intent_verb == Verb.GO_TO.value) & (s.intent_flags & IntentFlag.LEGS.value != 0)
    for places in (s.position[: s.entities], s.destination[walking], s.intent_place[setting_out]):
        if (places[:, :2] < 0).any() or (places[:, :2] >= (s.width, s.height)).any():
            raise ValueError("an entity is outside the world, or on its way there")
    _check_terrain(s)


def _check_terrain(s: State) -> None:
    terrain, rough = Terrain(s), has_ground(s)
    grids = [s.blocks, s.tile_cost, s.resonance, s.draft, s.draft_setting, *s.tile_data]
    patches = tuple(-(-side // PATCH) * rough for side in terrain.shape)
    if (
        not 0 <= s.patch_version.max(initial=0) <= s.ground_version < NEVER
        or any(grid.shape[:2] not in ((0, 0), terrain.shape) for grid in grids)
        or (s.patch_version.shape, s.route.shape[1]) != (patches, rough)
        or (len(terrain._layers), bool(s.tile_data.size)) != (len(s.tile_data), bool(len(s.tile_data)))
        or not all(layer.categories for layer in terrain._layers.values())
        or (s.sound_walls.size and s.sound_walls.shape != s.blocks.shape)
        or (s.draft.size and not s.draft_setting.size)
        or (rough and s.wraps and (s.height, s.width) != terrain.shape)
    ):
        raise ValueError("its terrain does not fit its world")
    for name, values in (("cost", s.tile_cost), ("resonance", s.resonance), ("draft", np.abs(s.draft))):
        built_in(name, values)
    routes = s.arrays["route"]
    for axis, extent in (("x", s.width), ("y", s.height), ("goal_x", s.width), ("goal_y", s.height)):
        if ((routes[axis] < 0) | (routes[axis] >= extent)).any() or (
            routes["plan"] == RouteState.WANTED
        ).any():
            raise ValueError("a route is outside the world or unfinished")
