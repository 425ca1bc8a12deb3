"""Builds a world from its contents. Columns and fields go by stored name, so layouts are free to change."""

from collections.abc import Container, Iterable
from typing import Any

import numpy as np

from animat.behaviors.functions import Behavior
from animat.core.columns import Array, Role, opaque
from animat.core.entities import assign_slots, rehash
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.state import State
from animat.record import migrations
from animat.record.contents import FORMAT, Arrays, Contents, detached, first_map, rows_in_order
from animat.record.layouts import Layouts, after_restore, layouts, rearranged
from animat.record.validation import check_column, check_world
from animat.registry import absences, registered
from animat.scenario.bundled import behaviors_of
from animat.scenario.reader import build_model
from animat.space.order import sorting_moves
from animat.space.places import rows_moved
from animat.space.tiles import has_ground


def refuse_newer(format: int) -> None:
    if format > FORMAT:
        raise AnimatError(f"it has format {format}, and this animat reads up to {FORMAT}; upgrade animat")


def refuse_unclaimed(what: str, stored: Iterable[str], claimed: Container[str]) -> None:
    if unknown := [name for name in stored if name not in claimed]:
        raise AnimatError(
            f"it has the {what} {unknown[0]!r:.80}, which nothing in this world claims; "
            "it is damaged, or was saved by another version of animat or of a plugin"
        )


def upgrade_header(header: dict[str, Any]) -> None:
    refuse_newer(header["format"])
    migrations.upgrade_header(header)
    if missing := header["plugins"].keys() - {plugin.name for plugin in registered()}:
        fix = absences() or "; install or register that first"
        raise AnimatError(f"it needs the plugin {min(missing)!r:.80}{fix}")


def upgrade_columns(contents: Contents, s: State, plugins: Container[str]) -> None:
    """Also give plugins their arrays, and refuse what nothing claims. `s` has nobody in it yet."""
    header, columns = contents
    migrations.upgrade_columns(header, columns, s)
    for name, saved in header["plugins"].items():
        for stored in [each for each in columns if each.startswith(f"{name}/")]:
            saved[stored.removeprefix(f"{name}/")] = columns.pop(stored)
    refuse_unclaimed("column", columns, s.stored_columns)
    refuse_unclaimed("scalar", header["scalars"], s.stored_scalars)
    refuse_unclaimed("state of the plugin", header["plugins"], plugins)


def rebuild(contents: Contents, behaviors: dict[str, Behavior], threads: int) -> Engine:
    """Contents that make no sense raise an error of any type."""
    header, columns = contents
    upgrade_header(header)
    known = behaviors_of(header["examples"]) | behaviors
    engine = Engine(build_model(header["scenario"], known), known, threads, header["examples"])
    engine.first_map, engine.patches = first_map(header), [*header.get("patches", ())]
    knowers = engine.state.knows.sum()
    for name, plugin in engine.plugins.items():
        plugin.configure_as_saved(engine.state, engine.model, header["plugins"].get(name))
    if engine.state.knows.sum() != knowers:
        engine.phase_table.lay_out()
    upgrade_columns(contents, engine.state, engine.plugins)
    for name, plugin in engine.plugins.items():
        plugin.upgrade(columns, header["plugins"].get(name))
    restore_columns(engine, columns, header["scalars"], header["layouts"], header["format"] < FORMAT)
    after_restore(engine, header["layouts"])
    check_world(engine.state, engine.model)
    for name, plugin in engine.plugins.items():
        plugin.restore(header["plugins"].get(name))
    return engine


def fork(engine: Engine) -> Engine:
    """A copy that is ready to tick. What a snapshot can't hold, such as a game's own objects, is shared."""
    twin = rebuild(detached(engine), dict(engine.phase_table.library.known), engine.workers.threads)
    for name, plugin in twin.plugins.items():
        plugin.adopt(engine.plugins[name])
    twin.prepare()
    return twin


def _presort(s: State, columns: Arrays) -> dict[str | int, Array]:
    """Sort the rows by place before they are filled, which saves moving them all later.

    For each table that is then not in order of id, this says which stored row each of its rows takes.
    """
    fill("position", s.position[: s.entities], columns.get("position", s.position[:0]))
    with np.errstate(all="ignore"):  # nothing has been checked yet
        moves = sorting_moves(s)
    if not moves:
        return {}
    s.by_id[moves[0]] = moves[1]
    taken = rows_in_order(s)
    for rows in taken.values():
        rows[rows.copy()] = np.arange(len(rows))
    return taken


def restore_columns(
    engine: Engine, columns: Arrays, scalars: dict[str, Any], before: Layouts, may_widen: bool
) -> None:
    s = engine.state
    for key, value in scalars.items():
        setattr(s, s.stored_scalars[key], value)
    kinds = columns.get("kind", s.kind[:0])
    check_column(s, "kind", kinds)
    engine.population.reserve(np.bincount(kinds, minlength=len(s.living)))
    s.entities = len(kinds)
    s.kind[: s.entities], s.by_id[: s.entities] = kinds, np.arange(s.entities)
    assign_slots(s, 0)
    taken = _presort(s, columns)
    rows = {"entities": s.entities} | {
        component.table: getattr(s, component.table) for component in s.component_tables
    }
    # Only what the scenario left empty, and the traits that were given columns since, can differ in size.
    fixed = {size for each in s.columns.values() if each.role is Role.MODEL for size in each.shape}
    unsettled = {"own_traits", *(size for size in s.sizes.keys() - fixed if not s.sizes[size])}
    varying, now = s.trait_slot.copy(), layouts(engine)
    for key, name in s.stored_columns.items():
        if key in columns:
            declared, stored = s.columns[name], rearranged(engine, key, columns[key], before, now)
            shape = dict(zip(declared.shape, stored.shape, strict=True))
            s.resize(**{str(size): shape[size] for size in unsettled & shape.keys()})
            unsettled -= shape.keys()
            column = s.as_stored(name)[: rows.get(str(declared.shape[0]))]
            # Code that has changed since may need a table that the save has none of.
            if column.shape != stored.shape and stored.size and not may_widen:
                raise ValueError(f"{key} has the wrong shape")
            fill(key, column, stored, taken.get(declared.shape[0]))
    if (s.trait_slot < 0)[varying >= 0].any():
        raise ValueError("its traits are not those of its scenario")
    if not s.entities:  # there was no row to show this size
        s.resize(routes_each=int(has_ground(s)))
    _recount(s)


def fill(name: str, column: Array, stored: Array, order: Array | None = None) -> None:
    """Copy each stored field. New fields and cells are left as they are."""
    if column.ndim != stored.ndim or any(map(int.__lt__, column.shape, stored.shape)):
        raise ValueError(f"{name} has the wrong shape")
    column = column[tuple(map(slice, stored.shape))]
    if order is not None and column.dtype != stored.dtype:
        fill(name, column, stored[order])
    elif order is not None:
        opaque(stored).take(order, axis=0, out=opaque(column), mode="clip")  # which needs no buffer
    elif column.dtype == stored.dtype:
        opaque(column)[...] = opaque(stored)
    elif column.dtype.names and stored.dtype.names:
        refuse_unclaimed(f"field of {name}", stored.dtype.names, column.dtype.names)
        for field in stored.dtype.names:
            fill(f"{name}.{field}", column[field], stored[field])
    elif {column.dtype.kind, stored.dtype.kind} <= set("biuf"):
        with np.errstate(invalid="ignore", over="ignore"):
            column[...] = stored
        if column.dtype.kind != "f" and (column != stored).any():
            raise ValueError(f"{name} has a value that its type can't hold")
    else:
        raise ValueError(f"{name} has the wrong type")


def _recount(s: State) -> None:
    alive = s.alive[: s.entities]
    s.living[:] = np.bincount(s.kind[: s.entities][alive], minlength=len(s.living))
    s.dead = s.entities - int(s.living.sum())
    rows_moved(s)
    rehash(s)
