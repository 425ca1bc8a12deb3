"""What the handle's actions do in each mode: `Deferred` records an intention, and `Immediate` acts."""

from typing import Any

from animat.behaviors.calls import call_live
from animat.behaviors.legs import intend_legs
from animat.behaviors.queue import enqueue
from animat.behaviors.turns import Turn, Turns
from animat.body.actions import IntentFlag, Verb
from animat.body.births import MOST_NEWCOMERS, bear, create_at
from animat.body.motion import AT_ANY_SPEED, ONTO_TILE, intended_step, tile_center
from animat.body.needs import change_need
from animat.body.stepping import die_now, face_now, hop_now, step_now
from animat.core.entities import NO_ROW, NOBODY, assign_slots
from animat.core.hints import rarely
from animat.core.jit import Callee, compiled, expose, inlined, kernel
from animat.core.structs import struct
from animat.core.tiered import tiered
from animat.core.vec import Vec, read
from animat.knowledge.beliefs import init_beliefs
from animat.knowledge.deeds import judge_need_change
from animat.space.bounds import confine, offset
from animat.space.lines import walkable
from animat.space.places import heading

MOST_FROM_A_RULE = 32768
TOO_MANY_NEWCOMERS = f"one turn may make {MOST_NEWCOMERS:,} newcomers, and a world rule {MOST_FROM_A_RULE:,}"
NOT_SPAWNABLE = 'write that template\'s name out, as in spawn("Orc"), since spawning it takes Python'


@struct
class Mode:
    _s: Turns
    _row: int
    _worker: int

    def move(self, step: Vec, how: int) -> None:
        raise NotImplementedError

    def change_need(self, need: int, amount: float) -> None:
        change_need(self._s, self._row, need, amount)

    def hop(self, center: Vec, is_open: bool) -> None:
        step = offset(self._s, read(self._s.position, self._row), center) if is_open else Vec()
        self.move(Vec(step.x, step.y), ONTO_TILE if is_open else NOBODY)

    @property
    def _center_underfoot(self) -> Vec:
        position = self._s.position
        return tile_center(self._s, Vec(float(position[self._row, 0]), float(position[self._row, 1])))

    def step_onto(self, x: int, y: int, exists: bool) -> None:
        s, row, there = self._s, self._row, Vec(x + 0.5, y + 0.5)
        if exists and not (there.x < s.width and there.y < s.height):  # the last tile is cut short
            rarely()
            there = confine(s, there)
        if not (-1 <= x - int(s.position[row, 0]) <= 1 and -1 <= y - int(s.position[row, 1]) <= 1):
            rarely()
            step = offset(s, self._center_underfoot, there)
            if abs(step.x) > 1 or abs(step.y) > 1:
                raise ValueError(
                    "step_to takes a tile next to the one underfoot; for others, use go_to or jump_to"
                )
        if exists and len(s.blocks):
            exists = walkable(s, self._center_underfoot, there, s.mobility[s.kind[row]])
        self.hop(there, exists)


@tiered
def _intend_step_to(s: Turns, row: int, x: int, y: int, exists: bool) -> None:
    Deferred(s, row, 0).step_onto(x, y, exists)


@tiered
def _step_to_now(s: Turns, row: int, x: int, y: int, exists: bool) -> None:
    Immediate(s, row, 0).step_onto(x, y, exists)


@tiered
def _intend_forward(s: Turns, row: int, distance: float) -> None:
    legs = Deferred(s, row, 0)
    facing, so_far = legs.heading, intended_step(s, row) if legs._is_moving else Vec()
    legs.move(so_far + facing * distance, AT_ANY_SPEED)
    legs.face(facing)


@struct
class Deferred(Mode):
    @property
    def heading(self) -> Vec:
        s, row = self._s, self._row
        if int(s.intent_flags[row]) & IntentFlag.FACE:
            return Vec(float(s.intent_heading[row, 0]), float(s.intent_heading[row, 1])).unit()
        return heading(s, row)

    @property
    def _is_moving(self) -> bool:
        s, row = self._s, self._row
        return bool(int(s.intent_flags[row]) & IntentFlag.LEGS and int(s.intent_verb[row]) == Verb.MOVE)

    def move(self, step: Vec, how: int) -> None:
        intend_legs(self._s, self._row, Verb.MOVE, step.x, step.y, step.z, how)

    def step_to(self, x: int, y: int, exists: bool) -> None:
        _intend_step_to(self._s, self._row, x, y, exists)

    def forward(self, distance: float) -> None:
        _intend_forward(self._s, self._row, distance)

    def face(self, way: Vec) -> None:
        if way.x or way.y:
            self._s.intent_flags[self._row] |= int(IntentFlag.FACE)
            self._s.intent_heading[self._row, 0], self._s.intent_heading[self._row, 1] = way.x, way.y

    def die(self) -> None:
        self._s.intent_flags[self._row] |= int(IntentFlag.DIE)

    def reproduce(self, me: Any) -> None:
        if self._s.litter[self._row] == MOST_NEWCOMERS:
            raise ValueError(TOO_MANY_NEWCOMERS)
        self._s.intent_flags[self._row] |= int(IntentFlag.BREED)
        self._s.litter[self._row] += 1

    def spawn(self, me: Any, kind: int) -> None:
        self.do(self._row, self._s.spawn_way, float(kind))

    def do(self, other: int, way: int, amount: float) -> None:
        has_stepped = self._is_moving and self._s.intent_target[self._row] != NOBODY
        enqueue(self._s, self._worker, self._row, other, way, amount, has_stepped)


@inlined
def _check_room(s: Turns) -> None:
    if s.entities - s.turn[0, Turn.ENTITIES] >= s.headroom:
        raise ValueError(TOO_MANY_NEWCOMERS)


@compiled
def _add_components(s: Turns, row: int) -> None:
    assign_slots(s, row)
    if s.knows[s.kind[row]]:
        init_beliefs(s, row)


@inlined
def _completed(s: Turns, row: int) -> int:
    if len(s.tables) and row != NO_ROW:
        _add_components(s, row)
    return row


@kernel
def reproduce_now(s: Turns, row: int) -> int:
    _check_room(s)
    return _completed(s, bear(s, row))


@kernel
def spawn_now(s: Turns, kind: int, x: float, y: float, z: float) -> int:
    _check_room(s)
    return _completed(s, create_at(s, kind, Vec(x, y, z)))


def spawn_at(s: Turns, kind: int, place: Vec) -> int:
    return spawn_now(s, kind, *place[:]) if s.can_spawn[kind] else s.spawn_by_plan(kind, place)


def _spawn_without_plan(s: Turns, kind: int, place: Vec) -> int:
    if not s.can_spawn[kind]:
        raise ValueError(NOT_SPAWNABLE)
    return spawn_now(s, kind, place.x, place.y, place.z)


_callee = Callee(_spawn_without_plan, inline=True)
expose(spawn_at, _callee.signature, _callee.lower)


@struct
class Immediate(Mode):
    @property
    def heading(self) -> Vec:
        s, row = self._s, self._row
        aim = Vec(float(s.aim[row, 0]), float(s.aim[row, 1])) if s.aim.shape[1] else Vec()
        return aim if aim else heading(s, row)

    def move(self, step: Vec, how: int) -> None:
        step_now(self._s, self._row, step.x, step.y, step.z, how)

    def step_to(self, x: int, y: int, exists: bool) -> None:
        _step_to_now(self._s, self._row, x, y, exists)

    def hop(self, center: Vec, is_open: bool) -> None:
        if is_open:
            hop_now(self._s, self._row, center.x, center.y)

    def forward(self, distance: float) -> None:
        facing = self.heading
        self.move(facing * distance, AT_ANY_SPEED)
        self.face(facing)

    def face(self, way: Vec) -> None:
        face_now(self._s, self._row, way.x, way.y)

    def change_need(self, need: int, amount: float) -> None:
        s: Any = self._s
        change_need(s, self._row, need, amount)
        judge_need_change(s, self._row, s.turn[0, Turn.ROW], need, amount)

    def die(self) -> None:
        die_now(self._s, self._row, self._s.turn[0, Turn.ROW])

    def reproduce(self, me: Any) -> Any:
        row = reproduce_now(self._s, self._row)
        return None if row == NO_ROW else me._at(row)

    def spawn(self, me: Any, kind: int) -> Any:
        row = spawn_at(self._s, kind, read(self._s.position, self._row))
        return None if row == NO_ROW else me._at(row)

    def do(self, other: int, way: int, amount: float) -> None:
        if self._s.alive[self._row] and self._s.alive[other]:
            call_live(self._s, way, self._row, other, amount)
