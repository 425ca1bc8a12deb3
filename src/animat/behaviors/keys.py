"""Lets compiled code keep entities and tiles in sets, as the keys of dicts and in tuples that it sorts."""

import operator
from typing import Any

from numba import types
from numba.extending import box, overload

from animat.behaviors.ground import Tile
from animat.behaviors.other import Other
from animat.core.structs import StructType
from animat.core.vec import Vec

types.Hashable.register(StructType)


def _unordered(one: Any, other: Any) -> Any:
    """Tuples such as `(price, seller.id, seller)` compare without coming to the entity, unless they tie."""

    def refuse(one: Any, other: Any) -> Any:
        if one is not None:  # always, but the result needs a type
            raise TypeError("entities, tiles and vectors have no order; put a number such as .id before them")
        return False

    is_handle = (issubclass(getattr(each, "cls", object), Other | Tile | Vec) for each in (one, other))
    return refuse if all(is_handle) else None


for _comparison in (operator.lt, operator.le, operator.gt, operator.ge):
    overload(_comparison)(_unordered)


@box(StructType)  # type: ignore[untyped-decorator]
def _missing_key(kind: StructType, value: Any, context: Any) -> Any:
    """What a KeyError says. A handle can't outlive its call, so it stands as words."""
    if not issubclass(kind.cls, Other | Tile):
        raise TypeError(f"cannot convert native {kind} to Python object")
    words = "that tile" if kind.cls is Tile else "that entity"
    return context.pyapi.unserialize(context.pyapi.serialize_object(words))
