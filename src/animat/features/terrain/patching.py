"""Terrain in a patch. An edit to a layer or the map reaches the tiles that still have their first value."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.engine.patching.names import Match, Steps, counted
from animat.engine.patching.patch import Patch
from animat.engine.state import build_state
from animat.features.terrain.first import draw_layers, packed, unpacked
from animat.model.model import Model
from animat.space import tails
from animat.space.layers import DEFAULTS, TileLayer
from animat.space.terrain import LEGEND, Terrain, add_categories, add_layers

log = logging.getLogger("animat")

GRIDS = ("block", "resonance", "draft", "setting", "cost", "data", "patch")
DIMENSIONS: dict[str, Steps] = {
    **{f"{grid}_{side}": Match.AS_SAVED for grid in GRIDS for side in ("rows", "columns")},
    "routes_each": Match.AS_SAVED,
    "tile_layers": Match.BY_HOOK,
    "legend_bytes": Match.BY_HOOK,
}
# A change in these keys of a template may close its members' routes.
WALKING = {"ground", "radius", "opens"}


def _first_terrain(model: Model, mapped: dict[str, Array]) -> Terrain:
    terrain = Terrain(build_state(model, 1, ()))
    terrain.update(draw_layers(terrain, model.scenario.layers, mapped))
    return terrain


def carry(patch: Patch, plugin: Any, saved: str | None) -> str | None:
    """`saved` has the later waypoints of routes."""
    engine, first = patch.engine, patch.first_map
    mapped = (engine.drawn[0] | engine.drawn[1]) or None  # with no map of its own, the saved one holds
    engine.first_map = first if mapped is None else packed(mapped)
    has_new_map = mapped is not None and (
        first is None or engine.first_map is None or not np.array_equal(first, engine.first_map)
    )
    layers = (
        LEGEND.validate_json(patch.columns["tile_legend"].tobytes()) if "tile_legend" in patch.columns else []
    )
    patch.match(
        "layers", [each.name for each in layers], {patch.renamed("layers", each.name) for each in layers}
    )
    if has_new_map or patch.old.scenario.layers != patch.new.scenario.layers or patch.renames("layers"):
        then = {} if first is None else unpacked(first)
        now = then if mapped is None else mapped
        if mapped is None:
            now = {patch.renamed("layers", name): values for name, values in then.items()}
        old, new = _first_terrain(patch.old, then), _first_terrain(patch.new, now)
        unknown = {*now} if first is None else set()
        _carry_legend(patch, layers, old, new)
        patch.afterward(lambda: _edit_tiles(patch, plugin, old, new, unknown))
    patch.afterward(lambda: _follow_templates(patch, plugin))
    if saved and patch.gone:
        return tails.of_some(saved, patch.saved["route"]["more"].ravel(), patch.kept)
    return saved


def _carry_legend(patch: Patch, layers: list[TileLayer], old: Terrain, new: Terrain) -> None:
    """Rename the layers, and leave out those that the scenario has lost. A game's own layers stay."""
    kept: dict[int, TileLayer] = {}
    scenarios = [each.name for each in layers if each.name in old._layers]
    patch.match("layers", scenarios, new._layers)
    for at, layer in enumerate(layers):
        now = new._layers.get(name := patch.renamed("layers", layer.name))
        if now is None and layer.name in scenarios:
            patch.lose(f"layers.{layer.name}", "it is gone, and the save has a value for each tile")
        elif now and now.kind != layer.kind:
            patch.lose(f"layers.{layer.name}", f"it held a {layer.kind}, and now holds a {now.kind}")
        else:
            words = [*filter(None, layer.categories)]
            names = {word: patch.renamed(f"layers.{layer.name}", word) for word in words}
            patch.match(f"layers.{layer.name}", words, {*words, *(now.categories if now else ())})
            if len({*names.values()}) < len(names):
                patch.refuse(f"rename: two choices of layers.{layer.name} would become one")
            kept[at] = replace(layer, name=name, categories=tuple(names.get(w, w) for w in layer.categories))
    if [*kept.values()] != layers:
        patch.put("tile_data", patch.columns["tile_data"][[*kept]])
        patch.put("tile_legend", np.frombuffer(LEGEND.dump_json([*kept.values()]) * bool(kept), np.uint8))


def _edit_tiles(patch: Patch, plugin: Any, old: Terrain, new: Terrain, unknown: set[str]) -> None:
    """`unknown` has the map's layers, if the save doesn't say how those began."""
    terrain: Terrain = plugin.terrain
    formerly = {patch.renamed("layers", name): name for name in (*DEFAULTS, *old._layers)}
    built_in = {name for name in DEFAULTS if name != "solid"}
    changes, doors = {}, patch.after.tile_door
    for name in (*sorted(built_in), *new._layers):
        if name in new._layers and name not in terrain._layers:
            changes[name] = new.get(name)
            if new._layers[name].kind == "category":
                add_categories(terrain, name, new._layers[name].categories)
            add_layers(terrain, {name: changes[name]})
        elif name in unknown or ("solid" in unknown and name.startswith("blocks_")):
            differ = terrain.get(name) != new.get(name)
            if count := np.count_nonzero(differ & (doors == 0) if doors.size else differ):
                cause = "the save doesn't say how its map began, so it keeps its own"
                log.warning(
                    "layers.%s: %s; that differs from the patch's on %s", name, cause, counted(count, "tile")
                )
        elif name in formerly and (old._has(formerly[name]) or new._has(name)):
            first, now, present = old.get(formerly[name]), new.get(name), terrain.get(name)
            if first.dtype.kind == "U":
                words, places = np.unique(first, return_inverse=True)
                first = np.array([patch.renamed(f"layers.{formerly[name]}", each) for each in words])[places]
            if (reached := (first != now) & (present == first)).any():
                changes[name] = np.where(reached, now, present)
    for name, layer in new._layers.items():
        if added := [each for each in layer.categories if each not in terrain._layers[name].categories]:
            add_categories(terrain, name, added)
    if changes:
        plugin.apply(changes)


def _follow_templates(patch: Patch, plugin: Any) -> None:
    """Those who walk by other rules plan their routes again, from ground that they can be on."""
    s, changed = patch.after, [pair for pair in patch.pairs if patch.changed_keys(pair) & WALKING]
    for pair in changed:
        s.arrays["route"][patch.living(pair)] = 0
    if changed and s.blocks.size:
        plugin.after_new_walls()
    patch.engine.phase_table.library.check_layers()
