"""Keeps the later waypoints of long routes, which lie end to end in one array."""

import base64
import zlib

import numpy as np

from animat.core.columns import Array
from animat.space.routes import Routes


def _lengths(s: Routes) -> tuple[Array, Array]:
    """The rows whose routes have tails, in order of id, and the length of each tail."""
    rows = s.by_id[: s.entities if s.route.shape[1] else 0]
    lengths = s.arrays["route"]["more"][rows].ravel().astype(np.int64)
    return rows[lengths > 0], lengths[lengths > 0]


def gathered(s: Routes) -> Array:
    """All tails, in order of id."""
    rows, lengths = _lengths(s)
    moves = s.tail_at[rows].ravel() - (lengths.cumsum() - lengths)
    return s.route_tails[np.arange(lengths.sum()) + moves.repeat(lengths)]


def _lay(s: Routes, waypoints: Array, spare: int) -> None:
    rows, lengths = _lengths(s)
    # The spare room also pays for reading every route.
    s.resize(tail_slots=2 * (len(waypoints) + spare) + s.entities)
    s.route_tails[: len(waypoints)], s.tails_used = waypoints, len(waypoints)
    s.tail_at[rows] = (lengths.cumsum() - lengths)[:, None]


def make_room(s: Routes, needed: int) -> None:
    """Drop the waypoints that have been passed, and leave room for at least so many more."""
    _lay(s, gathered(s), needed)


def as_text(s: Routes) -> str | None:
    return _encoded(gathered(s).astype("<u4"))


def _encoded(waypoints: Array) -> str | None:
    return base64.b64encode(zlib.compress(waypoints.tobytes(), 1)).decode() if len(waypoints) else None


def _decoded(text: str | None, count: int) -> Array:
    stored = zlib.decompressobj().decompress(base64.b64decode(text), 4 * count + 1) if text else b""
    if len(stored) != 4 * count:
        raise ValueError("its routes are incomplete")
    return np.frombuffer(stored, "<u4")


def of_some(text: str, lengths: Array, wanted: Array) -> str | None:
    """What `as_text` gave for tails of these lengths, with only those that are wanted."""
    return _encoded(_decoded(text, int(lengths.sum()))[wanted.repeat(lengths)])


def restore(s: Routes, text: str | None) -> None:
    """Take back what `as_text` gave. Raises ValueError if it doesn't fit the routes."""
    if len(waypoints := _decoded(text, int(_lengths(s)[1].sum()))):
        _lay(s, waypoints, 0)
