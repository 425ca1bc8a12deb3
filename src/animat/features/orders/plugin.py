"""Carries out orders. Each is checked in full before anything changes."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from animat.body.actions import IntentFlag, Reason, as_target, cancel, intend, intends
from animat.body.containers import carry, index_contents, transfer, why_not_fit
from animat.body.death import Cause, kill
from animat.body.steering import intend_push
from animat.core.columns import Array
from animat.core.entities import NO_ROW, NOBODY, find_rows
from animat.core.errors import AnimatError
from animat.core.rows import whole_rows
from animat.core.tiered import tiered
from animat.core.vec import Vec, write
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.numbers import touch_row
from animat.engine.state import State
from animat.features.exclusive.placing import keep_apart
from animat.features.orders.actions import ACTION_ORDERS, ActionOrder, Steer, Walk
from animat.features.players.plugin import Players
from animat.knowledge.beliefs import Subject, about_stimulus
from animat.knowledge.sources import Deed, hold_belief, look_afresh
from animat.model import commands as c
from animat.model.model import SELF
from animat.model.values import LARGEST
from animat.runtime.plugin import Plugin
from animat.space.bounds import confine
from animat.space.places import touch, touch_all, turn
from animat.space.walls import refuse_wall, refuse_walls


@tiered
def _kill_removed(s: State, row: int) -> None:
    kill(s, row, Cause.REMOVED, NOBODY)


@tiered
def _turn(s: State, row: int, x: float, y: float) -> None:
    turn(s, row, Vec(x, y))
    touch(s, row)


@tiered
def _push(s: State, row: int, x: float, y: float, z: float) -> None:
    intend_push(s, row, Vec(x, y, z))


@tiered
def _order_legs(s: State, row: int, verb: int, x: float, y: float, z: float, target: int) -> None:
    if not intends(s, row, verb, Vec(x, y, z), target):
        cancel(s, row, int(IntentFlag.LEGS))
    s.ordered[row] = False
    intend(s, row, verb, Vec(x, y, z), target)
    s.ordered[row] = True


class Orders(Plugin):
    name = "orders"
    always = True
    command_specs = ACTION_ORDERS | {"steer": Steer}

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._state, self._lookup, self._journal = engine.state, engine.lookup, engine.journal

    @cached_property
    def _players(self) -> Players:
        return Players.of(self.engine)

    def commands(self) -> Handlers:
        def order(handle: Callable[[int, Any], None]) -> Callable[[c.Order], None]:
            return lambda command: handle(self._lookup.living_row(command.who), command)

        return {
            c.Signal: self._signal,
            c.PlaceAll: self._place_all,
            c.Place: order(self._place),
            c.PutIn: order(self._put_in),
            c.Face: order(self._face),
            c.Remove: order(self._remove),
            c.Tell: order(self._tell),
            Steer: order(lambda row, command: _push(self._state, row, *command.steer)),
            ActionOrder: order(self._direct),
        }

    def _signal(self, command: c.Signal) -> None:
        data = {"signal": command.signal, "value": command.data}
        self._journal.add("signal", None, f"signals {command.signal}", data)

    def _place(self, row: int, command: c.Place) -> None:
        s, place = self._state, self._inside(command.place)
        refuse_wall(s, place, kind := s.kind.item(row))
        if s.exclusive[kind]:
            keep_apart(s, np.array([row]), positions := np.array([place[:]]))
            place = Vec(*positions[0])
        write(s.position, row, place)
        touch_row(s, row)
        self._take_out(row)

    def _face(self, row: int, command: c.Face) -> None:
        way = Vec(1).rotated(command.face)
        _turn(self._state, row, way.x, way.y)

    def _remove(self, row: int, command: c.Remove) -> None:
        self._players.release(row)
        _kill_removed(self._state, row)

    def _inside(self, place: Vec) -> Vec:
        if problem := self._lookup.model.scenario.world.outside(place):
            raise AnimatError(problem)
        return confine(self._state, place)

    def _take_out(self, rows: Array | int) -> None:
        """What has been placed is out of its container, and its own contents go with it."""
        s = self._state
        if s.holder.size:
            s.holder[rows] = NOBODY
            if s.capacity[s.kind[rows]].any():
                carry(s)

    def _put_in(self, row: int, command: c.PutIn) -> None:
        s, into, reason = self._state, self._lookup.living_row(command.put_in), Reason.FULL
        if s.capacity[s.kind[into]]:
            index_contents(s)
            reason = Reason(why_not_fit(s, row, into))
        if reason != Reason.NONE:
            causes = {Reason.FULL: "there is no room", Reason.NOT_PORTABLE: "its template has no bulk"}
            thing, container = (self._lookup.label(s.id[each]) for each in (row, into))
            raise AnimatError(
                f"{thing} can't go in {container}: {causes.get(reason, 'it would be inside itself')}"
            )
        transfer(s, row, into)
        carry(s)

    def _direct(self, row: int, command: ActionOrder) -> None:
        """Give the legs an order, which replaces any other and holds until it has its outcome."""
        s, action, place, target = self._state, command.action, Vec(), NOBODY
        verb, given = action.verb, getattr(command, action.type.name)
        if action.is_aimed:
            target = s.id.item(self._lookup.living_row(given))
        elif isinstance(command, Walk):
            place, target = self._inside(given), as_target(command.within)
        elif action.type.parameters:
            target = given
        _order_legs(s, row, verb, place.x, place.y, place.z, target)

    def _tell(self, row: int, command: c.Tell) -> None:
        s, lookup, model, tale = self._state, self._lookup, self._lookup.model, command.tell
        listener = lookup.label(s.id[row])
        if not s.knows[s.kind[row]]:
            raise AnimatError(f"{listener} has no mind that holds beliefs")
        if tale.about == SELF:
            about = Subject.SELF, NOBODY, model.templates[tale.of] if tale.of else s.kind[row]
        elif tale.about in model.stimuli:
            about = about_stimulus(s, model.stimuli[str(tale.about)])
        elif isinstance(tale.about, str) and (tale.about in model.templates or not lookup.knows(tale.about)):
            about = Subject.KIND, NOBODY, model.templates[tale.about]
        else:
            other = lookup.row(tale.about)
            about = Subject.INDIVIDUAL, s.id[other], s.kind[other]
        sources: Any = s
        claim = *about, model.qualities[tale.that]
        if hold_belief(sources, row, claim, tale.strength, tale.confidence, Deed.TOLD, NO_ROW):
            look_afresh(sources, row)
        elif s.belief_capacity[s.kind[row]] == s.innate_count[s.kind[row]]:
            raise AnimatError(f"{listener} has no room for a new belief; raise its mind's memory.lessons")

    def _place_all(self, command: c.PlaceAll) -> None:
        s, ids, rows, positions = self._state, command.ids, command.ids.copy(), command.positions
        find_rows(s, rows)
        for at in np.flatnonzero((rows < 0) | ~s.alive.take(rows))[:1]:
            self._lookup.living_row(int(ids[at]))
        for at in np.flatnonzero(~(np.abs(positions) <= LARGEST))[:1] // 3:
            raise AnimatError(
                f"the position of {self._lookup.label(int(ids[at]))} has NaN or an enormous number"
            )
        for along, extent in ((positions[:, 0], s.width), (positions[:, 1], s.height)):
            outside = np.flatnonzero((along < 0) | (along >= extent))
            if len(outside) and not s.wraps:
                self._inside(Vec(*positions[outside[0]].tolist()))
            along[outside] = along[outside] % extent % extent  # as `confine` does
        refuse_walls(s, positions, s.kind[rows])
        keep_apart(s, rows, positions)
        whole_rows(s.position).put(rows, whole_rows(positions))
        s.last_change = s.tick
        touch_all(s, rows)
        self._take_out(rows)
