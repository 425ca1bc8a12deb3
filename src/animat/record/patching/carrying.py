"""Fills a new world from the contents of one with other rules. It needs none of the old world's code."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from animat.core.entities import ComponentTable
from animat.engine.engine import Engine
from animat.engine.patching.names import GONE, Steps, counted
from animat.engine.patching.patch import Patch, TableRows, gathered, is_filled
from animat.engine.state import State, build_state
from animat.model.model import Model
from animat.record.contents import Contents, first_map
from animat.record.patching import bodies, knowledge, minds, timeline, traits
from animat.record.restoring import restore_columns, upgrade_columns
from animat.record.validation import check_column, check_world
from animat.registry import registered
from animat.runtime.plugin import Plugin

Plugins = Sequence[type[Plugin]]


def dimensions(model: Model, behaviors: Mapping[str, Any]) -> dict[str, Steps]:
    """How to match each dimension of a model's world."""
    found = bodies.dimensions(model)
    for plugin in registered():
        if plugin.used_by(model):
            found |= plugin.dimensions(model, behaviors)
    return found


def carry_over(
    contents: Contents,
    old: Model,
    engine: Engine,
    name: str,
    rename: Mapping[str, str],
    drop: Collection[str],
    overridden: Collection[str],
) -> None:
    """`engine` has nobody in it yet. Raises `PatchRefused`."""
    header, columns = contents
    columns.update(dict(columns))  # each is read once
    plugins, saved = [each for each in registered() if each.used_by(old)], header["plugins"]
    before = _empty_state(old, plugins, saved)
    upgrade_columns(contents, before, [each.name for each in plugins])

    patch, known = Patch(old, before, engine, columns, header, rename, drop), engine.phase_table.library.known
    patch.dimensions, patch.overridden = (dimensions(old, known), dimensions(engine.model, known)), overridden
    patch.first_map = first_map(header)
    _choose_rows(patch)
    if header["format"] < 2:
        minds.infer_layouts(patch)
    for step in (bodies.carry, traits.carry, knowledge.carry):
        step(patch)
    saved["agenda"] = timeline.carried(patch, saved["agenda"], saved["spawning"]["names"])
    for plugin in registered():
        if plugin.name in engine.plugins or plugin in plugins:
            saved[plugin.name] = plugin.patch(patch, saved.get(plugin.name))
        if plugin.name not in engine.plugins and plugin in plugins:
            _note_removed(patch, plugin, saved[plugin.name])
    arranged = minds.carry(patch)
    of_minds = {each for plugin in registered() if plugin.mind for each in _own_columns(plugin)}
    for stored in list(columns):
        patch.carry(stored, quiet=stored in of_minds)
    for dimension in ("needs", "stimuli", "qualities"):  # so that their renames are checked
        patch.forward(dimension)
    patch.check(name)

    s, scalars = engine.state, header["scalars"]
    scalars = {each: scalars[each] for each in scalars.keys() & s.stored_scalars}
    restore_columns(engine, columns, scalars, {}, may_widen=True)
    arranged()
    check_world(s, engine.model)
    for each in engine.plugins.values():
        is_new = type(each) not in plugins and saved[each.name] is None
        each.start() if is_new else each.restore(saved[each.name])
    for callback in patch.callbacks:
        callback()
    patch.check(name)
    engine.journal.collect()


def _empty_state(model: Model, plugins: Plugins, saved: Mapping[str, Any]) -> State:
    s = build_state(model, 1, plugins)
    # A mind may say who has its table only as it is made, which takes code.
    for plugin in plugins:
        plugin.configure_as_saved(s, model, saved.get(plugin.name))
        for table in vars(plugin.columns).values() if plugin.mind and plugin.columns else ():
            if isinstance(table, ComponentTable) and not s.arrays[table.members].any():
                s.arrays[table.members][:] = [bool(spec.mind_of(plugin.mind)) for spec in model.specs]  # type: ignore[type-var, arg-type]
    vars(s).pop("component_tables", None)
    return s


def _own_columns(plugin: type[Plugin]) -> set[str]:
    return plugin.columns.stored_columns.keys() - State.stored_columns.keys() if plugin.columns else set()


def _note_removed(patch: Patch, plugin: type[Plugin], saved: Any) -> None:
    """One that has a hook of its own has said what it would lose."""
    if not plugin.mind and not any("patch" in vars(each) for each in plugin.__mro__ if each is not Plugin):
        held = (patch.columns[each] for each in _own_columns(plugin) & patch.columns.keys())
        if saved or any(is_filled(each).any() for each in held):
            patch.lose(f"plugins.{plugin.name}", "the scenario no longer uses it, and the save has its state")


def _choose_rows(patch: Patch) -> None:
    """Leave out the members of templates that are gone, and give each table the rows that it has now."""
    before, after, columns = patch.before, patch.after, patch.columns
    kinds, alive, ids = (columns.get(name, before.arrays[name]) for name in ("kind", "alive", "id"))
    check_column(before, "kind", kinds)
    forward = patch.forward("templates")
    kept = forward[kinds] != GONE
    for kind, count in enumerate(np.bincount(kinds[alive & ~kept]).tolist()):
        if count:
            path = f"templates.{patch.old.templates.order[kind]}"
            patch.lose(path, f"it is gone, and has {counted(count, 'living member')}")
    if "cause" in columns:  # the dead are only kept for a while, and some died of a need that is gone
        kept &= alive | (patch.forward("causes").take(columns["cause"], mode="clip") != GONE)
    patch.kept, patch.gone = kept, set(ids[~kept].tolist())
    patch.ids, patch.old_kinds, patch.alive = ids[kept], kinds[kept], alive[kept]

    patch.tables["entities"] = TableRows(np.arange(len(patch.ids)), np.flatnonzero(kept))
    counts = {"entities": len(kinds)}
    for table, _, members in dict.fromkeys([*before.component_tables, *after.component_tables]):
        had = before.arrays[members][kinds] if members in before.arrays else np.zeros_like(kept)
        has = after.arrays[members][forward[patch.old_kinds]] if members in after.arrays else kept[:0]
        counts[table], entities = int(had.sum()), np.flatnonzero(has)
        patch.tables[table] = TableRows(entities, np.where(had, had.cumsum() - 1, GONE)[kept][entities])
    same = {
        table: np.array_equal(rows.saved, np.arange(counts[table])) for table, rows in patch.tables.items()
    }
    minds.warn_of_forgetting(patch, kinds, alive & kept)
    for stored in list(columns):
        table = str(before.columns[before.stored_columns[stored]].shape[0])
        if not same.get(table, True):
            if len(saved := columns[stored]) != counts[table]:
                raise ValueError(f"{stored} has the wrong shape")
            columns[stored] = gathered(saved, 0, patch.tables[table].saved)
