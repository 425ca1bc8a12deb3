"""Lets compiled code keep entities and tiles in sets, and as the keys of dicts."""

from typing import Any

from numba import types
from numba.extending import box

from animat.behaviors.ground import Tile
from animat.behaviors.other import Other
from animat.core.structs import StructType

types.Hashable.register(StructType)


@box(StructType)  # type: ignore[untyped-decorator]
def _missing_key(kind: StructType, value: Any, context: Any) -> Any:
    """What a KeyError says. A handle can't outlive its call, so it stands as words."""
    if not issubclass(kind.cls, Other | Tile):
        raise TypeError(f"cannot convert native {kind} to Python object")
    words = "that tile" if kind.cls is Tile else "that entity"
    return context.pyapi.unserialize(context.pyapi.serialize_object(words))
