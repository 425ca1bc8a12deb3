"""What one entity sees between ticks. A game may ask after each change, which must not index all anew."""

from animat.core.jit import inlined, kernel
from animat.engine.state import State
from animat.senses.sight import is_visible, look
from animat.space.index import refresh_index
from animat.space.places import ALL_LAYERS, ChangesSince

MOST_CHANGES = 512


@inlined
def _sees(s: State, row: int, other: int) -> bool:
    has_body = len(s.bodiless) == 0 or not s.bodiless[s.kind[other]]
    return bool(other != row and s.alive[other] and has_body and is_visible(s, row, other))


@kernel
def _look_past_changes(s: State, row: int) -> int:
    """Write the rows to `found[0]`, and count them."""
    found, count = s.found[0], 0
    for at in range(look(s, row, 0, ALL_LAYERS)):
        found[count] = found[at]
        count += s.changes == 0 or _sees(s, row, found[at])
    for other in s.changed_rows[: s.changes]:
        if _sees(s, row, other):
            at = 0
            while at < count and found[at] != other:
                at += 1
            found[at], count = other, max(count, at + 1)
    return count


def seen_by(s: State, row: int, kind: int | None) -> list[int]:
    """The ids in rising order: all, or those of a template and its heirs."""
    if s.lists_changes != ChangesSince.INDEX:
        refresh_index(s)
        s.resize(change_slots=s.sizes["change_slots"] or MOST_CHANGES)
        s.changes, s.lists_changes = 0, ChangesSince.INDEX
    rows = s.found[0, : _look_past_changes(s, row)]
    if kind is not None:
        rows = rows[s.is_a[:, kind].take(s.kind.take(rows))]
    return sorted(s.id.take(rows).tolist())
