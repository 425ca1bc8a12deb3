"""What the behavior tree adds to the engine. The rest is imported only by a scenario that has one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from animat.minds.tree.spec import TreeMind
from animat.minds.tree.state import Trees
from animat.plugins import Behavior, Match, Patch, Plugin


class TreePlugin(Plugin):
    name = "tree"
    mind = TreeMind
    columns = Trees
    panels = {"TreeView": Path(__file__).with_name("panel.js")}

    @classmethod
    def mind_problems(cls, spec: TreeMind, model: Any, behaviors: Mapping[str, Behavior]) -> Any:
        from animat.minds.tree.loading import problems

        return problems(spec, model, behaviors)

    @classmethod
    def dimensions(cls, model: Any, behaviors: Mapping[str, Behavior]) -> dict[str, Match]:
        return dict.fromkeys(("tree_width", "tree_cells"), Match.BY_HOOK)

    @classmethod
    def patch(cls, patch: Patch, saved: Any) -> Any:
        from animat.minds.tree.restoring import renumber_choices

        renumber_choices(patch)
        return saved

    @classmethod
    def make_mind(cls, spec: TreeMind, library: Any, lookup: Any) -> Any:
        from animat.minds.tree.mind import TreeRunner

        return TreeRunner(spec, library, lookup)
