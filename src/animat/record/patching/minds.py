"""Carries the cells that minds lay out by name, and warns of minds that are replaced."""

import json
import logging
from collections.abc import Callable

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.engine.engine import Engine
from animat.engine.patching.names import counted
from animat.engine.patching.patch import Patch
from animat.record.layouts import arrangements, layouts, move_spans

log = logging.getLogger("animat")


def warn_of_forgetting(patch: Patch, kinds: Array, staying: Array) -> None:
    """`kinds` and `staying` are of all the saved entities."""
    for kind, count in enumerate(np.bincount(kinds[staying]).tolist()):
        specs = patch.old.specs[kind], patch.new.specs[patch.forward("templates")[kind]] if count else None
        old, new = ({mind.type for mind in spec.minds} if spec else set() for spec in specs)
        if count and (lost := old - new - {"behavior", "external"}):
            log.warning(
                "templates.%s: its %s mind is gone, with what that held for %s",
                patch.old.templates.order[kind],
                " and ".join(sorted(lost)),
                counted(count, "member"),
            )


def infer_layouts(patch: Patch) -> None:
    """Format 1 doesn't say how minds' cells lay, so that must follow from its scenario and today's code."""
    if not layouts(patch.engine):
        return
    try:
        twin = Engine(patch.old, dict(patch.engine.phase_table.library.known), 1, patch.engine.examples)
    except (AnimatError, KeyError):
        twin = None
    signature = patch.columns.get("net_signature")
    if twin and (signature is None or np.array_equal(signature, twin.state.arrays["net_signature"])):
        patch.layouts.update(json.loads(json.dumps(layouts(twin))))
    else:
        patch.lose(
            "minds", "in a snapshot of format 1, nets and keys need the code that they were saved with"
        )


def carry(patch: Patch) -> Callable[[], None]:
    """Returns what finishes the job, once the columns are restored."""
    s, now = patch.after, layouts(patch.engine)

    def then(kind: int) -> dict[str, dict[str, list[int]]]:
        found: dict[str, dict[str, list[int]]] = patch.layouts.get(patch.old.templates.order[kind], {})
        return found

    for name in {name for each in now.values() for name in each} & patch.columns.keys():
        if patch.is_done(name):
            continue
        column, stored = s.stored_columns[name], patch.columns[name]
        moved = np.zeros((len(stored), s.arrays[column].shape[1]), stored.dtype)
        for pair in patch.pairs:
            if spans := now.get(patch.new.templates.order[pair.new], {}).get(name):
                rows = patch.members(pair, str(s.columns[column].shape[0]))
                move_spans(stored, moved, rows, then(pair.old).get(name, {}), spans)
        patch.put(name, moved)

    def finish() -> None:
        for mind, kind, arrangement in arrangements(patch.engine):
            for pair in patch.pairs:
                if pair.new == kind and arrangement.keys() <= then(pair.old).keys():
                    mind.after_restore(kind, patch.rows(patch.members(pair)), then(pair.old))

    return finish
