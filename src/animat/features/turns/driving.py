"""Plays one turn after another in machine code, until one needs Python."""

from animat.body.actions import PhaseRole
from animat.core.driver import NOT_CALLED, drive
from animat.core.entities import NO_ROW, living_row
from animat.core.jit import Ints, kernel
from animat.engine.state import State
from animat.space.places import ChangesSince


@kernel
def restart_changes(s: State) -> None:
    """Containers have caught up with those so far."""
    s.changes, s.lists_changes = 0, ChangesSince.PHASE


@kernel
def drive_turns(s: State, ids: Ints, starts: Ints, idle: int, is_driven: bool) -> int:
    """Stop before any turn but the first that may wait. If `solo` is left set, return what `drive` did."""
    s.turns_played = 0
    for at in range(len(ids)):
        row, s.turns_passed = living_row(s, ids[at]), at
        if row != NO_ROW:
            if at and (s.is_players[s.kind[row]] or s.taken[row, 0]):
                return 0
            s.solo, s.turns_passed = row + 1, at + 1
            s.turns_played += 1
            for phase in range(len(s.part)):
                if s.part[phase, s.kind[row]] != PhaseRole.NONE:
                    s.system, s.phase, stop = starts[phase + 1], phase, starts[phase + 2]
                    outcome = drive(s, s.system, stop, idle) if is_driven else NOT_CALLED
                    if s.system != stop:
                        return outcome
            s.solo = 0
    s.turns_passed = len(ids)
    return 0
