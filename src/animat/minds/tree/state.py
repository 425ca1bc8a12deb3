"""The tables that describe a world's trees, and what each creature keeps."""

import numpy as np

from animat.plugins import (
    Code,
    ComponentTable,
    IndexedState,
    Record,
    Role,
    Verb,
    column,
    field,
    inlined,
    records,
    scalar,
)


class NodeStatus(Code):
    """A leaf that awaits the end of an action has RUNNING plus that action's `Verb`."""

    IDLE = 0
    SUCCESS = 1
    FAILURE = 2
    HALTED = 3
    RUNNING = 4


class NodeOp(Code):
    """Composites, decorators, conditions, actions. `passes` needs sequences and REPEAT to be even."""

    SEQUENCE = 0
    FALLBACK = 1
    REACTIVE_SEQUENCE = 2
    REACTIVE_FALLBACK = 3
    SEQUENCE_WITH_MEMORY = 4
    FALLBACK_WITH_MEMORY = 5
    PARALLEL = 6
    RANDOM = 7
    UTILITY = 8
    WHEN = 9
    IF_THEN_ELSE = 10

    INVERT = 11
    FORCE_SUCCESS = 12
    FORCE_FAILURE = 13
    REPEAT = 14
    RETRY = 15
    TIMEOUT = 16
    DELAY = 17
    COOLDOWN = 18
    ON_HALT = 19
    SCORE = 20
    SUBTREE = 21

    CHECK = 22
    SEE = 23
    NEAR = 24
    HEAR = 25
    SMELL = 26
    HOLDING = 27
    CHANCE = 28
    TIME = 29

    FUNCTION = 30
    GO_TO = 31
    FOLLOW = 32
    FLEE = 33
    MOVE = 34
    FACE = 35
    STOP = 36
    WAIT = 37
    EAT = 38
    PICK_UP = 39
    PUT_DOWN = 40
    GIVE = 41
    INTERACTION = 42
    ACTION = 43
    EMIT = 44
    SIGNAL = 45
    SPAWN = 46
    REPRODUCE = 47
    DIE = 48
    SET = 49
    ADD = 50
    CLEAR = 51
    SUCCEED = 52
    FAIL = 53
    IDLE = 54
    MIND = 55


class PortSource(Code):
    """Where a port's value comes from."""

    NOTHING = 0
    CONSTANT = 1
    ENTRY = 2
    TRAIT = 3
    NEED = 4
    GLOBAL = 5
    LAYER = 6
    FUNCTION = 7
    NEAREST = 8
    HELD = 9
    NAME = 10  # the value is `index` itself
    OUTPUT = 11  # `index` is a cell to write


class ValueType(Code):
    """A vector on the blackboard has a fourth cell, which says whether it is set."""

    NUMBER = 0
    FLAG = 1
    ENTITY = 2
    VECTOR = 3


class Relation(Code):
    """As bits, how a value may stand to a bound."""

    BELOW = 1
    EQUAL = 2
    ABOVE = 4


class NodeRow(Record):
    """Nodes are numbered within their tree by breadth, so that siblings are adjacent and the root is 0."""

    op = field(np.int16, doc="a NodeOp")
    is_question = field(np.int16, doc="its function always returns a value, so None is false")
    parent = field(np.int32, doc="its parent")
    first = field(np.int16, doc="its first child")
    stop = field(np.int16, doc="the node after its last child")
    port = field(np.int32, doc="the row of its first port")
    ports = field(np.int32, doc="how many it has")
    cell = field(np.int32, doc="where it keeps a count, a tick or a score")
    callee = field(np.int32, doc="the function or the interaction that it calls")
    tag = field(np.uint32, doc="a number that is never 0, and outlasts edits to the tree")


class PortRow(Record):
    source = field(np.int16, doc="a PortSource")
    type = field(np.int16, doc="the ValueType that it gives")
    wanted = field(np.int16, doc="the ValueType that a function takes from it")
    relation = field(np.int16, doc="for a bound of `check`, the Relation bits that pass it")
    index = field(np.int64, doc="a cell, trait, need, layer, function or template, by the source")
    value = field(np.float64, 3, doc="a constant; for what `check` reads, see `_check`")


class Trees(IndexedState):
    TREES = ComponentTable("trees", "tree", "has_tree")
    trees = scalar(int, "how many slots are in use", Role.DERIVED)
    tree = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    has_tree = column(np.bool_, "templates", doc="its members have this mind", role=Role.MODEL)
    tree_root = column(np.int64, "templates", doc="the row of its tree's root", role=Role.MODEL)
    tree_nodes = records(NodeRow, "tree_nodes", doc="of one tree after another", role=Role.MODEL)
    tree_ports = records(PortRow, "tree_ports", doc="of one node after another", role=Role.MODEL)
    tree_starts = column(np.float64, "templates", "tree_cells", doc="how each cell starts", role=Role.MODEL)

    node_status = column(
        np.uint8, "trees", "tree_width", doc="a NodeStatus", below=NodeStatus.RUNNING + len(Verb)
    )
    tree_cells = column(np.float64, "trees", "tree_cells", doc="the blackboard, and the cells of nodes")
    tree_legs = column(np.uint32, "trees", doc="the tag of the leaf that last told the legs what to do")
    tree_stage = column(np.uint8, "trees", doc="a TreeStage", below=3)


class TreeStage(Code):
    NEW = 0
    TICKING = 1
    EDITED = 2  # the leaf whose action is under way is no longer in the tree


@inlined
def with_trees(s: Trees) -> Trees:
    """To compiled code, a handle's state has only the core columns."""
    return s
