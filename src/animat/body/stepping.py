"""What live code does with a body at once."""

from animat.body.actions import IntentFlag, PhaseRole, Verb, adopt, intend
from animat.body.births import Births
from animat.body.collision import plan_move
from animat.body.death import Cause, kill
from animat.body.exclusion import settle_step
from animat.body.motion import take_step
from animat.core.entities import NO_ROW, NOBODY
from animat.core.jit import compiled, kernel
from animat.core.vec import Vec, read
from animat.space.places import holder_of, touch, turn
from animat.space.tiles import has_ground


@compiled
def _prepare_step(s: Births, row: int) -> None:
    if s.verb[row] != Verb.NOTHING:
        adopt(s, row)
    if has_ground(s):
        plan_move(s, row)


@kernel
def step_now(s: Births, row: int, x: float, y: float, z: float, how: int) -> None:
    """A step replaces what the legs were doing or intended, unless that is an order."""
    if s.alive[row] and not s.ordered[row] and holder_of(s, row) == NO_ROW:
        origin = read(s.position, row)
        intend(s, row, Verb.MOVE, Vec(x, y, z), how)
        if s.verb[row] != Verb.NOTHING or has_ground(s):
            _prepare_step(s, row)
        s.intent_flags[row] ^= IntentFlag.LEGS
        # Its velocity must outlast the moving stage, if that is yet to come in this tick.
        is_late = s.last_phase[s.kind[row]] < s.phase + s.has_moved
        take_step(s, row, PhaseRole.LAST if is_late else PhaseRole.EARLY)
        if s.exclusive[s.kind[row]]:
            settle_step(s, row, origin)


@kernel
def face_now(s: Births, row: int, x: float, y: float) -> None:
    s.intent_flags[row] &= ~IntentFlag.FACE & 0xFF
    turn(s, row, Vec(x, y))
    touch(s, row)


@kernel
def die_now(s: Births, row: int, killer: int) -> None:
    kill(s, row, Cause.BEHAVIOR, NOBODY if killer == row or killer == NO_ROW else s.id[killer])
