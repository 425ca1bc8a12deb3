"""Carries on from a save whose tree has been edited since. Nodes and entries were matched by their keys."""

from typing import Any

import numpy as np

from animat.minds.tree.blueprint import CHOICE_OF, Blueprint
from animat.minds.tree.expansion import BoundNode
from animat.minds.tree.state import NodeOp, NodeStatus, Trees, TreeStage
from animat.minds.tree.ticking import passes
from animat.plugins import Patch


def renumber_choices(patch: Patch) -> None:
    """A category on a blackboard is a position among choices, which the patch may have changed."""
    if "tree_cells" not in patch.columns:
        return
    cells = patch.columns["tree_cells"] = patch.columns["tree_cells"].copy()
    for pair in patch.pairs:
        spans = patch.layouts.get(patch.old.templates.order[pair.old], {}).get("tree_cells", {})
        for key, (cell, _) in spans.items():
            if key.startswith(CHOICE_OF):
                path = key.removeprefix(CHOICE_OF).partition(": ")[0]
                _renumber(patch, path, cells[:, cell], patch.members(pair, "trees"))


def _renumber(patch: Patch, path: str, values: Any, rows: Any) -> None:
    section, _, name = path.partition(".")
    old, new = _choices(patch.old, section, name), _choices(patch.new, section, patch.renamed(section, name))
    saved, alive = values[rows], patch.alive[patch.tables["trees"].entities[rows]]
    for was, now in enumerate(patch.numbers(path, old, new).tolist() if new else ()):
        values[rows[saved == was]] = max(now, 0)
        if now < 0 and (count := np.count_nonzero(alive & (saved == was))):
            patch.lose_mentions(f"{path}.{old[was]}", int(count))


def _choices(model: Any, section: str, name: str) -> list[str]:
    if section == "globals":
        return [*model.globals[name].domain.choices] if name in model.globals else []
    return [*model.traits[name].choices] if name in model.traits else []


def carry_on(s: Trees, plan: Blueprint, kind: int, slots: Any, before: Any) -> None:
    """A leaf that ran and is still there goes on, under whatever now lies above it."""
    for name, (first, stop) in plan.cells.items():
        if name not in before["tree_cells"]:
            s.tree_cells[slots, first:stop] = s.tree_starts[kind, first:stop]
    statuses, cells = s.node_status[slots], s.tree_cells[slots]
    for node in reversed(plan.nodes):
        if node.children:
            _adopt(node, statuses, cells, s.tick)
    for node in plan.nodes[1:]:
        has_lost = (statuses[:, node.at] >= NodeStatus.RUNNING) & (
            statuses[:, node.parent.at if node.parent else 0] < NodeStatus.RUNNING
        )
        statuses[has_lost, node.at] = NodeStatus.IDLE
    s.node_status[slots], s.tree_cells[slots] = statuses, cells
    has_owner = s.tree_legs[slots] == 0
    for node in plan.nodes:
        has_owner |= (s.tree_legs[slots] == node.tag) & (statuses[:, node.at] != NodeStatus.IDLE)
    s.tree_legs[slots[~has_owner]], s.tree_stage[slots[~has_owner]] = 0, TreeStage.EDITED


def _adopt(node: BoundNode, statuses: Any, cells: Any, tick: int) -> None:
    """Make a node run wherever a child does. Only a parallel keeps more than the first such child."""
    children = statuses[:, node.children[0].at : node.children[-1].at + 1]
    running = children >= NodeStatus.RUNNING
    has_running = running.any(axis=1)
    if node.op is not NodeOp.PARALLEL:
        so_far = np.cumsum(running, axis=1)
        children[running & (so_far > 1)] = NodeStatus.IDLE
        if node.op <= NodeOp.FALLBACK_WITH_MEMORY:
            children[(so_far == 0) & has_running[:, None]] = passes(node.op)
    begins = has_running & (statuses[:, node.at] < NodeStatus.RUNNING)
    statuses[begins, node.at] = NodeStatus.RUNNING
    if node.op is NodeOp.TIMEOUT:
        cells[begins, node.cell] = tick
