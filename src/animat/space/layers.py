"""The names that tile layers go by, and the values that each accepts."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from animat.core.columns import Array, Columns, Role, column
from animat.core.errors import AnimatError, UnknownName
from animat.space.tiles import Blocks

BLOCKING = {
    "solid": Blocks.ALL,
    "blocks_feet": Blocks.FEET,
    "blocks_sight": Blocks.SIGHT,
    "blocks_sound": Blocks.SOUND,
    "blocks_scent": Blocks.SCENT,
}
WALL_PARTS = [name for name in BLOCKING if name != "solid"]
DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(BLOCKING, False),
    "cost": 1.0,
    "resonance": 0.0,
    "draft": 0.0,
    "draft_direction": 0.0,
}
RANGES = {
    "cost": (0.001, 1e6, "from 0.001 to 1,000,000 (for no way through, set blocks_feet)"),
    "resonance": (0.0, 1 - 2**-24, "from 0 to below 1"),
    "draft": (0.0, 100.0, "from 0 to 100 tiles a tick"),
}
POINTS = ("east", "southeast", "south", "southwest", "west", "northwest", "north", "northeast")
COMPASS = {word: 45.0 * turn for turn, word in enumerate(POINTS)}
# These look like slips for a built-in name, but are things that ground is made of.
REAL_WORDS = ("soil", "coast", "raft", "drift")


class LayerCopies(Columns):
    """Only a world with tile rules has this."""

    tiles_before = column(
        np.float64,
        *("tile_layers", "data_rows", "data_columns"),
        doc="the layers of `tile_data` that a tile rule names, as its phase began",
        role=Role.SCRATCH,
    )


@lru_cache(maxsize=256)
def _is_slip(name: str) -> bool:
    return name not in REAL_WORDS and bool(get_close_matches(name.casefold(), DEFAULTS, cutoff=0.8))


@dataclass(frozen=True)
class TileLayer:
    """Data that the user names. Tiles that were never set read 0, False or the category ""."""

    name: str
    kind: Literal["number", "flag", "category"]
    categories: tuple[str, ...] = ("",)

    @classmethod
    def holding(cls, name: str, values: Array, *, typed: bool = True) -> "TileLayer":
        """A new layer of the kind that suits `values`. A name that the user `typed` may be a slip."""
        if not isinstance(name, str) or not name:
            raise AnimatError(f"a tile layer's name must be text, not {name!r}")
        if typed and _is_slip(name):
            raise UnknownName("tile layer", name, DEFAULTS)
        kind = values.dtype.kind
        return cls(name, "category" if kind == "U" else "flag" if kind == "b" else "number")

    def encode(self, values: Array) -> tuple["TileLayer", Array]:
        """This layer with any new categories, and the numbers that stand for `values` in it."""
        if self.kind != "category":
            return self, (_flags if self.kind == "flag" else _numbers)(self.name, values)
        _require(self.name, values, np.asarray(values.dtype.kind == "U"), "a category's name")
        words = np.unique(values)
        places = np.searchsorted(words, values)
        codes = {word: code for code, word in enumerate(dict.fromkeys([*self.categories, *words.tolist()]))}
        return replace(self, categories=tuple(codes)), np.array([codes[word] for word in words])[places]

    def decode(self, stored: Array) -> Array:
        if self.kind == "category":
            return np.array(self.categories).take(stored.astype(np.intp), mode="clip")
        return stored.astype(bool if self.kind == "flag" else np.float64)


def as_array(name: str, given: Any) -> Array:
    """What a caller passed, as an array of numbers, booleans or text."""
    try:
        values = np.asarray(given)
        if values.dtype.kind in "OT":
            values = np.array(values.tolist())
    except ValueError:
        raise AnimatError(f"{name}: the rows are not all the same length") from None
    if values.dtype.kind not in "biufU":
        raise AnimatError(f"{name} takes numbers, true or false, or text, not {given!r:.60}")
    return values


def built_in(name: str, values: Array) -> Array:
    """The checked values of a built-in layer."""
    if name in BLOCKING:
        return _flags(name, values)
    if name == "draft_direction":
        if values.dtype.kind != "U":
            return _numbers(name, values) % 360
        words, places = np.unique(values, return_inverse=True)
        return np.array([degrees(word) for word in words.tolist()])[places]
    numbers = _numbers(name, values)
    low, high, expected = RANGES[name]
    _require(name, values, (low <= numbers) & (numbers <= high), expected)
    return numbers


def degrees(direction: str) -> float:
    """The angle of a compass word."""
    word = "".join(filter(str.isalnum, direction.casefold()))
    if word not in COMPASS:
        raise UnknownName("draft_direction", direction, COMPASS)
    return COMPASS[word]


def _flags(name: str, values: Array) -> Array:
    if values.dtype != bool:
        _require(name, values, np.isin(values, (0, 1)), "true or false")
    return values.astype(bool, copy=False)


def _numbers(name: str, values: Array) -> Array:
    _require(name, values, np.asarray(values.dtype.kind != "U"), "a number")
    _require(name, values, np.isfinite(values), "a finite number")
    return values.astype(np.float64, copy=False)


def _require(name: str, values: Array, valid: Array, expected: str) -> None:
    if not valid.all():
        first = np.unravel_index(np.argmin(valid), values.shape)
        place = f" at tile ({first[1]}, {first[0]})" if values.ndim == 2 else ""
        raise AnimatError(f"{name} must be {expected}, not {values[first].item()!r}{place}")
