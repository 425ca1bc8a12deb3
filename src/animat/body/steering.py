"""Steps that add to the one that the legs take. The sum is cut to the creature's speed."""

from collections.abc import Iterator

from animat.body.actions import IntentFlag, PhaseRole, Verb
from animat.body.motion import Motion, Mover, capped, has_arrived, note_step, wished_place
from animat.core.entities import NO_ROW
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read, write
from animat.model.traits import Trait, trait
from animat.runtime.schedule import Stage, System
from animat.space.bounds import offset
from animat.space.lines import sweep
from animat.space.places import holder_of, turn
from animat.space.tiles import cost_at


@inlined
def intend_push(s: Motion, row: int, push: Vec) -> None:
    """The pushes of one phase add up."""
    earlier = read(s.intent_push, row) if s.intent_flags[row] & IntentFlag.STEER else Vec()
    write(s.intent_push, row, earlier + push)
    s.intent_flags[row] |= IntentFlag.STEER


@inlined
def legs_have_stepped(s: Motion, row: int, part: int) -> bool:
    """Whether no action that takes time is still to advance in a later phase."""
    return bool(part == PhaseRole.LAST or (part == PhaseRole.EARLY and s.verb[row] == Verb.NOTHING))


@compiled
def step_aside(s: Motion, row: int, step: Vec, part: int) -> None:
    if not (step and s.alive[row] and holder_of(s, row) == NO_ROW):
        return
    mover, here = s.mover[s.kind[row]], wished_place(s, row)
    if mover == Mover.ENGINE:
        # Before its last phase, a velocity may still be that of the tick before.
        taken = read(s.velocity, row) if part == PhaseRole.LAST or s.momentum[row] == 2 else Vec()
    else:
        taken = read(s.wish, row)
        # Its walk ends where it really gets to, so a steady push would keep it from ever arriving.
        if taken and s.verb[row] == Verb.GO_TO and has_arrived(s, row, here):
            return
    mobility = s.mobility[s.kind[row]]
    cost = cost_at(s, int(here.x), int(here.y), mobility)
    total = capped(taken + step * (1 / cost), max(trait(s, row, Trait.SPEED) / cost, taken.length))
    there = sweep(s, here, here + (total - taken), mobility)
    total = taken + offset(s, here, there)
    if mover == Mover.ENGINE:
        write(s.position, row, there)
    else:
        write(s.wish, row, total)
    turn(s, row, total)
    if mover != Mover.PLUGIN:
        note_step(s, row, total, part)


@kernel
def steer_active(s: Motion) -> None:
    for row in s.active[: s.acting]:
        flags, part = s.intent_flags[row], s.part[s.phase, s.kind[row]]
        if flags & IntentFlag.STEER and legs_have_stepped(s, row, part):
            step_aside(s, row, read(s.intent_push, row), part)
            write(s.intent_push, row, Vec())
            if flags & IntentFlag.FACE:
                turn(s, row, Vec(s.intent_heading[row, 0], s.intent_heading[row, 1]))
            s.intent_flags[row] &= IntentFlag.DIE | IntentFlag.DUE


def systems(s: Motion) -> Iterator[System]:
    yield System(
        "moving", Stage.PURSUE, kernel=steer_active, when="steerers", lazy=not s.has_steering, order=1
    )
