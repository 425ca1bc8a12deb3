"""The built-in actions. One that takes time claims its limb each tick, until it hears how it ended."""

from animat.body.actions import Limb, Status, Verb
from animat.body.motion import within_reach
from animat.core.entities import NO_ROW, NOBODY, living_row
from animat.core.jit import compiled, inlined
from animat.core.vec import Vec, read
from animat.minds.keylock.keys import KeyHolder, read_field
from animat.minds.keylock.limbs import add_step, claim_legs, claim_mouth
from animat.minds.keylock.locks import best, opener
from animat.minds.keylock.state import NONE, BuiltInField, Node, Op, Progress, Refusal
from animat.minds.keylock.trading import post, trade_refusal
from animat.model.traits import Trait, trait
from animat.senses.organs import intend_emission
from animat.space.bounds import confine, offset


@compiled
def _ending(me: KeyHolder, at: int, limb: int, verb: int) -> int:
    """How the action that a node had under way has gone."""
    s = me.s
    result = s.results[me.row, s.last_limb[me.row] if verb == Verb.EAT else limb]
    if s.wills[me.m].owner[limb] != at or s.verb[me.row] == verb or result.verb != verb:
        return Progress.RUNNING
    if result.status == Status.INTERRUPTED:
        return Progress.RUNNING
    return Progress.DONE if result.status == Status.DONE else Progress.FAILED


@compiled
def _use_legs(me: KeyHolder, at: int, verb: int, place: Vec, target: int) -> int:
    progress = _ending(me, at, Limb.LEGS, verb)
    if progress == Progress.RUNNING:
        claim_legs(me, at, verb, place, target)
    return progress


@inlined
def _step(me: KeyHolder, node: Node, step: Vec) -> int:
    add_step(me, node, step)
    return Progress.DONE


@compiled
def _eat(me: KeyHolder, at: int, food: int) -> int:
    progress = _ending(me, at, Limb.MOUTH, Verb.EAT)
    if progress == Progress.RUNNING:
        claim_mouth(me, at, food)
    return progress


@compiled
def _steered(me: KeyHolder, node: Node) -> Vec:
    pull = Vec(0.0, 0.0, 0.0)
    for at in range(node.steer[0], node.steer[1]):
        item = me.s.node_items[at]
        if best(me, item.number, 0, 0) != NONE:
            pull += Vec(item.values[0], item.values[1], 0.0)
    return pull.unit() * trait(me.s, me.row, Trait.SPEED)


@compiled
def _trade(me: KeyHolder, node: Node, copy: int) -> int:
    to = node.subject
    if node.partner != NONE:
        known = opener(me, node, node.partner)
        if known == NONE:
            return Progress.FAILED
        to = int(read_field(me, node.partner, known, BuiltInField.WHO))
    me.s.wills[me.m].refusal = refusal = trade_refusal(me, to, node.key)
    if refusal == Refusal.NONE and post(me, node.op, to, node.key, copy, int(node.numbers[0])):
        return Progress.DONE
    return Progress.FAILED


@compiled
def _act_on_key(me: KeyHolder, node: Node, at: int) -> int:
    s, here = me.s, read(me.s.position, me.row)
    who, place = NOBODY, Vec(node.numbers[0], node.numbers[1], 0.0)
    if node.key != NONE:
        copy = opener(me, node, node.key)
        if copy == NONE:
            # Its last bite may be why the food is no longer there to be sensed.
            ate = node.op == Op.EAT and _ending(me, at, Limb.MOUTH, Verb.EAT) == Progress.DONE
            return Progress.DONE if ate else Progress.FAILED
        if node.op >= Op.GIVE:
            return _trade(me, node, copy)
        who = int(read_field(me, node.key, copy, BuiltInField.WHO))
        place = Vec(
            read_field(me, node.key, copy, BuiltInField.X),
            read_field(me, node.key, copy, BuiltInField.Y),
            0.0,
        )
    place = confine(s, Vec(place.x, place.y, here.z))
    away = offset(s, here, place)
    if node.op == Op.FLEE:
        return _step(me, node, away.unit() * -trait(s, me.row, Trait.SPEED))
    if node.op == Op.GO_TO:
        return (
            Progress.DONE if away.length <= node.numbers[2] else _use_legs(me, at, Verb.GO_TO, place, NOBODY)
        )
    if node.op == Op.EAT:
        return _eat(me, at, who)
    other = living_row(s, who)
    if other == NO_ROW:
        return Progress.FAILED
    return Progress.DONE if within_reach(s, me.row, other) else _use_legs(me, at, Verb.FOLLOW, Vec(), who)


@inlined
def act(me: KeyHolder, node: Node, at: int) -> int:
    if node.op == Op.MOVE:
        step = Vec(node.numbers[0], node.numbers[1], node.numbers[2])
        return _step(me, node, step + _steered(me, node) if node.steer[0] < node.steer[1] else step)
    if node.op == Op.WAIT:
        return _use_legs(me, at, Verb.WAIT, Vec(), int(node.numbers[0]))
    if node.op == Op.EMIT:
        intend_emission(me.s, me.row, node.subject, node.numbers[0])
        return Progress.DONE
    return _act_on_key(me, node, at)
