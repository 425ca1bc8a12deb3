"""Nets in a patch. Their cells are moved by their layouts, and this gives changed settings to all."""

from typing import Any

import numpy as np

from animat.engine.patching.patch import Pair, Patch
from animat.minds.subsumption.circuit import Circuit
from animat.minds.subsumption.layout import CellLayout
from animat.minds.subsumption.spec import SubsumptionMind
from animat.minds.subsumption.state import NetCell, restart
from animat.model.problems import Invalid
from animat.model.values import Distribution, NumberSource


def _layout(patch: Patch, spec: Any) -> CellLayout | None:
    """None if a module that it names is gone, or no longer fits it."""
    mind = spec.mind_of(SubsumptionMind)
    try:
        return mind and CellLayout(Circuit(mind, patch.engine.phase_table.library.known))
    except Invalid:
        return None


def renew_settings(patch: Patch, pair: Pair) -> None:
    """A setting that was drawn for each creature stays its own."""
    if "mind" not in patch.changed_keys(pair) or not (new := _layout(patch, patch.new.specs[pair.new])):
        return
    s: Any = patch.after
    old, rows = _layout(patch, patch.old.specs[pair.old]), patch.living(pair)
    rows = rows[s.cells[s.net[rows], NetCell.TICK] != 0]  # the rest start with their first thought
    slots = s.net[rows]
    for name, (first, stop) in new.spans.items():
        if name.startswith("queue "):
            size, where = (each.first for each in new.starts[first + 1 : stop])
            s.cells[slots, first] = np.minimum(s.cells[slots, first], size)
            s.cells[slots, first + 1], s.cells[slots, first + 2] = size, where
        for step, at in enumerate(range(first, stop)) if name.startswith(("setting ", "hold of ")) else ():
            if old and name in old.spans:
                was = old.starts[old.spans[name][0] + step]
            else:  # all that is known is whether the members differ
                was = NumberSource(np.nan) if len(np.unique(s.cells[slots, at])) == 1 else new.starts[at]
            if was != new.starts[at] and was.distribution is Distribution.FIXED:
                s.cells[slots, at] = new.starts[at].first
                for row in rows.tolist() if new.starts[at].distribution else ():
                    restart(s, row, at, at + 1)
