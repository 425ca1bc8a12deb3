"""Sounds and fields in a patch. The scenario's channels come first, so a game's own are renumbered too."""

from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import GONE, Match, Steps, is_identity
from animat.engine.patching.patch import Patch, gathered
from animat.model.model import Model
from animat.model.stimulus import Stimulus
from animat.senses.channels import Channels, Name
from animat.senses.fields import CHUNK, has_weights

GROWING = ("chunks", "sounds", "muffle_rows", "muffle_columns", "passed_tiles")


def dimensions(model: Model) -> dict[str, Steps]:
    return {
        "voices": [
            ("stimuli", name) for name, each in model.scenario.stimuli.items() if each.type == "sound"
        ],
        **dict.fromkeys(GROWING, Match.AS_SAVED),
        **dict.fromkeys(("field_channels", "sound_channels", "weight_planes"), Match.BY_HOOK),
    }


def carry(patch: Patch, channels: Channels, saved: dict[str, Any]) -> dict[str, Any]:
    """`channels` are the new world's, of which there are none yet."""
    forward, backward = patch.forward("stimuli"), patch.backward("stimuli")
    emissions = [
        [who, gathered(np.array(amounts, np.float64), 0, backward).tolist()]
        for who, amounts in saved.get("emissions", ())
        if who not in patch.gone and patch.after.has_organs[patch.kind_of(who)]
    ]
    if patch.old.scenario.stimuli == patch.new.scenario.stimuli and is_identity(forward):
        return saved | {"emissions": emissions}
    if "organs" in patch.columns:
        organs = patch.edit("organs")
        bits = [(organs["sensed"] >> int(old) & 1) << new for new, old in enumerate(backward) if old != GONE]
        organs["sensed"] = sum(bits)
    old = _saved_channels(patch, saved["channels"])
    for name, channel in patch.new.scenario.stimuli.items():
        channels.declare(channel.stimulus(name, 0))
    sounds, fields = (
        [_number(patch, old, channels, each) for each in names] for names in (old.sounds, old.fields)
    )
    _carry_sounds(patch, old.sounds, np.array(sounds, np.intp))
    _carry_fields(patch, old.fields, np.array(fields, np.intp))
    return {"channels": channels.export(), "emissions": emissions}


def _saved_channels(patch: Patch, names: Any) -> Channels:
    s = patch.before
    for name, dimension in (("sound_decay", "sound_channels"), ("field_channel", "field_channels")):
        if name in patch.columns:
            s.resize(**{dimension: len(patch.columns[name])})
            s.arrays[name][:] = patch.columns[name]
    channels = Channels(s)
    channels.restore(names)
    return channels


def _number(patch: Patch, old: Channels, new: Channels, name: Name) -> int:
    """A channel's new number, or GONE."""
    type, id = name
    declared = patch.old.scenario.stimuli.get(id)
    if declared and declared.type == type:
        number = new.find(type, patch.renamed("stimuli", id))
        return GONE if number is None or patch.renamed("stimuli", id) not in patch.new.stimuli else number
    number = new.find(type, id)
    if number is None:
        return new.declare(Stimulus(type, id, 0, **old.settings(type, old.find(type, id) or 0)))
    return number


def _lose(patch: Patch, names: list[Name], channels: Array) -> None:
    for channel in np.unique(channels).tolist():
        type, id = names[channel]
        patch.lose(f"stimuli.{id}", f"there is no such {type} any more, and some is in the air")


def _carry_sounds(patch: Patch, names: list[Name], forward: Array) -> None:
    patch.put("sound_decay", patch.after.sound_decay.copy())
    if count := patch.scalars.get("sound_count"):
        sounds = patch.edit("sound")
        staying = forward[sounds["channel"][:count]] != GONE
        _lose(patch, names, sounds["channel"][:count][~staying])
        kept = sounds[:count][staying]
        kept["channel"], patch.scalars["sound_count"] = forward[kept["channel"]], len(kept)
        patch.put("sound", kept)
    else:
        patch.put("sound", None)


def _carry_fields(patch: Patch, names: list[Name], forward: Array) -> None:
    s = patch.after
    settings = s.as_stored("field_channel").copy()
    patch.put("field_channel", settings)
    if "chunk_key" not in patch.columns:
        return
    keys, each = patch.columns["chunk_key"], -(-s.tiles_down // CHUNK) * -(-s.tiles_across // CHUNK)
    channels, places = np.divmod(np.maximum(keys - 1, 0), each)
    now = np.where(keys > 0, forward[channels], GONE)
    _lose(patch, names, channels[(keys > 0) & (now == GONE)])
    if (now == GONE).all():
        for name in ("chunk_key", "chunk_level", "chunk_weight"):
            patch.put(name, None)
        return
    levels = patch.columns["chunk_level"] * (now != GONE)[:, None]
    patch.put("chunk_key", np.where(now == GONE, 0, 1 + now * each + places))
    patch.put("chunk_level", levels)
    if not s.sizes["weight_planes"]:
        patch.put("chunk_weight", None)
        return
    # What had no weight loses the whole decay, as a new deposit does.
    had = has_weights(patch.before.arrays["field_channel"].view(np.recarray))[channels]
    has = np.append(has_weights(settings.view(np.recarray)), False)[now]
    weights = patch.columns.get("chunk_weight", np.zeros((len(keys), 1, 1), np.float32))
    weights = np.where(had[:, None, None], weights, levels[:, None] > 0) * has[:, None, None]
    patch.put("chunk_weight", weights.astype(np.float32))
