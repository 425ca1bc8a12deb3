"""One creature's turn: a walk along its design's nodes, which pauses wherever a function must be called."""

import numpy as np

from animat.behaviors.turns import should_think
from animat.body.actions import IntentFlag
from animat.core.jit import Code, compiled, inlined, kernel
from animat.core.vec import Vec
from animat.minds.keylock.actions import act
from animat.minds.keylock.keys import KeyHolder, clear, copy_to_draft, draft, drop, holder, make, ring_of
from animat.minds.keylock.limbs import (
    note_effect,
    release_limbs,
    restore_limbs,
    set_limbs_aside,
    set_steps,
    take_limbs_back,
)
from animat.minds.keylock.locks import best, opener, score
from animat.minds.keylock.sensors import gauge, sense
from animat.minds.keylock.state import NONE, Effect, KeyLocks, Node, Op, Progress

TURNS = (1 << 32) - 1
# As what a goal has WAITED: its locks shut, so it is to start over.
CALLED_OFF = -1


class GoalCell(Code):
    ENDING = 0  # the Progress of its last attempt
    TURN = 1  # on which it last fired
    STEP = 2
    WAITED = 3


class GoalSetting(Code):
    PATIENCE = 0
    RESTARTS_IF_OUTBID = 1
    RESTARTS_IF_LOCKED = 2


@inlined
def _note_locked(me: KeyHolder, node: Node) -> None:
    if node.op == Op.GOAL and node.numbers[GoalSetting.RESTARTS_IF_LOCKED]:
        me.s.key_cells[me.m, node.cells[0] + GoalCell.WAITED] = CALLED_OFF


@compiled
def _choose(me: KeyHolder, node: Node) -> int:
    will, chosen, most, at = me.s.wills[me.m], 0, -np.inf, int(node.first)
    while at:
        value = score(me, me.s.key_nodes[at])
        if value == -np.inf:
            _note_locked(me, me.s.key_nodes[at])
        wins = (value > most) | (value == most) & (at == will.chosen) & (value > -np.inf)
        chosen, most = at if wins else chosen, max(most, value)
        at = int(me.s.key_nodes[at].rival)
    will.chosen = chosen
    return chosen


@compiled
def _prepare_payload(me: KeyHolder, node: Node, sensed: bool) -> None:
    if not sensed:
        clear(draft(me).cells)
        copy = NONE if node.key == NONE else opener(me, node, node.key)
        if copy != NONE:
            copy_to_draft(me, node.key, copy)
    for at in range(node.payload[0], node.payload[1]):
        draft(me).cells[me.s.node_items[at].number] = me.s.node_items[at].values[0]


@compiled
def _take(me: KeyHolder, node: Node) -> None:
    for at in range(node.takes[0], node.takes[1]):
        key = me.s.node_items[at].number
        copy = opener(me, node, key)
        if copy != NONE:
            drop(me, ring_of(me, key), copy)


@inlined
def _conclude(me: KeyHolder, node: Node, progress: int) -> int:
    """Note how a firing went, take and make keys accordingly, and return the next node."""
    if node.mark != NONE:
        me.s.key_cells[me.m, node.mark] = progress
    if progress == Progress.FAILED:
        note_effect(me, node, Effect.FAILED)
    elif node.effect != NONE and me.s.key_effects[me.m, node.effect] == Effect.NONE:
        is_blank = progress == Progress.RUNNING and Op.INPUT <= node.op <= Op.SMELL
        note_effect(me, node, Effect.NOTHING if is_blank else Effect.FIRED)
    if progress == Progress.DONE or progress == Progress.FAILED:
        if not node.plain:
            _prepare_payload(me, node, Op.INPUT <= node.op <= Op.SMELL)
        if progress == Progress.DONE and node.takes[0] < node.takes[1]:
            _take(me, node)
        made = node.makes if progress == Progress.DONE else node.fails
        # A function makes its keys for itself.
        for at in range(made[0], made[0] if node.op == Op.CALL and progress == Progress.DONE else made[1]):
            make(me, me.s.node_items[at].number)
    return int(node.after)


@compiled
def _enter_goal(me: KeyHolder, goal: Node) -> int:
    """A goal that missed a turn was interrupted, and goes on or starts over as its settings say."""
    s, turn = me.s, me.s.wills[me.m].turns
    cells = s.key_cells[me.m, goal.cells[0] : goal.cells[1]]
    missed = cells[GoalCell.TURN] != (int(turn) - 1) & TURNS
    restarts = goal.numbers[GoalSetting.RESTARTS_IF_OUTBID] or cells[GoalCell.WAITED] == CALLED_OFF
    if cells[GoalCell.ENDING] != Progress.RUNNING or (missed and restarts):
        clear(cells)
    cells[GoalCell.ENDING], cells[GoalCell.TURN] = Progress.RUNNING, turn
    step, number = s.key_nodes[goal.first], 0
    while number < cells[GoalCell.STEP] and step.rival:
        step, number = s.key_nodes[step.rival], number + 1
    return int(step.start)


@compiled
def _end_step(me: KeyHolder, step: Node) -> int:
    """The Progress of the goal, now that the members of its present step have had their turn."""
    s, goal, at = me.s, me.s.key_nodes[step.subject], int(step.first)
    cells = s.key_cells[me.m, goal.cells[0] : goal.cells[1]]
    members = done = failed = running = 0
    while at:
        mark = s.key_cells[me.m, s.key_nodes[at].mark]
        members += 1
        done += mark == Progress.DONE
        failed += mark == Progress.FAILED
        running += mark == Progress.RUNNING
        at = int(s.key_nodes[at].rival)
    needed = members if step.numbers[0] else 1
    cells[GoalCell.WAITED] = 0 if running or done >= needed else cells[GoalCell.WAITED] + 1
    if done >= needed and step.rival:
        cells[GoalCell.STEP] += 1
    elif done >= needed:
        cells[GoalCell.ENDING] = Progress.DONE
    elif members - failed < needed or cells[GoalCell.WAITED] > goal.numbers[GoalSetting.PATIENCE]:
        cells[GoalCell.ENDING] = Progress.FAILED
    return int(cells[GoalCell.ENDING])


@inlined
def _may_fire(me: KeyHolder, node: Node) -> bool:
    s = me.s
    if node.mark != NONE and Progress.DONE <= s.key_cells[me.m, node.mark] <= Progress.FAILED:
        return False
    if node.once != NONE and s.key_cells[me.m, node.once] == s.wills[me.m].turns:
        return False
    if score(me, node) == -np.inf:
        _note_locked(me, node)
        if node.mark != NONE:
            s.key_cells[me.m, node.mark] = Progress.LOCKED
        return False
    if node.once != NONE:
        s.key_cells[me.m, node.once], s.key_cursors[me.m].stirred = s.wills[me.m].turns, True
    return True


@compiled
def _pause(me: KeyHolder, node: Node, at: int) -> None:
    s, cursor = me.s, me.s.key_cursors[me.m]
    cursor.node, cursor.awaited, cursor.progress = at, node.subject + 1, int(node.numbers[0])
    set_limbs_aside(me)
    s.key_calls[me.worker, node.subject] = True


@compiled
def _resume(me: KeyHolder) -> int:
    """The Progress that a function reported, or NONE if it raised an error."""
    s, cursor = me.s, me.s.key_cursors[me.m]
    if cursor.awaited:
        cursor.awaited = 0
        cursor.intent_flags &= IntentFlag.LEGS if cursor.ordered else 0
        restore_limbs(me)
        set_steps(cursor, Vec())
        note_effect(me, s.key_nodes[cursor.node], Effect.FAILED)
        return NONE
    take_limbs_back(me, int(cursor.node))
    return int(cursor.progress)


@inlined
def _walk(me: KeyHolder, at: int, progress: int) -> None:
    """`progress` is that of the node `at` if it has just been carried out, and otherwise NONE."""
    s, cursor = me.s, me.s.key_cursors[me.m]
    while at:
        node = s.key_nodes[at]
        if progress != NONE:
            pass
        elif node.gauges:
            at = gauge(me, at)
            continue
        elif node.gated and not _may_fire(me, node):
            at = int(node.after)
            continue
        elif node.op >= Op.MOVE:
            progress = act(me, node, at)
        elif node.op > Op.RELAY:
            if not node.plain:
                clear(draft(me).cells)
            progress = Progress.DONE if sense(me, node, at) else Progress.RUNNING
        elif node.op == Op.RELAY or (node.op == Op.TEST and best(me, node.key, 0, 0) == NONE):
            progress = Progress.DONE
        elif node.op >= Op.TEST:
            _pause(me, node, at)
            return
        elif node.op == Op.STEP:
            progress, node = _end_step(me, node), s.key_nodes[node.subject]
        else:
            if node.op == Op.CHOOSE:
                at = _choose(me, node)
            elif node.op == Op.GOAL:
                at = _enter_goal(me, node)
            else:
                at, cursor.stirred = int(node.first if cursor.stirred else node.after), False
            continue
        at, progress = _conclude(me, node, progress), NONE
    cursor.node = 0
    release_limbs(me)


@kernel
def advance(s: KeyLocks, job: int, resuming: bool, worker: int, start: int, stop: int) -> None:
    """Take each creature to the end of its turn, or to the next function that it must call."""
    for row in range(start, stop):
        if not s.has_neuron[s.kind[row]]:
            continue
        me = holder(s, row, worker, s.tick)
        cursor, at, progress = s.key_cursors[me.m], int(s.key_layouts[me.kind].entry), NONE
        if resuming:
            if not cursor.node:
                continue
            progress = _resume(me)
            at = 0 if progress == NONE else int(cursor.node)
        elif should_think(s, job, row):
            s.wills[me.m].turns = (int(s.wills[me.m].turns) + 1) & TURNS
            cursor.claimant[0], cursor.claimant[1], cursor.stirred = 0, 0, False
            for place in range(s.key_effects.shape[1]):
                s.key_effects[me.m, place] = Effect.NONE
        else:
            continue
        _walk(me, at, progress)
