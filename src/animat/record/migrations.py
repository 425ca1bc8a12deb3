"""Brings the contents of an older format up to date.

Restoring goes by stored name, so most changes need nothing here. A column, field or scalar may be added (it
starts as zero), renamed in the code (with `stored=`), retyped or widened, and a column may move from the
entities' table to a component table. Anything else, such as a column that is no longer saved or a new meaning
or default, is a step below, under `if header["format"] < N`, where N is the first format to have it.
"""

from functools import partial
from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.engine.state import State
from animat.record.contents import FORMAT, Arrays
from animat.senses.fields import has_weights

# Minds' working notes, which versions that wrote format 2 filled in differently for the same actions.
# A replay of an older format is not compared in these.
UNCOMPARED = ("cells", "key_effects", "intake")


def upgrade_header(header: dict[str, Any]) -> None:
    """Before the scenario is read."""
    if header["format"] < FORMAT and header.get("code"):  # its hashes of behaviors were made another way
        header["code"]["release"] += f" in format {header['format']}"
    if header["format"] < 2:
        header["layouts"] = {}
    if header["format"] < 3:
        players, objects = header.get("players", {}), header.get("ledger", {})
        for _, steps, *_ in (*players.get("plans", ()), *players.get("abandoned", ())):
            for action, values in steps:
                values += [0.0] * (action == "go_to")  # its `within`
        header["plugins"] = header["minds"] | {
            "agenda": header["agenda"],
            "senses": {"channels": header["channels"], "emissions": players.get("emissions", [])},
            "spawning": objects | {"names": header["names"]},
            "questions": objects,
            "players": players,
        }
        if "rounds" in players:
            header["plugins"]["turns"] = players["rounds"]
        for appointment in header["agenda"]["pending"]:
            appointment[2] = _facing_east(appointment[2])


def upgraded_input(entry: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a recorded command. Before format 3, its entry did not give its format."""
    if "format" in entry:
        return fields
    if entry["do"] == "IntendAll" and fields["action"] == "go_to":  # it had no `within`
        return fields | {"values": np.pad(fields["values"], ((0, 0), (0, 1)))}
    if entry["do"] == "Schedule":
        return fields | {"command": _facing_east(fields["command"])}
    return _facing_east(fields)


def _facing_east(command: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, that was the default even for what is scattered."""
    return command | {"facing": 0} if "spawn" in command and command.get("facing") is None else command


def upgrade_columns(header: dict[str, Any], columns: Arrays, s: State) -> None:
    """Once `s` has the scenario's tables, and before anybody is in it. Stored arrays are read-only."""
    if header["format"] == FORMAT:
        return
    if header["format"] < 3:  # every world had the columns of every mind, with zeros if it lacked that mind
        for stored, claimed in ((columns, s.stored_columns), (header["scalars"], s.stored_scalars)):
            for name in [name for name in stored if name not in claimed and not np.any(stored[name])]:
                del stored[name]
    if header["format"] < 3 and "chunk_level" in columns and "chunk_weight" not in columns:
        _weigh_fields(columns)
    if header["format"] < 3 and "plan_threat" in columns:
        _trim_threats(columns)
    if header["format"] < 3 and not s.is_perceived:
        columns.data.pop("changed", None)
    if "kind" in columns:
        older, kinds = Arrays(columns.data), columns["kind"]
        members = {each.table: s.arrays[each.members][kinds] for each in s.component_tables}
        for stored, name in s.stored_columns.items():
            if stored in columns and (table := str(s.columns[name].shape[0])) in members:
                columns[stored] = partial(_rows_of_members, older, stored, members[table])


def _rows_of_members(columns: Arrays, name: str, members: Array) -> Array:
    """A column that has since moved to a component table has a row for every entity."""
    column = columns[name]
    return column[members] if len(column) == len(members) else column


def _trim_threats(columns: Arrays) -> None:
    """The threat in a decision's record was a whole lead."""
    leads = columns["plan_threat"]
    kept = [name for name in leads.dtype.names or () if name not in ("velocity", "empty", "visited")]
    threats = np.zeros(leads.shape, [*((name, leads.dtype[name]) for name in kept), ("moving", np.bool_)])
    threats[kept], threats["moving"] = leads[kept], leads["velocity"].any(axis=-1)
    columns["plan_threat"] = threats


def _weigh_fields(columns: Arrays) -> None:
    """Before fields had weights, every tile lost the whole decay, which is what a weight of 1 means."""
    if has_weights(columns["field_channel"].view(np.recarray)).any():
        columns["chunk_weight"] = (columns["chunk_level"][:, None] > 0).astype(np.float32)
