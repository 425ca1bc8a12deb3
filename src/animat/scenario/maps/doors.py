"""Turns the tiles that a map marks as doors into entries of the scenario's `doors`."""

from typing import Any

import numpy as np

from animat.core.columns import Array
from animat.core.errors import AnimatError
from animat.model.maps import DOOR

SETTINGS = ("open", "takes", "shuts_after", "lets_through")


def take_doors(layers: dict[str, Array]) -> dict[str, dict[str, Any]]:
    """Remove the layer `door`, and the layers of settings that only doors have. Returns the doors by name."""
    if DOOR not in layers or layers[DOOR].dtype.kind not in "bU":
        return {}
    marks = layers.pop(DOOR).astype(str)
    is_door = ~np.isin(marks, ("", "False", "false"))
    y, x = np.nonzero(is_door)
    names = np.where(np.isin(marks[y, x], ("True", "true")), DOOR, marks[y, x])
    settings = {key: layers[key][y, x] for key in SETTINGS if key in layers}
    for key in settings:
        if not np.count_nonzero(layers[key][~is_door]):
            del layers[key]
    doors: dict[str, dict[str, Any]] = {}
    for name in np.unique(names).tolist():
        places = np.column_stack([x, y])[names == name]
        doors[name] = door = {"at": places.tolist()}
        for key, values in settings.items():
            given = np.unique(values[names == name]).tolist()
            if key == "open" and len(given) > 1 and values.dtype.kind != "U":
                door["open_at"] = places[values[names == name] != 0].tolist()
            elif len(given) > 1:
                raise AnimatError(f"the doors named {name!r} differ in `{key}`; give them different names")
            elif given[0]:
                door[key] = str(given[0]).replace(",", " ").split() if key == "lets_through" else given[0]
    return doors
