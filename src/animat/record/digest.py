"""A hash of what a world is. Neither the code's names for its columns nor their layout enter into it."""

import hashlib
from collections.abc import Collection

import numpy as np

from animat.core.checksums import checksum
from animat.engine.engine import Engine
from animat.record.contents import as_json, rows_in_order, saved_scalars


def digest(engine: Engine, without: Collection[str] = ()) -> str:
    """`without` has the stored names of columns to leave out."""
    s = engine.state
    orders = rows_in_order(s)
    everyone = orders["entities"]
    owners = {table: np.zeros(s.sizes[str(table)], np.int64) for table in orders}
    owners["entities"][everyone] = ids = s.id[everyone]
    for each in s.component_tables:
        owners[each.table][orders[each.table]] = ids[s.arrays[each.slots][everyone] >= 0]
    sums = {
        stored: checksum(s, stored, s.as_stored(name), owners.get(s.columns[name].shape[0]))
        for stored, name in s.stored_columns.items()
        if s.arrays[name].size and stored not in (*without, "own", "trait_slot")
    }
    # Traits count by how they differ from their template's, whether or not they have been given a column.
    shared = s.arrays["recipes"]["first"].view(np.int64)
    sums["traits"] = checksum(s, "traits", shared)
    for trait in np.flatnonzero(s.trait_slot >= 0).tolist():
        differences = s.own[:, s.trait_slot[trait]].view(np.int64) ^ shared[:, trait].take(s.kind)
        sums[f"trait {trait}"] = checksum(s, "trait", differences, owners["entities"])
    parts = saved_scalars(s), sums, {name: plugin.digested() for name, plugin in engine.plugins.items()}
    filled = [{name: value for name, value in part.items() if value} for part in parts]
    space = s.width, s.height, s.wraps, s.tick_seconds
    return hashlib.sha256(as_json([space, filled], sort_keys=True).encode()).hexdigest()
