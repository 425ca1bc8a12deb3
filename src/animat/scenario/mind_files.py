"""Folds the files that minds name into a scenario, so that nothing later needs them."""

from pathlib import Path
from typing import Any

from animat.core.errors import AnimatError
from animat.model.minds import mind_types
from animat.scenario.document import Map
from animat.scenario.maps.files import read_text
from animat.scenario.resolve import section


def unfold_mind_files(tree: Map) -> None:
    """What is malformed is left for validation to report."""
    for template in section(tree, "templates").values():
        _unfold(template)


def _unfold(holder: Any) -> None:
    mind = holder.get("mind") if isinstance(holder, Map) else None
    if not isinstance(mind, Map) or not (kind := mind_types().get(str(mind.get("type")))):
        return
    for key, folded in kind.files.items():
        if isinstance(name := mind.get(key), str):
            origin = mind.origin_at(key)
            folder = origin.source.file.parent if origin.source.file else Path()
            try:
                mind.put(folded, {"name": name, "text": read_text(folder / name.replace("\\", "/"))}, origin)
            except AnimatError as error:
                raise origin.error(f"{name}: {error}") from None
            del mind[key]
    for inner in kind.holders(mind):
        _unfold(inner)
