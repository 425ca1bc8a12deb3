"""Who holds the key to which door. A key counts wherever it is within its holder, as in a bag."""

import math

from animat.body.containers import is_inside
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, kernel
from animat.features.doors.noticing import reconsider
from animat.features.doors.swinging import DoorColumns
from animat.space.places import holder_of
from animat.space.walkers import believes_open, walker_of


@compiled
def may_work(s: DoorColumns, row: int, door: int) -> bool:
    """By what it holds at this moment, since a key may have changed hands earlier in the tick."""
    word, bit = door >> 6, 1 << (door & 63)
    if not s.doors_locked[word] & bit:
        return bool(s.door_toll[s.kind[row], door] < math.inf)
    for thing in range(s.entities):
        if s.unlocks[s.kind[thing], word] & bit and s.alive[thing] and is_inside(s, thing, row):
            return True
    return False


@compiled
def _find_keys(s: DoorColumns, word: int) -> None:
    for row in range(s.entities):
        s.keys_found[row, word] = 0
    for row in range(s.entities):
        doors = s.unlocks[s.kind[row], word]
        holder = holder_of(s, row) if doors and s.alive[row] else NO_ROW
        while holder != NO_ROW:
            s.keys_found[holder, word] |= doors
            holder = holder_of(s, holder)


@kernel
def note_keys(s: DoorColumns) -> None:
    """Whoever has gained or lost a key thinks again about its route."""
    for word in range(len(s.doors_locked)):
        _find_keys(s, word)
        for row in range(s.entities):
            held = s.keys_found[row, word]
            changed = held ^ s.keys_held[row, word] if s.alive[row] else 0
            s.keys_held[row, word] ^= changed
            for bit in range(64 if changed else 0):
                if changed >> bit & 1 and not believes_open(s, row, 64 * word + bit):
                    reconsider(s, walker_of(s, 0, row), 64 * word + bit, held >> bit & 1 != 0)
