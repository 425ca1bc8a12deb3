"""The external mind, which plays out the intentions that it is handed. It also serves those taken over."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from animat.behaviors.binding import Library
from animat.behaviors.mind import Duty, Mind
from animat.body.actions import (
    ALL_WISHES,
    Limb,
    Part,
    Reason,
    Status,
    Verb,
    Wish,
    cancel,
    conclude,
    flush,
    interrupt,
)
from animat.core.columns import Array
from animat.core.entities import NO_ROW, NOBODY, find_rows, living_row, row_of
from animat.core.errors import AnimatError
from animat.core.workers import Workers
from animat.engine.actions.table import Catalog
from animat.features.players.explanation import Controlled, describe
from animat.engine.actions.builtin import BUILT_IN, NEED_HANDS, ask_for_actions, propose
from animat.model.minds import ExternalMind
from animat.model.model import Model
from animat.model.roster import Roster
from animat.model.traits import Trait, trait

INTENDED = Wish.LEGS | Wish.BITE | Wish.FACE | Wish.HANDLE
# The body reports no outcome of these, since they take no time.
INSTANT = ("move", "step", "face", "stop", "emit")


class Step(NamedTuple):
    action: str
    values: list[float]


@dataclass
class Intention:
    steps: deque[Step] = field(default_factory=deque)
    begun: bool = False  # the first step is under way


class External:
    def __init__(self, library: Library, roster: Roster) -> None:
        self._library, self._state, self._roster = library, library.state, roster
        self.catalog = Catalog(library)
        self.plans: dict[int, Intention] = {}
        self._abandoned: dict[int, list[Step]] = {}
        self._released = 0, 0  # the tick and the number of dead when `release_the_dead` last looked
        self.configure(library.model)

    def configure(self, model: Model) -> None:
        minds = [spec.mind if isinstance(spec.mind, ExternalMind) else None for spec in model.specs]
        self._by_birth = np.array([mind is not None for mind in minds], np.bool_)
        self._stand_ins = [mind and mind.idle for mind in minds]

    # Who is controlled

    def is_taken(self, row: int) -> bool:
        return bool(self._state.taken[row].any())

    def controls(self, rows: Any) -> Any:
        s = self._state
        return self._by_birth[s.kind[rows]] | s.taken[rows].any(axis=-1)

    def awaits_intention(self, row: int) -> bool:
        """Whether it is a player's, with nothing to do and no stand-in to do it."""
        s = self._state
        if not (self.is_taken(row) or (self._by_birth[s.kind[row]] and not self._stand_ins[s.kind[row]])):
            return False
        return not (s.id[row] in self.plans or self._is_engaged(row))

    def _is_engaged(self, rows: Any) -> Any:
        s = self._state
        intends = s.arrays["attempt"]["intended"][rows].any(axis=-1)
        return intends | (s.wishes[rows] & INTENDED != 0) | (s.verb[rows] != Verb.NOTHING.value)

    # Taking intentions

    def submit(self, row: int, steps: list[Step]) -> None:
        """Replace a creature's intention. If it starts with the action under way, that goes on."""
        s, who = self._state, int(self._state.id[row])
        self._check_control(np.array([row]))
        for step in steps:
            self._check(step)
            self.catalog.check_able(step.action, s.kind[row : row + 1])
        old = self.plans.get(who)
        if old and steps and old.steps[0] == steps[0]:
            old.steps = deque(steps)
            return
        self.release(row)
        if steps:
            self.plans[who] = Intention(deque(steps))

    def submit_all(self, ids: Array, action: str, values: Array) -> None:
        s, rows, kind = self._state, ids.copy(), self.catalog[action]
        find_rows(s, rows)
        for who in ids[(rows == NO_ROW) | ~s.alive[rows]][:1]:
            self._roster.living_row(int(who))
        self._check_control(rows)
        kind.check(values, len(rows), self._roster)
        self.catalog.check_able(action, s.kind[rows])
        if kind.parameters and kind.parameters[0].type == "entity":
            rows, values = rows[values[:, 0] != NOBODY], values[values[:, 0] != NOBODY]
        for who in set(s.id[rows].tolist()) & {*self.plans, *self._abandoned} if self._remembers else ():
            self.release(living_row(s, who))
        self.catalog.propose(action, rows, np.ascontiguousarray(values))

    @property
    def _remembers(self) -> bool:
        return bool(self.plans or self._abandoned)

    @property
    def is_idle(self) -> bool:
        return not (self.plans or self._abandoned or self.catalog.custom)

    def release(self, row: int) -> None:
        """Interrupt all that a creature intends or is doing, but for an order."""
        s, who = self._state, int(self._state.id[row])
        plan = self.plans.pop(who, None)
        self._abandoned.pop(who, None)
        if plan and (not plan.begun or plan.steps[0].action in INSTANT):
            self.catalog.interrupt_unstarted(row, *plan.steps[0])
        self.catalog.cancel_attempt(row)
        cancel(s, row, ALL_WISHES ^ Wish.LEGS.value if s.ordered[row] else ALL_WISHES)
        if not s.ordered[row]:
            interrupt(s, row)

    def _check(self, step: Step) -> None:
        self.catalog[step.action].check(np.array([step.values], np.float64), 1, self._roster)

    def _check_control(self, rows: Array) -> None:
        for row in rows[~self.controls(rows)][:1]:
            name = self._roster.label(self._state.id[row])
            raise AnimatError(f"{name} takes no intentions: take it over first, or give it the mind external")

    # In a tick

    @property
    def looks(self) -> bool:
        return any(map(self._library.looks, self.catalog.custom.values()))

    def prepare(self) -> None:
        if self._by_birth.any():
            propose.prepare(self._state)
        if self.catalog.custom:
            ask_for_actions.prepare(self._state)

    def learn(self, workers: Workers) -> None:
        """Call back the stand-ins of those who have finished."""
        s = self._state
        if any(self._stand_ins):
            rows = np.flatnonzero(s.occupied[: s.entities] & self._by_birth[s.kind[: s.entities]])
            s.occupied[rows] = self._is_engaged(rows)

    def think(self, job: int, workers: Workers) -> list[AnimatError]:
        """Those taken over are in no job of this mind's, so `begin` serves all alike."""
        return []

    def _acting(self, phase: int) -> Iterator[tuple[int, int, Intention]]:
        s = self._state
        for who in [int(s.id[s.solo - 1])] if s.solo else sorted(self.plans):
            if who in self.plans and (row := living_row(s, who)) != NO_ROW:
                if s.part[phase, s.kind[row]] == Part.LAST:
                    yield who, row, self.plans[who]

    def begin(self, phase: int) -> None:
        """Before minds think: start the next action of each plan, once any order has been carried out."""
        s = self._state
        for who, row, plan in self._acting(phase):
            if plan.begun and s.ordered[row]:
                self._abandon(who)
            elif not plan.begun and not s.ordered[row]:
                action, values = plan.steps[0]
                self.catalog.propose(action, np.array([row], np.int64), np.array([values], np.float64))
                plan.begun = True
        if self.catalog.custom:
            self.catalog.ask(phase)

    def shares_legs(self, jobs: Iterable[tuple[int, str, Mind]]) -> bool:
        """Whether one of a phase's jobs runs a behavior for creatures whose own mind is external."""
        duties = (self._state.duty[job, self._by_birth] for job, _, mind in jobs if mind is not self)
        return any((duty == Duty.ALWAYS).any() for duty in duties)

    def lock_intent(self) -> None:
        """A step that a player chose stands as an order, so that such a behavior can't replace it."""
        s, used = self._state, slice(self._state.entities)
        steps = (s.wishes[used] & Wish.LEGS.value != 0) & (s.intent_verb[used] == Verb.MOVE.value)
        s.ordered[used] |= steps & self._by_birth[s.kind[used]]

    def unlock_intent(self) -> None:
        """Those steps have been taken."""
        s, used = self._state, slice(self._state.entities)
        s.ordered[used] &= (s.verb[used] != Verb.NOTHING.value) | ~self._by_birth[s.kind[used]]

    def review(self, phase: int) -> None:
        """After all have acted: go on to the next action, or after a failure give up the rest."""
        s = self._state
        for who, row, plan in self._acting(phase):
            step = plan.steps[0]
            if not plan.begun or (step.action in BUILT_IN and s.verb[row] != Verb.NOTHING):
                continue
            if step.action in INSTANT:
                flush(s, row, Limb.LEGS)
                conclude(s, row, Limb.LEGS, Verb[step.action.upper()], NOBODY, self._hindrance(row, step))
            limb = Limb.HANDS if step.action in NEED_HANDS else s.last_limb[row]
            if s.results[row, limb if step.action in BUILT_IN else Limb.DEED].status != Status.DONE:
                self._abandon(who)
            else:
                plan.steps.popleft()
                plan.begun = False
                if not plan.steps:
                    del self.plans[who]

    def release_the_dead(self) -> None:
        """Interrupt what those who have just died had been handed."""
        s = self._state
        if self.is_idle or self._released == (s.tick, s.dead):
            return
        self._released = s.tick, s.dead
        rows = {row_of(s, who) for who in (*self.plans, *self._abandoned)}
        rows.update(np.flatnonzero(s.arrays["attempt"]["intended"][: s.entities]).tolist())
        for row in rows:
            if not s.alive[row]:
                self.release(row)

    def _hindrance(self, row: int, step: Step) -> Reason:
        s = self._state
        if step.action not in ("move", "step") or s.velocity[row].any() or not any(step.values):
            return Reason.NONE
        return Reason.IMMOBILE if step.action == "move" and not trait(s, row, Trait.SPEED) else Reason.BLOCKED

    def _abandon(self, who: int) -> None:
        if rest := list(self.plans.pop(who).steps)[1:]:
            self._abandoned[who] = rest

    # Telling and keeping

    def steps_of(self, row: int) -> list[Step]:
        plan = self.plans.get(self._state.id[row]) if self._state.alive[row] else None
        return list(plan.steps) if plan else []

    def explain(self, row: int) -> Controlled:
        s, outcome = self._state, self.catalog.outcome(row)

        def described(steps: list[Step]) -> list[str]:
            return [describe(self.catalog[action], values, self._roster) for action, values in steps]

        return Controlled(
            self.is_taken(row) and not self._by_birth[s.kind[row]],
            None if self.is_taken(row) else self._stand_ins[s.kind[row]],
            described(self.steps_of(row)),
            None if outcome.status == "none" else repr(outcome),
            described(self._abandoned.get(s.id[row], []) if s.alive[row] else []),
        )

    def export(self) -> dict[str, Any]:
        s, lives = self._state, self._roster.lives
        refused = set(s.arrays["attempt"]["refusal"][: s.entities].ravel().tolist())
        return {
            "plans": [[who, [*p.steps], p.begun] for who, p in sorted(self.plans.items()) if lives(who)],
            "abandoned": [[who, steps] for who, steps in sorted(self._abandoned.items()) if lives(who)],
            "refusals": sorted(text for text, tag in self._library.refusals.items() if tag in refused),
        }

    def restore(self, stored: dict[str, Any]) -> None:
        def steps(listed: Any) -> list[Step]:
            found = [Step(action, [*map(float, values)]) for action, values in listed]
            for step in found:
                self._check(step)
            return found

        for who, listed, begun in stored.get("plans", ()):
            self.catalog.check_able(listed[0][0], self._state.kind[[self._roster.living_row(who)]])
            self.plans[int(who)] = Intention(deque(steps(listed)), bool(begun))
        self._abandoned = {int(who): steps(listed) for who, listed in stored.get("abandoned", ())}
        self._library.refusals.learn(stored.get("refusals", ()))
