"""Plays out the intentions that are handed to creatures with an external mind, or to those taken over."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from animat.behaviors.delegation import hand_over
from animat.behaviors.mind import MindRunner, RunCondition
from animat.behaviors.signatures import Known
from animat.body.actions import (
    ALL_INTENTS,
    IntentFlag,
    Limb,
    PhaseRole,
    Reason,
    Status,
    Verb,
    cancel,
    conclude,
    flush,
    interrupt,
)
from animat.core.entities import NO_ROW, NOBODY, find_rows
from animat.core.errors import AnimatError
from animat.core.tiered import tiered
from animat.core.vec import read
from animat.engine.actions.builtin import ask_for_actions, propose
from animat.engine.actions.table import ActionTable
from animat.engine.dispatch import Handlers
from animat.engine.engine import Engine
from animat.engine.patching.patch import Patch
from animat.engine.state import State
from animat.features.players import patching
from animat.features.players.checks import player_problems
from animat.features.players.commands import HandBack, Intend, IntendAll, TakeOver
from animat.features.players.explanation import Controlled, describe
from animat.features.players.mind import External
from animat.model.lookup import find_living_row, find_row
from animat.model.minds import ExternalMind
from animat.model.model import Model
from animat.model.problems import Problem
from animat.model.traits import Trait, trait
from animat.runtime.plugin import Plugin
from animat.runtime.schedule import Stage, System

INTENDED = IntentFlag.LEGS | IntentFlag.BITE | IntentFlag.FACE | IntentFlag.HANDLE


@tiered
def _drop_intention(s: State, row: int) -> None:
    """An order stands."""
    cancel(s, row, ALL_INTENTS ^ IntentFlag.LEGS if s.ordered[row] else ALL_INTENTS)
    if not s.ordered[row]:
        interrupt(s, row)


@tiered
def _conclude_instant(s: State, row: int, verb: int, is_a_step: bool) -> None:
    """Give its outcome to an action of which the body reports none."""
    reason = int(Reason.NONE)
    if is_a_step and not read(s.velocity, row):
        is_immobile = verb == Verb.MOVE and trait(s, row, Trait.SPEED) == 0
        reason = Reason.IMMOBILE if is_immobile else Reason.BLOCKED
    flush(s, row, Limb.LEGS)
    conclude(s, row, Limb.LEGS, verb, NOBODY, reason)


class QueuedAction(NamedTuple):
    action: str
    values: list[float]


@dataclass
class ActionQueue:
    steps: deque[QueuedAction] = field(default_factory=deque)
    begun: bool = False  # the first step is under way


class Players(Plugin):
    name = "players"
    always = True
    command_specs = {"intend": Intend, "intend_all": IntendAll, "take_over": TakeOver, "hand_back": HandBack}

    @classmethod
    def problems(cls, model: Model, behaviors: Known) -> Iterator[Problem]:
        return player_problems(model, behaviors)

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._library, self._state, self._lookup = engine.phase_table.library, engine.state, engine.lookup
        self._actions: ActionTable = engine.actions
        self.plans: dict[int, ActionQueue] = {}
        self._abandoned: dict[int, list[QueuedAction]] = {}
        self._released = 0, 0  # the tick and the number of dead when `release_the_dead` last looked
        self.read_templates(engine.model)
        for mind in engine.phase_table.minds.values():
            if isinstance(mind, External):
                mind.players = self

    def read_templates(self, model: Model) -> None:
        minds = [spec.mind if isinstance(spec.mind, ExternalMind) else None for spec in model.specs]
        self._by_birth = np.array([mind is not None for mind in minds], np.bool_)
        self._idle_behaviors = [mind and mind.idle for mind in minds]

    # Who is controlled

    def is_taken(self, row: int) -> bool:
        return any(self._state.taken[row].tolist())

    def controls(self, rows: Any) -> Any:
        s = self._state
        return self._by_birth.take(s.kind[rows]) | s.taken[rows].any(axis=-1)

    def awaits_intention(self, row: int) -> bool:
        """Whether it is a player's, with nothing to do and no idle behavior."""
        s = self._state
        if not (
            self.is_taken(row) or (self._by_birth[s.kind[row]] and not self._idle_behaviors[s.kind[row]])
        ):
            return False
        return not (s.id[row] in self.plans or self._is_engaged(row))

    def _is_engaged(self, rows: Any) -> Any:
        s = self._state
        intends = s.arrays["attempt"]["intended"][rows].any(axis=-1)
        return intends | (s.intent_flags[rows] & INTENDED != 0) | (s.verb[rows] != Verb.NOTHING.value)

    # Taking intentions

    def commands(self) -> Handlers:
        return {
            Intend: self._intend,
            IntendAll: self._intend_all,
            TakeOver: self._hand_over,
            HandBack: self._hand_over,
        }

    def _hand_over(self, command: TakeOver | HandBack) -> None:
        """Whoever had the creature stops what it was doing, and its own mind will think afresh."""
        s, row, taken = self._state, self._lookup.living_row(command.who), isinstance(command, TakeOver)
        if self.is_taken(row) == taken:
            return
        s.resize(gated=1)
        self.release(row)
        s.taken[row] = taken
        hand_over(s, np.array([row]), self.engine.phase_table.minds_of[s.kind[row]])

    def _intend(self, command: Intend) -> None:
        """Replace a creature's intention. If it starts with the action under way, that goes on."""
        steps = [
            QueuedAction(each.action, self._actions[each.action].type.encode(each.params, self._lookup))
            for each in self._actions.expand(command.intend)
        ]
        row = self._lookup.living_row(command.who)
        s, who = self._state, self._state.id.item(row)
        self._check_control(row)
        for step in steps:
            self._actions.check_able(step.action, s.kind[row : row + 1])
        old = self.plans.get(who)
        if old and steps and old.steps[0] == steps[0]:
            old.steps = deque(steps)
            return
        self.release(row)
        if steps:
            self.plans[who] = ActionQueue(deque(steps))

    def _intend_all(self, command: IntendAll) -> None:
        ids, action, values = command.ids, command.action, command.values
        if ids.ndim != 1 or ids.dtype != np.int64:
            raise AnimatError("intentions go to a flat array of whole ids")
        s, rows, kind = self._state, ids.copy(), self._actions[action].type
        find_rows(s, rows)
        for who in ids[(rows == NO_ROW) | ~s.alive.take(rows)][:1].tolist():
            self._lookup.living_row(who)
        kinds = s.kind.take(rows)
        if not self._by_birth.take(kinds).all():
            for row in rows[~self.controls(rows)][:1].tolist():
                self._check_control(row)
        kind.check(values, len(rows), self._lookup)
        self._actions.check_able(action, kinds)
        if self._actions[action].is_aimed:
            rows, values = rows[values[:, 0] != NOBODY], values[values[:, 0] != NOBODY]
        if self.plans or self._abandoned:
            for who in set(s.id[rows].tolist()) & {*self.plans, *self._abandoned}:
                self.release(find_living_row(s, who))
        self._actions.propose(action, rows, np.ascontiguousarray(values))

    def is_idle(self) -> bool:
        return not (self.plans or self._abandoned or self._actions.custom)

    def release(self, row: int) -> None:
        """Interrupt all that a creature intends or is doing, but for an order."""
        s, who = self._state, self._state.id.item(row)
        plan = self.plans.pop(who, None)
        self._abandoned.pop(who, None)
        if plan and (not plan.begun or self._actions[plan.steps[0].action].instant):
            self._actions.interrupt_unstarted(row, *plan.steps[0])
        self._actions.cancel_attempt(row)
        _drop_intention(s, row)

    def _check(self, step: QueuedAction) -> None:
        self._actions[step.action].type.check(np.array([step.values], np.float64), 1, self._lookup)

    def _check_control(self, row: int) -> None:
        if not (self._by_birth[self._state.kind.item(row)] or self.is_taken(row)):
            name = self._lookup.label(self._state.id[row])
            raise AnimatError(f"{name} takes no intentions: take it over first, or give it the mind external")

    # In a tick

    def systems(self) -> Iterator[System]:
        system = partial(System, "players", idle=self.is_idle)
        yield system(Stage.TIMERS, self.release_the_dead, order=1)
        yield system(Stage.THINK, self.begin, order=-3)
        for phase in self.engine.phase_table.phases if self._by_birth.any() else ():
            if self._shares_legs(phase.jobs):
                yield System("players", Stage.THINK, self.lock_intent, phase=phase.number, order=-2)
                yield System("players", Stage.REVIEW, self.unlock_intent, phase=phase.number)
        yield system(Stage.REVIEW, self.review)
        yield system(Stage.REVIEW, self.release_the_dead)

    def prepare(self) -> None:
        if self._by_birth.any():
            propose.prepare(self._state)
        if self._actions.custom:
            ask_for_actions.prepare(self._state)

    def resume_idle_behaviors(self) -> None:
        """Let the idle behaviors of those who have finished run again."""
        s = self._state
        if any(self._idle_behaviors):
            rows = np.flatnonzero(s.occupied[: s.entities] & self._by_birth[s.kind[: s.entities]])
            s.occupied[rows] = self._is_engaged(rows)

    def _acting(self) -> Iterator[tuple[int, int, ActionQueue]]:
        s = self._state
        for who in [int(s.id[s.solo - 1])] if s.solo else sorted(self.plans):
            if who in self.plans and (row := find_living_row(s, who)) != NO_ROW:
                if s.part.item(s.phase, s.kind.item(row)) == PhaseRole.LAST:
                    yield who, row, self.plans[who]

    def begin(self) -> None:
        """Before minds think: start the next action of each plan, once any order has been carried out."""
        s = self._state
        for who, row, plan in self._acting():
            if plan.begun and s.ordered[row]:
                self._abandon(who)
            elif not plan.begun and not s.ordered[row]:
                action, values = plan.steps[0]
                self._actions.propose(action, np.array([row], np.int64), np.array([values], np.float64))
                plan.begun = True
        if self._actions.custom:
            self._actions.ask(s.phase)

    def _shares_legs(self, jobs: Iterable[tuple[int, str, MindRunner]]) -> bool:
        """Whether one of a phase's jobs runs a behavior for creatures whose own mind is external."""
        conditions = (
            self._state.run_when[job, self._by_birth]
            for job, _, mind in jobs
            if not isinstance(mind, External)
        )
        return any((run_when == RunCondition.ALWAYS).any() for run_when in conditions)

    def lock_intent(self) -> None:
        """A step that a player chose stands as an order, so that such a behavior can't replace it."""
        s, used = self._state, slice(self._state.entities)
        steps = (s.intent_flags[used] & IntentFlag.LEGS.value != 0) & (s.intent_verb[used] == Verb.MOVE.value)
        s.ordered[used] |= steps & self._by_birth[s.kind[used]]

    def unlock_intent(self) -> None:
        """Those steps have been taken."""
        s, used = self._state, slice(self._state.entities)
        s.ordered[used] &= (s.verb[used] != Verb.NOTHING.value) | ~self._by_birth[s.kind[used]]

    def review(self) -> None:
        """After all have acted: go on to the next action, or after a failure give up the rest."""
        s = self._state
        for who, row, plan in self._acting():
            step = plan.steps[0]
            action = self._actions[step.action]
            if not plan.begun or (not action.custom and s.verb.item(row) != Verb.NOTHING):
                continue
            if action.instant:
                _conclude_instant(s, row, action.verb, step.action in ("move", "step") and any(step.values))
            # Eating ends in the legs' outcome if the creature had to walk first.
            limb = s.last_limb[row] if action.limb in (Limb.LEGS, Limb.MOUTH) else action.limb
            if int(s.results[row, limb].status) != Status.DONE:
                self._abandon(who)
            else:
                plan.steps.popleft()
                plan.begun = False
                if not plan.steps:
                    del self.plans[who]

    def release_the_dead(self) -> None:
        """Interrupt what those who have just died had been handed."""
        s = self._state
        if self._released == (s.tick, s.dead):
            return
        self._released = s.tick, s.dead
        rows = {find_row(s, who) for who in (*self.plans, *self._abandoned)}
        if self._actions.custom:
            rows.update(np.flatnonzero(s.arrays["attempt"]["intended"][: s.entities]).tolist())
        for row in rows:
            if not s.alive[row]:
                self.release(row)

    def _abandon(self, who: int) -> None:
        if rest := list(self.plans.pop(who).steps)[1:]:
            self._abandoned[who] = rest

    # Explaining and saving

    def steps_of(self, row: int) -> list[QueuedAction]:
        plan = self.plans.get(self._state.id[row]) if self._state.alive[row] else None
        return list(plan.steps) if plan else []

    def account(self, row: int) -> Controlled:
        s, outcome = self._state, self._actions.outcome(row)

        def described(steps: list[QueuedAction]) -> list[str]:
            return [describe(self._actions[action].type, values, self._lookup) for action, values in steps]

        return Controlled(
            self.is_taken(row) and not self._by_birth[s.kind[row]],
            None if self.is_taken(row) else self._idle_behaviors[s.kind[row]],
            described(self.steps_of(row)),
            None if outcome.status == "none" else repr(outcome),
            described(self._abandoned.get(s.id[row], []) if s.alive[row] else []),
        )

    def save(self, strict: bool = True) -> dict[str, Any]:
        s, lives = self._state, self._lookup.lives
        refused = set(s.arrays["attempt"]["refusal"][: s.entities].ravel().tolist())
        saved = {
            "plans": [[who, [*p.steps], p.begun] for who, p in sorted(self.plans.items()) if lives(who)],
            "abandoned": [[who, steps] for who, steps in sorted(self._abandoned.items()) if lives(who)],
            "refusals": sorted(text for text, tag in self._library.refusals.items() if tag in refused),
        }
        return {key: value for key, value in saved.items() if value}

    @classmethod
    def patch(cls, patch: Patch, saved: dict[str, Any] | None) -> dict[str, Any]:
        return patching.carry(patch, saved or {})

    def restore(self, stored: dict[str, Any]) -> None:
        def steps(listed: Any) -> list[QueuedAction]:
            found = [QueuedAction(action, [*map(float, values)]) for action, values in listed]
            for step in found:
                self._check(step)
            return found

        for who, listed, begun in stored.get("plans", ()):
            self._actions.check_able(listed[0][0], self._state.kind[[self._lookup.living_row(who)]])
            self.plans[int(who)] = ActionQueue(deque(steps(listed)), bool(begun))
        self._abandoned = {int(who): steps(listed) for who, listed in stored.get("abandoned", ())}
        self._library.refusals.learn(stored.get("refusals", ()))
