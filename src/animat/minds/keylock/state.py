"""What a key-lock creature keeps, and the tables that its design becomes."""

import numpy as np

from animat.behaviors.turns import Turns
from animat.core.columns import Record, Role, column, field, records, scalar
from animat.core.entities import ComponentTable
from animat.core.jit import Code

NONE = -1
# How a shut lock's score is stored, since saved numbers are finite.
SHUT = -(2.0**127)


class Op(Code):
    """What a node does. Those from TEST to SIGNAL leave compiled code; sensors and actions follow."""

    END = 0
    CHOOSE = 1
    REPEAT = 2
    STEP = 3
    GOAL = 4
    TEST = 5
    CALL = 6
    SPAWN = 7
    SIGNAL = 8
    RELAY = 9
    INPUT = 10
    TIME = 11
    TILE = 12
    NEED = 13
    TRAIT = 14
    CHANCE = 15
    SIGHT = 16
    HEARING = 17
    SMELL = 18
    MOVE = 19
    GO_TO = 20
    FOLLOW = 21
    FLEE = 22
    EAT = 23
    WAIT = 24
    EMIT = 25
    GIVE = 26
    COPY = 27
    SWAP = 28


class Progress(Code):
    NONE = 0
    RUNNING = 1
    DONE = 2
    FAILED = 3
    LOCKED = 4


class Effect(Code):
    """What came of an executable on the last turn. From STEP on, that also depends on the body."""

    NONE = 0  # it did not fire
    FIRED = 1
    FAILED = 2
    NOTHING = 3
    OVERRULED = 4
    STEP = 5
    LEGS = 6
    MOUTH = 7


class Refusal(Code):
    """Why a trade did not happen."""

    NONE = 0
    DEAD = 1
    NO_USE = 2
    FULL = 3
    NOT_HELD = 4
    NOTHING_BACK = 5


class BuiltInField(Code):
    """The payload fields that built-ins fill and read. A scenario's own follow these."""

    WHO = 0
    X = 1
    Y = 2
    DISTANCE = 3
    VALUE = 4
    OBJECT = 5  # the ticket of a Python object


class Node(Record):
    """One instruction of a design. Each pair is a range in another table."""

    op = field(np.int32, doc="an Op")
    after = field(np.uint32, doc="the node that follows it")
    rival = field(np.uint32, doc="the next of the same choice or step, or a goal's next step; or 0")
    first = field(np.int32, doc="the first of its choices, steps or members; where a cycle starts")
    start = field(np.int32, doc="where a step starts")
    gated = field(np.bool_, doc="its locks are judged on reaching it")
    plain = field(np.bool_, doc="no key that it makes has a payload")
    gauges = field(np.bool_, doc="it is a sensor of a number, which only makes one key with no payload")
    slot = field(np.uint32, doc="that key's")
    lasts = field(np.uint32, doc="likewise")
    attraction = field(np.float64, doc="likewise")
    mark = field(np.int32, doc="the cell of its Progress as a goal's member, or NONE")
    effect = field(np.int32, doc="its place in `key_effects`, or NONE")
    once = field(np.int32, doc="in a cycle: the cell of the turn on which it last fired, or NONE")
    cells = field(np.int32, 2, doc="its own cells, with those of its members")
    locks = field(np.uint32, 2, doc="in `lock_table`")
    makes = field(np.int32, 2, doc="in `node_items`")
    takes = field(np.int32, 2, doc="likewise")
    fails = field(np.int32, 2, doc="likewise")
    payload = field(np.int32, 2, doc="likewise, with fields for keys")
    steer = field(np.int32, 2, doc="likewise")
    key = field(np.int32, doc="the key that it acts on, or NONE")
    partner = field(np.int32, doc="the key that says whom it trades with, or NONE")
    subject = field(np.int64, doc="a need, trait, template, stimulus, callee, partner's id or step's goal")
    numbers = field(np.float64, 3, doc="its settings")


class NodeItem(Record):
    number = field(np.int32, doc="a key or a field")
    values = field(np.float64, 2, doc="a field's value, or a direction")


class LockRow(Record):
    attraction = field(np.float64, doc="its own")
    bare = field(np.bool_, doc="like most, it just needs some keys: steady, untested and one of a name")
    terms = field(np.uint32, 2, doc="in `lock_terms`")
    score = field(np.uint32, doc="its place in `lock_scores`")


class Bracket(Code):
    OPEN_ALL = -1
    OPEN_ANY = -2
    CLOSE = -3


class Term(Record):
    """A condition is a run of keys and brackets."""

    key = field(np.int32, doc="a key, or a Bracket")
    slot = field(np.uint32, doc="the first slot of that key")
    negated = field(np.bool_, doc="it stands under `not`")
    wanted = field(np.bool_, doc="it stands under an even number of them")
    optional = field(np.bool_, doc="it is one of an `any`")
    checks = field(np.int32, 2, doc="in `lock_checks`")


class Operand(Code):
    FIELD = 0
    ATTRACTION = 1
    AGE = 2
    TEST_RESULT = 3


class Check(Record):
    source = field(np.int32, doc="a Source")
    at = field(np.int32, doc="the field, or the first cell of a test's results")
    passes = field(np.int32, doc="bits for below, equal and above")
    value = field(np.float64, doc="what it is compared with")


class Ring(Record):
    """Where one template keeps the keys of one name, and what they are like."""

    first = field(np.int32, doc="its first slot")
    holds = field(np.int32, doc="how many slots; 0 if it has no use for the key")
    cell = field(np.int32, doc="the first cell of their payloads")
    width = field(np.int32, doc="the cells of each")
    steady = field(np.bool_, doc="its attraction neither changes nor has limits")
    lasts = field(np.int64, doc="in ticks, or FOREVER")
    attraction = field(np.float64, doc="when new")
    grows = field(np.float64, doc="added each tick")
    fades = field(np.float64, doc="the rate of exponential decay")
    least = field(np.float64, doc="a limit")
    most = field(np.float64, doc="a limit")


class DesignEntry(Record):
    entry = field(np.int32, doc="its first node")
    outbox = field(np.int32, 2, doc="the cells of the trades that it has asked for")


class LastChoice(Record):
    turns = field(np.uint32, doc="how many times it has thought")
    chosen = field(np.int16, doc="the node that won the last choice, or 0", below="key_nodes")
    owner = field(np.int16, 2, doc="for each Limb, the node whose action it carries, or 0")
    refusal = field(np.uint8, doc="why its last trade was refused", below=len(Refusal))


class Cursor(Record):
    node = field(np.int16, doc="where it waits for a function, or 0")
    awaited = field(np.int16, doc="that function's number plus 1, until it has returned")
    claimant = field(np.int16, 2, doc="for each Limb, the node that last wanted it this turn")
    progress = field(np.uint8, doc="what the function reported")
    intent_flags = field(np.uint8, doc="the limbs that were wanted before the function ran")
    ordered = field(np.bool_, doc="they were under an order then")
    verb = field(np.uint8, doc="what the legs were to do then")
    place = field(np.float64, 3, doc="likewise")
    target = field(np.int64, doc="likewise")
    step = field(np.float64, 3, doc="the sum of this turn's steps, until it has been taken")
    stirred = field(np.bool_, doc="something fired on this pass through a cycle")


class KeyLocks(Turns):
    """`m` is a creature's slot in the table of neurons."""

    NEURONS = ComponentTable("neurons", "neuron", "has_neuron")
    neurons = scalar(int, "how many slots are in use", Role.DERIVED)
    neuron = column(np.int32, "entities", doc="its slot, or NO_ROW", role=Role.DERIVED)
    has_neuron = column(np.bool_, "templates", doc="its members have this mind", role=Role.MODEL)
    narrator_id = scalar(int, "who receives what is shared, or NOBODY", Role.MODEL)
    keys_judged = scalar(int, "the last tick on which key-lock minds thought")
    tickets_issued = scalar(int, "how many Python payloads the host has added")

    key_layouts = records(DesignEntry, "key_templates", doc="each template's design", role=Role.MODEL)
    key_rings = records(Ring, "key_templates", "key_names", doc="its keys", role=Role.MODEL)
    key_fields = column(np.int32, "key_names", "key_width", doc="the field in each cell", role=Role.MODEL)
    key_places = column(
        np.int32, "key_names", "field_names", doc="each field's cell, or NONE", role=Role.MODEL
    )
    key_nodes = records(Node, "key_nodes", doc="all designs; node 0 ends each", role=Role.MODEL)
    node_items = records(NodeItem, "node_items", doc="what nodes list", role=Role.MODEL)
    lock_table = records(LockRow, "lock_table", doc="the locks of all nodes", role=Role.MODEL)
    lock_terms = records(Term, "lock_terms", doc="their conditions", role=Role.MODEL)
    lock_checks = records(Check, "lock_checks", doc="their tests on payloads", role=Role.MODEL)

    key_made = column(np.int64, "neurons", "key_slots", doc="the tick on which the key was made")
    key_life = column(np.uint32, "neurons", "key_slots", doc="for how many ticks from then it is held")
    key_attraction = column(np.float64, "neurons", "key_slots", doc="when it was new")
    key_cells = column(np.float64, "neurons", "key_cells", doc="payloads, inputs, goals and trades")
    lock_scores = column(np.float32, "neurons", "lock_scores", doc="each lock as last judged, or SHUT")
    key_effects = column(np.uint8, "neurons", "key_effects", doc="each an Effect", below=len(Effect))
    wills = records(LastChoice, "neurons", doc="what it is doing")

    key_cursors = records(Cursor, "neurons", doc="its turn so far", role=Role.DERIVED)
    key_draft = column(np.float64, "workers", "draft_cells", doc="a payload, by field", role=Role.DERIVED)
    lock_stack = column(np.float64, "workers", "lock_depth", doc="the open brackets", role=Role.DERIVED)
    key_calls = column(np.bool_, "workers", "key_callees", doc="the functions awaited", role=Role.DERIVED)
    field_layer = column(np.int32, "field_names", doc="the tile layer of that name", role=Role.DERIVED)
    field_words = column(
        np.float64, "field_names", "field_words", doc="the word for each category of it", role=Role.DERIVED
    )
