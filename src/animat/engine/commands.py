"""Applies each kind of command. A command is checked in full before anything changes."""

from dataclasses import dataclass

import numpy as np

from animat.body.actions import Reason, Verb, Wish, cancel, intend, intends
from animat.body.containers import carry, misfit, take_stock, transfer
from animat.body.death import Cause, kill
from animat.core.columns import Array
from animat.core.entities import NOBODY, find_rows
from animat.core.errors import AnimatError
from animat.core.rows import whole_rows
from animat.core.vec import Vec, write
from animat.engine.atmosphere import Stimulate
from animat.engine.ground import Ground, SetLayers, refuse_walls
from animat.engine.journal import Journal
from animat.engine.life.cycle import LifeCycle
from animat.engine.players import IntendAll
from animat.engine.state import State
from animat.knowledge.beliefs import NO_BELIEF, Origin, Subject, about_stimulus, hold
from animat.minds.external.mind import External
from animat.model import commands as c
from animat.model.model import SELF
from animat.model.roster import Roster
from animat.model.values import LARGEST, Spec
from animat.space.bounds import JUST_UNDER, confine
from animat.space.places import touch, turn


@dataclass(frozen=True)
class PlaceAll:
    """`ids` is (n,) int64, and `positions` is (n, 3) float64."""

    ids: Array
    positions: Array


Command = Spec | IntendAll | PlaceAll | SetLayers | Stimulate


class Executor:
    def __init__(
        self,
        state: State,
        roster: Roster,
        life: LifeCycle,
        journal: Journal,
        ground: Ground,
        external: External,
    ) -> None:
        self._ground, self._external = ground, external
        self._state, self._roster, self._life, self._journal = state, roster, life, journal

    def apply(self, command: Command) -> None:
        match command:
            case c.Spawn() | c.Set() | c.Initialize() | c.Answer():
                self._life.apply(command)
            case c.Signal():
                self._journal.add(
                    "signal",
                    None,
                    f"signals {command.signal}",
                    {"signal": command.signal, "value": command.data},
                )
            case PlaceAll():
                self._place_all(command.ids, command.positions)
            case SetLayers():
                self._ground.change(command.layers)
            case c.SetTile():
                self._ground.change(command.to, command.set_tile[:2])
            case c.Order():
                self._order(self._roster.living_row(command.who), command)
        self._journal.collect()

    def _order(self, row: int, command: c.Order) -> None:
        s, roster = self._state, self._roster
        match command:
            case c.Place():
                refuse_walls(s, np.array([self._inside(command.place)[:]]))
                write(s.position, row, self._inside(command.place))
                touch(s, row)
                self._carry_off(np.array([row]))
            case c.PutIn():
                self._put_in(row, roster.living_row(command.put_in))
            case c.Face():
                turn(s, row, Vec(1).rotated(command.face))
                touch(s, row)
            case c.GoTo():
                self._direct(row, Verb.GO_TO, self._inside(command.go_to), NOBODY)
            case c.Follow():
                self._direct(row, Verb.FOLLOW, Vec(), s.id[roster.living_row(command.follow)])
            case c.Eat():
                self._direct(row, Verb.EAT, Vec(), s.id[roster.living_row(command.eat)])
            case c.Wait():
                self._direct(row, Verb.WAIT, Vec(), command.wait)
            case c.Stop():
                self._direct(row, Verb.STOP, Vec(), NOBODY)
            case c.Remove():
                self._external.release(row)
                kill(s, row, Cause.REMOVED, NOBODY)
            case c.Tell():
                self._tell(row, command.tell)

    def _inside(self, place: Vec) -> Vec:
        if problem := self._roster.model.scenario.world.outside(place):
            raise AnimatError(problem)
        return confine(self._state, place)

    def _carry_off(self, rows: Array) -> None:
        """What has been placed is out of its container, and its own contents go with it."""
        s = self._state
        if s.holder.size:
            s.holder[rows] = NOBODY
            if s.capacity[s.kind[rows]].any():
                carry(s)

    def _put_in(self, row: int, into: int) -> None:
        s, reason = self._state, Reason.FULL
        if s.capacity[s.kind[into]]:
            take_stock(s)
            reason = Reason(misfit(s, row, into))
        if reason != Reason.NONE:
            causes = {Reason.FULL: "there is no room", Reason.NOT_PORTABLE: "its template has no bulk"}
            thing, container = (self._roster.label(s.id[each]) for each in (row, into))
            raise AnimatError(
                f"{thing} can't go in {container}: {causes.get(reason, 'it would be inside itself')}"
            )
        transfer(s, row, into)
        carry(s)

    def _direct(self, row: int, verb: Verb, place: Vec, target: int) -> None:
        """Give the legs an order, which replaces any other and holds until it has its outcome."""
        s = self._state
        if not intends(s, row, verb, place, target):
            cancel(s, row, Wish.LEGS.value)
        s.ordered[row] = False
        intend(s, row, verb, place, target)
        s.ordered[row] = True

    def _tell(self, row: int, tale: c.Tale) -> None:
        s, roster, model = self._state, self._roster, self._roster.model
        listener = roster.label(s.id[row])
        if not s.knows[s.kind[row]]:
            raise AnimatError(f"{listener} has no mind that holds beliefs")
        if tale.about == SELF:
            about = Subject.SELF, NOBODY, model.templates[tale.of] if tale.of else s.kind[row]
        elif tale.about in model.stimuli:
            about = about_stimulus(s, model.stimuli[str(tale.about)])
        elif isinstance(tale.about, str) and (tale.about in model.templates or not roster.knows(tale.about)):
            about = Subject.KIND, NOBODY, model.templates[tale.about]
        else:
            other = roster.row(tale.about)
            about = Subject.INDIVIDUAL, s.id[other], s.kind[other]
        at = hold(s, row, *about, model.qualities[tale.that], Origin.TOLD)
        if at == NO_BELIEF:
            raise AnimatError(f"{listener} has no room for a new belief; raise its mind's memory.lessons")
        belief = s.beliefs[s.knower[row], at]
        belief.strength, belief.confidence, belief.origin = tale.strength, tale.confidence, Origin.TOLD
        # What it already sees or smells may mean something else now, so it must notice it all afresh.
        s.percept_count[s.knower[row]], s.alert[row] = 0, True
        if s.has_organs[s.kind[row]]:
            s.organs[s.senser[row]].sensed &= s.hears[s.kind[row]]
        touch(s, row)

    def _place_all(self, ids: Array, positions: Array) -> None:
        s, rows = self._state, ids.copy()
        find_rows(s, rows)
        for at in np.flatnonzero((rows < 0) | ~s.alive.take(rows))[:1]:
            self._roster.living_row(int(ids[at]))
        for at in np.flatnonzero(~(np.abs(positions) <= LARGEST))[:1] // 3:
            raise AnimatError(
                f"the position of {self._roster.label(int(ids[at]))} has NaN or an enormous number"
            )
        for along, extent in ((positions[:, 0], s.width), (positions[:, 1], s.height)):
            outside = np.flatnonzero((along < 0) | (along >= extent))
            if len(outside) and not s.wraps:
                self._inside(Vec(*positions[outside[0]].tolist()))
            along[outside] = np.minimum(along[outside] % extent, extent * JUST_UNDER)
        refuse_walls(s, positions)
        whole_rows(s.position).put(rows, whole_rows(positions))
        s.changed[rows], s.last_change, s.stale[:] = s.tick, s.tick, True
        self._carry_off(rows)
