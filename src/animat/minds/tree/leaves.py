"""What each leaf does. Ports are read by their positions in `catalog`."""

from animat import Vec
from animat.minds.tree.handle import TreeHandle, read_port
from animat.minds.tree.state import NodeOp, NodeRow, NodeStatus, PortSource, Relation, ValueType
from animat.plugins import Status, Verb, compiled, inlined

# What a function returns to go on. Any other number is true or false.
RUNNING = -(2**31)
HOURS = 24


@inlined
def _verdict(holds: bool) -> int:
    return NodeStatus.SUCCESS if holds else NodeStatus.FAILURE


@inlined
def _has_legs(me: TreeHandle, node: NodeRow) -> bool:
    return bool(me._s.tree_legs[me._slot] == node.tag)


@inlined
def _take_legs(me: TreeHandle, node: NodeRow) -> None:
    me._s.tree_legs[me._slot] = node.tag


@compiled
def release_legs(me: TreeHandle, node: NodeRow) -> None:
    """Interrupt a leaf's action, unless another leaf has the legs by now."""
    if _has_legs(me, node):
        me._s.tree_legs[me._slot] = 0
        if me.busy or me.legs_decided:
            me.stop()


@inlined
def _awaiting(me: TreeHandle, node: NodeRow, verb: int) -> int:
    """The status of a leaf that has just intended an action that ends later."""
    if verb < Verb.PICK_UP:
        _take_legs(me, node)
        if me.under_orders:  # whose end it must not take for its own
            return NodeStatus.RUNNING
    return NodeStatus.RUNNING + verb


@inlined
def _check(me: TreeHandle, node: NodeRow) -> bool:
    """Where all bounds are constants, the first port has the least and the most that pass them."""
    port = me.port(node, 0)
    if port.relation == 0:
        return _compare(me, node)
    value = read_port(me, port, 0)
    return bool((port.value[1] <= value) & (value <= port.value[2]))


@compiled
def _compare(me: TreeHandle, node: NodeRow) -> bool:
    subject = me.port(node, 0).type
    if subject == ValueType.VECTOR:
        return me.vector(node, 0) is not None
    value = me.number(node, 0)
    if node.ports == 1:
        return me.by_id(value) is not None if subject == ValueType.ENTITY else value != 0
    holds = True
    for which in range(1, node.ports):
        bound = me.number(node, which)
        relation = Relation.BELOW * (value < bound) + Relation.EQUAL * (value == bound)
        holds &= me.port(node, which).relation & (relation + Relation.ABOVE * (value > bound)) != 0
    return bool(holds)


@inlined
def _see(me: TreeHandle, node: NodeRow) -> bool:
    other = me.nearest_of(me.name(node, 0))
    if other is None or (me.has(node, 1) and me.distance(other) > me.number(node, 1)):
        return False
    me.put(node, 2, other.id)
    me.put_vector(node, 3, other.position)
    return True


@compiled
def _sense(me: TreeHandle, node: NodeRow) -> bool:
    op = node.op
    if op == NodeOp.NEAR:
        place = me.vector(node, 0)
        return place is not None and me.offset_to(place).length <= me.number(node, 1)
    if op == NodeOp.HEAR:
        sound = me.hear_of(me.name(node, 0))
        if sound is None or sound.loudness <= me.number(node, 1):
            return False
        me.put(node, 2, sound.maker)
        me.put_vector(node, 3, sound.origin)
    elif op == NodeOp.SMELL:
        if me.smell_of(me.name(node, 0)) <= me.number(node, 1):
            return False
        me.put_vector(node, 2, me.position + me.bearing_of(me.name(node, 0)))
    elif op == NodeOp.HOLDING:
        thing = me.entity(node, 0)
        if thing is None or not me.holds(thing):
            return False
        me.put(node, 1, thing.id)
    else:
        early, late, day = me.number(node, 0), me.number(node, 1), max(me.number(node, 2), 1.0)
        hour = me.tick % day * HOURS / day
        return early <= hour < late if early <= late else hour >= early or hour < late
    return True


@inlined
def _step(me: TreeHandle, node: NodeRow, step: Vec) -> None:
    me.free_legs()
    me.move(step)
    _take_legs(me, node)


@inlined
def _flee(me: TreeHandle, node: NodeRow, threat: Vec) -> int:
    away, is_lasting = -me.offset_to(threat), me.has(node, 1)
    if is_lasting and away.length >= me.number(node, 1):
        return NodeStatus.SUCCESS
    _step(me, node, (away.unit() if away else Vec(1.0).rotated(me.uniform(0, 360))) * me.speed)
    return NodeStatus.RUNNING if is_lasting else NodeStatus.SUCCESS


@compiled
def _act_on_place(me: TreeHandle, node: NodeRow, before: int) -> int:
    op, place = node.op, me.vector(node, 0)
    if place is None:
        return _verdict(op == NodeOp.FLEE and before >= NodeStatus.RUNNING)
    if op == NodeOp.FLEE:
        return _flee(me, node, place)
    if op == NodeOp.MOVE:
        _step(me, node, place)
    elif op == NodeOp.FACE:
        me.face(me.offset_to(place))
    else:
        within = max(me.number(node, 1), 0.0)
        if me.offset_to(place).length > within:
            me.free_legs()
            me.go_to(place, within)
            return _awaiting(me, node, Verb.GO_TO)
    return NodeStatus.SUCCESS


@compiled
def _act_on_entity(me: TreeHandle, node: NodeRow) -> int:
    op, other, verb = node.op, me.entity(node, 0), int(Verb.DO)
    if op == NodeOp.PUT_DOWN and not me.has(node, 0):
        other = me.held()
    if op >= NodeOp.INTERACTION and not me.has(node, 0):
        other = me.by_id(me.id)
    if other is None:
        return NodeStatus.FAILURE
    if op == NodeOp.FOLLOW:
        if me.can_touch(other):
            return NodeStatus.SUCCESS
        me.free_legs()
        me.follow(other)
        verb = Verb.FOLLOW
    elif op == NodeOp.EAT:
        me.free_legs()
        me.eat(other)
        verb = Verb.EAT
    elif op == NodeOp.PICK_UP:
        me.pick_up(other)
        verb = Verb.PICK_UP
    elif op == NodeOp.PUT_DOWN:
        me.put_down(other)
        verb = Verb.PUT_DOWN
    elif op == NodeOp.GIVE:
        taker = me.entity(node, 1)
        if taker is None:
            return NodeStatus.FAILURE
        me.give(other, taker)
        verb = Verb.GIVE
    else:
        me.do_of(node.callee, other, me.number(node, 1))
    return NodeStatus.SUCCESS if op == NodeOp.INTERACTION else _awaiting(me, node, verb)


@compiled
def _write(me: TreeHandle, node: NodeRow) -> int:
    cell, is_vector = me.name(node, 0), me.port(node, 0).type == ValueType.VECTOR
    if node.op == NodeOp.CLEAR:
        for part in range(4 if is_vector else 1):
            me.set_cell(cell + part, 0.0)
    elif is_vector:
        vector = me.vector(node, 1)
        if vector is None:
            return NodeStatus.FAILURE
        me.put_vector(node, 0, vector)
    else:
        me.set_cell(cell, me.number(node, 1) + (me.cell(cell) if node.op == NodeOp.ADD else 0.0))
    return NodeStatus.SUCCESS


@compiled
def _act(me: TreeHandle, node: NodeRow, before: int) -> int:
    op = node.op
    if op == NodeOp.WAIT:
        if before < NodeStatus.RUNNING:
            me.set_cell(node.cell, me.tick)
        return NodeStatus.SUCCESS if me.has_lasted(node) else NodeStatus.RUNNING
    if op == NodeOp.STOP:
        me.stop()
        _take_legs(me, node)
    elif op == NodeOp.MIND:
        if before < NodeStatus.RUNNING:
            me.free_legs()
            _take_legs(me, node)
    elif op == NodeOp.EMIT:
        me.emit_of(me.name(node, 0), me.number(node, 1))
    elif op == NodeOp.SIGNAL:
        me.signal_of(me.name(node, 0), me.number(node, 1))
    elif op == NodeOp.SPAWN:
        me.spawn_of(me.name(node, 0))
    elif op == NodeOp.REPRODUCE:
        me.reproduce()
    elif op == NodeOp.DIE:
        me.die()
    elif op <= NodeOp.CLEAR:
        return _write(me, node)
    return NodeStatus.RUNNING if op >= NodeOp.IDLE else _verdict(op != NodeOp.FAIL)


@compiled
def _pass_inputs(me: TreeHandle, node: NodeRow) -> bool:
    """Say whether all have values. `functions` reads them in the same order."""
    inputs, at = me._s.function_inputs[me._worker], 0
    for which in range(node.ports):
        port = me.port(node, which)
        if port.source == PortSource.OUTPUT:
            inputs[at] = port.index
        elif port.wanted == ValueType.VECTOR:
            vector = me.vector(node, which)
            if vector is None:
                return False
            inputs[at], inputs[at + 1], inputs[at + 2] = vector.x, vector.y, vector.z
        else:
            inputs[at] = me.number(node, which)
            if port.type == ValueType.ENTITY and me.by_id(inputs[at]) is None:
                return False
        at += 3
    return True


@inlined
def _call(me: TreeHandle, node: NodeRow, before: int) -> int:
    """A function that returns nothing lasts as long as the action that it began."""
    if node.ports and not _pass_inputs(me, node):
        return NodeStatus.FAILURE
    result, verb = me.call(node.callee)
    if Verb.NOTHING < verb < Verb.PICK_UP:
        _take_legs(me, node)
    if result == result:
        return NodeStatus.RUNNING if result == RUNNING else _verdict(result != 0)
    if verb == Verb.NOTHING and before > NodeStatus.RUNNING and me.busy and _has_legs(me, node):
        return before
    if verb == Verb.NOTHING or verb == Verb.MOVE or verb == Verb.STOP:
        return _verdict(verb != Verb.NOTHING or not node.is_question)
    return _awaiting(me, node, verb)


@compiled
def _ending(me: TreeHandle, node: NodeRow, verb: int) -> int:
    """How the action that a leaf awaits has ended, or RUNNING."""
    ending = me.ending(verb) if verb >= Verb.PICK_UP or _has_legs(me, node) else Status.NONE
    if ending == Status.DONE or ending == Status.FAILED:
        return _verdict(ending == Status.DONE)
    return NodeStatus.RUNNING


@inlined
def _do(me: TreeHandle, node: NodeRow, before: int) -> int:
    if node.op == NodeOp.FUNCTION:
        return _call(me, node, before)
    if node.op <= NodeOp.FACE and node.op != NodeOp.FOLLOW:
        return _act_on_place(me, node, before)
    if node.op == NodeOp.FOLLOW or NodeOp.EAT <= node.op <= NodeOp.ACTION:
        return _act_on_entity(me, node)
    return _act(me, node, before)


@inlined
def tick_leaf(me: TreeHandle, node: NodeRow, before: int) -> int:
    """Return its status, given the one that it had."""
    if node.op == NodeOp.CHECK:
        return _verdict(_check(me, node))
    if node.op == NodeOp.SEE:
        return _verdict(_see(me, node))
    if node.op == NodeOp.CHANCE:
        return _verdict(me.random() < me.number(node, 0))
    if node.op < NodeOp.FUNCTION:
        return _verdict(_sense(me, node))
    if node.op == NodeOp.GO_TO and before > NodeStatus.RUNNING and _walks_on(me, node):
        return before
    return _tick_action(me, node, before)


@inlined
def _walks_on(me: TreeHandle, node: NodeRow) -> bool:
    place = me.vector(node, 0)
    return place is not None and _has_legs(me, node) and me.is_going_to(place) and not me.under_orders


@compiled
def _tick_action(me: TreeHandle, node: NodeRow, before: int) -> int:
    status: int = NodeStatus.RUNNING
    if before > NodeStatus.RUNNING:
        status = _ending(me, node, before - NodeStatus.RUNNING)
    if status == NodeStatus.RUNNING:
        status = _do(me, node, before)
    if before >= NodeStatus.RUNNING > status and not me.legs_decided:
        release_legs(me, node)
    return status
