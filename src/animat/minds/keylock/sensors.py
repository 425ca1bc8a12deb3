"""The built-in sensors. Each writes what it finds into the draft, and says whether there is a key to make."""

from animat.behaviors.nearest import find_nearest
from animat.body.needs import Threshold, need_value
from animat.core.entities import NO_ROW, random_key
from animat.core.jit import compiled, inlined
from animat.core.random import Stream, fork, uniform
from animat.core.vec import Vec, read
from animat.minds.keylock.keys import KeyHolder, draft, make
from animat.minds.keylock.limbs import note_effect
from animat.minds.keylock.state import BuiltInField, Effect, Node, Op
from animat.model.traits import trait
from animat.senses.organs import bearing, last_heard, loudness, smell, source_of
from animat.space.bounds import confine, offset
from animat.space.tiles import cost_at

HOURS = 24
# In `field_layer`: the field is the tile's cost.
COST = -2


@compiled
def _locate(me: KeyHolder, place: Vec) -> None:
    draft(me).cells[BuiltInField.X], draft(me).cells[BuiltInField.Y] = place.x, place.y
    draft(me).cells[BuiltInField.DISTANCE] = offset(me.s, read(me.s.position, me.row), place).length


@compiled
def _see(me: KeyHolder, kind: int) -> bool:
    s, nearest = me.s, find_nearest(me.s, me.row, me.worker, kind, True)
    if nearest != NO_ROW:
        draft(me).cells[BuiltInField.WHO] = s.id[nearest]
        _locate(me, read(s.position, nearest))
    return nearest != NO_ROW


@compiled
def _feel_tile(me: KeyHolder) -> None:
    s, here = me.s, read(me.s.position, me.row)
    x, y = int(here.x), int(here.y)
    draft(me).cells[BuiltInField.X], draft(me).cells[BuiltInField.Y] = x + 0.5, y + 0.5
    for field in range(len(s.field_layer)):
        if s.field_layer[field] == COST:
            draft(me).cells[field] = cost_at(s, x, y, s.mobility[s.kind[me.row]])
        elif s.field_layer[field] >= 0:
            value = s.tile_data[s.field_layer[field], y, x]
            is_word = s.field_words[field, 0] == 0 and 0 <= value < s.field_words.shape[1]
            draft(me).cells[field] = s.field_words[field, int(value)] if is_word else value


@compiled
def _take_input(me: KeyHolder, node: Node) -> None:
    for at in range(node.makes[1] - node.makes[0]):
        draft(me).cells[BuiltInField.VALUE] = me.s.key_cells[me.m, node.cells[0] + at]
        if draft(me).cells[BuiltInField.VALUE] != 0:
            make(me, me.s.node_items[node.makes[0] + at].number)
            note_effect(me, node, Effect.FIRED)


@compiled
def _sense_around(me: KeyHolder, node: Node, at: int) -> bool:
    s, row, here = me.s, me.row, read(me.s.position, me.row)
    low, high = node.numbers[0], node.numbers[1]
    if node.op == Op.TIME:
        draft(me).cells[BuiltInField.VALUE] = hour = me.now % node.numbers[2] * HOURS / node.numbers[2]
        return low <= hour < high if low <= high else hour >= low or hour < high
    if node.op == Op.SIGHT:
        return _see(me, node.subject) and low < draft(me).cells[BuiltInField.DISTANCE] < high
    if node.op == Op.CHANCE:
        return uniform(fork(random_key(s, row, Stream.BEHAVIOR), -at), 0) < node.numbers[2]
    if node.op == Op.TILE:
        _feel_tile(me)
        return True
    if node.op == Op.INPUT:
        _take_input(me, node)
        return False
    if node.op == Op.TRAIT:
        _locate(me, confine(s, Vec(trait(s, row, node.subject), trait(s, row, node.subject + 1))))
        return low < draft(me).cells[BuiltInField.DISTANCE] < high
    value = loudness(s, row, node.subject) if node.op == Op.HEARING else smell(s, row, node.subject, here)
    draft(me).cells[BuiltInField.VALUE] = value
    if value > 0 and node.op == Op.HEARING:
        draft(me).cells[BuiltInField.WHO] = last_heard(s, row, node.subject).maker
        _locate(me, source_of(s, row, node.subject))
    elif value > 0:
        _locate(me, confine(s, here + bearing(s, row, node.subject)))
    return value > 0 and low < value < high


@inlined
def _measure(me: KeyHolder, node: Node) -> tuple[float, bool]:
    """A need's or a trait's value, and whether it is in range. For a need, the trigger may count."""
    s = me.s
    if node.op == Op.TRAIT:
        value, counts = trait(s, me.row, node.subject), True
    elif s.has_need[me.kind, node.subject]:
        value = need_value(s, me.row, node.subject)
        counts = not node.numbers[2] or s.stage[me.row, node.subject] != Threshold.CONTENT
    else:
        value, counts = 0.0, False
    return value, counts & (node.numbers[0] < value) & (value < node.numbers[1])


@compiled
def gauge(me: KeyHolder, at: int) -> int:
    """Fire a run of the commonest sensors, and return the node after it.

    Readings can't be predicted, so there is arithmetic here in place of a branch.
    """
    s, node = me.s, me.s.key_nodes[at]
    made, life, appeal = s.key_made[me.m], s.key_life[me.m], s.key_attraction[me.m]
    while node.gauges:
        hit, slot, at = 1 if _measure(me, node)[1] else 0, node.slot, node.after
        made[slot] += (me.now - made[slot]) * hit
        life[slot] = life[slot] * (1 - hit) + node.lasts * hit
        appeal[slot] = appeal[slot] * (1 - hit) + node.attraction * hit
        node = s.key_nodes[node.after]
    return at


@compiled
def sense(me: KeyHolder, node: Node, at: int) -> bool:
    """`numbers` starts with the range that makes a key. A trait's third says that it is a place."""
    if node.op == Op.NEED or (node.op == Op.TRAIT and not node.numbers[2]):
        draft(me).cells[BuiltInField.VALUE], hit = _measure(me, node)
        return hit
    return _sense_around(me, node, at)
