"""What live code does with a body at once."""

from animat.body.actions import IntentFlag, PhaseRole, Verb, adopt, intend
from animat.body.births import Births
from animat.body.collision import plan_move
from animat.body.death import Cause, kill
from animat.body.exclusion import settle_step
from animat.body.motion import ONTO_TILE, note_step, take_step
from animat.core.entities import NO_ROW, NOBODY
from animat.core.hints import rarely
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read
from animat.space.bounds import offset
from animat.space.places import holder_of, touch, turn
from animat.space.tiles import has_ground


@compiled
def _prepare_step(s: Births, row: int) -> None:
    if s.verb[row] != Verb.NOTHING:
        adopt(s, row)
    if has_ground(s):
        plan_move(s, row)


@inlined
def _part(s: Births, row: int) -> int:
    """A velocity must outlast the moving stage, if that is yet to come in this tick."""
    return PhaseRole.LAST if s.last_phase[s.kind[row]] < s.phase + s.has_moved else PhaseRole.EARLY


@kernel
def step_now(s: Births, row: int, x: float, y: float, z: float, how: int) -> None:
    """A step replaces what the legs were doing or intended, unless that is an order."""
    if s.alive[row] and not s.ordered[row] and holder_of(s, row) == NO_ROW:
        origin = read(s.position, row)
        intend(s, row, Verb.MOVE, Vec(x, y, z), how)
        if s.verb[row] != Verb.NOTHING or has_ground(s):
            _prepare_step(s, row)
        s.intent_flags[row] ^= IntentFlag.LEGS
        take_step(s, row, _part(s, row))
        if s.exclusive[s.kind[row]]:
            settle_step(s, row, origin)


@compiled
def _hop_as_a_step(s: Births, row: int, step: Vec) -> None:
    step_now(s, row, step.x, step.y, 0.0, ONTO_TILE)


@kernel
def hop_now(s: Births, row: int, x: float, y: float) -> None:
    """To the center of a tile. Where nothing can hinder that, it needs no intention."""
    step = offset(s, Vec(s.position[row, 0], s.position[row, 1]), Vec(x, y))
    is_plain = not (has_ground(s) or s.holder.shape[1] or s.wish.shape[1] or s.exclusive[s.kind[row]])
    if not (is_plain and s.alive[row] and s.verb[row] | s.intent_flags[row] == 0):
        rarely()
        _hop_as_a_step(s, row, step)
    elif step:
        s.position[row, 0], s.position[row, 1] = x, y
        turn(s, row, step, True)
        note_step(s, row, step, _part(s, row))


@kernel
def face_now(s: Births, row: int, x: float, y: float) -> None:
    s.intent_flags[row] &= ~IntentFlag.FACE & 0xFF
    turn(s, row, Vec(x, y))
    touch(s, row)


@kernel
def die_now(s: Births, row: int, killer: int) -> None:
    kill(s, row, Cause.BEHAVIOR, NOBODY if killer == row or killer == NO_ROW else s.id[killer])
