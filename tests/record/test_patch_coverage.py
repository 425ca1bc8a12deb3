"""Nothing that is saved may reach a patched world without a way to match it by name."""

import numpy as np

from animat.core.entities import ComponentTable
from animat.engine.patching.patch import dimensions_of
from animat.engine.state import State
from animat.record.patching.carrying import dimensions
from animat.registry import _built_in
from animat.runtime.plugin import Plugin
from animat.world.loading import build_engine

# Whole numbers that declare no dimension with `below`. A new one goes here only if it means the same in any
# scenario, as ids, ticks, counts and the engine's own codes do. A field counts for all records that have it.
PLAIN = """
    id parent killer holder using belongings percepts target intent_target intent_bite thing into maker mover
    threat site store owner born died tick level_tick timer next_timer wake changed since until review
    setback_tick shunned_until foraged_until walked turns progress momentum eaten user_count unreported wishes
    occasions notes considered pile ajar unused done walks times ticks amount booked workers serial age reach
    x y version waypoints more patch_version blocks sound_walls intended submitted tried refusal
    tree_legs by seen tool
"""
# Those that do depend on the scenario, and that a hook or the mind's layout renumbers.
RENUMBERED = """
    cause who sensed door_beliefs doors_open chunk_key tile_legend net_signature key_made key_life outgoing
    incoming keys_held
"""
# Plugins whose `save` needs no `patch`: that of the timeline is patched with the scenario at hand.
UNPATCHED = {"agenda", "rng"}

PLUGINS = _built_in().values()
CLASSES = [State, *(plugin.columns for plugin in PLUGINS if plugin.columns)]
SAVED = {stored: each.columns[name] for each in CLASSES for stored, name in each.stored_columns.items()}


def test_every_dimension_of_a_saved_column_can_be_matched():
    tables = (each for columns in CLASSES for base in columns.__mro__ for each in vars(base).values())
    known = {"entities", *(each.table for each in tables if isinstance(each, ComponentTable))}
    engine = build_engine("colony", None, None, 1, ())
    model, behaviors = engine.model, engine.phase_table.library.known
    known.update(dimensions(model, behaviors), *(plugin.dimensions(model, behaviors) for plugin in PLUGINS))
    assert {name: unknown for name, each in SAVED.items() if (unknown := dimensions_of(each) - known)} == {}


def test_every_saved_whole_number_is_known_to_be_a_name_or_not():
    reviewed, unknown = {*PLAIN.split(), *RENUMBERED.split()}, []
    for column, declared in SAVED.items():
        for name, each in (declared.fields or {column: declared}).items():
            if np.issubdtype(each.dtype, np.integer) and each.below is None:
                unknown += [] if (each.stored or name) in reviewed else [f"{column}: {name}"]
    assert not unknown


def test_every_plugin_that_saves_more_than_columns_patches_that():
    saving = [plugin for plugin in PLUGINS if plugin.save is not Plugin.save]
    assert {plugin.name for plugin in saving if "patch" not in vars(plugin)} == UNPATCHED
