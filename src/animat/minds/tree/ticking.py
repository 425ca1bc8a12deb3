"""One tick of a tree: a walk down to leaves and back up, with no recursion.

A node's place in its work is told by its children's statuses alone. `_enter` and `_resume` each return the
child to tick next or else, negated, the node's own status.
"""

from typing import Any

from animat.minds.tree.handle import TreeHandle
from animat.minds.tree.leaves import release_legs, tick_leaf
from animat.minds.tree.state import NodeOp, NodeRow, NodeStatus, TreeStage, with_trees
from animat.plugins import compiled, inlined

ROOT = NO_CHILD = 0


@inlined
def _running_child(me: TreeHandle, node: NodeRow) -> int:
    for child in range(node.first, node.stop):
        if me.status(child) >= NodeStatus.RUNNING:
            return child
    return NO_CHILD


@compiled
def _halt(me: TreeHandle, top: int) -> None:
    """Halt a running branch, from its leaves up."""
    at = top
    while True:
        node = me.node(at)
        child = _running_child(me, node)
        if child != NO_CHILD:
            at = child
            continue
        me.mark(at, NodeStatus.HALTED)
        if node.op == NodeOp.ON_HALT:
            me.call_aside(me.name(node, 0))
        else:
            release_legs(me, node)
        if at == top:
            return
        at = int(node.parent)


@compiled
def _reset(me: TreeHandle, first: int, stop: int) -> None:
    """Halt those of these siblings that run, and make the others idle."""
    for child in range(first, stop):
        if me.status(child) >= NodeStatus.RUNNING:
            _halt(me, child)
        else:
            me.mark(child, NodeStatus.IDLE)


@inlined
def _halt_others(me: TreeHandle, node: NodeRow, winner: int) -> None:
    for child in range(node.first, node.stop):
        if child != winner and me.status(child) >= NodeStatus.RUNNING:
            _halt(me, child)


@inlined
def passes(op: int) -> int:
    """The status of a child after which a sequence or a fallback goes on to the next."""
    return NodeStatus.SUCCESS + (op & 1)


@inlined
def _first_to_pass(me: TreeHandle, node: NodeRow) -> int:
    for child in range(node.first, node.stop):
        if me.status(child) != passes(node.op):
            return child
    return int(node.first)


@inlined
def _next_in_parallel(me: TreeHandle, node: NodeRow, start: int) -> int:
    successes = failures = 0
    for child in range(node.first, node.stop):
        status = me.status(child)
        if child >= start and status != NodeStatus.SUCCESS and status != NodeStatus.FAILURE:
            return child
        successes += status == NodeStatus.SUCCESS
        failures += status == NodeStatus.FAILURE
    needed = me.number(node, 0)
    has_failed = failures >= me.number(node, 1) or node.stop - node.first - failures < needed
    if not has_failed and successes < needed:
        return -NodeStatus.RUNNING
    _halt_others(me, node, NO_CHILD)
    return -NodeStatus.FAILURE if has_failed else -NodeStatus.SUCCESS


@inlined
def _draw(me: TreeHandle, node: NodeRow) -> int:
    """One of the children that have not failed, by weight."""
    chosen, total = -NodeStatus.FAILURE, 0.0
    for child in range(node.first, node.stop):
        if me.status(child) != NodeStatus.FAILURE:
            weight = me.number(me.node(child), 0) if me.node(child).op == NodeOp.SCORE else 1.0
            total += max(weight, 0.0)
            if weight > 0 and me.random() * total < weight:
                chosen = child
    return chosen


@inlined
def _score(me: TreeHandle, node: NodeRow) -> None:
    for child in range(node.first, node.stop):
        option = me.node(child)
        me.set_cell(option.cell, me.number(option, 0) * me.number(option, 1) + me.number(option, 2))
        if me.status(child) < NodeStatus.RUNNING:
            me.mark(child, NodeStatus.IDLE)


@inlined
def _best(me: TreeHandle, node: NodeRow) -> int:
    """Of the children that have not failed on this tick."""
    chosen, most = -NodeStatus.FAILURE, 0.0
    for child in range(node.first, node.stop):
        status, score = me.status(child), me.cell(me.node(child).cell)
        if status >= NodeStatus.RUNNING:
            score += me.number(node, 0)
        if status != NodeStatus.FAILURE and (chosen < 0 or score > most):
            chosen, most = child, score
    return chosen


@inlined
def _enter_decorator(me: TreeHandle, node: NodeRow, is_running: bool) -> int:
    op, child = node.op, int(node.first)
    if op == NodeOp.REPEAT or op == NodeOp.RETRY:
        if not is_running:
            me.set_cell(node.cell, 0.0)
        if me.number(node, 0) == 0:
            return -passes(op)
    elif op == NodeOp.TIMEOUT or op == NodeOp.DELAY:
        if not is_running:
            me.set_cell(node.cell, me.tick)
        if op == NodeOp.TIMEOUT and me.has_lasted(node) and me.duration(node) > 0:
            _reset(me, child, child + 1)
            return -NodeStatus.FAILURE
        if op == NodeOp.DELAY and not me.has_lasted(node):
            _reset(me, child, child + 1)
            return -NodeStatus.RUNNING
    elif op == NodeOp.COOLDOWN:
        if is_running:
            me.set_cell(node.cell, me.tick)
        elif me.cell(node.cell) > 0 and not me.has_lasted(node):
            me.mark(child, NodeStatus.IDLE)
            return -NodeStatus.FAILURE
    return child


@inlined
def _resume_decorator(me: TreeHandle, node: NodeRow, status: int) -> int:
    op = node.op
    if op == NodeOp.COOLDOWN and status != NodeStatus.FAILURE:
        me.set_cell(node.cell, me.tick)
    if status == NodeStatus.RUNNING or op > NodeOp.RETRY:
        return status
    if op == NodeOp.INVERT:
        return NodeStatus.SUCCESS + NodeStatus.FAILURE - status
    if op <= NodeOp.FORCE_FAILURE:
        return NodeStatus.SUCCESS if op == NodeOp.FORCE_SUCCESS else NodeStatus.FAILURE
    if status != passes(op):
        return status
    me.set_cell(node.cell, me.cell(node.cell) + 1)
    return status if 0 <= me.number(node, 0) <= me.cell(node.cell) else NodeStatus.RUNNING


@compiled
def _enter_choice(me: TreeHandle, node: NodeRow, is_running: bool) -> int:
    op = node.op
    if op == NodeOp.UTILITY:
        _score(me, node)
        return _best(me, node)
    if op == NodeOp.WHEN:
        return int(node.first)
    if not is_running:
        _reset(me, node.first, node.stop)
    if op == NodeOp.PARALLEL:
        return _next_in_parallel(me, node, node.first)
    child = _running_child(me, node)
    return child if child != NO_CHILD else _draw(me, node) if op == NodeOp.RANDOM else int(node.first)


@compiled
def _resume_choice(me: TreeHandle, node: NodeRow, child: int, status: int) -> int:
    op = node.op
    if op == NodeOp.PARALLEL:
        return _next_in_parallel(me, node, child + 1)
    if op == NodeOp.RANDOM or op == NodeOp.UTILITY:
        if status == NodeStatus.FAILURE:
            return _draw(me, node) if op == NodeOp.RANDOM else _best(me, node)
        _halt_others(me, node, child)
    elif child == node.first:
        branch = child + (1 if status == NodeStatus.SUCCESS else 2 if status == NodeStatus.FAILURE else 3)
        _reset(me, child + 1, min(branch, node.stop))
        _reset(me, branch + 1, node.stop)
        if branch < node.stop:
            return branch
    return -status


@inlined
def _enter(me: TreeHandle, node: NodeRow, before: int) -> int:
    op, is_running = node.op, before >= NodeStatus.RUNNING
    if op <= NodeOp.FALLBACK_WITH_MEMORY:
        resumes = op >= NodeOp.SEQUENCE_WITH_MEMORY or (is_running and op <= NodeOp.FALLBACK)
        return _first_to_pass(me, node) if resumes else int(node.first)
    if op < NodeOp.INVERT:
        return _enter_choice(me, node, is_running)
    return _enter_decorator(me, node, is_running)


@inlined
def _resume(me: TreeHandle, node: NodeRow, child: int, status: int) -> int:
    op = node.op
    if op <= NodeOp.FALLBACK_WITH_MEMORY:
        if child + 1 < node.stop:
            if status == passes(op):
                return child + 1
            if me.status(child + 1) != NodeStatus.IDLE:  # or the rest are idle too
                _reset(me, child + 1, node.stop)
        return -status
    if op < NodeOp.INVERT:
        return _resume_choice(me, node, child, status)
    return -_resume_decorator(me, node, status)


@compiled
def _begin(me: TreeHandle) -> None:
    s = me._s
    if s.tree_stage[me._slot] == TreeStage.NEW:
        for cell in range(s.tree_cells.shape[1]):
            me.set_cell(cell, s.tree_starts[me.kind, cell])
    elif me.busy:
        me.stop()
    s.tree_stage[me._slot] = TreeStage.TICKING


@inlined
def tick_tree(agent: Any) -> None:
    s, row = with_trees(agent._s), agent._row
    me = TreeHandle(s, row, agent._worker, agent._symbols, int(s.tree[row]), int(s.tree_root[s.kind[row]]))
    if s.tree_stage[me._slot] != TreeStage.TICKING:
        _begin(me)
    at = ROOT
    while True:
        node, before = me.node(at), me.status(at)
        me.mark(at, NodeStatus.RUNNING)
        step = -tick_leaf(me, node, before) if node.op >= NodeOp.CHECK else _enter(me, node, before)
        while step < 0:
            me.mark(at, -step)
            if at == ROOT:
                return
            child, at = at, int(node.parent)
            node = me.node(at)
            step = _resume(me, node, child, min(-step, NodeStatus.RUNNING))
        at = step
