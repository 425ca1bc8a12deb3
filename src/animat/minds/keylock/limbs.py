"""How one turn's executables share a body. Steps add up; any other use of a limb goes to the last to fire."""

from animat.body.actions import (
    ALL_INTENTS,
    IntentFlag,
    Limb,
    Verb,
    first_actor,
    intend,
    intend_bite,
    last_actor,
)
from animat.body.motion import ONTO_TILE, capped
from animat.body.stages import can_bite
from animat.body.steering import legs_have_stepped, step_aside
from animat.core.entities import NOBODY, living_row
from animat.core.jit import compiled, inlined, kernel
from animat.core.vec import Vec, read, write
from animat.minds.keylock.keys import KeyHolder
from animat.minds.keylock.state import NONE, Cursor, Effect, KeyLocks, Node
from animat.model.traits import Trait, trait

LIMB_INTENTS = IntentFlag.LEGS.value | IntentFlag.BITE.value


@inlined
def note_effect(me: KeyHolder, node: Node, effect: int) -> None:
    if node.effect != NONE:
        me.s.key_effects[me.m, node.effect] = effect


@inlined
def _steps(cursor: Cursor) -> Vec:
    return Vec(cursor.step[0], cursor.step[1], cursor.step[2])


@inlined
def set_steps(cursor: Cursor, total: Vec) -> None:
    cursor.step[0], cursor.step[1], cursor.step[2] = total.x, total.y, total.z


@compiled
def add_step(me: KeyHolder, node: Node, step: Vec) -> None:
    s, cursor = me.s, me.s.key_cursors[me.m]
    if s.ordered[me.row]:
        note_effect(me, node, Effect.OVERRULED)
    else:
        set_steps(cursor, _steps(cursor) + capped(step, trait(s, me.row, Trait.SPEED)))
        note_effect(me, node, Effect.STEP if step else Effect.NOTHING)


@compiled
def claim_legs(me: KeyHolder, at: int, verb: int, place: Vec, target: int) -> None:
    """A chosen wait gives way to a walk in tandem, whose node comes before all the choices."""
    s, cursor = me.s, me.s.key_cursors[me.m]
    note_effect(me, s.key_nodes[at], Effect.LEGS)
    if verb == Verb.WAIT and 0 < cursor.claimant[Limb.LEGS] < s.wills[me.m].chosen <= at:
        if not (s.intent_flags[me.row] & IntentFlag.LEGS and s.intent_verb[me.row] == Verb.WAIT):
            return
    if not s.ordered[me.row]:
        intend(s, me.row, verb, place, target)
        cursor.claimant[Limb.LEGS] = at


@compiled
def claim_mouth(me: KeyHolder, at: int, food: int) -> None:
    """Eating also takes the legs if they are free, to get to the food."""
    s, cursor = me.s, me.s.key_cursors[me.m]
    intend_bite(s, me.row, food)
    cursor.claimant[Limb.MOUTH] = at
    if not s.intent_flags[me.row] & IntentFlag.LEGS:
        cursor.claimant[Limb.LEGS] = at
    note_effect(me, s.key_nodes[at], Effect.MOUTH)


@inlined
def set_limbs_aside(me: KeyHolder) -> None:
    """Before a function runs, so that afterward it shows what the function wanted."""
    s, cursor = me.s, me.s.key_cursors[me.m]
    cursor.intent_flags = s.intent_flags[me.row] & LIMB_INTENTS
    s.intent_flags[me.row] ^= cursor.intent_flags
    cursor.ordered, s.ordered[me.row] = s.ordered[me.row], False
    cursor.verb, cursor.target = s.intent_verb[me.row], s.intent_target[me.row]
    for axis in range(3):
        cursor.place[axis] = s.intent_place[me.row, axis]


@compiled
def restore_limbs(me: KeyHolder) -> None:
    s, row, cursor = me.s, me.row, me.s.key_cursors[me.m]
    s.intent_flags[row] = (s.intent_flags[row] & ~LIMB_INTENTS & ALL_INTENTS) | cursor.intent_flags
    s.ordered[row], s.intent_verb[row], s.intent_target[row] = cursor.ordered, cursor.verb, cursor.target
    write(s.intent_place, row, Vec(cursor.place[0], cursor.place[1], cursor.place[2]))


@compiled
def take_limbs_back(me: KeyHolder, at: int) -> None:
    """Treat what a function wanted as if built-in actions had."""
    s, row, cursor = me.s, me.row, me.s.key_cursors[me.m]
    wanted = s.intent_flags[row] & LIMB_INTENTS
    verb, place, target = int(s.intent_verb[row]), read(s.intent_place, row), int(s.intent_target[row])
    restore_limbs(me)
    if wanted & IntentFlag.LEGS and verb == Verb.MOVE and target != ONTO_TILE:
        add_step(me, s.key_nodes[at], place)
    elif wanted & IntentFlag.LEGS:
        claim_legs(me, at, verb, place, target)
    if wanted & IntentFlag.BITE:
        claim_mouth(me, at, s.intent_bite[row])
    if not (wanted or cursor.intent_flags) and s.wills[me.m].owner[Limb.LEGS] == at:
        cursor.claimant[Limb.LEGS] = at


@compiled
def _needs_legs(me: KeyHolder) -> bool:
    """Whether anything but steps will use the legs."""
    s, row = me.s, me.row
    if s.intent_flags[row] & IntentFlag.LEGS:
        return bool(s.intent_verb[row] != Verb.STOP)
    if s.intent_flags[row] & IntentFlag.BITE:
        return not can_bite(s, row, living_row(s, s.intent_bite[row]))
    return bool(s.key_cursors[me.m].claimant[Limb.LEGS] != 0 and s.verb[row] != Verb.NOTHING)


@inlined
def release_limbs(me: KeyHolder) -> None:
    """End a turn. A walk stops when what began it no longer fires."""
    s, will, cursor = me.s, me.s.wills[me.m], me.s.key_cursors[me.m]
    if _steps(cursor) and not _needs_legs(me):
        intend(s, me.row, Verb.MOVE, _steps(cursor), NOBODY)
        set_steps(cursor, Vec())
        cursor.claimant[Limb.LEGS] = 0
    if will.owner[Limb.LEGS] != 0 and will.owner[Limb.LEGS] != cursor.claimant[Limb.LEGS]:
        if s.verb[me.row] != Verb.NOTHING and not s.intent_flags[me.row] & LIMB_INTENTS:
            intend(s, me.row, Verb.STOP, Vec(), NOBODY)
    will.owner[0], will.owner[1] = cursor.claimant[0], cursor.claimant[1]


@kernel
def add_steps(s: KeyLocks, phase: int) -> None:
    """Take the steps that go beside another action of the legs, in the phase in which that advances."""
    for row in range(first_actor(s), last_actor(s)):
        if s.has_neuron[s.kind[row]]:
            cursor, part = s.key_cursors[s.neuron[row]], s.part[phase, s.kind[row]]
            if _steps(cursor) and legs_have_stepped(s, row, part):
                step_aside(s, row, _steps(cursor), part)
                set_steps(cursor, Vec())
