"""The dimensions of the core columns, and what a patch does to places, holdings and actions."""

import numpy as np

from animat.body.actions import IntentFlag, Limb, Verb
from animat.body.death import Cause
from animat.core.entities import NOBODY
from animat.core.timers import Timer
from animat.engine.patching.names import Match, Steps, counted
from animat.engine.patching.patch import Pair, Patch
from animat.model.model import Model
from animat.space.places import touch_all

# A change in these keys of a template gives its members nothing to think about.
INERT = {"traits", "look", "mutation", "contents", "initializer"}
# Columns that are laid out by the world's tiles.
TILED = ("blocks", "tile_cost", "resonance", "draft_setting", "tile_data", "chunk_key", "sound_walls")


def dimensions(model: Model) -> dict[str, Steps]:
    needs = [("needs", name) for name in model.needs]
    by_position = ("holding", "limbs", "attempting", "argument_cells", "sharing", "aim_axes")
    return {
        "templates": model.templates.order,
        "needs": model.needs.order,
        "stimuli": model.stimuli.order,
        "qualities": model.qualities.order,
        "metered_needs": needs,
        "timers": [*(each.name for each in Timer if each < Timer.NEED), *needs],
        "causes": [*(each.name for each in Cause if each < Cause.NEED), *needs],
        "gated": Match.AS_SAVED,
        **dict.fromkeys((*by_position, "belief_slots", "memory_slots", "percept_slots"), Match.BY_POSITION),
        **dict.fromkeys(("traits", "own_traits"), Match.BY_HOOK),
    }


def carry(patch: Patch) -> None:
    _check_space(patch)
    if "cause" in patch.columns:
        causes = patch.columns["cause"]
        patch.put("cause", patch.forward("causes").take(causes, mode="clip").astype(causes.dtype))
    _empty_containers(patch)

    def rouse() -> None:
        s = patch.after
        if s.sizes["limbs"] < len(Limb) and (s.unreported >> s.sizes["limbs"]).any():
            s.unreported &= (1 << s.sizes["limbs"]) - 1
        for pair in patch.pairs:
            if changed := patch.changed_keys(pair) - INERT:
                rows = patch.living(pair)
                s.alert[rows] = True
                if not s.capacity[pair.new]:
                    s.intent_flags[rows] &= 0xFF ^ IntentFlag.HANDLE.value
                if "mind" in changed and _has_another_mind(patch, pair):
                    s.occupied[rows], s.wake[rows] = False, 0
                touch_all(s, rows)
                s.last_change = s.tick

    patch.afterward(rouse)


def _has_another_mind(patch: Patch, pair: Pair) -> bool:
    old, new = (
        [(mind.type, getattr(mind, "run", None)) for mind in spec.minds]
        for spec in (patch.old.specs[pair.old], patch.new.specs[pair.new])
    )
    return old != new


def _check_space(patch: Patch) -> None:
    """Plain space can change its size, so long as all are still inside."""
    old, new, columns = patch.old.scenario.world, patch.new.scenario.world, patch.columns
    if (old.size, old.wrap) == (new.size, new.wrap):
        return
    sizes = "it was {:g} by {:g}, and is now {:g} by {:g}".format(*old.size, *new.size)
    change = f"world.size: {sizes}" if old.size != new.size else "world.wrap: it has changed"
    if any(name in columns for name in TILED) or patch.scalars.get("sound_count"):
        patch.refuse(f"{change}, which a world with terrain, layers, sound or scent can't follow")
    elif len(patch.ids):
        outside = (columns["position"][:, :2] >= new.size).any(axis=1)
        for verb, place in (("verb", "destination"), ("intent_verb", "intent_place")):
            outside |= (columns[verb] == Verb.GO_TO.value) & (columns[place][:, :2] >= new.size).any(axis=1)
        if outside.any():
            patch.refuse(f"{change}; {counted(outside.sum(), 'entity', 'entities')} would be or go outside")


def _empty_containers(patch: Patch) -> None:
    """What has lost its holder, or can't be held there any more, is left on the ground."""
    if "holder" not in patch.columns:
        return
    holders = patch.columns["holder"][:, 0]
    things = np.flatnonzero(holders != NOBODY)
    rows = np.searchsorted(patch.ids, holders[things]).clip(max=len(patch.ids) - 1)
    is_there, kinds = patch.ids[rows] == holders[things], patch.kinds()
    no_room = is_there & (patch.after.capacity[kinds[rows]] == 0) & patch.alive[things]
    for kind, count in enumerate(np.bincount(patch.old_kinds[rows[no_room]]).tolist()):
        if count:
            path = f"templates.{patch.old.templates.order[kind]}.capacity"
            patch.lose(path, f"it is gone, and its members hold {counted(count, 'thing')}")
    loose = things[no_room | np.isin(holders[things], [*patch.gone])]
    if len(loose) and patch.after.sizes["holding"]:
        patch.edit("holder")[loose] = NOBODY
